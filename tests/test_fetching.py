"""The short cuts from a file to columns give what the long way does."""

import csv
import random

import pytest

from mlrules.fitting import fetching
from mlrules.fitting.columns import read_columns
from mlrules.language.needs import Need
from mlrules.tables import staging

POOLS = [
    ["north", "south", "it's", ""],
    ["north", " north", "North", "N/A", "?"],
    ["yes", "Y", "no", "unknown"],
    ["红", "绿", "１２"],
    ["agent_12", "a1", "7", "0.5"],
    ["1.5", "2", "-0.25", ""],
    ["1.0", "2.0"],
    ["$3", "$4.50"],
    ["2020-01-02", "2021-03-04", ""],
    ["3 March 2020", "4 July 2021"],
    [""],
    [f"word {chr(97 + i // 10)}{chr(97 + i % 10)}" for i in range(100)],
]


def contents(path, needs):
    columns = read_columns(path, needs).items()
    return [(name, each.kind, each.is_mixed, each.values, each.cells()) for name, each in columns]


@pytest.fixture
def path(tmp_path):
    """The first rows do not show all that a column holds."""
    rng = random.Random(0)
    rows = [[rng.choice(pool[: 2 if row < 200 else None]) for pool in POOLS] for row in range(400)]
    with (tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[f"c{i}" for i in range(len(POOLS))], *rows])
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    "needs", [None, {f"c{i}": Need("text", keywords=("North", "yes")) for i in range(5)}]
)
def test_a_glance_finds_what_surveys_would(path, needs, monkeypatch):
    glanced = contents(path, needs)
    monkeypatch.setattr(staging, "_glance", lambda *_: None)
    assert glanced == contents(path, needs)


def test_text_coded_by_duckdb_is_the_same(path, monkeypatch):
    short = contents(path, None)
    monkeypatch.setattr(fetching, "_LONG", 200)
    monkeypatch.setattr(fetching, "_CELLS_A_QUERY", 1000)
    assert short == contents(path, None)
