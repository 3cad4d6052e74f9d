"""EBG on the classic examples, its settings, and what it returns."""

from pathlib import Path

import pytest
from ebg_helpers import PATHS, ask, assert_rules, learn, same_rule

import mlrules as ml

EXAMPLES = Path(__file__).parent.parent / "examples"


# The classic examples

STACK = "safe_to_stack(X, Y) if volume(X, V), density(X, D), W is V * D, isa(Y, table), W < 15."
STACK_ZH = "可叠放(X, Y) if 体积(X, V), 密度(X, D), W is V * D, 类别(Y, 桌子), W < 15."


@pytest.mark.parametrize(
    ("suffix", "expected"), [("", STACK), ("_textbook", STACK), ("_zh", STACK_ZH)]
)
def test_safe_to_stack(suffix, expected):
    ebg = ml.EBG(ml.load(EXAMPLES / f"safe_to_stack{suffix}.rules"), timeout=10).fit()
    assert_rules(ebg, expected)
    assert ebg.unproved_ == ebg.contradicted_ == []


CLASSICS = {
    "end table": (
        """@operational volume/2, density/2, type/2, color/2, on/2, unfragile/1.
        safe_to_stack(_, A) :- unfragile(A).
        safe_to_stack(A, B) :- lighter(A, B).
        lighter(A, B) :- weight(A, C), weight(B, D), C < D.
        weight(A, B) :- volume(A, C), density(A, D), B is C*D.
        weight(A, 5) :- type(A, endtable).
        on(obj1, obj2). type(obj1, box). type(obj2, endtable). color(obj1, red).
        color(obj2, blue). volume(obj1, 2). density(obj1, 0.3).""",
        "safe_to_stack(obj1, obj2)",
        "safe_to_stack(A, B) :- volume(A, C), density(A, D), E is C*D, type(B, endtable), E < 5.",
    ),
    "cup": (
        """@operational is_/2, part_of/2, isa/2, owner/2.
        cup(A) :- liftable(A), stable(A), open_vessel(A).
        liftable(A) :- is_(A, light), part_of(A, B), isa(B, handle).
        stable(A) :- part_of(A, B), isa(B, bottom), is_(B, flat).
        open_vessel(A) :- part_of(A, B), isa(B, concavity), is_(B, upward).
        owner(obj1, edgar). is_(obj1, light). part_of(obj1, c1). part_of(obj1, b1).
        part_of(obj1, h1). isa(c1, concavity). is_(c1, upward). isa(b1, bottom). is_(b1, flat).
        isa(h1, handle).""",
        "cup(obj1)",
        """cup(A) :- is_(A, light), part_of(A, B), isa(B, handle), part_of(A, C), isa(C, bottom),
        is_(C, flat), part_of(A, D), isa(D, concavity), is_(D, upward).""",
    ),
    "kill": (
        """@operational depressed/1, buy/2, gun/1.
        kill(A, B) :- hate(A, B), possess(A, C), weapon(C).
        hate(A, A) :- depressed(A).
        possess(A, B) :- buy(A, B).
        weapon(A) :- gun(A).
        depressed(john). buy(john, gun1). gun(gun1).""",
        "kill(john, john)",
        "kill(A, A) :- depressed(A), buy(A, B), gun(B).",
    ),
    "gifts": (
        """@operational likes/2, needs/2, sad/1.
        gives(A, B, C) :- likes(A, B), pleases(C, B).
        gives(A, B, C) :- sorry_for(A, B), comforts(C, B).
        pleases(A, B) :- needs(B, A).
        comforts(A, B) :- likes(B, A).
        sorry_for(A, B) :- likes(A, B), sad(B).
        sorry_for(A, A) :- sad(A).
        likes(john, annie). likes(annie, john). likes(john, chocolate).
        needs(annie, tennis_racket). sad(john).""",
        "gives(john, john, chocolate)",
        "gives(A, A, B) :- sad(A), likes(A, B).",
    ),
    "simplification": (
        """@operational unknown_/1.
        simplify(A, B) :- rewrite(A, C), simplify(C, B).
        simplify(A, A) :- primitive(A).
        primitive(A) :- unknown_(A).
        primitive(A) :- number(A).
        rewrite(1*A, A).
        rewrite(0+A, A).
        unknown_(x).""",
        "simplify(1*(0+x), x)",
        "simplify(1*(0+A), A) :- unknown_(A).",
    ),
    "peano": (
        "add(0, A, A). add(s(A), B, s(C)) :- add(A, B, C).",
        "add(s(0), 0, s(0))",
        "add(s(0), A, s(A)).",
    ),
}


@pytest.mark.parametrize("name", CLASSICS)
def test_classic_example(name):
    theory, goal, expected = CLASSICS[name]
    assert_rules(learn(theory, goal), expected)


# Operationality


def stack(**settings):
    return ml.EBG(ml.load(EXAMPLES / "safe_to_stack.rules"), timeout=10, **settings).fit()


def test_operationality_by_predicate():
    rule = stack(operational=["weight/2"]).derivations_[0].rule
    [expected] = ml.parse("safe_to_stack(X, Y) if weight(X, A), weight(Y, B), A < B.").clauses
    assert same_rule(rule, expected), str(rule)


