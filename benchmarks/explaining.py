"""Explaining one goal over a million facts, beside answering it."""

import random

import mlrules as ml
from benchmarks.measure import best, duration, row

THEORY = """
@operational income/2, debt/2, score/2, knows/2.
approve(A) if score(A, S), S >= 620, not risky(A).
risky(A) if income(A, I), debt(A, D), D / I > 0.45.
vouched(A) if knows(A, B), approve(B).
anyone_perfect if score(_, S), S > 850.
"""


def run() -> None:
    rng, people = random.Random(2), range(250_000)
    with ml.Engine(ml.parse(THEORY)) as engine:
        engine.add_facts("income", [(p, rng.randint(10, 150) * 1000) for p in people])
        engine.add_facts("debt", [(p, rng.randint(0, 50) * 1000) for p in people])
        engine.add_facts("score", [(p, rng.randint(450, 850)) for p in people])
        engine.add_facts("knows", [(p, rng.choice(people)) for p in people])
        goals = [f"vouched({rng.choice(people)})" for _ in range(100)]
        groups = {
            "a proof": [goal for goal in goals if engine.holds(goal)],
            "why not, with repairs": [goal for goal in goals if not engine.holds(goal)],
            "why not, after a scan": ["anyone_perfect"],
        }
        for name, group in groups.items():
            times = [
                (best(lambda g=goal: engine.explain(g), 3), best(lambda g=goal: engine.holds(g), 3))
                for goal in group
            ]
            explained, answered = max(times)
            allowed = 5 * answered + 0.005
            work, beside = f"Explaining, at worst: {name}", f"answering: {duration(answered)}"
            result = f"{explained / allowed:.0%} of the allowance"
            row(work, duration(explained), beside, result, "≤ 5× + 5 ms", explained <= allowed)
