"""The questions that are put to each row, and their answers in SQL."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mlrules.language.targets import ROW, VALUE, Target
from mlrules.language.terms import Value, Var
from mlrules.sql.arithmetic import WHOLE, size
from mlrules.sql.compiler import Compiler
from mlrules.sql.expressions import (
    FALSE,
    NULL,
    TRUE,
    UNKNOWN,
    Sql,
    Unsupported,
    and_,
    bottom_up,
    case,
    exceeds,
    is_null,
    not_,
    or_,
    possibly,
    sql,
    surely,
    union,
)
from mlrules.sql.fallback import is_alone, referred
from mlrules.sql.paths import (
    Path,
    Test,
    any_of,
    closed,
    doubts_of,
    first_of,
    first_rows,
    resolved,
    rivalries,
)
from mlrules.sql.values import Scalar, double


class Branch(NamedTuple):
    """It is taken if `goal` is true for the row or, unless it must be `sure`, unknown."""

    goal: Value
    is_sure: bool
    then: "Tree"


@dataclass(frozen=True, eq=False)
class Tree:
    """Gives a row the label of the first branch that it takes, or else `label`. 0 is none.
    Several branches may lead to the same tree.
    """

    branches: Sequence[Branch] = ()
    label: int = 0


Question = Target | Sequence[Tree]


class Choice(NamedTuple):
    """The value that `pick` numbers. There is none past the last, and NULL is unknown."""

    pick: Sql
    values: Sequence[Scalar]
    test: Test


class Selection(NamedTuple):
    """The constants whose conditions are true, unless `test` is unknown."""

    members: Sequence[tuple[Sql, Value]]
    test: Test


def truth(compiler: Compiler, goal: Value) -> Test:
    return any_of(compiler.paths(goal, ROW))


def first(compiler: Compiler, target: Target) -> Choice:
    paths = first_rows(compiler.paths(target.goal, ROW, VALUE), [VALUE])
    index, test = first_of([closed(path) for path in paths])
    values = [Scalar(NULL, "number", constant=0) if p.is_dead else _value(p) for p in paths]
    unfit = case(((is_at(index, n), _is_unfit(x)) for n, x in enumerate(values)), FALSE)
    return Choice(index, values, test._replace(hazard=or_(test.hazard, unfit)))


def is_at(index: Sql, number: int) -> Sql:
    return sql(f"({{0}} = {number})", index)


def _is_unfit(value: Scalar) -> Sql:
    """Whether a float could differ from what Prolog gives."""
    if value.constant is not None or (value.size and not is_alone()):
        return TRUE if value.size else FALSE
    is_large = exceeds(size(value), double(WHOLE)) if value.kind == "number" else FALSE
    return or_(referred(value.is_unknown), is_large)


def every(compiler: Compiler, target: Target) -> Selection:
    """A value in doubt leaves the list unknown, unless it is in the list for certain too."""
    paths = compiler.paths(target.goal, ROW, VALUE)
    members, hazards = [], [*map(referred, rivalries(paths))]
    givers: dict[Value, list[Test]] = {}
    for path in paths:
        hazards.append((test := closed(path)).hazard)
        if not path.is_dead:
            if (value := _value(path).constant) is None:
                raise Unsupported(f"the values of {target.name} are not written in its rules")
            earlier = givers.setdefault(value, [])
            is_new = not_(surely(or_(*(each.holds for each in earlier))))
            members.append((and_(test.holds, is_new), value))
            earlier.append(test)
    tests = [any_of(Path((test,), {}) for test in each) for each in givers.values()]
    holds = case([(or_(*(is_null(test.holds) for test in tests)), UNKNOWN)], TRUE)
    return Selection(members, Test(holds, union(map(doubts_of, tests)), or_(*hazards)))


def _value(path: Path) -> Scalar:
    if isinstance(value := resolved(VALUE, path.bindings), Var):
        raise Unsupported("a rule leaves the value of a target open")
    return value


def label(compiler: Compiler, root: Tree) -> tuple[Sql, Sql]:
    """The label that `root` gives, and the hazard in finding it."""
    found: dict[Tree, Sql] = {}
    hazards = []
    for tree in subtrees([root]):
        branches = []
        for goal, is_sure, then in tree.branches:
            test = truth(compiler, goal)
            hazards.append(test.hazard)
            branches.append((test.holds if is_sure else possibly(test.holds), found[then]))
        found[tree] = case(branches, sql(str(tree.label)))
    return found[root], or_(*hazards)


def labels(compiler: Compiler, trees: Sequence[Tree]) -> Selection:
    """The labels that `trees` give, in order."""
    hazards: list[Sql] = []
    given: dict[int, list[Sql]] = {}
    for tree in trees:
        found, hazard = label(compiler, tree)
        hazards.append(hazard)
        for each in leaves([tree]):
            given.setdefault(each, []).append(is_at(found, each))
    members = [(or_(*conditions), each) for each, conditions in sorted(given.items())]
    return Selection(members, Test(TRUE, hazard=or_(*hazards)))


def subtrees(roots: Iterable[Tree]) -> list[Tree]:
    """Each once, and before those that lead to it."""
    return bottom_up(roots, lambda tree: [branch.then for branch in tree.branches])


def leaves(trees: Iterable[Tree]) -> set[int]:
    return {tree.label for tree in subtrees(trees)} - {0}
