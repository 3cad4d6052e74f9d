"""`sum`, `count`, `min`, `max` and `mean` over the solutions of a goal."""

from collections.abc import Callable, Sequence
from functools import reduce

from mlrules.language.terms import Value
from mlrules.sql.arithmetic import Calculation, chosen, real, size
from mlrules.sql.catalog import known
from mlrules.sql.expressions import (
    FALSE,
    TRUE,
    UNKNOWN,
    ZERO,
    Sql,
    Unsupported,
    case,
    folded,
    is_null,
    not_,
    or_,
    otherwise,
    sql,
    union,
)
from mlrules.sql.paths import Path, Test, closed, doubts_of, select
from mlrules.sql.values import Scalar, most_places

Calculator = Callable[[Path], Calculation]
_Term = tuple[Path, Scalar]


def aggregate(
    name: str, expression: Value, paths: Sequence[Path], calculator: Calculator, is_unsure: Sql
) -> tuple[Scalar, Test]:
    """The aggregate of `expression` over `paths`, which is unknown if any solution is in doubt."""
    terms: list[_Term] = []
    tests = []
    for path in paths:
        if not path.is_dead:
            calculation = calculator(path)
            value = calculation.evaluate(1 if name == "count" else expression)
            last = Test(known(value), hazard=or_(*calculation.hazards))
            path = Path((*path.steps, last), path.bindings)
            terms.append((path, value))
        tests.append(closed(path, is_wary=True))
    is_unsure = or_(is_unsure, *(is_null(test.holds) for test in tests))
    count = _total([(path, sql("1")) for path, _ in terms])
    is_empty = sql("({0} = 0)", count) if name in ("min", "max", "mean") else FALSE
    calculation = calculator(Path((), {}))
    if name == "count" or not terms:
        value = Scalar(count, "number", 0)
    elif name in ("min", "max"):
        value = _extreme(name, terms, calculation)
    else:
        value = _sum(terms, count)
        if name == "mean":
            divisor = Scalar(case([(is_empty, sql("1"))], count), "number", 0)
            value = calculation.ratio(value, divisor, calculation.divide(value, divisor))
        value = calculation.settled(value)
    holds = case([(is_unsure, UNKNOWN)], not_(is_empty))
    hazard = or_(*calculation.hazards, *(test.hazard for test in tests))
    value = value._replace(sql=case([(not_(is_unsure), value.sql)]), constant=None)
    return value, Test(holds, union(map(doubts_of, tests)), hazard)


def _over(path: Path, function: str, value: Sql) -> Sql:
    """`function` of the values of the solutions of `path`: NULL if it has none."""
    if path.joins:
        return select(path.joins, f"{function}({{0}})", case([(path.holds, value)]))
    return case([(path.holds, value)])


def _total(terms: Sequence[tuple[Path, Sql]]) -> Sql:
    return folded("+", [otherwise(_over(path, "SUM", x), ZERO) for path, x in terms])


def _sum(terms: Sequence[_Term], count: Sql) -> Scalar:
    if any(value.kind != "number" for _, value in terms):
        raise Unsupported("dates are added up")
    total = sql("CAST({0} AS DOUBLE)", _total([(path, real(x)) for path, x in terms]))
    bound = sql("({0} * (1e0 + {1} / 100e0))", _total([(p, size(x)) for p, x in terms]), count)
    return Scalar(total, "number", most_places([value for _, value in terms]), bound)


def _extreme(name: str, terms: Sequence[_Term], calculation: Calculation) -> Scalar:
    def better(x: Scalar, y: Scalar) -> Scalar:
        both = calculation.extreme(name, x, y)
        return chosen([(is_null(x.sql), y), (is_null(y.sql), x), (TRUE, both)])

    if len({value.kind for _, value in terms}) > 1:
        raise Unsupported("dates are compared with numbers")
    bests = [
        Scalar(
            _over(path, name.upper(), x.sql),
            x.kind,
            x.places,
            x.size and _over(path, "MAX", x.size),
        )
        for path, x in terms
    ]
    return reduce(better, bests)
