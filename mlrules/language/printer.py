"""Terms and statements as text that reads back as the same thing."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from math import isfinite, isnan
from typing import NamedTuple

from mlrules.language.declarations import FORMS
from mlrules.language.statements import Case, Clause, Declaration, Statement, expand
from mlrules.language.syntax import AGGREGATES, INFIX, PREFIX, RULES_INFIX, RULES_PREFIX
from mlrules.language.terms import Term, Value, Var, indicator, is_term, is_variable_name, operands

WIDTH = 100
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_BARE = re.compile(r"[-+*\\^<>=~:?@#&$][-+*/\\^<>=~:.?@#&$]*|//?|/\\|\[\]|\{\}|[!;]")
_NOT = "\0not"


class _Part(NamedTuple):
    """A term that is still to be written, in a place that allows operators up to `priority`."""

    term: Value
    priority: int
    is_goal: bool = False


def quoted(text: str, quote: str = "'") -> str:
    def escaped(c: str) -> str:
        if c == quote:
            return "\\" + c
        return _ESCAPES.get(c) or (c if c.isprintable() else f"\\x{ord(c):x}\\")

    return quote + "".join(map(escaped, text)) + quote


def atom_text(name: str) -> str:
    is_word = name.isidentifier() and name.replace("_", "").isalnum() and not is_variable_name(name)
    if (is_word and name[0].isalpha()) or (_BARE.fullmatch(name) and name != "[]"):
        return name
    return quoted(name)


def number_text(number: int | float | Fraction) -> str:
    if isinstance(number, int):
        return str(Decimal(number))  # str() alone refuses over 4,300 digits
    if isinstance(number, Fraction):
        return f"{number_text(number.numerator)}r{number_text(number.denominator)}"
    if isfinite(number):
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(float(number)))
    return "1.5NaN" if isnan(number) else "1.0Inf" if number > 0 else "-1.0Inf"


def term_text(term: Value, priority: int = 1200, *, words: bool = False) -> str:
    """`term` in Prolog syntax; with `words`, as a goal with `not`, `or` and `if`."""
    pieces: list[str] = []
    pending: list[str | _Part] = [_Part(term, priority, words)]
    while pending:
        if isinstance(part := pending.pop(), _Part):
            pending += reversed(_layout(*part))
            continue
        if pieces and pieces[-1] == _NOT:  # Prolog reads `not -1` as a subtraction
            pieces[-1] = "\\+ " if part[0] == "-" or part.rstrip("(") in RULES_INFIX else "not "
        pieces.append(part)
    return "".join(pieces)


def _layout(term: Value, priority: int, is_goal: bool) -> list[str | _Part]:
    if isinstance(term, str):
        is_operator = term in RULES_INFIX or term in RULES_PREFIX
        return [f"({atom_text(term)})" if is_operator and priority != 999 else atom_text(term)]
    if isinstance(term, list):
        return ["[", *_separated(term), "]"]
    if isinstance(term, Var):
        return [repr(term)]
    if not isinstance(term, Term):
        return [number_text(term) if isinstance(term, int | float | Fraction) else repr(term)]
    own, parts = (is_goal and _in_words(term)) or _in_symbols(term, is_goal)
    return ["(", *parts, ")"] if own > priority else parts


def _in_words(goal: Term) -> tuple[int, list[str | _Part]] | None:
    match goal:
        case Term("\\+", (negated,)):
            return 900, [_NOT, _Part(negated, 900, True)]
        case Term("at_least", (least, [_, *_] as goals)):
            listed = [part for each in goals for part in (", ", _Part(each, 998, True))][1:]
            return 0, ["at_least(", _Part(least, 999), ", [", *listed, "])"]
        case Term(";", (Term("->", (test, then)), other)):
            is_chain = is_term(other, ";", 2) and is_term(other.args[0], "->", 2)
            test, then = _Part(test, 1000, True), _Part(then, 1000, True)
            return 1100, [
                "if ",
                test,
                " then ",
                then,
                " else ",
                _Part(other, 1000 + 100 * is_chain, True),
            ]
        case Term(";", (left, right)):
            return 1100, [_Part(left, 1099, True), " or ", _Part(right, 1100, True)]
    return None


def _in_symbols(term: Term, is_goal: bool) -> tuple[int, list[str | _Part]]:
    match term:
        case Term("[|]", (_, _)):
            *members, tail = operands(term, "[|]")
            return 0, ["[", *_separated(members), "|", _Part(tail, 999), "]"]
        case Term("{}", (inner,)):
            return 0, ["{", _Part(inner, 1200), "}"]
        case Term("/", (str(name), int(arity))) if name.isidentifier() and arity >= 0:
            return 400, [_Part(name, 0), f"/{number_text(arity)}"]
        case Term(name, (Term("for", (value, each)),)) if name in AGGREGATES:
            return 0, [f"{name}(", _Part(value, 998), " for ", _Part(each, 1000, True), ")"]
        case Term(",", (left, right)):
            return 1000, [_Part(left, 998, is_goal), ", ", _Part(right, 1000, is_goal)]
        case Term(name, (left, right)) if name in INFIX:
            operator, is_goal = INFIX[name], is_goal and name in ("->", "*->")
            left, right = _Part(left, operator.left, is_goal), _Part(right, operator.right, is_goal)
            return operator.priority, [left, f" {name} ", right]
        case Term("\\+", (negated,)):
            return 900, ["\\+ ", _Part(negated, 900)]
        case Term("-" | "+" as sign, (str(word) | Var(word) as operand,)) if word.isidentifier():
            return PREFIX[sign].priority, [sign, _Part(operand, 0)]
    return 0, [atom_text(term.name) + "(", *_separated(term.args), ")"]


def _separated(terms: Iterable[Value]) -> list[str | _Part]:
    return [part for term in terms for part in (", ", _Part(term, 999))][1:]


def clause_text(head: Value, body: Value, *, words: bool = True) -> str:
    """A clause on one line or, if it is too long, with one condition on each line."""
    text = term_text(head, 1199)
    if body == "true":
        return _ended(text)
    text += " if" if words else " :-"
    goals = operands(body)
    conditions = [term_text(g, 998 if len(goals) > 1 else 1199, words=words) for g in goals]
    line = f"{text} {', '.join(conditions)}"
    return _ended(line if len(line) < WIDTH else f"{text}\n    " + ",\n    ".join(conditions))


def _ended(text: str) -> str:
    return text + (" ." if text[-1] in "-+*/\\^<>=~:.?@#&$" else ".")


def statement_text(statement: Clause | Declaration | Case) -> str:
    match statement:
        case Case(name, statements):
            label = name if name.isidentifier() else quoted(name)
            return f"@case {label} {{\n{''.join(_lines(statements, '    '))}}}"
        case Declaration("directive", goal):
            return _ended(f":- {term_text(goal, 1199)}")
        case Declaration(kind):
            return _ended(f"@{kind} {_declared(statement)}")
    clause, label = statement, ""
    if clause.seal is not None:
        label = f"""@learned {quoted(clause.seal, '"')}: """
    elif clause.name or clause.citation:
        citation = clause.citation and quoted(clause.citation, '"')
        label = f"@rule {' '.join(filter(None, (clause.name, citation)))}: "
    text = clause_text(clause.head, clause.body)
    is_long = clause.citation and len(label + text) > WIDTH
    return f"{label[:-1]}\n{text}" if is_long else label + text


def _declared(declaration: Declaration) -> str:
    match declaration.kind, declaration.term:
        case "say", Term(_, (goal, text)):
            return f"""{term_text(goal, 0)} {quoted(text, '"')}"""
        case "import", Term(_, (Term(name, columns), file)):
            headers = (quoted(c, '"') if atom_text(c)[0] == "'" else atom_text(c) for c in columns)
            origin = file and " from " + quoted(file, '"')
            return f"{atom_text(name)}({', '.join(headers)}){origin}"
        case "target", Term("all", (target,)):
            return "all " + _declared(Declaration("target", target))
        case "input", Term(_, (name, Term("..", (low, high)))):
            return f"{term_text(name, 0)}: {term_text(low)}..{term_text(high)}"
        case "input", Term(_, (name, kind)):
            return f"{term_text(name, 0)}: {term_text(kind)}"
        case _, Term("/", (str(name), int(arity))):
            return f"{term_text(name, 0)}/{arity}"
        case _, Term(":-", (goal, condition)):
            return clause_text(goal, condition)[:-1]
    return term_text(declaration.term, 999)


def theory_text(statements: Iterable[Statement]) -> str:
    return "".join(_lines(statements, ""))


def _lines(statements: Iterable[Statement], indent: str) -> Iterator[str]:
    """The text, with like declarations on one line and a blank line where the subject changes."""
    previous = None
    for (subject, joins), group in groupby(expand(statements), _subject):
        if previous not in (None, subject) and not indent:
            yield "\n"
        previous = subject
        texts: Iterable[str] = map(statement_text, group)
        if joins:
            keyword = f"@{joins} "
            texts = _wrapped(keyword, [text[len(keyword) : -1] for text in texts])
        yield from (f"{indent}{text}\n" for text in texts)


def _subject(statement: Clause | Declaration | Case) -> tuple[object, str]:
    """What a statement is about, and the kind of list that it can join, if any."""
    match statement:
        case Declaration(kind, term):
            joins = kind in FORMS and FORMS[kind].is_list and not is_term(term, ":-", 2)
            return "declarations", kind if joins else ""
        case Clause(head):
            return indicator(head), ""
    return statement.name, ""


def _wrapped(keyword: str, members: list[str]) -> list[str]:
    lines = [keyword + members[0]]
    for member in members[1:]:
        if len(lines[-1]) + len(member) + 3 > WIDTH:
            lines.append(keyword + member)
        else:
            lines[-1] += ", " + member
    return [_ended(line) for line in lines]
