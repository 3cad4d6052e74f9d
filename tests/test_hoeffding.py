import pickle
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import mlrules as ml
from mlrules.statistical.streams.splits import best_splits
from mlrules.statistical.trees.nodes import entropy


def orders(size, seed=0):
    """With empty cells, an identifier, and a column, a category and a class that come late."""
    random, rows, labels = np.random.default_rng(seed), [], []
    for n in range(size):
        town = str(random.choice(["Oslo", "oslo", "Rome", "Lima", "Pune"][: 4 + (n > 700)]))
        price = round(random.random() * 100, 1) if random.random() < 0.9 else None
        rush = bool(random.random() < 0.3) if n > 300 else None
        rows.append({"Order ID": n, "Town": town, "Price": price, "Rush": rush})
        is_dear = price is None or price > (30 if town == "Rome" else 70)
        labels.append("air" if town == "Pune" else "van" if is_dear != bool(rush) else "post")
    return rows, labels


def fed(rows, labels, ends, table=list, tree=None):
    tree = tree or ml.HoeffdingTree()
    for start, end in pairwise([0, *ends, len(rows)]):
        tree.partial_fit(table(rows[start:end]), labels[start:end])
    return tree


@pytest.fixture(scope="module")
def stream():
    return orders(3200)


@pytest.fixture(scope="module")
def tree(stream):
    return fed(*stream, [])


def test_it_learns_what_comes_late(tree):
    assert tree.score(*orders(1500, seed=1)) > 0.95
    assert tree.classes_.tolist() == ["air", "post", "van"]
    assert tree.left_out_ == ("order_id",)
    assert tree.n_samples_seen_ == 3200


def test_batches_do_not_matter(stream, tree):
    single = ml.HoeffdingTree()
    for row, label in zip(*stream, strict=True):
        single.partial_fit({k: v for k, v in row.items() if v is not None}, label)
    for other in (single, fed(*stream, [1, 2, 290, 777, 3000], pd.DataFrame)):
        assert (str(other), str(other.rules_)) == (str(tree), str(tree.rules_))


def test_rules_and_both_ways_to_predict_agree(tree):
    rows = [
        {"Town": town, "Price": price, "Rush": rush}
        for town in ("OSLO", " rome", "Pune", "Kyiv", "?", None)
        for price in (None, -1, 30, 50.5, 70, 1e9)
        for rush in (None, True, False)
    ]
    labels = ml.decide(tree.rules_, rows).to_list()
    assert tree.predict(rows).tolist() == labels == [tree.predict(row)[0] for row in rows]
    assert tree.classes_[tree.predict_proba(rows).argmax(axis=1)].tolist() == labels


def test_rules_cite_the_latest_rows(stream, tree):
    assert tree.decision_list_ == tree.recounted(stream[0][-2000:], stream[1][-2000:])
    assert all("of the last 2,000" in clause.citation for clause in tree.rules_.clauses)


def test_learning_goes_on_after_saving(stream, tree, tmp_path):
    rows, labels = stream
    first = fed(rows[:1234], labels[:1234], [])
    first.save(tmp_path / "model")
    for copy in (ml.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(first))):
        assert str(fed(rows[1234:], labels[1234:], [1], tree=copy)) == str(tree)


def test_only_the_part_that_drifted_is_regrown():
    random = np.random.default_rng(0)
    X, noise = random.random((16_000, 4)), random.random(16_000) < 0.05
    old, new = (np.where(X[:, 0] > 0.5, 2, X[:, j] > 0.5) for j in (1, 2))
    tree = ml.HoeffdingTree().partial_fit(X[:12_000], np.where(noise, 0, old)[:12_000])
    assert tree.n_drifts_ == 0
    tree.partial_fit(X[12_000:], np.where(noise, 0, new)[12_000:])
    assert tree.n_drifts_ == 1
    assert tree.score(X, new) > 0.97
    assert tree.feature_importances_[1] == 0
    assert tree.tree_.counts[0].sum() > 8000


