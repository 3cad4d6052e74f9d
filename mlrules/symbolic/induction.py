"""`Induction`: rules from examples and background knowledge. See prolog/induction.pl."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic
from typing import Any, Self

from mlrules.engine.engine import Engine, case_text
from mlrules.engine.session import Session, check_timeout
from mlrules.engine.wire import Raw, encode_rows, named
from mlrules.language.errors import Error, InputError, LimitError
from mlrules.language.statements import (
    Clause,
    Declaration,
    Example,
    Facts,
    Import,
    Statement,
    expand,
)
from mlrules.language.terms import Term, Value, Var, indicator
from mlrules.language.theory import Theory
from mlrules.learner import Learner, labels_for
from mlrules.symbolic.examples import examples_from, predicate_of, require_ground
from mlrules.symbolic.support import alone

Predicate = tuple[str, int]

_FOREVER = 1e6  # seconds
_LEAST_SECONDS = 0.25  # for the worker to answer, even if loading took all the time


@dataclass(frozen=True)
class InductionReport:
    """What the learned rules give on the examples, when the engine runs them.

    `kind` is "examples", "guesses" (positives only) or "classes", where an example is a true
    positive if it gets its class. `size` counts literals, with heads. `unchecked` examples were
    left for want of time, and are in no other count. `remarks` are troubles and reasons, in words.
    Nor is an undecided example, on which the rules need an empty cell, raise an error or loop.
    """

    target: str
    kind: str
    rules: int
    size: int
    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    unchecked: int
    remarks: list[str]
    undecided_positives: int = 0
    undecided_negatives: int = 0

    @property
    def is_exact(self) -> bool:
        undecided = self.undecided_positives + self.undecided_negatives
        return self.rules > 0 and not (
            self.false_negatives or self.false_positives or self.unchecked or undecided
        )

    def __str__(self) -> str:
        from mlrules.render.induction import report_text

        return report_text(self)


class Induction(Learner):
    """Learns rules for a predicate from its examples, in terms of the predicates of `theory`.

    `use` lists those that a rule may call, as "name/arity". `recursion`, `negation` and
    `thresholds` are True, False, or None to leave it to the learner. A rule has at most `longest`
    conditions, and no new variable of a type in `single`. `timeout` is for the whole of `fit`.
    """

    rules_: Theory
    theory_: Theory
    modes_: Theory
    report_: InductionReport

    def __init__(
        self,
        theory: Theory,
        *,
        use: Sequence[str] | None = None,
        recursion: bool | None = None,
        negation: bool | None = None,
        thresholds: bool | None = None,
        longest: int = 12,
        single: Sequence[str] = (),
        timeout: float | None = 60,
        random_state: int = 0,
        trusted: bool = False,
    ) -> None:
        self.theory = theory
        self.use = use
        self.recursion = recursion
        self.negation = negation
        self.thresholds = thresholds
        self.longest = longest
        self.single = single
        self.timeout = timeout
        self.random_state = random_state
        self.trusted = trusted

    def fit(self, X: Any = None, y: Any = None) -> Self:
        from mlrules.render.induction import remarks, ticking

        check_timeout(self.timeout)
        end = monotonic() + min(self.timeout or _FOREVER, _FOREVER)
        theory, examples, has_classes = _labelled(self.theory, X, y)
        examples = examples or self._listed(theory)
        target = _target(examples)
        options = [*self._options(theory), Term("classes", has_classes)]
        background, set_aside = _without(theory, target)
        groups = _groups(examples, background)
        limit = max(self.timeout or _FOREVER, 10)
        search = _Search(target[0], groups, options, end)
        result = None
        with ticking(self.timeout):
            while result is None:
                start = monotonic()
                with Session(background, limit, trusted=self.trusted) as session:
                    known = [each.args for each in session.predicates()[0]]
                    result = search.run(session, loading=monotonic() - start)
        kind, found, size, support, modes, counts, findings = result.args
        rules = [Clause(*named([*each.args[:2]], each.args[2])) for each in found]
        first = [Declaration("first", Term("/", *target))] if kind == "classes" and rules else []
        learned = alone(rules, support, theory, session.places)
        self.rules_ = Theory([*first, *_with_constants(learned, background)])
        empty = [] if rules else [Declaration("operational", Term("/", *target))]
        self.theory_ = background + Theory([*first, *rules, *empty])
        self.modes_ = Theory(Declaration("mode", _written(mode)) for mode in modes)
        right, missed, wrong, spared, undecided = counts.args
        positives, negatives, unknown = undecided.args if undecided else (0, 0, 0)
        faults = positives + negatives - unknown
        findings += [Term("unknown", unknown)] * bool(unknown)
        findings += [Term("faults", faults)] * bool(faults) + ["set_aside"] * set_aside
        findings += [Term("stuck", predicate) for predicate in search.stuck]
        self.report_ = InductionReport(
            "{}/{}".format(*target),
            kind,
            len(rules),
            size,
            true_positives=right,
            false_negatives=missed - positives,
            false_positives=wrong,
            true_negatives=spared - negatives,
            undecided_positives=positives,
            undecided_negatives=negatives,
            unchecked=len(examples) - (right + missed + wrong + spared),
            remarks=remarks(findings, known, bool(rules)),
        )
        return self

    def predict(self, X: Any) -> list[Any]:
        """For each goal, whether the rules prove it; or its class, if it lacks that argument.

        It is None where the rules need an empty cell, raise an error or run for too long.
        """
        theory, examples = examples_from(self.theory_, X)
        name, arity = _predicate(self.report_.target)
        questions = {(name, arity): "holds"}
        if self.report_.kind == "classes":
            questions[name, arity - 1] = "value"
        places: dict[tuple[str, str | None], list[int]] = {}
        for place, example in enumerate(examples):
            if (question := questions.get(indicator(example.goal))) is None:
                raise InputError(f"{example.goal} is not a goal of {self.report_.target}")
            places.setdefault((question, example.case), []).append(place)
        cases = dict.fromkeys(theory.cases)
        groups = [
            Term(question, Raw(case_text(case, cases)), _rows(examples[i] for i in own))
            for (question, case), own in places.items()
        ]
        limit = self.timeout and max(self.timeout, 60)
        with Session(theory, limit, trusted=self.trusted) as session:
            results = session.service("verification", Term("predictions", name, groups))
        predictions: list[Any] = [None] * len(examples)
        for own, answers in zip(places.values(), results, strict=True):
            for place, answer in zip(own, answers, strict=True):
                is_value = isinstance(answer, list)
                predictions[place] = next(iter(answer), None) if is_value else bool(answer)
        return predictions

    def score(self, X: Any = None, y: Any = None) -> float:
        _, examples = examples_from(self.theory_, X)
        labels = [example.positive for example in examples] if y is None else y
        return super().score(X if isinstance(X, Theory) else examples, labels)

    def _listed(self, theory: Theory) -> list[Example]:
        """With no examples, the facts or the imported rows of the only target are the positives."""
        if len(theory.targets) != 1:
            return []
        [(name, arity)] = theory.targets
        if not (arity and any(_defines(s, (name, arity)) for s in theory.statements)):
            return []
        goal = Term(name, *(Var(f"V{i}") for i in range(arity)))
        with Engine(theory, self.timeout, trusted=self.trusted) as engine:
            return [Example(Term(name, *answer.values())) for answer in engine.ask(goal)]

    def _options(self, theory: Theory) -> Iterator[Term]:
        for name in ("recursion", "negation", "thresholds"):
            if (value := getattr(self, name)) not in (True, False, None):
                raise InputError(f"{name} must be True, False or None, not {value!r}")
            yield Term(name, "auto" if value is None else bool(value))
        if not (isinstance(self.longest, int) and self.longest > 0):
            raise InputError(f"longest must be a number of conditions, not {self.longest!r}")
        if not isinstance(self.random_state, int):
            raise InputError(f"random_state must be a whole number, not {self.random_state!r}")
        yield Term("longest", self.longest)
        yield Term("seed", self.random_state)
        yield Term("single", _names("single", self.single))
        if self.use is None:
            yield Term("use", "all")
        else:
            yield Term("use", [Term("/", *_predicate(each)) for each in _names("use", self.use)])
        yield Term("modes", [_mode(d) for _, d in theory.declarations() if d.kind == "mode"])


@dataclass
class _Search:
    """A request to the worker, and what is kept if that has to be stopped."""

    name: str
    groups: list[Term]
    options: list[Term]
    end: float
    stuck: list[Value] = field(default_factory=list)
    latest: Term | None = None

    def run(self, session: Session, loading: float) -> Term | None:
        """The result, or the last one sent if the worker is stopped at the `end`.

        None asks for a new session: a predicate was stuck, and there is time for `loading` again.
        """

        def note(given: list[Value], _: bool) -> list[list[Value]]:
            [self.latest] = given
            return [[]]

        def give_up(given: list[Value], _: bool) -> list[list[Value]]:
            self.stuck += given
            session.abort()
            raise Error("a background predicate is stuck")

        session.functions.update(induced=note, stuck=give_up)
        seconds = max(self.end - monotonic(), _LEAST_SECONDS)
        stuck = [*self.stuck]
        options = [*self.options, Term("seconds", 0.9 * seconds), Term("stuck", stuck)]
        request = Term("induce", self.name, self.groups, options)
        try:
            result: Term = session.service("induction", request, seconds + _LEAST_SECONDS)
        except LimitError:
            return self._stopped("out_of_time" if monotonic() >= self.end else "out_of_memory")
        except Error:
            if self.stuck == stuck:
                raise
            has_time = monotonic() + loading + _LEAST_SECONDS < self.end
            return None if has_time else self._stopped("out_of_time")
        return result

    def _stopped(self, reason: str) -> Term:
        nothing = Term("result", "examples", [], 0, [], [], Term("counts", 0, 0, 0, 0, 0), [])
        result = self.latest or nothing
        result.args[-1].append(reason)
        return result


def _labelled(theory: Theory, X: Any, y: Any) -> tuple[Theory, list[Example], bool]:
    """Labels that are not booleans are classes, which become the goals' last argument."""
    theory, examples = examples_from(theory, X)
    if y is None:
        return theory, examples, False
    pairs = list(zip(examples, labels_for(len(examples), y), strict=True))
    if all(label in (True, False) for _, label in pairs):
        return theory, [Example(e.goal, bool(label), e.case) for e, label in pairs], False
    if {str(label).lower() for _, label in pairs} == {"true", "false"}:
        raise InputError("the labels are the words true and false", "give True and False instead")
    for example, label in pairs:
        if not isinstance(example.goal, Term) or label is None or label != label:
            raise InputError(f"{example} cannot have the class {label!r}")
    goals = [Example(Term(e.goal.name, *e.goal.args, label), True, e.case) for e, label in pairs]
    return theory, goals, True


