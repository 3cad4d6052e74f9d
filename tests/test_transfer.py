"""Transfer by analogy: conjectures, carried proofs and plans, and schemas."""

import pickle
import random
from pathlib import Path

import pytest

import mlrules as ml

VEHICLES = ml.load(Path(__file__).parent.parent / "examples" / "car_and_truck.rules")
EARTH = "orbits(earth, sun). has(earth, water). inhabited(earth). colour(earth, sun)."
MARS = "orbits(mars, sun). has(mars, water)."
FUNCTIONS = "@function pressure, temperature."
WATER = f"{FUNCTIONS} greater(pressure(beaker), pressure(vial))."
HEAT = f"{FUNCTIONS} greater(temperature(coffee), temperature(ice))."
PATH = "path(X, Y) if edge(X, Y). path(X, Z) if edge(X, Y), path(Y, Z)."
CHAIN = "r(a, b). r(b, c). s(a, c)."
ROADS = "action(go(X, Y), [at(X)], [at(Y)], [at(X)]) if edge(X, Y)."


def transfer(base, target):
    result = ml.transfer(ml.map_analogy(base, target))
    assert ml.parse(str(result.theory)) == result.theory
    ml.Engine(result.theory).close()
    return result


def texts(items):
    return [str(item) for item in items]


def holds(theory, goal):
    with ml.Engine(theory) as engine:
        return engine.holds(goal)


def test_a_property_is_predicted():
    result = transfer(EARTH, MARS)
    assert '@rule conjecture "from ' in str(result.rules)
    assert holds(result.theory, "inhabited(mars)")
    assert pickle.loads(pickle.dumps(result)) == result


def test_a_cause_gets_a_new_effect():
    base = f"{WATER} cause(greater(pressure(beaker), pressure(vial)), flow(water, beaker, vial))."
    result = transfer(base, f"{HEAT} dry(like_water).")
    assert result.entities == {"water": "like_like_water"}
    assert holds(result.theory, "cause(greater(temperature(coffee), _), flow(_, coffee, ice))")


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("not(inhabited(X)) if has(X, water).", "denied"),
        ("green(X) if inhabited(X). @negative green(mars).", "denied"),
        ("green(X) if inhabited(X). not(green(mars)).", "denied"),
        (":- dynamic inhabited/1. bare(X) if not inhabited(X). @positive bare(mars).", "lost"),
        ("@first colour/2. colour(X, red) if has(X, _).", "value"),
        ("@input colour: one_of([red]).", "input"),
    ],
)
def test_what_the_theory_contradicts_is_dropped(more, reason):
    result = transfer(EARTH, f"{MARS} {more}")
    assert [each.reason for each in result.dropped] == [reason]
    assert len(result.conjectures) == 1
    assert "Dropped:" in str(result)


def test_what_the_target_has_is_told_apart():
    base = f"{EARTH} wet(X) if has(X, water), orbits(X, _)."
    target = f"{MARS} inhabited(X) if wet(X). wet(P) if orbits(P, _), has(P, water)."
    result = transfer(base, target)
    assert len(result.known) == 2
    assert texts(result.conjectures) == ["colour(mars, sun)."]


def test_rules_are_renamed_without_capture():
    rule = "odd(X) if greater(pressure(X), _), not known(temperature(X))."
    result = transfer(f"{WATER} {rule}", HEAT)
    assert "greater(temperature(X), _), not known(like_temperature(X))" in str(result.rules)
    assert holds(result.theory, "odd(coffee)")


def test_a_built_in_is_not_captured_either_way():
    counting, measured = "n(N) if length([x], N).", "length(sun, 3)."
    result = transfer(f"{EARTH} {measured}", f"{MARS} {counting}")
    assert holds(result.theory, "n(1), like_length(sun, 3)")
    result = transfer(f"{EARTH} {counting}", f"{MARS} {measured}")
    assert [each.reason for each in result.dropped] == ["hidden"]


