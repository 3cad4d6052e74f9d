"""Random policies and tables, made to meet empty cells, boundaries and zero divisors often."""

import random
from datetime import date

HEADER = """
@target ok/1, value/2, band/2, all flag/2.
@input a: integer, b: integer, x: number, y: number, job: text, born: date, seen: date.
@first band/2, level/2.
@import item(owner, kind, price, qty).
limit(red, 0.3).  limit(green, 2).  limit(blue, 1.1).
"""
JOBS = ["red", "green", "blue", "Dark red"]
DECIMALS = [0, 0.1, 0.2, 0.3, 0.25, 0.5, 1, 1.1, 1.005, 2.5, 3, 3.3, -0.1, -2.5, 1200.38, 3000.95]
DAYS = [
    date(2016, 1, 31),
    date(2016, 2, 29),
    date(2017, 2, 28),
    date(2017, 3, 1),
    date(2020, 2, 29),
]
COMPARISONS = ["<", ">", "=<", ">=", "=:=", "=\\="]
MODES = ["half_up", "half_even", "half_down", "up", "down", "floor", "ceiling"]


def tables(seed, size=40):
    """The rows to decide, and those of `item`."""
    rng, holes = random.Random(seed), 0.12 if seed % 3 else 0

    def cell(values, share=holes):
        return None if rng.random() < share else rng.choice(values)

    choices = {"a": range(-2, 4), "b": range(4), "x": DECIMALS, "y": DECIMALS, "job": JOBS}
    choices |= {"born": DAYS, "seen": DAYS}
    rows = [{"id": n} | {name: cell(c) for name, c in choices.items()} for n in range(1, size + 1)]
    items = [
        {
            "owner": cell(range(1, size + 1), holes / 10 if seed % 4 == 0 else 0),
            "kind": cell(JOBS, holes / 2),
            "price": cell(DECIMALS, holes / 2),
            "qty": cell(range(3), holes / 2),
        }
        for _ in range(2 * size)
    ]
    return rows, items


