"""`VersionSpace`: candidate elimination. The learning itself is in prolog/version_space.pl."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from mlrules.engine.session import Session
from mlrules.engine.wire import named
from mlrules.language.errors import Error, InputError, suggest
from mlrules.language.statements import Case, Clause, Declaration, Example, expand
from mlrules.language.terms import Term, Value, conjuncts, indicator, is_term, subterms, variables
from mlrules.language.theory import Theory
from mlrules.learner import Learner, labels_for
from mlrules.symbolic.consequences import Predicate, derived_facts, derived_predicates
from mlrules.symbolic.examples import examples_from


class _Undecided(str):
    """The word "undecided", which an `if` does not take for a yes."""

    def __bool__(self) -> bool:
        return False


_VERDICTS: dict[str, bool | str] = {
    "true": True,
    "false": False,
    "undecided": _Undecided("undecided"),
}


class _Attributes:
    """Instances are rows of the theory's `@input` columns, kept as `target(value, ...)`."""

    def __init__(self, theory: Theory, timeout: float | None) -> None:
        self.theory = theory
        self.timeout = timeout
        targets = list(theory.targets) or [("concept", 1)]
        if len(targets) > 1 or targets[0][1] != 1:
            raise InputError("there must be one target, of one argument", "write @target name/1.")
        self.target = targets[0][0]
        self.domains = {c.args[0]: _domain(*c.args) for c in theory.declared("input")}
        self.domains.pop(self.target, None)
        self.booleans = {c.args[0] for c in theory.declared("input") if c.args[1] == "boolean"}

    def examples(self, X: Any, y: Any = None) -> list[Example]:
        if hasattr(X, "to_dicts") or hasattr(X, "to_dict"):
            X = X.to_dicts() if hasattr(X, "to_dicts") else X.to_dict("records")
        if isinstance(X, str) or not isinstance(X, Iterable):
            raise InputError("X must be rows", "give a list of dicts or of lists, or a frame")
        rows = [X] if isinstance(X, Mapping) else list(X)
        labels = [True] * len(rows) if y is None else labels_for(len(rows), y)
        if not all(label in (True, False) for label in labels):
            raise InputError("a label in y must be True or False")
        return [
            Example(Term(self.target, *self._values(row, n)), bool(labels[n]))
            for n, row in enumerate(rows)
        ]

    def _values(self, row: Any, n: int) -> Iterable[Value]:
        if isinstance(row, Mapping):
            cells: list[Any] = [row.get(name) for name in self.domains]
        else:
            cells = list(row) if isinstance(row, Iterable) and not isinstance(row, str) else []
        if len(cells) != len(self.domains):
            raise InputError(f"X[{n}] must have a value for each of {', '.join(self.domains)}")
        for (name, domain), cell in zip(self.domains.items(), cells, strict=True):
            cell = cell.tolist() if hasattr(cell, "tolist") else cell
            cell = str(cell).lower() if isinstance(cell, bool) else cell
            if not isinstance(cell, str | int | float | Term) or cell not in domain:
                words = list(map(str, domain))
                found = "no value" if cell is None else f"{cell!r:.80}"
                hint = suggest(str(cell), words) or f"use one of {', '.join(words)}"
                raise InputError(f"X[{n}] has {found} for {name}", hint)
            yield domain[domain.index(cell)]

    def bias(self, examples: list[Example]) -> Term:
        links = [Term("-", *link.args) for link in self._links()]
        return Term("attributes", self.target, [Term("-", *d) for d in self.domains.items()], links)

    def _links(self) -> list[Term]:
        """The answers of `isa/2`. Each must be about a column's value or about a class."""
        links = [fact for fact in _facts(self.theory) if is_term(fact, "isa", 2)]
        if ("isa", 2) in derived_predicates(self.theory, (self.target, 1)):
            links = derived_facts(self.theory, [("isa", 2)], [None], self.timeout)[None]
        values = [value for domain in self.domains.values() for value in domain]
        known = dict.fromkeys(map(str, [*values, *(link.args[1] for link in links)]))
        for link in links:
            if (member := str(link.args[0])) not in known:
                hint = suggest(member, known) or "add it to a column, or remove the fact"
                raise InputError(f"in {link}, {member} is neither a value nor a class", hint)
        return links

    def row(self, values: Iterable[Value]) -> dict[str, Any]:
        cells = zip(self.domains, values, strict=True)
        return {name: cell == "true" if name in self.booleans else cell for name, cell in cells}

    def described(self, example: Example) -> Value:
        return list(example.goal.args)

    def shown(self, example: Example) -> Any:
        return self.row(example.goal.args)

    def declarations(self, examples: list[Example], rules: list[Clause]) -> list[Declaration]:
        columns = [c for c in self.theory.declared("input") if c.args[0] in self.domains]
        target = Declaration("target", Term("/", self.target, 1))
        return [target, *(Declaration("input", column) for column in columns)]


