"""`mlrules analogy`."""

import sys
from typing import Any

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import deliver, keep_input, remark
from mlrules.render.analogies import CUT_SHORT, mapping_data, mapping_svg, mapping_text
from mlrules.render.data import json_text
from mlrules.symbolic.analogy.mapping import TIMEOUT, why_no_mapping
from mlrules.tables.mixed import mixed_value


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[list[object]]:
    pairs = [pair.split("=") for pair in given]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise click.BadParameter("write BASE=TARGET, as in sun=nucleus")
    return [[mixed_value(name.strip()) for name in pair] for pair in pairs]


@click.command()
@click.argument("base")
@click.argument("target")
@click.option("--vocabulary", metavar="FILE", help="Declarations, in a .rules or .vcb file.")
@click.option("--identical-functions", is_flag=True, help="Match a function only with itself.")
@click.option(
    "--require", "required", multiple=True, metavar="B=T", callback=_pairs, help="Map B to T."
)
@click.option(
    "--exclude", "excluded", multiple=True, metavar="B=T", callback=_pairs, help="Never do so."
)
@click.option("--limit", type=click.IntRange(1), default=3, metavar="N", help="Mappings at most.")
@click.option("--timeout", default=TIMEOUT, metavar="S", help="Then give the best so far.")
@click.option("--svg", metavar="FILE", help="Draw the best mapping.")
@options.as_json
def analogy(base: str, target: str, svg: str | None, as_json: bool, **settings: Any) -> None:
    """Map BASE onto TARGET by their structure. Each is a FILE or FILE:CASE."""
    for source in (base, target):
        keep_input(source, svg)
    mappings = ml.map_analogy(base, target, **settings)
    if as_json:
        click.echo(json_text([mapping_data(each) for each in mappings]))
    elif mappings:
        click.echo("\n\n".join(map(mapping_text, mappings)))
    if not mappings:
        for reason in why_no_mapping(base, target, **settings):
            remark(reason)
        sys.exit(1)
    if as_json and mappings[0].is_cut_short:
        remark(CUT_SHORT)
    if svg:
        deliver(mapping_svg(mappings[0]), svg)
