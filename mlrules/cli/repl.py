"""`mlrules repl`."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import click

from mlrules.cli import options
from mlrules.cli.repl_console import Console
from mlrules.cli.repl_loop import run
from mlrules.cli.repl_workspace import Workspace
from mlrules.language.printer import quoted


@click.command()
@click.argument("file", required=False)
@click.option("--swipl", is_flag=True, help="Open SWI-Prolog's own top level, for its tracer.")
@options.case
@options.timeout
@options.memory
@options.trust
def repl(
    file: str | None, swipl: bool, case: str | None, timeout: float, memory: int, trust: bool
) -> None:
    """Ask, explain, change and learn at a Prolog prompt. FILE may be a knowledge base."""
    with closing(_workspace(file, timeout, memory, trust)) as workspace:
        if case is not None:
            workspace.enter(case)
        if swipl:
            sys.exit(_swipl(workspace.theory.to_prolog(workspace.case)))
        if sys.stdin.isatty() and sys.stdout.isatty():
            from mlrules.cli.repl_terminal import Terminal

            sys.exit(run(workspace, Terminal(workspace)))
        sys.exit(run(workspace, Console()))


def _workspace(file: str | None, timeout: float, memory: int, trust: bool) -> Workspace:
    if not (file and os.path.isdir(file)):
        return Workspace(file, timeout, memory, trust)
    from mlrules.cli.repl_knowledge import KnowledgeWorkspace

    return KnowledgeWorkspace(file, timeout, memory, trust)


def _swipl(program: str) -> int:
    """Runs SWI-Prolog on `program`. Ctrl-C is for it to deal with. The program gets a module of its
    own: in `user`, a clause with the name of a hook would run without being asked.
    """
    environment = {k: v for k, v in os.environ.items() if k != "SWI_HOME_DIR"}
    signal.signal(signal.SIGINT, lambda *_: None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "theory.pl")
        path.write_text(program, encoding="utf-8")
        load = f"load_files(theory:{quoted(str(path))}), module(theory)"
        return subprocess.run(["swipl", "-q", "-g", load], env=environment).returncode
