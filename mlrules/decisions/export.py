"""A theory as one SELECT, for a database that holds the rows. See docs/sql.md."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import wrap

from mlrules.decisions.rulebook import Rulebook
from mlrules.engine.export import inert
from mlrules.engine.session import Session
from mlrules.language.errors import InputError
from mlrules.language.needs import Needs
from mlrules.language.theory import Theory
from mlrules.sql.arithmetic import PRECISION
from mlrules.sql.catalog import Catalog, Relation
from mlrules.sql.compiler import Compiler
from mlrules.sql.dialects import ROWS, TESTED, dialect_named, translated
from mlrules.sql.expressions import UNKNOWN, Sql, Unsupported, case, is_null, or_, query, sql
from mlrules.sql.fallback import standing_alone
from mlrules.sql.outputs import output
from mlrules.sql.reading import Reading, read, read_key
from mlrules.tables.sql import identifier

_HINT = "mlrules decide runs any theory; docs/sql.md says what SQL can express"


def to_sql(theory: Theory, dialect: str, table: str, key: str) -> str:
    dialect = dialect_named(dialect)
    if not (isinstance(table, str) and all(table.split("."))):
        raise InputError(f"{table!r} is not the name of a table", "write name or schema.name")
    if not (isinstance(key, str) and key):
        raise InputError(f"{key!r} is not the name of a column")
    with Session(Theory(map(inert, theory.statements)), has_columns=True, read_imports=False) as s:
        book = Rulebook(theory, s)
    needs = Needs(theory, book.builtins)
    try:
        book.check_supplied(needs.relations)
        book.check_plain(theory, needs.columns)
        with standing_alone():
            text = _Query(theory, book, needs, table, key).text()
        return f"{_comment(theory, needs, dialect)}{translated(text, dialect)}\n"
    except Unsupported as error:
        raise _located(error, book) from None


class _Query:
    """Each table is read in a step of its own, and the targets are selected from those."""

    def __init__(self, theory: Theory, book: Rulebook, needs: Needs, table: str, key: str) -> None:
        self._book, self._needs, self._key = book, needs, key
        self._steps: list[str] = []
        own = read_key(key, "_key", needs.key)
        cells = {name: read(name, identifier(name), need) for name, need in needs.columns.items()}
        is_bad = or_(*(each.is_bad for each in (own, *cells.values())))
        if theory.imports or not needs.is_local:
            is_bad = or_(is_bad, is_null(own.value))
        others = {"_id": sql(f"r.{identifier(key)}"), "_bad": is_bad}
        self._add_step(
            ROWS, ".".join(map(identifier, table.split("."))), [own, *cells.values()], others
        )
        self._catalog = Catalog(
            ROWS,
            own.column._replace(has_gaps=False),
            {name: each.column for name, each in cells.items()},
            {
                name: self._imported(number, name, each.columns)
                for number, (name, each) in enumerate(theory.imports.items(), 1)
            },
        )

    def text(self) -> str:
        values, hazards = self._targets()
        hazard = or_(sql("r._bad"), *hazards)
        columns = {identifier(self._key): sql("r._id")}
        for name, (value, typed) in values.items():
            while identifier(name).casefold() in map(str.casefold, columns):
                name += "_"
            columns[identifier(name)] = sql(typed, case([(hazard, sql("(NULL)"))], value))
        rest = query(columns, ROWS)
        joint = ", " if rest.startswith("WITH ") else " "
        return f"WITH {', '.join(self._steps)}{joint}{rest.removeprefix('WITH ')}"

    def _targets(self) -> tuple[dict[str, tuple[Sql, str]], list[Sql]]:
        compiler = Compiler(self._book.definition, self._catalog)
        truths = (name for name, need in self._needs.columns.items() if need.kind == "boolean")
        booleans = [self._catalog.columns[name].of("r").sql for name in truths]
        values = {target.name: (UNKNOWN, "{0}") for target in self._book.targets}
        hazards = []
        for target in self._book.written:
            value, hazard, typed = output(compiler, target, booleans)
            values[target.name] = value, typed
            hazards.append(hazard)
        return values, hazards

    def _imported(self, number: int, name: str, headers: Iterable[str]) -> Relation:
        readings = [
            (read_key if need.is_key else read)(header, identifier(header), need)
            for header, need in zip(headers, self._needs.imported[name], strict=True)
        ]
        self._add_step(step := f"_import{number}", identifier(name), readings, {})
        return Relation(step, [each.column for each in readings], is_ordered=False)

    def _add_step(
        self, name: str, table: str, readings: Iterable[Reading], others: dict[str, Sql]
    ) -> None:
        columns = {each.column.sql: each.value for each in readings} | others
        self._steps.append(f"{name} AS ({query(columns, table, stem=f'{name}_')})")


def _located(error: Unsupported, book: Rulebook) -> Unsupported:
    rules = (rule for rules in book.rules.values() for rule in rules if rule.head is error.head)
    rule = next(rules, None)
    what = f"the rule {rule}" if rule else "this theory"
    return Unsupported(f"SQL cannot express {what}: {error.message}", error.hint or _HINT)


def _comment(theory: Theory, needs: Needs, dialect: str) -> str:
    origin = ", ".join(dict.fromkeys(_files(theory))) or "a theory"
    paragraphs = [
        f"Exported by mlrules from {origin}, for {dialect}"
        + ("." if dialect in TESTED else ", on which the export is not tested."),
        "NULL is unknown, or an error in the row.",
        *(f"{_plain(name)} comes from the theory, not from a column." for name in needs.optional),
        f"Precision: numbers are 8-byte floats. Computed numbers that differ by under {PRECISION}"
        " of their operands' size count as equal.",
    ]
    return "".join(f"-- {line}\n" for each in paragraphs for line in wrap(each, 97))


def _files(theory: Theory) -> Iterator[str]:
    for _, each in theory.declarations():
        if each.source and not each.source.file.startswith("<"):
            yield _plain(Path(each.source.file).name)


def _plain(name: str) -> str:
    """`name` with nothing that could end a comment or be expanded in one."""
    return "".join(c if c.isalnum() or c in " ._-" else "?" for c in name)
