"""Every format gives the same cells, however it was saved."""

import csv
import gzip
import io
import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlrules as ml
from mlrules.language.inputs import Column
from mlrules.language.needs import Need
from mlrules.tables.database import connect
from mlrules.tables.table import Spelling, read_table

DATABASE = connect()
NUMBER, DATE, TEXT, BOOLEAN, ANY = map(Need, ["number", "date", "text", "boolean", "any"])
JOB = Need("text", ("employed", "self_employed"))
NEEDS = {"credit_score": NUMBER, "debt": NUMBER, "born": DATE, "job": JOB, "owner": BOOLEAN}
HEADERS = ["id", "Credit Score", "debt", "born", "job", "owner"]
ROWS = [
    ("007", 700, 1200.38, date(1990, 3, 25), "employed", True),
    ("8", 12000, None, date(2001, 1, 2), "self_employed", False),
    ("A1", None, -0.5, None, 'café, "né"', None),
]
RECORDS = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]
CELLS = [
    ("007", 700, 1200.38, date(1990, 3, 25), "employed", "true"),
    (8, 12000, None, date(2001, 1, 2), "self_employed", "false"),
    ("A1", None, -0.5, None, 'café, "né"', None),
]


def read(source, needs=NEEDS, key=None, **spelling):
    return read_table(source, needs, key=key, spelling=Spelling(**spelling), database=DATABASE)


def cells(table):
    return table.cells([table.key, *table.fields.values()])


def column(table):
    return [cell for (cell,) in table.cells(table.fields.values())]


def problems(table):
    query = f"SELECT position, problem FROM {table.relation} WHERE problem NOT NULL ORDER BY 1"
    return [f"{table.locate(i)}: {text}" for i, text in table.database.sql(query).fetchall()]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


