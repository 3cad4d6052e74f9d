"""The clauses that a theory's targets can reach, and how a row is passed along through them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mlrules.language.evidence import names
from mlrules.language.statements import Clause, Facts
from mlrules.language.terms import Value, indicator
from mlrules.language.theory import Theory
from mlrules.language.uses import Call, Predicate, Uses

Place = tuple[Predicate, int]


class Definitions:
    """A theory's global clauses by predicate. A run of facts is expanded only on demand."""

    def __init__(self, theory: Theory) -> None:
        self.clauses: dict[Predicate, list[Clause]] = defaultdict(list)
        self._runs: dict[Predicate, list[Facts]] = defaultdict(list)
        self._facts: dict[Predicate, list[Value]] = {}
        for statement in theory.statements:
            if isinstance(statement, Facts):
                for predicate in sorted(statement.indicators()):
                    self._runs[predicate].append(statement)
            elif isinstance(statement, Clause) and statement.seal is None:
                self.clauses[indicator(statement.head)].append(statement)
        self.predicates = dict.fromkeys([*self.clauses, *self._runs])

    def has_facts(self, predicate: Predicate) -> bool:
        return predicate in self._runs

    def facts(self, predicate: Predicate) -> list[Value]:
        """The facts of `predicate` that stand in runs."""
        if predicate not in self._facts:
            heads = (fact.head for run in self._runs.get(predicate, ()) for fact in run)
            self._facts[predicate] = [head for head in heads if indicator(head) == predicate]
        return self._facts[predicate]


class Reach:
    """`uses` has the clauses of each predicate that `roots` reach, callees before their callers.

    Once a goal is built at run time, any predicate whose name is data may be called: it is `late`.
    """

    def __init__(
        self, definitions: Definitions, own: set[Predicate], roots: Iterable[Predicate]
    ) -> None:
        self.uses: dict[Predicate, list[Uses]] = {}
        self.callers: dict[Predicate, list[tuple[Predicate, Uses, Call]]] = defaultdict(list)
        self.late: list[Predicate] = []
        self._definitions, self._own = definitions, own
        reached = self._visit(roots)
        self.is_late = any(clause.is_late for each in reached for clause in self.uses[each])
        by_name = defaultdict(list)
        for predicate in sorted(own) if self.is_late else ():
            by_name[predicate[0]].append(predicate)
        while self.is_late and reached:
            named = [each for name in self._mentioned(reached) for each in by_name.pop(name, ())]
            self.late += named
            reached = self._visit(named)

    def _visit(self, roots: Iterable[Predicate]) -> list[Predicate]:
        """Search depth first, and return the predicates that are new."""
        opened: dict[Predicate, list[Uses]] = {}
        pending = [(root, False) for root in roots][::-1]
        while pending:
            predicate, is_done = pending.pop()
            if is_done:
                self.uses[predicate] = opened[predicate]
            elif predicate not in opened and predicate not in self.uses:
                clauses = self._definitions.clauses.get(predicate, ())
                opened[predicate] = uses = [Uses(clause, self._own) for clause in clauses]
                calls = [(clause, call) for clause in uses for call in clause.calls]
                for clause, call in calls:
                    self.callers[call.predicate].append((predicate, clause, call))
                pending += [
                    (predicate, True),
                    *((call.predicate, False) for _, call in calls[::-1]),
                ]
        return list(opened)

    def _mentioned(self, predicates: list[Predicate]) -> Iterator[str]:
        for predicate in predicates:
            for clause in self.uses[predicate]:
                yield from sorted(clause.mentioned)
            for fact in self._definitions.facts(predicate):
                yield from names([*fact.args])

    def origins(self, places: Iterable[Place], only_unbound: bool = False) -> set[Place] | None:
        """`places`, and the arguments of heads that are passed to them, however indirectly. None if
        anything else is passed. With `only_unbound`, what an earlier goal has bound is left out.
        """
        pending = list(places)
        found = set(pending)
        while pending:
            predicate, place = pending.pop()
            for caller, clause, call in self.callers.get(predicate, ()):
                if only_unbound and place not in call.unbound:
                    continue
                if (origin := clause.place_of(call.arguments[place])) is None:
                    return None
                if (caller, origin) not in found:
                    found.add((caller, origin))
                    pending.append((caller, origin))
        return found

    def destinations(self, places: Iterable[Place]) -> set[Place]:
        """`places`, and the arguments of calls that they are passed to, however indirectly."""
        pending = list(places)
        found = set(pending)
        while pending:
            predicate, place = pending.pop()
            passed = {
                (call.predicate, index)
                for clause in self.uses[predicate]
                for call in clause.calls
                for index, argument in enumerate(call.arguments)
                if clause.place_of(argument) == place
            }
            pending += passed - found
            found |= passed
        return found
