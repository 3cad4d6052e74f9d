"""`mlrules learn`. Each method fits a learner, remarks on it, and gives the theory to print."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import click

import mlrules as ml
from mlrules.cli import options, table_option
from mlrules.cli.networks import NETWORKS, train
from mlrules.cli.options import deliver, keep_input, remark
from mlrules.formats.task import is_task
from mlrules.language.files import read_text


@dataclass
class Request:
    source: str
    examples_file: str | None
    test: str | None
    example: tuple[str, ...]
    goals: str | None
    operational: tuple[str, ...]
    all_proofs: bool
    full: bool
    case: str | None
    timeout: float
    trust: bool
    output: str | None
    target: str | None
    exclude: list[str]
    settings: tuple[str, ...]
    sheet: str | None
    dates: Any
    decimal: Any

    @cached_property
    def theory(self) -> "ml.Theory":
        return ml.load(self.source)

    def fitting_method(self) -> str:
        if self.examples_file or self.test or is_task(self.source):
            return "induction"
        return "induction" if self.theory.declared("mode") else "ebg"

    def examples(self, theory: "ml.Theory") -> "list[ml.Example] | None":
        """Those that the options name, or None for the theory's own."""
        goals = [*self.example, *(_goals(self.goals) if self.goals else ())]
        if goals or self.goals:
            return [ml.Example(goal, case=self.case) for goal in goals]
        return [each for each in theory.examples if each.case == self.case] if self.case else None


def _goals(path: str) -> list[Any]:
    from mlrules.language.parser import parse_goal

    goals = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        try:
            if line.strip() and not line.lstrip().startswith("%"):
                goals.append(parse_goal(line))
        except ml.Error as error:
            raise ml.InputError(error.message, error.hint, ml.Source(path, number)) from None
    return goals


def _ebg(request: Request) -> "ml.Theory | None":
    theory, proofs = request.theory, "all" if request.all_proofs else "first"
    learner = ml.EBG(theory, request.operational or None, proofs, request.timeout, request.trust)
    learner.fit(request.examples(theory))
    remark("Method: ebg (explanation-based generalization)\n")
    for derivation in learner.derivations_:
        remark(f"{derivation}\n")
    for what, found in (
        ("cannot prove the positive", learner.unproved_),
        ("proves the negative", learner.contradicted_),
    ):
        for each in found:
            remark(f"{each.source or request.source}: the theory {what} example {each}")
    if not learner.derivations_:
        return None
    return learner.theory_ if request.full else learner.rules_


def _speedup(request: Request) -> "ml.Theory":
    theory = request.theory
    learner = ml.Speedup(theory, timeout=request.timeout, trusted=request.trust)
    learner.fit(request.examples(theory))
    remark("Method: speedup\n")
    for gain in learner.report_:
        remark(gain)
    return learner.theory_


def _induction(request: Request) -> "ml.Theory | None":
    from mlrules.cli.inducing import induce

    return induce(request)


_METHODS = {"ebg": _ebg, "induction": _induction, "speedup": _speedup}


@click.command()
@click.argument("source")
@click.argument("examples_file", metavar="[EXAMPLES]", required=False)
@click.option(
    "--method", type=click.Choice([*_METHODS, *NETWORKS]), help="By default, the one that fits."
)
@click.option("--example", multiple=True, metavar="GOAL", help="Learn from GOAL; repeatable.")
@click.option("--goals", metavar="FILE", help="Learn from the goal on each line of FILE.")
@click.option("--test", metavar="FILE", help="Report the accuracy on the examples in FILE.")
@click.option("--operational", multiple=True, metavar="NAME/N", help="Replaces @operational.")
@click.option("--all-proofs", is_flag=True, help="Learn from every proof, not only the first.")
@click.option("--full", is_flag=True, help="Print the whole theory, with the rules in effect.")
@click.option("--target", metavar="COLUMN", help="The table's column of labels.")
@click.option(
    "--exclude",
    multiple=True,
    callback=table_option.column_names,
    metavar="COLUMNS",
    help="Not to learn from, as in a,b.",
)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A network's setting.")
@table_option.spelling
@options.case
@click.option("--timeout", default=60.0, metavar="S", help="Seconds for learning.")
@options.trust
@options.output
def learn(method: str | None, **given: Any) -> None:
    """Learn rules from the theory and the examples in SOURCE.

    For induction, SOURCE may be a Popper folder or an Aleph .b file, and EXAMPLES a file of
    pos(Goal). and neg(Goal). facts, an Aleph .f file or a .rules file.
    For a network, SOURCE is a table.
    """
    request = Request(**given)
    for path in filter(None, (request.source, request.examples_file, request.goals, request.test)):
        keep_input(path, request.output)
    if method in NETWORKS:
        train(method, request)
        return
    if request.target or request.exclude or request.settings:
        hint = "name one, as in --method mlp"
        raise ml.InputError("--target, --exclude and --set are for a network", hint)
    method = method or request.fitting_method()
    if method != "induction" and (request.examples_file or request.test or is_task(request.source)):
        hint = "leave out --method, or name examples with --goals"
        raise ml.InputError(f"{method} takes no task, file of examples or --test", hint)
    learned = _METHODS[method](request)
    if learned is None:
        sys.exit(1)
    if request.output:
        learned.save(request.output)
    else:
        deliver(str(learned), None)
