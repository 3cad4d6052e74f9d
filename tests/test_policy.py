import json
import operator
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from math import inf, nan, nextafter, prod

import numpy as np
import pytest

import mlrules as ml
from mlrules import UNKNOWN
from mlrules.language.statements import Case

CREDIT = """
@target approve/1, rate/2, all reason/2.
@input job: one_of([employed, unemployed]), score: 300..850, income: number, debt: number.
@first rate/2.
approve(A) if not reason(A, _).
@rule "Policy 2.1": reason(A, no_job) if job(A, unemployed).
@rule indebted "Policy 2.2": reason(A, high_debt) if debt(A, D), income(A, I), D / I > 0.4.
rate(A, 0.03) if score(A, S), S >= 750.
rate(_, 0.05).
"""
HOUSEHOLD = """
@target earnings/2.  @input salary: number.  @operational lives_in/2.
earnings(H, T) if T is sum(S for lives_in(M, H), salary(M, S)).
"""
ANN = {"job": "employed", "score": 760, "income": 3000.95, "debt": 1200.38}
APPROVED = {"approve": True, "rate": 0.03, "reason": []}


@pytest.fixture
def policy_for():
    with ExitStack() as stack:
        yield lambda text, timeout=5: stack.enter_context(ml.Policy(ml.parse(text), timeout))


@pytest.fixture(scope="module")
def credit():
    with ml.Policy(ml.parse(CREDIT), timeout=5) as policy:
        yield policy


def test_backtracking_cannot_bypass_an_exception(engine_for):
    engine = engine_for(CREDIT + "score(ann, 760). dear(A) if rate(A, R), R > 0.04.")
    assert not engine.holds("dear(ann)")


def test_a_misspelt_status_is_not_approved(credit):
    with pytest.raises(ml.InputError, match=r"(?s)job.*did you mean unemployed"):
        credit.decide(ANN | {"job": "unemplyed"})


def test_a_debt_of_exactly_forty_percent_is_not_more(credit):
    assert credit.decide(ANN).values == APPROVED
    assert credit.decide(ANN | {"debt": 1200.39})["reason"] == ["high_debt"]


def test_a_date_is_never_a_subtraction(empty_engine):
    with pytest.raises(ml.Error, match=r"write a date as date\("):
        ml.parse("late if 2017-06-15 >= 2016-12-01.")
    assert empty_engine.holds("date(2017, 6, 15) >= date(2016, 12, 1)")


def test_an_absent_salary_is_not_zero(policy_for):
    policy = policy_for(HOUSEHOLD)
    facts = {"lives_in": [("ann", "h"), ("bob", "h")], "salary": [("ann", 0.1)]}
    decision = policy.decide({"id": "h"}, facts)
    assert (decision["earnings"], decision.missing) == (UNKNOWN, ["salary(bob)"])
    facts["salary"].append(("bob", 0.2))
    assert policy.decide({"id": "h"}, facts)["earnings"] == 0.3


@pytest.mark.parametrize("declaration", ["", "@input score: number."])
def test_first_holds_in_every_call_mode(engine_for, declaration):
    engine = engine_for(f"""{declaration} @first rate/2, band/2.
        score(ann, 760). score(bob, 600).
        rate(A, low) if score(A, S), S >= 750.
        rate(_, high).
        band(A, top) if rate(A, low).""")
    for goal, rows in {
        "rate(ann, R)": [("low",)],
        "rate(ann, low)": [()],
        "rate(ann, high)": [],
        "rate(A, high)": [("bob",)],
        "rate(A, R)": [("ann", "low"), ("bob", "high")],
        "rate(A, A)": [],
        "not rate(ann, high)": [()],
        "call(rate, ann, high)": [],
        "_G =.. [rate, ann, high], _G": [],
        "findall(_R, rate(ann, _R), L)": [(["low"],)],
        "N is count(_A for rate(_A, _))": [(2,)],
        "band(A, B)": [("ann", "top")],
        "band(bob, B)": [],
    }.items():
        assert [tuple(answer.values()) for answer in engine.ask(goal)] == rows, goal


