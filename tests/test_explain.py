"""Proofs, why-not and repairs. Proofs are checked by an interpreter that shares no code."""

import operator
import random
from pathlib import Path

import pytest

import mlrules as ml
from mlrules.language.terms import indicator, is_term, operands, substitute

EXAMPLES = Path(__file__).parent.parent / "examples"
COMPARE = {"<": operator.lt, ">": operator.gt, ">=": operator.ge, "=<": operator.le}
LENDING = """
    @operational age/2, score/2, job/2, tenure/2, defaults/2.
    @fixed age/2.
    approve(A) if adult(A), stable(A), good_credit(A), not risky(A).
    adult(A) if age(A, Y), Y >= 18.
    stable(A) if job(A, employed), tenure(A, T), T >= 2.
    good_credit(A) if score(A, S), S >= 700.
    good_credit(A) if score(A, S), S >= 620, defaults(A, 0).
    risky(A) if defaults(A, N), N > 1.
"""


def explain(text, goal, **options):
    with ml.Engine(ml.parse(text), timeout=10) as engine:
        return engine.explain(goal, **options)


def applicant(**changes):
    cells = {"age": 30, "score": 720, "job": "employed", "tenure": 3, "defaults": 0} | changes
    return LENDING + "".join(f"{name}(ann, {value}).\n" for name, value in cells.items())


def match(pattern, term, bindings):
    if isinstance(pattern, ml.Var):
        return pattern.name == "_" or bindings.setdefault(pattern.name, term) == term
    if isinstance(pattern, ml.Term) and indicator(pattern) == indicator(term):
        return all(match(p, t, bindings) for p, t in zip(pattern.args, term.args, strict=True))
    return pattern == term


def model(theory):
    """The least model of a stratified theory whose predicates come in order, naively."""
    known = {c.head for c in theory.clauses if c.body == "true"}
    rules = [c for c in theory.clauses if c.body != "true"]

    def solve(goals, bindings):
        if not goals:
            yield bindings
            return
        goal = substitute(goals[0], lambda v: bindings.get(v.name, v))
        if goal.name in COMPARE or goal.name == "\\+":
            if holds(goal, known):
                yield from solve(goals[1:], bindings)
            return
        for fact in list(known):
            if match(goal, fact, more := dict(bindings)):
                yield from solve(goals[1:], more)

    for name in dict.fromkeys(rule.head.name for rule in rules):
        size = None
        while size != (size := len(known)):
            for rule in (r for r in rules if r.head.name == name):
                for found in list(solve(operands(rule.body), {})):
                    known.add(substitute(rule.head, lambda v, found=found: found[v.name]))
    return known


def holds(goal, known):
    if is_term(goal, "\\+", 1):
        return not any(match(goal.args[0], fact, {}) for fact in known)
    if goal.name in COMPARE:
        return COMPARE[goal.name](*goal.args)
    return any(match(goal, fact, {}) for fact in known)


def verify_proof(step, theory, known):
    if step.kind == "rule":
        assert step.clause in theory.clauses
        body, bindings = operands(step.clause.body), {}
        assert match(step.clause.head, step.goal, bindings)
        for condition, child in zip(body, step.children, strict=True):
            assert match(condition, child.goal, bindings)
            verify_proof(child, theory, known)
    elif step.kind == "fact":
        assert ml.Clause(step.goal) in theory.clauses
    else:
        assert step.kind in ("builtin", "negation")
        assert holds(step.goal, known)


def random_theory(rng):
    lines = ["@operational e/2, n/2."]
    lines += {f"e({rng.choice('abcd')}, {rng.choice('abcd')}).": 0 for _ in range(5)}
    lines += [f"n({thing}, {rng.randrange(10)})." for thing in "abcd"]
    lines += [
        "r(X, Y) if e(X, Y).",
        rng.choice(["r(X, Z) if r(X, Y), e(Y, Z).", "r(X, Z) if r(X, Y), r(Y, Z)."]),
    ]
    below = ["e(X, Y)", "r(X, Y)", "r(Y, X)"]
    for name in "pq":
        for _ in range(2):
            test = f"n(Y, N), N {rng.choice(list(COMPARE))} {rng.randrange(10)}"
            lines.append(f"{name}(X, Y) if {rng.choice(below)}, {test}, not {rng.choice(below)}.")
        below += [f"{name}(X, Y)", f"{name}(Y, X)"]
    return ml.parse("\n".join(lines))


