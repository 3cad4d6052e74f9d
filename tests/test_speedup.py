"""`Speedup`: what it learns has the theory's own answers, in order and in number, on any facts.

For a longer run, set the range of seeds: `SPEEDUP_SEEDS=0:2000 pytest tests/test_speedup.py`.
"""

import os
import random
import sys
from itertools import product

import pytest
from test_ebg_soundness import DENSITIES, GOALS, OPERATIONAL, PATH, Writer

import mlrules as ml
from mlrules.language.terms import variant_key

SEEDS = range(*map(int, os.environ.get("SPEEDUP_SEEDS", "0:25").split(":")))
METHODS = ["network", "commitment", "trie"]


def random_program(rng):
    """Cuts, negation, aggregates, type tests and calls that are built as it runs."""
    writer = Writer(rng)
    rules = "@operational u/1, v/1, e/2, g/2.\n" + PATH.format("path") + writer.theory()
    return rules, [writer.facts(OPERATIONAL, density) for density in DENSITIES], GOALS


def random_grammar(rng):
    """It is ambiguous, and in some worlds so are its words. Each recursion first takes a word."""

    def body(rank):
        parts = [f"{'n' if rng.random() < 0.5 else 'word'}" for _ in range(rng.randint(0, 3))]
        goals, has_word = [], False
        for place, part in enumerate(parts):
            callable_ = range(4) if has_word else range(rank + 1, 4)
            if part == "n" and callable_:
                goals.append(f"n{rng.choice(callable_)}(S{place}, S{place + 1})")
            else:
                goals.append(f"word({rng.choice('xyz')}, S{place}, S{place + 1})")
                has_word = True
        return ", ".join([*goals, f"S = S{len(parts)}"])

    rules = [f"n{i}(S0, S) if {body(i)}." for i in range(4) for _ in range(rng.randint(1, 3))]
    rules += ["@operational lex/2.", "p(L) if n0(L, []).", "word(C, [W|S], S) if lex(W, C)."]
    worlds = [
        [f"lex({w}, {c})" for w, c in product("abc", "xyz") if rng.random() < density]
        for density in (0.4, 0.4, 0.6)
    ]
    words = (each for size in range(5) for each in product("abc", repeat=size))
    return "\n".join(rules), worlds, [f"p([{', '.join(each)}])" for each in words] + ["p([a, W])"]


def random_policy(rng):
    """Layers of concepts, over attributes that may have no value or several."""

    def condition(layer):
        if layer and rng.random() < 0.7:
            return f"{rng.choice(['', '', 'not '])}c{layer - 1}_{rng.randrange(3)}(X)"
        value = f"V{rng.randrange(10**6)}"
        return f"a(X, {rng.randrange(3)}, {value}), {value} {rng.choice('<>')} {rng.randrange(4)}"

    rules = [
        f"c{layer}_{i}(X) if {condition(layer)}, {condition(layer)}{rng.choice(['', '', ', !'])}."
        for layer, i, _ in product(range(3), range(3), range(2))
    ]
    rules += ["@operational a/3.", "p(X) if c2_0(X).", "p(X) if c2_1(X), c2_2(X)."]
    facts = [f"a({x}, {a}, {v})" for x, a, v in product(range(12), range(3), range(4))]
    worlds = [[fact for fact in facts if rng.random() < density] for density in (0.3, 0.2, 0.5)]
    return "\n".join(rules), worlds, [f"p({x})" for x in range(12)] + ["p(X)"]


def random_aliasing(rng):
    """Variables that an earlier goal has joined to others, or put into a term."""
    links = ["Y = Z", "Z = [Y]", "same(Y, Z)", "boxed(Y, Z)", "(Y = Z ; Z = [Y])", "X = f(Y)"]
    searches = ["q(Y)", "q(Y), q(_)", "two(Y, _)", "q(Y), Y > 0", "(q(Y) ; q(Z))", "q_once(Y)"]
    rules = [f"p(X) if {rng.choice(links)}, {rng.choice(searches)}, r(X, Z)." for _ in range(2)]
    rules += ["@operational d/1, r/2.", "same(V, V).", "boxed(V, [V]).", "q(Y) if d(Y)."]
    rules += ["two(A, B) if q(A), q(B).", "q_once(Y) if d(Y), Y > 2."]
    keys, values = ["a", "b", "f(1)", "f(2)", "f(3)"], ["1", "2", "3", "[1]", "[2]", "[3]"]
    facts = [f"r({key}, {value})" for key, value in product(keys, values)]
    worlds = [["d(1)", "d(2)", "d(3)", *rng.sample(facts, size)] for size in (6, 3, 10)]
    return "\n".join(rules), worlds, [f"p({key})" for key in [*keys, "X", "f(X)"]]


