"""`ConceptClustering`: COBWEB, which sorts rows into a hierarchy of concepts, one at a time."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from mlrules.fitting.arrays import Indices
from mlrules.fitting.estimator import Estimator
from mlrules.fitting.labels import are_quantities, as_labels
from mlrules.fitting.settings import COUNT, FLAG, NONE, POSITIVE, SEED, Allowed, either
from mlrules.language.errors import InputError, LimitError
from mlrules.language.needs import Need
from mlrules.language.theory import Theory
from mlrules.statistical.classifier import MAX_CLASSES
from mlrules.statistical.concepts.coding import Coding, drawn, noise_of, stacked
from mlrules.statistical.concepts.growth import Reals
from mlrules.statistical.concepts.portraits import Membership, membership, portraits
from mlrules.statistical.concepts.rules import describe
from mlrules.statistical.concepts.tables import completed, read_partial
from mlrules.statistical.concepts.tree import Hierarchy, Rows
from mlrules.statistical.conditions import TableRule
from mlrules.statistical.explaining import as_table
from mlrules.statistical.rule_text import decision_list
from mlrules.statistical.sample import Sample, read_sample
from mlrules.tables.names import letters, require_column

MAX_CLUSTERS = 200
MAX_TOTALS = 20_000_000
STAND_INS = 2000  # made-up rows that speak for earlier batches


class ConceptClustering(Estimator):
    """Each row goes down the hierarchy. At each concept it joins a child, founds one, merges two
    or splits one, whichever gives the best category utility. The clusters are one level of it.

    Numbers closer than `acuity` standard deviations of their column count as nearly alike. Labels
    never change the concepts. If `fit` has some they name them, and `predict` gives labels,
    while `rules_` still describes the clusters of `predict_cluster`.
    """

    labels_: Indices
    classes_: NDArray[Any] | None
    decision_list_: list[TableRule]
    tree_: Hierarchy
    level_: Indices
    votes_: Reals | None
    coding_: Coding
    columns_: tuple[str, ...]
    left_out_: tuple[str, ...]
    n_features_in_: int

    _ALLOWED: ClassVar[dict[str, Allowed]] = {
        "clusters": either(
            Allowed(
                f"a whole number from 1 to {MAX_CLUSTERS}",
                lambda value: COUNT.holds(value) and value <= MAX_CLUSTERS,
            ),
            NONE,
        ),
        "acuity": Allowed("from 0.001 to 1000", lambda v: POSITIVE.holds(v) and 1e-3 <= v <= 1e3),
        "max_concepts": Allowed("a whole number from 50", lambda v: COUNT.holds(v) and v >= 50),
        "shuffle": FLAG,
        "random_state": SEED,
    }

    def __init__(
        self,
        clusters: int | None = None,
        *,
        acuity: float = 0.5,
        max_concepts: int = 4000,
        shuffle: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.clusters = clusters
        self.acuity = acuity
        self.max_concepts = max_concepts
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        sample = read_sample(X, y)
        self.columns_, self.left_out_ = sample.names, sample.left_out
        self.n_features_in_ = len(sample.names)
        self.tree_ = Hierarchy(np.array([-1]), np.zeros((1, 1)), np.zeros(0))
        self.coding_, self.classes_, self.votes_ = Coding({}, {}), None, None
        self._learn(sample)
        if (found := self.level_.max() + 1) < (self.clusters or 0):
            warnings.warn(f"too few rows differ: there are only {found} clusters", stacklevel=3)

    def partial_fit(self, X: Any, y: Any = None, classes: Any = None) -> Self:
        """Add rows, which may bring new categories and labels, so `classes` is not needed."""
        if not self._results():
            return self.fit(X, y)
        waiting = {name: Need() for name in self.columns_ if name not in self.left_out_}
        with self._all_or_nothing():
            needs = waiting | self.coding_.needs()
            self._learn(read_partial(X, needs, self.columns_, y, self.classes_))
        return self

    def _learn(self, batch: Sample) -> None:
        """Results are replaced and never changed, so that a failure can be undone.

        No rows are kept, so rows that are typical of the leaves stand in for earlier batches.
        """
        seen = int(self.tree_.sizes[0])
        seed = None if self.random_state is None else [self.random_state, seen]
        generator = np.random.default_rng(seed)
        leaves = self.tree_.leaves(count := min(seen, STAND_INS))
        earlier = self.coding_.typical(self.tree_.totals[leaves], generator)
        labels = self._labels_with(batch.y, leaves, generator)
        self._grow(batch, generator)
        columns = stacked(earlier, count, {n: batch.columns[n] for n in self.coding_.names})
        rows = self.coding_.rows(columns, count + batch.size)
        self.level_ = self.tree_.cut(self.clusters)
        clusters = self.level_[self.tree_.sort(rows, self.level_)]
        self.labels_, self.decision_list_ = clusters[count:], describe(columns, clusters, generator)
        self._name(rows, labels)

    def _grow(self, batch: Sample, generator: np.random.Generator) -> None:
        coding, most = self.coding_.extended(batch.columns), self.max_concepts
        if not coding.names:
            raise InputError("X has only empty cells")
        concepts = min(most, 2 * int(self.tree_.sizes[0] + batch.size))
        if concepts * coding.width > MAX_TOTALS:
            size = f"{concepts:,} concepts of {coding.width:,} counts each"
            hint = "lower max_concepts, or leave out some columns"
            raise LimitError(f"{size} are over {MAX_TOTALS:,}", hint)
        rows = coding.rows(batch.columns, batch.size)
        totals = coding.widened(self.tree_.totals, self.coding_)
        tree = Hierarchy(self.tree_.parents, totals, noise_of(totals[0], rows, self.acuity))
        tree = tree.shuffled_in(rows, most, generator) if self.shuffle else tree.grown(rows, most)
        self.tree_, self.coding_ = tree, coding

    def _labels_with(
        self, y: NDArray[Any] | None, leaves: Indices, generator: np.random.Generator
    ) -> NDArray[Any] | None:
        """Of the stand-ins and the new rows. Quantities are for a later step of a pipeline."""
        old = None
        if self.classes_ is not None and (votes := self.votes_) is not None:
            shares = self.tree_.expected(votes, votes.sum(axis=1))[leaves]
            shares = np.where(votes[leaves].any(axis=1, keepdims=True), votes[leaves], shares)
            old = self.classes_[drawn(shares, shares.sum(axis=1), generator)]
        if old is None and (y is None or are_quantities(y)):
            return None
        if y is None or (leaves.size and old is None):
            raise InputError("y must be given with every batch of rows, or with none")
        new = as_labels(y)
        if new.dtype.kind not in "biufUS":
            raise InputError(f"a label must be a word or a number, not {new[0]!r:.80}")
        return new if old is None else np.append(old, new)

    def _name(self, rows: Rows, labels: NDArray[Any] | None) -> None:
        """Count the labels of the rows that reach each concept."""
        if labels is None:
            return
        self.classes_ = np.union1d(labels, labels[:0] if self.classes_ is None else self.classes_)
        indices = self.classes_.searchsorted(labels)
        if (count := len(self.classes_)) > MAX_CLASSES:
            raise LimitError(f"y has {count:,} classes, over {MAX_CLASSES}", "clusters need no y")
        self.votes_ = np.zeros((len(self.tree_.parents), count))
        for concept, members in self.tree_.paths(rows):
            self.votes_[concept] = np.bincount(indices[members], minlength=count)

    def _read(self, X: Any, y: Any = None, without: str = "") -> tuple[Sample, Rows]:
        coding = self.coding_
        needs = {name: need for name, need in coding.needs().items() if name != without}
        sample = read_partial(X, needs, self.columns_, y, self.classes_)
        return sample, coding.rows({name: sample.columns[name] for name in needs}, sample.size)

    def _predictions(self, rows: Rows) -> NDArray[Any]:
        tree, votes = self.tree_, self.votes_
        if self.classes_ is None or votes is None:
            return self.level_[tree.sort(rows, self.level_)]
        shares = tree.expected(votes, votes.sum(axis=1))
        return np.asarray(self.classes_[shares.argmax(axis=1)[tree.sort(rows)]])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's cluster or, if `fit` had labels, the label of its narrowest concept."""
        return self._predictions(self._read(X)[1])

    def predict_cluster(self, X: Any) -> Indices:
        """Each row's cluster, whether or not `fit` had labels."""
        return self.level_[self.tree_.sort(self._read(X)[1], self.level_)]

    def fit_predict(self, X: Any, y: Any = None) -> Indices:
        return self.fit(X, y).labels_

    def score(self, X: Any, y: Any = None) -> float:
        """The share of right labels. If the fit or this call has none, how much likelier a row
        is in its cluster than in the whole table, as a mean logarithm.
        """
        sample, rows = self._read(X, None if self.classes_ is None else y)
        if sample.y is None or self.classes_ is None:
            return self.tree_.lift(rows, self.level_)
        return float(np.mean(self._predictions(rows) == as_labels(sample.y)))

    def predict_column(self, X: Any, column: str) -> NDArray[Any]:
        """The likeliest cells of one column, from the others. `X` need not have it."""
        tree, coding = self.tree_, self.coding_
        name = coding.names[require_column(str(column), coding.names, "what was learned")]
        return np.asarray(coding.guesses(tree, name)[tree.sort(self._read(X, without=name)[1])])

    def complete(self, X: Any) -> Any:
        """A copy of `X` with its empty cells predicted: a pandas frame or an array as its like,
        and any other table as a dict of columns.
        """
        tree, coding, (sample, rows) = self.tree_, self.coding_, self._read(X)
        reached = tree.sort(rows)
        lacking = (name for name in coding.names if sample.columns[name].is_empty.any())
        guesses = {name: coding.guesses(tree, name)[reached] for name in lacking}
        return completed(X, sample, guesses, self.columns_)

    def explain(self, row: Any) -> Membership:
        """Which cells put one row in its cluster, rather than in the next likeliest."""
        sample, rows = self._read(as_table(row))
        if rows.size != 1:
            raise InputError(f"explain takes one row, not {rows.size:,}")
        label = None if self.classes_ is None else self._predictions(rows).item()
        return membership(self.tree_, self.coding_, self.level_, self.decision_list_, sample, label)

    def to_text(self, max_depth: int | None = None) -> str:
        """The hierarchy down to the clusters, or to `max_depth`, with what marks each concept."""
        from mlrules.render.concepts import outline

        if not (max_depth is None or COUNT.holds(max_depth)):
            raise InputError(f"max_depth must be {COUNT.words}, not {max_depth!r:.80}")
        named = None if self.votes_ is None else (self.classes_, self.votes_)
        return outline(portraits(self.tree_, self.coding_, self.level_, named, max_depth))

    @property
    def rules_(self) -> Theory:
        """They give clusters, whether or not `fit` had labels."""
        is_taken = "cluster" in map(letters, self.columns_)
        return decision_list("predicted_" * is_taken + "cluster", self.decision_list_)

    @property
    def category_utility_(self) -> float:
        """Of the root's children."""
        return self.tree_.utility()

    @property
    def report_(self) -> str:
        from mlrules.render.concepts import summary

        figures = int(self.level_.max()) + 1, len(self.level_), self.category_utility_
        head = summary(*figures, self.decision_list_, self.classes_ is not None)
        return f"{head}\n{self.to_text()}"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags, tags.target_tags.required = None, None, False
        return tags
