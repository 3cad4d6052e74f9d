"""Item sets from the same Python lists, beside mlxtend and pyfim."""

import gzip
from functools import partial

import mlrules as ml
from benchmarks.classifiers.data import DATA
from benchmarks.measure import best, faster

SUPPORTS = {"chess": (0.6, 0.75), "retail": (0.005, 0.01)}


def run() -> None:
    for name, supports in SUPPORTS.items():
        with gzip.open(DATA / "fimi" / f"{name}.dat.gz") as file:
            baskets = [[*map(int, line.split())] for line in file]
        for support in supports:
            _compare(f"{name} at {support:.1%}", baskets, support)


def _compare(work: str, baskets: list[list[int]], support: float) -> None:
    import fim

    def pyfim(**options: object) -> float:
        miners = (fim.fpgrowth, fim.eclat)
        return min(best(partial(m, baskets, supp=100 * support, **options), 3) for m in miners)

    def fit(**settings: object) -> ml.AssociationRules:
        return ml.AssociationRules(support, **settings).fit(baskets)

    ours = best(fit)
    peer, encoding, mining = _mlxtend(baskets, support)
    faster(f"Item sets, {work}", ours, f"{peer}, from lists", encoding + mining, 10)
    faster(f"Item sets, {work}", ours, f"{peer}, from a frame of frequent items", mining, 10)
    faster(f"Item sets, {work}", ours, "pyfim", pyfim(), 1)
    faster(f"Closed sets, {work}", best(partial(fit, closed=True)), "pyfim", pyfim(target="c"), 1)


def _mlxtend(baskets: list[list[int]], support: float) -> tuple[str, float, float]:
    """Its faster algorithm, the time to make a one-hot matrix, and the time to mine it."""
    import pandas
    from mlxtend.frequent_patterns import apriori, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    encode = partial(TransactionEncoder().fit_transform, baskets, sparse=True)
    cells = encode()
    frequent = support * len(baskets) <= cells.sum(axis=0).A1
    frame = pandas.DataFrame(cells[:, frequent].toarray())
    miners = {"fpgrowth": fpgrowth}
    if frame.to_numpy().mean() < 0.5:  # on dense data Apriori is many times slower
        miners["apriori"] = partial(apriori, low_memory=True)
    times = {f"mlxtend {name}": best(partial(m, frame, support), 1) for name, m in miners.items()}
    fastest = min(times, key=times.__getitem__)
    return fastest, best(encode, 1), times[fastest]
