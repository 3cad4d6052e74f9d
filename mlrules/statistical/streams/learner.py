"""`HoeffdingTree`: a decision tree that learns from a stream, and follows it when it changes."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from math import inf, log
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Floats
from mlrules.fitting.columns import name_of
from mlrules.fitting.labels import as_array, as_labels, classes
from mlrules.fitting.settings import COUNT, FLAG, NONE, Allowed, between, either
from mlrules.language.errors import InputError, LimitError
from mlrules.language.statements import Clause
from mlrules.language.theory import Theory
from mlrules.statistical.classifier import MAX_CLASSES
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.sample import (
    Sample,
    as_named,
    has_names,
    labelled,
    read_sample,
    target_name,
)
from mlrules.statistical.streams.features import FIRST, RANGES, NotPlainError
from mlrules.statistical.streams.records import (
    as_row,
    completed,
    headers_of,
    is_empty_batch,
    unknown_headers,
)
from mlrules.statistical.streams.router import Router
from mlrules.statistical.streams.schema import Schema
from mlrules.statistical.streams.stream import MAX_COUNTS, WINDOW, Policy, Stream
from mlrules.statistical.trees.learner import TreeClassifier
from mlrules.statistical.trees.nodes import Tree
from mlrules.tables.names import letters

_FEW_ROWS = 32
_OF_RULES = ("decision_list_", "class_counts_", "deciders_")
_PERIOD = Allowed(f"a whole number from 1 to {WINDOW}", lambda n: COUNT.holds(n) and n <= WINDOW)


class _Views:
    """What is worked out from a stream on demand, and is neither saved nor copied with it."""

    def __init__(self, labels: NDArray[Any]) -> None:
        self.places = {label: place for place, label in enumerate(labels.tolist())}
        self.router: Router | None = None
        self.tree: Tree | None = None
        self.ruled: dict[str, Any] | None = None


_VIEWS: WeakKeyDictionary[Stream, _Views] = WeakKeyDictionary()


class HoeffdingTree(TreeClassifier):
    """A tree that sees each row once, and keeps at most `max_leaves` leaves' counts.

    Every `grace_period` rows it splits the leaves where a test gains more than chance would, but
    for a risk of `significance`. To `adapt_to_drift`, it regrows a subtree whose errors rise.
    """

    stream_: Stream

    _ALLOWED: ClassVar[Mapping[str, Allowed]] = {
        "grace_period": _PERIOD,
        "significance": between(0, 1),
        "max_leaves": COUNT,
        "max_depth": either(COUNT, NONE),
        "adapt_to_drift": FLAG,
    }

    def __init__(
        self,
        *,
        grace_period: int = 1000,
        significance: float = 1e-5,
        max_leaves: int = 500,
        max_depth: int | None = None,
        adapt_to_drift: bool = True,
    ) -> None:
        self.grace_period = grace_period
        self.significance = significance
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.adapt_to_drift = adapt_to_drift

    def partial_fit(self, X: Any, y: Any = None, classes: Any = None) -> Self:
        """Learn from more rows, or from one dict and its label. Bad rows change nothing."""
        if (row := as_row(X)) is not None:
            X, y = [row], [y] if self._is_label(row, y) else y
        if not self._add_row(X, y, classes) and not is_empty_batch(X, y):
            with self._all_or_nothing():
                self._add(X, y, classes)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A label for each row. One dict is a table of one row."""
        rows = X if (row := as_row(X)) is None else [row]
        if type(rows) is list and 0 < len(rows) <= _FEW_ROWS and {*map(type, rows)} == {dict}:
            views, counts = self._views(), self.stream_.nodes.counts
            views.router = router = views.router or Router(self.stream_)
            try:
                return self.classes_.take([counts[router.leaf(row)].argmax() for row in rows])
            except NotPlainError:
                pass
        return super().predict(rows)

    def _fit(self, X: Any, y: Any) -> None:
        self._add(X, y, None)
        if self.stream_.looked < self.stream_.seen:
            self.stream_.nodes.table["due"] = 0
            self.stream_.look(self._policy())

    def _is_label(self, row: dict[Any, Any], y: Any) -> bool:
        """Whether `y` is the label of `row`, rather than a list of it or the name of its cell."""
        if not isinstance(y, str):
            return y is None or np.isscalar(y)
        if "stream_" in vars(self):
            is_known = y in self._views().places or self.stream_.schema.find(y) is not None
            return is_known or letters(y) not in map(letters, row)
        if y in row:
            hint = f"write ([row], {y!r}) for the column, or (row, [{y!r}]) for the label"
            raise InputError(f"{y} could be the row's label, or the column that holds it", hint)
        return True

    def _policy(self) -> Policy:
        self._check_settings()
        limits = int(self.max_leaves), self.max_depth or inf
        return Policy(int(self.grace_period), -log(self.significance), *limits, self.adapt_to_drift)

    def _add_row(self, X: Any, y: Any, declared: Any) -> bool:
        """The short way, for one dict with nothing new in it but categories. False if it is not."""
        if not (type(X) is type(y) is list and len(X) == len(y) == 1 and type(X[0]) is dict):
            return False
        if (stream := vars(self).get("stream_")) is None or stream.is_due:
            return False
        views = self._views()
        try:
            if declared is not None and not views.places.keys() >= {*declared}:
                return False
            label, cells = views.places[y[0]], stream.schema.row(X[0])
        except (KeyError, TypeError, NotPlainError):
            return False
        stream.add_row(cells, label)
        views.tree = views.ruled = None
        if stream.is_due:
            views.router = None
            stream.look(self._policy())
        return True

    def _add(self, X: Any, y: Any, declared: Any) -> None:
        """All that can fail comes before the first change to the stream."""
        is_new = "stream_" not in vars(self)
        stream = Stream(Schema(has_names(X))) if is_new else self.stream_
        known = None if is_new else self.classes_
        table = X if isinstance(X, Sample) else as_named(X, y, stream.schema.names)
        label = y if isinstance(y, str) else None
        spelt = headers_of(table)
        for headers in () if is_new else spelt:
            unknown_headers(stream, headers, label or self.target_)
        if isinstance(X, Sample):
            batch = read_sample(X, y)
        else:
            batch = labelled(stream.schema.read(table, label, stream.cells), y, table, known)
        if not batch.columns:
            raise InputError(f"{name_of(X)} has no column to learn from")
        labels = as_labels(as_array(batch.size, batch.y))
        self.classes_ = _with_classes(known, labels, declared)
        shape = len(self.classes_), max(len(stream.cells), len(batch.columns))
        _check_size(*shape)
        if is_new or len(batch.columns) > len(stream.cells):
            given = label or getattr(y, "name", None)
            self.target_ = target_name(given if is_new else self.target_, batch.columns, labels)
        self.stream_ = stream
        _VIEWS.pop(stream, None)
        stream.make_room(*shape)
        if self.classes_ is not known:
            for place in np.flatnonzero(~np.isin(self.classes_, [] if known is None else known)):
                stream.add_class(int(place))
        cells = stream.encoded(batch.columns, batch.size)
        stream.schema.note_headers(spelt)
        stream.add(cells, self.classes_.searchsorted(labels), self._policy())

    def _views(self) -> _Views:
        if (views := _VIEWS.get(self.stream_)) is None:
            views = _VIEWS[self.stream_] = _Views(self.classes_)
        return views

    def _read(self, X: Any, y: Any = None) -> Sample:
        X = X if (row := as_row(X)) is None else [row]
        if type(X) is list and X and all(type(row) is dict for row in X):
            X = completed(self.stream_, X, y if isinstance(y, str) else self.target_)
        return super()._read(X, y)

    def __getattr__(self, name: str) -> Any:
        """The results that change with every row are worked out when they are asked for."""
        if "stream_" not in vars(self):
            return super().__getattr__(name)
        views, features = self._views(), self.stream_.schema.features
        match name:
            case "tree_":
                views.tree = views.tree or self.stream_.nodes.tree()
                return views.tree
            case "class_weights_":
                return np.ones(len(self.classes_))
            case _ if name in _OF_RULES:
                views.ruled = views.ruled or self._ruled()
                return views.ruled[name]
            case "columns_":
                return self.stream_.schema.names
            case "n_features_in_":
                return len(features)
            case "left_out_":
                return tuple(feature.name for feature in features if feature.is_left_out)
        return super().__getattr__(name)

    def _ruled(self) -> dict[str, Any]:
        """The rules of the tree as it stands, counted on the rows that are kept."""
        stream, rows, fixed = self.stream_, self.stream_.recent(), copy(self)
        pairs = zip(stream.schema.features, stream.cells, strict=True)
        kept = Sample({f.name: f.decoded(cells[rows]) for f, cells in pairs}, len(rows))
        labels = stream.labels[rows]
        fixed._adopt(fixed._learn(kept, labels, self.class_weights_[labels]), kept, labels)
        return {name: vars(fixed)[name] for name in _OF_RULES}

    def _learn(self, sample: Sample, labels: NDArray[np.intp], weights: Floats) -> list[TableRule]:
        """The tree has learned these rows already."""
        return self._plant(self.tree_)

    @property
    def n_samples_seen_(self) -> int:
        return self.stream_.seen

    @property
    def n_drifts_(self) -> int:
        """How many subtrees have been regrown because their errors rose."""
        return self.stream_.drifts

    @property
    def rules_(self) -> Theory:
        """Each rule cites the rows that it decides among the latest ones."""
        return Theory(
            replace(each, citation=f"of the {self._kept}: {each.citation}")
            if isinstance(each, Clause)
            else each
            for each in super().rules_.statements
        )

    @property
    def report_(self) -> str:
        return super().report_.removesuffix("training rows") + f"{self._kept} rows"

    @property
    def _kept(self) -> str:
        return f"last {min(self.stream_.seen, WINDOW):,}"


