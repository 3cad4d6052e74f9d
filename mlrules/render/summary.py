"""The summary of a run over a table, as text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlrules.decisions.summary import Summary

_MOST_TYPOS = 10


def summary_text(summary: "Summary") -> str:
    lines = [f"Decided {rows(summary.rows)}."]
    for target, counts in summary.decisions.items():
        lines.append(f"  {target}: {_listed(counts) or 'none'}")
        if missing := summary.missing[target]:
            lines.append(f"    unknown for want of {_listed(missing)}")
    if summary.rules:
        width = len(f"{max(summary.rules.values()):,}")
        lines.append("Rules, with the rows for which each holds:")
        lines += [f"  {count:>{width},}  {rule}" for rule, count in summary.rules.items()]
    for column, cell, count, keyword in summary.typos[:_MOST_TYPOS]:
        lines.append(f"Possible typo: {column} is {cell!r} in {rows(count)}; rules say {keyword}.")
    if len(summary.typos) > _MOST_TYPOS:
        lines.append(f"There are {len(summary.typos) - _MOST_TYPOS:,} more possible typos.")
    return "\n".join(lines)


def rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _listed(counts: Mapping[str, int]) -> str:
    shown = (text if text.isprintable() and len(text) < 60 else f"{text!r:.60}" for text in counts)
    return ", ".join(f"{text} ({n:,})" for text, n in zip(shown, counts.values(), strict=True))
