"""A record and its related facts, as the facts and the holes that prolog/policy.pl takes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from mlrules.engine import wire
from mlrules.engine.rows import table
from mlrules.language.errors import InputError, suggest
from mlrules.language.inputs import Column, Inputs, plain_cell
from mlrules.language.needs import Need
from mlrules.language.parser import parse
from mlrules.language.statements import Clause, expand
from mlrules.language.terms import Term, Value, Var, indicator
from mlrules.language.theory import Theory
from mlrules.tables.keywords import respeller
from mlrules.tables.names import letters

_KEY_FIELDS = ("id", "ID", "Id")
DEFAULT_KEY = "record"

Related = Mapping[str, Iterable[Any]] | str | Theory


class Schema:
    """What a policy takes: `columns`, typed if they are `inputs`, and `relations`."""

    def __init__(
        self,
        theory: Theory,
        inputs: Inputs,
        columns: Mapping[str, Need],
        relations: set[tuple[str, int]],
    ) -> None:
        self._readers = {name: _reader(need, inputs.get(name)) for name, need in columns.items()}
        self._openings = {name: wire.encode(Term(name))[:-1] for name in self._readers}
        self._expected = [] if inputs else list(self._readers)  # Prolog sees an absent input itself
        self._inputs, self._relations = inputs, relations
        self._stored: dict[str, set[str]] = {}  # for each key, the cells that the theory fills
        for fact in theory.clauses:
            if indicator(fact.head)[0] in self._readers and indicator(fact.head)[1] == 2:
                self._stored.setdefault(repr(fact.head.args[0]), set()).add(fact.head.name)
        self._column_for = lru_cache(maxsize=4096)(self._respelled)

    def question(self, record: Mapping[str, Any], related: Related | None) -> tuple[Value, str]:
        """The record's key, and the text of the key, the facts and the holes."""
        if not isinstance(record, dict):
            if not hasattr(record, "items"):
                raise InputError(f"a record maps fields to values; this is {type(record).__name__}")
            record = dict(record.items())
        key = _key(record, needed=bool(related))
        row = _text("id", key)
        cells = self._cells(record)
        if self._stored:
            for name in cells.keys() & self._stored.get(repr(key), ()):
                hint = "give the record another id, or move the theory's fact into a case"
                raise InputError(f"the theory already has a fact for {Term(name, key)}", hint)
        facts = [
            f"{self._openings[name]}{row},{_text(name, cell)})" for name, cell in cells.items()
        ]
        holes: list[Term] = []
        supplied = self._add_related(related, key, cells, facts, holes) if related else {}
        if len(cells) < len(self._expected):
            if supplied:  # the facts of other rows do not fill a field that was left blank
                named = {name for name, is_same in map(self._column_for, record) if is_same}
                supplied = {n: own for n, own in supplied.items() if own or n not in named}
            absent = (n for n in self._expected if n not in cells and n not in supplied)
            holes += [Term(name, key, Var("_")) for name in absent]
        if self._inputs and not facts and not holes:  # nothing else shows that the row exists
            holes.append(Term(next(iter(self._inputs)), key, Var("_")))
        return key, f"{row},[{','.join(facts)}],{wire.encode(holes) if holes else '[]'}"

    def _cells(self, record: dict[str, Any]) -> dict[str, Value]:
        cells = {}
        for field, value in record.items():
            if field not in self._readers:
                name, is_same = self._column_for(field)
                if name is None or (name in record and not is_same):
                    continue
                if not is_same:
                    raise InputError(f"the policy has no input {field}", f"did you mean {name}?")
                if name in record or name in cells:
                    raise InputError(f"the record gives {name} twice, once as {field}")
                field = name
            if (cell := self._readers[field](value)) is not None:
                cells[field] = cell
        return cells

    def _respelled(self, field: object) -> tuple[str | None, bool]:
        """The column that `field` spells, as `Credit Score` does `credit_score`, or misspells."""
        by_letters = {letters(name): name for name in self._readers}
        nearest = get_close_matches(letters(field), by_letters, n=1, cutoff=0.8)
        return (by_letters[nearest[0]], nearest[0] == letters(field)) if nearest else (None, False)

    def _add_related(
        self,
        related: Related,
        key: Value,
        own: dict[str, Value],
        facts: list[str],
        holes: list[Term],
    ) -> dict[str, bool]:
        """Add the related facts to `facts` or `holes`. Return the names that were supplied, and
        for each whether it has a row for `key`.
        """
        tables = related if isinstance(related, Mapping) else _tables(related)
        seen = {(name, repr(key)): cell for name, cell in own.items()}
        supplied = dict.fromkeys(tables, False)
        for name, rows in tables.items():
            for row in table(name, rows):
                cells = self._related_cells(name, row)
                _check_spelling(key, name, cells[:1] if name in self._inputs else cells)
                if cells and cells[0] == key:
                    supplied[name] = True
                if name in self._inputs:
                    place = name, repr(cells[0])
                    if cells[0] is None:
                        raise InputError(f"a row of {name} does not say whose it is")
                    if place in seen and cells[1] not in (None, seen[place]):
                        raise InputError(f"{Term(name, cells[0])} has two values")
                    if place in seen:
                        continue
                    if cells[1] is not None:
                        seen[place] = cells[1]
                if any(cell is None for cell in cells):
                    holes.append(Term(name, *(Var("_") if c is None else c for c in cells)))
                else:
                    facts.append(_text(name, Term(name, *cells)))
        return supplied

    def _related_cells(self, name: str, row: Sequence[Any]) -> list[Value]:
        if (name, len(row)) not in self._relations:
            known = (f"{other}/{arity}" for other, arity in self._relations)
            hint = suggest(f"{name}/{len(row)}", known) or "declare it with @operational"
            raise InputError(f"the policy takes no facts for {name}/{len(row)}", hint)
        if name in self._inputs:
            return [plain_cell(row[0]), self._inputs[name].cell(row[1])]
        return [plain_cell(value) for value in row]


