"""`Competitive` and `SOM`, against naive loops."""

import subprocess
import sys

import numpy as np
import pytest

import mlrules as ml
from mlrules.neural.nearest import compete, nearest

RNG = np.random.default_rng(0)
CENTRES = np.array([[0, 0], [10, 0], [0, 10], [10, 10]])
GROUPS = np.repeat(range(4), 30)
BLOBS = CENTRES[GROUPS] + RNG.normal(size=(120, 2)) / 2
WIDE = RNG.normal(size=(60, 12)) * np.arange(12, 0, -1)


def gaps(rows, weights):
    return np.linalg.norm(rows[:, np.newaxis] - weights.reshape(-1, rows.shape[1]), axis=2)


def bell(shape, winner, radius):
    apart = np.abs(np.indices(shape).reshape(2, -1).T - np.unravel_index(winner, shape))
    weights = np.exp(-(apart**2).sum(axis=1) / (2 * radius**2)) * (apart.max(axis=1) <= 3 * radius)
    return weights.reshape(*shape, 1)


def online(grid, rows, rates, radii):
    for row, rate, radius in zip(rows, rates, radii, strict=True):
        winner = gaps(row[np.newaxis], grid).argmin()
        grid = grid + rate * bell(grid.shape[:2], winner, radius) * (row - grid)
    return grid


def flat(rows, shape):
    """The start of a map, which steps of nearly 0 leave as it is."""
    return (
        ml.SOM(shape, mode="online", epochs=1, learning_rate=1e-200, scaling=None)
        .fit(rows)
        .weights_
    )


@pytest.mark.parametrize("offset", [0, 1e8])
def test_nearest_units(offset):
    rows, weights = RNG.normal(size=(700, 5)) + offset, RNG.normal(size=(400, 5)) + offset
    assert (gaps(rows, weights).argsort(axis=1)[:, :2] == nearest(rows, weights, 2).T).all()


@pytest.mark.parametrize("steps", [0, 1e9], ids=["plain", "compiled"])
@pytest.mark.parametrize("rows", [BLOBS, WIDE], ids=["narrow", "wide"])
def test_the_loop_equals_a_naive_one(rows, steps):
    grid, order = RNG.normal(size=(4, 7, rows.shape[1])), RNG.integers(len(rows), size=150)
    rates, radii = np.linspace(0.5, 0.1, 150), np.linspace(3, 0.2, 150)
    expected = online(grid, rows[order], rates, radii)
    compete.sized(steps)(grid, rows, order, rates, radii, np.zeros(len(rows), np.intp))
    np.testing.assert_allclose(grid, expected, atol=1e-9)


def test_online_map_equals_a_naive_loop():
    generator = np.random.default_rng(3)
    rows = np.vstack([generator.permutation(WIDE) for _ in range(2)])
    rates, radii = np.geomspace(0.5, 0.05, 120), np.geomspace(2, 0.5, 120)
    som = ml.SOM(
        (4, 6), mode="online", epochs=2, radius=2, final_radius=0.5, scaling=None, random_state=3
    ).fit(WIDE)
    np.testing.assert_allclose(som.weights_, online(flat(WIDE, (4, 6)), rows, rates, radii))


def test_batch_map_equals_a_naive_loop():
    grid = flat(WIDE, (4, 6))
    for radius in np.geomspace(2.1, 0.8, 4):
        pulls = np.array([bell((4, 6), each, radius) for each in gaps(WIDE, grid).argmin(axis=1)])
        grid = (pulls * WIDE[:, None, None]).sum(axis=0) / pulls.sum(axis=0)
    som = ml.SOM((4, 6), epochs=4, radius=2.1, final_radius=0.8, scaling=None).fit(WIDE)
    np.testing.assert_allclose(som.weights_, grid)


