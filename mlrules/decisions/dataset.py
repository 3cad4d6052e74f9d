"""A table and its related tables, read as a theory needs them and checked against it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.rulebook import Rulebook
from mlrules.engine.imports import Tables, read_imports, sources
from mlrules.language.errors import InputError
from mlrules.language.needs import Needs
from mlrules.language.terms import Term
from mlrules.language.theory import Theory
from mlrules.sql.catalog import Catalog, Column, Relation
from mlrules.tables.database import one_row
from mlrules.tables.names import letters, predicate_name
from mlrules.tables.sql import among
from mlrules.tables.table import Field, Spelling, Table, read_table

Rows = NDArray[np.int64]


class Dataset:
    """If it `is_local`, deciding a row reads no other row of `table`."""

    def __init__(
        self,
        theory: Theory,
        rulebook: Rulebook,
        source: object,
        key: str | None,
        keep: Sequence[str],
        tables: Tables | None,
        spelling: Spelling,
    ) -> None:
        def read(needs: Needs) -> Table:
            wanted = needs.columns | needs.optional
            return read_table(
                source,
                wanted,
                optional=needs.optional,
                key=key,
                key_need=needs.key,
                keep=keep,
                spelling=spelling,
            )

        self._theory, self._book, needs = theory, rulebook, Needs(theory, rulebook.builtins)
        found = sources(theory, tables)
        self.table = read(needs)
        names = {predicate_name(header) for header in self.table.headers} - {"missing"}
        if present := [n for n in names - self.table.fields.keys() if (n, 2) in rulebook.builtins]:
            before, needs = needs, Needs(theory, rulebook.builtins, present)
            self.table = self.table if needs.columns == before.columns else read(needs)
        self.is_local = needs.is_local
        rulebook.check_supplied(needs.relations, self.table.headers)
        self._check_names()
        self._check_facts()
        if not self.is_local:
            self._check_keys()
        shared = Spelling(spelling.decimal, spelling.dates)
        self.imported = dict(read_imports(theory, found, needs, shared, self.table.database))
        read_with = [(self.table, [(needs.columns | needs.optional)[n] for n in self.table.fields])]
        for table, each in [
            *read_with,
            *((t, needs.imported[n]) for n, t in self.imported.items()),
        ]:
            for field, need in zip(table.fields.values(), each, strict=True):
                if need.is_key:
                    self._check_references(table, field)

    def problems(self) -> Iterator[tuple[str, list[int]]]:
        """Each reason why rows cannot be decided, with their positions."""
        key, problem = self.table.key, "problem"
        if self.imported or not self.is_local:
            problem = f"coalesce(problem, if({key.sql} IS NULL, '', NULL))"
        query = f"""SELECT {problem} AS cause, list(position) FROM {self.table.relation}
            WHERE cause IS NOT NULL GROUP BY cause"""
        for cause, positions in self._all(query):
            yield cause or f"{key.header} is empty, so nothing can refer to this row", positions

    def catalog(self) -> Catalog:
        """The tables as the SQL compiler sees them."""
        table = self.table
        self._book.check_plain(self._theory, () if self.is_local else table.fields)
        relations = {
            name: Relation(each.relation, _columns(each, [*each.fields.values()]))
            for name, each in self.imported.items()
        }
        key, *columns = _columns(table, [table.key, *table.fields.values()])
        return Catalog(
            table.relation, key, dict(zip(table.fields, columns, strict=True)), relations
        )

    def _all(self, query: str) -> list[tuple[Any, ...]]:
        return self.table.database.execute(query).fetchall()

    def _check_names(self) -> None:
        """Only a label, or a column that is just carried through, may have a rule's name."""
        table = self.table
        allowed = {letters(target.name) for target in self._book.targets}
        allowed |= {letters(field.header) for field in (table.key, *table.kept)}
        headers = {letters(header): header for header in table.headers}
        for name, arity in filter(self._book.has_rules, self._book.rules):
            is_read, header = name in table.fields, headers.get(letters(name))
            if header and (arity == 2 if is_read else letters(name) not in allowed):
                hint = "rename one" + (
                    "" if is_read else ", or carry it through unread with --keep"
                )
                message = f"{table.name} has a column {header}, but rules define {name}/{arity}"
                raise InputError(message, hint)

    def _check_facts(self) -> None:
        table, key = self.table, f"{self.table.key.sql}::VARCHAR"
        for name in table.fields:
            keys = [str(rule.head.args[0]) for rule in self._book.rules.get((name, 2), ())]
            query = f"SELECT position FROM {table.relation} WHERE {among(key, keys)} LIMIT 1"
            for (position,) in self._all(query) if keys else ():
                cell = Term(name, *table.cells([table.key], [position])[0])
                hint = "move the theory's fact into a case"
                raise InputError(
                    f"{table.locate(position)}: the theory has a fact for {cell}", hint
                )

    def _check_keys(self) -> None:
        table, key = self.table, self.table.key
        query = f"""SELECT {key.sql}, min(position, 2) FROM {table.relation}
            WHERE {key.sql} IS NOT NULL GROUP BY 1 HAVING count(*) > 1 ORDER BY 2 LIMIT 1"""
        for value, (first, second) in self._all(query):
            message = (
                f"{table.locate(second)}: {key.header} is {value}, as in {table.locate(first)}"
            )
            raise InputError(message, "the rules look at other rows, so each needs its own key")

    def _check_references(self, table: Table, field: Field) -> None:
        """A cell that names a row must spell its key in the same way, or it would name none."""
        own, key = self.table, self.table.key
        if key.header not in own.headers:
            message = f"{field.header} in {table.name} refers to rows, but {own.name} has no id"
            raise InputError(message, "name its key column with --key or key=")
        if key.kind == field.kind == "whole":
            return
        keys = f"(SELECT DISTINCT {key.sql}::VARCHAR AS key FROM {own.relation})"
        strays = f"""(SELECT position, {field.sql}::VARCHAR AS cell FROM {table.relation}
            ANTI JOIN {keys} ON key = {field.sql}::VARCHAR)"""
        query = f"""SELECT position, cell, key FROM {strays} JOIN {keys}
            ON ltrim(lower(cell), '0') = ltrim(lower(key), '0') ORDER BY 1, 3 LIMIT 1"""
        for position, cell, near in self._all(query):
            message = f"{table.locate(position)}: {field.header} is {cell}, but the key is {near}"
            raise InputError(message, "write both in the same way")


