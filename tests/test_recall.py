import pickle
import random
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score

import mlrules as ml

sys.path.append(str(Path(__file__).parent.parent))

from benchmarks.recall import PROBES, WORLDS

STORIES = """
    @case feud { cause(hits(a, b), hits(b, a)).  angry(b). }
    @case chain { cause(hits(a, b), hits(b, c)). }
    @case gift { cause(gives(a, b), thanks(b, a)). }
"""
FEUD = "cause(hits(x, y), hits(y, x))."


def names(mappings):
    return [mapping.base.name for mapping in mappings]


@pytest.mark.parametrize("world", WORLDS, ids=lambda world: world.name)
@pytest.mark.parametrize("by", ["normalized", "score"])
def test_recall_equals_mapping_every_case(world, by):
    """A shortlist of all but one leaves the result to the bounds, which must hide no good case."""
    rng, words = random.Random(7), ml.parse(world.vocabulary)
    cases = [ml.Theory(map(ml.Clause, world.case(rng))) for _ in range(60)]
    library = ml.CaseLibrary(cases[:25], words).add(cases[25:])
    for make in PROBES.values():
        probe = make(world, [clause.head for clause in rng.choice(cases).clauses], rng)
        every = (ml.map_analogy(case, probe, vocabulary=words, limit=1) for case in cases)
        best = sorted((getattr(m, by) for found in every for m in found), reverse=True)[:3]
        for shortlist in (59, 60):
            found = library.recall(probe, by=by, shortlist=shortlist)
            assert [getattr(m, by) for m in found] == best


@pytest.mark.parametrize("kind", PROBES)
def test_a_short_shortlist_holds_the_best(kind):
    rng, world = random.Random(8), WORLDS[1]
    cases = [world.case(rng) for _ in range(300)]
    library = ml.CaseLibrary(cases)
    probes = [PROBES[kind](world, rng.choice(cases), rng) for _ in range(10)]
    few, every = ([library.recall(p, 1, shortlist=n)[0] for p in probes] for n in (18, 300))
    assert sum(a.normalized == b.normalized for a, b in zip(few, every, strict=True)) >= 9


def test_ways_to_give_cases(tmp_path):
    theory = ml.parse(STORIES)
    theory.save(tmp_path / "stories.rules")
    named = {name: theory.case(name) for name in theory.cases}
    for given in (theory, STORIES, tmp_path, [tmp_path / "stories.rules"], named):
        library = ml.CaseLibrary(given)
        assert len(library) == 3
        assert names(library.recall(FEUD)) == ["feud", "chain"]
    assert names(ml.CaseLibrary(["p(a, b).", FEUD]).recall(FEUD)) == ["case2"]
    assert ml.CaseLibrary().recall(FEUD) == ml.CaseLibrary([[]]).recall([]) == []


def test_normalized_prefers_the_same_size():
    library = ml.CaseLibrary({"more": "p(a, b). q(b, a). p(b, c). p(c, d).", "less": "p(a, b)."})
    probe = "p(x, y). f(x)."
    assert names(library.recall(probe, 1)) == ["less"]
    assert names(library.recall(probe, 1, by="score")) == ["more"]


def test_a_later_vocabulary_applies_to_earlier_cases():
    library = ml.CaseLibrary({"sale": "buys(a, b).", "other": "sees(a, b)."})
    assert library.recall("rents(x, y).") == []
    declared = "@taxonomy gets: [buys, rents]. rents(x, y)."
    assert names(library.recall(declared, 1, shortlist=1)) == ["sale"]
    assert library.recall("rents(x, y).") == []
    assert names(library.add({"let": declared}).recall("rents(x, y).")) == ["let", "sale"]


def test_library_outlives_its_worker_and_pickles():
    library = ml.CaseLibrary(STORIES)
    library._index._session._drop_worker()
    for each in (library, pickle.loads(pickle.dumps(library))):
        assert each.recall(FEUD, 1)[0].entities == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    "options", [{"count": 0}, {"count": 1.5}, {"by": "x"}, {"shortlist": 0}, {"timeout": -1}]
)
def test_bad_settings(options):
    with pytest.raises(ml.InputError, match=next(iter(options))):
        ml.CaseLibrary(STORIES).recall(FEUD, **options)


@pytest.mark.parametrize("cases", [3, None, [FEUD, "p(X)."], {"a": 1}, [[1]]])
def test_bad_cases_add_nothing(cases):
    library = ml.CaseLibrary(STORIES)
    with pytest.raises(ml.Error):
        library.add(cases)
    assert len(library) == 3


def test_without_labels_it_conjectures():
    assert ml.Analogy().fit(STORIES).predict([FEUD]) == [[ml.Term("angry", "y")]]


def test_examples_are_labels_and_do_not_leak(tmp_path):
    text = """@case {0} {{ heavier({1}, {2}).
        @positive crushes({1}, {2}).  @negative crushes({2}, {1}). }}"""
    learner = ml.Analogy().fit(ml.parse(text.format("old", "rock", "egg")))
    learner.save(tmp_path / "model")
    new = text.format("new", "car", "can")
    for each in (learner, ml.load_model(tmp_path / "model")):
        assert each.predict(new) == [True, False]
        assert each.score(new) == 1
        assert each.score(new.replace("heavier(car, can)", "heavier(can, car)")) == 0


def test_vote_partial_fit_and_explain():
    learner = ml.Analogy().partial_fit({"same": "p(a, b). q(a, b). r(a, b)."}, ["one"])
    learner.partial_fit({"b": "p(a, b). q(a, b).", "c": "p(a, b). r(a, b)."}, ["two", "two"])
    probe = "p(x, y). q(x, y). r(x, y)."
    assert learner.predict([probe, "new(x)."]) == ["one", "two"]
    assert learner.set_params(neighbors=3).predict([probe]) == ["two"]
    assert learner.explain(probe).base.name == "b"
    assert learner.explain("new(x).") is None
    with pytest.raises(ml.InputError, match="labels"):
        learner.partial_fit([probe])


def test_tables(tmp_path):
    X, y = load_iris(return_X_y=True)
    assert cross_val_score(ml.Analogy(neighbors=3), X, y, cv=3).mean() > 0.9
    learner = ml.Analogy().fit(X, y)
    assert learner.explain(X[0]).normalized == learner.explain([*X[0]]).normalized == 1
    with pytest.raises(ml.InputError, match="table"):
        learner.predict([FEUD])
    with pytest.raises(ml.InputError, match="missing"):
        learner.fit(X, np.full(len(X), np.nan))

    path = tmp_path / "fruit.csv"
    path.write_text("id,colour,shape,taste\n1,red,round,sweet\n2,yellow,long,bland\n")
    [[guess]] = ml.Analogy().fit(path).predict([{"colour": "green", "shape": "round"}])
    assert guess.name == "taste = sweet"
