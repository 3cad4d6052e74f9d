"""`mlrules check`: each flaw is found on its line, and sound rules are left alone."""

from pathlib import Path

import pytest

import mlrules as ml
from mlrules.checks import check, report

EXAMPLES = sorted((Path(__file__).parent.parent / "examples").glob("*.rules"))
PRELUDE = "@operational q/1, r/2. @input s: 300..850, n: integer, job: one_of([a, b]).\n"
BANDS = "@first p/2. p(A, 1) if {0}(A, S), {1}.\np(A, 2) if {0}(A, S), {2}."

# Each flaw is on the last line: its text, its kind, and a part of its message or hint.
FLAWS = [
    ("adult(X) if q(X).\np(X) if adlut(X).", "undefined", "did you mean adult?"),
    ("p(X) if q(X), shell(X).", "undefined", "--trust"),
    ("p(X) if r(X, _), maplist(nope, X).", "undefined", "nope/1"),
    ("p(X) if r(X).", "wrong_arity", "r takes 2 arguments, not 1"),
    ("r(a, 1).\nr(b).", "wrong_arity", "r/2"),
    ("@case c {\nr(b). }", "wrong_arity", "r/2"),
    ("p(X, 1) if q(X).\n@first p/3.", "wrong_arity", "p/2"),
    ("p(Item) if q(Item), r(Itme, _).", "singleton", "did you mean Item?"),
    ("p(X, Y) if q(X).", "singleton", "Y is used only once"),
    ("p(X) if V > 3, r(X, V).", "unbound", "V has no value yet in V > 3"),
    ("p(X) if (r(X, V) or q(X)), V > 3.", "unbound", "arithmetic"),
    ("p(X) if not q(Y), r(X, Y).", "unbound", "not q(Y)"),
    ("p(X) if N is count(Y for r(X, Y)), N > Y.", "unbound", "Y has no value"),
    ("win(X) if r(X, Y), not win(Y).", "negative_cycle", "win/1"),
    ("a(X) if b(X).\nb(X) if q(X), not a(X).", "negative_cycle", "through a/1"),
    ("@target p/1. p(X) if q(X).\nold(X) if q(X).", "unreachable", "old/1"),
    ("@first p/2. p(_, 1).\np(A, 2) if q(A).", "unreachable", "t.rules:2"),
    (BANDS.format("s", "S >= 600", "S >= 700"), "unreachable", "move it above"),
    ("p(X) if q(X), !.\np(X) if q(X), r(X, _).", "unreachable", "applies first"),
    ("p(X) if q(X).\np(Y) if q(Y).", "subsumed", "t.rules:2"),
    ("p(X) if r(X, V), V > 1.\np(X) if q(X), r(X, V), 5 < V.", "subsumed", "t.rules:2"),
    ("p(X) if r(X, V), V > 5, V < 3.", "never_fires", "V > 5 contradicts V < 3"),
    ("p(X) if s(X, V), V > 500, s(X, W), W < 400.", "never_fires", "contradicts"),
    ("p(X) if q(X), not q(X).", "never_fires", "not q(X)"),
    ("p(X) if job(X, a), job(X, b).", "never_fires", "job(X, b)"),
    ("p(X) if s(X, V), V > 850.", "never_fires", "300..850"),
    ("p(X) if q(X), 1 > 2.", "never_fires", "always false"),
    ("k(X, gold) if q(X).\np(X) if k(X, glod).", "never_fires", "k(X, glod)"),
    (BANDS.format("s", "S < 600", "S > 600"), "gap", "S = 600"),
    (BANDS.format("s", "S <= 619", "S >= 620"), "gap", "619 < S < 620"),
    (BANDS.format("n", "S <= 5", "S >= 7"), "gap", "start this band at S > 5"),
    ("p(X) if r(X, V),\nV > 250,000.", "split_number", "write 250000"),
    ("p(X) if r(X, V), V > 1,500.", "split_number", "write 1500"),
    ("r(a, 1).\nr(b, 1,250.50).", "split_number", "write 1250.50"),
    ("重量(?物, ?重) if r(?物, ?重).\n重量(物, 5).", "unmarked_variable", "write ?物"),
    ("重量(物, 5) if r(物, 桌子).", "unmarked_variable", "write ?物"),
    ("重量(物, 5) if q(?物), r(?物, _).", "unmarked_variable", "write ?物"),
]