def test_measures_of_a_map():
    som = ml.SOM((4, 6), final_radius=0.4, scaling=None).fit(WIDE)
    grid, apart = som.weights_, gaps(WIDE, som.weights_)
    places = np.stack(np.unravel_index(apart.argsort(axis=1)[:, :2], (4, 6)), axis=2)
    assert (som.transform(WIDE) == places[:, 0]).all()
    assert -som.score(WIDE) == som.quantization_error(WIDE) == pytest.approx(apart.min(1).mean())
    is_torn = np.linalg.norm(places[:, 0] - places[:, 1], axis=1) > 1.5
    assert som.topographic_error(WIDE) == is_torn.mean() > 0
    beside = np.linalg.norm(grid[[0, 0, 1], [1, 3, 2]] - grid[0, 2], axis=1)
    assert som.u_matrix()[0, 2] == pytest.approx(beside.mean())


@pytest.mark.parametrize("mode", ["batch", "online"])
@pytest.mark.parametrize("columns", [1, 600])
def test_a_chain_orders_itself(mode, columns):
    rows = np.outer(np.linspace(0, 50, 80), np.ones(columns))
    steps = np.diff(ml.SOM((1, 8), mode=mode, random_state=0).fit(rows).centres_[0, :, 0])
    assert (steps > 0).all() or (steps < 0).all()


def test_only_the_winner_learns():
    learner = ml.Competitive(
        2, learning_rate=0.5, epochs=1, weights=[[0, 0], [4, 4]], scaling=None, shuffle=False
    ).fit([[2, 0], [4, 6]])
    np.testing.assert_allclose(learner.weights_, [[1, 0], [4, 4.01]])


def test_units_find_the_clusters():
    learner = ml.Competitive(4, random_state=0).fit(BLOBS)
    assert gaps(CENTRES, learner.centres_).min(axis=1).max() < 0.4
    assert learner.counts_.tolist() == [30] * 4
    assert (learner.transform(BLOBS).argmin(axis=1) == learner.predict(BLOBS)).all()


@pytest.mark.parametrize("epochs", [1, 5])
def test_no_unit_stays_dead(epochs):
    start = np.full((30, 2), 1000.0)
    assert ml.Competitive(weights=start, epochs=epochs).fit(BLOBS).counts_.min() > 0
    assert (start == 1000).all()


def test_too_few_different_rows():
    with pytest.warns(UserWarning, match="2 win none"):
        ml.Competitive(4).fit([[0], [5], [0], [5]])


@pytest.mark.parametrize("kind", [ml.Competitive, ml.SOM])
def test_labels_name_the_units(kind, tmp_path):
    table = {"x": BLOBS[:, 0], "y": [None, *BLOBS[1:, 1]], "group": [f"g{n}" for n in GROUPS]}
    learner = kind(random_state=0).fit(table, "group")
    assert learner.score(table, "group") > 0.98
    assert learner.predict({"x": [10], "y": [0]}).tolist() == ["g1"]
    learner.plot(table, path=tmp_path / "plot.svg")
    assert "g3" in (tmp_path / "plot.svg").read_text()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [[[1.0]], [[3, 3, 3]], WIDE[:9]], ids=["cell", "row", "wide"])
@pytest.mark.parametrize("learner", [ml.Competitive(), ml.SOM((1, 1)), ml.SOM(mode="online")])
def test_little_data(learner, rows):
    assert np.isfinite(learner.fit(rows).transform(rows)).all()
    assert learner.plot().axes


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        (ml.SOM(5), "shape"),
        (ml.SOM((0, 2)), "shape"),
        (ml.SOM(learning_rate=2), "at most 1"),
        (ml.SOM(scaling=None), "too large"),
        (ml.Competitive(3, weights=[[0]]), "each of the 3 units"),
    ],
)
def test_refusals(learner, words):
    with pytest.raises(ml.InputError, match=words):
        learner.fit([[0], [1e150]])


def test_small_work_needs_no_compiler():
    fits = "[k().fit([[0, 1], [1, 0], [2, 2]]) for k in (ml.Hebbian, ml.Competitive, ml.SOM)]"
    code = f"import sys, mlrules as ml; {fits}; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
