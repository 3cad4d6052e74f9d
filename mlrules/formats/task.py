"""`Task`: what a Popper or an Aleph task says, in the terms of `Induction`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from mlrules.formats.programs import PROLOG_SUFFIXES
from mlrules.language.errors import Error, Source, suggest
from mlrules.language.files import read_bytes
from mlrules.language.statements import Clause, Declaration, Example, Facts, Statement, expand
from mlrules.language.terms import Term, indicator, is_term
from mlrules.language.theory import Theory

_POPPER_FILES = ("bk.pl", "exs.pl", "bias.pl")
_ALEPH_SECTION = re.compile(rb"^:- *begin_in_pos\b", re.M)

Predicate = tuple[str, int]


class Ignored(NamedTuple):
    """A setting or a constraint of a task that learning does not honour."""

    source: Source | None
    text: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}: not honoured: {self.text} ({self.reason})"


@dataclass(frozen=True, repr=False)
class Task:
    """Learn with `Induction(task.theory, **task.settings).fit(task.examples)`."""

    theory: Theory
    examples: list[Example]
    settings: dict[str, Any]
    ignored: list[Ignored]

    def as_theory(self) -> Theory:
        """The background with the examples as declarations. A theory cannot hold the settings."""
        targets = {indicator(example.goal): None for example in self.examples}
        declared = [Declaration("target", Term("/", *target)) for target in targets]
        stated = [
            Declaration("positive" if each.positive else "negative", each.goal, each.source)
            for each in self.examples
        ]
        return Theory([*declared, *self.theory.statements, *stated])

    def __repr__(self) -> str:
        return f"<Task of {len(self.examples)} examples>"


def is_task(path: str | PathLike[str]) -> bool:
    """True for a folder, a .b file, or a Prolog file with Aleph's section of examples."""
    path = Path(path)
    if path.suffix.lower() in PROLOG_SUFFIXES and path.is_file():
        return bool(_ALEPH_SECTION.search(read_bytes(path)))
    return path.suffix.lower() == ".b" or path.is_dir()


def holds_task(path: Path) -> bool:
    """As `is_task`, but a folder must have a task's files in it."""
    if not path.is_dir():
        return is_task(path)
    return any((path / name).exists() for name in _POPPER_FILES[1:]) or any(path.glob("*.[bB]"))


def load_task(path: str | PathLike[str], trusted: bool = False) -> Task:
    """The task in a Popper folder, or in an Aleph .b file and the .f and .n beside it.

    Nothing runs, except rules that generate examples: in the sandbox, unless `trusted`.
    """
    if not isinstance(path, str | PathLike):
        raise Error(f"expected the path of a task, not {type(path).__name__}")
    path = Path(path)
    if path.is_dir() and any((path / name).exists() for name in _POPPER_FILES[1:]):
        from mlrules.formats.popper import read_popper

        return read_popper(path, trusted)
    from mlrules.formats.aleph import read_aleph

    return read_aleph(_only_background(path) if path.is_dir() else path)


def _only_background(folder: Path) -> Path:
    found = sorted(folder.glob("*.[bB]"))
    if len(found) > 1:
        names = ", ".join(each.name for each in found)
        raise Error(f"{folder} holds several tasks", f"name one of {names}")
    if not found:
        hint = f"Popper's has {', '.join(_POPPER_FILES)}; Aleph's has a .b and a .f file"
        raise Error(f"{folder} holds no task", hint)
    return found[0]


def background_of(statements: list[Statement]) -> tuple[Theory, list[Ignored]]:
    """Many tasks on lists define `is_list/1`, which SWI-Prolog allows and the engine does not."""
    kept: list[Statement] = []
    ignored: list[Ignored] = []
    for statement in statements:
        is_suspect = isinstance(statement, Facts) and "is_list(" in statement.text
        for each in expand([statement]) if is_suspect else [statement]:
            if isinstance(each, Clause) and is_term(each.head, "is_list", 1):
                ignored.append(Ignored(each.source, "is_list/1", "the built-in is used"))
            else:
                kept.append(each)
    return Theory(kept), ignored[:1]


def target_of(examples: list[Example], heads: Collection[Predicate], file: Path) -> Predicate:
    """The name and arity that all `examples` share, which is one of `heads` if there are any."""
    if not examples:
        raise Error(f"{file} holds no examples", "learning needs a positive example at least")
    target = indicator(examples[0].goal)
    if heads and target not in heads:
        declared = [f"{name}/{arity}" for name, arity in heads]
        found = "{}/{}".format(*target)
        hint = suggest(found, declared) or f"the bias is for {', '.join(declared)}"
        raise Error(f"{found} is not declared as a head", hint, examples[0].source)
    for example in examples:
        if indicator(example.goal) != target:
            message = "{!s:.80} is not an example of {}/{}".format(example.goal, *target)
            raise Error(message, "a task teaches one predicate", example.source)
    return target
