import csv
import json
import os
import pickle
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from naive_analogy import best_score, check

import mlrules as ml
from mlrules.language.statements import Case, Clause
from mlrules.symbolic.analogy.store import store

DATA = Path(os.environ.get("MLRULES_DATA", Path(__file__).parents[2] / "shared/data")) / "analogy"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="set MLRULES_DATA")

WATER = """@function pressure, temperature. @attribute clear, black.
    cause(greater(pressure(beaker), pressure(vial)), flow(beaker, vial, pipe)). clear(beaker)."""
HEAT = """greater(temperature(coffee), temperature(ice)). flow(coffee, ice, bar). black(coffee)."""
VOCABULARY = ml.parse("""@function f, g. @attribute red. @commutative both, near. @ubiquitous eq.
    @taxonomy gets: [buys, takes], takes: [steals].""")


@cache
def case(folder, name):
    return ml.load(DATA / folder / f"{name}.dgr")


def comparisons():
    for row in csv.DictReader((DATA / "reference.tsv").read_text().splitlines(), delimiter="\t"):
        sides = case(row["set"], row["base"]), case(row["set"], row["target"])
        yield row, sides, {"identical_functions": row["filter"] != "none"}


def theory(facts):
    return ml.Theory(map(Clause, facts))


def disguised(original, rng, prefix=""):
    """A case with its facts in another order, and a prefix on the names of its entities."""

    def renamed(term):
        if isinstance(term, ml.Term):
            return ml.Term(term.name, *map(renamed, term.args))
        return prefix + term if isinstance(term, str) else term

    *declared, only = original.statements
    facts = [Clause(renamed(each.head)) for each in only.statements]
    return ml.Theory([*declared, Case(only.name, tuple(rng.sample(facts, len(facts))))])


def best(base, target, **options):
    return ml.map_analogy(base, target, **options)[0]


def texts(items):
    return [str(item) for item in items]


@needs_data
def test_every_mapping_is_valid_and_the_best_is_as_good_as_smes():
    higher = []
    for row, sides, options in comparisons():
        mappings = ml.map_analogy(*sides, **options)
        check(mappings, *sides, **options)
        assert mappings[0].score >= float(row["sme_score"]) * (1 - 1e-4), row
        higher.append(mappings[0].score > float(row["sme_score"]) * (1 + 1e-4))
    assert len(higher) == 79
    assert sum(higher) >= 20


@needs_data
def test_the_order_of_facts_costs_no_score():
    rng = random.Random(0)
    for row, sides, options in comparisons():
        if row["target"] == "gasturpr":
            mapping = best(*(disguised(side, rng) for side in sides), **options)
            assert mapping.score >= float(row["sme_score"]) * (1 - 1e-4), row


@needs_data
def test_planted_mappings_are_found():
    rng = random.Random(0)
    planted = json.loads((DATA / "synthetic/planted.json").read_text())
    assert "deep800" in planted
    for name, pairs in planted.items():
        base, target = (case("synthetic", f"{name}-{side}") for side in "bt")
        assert best(base, target).entities == pairs, name
        mapping = best(disguised(base, rng, "z"), disguised(target, rng, "a"))
        assert mapping.entities == {f"z{own}": f"a{other}" for own, other in pairs.items()}, name
        assert mapping.normalized == 1


def random_case(rng, entities):
    def part(depth):
        if not depth or rng.random() < 0.6:
            return rng.choice(entities)
        return ml.Term(rng.choice("fg"), part(0)) if rng.random() < 0.6 else fact(depth - 1)

    def fact(depth):
        name = rng.choice(["p", "p", "red", "both", "near", "eq", "buys", "steals", "takes"])
        arity = {"red": 1, "both": rng.randint(2, 3)}.get(name, 2)
        return ml.Term(name, *(part(depth) for _ in range(arity)))

    return VOCABULARY + theory(fact(rng.randint(0, 2)) for _ in range(rng.randint(2, 5)))


def random_options(rng, base, target):
    ours, theirs = (sorted(set(re.findall(r"\b[a-dw-z]\b", str(side)))) for side in (base, target))
    pairs = [(own, other) for own in ours for other in theirs]
    rng.shuffle(pairs)
    required, excluded = pairs[: rng.random() < 0.3], pairs[1 : rng.randint(1, 3)]
    return {"identical_functions": rng.random() < 0.3, "required": required, "excluded": excluded}


def assert_is_best(base, target, **options):
    mappings = ml.map_analogy(base, target, **options)
    check(mappings, base, target, **options)
    score = mappings[0].score if mappings else 0
    assert score == pytest.approx(best_score(base, target, **options)), f"{base}{target}{options}"


