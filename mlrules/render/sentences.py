"""Steps as sentences, from the theory's `@say` templates."""

import re
from collections.abc import Iterable

from mlrules.language.explanations import Explanation, Template
from mlrules.language.printer import term_text
from mlrules.language.proofs import Step
from mlrules.language.terms import Term, Value, Var, indicator, is_term
from mlrules.render.marks import MARKS

_SLOT = re.compile(r"\{\??(\w+)\}")
_NOT_CLAIMS = ("attempt", "omitted", "all")


def match(pattern: Value, term: Value) -> dict[str, Value] | None:
    """The values of the variables of `pattern` that make it `term`, if there are any."""
    values: dict[str, Value] = {}
    pending = [(pattern, term)]
    while pending:
        match pending.pop():
            case Var(name), value:
                if name != "_" and values.setdefault(name, value) != value:
                    return None
            case Term(name, parts), Term() as value if is_term(value, name, len(parts)):
                pending += zip(parts, value.args, strict=True)
            case list(parts), list(members) if len(parts) == len(members):
                pending += zip(parts, members, strict=True)
            case constant, value if constant != value:
                return None
    return values


class Phrasebook:
    """A theory's templates. The first that fits a goal is used."""

    def __init__(self, templates: Iterable[Template] = ()) -> None:
        self._templates: dict[tuple[bool, tuple[str, int]], list[Template]] = {}
        for written, text in templates:
            holds, goal = _claim(written)
            self._templates.setdefault((holds, indicator(goal)), []).append((goal, text))

    def sentence(self, step: Step) -> str | None:
        """What `step` says. No program can negate a sentence in every language, so a goal that does
        not hold gets a mark in front, unless it has a template of its own for `not(goal)`.
        """
        if step.kind in _NOT_CLAIMS:
            return None
        positive, goal = _claim(step.goal)
        if not positive and step.holds is not True:
            return None
        holds = positive and step.holds
        if holds is False and (denial := self._filled(False, goal)):
            return denial
        text = self._filled(True, goal)
        return text if holds or not text else f"{MARKS[holds]} {text}"

    def _filled(self, holds: bool, goal: Value) -> str | None:
        if isinstance(goal, str | Term):
            for pattern, text in self._templates.get((holds, indicator(goal)), ()):
                values = match(pattern, goal)
                if values is not None and (filled := _fill(text, values)):
                    return filled
        return None


def sentences(explanation: Explanation) -> list[str]:
    """The sentences of the steps, each once. What was tried under a negation is left out."""
    phrasebook = Phrasebook(explanation.templates)
    found = []
    pending = [explanation.tree]
    while pending:
        found.append(phrasebook.sentence(step := pending.pop()))
        if step.kind != "negation":
            pending += reversed(step.children)
    return list(dict.fromkeys(filter(None, found)))


def _claim(goal: Value) -> tuple[bool, Value]:
    is_negation = is_term(goal, "\\+", 1) or is_term(goal, "not", 1)
    return (False, goal.args[0]) if is_negation else (True, goal)


def _fill(text: str, values: dict[str, Value]) -> str | None:
    """`text` with its slots filled, or None if one of them has no value."""
    known = {name: value for name, value in values.items() if not isinstance(value, Var)}
    if not known.keys() >= set(_SLOT.findall(text)):
        return None
    return _SLOT.sub(lambda slot: _spoken(known[slot[1]]), text)


def _spoken(value: Value) -> str:
    match value:
        case str():
            return value
        case Term("date", (int(year), int(month), int(day))):
            return f"{year:04}-{month:02}-{day:02}"
    return term_text(value)
