"""`DecisionTree`, against the textbook's trees, a naive search and its own rules."""

import sys
from itertools import product
from math import log

import numpy as np
import pytest

import mlrules as ml
from mlrules.fitting import kernels
from mlrules.fitting.column import Column
from mlrules.render.trees import tree_dot, tree_text
from mlrules.statistical.conditions import Condition
from mlrules.statistical.trees import rules as tree_rules
from mlrules.statistical.trees.learner import DecisionTree
from mlrules.statistical.trees.nodes import Branch, Tree

DAYS = """sunny hot high weak no, sunny hot high strong no, overcast hot high weak yes,
rain mild high weak yes, rain cool normal weak yes, rain cool normal strong no,
overcast cool normal strong yes, sunny mild high weak no, sunny cool normal weak yes,
rain mild normal weak yes, sunny mild normal strong yes, overcast mild high strong yes,
overcast hot normal weak yes, rain mild high strong no"""
NAMES = ["outlook", "temperature", "humidity", "wind", "play"]
WEATHER = [dict(zip(NAMES, day.split(), strict=True)) for day in DAYS.split(",")]
ID3 = {"criterion": "gain", "prune": False, "group_values": False}
CELLS = {
    "size": [1, 2, 3, 4, 5, None],
    "colour": ["red", "green", "blue", "grey", None],
    "shape": ["box", "ball", "cone"],
}


@pytest.fixture(autouse=True)
def _uncompiled(monkeypatch):
    monkeypatch.setattr(kernels, "WORTH_COMPILING", float("inf"))


def drawn(tree):
    return str(tree).replace(" *", "").splitlines()[:-1]


def random_table(seed, size=90):
    """Labels follow a random concept, with some noise."""
    random = np.random.default_rng(seed)
    places = [random.integers(len(cells), size=size) for cells in CELLS.values()]
    concept = random.integers(3, size=(3, 5, 2))[places[0] // 2, places[1], places[2] // 2]
    labels = np.where(random.random(size) < 0.1, random.integers(3, size=size), concept)
    columns = zip(CELLS.items(), places, strict=True)
    return {name: [cells[i] for i in chosen] for (name, cells), chosen in columns}, labels


def every_row():
    more = [CELLS["size"] + [-7, 2.5, 99], CELLS["colour"] + ["pink"], CELLS["shape"] + ["x", None]]
    return [dict(zip(CELLS, cells, strict=True)) for cells in product(*more)]


def first_match(rules, row):
    def holds(test):
        if (cell := row[test.column]) is None:
            return test.if_missing
        is_in = cell in test.values if test.kind == "text" else test.low < cell <= test.high
        return is_in != test.is_negated

    return next(rule for rule in rules if all(map(holds, rule.conditions)))


@pytest.mark.parametrize("settings", [{}, ID3])
def test_quinlans_weather_tree(settings):
    tree = DecisionTree(**settings).fit(WEATHER, "play")
    assert drawn(tree) == [
        "outlook is overcast: yes (4 of 4)",
        "outlook is rain",
        "|   wind is strong: no (2 of 2)",
        "|   wind is weak: yes (3 of 3)",
        "outlook is sunny",
        "|   humidity is high: no (3 of 3)",
        "|   humidity is normal: yes (2 of 2)",
    ]
    assert (tree.n_leaves_, tree.depth_, len(tree.decision_list_)) == (5, 2, 3)
    bits = np.array([0.247, 0, 0.971 * 5 / 14, 0.971 * 5 / 14])
    assert tree.feature_importances_ == pytest.approx(bits / 0.940, abs=1e-3)


def test_contact_lenses():
    names = ["age", "prescription", "astigmatic", "tears"]
    values = [("young", "middle", "old"), ("myope", "hyper"), ("never", "some"), ("few", "normal")]
    X = [dict(zip(names, row, strict=True)) for row in product(*values)]
    y = [{"-": "no", "s": "soft", "h": "hard"}[letter] for letter in "-s-h-s-h-s-h-s-----h-s--"]
    assert drawn(DecisionTree().fit(X, y)) == [
        "tears is few: no (12 of 12)",
        "tears is normal",
        "|   astigmatic is never: soft (5 of 6)",
        "|   astigmatic is some",
        "|   |   prescription is hyper: no (2 of 3)",
        "|   |   prescription is myope: hard (3 of 3)",
    ]
    unpruned = DecisionTree(**ID3).fit(X, y)
    assert (unpruned.n_leaves_, unpruned.score(X, y)) == (9, 1)


@pytest.mark.parametrize("seed", range(4))
def test_a_stump_is_the_best_of_all_thresholds_and_places_for_empty_cells(seed):
    def entropy(*parts):
        return sum(n * log(len(part) / n) for part in parts for n in np.bincount(part) if n)

    X, y = random_table(seed)
    x = np.array(X["size"], float)
    sides = [(x <= cut) | (np.isnan(x) & is_left) for cut in range(6) for is_left in (False, True)]
    tree = DecisionTree(max_depth=1, **ID3).fit(x[:, None], y).tree_
    least = min(entropy(y[side], y[~side]) for side in sides)
    assert tree.gains()["x1"] == pytest.approx(entropy(y) - least)


@pytest.mark.parametrize("widened", [0, 1000])
@pytest.mark.parametrize(
    ("seed", "settings"),
    [*enumerate([{}, {}, ID3, {"prune": False}, {"group_values": False, "min_samples_leaf": 9}])],
)
def test_the_rules_are_the_tree_on_every_possible_row(seed, settings, widened, monkeypatch):
    monkeypatch.setattr(tree_rules, "MAX_WIDENED", widened)
    X, y = random_table(seed, 210 if seed % 2 else 90)
    tree, rows = DecisionTree(**settings).fit(X, y), every_row()
    rules = tree.decision_list_
    assert [first_match(rules, row).label for row in rows] == tree.predict(rows).tolist()
    assert (tree.predict_proba(rows).argmax(axis=1) == tree.predict(rows)).all()
    used = [
        first_match(rules, dict(zip(X, row, strict=True))) for row in zip(*X.values(), strict=True)
    ]
    assert [rule.support for rule in rules] == [used.count(rule) for rule in rules]
    assert tree.tree_.counts.sum(axis=1).min() >= settings.get("min_samples_leaf", 1)


def test_decide_agrees_with_predict():
    tree, rows = DecisionTree(prune=False).fit(*random_table(7, 60)), every_row()
    decisions = ml.decide(ml.parse(str(tree.rules_)), rows)
    assert [*decisions["label"]] == tree.predict(rows).tolist()


def test_a_disjunction_becomes_its_own_terms():
    X = np.array([*product((0, 1), repeat=5)] * 4)
    tree = DecisionTree().fit(X, X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3])
    terms = {frozenset(test.column for test in rule.conditions) for rule in tree.decision_list_}
    assert terms == {frozenset({"x1", "x2"}), frozenset({"x3", "x4"}), frozenset()}


