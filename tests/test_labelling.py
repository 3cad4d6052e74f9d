"""Labels find their target, and keep their spelling."""

import pytest

import mlrules as ml
from mlrules.symbolic.revision.labelling import LabelMap, target_of

RULES = "ok(A) if senior(A).\nsenior(A) if age(A, N), N > 60.\nband(_, high).\nband(_, low).\n"
SEVERAL = ml.parse(f"@target ok/1, senior/1, band/2.\n{RULES}")


@pytest.mark.parametrize("name", ["senior", "Seniors", "is_senior", "Is Senior"])
def test_labels_are_for_the_target_that_they_are_named_after(name):
    assert target_of(SEVERAL, name) == ("senior", 1)


@pytest.mark.parametrize("name", ["", "booked", "senior_ok"])
def test_a_target_is_not_guessed_among_several(name):
    assert target_of(ml.parse(f"@target ok/1.\n{RULES}"), name) == ("ok", 1)
    with pytest.raises(ml.InputError, match="ok/1, senior/1"):
        target_of(SEVERAL, name)


@pytest.mark.parametrize(
    "labels", [["是", "否"], ["Y", "n"], ["T", "F"], [1.0, 0.0], [True, False]]
)
def test_truths(labels):
    found = LabelMap.of(SEVERAL, ("ok", 1), labels)
    assert found.conclusions == [True, False]
    assert found.labelled([False, None, True]) == [labels[1], None, labels[0]]


def test_classes():
    found = LabelMap.of(SEVERAL, ("band", 2), ["High", "HIGH", "middle"])
    assert found.conclusions == ["high", "high", "middle"]
    assert found.labelled(["high", "low"]) == ["High", "low"]
    with pytest.raises(ml.InputError, match="not classes of band"):
        LabelMap.of(SEVERAL, ("band", 2), ["up"]).require_overlap(SEVERAL, ("band", 2))
