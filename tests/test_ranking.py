import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

import mlrules as ml
from mlrules.neural.ranking import Ranker
from mlrules.neural.ranking_lists import dealt, list_loss, ndcg

QUICK = {"hidden": 8, "bins": 4, "epochs": 40}


def graded(count, length, seed):
    X = np.random.default_rng(seed).normal(size=(count * length, 3))
    return X, np.digitize(X[:, 0] - X[:, 1], [0, 1, 2]), np.arange(count).repeat(length)


@pytest.mark.parametrize("top", [1, 3, None])
def test_ndcg_is_that_of_scikit_learn(top):
    rng = np.random.default_rng(0)
    scores, grades = rng.integers(4, size=(2, 12, 6)).astype(float)
    grades[0] = 0
    mixed = rng.permutation(72)
    found = ndcg(scores.ravel()[mixed], grades.ravel()[mixed], mixed // 6, top)
    assert found == pytest.approx(ndcg_score(grades, scores, k=top))


def test_gradient_of_the_loss():
    scores, gains = np.random.default_rng(0).random((2, 7, 1))
    starts, gradient = np.array([0, 2]), scores.copy()
    loss = list_loss(gradient, gains, starts)
    nudged = [list_loss(scores + 1e-7 * step[:, None], gains, starts) for step in np.eye(7)]
    np.testing.assert_allclose((np.array(nudged) - loss) / 1e-7, gradient.ravel(), atol=1e-5)


def test_each_list_may_have_its_own_scale():
    X, grades, groups = graded(30, 10, 0)
    ranker = Ranker(**QUICK).fit(X, grades, groups)
    assert ranker.score(*graded(30, 10, 1)) > 0.95
    rescaled = Ranker(**QUICK).fit(X, grades * 2.0**groups - groups, groups)
    np.testing.assert_allclose(rescaled.predict(X), ranker.predict(X), atol=1e-4)


def test_a_table_with_a_column_of_queries():
    X, grades, groups = graded(12, 5, 0)
    rows = pd.DataFrame(X, columns=[*"abc"]).assign(Search=groups, stars=grades, doc_id=grades)
    rows = rows.sample(frac=1, random_state=0)
    ranker = Ranker("search", **QUICK).fit(rows, "stars")
    assert ranker.encoding_.names == [*"abc"]
    assert ranker.score(rows, "stars") > 0.9
    ranked = rows.assign(score=ranker.predict(rows[[*"abc"]])).iloc[ranker.rank(rows)]
    assert [*ranked.Search] == [*rows.Search.unique().repeat(5)]
    assert ranked.groupby("Search").score.is_monotonic_decreasing.all()


def test_preferences():
    X = np.arange(8.0)[:, None]
    ranker = Ranker().fit(X, preferences=[(n, n + 1) for n in range(7)])
    assert ranker.rank(X).tolist() == [*range(8)]


def test_a_long_list_is_dealt_into_short_ones_that_each_teach():
    grades = np.append(np.ones(50), np.zeros(9950))
    rows, targets = dealt(grades, np.zeros(10_000, int), np.random.default_rng(0))
    assert sorted(rows) == [*range(10_000)]
    assert np.bincount(targets[:, 0].astype(int), grades[rows]).tolist() == [1] * 50


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"y": [1, 1, 2], "groups": [0, 0, 1]}, "no order"),
        ({"y": [*"abc"]}, "must be a number"),
        ({"y": [1, 2, 3], "groups": [2, 1]}, "each of 3 rows"),
        ({"y": [1, 2, 3], "preferences": [(0, 1)]}, "not both"),
        ({"preferences": [(0, 3)]}, "two of the 3 rows"),
        ({"preferences": [(0, 1), (2,)]}, "pairs of positions"),
        ({}, "requires y"),
    ],
)
def test_bad_input(given, words):
    with pytest.raises(ml.InputError, match=words):
        Ranker().fit([[1], [2], [3]], **given)


def test_the_commands_name_the_lists(mlrules, tmp_path):
    (tmp_path / "t.csv").write_text("Q No,size,g\na,1,0\nb,4,2\na,3,1\nb,2,0\nb,3,1\n")
    learn = "learn", "t.csv", "--target=g", "--method=ranker", "-o", "m.npz"
    assert "one list" in mlrules(*learn).stderr
    assert "one list" not in mlrules(*learn, "--set=query=Q No").stderr
    lines = mlrules("decide", "m.npz", "t.csv").stdout.splitlines()
    head, *rows = (line.split(",") for line in lines)
    assert head == ["row", "Q No", "score", "rank"]
    assert [q + rank for _, q, _, rank in rows] == ["a2", "b1", "a1", "b3", "b2"]
