"""Discovered laws in words and in a plot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mlrules.language.printer import term_text
from mlrules.language.terms import Value
from mlrules.render.counts import counted
from mlrules.render.figures import Destination, drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.fitting.arrays import Floats
    from mlrules.statistical.laws.law import Law

_MOST_POINTS = 5000


def equation_text(target: str, formula: Value, case: tuple[str, str] | None) -> str:
    return f"{target} = {term_text(formula)}" + (f" where {' is '.join(case)}" if case else "")


def error_text(rows: int, error: float) -> str:
    size = "under 0.001%" if error < 1e-5 else f"{float(f'{100 * error:.2g}'):g}%"
    return f"{counted(rows, 'row')}, median error {size}"


def report_text(laws: Sequence["Law"], target: str | None, rows: int) -> str:
    subject = f"for {target}" if target else "among the columns"
    none = (
        f"found no law {subject}: no simple equation fits the {rows:,} rows closely, beyond chance"
    )
    lines = (f"{law}  ({error_text(law.rows, law.error)} when left out)" for law in laws)
    return "\n".join(lines) or none


def plot_law(
    laws: Sequence["Law"], actual: "Floats", predicted: "Floats", path: Destination
) -> "Figure":
    rows = np.flatnonzero(np.isfinite(predicted))
    rows = rows[:: len(rows) // _MOST_POINTS + 1]
    actual, predicted = actual[rows], predicted[rows]
    both = np.concatenate([actual, predicted])
    is_wide = len(rows) > 0 and 0 < 50 * both.min() < both.max()
    with drawing(path, 9) as figure:
        agreement, errors = figure.subplots(1, 2, sharex=True)
        agreement.scatter(predicted, actual, s=12, alpha=0.7)
        agreement.plot(np.sort(both), np.sort(both), color="grey", linewidth=1)
        agreement.set(xlabel="predicted", ylabel="measured")
        misses = 100 * (actual / predicted - 1) if is_wide else actual - predicted
        errors.scatter(predicted, misses, s=12, alpha=0.7)
        errors.axhline(0, color="grey", linewidth=1)
        errors.set(xlabel="predicted", ylabel="error (%)" if is_wide else "error")
        if is_wide:
            agreement.set(xscale="log", yscale="log")
            for axis in (agreement.xaxis, agreement.yaxis):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("")
        figure.suptitle(f"{laws[0]}{', …' * (len(laws) > 1)}" if laws else "No law was found")
    return figure
