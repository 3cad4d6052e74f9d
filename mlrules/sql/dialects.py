"""A query in another dialect: sqlglot's translation, and the changes of shape that it leaves."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.dialects import DIALECTS

from mlrules.language.errors import InputError, suggest
from mlrules.sql.expressions import Unsupported

ROWS = "_rows"  # the step that reads the table to decide
TESTED = ("duckdb", "postgres", "spark")
_NAMES = sorted({name.lower() for name in DIALECTS} - {"dax", "prql", "solr", "tableau"})
_ALIASES = {"postgresql": "postgres", "pyspark": "spark"}
_SPARKS = ("spark", "databricks")
_WIDTH = 88

Node = Any


def dialect_named(name: str) -> str:
    found = _ALIASES.get(folded := str(name).lower(), folded)
    if found not in _NAMES:
        hint = suggest(found, _NAMES) or f"choose one of {', '.join(_NAMES)}"
        raise InputError(f"there is no SQL dialect {name}", hint)
    return found


def translated(text: str, dialect: str) -> str:
    """`text`, which is in DuckDB's dialect, laid out for reading in `dialect`."""
    try:
        tree = sqlglot.parse_one(text, read="duckdb")
        for change in (*_COMMON, *_changes_for(dialect)):
            change(tree)
        _keep_on_one_line(tree, dialect)
        return _written(tree, dialect, pretty=True, max_text_width=_WIDTH)
    except RecursionError:
        raise Unsupported("the rules are nested too deeply") from None
    except sqlglot.errors.UnsupportedError as error:
        raise Unsupported(f"{dialect} lacks what the rules need: {error!s:.200}") from None


def _changes_for(dialect: str) -> list[Callable[[Node], None]]:
    is_typed = sqlglot.Dialect.get_or_raise(dialect).TYPED_DIVISION
    changes: list[Callable[[Node], None]] = [lambda tree: _divide_plainly(tree, is_typed)]
    if dialect == "duckdb":
        return changes
    if dialect in _SPARKS:
        return [*changes, _floor_as_double, _hide_variables, _join_lookups, _refuse_deep_references]
    if dialect == "postgres":
        return [*changes, _cast_strictly, _remove_nulls, _fence_steps]
    return [*changes, _cast_strictly, _join_lists]


def _written(node: Node, dialect: str, **options: Any) -> str:
    return str(node.sql(dialect, unsupported_level=sqlglot.ErrorLevel.RAISE, **options))


def _each(tree: Node, *kinds: Any) -> list[Node]:
    """Inner nodes first, so that each can be replaced."""
    return list(tree.find_all(*kinds))[::-1]


def _wrap(node: Node, around: Callable[[Node], Node]) -> None:
    node.replace(hole := exp.Null())
    hole.replace(around(node))


def _flatten_steps(tree: Node) -> None:
    flat = []
    for cte in tree.ctes:
        if inner := cte.this.ctes:
            flat += inner[0].parent.pop().expressions
        flat.append(cte)
    tree.ctes[0].parent.set("expressions", flat)


def _drop_parentheses(tree: Node) -> None:
    for node in _each(tree, exp.Paren):
        inner, outer = _binding(node.this), _binding(node.parent)
        if not outer or not inner or inner > outer:
            node.replace(node.this)


def _binding(node: Node) -> int:
    """How tightly an operator binds, or 0 for what is no operator."""
    levels: Any = exp.Connector, exp.Not, exp.Predicate, (exp.Add, exp.Sub), (exp.Binary, exp.Neg)
    return next((n for n, kinds in enumerate(levels, 1) if isinstance(node, kinds)), 0)


def _sources(select: Node) -> list[Node]:
    return [select.find(exp.From).this, *(join.this for join in select.args.get("joins") or ())]


def _outer_columns(node: Node, select: Node) -> Iterator[Node]:
    """The columns in `node` that neither `select` nor a query within it supplies."""
    own = {source.alias for each in select.find_all(exp.Select) for source in _sources(each)}
    return (column for column in node.find_all(exp.Column) if column.table not in {"", *own})


def _limit_firsts(tree: Node) -> None:
    for first in _each(tree, exp.First):
        select, order = first.parent, first.this
        first.replace(order.this.pop())
        select.order_by(*order.expressions, copy=False).limit(1, copy=False)


def _aggregate_own_rows(tree: Node) -> None:
    """Standard SQL gives an aggregate of an outer row's columns to the outer query."""
    for select in _each(tree, exp.Select):
        what = select.expressions[0]
        found = [each for each in what.find_all(exp.AggFunc) if each.parent_select is select]
        if not any(any(_outer_columns(each, select)) for each in found):
            continue
        values = [each for each in found if not isinstance(each.this, exp.Star)]
        select.set("expressions", [exp.alias_(values[0].this, "v")])
        for each in values:
            each.set("this", exp.column("v"))
        outer = exp.Select(expressions=[what])
        select.replace(outer)
        outer.from_(select.subquery("s", copy=False), copy=False)


