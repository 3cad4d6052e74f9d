"""The ways in which a goal can succeed, as conditions in SQL, and how they combine.

This mirrors prolog/kleene.pl: a path is one of its solutions, or one for each row of a join.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from mlrules.language.terms import Var
from mlrules.sql.arithmetic import chosen
from mlrules.sql.expressions import (
    FALSE,
    TRUE,
    UNKNOWN,
    ZERO,
    Sql,
    Unsupported,
    and_,
    case,
    folded,
    is_null,
    not_,
    or_,
    possibly,
    sql,
    surely,
    union,
)
from mlrules.sql.fallback import is_alone, referred
from mlrules.sql.values import Scalar

_FEW = 8  # so many alternatives are kept apart, and more become one choice


class Test(NamedTuple):
    """`holds` is NULL where that is unknown, and `doubts` then has a bit for each empty cell that
    it depends on. Where `hazard` is true, as at an error, only Prolog can tell what happens.
    """

    holds: Sql
    doubts: Sql = ZERO
    hazard: Sql = FALSE


class Join(NamedTuple):
    """The rows of `relation` that meet `on`. Where `is_stray`, others might belong with them."""

    relation: str
    alias: str
    on: Sql
    is_stray: Sql
    is_ordered: bool


Bindings = Mapping[Var, Scalar | Var]
Steps = tuple[Test | Join, ...]


class Path(NamedTuple):
    steps: Steps
    bindings: Bindings

    @property
    def joins(self) -> list[Join]:
        return [step for step in self.steps if isinstance(step, Join)]

    @property
    def is_dead(self) -> bool:
        """A path that cannot succeed is kept for its hazards."""
        return FALSE in [step.holds for step in self.steps if isinstance(step, Test)]

    @property
    def holds(self) -> Sql:
        return and_(*(step.holds for step in self.steps if isinstance(step, Test)))

    def after(self, steps: Steps) -> "Path":
        return Path(steps + self.steps, self.bindings)


def resolved(term: Scalar | Var, bindings: Bindings) -> Scalar | Var:
    while isinstance(term, Var) and term in bindings:
        term = bindings[term]
    return term


def select(joins: Sequence[Join], what: str, *parts: Sql, where: Sql = TRUE) -> Sql:
    """A subquery over the rows of `joins`. `what` is a template for `parts`."""
    sources = [sql(f"{join.relation} AS {join.alias}") for join in joins]
    listed = ", ".join(f"{{{len(parts) + 1 + i}}}" for i in range(len(joins)))
    template = f"(SELECT {what} FROM {listed} WHERE {{{len(parts)}}})"
    condition = and_(*(join.on for join in joins), where)
    aliases = [join.alias for join in joins]
    return sql(template, *parts, condition, *sources, binds=aliases, is_nullable=True)


def exists(joins: Sequence[Join], condition: Sql) -> Sql:
    if not joins or condition is FALSE:
        return condition
    return sql("(EXISTS {0})", select(joins, "1", where=condition), is_nullable=False)


def closed(path: Path, is_wary: bool = False) -> Test:
    """Whether `path` has a solution. If `is_wary`, any row in doubt leaves that unknown."""
    if len(path.steps) == 1 and isinstance(only := path.steps[0], Test):
        return only
    outer: list[Sql] = []  # the conditions that read none of the joins
    inner: list[Sql] = []
    joins: list[Join] = []
    hazards: list[Sql] = []
    strays: list[Sql] = []
    doubts = []
    for step in path.steps:
        if (risk := step.is_stray if isinstance(step, Join) else step.hazard) is not FALSE:
            reached = exists(joins, and_(possibly(and_(*inner)), risk))
            (strays if isinstance(step, Join) else hazards).append(
                and_(possibly(and_(*outer)), reached)
            )
        if isinstance(step, Join):
            joins.append(step)
        elif any(join.alias in step.holds.free for join in joins):
            inner.append(step.holds)
        else:
            outer.append(step.holds)
            doubts.append(step.doubts)
    if joins:
        certain = exists(joins, and_(*inner))
        doubtful = or_(*strays, exists(joins, is_null(and_(*inner))))
        hazards.append(referred(and_(possibly(and_(*outer)), doubtful)))
        branches = [(certain, TRUE), (doubtful, UNKNOWN)]
        outer.append(case(branches[::-1] if is_wary else branches, FALSE))
    return Test(and_(*outer), union(doubts), or_(*hazards))


def doubts_of(test: Test, when: Sql = TRUE) -> Sql:
    return case([(and_(when, is_null(test.holds)), test.doubts)], ZERO)


def any_of(paths: Iterable[Path]) -> Test:
    tests = [closed(path) for path in paths]
    if len(tests) == 1:
        return tests[0]
    found = Test(or_(*(t.holds for t in tests)), union(map(doubts_of, tests)))
    return Test(found.holds, doubts_of(found), _hazard_of_any(tests))


def _hazard_of_any(tests: Sequence[Test]) -> Sql:
    """Nothing is tried after a success. That takes time to tell, which a fallback can spare."""
    if not is_alone():
        return or_(*(test.hazard for test in tests))
    steps = [step for test in tests for step in ((test.hazard, TRUE), (test.holds, FALSE))]
    while steps and (steps[-1][1] is FALSE or steps[-1][0] is FALSE):
        steps.pop()
    return case(steps, FALSE)


def negated(test: Test) -> Test:
    return Test(not_(test.holds), doubts_of(test), test.hazard)


def first_of(tests: Sequence[Test]) -> tuple[Sql, Test]:
    """The index of the first test that holds, and whether there is one. Both are NULL where an
    earlier one is unknown.
    """
    numbered = [(test, sql(str(index))) for index, test in enumerate(tests)]
    certain = case(((test.holds, index) for test, index in numbered), sql(str(len(tests))))
    possible = case(
        ((possibly(test.holds), index) for test, index in numbered), sql(str(len(tests)))
    )
    reached = [(test, sql("({0} <= {1})", index, certain)) for test, index in numbered]
    index = case([(sql("({0} = {1})", possible, certain), certain)])
    doubts = union(doubts_of(test, when) for test, when in reached)
    hazard = or_(*(and_(test.hazard, when) for test, when in reached))
    return index, Test(sql(f"({{0}} < {len(tests)})", index), doubts, hazard)


def rivalries(paths: Sequence[Path]) -> list[Sql]:
    """For each path, whether it and a later one may both hold for rows of the same join.
    Prolog then takes the solutions row by row, and not path by path.
    """
    later: dict[str, Sql] = {}
    found = []
    for path in reversed(paths):
        holds = possibly(closed(path).holds) if path.joins else FALSE
        alias = path.joins[0].alias if path.joins else ""
        found.append(and_(holds, later.get(alias, FALSE)))
        later[alias] = or_(holds, later.get(alias, FALSE))
    return found[::-1]


def first_rows(paths: Sequence[Path], variables: Sequence[Var]) -> list[Path]:
    rivals = rivalries(paths) if variables else [FALSE] * len(paths)
    return [_first_row(p, variables, rival) for p, rival in zip(paths, rivals, strict=True)]


def _first_row(path: Path, variables: Iterable[Var], has_rival: Sql) -> Path:
    """The first solution of `path`, as a path of one step with the values of `variables`."""
    test, joins = closed(path, is_wary=True), path.joins
    bindings, ambiguous = dict(path.bindings), [has_rival]
    for variable in variables if joins else ():
        value = resolved(variable, path.bindings)
        if isinstance(value, Scalar) and any(join.alias in value.sql.free for join in joins):
            least, most = (select(joins, f"{f}({{0}})", value.sql, where=path.holds) for f in _ENDS)
            if len(joins) == 1 and joins[0].is_ordered:
                pick = f"FIRST({{0}} ORDER BY {joins[0].alias}.position)"
            else:
                pick = "CASE WHEN COUNT({0}) = COUNT(*) THEN MIN({0}) END"
                ambiguous.append(sql("({0} <> {1})", least, most))
            first = select(joins, pick, value.sql, where=path.holds)
            bound = value.size and select(joins, "MAX({0})", value.size, where=path.holds)
            bindings[variable] = value._replace(sql=first, size=bound, is_narrowed=True)
    is_open = and_(test.holds, or_(*ambiguous))
    holds = case([(is_open, UNKNOWN)], test.holds)
    return Path((Test(holds, test.doubts, or_(test.hazard, is_open)),), bindings)


_ENDS = ("MIN", "MAX")


def committed(paths: Sequence[Path], variables: Sequence[Var]) -> list[Path]:
    """`paths` with each in effect only where none before it succeeds, as after a cut."""
    firsts = first_rows(paths, variables)
    if len(firsts) > _FEW and (one := merged(firsts, variables)):
        return [one]
    if len(firsts) > 100:
        raise Unsupported("too many alternatives give values of different types")
    tests = [negated(closed(path))._replace(hazard=FALSE) for path in firsts]
    return [path.after(tuple(tests[:index])) for index, path in enumerate(firsts)]


def merged(paths: Sequence[Path], variables: Sequence[Var]) -> Path | None:
    """One path for the first of `paths`, which have no joins, or None if their types differ."""
    index, test = first_of([closed(path) for path in paths])
    alive = [(number, path) for number, path in enumerate(paths) if not path.is_dead]
    bindings = dict((alive[0][1] if alive else paths[0]).bindings)
    for variable in variables if alive else ():
        values = [resolved(variable, path.bindings) for _, path in alive]
        scalars = [value for value in values if isinstance(value, Scalar)]
        if len(set(values)) == 1:
            continue
        if len(scalars) == len(values) and len({value.kind for value in scalars}) == 1:
            whens = [sql(f"({{0}} = {number})", index) for number, _ in alive]
            value = chosen(list(zip(whens, scalars, strict=True)))
            bindings[variable] = value._replace(is_narrowed=value.constant is None)
        else:
            return None
    return Path((test,), bindings)


def exclusive(paths: Sequence[Path], variables: Sequence[Var]) -> list[Path]:
    """`paths` as one, on the bet that only one succeeds for a row, as in a list of bands."""
    if len(paths) < 2 or any(path.joins for path in paths) or not (one := merged(paths, variables)):
        return list(paths)
    test, tests = closed(one), [closed(path) for path in paths]
    count = folded("+", [case([(possibly(each.holds), sql("1"))], ZERO) for each in tests])
    is_lost = and_(surely(or_(*(each.holds for each in tests))), sql("({0} > 1)", count))
    hazard = or_(is_lost, *(each.hazard for each in tests))
    return [
        Path((Test(case([(is_lost, UNKNOWN)], test.holds), test.doubts, hazard),), one.bindings)
    ]
