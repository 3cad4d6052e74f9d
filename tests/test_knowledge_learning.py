"""The knowledge base where learning, advice and people's own text meet."""

from pathlib import Path

import pytest

import mlrules as ml

BIRDS = """
bird(a). bird(b). bird(c). bird(p). cat(d). hurt(z). hurt(c).
@positive flies(a). @positive flies(b). @negative flies(d).
"""
POOR = "@operational income/2. poor(X) if income(X, I), limit(L), I < L. limit(100). income(a, 5)."


class Guess(ml.Learner):
    def __init__(self, text="", meanwhile=None):
        self.text, self.meanwhile = text, meanwhile

    def fit(self, X, y=None):
        if self.meanwhile:
            self.meanwhile()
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
        yield base


def text(kb):
    return Path(kb.file).read_text()


def those(kb, name):
    return sorted(answer["X"] for answer in kb.ask(f"{name}(X)"))


def learned(kb):
    return [rule for rule in kb.rules if rule.origin.kind == "learned"]


@pytest.mark.parametrize("prohibited", ["flies", "bird"])
def test_a_prohibition_restricts_induced_rules(kb, said, prohibited):
    kb.tell(BIRDS)
    kb.learn(Guess("flies(X) if bird(X)."))
    assert kb.advise(f"not {prohibited}(X) if hurt(X), X \\= c.").accepted
    assert kb.advise("not flies(X) if hurt(X).").accepted
    assert those(kb, "flies") == ["a", "b", "p"] and not said
    kb.feedback("flies(p)", False)
    assert "flies(X) if bird" not in text(kb)


def test_learning_obeys_a_prohibition(kb, said):
    kb.tell(BIRDS + "plane(j). flies(X) if plane(X).")
    kb.advise("not flies(X) if hurt(X).")
    assert kb.learn(Guess("flies(X) if bird(X).")) and not kb.learn(Guess("flies(X) if bird(X)."))
    assert those(kb, "flies") == ["a", "b", "j", "p"] and not said
    kb.tell("flies(z).")
    assert said == ["a prohibition does not reach this clause until it is advised again: flies(z)."]


@pytest.mark.parametrize("guess", ["flies(X) if bird(X).", "winged(X) if bird(X)."])
def test_advice_outlasts_the_guess_that_implied_it(kb, guess):
    kb.tell(BIRDS + "flies(X) if winged(X). winged(X) if cat(X), hurt(X).")
    kb.learn(Guess(guess))
    assert not kb.advise("flies(X) if bird(X), hurt(X).").implied_by
    kb.feedback("flies(p)", False)
    assert those(kb, "flies") == ["c"]


def test_a_guess_gives_way_to_advice_but_an_example_does_not(kb, said):
    kb.tell(BIRDS)
    kb.learn(Guess("flies(X) if bird(X), not hurt(X). flies(X) if hurt(X)."))
    refused = kb.advise("not flies(X) if bird(X).")
    assert {c.kind for c in refused.conflicts} == {"example"} and len(learned(kb)) == 2
    assert kb.advise("not flies(X) if hurt(X).").accepted
    assert those(kb, "flies") == ["a", "b", "p"] and "advice overrules it" in said[0]


@pytest.mark.parametrize("by_example", [True, False])
def test_withdrawal_cascades(kb, said, by_example):
    kb.tell("bird(X) if hen(X). hen(a). duck(b).")
    for rule in ("winged(X) if bird(X).", "nests(X) if winged(X).", "winged(X) if duck(X)."):
        kb.learn(Guess(rule))
    assert those(kb, "nests") == ["a", "b"]
    if by_example:
        kb.feedback("winged(a)", False)
    else:
        kb.edit("if hen(X).", "if hen(X), X \\= z.")
    assert [str(rule.clause) for rule in learned(kb)] == ["winged(X) if duck(X)."]
    assert len(said) == 2


def test_a_line_written_between_learned_marks_is_not_lost(kb, said):
    kb.tell(POOR)
    kb.feedback("poor(a)")
    kb.edit("%% end learned", "income(mine,70). % my own\n%% end learned")
    kb.edit("limit(100)", "limit(90)")
    assert "% income(mine,70). % my own\n" in text(kb) and "income(mine, 70)" in said[0]


def test_examples_keep_their_case(kb, said):
    kb.tell("p(X) if q(X).\n@case ann { q(1). }\n@positive p(1). % mine")
    kb.tell("@case bob { q(2). }")
    assert [e.case for e in kb.theory.examples] == ["ann"] and not said
    assert "@case ann { @positive p(1). } % mine" in text(kb)


