"""What one version of the text means: the rules in effect, and an engine that runs them."""

from collections.abc import Callable, Iterator
from functools import partial

from mlrules.engine.engine import Engine
from mlrules.knowledge.document import Entry, entries_of, is_verdict
from mlrules.knowledge.examples import default_case, theory_of
from mlrules.knowledge.sources import Sources
from mlrules.language.errors import Error
from mlrules.language.statements import Clause, Declaration, Example
from mlrules.language.terms import Term, Value, Var, indicator, substitute
from mlrules.language.theory import Theory

_EDITED = "it rests on something that was edited"
_CONTROL = {(",", 2), (";", 2), ("\\+", 1), (":-", 2)}


class Runner(Engine):
    """An engine in which a concept that has only examples so far is false, not an error."""

    def __init__(self, theory: Theory, timeout: float | None, memory: int, trusted: bool) -> None:
        super().__init__(theory, timeout, memory=memory, trusted=trusted)
        is_sealed = any(isinstance(s, Clause) and s.seal for s in theory.statements)
        self.broken_seals = set(self._session.service("seals", "broken_seals") if is_sealed else ())
        own, *others = self._session.predicates()
        self.defined: set[tuple[str, int]] = {each.args for each in own}
        self.built_in = _CONTROL | {each.args for group in others for each in group} - self.defined
        concepts = {indicator(example.goal) for example in theory.examples}
        for concept in concepts - self.defined - self.built_in:
            self.add(Theory([Declaration("directive", Term("dynamic", Term("/", *concept)))]))

    def outcome(self, goal: Value, case: str | None) -> bool | None:
        """None where the goal is unknown or an error."""
        try:
            return self.holds(Term("call", goal), case=case)
        except Error:
            return None

    def contradicts(self, example: Example) -> bool:
        return self.outcome(example.goal, example.case) is (not example.positive)


class State:
    """`withdrawn` gives the reason for each learned entry that is in the text but not in effect.

    That follows from the text alone, so it holds for an edit by hand as for any other.
    """

    def __init__(self, text: str, file: str, start: Callable[[Theory], Runner]) -> None:
        self.text, self._start = text, start
        self.entries = entries_of(text, file)
        self.withdrawn: dict[Entry, str] = {}
        self._run({})
        for find in (self._contradicted, self._unsealed, self._refuted):
            while found := dict(find()):
                self._run(found)
        self.case = default_case(self.theory.cases)

    def learned(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.origin.kind == "learned"]

    def _run(self, withdrawn: dict[Entry, str]) -> None:
        """Withdraws those entries, and in turn all whose sources are no longer what they were."""
        while True:
            self.withdrawn |= withdrawn
            self.entries = [entry for entry in self.entries if entry not in withdrawn]
            if not (withdrawn := dict.fromkeys(self._edited(), _EDITED)):
                break
        self.theory = theory_of(self.entries)
        self.engine = self._start(self.theory)

    def induced(self) -> list[Entry]:
        return [entry for entry in self.learned() if entry.origin.digest]

    def _edited(self) -> list[Entry]:
        if not (induced := self.induced()):
            return []
        sources = Sources(self.entries)
        return [e for e in induced if sources.digest(e.clauses, e.first) != e.origin.digest]

    def _unsealed(self) -> Iterator[tuple[Entry, str]]:
        for entry in self.learned():
            if any(clause.seal in self.engine.broken_seals for clause in entry.clauses):
                yield entry, _EDITED

    def _contradicted(self) -> Iterator[tuple[Entry, str]]:
        """Induced entries go back in one by one, but for those that make an example wrong."""
        if not (induced := self.induced()):
            return
        wrong = list(filter(self.engine.contradicts, self.theory.examples))
        left_out = set(induced)

        def failures() -> list[Example]:
            theory = theory_of(entry for entry in self.entries if entry not in left_out)
            return list(filter(self._start(theory).contradicts, wrong))

        if wrong:
            excused = failures()
            wrong = [example for example in wrong if example not in excused]
        for entry in induced if wrong else ():
            left_out.remove(entry)
            if failed := failures():
                left_out.add(entry)
                yield entry, _against(failed[0])

    def _refuted(self) -> Iterator[tuple[Entry, str]]:
        """Deduced rules that prove a negative example, as the theory itself then does. Those of
        `Speedup` stay: they stand for the whole predicate, and claim nothing of their own.
        """
        sealed = [(e, c) for e in self.learned() for c in e.clauses if c.seal and not is_verdict(c)]
        negatives = [e for e in self.theory.examples if not e.positive] if sealed else []
        for example in filter(self.engine.contradicts, negatives):
            covers = partial(self._covers, example)
            yield from ((entry, _against(example)) for entry, rule in sealed if covers(rule))

    def _covers(self, example: Example, rule: Clause) -> bool:
        goal = substitute(example.goal, lambda v: v if v.name == "_" else Var(f"_#{v.name}"))
        test = Term(",", Term("=", rule.head, goal), rule.body)
        return bool(self.engine.outcome(test, example.case))


def _against(example: Example) -> str:
    return f"the {'positive' if example.positive else 'negative'} example {example} contradicts it"
