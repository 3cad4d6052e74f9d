"""`SelfPlay`, on games small enough to solve by hand."""

import random
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner

import mlrules as ml
from mlrules.cli.play import play
from mlrules.engine.session import Session
from mlrules.hybrid.selfplay import game as game_module
from mlrules.hybrid.selfplay import lessons
from mlrules.hybrid.selfplay.game import Game
from mlrules.hybrid.selfplay.network import Heads
from mlrules.hybrid.selfplay.practice import Budget
from mlrules.hybrid.selfplay.search import Rollouts, search
from mlrules.neural.mlp_layers import Design

NIM = {
    "players": "players(a, b). other(a, b). other(b, a).",
    "initial": "initial(nim(7, a)).",
    "turn": "turn(nim(_, P), P).",
    "move": "move(nim(N, P), K, nim(M, Q)) if other(P, Q), member(K, [1, 2]), M is N - K, M >= 0.",
    "outcome": "outcome(nim(0, P), Q) if other(P, Q).",
}
# Only moving again, and then leaving b a forced pass, wins for a. Stopping is a draw.
ODD = ml.parse("""
    players(a, b). initial(start).
    turn(start, a). turn(again, a). turn(stuck, b). turn(last, a). turn(reply, b).
    move(start, stop, level). move(start, "Go on", again). move(start, yield(1, x), reply).
    move(again, block, stuck). move(again, slip, reply). move(stuck, pass, last).
    move(last, win, won(a)). move(last, slip, reply).
    move(reply, win, won(b)). move(reply, stop, level).
    outcome(won(P), P). outcome(level, draw).
""")


def nim(**changes):
    return ml.parse("\n".join((NIM | changes).values()))


def heaps(*sizes, player="a"):
    return [ml.Term("nim", size, player) for size in sizes]


@cache
def trained():
    return ml.SelfPlay(nim(), games=50, simulations=12, hidden=32, learning_rate=0.01).fit()


def test_the_network_alone_learns_to_leave_a_multiple_of_three():
    learner = trained()
    assert learner.games_ == 50
    assert learner.predict(heaps(7, 5, 4, 2, 1), simulations=0) == [1, 2, 1, 2, 1]
    values = learner.value(heaps(5, 4, 3, 2, player="b"), simulations=0)
    assert np.sign(values).tolist() == [1, 1, -1, 1]


def test_explain():
    analysis = trained().explain(trained().state([1, 2]), simulations=30)
    assert (analysis.player, analysis.move) == ("a", 1)
    assert sum(option.visits for option in analysis.options) == 30
    assert sum(option.prior for option in analysis.options) == pytest.approx(1)
    assert str(analysis).startswith("a plays 1, and expects +")


@pytest.mark.parametrize("opponent", ["random", "search", lambda state, moves: moves[-1]])
def test_matches(opponent):
    match = trained().match(opponent, 4, player="a")
    assert (match.wins, match.draws, match.losses) == (4, 0, 0)
    assert [sum(moves) for moves in match.games] == [7] * 4


def test_a_perfect_opponent_wins_when_it_starts():
    match = trained().match(lambda state, moves: state.args[0] % 3 or 1, 4)
    assert (match.wins, match.losses) == (2, 2)
    assert match.distinct == 2


def test_a_finished_game_is_worth_its_result():
    assert trained().value(heaps(0, 1) + heaps(0, player="b"))[::2] == [-1, -1]
    learner = ml.SelfPlay(ODD, games=0, epochs=1, hidden=4).fit([["stop"]])
    assert learner.value(["level"]) == [0]
    with pytest.raises(ml.InputError, match="names nobody"):
        learner.value([ml.Term("won", "a")])


def test_a_fit_that_the_clock_cuts_short_warns():
    with pytest.warns(UserWarning, match="after 0 of 9 games"):
        ml.SelfPlay(nim(), games=9, timeout=1e-9, hidden=4).fit(heaps(4), [1])


