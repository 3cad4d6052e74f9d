import dataclasses
import inspect
import json
import pickle
import zipfile
from typing import Any, NamedTuple

import numpy as np
import pytest
from sklearn.base import clone

import mlrules as ml

BITS = [[0, 0], [0, 1], [1, 0], [1, 1]]
PAIRS, SIDES = [[0, 0], [1, 2], [8, 9], [9, 8]], ["low", "low", "high", "high"]
BAGS = [[[0, 0], [1, 1]], [[1, 0], [0, 1]], [[0, 1], [9, 9]], [[8, 9], [1, 0]]]
PATH = ml.parse("""
    initial(0). terminal(2).
    move(S, Step, T) if S < 2, member(Step, [-1, 1]), T is max(0, S + Step).
    reward(_, _, _, -1).
""")
RACE = ml.parse("""
    players(a, b). initial(at(0, a)). turn(at(_, P), P). other(a, b). other(b, a).
    move(at(N, P), Step, at(M, Q)) if other(P, Q), member(Step, [1, 2]), M is N + Step, M =< 2.
    outcome(at(2, P), Q) if other(P, Q).
""")
STORIES = ["cause(hits(a, b), hits(b, a)).", "cause(hits(a, b), hits(b, c))."]
CUPS = ml.parse("""
    @target cup/1.
    cup(X) if liftable(X), open(X).
    liftable(X) if light(X).
    light(a). open(a). light(b). open(b). light(c).
""")


class Task(NamedTuple):
    """Settings with which a learner gets all of `y` right, and another value for one setting.

    One that `plays` learns from its theory alone.
    """

    settings: dict
    X: Any
    y: list
    change: dict
    plays: bool = False

    def taught(self, learner):
        return learner.fit() if self.plays else learner.fit(self.X, self.y)

    def answers(self, learner):
        predictions = learner.predict(self.X)
        is_order = isinstance(learner, ml.Ranker)
        return list(np.argsort(np.argsort(predictions)) if is_order else predictions)


TASKS = {
    "Analogy": Task({}, STORIES, ["feud", "chain"], {"neighbors": 3}),
    "Boltzmann": Task({"epochs": 20, "random_state": 0}, PAIRS, SIDES, {"restricted": False}),
    "ConceptClustering": Task({}, PAIRS, SIDES, {"clusters": 2}),
    "AssociationRules": Task({"min_support": 0.25}, PAIRS, SIDES, {"closed": True}),
    "DecisionTree": Task({}, PAIRS, SIDES, {"criterion": "gain"}),
    "LawDiscovery": Task({}, [[i] for i in range(1, 9)], [*range(2, 18, 2)], {"max_terms": 1}),
    "RuleList": Task({}, BITS * 5, [*"aabb"] * 5, {"max_rules": 1}),
    "KBANN": Task(
        {"theory": ml.parse("side(R, high) if x1(R, X), X > 5.")}, PAIRS, SIDES, {"epochs": 5}
    ),
    "Revision": Task(
        {"theory": CUPS},
        [f"cup({x})" for x in "acde"],
        [True, True, False, False],
        {"max_edits": 2},
    ),
    "HoeffdingTree": Task({}, PAIRS * 10, SIDES * 10, {"max_leaves": 9}),
    "Isomap": Task({}, PAIRS, SIDES, {"neighbors": 3}),
    "SemiSupervised": Task({}, PAIRS, SIDES, {"neighbors": 3}),
    "MultiInstance": Task({}, BAGS, SIDES, {"rounds": 1}),
    "QLearning": Task({"theory": PATH, "episodes": 30}, [0, 1], [1, 1], {"rule": "sarsa"}, True),
    "Ranker": Task({}, [[0], [1], [2], [3]], [0, 1, 2, 3], {"bins": 4}),
    "SelfPlay": Task(
        {"theory": RACE, "games": 4, "simulations": 8, "hidden": 4},
        [ml.Term("at", 0, "a"), ml.Term("at", 1, "b")],
        [2, 1],
        {"epochs": 2},
        plays=True,
    ),
    "Hopfield": Task({}, PAIRS, SIDES, {"rule": "storkey"}),
    "EBG": Task({"theory": CUPS}, ["cup(a)", "cup(c)"], [True, False], {"proofs": "all"}),
    "Competitive": Task({"units": 2, "random_state": 0}, PAIRS, SIDES, {"epochs": 5}),
    "Hebbian": Task({"random_state": 0}, PAIRS, SIDES, {"rule": "oja"}),
    "SOM": Task({"shape": (2, 3)}, PAIRS, SIDES, {"mode": "online"}),
    "Induction": Task(
        {"theory": ml.parse("open(a). open(b). open(c). light(a). light(d).")},
        [f"cup({thing})" for thing in "abcde"],
        [True, True, True, False, False],
        {"longest": 3},
    ),
    "MLP": Task({"epochs": 40, "random_state": 0}, BITS, [*"aabb"], {"hidden": (8, 8)}),
    "Rote": Task({"theory": CUPS}, ["cup(a)", "cup(c)"], [True, False], {"capacity": 1}),
    "VersionSpace": Task({"theory": CUPS}, ["cup(a)", "cup(c)"], [True, False], {"timeout": 5}),
    "Speedup": Task(
        {"theory": CUPS, "min_gain": 100}, ["cup(a)", "cup(c)"], [True, False], {"min_gain": 2}
    ),
    "Perceptron": Task({"learning_rate": 0.5}, BITS, ["no", "no", "no", "yes"], {"epochs": 50}),
}


