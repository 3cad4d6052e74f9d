"""What the tests of EBG share: learning, asking, and comparing rules."""

from itertools import permutations

import mlrules as ml
from mlrules.language.terms import operands, variant_key

PATHS = """path(X, Y) :- path(X, Z), e(Z, Y).
path(X, Y) :- e(X, Y).
e(a, b). e(b, c). e(c, a)."""


def learn(text, *goals, **settings):
    return ml.EBG(ml.parse(text), timeout=10, **settings).fit(list(goals) or None)


def ask(theory, goal, facts=""):
    """The values of the goal's variables, for each answer."""
    with ml.Engine(theory + ml.parse(f"@case unseen {{ {facts} }}"), timeout=10) as engine:
        return [tuple(answer.values()) for answer in engine.ask(goal, case="unseen")]


def same_rule(one, other):
    """True when the rules differ at most in variable names and in the order of conditions."""
    wanted, conditions = operands(other.body), operands(one.body)

    def extends(chosen, left):
        keys = variant_key([one.head, *chosen]), variant_key([other.head, *wanted[: len(chosen)]])
        return keys[0] == keys[1] and (
            not left
            or any(extends([*chosen, c], left[:i] + left[i + 1 :]) for i, c in enumerate(left))
        )

    return len(wanted) == len(conditions) and extends([], conditions)


def assert_rules(ebg, expected):
    learned, wanted = ebg.rules_.clauses, ml.parse(expected).clauses
    assert len(learned) == len(wanted), str(ebg.rules_)
    assert any(all(map(same_rule, learned, order)) for order in permutations(wanted)), str(
        ebg.rules_
    )
