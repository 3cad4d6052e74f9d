"""A column of words and other values is text, in which a number or a date has one spelling."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from mlrules.language.terms import Term, Value

CANONICAL = r"0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9]"
_DAY = r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}"
_LONGEST = 400


def is_number(cell: str) -> str:
    """SQL for whether `cell` stands for a number."""
    return f"(strlen({cell}) <= {_LONGEST} AND regexp_full_match({cell}, '{CANONICAL}'))"


def is_date(cell: str) -> str:
    return f"(regexp_full_match({cell}, '{_DAY}') AND try_cast({cell} AS DATE) IS NOT NULL)"


def mixed_value(text: str | None) -> Value:
    if text and len(text) <= _LONGEST and re.fullmatch(CANONICAL, text):
        return float(text) if "." in text else int(text)
    if text and re.fullmatch(_DAY, text):
        with suppress(ValueError):
            return Term("date", *date.fromisoformat(text).timetuple()[:3])
    return text


def mixed_text(number: float) -> str:
    return format(Decimal(repr(number)), "f")