def test_small_cases_get_the_best_of_all_mappings():
    for seed in range(300):
        rng = random.Random(seed)
        base, target = random_case(rng, list("abcd")), random_case(rng, list("wxyz"))
        assert_is_best(base, target, **random_options(rng, base, target))


def random_set(rng, names):
    facts = [ml.Term("both", *names[:6])]
    return VOCABULARY + theory(facts + [ml.Term("p", *rng.sample(names, 2)) for _ in range(2)])


def test_large_sets_get_the_best_of_all_mappings():
    for seed in range(12):
        rng = random.Random(seed)
        assert_is_best(random_set(rng, list("abcdefg")), random_set(rng, list("tuvwxyz")))


@pytest.mark.parametrize("size", [8, 40])
def test_a_large_set_matches_in_any_order(size):
    def chain(prefix, order):
        links = [ml.Term("p", f"{prefix}{n}", f"{prefix}{n + 1}") for n in order]
        return VOCABULARY + theory([ml.Term("both", *links)])

    base, target = chain("a", range(size)), chain("b", random.Random(0).sample(range(size), size))
    mapping = best(base, target)
    check([mapping], base, target)
    assert mapping.normalized == 1


def test_inferences_go_both_ways():
    mapping = best(WATER, HEAT)
    assert mapping.entities == {"beaker": "coffee", "vial": "ice", "pipe": "bar"}
    assert mapping.functions == {"pressure": "temperature"}
    assert texts(mapping.inferences) == [
        "cause(greater(temperature(coffee), temperature(ice)), flow(coffee, ice, bar))",
        "clear(coffee)",
    ]
    assert texts(mapping.reverse_inferences) == ["black(beaker)"]
    assert mapping.inferences[1].support == 0.5
    assert str(mapping.inferences[1].source) == "clear(beaker)"


def test_an_entity_without_a_counterpart_is_new():
    assert texts(best("p(a, b). q(b, c).", "p(x, y).").inferences) == ["q(y, skolem(c))"]


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ("q(a, b).", "not(q(x, y))."),
        ("q(a, b).", "@negative q(x, y)."),
        ("not(q(a, b)).", "q(x, y)."),
        ("q(a, b).", "not(q(x, y)). @ubiquitous q."),
        ("not(q(a, b)).", "q(x, y). @ubiquitous q."),
        ("q(a, b).", "not(q(y, x)). @commutative q."),
    ],
)
def test_what_the_target_contradicts_is_not_inferred(base, target):
    mapping = best(f"r(p(a, b), a). {base}", f"r(p(x, y), x). {target}")
    assert mapping.inferences == mapping.reverse_inferences == []


def test_an_expression_without_arguments_keeps_its_form():
    mapping = best("p(a, b). q(a, none()).", "p(x, y).")
    assert texts(mapping.inferences) == ["q(x, none())"]


def test_a_bare_fact_of_a_near_kind_is_no_trouble():
    base = "@taxonomy wet: [rain, snow]. rain. rain(a). p(a, b)."
    assert texts(best(base, "snow(x). p(x, y).").inferences) == []


def test_differences_align():
    cases = "on(a, b). colour(a, red). size(b, 3).", "on(x, y). colour(x, tan). size(y, 3)."
    assert best(*cases).differences == []
    mapping = best(*cases, vocabulary="@attribute colour.")
    assert [texts(pair) for pair in mapping.differences] == [["colour(a, red)", "colour(x, tan)"]]


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ("has(f(a), b). f(b).", "has(h(c), d). not(h(d))."),
        ("has(f(a), b). f(b).", "has(h(c), d). h(d)."),
        ("has(f(a), b). not(f(b)).", "has(h(c), d). h(d)."),
        ("big(q(a, 5), a). p(a, 30).", "big(q(c, 30), c). not(p(c, 30))."),
        ("big(q(a, 5), a). p(a, 30).", "big(q(c, 30), c). p(c, 30)."),
        ("age(a, 4). legs(b, 4). age(a, 4).", "age(x, 70)."),
    ],
)
def test_what_is_settled_or_unrelated_is_not_conjectured(base, target):
    assert best(base, target).inferences == best(target, base).reverse_inferences == []


def test_a_quantity_stays_itself_outside_a_match():
    base = "owns(ann, rex). age(ann, 4). legs(rex, 4). so(age(ann, 4), young(ann))."
    found = texts(best(base, "owns(bob, tom). age(bob, 70).").inferences)
    assert found == ["so(age(bob, 70), young(bob))", "legs(tom, 4)"]