def test_the_rule_that_proves_a_negative_is_dropped_and_not_its_helper():
    rules = "boils(X) if high(X). high(X) if greater(pressure(X), _)."
    result = transfer(f"{WATER} {rules}", f"{HEAT} @negative boils(coffee).")
    assert texts(each.clause for each in result.dropped) == ["boils(X) if high(X)."]
    assert holds(result.theory, "high(coffee)")


@pytest.mark.parametrize(
    ("base", "target", "dropped"),
    [
        ("w(a, b).", "not(h(X)) if r(X, _). h(X) if not s(X), w(X, _). s(z).", "w denied"),
        ("w(a, b).", "not(h(X)) if not s(X). h(X) if w(X, _). s(z).", "w denied"),
        ("v(X, 5) if r(X, _).", "@first v/2. @case t { v(c, 3). }", "v value"),
        ("v(X, 5) if r(X, _).", "@expect v(c) = 3.", "v lost"),
        ("v(X, 3) if r(X, _).", "@expect v(c) = 3.", ""),
        ("h(X) if r(X, _).", "@expect h(c) = false.", "h lost"),
        ("h(X) if r(X, _). not(h(a)).", "", "h clash"),
        ("not(h(X)) if r(X, _).", "h(c).", "not proved"),
        ("s(a, b). cause(s(a, b), u(a, b)).", "not(u(c, d)).", "s clash"),
        ("s(X, Y) if r(X, Y).", "cause(s(c, d), u(c, d)). not(u(c, d)).", "s denied"),
        ("s(a, b). u(a, b).", "u(X, Y) if r(X, Y), not s(X, Y).", "s clash"),
        ("p(X) if r(X, Y), Y > 3.", "@negative p(c).", "p error"),
        ("n(0). n(X) if n(Y), X is Y + 1.", "@negative n(-1).", "n endless"),
        ("p(X) if r(X, _), not q(X).", "q(X) if r(X, _), not p(X).", "p cycle"),
    ],
)
def test_what_stands_is_consistent(base, target, dropped):
    target = target.replace("{", "{ r(c, d).") if "@case" in target else f"r(c, d). {target}"
    result = transfer(f"r(a, b). {base}", target)
    assert " ".join(f"{d.clause.head.name} {d.reason}" for d in result.dropped) == dropped
    assert str(result)


@pytest.mark.parametrize(
    ("rule", "carried"),
    [
        ("p(X) if r(X, pi), pi, not pi.", "p(X) if r(X, d), pi, not pi."),
        ("p(Y) if r(_, pi), Y is 2 * pi.", "p(Y) if r(_, d), Y is 2 * pi."),
        ("pi if findall(pi, pi, [_]).", "pi if findall(d, pi, [_])."),
    ],
)
def test_only_arguments_are_renamed(rule, carried):
    result = transfer(f"{rule} @case b {{ r(a, pi). }}", "r(c, d).")
    assert texts(result.conjectures) == [carried]


@pytest.mark.parametrize("plan", ["", "go(a)"])
@pytest.mark.parametrize("body", ["X \\= z", "not bad(X)", "M is N - 1, M >= 0"])
def test_needs_are_matched_before_the_body(body, plan):
    rules = f"action(go(X), [at(X), fuel(N)], [done(X)], []) if {body}. bad(z)."
    rules += " action(fill, [], [fuel(2)], [])."
    base = f"{rules} @case b {{ initially(at(a)). plan([done(a)], [{plan}]). }}"
    target = f"{rules} @case t {{ initially(at(c)). @negative done(c). }}"
    solution = ml.solve_by_analogy(base, target, "done(c)")
    assert texts(solution.plan) == ["fill", "go(c)"]
    assert solution.steps[-1].status == ("carried" if plan else "rederived")
    assert "marks as @negative: done(c)" in str(solution)


def test_the_parts_of_a_cause_count_in_a_schema():
    water = "cause(greater(pressure(beaker), pressure(vial)), flows(beaker, vial, water))."
    heat = f"{HEAT} flows(coffee, ice, heat)."
    schema = ml.merge_cases({"water": f"{FUNCTIONS} {water}", "heat": heat})
    assert holds(schema + ml.parse(heat), "schema(coffee, ice, heat)")
    assert not holds(schema + ml.parse(f"{HEAT} flows(ice, coffee, heat)."), "schema(_, _, _)")


