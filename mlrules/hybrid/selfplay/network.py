"""The policy and value networks: two heads on the layers of an `MLP`."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlrules.engine import wire
from mlrules.hybrid.selfplay.game import Game
from mlrules.language.terms import Value
from mlrules.neural.mlp_fused import FusedLayers
from mlrules.neural.mlp_layers import ACTIVATIONS, LOSSES, Array, Design, Layers

_PUCT = 2.0
_RULED_OUT = -1e4
_LEAST_PRIOR = 1e-6


class Heads(Layers):
    """Unit 0 of the last layer is the value, through tanh, and the rest a softmax over the legal
    moves. A target is NaN for a move that is not legal, and for a value that is not known.
    """

    def _judge(self, sums: Array, targets: Array) -> float:
        sums += self.biases[-1]
        is_void = np.isnan(targets)
        sums[is_void], targets = 0, np.where(is_void, 0, targets)
        policy = np.where(is_void[:, 1:], _RULED_OUT, sums[:, 1:])
        loss = LOSSES["cross_entropy"]("softmax", policy, targets[:, 1:])
        loss += LOSSES["squared"]("tanh", sums[:, :1], targets[:, :1])
        sums[:, 1:] = policy
        sums.sum(axis=0, out=self._bias_gradients[-1])
        return loss


class FusedHeads(Heads, FusedLayers):
    """The same, with compiled loops."""


class Network:
    """Input n is the nth of `words["feature"]`, from 1, and output n the nth of `words["move"]`.
    Unit 0 stands for padding, and for a word that the network lacks. As an input it is always off.
    """

    def __init__(self, hidden: Sequence[int], kind: type[Heads] = Heads) -> None:
        self.words: dict[str, list[Value]] = {"move": [], "feature": []}
        self._units: dict[tuple[str, str], int] = {}
        self._hidden, self._kind = hidden, kind
        self.layers = self._new_layers()

    def unit(self, kind: str, word: Value) -> int:
        return self._units.get((kind, wire.encode(word)), 0)

    def extend(self, words: Mapping[str, Sequence[Value]], generator: np.random.Generator) -> None:
        """Give a unit with random weights to each word that has none."""
        is_blank = not self._units
        for kind, known in self.words.items():
            for word in words[kind]:
                if not self.unit(kind, word):
                    known.append(word)
                    self._units[kind, wire.encode(word)] = len(known)
        old, self.layers = self.layers, self._new_layers()
        self.layers.vector[:] = self.layers.random_vector(generator)
        if not is_blank:
            pairs = self.layers.weights + self.layers.biases, old.weights + old.biases
            for larger, kept in zip(*pairs, strict=True):
                larger[tuple(map(slice, kept.shape))] = kept

    def inputs(self, features: Array) -> Array:
        inputs = np.zeros((len(features), self.layers.design.sizes[0]), np.float32)
        inputs[np.arange(len(features))[:, None], features] = 1
        inputs[:, 0] = 0
        return inputs

    def _new_layers(self) -> Heads:
        sizes = (len(self.words["feature"]) + 1, *self._hidden, len(self.words["move"]) + 1)
        return self._kind(Design(sizes, "relu", "linear", "squared"), np.float32)


class Intuition:
    """A network as the guide of the search in one game, which has its own numbers for words."""

    def __init__(self, network: Network, game: Game) -> None:
        self.network, self.game = network, game
        self._units = {kind: np.zeros(1, np.int16) for kind in game.words}

    def judge(self, states: Array) -> tuple[Array, Array]:
        features, moves = self.units(states)
        outputs = self.network.layers.outputs(self.network.inputs(features))
        values = np.tanh(outputs[:, 0])
        outputs[:, 0] = 0
        is_legal = self.game.moves[states] > 0
        priors = np.where(is_legal, outputs[np.arange(len(states))[:, None], moves], _RULED_OUT)
        ACTIVATIONS["softmax"](priors)
        return np.maximum(priors, _LEAST_PRIOR) * is_legal, values

    def urge(self, priors: Array, visits: Array) -> Array:
        total = visits.sum(axis=1, keepdims=True)
        return np.asarray(_PUCT * np.sqrt(total + 1) * priors / (visits + 1))

    def units(self, states: Array) -> tuple[Array, Array]:
        """The network's units for the features and for the moves of each state."""
        features, moves = self.game.features[states], self.game.moves[states]
        return self._table("feature")[features], self._table("move")[moves]

    def adopt_words(self, generator: np.random.Generator) -> None:
        """Extend the network to all that the game has met."""
        lacking = {
            kind: [words[at] for at in np.flatnonzero(self._table(kind)[1:] == 0)]
            for kind, words in self.game.words.items()
        }
        if any(self.network.unit(kind, word) == 0 for kind in lacking for word in lacking[kind]):
            self.network.extend(lacking, generator)
        for kind, table in self._units.items():
            table[1:][table[1:] == 0] = [self.network.unit(kind, word) for word in lacking[kind]]

    def _table(self, kind: str) -> Array:
        if new := self.game.words[kind][len(self._units[kind]) - 1 :]:
            units = [self.network.unit(kind, word) for word in new]
            self._units[kind] = np.append(self._units[kind], np.array(units, np.int16))
        return self._units[kind]
