"""`Ranker`: a network that learns an order from graded lists, or from preferences."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np

from mlrules.fitting import settings as may
from mlrules.fitting.columns import is_table
from mlrules.fitting.labels import as_array, as_labels
from mlrules.language.errors import InputError, LimitError
from mlrules.language.needs import Need
from mlrules.neural.encoding import MAX_CELLS
from mlrules.neural.grouped import KEY, GroupedNetwork, numbered, without_identifiers
from mlrules.neural.mlp_descent import Rows
from mlrules.neural.mlp_groups import GroupLayers, starts_of
from mlrules.neural.mlp_layers import Array, Layers
from mlrules.neural.mlp_optimizers import Anchored
from mlrules.neural.mlp_settings import SHAPE
from mlrules.neural.mlp_targets import held_out
from mlrules.neural.ranking_lists import dealt, list_loss, ndcg

_BATCH_ROWS = 512
_LISTS_TO_SPARE = 20
_HELD_OUT = 0.15
_ROWS_PER_RAMP = 20


class Ranker(GroupedNetwork):
    """Scores items so that, within a list, the better ones score higher. See docs/ranking.md.

    Each of `ramps_` is an input, and the two values between which a further input rises by 1.
    """

    ramps_: tuple[Array, Array, Array]
    weights_: list[Array]
    loss_curve_: list[float]
    validation_curve_: list[float]

    SCORE = "NDCG"
    _ALLOWED: ClassVar = {
        "query": KEY,
        "hidden": SHAPE,
        "bins": may.COUNT,
        "top": may.either(may.COUNT, may.NONE),
        "epochs": may.COUNT,
        "patience": may.either(may.COUNT, may.NONE),
        "learning_rate": may.POSITIVE,
        "weight_decay": may.either(may.NOT_NEGATIVE, may.NONE),
        "random_state": may.SEED,
    }

    def __init__(
        self,
        query: str | None = None,
        *,
        hidden: Any = (64,),
        bins: int = 16,
        top: int | None = 10,
        epochs: int = 200,
        patience: int | None = 10,
        learning_rate: float = 0.01,
        weight_decay: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.query = query
        self.hidden = hidden
        self.bins = bins
        self.top = top
        self.epochs = epochs
        self.patience = patience
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None, *, preferences: Any = None) -> Self:
        """`y` has a grade for each row, and `groups` its list. Or else each of `preferences` is
        the positions of two rows, the better one first.
        """
        if preferences is not None and (y is not None or groups is not None):
            raise InputError("give either grades or preferences, not both")
        super().fit(X, (y, groups, preferences))
        if is_table(X) and self.query is None and groups is None and preferences is None:
            remedy = "name their column, as with --set query=COLUMN, or give groups"
            warnings.warn(f"no lists are named, so all rows are one list; {remedy}", stacklevel=2)
        return self

    def _fit(self, X: Any, y: Any) -> None:
        y, groups, preferences = y
        data, grades, groups = self._lists(X, y, groups)
        inputs, _ = self._begin(without_identifiers(data, groups), None, "standard", np.float32)
        self.target_ = y if isinstance(y, str) else None
        self.ramps_ = _ramps(inputs, min(self.bins, len(inputs) // _ROWS_PER_RAMP))
        if preferences is None:
            grades, items = _grades(len(inputs), grades), np.arange(len(inputs))
        else:
            items = _pairs(preferences, len(inputs)).ravel()
            groups, is_worse = np.divmod(np.arange(len(items)), 2)
            grades = 1.0 - is_worse
        generator = self._generator()
        rows, targets = dealt(grades, groups, generator)
        if not len(rows):
            raise InputError("there is no order to learn: each list has only one class of grade")
        if len(rows) * (width := inputs.shape[1] + len(self.ramps_[0])) > MAX_CELLS:
            message = f"{len(rows):,} rows of {width:,} inputs are over {MAX_CELLS:,} numbers"
            raise LimitError(message, "lower bins")
        self._train(Rows(inputs[items[rows]], targets), width, generator)

    def _train(self, rows: Rows, width: int, generator: np.random.Generator) -> None:
        sizes = (width, *map(int, np.atleast_1d(self.hidden)), 1)
        lists = rows.targets[:, 0].astype(int)
        share = _HELD_OUT if lists[-1] + 1 >= _LISTS_TO_SPARE else 0
        is_held = held_out(np.zeros(lists[-1] + 1, int), share, generator)[lists]
        training, held = (
            Rows(self._widened(rows.inputs[mask]), rows.targets[mask])
            for mask in (~is_held, is_held)
        )
        optimizer = self._optimizer(sizes, len(lists), generator)
        best = self._descend(
            optimizer, training, generator, _BATCH_ROWS, held if share else None, self.patience
        )
        self.weights_ = optimizer.layers.matrices()
        self.loss_curve_, self.validation_curve_ = best.curve, best.validation_curve

    def _optimizer(
        self, sizes: tuple[int, ...], rows: int, generator: np.random.Generator
    ) -> Anchored:
        """Its penalty holds most weights at 0, so few ramps are used, and steps stay sharp."""
        layers = GroupLayers(sizes, list_loss)
        layers.vector[:] = layers.random_vector(generator)
        decay = min(0.005, 0.25 / rows**0.5) if self.weight_decay is None else self.weight_decay
        zeros = np.zeros_like(layers.vector)
        return Anchored(layers, self.learning_rate, decay, zeros, zeros + 1)

    @property
    def needs(self) -> dict[str, Need]:
        """How each column of a new table is to be read, that of the lists too."""
        return self._needs(self.query)

    def predict(self, X: Any) -> Array:
        """A score for each row. Only the differences within a list have a meaning."""
        inputs, layers = self._inputs(X), Layers.of(self.weights_, "relu", "linear")
        parts = np.array_split(inputs, len(inputs) // _BATCH_ROWS + 1)
        return np.concatenate([layers.outputs(self._widened(part))[:, 0] for part in parts])

    def rank(self, X: Any, groups: Any = None) -> Array:
        """The positions of the rows, best first, and list after list as they first appear."""
        data, _, groups = self._lists(X, None, groups)
        return np.lexsort((-self.predict(data), groups))

    def places(self, X: Any, groups: Any = None) -> Array:
        """For each row, its place in its list, from 1 for the best."""
        order, groups = self.rank(X, groups), self._lists(X, None, groups)[2]
        starts = starts_of(groups[order])
        return np.asarray(order.argsort() - starts[groups] + 1)

    def score(self, X: Any, y: Any = None, groups: Any = None) -> float:
        """The mean NDCG of the `top` places of each list, with the grades as gains."""
        data, y, groups = self._lists(X, y, groups)
        scores, grades = self.predict(data), _grades(len(groups), y)
        if grades.min() < 0:
            raise InputError("NDCG needs grades of 0 or more", "subtract the lowest grade")
        return ndcg(scores, grades, groups, self.top)

    def _widened(self, inputs: Array) -> Array:
        columns, lows, highs = self.ramps_
        wide = inputs.take(np.append(np.arange(inputs.shape[1]), columns), axis=1)
        ramps = wide[:, inputs.shape[1] :]
        ramps -= (lows + highs) / 2
        ramps /= highs - lows
        ramps.clip(-0.5, 0.5, out=ramps)
        return wide

    def _lists(self, X: Any, y: Any, groups: Any) -> tuple[Any, Any, Array]:
        """The data, the labels, and the number of each row's list."""
        if groups is not None and self.query is not None:
            raise InputError(f"the column {self.query} names the lists", "leave out groups")
        data, y, column = self._read(X, y, self.query)
        count = len(data if isinstance(data, np.ndarray) else next(iter(data.values())))
        if groups is None:
            return data, y, np.zeros(count, int) if column is None else numbered(column)
        try:
            return data, y, numbered(as_labels(as_array(count, groups)))
        except (InputError, TypeError):
            hint = "these are not the sizes of the lists; for a column's name, set query"
            raise InputError(f"groups must name a list for each of {count} rows", hint) from None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = None, None
        return tags


