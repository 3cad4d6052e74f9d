"""`mlrules analogy`, `analogy/2` in the REPL, and the picture."""

import json
from xml.etree import ElementTree

import pytest

import mlrules as ml


@pytest.fixture
def command(mlrules):
    return lambda *args: mlrules("analogy", *args)


@pytest.fixture
def flow(root):
    return root / "examples/water_and_heat.rules"


def test_water_and_heat(python, flow):
    done = python("-m", "mlrules", "analogy", f"{flow}:water", f"{flow}:heat", "--json")
    best, other = json.loads(done.stdout)
    entities = {"beaker": "coffee", "vial": "ice_cube", "water": "heat", "pipe": "bar"}
    assert (best["score"], best["entities"]) == (0.0926, entities)
    assert best["inferences"][0].startswith("cause(greater(temperature(coffee), temperature(ice")
    assert best["differences"][0] == ["pressure(beaker)", "temperature(coffee)"]
    assert other["functions"] == {"diameter": "temperature"}


def test_options_and_status(command, flow):
    sides = f"{flow}:water", f"{flow}:heat"
    (only,) = json.loads(command(*sides, "--identical-functions", "--json").stdout)
    assert only["functions"] == {}
    best = json.loads(command(*sides, "--require", "water=coffee", "--json").stdout)[0]
    assert ["liquid(water)", "liquid(coffee)"] in best["expressions"]
    done = command("p(a).", "q(b).", "--json")
    assert (done.returncode, done.stdout) == (1, "[]\n")
    done = command(f"{flow}:watr", f"{flow}:heat")
    assert (done.returncode, "did you mean water?" in done.stderr) == (2, True)


def test_no_mapping_is_explained(command):
    assert "required pairs rule out" in command("p(a, b).", "p(x, y).", "--require", "a=y").stderr
    done = command("@function presure, heat. p(pressure(a)).", "p(heat(x)).")
    assert "presure is declared, but neither case uses it: did you mean pressure?" in done.stderr


def test_the_headings():
    text = str(ml.map_analogy("@taxonomy g: [b, r]. b(a, c). q(a, a).", "r(x, y). s(y, y).")[0])
    assert "Near predicates:\n  b -> r\nConjectures about the target:\n  q(x, x)" in text
    assert "Conjectures about the base:\n  s(c, c)" in text


def test_solar_system_and_atom(root):
    theory = ml.load(root / "examples/solar_system_and_atom.rules")
    best = ml.map_analogy(theory.case("solar_system"), theory.case("atom"))[0]
    assert best.entities == {"sun": "nucleus", "planet": "electron"}
    assert "shines(nucleus)" not in map(str, best.inferences)


def test_the_repl(mlrules, flow):
    done = mlrules("repl", flow, input="analogy(water, heat).\n")
    assert "  vial -> ice_cube\n" in done.stdout


def test_text_stays_text_in_the_picture():
    (mapping,) = ml.map_analogy("p('<b>&', x).  q(x).", "p('</svg>', 太阳).")
    texts = [each.text for each in ElementTree.fromstring(mapping.to_svg()).iter()]
    assert {"'<b>&'", "'</svg>'", "q(太阳)"} <= set(texts)