CSV = as_csv([HEADERS, *ROWS], lineterminator="\n")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(content, name="t.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


def sqlite(*tables):
    with closing(sqlite3.connect(":memory:")) as database:
        for name in tables:
            pd.DataFrame(RECORDS).astype({"born": "string"}).to_sql(name, database, index=False)
        return database.serialize()


ARFF = """% a comment
@RELATION people
@attribute id string
@attribute 'Credit Score' NUMERIC
@attribute debt real
@attribute born date "yyyy-MM-dd"
@attribute job {employed, self_employed, 'café, "né"'}
@attribute owner {true,false}
@data
007,700,1200.38,1990-03-25,employed,true
8, 12000, ?, "2001-01-02", self_employed, false % why not
A1,?,-0.5,?,'café, "né"',?
"""
FILES = {
    "clean.csv": CSV,
    "clean.tsv": as_csv([HEADERS, *ROWS], delimiter="\t"),
    "zipped.CSV.gz": gzip.compress(CSV.encode()),
    "semicolons.csv": as_csv([HEADERS, *ROWS], delimiter=";").replace(".", ","),
    "declared.csv": "sep=|\n" + as_csv([HEADERS, *ROWS], delimiter="|"),
    "quoted.csv": as_csv([HEADERS, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "mac.csv": CSV.replace("\n", "\r"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.txt": CSV.encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "titled.csv": "Applicants, 2024\n\n" + CSV.replace("\n", "\n,,,,,\n\n"),
    "joined.csv": CSV.replace("\nA1", f"\n{','.join(HEADERS)}\nA1"),
    "capitals.csv": CSV.replace("Credit Score,debt", "CREDIT-SCORE, Debt ").replace("emp", "EMP"),
    "sheet.xlsx": workbook(data=[HEADERS, *ROWS]),
    "titled.xlsx": workbook(notes=[["Hi"]], data=[["Loans"], [], HEADERS, [], *ROWS]),
    "sheet.csv": workbook(data=[HEADERS, *ROWS]),
    "columns.parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "lines.jsonl": "\n".join(json.dumps(record, default=str) for record in RECORDS),
    "array.json": json.dumps(RECORDS, default=str, indent=1),
    "base.sqlite": sqlite("people"),
    "weka.arff": ARFF,
    "[odd] *it's?.csv": CSV,
}
FRAMES = {
    "records": lambda: RECORDS,
    "generator": lambda: ({k: v for k, v in r.items() if v is not None} for r in RECORDS),
    "dict": lambda: dict(zip(HEADERS, zip(*ROWS, strict=True), strict=True)),
    "pandas": lambda: pd.DataFrame(RECORDS),
    "objects": lambda: pd.DataFrame(RECORDS, dtype=object),
    "nullable": lambda: pd.DataFrame(RECORDS).convert_dtypes(),
    "pandas on arrow": lambda: pa.Table.from_pylist(RECORDS).to_pandas(types_mapper=pd.ArrowDtype),
    "categories": lambda: pd.DataFrame(RECORDS).astype("category"),
    "indexed": lambda: pd.DataFrame(RECORDS).astype({"born": "M8[ns]"}).set_index("id"),
    "float32": lambda: pd.DataFrame(RECORDS).astype({"debt": "float32"}),
    "polars": lambda: pl.DataFrame(RECORDS),
    "lazy": lambda: pl.LazyFrame(RECORDS).cast({"job": pl.Categorical}),
    "arrow": lambda: pa.Table.from_pylist(RECORDS),
    "batch": lambda: pa.RecordBatch.from_pylist(RECORDS),
    "numpy": lambda: pd.DataFrame(RECORDS).to_records(index=False),
}


@pytest.mark.parametrize("name", [*FILES, *FRAMES])
def test_formats(name, saved):
    table = read(saved(FILES[name], name) if name in FILES else FRAMES[name]())
    assert (cells(table), problems(table), table.size) == (CELLS, [], 3)


def test_c45(saved):
    names = saved("yes, no. | classes\nage: continuous.\njob: a\\,b,\n  none.\n", "t.names")
    data = saved("|1x3\n30, a\\,b, yes.\n?, none, no\n", "t.data")
    for path in (names, data):
        table = read(path, None)
        assert list(table.fields) == ["age", "job", "class"]
        assert cells(table) == [(1, 30, "a,b", "yes"), (2, None, "none", "no")]


def test_sparse_arff(saved):
    text = "@attribute a numeric\n@attribute b {x, 'y z'}\n@data\n{1 'y z'}\n{0 2.5}\n{}"
    assert cells(read(saved(text, "t.arff"), None)) == [(1, 0, "y z"), (2, 2.5, "x"), (3, 0, "x")]


def test_tabs_in_arff(saved):
    text = "@attribute a numeric\n@attribute b {x\t,y}\n@data\n1\t,x\n2,\t'y'\t% c\n3 \t y"
    assert cells(read(saved(text, "t.arff"), None)) == [(1, 1, "x"), (2, 2, "y"), (3, 3, "y")]


def test_plain_array():
    table = read(np.array([[1.5, 2], [np.nan, 4]]), None)
    assert (list(table.fields), cells(table)) == (["x1", "x2"], [(1, 1.5, 2), (2, None, 4)])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_unusual_columns():
    for source, values in [
        (np.matrix([[1], [2]]), [1, 2]),
        (np.ma.masked_equal([[1], [2]], 1), [None, 2]),
        (pl.DataFrame({"x": pl.Series([1, "a"], dtype=pl.Object)}), [1, "a"]),
        (pl.DataFrame({"x": pl.Series([1, 2], dtype=pl.Int128)}), [1, 2]),
        (pd.DataFrame({"x": ["a\ud800"]}, dtype=object), ["a\\ud800"]),
        ([{"x": np.array([1, 2])}], ["[1 2]"]),
    ]:
        assert column(read(source, None)) == values


def test_chinese(saved):
    path = saved("姓名，材料\n杯子，玻璃\n桌子，木头\n".encode("gbk"))
    assert cells(read(path, {"材料": TEXT}, key="姓名")) == [("杯子", "玻璃"), ("桌子", "木头")]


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


def test_sheets_and_tables_are_chosen_by_name(saved):
    book = saved(workbook(a=[HEADERS], b=[HEADERS, *ROWS]), "two.xlsx")
    for path in (book, saved(sqlite("a", "b"), "two.db")):
        with pytest.raises(ml.Error, match=r"(?s)several.*--sheet"):
            read(path)
        assert cells(read(path, sheet="B")) == cells(read(f"{path}:b")) == CELLS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", CSV.replace("debt", "dept"), r"(?s)no column debt.*did you mean dept"),
        ("t.csv", CSV.replace("id", "Job").replace("job", "JOB"), "two columns for job"),
        ("t.csv", "", "is empty"),
        ("t.csv", CSV + '9,"1', "row 5: a quote is not closed"),
        ("t.csv", CSV + "9," + "1" * 600_000, "row 5: .* over 500,000 characters"),
        ("t.csv", ",".join(f"c{i}" for i in range(2001)), "the limit is 2000"),
        ("t.csv.gz", gzip.compress(CSV.encode())[:-9], "cannot read"),
        ("t.xlsx", FILES["sheet.xlsx"][:300], "cannot read"),
        ("t.parquet", FILES["columns.parquet"][:300], "cannot read"),
        ("t.db", "not a database" * 20, "cannot read"),
        ("t.jsonl", '{"a": 1}\n{"a": }', "line 2: this is not JSON"),
        ("t.jsonl", '{"a": 1}\n3', "row 2: a row maps"),
        ("t.arff", "@attribute a numeric", "no @data"),
        ("alone.data", "1,2", "needs alone.names"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_errors_name_the_cause(name, content, message, saved):
    with pytest.raises(ml.Error, match=message):
        read(saved(content, name))


@pytest.mark.parametrize("source", [5, "absent.csv", ".", {"a": 1}, {"a": [1], "b": []}, [[1]]])
def test_what_is_not_a_table(source):
    with pytest.raises(ml.Error):
        read(source, None)


def test_no_rows(saved):
    empty = pd.DataFrame(RECORDS)[:0]
    for source in ([], empty, pa.Table.from_pylist(RECORDS)[:0], saved(",".join(HEADERS))):
        assert cells(read(source)) == []


def test_typos_and_places():
    frame = {"job": ["employd", "unemployed", "employd"], "debt": [0.125, 1e-4, 7]}
    table = read(frame, {"job": JOB, "debt": NUMBER})
    assert table.typos() == [("job", "employd", 2, "employed")]
    assert table.places(table.fields["debt"]) == 4


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("0,1,employed", (0, 1, "employed")),
        ("007,1.5, Employed", ("007", 1.5, "employed")),
        ('1e2,"1,500","a\nb"', ("1e2", 1500, "a\nb")),
        (' , ,\n\n0,n/a,5" nail', (0, None, '5" nail')),
        ("0,1,employed\r", (0, 1, "employed")),
        ("0,1", (0, None, None)),
        ("0,1,a,b", (0, None, None)),
        ("0,1,500,", (0, None, None)),
        ("0,-,", (0, None, None)),
        ('0,"",""', (0, None, None)),
        ("0,1,né", (0, 1, "né")),
    ],
)
def test_a_large_file_reads_as_a_small_one(line, row, saved):
    clean = "".join(f"{i},{i},self_employed\n" for i in range(1, 5001))
    table = read(saved(f"Title\n\nid,x,job\n{clean}{line}\n9,9,z\n"), {"x": NUMBER, "job": JOB})
    assert cells(table)[4999:] == [(5000, 5000, "self_employed"), row, (9, 9, "z")]
    assert table.locate(0) in ("t.csv, row 4", "t.csv, data row 1")


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_long_frame_with_a_late_surprise(kind):
    frame = kind({"job": ["employed"] * 12_000 + [None, "EMPLOYED ", "n/a"]})
    assert column(read(frame, {"job": JOB}))[-4:] == ["employed", None, "employed", None]


WORDS = st.text("abé中 ,;\t|\"'\n", max_size=6).map(lambda text: f"w{text}w")
CLEAN = st.lists(
    st.tuples(
        st.none() | st.decimals(-(10**9), 10**9, places=2),
        st.none() | st.dates(date(1901, 1, 1), date(2100, 1, 1)),
        st.none() | WORDS,
    ),
    min_size=1,
    max_size=5,
)
TYPED = {"amount": NUMBER, "day": DATE, "word": TEXT}


def expected(rows):
    return [(i, a if a is None else float(a), d, w) for i, (a, d, w) in enumerate(rows)]


@settings(max_examples=20)
@given(
    rows=CLEAN,
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    marks=st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ",")]),
    day=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d %b %Y", "%B %d, %Y"]),
    empty=st.sampled_from(["", " ", "n/a", "NULL"]),
    title=st.sampled_from([[], [["Report"], []], [["Made", "today"]]]),
)
def test_any_way_of_saving_text(saved, rows, separator, quoting, encoding, marks, day, **extras):
    signs = str.maketrans(dict(zip(",.", marks, strict=True)))
    spellers = (lambda x: f"{x:,}".translate(signs), lambda x: x.strftime(day), str)
    lines = [
        [i, *(extras["empty"] if x is None else f(x) for f, x in zip(spellers, row, strict=True))]
        for i, row in enumerate(rows)
    ]
    lines = [*extras["title"], ["Id", "AMOUNT", " Day", "word"], *lines]
    path = saved(as_csv(lines, delimiter=separator, quoting=quoting).encode(encoding))
    table = read(path, TYPED, dates="dmy")
    assert (cells(table), problems(table)) == (expected(rows), [])


