"""What `KBANN` made of a theory, in words."""

from typing import TYPE_CHECKING

from mlrules.render.counts import counted

if TYPE_CHECKING:
    from mlrules.hybrid.kbann.probing import Fidelity


def report_text(rules: int, edits: int, fidelity: "Fidelity", is_cut_short: bool) -> str:
    size = counted(rules, "rule")
    changes = f"{edits:,} added, changed or dropped" if edits else "as in the theory"
    tested = f"{fidelity.decided:,} fresh blends of the rows"
    text = f"{size} ({changes}). Agreement with the network: {fidelity.share:.1%} of {tested}."
    if fidelity.unknown:
        text += f" Another {fidelity.unknown:,} had no decision, as for an empty cell."
    return text + " The time limit was reached, so there may be better rules." * is_cut_short
