"""What an induced rule rests on. A deduced rule has a seal for that, which the engine checks."""

from math import inf

from mlrules.knowledge.document import Entry, digest_of
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, indicator, subterms
from mlrules.language.theory import Theory
from mlrules.symbolic.prohibitions import unguarded
from mlrules.symbolic.told import declared_data


class Sources:
    """The clauses that were told or advised, but for the facts of operational predicates, and
    those that were induced. Prohibitions do not count: they restrict a rule, and leave it standing.
    """

    def __init__(self, entries: list[Entry]) -> None:
        told = Theory(s for e in entries if e.origin.kind != "learned" for s in e.statements)
        operational, clauses = declared_data(told), list(map(unguarded, told.clauses))
        if not told.declared("operational"):
            defined = {indicator(c.head) for c in clauses}
            operational |= defined - {indicator(c.head) for c in clauses if c.body != "true"}
        self._told: dict[str, list[Clause]] = {}
        for clause in clauses:
            if clause.body != "true" or indicator(clause.head) not in operational:
                self._told.setdefault(indicator(clause.head)[0], []).append(clause)
        self._induced = [(e.first, c) for e in entries if e.origin.digest for c in e.clauses]

    def digest(self, rules: list[Clause], line: float = inf) -> str:
        """A hash of all that `rules` may call. Any name counts, since `call/N` can call it.

        Induced clauses count if they were there first, above `line`, and are for other predicates.
        """
        own = {indicator(rule.head) for rule in rules}
        earlier = [c for first, c in self._induced if first < line and indicator(c.head) not in own]
        pending = [name for rule in rules for name in _names(rule)]
        reached: dict[str, list[Clause]] = {}
        while pending:
            if (name := pending.pop()) not in reached:
                induced = [clause for clause in earlier if indicator(clause.head)[0] == name]
                reached[name] = self._told.get(name, []) + induced
                pending += [each for clause in reached[name] for each in _names(clause)]
        return digest_of(clause for name in sorted(reached) for clause in reached[name])


def _names(clause: Clause) -> list[str]:
    return [indicator(t)[0] for t in subterms(unguarded(clause).body) if isinstance(t, str | Term)]
