"""The `X` and `y` of a relational learner, as examples."""

from collections.abc import Iterable
from typing import Any

from mlrules.language.errors import InputError
from mlrules.language.statements import Case, Example
from mlrules.language.terms import Term, Value, indicator, variables
from mlrules.language.theory import Theory
from mlrules.learner import labels_for


def examples_from(theory: Theory, X: Any, y: Any = None) -> tuple[Theory, list[Example]]:
    """The examples in `X`, and the theory that holds their cases.

    `X` is goals or `Example`s; a `Theory` of further cases with their examples; or None, for the
    theory's own. Of a theory's examples, only those of a `@target` count, if there is one.
    """
    if not isinstance(theory, Theory):
        raise InputError(f"expected a Theory, not {type(theory).__name__}", "use mlrules.load")
    if X is None or isinstance(X, Theory):
        stated = (theory if X is None else X).examples
        theory = theory if X is None or X is theory else _with_cases(theory, X)
        targets = theory.targets
        examples = [e for e in stated if not targets or indicator(e.goal) in targets]
    else:
        single = isinstance(X, str | Term | Example) or not isinstance(X, Iterable)
        examples = [_example(each) for each in ([X] if single else X)]
    if y is not None:
        labels = labels_for(len(examples), y)
        if not all(label in (True, False) for label in labels):
            raise InputError("a label in y must be True or False")
        examples = [e._replace(positive=bool(b)) for e, b in zip(examples, labels, strict=True)]
    return theory, examples


def predicate_of(examples: Iterable[Example]) -> tuple[str, int]:
    """The one predicate of `examples`, of which there are some."""
    found, *others = {indicator(example.goal): None for example in examples}
    if others:
        names = ", ".join(f"{name}/{arity}" for name, arity in (found, *others))
        hint = "correct the odd ones, or choose one with @target"
        raise InputError(f"the examples are of several predicates: {names}", hint)
    return found


def require_ground(values: list[Value]) -> None:
    """Refuse goals of examples, or their arguments, that hold a variable."""
    for variable in variables(values):
        raise InputError(f"an example has the variable {variable}", "put a value in its place")


def _with_cases(theory: Theory, more: Theory) -> Theory:
    """A case of `more` takes the place of the theory's case of that name."""
    new = set(more.cases)
    return (
        Theory(s for s in theory.statements if not (isinstance(s, Case) and s.name in new)) + more
    )


def _example(given: object) -> Example:
    example = given if isinstance(given, Example) else Example(given)
    if isinstance(goal := example.goal, str):
        from mlrules.language.parser import parse_goal

        goal = parse_goal(goal)
    if not isinstance(goal, str | Term):
        raise InputError(f"{given!r:.80} is not a goal", 'write one as "cup(obj1)"')
    return example._replace(goal=goal)
