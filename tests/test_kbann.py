from datetime import date, timedelta
from itertools import product
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import mlrules as ml
from mlrules.hybrid.kbann.cells import Decider
from mlrules.hybrid.kbann.probing import probes_for
from mlrules.neural.mlp_layers import Design, Layers
from mlrules.statistical.sample import read_sample

LOAN = """
    @target approve/1.
    approve(A) if adult(A), stable(A), not risky(A).
    adult(A) if age(A, Years), Years >= 18.
    stable(A) if job(A, employed).
    stable(A) if job(A, J), member(J, [retired, student]), income(A, I), I > 30.
    risky(A) if ratio(A, R), R > 0.4.
    ratio(A, R) if income(A, I), I > 0, debt(A, D), R is D / I.
"""
BANDS = """
    @target band/2.
    @first band/2, tier/2.
    band(A, red) if at_least(2, [tier(A, low), not job(A, employed), (debt(A, D), 12 < D)]).
    band(A, amber) if age(A, Y), (Y < 18 or Y >= 65), not (income(A, I), I =< 30).
    band(A, red) if count(1 for (tier(A, high) or job(A, student))) >= 2.
    band(A, amber) if count(1 for (either(A) or job(A, student))) >= 2, not missing(A, debt).
    band(A, blue) if debt(A, D), income(A, I), D > I / 2, job(A, J), J \\= retired.
    band(_, green).
    tier(A, low) if income(A, 0).
    tier(A, high) if income(A, I), I =< 31, I + 1 > 31.
    either(A) if job(A, employed).
    either(A) if age(A, 18).
"""
PRESET = {"faults": "conditions", "firmness": 1, "weight_decay": 1}
JOBS = ["employed", "retired", "student", "none"]
GRID = pd.DataFrame(
    product([17, 18, 64.5, 65], JOBS, [0, 30, 30.5, 31, 60], [0, 12, 12.2, 24, 25]),
    columns=["age", "job", "income", "debt"],
)


def people(rows, seed):
    rng = np.random.default_rng(seed)
    numbers = {name: rng.integers(0, 80, rows) for name in ("age", "income", "debt")}
    return pd.DataFrame(numbers | {"job": rng.choice(JOBS, rows)})


def decisions(theory, table):
    return ml.decide(theory, table, progress=False).to_list()


@pytest.mark.parametrize("text", [LOAN, BANDS], ids=["loan", "bands"])
def test_before_training_it_is_the_theory_also_on_the_boundaries(text):
    theory = ml.parse(text)
    wanted = decisions(theory, GRID)
    learner = ml.KBANN(theory, epochs=0).fit(GRID[::7], wanted[::7])
    assert learner.predict(GRID).tolist() == wanted
    assert learner.rules_.clauses == theory.clauses


@pytest.mark.parametrize("seed", range(3))
def test_random_deep_circuits_are_computed_exactly(seed):
    rng, bits = np.random.default_rng(seed), np.array([*product([0, 1], repeat=6)])
    truths, rules = {f"x{i + 1}(R, 1)": bits[:, i] == 1 for i in range(6)}, []
    for level in range(8):
        goals = rng.choice([*truths][-6:], rng.integers(2, 12))
        signs = rng.random(len(goals)) < 0.3
        counts = sum(truths[goal] ^ sign for goal, sign in zip(goals, signs, strict=True))
        least = max(int(np.median(counts)), counts.min() + 1)
        listed = ", ".join("not " * int(s) + goal for goal, s in zip(goals, signs, strict=True))
        rules.append(f"p{level}(R) if at_least({least}, [{listed}]).")
        truths[f"p{level}(R)"] = counts >= least
    theory = ml.parse("@target p7/1.\n" + "\n".join(rules))
    learner = ml.KBANN(theory, epochs=0).fit(bits, np.arange(64) % 2)
    assert (learner.predict(bits) == truths["p7(R)"]).all()


