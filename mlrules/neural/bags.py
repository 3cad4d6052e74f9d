"""`MultiInstance`: learns from labelled bags, and names the instance that decided."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from mlrules.fitting import settings as may
from mlrules.fitting.columns import is_table
from mlrules.fitting.labels import classes
from mlrules.language.errors import InputError, LimitError
from mlrules.language.needs import Need
from mlrules.neural.bags_reading import Bags, are_listed, joined
from mlrules.neural.bags_units import RadialUnits, bag_loss, pooled
from mlrules.neural.encoding import Scaling
from mlrules.neural.grouped import KEY, GroupedNetwork, numbered, without_identifiers
from mlrules.neural.mlp_descent import Rows
from mlrules.neural.mlp_groups import GroupLayers, sizes_of
from mlrules.neural.mlp_layers import ACTIVATIONS, Array
from mlrules.neural.mlp_optimizers import Adam

MAX_ANSWERS = 250_000_000
MAX_UNITS = 5000
_BATCH_ROWS = 4096
_SENSED_ROWS = 2000
_DECAY_IN_ALL = 0.025
_TELLING = 3  # standard errors
_BAGS_PER_INPUT = 2  # with fewer, a weight and a trend for each input would fit noise


@dataclass(frozen=True)
class Witness:
    """Why `bag` has its `label`. `instance` counts from 0 within the bag, and `row` among all the
    instances. `without` is the label's probability with that instance taken out, if any remain.
    """

    bag: Any
    label: Any
    probability: float
    instance: int
    row: int
    without: float | None

    def __str__(self) -> str:
        rest = "" if self.without is None else f" Without it: {self.without:.0%}."
        verdict = f"Bag {self.bag} is {self.label} ({self.probability:.0%})"
        return f"{verdict}, most of all for its instance {self.instance} (row {self.row}).{rest}"


class MultiInstance(GroupedNetwork):
    """Radial units score each instance for each class, and a bag takes the soft maximum.

    Each of the `rounds` after the first weighs the inputs by how much the last one's scores
    depended on them, and draws more of the centres from the instances that decided.
    """

    classes_: Array
    units_: RadialUnits
    weights_: Array
    relevance_: Array
    range_: tuple[Array, Array]
    loss_curve_: list[float]

    _ALLOWED: ClassVar = {
        "bag": KEY,
        "units": may.COUNT,
        "rounds": may.COUNT,
        "epochs": may.COUNT,
        "learning_rate": may.POSITIVE,
        "weight_decay": may.either(may.NOT_NEGATIVE, may.NONE),
        "scaling": may.SCALING,
        "random_state": may.SEED,
    }

    def __init__(
        self,
        bag: str | None = None,
        *,
        units: int = 500,
        rounds: int = 3,
        epochs: int = 50,
        learning_rate: float = 0.1,
        weight_decay: float | None = None,
        scaling: Scaling = "standard",
        random_state: int | None = 0,
    ) -> None:
        self.bag = bag
        self.units = units
        self.rounds = rounds
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.scaling = scaling
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        bags, labels = self._bags(X, y)
        self.classes_, indices = classes(bags.labels(labels))
        count = min(self.units, rows := len(bags.groups))
        if count > MAX_UNITS or rows * max(count, len(self.classes_)) > MAX_ANSWERS:
            limits = f"{MAX_UNITS:,} units, and {MAX_ANSWERS:,} instances × units or classes"
            raise LimitError(f"the limits are {limits}", "lower units")
        inputs, _ = self._begin(without_identifiers(bags.data, bags.groups), None, self.scaling)
        self.target_ = y if isinstance(y, str) else None
        groups = bags.groups[bags.order]
        wanted = indices[groups, None] == np.arange(len(self.classes_))
        self._train(Rows(inputs[bags.order], np.column_stack([groups, wanted])), bags.starts, count)

    def _train(self, rows: Rows, starts: Array, count: int) -> None:
        (inputs, targets), generator = rows, self._generator()
        variances, relevance = inputs.var(axis=0), np.ones(inputs.shape[1])
        chances = even = np.full(len(inputs), 1 / len(inputs))
        may_weigh = len(starts) >= _BAGS_PER_INPUT * len(relevance)
        wanted = None if may_weigh else targets[starts, 1:]
        self.range_ = -_ceilings(-inputs, starts, wanted), _ceilings(inputs, starts, wanted)
        for turn in range(self.rounds if may_weigh or count < len(inputs) else 1):
            if turn and may_weigh:
                sensed = generator.choice(len(inputs), min(len(inputs), _SENSED_ROWS), p=chances)
                found = self.units_.sensitivity(inputs[sensed], self.weights_[:-1])
                relevance = found if found.any() else relevance
            centres = inputs[generator.choice(len(inputs), count, replace=False, p=chances)]
            self.units_ = RadialUnits.around(centres, relevance, variances, may_weigh)
            shares = pooled(self._fit_weights(rows, generator), starts)[1]
            shares = (shares * targets[:, 1:]).sum(axis=1)
            chances = (even + shares / shares.sum()) / 2
        self.relevance_ = relevance / relevance.sum()

    def _fit_weights(self, rows: Rows, generator: np.random.Generator) -> Array:
        """Learn what each unit says of each class. Gives the scores of the instances."""
        whitening = self.units_.whitening()
        features = self.units_.combined(rows.inputs, whitening)
        layers = GroupLayers((len(whitening), len(self.classes_)), bag_loss)
        usual = _DECAY_IN_ALL / (rows.targets[-1, 0] + 1)
        decay = usual if self.weight_decay is None else self.weight_decay
        optimizer = Adam(layers, self.learning_rate, 0.9, decay)
        outcome = self._descend(optimizer, Rows(features, rows.targets), generator, _BATCH_ROWS)
        self.weights_ = np.vstack([whitening @ layers.weights[0], layers.biases[0]])
        self.loss_curve_ = outcome.curve
        return layers.outputs(features)

    @property
    def needs(self) -> dict[str, Need]:
        """How each column of a new table is to be read, that of the bags too."""
        return self._needs(self.bag)

    def predict(self, X: Any) -> Array:
        """A label for each bag. The bags of a table are in the order in which they first appear."""
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def predict_proba(self, X: Any) -> Array:
        """A row for each bag, and a column for each of `classes_`."""
        bags, _ = self._bags(X)
        return _probabilities(self._scores(bags), bags.starts)

    def predict_rows(self, X: Any) -> Array:
        """For each instance, the label of its bag."""
        return np.asarray(self.predict(X)[self._bags(X)[0].groups])

    def witnesses(self, X: Any) -> Array:
        """For each bag, the place in it of the instance that speaks most for its prediction."""
        return np.array([witness.instance for witness in self.explain(X)])

    def explain(self, X: Any) -> list[Witness]:
        """The witness of each bag."""
        bags, _ = self._bags(X)
        scores, starts, order = self._scores(bags), bags.starts, bags.order
        shares, sizes = _probabilities(scores, starts), sizes_of(starts, len(scores))
        chosen = shares.argmax(axis=1)
        own = scores[np.arange(len(scores)), chosen.repeat(sizes)]
        best = np.lexsort((-own, bags.groups[order]))[starts]
        kept = sizes - (sizes > 1)
        rest = _probabilities(np.delete(scores, best[sizes > 1], 0), kept.cumsum() - kept)
        return [
            Witness(
                bags.names[bag],
                self.classes_[label].item(),
                float(shares[bag, label]),
                int(best[bag] - starts[bag]),
                int(order[best[bag]]),
                float(rest[bag, label]) if sizes[bag] > 1 else None,
            )
            for bag, label in enumerate(chosen)
        ]

    def score(self, X: Any, y: Any = None) -> float:
        """The share of the bags that get their label."""
        known = self.classes_
        bags, labels = self._bags(X, y)
        predicted = known[_probabilities(self._scores(bags), bags.starts).argmax(axis=1)]
        return float(np.mean(predicted == bags.labels(labels)))

    def _scores(self, bags: Bags) -> Array:
        """Of each instance for each class, bag after bag. Beyond `range_`, nothing changes."""
        inputs = self._inputs(bags.data)[bags.order].clip(*self.range_)
        return np.asarray(self.units_.combined(inputs, self.weights_[:-1]) + self.weights_[-1])

    def _bags(self, X: Any, y: Any = None) -> tuple[Bags, Any]:
        if are_listed(X):
            if isinstance(y, str):
                raise InputError("a list of bags needs a list of labels, not a column's name")
            instances, groups = joined([*X])
            return Bags(self._read(instances, None, None)[0], groups, [*range(len(X))], False), y
        if self.bag is None and is_table(X):
            hint = "set bag to the column of their names, as with --set bag=COLUMN"
            raise InputError("the table's bags are not known", hint)
        data, y, column = self._read(X, y, self.bag)
        if column is None:
            return Bags(data, np.arange(len(data)), [*range(len(data))], False), y
        groups = numbered(column)
        return Bags(data, groups, column.take(np.unique(groups, True)[1]).cells(), True), y


def _ceilings(inputs: Array, starts: Array, wanted: Array | None) -> Array:
    """The highest value of each input. Given the classes `wanted` of the bags, only of an input
    whose highest value in a bag tells of its class: to be far out on another is merely strange.
    """
    highest = np.maximum.reduceat(inputs, starts)
    if wanted is None:
        return np.asarray(highest.max(axis=0))
    a, b = ((each - each.mean(axis=0)) / each.std(axis=0).clip(1e-12) for each in (wanted, highest))
    explained = ((a.T @ b / len(starts)) ** 2).max(axis=0)
    is_telling = explained * (len(starts) - 2) >= _TELLING**2 * (1 - explained)
    return np.where(is_telling, highest.max(axis=0), np.inf)


def _probabilities(scores: Array, starts: Array) -> Array:
    ACTIVATIONS["softmax"](shares := pooled(scores, starts)[0])
    return shares
