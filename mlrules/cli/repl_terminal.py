"""The REPL on a terminal: editing, colours, completion, history, and single keys."""

import os
import re
import select
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.shortcuts import CompleteStyle

from mlrules import __version__
from mlrules.cli.options import remark
from mlrules.cli.repl_commands import COMMANDS
from mlrules.cli.repl_console import Console, split_queries
from mlrules.cli.repl_workspace import Workspace
from mlrules.engine.session import Session
from mlrules.language.printer import atom_text
from mlrules.language.theory import Theory
from mlrules.render.lexer import RulesLexer


class Terminal(Console):
    is_interactive = True

    def __init__(self, workspace: Workspace) -> None:
        keys = KeyBindings()
        keys.add("enter")(_enter)
        self._session: PromptSession[str] = PromptSession(
            "?- ",
            multiline=True,
            prompt_continuation="|  ",
            lexer=PygmentsLexer(RulesLexer),
            completer=_Names(workspace),
            complete_style=CompleteStyle.READLINE_LIKE,
            history=_history(),
            key_bindings=keys,
        )

    def queries(self) -> Iterator[str]:
        remark(f"mlrules {__version__}. Type help. for the commands, and Ctrl-D to leave.")
        while True:
            try:
                text = self._session.prompt()
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            yield from split_queries(text)[0]

    def wants_more(self) -> bool:
        """Waits for a key. What was typed ahead of it or after it is not lost."""
        keyboard = self._session.input
        keys = get_typeahead(keyboard)
        with keyboard.raw_mode():
            while not (keys or keyboard.closed):
                select.select([keyboard.fileno()], [], [])
                keys = [key for key in keyboard.read_keys() if key.key != Keys.CPRResponse]
        store_typeahead(keyboard, keys[1:])
        return bool(keys) and keys[0].data in (";", "；", " ", "\t", "n")


def _enter(event: KeyPressEvent) -> None:
    """Enter runs what has its full stop, and otherwise starts a new line."""
    buffer = event.current_buffer
    if split_queries(buffer.text)[1]:
        buffer.insert_text("\n")
    else:
        buffer.validate_and_handle()


def _history() -> History:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = Path(state, "mlrules", "history")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except OSError as error:
        remark(f"history will not be kept: cannot write {path}: {error.strerror}")
        return InMemoryHistory()
    return FileHistory(path)


class _Names(Completer):
    """Completes the names of predicates, commands and cases."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        before = document.current_line_before_cursor
        typed = re.split(r"[^\w?]", before)[-1]
        if before.removesuffix(typed).endswith("case("):
            names = set(self._workspace.theory.cases)
        else:
            commands = COMMANDS | self._workspace.commands
            known = [*self._workspace.predicates(), *commands, *(_builtins() if typed else [])]
            names = {name for name, _arity in known}
        for name in sorted(names):
            if name.startswith(typed):
                yield Completion(atom_text(name), -len(typed))


@cache
def _builtins() -> list[tuple[str, int]]:
    with Session(Theory()) as session:
        return [predicate.args for predicate in session.predicates()[1]]
