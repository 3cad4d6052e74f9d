"""The public classification sets, as frames, and the folds on which every learner is judged."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mlrules.tables.table import read_table

DATA = Path(os.environ.get("MLRULES_DATA", "../shared/data")) / "tables"
NOT_CLASSIFICATION = {"cpu", "supermarket"}
FOLDS = 10

Fold = tuple[np.ndarray, np.ndarray]  # the rows to train on, and the rows to test on


@dataclass
class Task:
    """`X` has columns of floats and of text, in which NaN is an empty cell."""

    X: pd.DataFrame
    y: np.ndarray
    folds: list[Fold]


def read(*paths: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """The attributes and the labels, which come last. No learner is shown the rows' names."""
    X = pd.concat(map(_frame, paths), ignore_index=True)
    y = X.pop(X.columns[-1]).to_numpy(str)
    names = [c for c in X if X[c].dtype != float and X[c].nunique() > 0.9 * len(X)]
    return X.drop(columns=names), y


def _frame(path: Path) -> pd.DataFrame:
    table = read_table(path)
    cells = table.cells(table.fields.values())
    kinds = {n: float if f.kind in ("whole", "number") else "str" for n, f in table.fields.items()}
    return pd.DataFrame(cells, columns=list(kinds), dtype=object).astype(kinds)


def stratified(y: np.ndarray, seed: int = 0) -> list[Fold]:
    """Deals out the shuffled rows of each class in turn, so that a class may be of any size."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    fold = np.empty(len(y), int)
    fold[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(len(y)) % FOLDS
    return [(shuffled[fold[shuffled] != k], np.flatnonzero(fold == k)) for k in range(FOLDS)]


def cross_validated() -> dict[str, Task]:
    """Each set once, though some come in both formats."""
    tasks = {}
    for path in sorted([*DATA.glob("arff/*"), *DATA.glob("c45/*.data*")]):
        name = path.name.removesuffix(".gz").rpartition(".")[0]
        if name not in tasks and name not in NOT_CLASSIFICATION:
            X, y = read(path)
            tasks[name] = Task(X, y, stratified(y))
    return tasks


def split(name: str) -> Task:
    """A set with one fixed fold: adult, crx, mushroom or tic-tac-toe."""
    train, test = (DATA / f"split/{name}.{part}.arff.gz" for part in ("train", "test"))
    X, y = read(train, test)
    rows, size = np.arange(len(y)), read_table(train).size
    return Task(X, y, [(rows[:size], rows[size:])])
