"""However a cell is spelt, it is read as the theory needs it, or is its row's problem."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from table_helpers import (
    ANY,
    BOOLEAN,
    DATE,
    JOB,
    NUMBER,
    TEXT,
    as_csv,
    cells,
    column,
    problems,
    read,
)

import mlrules as ml
from mlrules.language.inputs import Column
from mlrules.language.needs import Need
from mlrules.tables.table import read_table


@pytest.mark.parametrize(
    ("need", "texts", "values"),
    [
        (NUMBER, [" 12.0 ", "+3", "1e3", ".5", "007"], [12, 3, 1000, 0.5, 7]),
        (NUMBER, ["n/a", "NULL", "-", "?", "None", "1"], [None] * 5 + [1]),
        (NUMBER, ["1,234.5", "1,000", "12,34,567"], [1234.5, 1000, 1234567]),
        (NUMBER, ["1.234,5", "1.000", "0,25"], [1234.5, 1000, 0.25]),
        (NUMBER, ["1 000", "1'000", "1\u202f000", "１２"], [1000, 1000, 1000, 12]),
        (NUMBER, ["$5", "($6.50)", "7-", "−8"], [5, -6.5, -7, -8]),
        (NUMBER, ["9007199254740993", "1"], [2**53 + 1, 1]),
        (DATE, ["2016/12/1", "20161201", "2016年12月1日"], [date(2016, 12, 1)] * 3),
        (DATE, ["1 Dec 2016", "December 1st, 2016", "2016-12-01 00:00"], [date(2016, 12, 1)] * 3),
        (DATE, ["01.02.2016", "13.02.2016"], [date(2016, 2, 1), date(2016, 2, 13)]),
        (DATE, ["01/02/2016", "1/13/2016"], [date(2016, 1, 2), date(2016, 1, 13)]),
        (BOOLEAN, ["Yes", "N", "1.0", "FALSE", "n/a"], ["true", "false", "true", "false", None]),
        (JOB, ["Self-Employed", "SELF EMPLOYED", "self_employed\0"], ["self_employed"] * 3),
        (JOB, [" Employed.", "ｅｍｐｌｏｙｅｄ", "Other"], ["employed", "employed", "Other"]),
        (Need("text", ("a", "A", "NA")), ["a", "A", "NA", "n/a"], ["a", "A", "NA", None]),
        (Need("text", ("o'hare",)), ["O’Hare"], ["o'hare"]),
        (Need("text", (".",)), ["...", "."], ["...", "."]),
        (TEXT, ["12.0", "none"], ["12.0", "none"]),
        (ANY, ["12.0", "007", "low", "2.50"], [12, "007", "low", 2.5]),
        (ANY, ["2016-12-01", ""], [date(2016, 12, 1), None]),
    ],
)
def test_spellings(need, texts, values, saved):
    table = read(saved(as_csv([["id", "x"], *enumerate(texts)], delimiter=";")), {"x": need})
    assert (column(table), problems(table)) == (values, [])


@pytest.mark.parametrize(
    ("need", "given", "values"),
    [
        (TEXT, [1, 20], ["1", "20"]),
        (TEXT, [1.5, 2.0], ["1.5", "2"]),
        (TEXT, [True, None], ["true", None]),
        (TEXT, [date(2016, 12, 1)], ["2016-12-01"]),
        (TEXT, [datetime(2016, 12, 1)], ["2016-12-01 00:00:00"]),
        (BOOLEAN, [1, 0], ["true", "false"]),
        (BOOLEAN, [1.0, None], ["true", None]),
        (DATE, [20161201], [date(2016, 12, 1)]),
        (DATE, [datetime(2016, 12, 1, tzinfo=UTC)], [date(2016, 12, 1)]),
        (NUMBER, [Decimal("1.234"), Decimal("2.500")], [1.234, 2.5]),
        (NUMBER, ["1.234", "2"], [1.234, 2]),
        *((need, [None, None], [None, None]) for need in (NUMBER, DATE, TEXT)),
    ],
)
def test_values_of_another_type(need, given, values):
    for kind in (dict, pd.DataFrame, pa.table):
        table = read(kind({"x": given}), {"x": need})
        assert (column(table), problems(table)) == (values, [])


@pytest.mark.parametrize(
    ("need", "text", "option", "value"),
    [
        (NUMBER, "1.234", {"decimal": ","}, 1234),
        (NUMBER, "1,234", {"decimal": ","}, 1.234),
        (DATE, "01/02/2024", {"dates": "mdy"}, date(2024, 1, 2)),
        (DATE, "13/02/24", {"dates": "dmy"}, date(2024, 2, 13)),
    ],
)
def test_ambiguity_is_an_error_until_settled(need, text, option, value, saved):
    path = saved(f"id;x\n\n1;\n2;{text}\n")
    with pytest.raises(ml.Error, match=rf"(?s)t.csv, row 4: x is '{text}'.*--{next(iter(option))}"):
        read(path, {"x": need})
    assert column(read(path, {"x": need}, **option)) == [None, value]


@pytest.mark.parametrize(
    ("need", "good", "bad", "cause"),
    [
        (NUMBER, "1", "about 2", "x must be a number, not 'about 2'"),
        (NUMBER, "1", "5%", "0.05"),
        (NUMBER, "1", "1" * 30, "too many digits"),
        (NUMBER, "1", "0x10", "must be a number"),
        (NUMBER, "1", "2;3", "3 cells, but the header has 2"),
        (DATE, "2024-02-29", "2023-02-29", "must be a date"),
        (DATE, "2024-02-29", "2024-02-29 10:30", "time of day"),
        (BOOLEAN, "no", "maybe", "true or false"),
        (Need("number", (), Column("x", ml.Term("..", 1, 5))), "5", "6", "from 1 to 5, not 6"),
        (Need("number", (), Column("x", "integer")), "5.0", "5.5", "whole number, not 5.5"),
        (Need("text", (), Column("x", ml.Term("one_of", ["red"]))), "RED", "rad", "mean red"),
    ],
)
def test_a_bad_cell_is_only_its_rows_problem(need, good, bad, cause, saved):
    table = read(saved(f"id;x\n1;{bad}\n2;{good}\n"), {"x": need})
    [problem] = problems(table)
    assert problem.startswith("t.csv, row 2: ") and cause in problem
    assert [cell is None for cell in column(table)] == [True, False]


def test_totals_are_not_data(saved):
    [problem] = problems(read(saved("id,x\n1,2\nTotal,2\n"), {"x": NUMBER}))
    assert "row 3: this looks like a row of totals" in problem


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        (["007", "1e3", "1.50", "NA"], ["007", "1e3", "1.50", "NA"]),
        (["1", " 2 "], [1, 2]),
        (["1.0", "2.0"], [1, 2]),
        (["12345678901234567890", "1"], [12345678901234567890, 1]),
    ],
)
def test_keys_stay_as_typed(keys, values, saved):
    assert cells(read(saved("\n".join(["ID", *keys])), {})) == [(value,) for value in values]


def test_named_key_and_kept_columns(saved):
    table = read_table(saved("id,code,note\n1,09, n/a \n"), {}, key="Code", keep=["note"])
    assert table.cells([table.key, *table.kept]) == [("09", " n/a ")]


def test_typos_and_places():
    frame = {"job": ["employd", "unemployed", "employd"], "debt": [0.125, 1e-4, 7]}
    table = read(frame, {"job": JOB, "debt": NUMBER})
    assert table.typos() == [("job", "employd", 2, "employed")]
    assert table.places(table.fields["debt"]) == 4
