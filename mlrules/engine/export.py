"""A theory as a program for plain `swipl`: the engine's own code, without the sandbox."""

from itertools import groupby

from mlrules.engine.engine import case_text
from mlrules.engine.session import Session
from mlrules.engine.wire import Raw, named
from mlrules.language.printer import clause_text, term_text
from mlrules.language.statements import Declaration
from mlrules.language.terms import Term, Value, indicator, is_variable_name
from mlrules.language.theory import Theory


def to_prolog(theory: Theory, case: str | None = None) -> str:
    with Session(Theory(map(inert, theory.statements))) as session:
        chosen = Raw(case_text(case, dict.fromkeys(theory.cases)))
        program = session.service("export", Term("program", chosen))
    paragraphs = groupby((clause.args for clause in program), lambda parts: indicator(parts[0]))
    return "\n".join("".join(_text(*c) + "\n" for c in clauses) for _, clauses in paragraphs)


def inert(statement: Value) -> Value:
    """Exporting runs nothing: a directive that is not a declaration is only passed on."""
    match statement:
        case Declaration("directive", goal, source):
            return Declaration("directive", Term("$export", goal), source)
    return statement


def _text(head: Value, body: Value, names: list[Term]) -> str:
    """A variable in a script without letter case gets a V in front."""
    pairs = (pair.args for pair in names)
    cased = [Term("=", name if is_variable_name(name) else "V" + name, v) for name, v in pairs]
    head, body = named([head, body], cased)
    if head == ":-":
        return f":- {term_text(body, 1199)}."
    return clause_text(head, body, words=False)
