"""What the learners of rules from tables share: their reading of a table, and the command line."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlrules as ml
from mlrules.fitting.column import Column
from mlrules.fitting.columns import read_columns
from mlrules.language.needs import Need
from mlrules.statistical.bins import Bins
from mlrules.statistical.conditions import merged
from mlrules.statistical.sample import read_sample

CLASSIFIERS = [ml.DecisionTree, ml.RuleList, ml.AssociationRules]


def customers(count=240, seed=0):
    """Each column has a trap: a name that rules need, several spellings, or values that mislead."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "Customer ID": rng.permutation(count) * 7,
            "Name": [f"person {i}" for i in range(count)],
            "member": rng.choice(["Yes", "yes", "N", "no"], count),
            "length": rng.choice(["2", "4", "5more"], count),
            "年龄": rng.integers(18, 80, count).astype(float),
            "Plan": rng.choice(["it's basic", "Self-Paid", "SELF PAID", "true", "a, b."], count),
            "Joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 900, count), "D"),
            "ratio": rng.integers(0, 10, count).astype(np.float32) / np.float32(10),
        }
    )
    label = np.select(
        [
            frame["member"].isin(["Yes", "yes"]) & (frame["年龄"] > 50),
            frame["Plan"].str.lower().str.startswith("self") & (frame["length"] != "2"),
            (frame["Joined"] > "2021-12-01") | (frame["ratio"] < 0.15),
        ],
        ["High", "=low", "new one"],
        "stay",
    )
    return frame.assign(Outcome=label)


def spoilt(frame, seed=1):
    rng = np.random.default_rng(seed)
    frame = frame.mask(rng.random(frame.shape) < 0.15)
    for name in ("member", "length", "Plan"):
        frame.loc[rng.random(len(frame)) < 0.15, name] = rng.choice(["never seen", "unknown"])
    return frame


@pytest.mark.parametrize("kind", CLASSIFIERS)
@pytest.mark.parametrize("has_gaps", [False, True])
def test_printed_rules_decide_as_the_learner_predicts(kind, has_gaps, tmp_path):
    train = customers()
    learner = kind().fit((spoilt(train) if has_gaps else train).iloc[:, :-1], train["Outcome"])
    rules, new = ml.parse(str(learner.rules_)), spoilt(customers(120, seed=5), seed=6)
    new.to_csv(path := tmp_path / "new.csv", index=False, sep=";")
    predicted = learner.predict(new).tolist()
    assert len(set(predicted)) > 2
    assert learner.predict(path).tolist() == predicted
    assert ml.decide(rules, path, route="prolog" if has_gaps else "sql").to_list() == predicted
    assert learner.left_out_ == ("customer_id", "name")


def test_cited_figures_are_those_of_decide():
    table = spoilt(customers()).dropna(subset="Outcome")
    learner = ml.RuleList().fit(table, "outcome")
    decisions = ml.decide(ml.parse(str(learner.rules_)), table)
    right = sum(a == b for a, b in zip(decisions.to_list(), table["Outcome"], strict=True))
    assert right == sum(rule.correct for rule in learner.decision_list_)
    assert [*decisions.summary.rules.values()] == [r.support for r in learner.decision_list_]


def test_a_prediction_is_explained_by_its_rule():
    table = customers()
    learner = ml.DecisionTree().fit(table, "Outcome")
    row = table[table["Outcome"] == "High"].iloc[0]
    assert str(learner.explain(row)).startswith("outcome(row, 'High') is true")
    assert f"年龄(row, {row['年龄']:.0f})" in str(learner.explain(row.to_dict()))


def test_a_default_is_explained_by_the_rules_that_fail():
    learner = ml.DecisionTree().fit({"age": [20, 25, 28, 60, 70], "y": [*"aaabb"]}, "y")
    assert "✗ age(row, 22), and 22 > 50 is false" in str(learner.explain({"age": 22}))


def test_a_frame_and_its_file_are_one_sample(tmp_path):
    table = spoilt(customers()).dropna(subset="Outcome")
    table.to_csv(path := tmp_path / "t.csv", index=False)
    ours, theirs = (read_sample(source, "Outcome") for source in (table, path))
    assert [*ours.columns] == ["member_", "length", "年龄", "plan", "joined", "ratio"]
    assert ours.y.tolist() == theirs.y.tolist()
    for name, column in ours.columns.items():
        cells = [theirs.columns[name].cell(row) for row in range(ours.size)]
        assert [column.cell(row) for row in range(ours.size)] == cells


WORDS = [
    "a",
    " A",
    "a.",
    "n/a",
    "",
    "yes",
    "No",
    "y",
    "unknown",
    "11th",
    "<=5",
    "1e3",
    "5 EUR",
    None,
]


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=5),
    st.sampled_from([Need(), Need("text"), Need("text", ("a", "n/a")), Need("text", ("yes",))]),
)
def test_the_short_cut_for_frames_reads_as_the_table_reader(cells, need):
    forms = {"c": tuple(cells)}, pd.DataFrame({"c": cells}), {"c": cells}, [{"c": c} for c in cells]
    columns = [read_columns(form, {"c": need})["c"] for form in forms]
    assert len({tuple(map(column.cell, range(len(cells)))) for column in columns}) == 1


