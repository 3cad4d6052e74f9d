"""Which predicate of a theory some labels are for, and what its rules call each of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mlrules.language.errors import InputError, suggest
from mlrules.language.reach import Definitions, Reach
from mlrules.language.terms import Term, Value, indicator
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate
from mlrules.learner import saved
from mlrules.statistical.rule_text import constant
from mlrules.tables.keywords import FALSE, TRUE, respeller
from mlrules.tables.names import letters, predicate_name

_TRUTHS = dict.fromkeys(TRUE, True) | dict.fromkeys(FALSE, False)


def target_of(theory: Theory, label_name: str) -> Predicate:
    """The predicate that is spelt like the labels, or the `@target` that they are named after, or
    the only one. Without any `@target`, the predicates that no rule calls stand for them.
    """
    definitions = Definitions(theory)
    defined = [each for each in definitions.clauses if each[1] in (1, 2)]
    found = [each for each, is_all in theory.targets.items() if not is_all] or [*theory.targets]
    if not found:
        called = Reach(definitions, {*definitions.predicates}, defined).callers
        found = [each for each in defined if each not in called] or defined[:1] or [(label_name, 2)]
    same = [each for each in (*theory.targets, *defined) if letters(each[0]) == letters(label_name)]
    target, *others = same[:1] or _namesakes(found, label_name) or found
    if others:
        listed = ", ".join(f"{name}/{arity}" for name, arity in (target, *others))
        hint = f"name the labels after one, or make it the only @target: {listed:.200}"
        raise InputError("the theory does not say which predicate gives the labels", hint)
    if theory.targets.get(target) or target[1] not in (1, 2):
        hint = "a target is p/1 for a yes or a no, or p/2 for one class"
        raise InputError(f"{target[0]}/{target[1]} does not give a row one label", hint)
    return target


def _namesakes(targets: Sequence[Predicate], label_name: str) -> list[Predicate]:
    """Those that a word of the name starts with, as in `was_approved`, but for parts of others."""
    words = predicate_name(label_name).split("_")
    tails = [letters("".join(words[start:])) for start in range(len(words))]
    names = {n for n in (letters(name) for name, _ in targets) for t in tails if t.startswith(n)}
    whole = names - {part for part in names for name in names - {part} if part in name}
    return [each for each in targets if letters(each[0]) in whole]


@saved
@dataclass(frozen=True)
class LabelMap:
    """The user's `labels`, and the conclusion of the target for each: a bool, or its value."""

    labels: list[Any]
    conclusions: list[Value]

    @classmethod
    def of(cls, theory: Theory, target: Predicate, labels: Iterable[Any]) -> "LabelMap":
        """The `labels` are distinct and not empty. Several may spell one conclusion."""
        labels = [*labels]
        given = [*map(constant, labels)]
        if target[1] == 1:
            return cls(labels, [_truth(each, target) for each in given])
        texts = {str(each): each for each in classes_of(theory, target)}
        respell = respeller([*texts])
        return cls(labels, [texts.get(respell(str(each)) or "", each) for each in given])

    def require_overlap(self, theory: Theory, target: Predicate) -> None:
        """Refuse labels of which none is a class that the rules give, if they name theirs."""
        named = classes_of(theory, target)
        if named and not any(each in named for each in self.conclusions):
            texts, given = [*map(str, named)], [*map(str, self.labels)]
            hint = suggest(given[0], texts) or f"its classes are {', '.join(texts):.200}"
            message = f"the labels, {', '.join(given):.200}, are not classes of {target[0]}"
            raise InputError(message, hint)

    def labelled(self, conclusions: Iterable[Any]) -> list[Any]:
        """The first label for each of `conclusions`. One that has no label stays as it is."""
        spelt = dict(zip(reversed(self.conclusions), reversed(self.labels), strict=True))
        return [each if isinstance(each, list) else spelt.get(each, each) for each in conclusions]


def classes_of(theory: Theory, target: Predicate) -> list[Value]:
    """The values that the heads of a `target` such as rate/2 give, in order."""
    heads = (c.head for c in theory.clauses if indicator(c.head) == target)
    values = (value for head in heads for value in head.args[1:])
    return [*{each: None for each in values if isinstance(each, str | int | float | Term)}]


def _truth(label: Value, target: Predicate) -> bool:
    if (truth := _TRUTHS.get(str(label).strip().lower())) is None:
        message = f"{label!r:.80} is not a label for {target[0]}/1, which is true or false"
        raise InputError(message, "give true and false, yes and no, or 1 and 0")
    return truth