@pytest.mark.parametrize("seed", range(25))
def test_explanations_agree_with_a_naive_model(seed):
    theory = random_theory(random.Random(seed))
    known = model(theory)
    with ml.Engine(theory) as engine:
        for goal in (ml.Term(name, x, y) for name in "rq" for x in "ab" for y in "abcd"):
            explanation = engine.explain(goal)
            assert explanation.holds == (goal in known)
            if explanation.holds:
                verify_proof(explanation.tree, theory, known)
            for _, step in explanation.tree.walk():
                if step.kind not in ("attempt", "omitted"):
                    assert holds(step.goal, known) == step.holds
            for repair in explanation.repairs[:1]:
                kept = [c for c in theory.clauses if all(c.head != each.old for each in repair)]
                added = [ml.Clause(each.new) for each in repair if each.new]
                assert goal in model(ml.Theory(added + kept))
        assert {ml.Term("q", *a.values()) for a in engine.ask("q(X, Y)")} == {
            fact for fact in known if fact.name == "q"
        }


def test_each_step_has_its_line():
    explanation = explain(applicant(), "approve(ann)")
    lines = {str(s.goal): s.source.line for _, s in explanation.tree.walk() if s.source}
    assert (lines["approve(ann)"], lines["stable(ann)"], lines["tenure(ann, 3)"]) == (4, 6, 13)


def test_every_failed_condition_is_listed_and_repaired():
    explanation = explain(applicant(score=610, tenure=1), "approve(ann)")
    assert [str(step.goal) for step in explanation.failed_conditions] == ["1 >= 2", "610 >= 620"]
    assert {(str(c.new), c.bound) for c in explanation.repairs[0]} == {
        ("score(ann, 620)", "at least"),
        ("tenure(ann, 2)", "at least"),
    }


def test_a_negation_shows_what_blocked_it():
    explanation = explain(applicant(defaults=4), "approve(ann)")
    [blocked] = explanation.failed_conditions
    assert (blocked.kind, str(blocked.children[0].goal)) == ("blocked", "risky(ann)")
    [[change]] = explanation.repairs
    assert (str(change.new), change.bound) == ("defaults(ann, 1)", "at most")


def test_a_fixed_predicate_is_never_changed():
    explanation = explain(applicant(age=17), "approve(ann)")
    assert (explanation.holds, explanation.repairs) == (False, [])


def test_a_repair_finds_an_exact_decimal_through_arithmetic():
    text = "debt(a, 1300.5). income(a, 3000.95). @fixed income/2."
    text += " ok(A) if debt(A, D), income(A, I), R is D / I, (R =< 0.4 or R > 5)."
    assert str(explain(text, "ok(a)").repairs[0][0].new) == "debt(a, 1200.38)"


def test_an_overridden_value_says_so():
    with ml.Engine(ml.load(EXAMPLES / "loan.rules")) as engine:
        [step] = engine.explain("rate(ann, 0.06)", case="ann").failed_conditions
        assert (step.kind, str(step.children[0].goal)) == ("overridden", "rate(ann, 0.03)")
        [blocked] = engine.explain("approve(bob)", case="bob").failed_conditions
        assert len(blocked.children) == 3
        unknown = engine.explain("approve(di)", case="di")
        assert unknown.holds is None
        assert [str(step.goal) for step in unknown.failed_conditions] == ["debt(di, _)"]


def test_a_cut_that_overrides_is_shown():
    text = "f(X) :- pen(X), !, fail. f(X) :- b(X). pen(a). b(a)."
    [step] = explain(text, "f(a)").failed_conditions
    assert (step.kind, str(step.children[0].goal)) == ("overridden", "pen(a)")


def test_an_aggregate_shows_its_solutions():
    [total] = explain("s(a, 1). s(b, 2). t(T) if T is sum(X for s(_, X)).", "t(T)").tree.children
    assert [str(step.goal) for step in total.children] == ["s(a, 1)", "s(b, 2)"]


