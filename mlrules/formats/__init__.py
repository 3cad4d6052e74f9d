"""`load`: files to theories."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from mlrules.language.errors import Error
from mlrules.language.files import read_text
from mlrules.language.statements import Declaration, Import, Statement, imports_among
from mlrules.language.theory import Theory

_PROLOG = (".pl", ".pro", ".prolog")
_SME = (".dgr", ".vcb")
_MAX_INCLUDE_DEPTH = 100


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
    statements = list(_statements(Path(path), set(), 0))
    imports_among(statements)
    return Theory(statements)


def _statements(path: Path, seen: set[Path], depth: int) -> Iterator[Statement]:
    seen.add(path.resolve())
    if path.suffix.lower() in _PROLOG:
        from mlrules.formats.programs import read_source
        from mlrules.formats.prolog import read_prolog

        statements = read_prolog(read_source(path), str(path))
    elif path.suffix.lower() in _SME:
        from mlrules.formats.sme import read_sme

        statements = read_sme(read_text(path), path)
    else:
        from mlrules.language.parser import parse_statements

        statements = parse_statements(read_text(path), str(path))
    for statement in statements:
        if isinstance(statement, Import) and statement.file:
            yield statement.at(_imported(path, statement))
        elif not (isinstance(statement, Declaration) and statement.kind == "include"):
            yield statement
        elif (included := _included(path, statement, depth)).resolve() not in seen:
            yield from _statements(included, seen, depth + 1)


def _imported(parent: Path, statement: Import) -> Path:
    """Only tables can be imported: a theory could read any other file as one."""
    from mlrules.tables.table import TABLE_SUFFIXES

    if not statement.file.lower().endswith(tuple(TABLE_SUFFIXES)):
        hint = f"only tables can be: {', '.join(sorted(TABLE_SUFFIXES))}"
        raise Error(f"cannot import {statement.file}", hint, statement.source)
    return parent.parent.absolute() / statement.file


def _included(parent: Path, include: Declaration, depth: int) -> Path:
    """Only theories can be included: an error would show a line of any other file."""
    path = parent.parent / str(include.term)
    if path.suffix.lower() not in (".rules", *_PROLOG, *_SME):
        hint = "only .rules and .pl files can be, and SME's"
        raise Error(f"cannot include {path}", hint, include.source)
    if not path.is_file():
        raise Error(f"cannot find {path}", "a path starts at the including file", include.source)
    if depth >= _MAX_INCLUDE_DEPTH:
        raise Error(f"includes are nested over {_MAX_INCLUDE_DEPTH} deep", source=include.source)
    return path
