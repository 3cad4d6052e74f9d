"""As much answer set programming as a bias needs: facts, and the rules that generate more.

An atom is a Python tuple of its name and arguments. A tuple of ASP is an atom with the name "".
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from mlrules.language.errors import Error, ParseError, Source
from mlrules.language.terms import Var

Atom = tuple[Any, ...]
Bindings = dict[Var, Any]

_MOST_ATOMS = 100_000
_MOST_DEPTH = 20
_MOST_STEPS = 2_000_000
_MOST_LITERALS = 100
_TOKEN = re.compile(
    r"""%\*.*?(?:\*%|\Z)|%[^\n]*|"(?:\\.|[^"\\\n])*"|\#?\w[\w']*|:-|\.\.|!=|==|\S""", re.S
)


class Literal(NamedTuple):
    atom: Atom
    holds: bool = True


class Rule(NamedTuple):
    """A constraint has no heads. A statement that is beyond this reader has no body either."""

    heads: list[Atom]
    body: list[Literal] | None
    text: str
    source: Source


class _Stuck(Exception):
    pass


class _Reader:
    """Reads one statement. A pool `a;b` or an interval makes a term several, so each is a list."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens, self.at = tokens, 0

    def take(self, *expected: str) -> str:
        token = self.tokens[self.at]
        self.at += token in expected
        return token if token in expected else ""

    def terms(self, depth: int = 0) -> list[Any]:
        if depth > _MOST_DEPTH:
            raise _Stuck
        if self.take("("):
            return self.compounds("", depth)
        token = self.tokens[self.at]
        if not (token[0].isalnum() or token[0] in '_"') or token == '"':
            raise _Stuck
        self.at += 1
        if token.isdecimal() and len(token) < 19:
            return self.interval(int(token)) if self.take("..") else [int(token)]
        if token == "_" or token.lstrip("_")[:1].isupper():
            return [Var(f"_{self.at}" if token == "_" else token)]
        return self.compounds(token, depth) if self.take("(") else [token.strip('"')]

    def interval(self, low: int) -> list[int]:
        high = self.tokens[self.at]
        if not (high.isdecimal() and len(high) < 5):
            raise _Stuck
        self.at += 1
        return [*range(low, int(high) + 1)]

    def compounds(self, name: str, depth: int) -> list[Any]:
        found: list[Any] = []
        while True:
            arguments, is_open = [], True
            while is_open and self.tokens[self.at] not in (")", ";"):
                arguments.append(self.terms(depth + 1))
                is_open = bool(self.take(","))
            is_bracketed = not (name or is_open) and len(arguments) == 1
            for each in product(*arguments):
                found.append(each[0] if is_bracketed else (name, *each))
                if len(found) > _MOST_ATOMS:
                    raise _Stuck
            if self.take(")"):
                return found
            if not self.take(";"):
                raise _Stuck

    def literal(self) -> Literal:
        holds = not self.take("not")
        left = self.terms()
        if comparison := self.take("=", "==", "!="):
            left = [("=", *pair) for pair in islice(product(left, self.terms()), 2)]
        if len(left) != 1:
            raise _Stuck
        return Literal(_atom(left[0]), holds != (comparison == "!="))

    def body(self) -> list[Literal] | None:
        try:
            literals = [self.literal()]
            while self.take(",", ";"):
                literals.append(self.literal())
        except _Stuck:
            return None
        return literals if self.take(".") and len(literals) <= _MOST_LITERALS else None


def _atom(term: Any) -> Atom:
    if not isinstance(term, str | tuple):
        raise _Stuck
    return term if isinstance(term, tuple) else (term,)


def read_rules(text: str, file: str) -> Iterator[Rule]:
    pending: list[re.Match[str]] = []
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        if token[0][0] != "%":
            pending.append(token)
        elif token[0].startswith("%*") and not token[0].endswith("*%"):
            raise _slip("this comment is never closed with *%", token, file)
        if token[0] == ".":
            line, counted = line + text.count("\n", counted, pending[0].start()), pending[0].start()
            yield _rule(pending, Source(file, line))
            pending = []
    if pending:
        raise _slip("the text ends too early", pending[-1], file)


def _rule(tokens: list[re.Match[str]], source: Source) -> Rule:
    words = [token[0] for token in tokens]
    spaced = (" " * (a.end() < b.start()) + b[0] for a, b in pairwise(tokens))
    text = (words[0] + "".join(spaced)).removesuffix(".")
    head = words[: words.index(":-")] if ":-" in words else words
    if not head or head[0][0] in "#:" or "{" in head:
        return Rule([], None, text, source)
    reader = _Reader(words)
    try:
        heads = [_atom(term) for term in reader.terms()]
        if reader.take(":-"):
            return Rule(heads, reader.body(), text, source)
        if reader.take("."):
            return Rule(heads, [], text, source)
    except _Stuck:
        pass
    if ":-" in words and words[reader.at] in "+-*/|;":  # arithmetic or a disjunction
        return Rule([(words[0],)], None, text, source)
    raise _slip(f"`{words[reader.at]}` cannot stand here", tokens[reader.at], source.file)


def _slip(message: str, token: re.Match[str], file: str) -> ParseError:
    from mlrules.language.parser import parse_error

    hint = "check the brackets, and end each declaration with a full stop"
    return parse_error(message, hint, file, token.string, token.start())


def consequences(rules: list[Rule]) -> tuple[dict[Atom, Rule], list[Rule]]:
    """The atoms that follow, each with the rule that gave it, and the rules that cannot be run.

    Those are the ones beyond this reader, or in a cycle through `not`, and all that rest on them.
    """
    model = _Model()
    waiting = [rule for rule in rules if rule.heads]
    while True:
        open_names = {head[0] for rule in waiting for head in rule.heads}
        ready = [rule for rule in waiting if _is_ready(rule, open_names)]
        if not ready:
            return model.atoms, waiting
        done = set(map(id, ready))
        waiting = [rule for rule in waiting if id(rule) not in done]
        model.rules += ready
        model.saturate()


def _is_ready(rule: Rule, open_names: set[str]) -> bool:
    return rule.body is not None and all(h or atom[0] not in open_names for atom, h in rule.body)


class _Model:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.atoms: dict[Atom, Rule] = {}
        self.by_name: dict[str, list[Atom]] = {}
        self.steps = 0

    def saturate(self) -> None:
        size = -1
        while size < (size := len(self.atoms)):
            for rule in self.rules:
                body = sorted(rule.body or (), key=lambda it: (not it.holds, it.atom[0] == "="))
                for bindings in list(self.solutions(body, {}, rule)):
                    for head in rule.heads:
                        self.add(_ground(head, bindings, rule), rule)

    def add(self, atom: Atom, rule: Rule) -> None:
        if atom not in self.atoms:
            self.atoms[atom] = rule
            self.by_name.setdefault(atom[0], []).append(atom)

    def solutions(self, body: list[Literal], bindings: Bindings, rule: Rule) -> Iterator[Bindings]:
        if not body:
            yield bindings
            return
        (atom, holds), *rest = body
        if atom[0] == "=":
            atom = atom if _is_bound(atom[2], bindings) else ("=", atom[2], atom[1])
            value = _ground(atom[2], bindings, rule)
            candidates: list[Atom] = [("=", value, value)]
        else:
            candidates = self.by_name.get(atom[0], [])
        self.steps += 1 + len(candidates)
        if self.steps > _MOST_STEPS:
            raise Error("this rule generates too much", "list the declarations", rule.source)
        found = [new for each in candidates if _matches(atom, each, new := dict(bindings))]
        for extended in found if holds else [] if found else [bindings]:
            yield from self.solutions(rest, extended, rule)


def _matches(pattern: Any, value: Any, bindings: Bindings) -> bool:
    if isinstance(pattern, Var):
        return bool(bindings.setdefault(pattern, value) == value)
    if isinstance(pattern, tuple) and isinstance(value, tuple) and len(pattern) == len(value):
        return all(_matches(p, v, bindings) for p, v in zip(pattern, value, strict=True))
    return bool(pattern == value)


def _is_bound(term: Any, bindings: Bindings) -> bool:
    if isinstance(term, tuple):
        return all(_is_bound(each, bindings) for each in term)
    return not isinstance(term, Var) or term in bindings


def _ground(term: Any, bindings: Bindings, rule: Rule) -> Any:
    if isinstance(term, tuple):
        return tuple(_ground(each, bindings, rule) for each in term)
    if not isinstance(term, Var):
        return term
    if term not in bindings:
        hint = "start a constant in lower case"
        raise Error(f"nothing gives the variable {term.name} a value", hint, rule.source)
    if len(str(bindings[term])) > 500:
        raise Error("this rule never stops generating", "list the declarations", rule.source)
    return bindings[term]