def test_a_value_is_unknown_where_an_earlier_rule_is_or_none_applies(credit, policy_for):
    assert credit.decide(ANN | {"score": None})["rate"] is UNKNOWN
    policy = policy_for("@target v/2. @first v/2. @input x: number. v(A, 1) if x(A, 1).")
    decision = policy.decide({"x": 2})
    assert (decision["v"], decision.missing) == (UNKNOWN, [])


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("number", [(" 1.5", 1.5), (Decimal("0.1"), 0.1), (np.int64(3), 3)], ["1,5", True, inf]),
        ("number", [(12.0, 12), ("12.0", 12), (np.float32(0.1), 0.1)], [[1], np.array([1, 2])]),
        ("number", [("1e3", 1000), (1e20, 1e20)], [Decimal("inf"), date(2020, 1, 1)]),
        ("integer", [(12.0, 12), ("7", 7), (2**70, 2**70)], [1.5, "1.5", "x"]),
        ("300..850", [(300, 300), ("850", 850), (300.5, 300.5)], [299.99, 851, "high"]),
        ("0..0.3", [(0.3, 0.3), ("0.3", 0.3), (Fraction(3, 10), Fraction(3, 10))], [0.31]),
        ("0..inf", [(0, 0), (10**20, 10**20)], [-0.01, inf]),
        ("one_of([a, 'B c', 2])", [(" A", "a"), ("b C", "B c"), (2.0, 2)], ["b", 3, ["a"]]),
        ("boolean", [(True, True), ("No", False), (1, True), (np.False_, False)], [2, "maybe"]),
        ("text", [("a'\"\\\n\0易", "a'\"\\\n\0易"), (12, "12")], [1.5, ["a"]]),
        (
            "date",
            [
                (given, date(2016, 12, 1))
                for given in (
                    "2016-12-01",
                    datetime(2016, 12, 1),
                    np.datetime64("2016-12-01", "ns"),
                )
            ],
            ["2023-02-29", "01/12/2016", 20161201, datetime(2016, 12, 1, 9)],
        ),
    ],
)
def test_input_types(policy_for, kind, good, bad):
    policy = policy_for(f"@target v/2. @input field: {kind}. v(A, V) if field(A, V).")
    for value in bad:
        with pytest.raises(ml.InputError, match="field must be"):
            policy.decide({"field": value})
    for value, cell in good:
        found = policy.decide({"field": value})["v"]
        assert (found, type(found)) == (cell, type(cell))
    for value in (None, nan, " ", np.float32("nan"), np.datetime64("NaT")):
        assert policy.decide({"field": value}).missing == ["field"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p(A) if job(A, employd).", "did you mean employed"),
        ("p(A) if job(A, J), J \\= employd.", "did you mean employed"),
        ("score(ann, 900).", "300 to 850"),
        ("@case c { score(ann, 400). score(ann, 500). }", "two values"),
        ("score(A, 400) if job(A, employed).", "is an input"),
        ("@input score: text.", "another type"),
    ],
)
def test_a_theory_must_respect_its_inputs(policy_for, text, message):
    with pytest.raises(ml.Error, match=message):
        policy_for(CREDIT + text)


def test_a_column_may_have_a_builtins_name(policy_for):
    policy = policy_for(
        "@target v/2. @input length: number. v(A, V) if length(A, L), length([a], N), V is L + N."
    )
    assert policy.decide({"length": 2})["v"] == 3
    assert policy.decide({}).missing == ["length"]


def test_several_targets_and_their_reasons(credit):
    decision = credit.decide({"Job": "unemployed", "score": 600, "income": 9, "debt": 9, "note": 1})
    assert decision.values == {"approve": False, "rate": 0.05, "reason": ["no_job", "high_debt"]}
    assert not decision
    assert [r.citation for r in decision.reasons] == [None, "Policy 2.1", "Policy 2.2"]
    assert decision.reasons[-1].name == "indebted"
    assert json.loads(json.dumps(decision.to_dict()))["values"] == decision.values


