"""`mlrules graph`."""

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import deliver, keep_input


@click.command()
@click.argument("file")
@click.option("--to", type=click.Choice(["dot", "mermaid"]), default="dot", help="The format.")
@options.output
def graph(file: str, to: str, output: str | None) -> None:
    """Draw which predicates of FILE depend on which."""
    keep_input(file, output)
    theory = ml.load(file)
    deliver(theory.to_dot() if to == "dot" else theory.to_mermaid(), output)
