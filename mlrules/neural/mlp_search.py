"""Ways out of a local minimum. Each yields the descents from starts that it chooses."""

from collections.abc import Iterator
from math import exp

import numpy as np

from mlrules.neural.mlp_descent import Descent, Outcome
from mlrules.neural.mlp_layers import Array

_POPULATION = 4
_MUTATION = 0.25


def annealing(descend: Descent, start: Array, attempts: int) -> Iterator[Outcome]:
    """Shake the weights and descend. A worse minimum is accepted by Metropolis's rule.

    The temperature falls from 1 towards 0 over the `attempts`. It is the share of the weights that
    is replaced by noise, and the relative rise in loss that is accepted with probability 1/e.
    """
    yield (current := descend(start))
    for attempt in range(attempts - 1):
        heat = 1 - attempt / attempts
        noise = descend.layers.random_vector(descend.generator)
        kept = (1 - heat) * current.vector / max(1, current.vector.std() / noise.std())
        yield (found := descend(kept + heat**0.5 * noise))
        rise = (found.loss - current.loss) / max(current.loss, 1e-12)
        if rise <= 0 or descend.generator.random() < exp(-rise / heat):
            current = found


def genetic(descend: Descent, start: Array, attempts: int) -> Iterator[Outcome]:
    """Breed minima: the winners of two tournaments have a child, and the worst member leaves."""
    generator, population = descend.generator, [descend(start)]
    yield population[0]
    while len(population) < min(_POPULATION, max(2, attempts // 2)):
        population.append(descend(descend.layers.random_vector(generator)))
        yield population[-1]
    while True:
        population.sort(key=lambda outcome: outcome.loss)
        del population[_POPULATION:]
        others = population.copy()
        parents = [others.pop(generator.integers(len(others), size=2).min()) for _ in range(2)]
        population.append(descend(_child(descend, *(parent.vector for parent in parents))))
        yield population[-1]


def _child(descend: Descent, mother: Array, father: Array) -> Array:
    """A gene is a unit, with the weights into it. It comes from a parent or, mutated, is new."""
    layers, generator = descend.layers, descend.generator
    child = mother.copy()
    for donor, share in ((father, 0.5), (layers.random_vector(generator), _MUTATION)):
        for weights, biases, new_weights, new_biases in zip(
            *layers.split(child), *layers.split(donor), strict=True
        ):
            units = np.flatnonzero(generator.random(len(biases)) < share)
            weights[:, units], biases[units] = new_weights[:, units], new_biases[units]
    return child


SEARCHES = {"annealing": annealing, "genetic": genetic}
