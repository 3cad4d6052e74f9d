"""`mlrules doctor`."""

import shutil
import sys

import click

import mlrules as ml


@click.command()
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
