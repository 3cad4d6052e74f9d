"""How a column becomes what a theory needs. Whatever its type cannot give at once goes by text."""

import re
from collections.abc import Sequence

from mlrules.language.errors import suggest
from mlrules.language.inputs import Column
from mlrules.language.needs import Need
from mlrules.tables import dates, numbers
from mlrules.tables.keywords import (
    EMPTY_MARKS,
    EMPTY_WORDS,
    FALSE,
    TRUE,
    empty_marks,
    respelled,
    respeller,
    trimmed,
)
from mlrules.tables.mixed import is_date, is_number
from mlrules.tables.raw import RawColumn
from mlrules.tables.reading import FieldKind, Reading
from mlrules.tables.sql import NATIVE, among, literal, matches, number_text, replaced

_INTEGERS = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER"}
_NUMERAL = "^[^0-9]{0,5}[0-9０-９]"  # how any number or date starts


def _double(column: RawColumn) -> str | None:
    """A narrower float or a short decimal goes by its text, so that 0.1 stays 0.1."""
    if column.type == "DOUBLE":
        return column.sql
    is_short = re.fullmatch(r"FLOAT|DECIMAL\((\d|1[0-5]),.*", column.type)
    return f"{column.sql}::VARCHAR::DOUBLE" if is_short else None


def _text(reading: Reading) -> str:
    """The cells as trimmed text, with NULL for a blank or a NaN."""
    column = reading.column
    if double := _double(column):
        return reading.let(f"nullif({number_text(reading.let(double))}, 'nan')")
    if column.type.startswith("DECIMAL"):
        return reading.let(replaced(f"{column.sql}::VARCHAR", r"(\.\d*[1-9])0*$|\.0*$", r"\1"))
    if column.type == "TIMESTAMP WITH TIME ZONE":
        return reading.let(f"timezone('UTC', {column.sql})::VARCHAR")
    return reading.let(
        trimmed(column.sql if column.type == "VARCHAR" else f"({column.sql}::VARCHAR)")
    )


def _quoted(text: str) -> str:
    return f"'''' || left({text}, 80) || ''''"


def _take_number(reading: Reading) -> bool:
    """Take a column of numbers as it is, if it can be."""
    column = reading.column
    if column.type in _INTEGERS:
        reading.become("whole", f"{column.sql}::BIGINT")
        return True
    if column.is_fractional:
        reading.become("number", column.sql)
        return True
    if (double := _double(column)) is None:
        return False
    value = double if column.type == "DOUBLE" else reading.let(double)
    has_infinity, has_nan, is_fractional = reading.survey(
        f"bool_or(isinf({value}))",
        f"bool_or(isnan({value}))",
        f"bool_or(isfinite({value}) AND ({value} <> trunc({value}) OR abs({value}) > 9e15))",
    )
    value = f"CASE WHEN isfinite({value}) THEN {value} END" if has_nan or has_infinity else value
    reading.become(*(("number", value) if is_fractional else ("whole", f"({value})::BIGINT")))
    if has_infinity:
        reading.refuse(f"isinf({double})", "a number", f"{double}::VARCHAR")
    return True


def _take_date(reading: Reading) -> bool:
    """Take a column of dates, or of midnights, as it is, if it can be."""
    cell = reading.column.sql
    if not re.fullmatch(r"DATE|TIMESTAMP(_\w+)?", reading.column.type):
        return False
    is_day = f"{cell} = {cell}::DATE AND {cell}::DATE BETWEEN '0001-01-01' AND '9999-12-31'"
    if reading.survey(f"bool_or(NOT ({is_day}))")[0]:
        return False
    reading.become("date", f"{cell}::DATE")
    return True


