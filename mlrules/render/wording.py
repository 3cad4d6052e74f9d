"""The one place where steps, verdicts and repairs become words. Every format lays these out."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlrules.language.explanations import Change, Explanation, Template
from mlrules.language.printer import term_text
from mlrules.language.proofs import Step
from mlrules.language.syntax import AGGREGATES
from mlrules.language.terms import Term, Value, indicator
from mlrules.render.marks import MARKS
from mlrules.render.sentences import Phrasebook

TRUTH = {True: "true", False: "false", None: "unknown"}
_FAILED_CONDITIONS = "Failed conditions"
_OPEN_CONDITIONS = "Conditions that are not met or not known"
REPAIRS = "Any one of these would make it true"
MAX_INDENT = 40
"""Past this many levels, indentation gives way to a number."""

_PHRASES = {
    "opaque": "{} (proof not shown)",
    "failed": "{} is false",
    "attempt": "tried {}",
    "absent": "{} is not a fact",
    "false": "{} is false",
    "blocked": "{} is false",
    "overridden": "{} is overridden by an earlier rule",
    "unexplored": "{} is false (not explored further)",
    "unchecked": "{} could not be evaluated",
    "repeated": "{} is false, as shown elsewhere",
    "omitted": "{} more tried, which got no further",
    "unknown": "{} is unknown: it depends on an empty cell",
}
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class Line(NamedTuple):
    """A step in words. `number` counts lines in reading order, and `parent` is such a number."""

    step: Step
    number: int
    parent: int | None
    depth: int
    text: str
    sentence: str | None

    @property
    def holds(self) -> bool | None:
        return self.step.holds

    @property
    def mark(self) -> str:
        return MARKS[self.holds]

    @property
    def origin(self) -> str:
        """The rule's name and citation, and its file and line, as far as it has them."""
        clause = self.step.clause
        names = (clause.name, clause.citation) if clause else ()
        source = self.step.source or (clause and clause.source)
        return ", ".join(str(part) for part in (*names, source) if part)

    @property
    def level(self) -> str:
        return f"[{self.depth}] " if self.depth > MAX_INDENT else ""


def lines(root: Step, templates: Iterable[Template] = ()) -> Iterator[Line]:
    """Each step of a tree, in reading order."""
    phrasebook = Phrasebook(templates)
    path: list[Line] = []
    for number, (depth, step) in enumerate(root.walk()):
        above = path[depth - 1] if depth else None
        text = _phrase(step)
        parent = above.number if above else None
        path[depth:] = [Line(step, number, parent, depth, text, phrasebook.sentence(step))]
        yield path[depth]


def failed_lines(explanation: Explanation, tree: Iterable[Line]) -> list[Line]:
    """The lines of `tree` that are failed conditions, each wording once."""
    failed = set(map(id, explanation.failed_conditions))
    found: dict[str, Line] = {}
    for line in tree:
        if id(line.step) in failed:
            found.setdefault(line.text, line)
    return list(found.values())


def conditions_heading(explanation: Explanation) -> str:
    return _OPEN_CONDITIONS if explanation.holds is None else _FAILED_CONDITIONS


def verdict(explanation: Explanation) -> str:
    return f"{goal_text(explanation.goal)} is {TRUTH[explanation.holds]}."


def repair_text(repair: Iterable[Change]) -> str:
    return ", and ".join(map(change_text, repair))


def change_text(change: Change) -> str:
    """Such as `score at least 620 for ann (now 610)`."""
    old, new = change.old, change.new
    if new is None:
        return f"remove {term_text(old)}"
    place = _changed_argument(change)
    if place is None:
        return f"add {term_text(new)}" if old is None else f"replace {old} with {new}"
    keys = ", ".join(term_text(key, 999) for i, key in enumerate(new.args) if i != place)
    wanted = f"{term_text(new.name)} {change.bound or '='} {term_text(new.args[place])}"
    present = "missing" if old is None else term_text(old.args[place])
    return f"{wanted}{keys and ' for ' + keys} (now {present})"


def goal_text(goal: Value) -> str:
    match goal:
        case Term("aggregate_all", (Term(name, (value,)), each, total)) if name in AGGREGATES:
            goal = Term("is", total, Term(name, Term("for", value, each)))
    return term_text(goal, words=True)


def visible(text: str) -> str:
    """`text` on one line, with control characters spelled out so that they control nothing."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def _changed_argument(change: Change) -> int | None:
    old, new = change.old, change.new
    if not isinstance(new, Term):
        return None
    if old is None:
        return len(new.args) - 1 if change.bound else None
    if indicator(old) != indicator(new):
        return None
    places = [i for i, value in enumerate(new.args) if value != old.args[i]]
    return places[0] if len(places) == 1 else None


def _phrase(step: Step) -> str:
    if step.kind == "failed" and step.holds is None:
        return f"{goal_text(step.goal)} is unknown"
    text = _PHRASES.get(step.kind, "{}").format(goal_text(step.goal))
    if step.given:
        return f"{', '.join(map(goal_text, step.given))}, and {text}"
    if step.kind in ("blocked", "overridden") and step.children:
        return f"{text}, because {', '.join(goal_text(each.goal) for each in step.children)}"
    return text
