"""The problems that prolog/check_*.pl find, in words. This is the one place that knows them."""

from mlrules.checks.findings import Finding
from mlrules.engine.items import Places
from mlrules.language.errors import suggest
from mlrules.language.printer import term_text
from mlrules.language.terms import Term, Value, Var, subterms

_MAX_SEARCHES = 20  # each search for a near name reads all names

Words = tuple[str, str, str]
"""A kind, a message and a hint."""


class Wording:
    """Words for the findings of one theory, which has `own` predicates beside the `builtins`."""

    def __init__(self, places: Places, own: list[Term], builtins: list[Term]) -> None:
        self._places = places
        self._own = {predicate.args[0] for predicate in own}
        self._builtins = {predicate.args[0] for predicate in builtins}
        self._nearest: dict[str, str] = {}

    def finding(self, problem: Term, place: int) -> Finding:
        words = (
            self._about_calls(problem)
            or self._about_variables(problem, place)
            or self._about_rules(problem)
            or _about_conditions(problem)
        )
        return Finding(*words, self._places.source(place))

    def is_misspelt(self, name: str) -> bool:
        """True when `name` is near to one of the theory's own."""
        if name not in self._nearest and len(self._nearest) < _MAX_SEARCHES:
            self._nearest[name] = suggest(name, self._own)
        return bool(self._nearest.get(name))

    def _near(self, name: str) -> str:
        if self.is_misspelt(name):
            return self._nearest[name]
        return suggest(name, self._builtins) if name in self._nearest else ""

    def _about_calls(self, problem: Term) -> Words | None:
        match problem:
            case Term("column", (name,)):
                return self._about_calls(Term("undefined", name, 2))
            case Term("undefined", (name, arity)):
                declare = f"define it, or declare it: @operational {name}/{arity}."
                hint = f"{near} Or {declare}" if (near := self._near(name)) else declare
                return "undefined", f"nothing defines or declares {name}/{arity}", hint
            case Term("forbidden", (name, arity)):
                message = f"{name}/{arity} is not defined here, and is not a pure built-in"
                return "undefined", message, "define it, or pass --trust to allow any built-in"
            case Term("wrong_arity", (name, arity, others)):
                wanted = " or ".join(map(str, others)) + " argument" + "s" * (others != [1])
                hint = "did you mean " + " or ".join(f"{name}/{n}" for n in others) + "?"
                return "wrong_arity", f"{name} takes {wanted}, not {arity}", hint
            case Term("not_a_goal", (value,)):
                hint = "remove it; a number is written without commas, as in 250000"
                return "not_a_goal", f"{_text(value)} is not a condition", hint
        return None

    def _about_variables(self, problem: Term, place: int) -> Words | None:
        match problem:
            case Term("singleton", (variable,)):
                near = suggest(str(variable), self._variables(place) - {str(variable), "_"})
                hint = "write _ if any value will do"
                hint = f"{near} Or {hint}" if near else f"use it in another condition, or {hint}"
                return "singleton", f"{variable} is used only once", hint
            case Term("unbound", (use, variable, goal)):
                hint = f"put a condition that gives {variable} a value before this {use}"
                return "unbound", f"{variable} has no value yet in {_text(goal)}", hint
            case Term("unmarked", (word,)):
                message = f"{word} is a constant here, but stands where a variable would"
                return "unmarked_variable", message, f"write ?{word}"
        return None

    def _variables(self, place: int) -> set[str]:
        clause = self._places.clause(place)
        terms = subterms([clause.head, clause.body] if clause else [])
        return {str(term) for term in terms if isinstance(term, Var)}

    def _about_rules(self, problem: Term) -> Words | None:
        match problem:
            case Term("negative_cycle", (caller, callee)):
                through = "" if caller == callee else f", through {callee}"
                hint = f"negate a predicate that does not lead back to {caller}"
                return "negative_cycle", f"{caller} depends on its own negation{through}", hint
            case Term("unreachable", (predicate,)):
                hint = f"call it, remove it, or declare it: @target {predicate}."
                return "unreachable", f"no target or test leads to {predicate}", hint
            case Term("shadowed", (other,)):
                message = f"this rule is never reached: {self._rule(other)} applies first"
                return "unreachable", message, "move it above that rule, or remove it"
            case Term("subsumed", (other,)):
                message = f"this rule gives no new answer: {self._rule(other)} covers it"
                return "subsumed", message, "remove it, or make that rule stricter"
        return None

    def _rule(self, place: int) -> str:
        source = self._places.source(place)
        return f"the rule at {source}" if source else "another rule"


def _about_conditions(problem: Term) -> Words:
    match problem:
        case Term("gap", (quantity, start, end)):
            return _gap(_text(quantity), *start.args, *end.args)
        case Term("contradiction", (one, other)):
            reason = f"{_text(one)} contradicts {_text(other)}"
            hint = "correct one of them, or join them with `or`"
        case Term("out_of_range", (condition, column, Term(_, (low, high)))):
            reason = f"{_text(condition)} is outside the range of {column}, {low}..{high}"
            hint = "correct the number, or the @input"
        case Term("no_match", (goal,)):
            reason = f"no clause matches {_text(goal)}"
            hint = "check the spelling of its constants, or add a clause for them"
        case _:
            reason = f"{_text(problem.args[0])} is always false"
            hint = "correct that condition, or remove the rule"
    return "never_fires", f"this rule can never fire: {reason}", hint


def _gap(quantity: str, low: float, low_side: str, high: float, high_side: str) -> Words:
    start, end = (str(limit).removesuffix(".0") for limit in (low, high))
    after, before = "<=" if low_side == "below" else "<", "<" if high_side == "below" else "<="
    span = f"{quantity} = {start}" if low == high else f"{start} {after} {quantity} {before} {end}"
    hint = f"start this band at {quantity} {after.replace('<', '>')} {start}, or add a default rule"
    return "gap", f"no band covers {span}", hint


def _text(term: Value) -> str:
    return term_text(term, words=True)
