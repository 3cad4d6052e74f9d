"""`mlrules export`."""

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import deliver, keep_input


@click.command()
@click.argument("file")
@click.option("--to", type=click.Choice(["prolog"]), required=True)
@options.case
@options.output
def export(file: str, to: str, case: str | None, output: str | None) -> None:
    """Print FILE as a program that runs without mlrules."""
    keep_input(file, output)
    deliver(ml.load(file).to_prolog(case), output)
