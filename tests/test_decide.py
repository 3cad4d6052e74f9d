"""`decide`, from Python and the command line."""

import csv
import sys
from datetime import date

import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest

import mlrules as ml

LOAN = """@target approve/1, rate/2, all flag/2.
@first rate/2.
approve(A) if job(A, employed), credit_score(A, S), S >= 700, not risky(A).
@rule too_much "Policy 4": risky(A) if debt(A, D), income(A, I), D / I > 0.4.
rate(A, 0.03) if credit_score(A, S), S >= 750.
rate(_, 0.05).
flag(A, low_score) if credit_score(A, S), S < 700.
"""
APPLICANTS = """ID,Name,Job,Credit Score,Debt,Income
007,=Ann,employed,760,1200.38,3000.95
008,Bob,Employed,710,,2000
009,Cy,employed,650,n/a,2000
010,Di,employed,800,900,1000
011,Ed,employd,800,0,1000
012,Flo,employed,800,1,0
013,Gus,employed,high,1,1
"""


@pytest.fixture(params=["sql", "prolog"])
def decide(request):
    def call(text, table, **settings):
        return ml.decide(ml.parse(text), table, route=request.param, **settings)

    return call


@pytest.fixture
def applicants(tmp_path):
    (tmp_path / "loan.rules").write_text(LOAN)
    (tmp_path / "people.csv").write_text(APPLICANTS)
    return tmp_path / "people.csv"


@pytest.fixture
def command(run):
    return lambda *args: run(sys.executable, "-m", "mlrules", "decide", *args)


def test_decisions_unknowns_and_errors(decide, applicants):
    decisions = decide(LOAN, applicants)
    assert decisions.row_keys() == ["007", "008", "009", "010", "011", "012", "013"]
    assert decisions.to_list()[:5] == [True, None, False, False, False]
    assert decisions["rate"][:3] == [0.03, 0.05, 0.05]
    assert decisions["flag"][:3] == [[], [], ["low_score"]]
    assert decisions.missing()[:3] == [[], ["debt"], []]
    zero, word = decisions.to_list()[5:]
    assert str(zero).startswith("people.csv, row 7: division by zero")
    assert str(word) == "people.csv, row 8: Credit Score must be a number, not 'high'"
    with pytest.raises(ml.Error, match="row 8"):
        bool(word)


def test_reasons_and_summary(decide, applicants):
    decisions = decide(LOAN, applicants)
    assert decisions.reasons()[:5] == [
        "approve (line 3)",
        "missing debt",
        "approve (line 3) fails at credit_score(A, S), S >= 700",
        'too_much "Policy 4" (line 4) holds, so approve (line 3) fails at not risky(A)',
        "approve (line 3) fails at job(A, employed)",
    ]
    summary = decisions.summary
    assert summary.decisions["approve"] == {"false": 3, "true": 1, "unknown": 1, "error": 2}
    assert summary.missing["approve"] == {"debt": 1}
    assert list(summary.rules.values()) == [1, 1, 3, 2, 1]
    assert summary.typos == [("Job", "employd", 1, "employed")]


ORDERS = """@target big/1, total/2.  @import order(customer, amount).
total(C, T) if T is sum(X for order(C, X)).
big(C) if order(C, X), X > 100."""


def test_an_empty_cell_of_a_related_table_is_unknown(decide):
    orders = {"customer": ["1.50", "1.50", "b", "b", "c"], "amount": [0.1, 0.2, None, 500, None]}
    decisions = decide(ORDERS, {"id": ["1.50", "b", "c", "d", None]}, tables={"order": orders})
    assert decisions["big"][:4] == [False, True, None, False]
    assert decisions["total"][:4] == [0.3, None, None, 0]
    assert decisions.missing("total")[1] == ["amount(b)"]
    assert "id is empty" in decisions.errors[4].message


def test_an_order_without_a_customer_could_be_anyones(decide):
    orders = {"customer": ["a", "n/a"], "amount": [500, 200]}
    assert decide(ORDERS, {"id": ["a", "b"]}, tables={"order": orders}).to_list() == [True, None]


STAFF = {"id": [1, 2, 3, 4], "boss": [1, 1, 2, 9], "pay": [10, 20, 5, 5]}


def test_rules_may_read_other_rows(decide):
    text = "@target more/1.  more(E) if boss(E, B), pay(E, P), pay(B, Q), P > Q."
    assert decide(text, STAFF).to_list() == [False, True, False, None]
    with pytest.raises(ml.InputError, match="row 3: id is 1, as in the table, row 1"):
        decide(text, STAFF | {"id": [1, 2, 1, 4]})


def test_recursion_goes_to_prolog():
    theory = ml.parse("""@target under_two/1.
        above(E, B) if boss(E, B).  above(E, B) if above(E, M), boss(M, B).
        under_two(E) if above(E, 2).""")
    decisions = ml.decide(theory, STAFF)
    assert (decisions.to_list(), decisions.summary.by_prolog) == ([False, False, True, None], 4)
    with pytest.raises(ml.Error, match="above/2 is recursive"):
        ml.decide(theory, STAFF, route="sql")


