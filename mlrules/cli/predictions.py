"""A network's predictions for a table, as a table. A row's error does not stop the other rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlrules.fitting.column import Column
from mlrules.fitting.columns import columns_of, problems
from mlrules.language.errors import InputError
from mlrules.tables.names import require_column
from mlrules.tables.sql import identifier
from mlrules.tables.table import Spelling, read_table
from mlrules.tables.writing import write_table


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
        raise InputError(f"a {type(network).__name__} does not decide the rows of a table")
    encoding, bag = network.encoding_, getattr(network, "bag", None)
    needs = (network.needs if bag else encoding.needs) or None
    table = read_table(source, needs, key=key, keep=keep, spelling=Spelling(**spelling))
    fields = {name: field for name, field in table.fields.items() if needs or name != "id"}
    columns = columns_of(table, fields, needs)
    faults = encoding.faults(columns) | problems(table)
    if bag and faults:
        faults = _bag_mates(columns[[*columns][require_column(bag, [*columns], source)]], faults)
    sound = np.setdiff1d(np.arange(table.size), [*faults])
    if faults:
        columns = {name: column.take(sound) for name, column in columns.items()}
    predict = network.predict_rows if bag else network.predict
    predicted = predict(columns) if len(sound) else np.zeros(0)
    outputs = np.atleast_2d(np.asarray(predicted).T)
    if np.ndim(predicted) == 1:
        names = [network.target_ or "prediction"]
    elif type(network).__name__ in ("Hopfield", "Boltzmann"):
        names = [f"recalled {name}" for name in encoding.names]
    else:
        names = [f"prediction_{index + 1}" for index in range(len(outputs))]
    cells = {f"o{index}": column.copy() for index, column in enumerate(outputs)}
    table.database.register("predicted", {"position": sound, **cells})
    shown = "coalesce({}::VARCHAR, 'error')" if faults else "{}"
    selected = [
        *(f"{field.sql} AS {identifier(field.header)}" for field in (table.key, *table.kept)),
        *(f"{shown.format(o)} AS {identifier(n)}" for o, n in zip(cells, names, strict=True)),
    ]
    joined = f"{table.relation} LEFT JOIN predicted USING (position) ORDER BY position"
    write_table(table.database, f"SELECT {', '.join(selected)} FROM {joined}", output)
    return [*dict.fromkeys(faults[row] for row in sorted(faults))]


def _bag_mates(bags: Column, faults: dict[int, str]) -> dict[int, str]:
    """A row that cannot be read might have decided its bag, so its fault is that of them all."""
    names = bags.cells()
    spoilt = {names[row]: fault for row, fault in faults.items()}
    return {row: spoilt[name] for row, name in enumerate(names) if name in spoilt} | faults
