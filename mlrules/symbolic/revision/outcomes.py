"""A table of what really happened, read as `decide` reads it, with its labels."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.deciding import decide
from mlrules.decisions.results import RowError
from mlrules.engine.engine import Engine
from mlrules.engine.session import Session
from mlrules.fitting.column import Column
from mlrules.fitting.columns import TableFile, data_rows, name_of, read_columns
from mlrules.language.declarations import is_indicator
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.inputs import plain_cell
from mlrules.language.needs import Need, Needs, declared_needs
from mlrules.language.statements import Clause, Declaration
from mlrules.language.targets import VALUE
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate
from mlrules.learner import labels_for
from mlrules.statistical.explaining import KEY
from mlrules.statistical.rule_text import constant
from mlrules.statistical.sample import read_sample
from mlrules.symbolic.revision.labelling import LabelMap, target_of
from mlrules.symbolic.revision.lessons import Lesson
from mlrules.tables.mixed import mixed_value
from mlrules.tables.names import letters, require_column
from mlrules.tables.table import Spelling, Table, read_table

_MOST_CLASSES = 100


def aimed(theory: Theory, X: Any, y: Any) -> tuple[Theory, Predicate]:
    """The predicate that the labels are for, and `theory` with that among its targets."""
    name = y if isinstance(y, str) else getattr(y, "name", None) or ""
    if y is None and len(theory.targets) > 1:
        headers = {*map(letters, read_columns(X, None))}
        name = "_".join(name for name, _ in theory.targets if letters(name) in headers)
    target = target_of(theory, str(name))
    return _targeting(theory, target), target


def _targeting(theory: Theory, target: Predicate) -> Theory:
    declaration = Declaration("target", Term("/", *target))
    return theory if target in theory.targets else theory + Theory([declaration])


def decisions(theory: Theory, X: Any, target: Predicate, trusted: bool) -> list[Any]:
    """The conclusion for each row of `X`, with None where it is unknown or an error."""
    source, spelling = _opened(X)
    options: dict[str, Any] = {
        name: getattr(spelling, name) for name in ("decimal", "dates", "sheet")
    }
    decided = decide(_targeting(theory, target), source, trusted=trusted, progress=False, **options)
    found = [None if isinstance(each, RowError) else each for each in decided.to_list(target[0])]
    return found if target[1] == 1 else [*map(constant, found)]


def explanation(theory: Theory, row: Any, target: Predicate, trusted: bool) -> Explanation:
    """The engine's account of the `target` for a table of one `row`."""
    theory = _targeting(theory, target)
    needs = Needs(theory, present=read_columns(row, None))
    table = _read(row, needs)
    if table.size != 1:
        raise InputError(f"explain takes one row, not {table.size:,}")
    [(key, *cells)] = table.cells([table.key, *table.fields.values()], [0])
    key = key if table.key.header in table.headers else KEY
    found = dict(zip(table.fields, cells, strict=True))
    declared = {term.args[0] for term in theory.declared("input")}
    empty = [name for name, cell in found.items() if cell is None and name not in declared]
    inputs = [Declaration("input", Term(":", name, "text")) for name in empty]
    facts = [Clause(Term(n, key, constant(cell))) for n, cell in found.items() if cell is not None]
    goal = Term(target[0], *(key, VALUE)[: target[1]])
    with Engine(theory + Theory([*inputs, *facts]), trusted=trusted) as engine:
        return engine.explain(goal)


def labels_of(
    theory: Theory, target: Predicate, X: Any, y: Any, size: int
) -> tuple[LabelMap, list[Any]]:
    """What the labels `y` mean, and the conclusion for each row, or None if it has no label."""
    cells = _label_cells(X, target[0] if y is None else y, size)
    try:
        given = [cell for cell in dict.fromkeys(cells) if plain_cell(cell) is not None]
    except TypeError:
        raise InputError("y must hold one label for each row") from None
    labels = LabelMap.of(theory, target, given)
    meanings = dict(zip(labels.labels, labels.conclusions, strict=True))
    return labels, [*map(meanings.get, cells)]


def _label_cells(X: Any, y: Any, size: int) -> list[Any]:
    """The cells of the column `y`, or `y` itself."""
    if not isinstance(y, str):
        return labels_for(size, y.tolist() if hasattr(y, "tolist") else y)
    [column] = read_columns(X, {y: Need()}).values()
    cells = _cells(column, np.arange(len(column)))
    if column.values and {each.lower() for each in column.values} <= {"true", "false"}:
        return [cell and cell.lower() == "true" for cell in cells]
    return cells


