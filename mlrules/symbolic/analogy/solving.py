"""`solve_by_analogy`: a front for prolog/replay.pl (proofs) and prolog/plans.pl (plans)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from mlrules.engine.session import TIMEOUT, Session
from mlrules.engine.wire import named
from mlrules.language.errors import InputError
from mlrules.language.parser import parse_goal
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value, conjuncts, indicator, is_term, variables
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.carrying import (
    all_statements,
    carry,
    declare_lacking,
    first_mapping,
    is_denial,
    only_case,
    positives,
    runnable,
)
from mlrules.symbolic.analogy.mapping import Mapping, map_analogy


class Move(NamedTuple):
    """A step of a proof or a plan, which was `carried`, `rederived` or `dropped`. `depth` is its
    depth in the proof, and `lacks` are the needs for want of which an action was dropped.
    """

    goal: Value
    status: str
    depth: int
    lacks: list[Value]


@dataclass(frozen=True)
class Solution:
    """`answer` is `goal` as the target's theory proves or reaches it, or None. Then it is `stuck`
    at some goals. `inferences` counts Prolog's work in the target. `denied` are the parts of the
    answer that the target marks `@negative`.
    """

    goal: Value
    answer: Value
    steps: list[Move]
    stuck: list[Value]
    inferences: int
    denied: list[Value]

    @property
    def solved(self) -> bool:
        return self.answer is not None

    @property
    def plan(self) -> list[Value] | None:
        """The actions to take, if a plan was sought and found."""
        if not (self.solved and isinstance(self.goal, list)):
            return None
        return [step.goal for step in self.steps if step.status != "dropped"]

    def __bool__(self) -> bool:
        return self.solved

    def __str__(self) -> str:
        from mlrules.render.transfers import solution_text

        return solution_text(self)


def solve_by_analogy(
    base: Any,
    target: Any = None,
    goal: Any = None,
    *,
    max_repair: int = 6,
    timeout: float | None = TIMEOUT,
    trusted: bool = False,
) -> Solution:
    """Solve the target's problem as the base's was solved. `base` may be a `Mapping`, with no
    `target`. `goal` is a goal to prove, or a list of fluents to reach. See docs/transfer.md.
    """
    if type(max_repair) is not int or max_repair < 0:
        raise InputError(f"max_repair must be a whole number of actions, not {max_repair!r}")
    if isinstance(base, Mapping) and target is not None:
        raise InputError("a mapping has its target already", "give the goal as goal=")
    mapping = first_mapping(base if target is None else map_analogy(base, target, timeout=timeout))
    goal = _goal(goal)
    plans = _plans(mapping.base.theory)
    case = only_case(mapping.target.theory)
    theory = runnable(mapping.target.theory)
    with Session(theory, timeout, trusted=trusted) as session:
        declare_lacking(session, mapping.target.theory, mapping.base.theory)
        if plans and _is_about_fluents(session, goal):
            goal = conjuncts(goal)
        if isinstance(goal, list) or (goal is None and plans):
            goal, actions = _carried_plan(session, mapping, plans, goal)
            result = session.service("plans", Term("adapt", case, goal, actions, max_repair))
        else:
            goal, proof = _carried_proof(session, mapping, goal, timeout)
            result = session.service("replay", Term("replay", case, goal, proof))
        answers, moves, stuck, inferences = named(*result.args).args
        answer = answers[0] if answers else None
        denied = _denied(session, answer, theory.declared("negative"))
    return Solution(goal, answer, [Move(*move.args) for move in moves], stuck, inferences, denied)


def _is_about_fluents(session: Session, goal: Value) -> bool:
    """True when `goal` is a single term, of which the target has no predicate to prove a part."""
    if goal is None or isinstance(goal, list):
        return False
    provable = {each.args for group in session.predicates() for each in group}
    parts = (part.args[0] if is_denial(part) else part for part in conjuncts(goal))
    return not any(indicator(part) in provable for part in parts)


def _denied(session: Session, answer: Value, negatives: list[Value]) -> list[Value]:
    if answer is None or not negatives:
        return []
    parts = answer if isinstance(answer, list) else conjuncts(answer)
    return [parts[n] for n in session.service("claims", Term("instances", parts, negatives))]


def _goal(given: Any) -> Value:
    if isinstance(given, list | tuple):
        text = ", ".join(str(_goal(each)) for each in given)
        return parse_goal(f"all([{text}])").args[0]  # as one term, so that they share variables
    if given is None or isinstance(given, Term):
        return given
    if not isinstance(given, str):
        raise InputError(f"{given!r:.80} is not a goal", "give text, a Term, or a list of fluents")
    return parse_goal(f"all({given})").args[0] if given.strip()[:1] == "[" else parse_goal(given)


def _plans(theory: Theory) -> list[list[Value]]:
    """The goals and actions of each `plan/2` fact, where `action/4` makes it one."""
    clauses = [each for each in all_statements(theory) if isinstance(each, Clause)]
    if not any(is_term(each.head, "action", 4) for each in clauses):
        return []
    plans = [each for each in clauses if is_term(each.head, "plan", 2) and each.body == "true"]
    for each in plans:
        if variables(each.head) or not all(isinstance(part, list) for part in each.head.args):
            hint = "write plan([Goal, ...], [Action, ...]), without variables"
            raise InputError(f"{each.head} is not a plan", hint, each.source)
    return [[*each.head.args] for each in plans]


def _carried_plan(
    session: Session, mapping: Mapping, plans: list[list[Value]], goals: Value
) -> tuple[Value, Value]:
    if not plans:
        hint = "state its actions with action/4, and its plan as plan(Goals, Actions)"
        raise InputError(f"the base ({mapping.base.name}) has no plan to carry over", hint)
    if Term("/", "action", 4) not in session.predicates()[0]:
        hint = "describe each as action(Action, Needs, Adds, Deletes)"
        raise InputError(f"the target ({mapping.target.name}) has no actions", hint)
    carried = carry(session, mapping, plans)
    own, actions = max(carried, key=lambda plan: sum(g in plan[0] for g in goals or ()))
    return own if goals is None else goals, actions


def _carried_proof(
    session: Session, mapping: Mapping, goal: Value, timeout: float | None
) -> tuple[Value, list[Term]]:
    """The goal, and the proof of the base's example that is most like it."""
    base = mapping.base
    if not (examples := positives(base.theory)):
        hint = "state its goal with @positive, or for a plan give goal= as a list of fluents"
        raise InputError(f"the base ({base.name}) is not a solved case", hint)
    carried = zip(examples, carry(session, mapping, examples), strict=True)
    example, own = max(carried, key=lambda e: (e[1] == goal, indicator(e[1]) == indicator(goal)))
    with Session(runnable(base.theory), timeout, trusted=session.trusted) as solver:
        declare_lacking(solver, base.theory, mapping.target.theory)
        proof = solver.service("replay", Term("solved_case", only_case(base.theory), example))
    if proof == "unproved":
        raise InputError(f"the base ({base.name}) does not prove {example}", "it must be solved")
    goals = carry(session, mapping, [row.args[1] for row in proof])
    rows = [Term("-", row.args[0], each) for row, each in zip(proof, goals, strict=True)]
    return own if goal is None else goal, rows
