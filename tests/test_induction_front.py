"""What induction and version spaces make of their input: cases, rules, tasks and few examples."""

import random
import subprocess
import sys

import pytest

import mlrules as ml

FAMILY = ml.parse("""
    parent(ann, mary). parent(ann, tom). parent(tom, eve). parent(tom, ian).
    female(ann). female(mary). female(eve).
""")
SHAPES = "@input shape: one_of([square, triangle, circle]). "


def learned(learner):
    return [str(clause) for clause in learner.rules_.clauses]


def cases(good, bad, goal, shared=""):
    sides = [(good, "positive"), (bad, "negative")] * 10
    stated = (f"@case c{i} {{ {facts} @{sign} {goal}. }}" for i, (facts, sign) in enumerate(sides))
    return ml.parse("\n".join([shared, *stated]))


def test_background_that_calls_the_target_is_barred():
    text = "".join(f"n(a{i}, {i}). " for i in range(40))
    text += "q(X) if n(X, N), N < 20. q(X) if r(X). r(X) if n(X, _), t(X)."
    learner = ml.Induction(ml.parse(text), use=["q/1"])
    assert not learned(learner.fit([f"t(a{i})" for i in range(40)], [i < 20 for i in range(40)]))


@pytest.mark.parametrize(
    "parts",
    [
        ("red(1).", "blue(1).", "t(1)"),
        ("size(1, 1).", "size(1, 7).", "t(1)"),
        ("on(1, 2). red(2).", "on(1, 2). blue(2).", "t(1)"),
        ("on(a, b). red(b).", "on(a, b). blue(b).", "t(a)"),
        ("new(k). made(o, k).", "new(k). made(o, w).", "t(o)", "heavy(k)."),
        ("new(k). made(o, k).", "new(w). made(o, w).", "t(o)", "heavy(k)."),
        ("new(k). made(o, k).", "new(w). made(o, w).", "t(o)", "hard(X) if made(X, k)."),
        ("hot(k).", "cold(k).", "t(k)", "heavy(k)."),
    ],
)
def test_pooling_cases_keeps_the_problem(parts):
    assert ml.Induction(cases(*parts), timeout=8).fit().report_.is_exact


def test_random_classes_are_not_trusted():
    chance = random.Random(1)
    facts = (f"x(a{i}, {chance.random():.3f}). y(a{i}, {chance.random():.3f})." for i in range(120))
    learner = ml.Induction(ml.parse("\n".join(facts)))
    learner.fit([f"t(a{i})" for i in range(120)], [chance.choice("uvw") for _ in range(120)])
    assert "chance" in str(learner.report_)


@pytest.mark.parametrize("recursion", [None, False, True])
def test_daughter_from_two_positives(recursion):
    learner = ml.Induction(FAMILY, recursion=recursion, timeout=5)
    [rule] = learned(learner.fit(["daughter(mary, ann)", "daughter(eve, tom)"]))
    assert "parent(B, A)" in rule
    assert "female(A)" in rule


def test_a_threshold_on_the_head_needs_no_background():
    numbers = [10, 12, 20, 33, 1, 2, 5, 7]
    learner = ml.Induction(ml.Theory())
    learner.fit([f"big({n})" for n in numbers], [n > 9 for n in numbers])
    assert learner.predict(["big(50)", "big(0)"]) == [True, False]


@pytest.fixture
def task(tmp_path):
    (tmp_path / "bk.pl").write_text("tail([_|T],T).\nempty([]).\n")
    (tmp_path / "bias.pl").write_text(
        "head_pred(f,1). body_pred(tail,2). body_pred(empty,1). direction(tail,(in,out)).\n"
    )
    examples = (f"pos(f([{n}])).\nneg(f([{n},1])).\n" for n in range(8))
    (tmp_path / "exs.pl").write_text("".join(examples))
    return tmp_path


def test_a_task_loads_as_a_theory_and_its_rules_run_alone(task):
    theory = ml.load(task)
    assert (len(theory.examples), len(theory.declared("mode"))) == (16, 3)
    with ml.Engine(ml.parse(str(ml.Induction(theory, negation=False).fit().rules_))) as engine:
        assert (engine.holds("f([a])"), engine.holds("f([a, b])")) == (True, False)


def test_an_aleph_file_loads_as_a_theory(tmp_path):
    (tmp_path / "t.b").write_text(":- modeh(1, t(+x)).\n:- modeb(1, p(+x)).\np(a).\n")
    (tmp_path / "t.f").write_text("t(a).\n")
    theory = ml.load(tmp_path / "t.b")
    assert (len(theory.examples), len(theory.declared("mode"))) == (1, 2)


def test_learning_a_task_imports_no_parser(task):
    command = [sys.executable, "-X", "importtime", "-m", "mlrules", "learn", str(task)]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " lark" not in imported


def test_a_version_space_uses_the_rules():
    theory = ml.parse("""
        big(X) if size(X, S), S > 5.
        @case a { size(o, 7). @positive t(o). }
        @case b { size(o, 9). @positive t(o). }
        @case c { size(o, 1). @negative t(o). }
    """)
    assert "big(" in str(ml.VersionSpace(theory).fit().specific_[0])
    with pytest.raises(ml.InputError, match="cannot list the facts of odd/1"):
        ml.VersionSpace(theory + ml.parse("odd(N) if N mod 2 > 0.")).fit()


def test_a_taxonomy_may_have_rules_but_no_typos():
    space = ml.VersionSpace(ml.parse(SHAPES + "isa(X, p) if member(X, [square, triangle])."))
    assert space.fit([["square"], ["triangle"]]).predict([["circle"]]) == ["undecided"]
    with pytest.raises(ml.InputError, match=r"did you mean .?triangle"):
        ml.VersionSpace(ml.parse(SHAPES + "isa(square, p). isa(triangel, p).")).fit()


def test_an_oracle_is_given_booleans():
    space = ml.VersionSpace(ml.parse(SHAPES + "@input big: boolean."))
    space.experiment(lambda row: row["big"])
    assert space.predict([["circle", True], ["circle", False]]) == [True, False]
    assert ml.VersionSpace(space.theory).fit().propose([["circle", False]])["big"] is False


def test_true_and_false_as_text_are_not_classes():
    with pytest.raises(ml.InputError, match="give True and False"):
        ml.Induction(FAMILY).fit(["t(ann)", "t(tom)"], ["true", "false"])
