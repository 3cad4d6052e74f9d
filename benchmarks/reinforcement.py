"""QLearning beside a textbook NumPy loop, both judged by value iteration on the true model."""

from time import process_time

import gymnasium
import numpy as np

import mlrules as ml
from benchmarks.measure import duration, row

DISCOUNT, SEEDS, PATIENCE = 0.99, range(5), 15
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
    values = np.zeros(shape[0])
    for _ in range(2000):
        targets = reward + DISCOUNT * values[after] * ~is_over
        q = np.bincount(pair, chance * targets).reshape(shape)
        values = q.max(axis=1) if policy is None else q[np.arange(shape[0]), policy]
    return values @ env.unwrapped.initial_state_distrib


def share_of_best(env, learner):
    policy = [learner.policy_.get(state, 0) for state in range(env.observation_space.n)]
    return start_value(env, policy) / start_value(env)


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


def timed(env, seed):
    start = process_time()
    learner = ml.QLearning(random_state=seed).fit(env)
    return process_time() - start, share_of_best(env, learner)


def verdict(work, shares, ours="", other="value iteration"):
    optimal = sum(share > 1 - 1e-9 for share in shares)
    result = (
        f"optimal for {optimal} of {len(shares)} seeds; at worst {min(shares):.2%} of its value"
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
        theirs = textbook(env, np.median(shares) * start_value(env), 0)
        other = f"textbook loop: {duration(theirs) if theirs else f'not in {PATIENCE} s'}"
        verdict(work, shares, duration(np.median(times)), other)
    adaptation("The goal moves", ["SFFF", "FHFF", "FFFG"], ["SFFF", "FHFF", "GFFF"])
    adaptation("A gap moves", ["SFFF", "FHHH", "FFFG"], ["SFFF", "HHHF", "FFFG"])
    adaptation("A shortcut opens", ["SFFF", "HHHF", "GFFF"], ["SFFF", "FHHF", "GFFF"])
    safe, bold = ({cliff_steps(rule, seed) for seed in SEEDS} for rule in ("sarsa", "q"))
    ours, other = f"SARSA: {max(safe):g} steps", f"Q-learning: {max(bold):g} steps"
    is_safe = safe <= {15, 17}
    row("CliffWalking", ours, other, "safe" if is_safe else "not safe", "off the edge", is_safe)
