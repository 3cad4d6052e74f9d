"""`Isomap`: few coordinates that keep the distances along the data."""

import warnings
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from mlrules.fitting.arrays import Floats, Indices
from mlrules.fitting.labels import are_quantities, as_array, as_labels
from mlrules.fitting.settings import COUNT, NONE, SEED, Allowed, either
from mlrules.hybrid.neighbors.graph import (
    approximation,
    distinct,
    joined,
    lengths,
    neighbors_within,
)
from mlrules.hybrid.neighbors.learner import AUTO_SCALING, AutoScaling, NeighborLearner
from mlrules.hybrid.neighbors.search import blocks, search
from mlrules.language.errors import InputError, LimitError
from mlrules.neural.organizing import OrganizingNetwork
from mlrules.render.counts import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mlrules.render.figures import Destination

MAX_GEODESICS = 100_000_000
MAX_LANDMARKS = 5000
_USUAL_LANDMARKS = 50
_SPARE_AXES = 8
_NEGLIGIBLE = 1e-10
_JUDGED_POINTS = 500


class Isomap(NeighborLearner, OrganizingNetwork):
    """Shortest paths in the graph of `neighbors` are measured from a few `landmarks` only.
    Classical scaling places those, and every point is placed by its distances to them.

    `geodesics_` has those distances for each of `points_`, the distinct rows, and `places_` gives
    each training row's point. Coordinates are `geodesics² @ projection_ − offset_`.
    """

    SCORE = "Explained variance"

    embedding_: Floats
    points_: Floats
    places_: Indices
    landmarks_: Indices
    geodesics_: Floats
    projection_: Floats
    offset_: Floats
    parts_: int
    recall_: float
    residual_variances_: Floats
    row_classes_: Indices | None

    _ALLOWED: ClassVar[dict[str, Allowed]] = {
        "dimensions": COUNT,
        "neighbors": COUNT,
        "landmarks": either(COUNT, NONE),
        "scaling": AUTO_SCALING,
        "random_state": SEED,
    }

    def __init__(
        self,
        dimensions: int = 2,
        *,
        neighbors: int = 7,
        landmarks: int | None = None,
        scaling: AutoScaling = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.dimensions = dimensions
        self.neighbors = neighbors
        self.landmarks = landmarks
        self.scaling = scaling
        self.random_state = random_state

    def _fit(self, X: Any, y: Any) -> None:
        from scipy.sparse.csgraph import dijkstra

        inputs, self.row_classes_ = self._start(X, y)
        self.points_, self.places_ = points, places = distinct(inputs)
        self.landmarks_ = self._landmarks(len(points))
        near = neighbors_within(points, self.neighbors)
        graph, self.parts_ = joined(lengths(near), points)
        self.recall_ = near.recall
        self.geodesics_ = np.ascontiguousarray(dijkstra(graph, indices=self.landmarks_).T)
        self.projection_, self.offset_ = _axes(self.geodesics_, self.landmarks_, self.dimensions)
        self.embedding_ = self._placed(self.geodesics_)[places]
        judged = self._generator().permutation(len(points))[:_JUDGED_POINTS]
        self.residual_variances_ = self._residuals(self.geodesics_[judged])
        if self.parts_ > 1:
            apart = f"the graph of neighbours has {self.parts_:,} parts, which were joined"
            advice = "distances between them mean little, and more neighbors may connect them"
            warnings.warn(f"{apart}; {advice}", stacklevel=3)

    def _landmarks(self, size: int) -> Indices:
        if size < 2:
            raise InputError("X has only 1 sample that differs", "give at least two different rows")
        if self.dimensions > size:
            raise InputError(f"{size:,} different rows cannot fill {self.dimensions:,} dimensions")
        if self.landmarks and self.landmarks <= self.dimensions:
            raise InputError(f"{self.dimensions} dimensions need over {self.dimensions} landmarks")
        count = min(size, self.landmarks or max(_USUAL_LANDMARKS, 5 * self.dimensions))
        if count > (most := min(MAX_LANDMARKS, MAX_GEODESICS // size)):
            message = f"{size:,} points may have {most:,} landmarks, not {count:,}"
            raise LimitError(message, "lower landmarks")
        return self._generator().choice(size, count, replace=False)

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        return self.fit(X, y).embedding_.copy()

    def transform(self, X: Any) -> Floats:
        """The coordinates of any rows. A training row gets those of `embedding_`."""
        return self._placed(self._geodesics(self._inputs(X)))

    def predict(self, X: Any) -> Any:
        """The label of the nearest training row in the embedding or, without labels, its place."""
        return self.transform(X) if self.classes_ is None else super().predict(X)

    @property
    def residual_variance_(self) -> float:
        """1 − r², between the distances along the graph and those in the embedding."""
        return float(self.residual_variances_[-1])

    @property
    def report_(self) -> str:
        rows, dimensions = self.embedding_.shape
        size = f"{rows:,} rows in {counted(dimensions, 'dimension')}"
        remarks = [f"{size}, with a residual variance of {self.residual_variance_:.3f}."]
        if repeats := rows - len(self.points_):
            remarks.append(f"Rows that repeat another, and share its place: {repeats:,}.")
        return " ".join(remarks + approximation(self.recall_))

    def plot(self, y: Any = None, *, path: "Destination" = None) -> "Figure":
        """The training rows, coloured by `y` or the fit's labels, and the residual variances."""
        from mlrules.render.embeddings import draw_embedding

        if y is None and self.classes_ is not None:
            y = self.classes_[self.row_classes_]
        labels = None if y is None else as_labels(as_array(len(self.embedding_), y))
        is_scale = labels is not None and are_quantities(labels)
        return draw_embedding(self.embedding_, labels, is_scale, self.residual_variances_, path)

    def _geodesics(self, inputs: Floats) -> Floats:
        """From each row to each landmark, through the best of its neighbours."""
        indices, distances, _ = search(self.points_, inputs, self.neighbors)
        distances[distances[:, 0] == 0, 1:] = np.inf
        found = np.empty((len(inputs), len(self.landmarks_)))
        for block in blocks(len(inputs), indices.shape[1] * len(self.landmarks_)):
            paths = self.geodesics_[indices[block]] + distances[block, :, np.newaxis]
            found[block] = paths.min(axis=1)
        return found

    def _placed(self, geodesics: Floats) -> Floats:
        return np.asarray(geodesics**2 @ self.projection_ - self.offset_)

    def _residuals(self, geodesics: Floats) -> Floats:
        """The residual variance in the first dimension, the first two, and so on."""
        ours, theirs = self._placed(geodesics), self._placed(self.geodesics_[self.landmarks_])
        wanted, squares, found = geodesics.ravel() - geodesics.mean(), np.zeros(geodesics.size), []
        for here, there in zip(ours.T, theirs.T, strict=True):
            squares += np.subtract.outer(here, there).ravel() ** 2
            kept = np.sqrt(squares)
            kept -= kept.mean()
            scale = np.linalg.norm(wanted) * np.linalg.norm(kept)
            found.append(max(0, 1 - (wanted @ kept / scale) ** 2) if scale else 0)
        return np.array(found, np.float64)

    def _choices(self, inputs: Floats) -> Indices:
        """A point that stands for several rows has their commonest class."""
        from scipy.sparse import csr_matrix

        votes = csr_matrix((np.ones(len(self.places_)), (self.places_, self.row_classes_)))
        rows = search(self.embedding_, self._placed(self._geodesics(inputs)), 1).indices[:, 0]
        return np.asarray(votes[self.places_[rows]].argmax(axis=1)).ravel()

    def _quality(self, inputs: Floats) -> float:
        return 1 - float(self._residuals(self._geodesics(inputs))[-1])


def _axes(geodesics: Floats, landmarks: Indices, dimensions: int) -> tuple[Floats, Floats]:
    """The projection of squared geodesics, and its offset. The landmarks span some spare axes,
    within which all points choose the principal ones, so that it matters less which were drawn.
    """
    squares = geodesics[landmarks] ** 2
    squares -= squares.mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    noise = max(-values[0], _NEGLIGIBLE * values[-1])  # what no flat space can hold
    count = np.clip(np.count_nonzero(values > noise), dimensions, dimensions + _SPARE_AXES)
    kept = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[-count:]
    projection = vectors[:, kept] / (-2 * np.sqrt(values[kept]))
    placed = geodesics**2 @ projection
    centre = placed.mean(axis=0)
    placed -= centre
    turn = np.linalg.eigh(placed.T @ placed)[1][:, ::-1][:, :dimensions]
    turn = np.pad(turn, ((0, 0), (0, dimensions - turn.shape[1])))
    return projection @ turn, centre @ turn
