"""The host survives any goal, and a theory is only data."""

from contextlib import suppress

import pytest
from engine_helpers import LOOPS, column

import mlrules as ml
from mlrules import Term

# The host survives.


@pytest.mark.parametrize(
    ("goal", "trusted"),
    [
        ("spin", False),
        ("not spin", False),
        ("stubborn", False),
        ("nat(X)", False),
        ("_ is 7 ** (10 ** 9)", False),
        ("stubborn", True),
        ("sleep(1000)", True),
    ],
)
def test_endless_goal_is_an_error_and_the_engine_goes_on(engine_for, goal, trusted):
    engine = engine_for(LOOPS, timeout=0.4, trusted=trusted)
    with pytest.raises(ml.LimitError):
        engine.ask(goal)
    assert engine.holds("ok(1)")


@pytest.mark.parametrize("goal", ["grow(0, _)", "catch(grow(0, _), _, fail)"])
def test_memory_limit(engine_for, goal):
    engine = engine_for(LOOPS, timeout=20, memory=64)
    with pytest.raises(ml.LimitError, match="memory limit of 64 MB"):
        engine.ask(goal)
    assert engine.holds("ok(1)")


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("goal", ["halt", "halt(3)", "abort", "throw(oops)", "X = f(X)"])
def test_fatal_goal_is_an_error_and_the_engine_goes_on(engine_for, goal, trusted):
    engine = engine_for(LOOPS, trusted=trusted)
    with pytest.raises(ml.Error):
        engine.ask(goal)
    assert engine.holds("ok(1)")


@pytest.mark.parametrize(
    "options", [{"timeout": 0}, {"timeout": "1"}, {"memory": 1}, {"theory": "p."}]
)
def test_bad_settings(options):
    with pytest.raises(ml.InputError):
        ml.Engine(**options)


# Theories are data.


@pytest.mark.parametrize(
    "goal",
    [
        "open(F, write, _)",
        "shell(true)",
        "assertz(ok(2))",
        "retract(ok(1))",
        "nb_setval(key, 1)",
        "set_prolog_flag(occurs_check, true)",
        "_ is random(10)",
        "system:open(F, write, _)",
        "call(open, F, write, _)",
        "call(call, system:open(F), write, _)",
        "G =.. [open, F, write, _], G",
        "atom_concat(op, en, N), call(N, F, write, _)",
        "term_to_atom(G, 'open(_, write, _)'), arg(1, G, F), findall(x, G, _)",
        "maplist(open, [F], [write], _)",
        "G = open(F, write, S), setof(x, S^G, _)",
        "G = open(F, write, _), catch(G, _, true)",
        "G = {open(F, write, _)}, phrase(G, [])",
        "format(atom(_), '~@', [open(F, write, _)])",
    ],
)
def test_side_effects_are_refused(engine_for, tmp_path, goal):
    path = tmp_path / "made"
    with pytest.raises(ml.Error, match=r"pure built-in|nothing defines"):
        engine_for("ok(1).").ask(f"atom(F), {goal}", F=str(path))
    with pytest.raises(ml.Error, match=r"pure built-in|nothing defines"):
        engine_for(f"ok(1). p(F) if {goal}.").ask("p(F)", F=str(path))
    assert not path.exists()


@pytest.mark.parametrize("text", [":- {}.", ":- initialization({}).", "user:p if {}."])
def test_loading_has_no_side_effects(engine_for, tmp_path, text):
    text = text.format(Term("open", str(tmp_path / "made"), "write", ml.Var("_")))
    (tmp_path / "t.pl").write_text(text.replace(" if ", " :- "))
    with suppress(ml.Error):
        engine_for(ml.load(tmp_path / "t.pl"))
    assert not (tmp_path / "made").exists()


def test_trust_lifts_the_limits(engine_for, tmp_path):
    assert engine_for(trusted=True).holds("open(F, write, S), close(S)", F=str(tmp_path / "made"))
    assert (tmp_path / "made").exists()


def test_engines_never_share_clauses(engine_for):
    first, second = engine_for("p(1). own(1)."), engine_for("p(2).", trusted=True)
    assert second.holds("assertz(user:own(2))")
    assert (column(first, "p(X)"), column(second, "p(X)")) == ([1], [2])
    first.close()
    second.close()
    for later in (engine_for(), engine_for()):
        with pytest.raises(ml.Error, match="nothing defines"):
            later.ask("own(X)")
    with pytest.raises(ml.Error, match="closed"):
        first.ask("p(X)")
