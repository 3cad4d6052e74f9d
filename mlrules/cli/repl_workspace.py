"""What a REPL holds: a theory, and an engine that is kept in step with it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from mlrules.engine.engine import Answer, Engine, case_text
from mlrules.formats import load
from mlrules.language.statements import Case, Clause, Declaration, Facts, Statement, expand
from mlrules.language.terms import Term, Value, Var, indicator, is_term, substitute, subterms
from mlrules.language.theory import Theory

Predicate = tuple[str, int]


class Workspace:
    """A change that ends in an error leaves both the theory and the engine as they were."""

    def __init__(self, file: str | None, timeout: float, memory: int, trusted: bool) -> None:
        self.file, self.timeout, self.memory, self.trusted = file, timeout, memory, trusted
        self.theory = load(file) if file else Theory()
        self.engine = self._engine_for(self.theory)
        self.origins: dict[Theory, str] = {}  # by learned rule
        self.commands: dict[Predicate, Callable[..., str]] = {}  # before the usual ones
        self.more_help = ""
        self._case: str | None = None
        self._predicates: tuple[Theory | None, set[Predicate]] = None, set()

    @property
    def case(self) -> str | None:
        """The case that queries see: the one entered, else the only one."""
        cases = self.theory.cases
        return self._case if self._case in cases else cases[0] if len(cases) == 1 else None

    def refresh(self) -> None:
        """Take in what others have changed. Nobody else changes a theory in memory."""

    def stream(self, goal: Term) -> Iterator[Answer]:
        return self.engine.stream(goal, case=self.case)

    def enter(self, case: str) -> None:
        case_text(case, dict.fromkeys(self.theory.cases))
        self._case = case

    def predicates(self) -> set[Predicate]:
        """What the theory defines or declares, in any case."""
        if self._predicates[0] is not self.theory:
            self._predicates = self.theory, set(_predicates(self.theory.statements))
        return self._predicates[1]

    def clauses(self) -> Iterator[tuple[str | None, Clause]]:
        """The clauses that a query sees, in the order of the theory, each with its case."""
        case = self.case
        for statement in expand(self.theory.statements):
            if isinstance(statement, Clause):
                yield None, statement
            elif isinstance(statement, Case) and statement.name == case:
                yield from (
                    (case, s) for s in expand(statement.statements) if isinstance(s, Clause)
                )

    def add(self, statements: Iterable[Statement]) -> None:
        more = Theory(statements)
        self.engine.add(more)
        known = self.predicates() if self._predicates[0] is self.theory else None
        self.theory += more
        if known is not None:
            self._predicates = self.theory, known | set(_predicates(more.statements))

    def remove(self, head: Value, body: Value, limit: int | None) -> list[Answer]:
        """Removes clauses that unify with `head :- body`, and gives the bindings for each."""
        wanted = indicator(head)
        seen = [(n, *pair) for n, pair in enumerate(self.clauses())]
        found = [each for each in seen if indicator(each[2].head) == wanted]
        found.sort(key=lambda each: each[1] is not None)  # a query tries the case's facts last
        answers = self._unifying([head, body], [clause for *_, clause in found], limit)
        gone = [found[answer.pop("#")] for answer in answers]
        numbers = {number for number, *_ in gone}
        doomed = (number in numbers for number, *_ in seen)
        theory = Theory(_without(self.theory.statements, doomed, self.case))
        if any(case or clause.seal is not None for _, case, clause in gone):
            self.restart(theory)
        elif gone:
            # The engine also takes a clause's copies and instances, which must stay.
            if self.engine.remove(Theory(clause for *_, clause in gone)) != len(gone):
                self.restart(theory)
            self.theory = theory
        if (gone or limit is None) and wanted not in self.predicates():
            dynamic = Term("dynamic", Term("/", *wanted))  # so that a call fails, as in Prolog
            self.add([Declaration("directive", dynamic)])
        return answers

    def restart(self, theory: Theory) -> None:
        old, self.engine, self.theory = self.engine, self._engine_for(theory), theory
        old.close()

    def close(self) -> None:
        self.engine.close()

    def _engine_for(self, theory: Theory) -> Engine:
        return Engine(theory, self.timeout, memory=self.memory, trusted=self.trusted)

    def _unifying(self, pattern: Value, clauses: list[Clause], limit: int | None) -> list[Answer]:
        """Each answer has the place of its clause as the variable `#`."""
        apart = [
            substitute([c.head, c.body], lambda v: v if v.name == "_" else Var(f"_#{v.name}"))
            for c in clauses
        ]
        with self._engine_for(Theory()) as engine:  # the theory may have an nth0/3 of its own
            return engine.ask(Term("nth0", Var("#"), apart, pattern), limit=limit)


def _without(
    statements: Iterable[Statement], doomed: Iterator[bool], case: str | None
) -> Iterator[Statement]:
    """`doomed` has a value for each clause that is global or in `case`, in order."""
    for statement in statements:
        if isinstance(statement, Facts):
            marked = [(fact, next(doomed)) for fact in statement]
            kept = [fact for fact, is_doomed in marked if not is_doomed]
            yield from kept if len(kept) < len(marked) else [statement]
        elif isinstance(statement, Case) and statement.name == case:
            yield replace(statement, statements=tuple(_without(statement.statements, doomed, None)))
        elif not (isinstance(statement, Clause) and next(doomed)):
            yield statement


def _predicates(statements: Iterable[Statement]) -> Iterator[Predicate]:
    for statement in expand(statements):
        match statement:
            case Clause(head):
                yield indicator(head)
            case Case(_, inner):
                yield from _predicates(inner)
            case Declaration("import", Term(_, (relation, _))):
                yield indicator(relation)
            case Declaration("input", Term(_, (column, _))):
                yield column, 2
            case Declaration("operational", term) | Declaration(
                "directive", Term("dynamic") as term
            ):
                specs = (t.args for t in subterms(term) if is_term(t, "/", 2))
                yield from ((n, a) for n, a in specs if isinstance(n, str) and isinstance(a, int))
