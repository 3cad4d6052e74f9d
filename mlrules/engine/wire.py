"""The host's side of the wire format, which prolog/wire.pl describes."""

import json
import numbers
import re
from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from json.encoder import encode_basestring
from typing import Any

from mlrules.language.errors import InputError, LimitError
from mlrules.language.printer import number_text
from mlrules.language.terms import Term, Value, Var, substitute, unflatten

MAX_DEPTH = 100_000
_JSON_TYPES = {str, int, float, bool}
_read_json = json.JSONDecoder().raw_decode
_NOT_JSON = re.compile(r"\\(?:U(\w{8})|([av])|.)")


class Raw(str):
    """Text that is already in the wire format."""


def encode(term: Value, variables: dict[str, Raw] | None = None) -> Raw:
    """`term` as Prolog text. `variables` collects the text that stands for each named variable."""
    variables = {} if variables is None else variables
    pieces: list[str] = []
    pending, depth = [term], 0
    while pending:
        item = pending.pop()
        if type(item) is Raw:
            depth -= item in ")]"
            pieces.append(item)
        elif isinstance(item, Term | list | tuple):
            is_term = isinstance(item, Term)
            pieces.append(_functor(item.name) if isinstance(item, Term) else "[")
            pending.append(_CLOSE_TERM if is_term else _CLOSE_LIST)
            members = item.args if isinstance(item, Term) else item
            pending += [part for member in reversed(members) for part in (_COMMA, member)][1:]
            if (depth := depth + 1) > MAX_DEPTH:
                raise LimitError(f"a term is nested more than {MAX_DEPTH:,} levels deep")
        elif isinstance(item, Var):
            name = Raw(f"V{len(variables)}")
            pieces.append("_" if item.name == "_" else variables.setdefault(item.name, name))
        elif isinstance(item, str):
            pieces.append(encode_basestring(item))
        elif type(item) in (int, float, Fraction):
            pieces.append(number_text(item))
        else:
            pending.append(_as_term(item))
    return Raw("".join(pieces))


_COMMA, _CLOSE_TERM, _CLOSE_LIST = Raw(","), Raw(")"), Raw("]")


def _functor(name: str) -> str:
    return "'" + encode_basestring(name)[1:-1].replace("'", "\\'") + "'("


def _as_term(value: object) -> Value:
    """The term for a Python value that is not one already."""
    match value:
        case bool():
            return "true" if value else "false"
        case numbers.Integral():
            return int(value)
        case numbers.Real():
            return float(value)
        case Decimal() if value.is_finite() and abs(value.adjusted()) < 10_000:
            if value == value.to_integral_value():
                return int(value)
            return float(value) if Decimal(repr(float(value))) == value else Fraction(value)
        case date() if not isinstance(value, datetime):
            return Term("date", value.year, value.month, value.day)
        case _ if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):
            return plain
    hint = "use text, numbers, booleans, dates, lists or mlrules.Term"
    raise InputError(f"{value!r:.80} has no counterpart in a theory", hint)


def encode_rows(rows: Sequence[Sequence[Value]]) -> Raw:
    """`encode(rows)`, at the speed of `json` where the rows are JSON, which is Prolog too."""
    if _JSON_TYPES.issuperset(map(type, chain.from_iterable(rows))):
        try:
            return Raw(json.dumps(rows, ensure_ascii=False, allow_nan=False, separators=(",", ":")))
        except (ValueError, TypeError):
            pass
    return encode(rows)


def encode_table(rows: Sequence[Sequence[Value]]) -> Raw:
    """`encode_rows` for rows of one length, in which None is a variable. It goes by column."""
    columns = map(_column, zip(*rows, strict=True))
    lines = "],[".join(map(",".join, zip(*columns, strict=True)))
    return Raw(f"[[{lines}]]" if rows else "[]")


def _column(cells: Sequence[Value]) -> list[str]:
    writer = _WRITERS.get
    return [writer(type(cell), encode)(cell) for cell in cells]


_WRITERS: dict[type, Callable[[Any], str]] = {
    str: encode_basestring,
    int: lambda n: repr(n) if -1e18 < n < 1e18 else encode(n),
    float: lambda x: repr(x) if -1e15 < x < 1e15 else encode(x),
    date: lambda day: f"date({day.year},{day.month},{day.day})",
    type(None): lambda _: "_",
}


def request(text: str) -> bytes:
    try:
        return f"{text}.\n".encode()
    except UnicodeEncodeError as error:
        near = text[max(0, error.start - 20) : error.end + 20]
        raise InputError(f"half of a surrogate pair is not text, in {near!a}") from None


def decode(line: bytes) -> list[Value]:
    """The status of a reply, and then its terms."""
    text = line.decode(errors="surrogatepass")
    if "\\" in text:
        text = _NOT_JSON.sub(_json_escape, text)
    items: list[Any] = _read_json(text)[0]
    if text.find("[", 1) < 0:
        return items
    return unflatten([_marker(*item) if type(item) is list else item for item in items])


def _json_escape(found: re.Match[str]) -> str:
    if found[1]:
        return chr(int(found[1], 16))
    return {"a": "\\u0007", "v": "\\u000b"}.get(found[2], found[0])


def _marker(*parts: Any) -> Any:
    match parts:
        case "var", name, 0:
            return Var(name)
        case "float", text, 0:
            return float(text)
        case "ratio", text, 0:
            numerator, denominator = (int(digits, 16) for digits in text.split("/"))
            return numerator if denominator == 1 else Fraction(numerator, denominator)
    return parts


def named(term: Value, names: list[Term]) -> Value:
    """`term` with its variables called as the pairs `Name = Variable` of prolog/names.pl say."""
    spelling = {variable: Var(name) for name, variable in (pair.args for pair in names)}
    return substitute(term, spelling.__getitem__) if spelling else term
