import pickle
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

import mlrules as ml
from mlrules.hybrid.reinforcement.policy import Situation, compress
from mlrules.hybrid.reinforcement.replay import Replay
from mlrules.hybrid.reinforcement.ties import curiosity

GRID = ml.load(Path(__file__).parents[1] / "examples/gridworld.rules")
LOOP = "initial(a). move(a, go, a). reward(_, _, _, 1)."


class Script:
    """Gives the same steps in every episode, whatever is done, and notes what was."""

    def __init__(self, *steps, actions=1):
        self.steps, self.action_space, self.taken = steps, SimpleNamespace(n=actions), []

    def reset(self, seed=None):
        self.rest = iter(self.steps)
        return 0, {}

    def step(self, action):
        self.taken.append(action)
        return *next(self.rest), {}


def lake(*rows, is_slippery=False):
    return gymnasium.make("FrozenLake-v1", desc=rows, is_slippery=is_slippery).unwrapped


def true_values(env, policy=None):
    values = dict.fromkeys(env.P, 0)
    for _ in range(90):
        for state, moves in env.P.items():
            values[state] = max(
                sum(p * (r + 0.9 * values[s] * (not over)) for p, s, r, over in moves[action])
                for action in (moves if policy is None else [policy.get(state, 0)])
            )
    return values


def assert_optimal(learner, env):
    assert true_values(env, learner.policy_)[0] == pytest.approx(true_values(env)[0])


def assert_rules_agree(learner):
    with ml.Engine(ml.parse(str(learner.rules_))) as engine:
        for state, action in zip(learner.q_, learner.predict([*learner.q_]), strict=True):
            assert [a["A"] for a in engine.ask("policy(S, A)", S=learner.term(state))] == [action]


@pytest.fixture(scope="module")
def robot():
    return ml.QLearning(GRID).fit()


@pytest.mark.parametrize(
    ("is_terminal", "values"), [(True, [1.25, 3]), (False, [1.28125, 3.3828125])]
)
def test_updates_by_hand(is_terminal, values):
    """After one episode they are 0.5 and 2, or 2.125 if a time limit only cut it short."""
    env = Script((1, 1, False, False), (0, 4, is_terminal, not is_terminal))
    learner = ml.QLearning(episodes=2, discount=0.5, learning_rate=0.5, replay=False).fit(env)
    assert [row[0] for row in learner.q_.values()] == values
    assert learner.returns_.tolist() == [5, 5]


@pytest.mark.parametrize("rule", ["q", "sarsa"])
def test_updates_match_the_textbook(rule):
    env = Script((1, 1, False, False), (2, -3, True, False), actions=2)
    learner = ml.QLearning(rule=rule, episodes=30, exploration=0.5, replay=False).fit(env)
    q = np.zeros((2, 2))
    for first, second in zip(env.taken[::2], env.taken[1::2], strict=True):
        future = q[1].max() if rule == "q" else q[1, second]
        q[0, first] += 0.1 * (1 + 0.99 * future - q[0, first])
        q[1, second] += 0.1 * (-3 - q[1, second])
    np.testing.assert_allclose([[*row.values()] for row in learner.q_.values()], q)


@pytest.mark.parametrize("is_slippery", [False, True])
def test_optimal_policy(is_slippery):
    env = lake("SFF", "FHG", is_slippery=is_slippery)
    learner = ml.QLearning(discount=0.9, features=lambda state: divmod(state, 3)).fit(env)
    assert_optimal(learner, env)
    assert_rules_agree(learner)


@pytest.mark.parametrize(
    "after", [("SFF", "HHF", "FFG"), ("SFF", "FHH", "GFF"), ("SFF", "FHF", "GFF")]
)
def test_adapts(after):
    learner = ml.QLearning(discount=0.9, episodes=100).fit(lake("SFF", "HHF", "GFF"))
    assert_optimal(learner.partial_fit(lake(*after)), lake(*after))


