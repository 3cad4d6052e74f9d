"""Learning by being told."""

import pickle
import random

import pytest

import mlrules as ml

LOANS = ml.parse("""
@target approve/1, rate/2.
@input age: number, years: number, score: 300..850.
@first rate/2.
@say approve(A) "{A} is approved".
@say approve(A) "批准{A}".
@say loyal(A) "{A} is tried and true".
@say loyal(A) "{A}忠诚".
@say risky(A) "{A} is risky".
@say risky(A) "{A}有风险".
approve(A) if score(A, S), S >= 800.
loyal(A) if years(A, Y), Y >= 5.
loyal(A) if score(A, S), S >= 700.
risky(A) if score(A, S), S < 500.
minor(A) if age(A, N), N < 18.
rate(A, 0.03) if score(A, S), S >= 750.
rate(_, 0.05).
@case bob {
    age(bob, 30).  years(bob, 9).  score(bob, 400).
    @negative approve(bob).  @expect rate(bob) = 0.05.
}
""")
SOUND = "approve(X) if loyal(X), not risky(X)."
NO_MINORS = "not approve(A) if minor(A)."


def decided(theory: ml.Theory, target: str, **cells: int) -> object:
    return ml.Policy(theory).decide({"age": 40, "years": 0, "score": 600} | cells)[target]


def test_the_stated_rule_is_added_once_and_follows_edits() -> None:
    advice = ml.advise(LOANS, SOUND)
    assert advice.accepted
    assert len(advice.theory.clauses) == len(LOANS.clauses) + 1
    assert decided(advice.theory, "approve", years=6) is True
    edited = ml.parse(str(advice.theory).replace("Y >= 5", "Y >= 7"))
    assert decided(edited, "approve", years=6) is False
    assert pickle.loads(pickle.dumps(advice)) == advice


def test_advice_that_is_implied_adds_nothing() -> None:
    theory = ml.advise(LOANS, SOUND).theory
    for text in (SOUND, "approve(A) if score(A, S), S > 820."):
        advice = ml.advise(theory, text)
        assert advice.accepted
        assert advice.theory is theory
        assert str(advice).startswith("Already known")


def test_impossible_branches_are_dropped() -> None:
    [rule] = ml.advise(LOANS, "minor(A) if loyal(A), risky(A).").rules.clauses
    assert "years" in str(rule)


def test_the_number_of_rules_is_bounded() -> None:
    concepts = "".join(f"c{i}(X) if f(X, a{i}). c{i}(X) if f(X, b{i}).\n" for i in range(12))
    theory = ml.parse(f"@target goal/1. @operational f/2. {concepts}")
    advice = ml.advise(theory, "goal(X) if " + ", ".join(f"c{i}(X)" for i in range(12)))
    assert sum(clause.head.name == "goal" for clause in advice.rules.clauses) == 64


@pytest.mark.parametrize(
    ("text", "kind", "shown"),
    [
        ("approve(A) if loyal(A).", "example", "@negative approve(bob)"),
        ("rate(A, 0.09) if risky(A).", "example", "@expect rate(bob)"),
        ("approve(A) if minor(A), age(A, N), N > 30.", "never_fires", "N < 18 contradicts N > 30"),
        ("approve(A) if minor(A), not minor(A).", "never_fires", "never fire"),
        ("minor(A) if age(A, 99), not minor(A).", "negative_cycle", "its own negation"),
        ("rate(A, 0.04) if minor(A).", "other_value", "rate(A, 0.03) if"),
        ("not approve(A) if loyal(A).", "overruled", "S >= 800"),
    ],
)
def test_a_refusal_shows_its_conflict(text: str, kind: str, shown: str) -> None:
    advice = ml.advise(LOANS, text)
    assert not advice.accepted
    assert advice.theory is LOANS
    assert advice.conflicts[0].kind == kind
    assert shown in str(advice)


def test_a_value_goes_before_the_default() -> None:
    advice = ml.advise(LOANS, "rate(A, 0.09) if score(A, S), S < 350.")
    assert decided(advice.theory, "rate", score=320) == 0.09


def test_a_prohibition_restricts_old_rules_and_new() -> None:
    theory = ml.advise(ml.advise(LOANS, NO_MINORS).theory, SOUND).theory
    assert ml.parse(str(theory)) == theory
    assert decided(theory, "approve", age=12, score=820, years=6) is False
    assert decided(theory, "approve", years=6) is True
    [conflict] = ml.advise(theory, "approve(A) if age(A, N), N < 10.").conflicts
    assert conflict.kind == "prohibited"
    assert ml.advise(theory, NO_MINORS).theory is theory


def test_a_prohibition_told_again_reaches_rules_written_since() -> None:
    edited = ml.advise(LOANS, NO_MINORS).theory + ml.parse("approve(A) if years(A, 1).")
    theory = ml.advise(edited, NO_MINORS).theory
    assert decided(theory, "approve", age=12, years=1) is False
    assert len(theory.clauses) == len(edited.clauses)


