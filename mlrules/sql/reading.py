"""A table that cannot be looked at, read as a theory needs it.

Each cell goes by its text, so a column may have any type that spells the right values, and the
0.1 of a DECIMAL or a 4-byte float is the 0.1 of a rule.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from mlrules.language.inputs import Column as Input
from mlrules.language.needs import Need
from mlrules.sql.arithmetic import DIGITS
from mlrules.sql.catalog import Column
from mlrules.sql.expressions import FALSE, Sql, and_, case, is_null, not_, sql
from mlrules.sql.values import Kind, constant, double
from mlrules.tables.keywords import EMPTY_MARKS
from mlrules.tables.sql import identifier

LARGEST = 1e15
_TRUTHS = {"true": ("true", "t", "yes", "y", "1"), "false": ("false", "f", "no", "n", "0")}
_FOLDED = "REPLACE(REPLACE(LOWER({0}), ' ', '_'), '-', '_')"
_TRIMMED_NUMBER = """CASE WHEN REGEXP_MATCHES({0}, '^-?[0-9]+[.][0-9]*0$')
    THEN RTRIM(RTRIM({0}, '0'), '.') ELSE {0} END"""


class Reading(NamedTuple):
    """The `value` is NULL where a cell is empty, and where it `is_bad`."""

    column: Column
    value: Sql
    is_bad: Sql = FALSE


def read(header: str, name: str, need: Need) -> Reading:
    """The cells under `header`, for a column that is called `name` in SQL."""
    cell = _cell(header)
    if need.kind == "any" and not (need.keywords or need.declared):
        return Reading(Column(name, "number"), cell)  # it may be no more than a key to join on
    text = sql("TRIM(CAST({0} AS TEXT))", cell)
    if need.kind in ("text", "any"):
        return _words(name, text, need)
    text = sql("NULLIF(NULLIF(LOWER({0}), ''), 'nan')", text)
    if need.kind == "number":
        return _checked(*_number(name, text, need.declared), text)
    if need.kind == "date":
        return _checked(Column(name, "date"), _date(text), text)
    truths = ((_among(text, words), constant(truth).sql) for truth, words in _TRUTHS.items())
    return _checked(Column(name, "text"), case(truths), text)


def read_key(header: str, name: str, need: Need) -> Reading:
    """A key stays as it is if it can, so that joins on it use the table's indexes."""
    if need.kind == "any":
        return Reading(Column(name, "key"), _cell(header))
    if need.kind == "text":
        return Reading(Column(name, "text"), sql("CAST({0} AS TEXT)", _cell(header)))
    return read(header, name, need)


def _cell(header: str) -> Sql:
    return sql(f"r.{identifier(header)}", is_nullable=True)


def _checked(column: Column, value: Sql, text: Sql) -> Reading:
    return Reading(column, value, and_(is_null(value), sql("({0} IS NOT NULL)", text)))


def _among(value: Sql, members: Iterable[str | float]) -> Sql:
    listed = ", ".join(constant(each).sql.template for each in members)
    return sql("({0} IN ({1}))", value, sql(listed))


def _number(name: str, text: Sql, declared: Input | None) -> tuple[Column, Sql]:
    value = sql("TRY_CAST({0} AS DOUBLE)", text)
    if declared and (members := declared.members):
        places = 0 if all(type(each) is int for each in members) else None
        return Column(name, "number", places), case([(_among(value, members), value)])
    low, high = (declared and declared.bounds) or (-inf, inf)
    low, high = max(low, -LARGEST), min(high, LARGEST)
    is_whole = declared is not None and declared.kind == "integer"
    is_sane = "({0} = FLOOR({0}))" if is_whole else f"({{0}} = 0 OR ABS({{0}}) > 1e-{DIGITS})"
    is_within = sql("({0} BETWEEN {1} AND {2})", value, double(low), double(high))
    column = Column(name, "number", 0 if is_whole else None, bound=max(-low, high))
    return column, case([(and_(is_within, sql(is_sane, value)), value)])


def _date(text: Sql) -> Sql:
    day = sql("TRY_CAST({0} AS DATE)", text)
    is_within = sql("({0} BETWEEN DATE '0001-01-01' AND DATE '9999-12-31')", day)
    is_midnight = sql("(NOT REGEXP_MATCHES({0}, '[ t][0:.]*[1-9]'))", text)
    return case([(and_(is_within, is_midnight), day)])


def _words(name: str, text: Sql, need: Need) -> Reading:
    kind: Kind = "text" if need.kind == "text" else "mixed"
    if kind == "mixed":
        text = sql(_TRIMMED_NUMBER, text)
    members = [str(each) for each in need.declared.members] if need.declared else []
    spellings = _spellings(text, members or need.keywords)
    other = case([(not_(_among(sql("LOWER({0})", text), ["", *EMPTY_MARKS])), text)])
    if members:
        return _checked(Column(name, kind), case(spellings), other)
    return Reading(Column(name, kind), case(spellings, other))


def _spellings(text: Sql, keywords: Sequence[str]) -> list[tuple[Sql, Sql]]:
    """When `text` is which keyword, whatever its letter case and the gaps between its words."""
    folds = {word: word.lower().replace(" ", "_").replace("-", "_") for word in keywords}
    counts, folded = Counter(folds.values()), sql(_FOLDED, text)
    unique = {word: fold for word, fold in folds.items() if counts[fold] == 1}
    plain = [word for word, fold in unique.items() if word == fold]
    exact = [word for word in folds if word not in plain]
    return [
        *([(_among(text, exact), text)] if exact else []),
        *([(_among(folded, plain), folded)] if plain else []),
        *((_among(folded, [unique[w]]), constant(w).sql) for w in exact if w in unique),
    ]