def test_explanations_cite_their_source(engine_for):
    engine = engine_for(CREDIT + "job(bob, unemployed).")
    assert "Policy 2.1" in str(engine.explain("reason(bob, no_job)"))


def test_an_unknown_has_no_truth_value(credit, engine_for):
    decision = credit.decide(ANN | {"debt": None})
    for unknown in (decision, decision["approve"]):
        with pytest.raises(ml.UnknownError):
            bool(unknown)
    with pytest.raises(ml.UnknownError, match="debt"):
        engine_for(CREDIT + "job(ann, employed). income(ann, 1).").holds("approve(ann)")


def test_a_row_with_no_cell_at_all_is_still_a_row(policy_for):
    policy = policy_for("@target v/2. @input x: number. v(_, V) if V is sum(X for x(_, X)).")
    assert policy.decide({}).missing == ["x"]
    assert policy.decide({}, {"x": [("ann", 1), ("bob", None)]}).missing == ["x(bob)"]
    assert policy.decide({}, {"x": [("ann", 1), ("bob", None), ("bob", 2)]})["v"] == 3


def test_missing_lists_only_what_mattered(policy_for):
    policy = policy_for("@target p/1. p(A) if x(A, 1), y(A, 1). p(A) if z(A, 1).")
    assert policy.decide({"x": 0}).missing == ["z"]
    assert policy.decide({"x": 1, "z": 0}).missing == ["y"]
    assert policy.decide({"z": 1}).missing == []


@pytest.mark.parametrize("declaration", ["@input x: number.", "@operational x/2."])
def test_missing_states_a_default(policy_for, declaration):
    rules = "@target v/2. @first v/2. v(A, 0) if missing(A, x). v(A, X) if x(A, X)."
    policy = policy_for(declaration + " " + rules)
    assert [policy.decide(record)["v"] for record in ({}, {"x": 7})] == [0, 7]


@pytest.mark.parametrize("declaration", ["@input x: number.", "@operational x/2."])
@pytest.mark.parametrize("record", [{}, {"x": None}])
def test_another_rows_cell_does_not_fill_the_records(policy_for, declaration, record):
    policy = policy_for(declaration + " @target p/1. p(A) if not x(A, 1).")
    if record or "input" in declaration:
        assert policy.decide(record, {"x": [("other", 1)]})["p"] is UNKNOWN
    assert policy.decide(record, {"x": [("record", 1)]})["p"] is False


@pytest.mark.parametrize(
    ("record", "facts", "message"),
    [
        (ANN | {"score": 900}, None, "score"),
        ({"incme": 1}, None, "did you mean income"),
        (ANN | {"Debt": 1}, None, "debt twice"),
        (ANN | {"id": object()}, None, "id"),
        (ANN, {"rate": [("record", 0)]}, "rate/2"),
        (ANN, {"debt": [("record", 1)]}, "two values"),
        (ANN, {"debt": [("bob", "much")]}, "debt"),
        (ANN, "approve(A) if job(A, _).", "only facts"),
        ([1], None, "list"),
    ],
)
def test_a_bad_record_is_named_and_leaves_the_policy_usable(credit, record, facts, message):
    with pytest.raises(ml.InputError, match=message):
        credit.decide(record, facts)
    assert credit.decide(ANN).values == APPROVED


def test_threads_see_only_their_own_facts(policy_for):
    policy = policy_for(HOUSEHOLD)

    def earnings(n):
        facts = {"lives_in": [(f"m{n}", "record")], "salary": [(f"m{n}", n if n % 3 else None)]}
        return policy.decide({}, facts)["earnings"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(earnings, range(300))) == [n if n % 3 else UNKNOWN for n in range(300)]


