import pickle
import random

import pytest

import mlrules as ml

BASE = """
@operational edge/2, red/1.
@input age: number.
@first rate/2.
path(X, Y) if edge(X, Y).
path(X, Z) if path(X, Y), edge(Y, Z).
safe(X) if not red(X).
degree(X, N) if aggregate_all(count, edge(X, _), N).
adult(X) if age(X, A), A >= 18.
rate(X, 1) if red(X).
rate(_, 2).
@case one { red(a). }
@case two { edge(c, a). }
"""
EDITS = ["edge({}, {}).", "red({}).", "age({}, 20.0).", "safe({}).", "path({}, {})."]
EDITS += ["safe(X) if edge(X, {}).", "red(X) if edge(X, X), !.", "edge({}, _)."]
GOALS = ["path({}, Y)", "path(X, Y)", "safe({})", "degree({}, N)", "adult({})", "adult(X)"]
GOALS += ["rate({}, 2)", "rate(X, R)", "G = red({}), call(G)", "include(safe, [{}, {}], L)"]
GOALS += ["missing({}, age)", "adult({}) ; red({})", "age({}, 20)"]
SAFE = ml.parse("red(a). safe(X) if not red(X).")


def outcome(method, *args, **options):
    try:
        return method(*args, **options)
    except ml.Error as error:
        return type(error)


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_a_fresh_engine(seed):
    rng = random.Random(seed)
    rote = ml.Rote(ml.parse(BASE), capacity=60).fit([])
    for step in range(25):
        edit = rng.choice(EDITS).format(*rng.choices("abc", k=2))
        (rote.remove if "_" in edit or rng.random() < 0.4 else rote.add)(edit)
        if step % 10 == 9:
            rote = pickle.loads(pickle.dumps(rote))
        with ml.Engine(rote.theory) as engine:
            for text in GOALS * 2:
                goal, case = text.format(*rng.choices("abc", k=2)), rng.choice(["one", "two"])
                assert outcome(rote.ask, goal, case) == outcome(engine.ask, goal, case=case), goal
    assert rote.store_.hits > 50


def test_an_edit_keeps_the_answers_about_others(tmp_path):
    rote = ml.Rote(SAFE).fit(["safe(a)", "safe(b)"])
    assert rote.remove("red(a).") == 1
    rote.save(tmp_path / "model")
    rote = ml.load_model(tmp_path / "model")
    assert rote.predict(["safe(a)", "safe(b)"]) == [True, True]
    assert (rote.store_.hits, rote.store_.invalidations) == (1, 1)
    assert rote.set_params(theory=SAFE).predict(["safe(a)"]) == [False]


def test_evicts_the_least_recently_used():
    rote = ml.Rote(SAFE, capacity=2).fit(["safe(a)", "safe(b)", "safe(a)", "safe(c)", "safe(a)"])
    assert (len(rote.store_), rote.store_.hits, rote.store_.evictions) == (2, 2, 1)


@pytest.mark.parametrize("goal", ["X is random(9)", "random(X)", "X is cputime", "assertz(red(b))"])
def test_effects_are_not_stored(goal):
    rote = ml.Rote(SAFE, trusted=True).fit(["safe(b)", goal, goal])
    assert rote.store_.hits == 0
    assert rote.predict(["safe(b)"]) == ["assertz" not in goal]
    with pytest.raises(ml.Error):
        ml.Rote(SAFE).fit([goal])


@pytest.mark.parametrize("settings", [{"capacity": 0}, {"timeout": -1}, {"theory": "p."}])
def test_refuses_bad_settings(settings):
    with pytest.raises(ml.InputError):
        ml.Rote(**{"theory": SAFE} | settings).fit([])


def test_an_edited_table_is_not_recalled(tmp_path):
    (tmp_path / "t.rules").write_text('@import part(id, size) from "t.csv".')
    (tmp_path / "t.csv").write_text("id,size\na,1\nb,\n")
    rote = ml.Rote(ml.load(tmp_path / "t.rules")).fit(["part(a, 1)"])
    with pytest.raises(ml.UnknownError):
        rote.ask("part(b, 1)")
    pickled = pickle.dumps(rote)
    (tmp_path / "t.csv").write_text("id,size\na,2\n")
    for each in (pickle.loads(pickled), rote.set_params(theory=ml.load(tmp_path / "t.rules"))):
        assert each.predict(["part(a, 1)"]) == [False]


def test_the_store_outlasts_a_time_limit_and_close():
    rote = ml.Rote(SAFE, timeout=0.3).fit(["safe(b)"])
    with pytest.raises(ml.LimitError):
        rote.ask("repeat, fail")
    rote.close()
    assert rote.predict(["safe(b)"]) == [True]
    assert rote.store_.hits == 1


def test_a_new_predicate_may_hide_a_builtin():
    rote = ml.Rote(SAFE).fit(["last([a], a)"])
    rote.add("last(x, y).")
    assert rote.predict(["last([a], a)"]) == [False]