def all_answers(engine, goal, case):
    try:
        (answer,) = engine.ask(f"_G = {goal}, findall(_G, _G, All)", case=case)
    except ml.Error:
        return None
    return [variant_key(each) for each in answer["All"]]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "problem", [random_program, random_grammar, random_policy, random_aliasing]
)
def test_the_answers_are_the_theorys_own(problem, method):
    learned = 0
    for seed in SEEDS if problem is random_program else SEEDS[::3]:
        rules, worlds, goals = problem(random.Random(seed))
        cases = (f"@case w{i} {{ {''.join(f'{f}. ' for f in w)} }}" for i, w in enumerate(worlds))
        theory = ml.parse("\n".join([rules, *cases]))
        training = [ml.Example(goal, case="w0") for goal in goals * 2]
        learner = ml.Speedup(theory, [method], min_gain=0, timeout=4).fit(training)
        learned += learner.theory_ != theory
        with ml.Engine(theory, 5) as given, ml.Engine(ml.parse(str(learner.theory_)), 5) as fast:
            for case, goal in product(theory.cases, goals):
                if (expected := all_answers(given, goal, case)) is not None:
                    assert all_answers(fast, goal, case) == expected, (seed, case, goal)
    assert learned >= 2


LISTS = """
@operational kind/2.
sentence(Words) if noun_phrase(Words, Rest), verb(Rest, []).
noun_phrase([W|S0], S) if kind(W, adjective), noun_phrase(S0, S).
noun_phrase([W|S], S) if kind(W, noun).
verb([W|S], S) if kind(W, verb).
kind(big, adjective).  kind(dog, noun).  kind(runs, verb).
"""
GOOD_AND_BAD = ["sentence([big, big, dog, runs])", "sentence([dog, dog])"] * 4


@pytest.fixture(scope="module")
def learner():
    return ml.Speedup(ml.parse(LISTS), ["trie"], min_gain=0).fit(GOOD_AND_BAD)


def test_a_rule_is_not_tied_to_one_depth_and_settles_failures(learner, engine_for):
    (verdict,) = [clause for clause in learner.theory_.clauses if clause.seal]
    goal, result = verdict.head.args
    asked = ml.Theory([ml.Clause(ml.Term("verdict", goal, result), verdict.body)])
    engine = engine_for(learner.theory_ + asked)
    deep = ", ".join(["big"] * 50)
    assert engine.ask(f"verdict(sentence([{deep}, dog, runs]), V)") == [{"V": "true"}]
    assert engine.ask(f"verdict(sentence([{deep}, runs]), V)") == [{"V": "false"}]


def test_no_fact_is_memorized(learner, engine_for):
    assert "dog" not in str(learner.rules_)
    engine = engine_for(learner.theory_)
    engine.add("kind(dog, verb).")
    assert engine.holds("sentence([dog, dog])")
    alone = engine_for(learner.rules_ + ml.parse("kind(a, noun).  kind(b, verb)."))
    assert (alone.holds("sentence([a, b])"), alone.holds("sentence([b, a])")) == (True, False)


@pytest.mark.parametrize("edit", ["verb([W|S], S) if kind(W, noun).", "verb([dog], [])."])
def test_an_edit_retires_what_was_learned(learner, engine_for, edit):
    engine = engine_for(learner.theory_)
    assert not engine.holds("sentence([dog, dog])")
    engine.add(edit)
    assert engine.holds("sentence([dog, dog])")
    assert engine_for(learner.theory_ + ml.parse(edit)).holds("sentence([dog, dog])")


def test_the_export_has_the_same_answers(learner, swipl, tmp_path):
    (tmp_path / "fast.pl").write_text(learner.theory_.to_prolog())
    goals = ["sentence([big, X, runs])", "sentence([dog, dog])", "sentence([dog, runs])"]
    assert [len(rows) for rows in swipl(goals, "fast.pl")] == [1, 0, 1]


def test_explanations_use_the_theorys_own_rules(learner, engine_for):
    assert "noun_phrase" in str(engine_for(learner.theory_).explain("sentence([dog, runs])"))


def test_learning_again_replaces_what_was_learned(learner):
    again = ml.Speedup(learner.theory_, ["trie"], min_gain=0).fit(GOOD_AND_BAD)
    assert again.theory_ == learner.theory_


@pytest.mark.parametrize("link", ["L = [Y]", "L = [Z], Y = Z", "boxed(Y, L)"])
def test_a_variable_may_be_read_through_another(link, engine_for):
    rules = "boxed(V, [V]).  q(Y) if d(Y).  d(1).  d(2).  r(f(a), [2])."
    theory = ml.parse(f"p(X) if {link}, q(Y), r(X, L).  {rules}")
    learner = ml.Speedup(theory, ["commitment"], min_gain=0).fit(["p(f(X))"])
    assert engine_for(learner.theory_).ask("p(f(X))") == [{"X": "a"}]


