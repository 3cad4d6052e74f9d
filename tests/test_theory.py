import os
import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlrules as ml
from mlrules import Clause, Term, Theory, Var
from mlrules.language.syntax import RULES_INFIX, RULES_PREFIX

OPERATORS = st.sampled_from(sorted({*RULES_INFIX, *RULES_PREFIX, "[]", "{}", "!", ".", "?", "@"}))
ATOMS = st.sampled_from(["a", "玻璃", "A", "", "x²"]) | OPERATORS | st.text(max_size=4)
NUMBERS = st.integers() | st.floats() | st.just(Fraction(-1, 3))
VARIABLES = st.sampled_from(["X", "_", "_y", "物", "Δ"]).map(Var)


def compounds(parts):
    names = (ATOMS | st.sampled_from([",", ";", "->", "\\+", "-"])).filter(lambda n: n != "[|]")
    return (
        st.builds(Term, names, parts)
        | st.builds(Term, names, parts, parts)
        | st.lists(parts, max_size=3)
        | st.builds(Term, st.just("[|]"), parts, VARIABLES | ATOMS)
    )


TERMS = st.recursive(ATOMS | NUMBERS | VARIABLES, compounds, max_leaves=6)


@settings(max_examples=500)
@given(TERMS)
def test_any_term_prints_and_loads_again(term):
    theory = Theory([Clause(Term("p", term)), Clause("q", term), Clause("r", Term("\\+", term))])
    assert ml.parse(str(theory)) == theory


@pytest.mark.parametrize("name", sorted({*RULES_INFIX, *RULES_PREFIX}))
def test_operators_as_atoms_and_functors_load_again(name):
    terms = [name, [name], Term(name, name), Term(name, -1), Term(name, name, name)]
    terms += [Term("-", name), Term("-", 1, Term(name, 2)), Term(name, Term(",", "a", "b"), -1)]
    for term in terms:
        theory = Theory([Clause(Term("p", term), term), Clause("q", Term("\\+", term))])
        assert ml.parse(str(theory)) == theory, str(theory)


@pytest.mark.parametrize(
    "wrap",
    [lambda t: Term("s", t), lambda t: [t], lambda t: Term("+", t, 1), lambda t: Term(",", "a", t)],
    ids=["compound", "list", "left", "right"],
)
def test_deep_terms_print_load_and_pickle(wrap):
    term = 10**5000
    for _ in range(3000):
        term = wrap(term)
    theory = Theory([Clause(Term("p", term))])
    assert ml.parse(str(theory)) == theory == pickle.loads(pickle.dumps(theory))


@pytest.mark.parametrize("suffix", ["", "_textbook", "_zh"])
def test_examples_survive_printing_pickling_and_saving(root, tmp_path, suffix):
    theory = ml.load(root / "examples" / f"safe_to_stack{suffix}.rules")
    theory.save(tmp_path / "copy.rules")
    for copy in (ml.load(tmp_path / "copy.rules"), pickle.loads(pickle.dumps(theory))):
        assert (copy, hash(copy), str(copy)) == (theory, hash(theory), str(theory))


def test_printing_keeps_variable_names():
    text = "heavy(Box) if weight(Box, Kilos), not light(Kilos).\n"
    assert str(ml.parse(text)) == text


@pytest.mark.parametrize(
    ("left", "right", "equal"),
    [
        ("p(X, Y) if q(X).", "p(A, _)  :-  q(A).", True),
        ("p(X, X).", "p(X, Y).", False),
        ("p(_, _).", "p(X, X).", False),
        ("p(1).", "p(1.0).", False),
        ("p([]).", "p('[]').", False),
        ("a. b.", "b. a.", False),
        ("@rule one: a.", "a.", False),
        ("@case c { a. }", "@case d { a. }", False),
    ],
)
def test_equality(left, right, equal):
    assert (ml.parse(left) == ml.parse(right)) is equal


def test_sum_keeps_order_and_declares_once():
    left = ml.parse("@target p/1. p(1).")
    assert left + ml.parse("@target p/1. p(2).") == ml.parse("@target p/1. p(1). p(2).")
    assert left == ml.parse("@target p/1. p(1).")
    with pytest.raises(ml.Error, match="parse"):
        left + "p(3)."


def test_failed_save_leaves_the_old_file_alone(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "t.rules"
    path.write_text("old.")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(ml.Error, match="No space"):
        ml.parse("new.").save(path)
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("old.", [path])


def test_save_keeps_permissions_and_links(tmp_path):
    path, link = tmp_path / "t.rules", tmp_path / "link.rules"
    path.touch(0o600)
    link.symlink_to(path)
    ml.parse("new.").save(link)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new.\n", 0o600)


def test_the_conditions_of_at_least_are_printed_as_goals():
    text = "p(X) if at_least(2, [a(X), not b(X), (c(X), d(X)), (e(X) or f(X))]).\n"
    assert str(ml.parse(text)) == text