def test_rows_that_share_a_key_are_decided_apart(decide):
    text = "@target old/1.  old(A) if age(A, N), N > 60."
    assert decide(text, {"id": [1, 1, None], "age": [70, 20, 80]}).to_list() == [True, False, True]


def test_a_column_takes_over_from_sample_facts(decide):
    text = "@target old/1.  age(ann, 70).  old(A) if age(A, N), N > 60."
    assert decide(text, {"age": [70, None, 5]}).to_list() == [True, None, False]
    with pytest.raises(ml.InputError, match=r"row 2: the theory has a fact for age\(ann\)"):
        decide(text, {"id": ["bob", "ann"], "age": [1, 2]})


def test_a_column_may_have_the_name_of_a_built_in(decide):
    text = "@target long/1.  long(A) if length(A, L), L > 2."
    assert decide(text, [{"length": 3}, {"Length": 1}]).to_list() == [True, False]


def test_a_condition_that_holds_is_not_proved_again(decide):
    text = """@target ok/1.  ok(A) if fine(A), n(A, 1).
        fine(A) if n(A, 0).  fine(A) if n(A, N), 1 / N > 0."""
    assert decide(text, {"n": [0, 1]}).to_list() == [False, True]
    assert ml.Policy(ml.parse(text)).decide({"n": 0})["ok"] is False


def test_an_empty_table(decide):
    decisions = decide("@target p/1.  p(A) if n(A, 1).", {"n": []}, why=True)
    assert (decisions.to_list(), decisions.summary.rules) == ([], {"p (line 1)": 0})
    assert list(decisions.to_pandas()) == ["row", "p", "why"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(A) if incme(A, 1).", "no column incme\nhint: did you mean income"),
        ("p(A) if owns(A, _, _).", "nothing supplies owns/3"),
        ("p(A) if vip(A).", r"read the column as vip\(Row, Value\)"),
        ("p(A) if income(A, 1).  income(A, I) if vip(A, I).", "but rules define income/2"),
    ],
)
def test_a_theory_that_does_not_fit_the_table(text, message):
    with pytest.raises(ml.InputError, match=message):
        ml.decide(ml.parse(f"@target p/1. {text}"), {"income": [1], "vip": [1], "p": [True]})


def test_a_row_that_never_ends_costs_only_itself():
    theory = ml.parse("""@target ends/1.  ends(A) if n(A, N), down(N).
        down(0).  down(N) if M is N - 1, down(M).""")
    found = ml.decide(theory, {"n": [1, -1, 2]}, timeout=0.3).to_list()
    assert found[::2] == [True, True]
    assert "time limit" in found[1].message


def test_against_lists_the_rows_that_change(decide, applicants):
    changed = decide(LOAN, applicants, against=ml.parse(LOAN.replace("0.4", "0.95")))
    frame = changed.to_pandas()
    assert frame[["ID", "approve_before", "approve"]].values.tolist() == [["010", True, False]]
    assert (changed.row_keys(), changed.to_list()) == (["010"], [False])


def test_typed_results(decide, tmp_path):
    text = """@target ok/1, due/2, fee/2, all tag/2.
        ok(A) if n(A, 1).  due(A, D) if day(A, X), D is date_add(X, months(1)).
        fee(A, F) if n(A, N), F is N / 4.  tag(A, one) if n(A, 1)."""
    decisions = decide(text, {"n": [1, None], "day": [date(2020, 1, 31), None]})
    decisions.save(tmp_path / "out.parquet")
    expected = [
        {"row": 1, "ok": True, "due": date(2020, 2, 29), "fee": 0.25, "tag": ["one"]},
        {"row": 2, "ok": None, "due": None, "fee": None, "tag": None},
    ]
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == expected
    assert decisions.to_polars().to_dicts() == decisions.to_arrow().to_pylist() == expected


def test_a_large_frame_keeps_its_order(decide):
    frame = pd.DataFrame({"n": [float(n) if n % 997 else None for n in range(150_000)]})
    decisions = decide("@target half/2.  half(A, H) if n(A, N), H is N / 2.", frame, keep="n")
    assert decisions.to_pandas()["half"].equals((frame["n"] / 2).rename("half"))


def test_the_command_writes_csv_and_remarks_apart(command, applicants):
    done = command("loan.rules", "people.csv", "--keep", "name")
    assert list(csv.reader(done.stdout.splitlines()))[:4] == [
        ["ID", "Name", "approve", "rate", "flag"],
        ["007", "'=Ann", "true", "0.03", "[]"],
        ["008", "Bob", "unknown", "0.05", "[]"],
        ["009", "Cy", "false", "0.05", "[low_score]"],
    ]
    assert done.stdout.endswith("013,Gus,error,error,error\n")
    assert done.returncode == 1
    assert "unknown for want of debt (1)" in done.stderr
    assert "Job is 'employd' in 1 row" in done.stderr
    assert "error: people.csv, row 8: Credit Score must be a number" in done.stderr


