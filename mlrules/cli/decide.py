"""`mlrules decide`."""

import sys
from collections.abc import Sequence
from itertools import islice
from typing import Any, NoReturn

import click

import mlrules as ml
from mlrules.cli import options, table_option
from mlrules.cli.options import is_model, keep_input, remark
from mlrules.render.summary import rows
from mlrules.tables.writing import check_output

_MOST_ERRORS = 10


@click.command()
@click.argument("file")
@click.argument("table")
@click.option("--why", is_flag=True, help="Add each row's reason.")
@click.option(
    "--keep",
    multiple=True,
    callback=table_option.column_names,
    metavar="COLUMNS",
    help="Carry these through, as in a,b.",
)
@click.option("--against", metavar="FILE", help="List only the rows that FILE decides otherwise.")
@table_option.key
@table_option.tables
@table_option.spelling
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Prolog workers.")
@click.option("--route", type=click.Choice(["auto", "sql", "prolog"]), default="auto")
@click.option("-q", "--quiet", is_flag=True, help="Show neither progress nor a summary.")
@options.timeout
@options.memory
@options.trust
@options.output
def decide(
    file: str,
    table: str,
    keep: list[str],
    against: str | None,
    quiet: bool,
    trust: bool,
    output: str | None,
    **settings: Any,
) -> None:
    """Decide each row of TABLE by the targets of FILE, or by a .npz model, and write CSV."""
    check_output(output)
    model = ml.load_model(file) if is_model(file) else None
    if model is not None and (hasattr(model, "policy_") or not hasattr(model, "rules_")):
        from mlrules.cli.predictions import write_predictions

        if against or settings["why"] or settings["tables"]:
            raise ml.InputError("--why, --against and --table are for rules, not for a network")
        keep_input(table, output)
        reading = {name: settings[name] for name in ("key", "sheet", "dates", "decimal")}
        _finish(write_predictions(model, table, output, keep=keep, **reading), "")
    theory = ml.load(file) if model is None else model.rules_
    old = ml.load(against) if against else None
    imported = [each.path for each in (*theory.imports.values(), *(old or theory).imports.values())]
    for source in filter(None, [table, *settings["tables"].values(), *imported]):
        keep_input(str(source), output)
    decisions = ml.decide(
        theory, table, keep=keep, against=old, trusted=trust, progress=not quiet, **settings
    )
    decisions.save(output)
    if not quiet:
        remark(decisions.summary)
    if old is not None and not quiet:
        remark(f"Changed from {against}: {rows(len(decisions))}.")
    errors = [error for _, error in islice(decisions.each_error(), _MOST_ERRORS + 1)]
    _finish(errors, " --why gives each row's.")


def _finish(errors: Sequence[object], hint: str) -> NoReturn:
    for error in errors[:_MOST_ERRORS]:
        remark(f"error: {error}")
    if len(errors) > _MOST_ERRORS:
        remark(f"More rows have errors.{hint}")
    sys.exit(1 if errors else 0)
