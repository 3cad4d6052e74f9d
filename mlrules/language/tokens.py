"""The values of tokens: numbers, quoted text, and full-width punctuation."""

import re
from decimal import Decimal
from fractions import Fraction
from math import isinf

from lark import Token

from mlrules.language.syntax import MOST_DIGITS, TOO_MANY_DIGITS

_QUOTED_OR_COMMENT = (
    r"""(?<!\w)0'(?:\\.|''|.)|(?<!\w)\d\d?'(?=\w)|%[^\n]*|“[^”\n]*”?|‘[^’\n]*’?"""
    r"""|/\*.*?(?:\*/|\Z)"""
    r"""|(?<!\w)(['"`])(?:\\x[0-9a-fA-F]+\\|\\[0-7]+\\|\\.|(?!\1)[^\\])*+\1"""
)
_NARROW = {chr(c + 0xFEE0): chr(c) for c in range(33, 127) if not chr(c).isalpha()} | {
    "、": ",",
    "【": "[",
    "】": "]",
    "−": "-",
    "．": ".",
}
_ESCAPES = dict(zip("abefnrstv\\'\"`", "\a\b\x1b\f\n\r \t\v\\'\"`", strict=True))
_ESCAPE = r"\\(?:x([0-9a-fA-F]+)\\?|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([0-7]+)\\?|[c\n]\s*|(.))"


class Slip(Exception):
    """A mistake at an offset into the text; the parser turns it into a `ParseError`."""

    def __init__(self, at: Token, message: str, hint: str = "") -> None:
        self.offset, self.message, self.hint = at.start_pos or 0, message, hint


def replace_outside_quotes(text: str, replacements: dict[str, str]) -> str:
    """`text` with single characters replaced, except inside quotes and comments."""
    wanted = f"[{re.escape(''.join(replacements))}]"
    if text.isascii() or not re.search(wanted, text):
        return text
    pattern = re.compile(f"{_QUOTED_OR_COMMENT}|{wanted}", re.DOTALL)
    return pattern.sub(lambda found: replacements.get(found[0], found[0]), text)


def narrow(text: str) -> str:
    """`text` with full-width punctuation and digits as ASCII. Every offset stays as it is."""
    return replace_outside_quotes(text, _NARROW)


def unquote(token: Token, text: str | None = None) -> str:
    """The text between the quotes of `token`, or of its part `text`, with escapes resolved."""
    text = text or token
    quote, inner = text[0], text[1:-1]
    if not quote.isascii():
        return inner

    def character(found: re.Match[str]) -> str:
        if found[0] == quote * 2:
            return quote
        if found.lastindex is None:
            return ""
        if found[5] in _ESCAPES:
            return _ESCAPES[found[5]]
        if not found[5]:
            code = int(found[found.lastindex], 8 if found[4] else 16)
            if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
                return chr(code)
        raise Slip(token, f"{found[0]} is not an escape", "write \\\\ for a backslash")

    return re.sub(f"{quote * 2}|{_ESCAPE}", character, inner)


def number(token: Token) -> int | float | Fraction:
    """The value of a number in any of SWI-Prolog's notations."""
    if len(token) > MOST_DIGITS:
        raise Slip(token, *TOO_MANY_DIGITS)
    try:
        return _number(token)
    except (ValueError, TypeError, ArithmeticError):
        raise Slip(token, f"{token} is not a number that can be represented") from None


def _number(token: Token) -> int | float | Fraction:
    if token.startswith("0'"):
        return ord(unquote(token, f"'{token[2:]}'"))
    if "'" in token:
        base, digits = token.split("'")
        return int(digits, int(base))
    if token.startswith(("0x", "0o", "0b")):
        return int(token, 0)
    if token.endswith(("Inf", "NaN")):
        return float(token[3:])
    if "r" in token:
        ratio = Fraction(token.replace("r", "/"))
        return ratio.numerator if ratio.denominator == 1 else ratio
    if re.search("[.eE]", token):
        if isinf(value := float(token)):
            raise OverflowError
        return value
    return int(Decimal(re.sub("[ _]", "", token)))  # int() alone refuses over 4,300 digits