def test_a_refused_game_gives_back_its_engine(monkeypatch):
    closed, close = [], Session.close
    monkeypatch.setattr(Session, "close", lambda session: closed.append(close(session)))
    with pytest.raises(ml.InputError):
        Game(nim(players=""), 9)
    assert closed


def test_the_play_command(tmp_path):
    trained().save(model := str(tmp_path / "nim.npz"))
    played = CliRunner().invoke(play, [model], input="3\n1\n2\n")
    assert played.stdout.endswith("You lost.\n")
    assert played.stderr.count("Your move, of [1, 2]") == 3
    played = CliRunner().invoke(play, [model, "--against=random", "--games=2", "--player=a"])
    assert played.stdout == "The model won 2, drew 0 and lost 0.\n"


def test_passes_draws_and_second_moves():
    learner = ml.SelfPlay(ODD, games=50, simulations=12, hidden=32, learning_rate=0.01).fit()
    states = ["start", "again", "stuck", "last", "reply"]
    assert learner.predict(states, simulations=0) == ["Go on", "block", "pass", "win", "win"]
    assert np.sign(learner.value(states)).tolist() == [1, 1, -1, 1, 1]
    assert learner.match(lambda state, moves: "stop", 1, player="b").draws == 1


def test_plain_search_finds_the_winning_moves():
    with Game(nim(), 100) as game:
        states = game.numbers(heaps(5, 4, 2))
        found = search(game, Rollouts(game, np.random.default_rng(0)), states, 100)
        assert [game.legal(s)[c] for s, c in zip(states, found.best, strict=True)] == [2, 1, 2]


def test_games_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "games.csv").write_text('"1";"2";"1"\n2;2;\n')
    read, given = (
        ml.SelfPlay(nim(), games=0, hidden=4, epochs=1).fit(each)
        for each in (tmp_path / "games.csv", [[1, 2, 1], [2, 2]])
    )
    np.testing.assert_equal(read.weights_, given.weights_)


def test_recorded_games_are_imitated_and_valued(tmp_path):
    (tmp_path / "games.txt").write_text('% odd\nyield(1, x), win\n\n"Go on" slip % unfinished\n')
    games = [[ml.Term("yield", 1, "x"), "win"], ["Go on", "slip"]]
    settings = {"games": 0, "hidden": 16, "learning_rate": 0.02}
    read, given = (
        ml.SelfPlay(ODD, **settings).fit(each) for each in (tmp_path / "games.txt", games)
    )
    np.testing.assert_equal(read.weights_, given.weights_)
    assert read.predict(["again", "reply"], simulations=0) == ["slip", "win"]
    assert np.sign(read.value(["start", "reply"], simulations=0)).tolist() == [-1, 1]
    (tmp_path / "games.txt").write_text("stop\nstop Stop\n")
    with pytest.raises(ml.InputError, match=r"games.txt:2: move 2: 'Stop' is not(.|\n)*is over"):
        read.fit(tmp_path / "games.txt")


def test_given_features_and_labelled_states():
    theory = nim(feature="feature(nim(N, _), left(R)) if R is N mod 3.")
    learner = ml.SelfPlay(theory, games=0, hidden=8, learning_rate=0.05).fit(heaps(4, 5), [1, 2])
    assert ml.Term("left", 2) in learner.features_
    assert learner.predict(heaps(100, 101), simulations=0) == [1, 2]


def test_full_caches_and_two_engines_keep_a_fit_repeatable(monkeypatch):
    def weights():
        return ml.SelfPlay(nim(), games=6, simulations=3, hidden=4).fit().weights_

    monkeypatch.setattr(Budget, "is_long", True)
    monkeypatch.setattr("mlrules.hybrid.selfplay.learner.FusedHeads", Heads)
    monkeypatch.setattr(lessons, "_REMEMBERED", 4)
    roomy = weights()
    monkeypatch.setattr(game_module, "_CACHED_STATES", 5)
    np.testing.assert_equal(weights(), roomy)


