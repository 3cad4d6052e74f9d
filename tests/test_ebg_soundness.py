"""EBG on random theories, with plain `swipl` running the original clauses as the truth.

For a longer run, set the range of seeds: `EBG_SEEDS=0:2000 pytest tests/test_ebg_soundness.py`.
"""

import os
import random
import subprocess
from functools import cache
from itertools import product
from typing import NamedTuple

import mlrules as ml
from mlrules.language.parser import parse_goal
from mlrules.language.terms import variant_key

SEEDS = range(*map(int, os.environ.get("EBG_SEEDS", "0:150").split(":")))
VALUES = "0123"
OPERATIONAL = {"u": 1, "v": 1, "e": 2, "g": 2}
DERIVED = {"r": 1, "s": 2, "q": 2, "p": 2}  # each may call those before it
DENSITIES = [0.4, 0.15, 0.3, 0.45, 0.6]  # of the facts in each world; the first is for training
GROUND = [f"p({x},{y})" for x, y in product(VALUES, repeat=2)]
OPEN = ["p(X,Y)", "p(X,X)", *(f"p({x},Y)" for x in VALUES), *(f"p(X,{y})" for y in VALUES)]
GOALS = [*GROUND, *OPEN, "p(f(X),Y)", "p(X,f(Y))"]

PATH = "{0}(X,Y) :- e(X,Y).\n{0}(X,Y) :- {0}(X,Z), e(Z,Y).\n"
PLAIN_PATH = f"""
:- table walk/2.
{PATH.format("walk")}
path(X,Y) :- findall(X-Y, walk(X,Y), Found), sort(Found, Sorted), member(X-Y, Sorted).
"""
ALL_ANSWERS = f"""findall(_As,
    (member(_G, [{",".join(GOALS)}]), catch(findall(_G, _G, _As), error(_, _), _As = error)),
    Answers)"""


class Writer:
    """Writes a random theory, in the syntax that Prolog and the rule language share."""

    def __init__(self, rng):
        self.rng = rng
        self.known = {"k": 1, "t": 2, "path": 2}
        self.bound = []

    def theory(self):
        facts = self.facts({"k": 1, "t": 2}, 0.3)
        lines = [f"{fact}." for fact in sorted(["k(1)", "t(1,2)", *facts], key=lambda f: f[0])]
        for name, arity in DERIVED.items():
            lines += [self.clause(name, arity) for _ in range(self.rng.randint(1, 3))]
            self.known[name] = arity
        return "\n".join(lines) + "\n"

    def facts(self, predicates, density):
        facts = [
            f"{name}({','.join(values)})"
            for name, arity in predicates.items()
            for values in product(VALUES, repeat=arity)
            if self.rng.random() < density * (1.5 if arity == 1 else 1)
        ]
        return self.rng.sample(facts, len(facts))

    def clause(self, name, arity):
        self.bound = []
        arguments = [v if self.rng.random() < 0.75 else self.term() for v in "XY"[:arity]]
        head = f"{name}({','.join(arguments)})"
        return f"{head}." if self.rng.random() < 0.08 else f"{head} :- {self.body(2, 3)}."

    def body(self, depth, most=2, cuts=True):
        return ", ".join(self.goal(depth, cuts) for _ in range(self.rng.randint(1, most)))

    def term(self):
        constants = [*VALUES, *VALUES, "f(_)", "f(1)"]
        return self.rng.choice("XXXYYYZZW" if self.rng.random() < 0.85 else constants)

    def number(self):
        return self.rng.choice(self.bound or VALUES)

    def call(self, predicates):
        name = self.rng.choice([*predicates])
        arguments = [self.term() for _ in range(predicates[name])]
        self.bound += arguments
        listed = ",".join(arguments)
        late = [f"call({name},{listed})", f"maplist({name},[{'],['.join(arguments)}])"]
        late += [late[0], f"F{name} = {name}, call(F{name},{listed})"]
        return self.rng.choice(late) if self.rng.random() < 0.1 else f"{name}({listed})"

    def test(self):
        x, y, m, n = self.term(), self.term(), self.number(), self.number()
        compare = self.rng.choice(["<", ">", "=<", ">=", "=:=", "=\\="])
        modal = [f"var({x})", f"nonvar({x})", f"{x} \\== {y}", f"{x} == {y}", f"{x} \\= {y}"]
        numeric = [f"{m} {compare} {n}", f"6 / {m} > 2", f"{x} is 3 - {m}"]
        bounds = [f"{m} {compare} {self.rng.choice(VALUES)}"] * 2
        return self.rng.choice([*modal, *numeric, *bounds, f"{x} = {y}", f"{x} = {y}"])

    def goal(self, depth, cuts):
        roll = self.rng.random()
        if roll < 0.13 and cuts:
            return "!"
        if roll < 0.35:
            return self.call(OPERATIONAL)
        if roll < 0.6:
            return self.call(self.known)
        if roll < 0.75 or not depth:
            return self.test()
        return self.control(depth - 1, cuts)

    def control(self, depth, cuts):
        bound = self.bound[:]
        test = self.body(depth, cuts=self.rng.random() < 0.2)
        then = self.body(depth, cuts=cuts)
        self.bound = bound[:]
        other = self.body(depth, cuts=cuts)
        self.bound = bound
        x, y, items = self.term(), self.term(), f"L{self.rng.randrange(10**6)}"
        return self.rng.choice(
            [
                f"({then} ; {other})",
                f"({then} ; {other})",
                f"({test} -> {then} ; {other})",
                f"({test} -> {then} ; {other})",
                f"({test} *-> {then} ; {other})",
                f"({test} -> {then})",
                f"\\+ ({test})",
                f"\\+ ({test})",
                f"once(({test}))",
                f"call(({other}))",
                f"forall(({test}), ({other}))",
                f"findall({x}, ({test}), {items}), member({y}, {items})",
                f"aggregate_all(count, ({test}), {items}), {y} = {items}",
                f"setof({x}, ({test}), {items}), member({y}, {items})",
                f"ignore(({test}))",
                f"\\+ ({test} ; {other})",
            ]
        )