@pytest.mark.parametrize(
    "text",
    [
        "X is approved if X is tried and true and not X is risky",
        "If x is TRIED and true, and x is not risky, then x is approved.",
        "X is approved if loyal(X), not X is risky.",
        "如果?人忠诚并且并非?人有风险，那么批准?人。",
    ],
)
def test_sentences(text: str) -> None:
    assert ml.Theory([ml.advise(LOANS, text).stated]) == ml.parse(SOUND)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X is approved if X is riskey", 'nearest is "{A} is risky"'),
        ("X is approved if X is riskey and 2 > 1", 'no sentence "X is riskey"'),
        ("X is aproved if X is risky", 'nearest is "{A} is approved"'),
        ("approve(A) if loyl(A).", "did you mean loyal"),
        ("aprove(A) if loyal(A).", "did you mean approve"),
        ("approve(A) if loyal(A), !.", "cut"),
        ("approve(A) if shell(A).", "not a pure built-in"),
        ("approve(a). approve(b).", "one rule"),
        ("not age(A, 3).", "given as data"),
        ("Ann is risky", "used only once"),
        (" ", "expected advice"),
    ],
)
def test_bad_advice_is_an_error(text: str, message: str) -> None:
    with pytest.raises(ml.Error) as raised:
        ml.advise(LOANS, text)
    assert message in str(raised.value)


CONCEPTS = """
@target goal/1.
@operational item/1, size/2, link/2, red/1.
big(X) if size(X, S), S > 5.
big(X) if link(X, Y), red(Y).
small(X) if size(X, S), S < 3.
plain(X) if item(X), not red(X), not big(X).
reach(X, Y) if link(X, Y).
reach(X, Z) if reach(X, Y), link(Y, Z).
grade(X, high) if big(X), !.
grade(_, low).
colour(X, red) if red(X).
colour(X, grey) if small(X) or plain(X).
busy(X) if N is count(Y for link(X, Y)), N > 1.
"""
CONDITIONS = (
    "big(X)", "small(X)", "plain(X)", "reach(X, X)", "grade(X, low)", "grade(X, high)", "busy(X)",
    "colour(X, grey)", "colour(X, _)", "(red(X) or small(X))", "(link(X, Z), big(Z))",
)  # fmt: skip


def random_facts(rng: random.Random) -> ml.Theory:
    items = "abcdef"
    facts = [f"item({x})." for x in items] + [f"red({x})." for x in rng.sample(items, 2)]
    facts += [f"size({rng.choice(items)}, {rng.randrange(9)})." for _ in range(8)]
    facts += [f"link({rng.choice(items)}, {rng.choice(items)})." for _ in range(7)]
    return ml.parse("\n".join(facts))


def goals(theory: ml.Theory) -> set[str]:
    with ml.Engine(theory) as engine:
        return {answer["X"] for answer in engine.ask("goal(X)")}


@pytest.mark.parametrize("seed", range(40))
def test_operational_rules_have_the_answers_of_the_stated_rule(seed: int) -> None:
    rng = random.Random(seed)
    body = ", ".join(rng.choice(["", "", "not "]) + each for each in rng.choices(CONDITIONS, k=3))
    text = f"goal(X) if item(X), {body}."
    rules = ml.advise(ml.parse(CONCEPTS), text).rules
    for _ in range(4):
        facts = random_facts(rng)
        found = goals(rules + facts) if rules.clauses else set()
        assert found == goals(ml.parse(CONCEPTS + text) + facts), text


@pytest.mark.parametrize(
    ("rules", "text", "kinds"),
    [
        ("fee(_, 9) :- !.", "fee(X, 5) if old(X).", ["shadowed"]),
        ("fee(X, 1) :- vip(X), !.", "fee(X, 5) if old(X), vip(X).", ["shadowed"]),
        ("fee(X, 1) :- vip(X), !.", "fee(X, 5) if old(X).", []),
        ("free(X) :- old(X), !, fail.", "free(X) if old(X).", ["shadowed"]),
        ("free(a) :- !.", "free(X) if old(X).", []),
    ],
)
def test_advice_behind_a_cut(rules: str, text: str, kinds: list[str]) -> None:
    advice = ml.advise(ml.parse(f"{rules} vip(a). old(a). old(b)."), text)
    assert [conflict.kind for conflict in advice.conflicts] == kinds
    assert ("after the cut" in str(advice)) == bool(kinds)


def test_a_prohibition_never_tests_an_unbound_argument() -> None:
    text = "not open(X, _) if bad(X)."
    theory = ml.advise(ml.parse("open(_, _). bad(a)."), text).theory
    assert ml.advise(theory, text).theory is theory
    with ml.Engine(theory) as engine:
        assert engine.holds("open(b, _)") and not engine.holds("open(a, _)")
        with pytest.raises(ml.Error, match="no value yet"):
            engine.holds("open(X, _), X = b")


def test_a_name_that_contains_another_is_no_slip() -> None:
    text = "grandparent(X, Z) if parent(X, Y), parent(Y, Z)."
    assert ml.advise(ml.parse("parent(a, b). parent(b, c)."), text).accepted
