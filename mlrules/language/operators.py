"""Operator precedence: from a flat run of operands and operators to one term."""

from itertools import pairwise
from typing import NamedTuple

from lark import Token

from mlrules.language import tokens
from mlrules.language.syntax import INFIX, PREFIX, RULES_INFIX, RULES_PREFIX, Operator
from mlrules.language.terms import Term, Value, Var, is_variable_name
from mlrules.language.tokens import Slip

_OTHER_LANGUAGES = {
    "!": "write X \\= Y for different terms, or X =\\= Y for different numbers",
    "&": "join conditions with `and` or a comma",
    "&&": "join conditions with `and` or a comma",
    "<>": "write X \\= Y for different terms, or X =\\= Y for different numbers",
    "<-": "write a rule as: head if conditions.",
    ".": "a full stop needs a space or a new line after it",
    "//": "a comment starts with %",
    "如果": "write `if`; the keywords are if, and, or, not, then and else",
    "#": "a comment starts with %",
    "@": "is a full stop missing before this declaration?",
    **dict.fromkeys("∧∨¬→←", "logic symbols belong inside @textbook { ... }"),
    **dict.fromkeys(["IF", "AND", "OR", "NOT", "THEN", "ELSE"], "keywords are in lower case"),
}


class Operand(NamedTuple):
    """A bracketed term. `inside` is the run in a compound's brackets, which `1-(2+3)` needs."""

    token: Token
    value: Value
    inside: "list[Item] | None" = None


Item = Token | Operand


def first_token(item: Item) -> Token:
    return item.token if isinstance(item, Operand) else item


def resolve(items: list[Item]) -> Value:
    """The term that `items` spell: as SWI-Prolog reads them if it can, else with our words."""
    if len(items) == 1:
        return _value(items[0])
    try:
        return _Shunter(INFIX, PREFIX).read(items)
    except Slip:
        return _Shunter(RULES_INFIX, RULES_PREFIX).read(items)


def split(items: list[Item], separator: str) -> list[list[Item]]:
    """The runs between the tokens of type `separator`."""
    runs: list[list[Item]] = [[]]
    for item in items:
        if isinstance(item, Token) and item.type == separator:
            if not runs[-1] or item is items[-1]:
                raise Slip(item, f"this `{item}` has nothing on one side", "remove it")
            runs.append([])
        else:
            runs[-1].append(item)
    return runs


def _value(item: Item) -> Value:
    if isinstance(item, Operand):
        return item.value
    match item.type:
        case "NAME":
            return Var(str(item)) if is_variable_name(item) else str(item)
        case "VARIABLE":
            return Var(item[1:])
        case "NUMBER":
            return tokens.number(item)
        case "QUOTED" | "TEXT":
            return tokens.unquote(item)
        case "CODES":
            return [ord(character) for character in tokens.unquote(item)]
        case "DATE":
            parts = [str(int(part)) for part in item.replace("/", "-").split("-")]
            date = f"date({', '.join(parts) if len(parts[0]) == 4 else 'Year, Month, Day'})"
            hint = f"write a date as {date}; for arithmetic, put spaces around the operators"
            raise Slip(item, f"{item} is arithmetic, not a date", hint)
        case "COMMA" | "BAR":
            raise Slip(item, f"a term is missing before this `{item}`")
    return str(item)


class _Shunter:
    """Dijkstra's shunting yard, with Prolog's rules for operators that stand as atoms."""

    def __init__(self, infix: dict[str, Operator], prefix: dict[str, Operator]) -> None:
        self.infix, self.prefix = infix, prefix
        self.operands: list[tuple[Value, int]] = []
        self.operators: list[tuple[Operator, int, Token]] = []

    def read(self, items: list[Item]) -> Value:
        pending = items[::-1]
        while True:
            self._read_operand(pending)
            if not pending:
                self._reduce(1200)
                return self.operands[0][0]
            item = pending.pop()
            token = first_token(item)
            if isinstance(item, Operand) and item.inside and token[:-1] in self.infix:
                pending.append(Operand(token, resolve(item.inside)))
                operator = self.infix[token[:-1]]
            elif isinstance(item, Token) and item in self.infix and pending:
                operator = self.infix[item]
            else:
                raise _out_of_place(items, item, self.infix)
            self._reduce(operator.left)
            self.operators.append((operator, 2, token))

    def _read_operand(self, pending: list[Item]) -> None:
        while True:
            item = pending.pop()
            if _is_sign(item, pending):
                self.operands.append((-_value(pending.pop()), 0))
                return
            if not (
                isinstance(item, Token) and item in self.prefix and self._applies(item, pending)
            ):
                self.operands.append((_value(item), 0))
                return
            self.operators.append((self.prefix[item], 1, item))

    def _applies(self, operator: Token, pending: list[Item]) -> bool:
        """True when an operand follows, so that a prefix operator is not a plain atom."""
        if not pending or _is_separator(following := pending[-1]):
            return False
        if isinstance(following, Operand) or following in self.prefix:
            return True
        if following not in self.infix or len(pending) == 1 or _is_separator(pending[-2]):
            return True
        # SWI-Prolog cannot read `table/1`, for this reason. The rule language can.
        return self.infix is INFIX and self.infix[following].left <= self.prefix[operator].priority

    def _reduce(self, limit: int) -> None:
        while self.operators and self.operators[-1][0].priority <= limit:
            operator, arity, token = self.operators.pop()
            args, priorities = zip(*self.operands[-arity:], strict=True)
            if priorities[-1] > operator.right or (arity == 2 and priorities[0] > operator.left):
                if isinstance(args[-1], Term) and args[-1].name == "=>":
                    raise Slip(token, "a condition here has `=>`", "write >= for at least")
                raise Slip(
                    token,
                    f"it is not clear what this `{token}` applies to",
                    "add parentheses, or join separate conditions with a comma",
                )
            term = Term(operator.functor, *args) if operator.functor else args[0]
            self.operands[-arity:] = [(term, operator.priority)]


def _is_separator(item: Item) -> bool:
    return isinstance(item, Token) and item.type in ("COMMA", "BAR")


def _is_sign(item: Item, pending: list[Item]) -> bool:
    """True when `item` is the minus of a negative number: `-2^2` is 4."""
    if not (isinstance(item, Token) and item == "-" and pending):
        return False
    digits = pending[-1]
    return (
        isinstance(digits, Token) and digits.type == "NUMBER" and digits.start_pos == item.end_pos
    )


def _out_of_place(items: list[Item], item: Item, infix: dict[str, Operator]) -> Slip:
    token = first_token(item)
    before = first_token(next(a for a, b in pairwise(items) if b is item))
    if token in infix:
        return Slip(token, f"a term is missing after this `{token}`")
    if hint := _OTHER_LANGUAGES.get(token):
        return Slip(token, f"`{token}` has no meaning here", hint)
    if hint := _OTHER_LANGUAGES.get(before):
        return Slip(before, f"`{before}` has no meaning here", hint)
    if token.line != before.line:
        hint = "is a comma or a full stop missing at the end of the line above?"
    elif token == "(" and before.type == "NAME":
        hint = f"write {before}( with no space before the bracket"
    elif token.type == before.type == "NAME":
        hint = "add a comma, or put quotes around a name of several words"
    else:
        hint = "add a comma between two conditions, or a full stop between two clauses"
    return Slip(token, f"`{token.rstrip('(') or token}` cannot follow what is before it", hint)
