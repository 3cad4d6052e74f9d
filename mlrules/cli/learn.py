"""`mlrules learn`. Each method fits a learner, remarks on it, and gives the theory to print."""

import sys
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import click

import mlrules as ml
from mlrules.cli import options, table_option
from mlrules.cli.methods import BY_PLAYING, ON_TABLES
from mlrules.cli.options import deliver_theory, is_model, keep_input, remark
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
    given_timeout: float | None
    trust: bool
    output: str | None
    data: str | None
    plot: str | None
    target: str | None
    exclude: list[str]
    settings: tuple[str, ...]
    sheet: str | None
    dates: Any
    decimal: Any

    @cached_property
    def theory(self) -> "ml.Theory":
        return ml.load(self.source)

    @property
    def timeout(self) -> float:
        return self.given_timeout or 60.0

    def is_about_a_table(self) -> bool:
        if self.data or self.target or self.exclude or self.source == "-" or is_model(self.source):
            return True
        if self.source.lower().endswith((".rules", ".pl")) or is_task(self.source):
            return False
        from mlrules.tables.sources import TABLE_SUFFIXES, suffix_of

        return suffix_of(self.source) in (*TABLE_SUFFIXES, ".dat")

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
    with warnings.catch_warnings(action="ignore"):  # what is unproved is listed below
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
    "--method",
    type=click.Choice([*_METHODS, *ON_TABLES, *BY_PLAYING]),
    help="By default, the one that fits.",
)
@click.option("--example", multiple=True, metavar="GOAL", help="Learn from GOAL; repeatable.")
@click.option("--goals", metavar="FILE", help="Learn from the goal on each line of FILE.")
@click.option("--test", metavar="FILE", help="Report the accuracy on the examples in FILE.")
@click.option("--operational", multiple=True, metavar="NAME/N", help="Replaces @operational.")
@click.option("--all-proofs", is_flag=True, help="Learn from every proof, not only the first.")
@click.option("--full", is_flag=True, help="Print the whole theory, with the rules in effect.")
@click.option("--data", metavar="TABLE", help="The rows to learn from, if SOURCE is a theory.")
@click.option("--target", metavar="COLUMN", help="The table's column of labels.")
@click.option(
    "--exclude",
    multiple=True,
    callback=table_option.column_names,
    metavar="COLUMNS",
    help="Not to learn from, as in a,b.",
)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="A learner's setting.")
@click.option("--plot", metavar="FILE", help="Draw what was learned from a table.")
@table_option.spelling
@options.case
@click.option(
    "--timeout",
    "given_timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="S",
    help="Seconds for learning: 60 for a theory, and no limit for a table.",
)
@options.trust
@options.output
def learn(method: str | None, **given: Any) -> None:
    """Learn rules from SOURCE: a table, or a theory with its examples.

    For induction, SOURCE may be a Popper folder or an Aleph .b file, and EXAMPLES a file of
    pos(Goal). and neg(Goal). facts, an Aleph .f file or a .rules file.
    """
    request = Request(**given)
    inputs = request.source, request.examples_file, request.goals, request.test, request.data
    for path in filter(None, inputs):
        keep_input(path, request.output)
        keep_input(path, request.plot)
    if (file := Path(request.source)).suffix in (".f", ".n") and file.with_suffix(".b").is_file():
        hint = f"name {file.with_suffix('.b')}, which brings the examples beside it"
        raise ml.InputError(f"{file} holds only the examples of an Aleph task", hint)
    if method in BY_PLAYING:
        from mlrules.cli.table_learning import learn_by_playing

        return learn_by_playing(method, request)
    if method in ON_TABLES or (method is None and request.is_about_a_table()):
        from mlrules.cli.table_learning import learn_from_table

        for_theories = request.example, request.goals, request.operational, request.case
        if request.examples_file or request.all_proofs or any(for_theories):
            hint = "--target names its labels, and --test another table"
            raise ml.InputError("the rows of a table are the only examples that it takes", hint)
        return learn_from_table(method, request)
    if request.data or request.target or request.exclude or request.settings or request.plot:
        message = "--data, --target, --exclude, --set and --plot are for learning from a table"
        raise ml.InputError(message, "name such a method, as in --method rules")
    method = method or request.fitting_method()
    if is_model(request.output):
        raise ml.InputError(f"{method} gives rules, not a model file", "end -o in .rules or .pl")
    if method != "induction" and (request.examples_file or request.test or is_task(request.source)):
        hint = "leave out --method, or name examples with --goals"
        raise ml.InputError(f"{method} takes no task, file of examples or --test", hint)
    learned = _METHODS[method](request)
    if learned is None:
        sys.exit(1)
    deliver_theory(learned, request.output)
    return None
