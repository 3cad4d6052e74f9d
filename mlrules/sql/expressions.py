"""SQL expressions as a graph in which equal parts are one node, and its text as a query."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from weakref import WeakValueDictionary

from mlrules.language.errors import Error

_MAX_CHARACTERS = 2_000_000


class Unsupported(Error):
    """The rules use something that SQL cannot express, so Prolog must run them."""


class Sql:
    """`template` with `{0}`, `{1}`... for its `parts`. `free` are the aliases of the enclosing
    subqueries that it reads; without any, it depends on the row alone.
    """

    __slots__ = ("__weakref__", "free", "parts", "template")

    def __init__(self, template: str, parts: tuple["Sql", ...], free: frozenset[str]) -> None:
        self.template, self.parts, self.free = template, parts, free


_nodes: WeakValueDictionary[tuple[object, ...], Sql] = WeakValueDictionary()
_NO_ALIASES: frozenset[str] = frozenset()


def sql(template: str, *parts: Sql, reads: str = "", binds: Iterable[str] = ()) -> Sql:
    """The node for `template`. One without parts is plain text, whose braces are its own."""
    key = template, parts, reads
    if (node := _nodes.get(key)) is None:
        free = frozenset([reads]) if reads else _NO_ALIASES
        for part in parts:
            if part.free:
                free |= part.free.difference(binds)
        node = _nodes[key] = Sql(template, parts, free)
    return node


TRUE, FALSE, NULL, ZERO = sql("TRUE"), sql("FALSE"), sql("NULL"), sql("0")
UNKNOWN = sql("CAST(NULL AS BOOLEAN)")


def joined(separator: str, parts: Sequence[Sql], around: str = "(%s)") -> Sql:
    return sql(around % separator.join(f"{{{i}}}" for i in range(len(parts))), *parts)


def _connective(word: str, neutral: Sql, decisive: Sql, parts: Iterable[Sql]) -> Sql:
    distinct = [part for part in dict.fromkeys(parts) if part is not neutral]
    if decisive in distinct:
        return decisive
    return joined(word, distinct) if len(distinct) > 1 else distinct[0] if distinct else neutral


def and_(*parts: Sql) -> Sql:
    return _connective(" AND ", TRUE, FALSE, parts)


def or_(*parts: Sql) -> Sql:
    return _connective(" OR ", FALSE, TRUE, parts)


def not_(part: Sql) -> Sql:
    return FALSE if part is TRUE else TRUE if part is FALSE else sql("(NOT {0})", part)


def is_null(part: Sql) -> Sql:
    return FALSE if part in (TRUE, FALSE) else sql("({0} IS NULL)", part)


def surely(part: Sql) -> Sql:
    return part if part in (TRUE, FALSE) else sql("COALESCE({0}, FALSE)", part)


def possibly(part: Sql) -> Sql:
    return part if part in (TRUE, FALSE) else sql("COALESCE({0}, TRUE)", part)


def case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql = NULL) -> Sql:
    parts: list[Sql] = []
    for condition, result in branches:
        if condition is TRUE:
            otherwise = result
            break
        if condition is not FALSE:
            parts += condition, result
    if all(result is otherwise for result in parts[1::2]):
        return otherwise
    whens = " ".join(f"WHEN {{{i}}} THEN {{{i + 1}}}" for i in range(0, len(parts), 2))
    if otherwise is NULL:
        return sql(f"CASE {whens} END", *parts)
    return sql(f"CASE {whens} ELSE {{{len(parts)}}} END", *parts, otherwise)


def folded(operator: str, parts: Sequence[Sql]) -> Sql:
    """`parts` joined in a balanced tree, since databases limit the depth of an expression."""
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    half = len(parts) // 2
    left, right = folded(operator, parts[:half]), folded(operator, parts[half:])
    return sql(f"({{0}} {operator} {{1}})", left, right)


def union(masks: Iterable[Sql]) -> Sql:
    return folded("|", [mask for mask in dict.fromkeys(masks) if mask is not ZERO])


def query(columns: Mapping[str, Sql], source: str, rest: str = "") -> str:
    """Select `columns` from `source`, whose row they call `r`. A part that is used more than once
    is computed once, as a column of an earlier step.
    """
    order = _bottom_up(columns.values())
    uses = Counter(columns.values())
    for node in order:
        for index, part in enumerate(node.parts):
            uses[part] += node.template.count(f"{{{index}}}") if len(node.parts) < 9 else 1
    text: dict[Sql, str] = {}
    needs: dict[Sql, int] = {}  # how many steps must come before it
    steps: list[list[str]] = []
    for number, node in enumerate(order):
        parts = [text[part] for part in node.parts]
        if sum(map(len, parts)) > _MAX_CHARACTERS:
            raise Unsupported("the rules are too large for one SQL query")
        text[node] = node.template.format(*parts) if parts else node.template
        needs[node] = max((needs[part] for part in node.parts), default=0)
        if uses[node] > 1 and not node.free and (parts or "(SELECT" in node.template):
            if needs[node] == len(steps):
                steps.append([])
            steps[needs[node]].append(f"{text[node]} AS _{number}")
            text[node], needs[node] = f"r._{number}", needs[node] + 1
    definitions = []
    for number, step in enumerate(steps, 1):
        definitions.append(f"_step{number} AS (SELECT r.*, {', '.join(step)} FROM {source} AS r)")
        source = f"_step{number}"
    selected = ", ".join(f"{text[node]} AS {name}" for name, node in columns.items())
    start = f"WITH {', '.join(definitions)} " if steps else ""
    return f"{start}SELECT {selected} FROM {source} AS r {rest}".rstrip()


def _bottom_up(roots: Iterable[Sql]) -> list[Sql]:
    order: dict[Sql, None] = {}
    pending = list(roots)[::-1]
    while pending:
        if waiting := [part for part in pending[-1].parts if part not in order]:
            pending += reversed(waiting)
        else:
            order[pending.pop()] = None
    return list(order)
