"""The knowledge base: its text, its learning, and what it survives."""

import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mlrules as ml
from mlrules.knowledge import costs

POOR = """\
@operational income/2.
poor(X)   if income(X, I), limit(L), I < L.   % my layout
limit(100).
income(ann, 50).  income(bob, 150).
"""
WRITER = """
import sys, mlrules as ml
kb = ml.KnowledgeBase(sys.argv[1])
for n in range(int(sys.argv[3])):
    kb.tell(f"income({sys.argv[2]}{n}, 1).")
    kb.feedback(f"poor({sys.argv[2]}{n})")
    print(f"{sys.argv[2]}{n}", flush=True)
"""


class Guess(ml.Learner):
    def __init__(self, text=""):
        self.text = text

    def fit(self, X, y=None):
        self.rules_ = ml.parse(self.text)
        return self

    def predict(self, X):
        return []


@pytest.fixture
def said():
    return []


@pytest.fixture
def kb(tmp_path, said):
    with ml.KnowledgeBase(tmp_path / "kb", notify=said.append) as base:
        base.tell(POOR)
        yield base


def text(kb):
    return Path(kb.file).read_text()


def learned(kb):
    return [rule for rule in kb.rules if rule.origin.kind == "learned"]


def writer(kb, name, count):
    words = [sys.executable, "-c", WRITER, kb.path, name, str(count)]
    return subprocess.Popen(words, stdout=subprocess.PIPE, text=True)


def test_learning_keeps_answers_and_asking_keeps_the_text(kb):
    [rule] = kb.feedback("poor(ann)")
    assert str(rule.origin) == "learned by EBG from poor(ann)"
    assert kb.learn() == []
    before = text(kb)
    assert kb.ask("N is count(X for poor(X))") == [{"N": 1}]
    assert kb.holds("poor(X)", X="ann") and kb.explain("poor(ann)")
    kb.close()
    assert text(kb) == before and POOR in before
    assert ml.KnowledgeBase(kb.path).origin("poor/1")[-1] == rule


@pytest.mark.parametrize("by_hand", [True, False])
def test_an_edit_withdraws_what_rests_on_it(kb, said, by_hand):
    kb.feedback("poor(ann)")
    kb.edit("%% end learned", "% my note\n%% end learned")
    assert learned(kb)
    if by_hand:
        Path(kb.file).write_text(text(kb).replace("limit(100)", "limit(-10)"))
    else:
        kb.edit("limit(100)", "limit(-10)")
    assert not kb.holds("poor(ann)") and not learned(kb)
    assert ("@learned" in text(kb)) == by_hand
    kb.tell("income(cy, 1).")
    assert "@learned" not in text(kb) and "% my note" in text(kb)
    assert len(said) == 1 and "edited" in said[0]


def test_the_latest_feedback_wins(kb, said):
    kb.feedback("poor(ann)")
    kb.feedback("poor(ann)", False)
    assert [e.positive for e in kb.theory.examples] == [False]
    assert not learned(kb) and "still prove" in said[-1]


def test_the_facts_of_feedback_stay_in_their_case(kb):
    assert kb.feedback("poor(zed)", facts="income(zed, 1).")
    assert not kb.holds("poor(zed)")
    kb.tell("@case home { income(cy, 2). }")
    kb.feedback("poor(zed)", facts="income(zed, 1).")
    kb.feedback("poor(cy)")
    assert kb.holds("poor(cy)") and text(kb).count("income(zed") == 1


def test_induced_rules_fall_to_examples_and_edits(kb, said):
    assert len(kb.learn(Guess("aid(X) if poor(X). aid(X) if income(X, 150)."))) == 2
    kb.feedback("aid(bob)", False)
    assert kb.ask("aid(X)") == [{"X": "ann"}] and "aid(bob) contradicts" in said[0]
    kb.tell("income(cy, 1).")
    assert kb.holds("aid(cy)")
    kb.edit("limit(100)", "limit(99)")
    assert not kb.holds("aid(cy)")


