"""`Schema`: the columns of a stream, and how each batch is read in the light of earlier ones."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from math import nan
from typing import Any

import numpy as np

from mlrules.fitting.arrays import Floats
from mlrules.fitting.column import Column, Columns
from mlrules.fitting.columns import read_columns
from mlrules.fitting.frames import coded_cells, given_columns, numeric_cells
from mlrules.language.needs import Need
from mlrules.learner import saved
from mlrules.statistical.roles import second_reading
from mlrules.statistical.sample import usable_name
from mlrules.statistical.streams.features import Feature, NotPlainError, plain_cell
from mlrules.tables.names import letters

_FEW = 10


@saved
@dataclass(eq=False)
class Schema:
    """`places` has the feature of each header, as the latest batches spelt it."""

    has_names: bool
    features: list[Feature] = field(default_factory=list)
    places: dict[Any, int] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def find(self, header: object) -> int | None:
        if (place := self.places.get(header)) is not None:
            return place
        wanted = letters(header) or header
        return next((j for j, n in enumerate(self.names) if (letters(n) or n) == wanted), None)

    def admit(self, name: str) -> int:
        """The place of a column, which may be new."""
        if (place := self.find(name)) is None:
            place = len(self.features)
            self.features.append(Feature(usable_name(name)))
        return place

    def note_headers(self, given: Iterable[tuple[Any, ...]]) -> None:
        headers = {place: header for header, place in self.places.items()}
        for header in chain.from_iterable(given):
            if isinstance(header, str) and (found := self.find(header)) is not None:
                headers[found] = header
        self.places = {header: place for place, header in headers.items()}

    def row(self, record: Mapping[Any, Any]) -> list[float]:
        """The cells of one row, if they and its headers are plain."""
        cells, features = [nan] * len(self.features), self.features
        for header, given in record.items():
            if (place := self.places.get(header)) is None:
                raise NotPlainError
            feature = features[place]
            if type(given) is str and given in feature.spellings:
                cells[place] = feature.spellings[given]
            elif (cell := plain_cell(given, feature.kind)) is not None:
                cells[place] = feature.code(cell) if type(cell) is str else cell
        return cells

    def read(self, table: Any, label: str | None, recent: Floats) -> Columns:
        """All columns, of the kinds that they had. This changes nothing, so it may fail."""
        with suppress(NotPlainError):
            if given := given_columns(table):
                return dict(self._plain(header, cells, label) for header, cells in given)
        columns = read_columns(table, None)
        needs = {
            name: need
            for name, column in columns.items()
            if letters(name) != letters(label or "") and (need := self._need(name, column, recent))
        }
        return columns | read_columns(table, needs) if needs else columns

    def _plain(self, header: Any, cells: Any, label: str | None) -> tuple[str, Column]:
        if (place := self.places.get(header)) is None:
            if header == label:
                return next(iter(read_columns({header: [*cells]}, None).items()))
            raise NotPlainError
        feature = self.features[place]
        cells = getattr(cells, "values", cells)
        if feature.kind == "text" and (coded := _coded(cells)):
            known = feature.spellings
            texts = tuple(v if v in known else plain_cell(v, "text") or "" for v in coded[1])
            return feature.name, Column("text", codes=np.asarray(coded[0], np.int32), values=texts)
        numbers = numeric_cells(cells) if feature.kind in ("number", None) else None
        if numbers is None or np.isinf(numbers).any():
            raise NotPlainError
        return feature.name, Column("number", numbers)

    def _need(self, name: str, column: Column, recent: Floats) -> Need | None:
        """How to read a column again. Words after only a few numbers make all of them text."""
        place = self.find(name)
        if place is None or (kind := self.features[place].kind) is None:
            return second_reading(column)
        if column.is_empty.all() or (column.kind == kind and not column.is_mixed):
            return None
        if kind == "number" and column.kind == "text":
            cells = recent[place]
            if len(np.unique(cells[cells == cells])) <= _FEW:
                return second_reading(column) or Need("text")
        return Need(kind)


def _coded(cells: Any) -> tuple[Any, list[Any]] | None:
    """As `coded_cells`, but None may be a value. Arrow alone is quicker than through pandas."""
    if type(cells).__name__ != "ArrowStringArray":
        return coded_cells(cells)
    coded = cells.__arrow_array__().dictionary_encode("encode").combine_chunks()
    return coded.indices.to_numpy(), coded.dictionary.to_pylist()
