"""`@import`: its syntax, its rows as facts, and its empty cells."""

import pickle
import subprocess
import sys
from contextlib import suppress
from datetime import date
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.token import Keyword

import mlrules as ml
from mlrules.engine.rows import relation_requests
from mlrules.language.layout import format_text
from mlrules.render.lexer import RulesLexer

SHOP = """
@target big/1, total/2.
@import order(customer, "Order no", amount) from "orders.csv".
total(C, T) if T is sum(A for order(C, _, A)).
big(C) if order(C, _, A), A > 100.
"""
ORDERS = "Customer,Order no,Amount\nann,o1,150\nann,,0.1\nbob,o3,\nbob,o4,5\ncy,o5,7\n"


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "orders.csv").write_text(ORDERS)
    (tmp_path / "shop.rules").write_text(SHOP)
    return tmp_path / "shop.rules"


def with_rows(engine, name, columns, rows):
    engine._session.change(relation_requests(name, columns, rows))
    return engine


def test_syntax():
    theory = ml.parse('@import part(item, "Part name") from "p.csv". @import 表(甲).')
    part = theory.imports["part"]
    assert (part.name, part.columns, part.path) == ("part", ("item", "Part name"), None)
    assert str(theory) == '@import part(item, "Part name") from "p.csv".\n@import 表(甲).\n'
    assert ml.parse(str(theory)) == theory != ml.parse("@import part(item). @import 表(甲).")
    assert format_text('@import  p(a,b)from"p.csv" .') == '@import p(a, b) from "p.csv".\n'
    tokens = RulesLexer().get_tokens('@import p(from) from "p.csv".')
    assert [kind is Keyword for kind, text in tokens if text == "from"] == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@import p.", "needs a name with its columns"),
        ('@import "p.csv".', "needs a name with its columns"),
        ("@import p(Item).", "Item is not the name of a column"),
        ("@import p(a, a).", "has the column a twice"),
        ("@import p(a) from p.", "the name of a file, in quotes"),
        ("@import p(a). @import p(a, b).", "p is imported twice"),
        ("@case c { @import p(a). }", "cannot stand in the case"),
    ],
)
def test_bad_forms(text, message):
    with pytest.raises(ml.Error, match=message):
        ml.parse(text)


def test_only_tables_can_be_imported(tmp_path):
    (tmp_path / "t.rules").write_text('@import p(a) from "notes.ini".')
    with pytest.raises(ml.Error, match=r"cannot import notes\.ini"):
        ml.load(tmp_path / "t.rules")


def test_a_loaded_theory_finds_its_table_from_anywhere(shop, tmp_path, monkeypatch, engine_for):
    (other := tmp_path / "other").mkdir()
    (other / "main.rules").write_text('@include "../shop.rules".')
    monkeypatch.chdir(other)
    theory = ml.load("main.rules")
    monkeypatch.chdir(tmp_path)
    theory.save(other / "saved.rules")
    assert ml.parse(str(theory)) == theory
    for each in (pickle.loads(pickle.dumps(theory)), ml.load(other / "saved.rules")):
        assert engine_for(each).ask("total(cy, T)") == [{"T": 7}]


def test_tables_at_run_time(shop, engine_for):
    with pytest.raises(ml.Error, match=r"parse reads no files(.|\n)*--table order=FILE"):
        engine_for(SHOP)
    with pytest.raises(ml.Error, match="did you mean order"):
        engine_for(SHOP, tables={"orders": []})
    rows = [{"customer": "di", "Order no": 1, "amount": "1.5"}]
    for theory in (SHOP, ml.load(shop)):
        engine = engine_for(theory, tables={"order": rows})
        assert engine.ask("order(C, O, A)") == [{"C": "di", "O": 1, "A": 1.5}]
    assert engine_for(SHOP, tables={"order": None}).ask("order(C, O, A)") == []


def test_a_bad_cell_is_an_error_with_its_place(shop):
    shop.with_name("orders.csv").write_text(ORDERS + "di,o6,lots\n")
    with pytest.raises(ml.Error, match=r"orders\.csv.*7.*Amount.*lots"):
        ml.Engine(ml.load(shop))


def test_an_id_column_may_repeat_or_be_empty(engine_for):
    rows = [{"id": 1, "n": 1}, {"id": 1, "n": 2}, {"id": None, "n": 4}]
    engine = engine_for("@import p(id, n).", tables={"p": rows})
    assert engine.ask("S is sum(N for p(_, N))") == [{"S": 7}]


def test_check_works_without_the_file(shop):
    assert ml.check(ml.load(shop)) == []
    shop.with_name("orders.csv").unlink()
    assert ml.check(ml.load(shop)) == ml.check(ml.parse(SHOP)) == []
    with pytest.raises(ml.Error, match="cannot find"):
        ml.Engine(ml.load(shop))


def test_the_row_is_certain_and_only_its_cell_unknown(shop, engine_for):
    engine = engine_for(ml.load(shop))
    assert engine.ask("total(ann, T), N is count(O for order(ann, O, _))") == [{"T": 150.1, "N": 2}]
    assert engine.ask("order(C, _, _)") == [{"C": "ann"}, {"C": "bob"}, {"C": "cy"}]
    assert engine.ask("order(bob, O, A)") == [{"O": "o4", "A": 5}]
    assert (engine.holds("big(ann)"), engine.holds("big(cy)")) == (True, False)
    for goal in ("total(bob, T)", "not big(bob)", "order(bob, o3, A)"):
        with pytest.raises(ml.UnknownError, match=r"amount\(bob\)"):
            engine.ask(goal)


