"""A theory's own tests: why they fail, and which rules they leave untried."""

from mlrules.checks.findings import Finding
from mlrules.decisions.expectations import Failure, failures
from mlrules.engine.engine import Engine
from mlrules.engine.imports import absent
from mlrules.engine.session import Session
from mlrules.language.errors import Error
from mlrules.language.statements import Clause
from mlrules.language.theory import Theory

_HINT = "correct the rules or the facts, or else the test"


def count_tests(theory: Theory) -> int:
    return len(theory.examples) + len(theory.declared("expect"))


def explained(
    failed: list[Failure], theory: Theory, timeout: float | None, trusted: bool
) -> list[Finding]:
    if not failed:
        return []
    with Engine(theory, timeout, trusted=trusted, tables=absent(theory)) as engine:
        return [
            Finding("failed_test", each.message, _HINT, each.test.source, _why(each, engine))
            for each in failed
        ]


def _why(failure: Failure, engine: Engine) -> str:
    if failure.goal is None:
        return ""
    try:
        return str(engine.explain(failure.goal, case=failure.case))
    except Error as error:
        return f"there is no explanation: {error.message}"


def unused_rules(theory: Theory, session: Session) -> list[Clause]:
    """The rules that fire in no test. `session` is of no further use afterwards."""
    session.service("check_usage", "watch")
    if any(failure.goal is None for failure in failures(theory, session)):
        return []
    clauses = map(session.places.clause, session.service("check_usage", "unused"))
    return [clause for clause in clauses if clause]