def _with_classes(known: NDArray[Any] | None, labels: NDArray[Any], declared: Any) -> NDArray[Any]:
    """The classes in order, which are `known` itself if none is new."""
    parts = [labels] if known is None else [known, labels]
    if declared is not None:
        if isinstance(declared, str) or not hasattr(declared, "__len__"):
            raise InputError(f"classes must be a list of labels, not {declared!r:.80}")
        parts.append(as_labels(as_array(len(declared), declared)))
    if len({part.dtype.kind in "US" for part in parts}) > 1:
        raise InputError("the labels mix text with numbers", "make them all text, in every batch")
    every = np.concatenate(parts)
    if every.dtype.kind in "biufUS":  # `classes` refuses other labels, and also a single class
        if (
            known is not None
            and (known.take(known.searchsorted(every), mode="clip") == every).all()
        ):
            return known
        if (every == every[0]).all():
            return every[:1].copy()
    return classes(every)[0]


def _check_size(labels: int, columns: int) -> None:
    if labels > MAX_CLASSES:
        raise LimitError(f"y has {labels:,} classes, over {MAX_CLASSES}", "is it the right column?")
    if labels * columns > (most := MAX_COUNTS // (FIRST + RANGES) // 16):
        message = f"{labels:,} classes times {columns:,} columns is over {most:,}"
        raise LimitError(message, "leave out some columns")