def _target(examples: list[Example]) -> Predicate:
    if not any(example.positive for example in examples):
        hint = "state some with @positive, or give goals and their labels to fit"
        raise InputError("there is no positive example to learn from", hint)
    target = predicate_of(examples)
    if not target[1]:
        hint = "name what each is about, as in cup(obj1)"
        raise InputError(f"the examples of {target[0]} have no arguments", hint)
    return target


def _groups(examples: list[Example], theory: Theory) -> list[Term]:
    cases = dict.fromkeys(theory.cases)
    only = next(iter(cases)) if len(cases) == 1 else None
    sides: dict[str | None, tuple[list[Example], list[Example]]] = {}
    for example in examples:
        case = example.case or only
        (sides.get(case) or sides.setdefault(case, ([], [])))[not example.positive].append(example)
    return [Term("group", Raw(case_text(c, cases)), *map(_rows, two)) for c, two in sides.items()]


def _rows(examples: Iterable[Example]) -> Raw:
    rows = [example.goal.args for example in examples]
    text = encode_rows(rows)
    if re.search(r"[\[(,](?:V\d+|_)[]),]", text):
        require_ground([list(row) for row in rows])
    return text


def _defines(statement: Statement, target: Predicate) -> bool:
    match statement:
        case Facts(text):
            return f"{target[0]}(" in text and target in statement.indicators()
        case Import():
            return (statement.name, len(statement.columns)) == target
    return isinstance(statement, Clause) and indicator(statement.head) == target


