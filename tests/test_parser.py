import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlrules as ml
from mlrules import Term, Var
from mlrules.language.statements import Facts
from mlrules.language.terms import variant_key

SAMPLE = """
@target safe/2.
@operational volume/2, 材料/2.
safe(X, Y) if not fragile(Y) or (if a then b else c).
@rule heavy "Table 1": weight(P, W) :- volume(P, V), W is V * -0.5e3, [H|T] = "a\\n", 0'a > 1.
@say safe(X, Y) "{X} on {Y}".
@case one { volume(a, 1).  @positive safe(a, b). }
易碎（?物） if 材料(?物，'玻璃')。 % comment
@textbook { Volume(p,v) ∧ ¬Big(p) ∧ *(v,2,w) → Weight(p,w). }
@mode weight(+thing, #number).
"""


def argument(text):
    return ml.parse(f"t(({text})).").clauses[0].head.args[0]


@pytest.mark.parametrize(
    ("text", "prolog"),
    [
        ("p if a and b.", "p :- a, b."),
        ("p if a or b and not c.", r"p :- a ; b, \+ c."),
        ("p if not not a.", r"p :- \+ \+ a."),
        ("p if (if a then b else c).", "p :- (a -> b ; c)."),
        ("p if (if a then b else if c then d else e).", "p :- (a -> b ; c -> d ; e)."),
        ("p(X) if X <= 1, X ≥ 0, X ≠ 2.", r"p(X) :- X =< 1, X >= 0, X \= 2."),
        ("p(X) if X is 2 × 3 ÷ 4.", "p(X) :- X is 2 * 3 / 4."),
        ("p(if, and, or, not).", "p('if', 'and', 'or', 'not')."),
        ('p("a b", “c”, ‘d’).', "p('a b', c, d)."),
        ("p /* x. */ if % y.\n a.", "p :- a."),
        ("易碎(?物) if 材料(?物, 玻璃)。", "'易碎'(X) :- '材料'(X, '玻璃')."),
        ("甲（?乙，【１、２】）：－丙；丁。戊。", "甲(X, [1, 2]) :- 丙 ; 丁. 戊."),
        ("@textbook { Red(x) ∧ ¬Big(x) → Safe-To-Stack(x, Box) }", None),
        ("@textbook { SafeToStack(p1, Box) ← Red(p1) & ~Big(p1). }", None),
        ("@textbook { V(p,v) ∧ *(v,2,w) → W(p,w). }", "w(P, W) :- v(P, V), W is V * 2."),
        ("@textbook { Smaller(a,b) ∨ a = b → Le(a,b). }", "le(A, B) :- A < B ; A = B."),
        ("@textbook { Smaller(A,B). Smaller(x,y) → P(x). }", "smaller(a,b). p(X) :- smaller(X,Y)."),
        ("@textbook { Isa(Obj1, Box) ∧ D(Obj1, -0.1). }", "isa(obj1, box). d(obj1, -0.1)."),
    ],
)
def test_notations_agree(text, prolog):
    assert ml.parse(text) == ml.parse(prolog or r"safe_to_stack(X, box) :- red(X), \+ big(X).")


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("-2^2", Term("^", -2, 2)),
        ("not-b", Term("-", "not", "b")),
        ("Ärger", Var("Ärger")),
        ("Δ", Var("Δ")),
        ("isa(x, table)", Term("isa", "x", "table")),
        ("0'a", 97),
        ("'x²，（。'", "x²，（。"),
        ("2016 - 12 - 1", Term("-", Term("-", 2016, 12), 1)),
    ],
)
def test_traps(text, term):
    assert argument(text) == term


def test_declarations_cases_and_labels():
    theory = ml.parse(SAMPLE)
    assert theory.declared("operational") == [Term("/", "volume", 2), Term("/", "材料", 2)]
    assert theory.cases == ("one",)
    assert [e[:3] for e in theory.examples] == [(Term("safe", "a", "b"), True, "one")]
    assert (theory.clauses[1].name, theory.clauses[1].citation) == ("heavy", "Table 1")
    assert [clause.source.line for clause in theory.clauses] == [4, 5, 8, 9]


@pytest.mark.parametrize(
    ("line", "indent", "hint"),
    [
        ("p(a", 3, "closing )"),
        ("p(a)", 4, "full stop"),
        ("p([a).", 4, "closing ]"),
        ("p('a).", 2, "quotes"),
        ("p(a,,b).", 4, "remove"),
        ("Big(x).", 0, "lower case"),
        ("p if a AND b.", 7, "lower case"),
        ("p if a && b.", 7, "`and`"),
        ("p(2016-12-01).", 2, "date(2016, 12, 1)"),
        ("易碎(玻璃)).", 10, "bracket"),
        ("易碎（玻璃））。", 12, "bracket"),
    ],
)
def test_syntax_error_has_place_caret_and_hint(tmp_path, line, indent, hint):
    path = tmp_path / "bad.rules"
    path.write_text(f"ok(1).\n\n{line}", encoding="utf-8")
    with pytest.raises(ml.ParseError) as caught:
        ml.load(path)
    place, excerpt, caret, advice = str(caught.value).split("\n")
    assert place.startswith(f"{path}:3:")
    assert (excerpt, caret) == (f"    {line}", " " * (4 + indent) + "^")
    assert hint in advice


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@targt p/1.", "did you mean @target"),
        ("@target p.", "approve/1"),
        ('@say p(X) "{Y}".', "not a variable"),
        ("@case c { p if q. }", "move this out"),
        ("1 if a.", "cannot be the head"),
        ("a --> b.", ".pl file"),
        ('@include "a.pl".', "reads no files"),
    ],
)
def test_malformed_statement(text, words):
    with pytest.raises(ml.Error, match=f"(?s)<text>:1.*{re.escape(words)}"):
        ml.parse(text)


