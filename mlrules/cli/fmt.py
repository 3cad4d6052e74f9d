"""`mlrules fmt`."""

import sys
from pathlib import Path

import click

from mlrules.cli.options import remark
from mlrules.language.errors import Error
from mlrules.language.files import read_bytes, read_text, write_atomically
from mlrules.language.layout import format_text


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing; list the files that would change.")
def fmt(files: tuple[str, ...], check: bool) -> None:
    """Lay out .rules files in place. With -, read standard input and print."""
    status = 0
    for file in files:
        try:
            status = max(status, _format(file, check))
        except Error as error:
            remark(f"error: {error}")
            status = 2
    sys.exit(status)


def _format(file: str, check: bool) -> int:
    """Deals with one file, and gives its exit status."""
    name = "<stdin>" if file == "-" else file
    data, text = _standard_input() if file == "-" else _rules_file(file)
    formatted = format_text(text, name).encode()
    if check:
        if formatted != data:
            click.echo(name)
        return int(formatted != data)
    if file == "-":
        click.echo(formatted, nl=False)
    elif formatted != data:
        write_atomically(file, formatted)
        remark(f"formatted {file}")
    return 0


def _standard_input() -> tuple[bytes, str]:
    data = sys.stdin.buffer.read()
    try:
        return data, data.decode()
    except UnicodeError:
        raise Error("standard input is not text in UTF-8", "name the file instead") from None


def _rules_file(file: str) -> tuple[bytes, str]:
    suffix = Path(file).suffix.lower()
    if suffix in (".pl", ".pro", ".prolog"):
        hint = "fmt lays out .rules files only, because Prolog files can define their own syntax"
        raise Error(f"cannot format {file}, which is a Prolog file", hint)
    if suffix != ".rules":
        raise Error(f"cannot format {file}", "name .rules files, or - for standard input")
    return read_bytes(file), read_text(file)
