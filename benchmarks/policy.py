"""One record through `Policy`, beside the same policy as a zen-engine decision graph."""

import json
import random
from collections.abc import Callable
from pathlib import Path

import zen

import mlrules as ml
from benchmarks.measure import best, faster

LENDING = """
@target approve/1.
@operational age/2, income/2, debt/2, score/2, job/2, tenure/2, defaults/2.
approve(A) if adult(A), stable(A), good_credit(A), not risky(A).
adult(A) if age(A, Years), Years >= 18.
stable(A) if job(A, employed), tenure(A, T), T >= 2.
stable(A) if job(A, self_employed), tenure(A, T), T >= 4, income(A, I), I > 50000.
stable(A) if job(A, retired), income(A, I), I > 30000.
good_credit(A) if score(A, S), S >= 700.
good_credit(A) if score(A, S), S >= 620, defaults(A, 0), debt_ratio(A, R), R < 0.25.
risky(A) if defaults(A, N), N > 1.
risky(A) if debt_ratio(A, R), R > 0.45.
debt_ratio(A, R) if income(A, I), I > 0, debt(A, D), R is D / I.
"""
JOBS = ["employed", "employed", "self_employed", "retired", "unemployed"]


def table(output: str, fields: list[str], rows: list[list[str]], hit: str = "first") -> dict:
    """A decision table. Each row has a test for each field, and then the output."""
    ids = [f"c{i}" for i in range(len(fields) + 1)]
    columns = [
        {"id": i, "name": f, "field": f} for i, f in zip(ids, [*fields, output], strict=True)
    ]
    rules = [{"_id": str(n), **dict(zip(ids, row, strict=True))} for n, row in enumerate(rows)]
    content = {"hitPolicy": hit, "inputs": columns[:-1], "outputs": columns[-1:], "rules": rules}
    if hit == "collect":
        content["outputPath"] = output + "s"
    return {"type": "decisionTableNode", "content": content | {"passThrough": True}}


def expressions(**values: str) -> dict:
    entries = [{"id": key, "key": key, "value": value} for key, value in values.items()]
    return {"type": "expressionNode", "content": {"expressions": entries, "passThrough": True}}


def graph(*steps: dict) -> Callable[[dict], dict]:
    ends = [{"type": "inputNode"}, *steps, {"type": "outputNode"}]
    nodes = [node | {"id": str(i), "name": str(i)} for i, node in enumerate(ends)]
    edges = [
        {"id": f"e{i}", "sourceId": str(i), "targetId": str(i + 1)} for i in range(len(ends) - 1)
    ]
    return zen.ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges})).evaluate


def lending(rng: random.Random) -> tuple:
    peer = graph(
        expressions(ratio="debt / income"),
        table(
            "stable",
            ["job", "tenure", "income"],
            [
                ['"employed"', ">= 2", "", "true"],
                ['"self_employed"', ">= 4", "> 50000", "true"],
                ['"retired"', "", "> 30000", "true"],
                ["", "", "", "false"],
            ],
        ),
        table(
            "good",
            ["score", "defaults", "ratio"],
            [[">= 700", "", "", "true"], [">= 620", "0", "< 0.25", "true"], ["", "", "", "false"]],
        ),
        expressions(approve="age >= 18 and stable and good and not (defaults > 1 or ratio > 0.45)"),
    )
    records = [
        {
            "age": rng.randint(16, 80),
            "income": rng.randint(10, 150) * 1000,
            "debt": rng.randint(0, 50) * 1000,
            "score": rng.randint(450, 850),
            "job": rng.choice(JOBS),
            "tenure": rng.randint(0, 15),
            "defaults": rng.choice([0, 0, 0, 1, 2]),
        }
        for _ in range(2000)
    ]
    return "a lending rule", ml.parse(LENDING), peer, records


def loan(rng: random.Random) -> tuple:
    peer = graph(
        table("j", ["job"], [['"employed"', "30"], ['"unemployed"', "0"], ["", "20"]]),
        table("s", ["score"], [[">= 750", "60"], [">= 620", "35"], ["", "10"]]),
        expressions(
            points="j + s", age="d(applied).diff(d(born), 'year')", room="0.4 * income - debt"
        ),
        table("rate", ["points"], [[">= 80", "0.03"], [">= 60", "0.045"], ["", "0.06"]]),
        table(
            "reason",
            ["age", "room", "points"],
            [
                ["< 18", "", "", '"under_age"'],
                ["", "< 0", "", '"debt_over_40_percent"'],
                ["", "", "< 50", '"too_few_points"'],
            ],
            "collect",
        ),
        expressions(approve="len(reasons) == 0", reason="map(reasons, #.reason)"),
    )
    records = [
        {
            "job": rng.choice(JOBS),
            "score": rng.randint(450, 850),
            "income": rng.randint(100_000, 900_000) / 100,
            "debt": rng.randint(0, 300_000) / 100,
            "born": f"{rng.randint(1950, 2012)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            "applied": "2026-05-30",
        }
        for _ in range(2000)
    ]
    return (
        "examples/loan.rules",
        ml.load(Path(__file__).parent.parent / "examples/loan.rules"),
        peer,
        records,
    )


def compare(name: str, theory: ml.Theory, peer: Callable[[dict], dict], records: list) -> None:
    with ml.Policy(theory) as policy:
        for record in records:
            ours, theirs = policy.decide(record).values, peer(record)["result"]
            assert ours == {target: theirs[target] for target in ours}, (record, ours, theirs)
        ours, theirs = (
            best(lambda decide=decide: [decide(record) for record in records]) / len(records)
            for decide in (policy.decide, peer)
        )
    faster(f"One record: {name}", ours, "zen-engine", theirs, 2)


def run() -> None:
    rng = random.Random(1)
    compare(*lending(rng))
    compare(*loan(rng))
