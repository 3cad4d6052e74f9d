"""A small table, and ways to save it and read it back."""

import csv
import io
from datetime import date

import openpyxl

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


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
