"""Prolog's error terms in words. This is the one place that knows them."""

from collections.abc import Callable

from mlrules.language.errors import Error, LimitError, Source, UnknownError, suggest
from mlrules.language.terms import Term, Value, Var, is_term, substitute

Names = Callable[[], list[tuple[str, int]]]

_TRUST = "pass trusted=True, or --trust, only for a theory that you would run as a program"

_TAKE_A_CLAUSE = ("assert", "asserta", "assertz", "retract")

_LIMITS = ("resource_error", "too_large", "too_deep")

_REFUSALS = {
    "impure": (
        "the rule would rest on a goal that is undefined or has a side effect",
        "define it, or move the effect out of the clauses that the example uses",
    ),
    "late": ("a guard calls a goal that is only known at run time", "name the goal in the clause"),
    "unguardable": ("no sound rule covers the example", "try it with its arguments bound"),
    "nothing_to_explain": (
        "the example is proved by no single rule, so there is nothing to generalize",
        "give an example of a predicate that plain rules define",
    ),
    "not_a_concept": ("an example is one goal, for a predicate of the theory", ""),
}


def error_from(formal: Value, goal: Value, source: Source | None, names: Names) -> Error:
    """The error for `formal`, raised by `goal` (if known) in the clause at `source`."""
    if is_term(formal, "unknown", 1):
        cells = ", ".join(cell_text(cell) for cell in named_cells(formal.args[0])[:20])
        hint = "supply it, or decide with Policy, which can answer unknown"
        return UnknownError(f"the answer is unknown: it depends on {cells}, which is missing", hint)
    message, hint = _words(formal, names)
    if isinstance(goal, Term) and getattr(formal, "name", "") not in ("undefined", "forbidden"):
        message += f", in {_shown(goal)}"
    is_limit = isinstance(formal, Term) and formal.name in _LIMITS
    return (LimitError if is_limit else Error)(message, hint, source)


def named_cells(cells: list[Term]) -> list[tuple[str, Value]]:
    """The column and row of each of prolog/kleene.pl's doubts that is an empty cell."""
    return [cell.args for cell in cells if cell.args[0] != []]


def cell_text(cell: tuple[str, Value]) -> str:
    column, row = cell
    return column if row == [] else str(Term(column, row))


def _shown(term: Value) -> str:
    text = str(Term("", substitute(term, lambda _: Var("_"))))[3:-1]
    return text if len(text) < 200 else text[:200] + "..."


def _words(formal: Value, names: Names) -> tuple[str, str]:
    match formal:
        case Term("undefined" | "forbidden", (Term("/", (name, arity)),)) if (
            name in _TAKE_A_CLAUSE and arity > 1
        ):
            hint = f"put a rule in parentheses of its own: {name}((p(X) if q(X), r(X)))"
            return f"{name} takes one clause, but commas part this into {arity}", hint
        case Term("undefined", (Term("/", (name, arity)),)) | Term(
            "existence_error", ("procedure", Term(":", (_, Term("/", (name, arity)))))
        ):
            return f"nothing defines or declares {name}/{arity}", _nearest(name, arity, names())
        case Term("forbidden", (Term("/", (name, arity)),)):
            return f"{name}/{arity} is not defined here, and is not a pure built-in", _TRUST
        case Term("reserved", (Term("/", (name, arity)),)):
            hint = "give the predicate another name; a predicate without arguments has no brackets"
            return f"{name}/{arity} cannot be defined: it is part of the language", hint
        case Term("defined_twice", (predicate,)):
            return f"{predicate} would be both a Python function and clauses", "rename one of them"
        case "instantiation_error":
            return "a variable has no value yet", "put the condition that gives it a value first"
        case Term("type_error", ("evaluable", Term("/", ("date", 3)))):
            return "a date is not a number", "use date_add, days_between or years_between"
        case Term("type_error", ("callable", int() | float() as number)):
            return (
                f"{number} is not a condition",
                "a comma joins conditions: write 50000, not 50,000",
            )
        case Term("type_error", ("date", culprit)):
            return f"{_shown(culprit)} is not a date", "write one as date(2016, 12, 1)"
        case Term("type_error", ("evaluable" | "number", culprit)):
            return f"{_shown(culprit)} is not a number", "compare text with = or \\="
        case Term("type_error" | "domain_error", (expected, culprit)):
            return f"expected {_shown(expected)} but found {_shown(culprit)}", ""
        case Term("evaluation_error", ("zero_divisor",)):
            return "division by zero", "test the divisor in an earlier condition"
        case Term("evaluation_error", (problem,)):
            return f"arithmetic has no result ({problem})", ""
        case Term("too_large", (what, limit)):
            return f"the {what} has more than {limit:,} steps", "use a smaller example"
        case Term("too_deep", (limit,)):
            hint = "give the inner conditions a predicate of their own"
            return f"negations or other goals are nested over {limit} deep", hint
        case Term("paradox", (answer,)):
            hint = "a predicate depends on its own negation here; break that cycle"
            return f"{_shown(answer)} is neither true nor false", hint
        case Term("request_failed", ("next",)):
            return "this stream was lost when the engine restarted", "ask again"
        case Term("refused", (Term("own_facts", (predicate,)),)):
            return f"EBG refuses: the rule would call {predicate}, whose facts vary", ""
        case Term("refused", (reason,)):
            return f"EBG refuses: {_REFUSALS[reason][0]}", _REFUSALS[reason][1]
        case Term("open_keys", (keys,)):
            hint = "a default rule holds for any key, so give the keys values first"
            return f"a @first predicate cannot list its values for the keys {_shown(keys)}", hint
        case Term("two_values", (cell, value)):
            return f"{cell} holds, so its cell cannot be {_shown(value)} too", "remove it first"
        case Term("partial_with_rules", (predicate,)):
            hint = "import the table under another name, and call that from a rule"
            return f"{predicate} cannot have both rules and a table with empty cells", hint
        case Term("keyless", (column,)):
            return f"a row of {column} does not say whose it is", "fill in its first cell"
        case "cyclic_answer":
            return "a term contains itself", "look for a unification such as X = f(X)"
        case Term("directive_failed", (goal,)):
            return f"the directive {_shown(goal)} failed", ""
        case Term("thrown", (ball,)):
            return f"the theory threw {_shown(ball)}", ""
    return f"Prolog raised {_shown(formal)}", ""


def _nearest(name: str, arity: int, known: list[tuple[str, int]]) -> str:
    if others := [f"{name}/{other}" for same, other in known if same == name]:
        return f"did you mean {' or '.join(others)}?"
    near = suggest(f"{name}/{arity}", (f"{other}/{count}" for other, count in known))
    declare = f"if its facts come later, declare it: @operational {name}/{arity}."
    return f"{near} Or, {declare}" if near else declare