@pytest.mark.parametrize("hole", [[], [("c", None)]])
@pytest.mark.parametrize("mode", ["fine", "divide", "spin"])
def test_no_fact_or_table_outlives_its_request(policy_for, mode, hole):
    policy = policy_for(
        """@target all near/2, go/1. @operational edge/2, mode/2.
        near(X, Y) if edge(X, Y).  near(X, Z) if near(X, Y), edge(Y, Z).
        go(A) if mode(A, divide), 1 / 0 > 0.
        go(A) if mode(A, spin), between(1, inf, N), N < 0.""",
        timeout=1,
    )
    with ExitStack() as stack:
        if mode != "fine":
            stack.enter_context(pytest.raises(ml.LimitError if mode == "spin" else ml.Error))
        policy.decide({"id": "a", "mode": mode}, {"edge": [("a", "b"), ("b", "c"), *hole]})
    decision = policy.decide({"id": "a", "mode": "fine"}, {"edge": [("a", "c")]})
    assert decision.values == {"near": ["c"], "go": False}


def test_the_hash_follows_the_rules_alone(credit, policy_for):
    same = policy_for(CREDIT.replace(" if ", "\n  if ") + "% a note\n@case c { score(a, 400). }")
    assert same.theory_hash == credit.decide(ANN).theory_hash
    assert policy_for(CREDIT.replace("750", "751")).theory_hash != credit.theory_hash


def test_pickle(credit):
    with pickle.loads(pickle.dumps(credit)) as copy:
        assert copy.decide(ANN) == credit.decide(ANN)
    assert pickle.loads(pickle.dumps(credit.decide({})))["approve"] is UNKNOWN


def test_fork(python):
    done = python(
        "-c",
        f"""if True:
        import os, sys, mlrules as ml
        policy = ml.Policy(ml.parse({CREDIT!r}), timeout=5)
        policy.decide({{}})
        child = os.fork()
        score, rate = (800, 0.03) if child else (400, 0.05)
        right = all(policy.decide(dict(score=score))["rate"] == rate for _ in range(200))
        if not child:
            sys.exit(not right)
        print(right, os.wait()[1], policy.decide(dict(score=score))["rate"])""",
    )
    assert done.stdout == "True 0 0.03\n", done.stderr


@pytest.mark.parametrize(
    ("expectation", "found"),
    [
        ("rate(a) = 0.03", None),
        ("approve(a) = unknown", None),
        ("reason(b) = [no_job]", None),
        ("approve(b) = false", None),
        ("rate(a) = 0.05", "it is 0.03"),
        ("rate(a) = unknown", "it is 0.03"),
        ("approve(a) = false", "debt"),
        ("reason(b) = []", "it is [no_job]"),
    ],
)
def test_expect(expectation, found):
    facts = "job(a, employed). score(a, 760). job(b, unemployed). debt(b, 0). income(b, 1)."
    failures = ml.verify(ml.parse(f"{CREDIT} @case c {{ {facts} @expect {expectation}. }}"), 5)
    assert [found in failure.found for failure in failures] == [True] * bool(found)


@pytest.mark.parametrize(("rate", "status"), [(0.03, 0), (0.05, 1)])
def test_check_command(python, tmp_path, rate, status):
    (tmp_path / "c.rules").write_text(f"{CREDIT} score(a, 760). @expect rate(a) = {rate}.")
    done = python("-m", "mlrules", "check", "c.rules")
    assert (done.returncode, "it is 0.03" in done.stdout) == (status, bool(status))


def test_text(empty_engine):
    for goal, holds in {
        'starts_with("Dark bar", "Dark")': True,
        'starts_with("Dark bar", bar)': False,
        'ends_with("Dark bar", bar)': True,
        'ends_with("Dark bar", "BAR", ignoring_case)': True,
        'contains("Dark bar", dark)': False,
        'contains("Dark bar", "K B", ignoring_case)': True,
        "contains(玻璃杯, 璃)": True,
        "starts_with(12345, 12)": True,
        'equals_ignoring_case("ÄRGER", ärger)': True,
        "equals_ignoring_case(ab, a)": False,
    }.items():
        assert empty_engine.holds(goal) == holds, goal


