"""A search's findings in a game, as text."""

from collections.abc import Sequence

from wcwidth import wcswidth

from mlrules.language.printer import term_text
from mlrules.language.terms import Value


def analysis_text(
    player: Value, value: float, options: Sequence[tuple[Value, int, float | None, float]]
) -> str:
    """Each option is a move with its visits, value and prior, and the best comes first."""
    rows = [("move", "visits", "value", "prior")] + [
        (term_text(move), str(visits), "" if mean is None else f"{mean:+.2f}", f"{prior:.0%}")
        for move, visits, mean, prior in options
    ]
    width = max(wcswidth(row[0]) for row in rows)
    lines = [
        f"{move}{' ' * (width - wcswidth(move))}  {visits:>6}  {mean:>5}  {prior:>5}"
        for move, visits, mean, prior in rows
    ]
    return "\n".join([f"{term_text(player)} plays {rows[1][0]}, and expects {value:+.2f}", *lines])
