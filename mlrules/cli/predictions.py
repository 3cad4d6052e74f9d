"""A network's predictions for a table, as a table. A row's error does not stop the other rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlrules.fitting.column import Column, Columns
from mlrules.fitting.columns import problems
from mlrules.fitting.fetching import columns_of
from mlrules.language.errors import InputError
from mlrules.tables.names import require_column
from mlrules.tables.sql import identifier
from mlrules.tables.table import Spelling, read_table
from mlrules.tables.writing import write_table

_INSTEAD = {
    "SelfPlay": "play against it with mlrules play",
    "QLearning": "in Python, load_model(FILE).predict(states) gives its actions",
}


def write_predictions(
    network: Any,
    source: str,
    output: str | None,
    key: str | None,
    keep: Sequence[str],
    **spelling: Any,
) -> list[str]:
    """Gives the error of each row that has one."""
    if not hasattr(network, "encoding_"):
        kind = type(network).__name__
        raise InputError(f"a {kind} does not decide the rows of a table", _INSTEAD.get(kind, ""))
    encoding, bag = network.encoding_, getattr(network, "bag", None)
    group = bag or getattr(network, "query", None)
    needs = (network.needs if group else encoding.needs) or None
    table = read_table(source, needs, key=key, keep=keep, spelling=Spelling(**spelling))
    fields = {name: field for name, field in table.fields.items() if needs or name != "id"}
    columns = columns_of(table, fields, needs)
    faults = encoding.faults(columns) | problems(table)
    group = group and [*columns][require_column(group, [*columns], source)]
    if group and bag and faults:
        faults = _bag_mates(columns[group], faults)
    sound = np.setdiff1d(np.arange(table.size), [*faults])
    if faults:
        columns = {name: column.take(sound) for name, column in columns.items()}
    outputs = _outputs(network, columns) if len(sound) else [(_name(network), np.zeros(0))]
    cells = {f"o{index}": column.copy() for index, (_, column) in enumerate(outputs)}
    table.database.register("predicted", {"position": sound, **cells})
    shown = "coalesce({}::VARCHAR, 'error')" if faults else "{}"
    carried = [table.key, *table.kept]
    if group and fields[group].header not in [field.header for field in carried]:
        carried.append(fields[group])
    selected = [
        *(f"{field.sql} AS {identifier(field.header)}" for field in carried),
        *(f"{shown.format(f'o{i}')} AS {identifier(name)}" for i, (name, _) in enumerate(outputs)),
    ]
    joined = f"{table.relation} LEFT JOIN predicted USING (position) ORDER BY position"
    write_table(table.database, f"SELECT {', '.join(selected)} FROM {joined}", output)
    return [*dict.fromkeys(faults[row] for row in sorted(faults))]


def _name(network: Any) -> str:
    return "score" if type(network).__name__ == "Ranker" else network.target_ or "prediction"


def _outputs(network: Any, columns: Columns) -> list[tuple[str, Any]]:
    """Each column of the answer, under its name."""
    kind = type(network).__name__
    if kind == "Ranker":
        return [(_name(network), network.predict(columns)), ("rank", network.places(columns))]
    if getattr(network, "bag", None):
        labels, witnesses = network.predict_rows(columns), network.explain(columns)
        is_witness = np.isin(np.arange(len(labels)), [each.row for each in witnesses])
        return [(_name(network), labels), ("witness", is_witness)]
    predicted = np.asarray(network.predict(columns))
    if predicted.ndim == 1:
        return [(_name(network), predicted)]
    names = [f"prediction_{index + 1}" for index in range(predicted.shape[1])]
    if kind in ("Hopfield", "Boltzmann"):
        names = [f"recalled {name}" for name in network.encoding_.names]
    return [*zip(names, predicted.T, strict=True)]


def _bag_mates(bags: Column, faults: dict[int, str]) -> dict[int, str]:
    """A row that cannot be read might have decided its bag, so its fault is that of them all."""
    names = bags.cells()
    spoilt = {names[row]: fault for row, fault in faults.items()}
    return {row: spoilt[name] for row, name in enumerate(names) if name in spoilt} | faults
