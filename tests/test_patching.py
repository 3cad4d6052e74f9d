"""Edits to a theory's text: it reads as the edited theory, and the rest stays as it was."""

import pickle
import re
from dataclasses import replace
from random import Random

import pytest

import mlrules as ml
from mlrules.language.spans import comments
from mlrules.language.statements import Declaration, expand
from mlrules.language.terms import chain, operands
from mlrules.render.revisions import Verdict, report_text
from mlrules.symbolic.revision.edits import Edit, outcome, place
from mlrules.symbolic.revision.patching import diff_of, patched


def clause(text):
    return ml.parse(text).clauses[0] if text else None


def applied(theory, edits):
    """`theory` after `edits`: the reference for `patched`, without any text."""
    statements = [*expand(theory.statements)]
    for edit in edits:
        at = place(statements, edit)
        statements[at : at + (edit.before is not None)] = outcome(edit)
    return ml.Theory(statements)


def edited(theory, index, new):
    return patched(
        theory, [Edit("", None if index is None else theory.clauses[index], clause(new))]
    )


TALL = "p(X) :-  % why\n    a(X),  % one\n    b(X).  % two\n"
LEADING = "p(X) if a(X)  % one\n    and b(X)  % two\n    and c(X).\n"


@pytest.mark.parametrize(
    ("text", "index", "new", "expected"),
    [
        ("p(X) if X≥1_000 and X<2.50.", 0, "p(X) if X >= 1000, X < 3.", "p(X) if X≥1_000 and X<3."),
        ("p(X) if X > 2 * /* c */ 2.", 0, "p(X) if X >= 2 * -1.", "p(X) if X >= 2 * /* c */ -1."),
        ("p(X) if X > -2 or a.", 0, "p(X) if (X > 4 ; a), b.", "p(X) if (X > 4 or a), b."),
        ("p if a or  b.", 0, "p if (a ; b), c.", "p if (a or  b), c."),
        ("好（X） if 甲（X，1），乙（X）。", 0, "好(X) if 甲(X, 1), 丙(X, 2), 乙(X).",
         "好（X） if 甲（X，1），丙（X，2），乙（X）。"),
        (TALL, 0, "p(X) if a(X).",
         "p(X) :-  % why\n    a(X).  % one\n    % two (condition dropped)\n"),
        (TALL, 0, "p(X) if b(X).",
         "p(X) :-  % why\n    % one (condition dropped)\n    b(X).  % two\n"),
        (TALL, 0, "p(X) if a(X), b(X), not c(X).", TALL.replace(".", ",") + "    \\+ c(X).\n"),
        (TALL, 0, None, "% why#    % one#    % two#".replace("#", " (rule dropped)\n")),
        ("p if at_least(1, [a, b]).", 0, "p if at_least(1, [a, b, c]).",
         "p if at_least(1, [a, b, c])."),
        ("p if q, r(1, u).", 0, "p if q, not s(2).", "p if q, not s(2)."),
        (TALL, None, "p(Y) if c(Y), d(Y).", TALL + "p(Y) :-\n    c(Y),\n    d(Y).\n"),
        (LEADING, 0, "p(X) if a(X), b(X).", "p(X) if a(X)  % one\n    and b(X).  % two\n"),
        (LEADING, 0, "p(X) if a(X), d, b(X), c(X).", LEADING.replace("one\n", "one\n    and d\n")),
        ('@rule r "§ 1":  p if a,b.', 0, '@rule r "§ 1": p if b.', '@rule r "§ 1":  p if b.'),
        ("\ufeffp if a.\r\n\r\nq.\r\n", None, "p if b.", "\ufeffp if a.\r\np if b.\r\n\r\nq.\r\n"),
        ("@first r/1.\nr(1) if a.\n% else\nr(0).", None, "r(2) if b.",
         "@first r/1.\nr(1) if a.\nr(2) if b.\n% else\nr(0)."),
        ("@operational a/2. % c\np(X) if a(X, 1).", 0, "p(X) if b(X, 1).",
         "@operational a/2, b/2. % c\np(X) if b(X, 1)."),
        ("@input a: text.\np(X) if a(X, u).", 0, "p(X) if b(X, N), N > 1, c(X, v).",
         "@input a: text, b: number, c: text.\np(X) if b(X, N), N > 1, c(X, v)."),
        ("q  if a.\n@textbook { % c\n A(x) → P(x) }\n", 1, "p(X) if b(X).",
         "q  if a.\n% c\np(X) if b(X).\n"),
    ],
)  # fmt: skip
def test_only_what_must_change_changes(text, index, new, expected):
    assert str(edited(ml.parse(text), index, new)) == expected


GOALS = ["a(X)", "not b(X, 'u. v')", "X>=1", "X ≤ -2.5", "(a(X) or c)", "d（X，[1, 2]）", "X > 3"]
GAPS = [" ", " ", "\n    ", "  % note, and.\n  ", " /* if */ "]


def random_text(random):
    def rule():
        words = [random.choice(["p(X)", "q(X)", "@rule n: p(X)"]), random.choice(["if", ":-"])]
        for goal in random.sample(GOALS, random.randint(1, 3)):
            words += [goal, random.choice([",", "and", "，", ",", "or"])]
        return "".join(word + random.choice(GAPS) for word in words[:-1]) + random.choice(".。")

    others = ["f(1). f(2).", "@case k { f(3). }", "@textbook { A(x) → Q(x) }.", "@target p/1, q/1."]
    parts = [rule(), rule(), rule(), random.choice(others)]
    return "".join(part + random.choice(GAPS) for part in random.sample(parts, 4))


