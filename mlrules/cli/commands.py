"""The commands."""

import shutil
import sys
from pathlib import Path

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import deliver, remark
from mlrules.render.data import json_text, json_value
from mlrules.render.text import answer_text


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(ml.__version__)
def mlrules() -> None:
    """A rule engine that learns."""


@mlrules.command()
@click.argument("source")
@click.option("--method", type=click.Choice(["ebg"]), help="By default, the one that fits SOURCE.")
@click.option("--example", multiple=True, metavar="GOAL", help="Learn from GOAL; repeatable.")
@click.option("--operational", multiple=True, metavar="NAME/N", help="Replaces @operational.")
@click.option("--all-proofs", is_flag=True, help="Learn from every proof, not only the first.")
@click.option("--full", is_flag=True, help="Print the whole theory, with the rules in effect.")
@options.case
@options.timeout
@options.trust
@options.output
def learn(
    source: str,
    method: str | None,
    example: tuple[str, ...],
    operational: tuple[str, ...],
    all_proofs: bool,
    full: bool,
    case: str | None,
    timeout: float,
    trust: bool,
    output: str | None,
) -> None:
    """Learn rules from the theory and the examples in SOURCE."""
    _keep(source, output)
    theory = ml.load(source)
    learner = ml.EBG(theory, operational or None, "all" if all_proofs else "first", timeout, trust)
    examples = [ml.Example(goal, case=case) for goal in example]
    if case and not examples:
        examples = [each for each in theory.examples if each.case == case]
    learner.fit(examples if example or case else None)
    remark("Method: ebg (explanation-based generalization)\n")
    for derivation in learner.derivations_:
        remark(f"{derivation}\n")
    for what, found in (
        ("cannot prove the positive", learner.unproved_),
        ("proves the negative", learner.contradicted_),
    ):
        for each in found:
            remark(f"{each.source or source}: the theory {what} example {each}")
    if not learner.derivations_:
        sys.exit(1)
    learned = learner.theory_ if full else learner.rules_
    if output:
        learned.save(output)
    else:
        deliver(str(learned), None)


@mlrules.command()
@click.argument("file")
@click.argument("goal")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after N answers.")
@options.case
@options.as_json
@options.timeout
@options.memory
@options.trust
def ask(
    file: str,
    goal: str,
    limit: int | None,
    case: str | None,
    as_json: bool,
    timeout: float,
    memory: int,
    trust: bool,
) -> None:
    """Print the answers to GOAL, one on each line."""
    with ml.Engine(ml.load(file), timeout, memory=memory, trusted=trust) as engine:
        try:
            answers = engine.ask(goal, case=case, limit=limit)
        except ml.UnknownError as unknown:
            remark(unknown.message)
            click.echo("null" if as_json else "unknown")
            sys.exit(1)
    if as_json:
        click.echo(json_text([{k: json_value(v) for k, v in a.items()} for a in answers]))
    else:
        click.echo("\n".join(map(answer_text, answers)) or "false")
    sys.exit(0 if answers else 1)


@mlrules.command()
@click.argument("file")
@click.option("--to", type=click.Choice(["prolog"]), required=True)
@options.case
@options.output
def export(file: str, to: str, case: str | None, output: str | None) -> None:
    """Print FILE as a program that runs without mlrules."""
    _keep(file, output)
    deliver(ml.load(file).to_prolog(case), output)


@mlrules.command()
@click.argument("file")
@options.timeout
@options.trust
def check(file: str, timeout: float, trust: bool) -> None:
    """Run the examples and expectations in FILE as its tests."""
    failures = ml.verify(ml.load(file), timeout, trusted=trust)
    for failure in failures:
        click.echo(str(failure))
    remark(f"{file}: {len(failures) or 'none'} failed")
    sys.exit(1 if failures else 0)


@mlrules.command()
def doctor() -> None:
    """Say which SWI-Prolog was found, or how to get one."""
    from mlrules.engine.worker import INSTALL_HINT

    click.echo(f"mlrules {ml.__version__}, Python {sys.version.split()[0]}")
    with ml.Engine(trusted=True) as engine:
        [found] = engine.ask("current_prolog_flag(version, V), current_prolog_flag(home, Home)")
    version = f"{found['V'] // 10000}.{found['V'] // 100 % 100}.{found['V'] % 100}"
    click.echo(f"SWI-Prolog {version} at {shutil.which('swipl')}, with its home in {found['Home']}")
    if found["V"] < 90004:
        raise ml.Error(f"SWI-Prolog {version} is too old", INSTALL_HINT)
    click.echo("pyswip reaches it, and it answers.")


def _keep(source: str, output: str | None) -> None:
    if output and Path(output).resolve() == Path(source).resolve():
        raise ml.Error(f"-o would overwrite {source}, the input", "name another file")
