"""What an exported query must do on any database. Each has a subclass of `Checks`."""

import random
from datetime import date
from math import isclose
from pathlib import Path

import pytest
import random_policies

import mlrules as ml
from mlrules.decisions.results import RowError

EXAMPLES = Path(__file__).parent.parent / "examples"
TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "TEXT", date: "DATE"}
DAYS = [date(2008, 5, 1), date(2008, 5, 2), date(2016, 11, 30), date(2017, 1, 31), date(2026, 5, 1)]
JOBS = ["employed", "self_employed", "retired", "unemployed", " Self employed", "", "n/a"]
LENDING = """
@target approve/1.
@operational age/2, income/2, debt/2, score/2, job/2, defaults/2.
approve(A) if age(A, Years), Years >= 18, stable(A), good_credit(A), not risky(A).
stable(A) if job(A, employed).
stable(A) if job(A, self_employed), income(A, I), I > 3000.
good_credit(A) if score(A, S), S >= 700.
good_credit(A) if score(A, S), S >= 620, defaults(A, 0), debt_ratio(A, R), R < 0.25.
risky(A) if debt_ratio(A, R), R > 0.4.
debt_ratio(A, R) if income(A, I), I > 0, debt(A, D), R is D / I.
"""
APPLICANTS = {
    "job": [*JOBS, "employed", "pirate"],
    "score": [300, 619, 620, 750, 850, 851],
    "income": [0, 900, 3000.95, 50000],
    "debt": [0, 360, 1200.38, 1200.39, 12500, -1],
}


def sample(size, **choices):
    rng = random.Random(0)
    return [
        {"id": n} | {k: None if rng.random() < 0.08 else rng.choice(c) for k, c in choices.items()}
        for n in range(size)
    ]


def numbered(**columns):
    rows = enumerate(zip(*columns.values(), strict=True))
    return [{"id": n} | dict(zip(columns, row, strict=True)) for n, row in rows]


def typed(rows):
    """The SQL type of each column, and the rows as tuples of those types."""
    kinds = {name: {type(row[name]) for row in rows} for name in rows[0]}
    kinds = {n: float if float in k else next(iter(k & TYPES.keys())) for n, k in kinds.items()}
    cells = [
        tuple(float(v) if kinds[n] is float and v is not None else v for n, v in row.items())
        for row in rows
    ]
    return {name: TYPES[kind] for name, kind in kinds.items()}, cells


def is_same(found, expected):
    """A target with values of several types gives them as text."""
    if type(expected) in (int, float):
        return isclose(float(found), expected, rel_tol=1e-12, abs_tol=1e-15)
    return found == (str(expected) if isinstance(found, str) else expected)


