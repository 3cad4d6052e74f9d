"""The steps of SQL that turn one column's cells into values, and the surveys that choose them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Literal

from mlrules.language.errors import InputError
from mlrules.tables.conventions import Conventions
from mlrules.tables.database import one_row
from mlrules.tables.raw import RawColumn
from mlrules.tables.sql import literal, matches

if TYPE_CHECKING:
    from mlrules.tables.staging import Stage

FieldKind = Literal["whole", "number", "date", "text", "mixed"]


def layered(relation: str, steps: Iterable[Sequence[str]]) -> str:
    """`relation` with the steps of several columns, each of which may use those before it."""
    for layer in zip_longest(*steps):
        relation = f"(SELECT *, {', '.join(filter(None, layer))} FROM {relation})"
    return relation


class Reading:
    """One column on its way to `value`. With no `steps`, it costs nothing to leave as a view."""

    def __init__(self, stage: "Stage", column: RawColumn, name: str) -> None:
        self.stage, self.column, self.name = stage, column, name
        self.kind: FieldKind = "text"
        self.value = column.sql
        self.steps: list[str] = []
        self.problems: list[str] = []

    def let(self, sql: str) -> str:
        """A name for the value of `sql`, which is then computed only once."""
        name = f"{self.name}_{len(self.steps)}"
        self.steps.append(f"{sql} AS {name}")
        return name

    def become(self, kind: FieldKind, value: str) -> None:
        self.kind, self.value = kind, value

    def refuse(self, is_bad: str, wanted: str, shown: str, remark: str = "''") -> None:
        """Make the cells where `is_bad` empty, and their rows' problem."""
        opening = literal(f"{self.column.header} must be {wanted}, not ")
        problem = self.let(f"CASE WHEN {is_bad} THEN {opening} || {shown} || {remark} END")
        self.problems.append(problem)
        self.value = f"CASE WHEN {problem} IS NULL THEN {self.value} END"

    def survey(self, *aggregates: str) -> tuple[Any, ...]:
        """Aggregates over the steps so far. A value that repeats may be counted only once."""
        cells = layered(self._cells, [self.steps])
        return one_row(self.stage.request.database, f"SELECT {', '.join(aggregates)} FROM {cells}")

    @cached_property
    def _cells(self) -> str:
        """Looking at each value once pays where text repeats, and elsewhere wastes memory."""
        cell, relation = self.column.sql, self.stage.table or self.stage.relation
        if self.column.values is not None:
            listed = ", ".join(map(literal, self.column.values))
            return f"(SELECT unnest([{listed}]::VARCHAR[]) AS {cell})"
        alone = f"(SELECT {cell} FROM {relation})"  # planning each step is slow with many columns
        if self.column.type != "VARCHAR" or self.stage.size < 10_000:
            return alone
        query = f"SELECT count(DISTINCT {cell}) FROM (SELECT {cell} FROM {relation} LIMIT 2000)"
        (distinct,) = one_row(self.stage.request.database, query)
        return alone if distinct > 1900 else f"(SELECT DISTINCT {cell} FROM {relation})"

    def ambiguity(self, is_open: str, question: str, hint: str) -> InputError:
        """The error for the first cell where `is_open`."""
        cells = layered(self.stage.relation, [self.steps])
        query = f"SELECT position, {self.column.sql}::VARCHAR FROM {cells} WHERE {is_open}"
        position, cell = one_row(self.stage.request.database, f"{query} ORDER BY position LIMIT 1")
        place = self.stage.places.locate(position)
        return InputError(f"{place}: {self.column.header} is {cell!r:.80}, {question}", hint)

    def settle(self, text: str, conventions: Conventions, matters: str, default: str | None) -> str:
        """The option that this column shows, or else the other columns, or else `default`.

        `matters` holds for a cell that the two options would read differently.
        """
        (one, fits_one), (other, fits_other) = (
            (option, matches(text, pattern)) for option, pattern in conventions.patterns.items()
        )
        is_open = f"{matters} AND {fits_one} AND {fits_other}"
        for_one, for_other, open_cells = self.survey(
            f"count(*) FILTER ({fits_one} AND NOT {fits_other})",
            f"count(*) FILTER ({fits_other} AND NOT {fits_one})",
            f"count(*) FILTER ({is_open})",
        )
        if not open_cells or bool(for_one) != bool(for_other):
            return one if for_one >= for_other else other
        others = {cell.strip() for row in self.stage.source.sample for cell in row}
        if not for_one and (option := conventions.shown_by(others) or default):
            return option
        raise self.ambiguity(is_open, conventions.question, conventions.hint)