def test_two_predicates_never_share_a_copy(engine_for):
    theory = ml.parse("p(X) if q(X), q_once(X).  q(X) if a(X).  q_once(X) if b(X).  a(1).  b(2).")
    learner = ml.Speedup(theory, ["commitment"], min_gain=0).fit(["p(1)"])
    assert engine_for(learner.theory_).ask("p(X)") == []


def test_a_rule_of_the_users_may_be_named_speedup(engine_for):
    theory = ml.parse("@rule speedup: fast(X) if turbo(X).  fast(X) if light(X).")
    theory += ml.parse("turbo(a).  light(b).")
    for _ in range(2):
        theory = ml.Speedup(theory, min_gain=0).fit(["fast(a)", "fast(b)"]).theory_
        assert engine_for(theory).ask("fast(X)") == [{"X": "a"}, {"X": "b"}]


def test_a_helper_stays_if_a_rule_of_the_users_calls_it(engine_for):
    first = ml.Speedup(ml.parse(LISTS), ["commitment"], min_gain=0).fit(GOOD_AND_BAD)
    theory = first.theory_ + ml.parse("mine(Words) if sentence_once(Words).")
    assert engine_for(ml.Speedup(theory, []).fit(GOOD_AND_BAD).theory_).holds("mine([dog, runs])")


@pytest.mark.parametrize("count, training, held_out", [(3, 3, 0), (4, 2, 1), (100, 60, 20)])
def test_the_goals_are_split_three_ways(count, training, held_out):
    learner = ml.Speedup(ml.parse(LISTS), min_gain=0).fit(GOOD_AND_BAD[:1] * count)
    (gain,) = learner.report_
    assert (gain.goals, gain.held_out) == (training, held_out)
    assert ("too few" in str(gain)) == (held_out == 0)


def test_the_gain_is_not_that_of_the_goals_that_chose():
    """Of four goals, one is slow. It is timed for choosing or for the report, and never both."""
    theory = ml.parse("p(N) if between(1, N, X), X < 0.")
    slow = set()
    for place in range(4):
        goals = [f"p({100_000 if each == place else 1})" for each in range(4)]
        (gain,) = ml.Speedup(theory, ["commitment"], min_gain=0).fit(goals).report_
        slow.add(tuple(s > 5e-4 for s in (gain.proposals[0].seconds, gain.before, gain.after)))
    assert slow == {(False, False, False), (True, False, False), (False, True, True)}


@pytest.mark.parametrize("trusted", [False, True])
def test_an_undefined_goal_is_an_error(trusted):
    with pytest.raises(ml.Error, match=r"(?s)sentense/1.*did you mean sentence/1"):
        ml.Speedup(ml.parse(LISTS), trusted=trusted).fit([*GOOD_AND_BAD, "sentense([])"])


def test_a_built_in_goal_is_left_alone():
    learner = ml.Speedup(ml.parse(LISTS)).fit(["1 < 2", "sentence([]), true", "kind(a, b)"])
    assert [gain.reason for gain in learner.report_] == ["built_in", "built_in", "not_plain"]


def test_what_does_not_pay_is_dropped():
    learner = ml.Speedup(ml.parse(LISTS), min_gain=1000).fit(GOOD_AND_BAD)
    assert learner.theory_ == ml.parse(LISTS)
    assert "dropped" in str(learner.report_[0])


def test_a_later_rule_that_never_ends_is_not_tried_first(engine_for):
    theory = ml.parse("@operational a/1.  p(X) if a(X).  p(X) if q(X).  q(X) if q(f(X)).  a(1).")
    learner = ml.Speedup(theory, min_gain=0, timeout=5).fit(["p(1)"] * 8)
    assert engine_for(learner.theory_, 1).holds("p(1)")


def test_side_effects_are_left_alone():
    learner = ml.Speedup(ml.parse("p(X) if flag(n, X, X)."), trusted=True).fit(["p(0)"])
    assert "side effects" in str(learner.report_[0])


def test_the_command(run, tmp_path):
    (tmp_path / "lists.rules").write_text(LISTS)
    (tmp_path / "goals.txt").write_text("\n".join(GOOD_AND_BAD))
    done = run(
        sys.executable,
        "-m",
        "mlrules",
        "learn",
        "lists.rules",
        "--method",
        "speedup",
        "--goals",
        "goals.txt",
    )
    assert "held-out" in done.stderr
    assert ml.parse(done.stdout).clauses[:7] == ml.parse(LISTS).clauses
