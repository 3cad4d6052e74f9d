"""Slips and ordinary spreadsheets of a first day: each works, or says what to do."""

import pytest

import mlrules as ml
from mlrules.language.needs import declared_needs
from mlrules.statistical.sample import read_rows, read_sample

STACK = "safe(X) if light(X). light(X) if weight(X, W), W < 5. weight(box, 1)."
SCORED = "@target ok/1. @input job: {}, score: number. ok(R) if score(R, S), S >= 700."


def jobs(good, bad):
    rows = [(good, 750), (bad, 760), (good, 600), (bad, 720), (good, 710)] * 4
    return [{"job": j, "score": s, "ok": j == good and s >= 700} for j, s in rows]


@pytest.mark.parametrize(
    ("learner", "kind", "good", "bad"),
    [
        ("Revision", "one_of([1, idle])", 1, "Idle"),
        ("KBANN", "one_of([busy, idle])", "Busy", "Idle"),
    ],
)
def test_new_conditions_are_spelt_as_declared(learner, kind, good, bad):
    rows = jobs(good, bad)
    fitted = getattr(ml, learner)(ml.parse(SCORED.format(kind))).fit(rows, "ok")
    decided = ml.decide(ml.parse(str(fitted.theory_)), rows)
    assert decided.to_list("ok") == [row["ok"] for row in rows] == [*fitted.predict(rows)]


def test_a_sample_is_spelt_as_declared():
    sample = read_sample(jobs("Yes", "No"), "ok")
    for kind, name, first in (("boolean", "job", "true"), ("text", "score", "750")):
        needs = declared_needs(ml.parse(f"@input {name}: {kind}."), [name])
        assert read_rows(sample, needs, ()).columns[name].cell(0) == first


def test_a_threshold_is_moved_and_not_repeated():
    scores = range(600, 800, 10)
    theory = ml.parse("@target ok/1. ok(R) if score(R, S), S > 650.")
    revision = ml.Revision(theory).fit([{"score": s} for s in scores], [s >= 700 for s in scores])
    assert "650" not in str(revision.rules_) and revision.accuracy_[1] > 0.8


def test_totals_are_left_out_and_rows_go_by_their_keys(tmp_path):
    lines = [f"a{s},{s},{'yes' if s >= 700 else 'no'}\n" for s in range(600, 800, 10)]
    (path := tmp_path / "t.csv").write_text("".join(["id,score,ok\n", *lines, "Total,13900,\n"]))
    revision = ml.Revision(ml.parse("@target ok/1. ok(R) if score(R, S), S >= 650."))
    for learner in (revision, ml.RuleList()):
        with pytest.warns(UserWarning, match="left out .*row 22: .* totals"):
            assert learner.fit(path, "ok").score(path, "ok") == 1
    assert "fixes 5 rows: a650, a660," in revision.report_


@pytest.mark.parametrize(
    ("name", "words"), [("wieght/2", "did you mean weight/2"), ("weight", "number of arguments")]
)
def test_ebg_checks_what_is_operational(name, words):
    with pytest.raises(ml.InputError, match=words):
        ml.EBG(ml.parse(STACK), operational=[name]).fit(["safe(box)"])


def test_ebg_warns_if_it_proves_nothing():
    with pytest.warns(UserWarning, match=r"cannot prove safe\(desk\)"):
        ml.EBG(ml.parse(STACK)).fit(["safe(desk)"])


@pytest.mark.parametrize("rest", ["%.", " %.\n", "%.\n% a remark\nq(1).", "％, X < 1.\n"])
def test_a_percentage(rest):
    with pytest.raises(ml.ParseError, match=r"(?s)starts a comment.*write 0\.4$"):
        ml.parse(f"p(X) if X > 40{rest}")


@pytest.mark.parametrize(
    ("command", "typed", "words"),
    [
        ("repl t.rules", "assert(p(X) if q(X), r(X)).", "assert((p(X)"),
        ("why t.rules safe(box) --table t.csv", "", "decide --why"),
        ("learn t.f", "", "name t.b"),
        ("learn t.b", "", "no negative examples"),
    ],
)
def test_hints(mlrules, tmp_path, command, typed, words):
    files = {"rules": STACK, "b": ":- modeh(1, p(+t)).\nt(a). t(b).\n", "f": "p(a).\n"}
    for suffix, text in files.items():
        (tmp_path / f"t.{suffix}").write_text(text)
    assert words in mlrules(*command.split(), input=typed).stderr
