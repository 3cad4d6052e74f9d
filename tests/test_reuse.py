import numpy as np
import pytest
from sklearn.base import clone

import mlrules as ml

X = np.random.default_rng(0).normal(50, 10, (400, 20))
QUADRANTS, SIDES = (X[:, :2] > 50) @ [1, 2], np.where(X[:, 0] > X[:, 1], "left", "right")


@pytest.fixture(scope="module")
def source():
    return ml.MLP((16, 8), activation="tanh", epochs=40, batch_size=100).fit(X, QUADRANTS)


@pytest.mark.parametrize("frozen", [0, 1, 2])
def test_only_the_layers_above_the_frozen_ones_change(source, frozen):
    before = source.predict_proba(X)
    network = ml.MLP(source=source, frozen=frozen, epochs=50).fit(X[:30], SIDES[:30])
    kept = [*map(np.array_equal, network.weights_, source.weights_)]
    assert kept == [layer < frozen for layer in range(3)]
    assert (network.hidden_, network.encoding_) == ((16, 8), source.encoding_)
    assert network.score(X[:30], SIDES[:30]) > 0.8
    assert (source.predict_proba(X) == before).all()


def test_it_beats_learning_from_scratch(source):
    def accuracy(network):
        parts = np.arange(100).reshape(5, 20)
        return np.mean([network.fit(X[few], SIDES[few]).score(X, SIDES) for few in parts])

    reusing = ml.MLP(source=source, frozen=1, epochs=50)
    assert accuracy(reusing) > accuracy(ml.MLP((16, 8), epochs=50)) + 0.05


def test_the_source_survives_cloning_and_saving(source, tmp_path):
    network = ml.MLP(source=source, frozen=1, epochs=5).fit(X[:30], X[:30, 0])
    source.save(tmp_path / "old")
    network.save(tmp_path / "new")
    by_path = clone(network).set_params(source=tmp_path / "old")
    for copy in (clone(network), ml.load_model(tmp_path / "new"), by_path):
        np.testing.assert_allclose(copy.fit(X[:30], X[:30, 0]).predict(X), network.predict(X))


def test_bad_settings(source):
    for settings, words in [
        ({"frozen": 1}, "no layers to freeze"),
        ({"source": ml.MLP()}, "fitted MLP"),
        ({"source": source, "frozen": 3}, "frozen is 3"),
        ({"source": source, "weights": []}, "not both"),
        ({"source": source}, "expecting 20 features"),
    ]:
        with pytest.raises(ml.InputError, match=words):
            ml.MLP(**settings).fit(X[:, :3], SIDES)


def test_the_labels_cannot_be_an_input_of_the_source():
    rows = {"a": [0, 1, 0, 1], "b": [0, 0, 1, 1], "c": [0, 1, 1, 1]}
    with pytest.raises(ml.InputError, match="b is an input"):
        ml.MLP(source=ml.MLP(epochs=1).fit(rows, "c")).fit(rows, "b")