class Outcomes:
    """The columns that the theory reads, those that it could, and the `labels`.

    `usable` has the positions of the rows that have a label. It `has_gaps` if a cell is empty.
    """

    NOUN = "rows"

    def __init__(self, session: Session, theory: Theory, target: Predicate, X: Any, y: Any) -> None:
        own, builtins = ({each.args for each in found} for found in session.predicates())
        self.theory, self.target, self._X = theory, target, X
        everything = read_columns(X, None)
        self._needs = Needs(theory, builtins, everything)
        self._table = _read(X, self._needs)
        y = target[0] if y is None else y
        label = getattr(y, "name", None)
        if isinstance(y, str):
            label = [*everything][require_column(y, [*everything], name_of(X))]
        self.label_map, self.labels = labels_of(theory, target, X, y, self._table.size)
        taken = {name for name, _ in own - _declared_columns(theory)}
        taken |= {name for name, arity in builtins if arity == 2} | {*self._table.fields}
        self._others = _as_declared(
            theory, X, _learnable(everything, {*taken, target[0], str(label)})
        )
        self.usable, self.shown = self._usable(), range(self._table.size)
        self.has_gaps = any(column.is_empty.any() for column in everything.values())

    def lesson(self, positions: NDArray[np.intp]) -> Lesson:
        """The rows at `positions`, which are in order. All are loaded if rules read other rows."""
        table, needs = self._table, self._needs
        loaded = positions if needs.is_local else np.arange(table.size)
        cells = table.cells([table.key, *table.fields.values()], loaded.tolist())
        keys, *columns = zip(*cells, strict=True)
        if len({*keys} - {None}) < len(keys):
            if needs.imported or not needs.is_local:
                raise InputError(f"each row of {table.name} needs a {table.key.header} of its own")
            keys = tuple(loaded.tolist())
        inputs = declared_needs(self.theory, self._others)
        others = [_cells(column, loaded, name in inputs) for name, column in self._others.items()]
        rows = [*zip(keys, *columns, *others, strict=True)]
        asked = keys if needs.is_local else [keys[each] for each in positions]
        labels = [self.labels[each] for each in positions]
        names = [*table.fields, *self._others]
        lesson = Lesson(self.target[0], [asked], labels, positions.tolist(), columns=names)
        if self.target[1] == 1:
            return replace(lesson, rows=rows)
        if len(classes := [*dict.fromkeys(labels)]) > _MOST_CLASSES:
            classes = []
        signs = [True] * len(labels)
        return replace(lesson, rows=rows, arguments=[asked, labels], signs=signs, classes=classes)

    def marks(self, theory: Theory, timeout: float | None, trusted: bool) -> NDArray[np.bool_]:
        """Which rows `theory` decides as labelled."""
        decided = decisions(theory, self._X, self.target, trusted)[: self._table.size]
        pairs = zip(decided, self.labels, strict=True)
        return np.array([label is not None and own == label for own, label in pairs])

    def key_of(self, position: int) -> Value:
        """What `decide` calls a row."""
        [(key,)] = self._table.cells([self._table.key], range(position, position + 1))
        return position + 1 if key is None else key

    def _usable(self) -> NDArray[np.intp]:
        usable = np.flatnonzero([label is not None for label in self.labels])
        if not len(usable):
            raise InputError(f"{self._table.name} has no row with a label")
        if left_out := self._table.size - len(usable):
            warnings.warn(f"left out {left_out:,} of the rows, which have no label", stacklevel=6)
        return usable


def _declared_columns(theory: Theory) -> set[Predicate]:
    operational = {term.args for term in theory.declared("operational") if is_indicator(term)}
    inputs = {(term.args[0], 2) for term in theory.declared("input")}
    stated = {indicator(clause.head) for clause in theory.clauses}
    stated |= {(name, len(each.columns)) for name, each in theory.imports.items()}
    return {each for each in (operational | inputs) - stated if each[1] == 2}


def _opened(X: Any) -> tuple[Any, Spelling]:
    return (X.path, X.spelling) if isinstance(X, TableFile) else (X, Spelling())


def _read(X: Any, needs: Needs) -> Table:
    (source, spelling), wanted = _opened(X), needs.columns | needs.optional
    table = read_table(
        source, wanted, optional=needs.optional, key_need=needs.key, spelling=spelling
    )
    table.size = data_rows(table)
    return table


def _learnable(columns: dict[str, Column], taken: Collection[str]) -> dict[str, Column]:
    spelt = {*map(letters, taken)}
    others = {name: column for name, column in columns.items() if letters(name) not in spelt}
    try:
        return read_sample(others).columns if others else {}
    except InputError:  # they only identify the rows
        return {}


def _as_declared(theory: Theory, X: Any, columns: dict[str, Column]) -> dict[str, Column]:
    """Those that have an `@input` get its name and its values, as new conditions must."""
    inputs = {letters(term.args[0]): term.args[0] for term in theory.declared("input")}
    columns = {inputs.get(letters(name), name): column for name, column in columns.items()}
    needs = declared_needs(theory, columns)
    return columns | read_columns(X, needs) if needs else columns


def _cells(column: Column, rows: NDArray[np.intp], is_declared: bool = False) -> list[Value]:
    found = column.codes if column.kind == "text" else column.numbers
    _, firsts, places = np.unique(found[rows], return_index=True, return_inverse=True)
    values: list[Value] = [column.cell(row) for row in rows[firsts]]
    if is_declared and column.is_mixed:
        values = [*map(mixed_value, values)]
    return [values[place] for place in places.tolist()]
