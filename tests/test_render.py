"""Explanations, derivations and theories in each format."""

import json
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import mlrules as ml
from mlrules import Change, Explanation, Step, Term
from mlrules.language.proofs import KINDS

LOAN = """\
@operational score/2, age/2, banned/1.
@fixed age/2.
@rule basic "Policy 1": approve(A) if
    score(A, S), S >= 620, age(A, Y), Y >= 18, not banned(A).
@say approve(A) "{A} gets the loan".
@say score(?人, ?分) "{人}的分数是{?分}".
@case ann { score(ann, 610). age(ann, 30). }
@case bob { score(bob, 700). age(bob, 30). }
@case cy { score(cy, 500). age(cy, 17). }
"""
MARKUP = '<img src=x onerror="alert(1)"></pre>&amp; \\N `*a*` $$x$$ {0} %% #35; 玻璃'


@pytest.fixture
def cli(mlrules, tmp_path):
    (tmp_path / "t.rules").write_text(LOAN, encoding="utf-8")
    return mlrules


@pytest.fixture
def marked_up():
    goal = Term("p", MARKUP)
    clause = ml.Clause(goal, name="r", citation=MARKUP, source=ml.Source("<b>.rules", 1))
    tree = Step(goal, "failed", children=[Step(goal, "absent", clause, clause.source)])
    return Explanation(False, tree, [[Change(None, goal)]], ((Term("p", ml.Var("X")), "{X}"),))


