"""The options that say which tables to read, and how."""

from collections.abc import Callable

import click


def _by_name(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    files: dict[str, str] = {}
    for pair in pairs:
        name, _sign, file = pair.partition("=")
        if not (name and file):
            hint = "To explain the rows of a table, use mlrules decide --why."
            raise click.BadParameter(f"write NAME=FILE, as in part=parts.csv, not {pair}. {hint}")
        if files.setdefault(name, file) != file:
            raise click.BadParameter(f"{name} is given twice")
    return files


def column_names(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    """The names in an option that may be repeated, and may list several with commas."""
    return [name.strip() for names in lists for name in names.split(",") if name.strip()]


tables = click.option(
    "--table",
    "tables",
    metavar="NAME=FILE",
    multiple=True,
    callback=_by_name,
    help="Read the imported predicate NAME from FILE.",
)
key = click.option("--key", metavar="COLUMN", help="The row's key: else `id`, or its number.")


def spelling(command: Callable[..., None]) -> Callable[..., None]:
    """The options that settle what a file leaves ambiguous."""
    for option in (
        click.option("--sheet", metavar="NAME", help="A workbook's sheet, or a database's table."),
        click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="Order in dates."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    ):
        command = option(command)
    return command
