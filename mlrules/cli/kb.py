"""`mlrules kb`."""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import remark
from mlrules.knowledge.folder import Folder
from mlrules.language.errors import suggest
from mlrules.language.files import read_text
from mlrules.render.data import json_text, json_value
from mlrules.render.text import answer_text


@click.group()
def kb() -> None:
    """Keep rules, examples and what was learned in a folder."""


def _command(run: Callable[..., None]) -> click.Command:
    """A command whose first argument is the folder, and which is given its knowledge base."""

    @wraps(run)
    def opened(folder: str, timeout: float, trust: bool, **given: Any) -> None:
        settings: dict[str, Any] = {"timeout": timeout, "trusted": trust}
        with ml.KnowledgeBase(folder, create=False, notify=remark, **settings) as base:
            run(base, **given)

    return kb.command()(click.argument("folder")(options.timeout(options.trust(opened))))


@kb.command()
@click.argument("folder")
@click.argument("file", required=False)
@options.trust
def init(folder: str, file: str | None, trust: bool) -> None:
    """Make a knowledge base in FOLDER, with the theory in FILE."""
    if Folder(Path(folder)).exists():
        raise ml.Error(f"{folder} is a knowledge base already", "add to it with mlrules kb tell")
    text = _text_of(file) if file else None
    with ml.KnowledgeBase(folder, notify=remark, trusted=trust) as base:
        if text:
            base.tell(text)


def _text_of(file: str) -> str:
    """As it is written, unless it is in another format or includes other files."""
    theory, text = ml.load(file), read_text(file)
    return text if file.lower().endswith(".rules") and "@include" not in text else str(theory)


@_command
@click.argument("goal")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N answers.")
@options.case
@options.as_json
def ask(
    base: ml.KnowledgeBase, goal: str, limit: int | None, case: str | None, as_json: bool
) -> None:
    """Print the answers to GOAL, one on each line."""
    answers = base.ask(goal, case=case, limit=limit)
    if as_json:
        click.echo(json_text([{k: json_value(v) for k, v in a.items()} for a in answers]))
    else:
        click.echo("\n".join(map(answer_text, answers)) or "false")
    sys.exit(0 if answers else 1)


@_command
@click.argument("text")
def tell(base: ml.KnowledgeBase, text: str) -> None:
    """Add the clauses in TEXT, or with -, those on standard input."""
    base.tell(sys.stdin.buffer.read().decode(errors="surrogateescape") if text == "-" else text)


@_command
@click.argument("goal")
@click.argument("holds", type=bool)
@options.case
@click.option("--facts", metavar="TEXT", help="The facts that hold, in place of a case.")
def feedback(
    base: ml.KnowledgeBase, goal: str, holds: bool, case: str | None, facts: str | None
) -> None:
    """Store that GOAL should be true or false, and print what is learned from that."""
    _show(base.feedback(goal, holds, case=case, facts=facts))


@_command
@click.argument("text")
def advise(base: ml.KnowledgeBase, text: str) -> None:
    """Take the advice in TEXT, or show what it conflicts with."""
    advice = base.advise(text)
    click.echo(str(advice).rstrip("\n"))
    sys.exit(0 if advice.accepted else 1)


@_command
@click.option("--method", default="ebg", metavar="NAME", help="A learner, such as speedup.")
def learn(base: ml.KnowledgeBase, method: str) -> None:
    """Learn from the examples and the logged goals, and print the new rules."""
    if not (learned := base.learn(_learner(method))):
        remark("nothing new was learned")
        sys.exit(1)
    _show(learned)


def _learner(method: str) -> "type[ml.Learner]":
    names = {name.lower(): name for name in dir(ml) if name[0].isupper()}
    found = getattr(ml, names.get(method.lower(), ""), None)
    is_learner = isinstance(found, type) and issubclass(found, ml.Learner)
    if not (found and is_learner and "theory" in signature(found).parameters):
        hint = suggest(method, ["ebg", "speedup", "induction"]) or "try ebg, speedup or induction"
        raise ml.InputError(f"{method} is not a method that learns from a theory", hint)
    learner: type[ml.Learner] = found
    return learner


@_command
@click.argument("name", required=False)
def rules(base: ml.KnowledgeBase, name: str | None) -> None:
    """Print the rules, or those for NAME, each with its origin."""
    _show(base.origin(name) if name else base.rules)


@_command
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png, .svg or .pdf file.")
def plot(base: ml.KnowledgeBase, output: str) -> None:
    """Draw the cost of each goal over time."""
    base.plot(output)


def _show(found: "list[ml.Rule]") -> None:
    for rule in found:
        click.echo(str(rule))
