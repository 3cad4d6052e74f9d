"""Whatever the user has, as baskets: lists, files, long tables, and the rows of other tables."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlrules.fitting.column import Column
from mlrules.fitting.columns import TableFile, is_table, name_of, read_columns
from mlrules.language.errors import InputError
from mlrules.language.needs import Need
from mlrules.learner import saved
from mlrules.statistical.bins import roundest
from mlrules.statistical.conditions import Condition
from mlrules.statistical.sample import Sample, read_sample, usable_name
from mlrules.tables.basket_files import read_baskets
from mlrules.tables.baskets import ITEM_WORD, Baskets
from mlrules.tables.names import predicate_name, require_column

_INTERVALS, _FEW_VALUES, _MANY = 4, 6, 50
_PRESENT, _ABSENT = {"true", "t", "1", "x"}, {"false", "f", "0"}
_TRANSACTION = re.compile(
    r"(transaction|trans|txn?|t|order|invoice|basket|receipt|bill|cart|session|ticket)"
    r"_?(id|no|nr|num|number)?|(订单|交易)(号|编号|id)?"
)
_OWNER = re.compile(r"(.*_)?(id|no|number)|customer|user|member")
_ITEM = re.compile(ITEM_WORD + r"s?(_?(id|name|code|description|名称))?")


@saved
class Item(NamedTuple):
    """A row of a table has the item if it passes `test`."""

    test: Condition
    is_tick: bool = False

    @property
    def vacancy(self) -> Condition:
        """The test of a row that could still get it: one with no tick, or with an empty cell."""
        if self.is_tick:
            return ~self.test
        column, kind = self.test.column, self.test.kind
        return Condition(column, kind, is_negated=kind != "text", if_missing=True)


class Layout(NamedTuple):
    """The settings that say how to read the input."""

    kind: str
    transaction: str | None
    item: str | None

    def read(self, X: Any) -> Baskets | Sample:
        """The baskets of `X` or, if it is a table with a basket in each row, that."""
        if (baskets := self._plain_baskets(X)) is not None:
            return baskets
        sample = read_sample(X)
        return self._long_baskets(X, sample.names) if self._is_long(sample, name_of(X)) else sample

    def baskets(self, X: Any) -> Baskets:
        """The same where baskets are expected, so that any table is a long one."""
        if (baskets := self._plain_baskets(X)) is not None:
            return baskets
        return self._long_baskets(X, X.names if isinstance(X, Sample) else [*read_columns(X, None)])

    def _plain_baskets(self, X: Any) -> Baskets | None:
        """The baskets of `X`, or None if it takes a look at its columns to tell."""
        if self.transaction and self.item:
            return self._long_baskets(X, ())
        if self.kind in ("table", "long") or self.transaction or self.item:
            return None
        source = X.path if isinstance(X, TableFile) and not X.exclude else X
        if isinstance(source, str | PathLike):
            return read_baskets(Path(source), self.kind == "baskets")
        if hasattr(X, "tocsr"):
            return Baskets.of_pairs(range(X.shape[1]), X.shape[0], *X.nonzero())
        is_grid = is_table(X) or isinstance(X, Sample) or getattr(X, "ndim", 1) == 2
        if is_grid and self.kind == "baskets" and isinstance(X, np.ndarray):
            return Baskets.of(X.tolist())
        return Baskets.of([*X]) if isinstance(X, Iterable) and not is_grid else None

    def _is_long(self, sample: Sample, name: str) -> bool:
        """Whether the table has a row for each item of each transaction."""
        if self.kind == "long" or self.transaction or self.item:
            return True
        if self.kind != "auto":
            return False
        if any(map(_ITEM.fullmatch, sample.names)):
            is_pair = len(sample.names) == 2 and any(map(_OWNER.fullmatch, sample.names))
            if is_pair or any(map(_TRANSACTION.fullmatch, sample.names)):
                return True
        if len(sample.names) == 2 and (sample.left_out or _is_key(sample.columns[sample.names[0]])):
            message = f"{name} may list transactions and their items, or be a table of two columns"
            raise InputError(message, "set layout to long or to table")
        return False

    def _long_baskets(self, X: Any, names: Sequence[str]) -> Baskets:
        chosen = self._long_columns(names, name_of(X))
        if isinstance(X, Sample):
            known = [*X.columns]
            columns = [X.columns[known[require_column(n, known, "the table")]] for n in chosen]
        else:
            found = read_columns(X, dict.fromkeys(chosen, Need(is_key=True)))
            columns = [found[name] for name in chosen]
        keys, cells = (column.take(~columns[0].is_empty) for column in columns)
        (orders, baskets), is_item = _distinct(keys), ~cells.is_empty
        items, codes = _distinct(cells.take(is_item))
        return Baskets.of_pairs(items, len(orders), baskets[is_item], codes).tidied()

    def _long_columns(self, names: Sequence[str], table: str) -> tuple[str, str]:
        key = self.transaction or next(filter(_TRANSACTION.fullmatch, names), None)
        items = [self.item] if self.item else [*filter(_ITEM.fullmatch, names)]
        if len(names) == 2:
            key = key or next(name for name in names if [name] != [*map(predicate_name, items)])
            items = items if self.item else [name for name in names if name != predicate_name(key)]
        if not key or len(items) != 1 or key == items[0] or key.isdigit():
            message = f"cannot tell which columns of {table} hold the transaction and the item"
            raise InputError(message, "set transaction and item to two names in its header")
        return key, items[0]


def _is_key(column: Column) -> bool:
    """Whether a column has many values, which stand in runs."""
    cells = column.codes if column.kind == "text" else column.numbers
    runs = int(np.count_nonzero(np.diff(cells))) + 1
    return _FEW_VALUES < len(np.unique(cells)) == runs < len(cells)


def _distinct(column: Column) -> tuple[list[Any], Any]:
    """The values in the order in which they first come, and each cell's place among them."""
    cells = column.codes if column.kind == "text" else column.numbers
    _, firsts, places = np.unique(cells, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return [*map(column.cell, firsts[order])], np.argsort(order)[places]


def one_hot(frame: Any) -> tuple[Baskets, dict[Any, Item]] | None:
    """A short cut for a pandas frame of booleans, which may have thousands of columns."""
    if not hasattr(frame, "columns") or {*map(str, getattr(frame, "dtypes", ()))} != {"bool"}:
        return None
    names = [usable_name(predicate_name(str(header))) for header in frame.columns]
    if len({*names, "", "id"}) < len(names) + 2:
        return None
    codes, rows = np.divmod(np.flatnonzero(frame.to_numpy().T), len(frame))
    ticks = (Item(Condition(name, "text", values=("true",)), is_tick=True) for name in names)
    items = dict(zip(frame.columns, ticks, strict=True))
    return Baskets.of_pairs(items, len(frame), rows, codes), items


def items_of(sample: Sample, layout: str, headers: Iterable[Any] = ()) -> dict[Any, Item]:
    """Each item of a table, by its name. In a one-hot table that is the name of its column."""
    ticks = {name: _ticks(name, column, layout) for name, column in sample.columns.items()}
    flags = {name: tests for name, tests in ticks.items() if tests is not None}
    needed = len(ticks) // 2 if sample.y is None else _MANY
    if layout == "table" or (layout == "auto" and len(flags) <= needed):
        flags = {}
    spelt = {predicate_name(str(header)): header for header in headers}
    items: dict[Any, Item] = {}
    for name, column in sample.columns.items():
        if name in flags:
            items |= {spelt.get(name, name): Item(test, is_tick=True) for test in flags[name]}
        elif column.kind == "text":
            items |= categories(name, column.values)
        else:
            items |= {words: Item(test) for words, test in _intervals(name, column).items()}
    return items


def categories(name: str, values: Iterable[str]) -> dict[str, Item]:
    return {f"{name} = {value}": Item(Condition(name, "text", values=(value,))) for value in values}


def _ticks(name: str, column: Column, layout: str) -> list[Condition] | None:
    """The test for a tick, if there is one, in a column that only holds ticks and their lack."""
    if column.kind != "text":
        is_flag = (
            column.kind == "number" and np.isin(column.numbers[~column.is_empty], (0, 1)).all()
        )
        return [Condition(name, "number", low=0)] if is_flag else None
    yes, no = ({"yes", "y"}, {"no", "n"}) if layout == "baskets" else (set(), set())
    ticks = tuple(value for value in column.values if value.lower() not in _ABSENT | no)
    if not {tick.lower() for tick in ticks} <= _PRESENT | yes:
        return None
    return [Condition(name, "text", values=ticks)] if ticks else []


def _intervals(name: str, column: Column) -> dict[str, Condition]:
    """Each value if they are few, and else ranges with round ends and about as many cells each."""
    filled = column.take(~column.is_empty)
    cells = np.sort(filled.numbers).astype(np.float64)
    values = cells[np.diff(cells, prepend=-inf) > 0]
    is_whole = not (values % 1).any()
    if len(values) <= _FEW_VALUES:
        cuts = roundest(values[:-1], values[1:], is_whole)
    else:
        shares = np.arange(1, _INTERVALS) / _INTERVALS
        lows, highs = (cells[((shares + d) * len(cells)).astype(int)] for d in (-0.05, 0.05))
        cuts = np.unique(roundest(lows, highs, is_whole))
        cuts = cuts[cuts < values[-1]] if cuts[0] < values[-1] else values[-2:-1]
    ends = [-inf, *cuts.tolist(), inf]
    tests = [Condition(name, column.kind, *pair) for pair in pairwise(ends)]
    if len(values) > _FEW_VALUES:
        return {str(test): test for test in tests}
    shown = _distinct(filled.take(np.argsort(filled.numbers)))[0]
    return {f"{name} = {value}": test for value, test in zip(shown, tests, strict=False)}


def baskets_of(sample: Sample, items: Mapping[Any, Item]) -> Baskets:
    """Each row, as the `items` that it has."""
    by_column: dict[str, list[tuple[int, Condition]]] = {}
    for code, (test, _) in enumerate(items.values()):
        by_column.setdefault(test.column, []).append((code, test))
    rows, codes = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
    for name, tests in by_column.items():
        column = sample.columns[name]
        if column.kind == "text":
            known = {value: code for code, test in tests for value in test.values}
            found = np.array([*(known.get(v, -1) for v in column.values), -1])[column.codes]
        else:
            found = np.select([t.holds(column) for _, t in tests], [code for code, _ in tests], -1)
        rows.append(np.flatnonzero(found >= 0).astype(np.int32))
        codes.append(found[rows[-1]].astype(np.int32))
    return Baskets.of_pairs(items, sample.size, np.concatenate(rows), np.concatenate(codes))
