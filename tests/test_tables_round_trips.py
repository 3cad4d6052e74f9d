"""Random tables come back the same from any way of saving them."""

import csv
from datetime import date

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from table_helpers import (
    DATE,
    NUMBER,
    TEXT,
    as_csv,
    cells,
    column,
    problems,
    read,
    workbook,
)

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
