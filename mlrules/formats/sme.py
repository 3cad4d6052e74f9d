"""The files of the Structure-Mapping Engine: descriptions (.dgr), vocabularies (.vcb)."""

import re
import struct
from collections.abc import Iterator
from fractions import Fraction
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from mlrules.language.errors import Error, LimitError, Source, suggest
from mlrules.language.files import read_text
from mlrules.language.statements import Case, Clause, Declaration, Statement
from mlrules.language.terms import Term, Value, subterms

_MAX_DEPTH = 200
_MAX_GROWTH = 1_000_000  # parts that the names in one file may add to it, once written out
_TOKEN = re.compile(r'#\||;.*|[()]|"(?:[^"\\]|\\[\s\S])*"|(?:[^\s()";|\x1a]|\|[^|\n]*\|)+|["|]')
_COMMENT_MARK = re.compile(r"#\||\|#")
_RATIONAL = re.compile(r"[-+]?\d+(/\d+|\.)?", re.ASCII)
_FLOAT = re.compile(r"([-+]?(?:\d*\.\d+|\d+\.?(?=[esfdl])))(?:([esfdl])([-+]?\d+))?", re.ASCII)
_IGNORED = ("in-package", "defentity", "defsmetype")
_DEFINERS = ("defdescription", "defpredicate", "defubiquitous-predicate")
_SECTIONS = ("entities", "expressions", "documentation", "notes", "probabilities")
_TYPES = ("relation", "attribute", "function", "logical", "taxonomy", "set")


class _Text(str):
    """A Lisp string, which is never a keyword or the name of an expression."""


class _Form(list[Value]):
    """A Lisp list."""

    source: Source


def read_sme(text: str, path: Path) -> list[Statement]:
    """Descriptions come with what the only vocabulary in their folder says of their predicates."""
    declarations, cases = _definitions(text, str(path))
    if path.suffix.lower() == ".dgr":
        if not cases:
            raise Error(f"{path} has no description", "write (defdescription name (p a b) ...)")
        declarations = _neighbouring(path, cases) + declarations
    return [*sorted(dict.fromkeys(declarations), key=lambda each: each.kind), *cases]


def _neighbouring(path: Path, cases: list[Case]) -> list[Declaration]:
    found = [file for file in path.parent.glob("[!.]*.[vV][cC][bB]") if file.is_file()]
    if len(found) != 1:
        return []
    facts = [each.head for case in cases for each in case.statements if isinstance(each, Clause)]
    used = {part.name for part in subterms(facts) if isinstance(part, Term)}
    declarations, _ = _definitions(read_text(found[0]), str(found[0]))
    return [each for each in declarations if each.term in used]


def _definitions(text: str, file: str) -> tuple[list[Declaration], list[Case]]:
    """As in Lisp, a description that is defined again is replaced."""
    declarations: list[Declaration] = []
    cases: dict[str, Case] = {}
    expander = _Expander()
    if not (forms := list(_forms(text, file))):
        raise Error(f"{file} has no definitions", "was it saved in full?")
    for form in forms:
        definer = _name(form, 0).rpartition(":")[2]
        if definer == "defdescription":
            case = Case(_name(form, 1), expander.facts(_expressions(form)), form.source)
            cases[case.name] = case
        elif definer == "defpredicate":
            declarations += [Declaration(k, _name(form, 1), form.source) for k in _qualities(form)]
        elif definer == "defubiquitous-predicate":
            declarations.append(Declaration("ubiquitous", _name(form, 1), form.source))
        elif definer not in _IGNORED:
            hint = suggest(definer, _DEFINERS) or "is there a `)` too many before it?"
            raise Error(f"{definer:.80} does not begin a definition", hint, form.source)
    return declarations, list(cases.values())


def _name(form: _Form, place: int) -> str:
    if len(form) <= place or isinstance(form[place], list):
        raise Error("a name is missing in this list", source=form.source)
    return str(form[place])


def _qualities(form: _Form) -> Iterator[str]:
    if len(form) < 4 or len(form) % 2 or not (form[2] == "nil" or isinstance(form[2], list)):
        hint = "write (defpredicate name (entity entity) relation :commutative? t)"
        raise Error(f"the definition of {_name(form, 1)} is incomplete", hint, form.source)
    if (kind := _name(form, 3).lstrip(":")) not in _TYPES:
        raise Error(f"{kind:.80} is not a type of predicate", suggest(kind, _TYPES), form.source)
    flags = [key for key, value in zip(form[4::2], form[5::2], strict=True) if value != "nil"]
    if kind == "function":
        yield "function"
    elif kind == "attribute" or len(form[2]) == 1 or ":n-ary?" in flags:
        yield "attribute"
    if kind == "set" or ":commutative?" in flags or ":set?" in flags:
        yield "commutative"


def _expressions(description: _Form) -> list[_Form]:
    found: list[Value] = []
    items = iter(description[2:])
    for item in items:
        if type(item) is str and (section := item.lstrip(":")) in _SECTIONS:
            if (value := next(items, None)) is None:
                raise Error(f"nothing follows {item}", source=description.source)
            if section == "expressions" and value != "nil":
                found += value if isinstance(value, list) else [value]
        elif not isinstance(item, _Text):
            found.append(item)
    for item in found:
        if not isinstance(item, list):
            hint = suggest(str(item), _SECTIONS) or "write each as (p a b) or ((p a b) :name n)"
            message = f"{item!s:.80} is not an expression, in {description[1]}"
            raise Error(message, hint, description.source)
    return found


