"""Text and numbers, written for DuckDB.

Values go into statements as literals, because binding a parameter makes DuckDB import pandas.
"""

import glob
from collections.abc import Iterable
from pathlib import Path

# Ends the text of a cell that its source holds as a number, so that no decimal mark is in doubt.
NATIVE = "\x1f"


def literal(text: str) -> str:
    text = text.encode(errors="replace").decode()  # DuckDB refuses a lone surrogate
    quoted = "'" + text.replace("'", "''") + "'"
    return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in text else quoted


def identifier(name: str) -> str:
    return '"' + (name.replace("\0", "").replace('"', '""') or " ") + '"'


def file_literal(path: Path) -> str:
    """The one local file at `path`, which DuckDB cannot take for a pattern or an address."""
    return literal(glob.escape(str(path.absolute())))


def among(sql: str, texts: Iterable[str]) -> str:
    listed = ", ".join(map(literal, texts))
    return f"{sql} IN ({listed})" if listed else "false"


def matches(sql: str, pattern: str) -> str:
    return f"regexp_full_match({sql}, {literal(pattern)})"


def replaced(sql: str, pattern: str, replacement: str = "", flags: str = "") -> str:
    return f"regexp_replace({sql}, {literal(pattern)}, {literal(replacement)}, '{flags}')"


def number_text(double: str) -> str:
    """The shortest decimal for a DOUBLE, as people write it: 12, not 12.0; 0.00001, not 1e-05."""
    text = f"{double}::VARCHAR"
    digits = replaced(text, r"[-.]|e.*", flags="g")
    exponent = f"split_part({text}, 'e', 2)::INTEGER"
    return f"""CASE
        WHEN {double} = trunc({double}) AND abs({double}) < 1e16 THEN {double}::BIGINT::VARCHAR
        WHEN abs({double}) >= 1e-4 AND abs({double}) < 1e16 OR NOT isfinite({double}) THEN {text}
        ELSE if({double} < 0, '-', '') || if({exponent} < 0,
            '0.' || repeat('0', -{exponent} - 1) || {digits}, rpad({digits}, {exponent} + 1, '0'))
        END"""
