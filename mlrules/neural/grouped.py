"""`GroupedNetwork`: what the networks share whose rows come in groups."""

from typing import Any

import numpy as np

from mlrules.fitting import settings as may
from mlrules.fitting.columns import Column, Columns, is_table, name_of, read
from mlrules.language.errors import InputError
from mlrules.language.needs import Need
from mlrules.neural.mlp_descent import Outcome, Rows
from mlrules.neural.mlp_groups import GroupDescent, starts_of
from mlrules.neural.mlp_layers import Array
from mlrules.neural.mlp_optimizers import Optimizer
from mlrules.neural.network import Network
from mlrules.tables.names import predicate_name, require_column

KEY = may.either(may.Allowed("a column's name", lambda value: isinstance(value, str)), may.NONE)
_FEW_GROUPS = 10


class GroupedNetwork(Network):
    epochs: int

    def _read(self, X: Any, y: Any, key: str | None) -> tuple[Any, Any, Column | None]:
        """The data, the labels, and the column `key`, which names each row's group."""
        if key is not None and not is_table(X):
            raise InputError(f"X has no column {key}, since its columns have no names")
        needs = self._needs(key) if "encoding_" in vars(self) else None
        data, y = read(X, y, needs, vars(self).get("classes_"))
        if key is None:
            return data, y, None
        assert isinstance(data, dict)
        column = data.pop(key := [*data][require_column(key, [*data], name_of(X))])
        for row in np.flatnonzero(column.is_empty)[:1]:
            raise InputError(f"{column.locate(int(row))}: {key} is empty")
        if column.kind == "number" and abs(column.numbers).max() >= 2**53:
            raise InputError(f"{key} has numbers too long to tell apart", "put a letter in each")
        if not data:
            raise InputError("the table has no column to learn from")
        return data, y, column

    def _needs(self, key: str | None) -> dict[str, Need]:
        needs = self.encoding_.needs
        return {**needs, predicate_name(key): Need()} if needs and key is not None else needs

    def _descend(
        self,
        optimizer: Optimizer,
        rows: Rows,
        generator: np.random.Generator,
        batch_rows: int,
        held_out: Rows | None = None,
        patience: int | None = None,
    ) -> Outcome:
        """Train the layers from where they stand, on batches of whole groups."""
        layers, groups = optimizer.layers, len(starts_of(rows.targets[:, 0]))
        outcome = GroupDescent(
            optimizer,
            rows,
            held_out,
            generator,
            batch_size=-(-batch_rows * groups // len(rows.inputs)),
            shuffle=True,
            adaptive=False,
            target_loss=None,
            patience=patience,
            epochs=lambda: self._epochs(self.epochs),
            check_finite=self._check_finite,
        )(layers.vector.copy())
        layers.vector[:] = outcome.vector
        return outcome


def numbered(keys: Column | Array) -> Array:
    """The number of each row's group, in the order in which the groups first appear."""
    if isinstance(keys, Column):
        keys = keys.codes if keys.kind == "text" else keys.numbers
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[groups])


def without_identifiers(data: Columns | Array, groups: Array) -> Columns | Array:
    """An encoding leaves out what names a row. This leaves out what names a group, or a place."""
    if isinstance(data, np.ndarray):
        return data

    def is_identifier(name: str, column: Column) -> bool:
        if column.kind != "text":
            return name.endswith("_id")
        return groups.max() >= _FEW_GROUPS and np.array_equal(numbered(column), groups)

    if not (kept := {name: each for name, each in data.items() if not is_identifier(name, each)}):
        raise InputError("the table has no column to learn from", "identifiers are left out")
    return kept
