"""`mlrules check`."""

import sys

import click

import mlrules as ml
from mlrules.checks import report
from mlrules.cli import options
from mlrules.cli.options import remark
from mlrules.language.printer import term_text


@click.command()
@click.argument("file")
@options.timeout
@options.trust
def check(file: str, timeout: float, trust: bool) -> None:
    """Find flaws in the rules of FILE, and run its examples as tests."""
    found = report(ml.load(file), timeout, trusted=trust)
    for finding in found.findings:
        click.echo(str(finding))
    for name in found.columns:
        remark(f"{file}: nothing defines {name}/2, so its facts must come with the data")
    for rule in found.unused:
        remark(f"{rule.source}: note: no example uses this rule for {term_text(rule.head)}")
    remark(f"{file}: {_count(len(found.findings), 'finding')}, {_count(found.tests, 'test')} run")
    sys.exit(1 if found.findings else 0)


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"
