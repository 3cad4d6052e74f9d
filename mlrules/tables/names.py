"""Headers as people write them, and the names that theories use for them."""

import re
import unicodedata
from collections.abc import Sequence

from mlrules.language.errors import InputError, suggest

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def letters(name: object) -> str:
    """What all spellings of a name share: `Credit Score` and `credit_score` have the same."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", str(name))).casefold()


def predicate_name(header: str) -> str:
    """`credit_score`, for `Credit Score`, `CreditScore` or `credit-score`."""
    spaced = _WORD_START.sub(" ", unicodedata.normalize("NFC", header))
    return "_".join(re.findall(r"[^\W_]+", spaced)).lower() or header.strip()


def find_column(name: str, headers: Sequence[str], table: str) -> int | None:
    """The index of the header that spells `name` most closely."""
    for spelling in (str.strip, predicate_name, letters):
        wanted = spelling(name)
        found = [i for i, header in enumerate(headers) if wanted and spelling(header) == wanted]
        if len(found) > 1:
            first, second = (f"{headers[i]!r} (column {i + 1})" for i in found[:2])
            raise InputError(
                f"{table} has two columns for {name}: {first} and {second}", "rename one"
            )
        if found:
            return found[0]
    return None


def require_column(name: str, headers: Sequence[str], table: str) -> int:
    index = find_column(name, headers, table)
    if index is None:
        known = [header for header in headers if header]
        hint = suggest(name, known) or f"its columns are {', '.join(known):.300}"
        raise InputError(f"{table} has no column {name}", hint if known else "it has no columns")
    return index
