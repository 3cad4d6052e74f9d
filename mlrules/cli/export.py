"""`mlrules export`."""

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import deliver, keep_input


@click.command()
@click.argument("file")
@click.option("--to", type=click.Choice(["prolog", "sql"]), required=True)
@click.option("--dialect", metavar="NAME", help="The dialect of SQL.  [default: duckdb]")
@click.option("--from", "table", metavar="TABLE", help="The table to decide.  [default: data]")
@click.option("--key", metavar="COLUMN", help="The column that names a row.  [default: id]")
@options.case
@options.output
def export(file: str, to: str, case: str | None, output: str | None, **sql: str | None) -> None:
    """Print FILE as a program or a query that runs without mlrules."""
    keep_input(file, output)
    given = {name: value for name, value in sql.items() if value is not None}
    if to == "prolog" and given:
        raise click.UsageError("--dialect, --from and --key go with --to sql")
    if to == "sql" and case is not None:
        raise click.UsageError("--case goes with --to prolog: a query reads a table, not a case")
    theory = ml.load(file)
    deliver(theory.to_sql(**given) if to == "sql" else theory.to_prolog(case), output)