def test_operationality_by_rule():
    criterion = ml.parse("@operational weight(P, _) if isa(P, table).")
    ebg = ml.EBG(ml.load(EXAMPLES / "safe_to_stack.rules") + criterion, timeout=10).fit()
    [expected] = ml.parse(
        "safe_to_stack(X, Y) if volume(X, V), density(X, D), A is V * D, weight(Y, B), A < B."
    ).clauses
    assert same_rule(ebg.derivations_[0].rule, expected), str(ebg.rules_)
    facts = "volume(a, 2). density(a, 3). isa(b, table)."
    assert ask(ebg.rules_, "safe_to_stack(a, b)", facts) == [()]


# Many proofs and many examples

EITHER = "p(X) :- a(X). p(X) :- b(X). a(1). a(2). b(1). b(3)."


def test_the_first_proof_or_all():
    assert_rules(learn(EITHER, "p(1)"), "p(X) if a(X).")
    assert_rules(learn(EITHER, "p(1)", proofs="all"), "p(X) if a(X). p(X) if b(X).")


def test_an_unknown_setting_for_proofs_is_an_error():
    with pytest.raises(ml.InputError, match="proofs must be"):
        learn(EITHER, "p(1)", proofs="some")


def test_a_covered_example_is_skipped():
    ebg = learn(EITHER, "p(3)", "p(1)")
    assert_rules(ebg, "p(X) if b(X).")
    assert [str(derivation.example) for derivation in ebg.derivations_] == ["p(3)"]


@pytest.mark.parametrize(
    ("theory", "expected"),
    [
        ("p(X) :- a(X), b(X). p(X) :- a(X). a(1). a(2). b(1).", "p(X) if a(X)."),
        (
            "p(X) :- n(X, N), N > 9. p(X) :- n(X, N), N > 5. n(1, 10). n(2, 6).",
            "p(X) if n(X, N), N > 5.",
        ),
    ],
)
def test_a_subsumed_rule_is_dropped(theory, expected):
    assert_rules(learn(theory, "p(1)", "p(2)"), expected)


def test_constants_are_folded_and_bounds_merged():
    ebg = learn(
        """@operational age/2.
        p(X) :- age(X, A), grown(A), base(B), Limit is B * 3 + 5, A >= Limit, A < 2 * 60.
        grown(A) :- A >= 18.
        base(20).
        age(ann, 70).""",
        "p(ann)",
    )
    assert_rules(ebg, "p(X) if age(X, A), A >= 65, A < 120.")


def test_examples_that_disagree_with_the_theory_are_reported():
    ebg = learn(
        """@operational a/1.
        p(X) if a(X).
        @case one { a(1). @positive p(1). @positive p(2). }
        @case two { a(2). @negative p(1). @negative p(2). }"""
    )
    assert [str(example) for example in ebg.unproved_] == ["p(2) in the case one"]
    assert [str(example) for example in ebg.contradicted_] == ["p(2) in the case two"]


# What is returned


def test_a_derivation_has_its_example_clauses_and_trees():
    [derivation] = stack().derivations_
    assert str(derivation.example) == "safe_to_stack(obj1, obj2) in the case box_on_table"
    heads = [clause.head.name for clause in derivation.clauses]
    assert heads == ["safe_to_stack", "lighter", "weight", "weight"]
    assert derivation.clauses[-1].name == "table_weight"
    proof, general = list(derivation.proof.walk()), list(derivation.generalization.walk())
    assert [depth for depth, _ in proof] == [0, 1, 2, 3, 3, 3, 2, 3, 2]
    assert [depth for depth, _ in general] == [depth for depth, _ in proof]
    assert [str(step.goal) for _, step in proof if step.kind == "fact"] == [
        "volume(obj1, 1)",
        "density(obj1, 0.1)",
        "isa(obj2, table)",
    ]
    leaves = [step.goal.name for _, step in general if step.kind == "operational"]
    assert leaves == ["volume", "density", "isa"]
    assert "obj" not in str(derivation.generalization)


def test_the_rules_load_alone_and_hold_no_case_facts():
    text = str(stack().rules_)
    assert "obj" not in text
    rules = ml.parse(text)
    assert rules.cases == ()
    assert ask(rules, "safe_to_stack(X, Y)") == []
    facts = "volume(a, 2). density(a, 3). volume(c, 5). density(c, 3). isa(b, table)."
    assert ask(rules, "safe_to_stack(X, Y)", facts) == [("a", "b")]


def test_the_rules_carry_a_recursion_that_a_guard_needs():
    ebg = learn(f"{PATHS} apart(X, Y) :- e(X, _), e(Y, _), \\+ path(X, Y). e(d, a).", "apart(a, d)")
    assert ask(ebg.rules_, "apart(X, Y)", "e(1, 2). e(2, 3). e(3, 2).") == [(1, 1), (2, 1), (3, 1)]


def test_predict_uses_the_learned_rules_alone():
    assert learn(EITHER, "p(2)").predict(["p(1)", "p(3)"]) == [True, False]


def test_a_negation_of_anything_does_not_subsume_one_of_something():
    theory = ml.parse("""
        @operational r/2, t/1.
        p(X) if t(X), not r(X, _).
        p(X) if t(X), not r(X, a).
        t(1).
    """)
    rules = ml.EBG(theory, proofs="all").fit(["p(1)"]).rules_
    with ml.Engine(rules + ml.parse("t(2). r(2, b).")) as engine:
        assert engine.holds("p(2)")