def test_carried_rules_stay_in_the_sandbox():
    with pytest.raises(ml.Error, match="get_time"):
        transfer(f"{WATER} late(X) if get_time(X).", f"{HEAT} @negative late(1). ok(X) if late(X).")


def test_the_driver_meets_a_truck():
    solution = ml.solve_by_analogy(VEHICLES.case("car"), VEHICLES.case("truck"))
    statuses = ["dropped", "carried", "carried", "rederived", "carried", "carried"]
    assert [step.status for step in solution.steps] == statuses
    assert texts(solution.plan[2:4]) == ["build_pressure(truck)", "release(air_brake)"]


def test_a_plan_says_where_it_is_stuck():
    solution = ml.solve_by_analogy(VEHICLES.case("car"), VEHICLES.case("truck"), max_repair=0)
    assert not solution and solution.plan is None
    assert texts(solution.stuck) == ["moving(truck)"]
    assert "release(air_brake), for want of charged(truck)" in str(solution)


@pytest.mark.parametrize(
    "rules",
    [
        "ok(X) if shut(X), !, fail. ok(X) if near(X, _).",
        "@first grade/2. grade(X, b) if shut(X). grade(_, a). ok(X) if near(X, _), grade(X, a).",
        "ok(X) if not shut(Y), near(X, Y).",
    ],
)
def test_advice_cannot_get_round_the_order_of_a_theory(rules):
    base = f":- dynamic shut/1. {rules} @case a {{ near(a, b). @positive ok(a). }}"
    solution = ml.solve_by_analogy(base, f"{rules} @case c {{ near(c, d). shut(c). }}")
    assert not solution.solved and solution.stuck


def test_a_predicate_of_the_other_case_alone_has_no_facts():
    theory = ml.parse("""
        in(X) if door(X, Y), open(Y). in(X) if door(X, Y), broken(Y).
        @case a { door(a, b). broken(b). @positive in(a). } @case c { door(c, d). open(d). }
    """)
    solution = ml.solve_by_analogy(theory.case("a"), theory.case("c"))
    assert str(solution.answer) == "in(c)"
    assert [step.status for step in solution.steps][1:] == ["carried", "rederived", "dropped"]


def maze(prefix, depth=17):
    """A binary tree, whose exit is the last leaf that a search comes to."""
    walk = "out(N, []) if exit(N). out(N, [T|Ts]) if exit(E), N < E, turn(T), side(T, S), "
    walk += "M is 2 * N + S, out(M, Ts)."
    facts = f"turn({prefix}l). turn({prefix}r). side({prefix}l, 0). side({prefix}r, 1)."
    return f"{walk} {facts} exit({2**depth - 1})."


def test_a_carried_proof_saves_search():
    pairs = {"al": "bl", "ar": "br"}
    solved = ml.map_analogy(f"{maze('a')} @positive out(1, _).", maze("b"), required=pairs)
    unrelated = f"{maze('a')} @positive turn(al)."
    carried = ml.solve_by_analogy(solved)
    scratch = ml.solve_by_analogy(unrelated, maze("b"), "out(1, _)")
    assert carried.answer == scratch.answer
    assert {step.status for step in carried.steps} == {"carried"}
    assert carried.inferences * 5 < scratch.inferences


def test_a_carried_plan_saves_search():
    def panel(prefix, known):
        lamps = [f"{prefix}{n}" for n in range(8)]
        facts = "".join(f"lamp({each}, {prefix}). " for each in lamps)
        goals = ", ".join(f"lit({each})" for each in lamps)
        actions = ", ".join(f"light({each})" for each in lamps[:known])
        rule = "action(light(L), [not(lit(L))], [lit(L)], []) if lamp(L, _)."
        return f"{rule} {facts} plan([{goals}], [{actions}])."

    carried, scratch = (
        ml.solve_by_analogy(panel("a", known), panel("b", 0), max_repair=8) for known in (8, 0)
    )
    assert len(carried.plan) == len(scratch.plan) == 8
    assert carried.inferences * 50 < scratch.inferences


