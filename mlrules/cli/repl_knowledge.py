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
from mlrules.language.terms import Term, Value, chain, is_term
from mlrules.language.theory import Theory

_MOST_CONDITIONS = 64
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


def _advise(workspace: KnowledgeWorkspace, *parts: Value) -> str:
    """The commas between the conditions of a rule part it into arguments."""
    advice = parts[0] if len(parts) == 1 else _joined(parts)
    text = advice if isinstance(advice, str) else f"{term_text(advice)}."
    return str(workspace.base.advise(text)).rstrip("\n")


def _joined(parts: tuple[Value, ...]) -> Term:
    hint = 'put it in quotes: advise("p(X) if q(X), r(X).").'
    if not (parts and is_term(parts[0], ":-", 2)):
        raise Error("advise takes one rule", hint)
    head, first = parts[0].args
    conditions = [first, *parts[1:]]
    if any(is_term(each, name, 2) for each in conditions for name in (";", "->", "*->", "|")):
        raise Error("a rule with both a comma and a choice can be read in two ways here", hint)
    return Term(":-", head, chain(conditions))


def _edit(workspace: KnowledgeWorkspace, *texts: Value) -> str:
    if len(texts) != 2 or not all(isinstance(text, str) for text in texts):
        raise Error("edit takes the old text and the new text", 'write edit("old", "new").')
    workspace.base.edit(*texts)
    return "true."


def _origin(workspace: KnowledgeWorkspace, name: Value) -> str:
    return _listed(workspace.base.origin(name if isinstance(name, str) else term_text(name)))


def _listed(rules: list[Rule]) -> str:
    return "\n".join(map(str, rules)) or "true."


_COMMANDS: dict[Predicate, Callable[..., str]] = {
    ("feedback", 2): _feedback,
    ("feedback", 1): _feedback,
    **{("advise", arity): _advise for arity in range(_MOST_CONDITIONS + 1)},
    **{("edit", arity): _edit for arity in range(4)},
    ("learn", 0): lambda workspace: _listed(workspace.base.learn()),
    ("learn", 1): _feedback,
    ("origin", 1): _origin,
    ("reload", 0): lambda _: "true.",  # every query reads any change
}
