"""What is written is what other programs read, and text is never a formula."""

import csv
import gzip
import json
from datetime import date

import openpyxl
import pyarrow.parquet as pq
import pytest

import mlrules as ml
from mlrules.tables.database import connect
from mlrules.tables.writing import check_output, write_table

DATABASE = connect()
QUERY = """FROM (VALUES
    ('007', 12::DOUBLE, DATE '2016-12-01', true, '=1+1'),
    ('-5', 0.00001, NULL, false, '中, "x"'),
    ('<r>a</r>', NULL, NULL, NULL, '@SUM(A1)')) AS t(id, rate, day, ok, "=note")"""
HEADERS = ("id", "rate", "day", "ok", "=note")
ROWS = [
    ("007", 12, date(2016, 12, 1), True, "=1+1"),
    ("-5", 0.00001, None, False, '中, "x"'),
    ("<r>a</r>", None, None, None, "@SUM(A1)"),
]
TEXTS = [
    ["id", "rate", "day", "ok", "'=note"],
    ["007", "12", "2016-12-01", "true", "'=1+1"],
    ["-5", "0.00001", "", "false", '中, "x"'],
    ["<r>a</r>", "", "", "", "'@SUM(A1)"],
]


@pytest.fixture
def written(tmp_path):
    def write(name, query=QUERY):
        write_table(DATABASE, query, tmp_path / name)
        assert [path.name for path in tmp_path.iterdir()] == [name]
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["it's.csv", "t.TSV", "t.csv.gz"])
def test_delimited(name, written):
    with (gzip.open if "gz" in name else open)(written(name), "rt", encoding="utf-8") as file:
        assert list(csv.reader(file, delimiter="," if "csv" in name else "\t")) == TEXTS


def test_standard_output(capsys):
    write_table(DATABASE, QUERY, None)
    assert list(csv.reader(capsys.readouterr().out.splitlines())) == TEXTS


def test_sheet(written):
    sheet = openpyxl.load_workbook(written("t.xlsx")).active
    rows = [tuple(c.value.date() if c.is_date else c.value for c in row) for row in sheet]
    assert rows == [HEADERS, *ROWS]
    assert {cell.data_type for cell in sheet["E"]} == {"s"}


def test_a_sheet_keeps_long_numbers_as_text(written):
    sheet = openpyxl.load_workbook(written("t.xlsx", "SELECT 12345678901234567 AS id")).active
    assert sheet["A2"].value == "12345678901234567"


def test_parquet(written):
    records = pq.read_table(written("t.parquet")).to_pylist()
    assert records == [dict(zip(HEADERS, row, strict=True)) for row in ROWS]


def test_json_lines(written):
    records = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]
    lines = written("t.jsonl").read_bytes().splitlines()
    assert list(map(json.loads, lines)) == json.loads(json.dumps(records, default=str))


@pytest.mark.parametrize(
    ("name", "query", "message"),
    [
        ("t.xlsx", "FROM range(1048576)", "at most 1,048,575 rows"),
        ("t.xlsx", "SELECT repeat('x', 40000)", "over 32,767 characters"),
        ("t.csv", "SELECT error('no ' || range) FROM range(1)", "cannot write"),
    ],
)
def test_a_failure_leaves_the_old_file(name, query, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ml.Error, match=message):
        write_table(DATABASE, query, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["t.doc", "t.xlsx.gz", "absent/t.csv"])
def test_bad_paths_are_refused_early(name, tmp_path):
    with pytest.raises(ml.Error):
        check_output(tmp_path / name)


def test_a_lone_sign_is_no_formula(written):
    path = written("signs.csv", "FROM (VALUES ('+'), ('-'), ('+A1'), ('-5-A1')) AS t(y)")
    assert path.read_text().split() == ["y", "+", "-", "'+A1", "'-5-A1"]
