"""A table of what really happened, read as `decide` reads it, with its labels."""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.deciding import decide
from mlrules.decisions.results import RowError
from mlrules.engine.engine import Engine
from mlrules.fitting.column import Column
from mlrules.fitting.columns import TableFile, name_of, problems, read_columns
from mlrules.language.declarations import is_indicator
from mlrules.language.errors import InputError
from mlrules.language.explanations import Explanation
from mlrules.language.inputs import plain_cell
from mlrules.language.needs import Need, Needs
from mlrules.language.statements import Clause, Declaration
from mlrules.language.targets import Target, targets
from mlrules.language.terms import Term, Value, indicator, subterms
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate
from mlrules.learner import labels_for
from mlrules.statistical.explaining import KEY
from mlrules.statistical.rule_text import constant
from mlrules.statistical.sample import read_sample
from mlrules.symbolic.revision.lessons import Lesson
from mlrules.tables.names import letters, require_column
from mlrules.tables.table import Spelling, Table, read_table

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MOST_CLASSES = 100


def target_of(theory: Theory, y: Any) -> Target:
    """The target that the labels are named after, or else the first that they could be for."""
    found = [each for each in targets(theory, theory.targets.keys()) if each.mode != "all"]
    if not found:
        raise InputError("a target that lists all its values cannot be revised")
    label = letters(str(y if isinstance(y, str) else getattr(y, "name", "")))
    named = [each for each in found if label.startswith(letters(each.name))]
    return max(named, key=lambda each: len(each.name), default=found[0])


def decisions(theory: Theory, X: Any, target: Target, trusted: bool) -> list[Any]:
    """The decision for each row of `X`, with None where it is unknown or an error."""
    source, spelling = _opened(X)
    options: dict[str, Any] = {
        name: getattr(spelling, name) for name in ("decimal", "dates", "sheet")
    }
    decided = decide(theory, source, trusted=trusted, progress=False, **options)
    return [None if isinstance(each, RowError) else each for each in decided.to_list(target.name)]


def explanation(theory: Theory, row: Any, target: Target, trusted: bool) -> Explanation:
    """The engine's account of the `target` for a table of one `row`."""
    needs = Needs(theory, present=read_columns(row, None))
    table = _read(row, needs)
    if table.size != 1:
        raise InputError(f"explain takes one row, not {table.size:,}")
    [(key, *cells)] = table.cells([table.key, *table.fields.values()])
    key = key if table.key.header in table.headers else KEY
    found = dict(zip(table.fields, cells, strict=True))
    declared = {term.args[0] for term in theory.declared("input")}
    empty = [name for name, cell in found.items() if cell is None and name not in declared]
    inputs = [Declaration("input", Term(":", name, "text")) for name in empty]
    facts = [Clause(Term(n, key, constant(cell))) for n, cell in found.items() if cell is not None]
    goal = Term(target.name, key, *target.goal.args[1:])
    with Engine(theory + Theory([*inputs, *facts]), trusted=trusted) as engine:
        return engine.explain(goal)


def labels_of(theory: Theory, target: Target, cells: Sequence[Any]) -> list[Any]:
    """Labels as the target's values, with None for an empty one."""
    heads = [c.head for c in theory.clauses if indicator(c.head)[0] == target.name]
    words = {term.casefold(): term for term in subterms(heads) if isinstance(term, str)}

    def label(cell: Any) -> Any:
        if (value := plain_cell(cell)) is None:
            return None
        word = str(value).strip().casefold()
        if target.mode != "truth":
            return word if isinstance(value, bool) else words.get(word, value)
        if word not in _TRUTHS:
            hint = "write true or false, yes or no, or 1 or 0"
            raise InputError(f"{value!r:.80} is not a label for {target.name}/1", hint)
        return _TRUTHS[word]

    try:
        meanings = {cell: label(cell) for cell in dict.fromkeys(cells)}
    except TypeError:
        raise InputError("y must hold one label for each row") from None
    return [meanings[cell] for cell in cells]


def label_cells(X: Any, y: Any, size: int) -> list[Any]:
    """The cells of the column `y`, or `y` itself."""
    if not isinstance(y, str):
        return labels_for(size, y.tolist() if hasattr(y, "tolist") else y)
    [column] = read_columns(X, {y: Need()}).values()
    return _cells(column, np.arange(len(column)))


class Outcomes:
    """The columns that the theory reads, those that it could, and the `labels`.

    `usable` has the positions of the rows that have a label.
    """

    def __init__(
        self, theory: Theory, X: Any, y: Any, own: set[Predicate], builtins: set[Predicate]
    ) -> None:
        self.target = target_of(theory, y)
        everything = read_columns(X, None)
        self._needs = Needs(theory, builtins, everything)
        self._table = _read(X, self._needs)
        y = self.target.name if y is None else y
        label = getattr(y, "name", None)
        if isinstance(y, str):
            label = [*everything][require_column(y, [*everything], name_of(X))]
        self.labels = labels_of(theory, self.target, label_cells(X, y, self._table.size))
        taken = {name for name, _ in own - _declared_columns(theory)}
        taken |= {name for name, arity in builtins if arity == 2} | {*self._table.fields}
        self._others = _learnable(everything, {*taken, self.target.name, str(label)})
        self.usable = self._usable()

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
        others = [_cells(column, loaded) for column in self._others.values()]
        rows = [*zip(keys, *columns, *others, strict=True)]
        asked = keys if needs.is_local else [keys[each] for each in positions]
        labels = [self.labels[each] for each in positions]
        names = [*table.fields, *self._others]
        lesson = Lesson(self.target.name, [asked], labels, positions.tolist(), columns=names)
        if self.target.mode == "truth":
            return replace(lesson, rows=rows)
        if len(classes := [*dict.fromkeys(labels)]) > _MOST_CLASSES:
            classes = []
        signs = [True] * len(labels)
        return replace(lesson, rows=rows, arguments=[asked, labels], signs=signs, classes=classes)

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
    for problem in problems(table).values():
        raise InputError(problem)
    return table


def _learnable(columns: dict[str, Column], taken: Collection[str]) -> dict[str, Column]:
    spelt = {*map(letters, taken)}
    others = {name: column for name, column in columns.items() if letters(name) not in spelt}
    try:
        return read_sample(others).columns if others else {}
    except InputError:  # they only identify the rows
        return {}


def _cells(column: Column, rows: NDArray[np.intp]) -> list[Value]:
    found = column.codes if column.kind == "text" else column.numbers
    _, firsts, places = np.unique(found[rows], return_index=True, return_inverse=True)
    values = [column.cell(row) for row in rows[firsts]]
    return [values[place] for place in places.tolist()]