def test_another_value_is_a_difference_and_no_conjecture():
    mapping = best("big(q(x, 4), x). age(x, 4).", "big(q(y, 4), y). age(y, 5).")
    assert mapping.inferences == mapping.reverse_inferences == []
    assert [texts(pair) for pair in mapping.differences] == [["age(x, 4)", "age(y, 5)"]]


def test_what_agrees_is_no_difference():
    assert best("loves(romeo, juliet).", "loves(tony, maria).").differences == []
    assert best("big(q(a, 5), a). p(a, 30).", "big(q(c, 30), c). p(c, 30).").differences == [
        (ml.Term("q", "a", 5), ml.Term("q", "c", 30))
    ]


@needs_data
def test_named_parts_are_not_conjectured():
    assert len(best(case("classic", "swater"), case("classic", "sheat")).inferences) == 5
    assert len(best(case("classic", "base-17"), case("classic", "ta-5")).inferences) == 30


def test_an_unused_function_leaves_the_guess_on():
    cases = "p(f(a), b).", "p(g(x), y)."
    assert best(*cases, vocabulary="@function mass.").functions == {"f": "g"}
    assert ml.map_analogy(*cases, vocabulary="@function f.") == []


def test_labels_are_matched_by_name():
    cases, labels = {"one": "p(a, b).", "two": "q(a, b)."}, {"two": "S", "one": "R"}
    learner = ml.Analogy().fit(cases, labels)
    assert (learner.predict(cases), learner.score(cases, labels)) == (["R", "S"], 1)
    with pytest.raises(ml.Error, match="no label for two"):
        learner.fit(cases, {"one": "R", "too": "S"})


