"""Learned rules, with what they need to load alone. See prolog/support.pl."""

from dataclasses import replace

from mlrules.engine.items import Places
from mlrules.engine.wire import named
from mlrules.language.statements import Clause, Declaration
from mlrules.language.terms import Term, indicator
from mlrules.language.theory import Theory


def alone(rules: list[Clause], support: list[Term], theory: Theory, places: Places) -> Theory:
    inputs = {Term("/", column.args[0], 2): column for column in theory.declared("input")}
    targets = {indicator(rule.head): None for rule in rules}
    declarations = [Declaration("target", Term("/", *target)) for target in targets]
    definitions = []
    for item in support:
        if item.name == "clause":
            place, head, body, names = item.args
            head, body = named([head, body], names)
            definitions.append(replace(places.clause(place) or Clause(head), head=head, body=body))
        elif item.name == "operational" and item.args[0] in inputs:
            declarations.append(Declaration("input", inputs[item.args[0]]))
        else:
            declarations.append(Declaration(item.name, named(*item.args)))
    declarations.sort(key=lambda declaration: (declaration.kind != "target", declaration.kind))
    return Theory([*declarations, *rules, *definitions])
