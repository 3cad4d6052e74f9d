"""What a check reports."""

from dataclasses import dataclass, field
from textwrap import indent

from mlrules.language.errors import Source
from mlrules.language.statements import Clause


@dataclass(frozen=True)
class Finding:
    """A flaw of some `kind`, with a `hint` at its fix. A failed test has an `explanation`."""

    kind: str
    message: str
    hint: str
    source: Source | None = None
    explanation: str = ""

    def __str__(self) -> str:
        where = f"{self.source}: " if self.source else ""
        details = f"{self.explanation.rstrip()}\nhint: {self.hint}".lstrip("\n")
        return f"{where}{self.message}\n{indent(details, '    ')}"


@dataclass(frozen=True)
class Report:
    """The findings, and what is worth a remark: the rules that none of the `tests` uses, and the
    undefined predicates that were taken for `columns`.
    """

    findings: list[Finding]
    tests: int = 0
    unused: list[Clause] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
