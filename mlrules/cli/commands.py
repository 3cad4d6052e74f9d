"""The group of commands. Each is the function of its name in the module of its name."""

from importlib import import_module

import click

from mlrules import __version__

_COMMANDS = [
    "learn",
    "ask",
    "why",
    "decide",
    "analogy",
    "check",
    "fmt",
    "graph",
    "export",
    "play",
    "repl",
    "kb",
    "doctor",
]


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"mlrules.cli.{name}"), name) if name in _COMMANDS else None


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__)
def mlrules() -> None:
    """A rule engine that learns."""
