"""Tables as people save them give the network that a clean one gives."""

import numpy as np
import pytest

import mlrules as ml


def test_small_numbers_are_scaled_like_large_ones():
    X = np.random.default_rng(0).uniform(size=(200, 2)) * [0.005, 1]
    y = X[:, 0] > 0.0025
    assert ml.Perceptron(epochs=10).fit(X, y).score(X, y) > 0.97


def test_labels_are_one_class_in_any_letter_case():
    table = {"x": [1, 2, 3, 7, 8, 9], "y": ["no", "No", "no", "yes", "Yes", "yes"]}
    learner = ml.Perceptron().fit(table, "y")
    assert learner.classes_.tolist() == ["no", "yes"]
    assert learner.score({"x": [1, 9], "y": ["NO", "YES"]}, "y") == 1


def test_truth_is_one_category_in_any_spelling():
    learner = ml.Perceptron().fit({"f": ["TRUE", "FALSE"], "y": ["a", "b"]}, "y")
    assert "".join(learner.predict({"f": ["yes", "no", "1", "0"]})) == "abab"


@pytest.mark.parametrize("codes", ["fn", "fnt"])
def test_letters_that_are_codes_stay_apart(codes):
    learner = ml.Perceptron().fit({"code": [*codes], "y": [*codes]}, "y")
    assert "".join(learner.predict({"code": [*codes]})) == codes


def test_dates_may_be_spelt_another_way_in_new_rows():
    days = ["2024-01-01", "2024-02-01", "2024-11-01", "2024-12-01"]
    learner = ml.Perceptron().fit({"day": days, "y": [*"aabb"]}, "y")
    assert learner.predict({"day": ["2024-01-05", "31/12/2024"]}).tolist() == ["a", "b"]
    with pytest.raises(ml.InputError, match=r"row 2: day must be a date.*soon"):
        learner.predict({"day": ["2024-01-05", "soon"]})


def test_month_names_wide_letters_and_a_stray_word():
    table = {
        "day": ["15 Jan 2024", "Feb 3, 2024", None, "1 December 2024", "2 Dec 2024"],
        "colour": ["blue", "\uff42lue", "red", "red", "red"],
        "size": ["1.5", "20", "33", "unknown?", "41"],
    }
    names = ml.Perceptron().fit(table, [*"aabbb"]).encoding_.names
    assert names == ["day", "colour=blue", "colour=red", "size", "size=unknown?"]


def test_a_key_is_not_learned_from_but_a_group_is():
    table = {"Customer ID": [1, 2, 3, 4], "shop id": [1, 1, 2, 2], "y": [*"aabb"]}
    assert ml.Perceptron().fit(table, "y").encoding_.names == ["shop_id"]
