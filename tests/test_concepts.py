import zipfile
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import mlrules as ml
from mlrules.statistical.concepts import learner as concepts

NAIVE = {"shuffle": False}


def animals(count=45, seed=0, holes=0.0):
    """Three kinds, sorted by kind."""
    generator = np.random.default_rng(seed)
    kinds = np.arange(count) * 3 // count
    X = pd.DataFrame(
        {
            "Body Cover": np.array(["hair", "feathers", "scales"])[kinds],
            "moves": np.array(["walks", "flies", "swims"])[kinds],
            "colour": generator.choice(["red", "grey"], count),
            "weight": np.array([30, 10, 20])[kinds] + generator.normal(size=count),
        }
    )
    return X.mask(generator.random(X.shape) < holes), np.array(["mammal", "bird", "fish"])[kinds]


class Naive:
    """The textbook's COBWEB. A concept is its rows and its children, and all is recounted."""

    def __init__(self, X):
        self.rows = [{k: v for k, v in row.items() if v == v} for row in X.to_dict("records")]
        self.noise = {name: X[name].var(ddof=0) / 4 for name in X if X[name].dtype == float}
        self.operators, self.root = Counter(), ([self.rows[0]], [])
        for row in self.rows[1:]:
            self.root = self.insert(self.root, row)

    def guesses(self, rows):
        total = 0
        for name in {name for row in rows for name in row}:
            cells = [row[name] for row in rows if name in row]
            if name in self.noise:
                sharpness = (1 + np.var(cells) / self.noise[name]) ** -0.5
                total += (len(cells) / len(rows)) ** 2 * sharpness
            else:
                total += sum((count / len(rows)) ** 2 for count in Counter(cells).values())
        return total

    def utility(self, parts):
        rows = [row for part in parts for row in part]
        within = sum(len(part) / len(rows) * self.guesses(part) for part in parts)
        return round((within - self.guesses(rows)) / len(parts), 10)

    def hosted(self, children, host, row):
        return self.utility([c[0] + [row] * (c is host) for c in children])

    def insert(self, concept, row):
        rows, children = concept
        if not children:
            return [*rows, row], [] if row == rows[0] else [concept, ([row], [])]
        best, second, *_ = sorted(children, key=lambda child: -self.hosted(children, child, row))
        new, both = ([], []), (best[0] + second[0], [best, second])
        options = {"add": (children, best), "new": ([*children, new], new)}
        if len(children) > 2:
            options["merge"] = [both if c is best else c for c in children if c is not second], both
        if best[1]:
            split = [c for c in children if c is not best] + best[1]
            options["split"] = split, max(split, key=lambda child: self.hosted(split, child, row))
        name = max(options, key=lambda name: self.hosted(*options[name], row))
        self.operators[name] += 1
        children, host = options[name]
        if name == "split":
            return self.insert((rows, children), row)
        grown = ([row], []) if host is new else self.insert(host, row)
        return [*rows, row], [grown if child is host else child for child in children]


def shape(concept):
    return len(concept[0]), [*map(shape, concept[1])]


def shape_of(model, concept=0):
    children = np.flatnonzero(model.tree_.parents == concept)
    return model.tree_.totals[concept, 0], [shape_of(model, child) for child in children]


def test_the_tree_and_its_utility_are_the_textbook_ones():
    operators = Counter()
    for seed, columns in product(range(3), (3, 4)):
        X = animals(22, seed, holes=0.25)[0].iloc[:, :columns].sample(frac=1, random_state=seed)
        naive, model = Naive(X), ml.ConceptClustering(**NAIVE).fit(X)
        assert shape_of(model) == shape(naive.root)
        parts = [child[0] for child in naive.root[1]]
        assert model.category_utility_ == pytest.approx(naive.utility(parts))
        operators += naive.operators
    assert operators.keys() == {"add", "new", "merge", "split"}


@pytest.fixture(scope="module")
def model():
    return ml.ConceptClustering().fit(animals()[0])


def test_sorted_rows_give_their_kinds(model):
    X, y = animals()
    assert adjusted_rand_score(y, model.labels_) == 1
    assert (model.predict(X) == model.labels_).all()
    assert model.score(X) > 0


@pytest.mark.parametrize("count", [1, 2, 5])
def test_wanted_clusters(count):
    assert set(ml.ConceptClustering(count).fit_predict(animals(24)[0])) == set(range(count))