def plain(value):
    """With learners and records opened, so that the arrays inside them can be compared."""
    if isinstance(value, ml.Learner):
        return {name: plain(each) for name, each in vars(value).items()}
    if dataclasses.is_dataclass(value) and type(value).__eq__ is object.__eq__:
        return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return [*map(plain, value)] if isinstance(value, list) else value


def test_every_learner_has_a_task():
    public = (getattr(ml, name) for name in ml.__all__ if name != "Learner")
    learners = {c.__name__ for c in public if inspect.isclass(c) and issubclass(c, ml.Learner)}
    assert learners == set(TASKS)


@pytest.mark.parametrize("name", TASKS)
class TestContract:
    @pytest.fixture
    def task(self, name):
        return TASKS[name]

    @pytest.fixture
    def learner(self, name, task):
        return getattr(ml, name)(**task.settings)

    @pytest.fixture
    def saved(self, learner, task, tmp_path):
        task.taught(learner).save(tmp_path / "model")
        return tmp_path / "model"

    def test_constructor_is_the_schema(self, learner):
        marks = {name: object() for name in inspect.signature(type(learner)).parameters}
        blank = type(learner)(**marks)
        assert vars(blank) == blank.get_params() == marks

    def test_set_params(self, learner, task):
        before = learner.get_params()
        assert learner.set_params(**task.change) is learner
        with pytest.raises(ml.InputError, match="did you mean"):
            learner.set_params(**{f"{name}x": 1 for name in task.change})
        assert learner.get_params() == before | task.change

    def test_not_fitted(self, learner, task):
        for method in (lambda: learner.predict(task.X), lambda: learner.score(task.X, task.y)):
            with pytest.raises(ml.NotFittedError, match="call fit"):
                method()

    def test_fit_predict_score(self, learner, task):
        before = learner.get_params()
        assert task.taught(learner) is learner
        assert task.answers(learner) == task.y
        if not task.plays:
            assert learner.score(task.X, task.y) == 1
            spoilt = learner.score(task.X, [task.y[-1], *task.y[1:]])
            assert spoilt < 1 if hasattr(learner, "SCORE") else spoilt == 1 - 1 / len(task.y)
        assert learner.get_params() == before
        assert all(key.endswith("_") for key in vars(learner).keys() - before.keys())

    def test_fit_forgets(self, learner, task):
        first = repr(vars(task.taught(learner)))
        assert repr(vars(task.taught(learner))) == first

    def test_wrong_number_of_labels(self, learner, task):
        with pytest.raises(ml.InputError):
            learner.fit(task.X, task.y[1:])

    def test_clone_is_unfitted(self, learner, task):
        copy = clone(task.taught(learner))
        assert vars(copy) == learner.get_params()

    def test_save_and_pickle(self, learner, task, saved):
        for copy in (ml.load_model(saved), pickle.loads(pickle.dumps(learner))):
            assert type(copy) is type(learner)
            np.testing.assert_equal(plain(copy), plain(learner))
            assert task.answers(copy) == task.y

    def test_model_file_has_a_version_and_no_pickle(self, saved):
        with zipfile.ZipFile(saved) as archive:
            assert json.loads(archive.read("model.json"))["format"] == 1
            for member in set(archive.namelist()) - {"model.json"}:
                assert not np.load(archive.open(member), allow_pickle=False).dtype.hasobject

    def test_damaged_file(self, learner, saved):
        data = saved.read_bytes()
        for damaged in (b"", data[:-30], data[:60] + bytes(40) + data[100:], pickle.dumps(learner)):
            saved.write_bytes(damaged)
            with pytest.raises(ml.Error, match="damaged"):
                ml.load_model(saved)

    @pytest.mark.parametrize(
        ("edit", "words"), [({"format": 99}, "upgrade"), ({"learner": "Engine"}, "damaged")]
    )
    def test_foreign_file(self, saved, edit, words):
        with zipfile.ZipFile(saved) as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        members["model.json"] = json.dumps(json.loads(members["model.json"]) | edit)
        with zipfile.ZipFile(saved, "w") as archive:
            for member, data in members.items():
                archive.writestr(member, data)
        with pytest.raises(ml.Error, match=words):
            ml.load_model(saved)


def test_model_file_cannot_grant_trust(tmp_path):
    ml.EBG(CUPS, trusted=True).save(tmp_path / "model")
    assert ml.load_model(tmp_path / "model").trusted is False