@pytest.mark.parametrize("kind", ["bits", "numbers", "categories"])
def test_exclusive_or(kind):
    U = np.random.default_rng(0).random((4000, 5))
    codes = (U * 10).astype(int)
    X = {"bits": codes // 5, "numbers": U, "categories": np.array([*"akbmcpdqer"])[codes]}[kind]
    y = (U[:, 1] > 0.5) ^ (U[:, 3] > 0.5)
    assert ml.HoeffdingTree().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.97


def test_a_misspelt_column_is_refused(tree):
    slip = {"Town": "Rome", "Pirce": 50}
    for rows in (slip, [{"Town": "Rome", "Price": 5}, slip]):
        with pytest.raises(ml.InputError, match="Pirce, but lacks price"):
            tree.predict(rows)
    for rows in (slip, pd.DataFrame([slip])):
        with pytest.raises(ml.InputError, match="Pirce, but lacks price"):
            tree.partial_fit(rows, ["van"])
    with pytest.warns(UserWarning, match="Cost is no known column, and price is taken as empty"):
        tree.predict({"Town": "Rome", "Cost": 50})


def test_forms_of_one_row_and_of_none():
    tree = ml.HoeffdingTree().partial_fit([], [])
    with pytest.raises(ml.InputError, match="label, or the column"):
        tree.partial_fit({"kilos": 3, "by": "van"}, "by")
    tree.partial_fit(pd.Series({"kilos": 3}), "van").partial_fit({"kilos": 1, "by": "post"}, "by")
    tree.partial_fit(pd.DataFrame({"kilos": []}), []).partial_fit(np.zeros((0, 1)), np.zeros(0))
    assert (tree.classes_.tolist(), tree.columns_) == (["post", "van"], ("kilos",))
    assert tree.n_samples_seen_ == 2
    assert len(tree.predict(pd.Series({"kilos": 3}))) == 1


def test_empty_text_and_joined_frames_are_read_as_dicts_are():
    rows = [{"zone": [None, "a", "b", "?"][n % 4], "kilos": n % 7} for n in range(400)]
    labels = ["van" if row["zone"] in (None, "?") else "post" for row in rows]
    trees = (
        fed(rows, labels, [20], table)
        for table in (list, lambda some: pd.concat(map(pd.DataFrame, (some[:6], some[6:]))))
    )
    assert len({*map(str, trees)}) == 1


def test_noise_grows_nothing_and_limits_hold():
    X = np.random.default_rng(0).random((10_000, 3))
    assert ml.HoeffdingTree().fit(X[:, :2], X[:, 2] > 0.5).n_leaves_ == 1
    assert ml.HoeffdingTree(max_leaves=5).fit(X, X[:, 0] > X[:, 1]).n_leaves_ == 5
    assert ml.HoeffdingTree(max_depth=2).fit(X, X[:, 0] > X[:, 1]).depth_ == 2


@pytest.mark.parametrize("seed", range(5))
def test_the_best_split_is_that_of_a_full_search(seed):
    counts = np.random.default_rng(seed).integers(1, 99, (2, 6)).astype(float)
    (split,) = best_splits(counts[:, None, None], np.array([True]), -99).values()

    def left(side):
        return entropy(counts[:, side].sum(axis=1)) + entropy(counts[:, ~side].sum(axis=1))

    sides = (np.array([bool(bits >> i & 1) for i in range(6)]) for bits in range(64))
    assert left(np.isin(np.arange(6), split.first)) == pytest.approx(min(map(left, sides)))


def test_numbers_may_turn_out_to_be_categories():
    tree = ml.HoeffdingTree().partial_fit({"doors": [2, 4] * 100}, ["a", "b"] * 100)
    tree.partial_fit({"doors": ["2", "4", "more"] * 300}, ["a", "b", "c"] * 300)
    assert tree.predict([{"doors": 2}, {"doors": "4"}, {"doors": "more"}]).tolist() == [*"abc"]


def test_dates_and_a_column_of_labels():
    rows = [{"day": date(2020, 1 + n % 12, 1), "warm": n % 12 > 5} for n in range(200)]
    tree = ml.HoeffdingTree().partial_fit(rows[:1], "warm").partial_fit(rows[1:], "warm")
    assert tree.score(rows, "warm") == 1
    assert tree.predict({"day": date(2020, 11, 5)}).tolist() == [True]


@pytest.mark.parametrize(
    ("row", "label", "words"),
    [
        ({"Price": "4O"}, "van", "4O"),
        ({"Price": float("inf")}, "van", "inf"),
        ({"Price": 4}, None, "missing"),
        ({"Price": 4}, 7, "mix"),
    ],
)
def test_a_bad_row_changes_nothing(tree, row, label, words):
    before = str(tree)
    with pytest.raises(ml.InputError, match=words):
        tree.partial_fit(row, label)
    assert (str(tree), tree.n_samples_seen_) == (before, 3200)


def test_late_classes_do_not_break_the_bound_on_memory(monkeypatch):
    monkeypatch.setattr("mlrules.statistical.streams.stream.MAX_COUNTS", 5000)
    X = np.random.default_rng(0).random((5000, 2))
    tree = ml.HoeffdingTree().partial_fit(X, (X[:, 0] > X[:, 1]).astype(int))
    assert tree.n_leaves_ > 10
    tree.partial_fit(X, (X[:, 0] * 6).astype(int))
    assert tree.stream_.histograms.size <= 5000
    assert tree.score(X, (X[:, 0] * 6).astype(int)) > 0.8
