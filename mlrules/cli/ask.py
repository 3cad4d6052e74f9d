"""`mlrules ask`."""

import sys

import click

import mlrules as ml
from mlrules.cli import options, table_option
from mlrules.cli.options import remark
from mlrules.render.data import json_text, json_value
from mlrules.render.text import answer_text


@click.command()
@click.argument("file")
@click.argument("goal")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N answers.")
@options.case
@table_option.tables
@options.as_json
@options.timeout
@options.memory
@options.trust
def ask(
    file: str,
    goal: str,
    limit: int | None,
    case: str | None,
    tables: dict[str, str],
    as_json: bool,
    timeout: float,
    memory: int,
    trust: bool,
) -> None:
    """Print the answers to GOAL, one on each line."""
    with ml.Engine(ml.load(file), timeout, memory=memory, trusted=trust, tables=tables) as engine:
        try:
            answers = engine.ask(goal, case=case, limit=limit)
        except ml.UnknownError as unknown:
            remark(unknown.message)
            click.echo("null" if as_json else "unknown")
            sys.exit(1)
    if as_json:
        click.echo(json_text([{k: json_value(v) for k, v in a.items()} for a in answers]))
    else:
        click.echo("\n".join(map(answer_text, answers)) or "false")
    sys.exit(0 if answers else 1)
