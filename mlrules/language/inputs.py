"""`@input`: the types of columns, and the cell that a value from outside makes."""

import re
from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Integral

from mlrules.language.errors import InputError, Source, suggest
from mlrules.language.statements import Case, Clause, Declaration, Facts, Statement, expand
from mlrules.language.terms import Term, Value, Var, is_term, subterms

_NUMBER = re.compile(r"[-+]?(\d{1,400}\.?\d{0,400}|\.\d{1,400})([eE][-+]?\d{1,3})?")
_TRUTHS = {
    "true": "true",
    "yes": "true",
    "1": "true",
    "false": "false",
    "no": "false",
    "0": "false",
}
_EQUALITIES = ("=", "\\=", "==", "\\==")


def is_empty(value: object) -> bool:
    """True for None, blank text, and NaN with its like in pandas."""
    if isinstance(value, str):
        return not value.strip()
    if type(value) in (int, float, date):
        return value != value
    return value is None or str(value) in ("<NA>", "NaT", "nan", "NaN")


def _scalar(value: Value) -> Value:
    """Python's value for a NumPy scalar. Floats and times go by their text, which `item` loses."""
    if getattr(value, "ndim", None) != 0:
        return value
    kind = value.dtype.kind
    if kind == "M":
        return None if is_empty(value) else _date(str(value)) or value
    return float(str(value)) if kind == "f" else value.item()


def plain_cell(value: Value) -> Value:
    """The cell of a column without a type: None if it is empty, and 12 for 12.0."""
    if type(value) is int:
        return value
    value = _scalar(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if is_empty(value) else value


def _number(value: Value) -> Value:
    if type(value) is int:
        return value
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()):
        return Decimal(value)
    if isinstance(value, float):
        return plain_cell(value) if isfinite(value) else None
    is_number = isinstance(value, Integral | Fraction) and not isinstance(value, bool)
    return value if is_number or (isinstance(value, Decimal) and value.is_finite()) else None


def _integer(value: Value) -> Value:
    number = _number(value)
    return int(number) if number is not None and number == int(number) else None


def _spelt(value: Value) -> str:
    return str(Decimal(value) if type(value) is int else value)  # str() refuses over 4,300 digits


def _text(value: Value) -> Value:
    if isinstance(value, int):
        return _spelt(value).lower()
    return value if isinstance(value, str) else None


def _boolean(value: Value) -> Value:
    return _TRUTHS.get(_spelt(plain_cell(value)).strip().lower())


def _date(value: Value) -> Value:
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip().replace("/", "-"))
        elif is_term(value, "date", 3):
            value = date(*value.args)
    except (TypeError, ValueError, OverflowError):
        return None
    if isinstance(value, datetime):
        return value.date() if value.time() == time.min else None
    return value if isinstance(value, date) else None


_READERS: dict[str, tuple[Callable[[Value], Value], str]] = {
    "number": (_number, "a number"),
    "integer": (_integer, "a whole number"),
    "text": (_text, "text"),
    "boolean": (_boolean, "true or false"),
    "date": (_date, "a date, such as 2016-12-01"),
}
PLAIN = " | ".join(_READERS)


def is_input(term: Value) -> bool:
    """True when `term` is `name: type`."""
    match term:
        case Term(":", (str(), str(kind))):
            return kind in _READERS
        case Term(":", (str(), Term("one_of", ([_, *_] as members,)))):
            return all(isinstance(member, str | int | float) for member in members)
        case Term(":", (str(), Term("..", (int() | float() as low, high)))):
            return high == "inf" or (isinstance(high, int | float) and low <= high)
    return False


def _folded(value: Value) -> Value:
    return value.strip().casefold() if isinstance(value, str) else value