@settings(max_examples=8)
@given(rows=CLEAN)
def test_any_typed_format(saved, rows):
    headers, rows = ["id", *TYPED], expected(rows)
    frame = pd.DataFrame(rows, columns=headers)
    for source in (
        frame,
        frame.to_dict("records"),
        saved(frame.to_parquet(), "t.parquet"),
        saved(workbook(data=[headers, *rows]), "t.xlsx"),
    ):
        assert cells(read(source, TYPED)) == rows


@settings(max_examples=10)
@given(numbers=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_keep_every_digit(saved, numbers):
    for source in ({"x": numbers}, saved(as_csv([["id", "x"], *enumerate(numbers)]))):
        assert column(read(source, {"x": NUMBER})) == numbers


DATA = Path(os.environ.get("MLRULES_DATA", Path(__file__).parents[2] / "shared/data"), "tables")


@pytest.mark.skipif(not DATA.is_dir(), reason="MLRULES_DATA has no public data")
@pytest.mark.parametrize("name", ["breast-cancer.arff", "labor.arff", "car.data", "crx.data"])
def test_public_data(name):
    [path] = DATA.glob(f"*/{name}")
    lines = path.read_text().splitlines()
    rows = csv.reader((x for x in lines if x.strip() and x[0] not in "%@"), quotechar="'")

    def value(text):
        is_number = text.replace(".", "", 1).isdigit()
        return None if text == "?" else float(text) if is_number else text

    table = read(path, None)
    assert table.cells(table.fields.values()) == [tuple(map(value, row)) for row in rows]
