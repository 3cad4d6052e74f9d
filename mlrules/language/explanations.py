"""Why a goal holds or does not, as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from mlrules.language.errors import UnknownError
from mlrules.language.proofs import Step
from mlrules.language.terms import Value, variant_key

Template = tuple[Value, str]
"""The goal and the text of a `@say`."""


@dataclass(frozen=True)
class Change:
    """A fact to add (`old` is None), to remove (`new` is None), or to give another value.

    `bound` is "at least" or "at most" where the new value is the nearest number that will do.
    """

    old: Value | None
    new: Value | None
    bound: str | None = None

    def __str__(self) -> str:
        from mlrules.render.wording import change_text

        return change_text(self)


@dataclass(frozen=True)
class Explanation:
    """`holds` is None for unknown. `tree` is the proof, or else how far each rule got. Each of
    `repairs` is a smallest set of changes that was run and made the goal true.
    """

    holds: bool | None
    tree: Step
    repairs: list[list[Change]] = field(default_factory=list)
    templates: tuple[Template, ...] = field(default=(), repr=False)

    @property
    def goal(self) -> Value:
        return self.tree.goal

    @property
    def failed_conditions(self) -> list[Step]:
        """Every condition that stands between the goal and its nearest rules, down to the facts."""
        opened = {variant_key(s.goal): s for _, s in self.tree.walk() if s.kind == "failed"}
        return [] if self.holds else list(_failed_conditions(self.tree, opened))

    def sentences(self) -> list[str]:
        """The steps that have a `@say` template, in the template's own words."""
        from mlrules.render.sentences import sentences

        return sentences(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, in which the tree is a flat list of steps with ids and parents."""
        from mlrules.render.data import explanation_data

        return explanation_data(self)

    def to_json(self) -> str:
        """`to_dict()` as JSON."""
        from mlrules.render.data import json_text

        return json_text(self.to_dict())

    def to_dot(self) -> str:
        """The tree, for Graphviz."""
        from mlrules.render.graphs import dot_text, tree_drawing

        return dot_text(tree_drawing(self))

    def to_mermaid(self) -> str:
        """The tree, as a Mermaid flowchart."""
        from mlrules.render.graphs import mermaid_text, tree_drawing

        return mermaid_text(tree_drawing(self))

    def to_html(self) -> str:
        """A self-contained page with collapsible steps."""
        from mlrules.render.pages import explanation_page

        return explanation_page(self)

    def _repr_html_(self) -> str:
        from mlrules.render.pages import explanation_html

        return explanation_html(self)

    def __str__(self) -> str:
        from mlrules.render.text import explanation_text

        return explanation_text(self)

    def __bool__(self) -> bool:
        if self.holds is None:
            raise UnknownError(f"{self.goal} is unknown", "test explanation.holds is None first")
        return self.holds


def _failed_conditions(step: Step, opened: dict[Any, Step]) -> Iterator[Step]:
    """`opened` has the failed goals that are still to be looked into. The tree is shallow."""
    if step.kind in ("failed", "repeated"):
        if (first := opened.pop(variant_key(step.goal), None)) is None:
            return
        step = first
    if step.kind == "attempt":
        unmet = [child for child in step.children if not child.holds]
        for condition in [c for c in unmet if c.kind != "unchecked"] or unmet:
            yield from _failed_conditions(condition, opened)
    elif step.kind in ("failed", "unknown") and step.children:
        nearest = next((c for c in step.children if c.holds is step.holds), step.children[0])
        yield from _failed_conditions(nearest, opened)
    else:
        yield step
