"""DuckDB, set up to be safe and frugal, with its errors as ours."""

import atexit
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import mkdtemp
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from mlrules.language.errors import InputError, LimitError

_MOST_THREADS = 4  # each needs buffers of its own, within the memory limit


def unique_name(prefix: str) -> str:
    return f"{prefix}_{os.urandom(6).hex()}"


def one_row(database: DuckDBPyConnection, query: str) -> tuple[Any, ...]:
    return database.execute(query).fetchall()[0]


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # a forked child inherits what its parent does at exit
        shutil.rmtree(folder, ignore_errors=True)


def _spill_folder(process: int) -> str:
    """Private, and removed at exit."""
    folder = mkdtemp(prefix=f"mlrules-{process}-")
    atexit.register(_remove, folder, process)
    return folder


def connect() -> DuckDBPyConnection:
    """A connection of its own, whose temporary tables go when it does."""
    connection = _database(os.getpid()).cursor()
    connection.execute("SET enable_progress_bar = false")
    return connection


@cache
def _database(process: int) -> DuckDBPyConnection:
    """It is in memory, spills to a private folder and loads no extension."""
    return duckdb.connect(
        config={
            "memory_limit": "400MB",
            "threads": min(os.cpu_count() or 1, _MOST_THREADS),
            "temp_directory": _spill_folder(process),
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            # The first makes joins, which lose the order of rows. The second takes exponential
            # time over columns that are computed from one another.
            "disabled_optimizers": "in_clause,partial_aggregate_pushdown",
        }
    )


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
        raise interruption(error) from None


def interruption(error: RuntimeError) -> BaseException:
    """DuckDB wraps a Ctrl-C."""
    return error.__cause__ if isinstance(error.__cause__, KeyboardInterrupt) else error
