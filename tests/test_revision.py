"""`Revision` finds planted faults, and its counts agree with `decide`."""

import numpy as np
import pandas as pd
import pytest

import mlrules as ml
from mlrules.symbolic.revision import learner as front

POLICY = """\
% Who gets a loan.
@target approve/1.
@first band/2.

approve(A) if band(A, B), B >= 2, not risky(A).

band(A, 3) if score(A, S), S >= 700.    % the best
band(A, 2) if job(A, employed).
band(_, 1).

@rule indebted: risky(A) if debt(A, Debt), income(A, Income), Debt > 0.4 * Income.
risky(A) if age(A, Years), Years < 25.
"""
FAMILY = "".join(f"parent({a}, {b}).\n" for a, b in ["ab", "bc", "cd", "be", "fg", "gh"])
ANCESTORS = {"ab", "ac", "ad", "ae", "bc", "bd", "be", "cd", "fg", "fh", "gh"}
BASE, STEP = "anc(X, Y) if parent(X, Y).\n", "anc(X, Y) if parent(X, Z), anc(Z, Y).\n"


def applicants(size, seed, noise=0.0):
    """The labels come from a reference in NumPy."""
    rng = np.random.default_rng(seed)
    ranges = {"score": (55, 85, 10), "age": (3, 12, 5), "debt": (0, 6, 100), "income": (1, 2, 1000)}
    rows = pd.DataFrame({n: rng.integers(a, b, size) * unit for n, (a, b, unit) in ranges.items()})
    rows["job"] = rng.choice(["employed", "retired", "idle"], size)
    able = (rows.score >= 700) | (rows.job == "employed")
    truth = able & (rows.debt <= 400) & (rows.age >= 25)
    return rows.assign(approved=truth ^ (rng.random(size) < noise))


ROWS, UNSEEN = applicants(300, 0, 0.05), applicants(200, 1)


def faulty(old, new):
    return ml.parse(POLICY.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("S >= 700", "S >= 780", "move threshold"),
        ("job(A, employed)", "job(A, retired)", "change condition"),
        ("Years < 25", "Years < 25, job(A, idle)", "drop condition"),
        ("band(_, 1).", "band(A, 2) if job(A, idle).\nband(_, 1).", "drop rule"),
    ],
)
def test_one_edit_restores_the_text(old, new, kind):
    learner = ml.Revision(faulty(old, new)).fit(ROWS, "approved")
    assert [edit.kind for edit in learner.edits_] == [kind]
    assert str(learner.theory_) == POLICY
    assert learner.accuracy_[0] < learner.accuracy_[1]


def test_a_lost_rule_is_found_in_a_column_that_the_theory_does_not_read():
    theory = faulty("risky(A) if age(A, Years), Years < 25.\n", "")
    learner = ml.Revision(theory).fit(ROWS.drop(columns="approved"), ROWS.approved.astype(int))
    assert [str(edit.after) for edit in learner.edits_] == ["risky(A) if age(A, Age), Age =< 20."]
    assert learner.score(UNSEEN, "approved") == 1
    assert "risky" in str(learner.explain(UNSEEN[UNSEEN.age < 25].assign(score=800).iloc[0]))


def test_a_search_that_must_forget_finds_the_same(monkeypatch):
    monkeypatch.setattr(front, "_MEMORY", 0)
    learner = ml.Revision(faulty("700", "780")).fit(UNSEEN[:80], "approved")
    assert [edit.kind for edit in learner.edits_] == ["move threshold"]


def test_a_right_theory_is_left_alone():
    learner = ml.Revision(ml.parse(POLICY)).fit(applicants(300, 2, 0.1), "approved")
    assert (learner.edits_, learner.diff_) == ([], "")


@pytest.mark.parametrize("mark", ["adult/1", "grown"])
def test_a_fixed_rule_stays_in_force_and_is_named_if_it_is_in_the_way(mark):
    text = "ok(A) if adult(A), job(A, u).\n@rule grown: adult(A) if age(A, N), N > 5.\n"
    rows = [{"age": age, "job": job, "ok": job == "u"} for age in range(12) for job in "uv"]
    learner = ml.Revision(ml.parse(f"{text}@fixed {mark}.")).fit(rows, "ok")
    assert all(line in str(learner.theory_) for line in text.splitlines())
    assert f"better without @fixed {mark}." in learner.report_


def test_a_misspelt_fixed_is_refused():
    with pytest.raises(ml.InputError, match=r"(?s)riksy/1.*risky/1"):
        ml.Revision(ml.parse(f"{POLICY}@fixed age/2, job/2, riksy/1.")).fit(ROWS, "approved")


def test_labels_find_their_target_and_keep_their_spelling():
    theory = ml.parse("""@target ok/1, band/2. ok(A) if age(A, N), N > 1.
        band(A, high) if age(A, N), N > 8. band(_, low).""")
    rows = pd.DataFrame({"age": range(12)})
    labels = pd.Series(["Low"] * 5 + ["High"] * 7, name="true_band")
    learner = ml.Revision(theory).fit(rows, labels)
    assert (learner.predict(rows), [*learner.classes_]) == ([*labels], ["High", "Low"])


