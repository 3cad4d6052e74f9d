"""A revision in words: its edits, and the lines of the theory that they change."""

import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from typing import TYPE_CHECKING, Any

from mlrules.language.passages import as_written
from mlrules.language.printer import term_text
from mlrules.language.terms import indicator
from mlrules.language.theory import Theory

if TYPE_CHECKING:
    from mlrules.symbolic.revision.edits import Edit

_SHOWN = 8


def diff(theory: Theory, revised: Theory) -> str:
    """The lines that differ between the two as they are written, as a unified diff."""
    name = theory.written.file if theory.written else "<text>"
    old, new = (re.findall(r".*\n|.+", as_written(each).text) for each in (theory, revised))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in unified_diff(old, new, name, name, "as written", "revised")
    )


def edit_text(edit: "Edit") -> str:
    """What the edit is and where, the clause before and after, and the examples that it moves."""
    heading = edit.kind
    if clause := edit.before or edit.after:
        subject = clause.name or "{}/{}".format(*indicator(clause.head))
        heading += f" {'in' if edit.before and edit.after else 'for'} {subject}"
    if edit.before and edit.before.source:
        heading += f" ({edit.before.source})"
    lines = [
        f"{sign} {line}"
        for sign, each in (("-", edit.before), ("+", edit.after))
        if each
        for line in str(each).split("\n")
    ]
    lines += [f"fixes {_examples(edit.fixes)}", f"breaks {_examples(edit.breaks)}"]
    return "\n   ".join([heading, *lines])


def report_text(
    edits: Sequence["Edit"], before: float | None, after: float | None, basis: str = ""
) -> str:
    """Each edit, then the validated accuracy `before` and `after` them, if it is known.

    `basis` says how it was measured, as in "on 400 held-out rows".
    """
    return "\n\n".join(_paragraphs(edits, before, after, f" {basis}".rstrip()))


def _paragraphs(
    edits: Sequence["Edit"], before: float | None, after: float | None, basis: str
) -> Iterator[str]:
    if not edits:
        yield "No edit fits the examples better than the theory as it is."
    yield from (f"{number}. {edit}" for number, edit in enumerate(edits, 1))
    if before is not None and after is not None:
        change = f"{before:.1%} before, {after:.1%} after" if edits else f"{before:.1%}"
        yield f"Validated accuracy{basis}: {change}."


def _examples(examples: Sequence[Any]) -> str:
    if not examples:
        return "none"
    noun = "row" if hasattr(examples[0], "__index__") else "example"
    shown = [term_text(e) if isinstance(e, str) else str(e) for e in examples[:_SHOWN]]
    more = f" and {len(examples) - _SHOWN:,} more" * (len(examples) > _SHOWN)
    return f"{len(examples):,} {noun}{'s' * (len(examples) > 1)}: {', '.join(shown)}{more}"