def network(facts, seed, prefix):
    rng = random.Random(seed)
    things = [f"{prefix}{n}" for n in range(facts // 4)]
    links = [ml.Term(rng.choice("pqr"), *rng.sample(things, 2)) for _ in range(facts)]
    return theory(random.Random(prefix).sample(links, facts))


def test_oversized_cases_of_the_same_structure_are_mapped():
    assert best(network(1500, 0, "a"), network(1500, 0, "b"), timeout=30).normalized > 0.99


@pytest.mark.parametrize("facts", [400, 1000])
def test_the_deadline_gives_the_best_so_far(facts):
    base, target = network(facts, 0, "a"), network(facts, 1, "b")
    start = time.monotonic()
    mapping = best(base, target, timeout=0.3)
    assert time.monotonic() - start < 5
    assert mapping.is_cut_short
    assert mapping.score > 0
    assert not best(WATER, HEAT).is_cut_short


def test_a_lost_worker_is_replaced():
    base, target = ml.parse(WATER), ml.parse(HEAT)
    before = best(base, target)
    store()._session._worker.kill()
    assert texts(before.reverse_inferences) == ["black(beaker)"]
    assert best(base, target).score == before.score


def test_threads_get_their_own_mappings():
    def mapped(n):
        mapping = best(f"p(a{n}, b). q(b, b).", f"p(x{n}, y).")
        return mapping.entities, len(mapping.expressions)

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(mapped, range(40)))
    assert found == [({f"a{n}": f"x{n}", "b": "y"}, 1) for n in range(40)]


def test_a_mapping_is_the_same_in_another_process(run, tmp_path):
    mapping = best(WATER, HEAT)
    (tmp_path / "saved").write_bytes(pickle.dumps((mapping, mapping.inferences)))
    program = f"""import pickle, mlrules as ml
from mlrules.symbolic.analogy import store
store._names = iter(range({mapping._base.name}, 10**6))  # as if this one had stored as many
ml.map_analogy("p(a, b).", "p(x, y).")
mapping, inferences = pickle.load(open("saved", "rb"))
print(mapping.reverse_inferences, inferences[1].support)"""
    assert run(sys.executable, "-c", program).stdout == "[black(beaker)] 0.5\n"


def test_nothing_in_common_is_no_mapping():
    assert ml.map_analogy("p(a, b).", "q(x, y).") == ml.map_analogy([], []) == []


@pytest.mark.parametrize(
    ("base", "options", "message"),
    [
        (3, {}, "int is not a case"),
        ([3], {}, "3 is not a fact"),
        ("p(X, b).", {}, "has a variable"),
        ("absent.rules", {}, "cannot read"),
        ("@case a { p(a). } @case b { p(b). }", {}, "several cases"),
        ("p(a). @taxonomy p: [q], q: [p].", {}, "a kind of itself"),
        ("p(" * 300 + "a" + ")" * 300 + ".", {}, "nested"),
        (WATER, {"timeout": 0}, "timeout"),
        (WATER, {"limit": 0}, "limit"),
        (WATER, {"required": {"beakr": "ice"}}, "did you mean beaker"),
        (WATER, {"required": ["beaker"]}, "take pairs"),
        (WATER, {"required": 3}, "take pairs"),
        (WATER, {"required": {"beaker": "ice", "vial": "ice"}}, "one-to-one"),
        (WATER, {"required": {"vial": "ice"}, "excluded": {"vial": "ice"}}, "required and excl"),
        (WATER, {"required": {"pressure": "ice"}}, "cannot pair with a function"),
        (" ", {}, "text is empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(base, options, message):
    with pytest.raises(ml.Error, match=message):
        ml.map_analogy(base, HEAT, **options)


def loaded(folder, text, name="case.dgr"):
    (folder / name).write_text(text)
    return ml.load(folder / name)


@pytest.mark.parametrize(
    "body",
    [
        "(flow a Ice-Cube) (CAUSE (hot a) (flow a ice-cube))",
        "entities (a) expressions (((flow a ice-cube) :name f) ((cause (hot a) f) :name c))",
        ':notes "a ; (" :expressions ((flow a ice-cube) #| #| ) |# |# (cause (hot a) f2) ; )\n)',
    ],
)
def test_descriptions_load_in_each_style(tmp_path, body):
    text = f"(in-package :x) (sme::defDescription one {body.replace('f2', '(flow a ice-cube)')})"
    found = loaded(tmp_path, text)
    facts = "flow(a, 'ice-cube'). cause(hot(a), flow(a, 'ice-cube'))."
    if ":name f" in body:
        facts = facts.partition(". ")[2]
    assert found == ml.parse(f"@case one {{ {facts} }}") == ml.parse(str(found))


def test_numbers_are_lisps(tmp_path):
    found = loaded(tmp_path, "(defdescription n (p 0.46622370481410175 1.5d0 1e3 2. 4/2 -1/3 1+))")
    numbers = found.statements[0].statements[0].head.args
    assert texts(numbers) == texts([0.46622372, 1.5, 1000.0, 2, 2, Fraction(-1, 3), "1+"])
    assert ml.parse(str(found)) == found


def test_a_description_takes_what_it_uses_of_the_only_vocabulary(tmp_path):
    declared = """(defpredicate mass (entity) function) (defpredicate age (entity) function)
        (defpredicate big (entity) relation) (defubiquitous-predicate near)
        (defpredicate near (entity entity) relation :commutative? t)"""
    assert loaded(tmp_path, declared, "a.vcb").declared("function") == ["mass", "age"]
    found = loaded(tmp_path, "(defdescription d (near (mass a) b) (big a))")
    kinds = ("function", "attribute", "commutative", "ubiquitous")
    assert [found.declared(kind) for kind in kinds] == [["mass"], ["big"], ["near"], ["near"]]
    loaded(tmp_path, declared, "b.vcb")
    assert not list(ml.load(tmp_path / "case.dgr").declarations())


DOUBLING = "".join(f"((p n{n} n{n}) :name n{n + 1})" for n in range(60))
CHAIN = "".join(f"((p n{n + 1}) :name n{n})" for n in range(3000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(defdescription d (p a)", "never closed"),
        ("(defdescription d (p a)))", "outside any definition"),
        ("(defdescription d (p a)) (q a)", "does not begin a definition"),
        ("(defdescription d expresions ((p a)))", "did you mean expressions"),
        ("(defdescription d (p a :name n))", "misplaced"),
        ("(defdescription d ((p n) :name n))", "part of itself"),
        ("(defdescription d (p 1/0))", "out of range"),
        ("(defdescription d (p 1e99))", "out of range"),
        ("(defdescription d (p ()))", "name is missing"),
        ("(defpredicate p (a) funtion)", "did you mean function"),
        ("#| open", "never closed"),
        ("(" * 5000, "nested"),
        (f"(defdescription d {DOUBLING})", "written out"),
        (f"(defdescription d {CHAIN})", "nested"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(ml.Error, match=f"(?s)case.dgr:2: .*{message}"):
        loaded(tmp_path, f"; first\n{text}")


@pytest.mark.parametrize("name", ["empty.dgr", "empty.vcb"])
def test_an_empty_file_is_refused(tmp_path, name):
    with pytest.raises(ml.Error, match="no definitions"):
        loaded(tmp_path, "", name)


@needs_data
def test_smes_files_load_again_from_their_text():
    for path in [*DATA.glob("classic/*.dgr"), *DATA.glob("*/*.vcb"), DATA / "thermo/heater-ex.dgr"]:
        assert ml.parse(str(found := ml.load(path))) == found
