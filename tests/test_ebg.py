"""EBG on the classic examples, and on the theories where the textbook interpreter goes wrong."""

from itertools import permutations
from pathlib import Path

import pytest

import mlrules as ml
from mlrules.language.terms import operands, variant_key

EXAMPLES = Path(__file__).parent.parent / "examples"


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


# Where the textbook interpreter is wrong


def test_a_default_needs_the_earlier_clause_to_fail():
    ebg = learn(
        """@operational vol/2, den/2, table_/1.
        w(P, W) :- vol(P, V), den(P, D), !, W is V * D.
        w(P, 5) :- table_(P).
        table_(t).""",
        "w(t, W)",
    )
    assert ask(ebg.rules_, "w(a, W)", "table_(a). vol(a, 2).") == [(5,)]
    assert ask(ebg.rules_, "w(a, W)", "table_(a). vol(a, 2). den(a, 4).") == []


def test_the_maximum_keeps_the_test_that_a_cut_implied():
    ebg = learn("mx(A, B, A) :- A >= B, !. mx(_, B, B).", "mx(1, 2, M)")
    assert ask(ebg.rules_, "mx(3, 5, M)") == [(5,)]
    assert ask(ebg.rules_, "mx(5, 3, M)") == []


def test_penguins_do_not_fly():
    ebg = learn(
        """flies(X) :- penguin(X), !, fail.
        flies(X) :- bird(X).
        bird(sparrow). bird(pingu). penguin(pingu).""",
        "flies(pingu)",
        "flies(sparrow)",
    )
    assert_rules(ebg, "flies(X) if not penguin(X), bird(X).")
    assert [str(example) for example in ebg.unproved_] == ["flies(pingu)"]


def test_an_inner_cut_removes_no_answers_of_other_rules():
    ebg = learn(
        """p(X) :- q(X, Y), b(Y).
        p(X) :- c(X).
        q(X, Y) :- a(X, Y), !.
        a(1, 2). b(2). c(3).""",
        "p(1)",
        "p(3)",
    )
    assert ask(ebg.rules_, "p(X)", "a(x, y). b(y). c(z).") == [("x",), ("z",)]
    assert ask(ebg.rules_, "p(x)", "a(x, y). c(x).") == [()]
    assert ask(ebg.rules_, "p(x)", "a(x, first). a(x, y). b(y).") == []


def test_a_cut_still_protects_a_division():
    ebg = learn(
        """p(X) :- pos(X, N), 10 / N > 1.
        pos(X, _) :- size(X, 0), !, fail.
        pos(X, N) :- size(X, N).
        size(a, 2).""",
        "p(a)",
    )
    assert ask(ebg.rules_, "p(b)", "size(b, 5).") == [()]
    assert ask(ebg.rules_, "p(b)", "size(b, 0).") == []


def test_a_binding_stays_behind_a_negation():
    ebg = learn("@operational sold/1. p(X) :- \\+ sold(X), is_a(X). is_a(a). sold(b).", "p(a)")
    assert ask(ebg.rules_, "p(a)", "sold(b).") == [()]
    assert ask(ebg.rules_, "p(X)", "sold(b).") == []


@pytest.mark.parametrize(
    ("condition", "example", "false"),
    [
        ("var(X)", "p(X)", "p(a)"),
        ("X \\== a", "p(X)", "p(a)"),
        ("findall(X, item(X), [_, _])", "p(X)", "p(a)"),
        ("nonvar(X)", "p(a)", "p(X)"),
    ],
)
def test_a_binding_does_not_move_into_a_test(condition, example, false):
    items = "item(a). item(b)."
    ebg = learn(f"@operational item/1. p(X) :- {condition}, is_a(X). is_a(a). {items}", example)
    assert ask(ebg.rules_, example, items)
    assert ask(ebg.rules_, false, items) == []


DISCOUNT = """@operational gold/1, member_/1.
discount(X, 20) :- gold(X).
discount(X, 5) :- member_(X).
member_(ann)."""


def test_the_theory_keeps_its_first_answer():
    theory = learn(DISCOUNT, "discount(ann, D)").theory_
    assert ask(theory, "discount(bo, D)", "gold(bo). member_(bo).") == [(20,), (5,)]
    assert ask(theory, "once(discount(bo, D))", "gold(bo). member_(bo).") == [(20,)]


def test_the_theory_does_not_double_answers():
    theory = learn(DISCOUNT, "discount(ann, D)").theory_
    assert "@learned" in str(theory)
    assert ask(theory, "aggregate_all(count, discount(ann, 5), N)") == [(1,)]
    assert ask(theory, "findall(_D, discount(ann, _D), All)") == [([5],)]


