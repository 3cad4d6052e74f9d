"""Every format gives the same cells, however it was saved."""

import csv
import gzip
import io
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from table_helpers import (
    CELLS,
    CSV,
    HEADERS,
    JOB,
    NUMBER,
    RECORDS,
    ROWS,
    TEXT,
    as_csv,
    cells,
    column,
    problems,
    read,
    workbook,
)

import mlrules as ml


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
    # Archives hold the time, and every xdist worker must arrive at the same ids.
    ids=lambda value: ascii(value[:12]) if isinstance(value, str) else "bytes",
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
