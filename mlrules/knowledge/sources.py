"""What an induced rule rests on. A deduced rule has a seal for that, which the engine checks."""

from collections.abc import Iterable
from hashlib import sha256

from mlrules.knowledge.document import Entry
from mlrules.language.statements import Clause
from mlrules.language.terms import Term, Value, Var, indicator, is_term, substitute, subterms
from mlrules.language.theory import Theory


class Sources:
    """The clauses that were told or advised, but for the facts of operational predicates."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        told = Theory(s for e in entries if e.origin.kind != "learned" for s in e.statements)
        operational = {t.args for t in told.declared("operational") if is_term(t, "/", 2)}
        operational |= {(column.args[0], 2) for column in told.declared("input")}
        clauses = told.clauses
        if not told.declared("operational"):
            defined = {indicator(c.head) for c in clauses}
            operational |= defined - {indicator(c.head) for c in clauses if c.body != "true"}
        self._by_name: dict[str, list[Clause]] = {}
        for clause in clauses:
            if clause.body != "true" or indicator(clause.head) not in operational:
                self._by_name.setdefault(indicator(clause.head)[0], []).append(clause)

    def digest(self, rules: Iterable[Clause]) -> str:
        """A hash of all that `rules` may call. Any name counts, since `call/N` can call it."""
        pending = [name for rule in rules for name in _names(rule.body)]
        reached: set[str] = set()
        while pending:
            if (name := pending.pop()) in self._by_name and name not in reached:
                reached.add(name)
                pending += [n for clause in self._by_name[name] for n in _names(clause.body)]
        texts = [_text(clause) for name in sorted(reached) for clause in self._by_name[name]]
        return sha256("\n".join(texts).encode()).hexdigest()[:12]


def _names(body: Value) -> list[str]:
    return [indicator(t)[0] for t in subterms(body) if isinstance(t, str | Term)]


def _text(clause: Clause) -> str:
    """The same whatever the variables are called."""
    names: dict[object, Var] = {}

    def numbered(v: Var) -> Var:
        return names.setdefault(object() if v.name == "_" else v.name, Var(f"V{len(names)}"))

    return str(substitute(Term(":-", clause.head, clause.body), numbered))
