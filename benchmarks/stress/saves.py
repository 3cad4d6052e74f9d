"""A child that saves two versions in turn is killed, and must leave one of them whole."""

import multiprocessing
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import cycle
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from time import monotonic, sleep

import mlrules as ml
from benchmarks.stress import calls
from benchmarks.stress.faults import described, report

_KILLS = 6
_SIZES = (2000, 3000)

Save = Callable[[Path], None]


def _facts(size: int) -> str:
    return "".join(f"item({number}).\n" for number in range(size))


def _model(size: int) -> Save:
    return ml.Perceptron().fit([[0] * size, [1] * size], ["a", "b"]).save


def _decisions(size: int) -> Save:
    return ml.decide(calls.CREDIT, {"score": [700] * size, "debt": [1] * size}, progress=False).save


def _knowledge(size: int) -> Save:
    def save(path: Path) -> None:
        with ml.KnowledgeBase(path) as base:
            if told := base.ask("size(N)"):
                base.edit(f"size({told[0]['N']})", f"size({size})")

    return save


def _contents(path: Path) -> object:
    if path.suffix == ".npz":
        return ml.load_model(path).weights_.tobytes()
    return (path / "knowledge.rules" if path.is_dir() else path).read_bytes()


_SAVES: dict[str, Callable[[int], Save]] = {
    "theory.rules": lambda size: ml.parse(_facts(size)).save,
    "model.npz": _model,
    "decisions.csv": _decisions,
    "decisions.parquet": _decisions,
    "base": _knowledge,
}


def _save_for_ever(path: Path, pipe: Connection) -> None:
    tempfile.tempdir = str(path.parent)
    saves, versions = [partial(_SAVES[path.name](size), path) for size in _SIZES], []
    for save in saves:
        start = monotonic()
        save()
        versions.append(_contents(path))
    pipe.send((versions, monotonic() - start))
    for save in cycle(saves):
        save()


def _interrupt(path: Path, random: Random) -> None:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    (child := context.Process(target=_save_for_ever, args=[path, theirs])).start()
    theirs.close()
    try:
        versions, seconds = ours.recv()
        end = monotonic() + random.uniform(1, 3) * max(seconds, 0.02)
        while monotonic() < end:
            assert _contents(path) in versions, f"a reader saw half of {path.name}"
            sleep(0.001)
    finally:
        child.kill()
        child.join()
    assert _contents(path) in versions, f"{path.name} is neither the old nor the new"


def run(scale: float, seed: int) -> None:
    random, faults, names = Random(seed), [], [*_SAVES] * max(1, round(_KILLS * scale))
    with tempfile.TemporaryDirectory() as folder:
        with ml.KnowledgeBase(Path(folder, "base")) as base:
            base.tell(_facts(_SIZES[0]) + "size(0).")
        for name in names:
            try:
                _interrupt(Path(folder, name), random)
            except Exception as error:
                faults.append(described(error))
    report("Saves cut short by SIGKILL", f"{len(names)} kills", faults)
