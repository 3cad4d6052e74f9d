"""`mlrules play`."""

from typing import Any

import click

import mlrules as ml
from mlrules.cli import options
from mlrules.cli.options import remark
from mlrules.hybrid.selfplay.records import term_from
from mlrules.language.printer import term_text


@click.command()
@click.argument("model")
@click.option("--against", type=click.Choice(["you", "random", "search"]), default="you")
@click.option(
    "--games", type=click.IntRange(1), default=100, metavar="N", help="Unless against you."
)
@click.option("--player", metavar="NAME", help="The model's side. By default, each in turn.")
@click.option("--simulations", type=click.IntRange(0), metavar="N", help="For each move.")
@options.trust
def play(
    model: str,
    against: str,
    games: int,
    player: str | None,
    simulations: int | None,
    trust: bool,
) -> None:
    """Play a game with a MODEL that self-play has trained."""
    learner = ml.load_model(model)
    if not isinstance(learner, ml.SelfPlay):
        raise ml.InputError(f"{model} plays no game", "train one with learn --method selfplay")
    learner.set_params(trusted=trust)
    side = None if player is None else term_from(player)
    if against != "you":
        match = learner.match(against, games, player=side, simulations=simulations)
        click.echo(f"The model won {match.wins}, drew {match.draws} and lost {match.losses}.")
        if match.distinct < games:
            remark(f"Some games were repeats: {match.distinct} of the {games} differed.")
        return
    match = learner.match(_your_move, 1, player=side, simulations=simulations)
    remark(term_text(learner.state(match.games[0])))
    click.echo("You lost." if match.wins else "You won." if match.losses else "It is a draw.")


def _your_move(state: Any, moves: list[Any]) -> Any:
    remark(term_text(state))
    while True:
        move = term_from(click.prompt(f"Your move, of {term_text(moves)}", err=True).strip())
        if move in moves:
            return moves[moves.index(move)]