def _reader(need: Need, column: Column | None) -> Callable[[Value], Value]:
    """Text that rules compare with keywords is read as it is in a table."""
    read = column.cell if column else plain_cell
    if not need.keywords or (column and column.members):
        return read
    respell = respeller(need.keywords)

    def respelled(value: Value) -> Value:
        text = str(value).lower() if isinstance(value, bool) else value
        return read(respell(text) if isinstance(text, str) else text)

    return respelled


def _key(record: dict[str, Any], needed: bool) -> Value:
    for field in _KEY_FIELDS:
        if field in record:
            if (key := plain_cell(record[field])) is not None:
                return key
            if needed:
                raise InputError(f"the record's {field} is empty, so no fact can be about it")
    return DEFAULT_KEY


def _check_spelling(key: Value, name: str, cells: list[Value]) -> None:
    """An id from a URL is text, and one from a database is a number: they would never meet."""
    for cell in cells:
        if {type(cell), type(key)} == {int, str} and str(cell) == str(key):
            raise InputError(f"the record's id is {key!r}, but {name} has {cell!r}", "use one type")


def _text(field: str, cell: Value) -> str:
    if type(cell) is str:
        return encode_basestring(cell)
    if type(cell) in (int, float) and abs(cell) < 1e18:
        return repr(cell)
    if type(cell) is date:
        return f"date({cell.year},{cell.month},{cell.day})"
    try:
        return wire.encode(cell)
    except InputError as error:
        raise InputError(f"{field}: {error.message}", error.hint) from None


def _tables(facts: object) -> dict[str, list[Any]]:
    theory = parse(facts) if isinstance(facts, str) else facts
    if not isinstance(theory, Theory):
        raise InputError("facts must map names to rows", 'as in {"member": [("h1", "ann")]}')
    tables: dict[str, list[Any]] = {}
    for fact in expand(theory.statements):
        if not (isinstance(fact, Clause) and fact.body == "true"):
            raise InputError("facts can hold only facts", source=fact.source)
        tables.setdefault(indicator(fact.head)[0], []).append(getattr(fact.head, "args", ()))
    return tables
