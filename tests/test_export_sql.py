"""`export --to sql`, run on DuckDB. tests/databases runs the same checks on other databases."""

import duckdb
import pytest
import sqlglot
from click.testing import CliRunner
from exported_sql import EXAMPLES, Checks

import mlrules as ml
from mlrules.cli.export import export


class DuckDB:
    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1})

    def load(self, name, types, rows):
        columns = ", ".join(f'"{column}" {kind}' for column, kind in types.items())
        self.connection.execute(f'CREATE OR REPLACE TABLE "{name}" ({columns})')
        marks = ", ".join([f"({', '.join('?' * len(types))})"] * len(rows))
        cells = [cell for row in rows for cell in row]
        self.connection.execute(f'INSERT INTO "{name}" VALUES {marks}', cells)

    def fetch(self, query):
        return self.connection.execute(query).fetchall()


@pytest.fixture(scope="module")
def database():
    return DuckDB()


class TestDuckDB(Checks):
    dialect, seeds = "duckdb", range(8)


def test_narrow_floats_decimals_and_schemas(database):
    database.fetch("CREATE SCHEMA s; CREATE TABLE s.t (id INT, x REAL, y DECIMAL(9, 2))")
    database.fetch("INSERT INTO s.t VALUES (1, 0.1, 0.1)")
    theory = ml.parse("@target ok/1. ok(R) if x(R, X), y(R, Y), X =< 0.1, Y >= X.")
    assert database.fetch(theory.to_sql(table="s.t")) == [(1, True)]


def test_command():
    options = ["--to", "sql", "--dialect", "mysql", "--from", "loans", "--key", "ref"]
    text = CliRunner().invoke(export, [str(EXAMPLES / "loan.rules"), *options]).stdout
    assert text.startswith("-- Exported by mlrules from loan.rules, for mysql, on which")
    names = sqlglot.parse_one(text, "mysql").named_selects
    assert names == ["ref", "approve", "points", "rate", "reason"]


@pytest.mark.parametrize("options", ["--to prolog --key id", "--to sql --case ann"])
def test_options_of_the_other_format(options):
    done = CliRunner().invoke(export, [str(EXAMPLES / "loan.rules"), *options.split()])
    assert done.exit_code == 2 and "with --to" in done.stderr


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("ok(_).", {"dialect": "postgress"}, "did you mean postgres"),
        ("ok(_).", {"table": "a."}, "not the name of a table"),
        ("ok(R) if x(R, 0).\nok(R) if x(R, X), ok(X).", {}, "ok/1 is recursive"),
        (
            "@rule odd: ok(R) if x(R, X), sin(X) > 0.",
            {},
            r"rule odd \(line 1\): .* no function like sin/1",
        ),
        ("ok(R) if home(_, R).", {}, "the column home is searched"),
        ("ok(R) if part(R, _, _).", {}, "nothing supplies part/3"),
        (
            "@import p(a, b). ok(R) if p(R, X), not (p(R, Y), Y > X).",
            {"dialect": "spark"},
            "a search within a search",
        ),
    ],
)
def test_refusals(text, options, message):
    with pytest.raises(ml.Error, match=message):
        ml.parse(f"@target ok/1. {text}").to_sql(**options)