class Page(HTMLParser):
    """The tags and the text of some HTML, whose tags must be balanced."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.open, self.depth = set(), "", [], 0
        self.feed(html)
        assert self.open == []

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.open += [tag] * (tag != "meta")
        self.depth = max(self.depth, len(self.open))

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data * (self.open[-1:] != ["style"])


def said(templates, step):
    pairs = tuple(each.args for each in ml.parse(templates).declared("say"))
    return Explanation(step.holds, step, [], pairs).sentences()


def test_why_not_names_values_rule_place_and_repair(cli):
    done = cli("why", "t.rules", "approve(ann)", "--case", "ann")
    verdict, tree, failed, repairs = done.stdout.split("\n\n")
    assert (done.returncode, verdict) == (1, "approve(ann) is false.")
    assert "[basic, Policy 1, t.rules:3]" in tree
    assert "✓ score(ann, 610)  “ann的分数是610”  [t.rules:7]" in tree
    assert failed.splitlines()[1:] == ["  ✗ score(ann, 610), and 610 >= 620 is false"]
    assert repairs.splitlines()[1:] == ["  - score at least 620 for ann (now 610)"]


def test_json_lists_every_failed_condition(cli):
    data = json.loads(cli("why", "t.rules", "approve(cy)", "--case", "cy", "--json").stdout)
    assert (data["holds"], data["repairs"]) == (False, [])
    assert [data["steps"][i]["arguments"] for i in data["failed_conditions"]] == [
        [500, 620],
        [17, 18],
    ]
    assert len({tuple(step) for step in data["steps"]}) == 1


def test_formats_of_the_command(cli, tmp_path):
    why = ("why", "t.rules", "approve(bob)", "--case", "bob")
    done = cli(*why, "--say")
    assert (done.returncode, done.stdout) == (0, "bob gets the loan\nbob的分数是700\n")
    assert cli(*why, "--dot").stdout.startswith("digraph")
    assert cli(*why, "--mermaid").stdout.startswith("flowchart")
    assert cli(*why, "--html", "why.html").stdout == ""
    assert "bob的分数是700" in Page((tmp_path / "why.html").read_text(encoding="utf-8")).text


@pytest.mark.parametrize(
    "args",
    [
        ("why", "t.rules", "true", "--json", "--dot"),
        ("why", "t.rules", "true", "--html", "t.rules"),
        ("why", "t.rules", "aprove(bob)", "--case", "bob"),
        ("graph", "t.rules", "-o", "t.rules"),
    ],
)
def test_a_mistake_is_an_error_and_keeps_the_input(cli, tmp_path, args):
    done = cli(*args)
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)
    assert (tmp_path / "t.rules").read_text(encoding="utf-8") == LOAN


def test_an_unknown_goal_is_never_called_false(cli, root):
    done = cli("why", root / "examples" / "loan.rules", "approve(di)", "--case", "di")
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "approve(di) is unknown.")
    assert "approve(di) is false" not in done.stdout


@pytest.mark.parametrize("kind", KINDS)
def test_a_step_that_does_not_hold_says_so_in_words(kind):
    step = Step(3 if kind == "omitted" else Term("p", "a"), kind)
    [shown] = Explanation(step.holds, step).to_dict()["steps"]
    assert shown["text"] != shown["goal"] or step.holds
    assert str(step).startswith(("✗", "?")) != bool(step.holds)


def test_a_constant_of_the_rule_is_not_traced_to_a_fact(engine_for):
    engine = engine_for("ok if a(X), b(_), X > 5. a(1). b(5).")
    assert "✗ a(1), and 1 > 5 is false" in str(engine.explain("ok"))


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (Change(Term("n", "a", 9), Term("n", "a", 0), "at most"), "n at most 0 for a (now 9)"),
        (Change(None, Term("n", "a", 2), "at least"), "n at least 2 for a (now missing)"),
        (Change(Term("job", "none"), Term("job", "cook")), "job = cook (now none)"),
        (Change(Term("e", 1, 2), Term("e", 3, 4)), "replace e(1, 2) with e(3, 4)"),
        (Change(None, "open"), "add open"),
        (Change(Term("banned", "a"), None), "remove banned(a)"),
    ],
)
def test_changes_in_words(change, text):
    assert str(change) == text


def test_templates_are_matched_and_filled_once():
    templates = '@say p(X, X) "same". @say p(a, Y) "a: {Y}". @say p(X, Y) "{X} {X.real} {} {Y}".'
    assert said(templates, Step(Term("p", 1, 1), "fact")) == ["same"]
    assert said(templates, Step(Term("p", "a", Term("date", 2020, 1, 2)), "fact")) == [
        "a: 2020-01-02"
    ]
    assert said(templates, Step(Term("p", "{Y}", "\\1"), "fact")) == ["{Y} {X.real} {} \\1"]
    assert said(templates, Step(Term("p", "b", ml.Var("_")), "absent")) == []


def test_a_goal_that_fails_is_not_stated_as_true():
    plain, denial = '@say p(X) "{X} is in". ', '@say not(p(X)) "{X} is out".'
    for step in Step(Term("p", "a"), "absent"), Step(Term("\\+", Term("p", "a")), "negation"):
        assert said(plain, step) == ["✗ a is in"]
        assert said(plain + denial, step) == ["a is out"]


def test_a_proof_thousands_of_steps_deep():
    tree = Step.from_rows((n, Term("down", n), "rule", None, None, ()) for n in range(5000))
    deep = Explanation(True, tree)
    assert [step["parent"] for step in json.loads(deep.to_json())["steps"]] == [None, *range(4999)]
    assert max(map(len, str(deep).splitlines())) < 120
    assert deep.to_dot().count("->") == deep.to_mermaid().count("-->") == 4999
    page = Page(deep.to_html())
    assert page.depth < 100
    assert "[4999] ✓ down(4999)" in page.text


def test_markup_stays_text_in_html_and_json(marked_up):
    page = Page(marked_up.to_html())
    assert not page.tags & {"img", "b", "script"}
    assert page.text.count(MARKUP) >= 3
    assert json.loads(marked_up.to_json())["steps"][0]["arguments"] == [MARKUP]


def test_markup_stays_text_in_mermaid(marked_up):
    labels = [line[6:-2] for line in marked_up.to_mermaid().splitlines()[1:3]]
    assert not set("".join(labels).replace("<br>", "")) & set('<>"`*$%&\\{}')
    assert all("玻璃" in label for label in labels)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_markup_as_text(marked_up, run, tmp_path):
    (tmp_path / "why.dot").write_text(marked_up.to_dot(), encoding="utf-8")
    svg = ElementTree.fromstring(run("dot", "-Tsvg", "why.dot").stdout)
    assert f"✗ {MARKUP}" in list(svg.itertext())


def test_control_characters_do_not_reach_the_terminal():
    step = Step("p", "rule", ml.Clause("p", citation="a\x1b[2J\nb"))
    assert str(Explanation(True, step)).endswith("✓ p  [a\\x1b[2J\\nb]")


def test_dependency_graph_marks_negative_edges():
    theory = ml.parse(
        ":- halt. a(X) if b(X), not (c(X), X > 1), findall(Y, a(Y), _), typo. b(1). c(2). "
        "d if (if b(1) then c(1) else c(2))."
    )
    lines = [line.strip() for line in theory.to_mermaid().splitlines()]
    names = dict(line[:-2].split('["') for line in lines if '["' in line)
    edges = {" ".join(names.get(w, w) for w in line.split()) for line in lines if "->" in line}
    assert edges == {
        "a/1 --> a/1",
        "a/1 --> b/1",
        "a/1 -. not .-> c/1",
        "a/1 --> typo/0<br>not in this theory",
        "d/0 -. not .-> b/1",
        "d/0 --> c/1",
    }
    assert theory.to_dot().count("dashed") == 2


def test_ebg_page_and_notebook_cells(root):
    theory = ml.load(root / "examples" / "safe_to_stack_zh.rules")
    learner = ml.EBG(theory)
    assert "not fitted" in Page(learner._repr_html_()).text
    derivation = learner.fit().derivations_[0]
    assert str(derivation.rule) in Page(learner._repr_html_()).text
    assert str(theory).strip() in Page(theory._repr_html_()).text
    proof, generalized = Page(derivation.to_html()).text.split("Generalized")
    assert "较轻(盒子, 茶几)" in proof
    assert "较轻(?" in generalized
    assert "Perceptron" in Page(ml.Perceptron()._repr_html_()).text


def test_a_notebook_shows_only_the_start_of_a_long_theory():
    text = Page(ml.parse("".join(f"n({i}).\n" for i in range(5000)))._repr_html_()).text
    assert ("n(199)." in text, "n(200)." in text, "print()" in text) == (True, False, True)
