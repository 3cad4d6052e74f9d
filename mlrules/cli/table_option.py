"""`--table NAME=FILE`, which supplies the table of an `@import`."""

import click


def _by_name(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    files: dict[str, str] = {}
    for pair in pairs:
        name, _sign, file = pair.partition("=")
        if not (name and file):
            raise click.BadParameter(f"write NAME=FILE, as in part=parts.csv, not {pair}")
        if files.setdefault(name, file) != file:
            raise click.BadParameter(f"{name} is given twice")
    return files


tables = click.option(
    "--table",
    "tables",
    metavar="NAME=FILE",
    multiple=True,
    callback=_by_name,
    help="Read the imported predicate NAME from FILE.",
)
