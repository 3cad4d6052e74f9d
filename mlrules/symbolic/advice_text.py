"""Advice as a clause, read from the rule language or from the sentences of `@say` templates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from mlrules.language.errors import Error, InputError, LimitError, ParseError, Source
from mlrules.language.parser import parse, parse_goal
from mlrules.language.statements import Clause, expand
from mlrules.language.terms import Term, Value, Var, chain, is_term, substitute, subterms
from mlrules.language.theory import Theory

SOURCE = Source("<advice>", 1)

_LONGEST_PROSE = 2000
_MOST_TRIED = 100_000  # characters, over all the ways to part a text into sentences
_CALL = re.compile(r"\w[(（]")
_FORMULA = re.compile(r"\w[(（]|[<>=≤≥≠]|\bis\b.*[-+*/×÷]")
_SLOT = re.compile(r"\{\??(\w+)\}")
_LETTER = r"[^\W不没非未]"  # a name must not swallow the negation beside it
_SPACED = r"(?:(?![\u2e80-\U0003ffff])\w)"  # a letter of a script that puts spaces between words
_VALUE = (
    rf"""(\d{{4}}-\d\d-\d\d|-?\d+(?:\.\d+)?|"[^"]*"|'[^']*'|[?？]{_LETTER}+?"""
    rf"|{_SPACED}+?|(?:(?!{_SPACED}){_LETTER})+?\d*)"
)
_IF_FIRST = re.compile(r"(?:if\s|如果|若)\s*(.*)", re.I)
_THEN = re.compile(r"[,，]?\s*(?:\bthen\b|那么|则)[,，]?", re.I)
_COMMA = re.compile(r"[,，]")
_IF = re.compile(r"[,，]?\s*(?:\bif\b|如果)", re.I)
_JOINT = re.compile(r"(?:[,，]\s*)?(?:\band\b|并且|而且|且|(\bor\b|或者|或))|[,，]|$", re.I)
_NOT = re.compile(r"\bnot\s+|并非|不是|不", re.I)