@pytest.mark.parametrize(("unit", "origin"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_do_not_matter(unit, origin):
    X = animals(20)[0]
    other = X.assign(weight=X.weight * unit + origin)
    first, second = (ml.ConceptClustering(**NAIVE).fit(each) for each in (X, other))
    assert shape_of(first) == shape_of(second)


def test_labels_name_concepts_but_do_not_change_them(model):
    X, y = animals()
    named = ml.ConceptClustering().fit(X.assign(kind=y), "kind")
    assert shape_of(named) == shape_of(model)
    assert named.score(*animals(seed=1)) == 1
    assert (named.predict_cluster(X) == model.labels_).all()
    assert "100% bird" in named.to_text()


def test_batches_grow_the_same_tree_across_a_save(tmp_path):
    X = animals(30, holes=0.1)[0].drop(columns="weight")
    ml.ConceptClustering(**NAIVE).partial_fit(X[:8]).save(tmp_path / "model")
    resumed = ml.load_model(tmp_path / "model").partial_fit(X[8:19]).partial_fit(X[19:])
    assert shape_of(resumed) == shape_of(ml.ConceptClustering(**NAIVE).fit(X))
    assert sum(rule.support for rule in resumed.decision_list_) == 30


def test_a_stream_may_bring_new_labels_and_a_column_s_first_value():
    model = ml.ConceptClustering().partial_fit([{"cover": "hair", "size": None}], ["mammal"])
    model.partial_fit([{"cover": "scales", "size": 2}], ["fish"])
    model.partial_fit([{"cover": "hair"}], ["mammal"])
    with pytest.raises(ml.InputError, match="every batch"):
        model.partial_fit([{"cover": "hair"}])
    assert model.tree_.totals[0, 0] == 3
    assert [*model.predict([{"cover": "scales"}, {"cover": "hair"}])] == ["fish", "mammal"]
    assert model.predict_column([{"cover": "scales"}], "size") == [2]


def test_the_hierarchy_and_the_stand_ins_are_bounded(monkeypatch):
    monkeypatch.setattr(concepts, "STAND_INS", 20)
    X, y = animals(150)
    model = ml.ConceptClustering(max_concepts=50, **NAIVE)
    for batch in np.random.default_rng(0).permutation(150).reshape(2, -1):
        model.partial_fit(X.iloc[batch], y[batch])
    assert len(model.tree_.parents) <= 50
    assert (model.tree_.totals[0, 0], model.votes_[0].sum(), model.score(X, y)) == (150, 95, 1)


def test_empty_cells_are_predicted(model):
    truth, holed = animals(seed=1)[0], animals(seed=1, holes=0.15)[0]
    others = truth.drop(columns="Body Cover")
    assert (model.predict_column(others, "Body Cover") == truth["Body Cover"]).all()
    filled = model.complete(holed)
    assert filled.notna().all(axis=None)
    assert ((filled == holed) | holed.isna()).all(axis=None)
    assert (filled.moves == truth.moves).all()
    assert (filled.weight - truth.weight).abs().max() < 4
    assert model.complete([{"moves": "swims"}])["body_cover"] == ["scales"]


def test_an_array_is_completed():
    model = ml.ConceptClustering().fit([[0, 0], [1, 1], [9, 90], [10, 91]] * 5)
    assert model.complete([[9, np.nan]]) == pytest.approx(np.array([[9, 90]]), abs=6)


def test_rules_cite_what_decide_gives():
    X = animals(holes=0.3)[0]
    model = ml.ConceptClustering(5).fit(X)
    decided = np.array(ml.decide(ml.parse(str(model.rules_)), X).to_pandas()["cluster"], int)
    for cluster in range(5):
        rules = [rule for rule in model.decision_list_ if rule.label == cluster]
        assert sum(rule.support for rule in rules) == (decided == cluster).sum()
        assert sum(r.correct for r in rules) == (model.labels_[decided == cluster] == cluster).sum()


def test_words(model):
    why = model.explain({"Body Cover": "scales", "moves": "swims", "colour": "blue"})
    assert why.cluster == model.labels_[-1]
    assert [reason.column for reason in why.reasons] == ["body_cover", "moves"]
    assert "for: moves is swims (100% here, 0% there)" in str(why)
    assert "15 rows: body_cover scales 100%, moves swims 100%" in model.report_
    assert len(model.to_text(99).splitlines()) == len(model.tree_.parents)


def test_bad_input(model, monkeypatch):
    X = animals(6)[0]
    with pytest.raises(ml.InputError, match="clusters must be"):
        ml.ConceptClustering(0).fit(X)
    with pytest.raises(ml.InputError, match="only empty"):
        ml.ConceptClustering().fit(np.full((3, 2), np.nan))
    with pytest.raises(ml.InputError, match="weight"):
        model.predict_column(X, "wieght")
    with pytest.raises(ml.InputError, match="one row"):
        model.explain(X)
    with pytest.warns(UserWarning, match="too few rows differ"):
        ml.ConceptClustering(3).fit([[1, 2]] * 4)
    monkeypatch.setattr(concepts, "MAX_TOTALS", 10)
    with pytest.raises(ml.LimitError, match="max_concepts"):
        ml.ConceptClustering().fit(X)


def test_a_model_file_keeps_no_sample_of_the_rows(tmp_path):
    X, y = animals()
    ml.ConceptClustering().fit(X, y).save(tmp_path / "model")
    with np.load(tmp_path / "model") as file, zipfile.ZipFile(tmp_path / "model") as archive:
        arrays = [file[name] for name in archive.namelist() if name.endswith(".npy")]
    assert not any(np.isin(X.weight, each).any() for each in arrays if each.dtype.kind == "f")
    assert sum(each.shape == y.shape for each in arrays) == 1  # the clusters
    resumed = ml.load_model(tmp_path / "model").partial_fit(X[:1], y[:1])
    assert resumed.score(X, y) == 1
    assert adjusted_rand_score(y, ml.decide(resumed.rules_, X).to_list()) == 1


def test_with_labels_the_rules_give_clusters_and_the_report_says_so(model):
    X, y = animals()
    named = ml.ConceptClustering().fit(X, y)
    assert ml.decide(named.rules_, X).to_list() == [*named.predict_cluster(X)]
    assert "predict gives labels" in named.report_
    assert "predict gives labels" not in model.report_


def test_whole_quantities_are_not_labels():
    assert ml.ConceptClustering().fit(animals(30)[0], np.arange(30) ** 2).classes_ is None


def test_any_row_gets_a_cluster_from_the_rules(model):
    row = {"Body Cover": ["bark"], "moves": ["never"], "colour": ["green"], "weight": [None]}
    assert ml.decide(model.rules_, row).to_list() == [0]
