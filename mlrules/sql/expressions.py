"""SQL expressions as a graph in which equal parts are one node, and its text as a query."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf, prod
from typing import TypeVar
from weakref import WeakValueDictionary

from mlrules.language.errors import Error

_MAX_CHARACTERS = 2_000_000
_Node = TypeVar("_Node")


class Unsupported(Error):
    """The rules use something that SQL cannot express, so Prolog must run them."""

    head: object = None  # of the innermost clause at fault


class Sql:
    """`template` with `{0}`, `{1}`... for its `parts`. `free` are the aliases of the enclosing
    subqueries that it reads; without any, it depends on the row alone.

    It is NULL where one of its `gaps` is. It can be elsewhere only after an error, such as a
    division by zero. A number's magnitude is at most `bound`.
    """

    __slots__ = ("__weakref__", "bound", "free", "gaps", "parts", "template")

    def __init__(self, template: str, parts: tuple["Sql", ...], reads: str, bound: float) -> None:
        self.template, self.parts = template, parts
        own = frozenset([reads] if reads else ())
        self.free: frozenset[str] = own.union(*(part.free for part in parts))
        self.gaps: frozenset[Sql] = frozenset().union(*(part.gaps for part in parts))
        rule = _BOUNDS.get(template)
        self.bound: float = rule(part.bound for part in parts) if rule else bound


_BOUNDS: dict[str, Callable[[Iterable[float]], float]] = {
    **dict.fromkeys(["CAST({0} AS DOUBLE)", "ABS({0})", "({0} + {1})", "({0} - {1})"], sum),
    "({0} * {1})": prod,
}
_nodes: WeakValueDictionary[tuple[object, ...], Sql] = WeakValueDictionary()


def sql(
    template: str,
    *parts: Sql,
    reads: str = "",
    binds: Iterable[str] = (),
    is_nullable: bool | None = None,
    bound: float = inf,
) -> Sql:
    """The node for `template`. One without parts is plain text, whose braces are its own.
    Unless `is_nullable` says, it is NULL just where one of its parts is.
    """
    key = template, parts, reads, is_nullable, bound
    if (node := _nodes.get(key)) is None:
        node = Sql(template, parts, reads, bound)
        node.free = node.free.difference(binds)
        if is_nullable is not None:
            node.gaps = frozenset([node] if is_nullable else ())
        node = _nodes.setdefault(key, node)
    return node


TRUE, FALSE, ZERO = sql("TRUE"), sql("FALSE"), sql("0")
NULL, UNKNOWN = (sql(text, is_nullable=True) for text in ("NULL", "CAST(NULL AS BOOLEAN)"))
_KNOWN = "CASE WHEN {0} IS NOT NULL THEN TRUE END"


def joined(separator: str, parts: Sequence[Sql], around: str = "(%s)") -> Sql:
    template = around % separator.join(f"{{{i}}}" for i in range(len(parts)))
    return sql(template, *parts, is_nullable=any(part.gaps for part in parts))


def _connective(word: str, neutral: Sql, decisive: Sql, parts: Iterable[Sql]) -> Sql:
    distinct = [part for part in dict.fromkeys(parts) if part is not neutral]
    if decisive in distinct:
        return decisive
    return joined(word, distinct) if len(distinct) > 1 else distinct[0] if distinct else neutral


def and_(*parts: Sql) -> Sql:
    """That a value is known goes without saying beside a test of it."""
    tested = {gap for part in parts if part.template != _KNOWN for gap in part.gaps}
    needed = (part for part in parts if part.template != _KNOWN or not part.gaps <= tested)
    return _connective(" AND ", TRUE, FALSE, needed)


def or_(*parts: Sql) -> Sql:
    return _connective(" OR ", FALSE, TRUE, parts)


def not_(part: Sql) -> Sql:
    return FALSE if part is TRUE else TRUE if part is FALSE else sql("(NOT {0})", part)


def is_null(part: Sql) -> Sql:
    return sql("({0} IS NULL)", part, is_nullable=False) if part.gaps else FALSE


def is_known(part: Sql) -> Sql:
    """True, or else unknown."""
    return sql(_KNOWN, part) if part.gaps else TRUE


def exceeds(part: Sql, limit: Sql) -> Sql:
    return FALSE if part.bound <= limit.bound else sql("({0} > {1})", part, limit)


def otherwise(part: Sql, default: Sql) -> Sql:
    return sql("COALESCE({0}, {1})", part, default, is_nullable=False) if part.gaps else part


def surely(part: Sql) -> Sql:
    return otherwise(part, FALSE)


def possibly(part: Sql) -> Sql:
    return otherwise(part, TRUE)


def case(branches: Iterable[tuple[Sql, Sql]], default: Sql = NULL) -> Sql:
    parts: list[Sql] = []
    for condition, result in branches:
        if condition is TRUE:
            default = result
            break
        if condition is not FALSE:
            parts += condition, result
    results = [*parts[1::2], default]
    if all(result is default for result in results):
        return default
    whens = " ".join(f"WHEN {{{i}}} THEN {{{i + 1}}}" for i in range(0, len(parts), 2))
    if default is not NULL:
        whens, parts = f"{whens} ELSE {{{len(parts)}}}", [*parts, default]
    is_nullable = any(each.gaps for each in results)
    bound = max(each.bound for each in results if each is not NULL)
    return sql(f"CASE {whens} END", *parts, is_nullable=is_nullable, bound=bound)


def folded(operator: str, parts: Sequence[Sql]) -> Sql:
    """`parts` joined in a balanced tree, since databases limit the depth of an expression."""
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    half = len(parts) // 2
    left, right = folded(operator, parts[:half]), folded(operator, parts[half:])
    return sql(f"({{0}} {operator} {{1}})", left, right)


def union(masks: Iterable[Sql]) -> Sql:
    return folded("|", [mask for mask in dict.fromkeys(masks) if mask is not ZERO])


def query(columns: Mapping[str, Sql], source: str, rest: str = "", stem: str = "_step") -> str:
    """Select `columns` from `source`, whose row they call `r`. A part that is used more than once
    is computed once, as a column of an earlier step: `_2_5` is the fifth of step 2.
    """
    order = bottom_up(columns.values(), lambda node: node.parts)
    uses = Counter(columns.values())
    for node in order:
        for index, part in enumerate(node.parts):
            uses[part] += node.template.count(f"{{{index}}}") if len(node.parts) < 9 else 1
    text: dict[Sql, str] = {}
    needs: dict[Sql, int] = {}  # how many steps must come before it
    steps: list[list[str]] = []
    for node in order:
        parts = [text[part] for part in node.parts]
        if sum(map(len, parts)) > _MAX_CHARACTERS:
            raise Unsupported("the rules are too large for one SQL query")
        text[node] = node.template.format(*parts) if parts else node.template
        needs[node] = max((needs[part] for part in node.parts), default=0)
        if uses[node] > 1 and not node.free and parts:
            if needs[node] == len(steps):
                steps.append([])
            step = steps[needs[node]]
            name = f"_{needs[node] + 1}_{len(step) + 1}"
            step.append(f"{text[node]} AS {name}")
            text[node], needs[node] = f"r.{name}", needs[node] + 1
    definitions = []
    for number, step in enumerate(steps, 1):
        definitions.append(f"{stem}{number} AS (SELECT r.*, {', '.join(step)} FROM {source} AS r)")
        source = f"{stem}{number}"
    selected = ", ".join(f"{text[node]} AS {name}" for name, node in columns.items())
    start = f"WITH {', '.join(definitions)} " if steps else ""
    return f"{start}SELECT {selected} FROM {source} AS r {rest}".rstrip()


def bottom_up(roots: Iterable[_Node], parts: Callable[[_Node], Sequence[_Node]]) -> list[_Node]:
    order: dict[_Node, None] = {}
    pending = list(roots)[::-1]
    while pending:
        if waiting := [part for part in parts(pending[-1]) if part not in order]:
            pending += reversed(waiting)
        else:
            order[pending.pop()] = None
    return list(order)