class _Expanded(NamedTuple):
    term: Value
    size: int
    depth: int


class _Expander:
    """Writes named expressions out. As in SME, a name means the last that it is given to."""

    def __init__(self) -> None:
        self._growth = 0
        self._named: dict[str, _Form] = {}
        self._done: dict[str, _Expanded] = {}

    def facts(self, entries: list[_Form]) -> tuple[Clause, ...]:
        """An expression whose name is used in another is a part of that, and not a fact."""
        self._named, self._done = {}, {}
        forms = [self._unnamed(entry) for entry in entries]
        terms = [(form, self._expanded(form, ()).term) for form in forms]
        inner = {id(self._named[name]) for name in self._done}
        return tuple(Clause(t, source=form.source) for form, t in terms if id(form) not in inner)

    def _unnamed(self, entry: _Form) -> _Form:
        match entry:
            case [_Form() as form]:
                return form
            case [_Form() as form, ":name", str(name)]:
                self._named[name] = form
                return form
            case [_Form(), *_]:
                raise Error("this is not an expression", "write ((p a b) :name n)", entry.source)
        return entry

    def _expanded(self, form: _Form, within: tuple[_Form, ...]) -> _Expanded:
        if ":name" in form:
            raise Error(":name is misplaced", "write ((p a b) :name n)", form.source)
        _check_depth(len(within), form.source)
        name, within = _name(form, 0), (*within, form)
        parts = [self._part(item, within) for item in form[1:]]
        depth = 1 + max((part.depth for part in parts), default=0)
        _check_depth(depth, form.source)
        term = Term(name, *(part.term for part in parts)) if parts or within[1:] else name
        return _Expanded(term, 1 + sum(part.size for part in parts), depth)

    def _part(self, item: Value, within: tuple[_Form, ...]) -> _Expanded:
        if isinstance(item, _Form):
            return self._expanded(item, within)
        if type(item) is not str or item not in self._named:
            return _Expanded(str(item) if isinstance(item, str) else item, 1, 0)
        if item not in self._done:
            if any(self._named[item] is form for form in within):
                raise Error(f"{item} is part of itself", "rename it", within[-1].source)
            self._done[item] = self._expanded(self._named[item], within)
        self._growth += self._done[item].size - 1
        if self._growth > _MAX_GROWTH:
            message = f"written out, the named expressions have over {_MAX_GROWTH:,} parts"
            raise LimitError(message, source=within[-1].source)
        return self._done[item]


def _check_depth(depth: int, source: Source) -> None:
    if depth >= _MAX_DEPTH:
        raise LimitError(f"an expression is nested over {_MAX_DEPTH} deep", source=source)


def _forms(text: str, file: str) -> Iterator[_Form]:
    unclosed: list[_Form] = []
    for token, source in _tokens(re.sub(r"\r\n?", "\n", text), file):
        if token == "(":
            _check_depth(len(unclosed) - 3, source)
            unclosed.append(_Form())
            unclosed[-1].source = source
        elif not unclosed:
            hint = "is there a `)` too many? A comment starts with `;`"
            raise Error(f"`{token:.80}` is outside any definition", hint, source)
        elif token != ")":
            unclosed[-1].append(_atom(token, source))
        elif len(unclosed) > 1:
            unclosed[-2].append(unclosed.pop())
        else:
            yield unclosed.pop()
    if unclosed:
        raise Error("this `(` is never closed", "add a `)`", unclosed[-1].source)


def _tokens(text: str, file: str) -> Iterator[tuple[str, Source]]:
    line, counted, position = 1, 0, 0
    while found := _TOKEN.search(text, position):
        line += text.count("\n", counted, found.start())
        (counted, position), token, source = found.span(), found[0], Source(file, line)
        if token == "#|":
            position = _comment_end(text, position, source)
        elif token in '"|':
            raise Error(f"this `{token}` is never closed", source=source)
        elif token[0] != ";":
            yield token, source


def _comment_end(text: str, position: int, source: Source) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, position):
        if (depth := depth + (1 if mark[0] == "#|" else -1)) == 0:
            return mark.end()
    raise Error("this comment is never closed", "end it with |#", source)


def _atom(token: str, source: Source) -> Value:
    if token[0] == '"':
        return _Text(re.sub(r"\\([\s\S])", r"\1", token[1:-1]))
    word = token.lower()
    try:
        if _RATIONAL.fullmatch(word):
            number = Fraction(word.rstrip("."))
            return number.numerator if number.denominator == 1 else number
        if found := _FLOAT.fullmatch(word):
            return _float(float(f"{found[1]}e{found[3] or 0}"), found[2] in ("d", "l"))
    except (ArithmeticError, ValueError):
        raise Error(f"{token:.80} is out of range as a number", source=source) from None
    return word.replace("|", "")


def _float(number: float, is_double: bool) -> float:
    """A single float is given by the fewest digits that tell it from others, as Lisp prints it."""
    if not isfinite(number):
        raise OverflowError
    if is_double:
        return number
    bits = struct.pack("<f", number)
    (single,) = struct.unpack("<f", bits)
    shorter = (float(f"{single:.{digits}e}") for digits in range(9))
    return next(each for each in shorter if struct.pack("<f", each) == bits)
