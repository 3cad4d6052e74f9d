"""Whether a goal holds, in no particular language."""

MARKS = {True: "✓", False: "✗", None: "?"}