def test_a_sheet_has_numbers_beside_words_and_no_formula(mlrules, applicants, tmp_path):
    mlrules("decide", "loan.rules", "people.csv", "--keep", "name", "--why", "-o", "out.xlsx")
    _, first, *_, last = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in first[:4]] == ["007", "=Ann", "true", 0.03]
    assert (first[1].data_type, last[3].value) == ("s", "error")


def test_the_command_will_not_overwrite_its_table(mlrules, applicants):
    done = mlrules("decide", "loan.rules", "people.csv", "-o", "people.csv")
    assert (done.returncode, applicants.read_text()) == (2, APPLICANTS)


def test_a_large_file_that_needs_respelling_keeps_keys_with_their_rows(tmp_path):
    lines = (f"{n};{n},50;{'x' * 50}\n" for n in range(200_000))
    (tmp_path / "big.csv").write_text("id;amount;pad\n" + "".join(lines))
    theory = ml.parse("@target v/2.  v(R, X) if amount(R, A), X is A - 0.5.")
    frame = ml.decide(theory, tmp_path / "big.csv").to_pandas()
    assert frame["id"].tolist() == frame["v"].tolist() == list(range(200_000))


def test_many_distinct_texts_are_written(decide):
    names = [f"n{n}" if n % 100 else None for n in range(3000)]
    decisions = decide("@target v/2.  v(R, X) if who(R, X).", {"who": names})
    assert decisions.to_arrow()["v"].to_pylist() == names


def test_the_first_solution_is_that_of_the_first_related_row(decide):
    text = """@target v/2, all vs/2.  @import p(owner, amount).
        v(R, C) if p(R, A), (A > 6 -> C = high ; C = low).  vs(R, C) if v(R, C)."""
    decisions = decide(text, {"id": [1]}, tables={"p": {"owner": [1, 1], "amount": [5, 7]}})
    assert (decisions["v"], decisions["vs"]) == (["low"], [["low", "high"]])


@pytest.mark.parametrize(
    ("rules", "table", "expected"),
    [
        ("p(R) if not bad(R, yes).", {"bad": [True, False]}, [False, True]),
        ("p(R) if not bad(R, yes).", {"bad": ["Y", "FALSE", "无"]}, [False, True, None]),
        ("p(R) if not state(R, bad).", {"state": ["#REF!", " Bad", "n/a"]}, [None, False, None]),
        ("@input job: text.  p(R) if job(R, cook).", {"job": ["COOK", "x"]}, [True, False]),
        ("p(R) if x(R, 0.00001).  p(R) if x(R, foo).", {"x": [0.00001, "bar"]}, [True, False]),
        ("p(R) if x(R, X), abs(X) > 9007199254740992.", {"x": [2**53 + 1, 1]}, [True, False]),
        ("p(R) if last(R, 1).", {"last": [1, 2]}, [True, False]),
        (
            "@input a: one_of([us, de]), b: text.  p(R) if a(R, A), b(R, B), A = B.",
            {"a": ["US", "de"], "b": ["US", "us"]},
            [True, False],
        ),
    ],
)
def test_tables_and_records_are_read_alike(decide, rules, table, expected):
    assert decide(f"@target p/1.  {rules}", table).to_list() == expected
    with ml.Policy(ml.parse(f"@target p/1.  {rules}")) as policy:
        records = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
        assert [policy.decide(each).to_dict()["values"]["p"] for each in records] == expected


@pytest.mark.parametrize(
    ("condition", "table"),
    [
        ("member(R, yes)", {"member": ["yes", "no"]}),
        ("a(R, A), b(R, B), A = B", {"a": ["2024-01-01"] * 2, "b": ["2024-01-01", "tbd"]}),
        ("a(R, A), b(R, B), A < B", {"a": ["13.01.2024"] * 2, "b": ["14.01.2024", "01.01.2024"]}),
    ],
)
def test_columns_that_the_rules_say_little_about(decide, condition, table):
    assert decide(f"@target p/1.  p(R) if {condition}.", table).to_list() == [True, False]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"claim": [7]}, "customer in the table refers to rows, but the table has no id"),
        ({"id": ["007"]}, "row 1: customer is 7, but the key is 007"),
    ],
)
def test_references_that_would_quietly_miss(decide, table, message):
    with pytest.raises(ml.InputError, match=message):
        decide(ORDERS, table, tables={"order": {"customer": [7], "amount": [1]}})


def test_an_endless_rule_that_no_decision_needs_costs_only_the_counts():
    theory = ml.parse("@target p/1.  p(R) if x(R, 1).  p(R) if between(1, inf, Y), Y < 0, x(R, 2).")
    summary = ml.decide(theory, {"x": [1] * 4}, timeout=0.1).summary
    assert (summary.decisions, summary.rules) == ({"p": {"true": 4}}, {})


def test_a_column_and_the_built_in_of_its_name_in_one_rule():
    theory = ml.parse("@target p/1.  @input member: text.  p(R) if member(R, M), member(M, [x]).")
    assert ml.decide(theory, {"member": ["x", "y", None]}).to_list() == [True, False, None]
