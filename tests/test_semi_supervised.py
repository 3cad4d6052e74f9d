"""Learning from few labels, against planted classes and the labelled rows alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.semi_supervised import LabelSpreading

import mlrules as ml

MOONS, SIDES = make_moons(300, noise=0.05, random_state=0)
FEW = np.where(np.arange(300) < 16, SIDES, -1)
PAIRS = [[0, 0], [0, 1], [9, 9], [9, 8]]
DIGITS, NAMES = (each[:500] for each in load_digits(return_X_y=True))
FEW_NAMES = np.where(np.arange(500) < 30, NAMES, -1)


def test_labels_follow_the_moons():
    learner = ml.SemiSupervised().fit(MOONS, FEW)
    assert (learner.transduction_ == SIDES).all()
    assert learner.score(*make_moons(100, noise=0.05, random_state=1)) == 1
    np.testing.assert_allclose(learner.predict_proba(MOONS + 0.01).sum(axis=1), 1)


def test_as_accurate_as_label_spreading():
    ours, theirs = (
        np.mean(each.fit(DIGITS, FEW_NAMES).transduction_ == NAMES)
        for each in (ml.SemiSupervised(), LabelSpreading("knn"))
    )
    assert ours >= theirs


def test_the_report_holds_labels_out():
    assert "held out in 5 folds: 100.0%" in ml.SemiSupervised().fit(MOONS, FEW).report_
    noise = np.random.default_rng(0).integers(-1, 4, 300)
    learner = ml.SemiSupervised().fit(MOONS, noise)
    assert learner.score(MOONS, noise) == 1
    assert learner.held_out_accuracy_ == pytest.approx(0.25, abs=0.1)


def test_labels_reach_the_end_of_a_chain_and_cross_a_gap():
    line = np.r_[np.arange(3000), np.arange(4000, 4020)][:, None]
    with pytest.warns(UserWarning, match="2 parts"):
        learner = ml.SemiSupervised().fit(line, ["a", *[None] * 99, "b", *[None] * 2919])
    assert set(learner.transduction_[:45]) == {"a"}
    assert set(learner.transduction_[55:]) == {"b"}


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (["a", None, "b", ""], [*"aabb"]),
        (["a", np.nan, "b", pd.NA], [*"aabb"]),
        (np.array(["a", "?", "b", " N/A"]), [*"aabb"]),
        (pd.Series(["a", "-", "b", "null"]), [*"aabb"]),
        ([0, "?", 1, np.float32("nan")], [0, 0, 1, 1]),
        (["a", -1, "b", -1], [*"aabb"]),
        (pd.Series([0, None, 1, None], dtype="Int64"), [0, 0, 1, 1]),
        (np.array([0, -1, 1, -1]), [0, 0, 1, 1]),
        ([-1, np.nan, 5, np.nan], [-1, -1, 5, 5]),
        ([-1, -1, 1, 1], [-1, -1, 1, 1]),
        ([True, None, False, None], [True, True, False, False]),
    ],
)
def test_marks_of_no_label(y, expected):
    learner = ml.SemiSupervised().fit(PAIRS, y)
    assert learner.transduction_.tolist() == expected
    assert learner.score(PAIRS, y) == 1


@pytest.mark.parametrize(
    ("learner", "y", "words"),
    [
        (None, [None] * 4, "no row has a label"),
        (None, [0, -1, 0, -1], "only one class"),
        (None, [0, 1, -1], "3 labels"),
        (None, [0.1, 0.2, 0.3, None], "continuous"),
        (ml.DecisionTree, [0, 0, 1, 1], "a classifier"),
    ],
)
def test_refusals(learner, y, words):
    with pytest.raises(ml.InputError, match=words):
        ml.SemiSupervised(learner).fit(PAIRS, y)


@pytest.mark.parametrize("kind", [GaussianNB, RidgeClassifier])
def test_self_training_beats_the_labelled_rows_alone(kind):
    before = dict(vars(learner := kind()))
    trained = ml.SemiSupervised(learner).fit(DIGITS, FEW_NAMES)
    assert vars(learner) == before
    assert hasattr(trained, "predict_proba") == hasattr(learner, "predict_proba")
    assert not hasattr(trained, "rules_")
    assert trained.score(DIGITS, NAMES) > learner.fit(DIGITS[:30], NAMES[:30]).score(DIGITS, NAMES)


@pytest.fixture
def table(tmp_path):
    rows = (f"{n % 10 + n // 10 * 50},{['small', 'big'][n // 10] * (n % 2)}" for n in range(20))
    (tmp_path / "t.csv").write_text("\n".join(["Weight,Size Class", *rows]))
    return tmp_path / "t.csv"


@pytest.mark.parametrize("learner", [None, "tree", "perceptron", GaussianNB()])
def test_a_table_with_empty_labels(learner, table):
    trained = ml.SemiSupervised(learner, rounds=1).fit(table, "Size Class")
    assert trained.transduction_.tolist() == ["small"] * 10 + ["big"] * 10
    assert trained.predict({"weight": [3, 55]}).tolist() == ["small", "big"]
    assert trained.score(table, "Size Class") == 1


def test_rules_count_only_given_labels(table, tmp_path):
    ml.SemiSupervised(ml.DecisionTree(), rounds=1).fit(table, "size_class").save(tmp_path / "m")
    trained = ml.load_model(tmp_path / "m")
    assert [rule.support for rule in trained.decision_list_] == [5, 5]
    assert sorted(trained.learner_.class_counts_.tolist()) == [[0, 5], [5, 0]]
    assert ml.decide(trained.rules_, table).to_list() == trained.transduction_.tolist()
    assert "size_class(row, big)" in str(trained.explain({"weight": 55}))


def test_nested_settings():
    tree = ml.DecisionTree()
    learner = ml.SemiSupervised(tree).set_params(learner__max_depth=2)
    assert (learner.get_params()["learner__max_depth"], tree.max_depth) == (2, None)
    grid = {"learner__var_smoothing": [1e-9, 1.0]}
    found = GridSearchCV(ml.SemiSupervised(GaussianNB()), grid, cv=2).fit(MOONS, FEW)
    assert found.best_estimator_.learner_.var_smoothing == found.best_params_[next(iter(grid))]
