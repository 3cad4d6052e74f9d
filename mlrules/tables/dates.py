"""Dates as people write them."""

from mlrules.tables.conventions import Conventions
from mlrules.tables.numbers import narrowed
from mlrules.tables.reading import Reading
from mlrules.tables.sql import literal, matches, replaced

_DAY, _MONTH = r"(0?[1-9]|[12]\d|3[01])", r"(0?[1-9]|1[0-2])"
_MIDNIGHT = r"[ T](0?0:00(:00(\.0+)?)?( ?(Z|UTC|[-+]\d\d(:?\d\d)?))?|12:00(:00)? ?AM)"
ISO = rf"\d{{4}}-\d\d-\d\d({_MIDNIGHT})?"
NUMERIC = rf"{_DAY}[-/.]{_DAY}[-/.][12]\d{{3}}|[12]\d{{3}}[/.]{_MONTH}[/.]{_DAY}"
_ORDERS = Conventions(
    {
        "dmy": rf"{_DAY}[-/. ]{_MONTH}[-/. ]\d{{4}}",
        "mdy": rf"{_MONTH}[-/. ]{_DAY}[-/. ]\d{{4}}",
    },
    "which could have the day or the month first",
    "say which, with --dates dmy or --dates mdy",
)
_SHORT_YEAR = r"\d\d? (\d\d?|[A-Za-z]+) \d\d?|[A-Za-z]+ \d\d? \d\d"


def _parsed(words: str, *formats: str) -> str:
    """`formats` with `%b` stand for both the short and the full names of months."""
    both = dict.fromkeys(f.replace("%b", name) for f in formats for name in ("%b", "%B"))
    return f"try_strptime({words}, [{', '.join(map(literal, both))}])::DATE"


def _words(text: str) -> str:
    """The day, month and year in `text`, with one space between them."""
    words = replaced(narrowed(text), f"{_MIDNIGHT}$", flags="i")
    words = replaced(words, r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", flags="i")
    words = replaced(words, r"(\d)(st|nd|rd|th)\b", r"\1", "i")
    words = replaced(words, r"\bsept\b", "Sep", "i")
    words = replaced(words, r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3")
    return f"rtrim({replaced(words, '[-/., 年月日]+', ' ', 'g')})"


def with_month_name(text: str) -> str:
    """The date that `text` gives with its month's name and a full year, or NULL."""
    return _parsed(_words(text), "%d %b %Y", "%b %d %Y", "%Y %b %d")


def become_date(reading: Reading, text: str) -> None:
    words = reading.let(_words(text))
    order: str | None = reading.stage.request.spelling.dates
    has_short_year = matches(words, _SHORT_YEAR)
    if order is None:
        if reading.survey(f"bool_or({has_short_year})")[0]:
            hint = "write years in full, or give --dates dmy, mdy or ymd to take 1969 to 2068"
            raise reading.ambiguity(has_short_year, "whose year has no century", hint)
        differ = (
            f"ltrim(split_part({words}, ' ', 1), '0') <> ltrim(split_part({words}, ' ', 2), '0')"
        )
        order = reading.settle(words, _ORDERS, differ, None)
    short = " ".join(f"%{part}" for part in order)
    year_last = ["%d %b %Y", "%b %d %Y"] + [short.replace("y", "Y")] * (order != "ymd")
    is_serial = matches(text, r"[1-9]\d{4}")
    serial = f"DATE '1899-12-30' + {text}::INTEGER"
    day = reading.let(f"""CASE
        WHEN {matches(words, r"[0-9]{4} .*")} THEN {_parsed(words, "%Y %m %d", "%Y %b %d")}
        WHEN {matches(words, r".* [0-9]{4}")} THEN {_parsed(words, *year_last)}
        WHEN {has_short_year} THEN {_parsed(words, short, short.replace("m", "b"))}
        WHEN {is_serial} AND {reading.stage.source.has_serial_dates} THEN {serial} END""")
    reading.become("date", f"CASE WHEN year({day}) BETWEEN 1 AND 9999 THEN {day} END")


def why_not_date(text: str) -> str:
    return f"""CASE WHEN {matches(text, ".*[0-9]:[0-9][0-9].*")} THEN ': it has a time of day'
        WHEN {matches(text, "[0-9]{5}")}
        THEN ': if a spreadsheet wrote it, format it as a date there'
        ELSE '' END"""
