"""What a variable stands for in SQL, and when two such values are equal."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import Literal, NamedTuple

from mlrules.language.terms import Value, is_term
from mlrules.sql.expressions import FALSE, TRUE, UNKNOWN, Sql, Unsupported, case, is_null, sql
from mlrules.tables.mixed import mixed_text, mixed_value
from mlrules.tables.sql import literal

Kind = Literal["number", "date", "text", "mixed", "key"]


class Scalar(NamedTuple):
    """A value that is NULL where it is unknown. `mixed` is text in which `12` is the number,
    and a `key` is of whatever type its table has.

    A number is a multiple of 10 ** -`places`, if that is known. With a `size` it is approximate: it
    errs by a tiny share of that. `is_narrowed` says that where it is NULL, Prolog may yet know
    which values it could have, and so rule out a condition that SQL cannot.
    """

    sql: Sql
    kind: Kind
    places: int | None = None
    size: Sql | None = None
    is_narrowed: bool = False
    constant: Value = None
    can_be_zero: bool = True

    @property
    def is_unknown(self) -> Sql:
        return is_null(self.sql)


def constant(term: Value) -> Scalar:
    if isinstance(term, str):
        return Scalar(sql(literal(term)), "text", constant=term)
    if isinstance(term, int) and abs(term) < 2**63:
        return Scalar(_signed(str(term)), "number", 0, constant=term)
    if isinstance(term, float) and isfinite(term):
        places = max(0, -int(Decimal(repr(term)).as_tuple().exponent))
        return Scalar(double(term), "number", places if places < 10 else None, constant=term)
    if is_term(term, "date", 3) and all(type(part) is int for part in term.args):
        try:
            return Scalar(sql(f"DATE '{date(*term.args)}'"), "date", constant=term)
        except (ValueError, OverflowError):
            pass
    raise Unsupported(f"SQL has no value like {term}")


def double(number: float) -> Sql:
    text = repr(float(number))
    return _signed(text if "e" in text else text.removesuffix(".0") + "e0")


def _signed(text: str) -> Sql:
    return sql(f"({text})" if text[0] == "-" else text, bound=abs(float(text)))


def spelt(value: Scalar) -> Scalar:
    """`value`, with a key as its text."""
    return Scalar(sql("CAST({0} AS TEXT)", value.sql), "mixed") if value.kind == "key" else value


def comparable(left: Scalar, right: Scalar) -> tuple[Sql, Sql] | None:
    """Expressions that are equal where the two values are, or None if they never are."""
    if left.kind == right.kind:
        return left.sql, right.sql
    if "key" in (left.kind, right.kind):
        return comparable(spelt(left), spelt(right))
    if right.kind == "mixed":
        pair = comparable(right, left)
        return pair and (pair[1], pair[0])
    if left.kind != "mixed":
        return None
    if right.kind == "date":
        return left.sql, sql("CAST({0} AS TEXT)", right.sql)
    if right.kind == "text":
        is_number = mixed_value(right.constant) != right.constant
        return None if is_number else (left.sql, right.sql)
    if right.constant is not None:
        return left.sql, sql(literal(mixed_text(right.constant)))
    if right.places == 0 and right.size is None:
        return left.sql, sql("CAST(CAST({0} AS BIGINT) AS TEXT)", right.sql)
    raise Unsupported("a number is matched with a column that holds text too")


def same(left: Scalar, right: Scalar) -> Sql:
    """Whether two exact values are equal."""
    if left.constant is not None and right.constant is not None:
        return TRUE if left.constant == right.constant else FALSE
    if pair := comparable(left, right):
        return sql("({0} = {1})", *pair)
    return case([(left.is_unknown, UNKNOWN), (right.is_unknown, UNKNOWN)], FALSE)


def most_places(values: Sequence[Scalar]) -> int | None:
    places = [value.places for value in values if value.places is not None]
    return max(places) if len(places) == len(values) else None
