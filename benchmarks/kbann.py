"""KBANN on the two DNA tasks of its paper, and on faulty theories with a hundred noisy rows."""

import re
from collections.abc import Iterable, Iterator
from time import process_time

import numpy as np
import pandas as pd

import mlrules as ml
from benchmarks.classifiers.data import DATA, stratified
from benchmarks.measure import duration, row
from benchmarks.revision import trial
from benchmarks.revision.populations import POPULATIONS
from mlrules.statistical.sample import read_sample

BASES = {"m": "ac", "r": "ag", "y": "ct"}
PUBLISHED = {"n": 4.62, "ei": 7.56, "ie": 8.47}


def run() -> None:
    promoters()
    splice_junctions()
    for name in POPULATIONS:
        faulty(name)


def promoters(seeds: range = range(10)) -> None:
    theory, (X, y) = promoter_theory(), sequences("promoters", -50)
    y = y == "+"
    sample, rows = read_sample(X, y), np.arange(len(y))
    ours, plain, by_rules, seconds = [], [], 0, 0.0
    for seed in seeds:
        ours.append(0)
        plain.append(0)
        for left in rows:
            rest, one = sample.take(rows != left), sample.take(rows == left)
            start = process_time()
            learner = ml.KBANN(theory, random_state=seed).fit(rest)
            seconds += process_time() - start
            ours[-1] += learner.score(one) == 0
            peer = ml.MLP(weight_decay=0.01, epochs=30, random_state=seed).fit(rest.columns, rest.y)
            plain[-1] += peer.score(one.columns, one.y) == 0
            if seed == seeds[0]:
                by_rules += ml.decide(learner.rules_, X[rows == left]).to_list() != [y[left]]
    mean, each = np.mean(ours), f"{duration(seconds / len(seeds) / len(y))} a fit"
    errors = f"{mean:.1f} ({min(ours)} to {max(ours)})"
    row("Promoters: errors in 106", errors, f"MLP: {np.mean(plain):.1f}", each, "≤ 4", mean <= 4)
    more, network = by_rules - ours[0], f"its network: {ours[0]}"
    row("Promoters: errors of the rules", f"{by_rules}", network, f"{more:+}", "≤ +3", more <= 3)


def splice_junctions() -> None:
    """Each figure is the share of a class's rows that are put in another."""
    theory, (X, y) = splice_theory(), sequences("splice", -30)
    chosen = np.random.default_rng(0).permutation(len(y))[:1000]
    X, y = X.iloc[chosen], y[chosen]
    ours, plain, by_rules = y.copy(), y.copy(), y.copy()
    for train, test in stratified(y):
        learner = ml.KBANN(theory).fit(X.iloc[train], y[train])
        ours[test] = learner.predict(X.iloc[test])
        by_rules[test] = ml.decide(learner.rules_, X.iloc[test]).to_list()
        plain[test] = ml.MLP(weight_decay=0.01).fit(X.iloc[train], y[train]).predict(X.iloc[test])
    for name, published in PUBLISHED.items():
        network, rules, peer = (
            100 * np.mean(p[y == name] != name) for p in (ours, by_rules, plain)
        )
        errors, others = f"{network:.2f}% (rules {rules:.2f}%)", f"MLP: {peer:.2f}%"
        row(f"Splice junctions: {name}", errors, others, f"published {published}%", "", True)


def faulty(name: str, seeds: range = range(10)) -> None:
    scores = []
    for seed in seeds:
        case = trial(name, seed, 100)
        train, (X, y) = case.split(case.train), case.split(case.unseen)
        learner = ml.KBANN(case.faulty).fit(*train)
        theories = learner.rules_, case.faulty
        learners = learner, ml.MLP().fit(*train), ml.RuleList().fit(*train)
        by_rules = [np.mean(ml.decide(each, X).to_list() == y) for each in theories]
        scores.append([*(each.score(X, y) for each in learners), *by_rules])
    ours, network, rule_list, rules, before = np.mean(scores, axis=0)
    others = f"MLP: {network:.1%}, RuleList: {rule_list:.1%}, the faulty theory: {before:.1%}"
    lead = ours - max(network, rule_list)
    result = f"{ours:.1%} (rules {rules:.1%})"
    row(f"Faulty {name}, 100 rows", result, others, f"{100 * lead:+.1f} points", "ahead", lead > 0)


def sequences(name: str, first: int) -> tuple[pd.DataFrame, np.ndarray]:
    lines = (DATA / f"kbann/{name}.data").read_text().lower().splitlines()
    labels, _, bases = zip(*(line.split(",") for line in lines if line.strip()), strict=True)
    cells = [[*each.strip()] for each in bases]
    return pd.DataFrame(cells, columns=[*_columns(first, len(cells[0]))]), np.array(labels)


def promoter_theory() -> ml.Theory:
    text = re.sub(r"%.*", "", (DATA / "kbann/promoters.theory").read_text()).partition(":")[2]
    text = re.sub(r"\b(?!p-)([a-z]\w+)", r"\1(S)", text)
    return ml.parse("@target promoter/1." + re.sub(r"p-(\d+)[= ](\w)", r"before_\1(S, \2)", text))


def splice_theory() -> ml.Theory:
    def tests(found: re.Match[str]) -> str:
        columns = _columns(int(found[1]), len(found[2]))
        return ", ".join(map(_test, columns, found[2]))

    text = (DATA / "kbann/splice.theory").read_text().lower().replace("::-", ":-")
    text = re.sub(r"\b(\w+)-(stop|rich)", r"\1_\2(S)", text)
    text = re.sub(r"(\d+) of \((.*)\)", r"at_least(\1, [\2])", text)
    text = re.sub(r"@(-?\d+) '(\w+)'", tests, re.sub(r"(?m)^(ei|ie) ", r"junction(S, \1) ", text))
    return ml.parse(f"@target junction/2.\n@first junction/2.\n{text}\njunction(_, n).")


def _columns(first: int, count: int) -> Iterator[str]:
    """There is no position 0."""
    places: Iterable[int] = [place for place in range(first, first + count + 1) if place][:count]
    return (f"{'before' if place < 0 else 'after'}_{abs(place)}" for place in places)


def _test(column: str, base: str) -> str:
    if base not in BASES:
        return f"{column}(S, {base})"
    return f"({column}(S, {column.title()}), member({column.title()}, [{', '.join(BASES[base])}]))"
