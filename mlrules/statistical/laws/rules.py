"""Laws as rules, which `decide` runs with the values of `predict`, and no answer for its NaN."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce

from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, Value, chain
from mlrules.language.theory import Theory
from mlrules.statistical.laws.law import ONE, Factor, Law, Product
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
    guards = (
        guard
        for term in law.terms
        for factor in term
        for guard in _guards(_base(factor, cells[factor.column]), factor.power)
    )
    goals += {str(guard): guard for guard in guards}.values()
    total = _sum(law, cells)
    if law.power != ONE:
        named = variable_for("sum", taken)
        goals += [Term("is", named, total), *_guards(named, law.power)]
        total = named
    goals.append(Term("is", cells[law.target], _whole(total, law.power)))
    return Clause(
        Term(law.target, ROW, cells[law.target]),
        chain(goals),
        citation=error_text(law.rows, law.error),
    )


def _guards(base: Value, power: Fraction | float) -> list[Term]:
    """The test, if one is needed, that `base` has this `power`."""
    if power % 1:
        return [Term(">" if power < 0 else ">=", base, 0)]
    return [Term("=\\=", base, 0)] if power < 0 else []


def formula(law: Law) -> Value:
    """The right side of `law`, in the names of its columns."""
    return _whole(_sum(law, {name: name for name in law.columns}), law.power)


def _whole(total: Value, power: Fraction) -> Value:
    return Term("/", 1, total) if power == -1 else _raised(total, power)


def _sum(law: Law, cells: Mapping[str, Value]) -> Value:
    first, *others = zip(law.constants, law.terms, strict=True)
    total = _product(*first, cells)
    for number, term in others:
        total = Term("-" if number < 0 else "+", total, _product(abs(number), term, cells))
    return total


def _product(number: float, term: Product, cells: Mapping[str, Value]) -> Value:
    above = [_factor(each, cells[each.column]) for each in term if each.power > 0]
    below = [_factor(each, cells[each.column]) for each in term if each.power < 0]
    above = above if number == 1 and above else [_number(number), *above]
    top = reduce(partial(Term, "*"), above)
    return Term("/", top, reduce(partial(Term, "*"), below)) if below else top


def _factor(factor: Factor, cell: Value) -> Value:
    if factor.rate:
        return Term("exp", Term("*", _number(factor.rate), cell))
    return _raised(_base(factor, cell), max(factor.power, -factor.power))


def _base(factor: Factor, cell: Value) -> Value:
    if not factor.offset:
        return cell
    return Term("-" if factor.offset < 0 else "+", cell, _number(abs(factor.offset)))


def _raised(base: Value, power: Fraction | float) -> Value:
    if power == Fraction(1, 2):
        return Term("sqrt", base)
    top, low = power.as_integer_ratio()
    exponent = Term("/", top, low) if low == 3 else float(power)
    return base if power == 1 else Term("**", base, constant(exponent))


def _number(number: float) -> Value:
    return constant(number) if abs(number) < 1e9 else number
