"""Textbook notation: `Volume(p,v) ∧ Density(p,d) ∧ *(v,d,w) → Weight(p,w)`."""

import re
from collections.abc import Container

from mlrules.language.terms import Term, Value, Var, chain, indicator, is_term, operands

COMPARISONS = {
    spelling: operator
    for operator, spellings in {
        "<": "< smaller less less_than smaller_than",
        ">": "> greater greater_than larger",
        "=<": "=< <= ≤",
        ">=": ">= ≥",
        "=": "= equal equals",
        "\\=": "≠ !=",
    }.items()
    for spelling in spellings.split()
}
_FUNCTIONS = {"times": "*", "plus": "+", "minus": "-", "divide": "/"} | {f: f for f in "+-*/"}


def word(text: str) -> str | Var:
    """A lower-case letter with digits or primes is a variable; any other word is a name."""
    if re.fullmatch(r"[^\W\d_][\d₀-₉]*['′]*", text) and text[0].islower():
        return Var(re.sub("['′]", "_", text.upper()))
    return name(text)


def name(text: str) -> str:
    """`Safe-To-Stack` and `SafeToStack` are both `safe_to_stack`."""
    return re.sub(r"(?<=\w)-|(?<=[a-z0-9])(?=[A-Z])", "_", text).lower()


def with_arithmetic(goal: Value, defined: Container[tuple[str, int]]) -> Value:
    """`goal` with `Smaller`, `*` and their like as arithmetic, unless the theory defines them."""
    match goal:
        case Term("," | ";" as connective, (_, _)):
            parts = operands(goal, connective)
            return chain((with_arithmetic(part, defined) for part in parts), connective)
        case Term("\\+", (negated,)):
            return Term("\\+", with_arithmetic(negated, defined))
        case Term() if indicator(goal) in defined:
            return goal
        case Term(function, (left, right, result)) if function in _FUNCTIONS:
            return Term("is", result, _expression(Term(function, left, right)))
        case Term(relation, (left, right)) if relation in COMPARISONS:
            operator, value = COMPARISONS[relation], _expression(right)
            computes = operator == "=" and value is not right
            return Term("is" if computes else operator, _expression(left), value)
    return goal


def _expression(term: Value) -> Value:
    if any(is_term(term, function, 2) for function in _FUNCTIONS):
        return Term(_FUNCTIONS[term.name], *map(_expression, term.args))
    return term