def test_adapts_when_the_legal_moves_change():
    world = "initial(a). terminal(z). reward(_, _, _, -1). move(a, on, b). move(b, on, z)."
    learner = ml.QLearning(ml.parse(world + " move(a, jump, z).")).fit()
    assert learner.predict(["a"]) == ["jump"]
    assert learner.partial_fit(ml.parse(world)).predict(["a"]) == ["on"]


def test_sarsa_keeps_off_the_cliff():
    env = gymnasium.make("CliffWalking-v1").unwrapped
    assert ml.QLearning(episodes=60).fit(env).score(env, episodes=1) == -13
    assert ml.QLearning(rule="sarsa", episodes=60).fit(env).score(env, episodes=1) in (-15, -17)


def test_world_of_rules(robot):
    assert robot.score(episodes=2) == 5
    assert robot.predict([ml.Term("at", 0, 1), ml.Term("at", 9, 3)]) == ["north", "east"]
    assert "policy(at(0, 1), north) is true" in str(robot.explain(ml.Term("at", 0, 1)))
    assert len(robot.rules_.clauses) <= 5
    assert_rules_agree(robot)
    with pytest.raises(ml.InputError, match="not like the states"):
        robot.predict(["nowhere"])


def test_repeated_outcomes_add_up():
    moves = "move(a, go, b, 0.25) if between(1, 3, _). move(a, go, c, 0.25)."
    world = ml.parse(f"initial(a). terminal(b). terminal(c). reward(_, _, b, 1). {moves}")
    assert ml.QLearning(world).fit().q_["a"]["go"] == pytest.approx(0.75, abs=0.04)


def test_copies(robot, tmp_path):
    robot.save(tmp_path / "model")
    copies = ml.load_model(tmp_path / "model"), pickle.loads(pickle.dumps(robot))
    for copy in (*copies, ml.QLearning(GRID).fit()):
        assert (copy.q_, copy.policy_, copy.rules_) == (robot.q_, robot.policy_, robot.rules_)
    with pytest.raises(ml.NotFittedError):
        ml.QLearning(GRID).predict([0])


@pytest.mark.parametrize("seed", [0])
def test_rules_give_a_best_action_to_any_states(seed):
    random = np.random.default_rng(seed)
    leaves = ["a", "A", "O'Hare", "", 1, 2.5, [], [1], ml.Term("f", "a")]
    terms = [ml.Term("s", x, y) for x in leaves for y in range(5)] + [*range(40)] + ["a", [7]]
    situations = [
        Situation(t, random.permutation(4)[: random.integers(1, 3)].tolist()) for t in terms
    ]
    with ml.Engine(ml.parse(str(compress(situations)))) as engine:
        found = engine.ask(
            "member(_S, Terms), findall(_A, policy(_S, _A), As), R = _S", Terms=terms
        )
    assert [answer["As"] for answer in found] == [[each.action] for each in situations]
    assert all(each.action in each.best for each in situations)


def test_late_rules_are_facts():
    situations = [Situation(n, [n % 3 > 0]) for n in range(6)]
    assert len(compress(situations, lambda: True).clauses) == 3
    assert [[each.action] for each in situations] == [each.best for each in situations]


def test_a_loaded_model_asks_for_its_features(tmp_path):
    env, features = lake("SF", "HG"), lambda state: divmod(state, 2)
    ml.QLearning(episodes=30, features=features).fit(env).save(tmp_path / "model")
    learner = ml.load_model(tmp_path / "model")
    assert learner.predict([0]) == [2]
    for call, given in (("predict", [3]), ("explain", 0), ("partial_fit", env)):
        with pytest.raises(ml.InputError, match="set_params"):
            getattr(learner, call)(given)
    assert "is true" in str(learner.set_params(features=features).explain(0))


