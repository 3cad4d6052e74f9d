"""Advice and its conflicts, in words."""

from textwrap import indent
from typing import TYPE_CHECKING

from mlrules.language.printer import term_text
from mlrules.language.statements import Clause
from mlrules.language.terms import indicator, is_term

if TYPE_CHECKING:
    from mlrules.symbolic.advice import Advice, Conflict

_AGAINST = {
    "prohibited": (
        "all that it concludes is prohibited by",
        "narrow that prohibition, or remove it",
    ),
    "overruled": (
        "it prohibits all that is concluded by",
        "narrow the prohibition, or remove that rule",
    ),
    "shadowed": (
        "it would never be tried, after the cut of",
        "remove that cut, or write the rule above it by hand",
    ),
    "other_value": (
        "another value is given by",
        "add a condition that keeps the two apart, or edit that rule",
    ),
}


def advice_text(advice: "Advice") -> str:
    """The verdict, and then the conflicts, the rules that imply it, or the operational rules."""
    stated = _stated(advice.stated)
    if advice.conflicts:
        return "\n".join([f"Refused: {stated}", *(_inset(each) for each in advice.conflicts)])
    if advice.implied_by:
        reasons = map(_inset, advice.implied_by)
        return "\n".join([f"Already known: {stated}", "It follows from:", *reasons])
    clauses = advice.rules.clauses
    own = (each for each in clauses if indicator(each.head) in advice.rules.targets)
    return "\n".join([f"Accepted: {stated}", "In operational terms:", *map(_inset, own)])


def conflict_text(conflict: "Conflict") -> str:
    """What stands against the advice, why, and what to do."""
    if conflict.rule is None:
        return str(conflict.finding)
    reason, hint = _AGAINST[conflict.kind]
    place = f"the rule at {conflict.rule.source}" if conflict.rule.source else "this rule"
    details = [str(conflict.rule)]
    if conflict.where != "true":
        details.append(f"both apply if {term_text(conflict.where, words=True)}")
    return "\n".join([f"{reason} {place}", *map(_inset, [*details, f"hint: {hint}"])])


def _stated(clause: Clause) -> str:
    if is_term(clause.head, "\\+", 1):
        return f"not {Clause(clause.head.args[0], clause.body)}"
    return str(clause)


def _inset(item: object) -> str:
    return indent(str(item), "    ")
