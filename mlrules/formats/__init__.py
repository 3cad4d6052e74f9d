"""`load`: files to theories."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from mlrules.formats.including import included
from mlrules.language.declarations import check_names
from mlrules.language.errors import Error
from mlrules.language.files import read_text
from mlrules.language.statements import Declaration, Import, Statement
from mlrules.language.theory import Theory, Written

_PROLOG = (".pl", ".pro", ".prolog")
_SME = (".dgr", ".vcb")
_THEORIES = (".rules", *_PROLOG, *_SME)
_NOT_THEORIES = {
    ".npz": "it is a model, which load_model and the command decide read",
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".parquet"), "give the rules first, then the table"),
}


def load(path: str | PathLike[str]) -> Theory:
    """The theory in a `.rules`, Prolog or SME file, with the files that it includes, each once.

    A task of Popper or Aleph gives its background, with its target, modes and examples.
    """
    if not isinstance(path, str | PathLike):
        raise Error(f"expected the path of a theory, not {type(path).__name__}")
    if Path(path).suffix.lower() != ".rules":
        from mlrules.formats.task import holds_task, load_task

        if holds_task(Path(path)):
            return load_task(path).as_theory()
    file = Path(path)
    if hint := _NOT_THEORIES.get(file.suffix.lower()):
        raise Error(f"{file} is not a theory", hint)
    text = _text(file)
    statements = list(_statements(file, text, set(), 0))
    check_names(statements)
    return Theory(statements, Written(text, str(file), file.parent.resolve()))


def _text(path: Path) -> str:
    if path.suffix.lower() in _PROLOG:
        from mlrules.formats.programs import read_source

        return read_source(path)
    return read_text(path)


def _statements(path: Path, text: str, seen: set[Path], depth: int) -> Iterator[Statement]:
    seen.add(path.resolve())
    if path.suffix.lower() in _PROLOG:
        from mlrules.formats.prolog import read_prolog

        statements = read_prolog(text, str(path))
    elif path.suffix.lower() in _SME:
        from mlrules.formats.sme import read_sme

        statements = read_sme(text, path)
    else:
        from mlrules.language.parser import parse_statements

        statements = parse_statements(text, str(path))
    for statement in statements:
        if isinstance(statement, Import) and statement.file:
            yield statement.at(_imported(path, statement))
        elif not (isinstance(statement, Declaration) and statement.kind == "include"):
            yield statement
        elif (other := included(path, statement, depth, _THEORIES)).resolve() not in seen:
            yield from _statements(other, _text(other), seen, depth + 1)


def _imported(parent: Path, statement: Import) -> Path:
    """Only tables can be imported: a theory could read any other file as one."""
    from mlrules.tables.table import TABLE_SUFFIXES

    if not statement.file.lower().endswith(tuple(TABLE_SUFFIXES)):
        hint = f"only tables can be: {', '.join(sorted(TABLE_SUFFIXES))}"
        raise Error(f"cannot import {statement.file}", hint, statement.source)
    return parent.parent.absolute() / statement.file
