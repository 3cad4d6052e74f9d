"""Laws as rules, which `decide` runs with the values of `predict`."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce

from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, chain
from mlrules.language.theory import Theory
from mlrules.statistical.laws.law import Factor, Law, Product
from mlrules.statistical.rule_text import ROW, constant, variable_for


def theory_of(laws: Sequence[Law]) -> Theory:
    kinds = {law.case[0]: "text" for law in laws if law.case}
    kinds |= {name: "number" for law in laws for name in law.columns}
    targets = (Term("/", name, 2) for name in dict.fromkeys(law.target for law in laws))
    return Theory(
        [
            *(Declaration("target", target) for target in targets),
            *(Declaration("input", Term(":", name, kind)) for name, kind in kinds.items()),
            *map(_clause, laws),
        ]
    )


def _clause(law: Law) -> Clause:
    from mlrules.render.laws import error_text

    taken = {ROW.name}
    cells = {name: variable_for(name, taken) for name in (law.target, *law.columns)}
    goals = [Term(law.case[0], ROW, law.case[1])] if law.case else []
    goals += [Term(name, ROW, cells[name]) for name in law.columns]
    goals.append(Term("is", cells[law.target], formula(law, cells)))
    return Clause(Term(law.target, ROW, cells[law.target]), chain(goals), citation=error_text(law))


def formula(law: Law, cells: Mapping[str, Value]) -> Value:
    """The right side of `law`, with `cells` for its columns."""
    first, *others = zip(law.constants, law.terms, strict=True)
    total = _product(*first, cells)
    for number, term in others:
        total = Term("-" if number < 0 else "+", total, _product(abs(number), term, cells))
    return Term("/", 1, total) if law.power == -1 else _raised(total, law.power)


def _product(number: float, term: Product, cells: Mapping[str, Value]) -> Value:
    above = [_factor(each, cells[each.column]) for each in term if each.power > 0]
    below = [_factor(each, cells[each.column]) for each in term if each.power < 0]
    above = above if number == 1 and above else [_number(number), *above]
    top = reduce(partial(Term, "*"), above)
    return Term("/", top, reduce(partial(Term, "*"), below)) if below else top


def _factor(factor: Factor, cell: Value) -> Value:
    if factor.rate:
        return Term("exp", Term("*", _number(factor.rate), cell))
    if factor.offset:
        cell = Term("-" if factor.offset < 0 else "+", cell, _number(abs(factor.offset)))
    return _raised(cell, abs(factor.power))


def _raised(base: Value, power: Fraction) -> Value:
    if power == Fraction(1, 2):
        return Term("sqrt", base)
    exponent = Term("/", *power.as_integer_ratio()) if power.denominator == 3 else float(power)
    return base if power == 1 else Term("**", base, constant(exponent))


def _number(number: float) -> Value:
    return constant(number) if abs(number) < 1e9 else number
