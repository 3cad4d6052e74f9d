"""Networks on the command line: `learn` trains one on a table, and `decide` applies it."""

import json
import warnings
from typing import TYPE_CHECKING, Any

import mlrules as ml
from mlrules.cli.options import remark

if TYPE_CHECKING:
    from mlrules.cli.learn import Request

NETWORKS = {
    name.lower(): name
    for name in ("Perceptron", "MLP", "Hebbian", "Competitive", "SOM", "Hopfield", "Boltzmann")
}


def train(method: str, request: "Request") -> None:
    from mlrules.neural.network import UnsupervisedNetwork
    from mlrules.tables.names import require_column
    from mlrules.tables.table import Spelling, read_table

    if not (request.output or "").lower().endswith(".npz"):
        raise ml.InputError("a network is kept in a model file", "add -o model.npz")
    network = getattr(ml, NETWORKS[method])().set_params(**dict(map(_setting, request.settings)))
    spelling = Spelling(sheet=request.sheet, dates=request.dates, decimal=request.decimal)
    table = read_table(request.source, spelling=spelling)
    names, headers = [*table.fields], [field.header for field in table.fields.values()]
    for column in filter(None, map(str.strip, ",".join(request.exclude).split(","))):
        table.fields.pop(names[require_column(column, headers, table.name)], None)
    is_supervised = not isinstance(network, UnsupervisedNetwork)
    if is_supervised and not request.target:
        hint = f"name it with --target; the last column is {headers[-1]}"
        raise ml.InputError(f"{method} needs a column of labels", hint)
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("default")
        network.fit(table, request.target)
        network.save(request.output)
        used = ", ".join(name for name, _, _ in network.encoding_.columns)
        remark(f"Method: {method}\nLearned from: {used:.1000}")
        if hasattr(network, "report_"):
            remark(network.report_)
        tested = request.test and read_table(request.test, spelling=spelling)
        for rows, what in ((table, "the training rows"), (tested, request.test)):
            if rows and hasattr(network, "classes_"):
                remark(f"Accuracy on {what}: {network.score(rows, request.target):.1%}")
            elif rows:
                remark(f"Score on {what}: {network.score(rows, request.target):.4g}")
    for message in dict.fromkeys(str(each.message) for each in remarks):
        remark(f"warning: {message}")


def _setting(pair: str) -> tuple[str, Any]:
    name, sign, value = pair.partition("=")
    if not sign:
        raise ml.InputError(f"--set takes NAME=VALUE, not {pair}", "as in --set epochs=50")
    try:
        return name, json.loads({"none": "null"}.get(value.lower(), value.lower()))
    except ValueError:
        return name, value


def apply(model: str, source: str, output: str | None, **reading: Any) -> list[str]:
    """Write each row's key and prediction. Gives the errors of the rows that have none."""
    from mlrules.neural.applying import write_predictions
    from mlrules.neural.network import Network

    network = ml.load_model(model)
    if not isinstance(network, Network):
        raise ml.InputError(f"{model} holds no network", "decide by the rules that it learned")
    return write_predictions(network, source, output, **reading)
