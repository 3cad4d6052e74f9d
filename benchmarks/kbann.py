"""KBANN on the two DNA tasks of its paper, and on faulty theories with a hundred noisy rows.

The published protocol for promoters takes about an hour: `python -m benchmarks.kbann`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from time import process_time

import numpy as np
import pandas as pd

import mlrules as ml
from benchmarks.classifiers.data import DATA, stratified
from benchmarks.measure import duration, row
from benchmarks.revision import trial
from benchmarks.revision.populations import POPULATIONS
from mlrules.statistical.sample import Sample, read_sample

BASES = {"m": "ac", "r": "ag", "y": "ct"}
PUBLISHED = {"n": 4.62, "ei": 7.56, "ie": 8.47}
DECAYS = 0.001, 0.01, 0.1, 1.0


def run() -> None:
    promoters()
    splice_junctions()
    for name in POPULATIONS:
        faulty(name)


def promoters(folds: int = 10, seeds: range = range(1)) -> None:
    """With 106 `folds`, it is leave-one-out. Each learner chooses its settings inside each fold."""
    theory, (X, y) = promoter_theory(), sequences("promoters", -50)
    y = y == "+"
    sample, errors, seconds = read_sample(X, y), np.zeros((len(seeds), 3)), 0.0
    for (place, seed), fold in product(enumerate(seeds), range(folds)):
        is_left = dealt(y, folds, seed) == fold
        rest, left = sample.take(~is_left), sample.take(is_left)
        start = process_time()
        learner = ml.KBANN(theory, random_state=seed, timeout=None).fit(rest)
        seconds += process_time() - start
        by_rules = ml.decide(learner.rules_, X[is_left], progress=False).to_list()
        answers = learner.predict(left), by_rules, tuned_mlp(rest, seed).predict(left.columns)
        errors[place] += np.sum(np.array(answers) != y[is_left], axis=1)
    ours, rules, peer = errors.mean(axis=0)
    work = f"Promoters, {folds} folds, seeds: {len(seeds)}"
    spread = f"{ours:.1f} ({errors[:, 0].min():.0f} to {errors[:, 0].max():.0f})"
    each = f"{duration(seconds / len(seeds) / folds)} a fit"
    row(f"{work}: errors in 106", spread, f"MLP: {peer:.1f}", each, "≤ 4", ours <= 4)
    more, network = rules - ours, f"its network: {ours:.1f}"
    row(f"{work}: errors of the rules", f"{rules:.1f}", network, f"{more:+.1f}", "≤ +3", more <= 3)


def dealt(y: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """The fold of each row, with the classes spread evenly."""
    return np.lexsort((np.random.default_rng(seed).random(len(y)), y)).argsort() % folds


def tuned_mlp(sample: Sample, seed: int) -> ml.MLP:
    """With KBANN's care: as many epochs, and one of four settings by five folds' likelihood."""

    def fitted(decay: float, rows: Sample) -> ml.MLP:
        return ml.MLP(weight_decay=decay, epochs=60, random_state=seed).fit(rows.columns, rows.y)

    def likelihood(decay: float) -> float:
        folds, total = dealt(sample.y, 5, seed), 0.0
        for fold in range(5):
            peer, left = fitted(decay, sample.take(folds != fold)), sample.take(folds == fold)
            shares = peer.predict_proba(left.columns)[peer.classes_ == left.y[:, None]]
            total += np.log(shares.clip(1e-9)).sum()
        return total

    return fitted(max(DECAYS, key=likelihood), sample)


def splice_junctions() -> None:
    """Each figure is the share of a class's rows that are put in another."""
    theory, (X, y) = splice_theory(), sequences("splice", -30)
    chosen = np.random.default_rng(0).permutation(len(y))[:1000]
    X, y = X.iloc[chosen], y[chosen]
    sample, ours, plain, by_rules = read_sample(X, y), y.copy(), y.copy(), y.copy()
    for train, test in stratified(y):
        learner = ml.KBANN(theory, timeout=None).fit(sample.take(train))
        ours[test] = learner.predict(sample.take(test))
        by_rules[test] = ml.decide(learner.rules_, X.iloc[test], progress=False).to_list()
        plain[test] = ml.MLP(weight_decay=0.01).fit(X.iloc[train], y[train]).predict(X.iloc[test])
    for name, published in PUBLISHED.items():
        network, rules, peer = (
            100 * np.mean(p[y == name] != name) for p in (ours, by_rules, plain)
        )
        errors, others = f"{network:.2f}% (rules {rules:.2f}%)", f"MLP: {peer:.2f}%"
        gap, target = f"{network - published:+.2f} points", f"published {published}%"
        row(f"Splice junctions: {name}", errors, others, gap, target, network <= published)


def faulty(name: str, seeds: range = range(5)) -> None:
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


if __name__ == "__main__":
    promoters(106, range(10))
