"""`check`: the flaws in a theory's rules, and the tests of its own that it fails."""

from mlrules.checks.examples import count_tests, explained, unused_rules
from mlrules.checks.findings import Finding, Report
from mlrules.checks.numbers import with_separators
from mlrules.checks.static import static_findings
from mlrules.decisions.expectations import failures
from mlrules.engine.imports import absent
from mlrules.engine.session import TIMEOUT, Session
from mlrules.language.errors import Source
from mlrules.language.theory import Theory

__all__ = ["Finding", "Report", "check", "report"]


def check(
    theory: Theory, timeout: float | None = TIMEOUT, *, trusted: bool = False
) -> list[Finding]:
    """The flaws of `theory` by file and line, and then its failed tests, each explained."""
    return report(theory, timeout, trusted=trusted, usage=False).findings


def report(
    theory: Theory, timeout: float | None = TIMEOUT, *, trusted: bool = False, usage: bool = True
) -> Report:
    """The findings of `check` with its remarks. To find the `usage` of rules, tests run twice."""
    with Session(theory, timeout, trusted=trusted, tables=absent(theory)) as session:
        flaws, columns = static_findings(theory, session)
        failed = list(failures(theory, session))
        tests = count_tests(theory)
        all_ran = all(failure.goal is not None for failure in failed)
        unused = unused_rules(theory, session) if usage and tests and all_ran else []
    flaws = sorted(with_separators(theory, flaws), key=lambda flaw: flaw.source or Source("", 0))
    return Report(flaws + explained(failed, theory, timeout, trusted), tests, unused, columns)
