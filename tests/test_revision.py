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


def test_a_right_theory_is_left_alone():
    learner = ml.Revision(ml.parse(POLICY)).fit(applicants(300, 2, 0.1), "approved")
    assert (learner.edits_, learner.diff_) == ([], "")


@pytest.mark.parametrize("mark", ["risky/1", "indebted"])
def test_fixed_rules_stay(mark):
    theory = ml.parse(f"{POLICY.replace('0.4 *', '0.2 *')}@fixed {mark}.")
    learner = ml.Revision(theory, max_edits=1).fit(ROWS, "approved")
    assert "0.2 * Income" in str(learner.theory_)


@pytest.mark.parametrize("searched", [6000, 230])
def test_fixes_and_breaks_are_those_of_decide_with_empty_cells(searched, monkeypatch):
    monkeypatch.setattr(front, "_SEARCHED", searched)
    rows = ROWS.assign(score=ROWS.score.mask(ROWS.index % 7 == 0))
    rows["approved"] = rows.approved.map({True: "Yes", False: "no"})
    theory = faulty("S >= 700", "S >= 800")
    learner = ml.Revision(theory).fit(rows, "approved")
    old, new = (
        np.array(ml.decide(each, rows).to_list()) == ROWS.approved.to_numpy()
        for each in (theory, learner.theory_)
    )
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


@pytest.mark.parametrize("text", [BASE, BASE + STEP.replace("parent(X, Z)", "parent(Z, X)")])
def test_recursion(text):
    pairs = [a + b for a in "abcdefgh" for b in "abcdefgh"]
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
    assert "time limit" in learner.report_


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
