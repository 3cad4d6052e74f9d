"""One change to a theory, and what it does to the theory's statements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from mlrules.language.errors import InputError
from mlrules.language.statements import Clause, Declaration, Statement
from mlrules.language.terms import Term, indicator


@dataclass(frozen=True)
class Edit:
    """The clause `before` becomes `after`. A new rule has no `before`, a dropped one no `after`.

    `kind` is "move threshold", "add condition", "drop condition", "change condition",
    "change value", "add rule" or "drop rule". `fixes` and `breaks` are the examples, as row numbers
    or goals, that the edit puts right and wrong. A new rule goes `ahead_of` that clause, or else
    after the others of its predicate, but before a `@first` default.
    """

    kind: str
    before: Clause | None
    after: Clause | None
    fixes: tuple[Any, ...] = ()
    breaks: tuple[Any, ...] = ()
    ahead_of: Clause | None = None

    def __str__(self) -> str:
        from mlrules.render.revisions import edit_text

        return edit_text(self)


def outcome(edit: Edit) -> list[Clause]:
    """The clause that `edit` leaves, if any, with the source of the one that it replaces."""
    source = edit.before.source if edit.before else None
    return [replace(edit.after, source=source)] if edit.after else []


def place(statements: Sequence[Statement], edit: Edit) -> int:
    """The index of the clause that `edit` changes, or that its new rule will have."""
    if clause := edit.before or edit.ahead_of:
        equal = [i for i, each in enumerate(statements) if each == clause]
        if not equal:
            raise InputError(f"the theory has no clause {clause}", "apply the edits in order")
        return next((i for i in equal if statements[i].source == clause.source), equal[0])
    if edit.after is None:
        raise InputError("an edit needs a clause", "give it `before`, `after` or both")
    predicate = indicator(edit.after.head)
    clauses = {i: each for i, each in enumerate(statements) if isinstance(each, Clause)}
    others = [i for i, each in clauses.items() if indicator(each.head) == predicate]
    if not others:
        return max(clauses, default=len(statements) - 1) + 1
    is_ordered = Declaration("first", Term("/", *predicate)) in statements
    return others[-1] + (not (is_ordered and clauses[others[-1]].body == "true"))
