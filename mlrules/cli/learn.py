"""`mlrules learn`."""

import sys

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import deliver, keep_input, remark


@click.command()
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
    keep_input(source, output)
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