SOUND = [
    "p(X, Y) if not q(Y).\np(X, Y) if r(X, Y).",
    "p(X, Y) if Y is X + 1.",
    "p(X) if q(X), not (r(X, V), V > 3).",
    "p(X) if (if q(X) then V = 1 else V = 2), V > 1.",
    "p(X) if (if q(X) then V = 1 else fail), V > 0.",
    "even(0).\neven(s(N)) if not even(N).",
    "p(X) if q(X), not r(X, _).\np(X) if q(X), not r(X, a), job(X, a).",
    "p(X) if q(X), !, fail.\np(_).",
    "@target p/1. p(G) if call(G, a).\nh(X) if q(X).",
    "@target p/1. p(L) if maplist(h, L).\nh(X) if q(X).",
    BANDS.format("s", "S >= 700", "S >= 600"),
    BANDS.format("s", "S < 600", "S >= 600"),
    BANDS.format("n", "S <= 5", "S >= 6"),
    BANDS.format("r", "S =:= 1", "S =:= 2"),
    BANDS.format("s", "S < 400", "S > 800") + "\np(_, 3).",
    "r(100,200). r(a, '250,000'). % 250,000",
    "易碎(?物) if r(?物, 玻璃).\n等级(?人, 金) if r(?人, 金).",
    "r(盒子, 1). q(盒子).\n轻(?盒子) if r(?盒子, 1).",
]


@pytest.fixture
def load(tmp_path):
    def written(text):
        (tmp_path / "t.rules").write_text(text, encoding="utf-8")
        return ml.load(tmp_path / "t.rules")

    return written


@pytest.mark.parametrize(("text", "kind", "part"), FLAWS)
def test_flaw_is_found_on_its_line(load, text, kind, part):
    [finding] = check(load(PRELUDE + text))
    assert (finding.kind, finding.source.line) == (kind, 2 + text.count("\n"))
    assert part in str(finding)
    assert finding.hint


@pytest.mark.parametrize("text", SOUND)
def test_sound_rules_pass(load, text):
    assert check(load(PRELUDE + text)) == []


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_examples_pass(path):
    assert check(ml.load(path)) == []


def test_trust_allows_any_builtin():
    assert check(ml.parse("p(X) if member(X, [1]), print(X), fail."), trusted=True) == []


def test_bare_rules_may_leave_their_columns_undefined():
    found = report(ml.parse("adult(X) if years(X, Y), Y >= 18."))
    assert (found.findings, found.columns) == ([], ["years"])


def test_flaws_are_found_among_many_bands():
    bands = [f"p(A, {i}) if r(A, S), S >= {i}, S < {i + 1}." for i in range(1000) if i != 500]
    text = "\n".join([PRELUDE + "@first p/2.", *bands, "p(A, x) if q(A), r(A, S), S =:= 700.5."])
    found = [(finding.kind, finding.source.line) for finding in check(ml.parse(text))]
    assert found == [("gap", 503), ("unreachable", 1002)]


@pytest.mark.parametrize(
    ("test", "goal"),
    [
        ("@positive big(a).", "big(a)"),
        ("@negative big(b).", "big(b)"),
        ("@expect big(a) = true.", "big(a)"),
        ("@expect size(a) = 2.", "size(a, 2)"),
        ("@expect tag(b) = [].", "tag(b, huge)"),
    ],
)
def test_failed_test_is_explained(engine_for, test, goal):
    theory = ml.parse(
        "@target all tag/2. tag(X, huge) if big(X). big(X) if size(X, S), S > 5."
        f"@case c {{ size(a, 1). size(b, 9). {test} }}".replace("@case", "\n@case")
    )
    [finding] = check(theory)
    assert finding.kind == "failed_test"
    assert finding.explanation == str(engine_for(theory).explain(goal))


def test_rules_that_block_or_are_counted_are_used():
    theory = ml.parse(
        """ok(X) if q(X), not bad(X), N is count(Y for near(X, Y)), N > 0.
        bad(X) if r(X, 1).
        bad(X) if r(X, 2).
        near(X, Y) if r(X, Y).
        near(X, Z) if near(X, Y), r(Y, Z).
        q(a). q(b). r(a, 1). r(b, a).
        @negative ok(a). @positive ok(b)."""
    )
    found = report(theory)
    assert (found.findings, [rule.source.line for rule in found.unused]) == ([], [3])


def test_exit_status_and_streams(mlrules, tmp_path):
    def run(text):
        (tmp_path / "t.rules").write_text(text)
        return mlrules("check", "t.rules")

    clean = run("q(a). @positive q(a).\np(X) if q(X).")
    assert (clean.returncode, clean.stdout) == (0, "")
    assert "t.rules:2: note: no example uses" in clean.stderr
    flawed = run("q(a).\np(X) if q(X, _).")
    assert flawed.returncode == 1
    assert flawed.stdout.startswith("t.rules:2: q takes 1 argument, not 2")
    assert run("p(X) if").returncode == 2


def test_a_rule_that_names_the_value_fills_a_gap():
    bands = "@input s: 300..850. @first r/2."
    bands += " r(A, 1) if s(A, S), S < 600. r(A, 2) if s(A, S), S > 600."
    assert len(ml.check(ml.parse(bands))) == 1
    assert ml.check(ml.parse(bands + " r(A, 3) if s(A, 600).")) == []


@pytest.mark.parametrize(
    "text",
    [
        "q(1). r(1). p(X) if q(X). p(X) if q(X), r(X). n(N) if N is count(X for p(X)).",
        "p(X) if var(X), X = 1, not var(X).",
    ],
)
def test_no_alarm_where_order_or_number_matters(text):
    assert ml.check(ml.parse(text)) == []
