"""Isomap and its graph, against scikit-learn and against all pairs of distances."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_swiss_roll
from sklearn.manifold import Isomap

import mlrules as ml
from mlrules.hybrid.neighbors import search

ROLL, ALONG = make_swiss_roll(800, random_state=0)


@pytest.mark.parametrize(
    ("size", "columns", "count", "apart"),
    [
        (300, 3, 5, 0),
        (301, 20, 5, 0),
        (700, 20, 25, 0),
        (7, 12, 9, 0),
        (300, 20, 5, 1e5),
        (400, 12, 1, 1e4),
        (901, 20, 3, 0),
    ],
)
def test_search_is_exact(size, columns, count, apart):
    points = np.random.default_rng(size).normal(size=(size, columns))
    points[::2] += apart
    found = search.search(points, points[:50], count)
    np.testing.assert_array_equal(found.indices, cdist(points[:50], points).argsort()[:, :count])


@pytest.mark.parametrize("far", [1e12, 1e40])
def test_an_outlier_does_not_blur_the_rest(far):
    points = np.random.default_rng(0).normal(size=(200, 12))
    rows = np.vstack([points[:20] + 0.5, np.full((1, 12), far)])
    for among in (points, np.vstack([rows[-1:], points])):
        found = search.search(among, rows, 3).indices[:-1]
        np.testing.assert_array_equal(found, cdist(rows[:-1], among).argsort()[:, :3])


def test_the_share_of_neighbours_found_is_told(monkeypatch):
    points = np.random.default_rng(0).normal(size=(1200, 30))
    exact = search.search(points, points, 8).indices[:, 1:]
    monkeypatch.setattr(search, "MOST_EXACT_PAIRS", 0)
    assert search.search(points, points, 8).recall >= 0.95
    monkeypatch.setattr(search, "_MOST_PROBED_PAIRS", 0)
    found = search.search(points, points, 8)
    share = (exact[..., None] == found.indices[:, None]).any(axis=2).mean()
    assert found.recall == pytest.approx(share, abs=0.03)
    assert f"about {found.recall:.0%} of the true" in ml.Isomap().fit(points).report_


def test_an_empty_row_is_warned_of():
    with pytest.warns(UserWarning, match="empty in 1 of the rows"):
        ml.Isomap().fit(ROLL[:30]).transform([[np.nan] * 3, [np.nan, 1, 2]])


def test_search_by_cells_finds_nearly_all(monkeypatch):
    generator = np.random.default_rng(0)
    points = generator.normal(size=(1500, 4)) @ generator.normal(size=(4, 30))
    exact = search.search(points, points, 6)
    monkeypatch.setattr(search, "MOST_EXACT_PAIRS", 0)
    assert np.mean(search.search(points, points, 6).indices == exact.indices) > 0.99


def test_with_every_landmark_it_is_classical_isomap():
    ours = ml.Isomap(neighbors=8, landmarks=200).fit(ROLL[:200])
    theirs = Isomap(n_neighbors=8).fit(ROLL[:200])
    np.testing.assert_allclose(abs(ours.embedding_), abs(theirs.embedding_), atol=1e-6)
    new = ROLL[200:230]
    np.testing.assert_allclose(abs(ours.transform(new)), abs(theirs.transform(new)), atol=1e-6)


def test_unrolls_the_roll():
    isomap = ml.Isomap().fit(ROLL)
    assert abs(np.corrcoef(isomap.embedding_[:, 0], ALONG)[0, 1]) > 0.98
    assert isomap.residual_variance_ < 0.01 < isomap.residual_variances_[0]
    np.testing.assert_allclose(isomap.predict(ROLL), isomap.embedding_, atol=1e-8)


def test_repeats_share_a_place():
    isomap = ml.Isomap().fit(np.repeat(ROLL[:100], 12, axis=0))
    np.testing.assert_allclose(isomap.embedding_[::12], ml.Isomap().fit_transform(ROLL[:100]))
    assert "1,100" in isomap.report_


def test_parts_are_joined_by_their_shortest_gaps():
    line = np.array([[start + step] for start in (0, 500, 100, 900, 130) for step in range(5)])
    with pytest.warns(UserWarning, match="5 parts"):
        embedding = ml.Isomap(neighbors=2).fit_transform(line)
    np.testing.assert_allclose(pdist(embedding), pdist(line), atol=1e-6)


def test_a_table_in_mixed_units_is_scaled():
    table = {"age": [20, 21, 22, 60, 61, 62], "pay": [1e4, 5e4, 9e4, 2e4, 6e4, 8e4]}
    assert (ml.Isomap().fit(table).encoding_.spread > 1).all()
    assert (ml.Isomap().fit(dict(zip("xyz", ROLL.T, strict=True))).encoding_.spread == 1).all()


@pytest.mark.parametrize(
    ("settings", "X", "words"),
    [
        ({}, [[1, 2]] * 5, "different rows"),
        ({"dimensions": 10**9}, ROLL, "cannot fill"),
        ({"landmarks": 2}, ROLL, "over 2 landmarks"),
        ({"landmarks": 6000}, np.arange(6000)[:, None], "5,000 landmarks"),
        ({"neighbors": 6000}, np.arange(6000)[:, None], "links"),
        ({}, ROLL * 1e100, "too large"),
    ],
)
def test_refusals(settings, X, words):
    with pytest.raises(ml.Error, match=words):
        ml.Isomap(**settings).fit(X)


def test_plot():
    isomap = ml.Isomap().fit(ROLL[:4], ["_a", "_a", "$b$", "$b$"])
    legend = isomap.plot().axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["$b$", "_a"]
    assert len(isomap.plot(ALONG[:4]).axes) == 3
