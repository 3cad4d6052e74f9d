"""QLearning beside a textbook NumPy loop, both judged by value iteration on the true model."""

from time import process_time

import gymnasium
import numpy as np

import mlrules as ml
from benchmarks.measure import duration, row

DISCOUNT, SEEDS, PATIENCE = 0.99, range(3), 7
WORLDS = {
    "FrozenLake 4×4, firm": ("FrozenLake-v1", {"is_slippery": False}),
    "FrozenLake 4×4": ("FrozenLake-v1", {}),
    "FrozenLake 8×8": ("FrozenLake8x8-v1", {}),
    "Taxi": ("Taxi-v4", {}),
}


def start_value(env, policy=None):
    """The discounted value of `policy`, an action for each state, or of the best policy."""
    model, shape = env.unwrapped.P, (env.observation_space.n, env.action_space.n)
    rows = [(s * shape[1] + a, *each) for s in model for a in model[s] for each in model[s][a]]
    pair, chance, after, reward, is_over = map(np.array, zip(*rows, strict=True))
    values, state = np.zeros(shape[0]), pair // shape[1]
    if policy is not None:
        chance = chance * (np.take(policy, state) == pair % shape[1])
        equations = np.eye(shape[0])
        np.subtract.at(equations, (state, after), DISCOUNT * chance * ~is_over)
        values = np.linalg.solve(equations, np.bincount(state, chance * reward))
        return values @ env.unwrapped.initial_state_distrib
    for _ in range(2000):
        targets = reward + DISCOUNT * values[after] * ~is_over
        values = np.bincount(pair, chance * targets).reshape(shape).max(axis=1)
    return values @ env.unwrapped.initial_state_distrib


def share_of_best(env, learner):
    """It is the rules that are judged, also in the states that the learner never met."""
    with ml.Engine(learner.rules_) as engine:
        answers = engine.ask("between(0, Last, S), policy(S, A)", Last=len(env.unwrapped.P) - 1)
    return start_value(env, [answer["A"] for answer in answers]) / start_value(env)


def as_rules(env):
    facts = ["initial(0)."]
    for state, moves in env.unwrapped.P.items():
        for action, outcomes in moves.items():
            for way, (chance, after, reward, is_over) in enumerate(outcomes):
                facts += [f"way({way}, {state}, {action}, {after}, {chance})."]
                facts += [f"reward({state}, {action}, {after}, {reward})."]
                facts += [f"terminal({after})."] * is_over
    return ml.parse("\n".join(["move(S, A, N, P) if way(_, S, A, N, P).", *sorted({*facts})]))


def textbook(env, goal, seed):
    """Seconds until its greedy policy is first worth `goal`, or None. Judging is not timed."""
    random, spent = np.random.default_rng(seed), 0.0
    q = np.zeros((env.observation_space.n, env.action_space.n))
    env.reset(seed=seed)
    while spent < PATIENCE:
        start = process_time()
        while process_time() - start < 0.01 + spent / 10:
            state, is_over = env.reset()[0], False
            while not is_over:
                best = np.flatnonzero(q[state] == q[state].max())
                is_random = random.random() < 0.1
                action = (
                    random.integers(q.shape[1]) if is_random else best[random.integers(len(best))]
                )
                after, reward, is_terminal, is_cut, _ = env.step(action)
                target = reward + DISCOUNT * q[after].max() * (not is_terminal)
                q[state, action] += 0.1 * (target - q[state, action])
                state, is_over = after, is_terminal or is_cut
        spent += process_time() - start
        if start_value(env, q.argmax(axis=1)) >= goal - 1e-9:
            return spent
    return None


def textbook_median(env, goal):
    """Over the same seeds as ours. It gives up once most of them have failed."""
    times = []
    for seed in SEEDS:
        times.append(textbook(env, goal, seed) or np.inf)
        if times.count(np.inf) > len(SEEDS) / 2:
            return f"textbook loop: not in {PATIENCE} s"
    return f"textbook loop: {duration(np.median(times))}"


def timed(env, seed, world=None):
    start = process_time()
    learner = ml.QLearning(random_state=seed).fit(world or env)
    return process_time() - start, share_of_best(env, learner)


def verdict(work, shares, ours="", other="value iteration"):
    optimal = sum(share > 1 - 1e-9 for share in shares)
    result = (
        f"optimal for {optimal} of {len(shares)} seeds; at worst {min(shares):.3%} of its value"
    )
    row(work, ours, other, result, "optimal", optimal == len(shares))


def adaptation(work, before, after):
    old, new = (gymnasium.make("FrozenLake-v1", desc=d, is_slippery=False) for d in (before, after))
    learners = (ml.QLearning(random_state=seed).fit(old).partial_fit(new) for seed in SEEDS)
    verdict(work, [share_of_best(new, learner) for learner in learners])


def cliff_steps(rule, seed):
    env = gymnasium.make("CliffWalking-v1")
    return -ml.QLearning(rule=rule, random_state=seed).fit(env).score(env, episodes=1)


def run():
    for work, (name, options) in WORLDS.items():
        env = gymnasium.make(name, **options)
        times, shares = zip(*(timed(env, seed) for seed in SEEDS), strict=True)
        other = textbook_median(env, np.median(shares) * start_value(env))
        verdict(work, shares, duration(np.median(times)), other)
    lake = gymnasium.make("FrozenLake-v1")
    times, shares = zip(*(timed(lake, seed, as_rules(lake)) for seed in SEEDS), strict=True)
    verdict("FrozenLake 4×4, as rules", shares, duration(np.median(times)))
    adaptation("The goal moves", ["SFFF", "FHFF", "FFFG"], ["SFFF", "FHFF", "GFFF"])
    adaptation("A gap moves", ["SFFF", "FHHH", "FFFG"], ["SFFF", "HHHF", "FFFG"])
    adaptation("A shortcut opens", ["SFFF", "HHHF", "GFFF"], ["SFFF", "FHHF", "GFFF"])
    safe, bold = ({cliff_steps(rule, seed) for seed in SEEDS} for rule in ("sarsa", "q"))
    ours, other = f"SARSA: {max(safe):g} steps", f"Q-learning: {max(bold):g} steps"
    is_safe = safe <= {15, 17}
    row("CliffWalking", ours, other, "safe" if is_safe else "not safe", "off the edge", is_safe)
