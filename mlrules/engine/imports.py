"""`@import`: where each table comes from, and its rows as facts."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from mlrules.engine.rows import relation_requests
from mlrules.language.errors import InputError, suggest
from mlrules.language.statements import Import
from mlrules.language.theory import Theory

if TYPE_CHECKING:
    from mlrules.language.needs import Needs
    from mlrules.tables.table import Spelling, Table

Tables: TypeAlias = Mapping[str, Any]
"""For imported predicates, a path or a frame in place of `from`, or None to read no rows."""


def sources(theory: Theory, tables: Tables | None = None) -> dict[str, Any]:
    """The path or frame to read for each import that has one. It is an error to lack one."""
    imports, tables = theory.imports, {} if tables is None else tables
    if not isinstance(tables, Mapping):
        raise InputError("tables must map names to tables", 'as in {"part": "parts.csv"}')
    for name in tables:
        if name not in imports:
            declare = f"declare it, as in @import {name}(id, amount)."
            hint = suggest(str(name), imports) or f"{declare} To explain its rows, use decide --why"
            raise InputError(f"the theory imports no table {name}", hint)
    found = {name: tables[name] if name in tables else _path(imports[name]) for name in imports}
    return {name: source for name, source in found.items() if source is not None}


def _path(statement: Import) -> object:
    name, path = statement.name, statement.path
    if path and path.is_file():
        return path
    supply = f'give it with --table {name}=FILE or tables={{"{name}": ...}}'
    if path:
        message, hint = f"cannot find {path}", f"a path starts at the importing file; or {supply}"
    elif statement.file:
        message = f"parse reads no files, so {name} has no table"
        hint = f"use mlrules.load, or {supply}"
    else:
        message, hint = f"no table is given for {name}", supply
    raise InputError(message, hint, statement.source)


def absent(theory: Theory) -> Tables:
    """The `tables` with which a theory runs on the files that exist, and without the others."""
    return {
        n: None for n, each in theory.imports.items() if not (each.path and each.path.is_file())
    }


def import_requests(
    theory: Theory, found: Tables, builtins: Collection[tuple[str, int]]
) -> Iterator[bytes]:
    """The requests that load the tables `found` by `sources`. Only now is their reader imported."""
    from mlrules.language.needs import Needs
    from mlrules.tables.database import connect
    from mlrules.tables.table import Spelling

    with connect() as database:
        for name, table in read_imports(
            theory, found, Needs(theory, builtins), Spelling(), database
        ):
            yield from table_requests(name, table)


def read_imports(
    theory: Theory, found: Tables, needs: "Needs", spelling: "Spelling", database: Any
) -> Iterator[tuple[str, "Table"]]:
    """Each table that was `found`. A bad cell in one is an error, as it could affect any row."""
    from mlrules.tables.table import read_table

    for name, source in found.items():
        columns = dict(zip(theory.imports[name].columns, needs.imported[name], strict=True))
        table = read_table(source, columns, spelling=spelling, database=database)
        query = f"SELECT position, problem FROM {table.relation} WHERE problem IS NOT NULL"
        if bad := database.execute(f"{query} ORDER BY position LIMIT 1").fetchone():
            raise InputError(f"{table.locate(bad[0])}: {bad[1]}")
        yield name, table


def table_requests(name: str, table: "Table") -> Iterator[bytes]:
    return relation_requests(name, list(table.fields), table.cells(table.fields.values()))
