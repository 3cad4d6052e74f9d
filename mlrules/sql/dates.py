"""The calendar of prolog/dates.pl, in SQL."""

from mlrules.sql.expressions import Sql, case, not_, sql

UNITS = {"days": 1, "weeks": 7, "months": 1, "years": 12}
_FURTHEST = {"days": 100_000, "weeks": 15_000, "months": 3600, "years": 300}


def part(name: str, day: Sql) -> Sql:
    return sql(f"EXTRACT({name} FROM {{0}})", day)


def later(day: Sql, count: Sql, unit: str) -> tuple[Sql, Sql]:
    """The date `count` units after `day`, and whether that is too far to compute."""
    is_far = sql(f"(ABS({{0}}) > {_FURTHEST[unit]})", count)
    steps = sql(f"(CAST({{0}} AS INT) * {UNITS[unit]})", case([(not_(is_far), count)]))
    if unit in ("days", "weeks"):
        return sql("({0} + {1})", day, steps), is_far
    return sql("CAST({0} + {1} * INTERVAL '1' MONTH AS DATE)", day, steps), is_far


def is_odd(day: Sql) -> Sql:
    """True outside the years that Python's dates have."""
    return sql("({0} NOT BETWEEN 1 AND 9999)", part("YEAR", day))


def between(unit: str, start: Sql, end: Sql) -> Sql:
    if unit == "days":
        return sql("DATE_DIFF('DAY', {0}, {1})", start, end)
    forwards, backwards = _passed(unit, start, end), _passed(unit, end, start)
    return case([(sql("({0} <= {1})", start, end), forwards)], sql("(-{0})", backwards))


def _passed(unit: str, start: Sql, end: Sql) -> Sql:
    """The last day of a short month stands for the days that the month lacks."""
    parts = [part(name, day) for name in ("YEAR", "MONTH", "DAY") for day in (start, end)]
    is_short = "{5} < {4} AND EXTRACT(DAY FROM {6} + 1) > 1"
    months = f"(12 * ({{1}} - {{0}}) + {{3}} - {{2}} - CASE WHEN {is_short} THEN 1 ELSE 0 END)"
    return sql(months if unit == "months" else f"FLOOR({months} / 12e0)", *parts, end)