class _Clauses:
    """Instances are goals, each with the facts of its case."""

    def __init__(self, theory: Theory, timeout: float | None) -> None:
        self.theory = theory
        self.timeout = timeout
        self.derived: dict[Predicate, dict[str | None, list[Value]]] = {}
        self.shared = _facts(theory)
        self.cases: dict[str, list[Value]] = {}
        for case in theory.statements:
            if isinstance(case, Case):
                self.cases.setdefault(case.name, []).extend(_facts(case))

    def examples(self, X: Any, y: Any = None) -> list[Example]:
        theory, examples = examples_from(self.theory, X, y)
        if theory is not self.theory:
            raise InputError("X must be goals or examples", "put further cases in the theory")
        for example in examples:
            if variables(example.goal):
                raise InputError(f"the example {example} has a variable", "give it a value")
        return examples

    def bias(self, examples: list[Example]) -> Term:
        target = self._target(examples)
        return Term("clauses", Term("/", *target), self._besides(target, self.shared))

    def _target(self, examples: list[Example]) -> tuple[str, int]:
        found = list({indicator(e.goal): None for e in examples} or self.theory.targets)
        if len(found) != 1:
            names = ", ".join(f"{name}/{arity}" for name, arity in found) or "none"
            raise InputError(f"a version space needs examples of one predicate, and has {names}")
        return found[0]

    @staticmethod
    def _besides(target: tuple[str, int], facts: list[Value]) -> list[Value]:
        return [fact for fact in facts if indicator(fact) != target]

    def described(self, example: Example) -> Value:
        case = example.case or (next(iter(self.cases)) if len(self.cases) == 1 else None)
        if case and case not in self.cases:
            raise InputError(f"there is no case {case}", suggest(str(case), self.cases))
        facts = self.cases[case] if case else []
        target = indicator(example.goal)
        if target not in self.derived:
            predicates = derived_predicates(self.theory, target)
            cases = [None, *self.cases]
            self.derived[target] = derived_facts(self.theory, predicates, cases, self.timeout)
        derived = [fact for fact in self.derived[target][case] if fact not in facts]
        return Term("-", example.goal, self._besides(target, facts) + derived)

    def shown(self, example: Example) -> Any:
        return example

    def declarations(self, examples: list[Example], rules: list[Clause]) -> list[Declaration]:
        tested = {indicator(goal) for rule in rules for goal in _goals(rule)}
        return [
            Declaration("target", Term("/", *self._target(examples))),
            *(Declaration("operational", Term("/", *each)) for each in sorted(tested)),
        ]


