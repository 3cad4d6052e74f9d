"""A revision in words: its edits, and the lines of the theory that they change."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from typing import TYPE_CHECKING, Any

from mlrules.language.passages import as_written
from mlrules.language.printer import term_text
from mlrules.language.terms import indicator
from mlrules.language.theory import Theory

if TYPE_CHECKING:
    from mlrules.symbolic.revision.edits import Edit

_SHOWN = 8

Naming = Callable[[int], Any]
"""What the row at a position is called."""


@dataclass(frozen=True)
class Verdict:
    """What is known of some edits. `tested` counts examples, and those right before and after.

    `doubted` names what is `@fixed` and stood in the way. Fixes and breaks may be those among
    the `sampled` examples only.
    """

    tested: tuple[int, int, int]
    is_cut_short: bool = False
    doubted: tuple[str, ...] = ()
    noun: str = "rows"
    is_held_out: bool = False
    sampled: int | None = None

    @property
    def accuracy(self) -> tuple[float, float] | None:
        count, before, after = self.tested
        return (before / count, after / count) if count else None


def diff(theory: Theory, revised: Theory) -> str:
    """The lines that differ between the two as they are written, as a unified diff."""
    name = theory.written.file if theory.written else "<text>"
    return file_diff(name, as_written(theory).text, as_written(revised).text)


def file_diff(name: str, written: str, revised: str) -> str:
    old, new = (re.findall(r".*\n|.+", text) for text in (written, revised))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in unified_diff(old, new, name, name, "as written", "revised")
    )


def _from_one(position: int) -> int:
    return position + 1


def edit_text(edit: "Edit", key_of: Naming = _from_one) -> str:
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
    lines += [f"fixes {_examples(edit.fixes, key_of)}", f"breaks {_examples(edit.breaks, key_of)}"]
    return "\n   ".join([heading, *lines])


def report_text(edits: Sequence["Edit"], verdict: Verdict, key_of: Naming = _from_one) -> str:
    """Each edit, then the validated accuracy if it is known, and what limited the search."""
    listed = (f"{number}. {edit_text(edit, key_of)}" for number, edit in enumerate(edits, 1))
    return "\n\n".join([*listed, *_paragraphs(edits, verdict)])


def _paragraphs(edits: Sequence["Edit"], verdict: Verdict) -> Iterator[str]:
    if verdict.is_cut_short:
        outcome = "there may be better edits" if edits else "no edit was found in time"
        yield f"The time limit was reached, so {outcome}."
    elif not edits:
        allowed = " that @fixed allows" * bool(verdict.doubted)
        yield f"No edit{allowed} fits the examples better than the theory as it is."
    if verdict.doubted:
        yield (
            f"The examples would fit better without @fixed {', '.join(verdict.doubted)}."
            + " The edits above may be working around that." * bool(edits)
        )
    if verdict.sampled:
        yield f"In the time, fixes and breaks were counted in {verdict.sampled:,} {verdict.noun}."
    if verdict.accuracy:
        yield _accuracy(verdict, *verdict.accuracy, has_edits=bool(edits))


def _accuracy(verdict: Verdict, before: float, after: float, has_edits: bool) -> str:
    count, is_changed = verdict.tested[0], has_edits or before != after
    change = f"{before:.1%} before, {after:.1%} after" if is_changed else f"{before:.1%}"
    if verdict.is_held_out:
        return f"Accuracy on {count:,} held-out {verdict.noun}: {change}."
    basis = f"{count:,} {verdict.noun} (the search repeated without them)"
    return f"Cross-validated accuracy on {basis}: {change}."


def _examples(examples: Sequence[Any], key_of: Naming) -> str:
    if not examples:
        return "none"
    noun = "row" if hasattr(examples[0], "__index__") else "example"
    first = map(key_of, examples[:_SHOWN]) if noun == "row" else examples[:_SHOWN]
    shown = [term_text(each) if isinstance(each, str) else str(each) for each in first]
    more = f" and {len(examples) - _SHOWN:,} more" * (len(examples) > _SHOWN)
    return f"{len(examples):,} {noun}{'s' * (len(examples) > 1)}: {', '.join(shown)}{more}"
