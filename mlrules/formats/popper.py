"""Popper's tasks: a folder of bk.pl, exs.pl and bias.pl."""

import re
from pathlib import Path
from typing import Any

from mlrules.formats.asp import Atom, Rule, consequences, read_rules
from mlrules.formats.examples import labelled_examples
from mlrules.formats.programs import read_program, read_source
from mlrules.formats.task import Ignored, Predicate, Task, background_of, target_of
from mlrules.language.errors import Error, suggest
from mlrules.language.statements import Declaration
from mlrules.language.terms import Term, Var
from mlrules.language.theory import Theory

_HONOURED = {
    "head_pred": "head_pred(f,1)",
    "body_pred": "body_pred(has_car,2)",
    "type": "type(has_car,(train,car))",
    "direction": "direction(has_car,(in,out))",
    "max_body": "max_body(6)",
    "enable_recursion": "enable_recursion",
}
_NOT_HONOURED = {
    "max_vars": "the variables of a rule are not limited",
    "max_clauses": "the number of rules follows from the examples",
    "max_rules": "the number of rules follows from the examples",
    "max_literals": "the size of a theory follows from the examples",
    "enable_pi": "no predicates are invented",
    "enable_negation": "a task's rules have no negation",
    "allow_singletons": "a variable may always occur once",
    "non_datalog": "the directions alone say which variables must be bound",
    "functional": "a theory may give several outputs",
}
_SOLVER_PREDICATES = {
    *("clause", "head_literal", "body_literal", "head_var", "body_var", "clause_var"),
    *("var_type", "var", "vars", "var_member", "var_pos", "body_size", "recursive"),
}
_ONE_VARIABLE = re.compile(
    r":-(?:clause\(\w+\),)?#count\{(?P<v>\w+):(?:clause_var\(\w+,(?P=v)\),)?"
    r"var_type\(\w+,(?P=v),(?P<type>[a-z]\w*)\)\}(?:!=|>)1(?:,clause\(\w+\))?"
)
_MARKS = {"in": "+", "out": "-"}


def read_popper(folder: Path, trusted: bool) -> Task:
    """Without a bias.pl, the learner infers the bias."""
    background, ignored = background_of(read_program(folder / "bk.pl"))
    examples = labelled_examples(read_program(folder / "exs.pl"), background, trusted)
    if not (path := folder / "bias.pl").exists():
        target_of(examples, (), folder / "exs.pl")
        return Task(background, examples, {}, ignored)
    bias = _Bias(list(read_rules(read_source(path), str(path))))
    heads, bodies = bias.predicates("head_pred"), bias.predicates("body_pred")
    target = target_of(examples, heads, folder / "exs.pl")
    for other in heads.keys() - {target}:
        bias.ignore(heads[other], "it has no examples")
    is_recursive = ("enable_recursion",) in bias.atoms
    if target in bodies and not is_recursive:
        bias.ignore(bodies[target], "recursion needs enable_recursion")
    bodies.pop(target, None)
    modes = [bias.mode(target, heads.get(target), "+")] if target[1] else []
    modes += [bias.mode(predicate, rule, "?") for predicate, rule in bodies.items()]
    settings: dict[str, Any] = {
        "use": [f"{name}/{arity}" for name, arity in bodies] or None,
        "recursion": is_recursive,
        "negation": False,
        "thresholds": False,
        "single": tuple(bias.single),
    }
    if limits := [atom[1] for atom in bias.atoms if atom[0] == "max_body"]:
        settings["longest"] = min(limits)
    ignored += sorted(bias.ignored, key=lambda each: each.source or ())
    return Task(Theory([*modes, *background.statements]), examples, settings, ignored)


class _Bias:
    def __init__(self, rules: list[Rule]) -> None:
        self.ignored: list[Ignored] = []
        self.single: list[str] = []
        rules = [rule._replace(body=None) if _needs_solver(rule) else rule for rule in rules]
        self.atoms, stuck = consequences(rules)
        self.tuples: dict[tuple[str, str], list[tuple[Atom, Rule]]] = {}
        for atom, rule in self.atoms.items():
            _check(atom, rule)
            if atom[0] in ("type", "direction"):
                self.tuples.setdefault(atom[:2], []).append((_members(atom[2]), rule))
        for rule in stuck:
            self.ignore(rule, "only rules over the bias's own facts are run")
        used = {word for rule in rules for word in re.findall(r"\w+", rule.text.partition(":-")[2])}
        for rule in rules:
            if not rule.heads:
                self.constraint(rule)
            elif (name := rule.heads[0][0]) in _NOT_HONOURED:
                self.ignore(rule, _NOT_HONOURED[name])
            elif not (name in _HONOURED or name in used or rule in stuck):
                self.ignore(rule, suggest(name, _HONOURED) or f"nothing uses {name}")

    def ignore(self, rule: Rule, reason: str) -> None:
        self.ignored.append(Ignored(rule.source, rule.text, reason))

    def constraint(self, rule: Rule) -> None:
        if found := _ONE_VARIABLE.fullmatch(rule.text.replace(" ", "")):
            self.single.append(found["type"])
        elif not rule.text.startswith(("#show", "#defined")):
            self.ignore(rule, "there is no answer set solver, so rules may break it")

    def predicates(self, kind: str) -> dict[Predicate, Rule]:
        return {atom[1:]: rule for atom, rule in self.atoms.items() if atom[0] == kind}

    def described(self, kind: str, predicate: Predicate) -> Atom | None:
        """The types or the directions of a predicate."""
        name, arity = predicate
        stated = self.tuples.get((kind, name), [])
        fitting = [(members, rule) for members, rule in stated if len(members) == arity]
        if stated and not fitting:
            message = f"{name}/{arity} is given {len(stated[0][0])} {kind}s"
            raise Error(message, "give one for each argument", stated[0][1].source)
        for _, rule in fitting[1:]:
            self.ignore(rule, f"{name}/{arity} has its {kind}s already")
        return fitting[0][0] if fitting else None

    def mode(self, predicate: Predicate, rule: Rule | None, usual: str) -> Declaration:
        name, arity = predicate
        types = self.described("type", predicate) or ("any",) * arity
        directions = self.described("direction", predicate) or (None,) * arity
        marks = (_MARKS.get(direction or "", usual) for direction in directions)
        places = [_place(mark, str(kind)) for mark, kind in zip(marks, types, strict=True)]
        return Declaration("mode", Term(name, *places) if places else name, rule and rule.source)


def _place(mark: str, kind: str) -> Term | Var:
    """As the rule language reads it, to which `?kind` is a variable."""
    return Var(kind) if mark == "?" else Term(mark, kind)


def _needs_solver(rule: Rule) -> bool:
    return any(literal.atom[0] in _SOLVER_PREDICATES for literal in rule.body or ())


def _members(term: Any) -> Atom:
    """`(train)` is taken for `(train,)`."""
    return term[1:] if isinstance(term, tuple) and term[0] == "" else (term,)


def _check(atom: Atom, rule: Rule) -> None:
    match atom:
        case ("head_pred" | "body_pred", str(), int(arity)) if arity < 1024:
            return
        case ("type", str(), _) | ("enable_recursion",):
            return
        case ("direction", str(), marks) if all(mark in _MARKS for mark in _members(marks)):
            return
        case ("max_body", int(most)) if most > 0:
            return
    if atom[0] in _HONOURED:
        raise Error(f"cannot use {rule.text}", f"write it as {_HONOURED[atom[0]]}.", rule.source)