def _read_strictly(reading: Reading, kind: str) -> None:
    """A number, a date or a truth value. Any other cell is its row's problem."""
    text = reading.let(respelled(_text(reading), (), EMPTY_MARKS + EMPTY_WORDS))
    remark = "''"
    if kind == "number":
        digits = numbers.plain_digits(reading, text)
        numbers.become_number(reading, text, digits, numbers.exact_double(reading, digits))
        remark = numbers.why_not_number(text, digits)
    elif kind == "date":
        dates.become_date(reading, text)
        remark = dates.why_not_date(text)
    else:
        word = reading.let(replaced(f"lower({text})", r"^([01])[.,]0+$", r"\1"))
        truth = f"""CASE WHEN {among(word, TRUE)} THEN 'true'
            WHEN {among(word, FALSE)} THEN 'false' END"""
        reading.become("text", truth)
    is_bad = f"{text} IS NOT NULL AND {reading.value} IS NULL"
    reading.refuse(is_bad, Column("", kind).wanted, _quoted(text), remark)


def _become_text(reading: Reading, kind: FieldKind, text: str, is_changed: bool) -> None:
    if not is_changed:
        reading.steps.clear()
    reading.become(kind, text if is_changed else f"{reading.column.sql}::VARCHAR")


def _differs(reading: Reading, text: str) -> str:
    return f"bool_or({text} IS DISTINCT FROM {reading.column.sql}::VARCHAR)"


def _is_plain(values: Sequence[str], keywords: tuple[str, ...], as_text: bool) -> bool:
    """Whether texts are words that need no respelling."""
    respell = respeller(keywords)
    return all(
        text.isascii() and respell(text) == text and (as_text or not re.match(_NUMERAL, text))
        for text in values
    )


def _read_freely(reading: Reading, keywords: tuple[str, ...], as_text: bool) -> None:
    """Text, unless its cells turn out to be numbers or dates."""
    if reading.column.values and _is_plain(reading.column.values, keywords, as_text):
        return reading.become("text", f"{reading.column.sql}::VARCHAR")
    text = reading.let(respelled(_text(reading), keywords, empty_marks(keywords)))
    is_changed, has_digit, is_iso, is_dated = reading.survey(
        _differs(reading, text),
        f"bool_or(regexp_matches({text}, '{_NUMERAL}'))",
        f"bool_and({matches(text, dates.ISO)})",
        f"bool_and({matches(text, dates.NUMERIC)})",
    )
    if as_text or not has_digit:
        return _become_text(reading, "text", text, is_changed)
    day = f"try_cast(left({text}, 10) AS DATE)"
    if is_iso and reading.survey(f"count({text}) = count(*) FILTER (year({day}) > 0)")[0]:
        return reading.become("date", day)
    if is_dated and not is_iso:
        return _read_strictly(reading, "date")
    digits = numbers.plain_digits(reading, text)
    is_code = f"{matches(digits, '-?0[0-9].*')} OR {among(text, keywords)}"
    digits = reading.let(f"CASE WHEN NOT ({is_code}) THEN {digits} END")
    double = numbers.exact_double(reading, digits)
    long = f"CASE WHEN {matches(digits, '-?[0-9]+')} THEN try_cast({digits} AS BIGINT) END"
    cells, doubles, longs, has_canonical = reading.survey(
        f"count({text})",
        f"count({double})",
        f"count({long})",
        f"bool_or({is_number(text)} OR {is_date(text)})",
    )
    if cells in (doubles, longs):
        return numbers.become_number(reading, text, digits, double)
    if not doubles:
        return _become_text(reading, "mixed" if has_canonical else "text", text, is_changed)
    is_label = matches(text, r"[0-9]+[eE][0-9]+|\(.*|.*-")  # among words, 12E3 and (1) are words
    number = f"CASE WHEN NOT {is_label} THEN {number_text(double)} END"
    return reading.become("mixed", reading.let(f"coalesce({number}, {text})"))