@pytest.mark.parametrize(("test", "day"), [(">=", "3, 1"), (">", "2, 28")])
def test_a_date_is_round(test, day):
    theory = ml.parse(f"ok(A) if day(A, D), D {test} date(2025, 6, 1).")
    days = pd.date_range("2025-01-03", periods=30, freq="7D")
    learner = ml.Revision(theory).fit(
        pd.DataFrame({"day": days[days != "2025-02-28"]}).assign(ok=lambda r: r.day > "2025-03"),
        "ok",
    )
    assert f"date(2025, {day})" in str(learner.theory_)


def test_a_saved_model_reads_only_the_tables_that_it_is_given(tmp_path):
    (tmp_path / "caps.csv").write_text("cap\n2\n")
    (tmp_path / "a.rules").write_text(
        '@import cap(cap) from "caps.csv". % ours\nok(A) if n(A, N), cap(C), N < C.'
    )
    rows, path = [{"n": 1}, {"n": 3}], tmp_path / "model.npz"
    ml.Revision(ml.load(tmp_path / "a.rules")).fit(rows, ["是", "否"]).save(path)
    with pytest.raises(ml.InputError, match="no table is given for cap"):
        ml.load_model(path).predict(rows)
    with pytest.raises(ml.InputError, match="imports no table caps"):
        ml.load_model(path, tables={"caps": "caps.csv"})
    model = ml.load_model(path, tables={"cap": tmp_path / "caps.csv"})
    assert model.predict(rows) == ["是", "否"]
    assert "% ours" in str(model.theory_)


@pytest.mark.parametrize("searched", [6000, 230])
def test_fixes_and_breaks_are_those_of_decide_with_empty_cells(searched, monkeypatch):
    monkeypatch.setattr(front, "_SEARCHED", searched)
    rows = ROWS.assign(score=ROWS.score.mask(ROWS.index % 7 == 0))
    rows["age"] = rows.age.mask(rows.index % 11 == 0)
    rows["approved"] = rows.approved.map({True: "Yes", False: "no"})
    text = POLICY.replace("B >= 2, not risky(A)", "at_least(2, [B >= 2, not risky(A), B > 5])")
    theory = ml.parse(text.replace("S >= 700", "S >= 800"))
    learner = ml.Revision(theory).fit(rows, "approved")
    old, new = (
        np.array(ml.decide(each, rows).to_list()) == ROWS.approved.to_numpy()
        for each in (theory, learner.theory_)
    )
    if searched > len(rows):  # every row was tested, by the search's own interpreter
        assert learner.accuracy_[0] == old.mean()
    assert ("held-out" in learner.report_) == (searched < len(rows))
    [edit] = learner.edits_
    assert edit.fixes == tuple(np.flatnonzero(new & ~old))
    assert edit.breaks == tuple(np.flatnonzero(old & ~new))


def test_a_rule_takes_its_place_among_exceptions():
    text = POLICY.replace("approve/1", "band/2")
    bands = np.select([ROWS.score >= 700, ROWS.job == "employed"], [3, 2], 1)
    theory = ml.parse(text.replace("band(A, 3) if score(A, S), S >= 700.", ""))
    learner = ml.Revision(theory).fit(ROWS, bands)
    assert len(learner.edits_) == 1
    assert learner.predict(ROWS) == [*bands]


@pytest.mark.parametrize("text", [BASE, BASE + STEP.replace("anc(Z, Y)", "anc(_, Y)")])
def test_recursion(text):
    pairs = [a + b for a in "abcdf" for b in "abcdeg"]
    goals, labels = [f"anc({a}, {b})" for a, b in pairs], [each in ANCESTORS for each in pairs]
    learner = ml.Revision(ml.parse(text + FAMILY)).fit(goals, labels)
    assert learner.theory_ == ml.parse(BASE + STEP + FAMILY)
    assert learner.predict(goals) == labels


def test_examples_in_cases():
    theory = ml.parse("""
        cup(X) if liftable(X), open(X).
        liftable(X) if light(X).
        @fixed cup/1.
        @case a { light(o). open(o). part(o, h). handle(h). @positive cup(o). }
        @case b { light(o). open(o). part(o, h). @negative cup(o). }
        @case c { light(o). open(o). part(o, k). handle(k). @positive cup(o). }
        @case d { light(o). open(o). handle(z). @negative cup(o). }
    """)
    learner = ml.Revision(theory).fit()
    [edit] = learner.edits_
    assert str(edit.after) == "liftable(X) if light(X), part(X, A), handle(A)."
    assert learner.score() == 1


def test_out_of_time_keeps_the_theory():
    learner = ml.Revision(faulty("700", "780"), timeout=1e-6).fit(ROWS, "approved")
    assert learner.edits_ == []
    assert learner.report_ == "The time limit was reached, so no edit was found in time."


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        (ROWS, "job", "not a label for approve/1"),
        (ROWS, "outcome", "outcome"),
        (ROWS, [True], "300 rows"),
        (ROWS.drop(columns="debt"), "approved", "debt"),
        (None, None, "no example"),
    ],
)
def test_bad_input(X, y, words):
    with pytest.raises(ml.InputError, match=words):
        ml.Revision(ml.parse(POLICY)).fit(X, y)
