"""The teacher's notebook runs, and shows what its text says."""

import ast
import json
from pathlib import Path

from matplotlib.figure import Figure

NOTEBOOK = json.loads((Path(__file__).parent.parent / "examples/tour.ipynb").read_text())
CELLS = [cell for cell in NOTEBOOK["cells"] if cell["cell_type"] == "code"]


def value_of(cell, names):
    """Runs a cell. Its value is that of its last statement, if that is an expression."""
    code = ast.parse("".join(cell["source"]))
    last = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else None
    exec(compile(code, cell["id"], "exec"), names)
    return last and eval(compile(ast.Expression(last), cell["id"], "eval"), names)


def test_is_stored_without_outputs():
    assert all(cell["outputs"] == [] and cell["execution_count"] is None for cell in CELLS)


def test_runs_and_displays(capsys):
    names = {}
    values = [value_of(cell, names) for cell in CELLS]
    pages = [value._repr_html_() for value in values if hasattr(value, "_repr_html_")]

    theory, why, why_not, derivation = filter(None, pages)
    assert "lighter" in theory
    assert "0.1 &lt; 15" in why
    assert "15 &lt; 0.1" in why_not
    assert "W &lt; 15" in derivation
    assert sum(isinstance(value, Figure) for value in values) == 2

    assert names["is_safe"]
    printed = capsys.readouterr().out
    assert printed.startswith("epoch 1, row 1: weights 0.5, 0.3, threshold 1.0\n")
    assert "not linearly separable" in printed
    assert names["memory"].stable_ == 1
    assert names["recall"].state.tolist() == names["letters"]["T"] != names["smudged"]
