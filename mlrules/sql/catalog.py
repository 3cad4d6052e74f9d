"""The tables that a query reads, and a goal on one of them as a condition or a join."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from math import inf
from typing import NamedTuple

from mlrules.language.terms import Value
from mlrules.sql.arithmetic import WHOLE
from mlrules.sql.expressions import (
    FALSE,
    TRUE,
    ZERO,
    Sql,
    Unsupported,
    and_,
    case,
    is_known,
    or_,
    sql,
)
from mlrules.sql.fallback import referred
from mlrules.sql.paths import Join, Test, exists, select
from mlrules.sql.values import Kind, Scalar, comparable, constant, most_places, same

_BITS = 62


class Column(NamedTuple):
    """The less is known of its cells, the more a query must test."""

    sql: str
    kind: Kind
    places: int | None = None
    has_gaps: bool = True
    bound: float = inf
    can_be_zero: bool = True

    def of(self, alias: str) -> Scalar:
        reads = "" if alias == "r" else alias
        node = sql(f"{alias}.{self.sql}", reads=reads, is_nullable=self.has_gaps, bound=self.bound)
        return Scalar(node, self.kind, self.places, can_be_zero=self.can_be_zero)


class Relation(NamedTuple):
    """If it `is_ordered`, it has the order of its rows in the column `position`."""

    sql: str
    columns: Sequence[Column]
    is_ordered: bool = True


@dataclass
class Catalog:
    """`rows` has the `key` and the `columns` of what is decided, and `relations` are imported."""

    rows: str
    key: Column
    columns: dict[str, Column]
    relations: dict[str, Relation]

    def __post_init__(self) -> None:
        self._aliases = (f"t{number}" for number in count(1))
        self._bits = {name: 1 << bit for bit, name in enumerate(list(self.columns)[:_BITS])}

    def names(self, doubts: int) -> list[str]:
        return [name for name, bit in self._bits.items() if doubts & bit]

    def is_own(self, row: Scalar) -> bool:
        return row.sql is self.key.of("r").sql

    def cell(self, name: str, row: Scalar) -> tuple[Scalar, Test]:
        """The cell of any `row` in a column, and the test that it is not empty."""
        if self.is_own(row):
            value, bit = self.columns[name].of("r"), self._bits.get(name)
        else:
            alias, bit = next(self._aliases), None
            value, match = self.columns[name].of(alias), same(self.key.of(alias), _exact(row))
            other = Join(self.rows, alias, match, FALSE, False)
            value = value._replace(sql=select([other], "MAX({0})", value.sql))
        if bit is None:
            return value, Test(known(value), hazard=referred(value.is_unknown))
        return value, Test(known(value), case([(value.is_unknown, sql(str(bit)))], ZERO))

    def join(
        self, relation: Relation, given: Sequence[Scalar | None]
    ) -> tuple[Join, list[Scalar], list[int]]:
        """The join on what is `given`, the cells of its row, and the places that it has matched."""
        alias = next(self._aliases)
        cells = [column.of(alias) for column in relation.columns]
        matched, equalities = [], []
        strays: list[Sql] = []
        for place, (cell, value) in enumerate(zip(cells, given, strict=True)):
            if value and value.constant is None and (pair := comparable(cell, _exact(value))):
                matched.append(place)
                equalities.append(sql("({0} = {1})", *pair))
                whole = Join(relation.sql, alias, TRUE, FALSE, False)
                strays += value.is_unknown, exists([whole], cell.is_unknown)
        join = Join(relation.sql, alias, and_(*equalities), or_(*strays), relation.is_ordered)
        return join, cells, matched


def known(*values: Scalar) -> Sql:
    return and_(*(is_known(value.sql) for value in values))


def _exact(value: Scalar) -> Scalar:
    if value.size is not None:
        raise Unsupported("a table is searched for a computed fraction")
    return value


def of_facts(rows: Sequence[Sequence[Value]]) -> Relation | None:
    """Facts as a table, if each of their arguments is of one kind."""
    scalars = [[constant(term) for term in row] for row in rows]
    columns = []
    for place, values in enumerate(zip(*scalars, strict=True)):
        if len({value.kind for value in values}) > 1:
            return None
        if any(x.places != 0 for x in values) and any(WHOLE < x.sql.bound < inf for x in values):
            return None
        columns.append(Column(f"c{place}", values[0].kind, most_places(values), False))
    listed = (f"({n}, {', '.join(v.sql.template for v in row)})" for n, row in enumerate(scalars))
    names = ", ".join(column.sql for column in columns)
    return Relation(
        f"(SELECT * FROM (VALUES {', '.join(listed)}) AS f(position, {names}))", columns
    )
