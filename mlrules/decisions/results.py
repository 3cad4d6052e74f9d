"""`Decisions`: what `decide` returns."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from threading import RLock
from typing import Any, NoReturn

import numpy as np

from mlrules.decisions.columns import Style, result_query
from mlrules.decisions.decision import python_value
from mlrules.decisions.outcomes import Failed, Outcomes, Unknown
from mlrules.decisions.run import Run
from mlrules.decisions.summary import Summary, summarize
from mlrules.language.errors import Error, InputError, suggest
from mlrules.language.terms import Value
from mlrules.tables.database import reporting
from mlrules.tables.sources import suffix_of
from mlrules.tables.writing import write_table

_STYLES: dict[str, Style] = {".xlsx": "sheet", ".parquet": "typed", ".jsonl": "typed"}


@dataclass(frozen=True)
class RowError:
    """It stands in place of the decisions of a row that has a bad cell, or raised an error."""

    where: str
    message: str

    def __str__(self) -> str:
        return f"{self.where}: {self.message}"

    def __bool__(self) -> NoReturn:
        raise Error(str(self), "this row has no decision; see `errors`")


class Decisions:
    """The decisions for the rows of a table, in its order. Each method takes the name of a target,
    and without one means the first.
    """

    def __init__(self, run: Run, before: Run | None, why: bool) -> None:
        self._run, self._why = run, why
        self._lock = RLock()  # for the database
        self._before = before.outcomes if before else {}
        self.targets = list(run.outcomes)
        self._changed = None
        if before:
            shared = [name for name in self.targets if name in self._before]
            if not shared:
                raise InputError("the two theories have no target in common")
            changes = [run.outcomes[name].differs(self._before[name]) for name in shared]
            self._changed = np.logical_or.reduce(changes)

    def __len__(self) -> int:
        return self._run.table.size if self._changed is None else int(self._changed.sum())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.to_list())

    def __getitem__(self, target: str) -> list[Any]:
        return self.to_list(target)

    def __repr__(self) -> str:
        return f"<Decisions: {', '.join(self.targets)} for {len(self):,} rows>"

    def to_list(self, target: str | None = None) -> list[Any]:
        """True, False, a value, None for unknown, or a `RowError`."""
        values = self._only(self._run.outcomes[self._name(target)]).to_list(_python_value)
        for index, error in self.errors.items():
            values[index] = error
        return values

    def row_keys(self) -> list[Any]:
        table = self._run.table
        with self._lock:
            return [key for (key,) in table.cells([table.key], self._positions())]

    def reasons(self, target: str | None = None) -> list[str]:
        """The rule that fired, the condition that failed, the missing cells, or the error."""
        with self._lock:
            return self._only(self._run.reasons(self._name(target))).to_list()

    def missing(self, target: str | None = None) -> list[list[str]]:
        """The empty cells that left each row unknown."""
        outcomes = self._only(self._run.outcomes[self._name(target)])
        cells = outcomes.to_list(lambda value: value if isinstance(value, Unknown) else None)
        return [list(each.missing) if isinstance(each, Unknown) else [] for each in cells]

    @cached_property
    def errors(self) -> dict[int, RowError]:
        """The rows that could not be decided, by their index in `to_list()`."""
        return dict(self.each_error())

    def each_error(self) -> Iterator[tuple[int, RowError]]:
        errors, positions = self._only(self._run.errors), self._positions()
        for index in map(int, np.flatnonzero(errors.having(Failed))):
            where = self._run.table.locate(int(positions[index]))
            yield index, RowError(where, errors.values[errors.codes[index]].message)

    @cached_property
    def summary(self) -> Summary:
        """Counts over the whole table."""
        with self._lock:
            return summarize(self._run)

    def save(self, path: str | os.PathLike[str] | None) -> None:
        """Write CSV, TSV, xlsx, Parquet or JSON Lines, by the suffix. None prints CSV."""
        style = _STYLES.get(suffix_of(path or ""), "words")
        with self._lock:
            write_table(self._run.table.database, self._query(style), path)

    def to_pandas(self) -> Any:
        return self._frame("df", "pandas")

    def to_polars(self) -> Any:
        return self._frame("pl", "polars pyarrow")

    def to_arrow(self) -> Any:
        return self._frame("to_arrow_table", "pyarrow")

    def _frame(self, method: str, packages: str) -> Any:
        if not all(map(find_spec, packages.split())):
            raise Error("a library for that frame is missing", f"pip install {packages}")
        with self._lock, reporting("cannot make the frame"):
            return getattr(self._run.table.database.sql(self._query("typed")), method)()

    def _query(self, style: Style) -> str:
        run, columns = self._run, {}
        taken = {field.header.casefold() for field in (run.table.key, *run.table.kept)}

        def add(header: str, outcomes: Outcomes) -> None:
            while header.casefold() in taken:
                header += "_"
            taken.add(header.casefold())
            columns[header] = outcomes

        for name, outcomes in run.outcomes.items():
            if name in self._before:
                add(f"{name}_before", self._before[name])
            add(name, outcomes)
        for name in self.targets if self._why else ():
            add("why" if len(self.targets) == 1 else f"why_{name}", run.reasons(name))
        if style == "typed" and not run.has_no_error.all():  # or they would pass for unknowns
            add("error", run.errors.converted(lambda v: getattr(v, "message", Unknown())))
        return result_query(run.table, columns, self._changed, style)

    def _name(self, target: str | None) -> str:
        if target is not None and target not in self.targets:
            raise InputError(f"there is no target {target}", suggest(str(target), self.targets))
        return target or self.targets[0]

    def _only(self, outcomes: Outcomes) -> Outcomes:
        return outcomes if self._changed is None else outcomes.only(self._changed)

    def _positions(self) -> Any:
        return range(len(self)) if self._changed is None else np.flatnonzero(self._changed)


def _python_value(value: Value) -> Any:
    return None if isinstance(value, Unknown | Failed) else python_value(value)
