"""Text cells: spaces, marks of an empty cell, and the keywords that a theory compares them with."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from mlrules.tables.sql import NATIVE, among, literal, replaced

_SPACES = " \0\t\r\n\u00a0\u202f\u2009\u3000\u200b\ufeff" + NATIVE
_DASHES = ("-", "--", "–", "—")
_ERRORS = ("#ref!", "#value!", "#div/0!", "#name?", "#num!", "#null!")  # of spreadsheets
EMPTY_MARKS = ("n/a", "na", "n.a.", "#n/a", "<na>", "null", r"\n", "nan", "?", *_DASHES, *_ERRORS)
EMPTY_WORDS = ("none", "nat", "missing", "unknown", ".", "无")  # in text these could be meant
TRUE, FALSE = ("true", "yes", "y", "t", "1", "是"), ("false", "no", "n", "f", "0", "否")
_ANSWERS = {"yes": TRUE, "是": TRUE, "no": FALSE, "否": FALSE}
_GAPS = "[-_ \t\u00a0\u3000]+"
_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_WIDE, _NARROW = "".join(chr(ord(c) + 0xFEE0) for c in _ASCII) + "‘’。", _ASCII + "''."
_NARROWING = str.maketrans(_WIDE, _NARROW)
_NEGATIONS = ("a", "ab", "de", "il", "im", "in", "ir", "un")


def trimmed(text: str) -> str:
    """NULL for a blank. The test of the ends spares most cells the slow `trim`."""
    is_trim = f"{text} >= '!' AND strlen({text}) = length({text}) AND {text}[-1] >= '!'"
    return f"if({is_trim}, {text}, nullif(trim({text}, {literal(_SPACES)}), ''))"


@lru_cache(maxsize=4096)
def _folded(keyword: str) -> str:
    """What the spellings of a keyword share, whatever their case, width, gaps and full stop."""
    narrow = unicodedata.normalize("NFC", keyword).translate(_NARROWING)
    return re.sub(_GAPS, "_", re.sub(r"([a-z])\.$", r"\1", narrow.lower()))


def _folded_cell(text: str) -> str:
    narrow = f"translate(nfc_normalize({text}), {literal(_WIDE)}, {literal(_NARROW)})"
    narrow = f"if(strlen({text}) = length({text}), {text}, {narrow})"
    return replaced(replaced(f"lower({narrow})", r"([a-z])\.$", r"\1"), _GAPS, "_", "g")


def _spellings(keywords: Sequence[str]) -> dict[str, str]:
    """The keyword for each folded text that spells only one. A yes or a no has other spellings."""
    found: dict[str, list[str]] = {}
    for keyword in dict.fromkeys(keywords):
        found.setdefault(_folded(keyword), []).append(keyword)
    unique = {folded: each[0] for folded, each in found.items() if len(each) == 1}
    if unique.keys() <= _ANSWERS.keys():
        return {text: word for key, word in unique.items() for text in _ANSWERS[key]} | unique
    return unique


def empty_marks(keywords: Sequence[str]) -> tuple[str, ...]:
    """What stands for an empty cell, in a column of text that is compared with `keywords`."""
    is_answer = keywords and all(_folded(keyword) in _ANSWERS for keyword in keywords)
    return EMPTY_MARKS + EMPTY_WORDS if is_answer else EMPTY_MARKS


def respeller(keywords: Sequence[str]) -> Callable[[str], str | None]:
    """`respelled`, for one text at a time."""
    spellings, marks = _spellings(keywords), empty_marks(keywords)

    @lru_cache(maxsize=1024)
    def respell(given: str) -> str | None:
        if (text := given.strip(_SPACES)) in keywords:
            return text
        return spellings.get(_folded(text), text if text and text.lower() not in marks else None)

    return respell


def unifier(texts: Sequence[str]) -> Callable[[str], str | None]:
    """For each of a column's `texts`, the first that a theory would take for the same keyword."""
    first = {_folded(text): text for text in reversed(texts)}
    for yes, no in (("yes", "no"), ("是", "否")):
        if {yes, no} & first.keys() and first.keys() <= {*TRUE, *FALSE, *EMPTY_WORDS}:
            return respeller((first.get(yes, yes), first.get(no, no)))
    return lambda text: first[_folded(text)]


def respelled(text: str, keywords: Sequence[str], marks: Iterable[str]) -> str:
    """Trimmed `text` as the one keyword that it spells, or NULL if it marks an empty cell."""
    unique = _spellings(keywords)
    other = f"CASE WHEN NOT {among(f'lower({text})', marks)} THEN {text} END"
    if unique:
        folded = _folded_cell(text)
        keys, values = (", ".join(map(literal, texts)) for texts in (unique, unique.values()))
        other = f"coalesce([{values}][list_position([{keys}], {folded})], {other})"
    return f"CASE WHEN {among(text, keywords)} THEN {text} ELSE {other} END"


def is_typo(value: str, keyword: str, edits: int) -> bool:
    """True if `value`, which is `edits` away from `keyword`, is a slip and not another word."""
    value, keyword = _folded(value), _folded(keyword)
    if re.findall(r"\d+", value) != re.findall(r"\d+", keyword):
        return False
    if any(value == prefix + keyword or keyword == prefix + value for prefix in _NEGATIONS):
        return False
    words, known = value.split("_"), keyword.split("_")
    if len(words) == len(known):
        changed = [(word, other) for word, other in zip(words, known, strict=True) if word != other]
        if len(changed) != 1:
            return False
        value, keyword = changed[0]
    if edits == 1:
        return len(keyword) >= 4
    return edits == 2 and len(keyword) >= 8 and value[:3] == keyword[:3]
