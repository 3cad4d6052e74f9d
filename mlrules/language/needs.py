"""What a theory needs of a table: which columns, and what kind of value each must hold.

Kinds are inferred as types are in ML: places that hold the same values are joined, from callees up
to callers, and each call has its own copy of the arguments that no table is tied to.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from mlrules.language.declarations import is_indicator
from mlrules.language.evidence import Clue, FactArgument, Link, Slot, clues, instances
from mlrules.language.evidence import Kind as Kind
from mlrules.language.inputs import Column
from mlrules.language.reach import Definitions, Place, Reach
from mlrules.language.statements import Case, Clause, expand
from mlrules.language.terms import Term, Value, Var, indicator, subterms
from mlrules.language.theory import Theory
from mlrules.language.uses import Predicate, Uses

_NOUNS = {(name, 2) for name in ("length", "name", "last", "prefix", "subset", "reverse")}
"""Built-ins that are of no use on a row's key, so that such a call means a column."""

_NUMERAL = re.compile(r"[-+]?[\d.]+")


@dataclass(frozen=True)
class Need:
    """`any` is for a column whose use does not tell, or that holds both numbers and keywords.

    `keywords` are the texts that the theory compares it with, and `declared` is its `@input`.
    One that `is_key` holds the keys of rows, which stay as typed.
    """

    kind: Kind = "any"
    keywords: tuple[str, ...] = ()
    declared: Column | None = None
    is_key: bool = False


class Needs:
    """What the clauses that the targets reach, or without targets all clauses, ask of tables.

    `columns` must be in the table, and `optional` ones may be, as the theory has clauses for them.
    `imported` has a need for each column of each import, and `key` is that of the row's key.
    `relations` are the other predicates that are operational or undefined; `builtins` are not.
    A built-in that is called on the row is a column if the table has one: it is `present`.
    `is_local` is true if deciding a row certainly reads no cell of another row.
    """

    def __init__(
        self, theory: Theory, builtins: Collection[Predicate] = (), present: Iterable[str] = ()
    ) -> None:
        self._definitions = definitions = Definitions(theory)
        self._inputs = {term.args[0]: Column(*term.args) for term in theory.declared("input")}
        self._targets = list(theory.targets)
        imports = [(name, len(each.columns)) for name, each in theory.imports.items()]
        declared = {(name, 2) for name in self._inputs} | _named(theory.declared("operational"))
        operational = declared | _in_cases(theory)
        first = _named(theory.declared("first"))
        own = {*definitions.predicates, *operational, *imports, *first}
        own |= _named(theory.declared("directive"))
        nouns = ({(name, 2) for name in present} | (set() if declared else _NOUNS)) - own
        operational |= self._given_a_row(nouns | self._plain_facts() - operational - first, own)
        self._reach = Reach(definitions, own | operational, self._targets or definitions.predicates)
        reached = [each for each in self._reach.uses if each not in imports]
        undefined = {p for p in reached if not (p in own or p in builtins or p in self._targets)}
        supplied = [p for p in reached if p in operational or p in undefined]
        columns = [p for p in supplied if p[1] == 2 and (p in operational or not declared)]

        self._key = Slot(is_shared=True)
        self._arguments: dict[Predicate, list[Slot]] = {}
        self._infer(columns, imports)
        self.key = self._key_need()
        self.columns: dict[str, Need] = {}
        self.optional: dict[str, Need] = {}
        for column in columns:
            is_optional = column in definitions.predicates and column[0] not in self._inputs
            (self.optional if is_optional else self.columns)[column[0]] = self._need((column, 1))
        self.imported = {p[0]: [self._need((p, i)) for i in range(p[1])] for p in imports}
        self.relations: set[Predicate] = set(supplied) - set(columns)
        keyed = first | {p for p in imports if p in declared and p[0] in self._inputs}
        self.is_local = self._is_local(columns, keyed)

    def _plain_facts(self) -> set[Predicate]:
        clauses = self._definitions.clauses
        pairs = (p for p in self._definitions.predicates if p[1] == 2 and p not in self._targets)
        return {p for p in pairs if all(c.body == "true" for c in clauses.get(p, ()))}

    def _given_a_row(self, candidates: set[Predicate], own: set[Predicate]) -> set[Predicate]:
        """Those that are called with the row that is decided, and so are columns."""
        if not candidates:
            return candidates
        reach = Reach(self._definitions, own | candidates, self._targets)
        rows = reach.destinations((target, 0) for target in self._targets)
        return {each for each in candidates if (each, 0) in rows}

    def _is_local(self, columns: list[Predicate], keyed: set[Predicate]) -> bool:
        """A `keyed` predicate lists all rows if it is called with a key unbound."""
        rows = self._reach.origins((column, 0) for column in columns)
        keys = self._reach.origins(((p, i) for p in keyed for i in range(p[1] - 1)), True)
        if self._reach.is_late or not self._targets or rows is None or keys is None:
            return False
        return not any(place and predicate in self._targets for predicate, place in rows | keys)

    def _infer(self, columns: list[Predicate], imports: list[Predicate]) -> None:
        for predicate in (*self._reach.uses, *imports):
            self._arguments[predicate] = [Slot() for _ in range(predicate[1])]
        for predicate in (*columns, *imports):
            for slot in self._arguments[predicate]:
                slot.share()
            if predicate[1] == 2 and predicate[0] in self._inputs:
                self._arguments[predicate][1].add(*_declared_clues(self._inputs[predicate[0]]))
        for predicate in (*columns, *self._targets):
            for slot in self._arguments[predicate][:1]:
                slot.join(self._key)
        for predicate in set(self._reach.late).intersection([*columns, *imports]):
            self._arguments[predicate][-1].add(Clue("any"))  # it has uses that cannot be seen
        done: set[Predicate] = set()
        for predicate, clauses in self._reach.uses.items():
            for call in (call for clause in clauses for call in clause.calls):
                slots = self._arguments[call.predicate]
                if call.predicate in done:
                    slots = instances(slots)
                for given, slot in zip(call.slots, slots, strict=True):
                    given.join(slot)
                    if call.predicate not in done and call.predicate != predicate:
                        slot.share()  # in a mutual recursion, its evidence is still to come
            self._join_heads(predicate, clauses)
            done.add(predicate)

    def _join_heads(self, predicate: Predicate, clauses: list[Uses]) -> None:
        """Clauses are alternatives. Where they give an argument from different columns, a caller's
        use holds for each, unless a constant picks the clause. One clause's does not for another.
        """
        picks = any(not isinstance(each, Var) for clause in clauses for each in clause.arguments)
        for place, argument in enumerate(self._arguments[predicate]):
            slots = list({clause.slots[place].root(): None for clause in clauses})
            if self._definitions.has_facts(predicate):
                slots.append(Slot(FactArgument(predicate, place)))
            tied = sum(slot.is_shared for slot in slots)
            for slot in slots:
                if len(slots) == 1 or not tied:
                    argument.join(slot)
                else:
                    argument.add(Link(slot, is_sure=False))
                    slot.add(Link(argument, is_sure=tied == 1 or not picks))
                    argument.share()
                    slot.share()

    def _clues(self, slots: list[Slot]) -> dict[Clue, None]:
        found: dict[Clue, None] = {}
        for evidence in (each for slot in slots for each in slot.evidence):
            if isinstance(evidence, Clue):
                found[evidence] = None
            elif isinstance(evidence, FactArgument):
                for fact in self._definitions.facts(evidence.predicate):
                    found |= dict.fromkeys(clues(fact.args[evidence.place]))
        return found

    def _key_need(self) -> Need:
        """Keys stay as typed, so a constant shows a kind only if it is text that looks a number."""
        found = self._clues(self._key.linked())
        is_clear = any(
            constant is None or (kind == "text" and _NUMERAL.fullmatch(constant))
            for kind, constant in found
        )
        return Need(_kind(found) if is_clear else "any", is_key=True)

    def _need(self, place: Place) -> Need:
        (name, arity), index = place
        if (arity, index) == (2, 1) and (column := self._inputs.get(name)):
            declared = _declared_clues(column)
            used = (
                self._clues(self._arguments[name, 2][1].linked()) if column.kind == "text" else ()
            )
            return Need(_kind(declared), _keywords([*declared, *used]), column)
        slot = self._arguments[name, arity][index]
        if self._key.root() in (linked := slot.linked()):
            return self.key
        found = self._clues(linked)
        kind = _kind(found)
        if kind not in ("text", "any") and not self._clues(slot.linked(only_sure=True)):
            kind = "any"
        return Need(kind, () if kind == "boolean" else _keywords(found))


