"""Files of examples: Popper's `pos(Goal).` and `neg(Goal).`, and Aleph's .f and .n."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from mlrules.formats.programs import read_program
from mlrules.language.errors import Error, Source
from mlrules.language.statements import Clause, Example, Facts, Statement, expand
from mlrules.language.terms import Term, Value, is_term, variables
from mlrules.language.theory import Theory

_ALEPH = (".f", ".n")
_LABELS = {"pos": True, "neg": False}
_LABELLED_LINE = re.compile(r"^(?:(pos|neg)\((\w+)\(([\w, .-]+)\)\)\. *)?$", re.M)
_BARE_LINE = re.compile(r"^(?:()(\w+)\(([\w, .-]+)\)\. *)?$", re.M)


def load_examples(path: str | PathLike[str]) -> list[Example]:
    """The examples in a file of `pos(Goal).` and `neg(Goal).`, or in an Aleph .f and its .n."""
    path = Path(path)
    if path.suffix.lower() in _ALEPH:
        return aleph_examples(path)
    return labelled_examples(read_program(path), Theory())


def aleph_examples(path: Path) -> list[Example]:
    """Those of the .f file that is named as `path` is, and of the .n file if there is one."""
    positive, negative = map(path.with_suffix, (".F", ".N") if path.suffix.isupper() else _ALEPH)
    examples = bare_examples(read_program(positive), True)
    return examples + (bare_examples(read_program(negative), False) if negative.exists() else [])


def bare_examples(statements: Iterable[Statement], positive: bool) -> list[Example]:
    """Each fact is an example."""
    examples: list[Example] = []
    for statement in statements:
        if quick := _one_a_line(statement, _BARE_LINE, {"": positive}):
            examples += quick
            continue
        for clause in _clauses(statement):
            if clause.body != "true":
                raise Error("an example is a fact, not a rule", "list the examples", clause.source)
            examples.append(_example(clause.head, positive, clause.source))
    return examples


def labelled_examples(
    statements: list[Statement], background: Theory, trusted: bool = False
) -> list[Example]:
    """The answers of `pos/1` and `neg/1`, which are facts or, seldom, rules."""
    if any(isinstance(each, Clause) and each.body != "true" for each in statements):
        return _generated(statements, background, trusted)
    examples: list[Example] = []
    for statement in statements:
        if quick := _one_a_line(statement, _LABELLED_LINE, _LABELS):
            examples += quick
            continue
        for clause in _clauses(statement):
            if not any(is_term(clause.head, label, 1) for label in _LABELS):
                hint = "write each as pos(Goal). or neg(Goal)."
                raise Error(f"{clause.head!s:.80} is not an example", hint, clause.source)
            examples.append(_example(clause.head.args[0], _LABELS[clause.head.name], clause.source))
    return examples


def _clauses(statement: Statement) -> Iterator[Clause]:
    return (each for each in expand([statement]) if isinstance(each, Clause))


def _example(goal: Value, positive: bool, source: Source | None) -> Example:
    if not isinstance(goal, Term | str):
        raise Error(f"{goal!r:.80} is not a goal", "write an example as cup(obj1)", source)
    if variables(goal):
        hint = "start a constant in lower case, or put it in single quotes"
        raise Error(f"the example {goal!s:.80} has a variable", hint, source)
    return Example(goal, positive, None, source)


def _generated(statements: list[Statement], background: Theory, trusted: bool) -> list[Example]:
    from mlrules.engine.engine import Engine

    program = Theory(statements)
    examples = []
    with Engine(background + program, trusted=trusted) as engine:
        for label, positive in _LABELS.items():
            if first := next((c for c in program.clauses if is_term(c.head, label, 1)), None):
                answers = engine.ask(f"{label}(Goal)")
                examples += [_example(each["Goal"], positive, first.source) for each in answers]
    return examples


class _Cells(dict[str, Value]):
    """The value of each argument's text, worked out once."""

    def __missing__(self, text: str) -> Value:
        bare = text.strip()
        self[text] = bare if bare[0].isalpha() else float(bare) if "." in bare else int(bare)
        return self[text]


def _one_a_line(run: Statement, form: re.Pattern[str], labels: dict[str, bool]) -> list[Example]:
    """The examples of a run whose lines are all blank or one flat example; otherwise none."""
    if not isinstance(run, Facts):
        return []
    lines = form.findall(run.text)
    if len(lines) <= run.text.count("\n"):
        return []
    value, (file, first) = _Cells().__getitem__, run.source
    return [
        Example(Term(name, *map(value, cells.split(","))), labels[label], None, Source(file, line))
        for line, (label, name, cells) in enumerate(lines, first)
        if name
    ]
