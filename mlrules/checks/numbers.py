"""`250,000` reads as two numbers, 250 and 0. Only the source text tells that one was meant."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from mlrules.checks.findings import Finding
from mlrules.language.errors import Source
from mlrules.language.files import read_text
from mlrules.language.parser import with_newlines
from mlrules.language.statements import Case, Facts, Statement
from mlrules.language.theory import Theory

_TOKEN = re.compile(
    r"""%.* | /\*[\s\S]*?\*/ | \b0'(?:\\.|''|.) | \b\d+'\w+
      | '(?:[^'\\]|\\[\s\S])*+' | "(?:[^"\\]|\\[\s\S])*+" | `[^`]*` | “.*?” | ‘.*?’
      | (?<!\w)(?<!\d\.)(?P<number>[1-9]\d{0,2}(?:[,，]\d{3})+(?:\.\d+)?)(?!\w)""",
    re.VERBOSE,
)
_SYMPTOMS = ("wrong_arity", "not_a_goal")


def with_separators(theory: Theory, findings: list[Finding]) -> list[Finding]:
    """`findings`, with each number that a comma splits in place of the symptoms that it causes.

    `p(100,200)` may well be two numbers, so it takes a symptom or a group such as `,000`.
    """
    starts: dict[str, set[int]] = defaultdict(set)
    for source in _sources(theory.statements):
        starts[source.file].add(source.line)
    troubled = {finding.source for finding in findings if finding.kind in _SYMPTOMS}
    split, accounted = [], set()
    for file, lines in starts.items():
        ordered = sorted(lines)
        for line, number in _grouped_numbers(file):
            statement = Source(file, ordered[max(0, bisect_right(ordered, line) - 1)])
            if statement in troubled or re.search("[,，]0", number):
                accounted.add(statement)
                message = f"{number} is read as several numbers, because a comma separates terms"
                hint = f"write {re.sub('[,，]', '', number)}"
                split.append(Finding("split_number", message, hint, Source(file, line)))
    return split + [f for f in findings if not (f.kind in _SYMPTOMS and f.source in accounted)]


def _sources(statements: Iterable[Statement]) -> Iterator[Source]:
    for statement in statements:
        if isinstance(statement, Facts):
            file, line = statement.source
            yield from (Source(file, line + n) for n in range(statement.text.count("\n") + 1))
        elif isinstance(statement, Case):
            yield from _sources(statement.statements)
        elif statement.source:
            yield statement.source


def _grouped_numbers(file: str) -> Iterator[tuple[int, str]]:
    text = with_newlines(read_text(file)) if Path(file).is_file() else ""
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        if token["number"]:
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            yield line, token["number"]