@given(st.lists(st.floats(allow_infinity=False) | st.integers(0, 9), min_size=1), st.data())
def test_a_condition_on_bins_selects_those_bins(cells, data):
    column = Column("number", np.array(cells, float))
    bins = Bins({"x": column})
    codes, size = bins.codes[0], bins.sizes[0]
    ranges = [sorted(data.draw(st.integers(0, size - 1)) for _ in "ab") for _ in range(2)]
    one, two = (bins.between(0, *each, data.draw(st.booleans())) for each in ranges)
    inside = (codes >= ranges[0][0]) & (codes <= ranges[0][1]) | (codes == size) & one.if_missing
    assert (one.holds(column) == inside).all()
    both = np.logical_and.reduce([codes >= 0, *(c.holds(column) for c in merged([one, ~two]))])
    assert (both == inside & ~two.holds(column)).all()


@pytest.mark.parametrize(
    ("name", "cells", "is_left_out"),
    [
        ("seq", range(100, 140), True),
        ("year", range(1980, 2020), False),
        ("size", [*range(20, 40), *range(20)], False),
        ("note", [*"abcdef"] + [None] * 34, False),
        ("account_number", range(0, 4000, 100), True),
        ("amount_paid", range(0, 4000, 100), False),
        ("store_id", [1, 2] * 20, False),
        ("email", [f"{i}@x" for i in range(40)], True),
    ],
)
def test_identifiers(name, cells, is_left_out):
    assert (name in read_sample({name: [*cells], "x": [0, 1] * 20}).left_out) == is_left_out


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [("{}.5%", "move the % to the header"), ("2024-05-01 10:{}:00", "has a time of day")],
)
def test_quantities_that_rules_cannot_compare_are_named(spelling, cause):
    with pytest.warns(UserWarning, match=f"v is left out.*{cause}"):
        sample = read_sample({"v": [*map(spelling.format, range(10, 30))], "x": [0, 1] * 10})
    assert [*sample.columns] == ["x"]


def test_chinese_dates_get_a_threshold():
    table = {"日期": [f"2023年9月{day}日" for day in range(1, 21)], "y": [0] * 10 + [1] * 10}
    assert ml.DecisionTree().fit(table, "y").predict({"日期": ["2024-01-01"]}).tolist() == [1]


def test_labels_may_be_computed_from_a_column_but_not_left_in_it():
    frame = pd.DataFrame({"pay": [1, 2, 3, 7, 8, 9]})
    assert ml.DecisionTree().fit(frame, frame["pay"] > 5).target_ == "predicted_pay"
    with pytest.raises(ml.InputError, match="still holds the labels"):
        ml.DecisionTree().fit(frame, frame["pay"])


def test_a_slip_among_numbers_is_named():
    table = {"age": [*map(str, range(20, 60, 2)), "4O"], "y": [0, 1] * 10 + [0]}
    with pytest.raises(ml.InputError, match=r"row 21.*must be a number, not '4O'"):
        ml.RuleList().fit(table, "y")


def test_a_list_of_missing_columns_means_any(engine_for):
    engine = engine_for("@input a: number, b: number. a(r, 1). a(s, 1). b(s, 2).")
    assert [engine.holds(f"missing({row}, [a, b])") for row in "rs"] == [True, False]


def test_the_command_learns_rules_that_decide_runs(mlrules, tmp_path):
    table = customers().drop(columns="Joined").assign(Outcome=lambda t: t["Outcome"] == "High")
    table.to_csv(tmp_path / "t.csv", index=False)
    learned = mlrules("learn", "t.csv", "--target", "outcome", "--exclude", "ratio,plan")
    assert "Method: rules" in learned.stderr
    assert "Validated accuracy: " in learned.stderr
    (tmp_path / "t.rules").write_text(learned.stdout)
    piped = mlrules("learn", "-", "--target", "outcome", "-o", "m.npz", input=table.to_csv())
    assert piped.returncode == 0
    for model in ("t.rules", "m.npz"):
        decided = mlrules("decide", model, "t.csv").stdout.splitlines()[1:]
        assert [line.endswith(",true") for line in decided] == table["Outcome"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "name it with --target; the columns are a, b"),
        (["--target", "c"], "has no column c"),
        (["--target", "b", "--set", "max_rule=2"], "did you mean max_rules"),
        (["--target", "b", "--method", "mlp"], "add -o model.npz"),
        (["--target", "b", "--exclude", "a"], "no column to learn from"),
        (["--target", "b", "-o", "t.csv"], "would overwrite"),
    ],
)
def test_the_command_says_what_is_wrong(mlrules, tmp_path, options, message):
    (tmp_path / "t.csv").write_text("a,b\n1,x\n2,y\n")
    done = mlrules("learn", "t.csv", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_the_command_prints_rules_that_a_learner_sets_only_when_fitted(mlrules, tmp_path):
    (tmp_path / "t.rules").write_text("big(R) if size(R, S), S > 2.")
    (tmp_path / "t.csv").write_text("size,big\n1,no\n2,no\n3,yes\n4,yes\n")
    options = "--data t.csv --target big --method kbann --set epochs=0"
    assert "big(R) if size(R, S)" in mlrules("learn", "t.rules", *options.split()).stdout
