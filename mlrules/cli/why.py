"""`mlrules why`."""

import sys

import click

import mlrules as ml
from mlrules.cli import options, table_option
from mlrules.cli.options import deliver, remark
from mlrules.language.explanations import Explanation
from mlrules.render.wording import verdict, visible


@click.command()
@click.argument("file")
@click.argument("goal")
@options.case
@table_option.tables
@options.as_json
@click.option("--html", metavar="FILE", help="Write a page with collapsible steps to FILE.")
@click.option("--dot", is_flag=True, help="Print the tree for Graphviz.")
@click.option("--mermaid", is_flag=True, help="Print the tree as a Mermaid flowchart.")
@click.option("--say", is_flag=True, help="Print the sentences of the @say templates.")
@options.timeout
@options.memory
@options.trust
def why(
    file: str,
    goal: str,
    case: str | None,
    tables: dict[str, str],
    html: str | None,
    timeout: float,
    memory: int,
    trust: bool,
    **formats: bool,
) -> None:
    """Show why GOAL holds, or why not and what would change that.

    For the rows of a table, use `mlrules decide FILE TABLE --why`.
    """
    chosen = [name for name, wanted in formats.items() if wanted]
    if len(chosen) + (html is not None) > 1:
        raise click.UsageError("choose one of --json, --html, --dot, --mermaid and --say")
    options.keep_input(file, html)
    with ml.Engine(ml.load(file), timeout, memory=memory, trusted=trust, tables=tables) as engine:
        explanation = engine.explain(goal, case=case)
    if html is None:
        deliver(_shown(explanation, *chosen), None)
    else:
        deliver(explanation.to_html(), html)
        remark(verdict(explanation))
    sys.exit(0 if explanation.holds else 1)


def _shown(explanation: Explanation, form: str = "tree") -> str:
    match form:
        case "as_json":
            return explanation.to_json() + "\n"
        case "dot":
            return explanation.to_dot()
        case "mermaid":
            return explanation.to_mermaid()
        case "say":
            if not (said := explanation.sentences()):
                remark(f"{verdict(explanation)} No @say template fits any of its steps.")
            return "".join(visible(sentence) + "\n" for sentence in said)
    return f"{explanation}\n"