def read_advice(text: str, theory: Theory) -> Clause:
    """The clause that `text` states. The head of a prohibition is a negation."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"expected advice as text, not {text!r}", "write a rule: p(X) if q(X).")
    templates = [each.args for each in theory.declared("say")]
    if templates and not _CALL.search(text):
        clause = _from_sentences(text, _Reader(templates))
    else:
        clause = _from_language(text, _Reader(templates))
    if "!" in subterms(clause.body):
        raise InputError("advice cannot have a cut", "state the exception with not", SOURCE)
    return replace(clause, source=SOURCE)


def _from_language(text: str, reader: "_Reader") -> Clause:
    denial = re.match(r"\s*(?:not\b|\\\+)", text)
    rule = text[denial.end() if denial else 0 :].rstrip()
    try:
        statements = list(
            expand(parse(rule if rule.endswith((".", "。")) else rule + "\n.").statements)
        )
    except ParseError:
        may_be_prose = reader.has_templates and len(text) <= _LONGEST_PROSE
        if may_be_prose and (clause := reader.clause(_bare(text))):
            return clause
        raise
    match statements:
        case [Clause(head, body)] if reader.has_templates and _has_prose([head, body]):
            return _from_sentences(text, reader)
        case [Clause(seal=None) as clause]:
            return replace(clause, head=Term("\\+", clause.head)) if denial else clause
    raise InputError("advice is one rule or one prohibition", "give each by itself", SOURCE)


def _from_sentences(text: str, reader: "_Reader") -> Clause:
    if len(text) > _LONGEST_PROSE:
        message = f"advice in sentences has at most {_LONGEST_PROSE:,} characters"
        raise LimitError(message, "give it in parts, or write it as a rule", SOURCE)
    clause = reader.clause(_bare(text))
    if clause is None:
        raise reader.error()
    names = [each.name for each in subterms([clause.head, clause.body]) if isinstance(each, Var)]
    for name in names:
        if names.count(name) == 1 and name.istitle() and name.isalpha() and len(name) > 1:
            hint = f'write a constant as {name.lower()} or "{name}", and any value as _'
            raise InputError(f"{name} would be a variable that is used only once", hint, SOURCE)
    return clause


def _bare(text: str) -> str:
    return " ".join(text.split()).rstrip(".。 ")


class _Reader:
    """A template may itself hold `if` or `and`, so each place where one stands is only tried."""

    def __init__(self, templates: list[tuple[Value, ...]]) -> None:
        self._templates = [(goal, text, _pattern(text)) for goal, text in templates]
        self._unknown: list[str] = []
        self._tried = 0
        self.has_templates = bool(templates)

    def clause(self, text: str) -> Clause | None:
        for conclusion, conditions in _halves(text):
            if (head := self._claim(conclusion)) and (body := self._body(conditions)):
                return Clause(head, body)
        return Clause(head) if (head := self._claim(text)) else None

    def error(self) -> Error:
        """Names the first stretch of text that was not understood."""
        unknown = self._unknown[0]
        known = {_SLOT.sub(r"\1", text).casefold(): text for _, text, _ in self._templates}
        [nearest] = get_close_matches(unknown.casefold(), known, n=1, cutoff=0)
        hint = f'the nearest is "{known[nearest]}"; add a sentence with @say'
        return InputError(f'the theory has no sentence "{unknown}"', hint, SOURCE)

    def _body(self, text: str) -> Value | None:
        choices: list[list[Value]] = [[]]
        start, understood = 0, len(self._unknown)
        for joint in _JOINT.finditer(text):
            if goal := self._claim(text[start : joint.start()]):
                choices[-1].append(goal)
                if not joint[0]:
                    return chain(map(chain, choices), ";")
                choices += [[]] if joint[1] else []
                start = joint.end()
                del self._unknown[understood:]
        return None

    def _claim(self, text: str) -> Value | None:
        text = text.strip()
        if goal := self._goal(text):
            return goal
        for word in _NOT.finditer(text):
            if goal := self._goal((text[: word.start()] + text[word.end() :]).strip()):
                return goal.args[0] if is_term(goal, "\\+", 1) else Term("\\+", goal)
        self._unknown.append(text)
        return None

    def _goal(self, text: str) -> Value | None:
        self._tried += len(text)
        if self._tried > _MOST_TRIED:
            return None
        for goal, template, pattern in self._templates:
            found = pattern.fullmatch(text)
            if found and (filled := _filled(goal, _SLOT.findall(template), found.groups())):
                return Term("\\+", *filled.args) if is_term(filled, "not", 1) else filled
        try:
            formula = parse_goal(text) if _FORMULA.search(text) else None
        except ParseError:
            return None
        return None if is_term(formula, ":-", 2) or _has_prose(formula) else formula


def _has_prose(term: Value) -> bool:
    """`X is loyal` is a sentence, though it parses as arithmetic."""
    computed = (each.args[1] for each in subterms(term) if is_term(each, "is", 2))
    return any(isinstance(each, str) and each not in ("pi", "e", "inf") for each in computed)


def _halves(text: str) -> Iterator[tuple[str, str]]:
    """The ways to part `text` into a conclusion and its conditions."""
    if opening := _IF_FIRST.fullmatch(text):
        rest = opening[1]
        marks = list(_THEN.finditer(rest)) or list(_COMMA.finditer(rest))[::-1]
        yield from ((rest[mark.end() :], rest[: mark.start()]) for mark in marks)
    else:
        yield from ((text[: mark.start()], text[mark.end() :]) for mark in _IF.finditer(text))


def _pattern(template: str) -> re.Pattern[str]:
    """Beside a slot, a space is needed only if the template has one."""
    parts = _SLOT.split(_bare(template))[::2]
    return re.compile(f" ?{_VALUE} ?".join(map(re.escape, parts)), re.I)


def _filled(goal: Value, slots: list[str], words: tuple[str, ...]) -> Value | None:
    values: dict[str, Value] = {}
    for slot, value in zip(slots, map(_value, words), strict=True):
        if values.setdefault(slot, value) != value:
            return None
    return substitute(goal, lambda variable: values.get(variable.name, Var("_")))


def _value(word: str) -> Value:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return Term("date", *map(int, word.split("-")))
    try:
        return parse_goal(f"value({word.upper() if word in ('x', 'y', 'z') else word})").args[0]
    except ParseError:
        return word