def test_a_threshold_moves_and_a_condition_is_added(tmp_path):
    faulty = ml.parse("ok(A) if adult(A).  adult(A) if age(A, Years), Years >= 18.")
    train, test = people(400, 0), people(400, 1)
    labels = np.where((train.age >= 30) & (train.job != "none"), "Yes", "No")
    train.assign(outcome=labels).to_csv(tmp_path / "t.csv", index=False)
    ml.KBANN(faulty, **PRESET).fit(tmp_path / "t.csv", "outcome").save(tmp_path / "model")
    learner = ml.load_model(tmp_path / "model")
    found = np.array(decisions(ml.parse(str(learner.rules_)), test))
    assert np.mean(found == ((test.age >= 30) & (test.job != "none"))) > 0.97
    assert len(learner.rules_.clauses) == 2
    assert learner.fidelity(test) == np.mean(found == (learner.predict(test) == "Yes"))
    assert "adult" in str(learner.explain(test[found].iloc[0]))


def test_a_class_that_the_theory_lacks_is_learned():
    theory = ml.parse("kind(A, minor) if age(A, Y), Y < 18.  kind(_, other).")
    X = people(200, 0)
    y = np.select([X.age < 18, X.job == "retired"], ["Minor", "pensioner"], "other")
    learner = ml.KBANN(theory, **PRESET).fit(X, y)
    assert decisions(learner.rules_, X) == np.char.lower(y).tolist()
    assert learner.score(X, y) == learner.fidelity_ == 1


def test_rules_that_are_too_strict_become_counts():
    bits = np.random.default_rng(0).integers(2, size=(300, 8))
    theory = ml.parse(f"p(R) if {', '.join(f'x{i}(R, 1)' for i in range(1, 8))}.")
    learner = ml.KBANN(theory, epochs=40).fit(bits, bits[:, :7].sum(axis=1) >= 4)
    assert learner.settings_ != PRESET
    assert "at_least(4, [x1(R, 1), x2(R, 1)" in " ".join(str(learner.rules_).split())


def test_a_decision_that_depends_on_an_empty_cell_is_unknown():
    theory = ml.parse("p(A) if missing(A, job) or age(A, Y), Y > 30.")
    X = [{"job": j, "age": a} for j, a in product(["cook", None], [20, 40, None])]
    learner = ml.KBANN(theory, epochs=0).fit(X, [0, 1, 1, 1, 1, 1])
    assert learner.predict(X).tolist() == [0, 1, None, 1, 1, 1]
    assert learner.fidelity(X) == 1
    assert "had no decision" in learner.report_


@pytest.mark.parametrize("mark", ["adult/1", "statute"])
def test_fixed_rules_stay(mark):
    theory = ml.parse(f"""
        @fixed {mark}.
        ok(A) if adult(A).
        @rule statute: adult(A) if age(A, N), (N >= 18 or job(A, retired)).""")
    X = people(100, 0)
    learner = ml.KBANN(theory, **PRESET).fit(X, X.age >= 30)
    assert theory.clauses[1] in learner.rules_.clauses
    assert learner.rules_.declared("fixed") == theory.declared("fixed")
    assert learner.thresholds_ == []


def test_a_saved_model_holds_no_rows(tmp_path):
    X = people(100, 0).assign(mail=[f"secret{i % 70}@x" for i in range(100)])
    learner = ml.KBANN(ml.parse("ok(A) if age(A, N), N > 9."), epochs=4).fit(X, X.age > 20)
    learner.save(tmp_path / "model")
    with ZipFile(tmp_path / "model") as archive:
        assert b"secret" not in archive.read("model.json")
        arrays = [np.load(archive.open(n)) for n in archive.namelist() if n.endswith(".npy")]
    assert [each.shape for each in arrays] == [(2,), learner.weights_.shape]


def test_what_is_derived_is_true_of_each_blend():
    theory, X = ml.parse(LOAN), people(40, 0)
    learner = ml.KBANN(theory, epochs=0).fit(X, np.arange(40) % 2)
    cells, derived = read_sample(X).columns, learner.network_.derived
    rows = probes_for(theory, derived, cells, Decider(None, False), np.random.default_rng(0)).tested
    debt, income, ratio = (rows[name].numbers for name in ("debt", "income", *derived))
    assert ratio[income > 0] == pytest.approx(debt[income > 0] / income[income > 0])


