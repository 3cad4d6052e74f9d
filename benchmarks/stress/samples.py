"""Valid input of every kind that mlrules parses, for the fuzzer to spoil."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mlrules as ml
from benchmarks.stress.readers import EXAMPLES, Files

_PROLOG = """:- dynamic seen/1.\n:- op(700, xfx, likes).\n:- table path/2.\nann likes "tea".
path(X, Z) :- ( edge(X, Z) -> true ; edge(X, Y), \\+ seen(Y), path(Y, Z) ).  /* note */
edge(a, 'B c'). edge(0'a, [1.5e3|_]).\ngreeting --> [hello], { true }, greeting.\n"""
_DESCRIPTION = """(in-package :sme) ; water\n(sme:defDescription flow entities (beaker vial |a b|)
 expressions (((pressure beaker) :name p1) ((pressure vial) :name p2) #| note |#
  ((greater p1 p2) :name more) (cause more (flow beaker vial 1.5d0 2/3 "text"))))\n"""
_VOCABULARY = """(defPredicate pressure (entity) function)\n(defEntity beaker :type inanimate)
(defPredicate and ((a entity) (b entity)) logical :commutative? t :n-ary? t)\n"""
_BACKGROUND = "parent(a, b). parent(b, c). age(a, 70).\nold(X) :- age(X, N), N > 60.\n"
_ALEPH = """:- modeh(1, grand(+person, -person)).\n:- modeb(*, parent(+person, -person)).
:- modeb(1, age(+person, #int)).\n:- determination(grand/2, parent/2).\n:- set(clauselength,4).\n"""
_BIAS = """max_body(3). enable_recursion. head_pred(grand,2). body_pred(parent,2). % note
type(grand,(p,p)). type(parent,(p,p)). type(old,(p,)).
direction(grand,(in,out)). direction(parent,(in,out)). direction(old,(in,)).
constant(old;young). size(1..3). body_pred(P,1) :- constant(P), not size(P), P != young.
:- clause(C), #count{V : var_type(C,V,p)} != 1.\n"""
_ARFF = """% note\n@relation r\n@attribute score numeric\n@attribute 'the job' {a, 'b c'}
@attribute day date "yyyy-MM-dd"\n@attribute age integer\n@attribute years real\n@data
810,a,2020-01-02,30,1.5\n?,'b c',?,17,2 % note\n{0 400, 1 'b c', 3 9}\n"""
_NAMES = (
    "yes, no. | classes\nscore: continuous.\njob: a, b\\,c.\nage: continuous.\nyears: ignore.\n"
)
_DELIMITED = [
    'id,age,years,score,born\n007,30,"1,234.5",810,2016-12-01\n8,n/a,(5),400,1 Dec 2016\n',
    "Title\r\n\r\nAge;Years;Score;Day\r\n30;1,5;810;13.12.2016\r\n１２;5 EUR;400;\r\nTotal;6;;\r\n",
    'sep=|\nage|years|score|名字\n1e3|2|300|"a\nb"\n4|5-|850|是\n',
]
_RECORDS = '{"age": 30, "years": 1.5, "score": 810}\n{"age": null, "score": "400", "x": [1]}\n'
_GOALS = [
    "age(X, N), N * 2 > 50, not minor(X) ; member(X, [1, 'a b', \"c\" | [2]])",
    "?- aggregate_all(sum(S), score(_, S), T), Y is round(T / 3, 2), date(2020, 1, 2) = D.",
    "approve(?人)，between(1, 3, K)，atom_length(bob, K)。",
]
_ADVICE = [
    "approve(A) if loyal(A), not (minor(A) or score(A, 300)).",
    "If X is loyal and X is N years old, N > 60, then X is approved.",
    "如果X是未成年人，那么不批准X。",
]
_BASKETS = ["bread milk\nbeer 'hot dog'\nbeer milk\n", 'id,items\n1,"a,b"\n2,"b,c"\n3,a\n']


class Kind(NamedTuple):
    """`share` is the kind's part of the trials, which is small where a trial is slow."""

    name: str
    reader: str
    share: int
    samples: list[Files]


def _each(name: str, texts: list[str], beside: dict[str, str] | None = None) -> list[Files]:
    return [{k: v.encode() for k, v in ({name: text} | (beside or {})).items()} for text in texts]


def kinds(scratch: Path) -> list[Kind]:
    rules = _each("t.rules", [path.read_text() for path in sorted(EXAMPLES.glob("*.rules"))])
    textbook = [files for files in rules if b"@textbook" in files["t.rules"]]
    examples = {"t.f": "grand(a, c).\n", "t.n": "grand(a, b).\n"}
    popper = {"bk.pl": _BACKGROUND, "exs.pl": "pos(grand(a, c)).\nneg(grand(a, b)).\n"}
    c45 = _each("t.names", [_NAMES], {"t.data": "810, a, 30, 2, yes.\n?, b\\,c, 17, 1, no\n"})
    return [
        Kind(".rules", "theory", 5, rules),
        Kind("check", "check", 2, rules),
        Kind("fmt", "fmt", 5, rules),
        Kind("goals", "goal", 20, _each("goal", _GOALS)),
        Kind("textbook", "theory", 5, textbook),
        Kind("Prolog", "theory", 5, _each("t.pl", [_PROLOG])),
        Kind("SME", "theory", 10, _each("t.dgr", [_DESCRIPTION], {"t.vcb": _VOCABULARY})),
        Kind("Aleph", "Aleph", 5, _each("t.b", [_ALEPH + _BACKGROUND], examples)),
        Kind("Popper", "Popper", 5, _each("bias.pl", [_BIAS], popper)),
        Kind("advice", "advice", 5, _each("advice", _ADVICE)),
        Kind("ARFF", "table", 2, _each("t.arff", [_ARFF])),
        Kind("C4.5", "table", 2, c45),
        Kind("delimited text", "table", 2, _each("t.csv", _DELIMITED)),
        Kind("decide", "decide", 2, _each("t.csv", _DELIMITED) + _each("t.jsonl", [_RECORDS])),
        Kind("baskets", "baskets", 3, _each("t.txt", _BASKETS) + _each("t.dat", ["1 2\n2 3\n"])),
        Kind("games", "games", 2, _each("games", ["add(1) add(2), add(1) % note\nadd(2)\n"])),
        Kind("models", "model", 10, list(_models(scratch))),
        Kind("knowledge bases", "knowledge", 3, [_knowledge(scratch / "base")]),
    ]


def _models(scratch: Path) -> Iterator[Files]:
    rows, labels = [[0, 0], [1, 2], [8, 9], [9, 8]], [*"aabb"]
    learners = [kind().fit(rows, labels) for kind in (ml.DecisionTree, ml.Perceptron, ml.RuleList)]
    for learner in [*learners, ml.EBG(ml.load(EXAMPLES / "safe_to_stack.rules")).fit()]:
        learner.save(scratch / "model")
        yield {"model.zip": (scratch / "model").read_bytes()}


def _knowledge(folder: Path) -> Files:
    with ml.KnowledgeBase(folder) as base:
        base.tell("@operational income/2.\npoor(X) if income(X, I), I < 100.\nincome(ann, 50).\n")
        base.advise("poor(X) if income(X, 200).")
        base.feedback("poor(bob)", True, facts="income(bob, 10).")
        base.holds("poor(ann)")
    return {path.name: path.read_bytes() for path in sorted(folder.glob("[kc]*"), reverse=True)}


def zipped(members: Files) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def unzipped(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
