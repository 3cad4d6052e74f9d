"""Faults that benchmarks/stress found, each at the smallest size that shows it."""

import gzip
import shutil
import zipfile
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
import xlsxwriter

import mlrules as ml
from mlrules.language import files
from mlrules.tables import text as text_files
from mlrules.tables.table import read_table

SAYING = ml.parse('@say p(X) "{X} is good".  p(X) if q(X).  q(a).')


@pytest.fixture
def small_bombs(monkeypatch):
    monkeypatch.setattr(files, "_FREELY_UNPACKED", 1000)


def test_gzipped_table_is_bounded_by_size_and_room(small_bombs, saved, monkeypatch):
    path = saved(gzip.compress(b"a\n" + (b"x" * 199 + b"\n") * 200), "t.csv.gz")
    assert path.stat().st_size * 100 < 40_000
    assert read_table(path).size == 200
    for change in (
        (text_files, "_FREELY_UNZIPPED", 1000),
        (shutil, "disk_usage", lambda _: SimpleNamespace(free=1000)),
    ):
        with monkeypatch.context() as patch, pytest.raises(ml.LimitError, match="unpacks"):
            patch.setattr(*change)
            read_table(path)


@pytest.mark.parametrize("text", [b"a" * 100_000, b"[" + b"{},\n" * 50_000], ids=["line", "array"])
def test_gzip_bomb_that_would_be_held_in_memory(small_bombs, saved, text):
    with pytest.raises(ml.LimitError, match="unpacks"):
        read_table(saved(gzip.compress(text), "t.json.gz"))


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


def test_stray_cell_matters_only_in_a_sheet_that_is_loaded(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("good").write_column("A1", ["name", "ann"])
        (hidden := book.add_worksheet("old")).write("Z1048576", 1)
        hidden.hide()
    assert read_table(tmp_path / "t.xlsx").size == 1
    with pytest.raises(ml.LimitError, match=r"(?s)t.xlsx:old .*Z1048576"):
        read_table(f"{tmp_path / 't.xlsx'}:old")


def test_tables_reach_the_theory_of_a_nested_learner(saved, tmp_path):
    table = saved("who\nbob\n", "ban.csv")
    theory = ml.load(saved('@import ban(who) from "ban.csv".', "t.rules"))
    ml.SemiSupervised(ml.KBANN(theory)).save(tmp_path / "model")
    model = ml.load_model(tmp_path / "model", tables={"ban": table})
    assert model.learner.theory.imports["ban"].path.samefile(table)


@pytest.mark.parametrize("learner", [ml.Revision(SAYING), ml.EBG(SAYING), ml.Analogy()])
def test_learner_that_cannot_train_itself(learner):
    with pytest.raises(ml.InputError, match="own guesses"):
        ml.SemiSupervised(learner).fit({"age": [1, 2, 3]}, ["a", None, "b"])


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
    with pytest.raises(ml.ParseError, match="20,000 digits"):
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
        engine.remove(f"q( {number - 1} ). ")
    assert len(engine._session.journal) < 10
    engine.add("p(0).")
    assert engine.remove("p(0).") == 2
    for _ in range(2):
        engine.add("r(1).")
        engine.remove("r(1).")
    engine._session._worker.kill()
    assert (engine.ask("q(N)"), engine.holds("p(_) ; r(_)")) == ([{"N": 29}], False)


def test_journal_tells_equal_numbers_apart_and_forgets_what_is_gone(engine_for):
    engine = engine_for("p(0).")
    engine.add("p(1).")
    engine.remove("p(0).")
    engine.add("p(1.0).")
    engine.remove("p(1).")
    engine._session._drop_worker()
    assert repr(engine.ask("p(N)")) == "[{'N': 1.0}]"
    engine.remove("p(1.0).")
    assert not engine._transients._gone


def test_interrupted_pruning_restores_no_fact(engine_for, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    engine = engine_for("p(0).")
    engine.remove("p(0).")
    engine.add("p(1).")
    monkeypatch.setattr("mlrules.engine.transients._remove_last", interrupt)
    with pytest.raises(KeyboardInterrupt):
        engine.remove("p(1).")
    engine._session._drop_worker()
    assert not engine.holds("p(_)")


def test_sweep_hides_no_failure(root, monkeypatch):
    monkeypatch.syspath_prepend(root)
    from benchmarks.sweep.running import _failure

    assert [_failure(1, each, "") for each in [(0,), (1,)]] == ["status 1", ""]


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


def test_a_gzip_of_endless_blank_lines_is_refused(small_bombs, tmp_path):
    (path := tmp_path / "baskets.dat.gz").write_bytes(gzip.compress(b"\n" * 100_000))
    with pytest.raises(ml.LimitError, match="unpacks to over"):
        ml.AssociationRules().fit(path)
