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
    faster(f"Item sets, {work}", ours, *_mlxtend(baskets, support), 10)
    faster(f"Item sets, {work}", ours, "pyfim", pyfim(), 1)
    faster(f"Closed sets, {work}", best(partial(fit, closed=True)), "pyfim", pyfim(target="c"), 1)


def _mlxtend(baskets: list[list[int]], support: float) -> tuple[str, float]:
    """Its faster algorithm, given a ready one-hot frame of only the frequent items."""
    import pandas
    from mlxtend.frequent_patterns import apriori, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    cells = TransactionEncoder().fit_transform(baskets, sparse=True)
    frequent = support * len(baskets) <= cells.sum(axis=0).A1
    frame = pandas.DataFrame(cells[:, frequent].toarray())
    miners = {"apriori": partial(apriori, low_memory=True), "fpgrowth": fpgrowth}
    times = {f"mlxtend {name}": best(partial(m, frame, support), 1) for name, m in miners.items()}
    return min(times.items(), key=lambda pair: pair[1])
