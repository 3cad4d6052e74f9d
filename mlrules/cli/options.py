"""Options that several commands share, and how commands speak."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mlrules.engine.session import MEMORY, TIMEOUT
from mlrules.language.errors import Error
from mlrules.language.files import write_atomically

if TYPE_CHECKING:
    from mlrules.language.theory import Theory

case = click.option("--case", metavar="NAME", help="The case whose facts hold.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output = click.option("-o", "--output", metavar="FILE", help="Write to FILE.")
trust = click.option("--trust", is_flag=True, help="Let the theory use any built-in.")
timeout = click.option("--timeout", default=TIMEOUT, metavar="S", help="Seconds for each step.")
memory = click.option("--memory", default=MEMORY, metavar="MB", help="Megabytes for SWI-Prolog.")


def remark(text: object) -> None:
    click.echo(str(text), err=True)


def deliver(text: str, path: str | None) -> None:
    """Print a result, or write it to the file that `-o` names."""
    if path:
        write_atomically(path, text.encode())
    else:
        click.echo(text, nl=False)


def deliver_theory(theory: "Theory", path: str | None) -> None:
    """Print it, or save it in the format that the name of the file asks for."""
    if path:
        theory.save(path)
    else:
        deliver(str(theory), None)


def is_model(path: str | None) -> bool:
    return (path or "").lower().endswith(".npz")


def keep_input(source: str, output: str | None) -> None:
    paths = (source, source.rpartition(":")[0])  # a sheet's name may follow a workbook's
    if output and any(Path(output).resolve() == Path(path).resolve() for path in paths):
        raise Error(f"that would overwrite {source}, the input", "name another file")
