"""What a run came to, in counts."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlrules.decisions.columns import outcome_text
from mlrules.decisions.outcomes import Outcomes, Unknown
from mlrules.decisions.run import Run

_MOST_VALUES = 10


class Typo(NamedTuple):
    column: str
    cell: str
    rows: int
    keyword: str


@dataclass(frozen=True)
class Summary:
    """`decisions` counts each target's commonest values, `missing` the rows that each column left
    unknown, and `rules` the rows for which each rule holds. `by_prolog` rows did not go by SQL.
    """

    rows: int
    by_prolog: int
    decisions: dict[str, dict[str, int]]
    missing: dict[str, dict[str, int]]
    rules: dict[str, int]
    typos: list[Typo]

    def __str__(self) -> str:
        from mlrules.render.summary import summary_text

        return summary_text(self)


def summarize(run: Run) -> Summary:
    tables = [run.table, *run.imported.values()]
    return Summary(
        run.table.size,
        run.by_prolog,
        {name: _counts(outcomes) for name, outcomes in run.outcomes.items()},
        {name: _missing(outcomes) for name, outcomes in run.outcomes.items()},
        run.fired(),
        [Typo(*typo) for table in tables for typo in table.typos()],
    )


def _counts(outcomes: Outcomes) -> dict[str, int]:
    """The members of lists are counted one by one."""
    counts: Counter[str] = Counter()
    for value, rows in outcomes.counts():
        if value is None:
            counts.update(_numbers(outcomes.numbers[outcomes.codes == 0]))
        else:
            for each in value if isinstance(value, list) and value else [value]:
                counts[outcome_text(each)] += rows
    last = {word: counts.pop(word) for word in ("unknown", "error") if word in counts}
    commonest = dict(counts.most_common(_MOST_VALUES))
    if others := counts.total() - sum(commonest.values()):
        commonest["other values"] = others
    return commonest | last


def _numbers(numbers: NDArray[np.float64]) -> dict[str, int]:
    distinct, rows = np.unique(numbers, return_counts=True)
    if len(distinct) > _MOST_VALUES:
        return {f"{distinct[0]:.15g} to {distinct[-1]:.15g}": len(numbers)}
    return {f"{number:.15g}": int(n) for number, n in zip(distinct, rows, strict=True)}


def _missing(outcomes: Outcomes) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for value, rows in outcomes.counts():
        if isinstance(value, Unknown):
            counts.update({cell.partition("(")[0]: rows for cell in value.missing})
    return dict(counts.most_common())
