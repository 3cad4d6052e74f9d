"""`SelfPlay` at its defaults: tic-tac-toe against every line, and Connect Four against UCT.

`python -m benchmarks.selfplay SECONDS` trains on Connect Four for that long, in place of 600 s.
"""

import sys
from pathlib import Path
from time import perf_counter

import mlrules as ml
from benchmarks.measure import duration, row

EXAMPLES = Path(__file__).parent.parent / "examples"
SEEDS, MATCH = 5, 200


def lost_lines(learner: ml.SelfPlay, simulations: int | None) -> int:
    """The end positions in which it has lost, when as each player it meets every possible reply."""
    lost = 0
    with ml.Engine(learner.theory) as engine:
        for player in engine.ask("players(A, B)")[0].values():
            states = {learner.state()}
            while states:
                ends = {s: found for s in states if (found := engine.ask("outcome(S, W)", S=s))}
                lost += sum(found[0]["W"] not in (player, "draw") for found in ends.values())
                live = [state for state in states if state not in ends]
                ours = [state for state in live if engine.holds("turn(S, P)", S=state, P=player)]
                chosen = dict(
                    zip(ours, learner.predict(ours, simulations=simulations), strict=True)
                )
                states = {
                    step["Next"]
                    for state in live
                    for step in engine.ask("move(S, Move, Next)", S=state)
                    if step["Move"] == chosen.get(state, step["Move"])
                }
    return lost


def tic_tac_toe() -> None:
    theory, start = ml.load(EXAMPLES / "tic_tac_toe.rules"), perf_counter()
    learners = [ml.SelfPlay(theory, random_state=seed).fit() for seed in range(SEEDS)]
    each = duration((perf_counter() - start) / SEEDS)
    novice = ml.SelfPlay(theory, games=1).fit()
    for how, simulations in (("with search", None), ("the network alone", 0)):
        lost = sum(lost_lines(learner, simulations) for learner in learners)
        other = f"after one game: {lost_lines(novice, simulations)} lost"
        work = f"Tic-tac-toe against every line, {how}, {SEEDS} seeds"
        row(work, each, other, f"{lost} lost", "0 lost", lost == 0)


def connect_four(seconds: float) -> None:
    theory = ml.load(EXAMPLES / "connect_four.rules")
    learner = ml.SelfPlay(theory, timeout=seconds).fit()
    match = learner.match("search", MATCH)
    work = f"Connect Four, {learner.games_:,} games of self-play"
    other = f"UCT, {learner.simulations} simulations each"
    result = f"{match.wins / MATCH:.0%} won, {match.draws / MATCH:.0%} drawn, of {MATCH}"
    row(work, duration(seconds), other, result, "75% won", match.wins >= 0.75 * MATCH)


def run(seconds: float = 600) -> None:
    tic_tac_toe()
    connect_four(seconds)


if __name__ == "__main__":
    run(*map(float, sys.argv[1:]))
