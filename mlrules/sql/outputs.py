"""A target as one typed column, which is NULL where its value is unknown."""

from collections.abc import Collection, Sequence

from mlrules.language.targets import Target
from mlrules.sql import answers
from mlrules.sql.arithmetic import real
from mlrules.sql.compiler import Compiler
from mlrules.sql.expressions import NULL, UNKNOWN, Sql, case, joined, sql
from mlrules.sql.values import Scalar, constant, double

_NUMBER_TEXT = """CASE WHEN {0} = FLOOR({0}) AND ABS({0}) < 1e16
    THEN CAST(CAST({0} AS BIGINT) AS TEXT) ELSE CAST({0} AS TEXT) END"""


def output(compiler: Compiler, target: Target, booleans: Collection[Sql]) -> tuple[Sql, Sql, str]:
    """The value of `target`, its hazard, and a template that gives it its type. `booleans` are
    the cells that hold `true` or `false`.
    """
    if target.mode == "truth":
        test = answers.truth(compiler, target.goal)
        return test.holds, test.hazard, "{0}"
    if target.mode == "all":
        members, test = answers.every(compiler, target)
        cells, typed = _alike([constant(value) for _, value in members], booleans)
        items = [
            sql(typed, case([(has, cell)])) for (has, _), cell in zip(members, cells, strict=True)
        ]
        listed = joined(", ", items or [sql("CAST(NULL AS TEXT)")], "ARRAY_COMPACT([%s])")
        return case([(test.holds, listed)]), test.hazard, "{0}"
    pick, values, test = answers.first(compiler, target)
    alive = {n: value for n, value in enumerate(values) if value.sql is not NULL}
    cells, typed = _alike([*alive.values()], booleans)
    found = case(zip((answers.is_at(pick, n) for n in alive), cells, strict=True))
    return found if alive else UNKNOWN, test.hazard, typed


def _alike(values: Sequence[Scalar], booleans: Collection[Sql]) -> tuple[list[Sql], str]:
    """`values` in one type, which is text if they differ, and a template to finish with."""
    if all(x.constant in ("true", "false") or x.sql in booleans for x in values):
        return [x.sql for x in values], "({0} = 'true')" if values else "{0}"
    kinds = {x.kind for x in values}
    if len(kinds) > 1:
        return [_text(x) for x in values], "{0}"
    if kinds != {"number"}:
        return [x.sql for x in values], "{0}"
    is_whole = all(x.places == 0 for x in values)
    return [_tidy(x) for x in values], f"CAST({{0}} AS {'BIGINT' if is_whole else 'DOUBLE'})"


def _text(x: Scalar) -> Sql:
    if x.kind in ("text", "mixed"):
        return x.sql
    if x.kind != "number":
        return sql("CAST({0} AS TEXT)", x.sql)
    return sql(_NUMBER_TEXT, _tidy(x)) if x.constant is None else constant(str(x.constant)).sql


def _tidy(x: Scalar) -> Sql:
    """The short decimal that `x` misses only by rounding, as 0.1 + 0.2 misses 0.3."""
    if x.size is None:
        return x.sql
    shorts = (sql("(FLOOR({0} * {1} + 0.5e0) / {1})", real(x), double(10**n)) for n in (2, 9))
    is_near = "(ABS({0} - {1}) <= {2} * 5e-16)"
    return case(((sql(is_near, x.sql, short, x.size), short) for short in shorts), x.sql)
