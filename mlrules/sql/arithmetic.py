"""Exact decimal arithmetic in floating point.

Each result carries a bound on its error, and two numbers that are closer than that count as equal.
Where both are multiples of a step that is wider than the error, as sums and products of amounts
are, that is exact. Anywhere else it is a hazard: a condition under which Prolog decides the row.
A query that stands alone trusts the tolerance instead, as long as that is narrow.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from math import inf, log10

from mlrules.language.terms import Term, Value, Var, is_term
from mlrules.sql import dates
from mlrules.sql.expressions import (
    FALSE,
    TRUE,
    ZERO,
    Sql,
    Unsupported,
    and_,
    bottom_up,
    case,
    exceeds,
    not_,
    or_,
    sql,
)
from mlrules.sql.fallback import is_alone, referred
from mlrules.sql.values import Scalar, constant, double, most_places

PRECISION = 1e-13
WHOLE = 9e15  # floats hold every whole number up to this
WIDEST = 1e-3  # of the tolerances that are trusted
DIGITS = 30  # an exported query reads no number that is more powers of ten from 1
COMPARISONS = {"<": "<", ">": ">", "=<": "<=", ">=": ">=", "=:=": "=", "=\\=": "<>"}
_NEARLY = {  # of a difference and its tolerance
    "<": "({0} < -{1})",
    ">": "({0} > {1})",
    "=<": "({0} <= {1})",
    ">=": "({0} >= -{1})",
    "=:=": "(ABS({0}) <= {1})",
    "=\\=": "(ABS({0}) > {1})",
}
_ROUNDINGS = {  # of a magnitude and its tolerance
    "half_up": "FLOOR({0} + 0.5e0 + {1})",
    "half_down": "CEIL({0} - 0.5e0 - {1})",
    "up": "CEIL({0} - {1})",
    "down": "FLOOR({0} + {1})",
}
_TO_WHOLE = {"round": "half_up", "integer": "half_up", "truncate": "down"} | {
    mode: mode for mode in ("floor", "ceiling")
}
_SMOOTH = {  # the function, the magnitude of its slope, and its domain
    "sqrt": ("SQRT({0})", "(1e0 / SQRT({0}))", "({0} > 0)"),
    "log": ("LN({0})", "(1e0 / {0})", "({0} > 0)"),
    "exp": ("EXP({0})", "EXP({0})", "(ABS({0}) < 600)"),
}
_IS_TAME = "(({0} = 0 OR ABS({0}) > 1e-90) AND {1} < 1e90)"
_TAMED = "(CASE WHEN {0} THEN {1} END)"
_ONE = constant(1)


def real(x: Scalar) -> Sql:
    if x.constant is not None:
        return double(x.constant)
    return x.sql if x.size else sql("CAST({0} AS DOUBLE)", x.sql)


def size(x: Scalar) -> Sql:
    return x.size or (_abs(real(x)) if x.constant is None else double(abs(x.constant)))


def _abs(x: Sql) -> Sql:
    return sql("ABS({0})", x)


def _times(x: Sql, factor: float) -> Sql:
    return x if factor == 1 else sql("({0} * {1})", x, double(factor))


def _tolerance(size: Sql) -> Sql:
    return _times(size, PRECISION)


def _is_tight(x: Scalar) -> bool:
    return x.size is None or x.size is _abs(x.sql)


def _digits(x: Sql) -> float:
    """Roughly, by how many powers of ten `x` can differ from 1."""
    found: dict[Sql, float] = {}
    for node in bottom_up([x], lambda node: () if node.template == _TAMED else node.parts):
        if node.template == _TAMED or "EXP" in node.template:
            found[node] = 3 * DIGITS if node.template == _TAMED else inf
        elif node.parts:
            is_product = node.template.startswith(("({0} *", "({0} /"))
            found[node] = (sum if is_product else max)(found[part] for part in node.parts)
        else:
            found[node] = abs(log10(node.bound)) if 0 < node.bound < inf else DIGITS
    return found[x]


def _approximate(value: Sql, places: int | None, size: Sql | None = None) -> Scalar:
    places = places if places is not None and places < (4 if is_alone() else 13) else None
    return Scalar(value, "number", places, size or _abs(value))


def add(x: Scalar, y: Scalar, sign: str = "+") -> Scalar:
    if all(type(each.constant) is int and abs(each.constant) < 1e9 for each in (x, y)):
        return constant(x.constant + y.constant if sign == "+" else x.constant - y.constant)
    value = sql(f"({{0}} {sign} {{1}})", real(x), real(y))
    return _approximate(value, most_places([x, y]), sql("({0} + {1})", size(x), size(y)))


def multiply(x: Scalar, y: Scalar) -> Scalar:
    if x is _ONE or y is _ONE:
        return y if x is _ONE else x
    places = None if x.places is None or y.places is None else x.places + y.places
    bound = None if _is_tight(x) and _is_tight(y) else sql("({0} * {1})", size(x), size(y))
    return _approximate(sql("({0} * {1})", real(x), real(y)), places, bound)


def chosen(branches: Sequence[tuple[Sql, Scalar]]) -> Scalar:
    """The value of the first branch whose condition is true. They are all of one kind."""
    values = [value for _, value in branches]
    if all(value == values[0] for value in values) and values[0].constant is not None:
        return values[0]
    is_exact = all(value.size is None for value in values)
    return Scalar(
        case((when, value.sql if is_exact else real(value)) for when, value in branches),
        values[0].kind,
        most_places(values),
        None if is_exact else case((when, size(value)) for when, value in branches),
    )


class Calculation:
    """The arithmetic of one goal, and the `hazards` that it meets."""

    def __init__(self, value_of: Callable[[Var], Scalar]) -> None:
        self._value_of = value_of
        self.hazards: list[Sql] = []

    def compare(self, operator: str, x: Scalar, y: Scalar) -> Sql:
        if x.kind != y.kind or x.kind not in ("number", "date"):
            raise Unsupported("what is compared is not always two numbers or two dates")
        if x.size is None and y.size is None:
            if x.kind == "number" and x.constant is not None and y.constant is not None:
                sign = "<" if x.constant < y.constant else "=" if x.constant == y.constant else ">"
                return TRUE if sign in COMPARISONS[operator] else FALSE
            return sql(f"({{0}} {COMPARISONS[operator]} {{1}})", x.sql, y.sql)
        gap = add(x, y, "-")
        self._beware(gap, _abs(gap.sql))
        return sql(_NEARLY[operator], gap.sql, _tolerance(size(gap)))

    def result(self, expression: Value) -> Scalar:
        """What `is` gives: the nearest float, if SQL can find it, and else an approximation."""
        x = self.evaluate(expression)
        if x.size is not None and x.places is None and not is_alone():
            return self.ratio(*self._fraction(expression), otherwise=x)
        return self.settled(x)

    def settled(self, x: Scalar) -> Scalar:
        if x.size is None or x.places is None:
            return x
        whole = self._steps(x, x.places)
        value = sql("({0} / {1})", whole, double(10**x.places)) if x.places else whole
        return Scalar(value, "number", x.places)

    def ratio(self, x: Scalar, y: Scalar, otherwise: Scalar) -> Scalar:
        """Dividing two whole floats rounds once, just as Prolog does, and gives no larger one."""
        if (places := most_places([x, y])) is None:
            return otherwise
        above, below = self._steps(x, places), self._steps(y, places)
        return Scalar(sql("({0} / NULLIF({1}, 0))", above, below, bound=above.bound), "number")

    def _steps(self, x: Scalar, places: int) -> Sql:
        self._beware(x._replace(places=places), ZERO)
        if x.size is None and places == 0:
            return real(x)
        return sql("FLOOR({0} + 0.5e0)", _times(real(x), 10**places))

    def _beware(self, x: Scalar, distance: Sql) -> None:
        """Note where the error in `x` could carry it over a boundary at this `distance`."""
        if x.places is None and is_alone():
            near = sql("({0} <= {1})", distance, _tolerance(size(x)))
            self.hazards.append(and_(exceeds(size(x), double(WIDEST / PRECISION)), near))
        elif x.places is None:
            near = sql("({0} <= {1} + 1e-290)", distance, _tolerance(size(x)))
            self.hazards += near, exceeds(size(x), double(1e290))
        else:
            self.hazards.append(exceeds(size(x), double(0.2 / PRECISION / 10**x.places)))

    def _fraction(self, expression: Value) -> tuple[Scalar, Scalar]:
        match expression:
            case Term("+" | "-" | "*" | "/" as operator, (left, right)):
                (a, b), (c, d) = self._fraction(left), self._fraction(right)
                if operator in "+-":
                    return add(multiply(a, d), multiply(c, b), operator), multiply(b, d)
                c, d = (c, d) if operator == "*" else (d, c)
                return multiply(a, c), multiply(b, d)
        return self.evaluate(expression), _ONE

    def evaluate(self, expression: Value) -> Scalar:
        if isinstance(expression, Var):
            value = self._value_of(expression)
        elif not isinstance(expression, Term) or is_term(expression, "date", 3):
            value = constant(expression)
        else:
            return self._function(expression)
        if value.kind == "mixed" and is_alone():
            return self._parsed(value)
        if value.kind not in ("number", "date"):
            raise Unsupported("arithmetic is done on what may be text")
        self.note_large(value)
        return value

    def note_large(self, *values: Scalar) -> None:
        exact = (x for x in values if x.kind == "number" and x.size is None)
        self.hazards += (referred(exceeds(size(x), double(WHOLE))) for x in exact)

    def _parsed(self, x: Scalar) -> Scalar:
        """A cell that may hold a word is a number, or else an error."""
        is_number = sql("REGEXP_MATCHES({0}, '^-?[0-9]{{1,15}}([.][0-9]{{1,20}})?$')", x.sql)
        self.hazards.append(not_(is_number))
        return Scalar(case([(is_number, sql("CAST({0} AS DOUBLE)", x.sql))]), "number")

    def _number(self, expression: Value) -> Scalar:
        return self._of_kind("number", expression)

    def _of_kind(self, kind: str, expression: Value) -> Scalar:
        if (value := self.evaluate(expression)).kind != kind:
            raise Unsupported(f"a {value.kind} stands where a {kind} should")
        return value

    def whole(self, expression: Value) -> Sql:
        """The value of `expression`, which it is an error for not to be a whole number."""
        self._number(expression)
        x = self.result(expression)
        if x.size and is_alone():
            off = sql("ABS({0} - FLOOR({0} + 0.5e0))", x.sql)
            self.hazards.append(sql("({0} > {1})", off, _tolerance(x.size)))
        elif x.places != 0:
            self.hazards.append(TRUE if x.size else sql("({0} <> FLOOR({0}))", real(x)))
        return self._steps(x, 0)

    def _function(self, expression: Term) -> Scalar:
        match expression.name, *expression.args:
            case "+" | "-" as sign, a, b:
                return add(self._number(a), self._number(b), sign)
            case "*", a, b:
                return self._multiply(self._number(a), self._number(b))
            case "/", a, b:
                return self.divide(self._number(a), self._number(b))
            case "^" | "**", a, int(n) if 0 < n < 9:
                return reduce(self._multiply, [self._number(a)] * n)
            case "^" | "**", a, b:
                logarithm = self._smooth("log", self._number(a))
                return self._smooth("exp", self._multiply(logarithm, self._number(b)))
            case "sqrt" | "log" | "exp" as name, a:
                return self._smooth(name, self._number(a))
            case "-" | "abs" as name, a:
                x = self._number(a)
                return Scalar(sql("(-{0})" if name == "-" else "ABS({0})", real(x)), *x[1:4])
            case "min" | "max" as name, a, b:
                return self.extreme(name, self.evaluate(a), self.evaluate(b))
            case "//" | "div" | "rem" | "mod" as name, a, b:
                return self._whole_division(name, self.whole(a), self.whole(b))
            case name, a if name in _TO_WHOLE:
                return self._rounded(self._number(a), 0, _TO_WHOLE[name])
            case "round", a, int(places), *mode if abs(places) < 10 and len(mode) < 2:
                return self._rounded(self._number(a), places, *mode)
            case "date_add", day, Term(unit, (count,)) if unit in dates.UNITS:
                return self._later(day, count, unit)
            case "date_add", day, count:
                return self._later(day, count, "days")
            case "days_between" | "months_between" | "years_between" as name, a, b:
                start, end = self._of_kind("date", a), self._of_kind("date", b)
                return Scalar(dates.between(name.split("_")[0], start.sql, end.sql), "number", 0)
        raise Unsupported(f"SQL has no function like {expression.name}/{len(expression.args)}")

    def _multiply(self, x: Scalar, y: Scalar) -> Scalar:
        return multiply(self._tamed(x), self._tamed(y))

    def _tamed(self, x: Scalar) -> Scalar:
        """`x` where it is a safe factor, since PostgreSQL aborts at an overflow or an underflow."""
        if not is_alone() or _digits(x.sql) <= 3 * DIGITS:
            return x
        is_tame = sql(_IS_TAME, real(x), size(x))
        self.hazards.append(not_(is_tame))
        value = sql(_TAMED, is_tame, x.sql, is_nullable=True)
        return x._replace(sql=value, size=x.size and sql(_TAMED, is_tame, x.size, is_nullable=True))

    def divide(self, x: Scalar, y: Scalar) -> Scalar:
        x, y = self._tamed(x), self._tamed(y)
        if y.constant and y.places == 0 and 10**6 % y.constant == 0:
            return multiply(x, constant(1 / y.constant))
        divisor = real(y) if y.constant else sql("NULLIF({0}, 0)", real(y))
        if y.size:
            self.hazards.append(sql("({0} <= {1})", _abs(y.sql), _times(y.size, PRECISION * 1e3)))
        elif y.can_be_zero and not y.constant:
            self.hazards.append(sql("({0} = 0)", y.sql))
        value = sql("({0} / {1})", real(x), divisor)
        bound = sql("(({0} + ABS({1}) * {2}) / ABS({3}))", size(x), value, size(y), divisor)
        return _approximate(value, None, None if _is_tight(x) and _is_tight(y) else bound)

    def extreme(self, name: str, x: Scalar, y: Scalar) -> Scalar:
        x, y = self.settled(x), self.settled(y)
        first = self.compare("=<" if name == "min" else ">=", x, y)
        return chosen([(first, x), (not_(first), y)])._replace(constant=None)

    def _smooth(self, name: str, x: Scalar) -> Scalar:
        function, slope, domain = (sql(template, real(x)) for template in _SMOOTH[name])
        self.hazards.append(not_(domain))
        value = case([(domain, function)])
        bound = sql("(ABS({0}) + {1} * {2})", value, case([(domain, slope)]), size(x))
        return _approximate(value, None, bound)

    def _whole_division(self, name: str, x: Sql, y: Sql) -> Scalar:
        self.hazards.append(sql("({0} = 0)", y))
        quotient = sql("({0} / NULLIF({1}, 0))", x, y)
        whole = sql(
            "FLOOR({0})" if name in ("div", "mod") else "(SIGN({0}) * FLOOR(ABS({0})))", quotient
        )
        value = sql("({0} - {1} * {2})", x, y, whole) if name in ("rem", "mod") else whole
        return Scalar(value, "number", 0)

    def _rounded(self, x: Scalar, places: int, mode: Value = "half_up") -> Scalar:
        if not (isinstance(mode, str) and mode in (*_ROUNDINGS, "half_even", "floor", "ceiling")):
            raise Unsupported(f"{mode} is not a way to round")
        scaled = multiply(x, constant(10**places))
        magnitude, tolerance = _abs(scaled.sql), _tolerance(size(scaled))
        whole = {name: sql(each, magnitude, tolerance) for name, each in _ROUNDINGS.items()}
        is_even = sql("(FLOOR({0} / 2) * 2 = {0})", whole["half_up"])
        is_negative = sql("({0} < 0)", scaled.sql)
        whole["half_even"] = case([(is_even, whole["half_up"])], whole["half_down"])
        whole["floor"] = case([(is_negative, whole["up"])], whole["down"])
        whole["ceiling"] = case([(is_negative, whole["down"])], whole["up"])
        boundary = "FLOOR({0}) + 0.5e0" if mode.startswith("half") else "FLOOR({0} + 0.5e0)"
        grid = x.places and max(1, x.places - places)
        self._beware(scaled._replace(places=grid), sql(f"ABS({{0}} - ({boundary}))", magnitude))
        value = sql("(SIGN({0}) * {1})", scaled.sql, whole[mode])
        if places > 0:
            return Scalar(sql("({0} / {1})", value, double(10**places)), "number", places)
        return self.settled(_approximate(_times(value, 10**-places), 0))

    def _later(self, day: Value, count: Value, unit: str) -> Scalar:
        start = self._of_kind("date", day).sql
        later, is_far = dates.later(start, self.whole(count), unit)
        self.hazards.append(or_(is_far, dates.is_odd(later)))
        return Scalar(later, "date")