def test_an_edit_retires_a_stale_rule():
    ebg = learn(
        """@operational income/2.
        poor(X) :- income(X, I), limit(L), I < L.
        limit(100).
        income(ann, 80).""",
        "poor(ann)",
    )
    assert_rules(ebg, "poor(X) if income(X, I), I < 100.")
    text = str(ebg.theory_)
    assert ask(ml.parse(text), "poor(ann)") == [()]
    assert ask(ml.parse(text.replace("limit(100)", "limit(50)")), "poor(ann)") == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("(bad(X) -> fail ; good(X))", "not late(X), not broke(X), paid(X)"),
        ("(good(X) -> true ; bad(X))", "ground(X), paid(X)"),
        ("good(X), \\+ bad(X)", "paid(X), not late(X), not broke(X)"),
        ("call(good, X)", "paid(X)"),
        ("G = good(X), call(G)", "paid(X)"),
    ],
)
def test_control_over_derived_predicates_becomes_operational(body, expected):
    ebg = learn(
        f"""@operational paid/1, late/1, broke/1.
        p(X) :- {body}.
        good(X) :- paid(X).
        bad(X) :- late(X).
        bad(X) :- broke(X).
        paid(a).""",
        "p(a)",
    )
    assert_rules(ebg, f"p(X) if {expected}.")


PATHS = """path(X, Y) :- path(X, Z), e(Z, Y).
path(X, Y) :- e(X, Y).
e(a, b). e(b, c). e(c, a)."""


def test_left_recursion_ends():
    assert_rules(learn(PATHS, "path(a, c)"), "path(X, Y) if e(X, Z), e(Z, Y).")


@pytest.mark.parametrize("trusted", [False, True])
def test_a_side_effect_is_refused_and_its_clause_named(trusted):
    theory = "p(X) :- q(X), log(X).\nq(a).\nlog(X) :- assertz(seen(X))."
    with pytest.raises(ml.Error, match="EBG refuses") as refusal:
        learn(theory, "p(a)", trusted=trusted)
    assert refusal.value.source.line == 3


def test_a_guard_on_an_unknown_goal_is_refused_and_its_clause_named():
    theory = "p(X) :- q(X).\nq(X) :- check(X, G), \\+ G.\ncheck(a, fail)."
    with pytest.raises(ml.Error, match=r"EBG refuses.*run time") as refusal:
        learn(theory, "p(a)")
    assert refusal.value.source.line == 2


def test_a_division_is_not_tried_beyond_a_commitment():
    ebg = learn(
        "p(X) :- size(X, N), 6 / N > 2, big(N), !. big(N) :- u(N). size(a, 1). u(1).", "p(a)"
    )
    assert ask(ebg.rules_, "findall(x, p(b), All)", "size(b, 2). size(b, 0). u(2).") == [(["x"],)]


@pytest.mark.parametrize(("value", "test"), [("0", "10 / N > 1"), ("unknown", "N > 1")])
def test_a_clause_that_screens_a_value_stays_as_a_guard(value, test):
    ebg = learn(
        f"""p(X) :- item(X), ok(X).
        ok(X) :- size(X, {value}), !.
        ok(X) :- size(X, N), {test}.
        item(a). size(a, 2).""",
        "p(a)",
    )
    facts = f"item(b). size(b, {value}). item(c). size(c, 3)."
    assert ask(ebg.rules_, "p(X)", facts) == [("c",)]


def test_a_cut_inside_a_choice_is_kept_from_other_rules():
    ebg = learn(
        "p(X) :- q(X). p(X) :- c(X). q(X) :- (a(X) ; b(X), !). a(1). b(1). c(2).", "p(1)", "p(2)"
    )
    assert ask(ebg.rules_, "p(X)", "a(1). b(2). b(3). c(4).") == [(1,), (2,), (4,)]


@pytest.mark.parametrize(
    "body", ["\\+ (a(X), !, fail ; true)", "(a(X), ! *-> true)", "(a(X), ! *-> !)"]
)
def test_a_cut_inside_a_test_stays_local(body):
    ebg = learn(
        f"p(X) :- q(X). p(X) :- c(X). q(X) :- b(X), {body}. a(1). b(1). c(2).", "p(1)", "p(2)"
    )
    assert ask(ebg.rules_, "p(X)", "a(1). b(1). b(2). c(3).") == [(1,), (3,)]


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