def test_speedup_keeps_what_it_learned_for_other_predicates(kb):
    kb.tell("n(a). ok([]). ok([X|T]) if n(X), ok(T). all([]). all([X|T]) if n(X), all(T).")
    kb.feedback("ok([a])", False)
    for name in ("ok", "all", "ok"):
        goals = [f"{name}([{','.join('a' * n)}])" for n in range(12)]
        kb.learn(ml.Speedup(None, methods=["trie"], min_gain=0), goals)
    assert text(kb).count("begin learned by Speedup") == 2
    assert kb.holds("all([a, a]), ok([a])") and not kb.holds("all([a, b])")


def test_neither_learning_nor_a_remark_holds_the_lock(tmp_path):
    kb = ml.KnowledgeBase(tmp_path, notify=lambda _: kb.tell("remarked(1)."))
    kb.tell("bird(X) if hen(X). hen(a).")
    assert kb.learn(Guess("winged(X) if bird(X).", lambda: kb.tell("hen(b).")))
    assert not kb.learn(Guess("nests(X) if bird(X).", lambda: kb.tell("bird(X) if X = c.")))
    assert kb.holds("hen(b), remarked(1)") and not learned(kb)


@pytest.mark.parametrize("goal", ["por(a)", "poor(a, b)", "a is poor", "poor(a), poor(b)", "1 < 2"])
def test_what_is_no_example_is_not_stored(kb, goal):
    kb.tell(POOR)
    with pytest.raises(ml.InputError):
        kb.feedback(goal)
    assert not kb.theory.examples


def test_feedback_in_sentences(kb):
    kb.tell(POOR + ' @say poor(X) "{X} is poor".')
    assert kb.feedback("a is poor")
    kb.feedback("b is not poor")
    assert [(str(e), e.positive) for e in kb.theory.examples] == [
        ("poor(a)", True),
        ("poor(b)", False),
    ]


def test_an_unusable_example_stops_no_other(kb, said):
    kb.tell(POOR + " @positive por(a). @positive income(a, 5). @positive poor(a).")
    assert len(kb.learn()) == 1 and "the example por(a)" in said[0]


def test_a_learner_without_rules_is_refused_at_once(tmp_path):
    with pytest.raises(ml.InputError, match="Rote yields no rules"):
        ml.KnowledgeBase(tmp_path, ml.Rote)


def test_the_repl_takes_a_rule_with_commas(mlrules, kb):
    kb.tell(POOR)
    typed = "advise(poor(X) if income(X, I), I > 900). advise(p if a, b or c). edit(a)."
    run = mlrules("repl", kb.path, input=typed)
    assert run.stdout.startswith("Accepted: poor(X) if income(X, I), I > 900."), run
    assert "put it in quotes" in run.stderr and 'edit("old", "new")' in run.stderr


def test_speedups_that_share_a_predicate_both_stay(kb):
    kb.tell("s if between(1, 50, _). d(1). q(Y) if s, d(Y). a(X) if q(X), s. b(X) if s, q(X).")
    for name in "aba":
        goals = [f"{name}({n})" for n in range(8)]
        kb.learn(ml.Speedup(None, methods=["commitment"], min_gain=0), goals)
    assert text(kb).count("begin learned by Speedup") == 2
    assert kb.holds("a(1), b(1)") and not kb.holds("b(2)")


def test_induction_with_feedback_and_advice(kb):
    kb.tell(BIRDS + "cat(e). @negative flies(e). ok(X) if hurt(X), bird(X).")
    assert kb.learn(ml.Speedup(None, methods=["commitment"], min_gain=0), ["ok(a)", "ok(c)"] * 4)
    [rule] = kb.learn(ml.Induction)
    assert rule.origin.digest and kb.holds("flies(c)") and not kb.holds("flies(d)")
    assert kb.advise("not flies(X) if hurt(X).").accepted
    assert those(kb, "flies") == ["a", "b", "p"]


def test_induction_takes_one_concept_at_a_time(kb):
    kb.tell(BIRDS + "cat(e). @negative flies(e). @positive purrs(d). @positive purrs(e).")
    kb.tell("@negative purrs(a). @negative purrs(b).")
    kb.learn(ml.Induction)
    assert those(kb, "purrs") == ["d", "e"] and those(kb, "flies") == ["a", "b", "c", "p"]