def rows_of(table: Table, rows: Rows) -> str:
    """A query for the rows at these positions, which are in order."""
    text = f"FROM {table.relation} WHERE position >= {rows[0]} AND position <= {rows[-1]}"
    if len(rows) == rows[-1] - rows[0] + 1:
        return text
    table.database.register("wanted", {"position": rows})
    return f"{text} AND position IN (FROM wanted)"


def _columns(table: Table, fields: Sequence[Field]) -> list[Column]:
    """One look at the cells spares the query its tests for empty ones, zeros and huge numbers."""
    numeric = [field for field in fields if field.kind in ("whole", "number")]
    counts = [f"count({field.sql})" for field in fields]
    ends = [f"[min({field.sql})::DOUBLE, max({field.sql})]" for field in numeric]
    found = one_row(table.database, f"SELECT {', '.join(counts + ends)} FROM {table.relation}")
    columns = {
        field: Column(
            field.sql, "number" if field.kind == "whole" else field.kind, None, n < table.size
        )
        for field, n in zip(fields, found, strict=False)
    }
    for field, (least, most) in zip(numeric, found[len(fields) :], strict=True):
        least, most = least or 0, most or 0
        columns[field] = columns[field]._replace(
            places=table.places(field), bound=max(-least, most), can_be_zero=least <= 0 <= most
        )
    return [columns[field] for field in fields]
