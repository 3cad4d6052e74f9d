"""Feedback as statements, and which examples count."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from mlrules.knowledge.document import Entry, Origin, with_entry, without_entries
from mlrules.language.errors import Error, InputError
from mlrules.language.parser import parse
from mlrules.language.printer import atom_text
from mlrules.language.spans import statement_spans
from mlrules.language.statements import Case, Clause, Declaration, Example, Statement, expand
from mlrules.language.terms import Value, is_term, variant_key
from mlrules.language.theory import Theory
from mlrules.symbolic.advice_text import read_advice
from mlrules.symbolic.examples import examples_from

_OWN = "feedback_"  # starts the name of a case that holds the facts of some feedback


def key(example: Example) -> object:
    """Equal for examples of the same goal in the same case."""
    return variant_key(example.goal), example.case


def example_of(goal: Value, holds: bool, theory: Theory) -> Example:
    """`goal` may be a sentence of the theory's templates. A denial is a negative example."""
    if isinstance(goal, str) and theory.declared("say"):
        with suppress(Error):
            stated = read_advice(goal, theory)
            if stated.body == "true":
                goal = atom_text(stated.head) if isinstance(stated.head, str) else stated.head
    [example] = examples_from(Theory(), [Example(goal, holds)])[1]
    if is_term(example.goal, "\\+", 1):
        [example] = examples_from(Theory(), [Example(example.goal.args[0], not holds)])[1]
    return example


def loose_tests(entries: Iterable[Entry]) -> list[Declaration]:
    """The examples and expectations that stand outside any case, and so go with the only one."""
    stated = (s for entry in entries for s in entry.statements if isinstance(s, Declaration))
    return [s for s in stated if s.kind in ("positive", "negative", "expect")]


def with_pinned(text: str, tests: list[Declaration], case: str) -> str:
    """`text` with those of its loose `tests` inside `case`, each where it stands."""
    for start, stop, is_in_case in reversed(list(statement_spans(text))):
        written = text[start : stop + 1]
        if not is_in_case and written[0] in "@＠" and parse(written).statements[0] in tests:
            text = f"{text[:start]}@case {atom_text(case)} {{ {written} }}{text[stop + 1 :]}"
    return text


def case_of(facts: str) -> Case:
    """A case that holds `facts`. The same facts give the same name, in any order."""
    statements = tuple(expand(parse(facts).statements))
    if not all(isinstance(s, Clause) and s.body == "true" for s in statements):
        raise InputError("facts must be facts only", "tell the knowledge base its rules")
    digest = sha256("\n".join(sorted(map(str, statements))).encode()).hexdigest()
    return Case(_OWN + digest[:10], statements)


def statement_of(example: Example) -> Statement:
    stated = Declaration("positive" if example.positive else "negative", example.goal)
    return stated if example.case is None else Case(example.case, (stated,))


def default_case(cases: Iterable[str]) -> str | None:
    """The only case that was told. Feedback must not change what a plain question sees."""
    told = [name for name in cases if not name.startswith(_OWN)]
    return told[0] if len(told) == 1 else None


def theory_of(entries: Iterable[Entry]) -> Theory:
    """What `entries` say, with only the latest example of each goal."""
    stated = Theory(s for entry in entries for s in entry.statements)
    default = default_case(stated.cases)
    examples = [e._replace(case=e.case or default) for e in stated.examples]
    latest = {key(e): e for e in sorted(examples, key=lambda e: e.source.line if e.source else 0)}
    statements = [*_without_examples(stated.statements), *map(statement_of, latest.values())]
    if len(stated.cases) == 1 and default is None:
        statements.append(Case(_OWN + "none", ()))  # an engine would enter an only case
    return Theory(_merged(statements))


def _without_examples(statements: Iterable[Statement]) -> Iterator[Statement]:
    for s in statements:
        if isinstance(s, Case):
            yield replace(s, statements=tuple(_without_examples(s.statements)))
        elif not (isinstance(s, Declaration) and s.kind in ("positive", "negative")):
            yield s


def _merged(statements: list[Statement]) -> Iterator[Statement]:
    """Each case in one piece, where it first stands."""
    parts: dict[str, list[Statement]] = {}
    for case in (s for s in statements if isinstance(s, Case)):
        parts.setdefault(case.name, []).extend(case.statements)
    for s in statements:
        if not isinstance(s, Case):
            yield s
        elif s.name in parts:
            yield replace(s, statements=tuple(parts.pop(s.name)))


def with_feedback(text: str, entries: list[Entry], example: Example, own: Case | None) -> str:
    """`text` with `example` in place of earlier feedback on its goal, and with its `own` facts."""
    replaced = [
        entry
        for entry in entries
        if entry.origin.kind == "feedback"
        and list(map(key, Theory(entry.statements).examples)) == [key(example)]
    ]
    rest = [s for entry in entries if entry not in replaced for s in entry.statements]
    held = _without_examples(s for entry in replaced for s in entry.statements)
    kept = [s for s in held if not isinstance(s, Case) or s.statements]
    if own and own.name not in Theory([*rest, *kept]).cases:
        kept.append(own)
    added = Theory(_merged([*kept, statement_of(example)]))
    return with_entry(without_entries(text, replaced), Origin("feedback"), str(added))
