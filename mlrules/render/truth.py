"""Whether a step is shown as true, false or unknown."""

from mlrules.language.proofs import Step

MARKS = {True: "✓", False: "✗", None: "?"}
"""Whether a goal holds, in no particular language."""


def truth(step: Step) -> bool | None:
    """As `step.holds`, except that what only an empty cell stopped is unknown, not false.

    A why-not tree is shallow, so this may recurse.
    """
    if step.kind not in ("failed", "attempt"):
        return step.holds
    below = set(map(truth, step.children))
    return None if None in below and (step.kind == "failed" or False not in below) else False