def _without(theory: Theory, target: Predicate) -> tuple[Theory, bool]:
    """The theory less its own definition of `target`, and whether that had rules."""
    kept: list[Statement] = []
    had_rules = False
    for statement in theory.statements:
        if not _defines(statement, target):
            kept.append(statement)
        elif isinstance(statement, Facts):
            kept += (fact for fact in statement if indicator(fact.head) != target)
        elif isinstance(statement, Clause):
            had_rules |= statement.body != "true"
    return Theory(kept), had_rules


def _with_constants(learned: Theory, theory: Theory) -> list[Statement]:
    """A lone fact of numbers or lists, as `empty([])` or `zero(0)`, is a definition, not data."""
    kept: list[Statement] = []
    constants: list[Statement] = []
    for statement in learned.statements:
        match statement:
            case Declaration("operational", term) if fact := _constant(theory, term.args):
                constants.append(fact)
            case _:
                kept.append(statement)
    return kept + [fact for fact in constants if fact not in kept]


def _constant(theory: Theory, predicate: Predicate) -> Clause | None:
    stated = expand(s for s in theory.statements if _defines(s, predicate))
    match [*islice((s for s in stated if _defines(s, predicate)), 2)]:
        case [Clause(Term(_, values), "true") as fact] if not theory.cases:
            return fact if all(isinstance(v, int | float | list) for v in values) else None
    return None


def _names(setting: str, given: Any) -> list[str]:
    names = [*given] if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"{setting} must be a list of names, not {given!r:.80}")
    return names


def _predicate(text: str) -> Predicate:
    name, _, arity = text.rpartition("/")
    if not (name and arity.isdecimal()):
        raise InputError(f"{text!r} is not a predicate", 'write its name and arity, as "parent/2"')
    return name, int(arity)


def _mode(declaration: Declaration) -> Value:
    """The language reads `?type` as a variable, which here is the mark for no direction."""
    mode = declaration.term
    marks = []
    for argument in mode.args if isinstance(mode, Term) else ():
        match argument:
            case Var(name):
                marks.append(Term("?", "any" if name == "_" else name))
            case Term("+" | "-" | "#" | "?", (str(),)):
                marks.append(argument)
            case _:
                hint = "write +type for an input, -type for an output, ?type or #type"
                raise InputError(f"@mode {mode} cannot have {argument}", hint, declaration.source)
    return Term(mode.name, *marks) if marks else mode


def _written(mode: Term) -> Term:
    def mark(term: Term) -> Value:
        return Var(term.args[0]) if term.name == "?" and term.args[0].isidentifier() else term

    return Term(mode.name, *map(mark, mode.args))
