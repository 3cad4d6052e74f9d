import numpy as np
import pandas as pd
import pytest

import mlrules as ml
from mlrules.neural.bags import MultiInstance
from mlrules.neural.bags_units import RadialUnits, bag_loss


def planted(count, seed, kinds=("odd", "plain")):
    """Each kind but the last has one instance that is far out on an axis of its own."""
    rng = np.random.default_rng(seed)
    bags = [rng.normal(size=(size, 4)) for size in rng.integers(3, 9, count)]
    indices, places = np.arange(count) % len(kinds), np.array([rng.integers(len(b)) for b in bags])
    for bag, index, place in zip(bags, indices, places, strict=True):
        bag[place, index] += 6 * (index < len(kinds) - 1)
    return bags, np.array(kinds)[indices], places


def table(bags, labels):
    frames = [
        pd.DataFrame(bag, columns=[*"abcd"]).assign(Lot=f"lot {n}", kind=label)
        for n, (bag, label) in enumerate(zip(bags, labels, strict=True))
    ]
    return pd.concat(frames, ignore_index=True)


@pytest.mark.parametrize("kinds", [("a", "z"), ("z", "a"), ("x", "y", "none")])
def test_the_witness_is_the_planted_instance(kinds):
    model = MultiInstance(units=60).fit(*planted(60, 0, kinds)[:2])
    bags, labels, places = planted(60, 1, kinds)
    assert model.score(bags, labels) > 0.92
    assert np.mean((model.witnesses(bags) == places)[labels != kinds[-1]]) > 0.9
    assert model.relevance_[0] > model.relevance_[3]
    witness = model.explain(bags)[0]
    assert witness.probability == pytest.approx(model.predict_proba(bags[:1]).max(), abs=1e-4)
    rest = model.predict_proba([np.delete(bags[0], witness.instance, 0)])[0]
    assert witness.without == pytest.approx(rest[model.classes_ == witness.label][0], abs=1e-4)


def test_a_table_and_lists_of_bags_agree():
    bags, labels, _ = planted(20, 0)
    rows, model = table(bags, labels), MultiInstance("lot", units=30)
    expected = model.fit(bags, labels).predict_proba(bags)
    frames = [pd.DataFrame(bag, columns=[*"abcd"]) for bag in bags]
    named = rows.assign(
        alias=rows.Lot + "!", part_id=rows.index % 7, name=rows.index.map("n{}".format)
    )
    for X, y in [
        (named, "kind"),
        (rows.drop(columns="kind"), labels),
        (rows.drop(columns="kind"), rows.kind),
        (frames, labels),
        ([frame.to_dict("records") for frame in frames], labels),
        ([bag.tolist() for bag in bags], labels),
    ]:
        np.testing.assert_allclose(model.fit(X, y).predict_proba(X), expected, atol=1e-3)
        assert model.score(X, y) == 1


def test_the_rows_of_a_bag_may_be_apart():
    rows = table(*planted(20, 0)[:2]).sample(frac=1, random_state=0)
    model = MultiInstance("Lot", units=30).fit(rows, "kind")
    assert [*model.predict_rows(rows)] == [*rows.kind]
    witnesses = model.explain(rows)
    assert [each.bag for each in witnesses] == [*rows.Lot.unique()]
    assert all(rows.a.iloc[each.row] > 3 for each in witnesses if each.label == "odd")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("side", [np.positive, np.abs])
def test_a_worse_defect_fails_too(seed, side):
    bags = np.random.default_rng(seed).normal(size=(60, 4, 2))
    model = MultiInstance(units=60).fit(bags, (side(bags[..., 0]) > 1.3).any(axis=1))
    new = np.zeros((6, 4, 2))
    new[:, 0, 0] = [0, 2, 3, 4, 1000, -1000]
    assert model.predict(new).tolist() == [False, True, True, True, True, side is np.abs]


def test_a_worse_defect_fails_too_among_many_inputs():
    bags, labels = np.random.default_rng(0).normal(size=(12, 2, 8)), np.arange(12) % 2
    bags[:, 0, 0] += 6 * labels
    model = MultiInstance().fit(bags, labels)
    bags[:, 0, 0] += 100 * labels
    assert model.score(bags, labels) == 1


def test_gradient_of_the_loss():
    scores, starts = np.random.default_rng(0).normal(size=(6, 3)), np.array([0, 1, 4])
    wanted, gradient = np.eye(3)[[2, 0, 0, 0, 1, 1]], scores.copy()
    loss = bag_loss(gradient, wanted, starts)
    nudged = [
        bag_loss(scores + 1e-7 * step, wanted, starts) for step in np.eye(18).reshape(-1, 6, 3)
    ]
    np.testing.assert_allclose((np.array(nudged) - loss) / 1e-7, gradient.ravel(), atol=1e-4)


def test_sensitivity_is_the_slope():
    rng = np.random.default_rng(0)
    units = RadialUnits(rng.normal(size=(5, 2)), np.array([0.2, 0.5]), trend=0.4)
    points, weights = rng.normal(size=(9, 2)), rng.normal(size=(5, 2))
    slopes = [
        np.linalg.norm(units.combined(points + d, weights) - units.combined(points - d, weights))
        for d in 0.01 * np.eye(2)
    ]
    found = units.sensitivity(points, weights)
    assert found[0] / found[1] == pytest.approx(slopes[0] / slopes[1], rel=0.01)


@pytest.mark.parametrize(
    ("settings", "X", "y", "words"),
    [
        ({}, [[[1]], []], [0, 1], "bag 1 must have"),
        ({}, [[[1]], [[1, 2]]], [0, 1], "bag 1 has 2 columns"),
        ({}, [[[1], [2]], [[3]]], [0, 0, 1], "2 bags of 3 rows"),
        ({}, [[[1]], [[3]]], "y", "list of labels"),
        ({}, {"b": [1, 2], "x": [1, 2]}, [0, 1], "set bag"),
        ({"bag": "c"}, {"b": [1, 2], "x": [1, 2]}, [0, 1], "no column c"),
        ({"bag": "b"}, {"b": [1, None], "x": [1, 2]}, [0, 1], "row 2: b is empty"),
        ({"bag": "b"}, {"b": [1, 1, 2], "x": [1, 2, 3]}, [0, 1, 1], "bag 1 is labelled both"),
        ({"units": 6000}, np.zeros((2, 3000, 1)), [0, 1], "lower units"),
    ],
)
def test_bad_input(settings, X, y, words):
    with pytest.raises(ml.Error, match=words):
        MultiInstance(**settings).fit(X, y)


def test_decide_gives_each_row_its_bags_label_or_its_error(mlrules, tmp_path):
    rows = ["a,0,no", "a,1,no", "b,1,no", "b,0,no", "c,0,yes", "c,9,yes", "d,8,yes", "d,1,yes"]
    (tmp_path / "t.csv").write_text("\n".join(["lot,size,bad", *rows]))
    (tmp_path / "new.csv").write_text("lot,size\np,0\nq,1\np,9\nr,big\nr,0\n")
    mlrules("learn", "t.csv", "--target=bad", "--method=bags", "--set=bag=lot", "-o", "m.npz")
    done = mlrules("decide", "m.npz", "new.csv")
    decided = "row,lot,bad,witness 1,p,yes,false 2,q,no,true 3,p,yes,true"
    assert done.stdout.split() == [*decided.split(), "4,r,error,error", "5,r,error,error"]