class Checks:
    """A subclass has a `dialect`, `seeds`, and a fixture `database` with `load` and `fetch`."""

    @pytest.fixture(autouse=True)
    def _database(self, database):
        self.database = database

    def exported(self, theory, rows, table="data", key="id", **tables):
        for name, each in {table: rows, **tables}.items():
            self.database.load(name, *typed(each))
        theory = ml.parse(theory) if isinstance(theory, str) else theory
        found = self.database.fetch(theory.to_sql(self.dialect, table, key))
        by_key = {row[0]: tuple(row[1:]) for row in found}
        assert len(found) == len(rows)
        return [by_key[row[key]] for row in rows]

    def agreeing(self, theory, rows, **tables):
        """How many rows are just as Prolog decides them. The others may differ only by NULLs."""
        decided = ml.decide(theory, rows, tables=tables, route="prolog", progress=False)
        expected = zip(*(decided[target] for target in decided.targets), strict=True)
        count = 0

        def ordered(value):
            """A list may follow the rules where Prolog follows an imported table's rows."""
            return sorted(value) if tables and isinstance(value, list) else value

        for row, found, wanted in zip(
            rows, self.exported(theory, rows, **tables), expected, strict=True
        ):
            pairs = [
                (ordered(x), None if isinstance(y, RowError) else ordered(y))
                for x, y in zip(found, wanted, strict=True)
            ]
            is_sound = all(x is None or (y is not None and is_same(x, y)) for x, y in pairs)
            assert is_sound, (row, found, wanted)
            count += all((x is None) == (y is None) for x, y in pairs)
        return count

    def test_loan(self):
        rows = sample(300, **APPLICANTS, born=DAYS, applied=DAYS[-1:])
        assert self.agreeing(ml.load(EXAMPLES / "loan.rules"), rows) == 300

    def test_columns_without_declared_types(self):
        rows = sample(300, **APPLICANTS, age=[17, 18, 40], defaults=[0, 0, 1])
        assert self.agreeing(ml.parse(LENDING), rows) == 300

    def test_sales_tax(self):
        rows = sample(
            300,
            goods=["food", "books", "other"],
            description=["Dark Chocolate", "rye", "巧克力"],
            price=[16.75, 0.1, 40, 1234567.25, 0],
            sold=DAYS,
            exported=[True, False, False],
        )
        assert self.agreeing(ml.load(EXAMPLES / "sales_tax.rules"), rows) == 300

    def test_household_benefit(self):
        text = (EXAMPLES / "household_benefit.rules").read_text()
        theory = ml.parse(text + "@import lives_in(member, household).")
        rows = sample(90, rent=[0, 800], salary=[0, 1100.10, 300.25], age=[3, 15, 16, 40])
        homes = [{"member": n, "household": n // 3} for n in range(90)]
        assert self.agreeing(theory, rows, lives_in=homes) == 90

    @pytest.mark.parametrize(("joins", "share"), [(False, 0.95), (True, 0.75)])
    def test_random_policies(self, joins, share):
        """Policies with joins often ask for a value that depends on the order of rows."""
        agreed = total = 0
        for seed in (seed for seed in self.seeds if (seed % 2 == 0) == joins):
            rows, items = random_policies.tables(seed)
            theory = ml.parse(random_policies.policy(seed, joins=joins))
            agreed += self.agreeing(theory, rows, item=items)
            total += len(rows)
        print(f"{self.dialect}: {agreed} of {total} rows agree")
        assert agreed >= share * total

    def test_boundaries(self):
        theory = """@target ok/1, fee/2, both/2.
            ok(R) if x(R, X), y(R, Y), X / Y =< 0.4.
            fee(R, F) if x(R, X), F is round(X * 0.06, 2).
            both(R, S) if x(R, X), y(R, Y), S is X + Y."""
        rows = numbered(x=[1200.38, 1200.39, 16.75, 0.1], y=[3000.95, 3000.95, 1, 0.2])
        assert self.exported(theory, rows) == [
            (True, 72.02, 4201.33),
            (False, 72.02, 4201.34),
            (False, 1.01, 17.75),
            (False, 0.01, 0.3),
        ]

    def test_errors_are_null_and_abort_nothing(self):
        theory = """@target ok/1, due/2.  @input x: number, n: integer, day: date.
            ok(R) if x(R, 7).
            ok(R) if x(R, X), n(R, N), not 1 / N + sqrt(X) + (X ^ 8) ^ 8 + exp(N) * exp(N) < 0.
            due(R, D) if day(R, S), n(R, N), D is date_add(S, years(N))."""
        x = [1, 7, 1, -1, 1e14, 1e-20, 1e308, 5e-324, float("inf"), 1, 1, 1, 1]
        n = [1, 0, 0, 1, 1, 1, 1, 1, 1, 0.5, 1e14, -9000, -500]
        found = self.exported(theory, numbered(x=x, n=n, day=[date(2016, 2, 29)] * 13))
        assert found[:2] == [(True, date(2017, 2, 28)), (True, date(2016, 2, 29))]
        assert found[2:] == [(None, None)] * 11

    def test_text_stays_text(self):
        words = ["it's", 'a "b"', "back\\slash\\", "玻璃", "{0} %s", "${env:HOME}", "--;\n/*", "Ä"]
        quoted = [str(ml.Term("w", word))[2:-1] for word in words]
        theory = "@target select/2, all group/2. @operational order/2, user/2, length/2, 材料/2."
        for word in quoted:
            theory += f"\nselect(R, {word}) if order(R, {word}), length(R, L), L > 1, 材料(R, 木)."
            theory += f"\ngroup(R, {word}) if user(R, U), starts_with(U, {word})."
        rows = numbered(order=words, user=[w + "x" for w in words], length=[2] * 8, 材料=["木"] * 8)
        rows = [{"the key": f"k{row.pop('id')}"} | row for row in rows]
        found = self.exported(theory, rows, table="table", key="the key")
        assert found == [(word, [word]) for word in words]

    def test_types_of_values(self):
        theory = """@target paid/2, all size/2, mix/2, vip/1, later/1.
            @input flag: boolean, grade: one_of([1, 2, none]).
            paid(R, F) if flag(R, F).
            size(R, 1) if flag(R, true).  size(R, 2.5) if grade(R, 2).
            mix(R, low) if grade(R, none).  mix(_, 7).
            vip(1)."""
        rows = numbered(flag=[True, False, True], grade=["2.0", "None", "3"])
        assert self.exported(theory, rows) == [
            (True, [1, 2.5], "7", False, None),
            (False, [], "low", True, None),
            (None,) * 5,
        ]

    def test_numbers_beside_words(self):
        theory = ml.parse("@target ok/1. ok(R) if cap(R, free). ok(R) if cap(R, C), C * 2 > 5.")
        assert self.agreeing(theory, numbered(cap=["free", "2.50", "3", "lots", None])) == 5

    def test_many_facts_and_sums_that_read_the_row(self):
        facts = "".join(f"band({n}, b{n // 10}).\n" for n in range(100, 0, -1))
        theory = ml.parse(f"""@target grade/2, cost/2.  @import part(owner, price).  {facts}
            grade(R, B) if x(R, X), band(Low, B), X >= Low.
            cost(R, C) if x(R, X), C is sum(P * X for part(R, P)) + sum(X for part(R, _)).""")
        parts = [{"owner": n % 7, "price": n / 10} for n in range(20)]
        assert self.agreeing(theory, sample(20, x=[0, 9.5, 10, 500]), part=parts) == 20