def _enforce(reading: Reading, declared: Column) -> None:
    """Refuse the values that an `@input` rules out."""
    value, is_numeric = reading.value, reading.kind in ("whole", "number")
    if declared.members:
        texts = [str(m) for m in declared.members if isinstance(m, str)]
        figures = [m for m in declared.members if not isinstance(m, str)]
        fits = among(f"({value})::VARCHAR", texts + [f"{m:.15g}" for m in figures])
        if is_numeric and figures:
            fits = f"{value} IN ({', '.join(map(_figure, figures))})"
    elif declared.bounds and is_numeric:
        fits = "{} BETWEEN {} AND {}".format(value, *map(_figure, declared.bounds))
    elif declared.kind == "integer" and reading.kind == "number":
        fits = f"{value} = trunc({value})"
    else:
        return None
    is_bad = f"({value}) IS NOT NULL AND NOT ({fits})"
    if not reading.survey(f"bool_or({is_bad})")[0]:
        return None
    text = reading.let(
        number_text(f"({value})") if reading.kind == "number" else f"({value})::VARCHAR"
    )
    if is_numeric:
        return reading.refuse(is_bad, declared.wanted, text)
    (commonest,) = reading.survey(f"approx_top_k({text}, 100) FILTER ({is_bad})")
    hints = {cell: suggest(cell, map(str, declared.members)) for cell in commonest}
    cases = [f"WHEN {text} = {literal(c)} THEN {literal('; ' + h)}" for c, h in hints.items() if h]
    remark = f"CASE {' '.join(cases)} ELSE '' END" if cases else "''"
    return reading.refuse(is_bad, declared.wanted, _quoted(text), remark)


def _figure(number: float) -> str:
    return str(number) if isinstance(number, int) else f"'{number}'::DOUBLE"


def keywords_of(need: Need) -> tuple[str, ...]:
    members = need.declared.members if need.declared else []
    return (*need.keywords, *(member for member in members if isinstance(member, str)))


def read_cells(reading: Reading, need: Need) -> None:
    own = reading.column.need
    kind = own.kind if need.kind == "any" else need.kind
    keywords = keywords_of(need)
    keywords += tuple(word for word in own.keywords if word.lower() in EMPTY_MARKS)
    is_taken = (kind in ("number", "any") and _take_number(reading)) or (
        kind in ("date", "any") and _take_date(reading)
    )
    if is_taken:
        pass
    elif kind in ("boolean", "any") and reading.column.type == "BOOLEAN":
        reading.become("text", f"{reading.column.sql}::VARCHAR")
    elif kind in ("text", "any"):
        _read_freely(reading, keywords, as_text=kind == "text")
    else:
        _read_strictly(reading, kind)
    if need.declared:
        _enforce(reading, need.declared)


def read_key(reading: Reading, need: Need, empty: tuple[str, ...]) -> None:
    """As typed. It is a number only where that would be written the same."""
    if need.kind != "text" and (_take_number(reading) or _take_date(reading)):
        return
    text = reading.let(respelled(_text(reading), keywords_of(need), empty))
    is_changed, is_whole, has_number = reading.survey(
        _differs(reading, text),
        " OR ".join(
            f"bool_and({matches(text, f'(0|-?[1-9][0-9]{{0,17}}){end}')})" for end in ("", r"\.0+")
        ),
        f"bool_or({is_number(text)})",
    )
    if need.kind != "text" and is_whole:
        reading.become("whole", f"split_part({text}, '.', 1)::BIGINT")
    else:
        _become_text(
            reading, "mixed" if need.kind != "text" and has_number else "text", text, is_changed
        )


def read_as_given(reading: Reading) -> None:
    """The kind is only the nearest one: the value keeps its own SQL type."""
    column = reading.column
    if column.type == "VARCHAR":
        reading.become("text", f"rtrim({column.sql}, '{NATIVE}')")
    elif column.type in _INTEGERS:
        reading.become("whole", column.sql)
    elif column.type in ("DOUBLE", "DATE"):
        reading.become("number" if column.type == "DOUBLE" else "date", column.sql)
