"""The REPL over a knowledge base, where changes last."""

from collections.abc import Callable, Iterable, Iterator
from typing import NoReturn

from mlrules.cli.options import remark
from mlrules.cli.repl_workspace import Predicate, Workspace
from mlrules.engine.engine import Answer
from mlrules.knowledge.base import KnowledgeBase
from mlrules.knowledge.document import Rule
from mlrules.knowledge.examples import default_case
from mlrules.language.errors import Error
from mlrules.language.printer import atom_text, term_text
from mlrules.language.statements import Statement
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory

_HELP = """
In a knowledge base, assert lasts, learn(Goal) is feedback(Goal, true), and there are also:
feedback(Goal, true).  Store that it should hold, or with false that it should not, and learn
advise(Rule).       Take in a rule, or a sentence in quotes, unless it conflicts
edit("old", "new"). Replace some text of the file, in place of retract and asserta
learn.              Learn from all the examples"""


class KnowledgeWorkspace(Workspace):
    def __init__(self, folder: str, timeout: float, memory: int, trusted: bool) -> None:
        self.base = KnowledgeBase(
            folder, create=False, notify=remark, timeout=timeout, memory=memory, trusted=trusted
        )
        super().__init__(None, timeout, memory, trusted)
        self.file, self.commands = self.base.file, _COMMANDS
        self.more_help = _HELP
        self.refresh()

    @property
    def case(self) -> str | None:
        cases = self.theory.cases
        return self._case if self._case in cases else default_case(cases)

    def refresh(self) -> None:
        self.theory, self.engine = self.base.theory, self.base.engine

    def stream(self, goal: Term) -> Iterator[Answer]:
        return self.base.stream(goal, case=self.case)

    def add(self, statements: Iterable[Statement]) -> None:
        self.base.tell(Theory(statements))

    def remove(self, head: Value, body: Value, limit: int | None) -> NoReturn:
        self.restart(self.theory)

    def restart(self, theory: Theory) -> NoReturn:
        hint = f'use edit("old text", "new text"). or edit {self.file}'
        raise Error("that would not keep the layout of the knowledge base", hint)

    def close(self) -> None:
        self.base.close()


def _feedback(workspace: KnowledgeWorkspace, goal: Value, holds: Value = "true") -> str:
    if holds not in ("true", "false"):
        raise Error(f"{term_text(holds)} is not true or false", "write feedback(Goal, true).")
    goal = atom_text(goal) if isinstance(goal, str) else goal
    return _listed(workspace.base.feedback(goal, holds == "true", case=workspace.case))


def _advise(workspace: KnowledgeWorkspace, advice: Value) -> str:
    text = advice if isinstance(advice, str) else f"{term_text(advice)}."
    return str(workspace.base.advise(text)).rstrip("\n")


def _edit(workspace: KnowledgeWorkspace, old: Value, new: Value) -> str:
    workspace.base.edit(old, new)
    return "true."


def _origin(workspace: KnowledgeWorkspace, name: Value) -> str:
    return _listed(workspace.base.origin(name if isinstance(name, str) else term_text(name)))


def _listed(rules: list[Rule]) -> str:
    return "\n".join(map(str, rules)) or "true."


_COMMANDS: dict[Predicate, Callable[..., str]] = {
    ("feedback", 2): _feedback,
    ("advise", 1): _advise,
    ("edit", 2): _edit,
    ("learn", 0): lambda workspace: _listed(workspace.base.learn()),
    ("learn", 1): _feedback,
    ("origin", 1): _origin,
    ("reload", 0): lambda _: "true.",  # every query reads any change
}
