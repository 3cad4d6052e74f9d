"""A column of both words and numbers is text, in which a number has one spelling."""

import re

CANONICAL = r"0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9]"
_LONGEST = 400
_is_canonical = re.compile(CANONICAL).fullmatch


def is_number(cell: str) -> str:
    """SQL for whether `cell` stands for a number."""
    return f"(strlen({cell}) <= {_LONGEST} AND regexp_full_match({cell}, '{CANONICAL}'))"


def mixed_value(text: str | None) -> str | int | float | None:
    if text is None or len(text) > _LONGEST or not _is_canonical(text):
        return text
    return float(text) if "." in text else int(text)
