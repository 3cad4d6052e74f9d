"""What speed-up learning kept, dropped and gained, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlrules.symbolic.speedup import Gain

_REASONS = {
    "built_in": "it is not a predicate of the theory",
    "not_plain": "it is tabled, @first, operational or only facts",
    "impure": "its rules may have side effects, which must stay in their order",
}
_PARTS = {
    "network": "conditions in a learned order; {} subgoals remembered, {} not worth it",
    "commitment": "one proof for a ground goal, and tests early, in {} rules",
    "trie": "a trie of tests; {} nodes that pay, {} dropped",
}


def gain_text(gain: "Gain") -> str:
    if gain.reason:
        return f"{gain.predicate} is left as it is: {_REASONS[gain.reason]}."
    least = "at least " * gain.is_at_least
    measured = (
        f"on {gain.held_out:,} held-out goals, after learning from {gain.goals:,}"
        if gain.held_out
        else f"on the {gain.goals:,} that it learned from: too few goals for a held-out test"
    )
    lines = [
        f"{gain.predicate}: {least}{gain.factor:,.1f} times as fast, {measured}",
        f"  as given {_duration(gain.baseline):>10}  on the goals that chose among these:",
    ]
    for each in gain.proposals:
        parts = _PARTS[each.method].format(each.parts, each.spared)
        lines.append(
            f"  {'kept' if each.is_kept else 'dropped':8} {_duration(each.seconds):>10}  {parts}"
        )
    return "\n".join(lines)


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"
