"""What each rule of grammars/rules.lark builds. Lark calls these as it reduces."""

import builtins
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from lark import Token, Transformer, v_args

from mlrules.language import declarations, textbook, tokens
from mlrules.language.errors import Error, Source
from mlrules.language.operators import Item, Operand, first_token, resolve, split
from mlrules.language.statements import Case, Clause, Declaration, Facts, Statement
from mlrules.language.syntax import AGGREGATES
from mlrules.language.terms import Term, Value, Var, chain, is_variable_name, operands
from mlrules.language.tokens import Slip

current_file: ContextVar[str] = ContextVar("current_file")

Items = list[Item]
Statements = list[Statement]


class Sentence(Clause):
    """A clause in textbook notation, whose arithmetic is settled once the whole text is read."""


def _source(token: Token) -> Source:
    return Source(current_file.get(), token.line or 1)


def _joined(parts: tuple[Token | Statements, ...]) -> Statements:
    statements: Statements = []
    for part in parts:
        if isinstance(part, Token):
            text = tokens.replace_outside_quotes(str(part), {"。": ". "})
            statements.append(Facts(text, _source(part)))
        else:
            statements += part
    return statements


def _arguments(items: Items | None) -> list[Value]:
    return [resolve(run) for run in split(items, "COMMA")] if items else []


def _file_after_from(items: Items, hint: str) -> str:
    match items:
        case []:
            return ""
        case ["from", Token(type="TEXT" | "QUOTED") as text] if file := tokens.unquote(text):
            return file
    message = "only `from` and the name of a file, in quotes, can follow the columns"
    raise Slip(first_token(items[0]), message, hint)


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    """A statement rule returns a list, because `@target a/1, b/1.` makes two statements."""

    def theory(self, *parts: Token | Statements) -> Statements:
        return _joined(parts)

    def query(self, items: Items) -> Value:
        return resolve(items)

    def clause(self, items: Items) -> Statements:
        return [declarations.statement(resolve(items), _source(first_token(items[0])))]

    def labelled(
        self, keyword: Token, name: Token | None, text: Token | None, clauses: Statements
    ) -> Statements:
        [clause], quoted = clauses, text and tokens.unquote(text)
        if not isinstance(clause, Clause):
            raise Slip(keyword, f"{keyword} must be followed by a clause")
        if keyword == "@learned":
            return [replace(clause, seal=quoted or "")]
        return [replace(clause, name=name and str(name), citation=quoted)]

    def declaration(self, keyword: Token, items: Items) -> Statements:
        return [*declarations.declare(keyword[1:], resolve(items), _source(keyword))]

    def target(self, keyword: Token, items: Items) -> Statements:
        targets = [
            Term("all", resolve(run[1:])) if run[0] == "all" and len(run) > 3 else resolve(run)
            for run in split(items, "COMMA")
        ]
        return [*declarations.declare("target", chain(targets), _source(keyword))]

    def say(self, keyword: Token, goal: Item, text: Token) -> Statements:
        template = Term("-", resolve([goal]), tokens.unquote(text))
        return [*declarations.declare("say", template, _source(keyword))]

    def imported(self, keyword: Token, items: Items) -> Statements:
        hint = f"write it as @import {declarations.FORMS['import'].sample}."
        match items:
            case [Operand(value=Term(args=(_, *_)) as relation), *rest]:
                term = Term("-", relation, _file_after_from(rest, hint))
                return [*declarations.declare("import", term, _source(keyword))]
        raise Slip(first_token(items[0]), "@import needs a name with its columns", hint)

    def case(self, keyword: Token, name: Token, *parts: Token | Statements) -> Statements:
        statements = _joined(parts)
        for statement in statements:
            match statement:
                case (
                    Facts() | Clause(body="true") | Declaration("positive" | "negative" | "expect")
                ):
                    continue
            hint = "a case holds facts and examples; move this out of it"
            raise Error(f"this cannot stand in the case {name}", hint, statement.source)
        label = str(name) if name.type == "LABEL" else tokens.unquote(name)
        return [Case(label, tuple(statements), _source(keyword))]

    def term(self, *items: Item) -> Items:
        return [*items]

    def compound(self, functor: Token, items: Items | None) -> Operand:
        name = functor[:-1]
        if name[0] in "'‘":
            name = tokens.unquote(functor, name)
        elif is_variable_name(name):
            hint = "start a predicate's name in lower case, or use @textbook { ... }"
            raise Slip(functor, f"{name} is a variable, so it cannot take arguments", hint)
        is_aggregate = name in AGGREGATES and items and "for" in split(items, "COMMA")[0][1:-1]
        args = [resolve(items)] if items and is_aggregate else _arguments(items)
        if name == "[|]" and len(args) == 2 and isinstance(args[1], builtins.list):
            return Operand(functor, [args[0], *args[1]])
        return Operand(functor, Term(name, *args), items)

    def group(self, bracket: Token, items: Items) -> Operand:
        return Operand(bracket, resolve(items))

    def braces(self, bracket: Token, items: Items | None) -> Operand:
        return Operand(bracket, Term("{}", resolve(items)) if items else "{}")

    def list(self, bracket: Token, items: Items | None) -> Operand:
        front, *rest = split(items or [], "BAR")
        if len(rest) > 1 or (rest and len(split(rest[0], "COMMA")) > 1):
            raise Slip(bracket, "only one term can follow the `|` of a list")
        members, tail = _arguments(front), resolve(rest[0]) if rest else []
        if isinstance(tail, builtins.list):
            return Operand(bracket, members + tail)
        return Operand(bracket, chain([*members, tail], "[|]"))

    # Textbook notation. Its formulas are operands too, which keeps the place of each.

    def textbook(self, *parts: Statements) -> Statements:
        return _joined(parts)

    def implication(self, body: Operand, _: Token, head: Operand) -> Statements:
        return _sentence(head.value, body.value, body.token)

    def implied(self, head: Operand, _: Token, body: Operand) -> Statements:
        return _sentence(head.value, body.value, head.token)

    def assertion(self, facts: Operand) -> Statements:
        return [s for fact in operands(facts.value) for s in _sentence(fact, "true", facts.token)]

    def example(self, keyword: Token, goal: Operand) -> Statements:
        return self.declaration(keyword, [goal])

    def disjunction(self, left: Operand, right: Operand) -> Operand:
        return Operand(left.token, Term(";", left.value, right.value))

    def conjunction(self, left: Operand, right: Operand) -> Operand:
        return Operand(left.token, Term(",", left.value, right.value))

    def negated(self, negated: Operand) -> Operand:
        return Operand(negated.token, Term("\\+", negated.value))

    def comparison(self, left: Item, operator: Token, right: Item) -> Operand:
        return Operand(operator, Term(str(operator), _argument(left), _argument(right)))

    def relation(self, word: Token, *args: Item) -> Operand:
        if args:
            return Operand(word, Term(textbook.name(word[:-1]), *map(_argument, args)))
        return Operand(word, textbook.word(word))


def _argument(item: Item) -> Value:
    if isinstance(item, Token) and item.type == "SIGNED":
        return tokens.number(item)
    if isinstance(item, Token) and item.type == "MARKED":
        return Var(item[1:])
    return resolve([item])


def _sentence(head: Value, body: Value, start: Token) -> Statements:
    clause = declarations.statement(Term(":-", head, body), _source(start))
    return [Sentence(head, body, source=clause.source)]