class VersionSpace(Learner):
    """Keeps every conjunctive rule that agrees with the examples, between two boundaries.

    If `theory` has `@input` columns, examples are rows, and its `isa/2` facts group their values.
    Otherwise they are goals, with the facts of their cases. `timeout` is for each call, in seconds.
    """

    examples_: list[Example]
    specific_: list[Clause]
    size_: int | None
    conflict_: list[int]
    rules_: Theory
    theory_: Theory

    def __init__(self, theory: Theory, timeout: float | None = 60) -> None:
        self.theory = theory
        self.timeout = timeout

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Learn from `X`, or else from the theory's examples. Rows without `y` are positive."""
        language = self._language()
        if X is None and isinstance(language, _Attributes):
            X = []
        return self._learn(language.examples(X, y))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Learn from more examples. After an error, the learner is as it was."""
        labels = [y] if isinstance(y, bool) else y
        return self._learn(vars(self).get("examples_", []) + self._language().examples(X, labels))

    @property
    def general_(self) -> list[Clause]:
        """The general boundary. It can be exponentially large, so it is made on demand."""
        return _rules(self._consider(self.examples_, "general"))

    def predict(self, X: Any) -> list[bool | str]:
        """True or False where all hypotheses agree, and otherwise "undecided"."""
        return [_VERDICTS[verdict] for verdict in self._about("classify", X)[1]]

    def score(self, X: Any = None, y: Any = None) -> float:
        """The share of examples that are decided, and rightly."""
        self._require_hypotheses()
        return super().score(X, [example.positive for example in self._language().examples(X, y)])

    def propose(self, candidates: Any = None) -> Any:
        """The instance, of `candidates` or of all, that best splits the hypotheses that are left.

        It is a dict for a row, or an `Example` for a goal, or None if none is undecided.
        """
        language = self._language()
        if candidates is not None:
            examples, choice = self._about("choose", candidates)
            return language.shown(examples[choice[0]]) if choice else None
        if not isinstance(language, _Attributes):
            raise InputError("only rows can be invented", "give the goals to choose from")
        self._require_hypotheses()
        for positions in self._consider(self.examples_, "invent"):
            columns = zip(language.domains.values(), positions, strict=True)
            return language.row(values[position] for values, position in columns)
        return None

    def experiment(
        self,
        oracle: Callable[[Any], bool | None] | None = None,
        candidates: Any = None,
        max_questions: int | None = None,
    ) -> list[tuple[Any, bool]]:
        """Ask `oracle`, or else the user, about each proposal, until it answers None or nothing is
        undecided. Returns the questions with their answers.
        """
        if not (max_questions is None or (type(max_questions) is int and max_questions >= 0)):
            raise InputError(f"max_questions must be a whole number, not {max_questions!r}")
        if not (oracle is None or callable(oracle)):
            raise InputError("oracle must be a function from an instance to True or False")
        if not self._results():
            self.fit()
        if candidates is not None:
            language = self._language()
            candidates = [language.shown(example) for example in language.examples(candidates)]
        asked: list[tuple[Any, bool]] = []
        while len(asked) != max_questions and (instance := self.propose(candidates)) is not None:
            if (answer := (oracle or _ask_user)(instance)) is None:
                break
            if answer not in (True, False):
                raise InputError(f"the oracle must answer True, False or None, not {answer!r:.80}")
            self.partial_fit([instance], [answer])
            asked.append((instance, bool(answer)))
        return asked

    def describe(self) -> str:
        """Both boundaries, or the examples that made the space collapse."""
        if self.conflict_:
            culprits = ((n, self.examples_[n]) for n in self.conflict_)
            lines = (f"  {n}: {'positive' if e.positive else 'negative'} {e}" for n, e in culprits)
            return "\n".join(["no hypothesis fits these examples together:", *lines])
        parts = {"Most specific:": self.specific_, "Most general:": self.general_}
        return "\n".join(
            "\n  ".join([title, *(map(str, rules) if rules else ["(no rule)"])])
            for title, rules in parts.items()
        )

    def _language(self) -> _Attributes | _Clauses:
        if not isinstance(self.theory, Theory):
            kind = type(self.theory).__name__
            raise InputError(f"expected a Theory, not {kind}", "use mlrules.load")
        return (_Attributes if self.theory.declared("input") else _Clauses)(
            self.theory, self.timeout
        )

    def _consider(self, examples: list[Example], question: Value, *others: Example) -> Any:
        language = self._language()
        labelled = [Term("-", e.positive, language.described(e)) for e in examples]
        closure = Term("consider", language.bias([*examples, *others]), labelled, question)
        with Session(Theory(), self.timeout) as session:
            return session.service("version_space", closure)

    def _about(self, verb: str, X: Any) -> tuple[list[Example], Any]:
        self._require_hypotheses()
        language = self._language()
        examples = language.examples(X)
        question = Term(verb, [language.described(example) for example in examples])
        return examples, self._consider(self.examples_, question, *examples)

    def _require_hypotheses(self) -> None:
        if self.conflict_:
            raise Error(self.describe(), "correct one of them, or describe them more fully")

    def _learn(self, examples: list[Example]) -> Self:
        summary = self._consider(examples, "summary")
        collapsed = summary.name == "collapsed"
        specific, agreed, kinds, size = ([], [], [], 0) if collapsed else summary.args
        rules = _rules(agreed)
        used = {term for rule in rules for term in subterms(rule.body) if isinstance(term, str)}
        learned = [*rules, *(Clause(fact) for fact in kinds if fact.args[1] in used)]
        declarations = self._language().declarations(examples, rules)
        if not rules:
            declarations.append(Declaration("directive", Term("dynamic", declarations[0].term)))
        known = {(each.kind, repr(each.term)) for _, each in self.theory.declarations()}
        new = [each for each in declarations if (each.kind, repr(each.term)) not in known]
        self.examples_ = examples
        self.specific_ = _rules(specific)
        self.size_ = None if size == [] else size
        self.conflict_ = summary.args[0] if collapsed else []
        self.rules_ = Theory([*declarations, *learned])
        self.theory_ = self.theory + Theory([*new, *learned])
        return self


def _domain(name: str, kind: Value) -> list[Value]:
    if is_term(kind, "one_of", 1):
        return list(dict.fromkeys(kind.args[0]))
    if kind == "boolean":
        return ["true", "false"]
    raise InputError(f"the values of {name} are not listed", "declare it as one_of([...])")


def _facts(holder: Theory | Case) -> list[Value]:
    clauses = (s for s in expand(holder.statements) if isinstance(s, Clause))
    return [c.head for c in clauses if c.body == "true" and not variables(c.head)]


def _goals(rule: Clause) -> list[Value]:
    return [] if rule.body == "true" else conjuncts(rule.body)


def _rules(rules: list[Term]) -> list[Clause]:
    return [Clause(*named(list(rule.args[:2]), rule.args[2])) for rule in rules]


def _ask_user(instance: Any) -> bool | None:
    if isinstance(instance, dict):
        instance = ", ".join(f"{name} = {value}" for name, value in instance.items())
    answers = {"y": True, "yes": True, "是": True, "n": False, "no": False, "否": False, "q": None}
    try:
        while (word := input(f"{instance}? [y/n/q] ").strip().lower()) not in answers:
            pass
    except EOFError:
        return None
    return answers[word]
