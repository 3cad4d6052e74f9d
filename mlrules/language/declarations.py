"""From the term that was read to the statement that it makes, checking its form."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mlrules.language.errors import Error, InputError, Source, suggest
from mlrules.language.inputs import PLAIN, is_input
from mlrules.language.statements import (
    Case,
    Clause,
    Declaration,
    Facts,
    Import,
    Statement,
    imports_among,
)
from mlrules.language.terms import Term, Value, Var, indicator, is_term, operands, subterms


def is_goal(term: Value) -> bool:
    return isinstance(term, str | Term)


def is_indicator(term: Value) -> bool:
    match term:
        case Term("/", (str(), int(arity))):
            return 0 <= arity < 1024
    return False


def _is_criterion(term: Value) -> bool:
    goal = term.args[0] if is_term(term, ":-", 2) else term
    return is_indicator(term) or (isinstance(goal, Term) and goal.name != "/")


def _is_target(term: Value) -> bool:
    return is_indicator(term.args[0] if is_term(term, "all", 1) else term)


def _is_expectation(term: Value) -> bool:
    return is_term(term, "=", 2) and is_goal(term.args[0])


def _is_template(term: Value) -> bool:
    return is_term(term, "-", 2) and is_goal(term.args[0])


def _is_import(term: Value) -> bool:
    match term:
        case Term("-", (Term(_, (_, *_)), str())):
            return True
    return False


def _is_name(term: Value) -> bool:
    return isinstance(term, str) or is_indicator(term)


def _is_family(term: Value) -> bool:
    match term:
        case Term(":", (str(), [_, *_] as kinds)):
            return all(isinstance(kind, str) for kind in kinds)
    return False


class _Form(NamedTuple):
    accepts: Callable[[Value], bool]
    sample: str
    is_list: bool = False


FORMS = {
    "target": _Form(_is_target, "approve/1, rate/2, all reason/2", is_list=True),
    "first": _Form(lambda term: is_indicator(term) and term.args[1] > 0, "rate/2", is_list=True),
    "input": _Form(is_input, f"score: 300..850, job: one_of([a, b]), pay: {PLAIN}", is_list=True),
    "fixed": _Form(_is_name, "age/2, rule_name", is_list=True),
    "expect": _Form(_is_expectation, "rate(ann) = 0.03"),
    "operational": _Form(_is_criterion, "volume/2, density/2", is_list=True),
    "positive": _Form(is_goal, "safe_to_stack(box, table)"),
    "negative": _Form(is_goal, "safe_to_stack(table, box)"),
    "say": _Form(_is_template, 'lighter(X, Y) "{X} is lighter than {Y}"'),
    "mode": _Form(is_goal, "weight(+thing, -number)", is_list=True),
    "function": _Form(_is_name, "pressure, temperature", is_list=True),
    "attribute": _Form(_is_name, "liquid, red", is_list=True),
    "commutative": _Form(_is_name, "connected, both", is_list=True),
    "ubiquitous": _Form(_is_name, "equation, both", is_list=True),
    "taxonomy": _Form(_is_family, "acquires: [buys, rents]", is_list=True),
    "import": _Form(_is_import, 'part(item, "Part name") from "parts.csv"'),
    "include": _Form(lambda term: isinstance(term, str), '"background.pl"'),
}


def declare(kind: str, term: Value, source: Source) -> list[Declaration]:
    """The declarations that `@kind term.` makes: one for each member of a list."""
    if kind not in FORMS:
        known = [f"@{word}" for word in (*FORMS, "rule", "case", "textbook")]
        hint = suggest(f"@{kind}", known) or f"the declarations are {', '.join(known)}"
        raise Error(f"@{kind} is not a declaration", hint, source)
    form = FORMS[kind]
    terms = operands(term) if form.is_list else [term]
    for each in terms:
        if not form.accepts(each):
            raise Error(
                f"@{kind} cannot take {each}", f"write it as @{kind} {form.sample}.", source
            )
        if kind == "say":
            _check_template(each.args[0], each.args[1], source)
        if kind == "import":
            _check_columns(each.args[0], source)
    return [(Import if kind == "import" else Declaration)(kind, each, source) for each in terms]


def check_names(statements: Sequence[Statement]) -> None:
    """In a whole theory, no name is imported twice, and each rule that `@fixed` names exists."""
    imports_among(statements)
    names = {s.name for s in statements if isinstance(s, Clause) and s.name}
    for each in statements:
        match each:
            case Declaration("fixed", str(name)) if name not in names:
                hint = f"write @rule {name}: before a rule, or a predicate's arity, as in {name}/2"
                raise Error(f"no rule is named {name}", suggest(name, names) or hint, each.source)


def check_fixed(statements: Sequence[Statement], columns: Iterable[str] = ()) -> None:
    """Each predicate that `@fixed` names is in a whole theory, or among the `columns` of its table.

    Reading cannot tell, as a theory may get its facts later.
    """
    marks = [s for s in statements if isinstance(s, Declaration) and s.kind == "fixed"]
    known = {*predicates_in(statements), *((name, 2) for name in columns)} if marks else set()
    for mark in marks:
        if is_indicator(mark.term):
            require_known(mark.term.args, known, "@fixed", mark.source)


def require_known(
    predicate: tuple[str, int], known: set[tuple[str, int]], by: str, source: Source | None = None
) -> None:
    if predicate not in known:
        name = "{}/{}".format(*predicate)
        hint = suggest(name, [f"{word}/{arity}" for word, arity in known])
        message = f"{by} names {name}, which the theory does not have"
        raise InputError(message, hint or "correct its name and arity", source)


def predicates_in(statements: Iterable[Statement]) -> Iterator[tuple[str, int]]:
    for each in statements:
        match each:
            case Facts():
                yield from each.indicators()
            case Case():
                yield from predicates_in(each.statements)
            case Clause():
                yield from map(indicator, filter(is_goal, subterms([each.head, each.body])))
            case Import():
                yield each.name, len(each.columns)
            case Declaration("input", Term(":", (name, _))):
                yield name, 2
            case Declaration("operational" | "target", term) if is_indicator(term):
                yield term.args


def _check_columns(relation: Term, source: Source) -> None:
    for place, column in enumerate(relation.args):
        if not (isinstance(column, str) and column.strip()):
            hint = 'put a header in quotes unless it is a word in lower case, as in "Part name"'
            raise Error(f"{column!r} is not the name of a column", hint, source)
        if column in relation.args[:place]:
            raise Error(f"{relation.name} has the column {column} twice", "keep one", source)


def _check_template(goal: Value, text: str, source: Source) -> None:
    names = {term.name for term in subterms(goal) if isinstance(term, Var)}
    for name in re.findall(r"\{\??(\w+)\}", text):
        if name not in names:
            raise Error(f"{{{name}}} is not a variable of {goal}", suggest(name, names), source)


def statement(term: Value, source: Source) -> Clause | Declaration:
    """The clause or directive that `term.` is."""
    match term:
        case Term(":-" | "?-", (goal,)):
            return Declaration("directive", goal, source)
        case Term("-->" | "=>" as arrow, (_, _)):
            hint = "grammar rules go in a .pl file, which @include reads"
            hint = hint if arrow == "-->" else "write a rule as: head if conditions."
            raise Error(f"a rule cannot be written with {arrow}", hint, source)
        case Term(":-", (head, body)):
            clause = Clause(head, body, source=source)
        case _:
            clause = Clause(term, source=source)
    if not is_goal(clause.head):
        hint = "start with a name in lower case, as in fragile(X)"
        raise Error(f"{clause.head!r} cannot be the head of a clause", hint, source)
    if is_term(clause.head, ",", 2) or is_term(clause.head, "->", 2):
        hint = "write a rule as: head if conditions. End each fact with a full stop."
        raise Error("a clause has one head, and it comes first", hint, source)
    return clause
