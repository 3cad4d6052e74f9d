"""Faults that benchmarks/stress found, each at the smallest size that shows it."""

import gzip
import zipfile
from random import Random

import numpy as np
import pytest
import xlsxwriter

import mlrules as ml
from mlrules.language import files
from mlrules.tables.table import read_table

SAYING = ml.parse('@say p(X) "{X} is good".  p(X) if q(X).  q(a).')


@pytest.fixture
def small_bombs(monkeypatch):
    monkeypatch.setattr(files, "_FREELY_UNPACKED", 1000)


def test_gzip_bomb(small_bombs, saved):
    with pytest.raises(ml.LimitError, match="unpacks"):
        read_table(saved(gzip.compress(b"a\n" * 100_000), "t.csv.gz"))


@pytest.mark.parametrize("read", [read_table, ml.load_model])
def test_zip_bomb(small_bombs, tmp_path, read):
    with zipfile.ZipFile(tmp_path / "bomb", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", " " * 200_000)
    with pytest.raises(ml.LimitError, match="unpacks"):
        read(tmp_path / "bomb")


def test_model_that_packs_like_a_bomb_loads_again(small_bombs, tmp_path):
    learner = ml.Perceptron().fit([[0], [1]], [0, 1])
    learner.zeros_ = np.zeros(100_000)
    learner.save(tmp_path / "model")
    assert len(ml.load_model(tmp_path / "model").zeros_) == 100_000


def test_stray_cell_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD1300", 1)
    with pytest.raises(ml.LimitError, match="1,300 by 16,384"):
        read_table(tmp_path / "t.xlsx")


def test_errors_abridge_what_they_quote(empty_engine):
    with pytest.raises(ml.Error, match="nothing defines") as caught:
        empty_engine.ask("a" * 50_000)
    assert len(str(caught.value)) < 2500


@pytest.mark.parametrize(
    ("text", "words"), [("p(" + "9" * 20_001 + ").", "20,000 digits"), ("/* " * 9, "never closed")]
)
def test_text_that_took_quadratic_time(text, words):
    with pytest.raises(ml.ParseError, match=words):
        ml.parse(text)


def test_prolog_file_with_a_number_that_could_not_be_read_back(saved):
    with pytest.raises(ml.LimitError, match="20,000 digits"):
        ml.load(saved("p(" + "9" * 20_001 + ").", "t.pl"))


@pytest.mark.parametrize("kind", ["0..N", "one_of([N])", "boolean"])
def test_input_that_python_cannot_print(kind):
    with pytest.raises(ml.InputError, match="age must be"):
        ml.Engine(ml.parse(f"@input age: {kind}. age(ann, NN).".replace("N", "9" * 5000)))


def test_deeply_nested_goals(empty_engine):
    assert empty_engine.holds("not " * 100 + "(" + "true, " * 600 + "true)")
    with pytest.raises(ml.LimitError, match="nested"):
        empty_engine.holds("not " * 501 + "true")


def test_long_advice():
    with pytest.raises(ml.LimitError, match="2,000 characters"):
        ml.advise(SAYING, "X is good if " + "X, " * 1000)
    with pytest.raises(ml.InputError, match="no sentence"):
        ml.advise(SAYING, "X is good if " + "not X, " * 280)


def test_overlong_rule_and_open_comment_in_a_bias(tmp_path):
    (tmp_path / "bk.pl").write_text("q(a).")
    (tmp_path / "exs.pl").write_text("pos(p(a)).")
    bias = "head_pred(p,1). body_pred(q,1). k. "
    (tmp_path / "bias.pl").write_text(bias + "body_pred(r,1) :- " + "k, " * 1100 + "k.")
    assert len(ml.load_task(tmp_path).ignored) == 1
    (tmp_path / "bias.pl").write_text(bias + "%* open")
    with pytest.raises(ml.ParseError, match="never closed"):
        ml.load_task(tmp_path)


def test_move_that_python_cannot_print(root, saved):
    learner = ml.SelfPlay(ml.load(root / "examples/tic_tac_toe.rules"), games=0, hidden=2)
    with pytest.raises(ml.InputError, match="not a legal move"):
        learner.fit(saved("9" * 5000, "games"))


def test_facts_that_come_and_go_leave_the_journal(engine_for):
    engine = engine_for("p(0).")
    for number in range(1, 30):
        engine.add(f"q({number}).")
        engine.remove(f"q({number - 1}).")
    assert len(engine._session.journal) < 10
    engine.add("p(0).")
    assert engine.remove("p(0).") == 2
    for _ in range(2):
        engine.add("r(1).")
        engine.remove("r(1).")
    engine._session._worker.kill()
    assert (engine.ask("q(N)"), engine.holds("p(_) ; r(_)")) == ([{"N": 29}], False)


def test_journal_rebuilds_what_random_changes_left(engine_for):
    engine, random = engine_for("p(0). q(0)."), Random(0)
    texts = ["p(1).", "p( 1 ).", "p(1). q(1).", "q(1).", "p(2).", "p(2). p(2)."]
    for _ in range(200):
        text = random.choice(texts)
        random.choice([engine.add, engine.remove])(text)
        if random.random() < 0.05:
            engine.remove("p(_).")
        if random.random() < 0.1:
            before = engine.ask(listing := "findall(_X, p(_X), P), findall(_Y, q(_Y), Q)")
            engine._session._drop_worker()
            assert engine.ask(listing) == before
