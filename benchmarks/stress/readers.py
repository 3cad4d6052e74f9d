"""Each kind of input, read as a user would read it and then put to some use."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import mlrules as ml
from mlrules.language.files import read_text
from mlrules.language.layout import format_text
from mlrules.tables.table import read_table

Files = dict[str, bytes]
"""The files of a folder. The first is the one to open."""

EXAMPLES = Path(__file__).parents[2] / "examples"
PILE = ml.parse("""
    players(a, b). initial(at(0, a)). turn(at(_, P), P). other(a, b). other(b, a).
    move(at(N, P), add(S), at(M, Q)) if other(P, Q), member(S, [1, 2]), M is N + S, M =< 4.
    outcome(at(4, P), Q) if other(P, Q).
""")
LOANS = ml.parse("""
    @target approve/1.
    @input age: number, years: number, score: 300..850.
    @say approve(A) "{A} is approved".  @say loyal(A) "{A} is loyal".
    @say minor(A) "{A}是未成年人".  @say approve(A) "批准{A}".
    @say age(A, N) "{A} is {N} years old".
    approve(A) if score(A, S), S >= 800.
    loyal(A) if years(A, Y), Y >= 5.
    minor(A) if age(A, N), N < 18.
    @case bob { age(bob, 30).  years(bob, 9).  score(bob, 400).  @negative approve(bob). }
""")
_SECONDS = 1


def _theory(path: Path) -> None:
    theory = ml.load(path)
    text = str(theory)
    try:
        again = ml.parse(text)
    except ml.ParseError as error:
        raise AssertionError(f"the printed theory does not parse: {error}") from None
    assert str(again) == text, "the printed theory reads as another"
    ml.verify(theory, timeout=_SECONDS)


def _formatted(path: Path) -> None:
    text = read_text(path)
    once = format_text(text, path.name)
    assert format_text(once, path.name) == once, "a second formatting differs"
    assert str(ml.parse(once)) == str(ml.parse(text)), "formatting changed the theory"


@cache
def _engine() -> ml.Engine:
    return ml.Engine(LOANS, timeout=_SECONDS)


def _goal(path: Path) -> None:
    _engine().ask(goal := read_text(path), limit=10)
    str(_engine().explain(goal))


def _table(path: Path) -> None:
    table = read_table(path)
    table.cells(table.fields.values(), range(100))


def _knowledge(path: Path) -> None:
    with ml.KnowledgeBase(path.parent, timeout=_SECONDS) as base:
        [str(rule) for rule in base.rules]
        base.holds("poor(ann)")
        base.tell("income(cy, 7).")


def _games(path: Path) -> None:
    ml.SelfPlay(PILE, games=0, epochs=1, hidden=2).fit(path)


READERS: dict[str, Callable[[Path], object]] = {
    "theory": _theory,
    "check": lambda path: [str(finding) for finding in ml.check(ml.load(path), timeout=_SECONDS)],
    "fmt": _formatted,
    "goal": _goal,
    "Aleph": lambda path: str(ml.load_task(path).as_theory()),
    "Popper": lambda path: str(ml.load_task(path.parent).as_theory()),
    "advice": lambda path: str(ml.advise(LOANS, read_text(path), timeout=_SECONDS)),
    "table": _table,
    "decide": lambda path: ml.decide(LOANS, path, progress=False).to_list(),
    "baskets": lambda path: ml.AssociationRules(min_support=0.4, max_length=2).fit(path),
    "games": _games,
    "model": lambda path: repr(ml.load_model(path)),
    "knowledge": _knowledge,
}