@pytest.mark.parametrize("seed", range(12))
def test_what_is_solved_holds_in_the_target(seed):
    chance = random.Random(seed)
    route = {(n, n + 1) for n in range(5)}
    edges = {e for e in route if chance.random() < 0.8}
    edges |= {(chance.randrange(6), chance.randrange(6)) for _ in range(4)}
    reached = {b for a, b in edges if a == 0}
    for _ in range(6):
        reached |= {b for a, b in edges if a in reached}

    def case(prefix, pairs):
        facts = " ".join(f"edge({prefix}{a}, {prefix}{b})." for a, b in sorted(pairs))
        return f"{PATH} {ROADS} {facts} initially(at({prefix}0)). end({prefix}5)."

    actions = ", ".join(f"go(a{a}, a{b})" for a, b in sorted(route))
    base = f"{case('a', route)} plan([at(a5)], [{actions}]). @positive path(a0, a5)."
    mapping = ml.map_analogy(base, case("b", edges))[0]
    proof = ml.solve_by_analogy(mapping, goal="path(b0, b5)")
    plan = ml.solve_by_analogy(mapping, goal=["at(b5)"])
    assert proof.solved == plan.solved == (5 in reached)
    if plan.solved:
        used = [s.goal for s in proof.steps if s.status != "dropped" and s.goal.name == "edge"]
        for walk in (used, plan.plan):
            steps = [(int(step.args[0][1]), int(step.args[1][1])) for step in walk]
            assert edges.issuperset(steps)
            assert [0, *(b for _, b in steps)] == [*(a for a, _ in steps), 5]


def test_a_schema_concludes_the_effect():
    cases = [
        f"{WATER} link(beaker, vial). cause(link(beaker, vial), flow(beaker, vial)).",
        f"{HEAT} link(coffee, ice). cause(link(coffee, ice), flow(coffee, ice)).",
    ]
    schema = ml.merge_cases(cases)
    assert texts(schema.clauses) == [
        "flow(A, B) if greater(C, D), link(A, B), C =.. [E, A], D =.. [E, B]."
    ]
    assert all(holds(schema + ml.parse(case), "flow(_, _)") for case in cases)


@pytest.mark.parametrize(("threshold", "count"), [(1, 1), (0.6, 2), (0.1, 3)])
def test_a_schema_holds_of_each_case(threshold, count):
    cases = [
        "owns(a, b). likes(b, a). old(a).",
        "owns(c, d). likes(d, c). old(c). feeds(c, e).",
        "likes(g, f). owns(f, g).",
    ]
    schema = ml.merge_cases(cases, threshold=threshold, name="pet")
    assert len(schema.clauses) == count
    assert ml.parse(str(schema)) == schema
    for case, goal in zip(cases, ["pet(a, b)", "pet(c, d)", "pet(f, g)"], strict=True):
        rules = schema + ml.parse(case)
        assert holds(rules, goal) or holds(rules, "pet(c, d, e)")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ml.transfer("mars"), "expected a Mapping"),
        (lambda: ml.solve_by_analogy("p(a, b).", "q(c, d)."), "no mapping"),
        (lambda: ml.solve_by_analogy(EARTH, MARS), "not a solved case"),
        (lambda: ml.solve_by_analogy(f"{EARTH} @positive has(sun, sun).", MARS), "does not prove"),
        (lambda: ml.solve_by_analogy(EARTH, MARS, ["at(home)"]), "no plan"),
        (lambda: ml.solve_by_analogy(EARTH, MARS, 3), "not a goal"),
        (lambda: ml.merge_cases([f"{CHAIN} @positive g({x})." for x in "ac"]), "do not correspond"),
        (lambda: ml.merge_cases([f"{CHAIN} @positive {g}(a)." for g in "gh"]), "do not correspond"),
        (lambda: ml.merge_cases([EARTH]), "two cases"),
        (lambda: ml.merge_cases([EARTH, MARS], threshold=0), "threshold"),
        (lambda: ml.merge_cases([EARTH, "p(a, b)."]), "no fact"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ml.InputError, match=message):
        call()