def test_the_gradient_of_both_heads():
    generator = np.random.default_rng(0)
    layers = Heads(Design((3, 4, 4), "tanh", "linear", "squared"))
    layers.vector[:] = layers.random_vector(generator)
    inputs = generator.random((2, 3))
    targets = np.array([[0.5, 0.2, np.nan, 0.8], [np.nan, 1, 0, 0]])
    loss, gradient = layers.backward(inputs, targets), layers.gradient.copy()
    layers.vector += (nudge := generator.normal(0, 1e-7, len(gradient)))
    assert layers.backward(inputs, targets) - loss == pytest.approx(gradient @ nudge, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"outcome": "outcomes(_, a)."}, "not define outcome/2(.|\n)*did you mean outcomes/2"),
        ({"players": "players(a, a)."}, "must name two players"),
        ({"initial": "initial(nim(N, a)) if between(1, inf, N)."}, "must give one state"),
        ({"initial": "initial(nim(_, a))."}, "has a variable"),
        ({"initial": "initial(nim(0, a))."}, "game is over"),
        ({"turn": "turn(nim(_, a), a)."}, r"does not say who moves in nim\(., b\)"),
        ({"turn": "turn(_, c)."}, "gives c in nim"),
        ({"outcome": "outcome(nim(0, _), tie)."}, "gives tie"),
        ({"outcome": "outcome(never, a)."}, "no move in nim.0(.|\n)*pass"),
        ({"move": "move(_, roll, nim(N, b)) if between(0, 1, N)."}, "roll has two results"),
        ({"move": "move(S, _, S)."}, "a move in nim.7, a. has a variable"),
        ({"move": "move(S, N, S) if between(1, inf, N)."}, "over 2,000 moves"),
        ({"move": "move(S, pass, S)."}, "not ended after 20 moves"),
        ({"move": "move(S, M, S) if legal(M)."}, "nothing defines or declares legal/1"),
    ],
)
def test_faulty_games(changes, words):
    with pytest.raises(ml.Error, match=words):
        ml.SelfPlay(nim(**changes), games=1, max_steps=20).fit()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: ml.SelfPlay().fit(), "theory must be"),
        (lambda _: ml.SelfPlay(nim(), games=0).fit(), "nothing to learn"),
        (lambda _: ml.SelfPlay(nim(), timeout=1e-9).fit(), "no game ended"),
        (lambda _: ml.SelfPlay(nim()).fit([1, 2]), "list of moves as game 1"),
        (lambda _: ml.SelfPlay(nim()).fit([[1], [3]]), r"game 2, move 1(.|\n)*are \[1, 2\]"),
        (lambda learner: learner.predict(heaps(0)), "game is over"),
        (lambda learner: learner.predict(["nim(7, a)"]), "not its text"),
        (lambda learner: learner.value(heaps(1), simulations=-1), "simulations must be"),
        (lambda learner: learner.match("minimax"), "opponent must be"),
        (lambda learner: learner.match(lambda state, moves: 9), "9 is not a legal move"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(ml.Error, match=words):
        call(trained())


def test_connect_four_ends_as_a_naive_referee_says(root):
    def winner(columns):
        discs = {(x, y): disc for x, column in enumerate(columns) for y, disc in enumerate(column)}
        for (x, y), disc in discs.items():
            for dx, dy in ((0, 1), (1, 0), (1, 1), (1, -1)):
                if all(discs.get((x + n * dx, y + n * dy)) == disc for n in range(4)):
                    return {"red": 1, "yellow": -1}[disc]
        return 0 if len(discs) == 42 else None

    chance = random.Random(0)
    with Game(ml.load(root / "examples/connect_four.rules"), 42) as game:
        states = game.start(30)
        while len(states):
            states = game.after(
                states, np.array([chance.randrange(len(game.legal(s))) for s in states])
            )
            results = [None if game.sides[s] else game.results[s] for s in states]
            assert results == [winner(term.args[1]) for term in game.terms(states)]
            states = states[game.sides[states] != 0]
