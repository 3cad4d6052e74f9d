"""Networks on the command line: `learn` trains one on a table, and `decide` applies it."""

import json
import warnings
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import mlrules as ml
from mlrules.cli.options import remark

if TYPE_CHECKING:
    from mlrules.cli.learn import Request

NETWORKS = {
    name.lower(): name
    for name in ("Perceptron", "MLP", "Hebbian", "Competitive", "SOM", "Hopfield", "Boltzmann")
}


def train(method: str, request: "Request") -> None:
    from mlrules.fitting.columns import TableFile, open_table
    from mlrules.neural.network import UnsupervisedNetwork
    from mlrules.tables.table import Spelling

    if not (request.output or "").lower().endswith(".npz"):
        raise ml.InputError("a network is kept in a model file", "add -o model.npz")
    if click.get_current_context().get_parameter_source("timeout") is ParameterSource.COMMANDLINE:
        raise ml.InputError("a network takes no --timeout", "bound its work with --set epochs=N")
    network = getattr(ml, NETWORKS[method])().set_params(**dict(map(_setting, request.settings)))
    spelling = Spelling(sheet=request.sheet, dates=request.dates, decimal=request.decimal)
    table = TableFile(request.source, spelling, request.exclude)
    is_supervised = not isinstance(network, UnsupervisedNetwork)
    if is_supervised and not request.target:
        hint = f"name it with --target; the last column is {open_table(table, None).headers[-1]}"
        raise ml.InputError(f"{method} needs a column of labels", hint)
    with warnings.catch_warnings(record=True) as remarks:
        warnings.simplefilter("default")
        network.fit(table, request.target)
        has_classes = getattr(network, "classes_", None) is not None
        if request.target and not (is_supervised or has_classes):
            hint = "--method mlp learns to predict numbers"
            raise ml.InputError(f"{method} needs classes, and {request.target} holds none", hint)
        network.save(request.output)
        used = ", ".join(name for name, _, _ in network.encoding_.columns)
        remark(f"Method: {method}\nLearned from: {used:.1000}")
        if has_classes:
            remark(f"Classes: {', '.join(map(str, network.classes_)):.1000}")
        if hasattr(network, "report_"):
            remark(network.report_)
        tested = request.test and TableFile(request.test, spelling)
        for rows, what in ((table, "the training rows"), (tested, request.test)):
            if rows:
                score = network.score(rows, request.target)
                measure = "Accuracy" if has_classes else "R²" if is_supervised else "Score"
                remark(f"{measure} on {what}: {score:{'.1%' if has_classes else '.4g'}}")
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
    from mlrules.cli.predictions import write_predictions
    from mlrules.neural.network import Network

    network = ml.load_model(model)
    if not isinstance(network, Network):
        raise ml.InputError(f"{model} holds no network", "decide by the rules that it learned")
    return write_predictions(network, source, output, **reading)