_COMMON = (_flatten_steps, _limit_firsts, _aggregate_own_rows, _drop_parentheses)


def _divide_plainly(tree: Node, is_typed: bool) -> None:
    """Each division has a float in it and a guard against zero already."""
    for node in tree.find_all(exp.Div):
        node.set("safe", False)
        node.set("typed", is_typed)


def _cast_strictly(tree: Node) -> None:
    for node in _each(tree, exp.TryCast):
        node.replace(exp.Cast(this=node.this, to=node.to))


def _remove_nulls(tree: Node) -> None:
    for node in _each(tree, exp.ArrayCompact):
        node.replace(exp.Anonymous(this="ARRAY_REMOVE", expressions=[node.this, exp.Null()]))


def _join_lists(tree: Node) -> None:
    """Few dialects agree on arrays, so a list is text with commas."""
    for node in _each(tree, exp.ArrayCompact):
        item = "COALESCE(',' || CAST(:x AS TEXT), '')"
        items = [_filled(item, each) for each in node.this.expressions]
        whole = items[0]
        for each in items[1:]:
            whole = exp.DPipe(this=whole, expression=each)
        node.replace(_filled("SUBSTRING(:x, 2)", whole))


def _filled(template: str, node: Node) -> Node:
    return exp.replace_placeholders(sqlglot.parse_one(template), x=node)


def _fence_steps(tree: Node) -> None:
    """PostgreSQL copies a step's expressions into each use, which can double them at every step.
    A table that is searched must be copied, though, for its indexes to serve.
    """
    searched = {table.name for table in tree.find_all(exp.Table) if table.alias != "r"}
    for cte in tree.ctes:
        if cte.alias in searched:
            cte.set("materialized", False)
        elif cte.alias.rpartition("_")[0] not in searched:
            cte.this.offset(0, copy=False)


def _floor_as_double(tree: Node) -> None:
    """Spark's FLOOR gives an integer, whose overflow is an error."""
    for node in _each(tree, exp.Floor, exp.Ceil):
        _wrap(node, lambda each: exp.Cast(this=each, to=exp.DataType.build("double")))


def _hide_variables(tree: Node) -> None:
    """Spark replaces `${name}` before it parses, in quotes too."""
    for node in _each(tree, exp.Literal):
        if node.is_string and "${" in node.name:
            pieces = node.name.replace("${", "$\0{").split("\0")
            parts = [exp.Literal.string(piece) for piece in pieces]
            node.replace(exp.Anonymous(this="CONCAT", expressions=parts))


def _join_lookups(tree: Node) -> None:
    """Spark fails to plan a subquery in a subquery. The cell of another row can be a join."""
    for query in _each(tree, exp.Subquery):
        inner, outer = query.this, query.parent_select
        source, what = _sources(inner)[0], inner.expressions[0]
        if source.name != ROWS or _sources(outer)[0].alias == "r":
            continue
        match = inner.args["where"].this
        if not isinstance(match, exp.EQ) or not isinstance(what, exp.Max):
            continue
        if source.alias not in (each.alias for each in _sources(outer)):
            outer.join(source, on=match, join_type="left", copy=False)
        query.replace(what.this)


def _refuse_deep_references(tree: Node) -> None:
    for query in tree.find_all(exp.Subquery, exp.Exists):
        select = query.find(exp.Select)
        if isinstance(query.parent, exp.From | exp.Join):
            continue
        near = {source.alias for source in _sources(query.parent_select)}
        if any(column.table not in near for column in _outer_columns(select, select)):
            raise Unsupported(
                "Spark cannot run a search within a search that reads the row being decided",
                "work out the inner one in a rule of its own, that depends on the row alone",
            )


def _keep_on_one_line(tree: Node, dialect: str) -> None:
    """sqlglot breaks the line at each parenthesis and each WHEN, however short."""
    pending = [tree]
    while pending:
        node = pending.pop()
        is_broken = isinstance(node, exp.Paren | exp.Case | exp.Connector)
        if is_broken and (text := _line(node, dialect) or _line_per_branch(node, dialect)):
            node.replace(exp.Var(this=text))
        else:
            pending += node.iter_expressions()


def _line(node: Node, dialect: str) -> str:
    """The text of `node` if that is short, and else ""."""
    if any(islice(node.walk(), _WIDTH, None)):
        return ""
    text = _written(node, dialect)
    return text if len(text) <= _WIDTH and text.isprintable() else ""


def _line_per_branch(node: Node, dialect: str) -> str:
    if not isinstance(node, exp.Case):
        return ""
    words: list[tuple[str, Node]] = []
    for branch in node.args["ifs"]:
        words += ("\n  WHEN", branch.this), (" THEN", branch.args["true"])
    if default := node.args.get("default"):
        words.append(("\n  ELSE", default))
    texts = [(word, _line(part, dialect)) for word, part in words]
    is_short = all(text for _, text in texts)
    return f"CASE{''.join(f'{word} {text}' for word, text in texts)}\nEND" if is_short else ""
