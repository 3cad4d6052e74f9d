"""What all networks share: tables as input, plots, and being a predicate."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import mlrules as ml


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    income, colour = rng.uniform(1e4, 9e4, 120).round(), rng.choice(["red", "blue", "7"], 120)
    label = np.where(income + 3e4 * (colour == "red") > 6e4, "yes", "no")
    columns = {"id": range(120), "Name": [f"n{i}" for i in range(120)], "Colour": colour}
    frame = pd.DataFrame({**columns, "Yearly income": income, "Buys": label})
    frame.loc[3, "Yearly income"] = frame.loc[5, "Colour"] = None
    return frame


def test_a_table_is_encoded_without_its_identifiers(frame):
    learner = ml.Perceptron().fit(frame, "Buys")
    assert learner.encoding_.names == ["colour=7", "colour=blue", "colour=red", "yearly_income"]
    assert learner.score(frame, "Buys") > 0.95


def test_every_form_of_a_table_gives_the_same_network(frame, tmp_path):
    frame.to_csv(path := tmp_path / "people.csv", sep=";", index=False)
    expected = ml.Perceptron().fit(frame, "Buys").weights_
    for X, y in [(path, "buys"), (pl.from_pandas(frame), "Buys"), (frame.iloc[:, :4], frame.Buys)]:
        assert ml.Perceptron().fit(X, y).weights_ == pytest.approx(expected)


def test_new_rows_are_matched_by_name_and_in_any_letter_case(frame, tmp_path):
    ml.Perceptron().fit(frame, "Buys").save(tmp_path / "model.npz")
    learner = ml.load_model(tmp_path / "model.npz")
    rows = {"yearly income": [45_000, 45_000, 89_000, None], "COLOUR": ["RED ", "blue", "x", "red"]}
    assert learner.predict(rows).tolist() == ["yes", "no", "yes", "yes"]
    assert learner.predict({"yearly_income": [45_000], "colour": [7]}).tolist() == ["no"]
    assert learner.perceive(["red", 45_000]) == "yes"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"colour": ["red"]}, "yearly_income"),
        ({"colour": ["red"], "yearly income": ["lots"]}, "must be a number, not 'lots'"),
        ([[1, 2, 3]], "has 3 columns"),
    ],
)
def test_unusable_rows_are_refused(frame, rows, message):
    with pytest.raises(ml.InputError, match=message):
        ml.Perceptron().fit(frame, "Buys").predict(rows)


def test_rows_without_a_label_are_left_out():
    table = {"x": [0, 1, 2, 3], "y": ["a", None, "b", "b"]}
    with pytest.warns(UserWarning, match="1 of the rows"):
        learner = ml.Perceptron().fit(table, "y")
    assert learner.predict({"x": [0, 3]}).tolist() == ["a", "b"]


def test_a_boundary_is_drawn_where_predictions_change(tmp_path):
    X, y = [[0, 0], [0, 100], [10, 0], [10, 100]], ["$a", "$a", "$b$", "$b$"]
    figure = ml.Perceptron().fit(X, y).plot(X, y, path=tmp_path / "plot.png")
    image = figure.axes[1].images[0].get_array()
    assert (image[75, 0] != image[75, -1]).any()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert figure._repr_png_() == (tmp_path / "plot.png").read_bytes()


def test_small_work_needs_no_compiler():
    code = "import sys, mlrules as ml; ml.Perceptron().fit([[0], [1]], [0, 1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules
    assert not {"numba", "duckdb"} & {*modules}


def command(*arguments):
    words = [sys.executable, "-m", "mlrules", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_learn_and_decide_go_on_past_a_bad_row(frame, tmp_path):
    frame.to_csv(table := tmp_path / "people.csv", index=False)
    model, new = tmp_path / "model.npz", tmp_path / "new.csv"
    options = ["--method", "perceptron", "--target", "buys", "--exclude", "colour", "-o", model]
    assert "Learned from: yearly_income\n" in command("learn", table, *options).stderr
    new.write_text("id,yearly income\na,10000\nb,lots\nc,90000\n")
    decided = command("decide", model, new)
    assert (decided.returncode, decided.stdout) == (1, "id,buys\na,no\nb,error\nc,yes\n")
    assert "3: yearly_income must be a number" in decided.stderr