def declared_needs(theory: Theory, names: Collection[str]) -> dict[str, Need]:
    """How a new rule would read those of `names` that have an `@input`."""
    inputs = (Column(*term.args) for term in theory.declared("input") if term.args[0] in names)
    found = ((column, _declared_clues(column)) for column in inputs)
    return {column.name: Need(_kind(own), _keywords(own), column) for column, own in found}


def _kind(found: Iterable[Clue]) -> Kind:
    kinds = {clue.kind for clue in found}
    return "text" if kinds == {"text", "boolean"} else kinds.pop() if len(kinds) == 1 else "any"


def _keywords(found: Iterable[Clue]) -> tuple[str, ...]:
    return tuple(clue.constant for clue in found if isinstance(clue.constant, str))


def _declared_clues(column: Column) -> list[Clue]:
    match column.kind:
        case Term("one_of", (members,)):
            return list(dict.fromkeys(clues(members)))
        case "integer" | Term():
            return [Clue("number")]
    return [Clue(column.kind)]


def _named(terms: list[Value]) -> set[Predicate]:
    """The predicates that declarations name as `name/arity`."""
    return {term.args for term in _members(terms) if is_indicator(term)}


def _members(terms: list[Value]) -> Iterator[Value]:
    for term in terms:
        is_directive = indicator(term) in (("dynamic", 1), ("table", 1))
        yield from subterms(term) if is_directive else [term]


def _in_cases(theory: Theory) -> set[Predicate]:
    cases = (s for s in theory.statements if isinstance(s, Case))
    return {indicator(s.head) for c in cases for s in expand(c.statements) if isinstance(s, Clause)}