def test_values_settle_with_hardly_any_discount():
    world = ml.parse("reward(_, cash, _, 50000). move(a, cash, z). terminal(z). " + LOOP)
    learner = ml.QLearning(world, episodes=20, max_steps=5, discount=0.99999).fit()
    assert learner.q_["a"] == pytest.approx({"go": 100_000, "cash": 50_000})


def test_rounding_does_not_stop_a_long_walk():
    moves = "move(N, idle, N). move(N, on, M) if M is N + 1. reward(_, _, _, -1)."
    world = ml.parse(f"initial(0). terminal(15). {moves}")
    assert ml.QLearning(world, episodes=9, discount=0.1).fit().score(episodes=1) == -15


def test_close_choices_get_the_samples():
    rewards = np.array([[0, 1.0], [0, 1.01], [0, 0.2]]).ravel()
    rows = np.array([(n // 2, -1, r, 100, 100 * r) for n, r in enumerate(rewards)])
    model = Replay(rows, [0, 3], 0, bool)
    urges = curiosity(model, model.values(0.9)[0], 0.9, np.ones(1))
    assert min(urges[:2]) > urges[2]
    sure = Replay(rows * [1, 1, 1, 1e6, 1e6], [0, 3], 0, bool)
    assert curiosity(sure, sure.values(0.9)[0], 0.9, np.ones(1)) is None


def test_what_is_amiss_is_said(monkeypatch):
    monkeypatch.setattr("mlrules.hybrid.reinforcement.agent.MOST_STEPS", 9)
    monkeypatch.setattr("mlrules.hybrid.reinforcement.replay._ROUNDS", 1)
    with pytest.warns(UserWarning, match="too few"), pytest.warns(match="not settled"):
        learner = ml.QLearning(ml.parse(LOOP), max_steps=9).fit()
    with pytest.warns(UserWarning, match="illegal action at 9 steps"):
        learner.score(ml.parse(LOOP.replace("go", "stay")), episodes=1)


def test_only_trusted_rules_reach_outside():
    world = ml.parse("initial(a) if exists_directory('.'). move(a, go, a). reward(_, _, _, 1).")
    learner = ml.QLearning(world, episodes=1, max_steps=1, discount=0)
    with pytest.raises(ml.Error, match="trust"):
        learner.fit()
    assert learner.set_params(trusted=True).fit().policy_ == {"a": "go"}


def test_bins():
    env = gymnasium.make("MountainCar-v0")
    learner = ml.QLearning(episodes=1, bins=4).fit(env)
    assert learner.term([-0.5, 0.001]) == [1, 2]
    assert learner.predict(np.array([[-0.5, 0.001]])) == [learner.policy_[1, 2]]


def test_timeout_keeps_what_was_learned():
    env = Script((0, 1, True, False))
    with pytest.warns(UserWarning, match="time ran out"):
        assert ml.QLearning(episodes=10**12, timeout=0.01).fit(env).predict([0]) == [0]


@pytest.mark.parametrize(
    ("world", "words"),
    [
        (None, "no world"),
        ([[1, 2]], "not a world"),
        (gymnasium.make("CartPole-v1"), "no bounds"),
        (gymnasium.make("Pendulum-v1"), "must be Discrete"),
        (Script((0, 1, True)), "step must give"),
        (Script((0, np.nan, True, False)), "reward of nan"),
        (ml.parse("initial(a). move(a, b)."), r"does not define move/3(.|\n)*mean move/2"),
        (ml.parse(LOOP + " terminal(a)."), "no state that is not terminal"),
        (ml.parse(LOOP + " move(a, out, b)."), "no move from b,"),
        (ml.parse(LOOP + " move(a, out, f(_))."), "leaves a variable"),
        (ml.parse(LOOP + " move(a, out, a, 0.5)."), "probabilities"),
        (ml.parse("reward(_, _, _, 1 + 1). " + LOOP), "must be a number"),
    ],
)
def test_faulty_worlds(world, words):
    with pytest.raises(ml.InputError, match=words):
        ml.QLearning().fit(world)
