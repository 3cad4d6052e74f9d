"""ARFF and C4.5, the formats of machine learning's data sets, which declare their columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from mlrules.language.errors import InputError
from mlrules.language.needs import Need
from mlrules.tables.raw import Request, Source, check_width
from mlrules.tables.rows import Row, spool
from mlrules.tables.text import lines, plain_text

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(
    rf"""\s*((?:\d+\s+)?(?:{_QUOTED})|(?!\s*['"])[^,\t%]*)(?:\s*(,)|\s*(?:%.*|$)|( *\t))"""
)
_SPECIAL = re.compile(r"""['"%\t{]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

Attributes = list[tuple[str, Need]]


def _declared(name: str, attributes: Attributes, rows: Iterable[Row], request: Request) -> Source:
    def checked(row: Row) -> Row:
        size, width = len(row.cells), len(attributes)
        fault = None if size == width else f"the row has {size} values, but {width} are declared"
        return Row(row.line, row.cells[:width], fault)

    check_width(name, len(attributes))
    headers = [header for header, _ in attributes]
    source = spool(name, headers, map(checked, rows), request, typed=False)
    columns = [replace(c, need=n) for c, (_, n) in zip(source.columns, attributes, strict=True)]
    return replace(source, columns=columns, decimal=".")


def _unquoted(token: str) -> str:
    if token.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return "" if token == "?" else token


def _tokens(text: str, place: str) -> Iterator[str]:
    start = 0
    while found := _VALUE.match(text, start):
        yield found[1].strip()
        if not (found[2] or found[3]):
            return
        start = found.end()
    raise InputError(f"{place}: a quote is not closed where its value ends")


def _attribute(text: str, place: str) -> tuple[str, Need]:
    found = _ATTRIBUTE.fullmatch(text)
    kind = found[2].lower() if found else ""
    if found and kind.startswith("{") and "}" in kind:
        members = _tokens(found[2][1 : found[2].rindex("}")].strip(), place)
        return _unquoted(found[1]), Need(keywords=tuple(filter(None, map(_unquoted, members))))
    if found and kind.startswith(("numeric", "real", "integer")):
        return _unquoted(found[1]), Need("number")
    if found and kind.startswith(("string", "date")):
        return _unquoted(found[1]), Need("text" if kind.startswith("string") else "any")
    hint = "an attribute is numeric, string, date, or a {list}"
    raise InputError(f"{place}: cannot read {text!r:.80}", hint)


def _arff_cells(text: str, attributes: Attributes, place: str) -> list[str]:
    if not _SPECIAL.search(text):
        return ["" if cell == "?" else cell for cell in map(str.strip, text.split(","))]
    if not text.startswith("{"):
        return [_unquoted(token) for token in _tokens(text, place)]
    cells = [need.keywords[0] if need.keywords else "0" for _, need in attributes]
    for token in filter(None, _tokens(text[1:].rpartition("}")[0].strip(), place)):
        found = re.fullmatch(r"(\d{1,9})\s+(.+)", token)
        if not found or int(found[1]) >= len(cells):
            raise InputError(f"{place}: {token!r:.80} is not an attribute's index and a value")
        cells[int(found[1])] = _unquoted(found[2])
    return cells


def open_arff(path: Path, name: str, request: Request) -> Source:
    numbered = enumerate(map(str.strip, lines(plain_text(path, name, request.scratch), name)), 1)
    content = ((line, text) for line, text in numbered if text and not text.startswith("%"))
    attributes: Attributes = []
    for line, text in content:
        if text.lower().startswith("@data"):
            break
        if not text.lower().startswith("@relation"):
            attributes.append(_attribute(text, f"{name}, row {line}"))
    else:
        raise InputError(f"{name} has no @data line")
    rows = (Row(n, _arff_cells(text, attributes, f"{name}, row {n}")) for n, text in content)
    return _declared(name, attributes, rows, request)


def _c45_lines(path: Path, request: Request) -> Iterator[tuple[int, str]]:
    """The numbered lines, without comments and final full stops."""
    for line, text in enumerate(lines(plain_text(path, path.name, request.scratch), path.name), 1):
        if text := re.sub(r"(?<!\\)\|.*", "", text).strip():
            yield line, text.removesuffix(".")


def _c45_values(text: str) -> list[str]:
    values = [value.strip() for value in re.split(r"(?<!\\),", text)]
    return [re.sub(r"\\(.)", r"\1", v) if "\\" in v else "" if v == "?" else v for v in values]


def _c45_attributes(path: Path, request: Request) -> Attributes:
    """The classes come first in the names, and last in the data unless they name an attribute."""
    entries: list[list[str]] = [["class", ""]]
    for _, text in _c45_lines(path, request):
        entry = re.split(r"(?<!\\):", text, maxsplit=1)
        if len(entry) == 2:
            entries.append(entry)
        else:
            entries[-1][1] += " " + text
    attributes: Attributes = []
    for header, text in [*entries[1:], entries[0]]:
        values = _c45_values(text)
        is_listed = len(values) > 1 or header == "class"
        kind = Need("number") if values == ["continuous"] else Need()
        attributes.append((header.strip(), Need(keywords=tuple(values)) if is_listed else kind))
    is_named = any((header,) == attributes[-1][1].keywords for header, _ in attributes[:-1])
    return attributes[:-1] if is_named else attributes


def open_c45(path: Path, name: str, request: Request) -> Source:
    stem, _, suffix = path.name.removesuffix(".gz").rpartition(".")

    def beside(suffix: str) -> Path:
        for other in (f"{stem}.{suffix}", f"{stem}.{suffix}.gz"):
            if path.with_name(other).exists():
                return path.with_name(other)
        raise InputError(f"{name} needs {stem}.{suffix} beside it", "C4.5 data comes as a pair")

    names, data = (path, beside("data")) if suffix == "names" else (beside("names"), path)
    rows = (Row(line, _c45_values(text)) for line, text in _c45_lines(data, request))
    return _declared(data.name, _c45_attributes(names, request), rows, request)
