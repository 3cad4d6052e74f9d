"""Empty cells, errors and loops are not "false" to `Induction`."""

from time import monotonic

import pytest

import mlrules as ml


def table(tmp_path, rows, more="", columns="id, v"):
    (tmp_path / "p.csv").write_text("\n".join([columns.replace(" ", ""), *rows, ""]))
    (tmp_path / "p.rules").write_text(f'@import p({columns}) from "p.csv".\n{more}')
    return ml.load(tmp_path / "p.rules")


def fitted(theory, labels, **settings):
    goals = [f"t(a{i})" for i in range(len(labels))]
    learner = ml.Induction(theory, timeout=10, **settings).fit(goals, labels)
    return learner, learner.predict(goals)


@pytest.mark.parametrize("fault", ["V + 1 > 0", "(V = 1 ; V = foo, spin(V))"])
def test_a_fault_does_not_prove_a_negation(fault):
    text = "".join(f"v(a{i}, {'foo' if i < 15 else 1}). " for i in range(30))
    text += f"spin(X) if spin(f(X)). good(X) if v(X, V), {fault}. @mode t(+i), good(+i)."
    learner, _ = fitted(ml.parse(text), [i < 15 for i in range(30)], use=["good/1"], negation=True)
    assert learner.report_.rules == 0
    assert "good/1" in str(learner.report_)


def test_an_error_is_no_true_negative():
    text = "".join(f"v(a{i}, {1 if i < 15 else 'foo'}). " for i in range(30))
    text += "g(X) if v(X, V), V + 1 > 0. @mode t(+i), g(+i)."
    learner, answers = fitted(ml.parse(text), [i < 15 for i in range(30)], use=["g/1"])
    report = learner.report_
    assert answers == [True] * 15 + [None] * 15
    assert (report.true_negatives, report.undecided_negatives, report.unchecked) == (0, 15, 0)
    assert not report.is_exact


def test_an_empty_cell_does_not_prove_a_negation(tmp_path):
    rows = [f"a{i},{'' if i < 10 else 'no' if i < 20 else 'yes'}" for i in range(40)]
    more = "flagged(X) if p(X, yes). " + "".join(f"q(a{i}). " for i in range(18))
    learner, answers = fitted(table(tmp_path, rows, more), [i < 20 for i in range(40)])
    assert answers[:18] == [True] * 18
    assert "empty cell of v" in str(learner.report_)


def test_a_row_with_an_empty_cell_exists(tmp_path):
    rows = [f"a{i},{'' if i < 10 else i}" for i in range(30)]
    learner, _ = fitted(table(tmp_path, rows), [i < 10 for i in range(30)])
    assert learner.report_.rules == 0


def test_the_other_cells_of_a_row_are_used(tmp_path):
    rows = [f"a{i},{'' if i % 2 else i % 7},{i + 100.5}" for i in range(30)]
    labels = [i > 14 for i in range(30)]
    learner, answers = fitted(table(tmp_path, rows, columns="id, v, w"), labels)
    assert answers == labels
    assert learner.report_.is_exact


@pytest.mark.parametrize("order", [1, -1])
def test_the_other_rows_are_used(tmp_path, order):
    rows = [row for i in range(30) for row in [f"a{i},", f"a{i},{10 * i + 5}"][::order]]
    learner, answers = fitted(table(tmp_path, rows), [i > 14 for i in range(30)])
    assert answers == [None] * 15 + [True] * 15
    assert "unknown for 15 examples" in str(learner.report_)
    assert "error" not in str(learner.report_)


def test_a_negated_conjunction_is_not_proved_by_empty_cells(tmp_path):
    rows = [f"a{i},{v}" for i in range(40) for v in (1, 2, "" if i < 20 else 50 + i)]
    learner, _ = fitted(table(tmp_path, rows), [i < 20 for i in range(40)])
    assert learner.report_.rules == 0
    assert learner.report_.undecided_positives == 0


def test_endless_solutions_do_not_use_up_the_time():
    text = "".join(f"{'bird' if i < 10 else 'cat'}(a{i}). " for i in range(20))
    start = monotonic()
    theory = ml.parse(text + "ok([]). ok([X|T]) if bird(X), ok(T).")
    learner, _ = fitted(theory, [i < 10 for i in range(20)])
    assert learner.report_.is_exact
    assert monotonic() - start < 8


def test_a_column_without_a_value_does_not_prove_a_negation():
    text = "@input size: number. " + "".join(f"item(a{i}). " for i in range(30))
    text += "".join(f"size(a{i}, {i}). " for i in range(10, 30))
    learner, _ = fitted(ml.parse(text), [i < 10 for i in range(30)])
    assert learner.report_.rules == 0