def random_edit(theory, random):
    old = random.choice(theory.clauses)
    goals, new = operands(old.body), clause(f"p if {random.choice(GOALS)}.").body
    at = random.randrange(len(goals) + 1)
    goals[at : at + random.randint(0, 1)] = [new] * random.randint(0, 1)
    after = replace(old, body=chain(goals or ["true"]))
    change, ahead_of = Edit("change condition", old, after), random.choice([None, old])
    added = Edit("add rule", None, after, ahead_of=ahead_of)
    return random.choice([change, change, change, added, Edit("drop rule", old, None)])


@pytest.mark.parametrize("seed", range(25))
def test_patched_text_is_the_edited_theory_with_every_comment(seed):
    random = Random(seed)
    text = random_text(random)
    theory, edits = ml.parse(text), []
    assert str(patched(theory, [])) == text
    for _ in range(3):
        edits.append(random_edit(applied(theory, edits), random))
    revised = patched(theory, edits)
    assert ml.parse(str(revised)) == revised == applied(theory, edits)
    unmarked = re.sub(r" \(\w+ dropped\)", "", str(revised))
    assert sorted(comments(unmarked)) == sorted(comments(text))


def test_imports_and_includes_work_wherever_it_is_saved(tmp_path):
    text = '@import t(a) from "t.csv".  % c\n@include "more.rules".\np(X)  if t(X), X > 1.\n'
    (tmp_path / "away").mkdir()
    (tmp_path / "t.csv").write_text("a\n1\n")
    (tmp_path / "more.rules").write_text("q if a.\nq if b.\n")
    (tmp_path / "main.rules").write_text(text)
    theory = ml.load(tmp_path / "main.rules")
    own = edited(theory, 2, "p(X) if t(X), X > 2.")
    assert str(own) == text.replace("> 1", "> 2")
    for revised in (own, edited(theory, 0, "q if c."), edited(own, None, "q if c.")):
        for name in ("new.rules", "away/new.rules"):
            revised.save(tmp_path / name)
            assert ml.load(tmp_path / name) == revised
            assert "p(X)  if" in (tmp_path / name).read_text()


def test_an_included_rule_is_edited_in_its_own_file_and_keeps_its_comments(tmp_path):
    texts = {
        "main": '@include "shared.rules". % ours\np  if q. % top\n',
        "shared": '% shared\nq  if a. % one\n@include "deep.rules".\nq if b. % two\n% end',
        "deep": "% deep\na  if c.\n",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.rules").write_text(text)
    theory = ml.load(tmp_path / "main.rules")
    edits = [Edit("", theory.clauses[0], clause("q if d.")), Edit("", None, clause("a if e."))]
    revised, lines = patched(theory, edits), diff_of(theory, edits).splitlines()
    assert str(revised) == (
        "% ours\n% shared\nq  if d. % one\n% deep\na  if c.\na  if e.\nq if b. % two\n% end\n"
        "p  if q. % top\n"
    )
    changed = [line.split("\t")[0].split("/")[-1] for line in lines if line[0] == "+"]
    assert changed == ["shared.rules", "+q  if d. % one", "deep.rules", "+a  if e."]


def test_other_theories_are_printed_anew_only_if_they_must_be(tmp_path):
    (tmp_path / "plain.pl").write_text("% c\np :-  a.\n")
    (tmp_path / "grammar.pl").write_text("p :- a.\ns --> [].\n")
    assert str(edited(ml.load(tmp_path / "plain.pl"), 0, "p if b.")) == "% c\np :-  b.\n"
    for theory in (ml.load(tmp_path / "grammar.pl"), ml.parse("p :- a.") + ml.parse("q.")):
        assert str(edited(theory, 0, "p if b.")) == str(theory).replace("if a", "if b")


def test_pickles_and_model_files_keep_the_text(tmp_path):
    theory = ml.parse(TALL)
    revised = edited(theory, 0, "p(X) if b(X).")
    assert str(theory) == "p(X) if a(X), b(X).\n"
    assert str(pickle.loads(pickle.dumps(revised))) == str(revised)
    model = ml.RuleList().fit([[0], [1]], [0, 1])
    model.revised_ = revised
    model.save(tmp_path / "model.npz")
    assert str(ml.load_model(tmp_path / "model.npz").revised_) == str(revised)


def test_diff_and_report():
    theory = ml.parse("% c\np(X) :- X>1.\n")
    edit = Edit("move threshold", theory.clauses[0], clause("p(X) if X > 2."), (3, 5))
    assert diff_of(theory, [edit]).endswith(" % c\n-p(X) :- X>1.\n+p(X) :- X>2.\n")
    assert report_text([edit], Verdict((4, 2, 3), is_held_out=True)).splitlines() == [
        "1. move threshold in p/1 (<text>:2)",
        "   - p(X) if X > 1.",
        "   + p(X) if X > 2.",
        "   fixes 2 rows: 4, 6",
        "   breaks none",
        "",
        "Accuracy on 4 held-out rows: 50.0% before, 75.0% after.",
    ]
    with pytest.raises(ml.InputError, match="no clause"):
        patched(theory, [edit, edit])


def test_fixed_names_a_rule():
    text = "@fixed grown, age/2.\n@rule grown: adult(A) if age(A, N), N > 17.\nage(ann, 9).\n"
    theory = ml.parse(text)
    assert theory.statements[0] == Declaration("fixed", "grown")
    assert ml.parse(str(theory)) == theory
    assert not ml.Engine(theory).explain("adult(ann)").repairs
    assert not [finding for finding in ml.check(theory) if "grown" in str(finding)]
    with pytest.raises(ml.Error, match=r"(?s)no rule is named grwn.*grown"):
        ml.parse(text.replace("grown,", "grwn,"))