def _ramps(inputs: Array, bins: int) -> tuple[Array, Array, Array]:
    """A ramp between each two quantiles of an input that has more than two values."""
    edges = np.quantile(inputs, np.linspace(0, 1, max(bins, 1) + 1), axis=0, method="nearest").T
    is_rising = np.diff(edges) > 1e-6
    columns, places = np.nonzero(is_rising & (is_rising.sum(axis=1, keepdims=True) > 1))
    return columns, edges[columns, places], edges[columns, places + 1]


def _grades(count: int, y: Any) -> Array:
    labels = as_labels(as_array(count, y))
    if labels.dtype.kind not in "biuf":
        message = f"a grade must be a number, not {str(labels[0])!r:.80}"
        raise InputError(message, "number the grades, with the highest for the best")
    return labels.astype(np.float64)


def _pairs(preferences: Any, count: int) -> Array:
    hint = "(3, 0) says that row 3 is better than row 0"
    try:
        pairs = np.asarray(preferences)
    except ValueError:
        pairs = np.zeros(0)
    if pairs.shape[1:] != (2,) or not pairs.size or pairs.dtype.kind not in "iu":
        raise InputError("preferences must be pairs of positions of rows", hint)
    is_wrong = ((pairs < 0) | (pairs >= count)).any(axis=1) | (pairs[:, 0] == pairs[:, 1])
    for pair in pairs[is_wrong][:1].tolist():
        raise InputError(f"the preference {pair} is not of two of the {count} rows", hint)
    return pairs
