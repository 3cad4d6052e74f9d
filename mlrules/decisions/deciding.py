"""`decide`: a theory's targets, for every row of a table."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from typing import Literal, get_args

from mlrules.decisions.by_prolog import Workers
from mlrules.decisions.dataset import Dataset
from mlrules.decisions.jobs import Limits
from mlrules.decisions.results import Decisions
from mlrules.decisions.routes import Route, Router
from mlrules.decisions.rulebook import Rulebook
from mlrules.decisions.run import Run
from mlrules.engine.imports import Tables
from mlrules.engine.session import MEMORY, TIMEOUT
from mlrules.language.errors import InputError
from mlrules.language.theory import Theory
from mlrules.tables.table import Spelling


def decide(
    theory: Theory,
    table: object,
    *,
    key: str | None = None,
    keep: str | Sequence[str] = (),
    why: bool = False,
    against: Theory | None = None,
    tables: Tables | None = None,
    route: Route = "auto",
    jobs: int | None = None,
    executor: Executor | None = None,
    decimal: Literal[".", ","] | None = None,
    dates: Literal["dmy", "mdy", "ymd"] | None = None,
    sheet: str | None = None,
    timeout: float | None = TIMEOUT,
    memory: int = MEMORY,
    trusted: bool = False,
    progress: bool = True,
) -> Decisions:
    """Decide each row of `table`, a path or a frame, as `Policy` would. See docs/deciding.md.

    With `against`, the result holds only the rows that this older theory decides otherwise.
    """
    if route not in get_args(Route):
        raise InputError(f"route must be auto, sql or prolog, not {route!r}")
    if jobs is not None and (type(jobs) is not int or jobs < 1):
        raise InputError(f"jobs must be a whole number from 1, not {jobs!r}")
    table = (
        list(table) if isinstance(table, Iterator) and not hasattr(table, "read") else table
    )  # it may be read twice
    workers = Workers(Limits(timeout, memory, trusted), jobs, executor)
    kept, spelling = [keep] if isinstance(keep, str) else keep, Spelling(decimal, dates, sheet)

    def run(theory: Theory, tables: Tables | None, why: bool) -> Run:
        with workers.limits.session(theory) as session:
            rulebook = Rulebook(theory, session)
        dataset = Dataset(theory, rulebook, table, key, kept, tables, spelling)
        router = Router(theory, rulebook, dataset, route, workers)
        return Run(rulebook, dataset, router, why, progress)

    if against is None:
        return Decisions(run(theory, tables, why), None, why)
    if not (isinstance(theory, Theory) and isinstance(against, Theory)):
        raise InputError("only two theories can be compared", "read a file with mlrules.load")
    if isinstance(table, str | os.PathLike) and _is_stream(os.fsdecode(table)):
        raise InputError("a comparison reads the table twice", "save it to a file first")
    new, old = _share(tables, theory, against), _share(tables, against, theory)
    return Decisions(run(theory, new, why), run(against, old, False), why)


def _is_stream(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path))


def _share(tables: Tables | None, theory: Theory, other: Theory) -> Tables | None:
    """`tables` without those that only the `other` theory imports."""
    theirs = other.imports.keys() - theory.imports.keys()
    return tables and {name: table for name, table in tables.items() if name not in theirs}
