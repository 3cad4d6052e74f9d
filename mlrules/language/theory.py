"""`Theory`: clauses, declarations and cases, as immutable data."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from mlrules.language.errors import InputError, suggest
from mlrules.language.files import write_atomically
from mlrules.language.printer import theory_text
from mlrules.language.statements import (
    Case,
    Clause,
    Declaration,
    Example,
    Import,
    Statement,
    expand,
    imports_among,
)
from mlrules.language.terms import Value, variant_key


class Written(NamedTuple):
    """The text that a theory was read from. Its paths start at `folder`, if it is from a file."""

    text: str
    file: str = "<text>"
    folder: Path | None = None


class Theory:
    """What a `.rules` file says. Two theories are equal if they differ in layout and variable
    names at most, and `parse(str(theory)) == theory`.

    It may remember how it was `written`. A `verbatim` one, such as a revised theory, prints and
    saves as that text, whose paths start at the folder of its file.
    """

    __slots__ = ("_statements", "_verbatim", "_written")

    def __init__(
        self,
        statements: Iterable[Statement] = (),
        written: Written | None = None,
        *,
        verbatim: bool = False,
    ) -> None:
        self._statements, self._written, self._verbatim = tuple(statements), written, verbatim

    @property
    def written(self) -> Written | None:
        return self._written

    @property
    def verbatim(self) -> bool:
        return self._verbatim

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self._statements

    @property
    def clauses(self) -> tuple[Clause, ...]:
        """The facts and rules that are outside any case, in order."""
        return tuple(s for s in expand(self._statements) if isinstance(s, Clause))

    @property
    def cases(self) -> tuple[str, ...]:
        """The names of the cases."""
        return tuple({s.name: None for s in self._statements if isinstance(s, Case)})

    def case(self, name: str) -> "Theory":
        """This theory without its other cases."""
        if name not in self.cases:
            raise InputError(f"there is no case {name}", suggest(str(name), self.cases))
        return Theory(s for s in self._statements if not isinstance(s, Case) or s.name == name)

    @property
    def examples(self) -> tuple[Example, ...]:
        """The `@positive` and `@negative` examples, each with its case."""
        return tuple(
            Example(each.term, each.kind == "positive", case, each.source)
            for case, each in self.declarations()
            if each.kind in ("positive", "negative")
        )

    def declarations(self) -> Iterator[tuple[str | None, Declaration]]:
        """Every declaration, with the name of the case that it stands in."""
        for statement in self._statements:
            if isinstance(statement, Declaration):
                yield None, statement
            elif isinstance(statement, Case):
                inner = statement.statements
                yield from ((statement.name, s) for s in inner if isinstance(s, Declaration))

    def declared(self, kind: str) -> list[Value]:
        """What the declarations `@kind` name."""
        return [each.term for _, each in self.declarations() if each.kind == kind]

    @property
    def targets(self) -> dict[tuple[str, int], bool]:
        """The name and arity of each `@target`, and whether it collects `all` values."""
        found = ((t, t.name == "all") for t in self.declared("target"))
        return {(t.args[0] if is_all else t).args: is_all for t, is_all in found}

    @property
    def imports(self) -> dict[str, Import]:
        """Each `@import`, by the name of its predicate."""
        return imports_among(self._statements)

    def to_prolog(self, case: str | None = None) -> str:
        """A self-contained program that plain `swipl` runs with the same answers."""
        from mlrules.engine.export import to_prolog

        return to_prolog(self, case)

    def to_sql(self, dialect: str = "duckdb", table: str = "data", key: str = "id") -> str:
        """One SELECT that gives the `key` and the targets for each row of `table`."""
        from mlrules.decisions.export import to_sql

        return to_sql(self, dialect, table, key)

    def to_dot(self) -> str:
        """Which predicates depend on which, for Graphviz. Negative edges are marked."""
        from mlrules.engine.graph import dependencies
        from mlrules.render.graphs import dependency_drawing, dot_text

        return dot_text(dependency_drawing(*dependencies(self)))

    def to_mermaid(self) -> str:
        """The graph of `to_dot`, as a Mermaid flowchart."""
        from mlrules.engine.graph import dependencies
        from mlrules.render.graphs import dependency_drawing, mermaid_text

        return mermaid_text(dependency_drawing(*dependencies(self)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the theory to `path`, atomically: as Prolog if it ends in `.pl`."""
        if Path(path).suffix.lower() == ".pl":
            text = self.to_prolog()
        elif self._verbatim:
            from mlrules.language.passages import text_in

            text = text_in(self, Path(path).parent)
        else:
            text = str(self)
        write_atomically(path, text.encode())

    def __add__(self, other: "Theory") -> "Theory":
        if not isinstance(other, Theory):
            hint = "make a Theory of text with mlrules.parse"
            raise InputError(f"cannot add {type(other).__name__} to a theory", hint)
        known = {s for s in self._statements if isinstance(s, Declaration)}
        new = (s for s in other._statements if not (isinstance(s, Declaration) and s in known))
        return Theory((*self._statements, *new))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Theory) and _key(self._statements) == _key(other._statements)

    def __hash__(self) -> int:
        return hash(_key(self._statements))

    def __str__(self) -> str:
        if self._verbatim and self._written:
            return self._written.text
        return theory_text(self._statements)

    def _repr_html_(self) -> str:
        from mlrules.render.pages import theory_html

        return theory_html(self)

    def __repr__(self) -> str:
        return f"<Theory of {len(self.clauses)} clauses and {len(self.cases)} cases>"


def _key(statements: Iterable[Statement]) -> tuple[Any, ...]:
    return tuple(
        (s.name, _key(s.statements))
        if isinstance(s, Case)
        else (s.kind, variant_key(s.term))
        if isinstance(s, Declaration)
        else (s.name, s.citation, s.seal, variant_key([s.head, s.body]))
        for s in expand(statements)
    )