def test_policy(shop):
    with ml.Policy(ml.load(shop)) as policy:
        assert policy.decide({"id": "ann"}).values == {"big": True, "total": 150.1}
        undecided = policy.decide({"id": "bob"})
    assert undecided.values == {"big": ml.UNKNOWN, "total": ml.UNKNOWN}
    assert undecided.missing == ["amount"]


def test_explanations(shop, engine_for):
    engine = engine_for(ml.load(shop))
    assert "order(ann, o1, 150)" in str(engine.explain("big(ann)"))
    assert engine.explain("total(ann, T)").holds
    assert "unknown" in str(engine.explain("big(bob)"))
    assert "at least 101 for cy, o5" in str(engine.explain("big(cy)"))
    assert "order(bob, o3, _)" in str(engine.explain("not order(bob, _, _)"))


def test_ebg(shop):
    learner = ml.EBG(ml.load(shop)).fit(["big(ann)"])
    assert learner.predict(["big(ann)", "big(bob)", "big(cy)"]) == [True, False, False]


def test_export_and_command_line(shop, tmp_path):
    ml.load(shop).save(program := tmp_path / "shop.pl")
    goal = "total(cy, T), catch(total(bob, _), error(E, _), true), print(T-E)"
    words = ["swipl", "--on-warning=status", "-g", goal, "-t", "halt", program]
    ran = subprocess.run(words, capture_output=True, text=True, timeout=30)
    assert (ran.returncode, ran.stdout) == (0, "7-empty_cell(amount)")
    (other := tmp_path / "other.csv").write_text("customer,order no,amount\ncy,o1,9\n")
    words = [sys.executable, "-m", "mlrules", "ask", shop, "total(cy, T)", f"--table=order={other}"]
    assert subprocess.run(words, capture_output=True, text=True, timeout=30).stdout == "T = 9\n"


def test_any_value_can_be_a_cell(engine_for):
    values = ["null", 'a"\\_', 2**70, 1e-7, 1e300, -0.5, date(2016, 2, 29), True]
    engine = engine_for("@import p(a, b).", tables={"p": None})
    with_rows(engine, "p", ["a", "b"], [(value, None) for value in values])
    expected = [*values[:-2], ml.Term("date", 2016, 2, 29), "true"]
    assert [answer["A"] for answer in engine.ask("p(A, _)")] == expected


def test_an_input_can_be_imported(engine_for):
    rows = [{"who": "ann", "pay": 5}, {"who": "bob", "pay": None}]
    engine = engine_for("@input pay: 0..9. @import pay(who, pay).", tables={"pay": rows})
    assert engine.holds("pay(ann, 5), missing(bob, pay)")
    with pytest.raises(ml.UnknownError, match=r"pay\(bob\)"):
        engine.ask("S is sum(P for pay(_, P))")


def test_rules_and_empty_cells_do_not_mix(engine_for):
    engine = engine_for("@import p(a, b). p(X, X) if X = 1.", tables={"p": None})
    with pytest.raises(ml.Error, match="cannot have both rules and a table with empty cells"):
        with_rows(engine, "p", ["a", "b"], [(1, None)])


RULES = """
@import r(a, b, c).
@first level/2.
level(K, V) if r(K, _, V).
level(_, 0).
path(X, Y) if r(X, Y, _).
path(X, Y) if path(X, Z), r(Z, Y, _).
cut(V) if r(1, V, _), !.
same(X, X).
"""
QUESTIONS = [
    "r(1, V, _)",
    "r(V, V, _)",
    "r(_, V, V)",
    "r(1, X, _), r(X, _, V)",
    "r(1, X, Y), same(X, Y), V = yes",
    "r(1, X, _), X \\= 2, V = yes",
    "dif(X, 2), r(1, X, _), V = yes",
    "not r(1, 2, _), V = yes",
    "not r(2, _, _), V = yes",
    "forall(r(1, X, _), X > 1), V = yes",
    "V is count(X for r(1, X, _))",
    "V is sum(X for r(1, _, X))",
    "V is max(X for r(_, X, _))",
    "findall(X, r(1, X, _), V)",
    "setof(X, Y^r(1, X, Y), V)",
    "findall(Xs, bagof(X, r(1, X, _), Xs), V)",
    "aggregate_all(count, X, r(_, X, _), V)",
    "findall(x, distinct(X, r(_, X, _)), V)",
    "maplist([K, X]>>r(K, X, _), [1], V)",
    "(if r(1, X, _) then V = X else V = none)",
    "(if r(2, _, X), X > 1 then V = yes else V = no)",
    "level(1, V)",
    "level(1, 2), V = yes",
    "V is count(K for level(K, 0))",
    "path(1, V)",
    "not path(1, 3), V = yes",
    "cut(V)",
]
CELLS = st.sampled_from([1, 1, 2, 2, 3, None])
TABLES = st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4).filter(
    lambda rows: 0 < sum(row.count(None) for row in rows) < 4
)


def given_answers(rows):
    """The answers to each question that is not unknown."""
    answers = {}
    with ml.Engine(ml.parse(RULES), 10, tables={"r": None}) as engine:
        with_rows(engine, "r", ["a", "b", "c"], rows)
        for question in QUESTIONS:
            with suppress(ml.UnknownError):
                answers[question] = {repr(answer["V"]) for answer in engine.ask(question)}
    return answers


@settings(max_examples=40)
@given(TABLES)
def test_what_is_given_holds_under_every_filling(rows):
    certain = given_answers(rows)
    choices = [product(*([cell] if cell else [1, 2, 3] for cell in row)) for row in rows]
    for filled in product(*choices):
        actual = given_answers(filled)
        for question, answers in certain.items():
            assert answers <= actual[question], question
            assert answers or not actual[question], question