def test_going_on_past_a_failure_neither_raises_nor_loops():
    text = "n(0). up(N) if M is N + 1, up(M). p if n(N), N > 0, 1 / N > 0, up(N)."
    assert [str(step.goal) for step in explain(text, "p").failed_conditions] == ["0 > 0"]


def test_a_thousand_rules_stay_readable():
    rules = "".join(f"p(X) if n(X, N), N > {1000 + i}.\n" for i in reversed(range(1000)))
    explanation = explain(rules + "n(a, 5).", "p(a)")
    assert len(str(explanation).splitlines()) < 60
    assert str(explanation.repairs[0][0].new) == "n(a, 1001)"


@pytest.mark.parametrize(
    ("text", "repair"),
    [
        ("ok(A) if count(X for l(A, X)) <= 1. l(a, 1). l(a, 2).", "remove l(a, 1)"),
        (
            "@operational s/2, vip/1. @fixed s/2. s(a, 600). ok(A) if not bad(A)."
            " bad(A) if s(A, S), S < 620, not backed(A). backed(A) if vip(A).",
            "add vip(a)",
        ),
        (
            "ok(U) if in(U, G), grant(G). in(a, guest). grant(admin).",
            "in = admin for a (now guest)",
        ),
        (
            "@first cap/2. cap(A, 50) if s(A, S), S >= 750. cap(_, 5). s(a, 600)."
            " ok(A) if s(A, S), S >= 620, cap(A, C), C >= 30.",
            "s at least 750 for a (now 600)",
        ),
        ("ok(A) if forall(l(A, X), X < 100). l(a, 600).", "l at most 99 for a (now 600)"),
        ("ok(A) if y(A, Y), Y < 18, !, fail. ok(_). y(a, 15).", "y at least 18 for a (now 15)"),
        ("ok(U) if r(U, admin), r(U, dev). r(a, dev).", "add r(a, admin)"),
        ("ok(U) if s(U, S), S >= 620, S =< 625. s(a, 600).", "s = 620 for a (now 600)"),
        ("ok(U) if s(U, S), S =:= 620. s(a, 610).", "s = 620 for a (now 610)"),
    ],
)
def test_one_change_is_found_where_one_will_do(text, repair):
    assert [str(change) for change in explain(text, "ok(a)").repairs[0]] == [repair]


def test_the_right_fact_is_blamed_when_two_have_one_value():
    text = "i(a, 50). d(a, 50). ok(A) if i(A, I), d(A, D), I > 100."
    assert "i(a, 50), and 50 > 100 is false" in str(explain(text, "ok(a)"))


def test_a_goal_that_fails_in_two_places_is_still_a_failed_condition():
    text = "ok if a, p. a if p. a if s(S), S > 6. p if s(S), S > 100. s(5)."
    assert {str(step.goal) for step in explain(text, "ok").failed_conditions} >= {"5 > 100"}


def test_an_error_in_one_reason_hides_no_other():
    text = """
        ok if not bad(_). i(0).
        bad(low) if i(I), I < 5. bad(ratio) if i(I), 10 / I > 1. bad(none) if i(0).
    """
    [blocked] = explain(text, "ok").failed_conditions
    assert [str(step.goal) for step in blocked.children] == ["bad(low)", "bad(none)"]


def test_explaining_has_no_effect_that_asking_has_not():
    calls = []
    theory = ml.parse("""
        :- dynamic seen/1.
        s(a, 610). s(b, 700).
        pay(A) if s(A, S), S >= 620, send(A).
        note(A) if s(A, S), S >= 620, assertz(seen(A)).
    """)
    with ml.Engine(theory, trusted=True) as engine:
        engine.register("send", lambda who: calls.append(who))
        assert not engine.explain("pay(a)")
        assert not engine.explain("note(a)")
        assert (calls, engine.ask("seen(X)")) == ([], [])
        assert [str(s.goal) for s in engine.explain("pay(b)").failed_conditions] == ["send(b)"]
        assert calls == ["b"]
        assert engine.holds("note(b), seen(b)")