def test_a_date_moves_and_the_rest_of_the_text_stays():
    text = """@target ok/1, old/1.
ok(A) if day(A, D), D >= date(2025, 6, 1).  % the new scheme
old(A) if size(A, S), S > 6.  % not asked about
"""
    days = [date(2025, 1, 3) + timedelta(4 * step) for step in range(80)]
    X = [{"day": day, "size": place % 9} for place, day in enumerate(days)]
    y = pd.Series([day >= date(2025, 3, 1) for day in days], name="ok")
    learner = ml.KBANN(ml.parse(text), **PRESET).fit(X, y)
    assert str(learner.theory_) == text.replace("6, 1", "3, 1")
    assert "+ok(A) if day(A, D), D >= date(2025, 3, 1)." in learner.diff_


def test_a_correct_theory_comes_back_unchanged():
    theory, X = ml.parse(LOAN), people(300, 2)
    y = np.array(decisions(theory, X)) ^ (np.random.default_rng(0).random(300) < 0.05)
    learner = ml.KBANN(theory, **PRESET).fit(X, y)
    assert (learner.rules_.clauses, learner.diff_) == (theory.clauses, "")


def test_partial_evidence_is_traded_in_scores():
    bits = np.random.default_rng(0).integers(2, size=(200, 12))
    left, right = (", ".join(f"x{i + k}(R, 1)" for i in range(6)) for k in (1, 7))
    theory = ml.parse(f"p(R) if a(R), b(R).  a(R) if {left}.  b(R) if {right}.")
    learner = ml.KBANN(theory, faults="counts", firmness=0.5, weight_decay=0.3)
    learner.fit(bits, bits.sum(axis=1) >= 7)
    assert {each.head.name for each in learner.rules_.clauses} == {"p", "a_score", "b_score"}
    assert learner.fidelity_ > 0.9


def test_a_fit_that_runs_out_of_time_says_so():
    theory, X = ml.parse("ok(A) if age(A, N), N > 9."), people(40, 0)
    learner = ml.KBANN(theory, epochs=10**9, timeout=1e-6).fit(X, X.age > 40)
    assert "time limit" in learner.report_


def test_the_rules_run_within_the_learners_limits(monkeypatch):
    def refuse(theory, table, **options):
        raise ml.Error(f"{options['timeout']} {options['trusted']}")

    monkeypatch.setattr("mlrules.hybrid.kbann.cells.decide", refuse)
    with pytest.raises(ml.Error, match="90 True"):
        ml.KBANN(ml.parse(LOAN), timeout=90, trusted=True).fit(people(4, 0), [0, 1, 0, 1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@target p/1. p(A) if q(A). q(A) if age(A, 3), p(A).", r"`q\(A\) if .*recursive"),
        ("p(A) if age(A, 3), !.", "has a cut"),
        ("p(A, X) if age(A, X).", "works out its class"),
        ("p(A) if agee(A, 3).", "agee, which the table does not have"),
        ("p(A) if age(A, X), age(_, Y), X > Y.", "other rows"),
        ("p(A) if age(A, 3). q(A) if age(A, 4).", "which predicate"),
        ("p(A, red) if age(A, 3).", "not classes of p"),
        ("p(A) if age(A, X), 1 / (X - X) > 2.", "fails on"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(ml.InputError, match=words):
        ml.KBANN(ml.parse(text)).fit(GRID[:4], [0, 1, 0, 1])


def test_the_gradient_through_shortcuts_is_the_slope_of_the_loss():
    rng = np.random.default_rng(0)
    layers = Layers(Design((3, 2, 4, 2, 3), "sigmoid", "softmax", "cross_entropy", shortcuts=True))
    layers.vector[:] = rng.normal(size=len(layers.vector))
    row = rng.normal(size=(1, 3)), np.eye(3)[:1]
    loss = layers.backward(*row)
    for place, slope in enumerate(layers.gradient.copy()):
        layers.vector[place] += 1e-7
        assert (layers.loss(*row) - loss) / 1e-7 == pytest.approx(slope, abs=1e-5)
        layers.vector[place] -= 1e-7


def test_a_misspelt_fixed_predicate_is_refused():
    theory = ml.parse("@fixed adlt/1. p(R) if adult(R). adult(R) if x1(R, A), A > 17.")
    with pytest.raises(ml.Error, match="adult"):
        ml.KBANN(theory).fit([[10], [20]], [0, 1])