class Column:
    """A declared input. `_read` gives the cell for a value, or None for one outside the type."""

    def __init__(self, name: str, kind: Value) -> None:
        self.name, self.kind = name, kind
        self._members: dict[Value, Value] = {}
        self._low = self._high = 0.0
        self._read: Callable[[Value], Value]
        match kind:
            case Term("one_of", (members,)):
                self._members = {_folded(_spelt(m)): m for m in members} | {m: m for m in members}
                self._read, self._wanted = self._member, "one of " + ", ".join(map(_spelt, members))
            case Term("..", (low, high)):
                self._low, self._high = low, float(high) if high == "inf" else high
                self._read = self._in_range
                self._wanted = f"a number from {_spelt(low)} to {_spelt(high)}"
            case _:
                self._read, self._wanted = _READERS[kind]

    @property
    def wanted(self) -> str:
        """What a value must be, in words."""
        return self._wanted

    @property
    def members(self) -> list[Value]:
        """The values of a `one_of`; none for any other type."""
        return list(dict.fromkeys(self._members.values()))

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The ends of a range."""
        return (self._low, self._high) if is_term(self.kind, "..", 2) else None

    def cell(self, value: Value) -> Value:
        """`value` as the theory sees it, or None if it is empty. A bad value is an error."""
        if is_empty(value):
            return None
        cell = self._read(_scalar(value))
        if cell is None:
            raise self._refusal(value)
        return cell

    def check(self, constant: Value, source: Source | None) -> None:
        """Refuse a constant in a theory that no cell of this column could equal."""
        cell = self._read(constant)
        if isinstance(constant, str) and isinstance(cell, date):
            hint = f"write it as date({cell.year}, {cell.month}, {cell.day})"
            raise InputError(f"{self.name} must be a date, not text", hint, source)
        if cell is None or (cell != constant and not isinstance(constant, Term)):
            raise self._refusal(constant, source)

    def _refusal(self, value: Value, source: Source | None = None) -> InputError:
        hint = suggest(_spelt(value), map(_spelt, self._members.values()))
        shown = _spelt(value) if type(value) is int else repr(value)
        return InputError(f"{self.name} must be {self._wanted}, not {shown:.80}", hint, source)

    def _member(self, value: Value) -> Value:
        if type(value) is str and value in self._members:
            return self._members[value]
        return self._members.get(_folded(_spelt(plain_cell(value))))

    def _in_range(self, value: Value) -> Value:
        number = _number(value)
        is_near = isinstance(number, Decimal) or (type(number) is Fraction and abs(number) < 1e300)
        near = float(number) if is_near else number
        return number if number is not None and self._low <= near <= self._high else None


class Inputs(dict[str, Column]):
    """The columns of a theory, by name."""

    def extended(self, statements: Iterable[Statement]) -> "Inputs":
        """These columns and those that `statements` declare, whose clauses are checked."""
        statements, inputs = tuple(statements), Inputs(self)
        for statement in statements:
            if isinstance(statement, Declaration) and statement.kind == "input":
                column = Column(*statement.term.args)
                if inputs.setdefault(column.name, column).kind != column.kind:
                    raise InputError(
                        f"{column.name} has another type already", "", statement.source
                    )
        if inputs:
            inputs._check(statements)
        return inputs

    def _check(self, statements: Iterable[Statement]) -> None:
        relevant = (
            s for s in statements if not isinstance(s, Facts) or any(n in s.text for n in self)
        )
        seen: dict[Value, Value] = {}
        for statement in expand(relevant):
            if isinstance(statement, Case):
                self._check(statement.statements)
            elif isinstance(statement, Clause):
                self._check_clause(statement, seen)

    def _check_clause(self, clause: Clause, seen: dict[Value, Value]) -> None:
        head, source = clause.head, clause.source
        if self._is_cell(head):
            row, value = head.args
            if clause.body != "true" or isinstance(row, Var):
                hint = "give the rule another name"
                raise InputError(f"{head.name} is an input, so no rule can define it", hint, source)
            self[head.name].check(value, source)
            if seen.setdefault(Term(head.name, row), value) != value:
                raise InputError(f"{Term(head.name, row)} has two values", "keep one", source)
        goals = [term for term in subterms(clause.body) if isinstance(term, Term)]
        cells = [(self[goal.name], goal.args[1]) for goal in goals if self._is_cell(goal)]
        for column, value in cells:
            for constant in [value] if not isinstance(value, Var) else _compared(value, goals):
                if isinstance(constant, str) or (column.kind == "text" and type(constant) is int):
                    column.check(constant, source)

    def _is_cell(self, goal: Value) -> bool:
        return isinstance(goal, Term) and goal.name in self and len(goal.args) == 2


def _compared(variable: Var, goals: list[Term]) -> Iterable[Value]:
    """The terms that `goals` test `variable` against."""
    for goal in goals:
        if variable.name == "_" or len(goal.args) != 2 or variable not in goal.args:
            continue
        if goal.name in _EQUALITIES:
            yield from goal.args
        elif goal.name in ("member", "memberchk") and isinstance(goal.args[1], list):
            yield from goal.args[1]
