"""Numbers as people write them: with separators, currency signs and brackets."""

from mlrules.tables.conventions import Conventions
from mlrules.tables.reading import Reading
from mlrules.tables.sql import NATIVE, literal, matches, number_text, replaced

_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|INR|元)"
_WIDE = "０１２３４５６７８９．，－＋（）％／：−–’\u00a0\u202f\u2009\u3000"
_NARROW = "0123456789.,-+()%/:--'    "


def _pattern(mark: str, group: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{group} ']\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}"
    return rf"[-+]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,3}})?"


MARKS = Conventions(
    {".": _pattern(".", ","), ",": _pattern(",", ".")},
    "whose mark could stand before decimals or between thousands",
    "say which mark is the decimal one, with --decimal . or --decimal ,",
)


def narrowed(text: str) -> str:
    """`text` with ASCII for full-width digits and for typographic spaces and minus signs."""
    translated = f"translate({text}, {literal(_WIDE)}, {literal(_NARROW)})"
    return f"if(strlen({text}) = length({text}), {text}, {translated})"


def _bare(text: str) -> str:
    """`text` without a currency sign, and with a leading minus for brackets or a trailing one."""
    bare = replaced(narrowed(text), rf"^([-+(]?) ?{_CURRENCY} ?", r"\1")
    bare = replaced(bare, rf" ?{_CURRENCY}(\)?)$", r"\1")
    bare = replaced(bare, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2")
    return f"if({matches(text, '[-0-9.,]*[0-9]')}, {text}, {bare})"


def plain_digits(reading: Reading, text: str) -> str:
    """SQL for `text` as a programming language writes a number, or NULL if it is none."""
    column, stage = reading.column, reading.stage
    is_native = f"suffix({column.sql}, '{NATIVE}')" if column.type == "VARCHAR" else "true"
    bare = reading.let(f"CASE WHEN NOT {is_native} THEN {_bare(text)} END")
    mark = stage.request.spelling.decimal or reading.settle(
        bare,
        MARKS,
        f"regexp_matches({bare}, '[.,]')",
        stage.source.decimal or _unless_comma(reading),
    )
    digits = replaced(bare, f"[^-0-9eE{mark}]", flags="g")
    return reading.let(f"""CASE
        WHEN {matches(bare, MARKS.patterns[mark])} THEN replace({digits}, ',', '.')
        WHEN {is_native} AND {matches(text, "-?[0-9.]+")} THEN {text} END""")


def _unless_comma(reading: Reading) -> str | None:
    """Programs write a point, so text from one has no other mark unless it has a comma."""
    if reading.stage.source.is_typed_by_hand:
        return None
    (has_comma,) = reading.survey(f"bool_or(contains({reading.column.sql}::VARCHAR, ','))")
    return None if has_comma else "."


def exact_double(reading: Reading, digits: str) -> str:
    """The DOUBLE for `digits`, unless that would change its whole part."""
    double = reading.let(f"try_cast({digits} AS DOUBLE)")
    whole = replaced(digits, r"\.0*$")
    return reading.let(f"""CASE WHEN abs({double}) < 1e15 THEN {double}
        WHEN isfinite({double})
            AND (contains(lower({digits}), 'e') OR {number_text(double)} = {whole})
        THEN {double} END""")


def become_number(reading: Reading, text: str, digits: str, double: str) -> None:
    """Take the narrowest type that holds the column's numbers."""
    whole = f"""CASE
        WHEN abs({double}) < 1e15 THEN if({double} = trunc({double}), {double}, NULL)::BIGINT
        WHEN {matches(digits, r"-?[0-9]+[.]?0*")} THEN try_cast({digits} AS BIGINT) END"""
    sign = f"nullif(regexp_extract({narrowed(text)}, {literal(_CURRENCY)}), '')"
    sign = f"CASE WHEN {digits} <> {text} THEN {sign} END"
    is_fractional, first, last = reading.survey(
        f"bool_or({double} IS NOT NULL AND {whole} IS NULL)", f"min({sign})", f"max({sign})"
    )
    if first != last:
        question = f"but other rows are in {first}"
        raise reading.ambiguity(
            f"{sign} = {literal(last)}", question, "convert them to one currency"
        )
    if is_fractional:
        reading.become("number", double)
    else:
        reading.become("whole", reading.let(whole))


def why_not_number(text: str, digits: str) -> str:
    return f"""CASE WHEN {digits} IS NOT NULL THEN ': it has too many digits to be held exactly'
        WHEN {matches(text, ".*[0-9] ?[%％]")}
        THEN ': write 5% as 0.05 or as 5, as the rules expect'
        WHEN {matches(text, "|".join(MARKS.patterns.values()))}
        THEN ': the column has another decimal mark' ELSE '' END"""
