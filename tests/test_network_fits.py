"""What holds for the fit of every network: labels, given weights, settings and failure."""

import numpy as np
import pytest

import mlrules as ml
from mlrules.fitting.labels import are_quantities

KINDS = [ml.Perceptron, ml.MLP, ml.Hebbian, ml.Competitive, ml.SOM, ml.Hopfield, ml.Boltzmann]
X, Y = np.repeat([[10.0, 20], [20, 10]], 4, axis=0), np.repeat([0, 1], 4)
pytestmark = pytest.mark.filterwarnings("ignore:too few rows")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("column", [Y[:, None], Y[:, None].tolist()])
def test_labels_may_be_a_column(kind, column):
    assert kind().fit(X, column).score(X, column) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_failed_fit_changes_nothing(kind):
    network = kind()
    with pytest.raises(ml.InputError):
        network.fit(X, Y[1:])
    with pytest.raises(ml.NotFittedError):
        network.predict(X)
    with pytest.raises(ml.InputError):
        network.fit(X, Y).fit(X[:, :1], Y[1:])
    assert network.score(X, Y) == 1


def test_given_weights_are_in_the_units_of_the_data():
    assert ml.Competitive(weights=X[[4, 0]]).fit(X).centres_ == pytest.approx(X[[4, 0]])
    unit = ml.Perceptron(weights=[2, -1], threshold=5, scaling="standard").fit(X, Y)
    assert [*unit.weights_, unit.threshold_] == pytest.approx([2, -1, 5])


@pytest.mark.parametrize("rule", ["auto", "averaged"])
def test_the_report_is_of_the_kept_weights(rule):
    for seed in range(20):
        rows = np.random.default_rng(seed).normal(size=(30, 2))
        y = rows.sum(axis=1) > 0.5
        unit = ml.Perceptron(rule=rule, epochs=5).fit(rows, y)
        assert unit.wrong_ == (unit.predict(rows) != y).sum()
        assert not (unit.wrong_ and "no row is wrong" in unit.report_)


def test_the_report_names_the_class_between_the_others():
    report = ml.Perceptron().fit([[0], [5], [10]], ["a", "b", "c"]).report_
    assert "Class b is not linearly separable from the rest" in report


def test_prices_are_quantities_but_numbered_patterns_are_not():
    prices = np.arange(15) * 70
    assert are_quantities(prices)
    assert not are_quantities(np.arange(15))
    with pytest.warns(UserWarning, match="looks like quantities"):
        ml.Perceptron(epochs=1).fit(np.eye(15), prices)


def test_labels_that_differ_in_case_are_pointed_out():
    with pytest.warns(UserWarning, match="'No' and 'no'"):
        ml.Perceptron().fit(np.eye(3), ["no", "No", "yes"])


def test_settings_may_be_numpy_scalars():
    assert ml.MLP(shuffle=np.True_, activation=np.str_("relu")).fit(X, Y).score(X, Y) == 1