@pytest.mark.parametrize(
    ("name", "some", "none"),
    [
        ("sum", 0.6, 0),
        ("count", 3, 0),
        ("min", 0.1, UNKNOWN),
        ("max", 0.4, UNKNOWN),
        ("mean", 0.2, UNKNOWN),
    ],
)
def test_aggregates_count_every_row(policy_for, name, some, none):
    policy = policy_for(HOUSEHOLD.replace("sum", name))
    facts = {"lives_in": [(m, "h") for m in "abc"], "salary": [("a", 0.1), ("b", 0.1), ("c", 0.4)]}
    assert [policy.decide({"id": key}, facts)["earnings"] for key in "hx"] == [some, none]


@pytest.mark.parametrize(
    ("name", "case", "key"),
    [
        ("loan", "ann", "ann"),
        ("loan", "bob", "bob"),
        ("sales_tax", "lamp", "lamp"),
        ("sales_tax", "sweets", "bar"),
        ("sales_tax", "atlas", "atlas"),
        ("household_benefit", "family", "h1"),
    ],
)
def test_examples_export_alike(name, case, key, root, engine_for, swipl, tmp_path):
    theory = ml.load(root / "examples" / f"{name}.rules")
    theory = ml.Theory(s for s in theory.statements if not isinstance(s, Case) or s.name == case)
    engine = engine_for(theory)
    goals = [f"{target}({key}{', V' * (arity - 1)})" for target, arity in theory.targets]
    (tmp_path / "policy.pl").write_text(theory.to_prolog(), encoding="utf-8")
    wanted = [[list(answer.values()) for answer in engine.ask(goal)] for goal in goals]
    assert any(wanted)
    assert swipl(goals, "policy.pl") == wanted


@pytest.mark.parametrize("name", ["loan", "sales_tax", "household_benefit"])
def test_examples_pass_their_cases(name, root):
    assert ml.verify(ml.load(root / "examples" / f"{name}.rules"), 5) == []


def test_a_constant_bound_compares_exactly(engine_for):
    bounds = ["0.1", "3", "1.0e23", "9007199254740993", "0.3333333333333333"]
    engine = engine_for("".join(f"t(X, {i}) if X >= {b}.\n" for i, b in enumerate(bounds)))
    for x in (0.1, Fraction(1, 10), Fraction(1, 3), 3.0, 2.0**53, 10**23, 10**23 - 1, 10**400):
        wanted = [i for i, b in enumerate(bounds) if Fraction(str(x)) >= Fraction(b)]
        assert [answer["I"] for answer in engine.ask("t(X, I)", X=x)] == wanted, x


def test_products_of_decimals_compare_exactly(engine_for):
    tests = {"<": operator.lt, "=<": operator.le, "=:=": operator.eq, "=\\=": operator.ne}
    tests |= {">": operator.gt, ">=": operator.ge}
    shapes = {1: "A", 2: "A * B", 3: "A * B * C", 4: "A * B * C * D"}
    engine = engine_for(
        "".join(
            f"t([{shape.replace(' *', ',')}], X, {i}) if {shape} {sign} X.\n"
            for shape in shapes.values()
            for i, sign in enumerate(tests)
        )
    )
    rng = random.Random(0)
    cases = [[1e-200, 1e-200, 1e29, 1e29], [2**53 + 1], [2**53 + 1, 1.0], [1e23], [5e-324, 1e29]]
    for _ in range(400):
        scales = rng.choices([0, -1, -2, -2, -4, -40, 12, 28], k=rng.choice([*shapes]))
        cases.append([float(f"{rng.randint(-999, 9999)}e{scale}") for scale in scales])
    for factors in cases:
        exact = prod(Fraction(str(factor)) for factor in factors)
        near = float(exact)
        bounds = [near, nextafter(near, inf), nextafter(near, -inf), near * (1 + 2e-9), int(exact)]
        for bound in [*bounds, int(near)]:
            found = [answer["I"] for answer in engine.ask("t(Fs, X, I)", Fs=factors, X=bound)]
            wanted = [
                i for i, test in enumerate(tests.values()) if test(exact, Fraction(str(bound)))
            ]
            assert found == wanted, (factors, bound)