LEAVES = r"""a b not if and or table dynamic mod - + * X _Y _ Δ Ärger ärger 玻璃 0 12 -3 1.5 -0.25
1.0e10 1e3 0'a 0x1F 0b11 1_000 [] {} ! 'A' 'it''s' '\n' '\x41\' "text" "a""b" `ab`""".split()  # noqa: SIM905
INFIX = r"+ - * / // ** ^ = \= < =< =.. is mod xor rdiv : , ; -> *-> :- >> /\ ==".split()  # noqa: SIM905


def prolog_text(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(LEAVES)
    a, b = prolog_text(rng, depth - 1), prolog_text(rng, depth - 1)
    infix, prefix = rng.choice(INFIX), rng.choice(["-", "+", "\\+", "\\"])
    gap = " " if infix.isalpha() else rng.choice(["", " "])
    forms = [f"{a}{gap}{infix}{gap}{b}"] * 4 + [f"{prefix} {a}", f"{prefix}({a})", f"({a})"]
    return rng.choice([*forms, f"f({a}, {b})", f"[{a}, {b}]", f"[{a}|{b}]", f"{{{a}}}"])


def assert_read_alike(pairs):
    differences = []
    for text, theirs in pairs:
        try:
            [clause] = ml.parse(text).clauses
            ours = Term(":-", clause.head, clause.body)
        except ml.Error as error:
            ours = error.message
        if variant_key(ours) != variant_key(theirs):
            differences.append(f"{text}  ours: {ours}  theirs: {theirs}")
    assert not differences, "\n".join([f"{len(differences)} differ", *differences[:30]])


def test_generated_clauses_are_read_as_swipl_reads_them(swipl):
    rng = random.Random(0)
    texts = sorted({f"p(X) :- q(({prolog_text(rng, 1 + i % 3)}))." for i in range(2500)})
    pairs = [(text, term) for text, term in zip(texts, swipl(texts), strict=True) if term]
    assert len(pairs) > 1000
    assert_read_alike(pairs)


def test_infix_operator_as_an_operand_is_read_as_swipl_reads_it(swipl):
    texts = ["p :- table / -3.", r"p :- \+ mod // 0."]
    assert_read_alike(zip(texts, swipl(texts), strict=True))


def assert_read_or_refused(text):
    try:
        theory = ml.parse(text)
    except ml.Error as error:
        assert str(error).startswith("<text>:"), text
    else:
        assert ml.parse(str(theory)) == theory, text


@settings(max_examples=300)
@given(st.text() | st.text("ap(X),.[]|{}'\"\\0%@?-: \n。（"))
def test_random_text_is_read_or_refused(text):
    assert_read_or_refused(text)


def test_half_a_surrogate_pair_is_read_or_refused():
    assert_read_or_refused("p('\ud800').")


def test_mutated_text_is_read_or_refused():
    rng, lines = random.Random(0), SAMPLE.strip().split("\n")
    pieces = [*re.findall(r"@?\w+|.", SAMPLE), "", "\0", "²", "٣", "/*", "1r0", "\n"]
    for _ in range(3000):
        parts = re.findall(r"@?\w+|.", rng.choice(lines))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(parts))
            parts[at : at + rng.randint(0, 2)] = [rng.choice(pieces)]
        assert_read_or_refused("".join(parts))


CELLS = ["a", "table", "not", "玻璃", "0", "-7", "007", "1.50", "-0.0", "''", "'a). %'", "'。'"]
CELLS += ['"it\'s"', "[]", "'[]'", "[1, b]", "date(2016, 12, 1)", "9" * 18]
FACT = st.tuples(
    st.sampled_from(["p", "边", "not", "table", "is"]),
    st.lists(st.sampled_from(CELLS), min_size=1, max_size=4).map(", ".join),
    st.sampled_from([". ", ".\n", "。", ".\n\n", ". % it's q(1).\n"]),
)


@given(st.lists(FACT, min_size=1, max_size=8))
def test_runs_of_facts_equal_ordinary_clauses(facts):
    fast = ml.parse("".join(f"{name}({cells}){end}" for name, cells, end in facts))
    slow = ml.parse("".join(f"{name}({cells}/**/){end}" for name, cells, end in facts))
    assert all(isinstance(statement, Facts) for statement in fast.statements)
    assert not any(isinstance(statement, Facts) for statement in slow.statements)
    assert fast == slow
    assert [c.source for c in fast.clauses] == [c.source for c in slow.clauses]


def test_lines_are_counted_through_long_runs_of_facts():
    theory = ml.parse("".join(f"n({i}).\n" for i in range(2500)) + "p if q.\nn(0).")
    assert [clause.source.line for clause in theory.clauses] == [*range(1, 2503)]
