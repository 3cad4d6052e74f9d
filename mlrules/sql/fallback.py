"""Whether Prolog stands behind the query that is being compiled.

It does for `decide`, where a hazard costs only time. An exported query stands alone and gives NULL
at a hazard, so it keeps only those at which its own answer could be wrong.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mlrules.sql.expressions import FALSE, Sql

_is_alone = ContextVar("is_alone", default=False)


@contextmanager
def standing_alone() -> Iterator[None]:
    token = _is_alone.set(True)
    try:
        yield
    finally:
        _is_alone.reset(token)


def is_alone() -> bool:
    return _is_alone.get()


def referred(condition: Sql) -> Sql:
    """The hazard for where SQL's answer is sound, but Prolog may have more to say."""
    return FALSE if is_alone() else condition