def test_parity_is_learned_and_noise_is_not():
    X = np.array([*product((0, 1), repeat=4)] * 12)
    assert DecisionTree().fit(X, X.sum(axis=1) % 2).n_leaves_ == 16
    random = np.random.default_rng(0)
    assert DecisionTree().fit(random.integers(20, size=(400, 3)), np.arange(400) % 2).n_leaves_ < 5


@pytest.mark.parametrize("seed", range(2))
def test_tests_that_only_happened_to_come_first_are_pruned_away(seed):
    X = np.random.default_rng(seed).integers(2, size=(200, 6))
    tree = DecisionTree().fit(X, X[:, 4] ^ X[:, 5])
    assert tree.n_leaves_ == 4
    assert tree.tree_.counts[tree.tree_.leaves()].sum() == 200


def test_class_weight_moves_the_verdict():
    X, y = {"sign": ["on"] * 40 + ["off"] * 60}, [1] * 10 + [0] * 90
    assert DecisionTree().fit(X, y).n_leaves_ == 1
    for weights in ("balanced", {1: 9}):
        assert (
            DecisionTree(class_weight=weights).fit(X, y).predict(X).tolist() == [1] * 40 + [0] * 60
        )
    assert set(DecisionTree(class_weight={0: 0}).fit(X, y).predict(X)) == {1}


@pytest.mark.parametrize("seed", range(2))
def test_heavy_rows_are_no_more_evidence_than_light_ones(seed):
    random = np.random.default_rng(seed)
    X, luck = random.integers(8, size=(800, 4)), random.random(800)
    tree = DecisionTree(class_weight="balanced")
    assert tree.fit(X, luck < 0.03).n_leaves_ == 1
    tree.fit(X, luck < np.where(X[:, 0] > 5, 0.3, 0.02))
    assert tree.score(X, X[:, 0] > 5) > 0.9


def test_growth_does_not_give_up_on_a_parity_among_other_columns():
    X = np.random.default_rng(1).integers(2, size=(1024, 10))
    assert DecisionTree().fit(X, X[:, 6:].sum(axis=1) % 2).n_leaves_ == 16


def test_a_tree_deeper_than_the_stack():
    depth, branches = sys.getrecursionlimit() + 10, []
    for level in range(depth):
        test = Condition(f"x{level}", "number", high=0)
        branches += [Branch(2 * level, test, test), Branch(2 * level, ~test, ~test)]
    tree = Tree(branches, np.array([[1, 0]] * 2 * depth + [[0, 1]]), np.ones(2))
    columns = {f"x{level}": Column("number", np.ones(1)) for level in range(depth)}
    assert [leaf for leaf, _ in tree.route(columns, 1)] == [2 * depth]
    assert [len(rule.conditions) for rule in tree_rules.rules_of(tree).rules] == [depth, 0]
    dot, text = tree_dot(tree.outline(), "ab"), tree_text(tree.outline(), "ab")
    assert dot.count("->") == text.count("\n") + 1 == 2 * depth


def test_pictures_keep_text_as_text(tmp_path):
    tree = DecisionTree().fit({"mark": ['a"];', "$\\b$"] * 5}, ["<i>", "plain"] * 5)
    assert 'mark is a\\"];' in tree.to_dot()
    figure = tree.plot(path=tmp_path / "tree.svg")
    assert "mark is $\\b$: plain (5 of 5)" in [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize(
    "settings", [{"criterion": "gini"}, {"prune_confidence": 1}, {"max_depth": 0}]
)
def test_bad_settings(settings):
    with pytest.raises(ml.InputError, match=f"{next(iter(settings))} must be"):
        DecisionTree(**settings).fit(WEATHER, "play")