def test_speedup_learns_from_the_log(kb):
    kb.tell("ok([]). ok([X|T]) if income(X, _), ok(T).")
    for n in range(30):
        kb.holds("ok(L)", L=["ann"] * n)
    for _ in range(2):
        kb.learn(ml.Speedup(None, methods=["trie"], min_gain=0))
        assert text(kb).count("begin learned by Speedup") == 1
    assert kb.holds("ok([bob])") and not kb.holds("ok([zed])")
    assert "Speedup learned" in [t.get_text() for t in kb.plot().legends[0].texts]
    kb.tell("ok([zed]).")
    assert kb.holds("ok([zed])") and not learned(kb)


def test_advice(kb):
    kb.feedback("poor(bob)", False)
    before = text(kb)
    assert not kb.advise("poor(X) if income(X, I), I < 200.").accepted
    assert text(kb) == before
    assert kb.advise("aid(X) if poor(X).").accepted
    assert kb.origin("aid")[0].origin.kind == "advice"
    kb.edit("limit(100)", "limit(10)")
    assert not kb.holds("aid(ann)")


def test_advice_that_changes_other_clauses(kb):
    kb.feedback("poor(ann)")
    kb.tell("@first rate/2.\n% the default\nrate(_, 5).")
    assert kb.advise("rate(X, 1) if poor(X).").accepted
    assert kb.ask("rate(ann, R)") == [{"R": 1}] and "% the default\nrate(_, 5)." in text(kb)
    kb.tell("income(cy, -1).")
    assert kb.advise("not poor(X) if income(X, I), I < 0.").accepted
    assert kb.ask("poor(X)") == [{"X": "ann"}] and not kb.holds("poor(cy)")
    assert "poor(X)   if income(X, I), limit(L), I < L, not prohibited_poor(X).   % my" in text(kb)


@pytest.mark.parametrize(
    "change",
    [
        lambda kb: kb.tell("p("),
        lambda kb: kb.tell("%% end learned"),
        lambda kb: kb.edit("format 1", "format 2"),
        lambda kb: kb.edit("income", "pay"),
        lambda kb: kb.feedback("poor(ann)", "no"),
        lambda kb: kb.feedback("poor(ann)", case="nowhere"),
        lambda kb: kb.learn("ebg"),
        lambda kb: kb.plot(),
    ],
)
def test_bad_input_changes_nothing(kb, change):
    before = text(kb)
    with pytest.raises(ml.Error):
        change(kb)
    assert text(kb) == before


def test_the_log_is_bounded(kb, monkeypatch):
    monkeypatch.setattr(costs, "MOST_BYTES", 5000)
    for _ in range(2000):
        kb.holds("poor(ann)")
    assert 0 < len(kb.costs) < 700


def test_writers_lose_nothing(kb):
    writers = [writer(kb, name, 5) for name in "ab"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: kb.tell(f"income(t{n}, 1)."), range(6)))
    assert [len(each.communicate()[0].split()) for each in writers] == [5, 5]
    assert len(kb.ask("poor(X)")) == 17 and len(kb.theory.examples) == 10


def test_kill_at_any_moment(kb):
    for name in "abc":
        with writer(kb, name, 10**6) as process:
            done = [process.stdout.readline().strip()]
            time.sleep(random.uniform(0, 0.2))
            process.kill()
            done += process.stdout.read().split()
        assert {f"poor({each})" for each in done} <= {str(e.goal) for e in kb.theory.examples}
    kb.tell("income(last, 1).")
    assert not list(kb.path.glob(".*.tmp"))


def test_a_full_disk(kb):
    script = """
import resource, sys, mlrules as ml
kb = ml.KnowledgeBase(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
try:
    kb.tell("income(cy, 1).")
except ml.Error as error:
    print(error.hint, kb.holds("poor(cy)"), kb.holds("poor(ann)"))
"""
    before = text(kb)
    run = subprocess.run([sys.executable, "-c", script, kb.path], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("the file is unchanged False True\n", "")
    assert text(kb) == before and kb.costs == []


def test_the_repl(kb):
    typed = "assert(income(cy, 1)). feedback(poor(cy), true). poor(cy). origin(limit/1)."
    words = [sys.executable, "-m", "mlrules", "repl", kb.path]
    run = subprocess.run(words, input=typed, capture_output=True, text=True)
    assert run.stdout.endswith("from poor(cy)\ntrue.\nlimit(100).  % told\n"), run
    assert learned(kb)