class Problem(NamedTuple):
    clauses: str
    worlds: list
    also: str  # a derived predicate that is operational too

    @classmethod
    def random(cls, seed):
        writer = Writer(random.Random(seed))
        clauses, worlds = writer.theory(), [writer.facts(OPERATIONAL, d) for d in DENSITIES]
        return cls(clauses, worlds, writer.rng.choice(["", "", "", ", s/2"]))

    def theory(self):
        declared = ", ".join(f"{name}/{arity}" for name, arity in OPERATIONAL.items()) + self.also
        return ml.parse(f"@operational {declared}.\n{PATH.format('path')}{self.clauses}")

    def cases(self):
        bodies = ("".join(f"{fact}. " for fact in world) for world in self.worlds)
        return ml.parse("".join(f"@case w{i} {{ {body} }}\n" for i, body in enumerate(bodies)))

    def truth(self, folder):
        """For each world and goal, the answers in order, or "error"."""
        program = folder / "theory.pl"
        program.write_text(f"""
            :- style_check(-singleton), style_check(-no_effect).
            :- set_prolog_flag(optimise_unify, false).
            :- set_prolog_flag(last_call_optimisation, false).
            :- dynamic u/1, v/1, e/2, g/2.
            {PLAIN_PATH}{self.clauses}
            world(Facts) :-
                snapshot((maplist(assertz, Facts), {ALL_ANSWERS})),
                abolish_all_tables, maplist(line, Answers), nl.
            line(error) :- write('error;').
            line([]) :- write(;).
            line([Answer|More]) :-
                numbervars(Answer, 0, _), print(Answer), write('\\t'), line(More).
        """)
        goal = ", ".join(f"world([{','.join(world)}])" for world in self.worlds)
        command = ["swipl", "-q", "-g", goal, "-t", "halt", program]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
        lines = run.stdout.decode().splitlines()
        assert len(lines) == len(self.worlds), run.stderr
        return [by_goal(map(read_answers, line.split(";")[:-1])) for line in lines]


read_answer = cache(parse_goal)  # the same few come up again and again


def read_answers(text):
    return text if text == "error" else [*map(read_answer, text.split("\t")[:-1])]


def by_goal(answers):
    keyed = (each if each == "error" else [*map(variant_key, each)] for each in answers)
    return dict(zip(GOALS, keyed, strict=True))


def all_answers(engine, world):
    return by_goal(engine.ask(ALL_ANSWERS, case=f"w{world}")[0]["Answers"])


def check(seed, folder):
    """Check what EBG learns from one random problem, and say whether it learned anything."""
    problem, rng = Problem.random(seed), random.Random(seed)
    truth = problem.truth(folder)
    provable = [goal for goal, answers in truth[0].items() if answers and answers != "error"]
    if not provable:
        return "no example"
    goals = rng.sample(provable, min(3, len(provable)))
    ebg = ml.EBG(
        problem.theory() + problem.cases(), proofs=rng.choice(["first", "all"]), timeout=10
    )
    try:
        ebg.fit([ml.Example(goal, case="w0") for goal in goals])
    except ml.Error as error:
        if "EBG refuses" not in error.message:
            raise
        return "no example" if "no rule proves" in error.message else "refused"
    story = f"seed {seed}\n{problem.clauses}learned from {goals}:\n{ebg.rules_}"
    assert not ebg.unproved_, story
    with ml.Engine(ebg.rules_ + problem.cases(), timeout=10) as engine:
        for goal in goals:
            assert engine.holds(goal, case="w0"), f"{goal} is not covered: {story}"
        for world, expected in enumerate(truth):
            for goal, answers in all_answers(engine, world).items():
                if expected[goal] != "error":
                    where = f"{goal} given {problem.worlds[world]}: {story}"
                    assert answers != "error", f"only the rules raise an error on {where}"
                    assert set(answers) <= set(expected[goal]), f"a wrong answer to {where}"
    with ml.Engine(ebg.theory_, timeout=10) as engine:
        for world, expected in enumerate(truth):
            for goal, answers in all_answers(engine, world).items():
                if expected[goal] != "error":
                    assert answers == expected[goal], f"theory_ differs on {goal}: {story}"
                    assert engine.holds(goal, case=f"w{world}") == bool(answers), story
    return "learned"


def test_rules_learned_from_random_theories_are_sound_and_seldom_refused(tmp_path):
    outcomes = [check(seed, tmp_path) for seed in SEEDS]
    assert outcomes.count("learned") >= len(SEEDS) / 2
    assert outcomes.count("refused") <= len(SEEDS) / 20
