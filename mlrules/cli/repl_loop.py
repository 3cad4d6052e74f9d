"""The top level: run each query or command, and show its answers as Prolog does."""

import click

from mlrules.cli.options import remark
from mlrules.cli.repl_commands import COMMANDS
from mlrules.cli.repl_console import Console
from mlrules.cli.repl_workspace import Workspace
from mlrules.language.errors import Error, UnknownError
from mlrules.language.parser import parse_goal
from mlrules.language.terms import Term, Value, chain, indicator, operands
from mlrules.render.text import answer_text

_ONE_ANSWER = {("is", 2), ("=", 2), ("once", 1), ("findall", 3), ("aggregate_all", 3)}


def run(workspace: Workspace, console: Console) -> int:
    """Runs every query, and gives the exit status: 2 if one from a pipe was an error."""
    status = 0
    for text in console.queries():
        try:
            _execute(parse_goal(text), workspace, console)
        except UnknownError as unknown:
            remark(unknown.message)
            click.echo("unknown.")
        except Error as error:
            remark(f"error: {error}")
            status = 0 if console.is_interactive else 2
        except KeyboardInterrupt:
            if not console.is_interactive:
                raise
            remark("\ninterrupted")
    return status


def _execute(query: Value, workspace: Workspace, console: Console) -> None:
    """Commands at the front of a conjunction run in turn, and the engine has the rest."""
    goals = operands(query)
    for place, goal in enumerate(goals):
        workspace.refresh()
        if not _is_command(goal, workspace):
            _answer(chain(goals[place:]), workspace, console)
            return
        command = (COMMANDS | workspace.commands)[indicator(goal)]
        reply = command(workspace, *(goal.args if isinstance(goal, Term) else ()))
        if reply != "true." or place == len(goals) - 1:
            click.echo(reply)
        if reply == "false.":
            return


def _is_command(goal: Value, workspace: Workspace) -> bool:
    if not (isinstance(goal, str | Term) and indicator(goal) in COMMANDS | workspace.commands):
        return False
    return indicator(goal) not in workspace.predicates()


def _answer(goal: Value, workspace: Workspace, console: Console) -> None:
    is_single = all(isinstance(g, Term) and indicator(g) in _ONE_ANSWER for g in operands(goal))
    query = goal if isinstance(goal, Term) else Term("call", goal)
    answers = workspace.stream(query)
    answer = next(answers, None)
    while answer is not None:
        click.echo(answer_text(answer), nl=False)
        if is_single or not answer or not console.wants_more():
            click.echo(".")
            return
        if console.is_interactive:
            click.echo(" ;")
            answer = next(answers, None)
            continue
        ending = " ;"  # a pipe looks ahead, so that its last answer has the full stop
        try:
            if (answer := next(answers, None)) is None:
                ending = "."
                return
        finally:
            click.echo(ending)
    click.echo("false.")
