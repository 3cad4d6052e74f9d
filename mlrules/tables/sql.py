"""DuckDB, set up to be safe and frugal, and the quoting of text for it.

Values go into statements as literals, because binding a parameter makes DuckDB import pandas.
"""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from mlrules.language.errors import InputError, LimitError

_MOST_THREADS = 4  # each needs buffers of its own, within the memory limit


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


def unique_name(prefix: str) -> str:
    return f"{prefix}_{os.urandom(6).hex()}"


def one_row(database: DuckDBPyConnection, query: str) -> tuple[Any, ...]:
    return database.execute(query).fetchall()[0]


@cache
def _spill_folder(process: int) -> TemporaryDirectory[str]:
    """Private, and removed at exit. Each database makes and removes its own folder within it."""
    return TemporaryDirectory(prefix=f"mlrules-{process}-", ignore_cleanup_errors=True)


def connect() -> DuckDBPyConnection:
    """A database in memory, which spills to a private folder and loads no extension."""
    database = duckdb.connect(
        config={
            "memory_limit": "400MB",
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "temp_directory": os.path.join(_spill_folder(os.getpid()).name, unique_name("spill")),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
    )
    database.execute("SET enable_progress_bar = false")
    return database


@contextmanager
def reporting(failure: str) -> Iterator[None]:
    """Turn DuckDB's exceptions into ours, with `failure` to say what was being done."""
    try:
        yield
    except duckdb.OutOfMemoryException:
        hint = "use fewer columns, or free some room in the temporary folder"
        raise LimitError(f"{failure}: there is not enough memory", hint) from None
    except duckdb.Error as error:
        reason = str(error).partition("\n")[0].split("Error: ", 1)[-1]
        raise InputError(f"{failure}: {reason:.300}") from None
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
