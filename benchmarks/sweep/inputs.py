"""Seeded inputs of any size. Each generator gives the text of its files, by name."""

from collections.abc import Iterable
from random import Random
from typing import Any

Files = dict[str, str]
REGIONS = ["north", "south", "east", "west", "coast", "hills"]
CLAIMS = """@target pay/1.
@input region: one_of([north, south, east, west, coast, hills]), age: 0..120.
@input plan: text, amount: number.
pay(C) if covered(C), not doubtful(C).
covered(C) if plan(C, full).
covered(C) if amount(C, A), A < 400.
doubtful(C) if age(C, A), A < 25, region(C, coast).
"""


def _csv(rows: Iterable[dict[str, Any]]) -> str:
    listed = [*rows]
    lines = [listed[0].keys(), *(row.values() for row in listed)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def _claim(rng: Random) -> dict[str, Any]:
    age, amount = rng.randrange(18, 90), round(rng.lognormvariate(6, 0.8), 2)
    region, plan = rng.choice(REGIONS), rng.choice(["basic", "plus", "full"])
    is_paid = (plan == "full" or amount < 500) and not (age < 35 and region == "coast")
    return {
        "age": age,
        "amount": amount,
        "region": region,
        "plan": plan,
        "visits": "" if rng.random() < 0.03 else rng.randrange(12),
        "score": round(rng.gauss(0, 1), 3),
        "agent": f"agent_{rng.randrange(20)}",
        "pay": "yes" if is_paid != (rng.random() < 0.04) else "no",
    }


def claims(rows: int) -> Files:
    """Numbers, text, empty cells and noisy labels, with a theory that is nearly right."""
    rng = Random(rows)
    return {"t.csv": _csv(_claim(rng) for _ in range(rows)), "t.rules": CLAIMS}


def few_labels(rows: int) -> Files:
    rng = Random(rows)
    unlabelled = ({"pay": ""} if row > 15 and row % 10 else {} for row in range(rows))
    return {"t.csv": _csv(_claim(rng) | each for each in unlabelled)}


def wide(columns: int) -> Files:
    """500 rows, in which every other column is text."""
    rng = Random(columns)

    def row() -> dict[str, Any]:
        cells = [rng.choice(REGIONS) if i % 2 else rng.randrange(999) / 10 for i in range(columns)]
        label = "yes" if cells[1] == "north" or str(cells[0]) < "3" else "no"
        return {f"q{i}": cell for i, cell in enumerate(cells)} | {"pay": label}

    return {"t.csv": _csv(row() for _ in range(500))}


def measures(rows: int) -> Files:
    """Numbers alone, which obey a law."""
    rng = Random(rows)
    drawn = ([round(rng.uniform(1, 9), 3) for _ in "abcd"] for _ in range(rows))
    law = ({"a": a, "b": b, "c": c, "d": d, "pay": f"{3 * a * b / c:.5g}"} for a, b, c, d in drawn)
    return {"t.csv": _csv(law)}


def groups(rows: int) -> Files:
    """Lots of five, in which a row is graded, and a lot pays if one of its rows is large."""
    rng = Random(rows)
    sizes = [round(rng.random(), 3) for _ in range(rows)]

    def row(index: int) -> dict[str, Any]:
        cells = {"lot": f"lot_{index // 5}", "size": sizes[index], "tone": rng.choice(REGIONS)}
        return cells | {"pay": int(max(sizes[index - index % 5 :][:5]) > 0.87)}

    graded = (row(index) | {"pay": int(4 * sizes[index])} for index in range(rows))
    return {"t.csv": _csv(map(row, range(rows))), "graded.csv": _csv(graded)}


def patterns(rows: int) -> Files:
    """Noisy copies of four patterns of 24 bits."""
    rng = Random(rows)
    kinds = [[rng.randrange(2) for _ in range(24)] for _ in range(4)]
    copies = (enumerate(rng.choice(kinds)) for _ in range(rows))
    return {"t.csv": _csv({f"b{i}": b ^ (rng.random() < 0.05) for i, b in c} for c in copies)}


def depot(parcels: int) -> Files:
    """Facts about parcels, rules over them, and each parcel as an example."""
    rng, goals = Random(parcels), []
    lines = [
        "@target ships/1.",
        "ships(P) if light(P), packed(P, B), sturdy(B).",
        "light(P) if weight(P, W), W < 30.",
        "sturdy(B) if made_of(B, wood).",
        "sturdy(B) if made_of(B, steel).",
    ]
    for i in range(parcels):
        weight, stuff = rng.randrange(40) * (i > 0), ["wood", "card", "steel"][i % 3]
        sign = "positive" if weight < 30 and stuff != "card" else "negative"
        lines += [f"weight(p{i}, {weight}). packed(p{i}, b{i}). made_of(b{i}, {stuff})."]
        lines += [f"@{sign} ships(p{i})."]
        goals.append(f"ships(p{i})\n")
    theory, known = ("\n".join(each) + "\n" for each in (lines, [lines[0], *lines[2:]]))
    flawed = theory.replace("sturdy(B) if made_of(B, steel).", "")
    return {
        "t.rules": theory,
        "known.rules": known,
        "flawed.rules": flawed,
        "goals.txt": "".join(goals),
    }


def crates(count: int) -> Files:
    """A small case for each example, of a concept that one rule covers."""
    rng, lines = Random(count), []
    for i in range(count):
        stuff, sign = [("wood", "positive"), ("card", "negative")][i % 2]
        facts = f"packed(p{i}, b{i}). made_of(b{i}, {stuff}). to(p{i}, {rng.choice(REGIONS)})."
        lines.append(f"@case c{i} {{ {facts} @{sign} ships(p{i}). }}\n")
    return {"t.rules": "".join(lines)}


def handbook(rules: int) -> Files:
    """A policy of many rules, over the columns of `claims`."""
    rng = Random(rules)
    lines = [
        f"flag(C, f{i}) if region(C, {rng.choice(REGIONS)}), age(C, A), A > {rng.randrange(90)}."
        for i in range(rules)
    ]
    head = ["@target pay/1.", "@input region: text, age: number.", "pay(C) if not flag(C, _)."]
    return {"t.rules": "\n".join([*head, *lines]) + "\n"}


def stories(events: int) -> Files:
    """Two cases of one causal shape, and as many short ones, in a file each."""

    def story(cast: str, length: int, seed: int) -> str:
        rng = Random(seed)
        people = [f"{cast}{i}" for i in range(length // 2 + 2)]
        acts = [
            "{}({}, {})".format(rng.choice(REGIONS), *rng.sample(people, 2)) for _ in people * 2
        ]
        return " ".join(f"cause({rng.choice(acts)}, {act})." for act in acts[:length]) + "\n"

    library = "".join(story("c", 4, seed) for seed in range(5 * events))
    return {"a.rules": story("a", events, 0), "b.rules": story("b", events, 0), "all.txt": library}


def maze(cells: int) -> Files:
    side = round(cells**0.5)
    rules = f"""initial(at(1, 1)). terminal(at({side}, {side})). reward(_, _, _, -1).
        step(up, 0, 1). step(down, 0, -1). step(left, -1, 0). step(right, 1, 0).
        move(at(X, Y), Way, at(U, V)) if step(Way, A, B), U is X + A, V is Y + B,
            U >= 1, V >= 1, U =< {side}, V =< {side}.\n"""
    return {"t.rules": rules}


def race(games: int) -> Files:
    """Its size is in the number of games played, and not in the file."""
    rules = """players(a, b). initial(at(0, a)). turn(at(_, P), P). other(a, b). other(b, a).
        move(at(N, P), S, at(M, Q)) if other(P, Q), member(S, [1, 2, 3]), M is N + S, M =< 13.
        outcome(at(13, P), Q) if other(P, Q).\n"""
    return {"t.rules": rules}
