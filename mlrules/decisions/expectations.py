"""`verify`: a theory's examples and expectations, run as its tests."""

from collections.abc import Iterator
from dataclasses import dataclass

from mlrules.engine.engine import case_text
from mlrules.engine.messages import cell_text, named_cells
from mlrules.engine.session import TIMEOUT, Session
from mlrules.engine.wire import Raw
from mlrules.language.errors import Error
from mlrules.language.printer import statement_text, term_text
from mlrules.language.statements import Declaration
from mlrules.language.terms import Term, Value, Var, indicator
from mlrules.language.theory import Theory


@dataclass(frozen=True)
class Failure:
    """A `@positive`, `@negative` or `@expect` that does not hold, and what was `found` instead.

    `goal` is the one whose proof or failure explains it, or None if the test raised an error.
    """

    test: Declaration
    case: str | None
    found: str
    goal: Value | None = None

    @property
    def message(self) -> str:
        return f"{statement_text(self.test)[:-1]} fails: {self.found}"

    def __str__(self) -> str:
        return f"{self.test.source}: {self.message}"


def verify(
    theory: Theory, timeout: float | None = TIMEOUT, *, trusted: bool = False
) -> list[Failure]:
    """The examples and expectations of `theory` that do not hold, each in its own case."""
    with Session(theory, timeout, trusted=trusted) as session:
        return list(failures(theory, session))


def failures(theory: Theory, session: Session) -> Iterator[Failure]:
    cases, targets = dict.fromkeys(theory.cases), theory.targets
    for case, test in theory.declarations():
        if test.kind == "expect":
            goal, wanted = test.term.args
            name, arity = indicator(goal)
            is_all = targets.get((name, arity + 1))
            mode = "truth" if (name, arity) in targets else "all" if is_all else "first"
        elif test.kind in ("positive", "negative"):
            goal, wanted, mode = test.term, "true" if test.kind == "positive" else "false", "truth"
        else:
            continue
        question = Term("expected", Raw(case_text(case, cases)), mode, goal)
        try:
            outcome = session.service("policy", question)
        except Error as error:
            yield Failure(test, case, str(Error(error.message, source=error.source)))
            continue
        [result] = outcome.args
        if outcome.name == "unknown" and wanted != "unknown":
            cells = ", ".join(map(cell_text, named_cells(result)))
            why = f"for want of {cells}" if cells else "as no rule applies"
            found, result = f"it is unknown, {why}", []
        elif outcome.name == "known" and not _same(result, wanted, mode):
            found = f"it is {term_text(result)}"
        else:
            continue
        if mode != "truth" and _takes_value(goal, session):
            arguments = goal.args if isinstance(goal, Term) else ()
            goal = Term(indicator(goal)[0], *arguments, _disputed(result, wanted, mode))
        yield Failure(test, case, found, goal)


def _takes_value(goal: Value, session: Session) -> bool:
    name, arity = indicator(goal)
    return Term("/", name, arity + 1) in session.predicates()[0]


def _disputed(found: Value, wanted: Value, mode: str) -> Value:
    """The value to explain: one that is wanted and not found, or else the other way round."""
    if mode == "all" and isinstance(found, list) and isinstance(wanted, list):
        odd = [v for v in wanted if v not in found] + [v for v in found if v not in wanted]
        return odd[0] if odd else Var("Value")
    return Var("Value") if wanted == "unknown" else wanted


def _same(found: object, wanted: object, mode: str) -> bool:
    if mode == "all" and isinstance(found, list) and isinstance(wanted, list):
        return all(each in wanted for each in found) and all(each in found for each in wanted)
    return found == wanted