class Writer:
    def __init__(self, seed, joins=True):
        self.rng, self.count, self.joins = random.Random(seed), 0, joins
        self.tests, self.numbers = [], []

    def pick(self, *options):
        option = self.rng.choice(options)
        return option() if callable(option) else option

    def fresh(self):
        self.count += 1
        return f"V{self.count}"

    def lookup(self, goals, *names):
        goals.append(f"{self.pick(*names)}(R, {(variable := self.fresh())})")
        return variable

    def number(self, goals, depth=2):
        def inner():
            return self.number(goals, depth - 1)

        def whole():
            return self.pick(lambda: self.lookup(goals, "a", "b"), 2, 3)

        def day():
            return self.day(goals)

        leaves = [
            lambda: self.lookup(goals, "a", "b", "x", "y"),
            lambda: self.lookup(goals, "x", "y", *self.numbers),
            lambda: f"({self.pick(*DECIMALS)})",
        ]
        if depth == 0 or self.rng.random() < 0.35:
            return self.pick(*leaves)
        return self.pick(
            *[lambda: f"({inner()} {self.pick('+', '-', '*', '/')} {inner()})"] * 6,
            lambda: f"{self.pick('min', 'max')}({inner()}, {inner()})",
            lambda: f"{self.pick('abs', '-', 'floor', 'ceiling', 'round', 'truncate')}({inner()})",
            lambda: f"round({inner()}, {self.pick(-1, 0, 1, 2)}, {self.pick(*MODES)})",
            lambda: f"({whole()} {self.pick('//', 'mod', 'rem', 'div')} {whole()})",
            lambda: f"({inner()} ^ 2)",
            lambda: f"{self.pick('days', 'months', 'years')}_between({day()}, {day()})",
            *[lambda: self.total(goals)] * 2 * self.joins,
        )

    def day(self, goals):
        unit = self.pick("days", "weeks", "months", "years")
        return self.pick(
            lambda: self.lookup(goals, "born", "seen"),
            lambda: self.lookup(goals, "born", "seen"),
            "date(2017, 2, 28)",
            lambda: f"date_add({self.day(goals)}, {unit}({self.lookup(goals, 'a')}))",
        )

    def item(self):
        kind, price, qty = self.pick("_", "_", "red"), self.fresh(), self.fresh()
        test = self.pick("", "", f", {qty} > 0", f", {price} * {qty} >= 0.3")
        return f"item(R, {kind}, {price}, {qty}){test}", self.pick(price, f"{price} * {qty}")

    def total(self, goals):
        (each, value), total = self.item(), self.fresh()
        function = self.pick("sum", "sum", "count", "min", "max", "mean")
        goals.append(f"{total} is {function}({value} for {each})")
        return total

    def condition(self, goals, depth):
        def compared(side):
            return f"{side(goals)} {self.pick(*COMPARISONS)} {side(goals)}"

        def inner():
            return self.body(depth - 1, most=2)

        def limited():
            job, limit = self.lookup(goals, "job"), self.fresh()
            return f"limit({job}, {limit}), {self.number(goals, 0)} > {limit}"

        options = [
            *[lambda: compared(self.number)] * 4,
            lambda: compared(self.day),
            lambda: f"job(R, {self.pick('red', 'green')})",
            lambda: f"{self.pick('a', 'x')}(R, {self.pick(0, 1)})",
            lambda: f"{self.lookup(goals, 'job')} \\= blue",
            lambda: f"member({self.lookup(goals, 'job')}, [red, blue])",
            lambda: (
                f"contains({self.lookup(goals, 'job')}, {self.pick('re', 'dark, ignoring_case')})"
            ),
            lambda: f"missing(R, {self.pick('a', 'x', 'job')})",
            limited,
            *[lambda: self.item()[0]] * self.joins,
            *[lambda: self.pick(*self.tests)] * 5 * bool(self.tests),
        ]
        if depth:
            options += [
                *[lambda: f"\\+ ({inner()})"] * 3,
                lambda: f"({inner()} ; {inner()})",
                lambda: f"({inner()} -> {inner()} ; {inner()})",
            ]
        goals.append(self.pick(*options))

    def body(self, depth=1, most=2, goals=None):
        goals = [] if goals is None else goals
        for _ in range(self.rng.randint(1, most)):
            self.condition(goals, depth)
        return ", ".join(goals)

    def rules(self, head, values=(), most=3):
        return [self.rule(head, values) for _ in range(self.rng.randint(1, most))]

    def rule(self, head, values):
        goals = []
        self.body(goals=goals)
        goals += ["!"] * (self.rng.random() < 0.1)
        value = self.pick(*values) if values else None
        if value == "computed":
            expression, value = self.number(goals), "Out"
            goals.append(f"Out is {expression}")
        elif value == "joined":
            value, price = "Out", self.fresh()
            goals.append(f"item(R, _, {price}, _), ({price} > 1 -> Out = high ; Out = low)")
        elif value in ("job", "born", "x"):
            value = self.lookup(goals, value)
        return f"{head}(R{'' if value is None else f', {value}'}) :- {', '.join(goals)}."

    def theory(self):
        rules = self.rules("p")
        self.tests.append("p(R)")
        rules += self.rules("amount", ["computed", "computed", 0.1, 2], 2)
        rules += [*self.rules("level", ["computed", 1, 2.5]), *["level(_, 0)."] * self.pick(0, 1)]
        self.numbers += ["amount", "level"]
        rules += self.rules("q")
        self.tests += ["q(R)", "level(R, 1)"]
        rules += self.rules("ok") + self.rules("value", ["computed", "job", "born", "x", "none"])
        rules += self.rules("band", ["low", "high", 7, "computed", *["joined"] * self.joins])
        rules += self.rules("flag", ["one", "two", "three", *["joined"] * self.joins])
        return HEADER + "\n".join(rules)


def policy(seed, joins=True):
    return Writer(seed, joins).theory()
