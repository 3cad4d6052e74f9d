"""Aleph's tasks: a .b file with the .f and .n beside it, or one file with sections."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mlrules.formats.examples import aleph_examples, bare_examples
from mlrules.formats.programs import read_program
from mlrules.formats.task import Ignored, Predicate, Task, background_of, target_of
from mlrules.language.declarations import is_goal, is_indicator
from mlrules.language.errors import Error
from mlrules.language.statements import Clause, Declaration, Statement
from mlrules.language.terms import Term, Value, indicator, is_term
from mlrules.language.theory import Theory

_OPERATORS = ":- op(500, fy, #), op(900, xfy, because). "
_SECTIONS = {"begin_in_pos": "pos", "begin_in_neg": "neg", "begin_bg": "bg"}
_SECTIONS |= dict.fromkeys(("end_in_pos", "end_in_neg", "end_bg", "aleph", "aleph_read_all"), "bg")
_SAMPLES = {
    "mode": "mode(*, has_car(+train, -car))",
    "modeh": "modeh(1, eastbound(+train))",
    "modeb": "modeb(*, has_car(+train, -car))",
    "determination": "determination(eastbound/1, has_car/2)",
    "set": "set(clauselength, 5)",
    "aleph_set": "aleph_set(clauselength, 5)",
}
_COMMANDS = {
    *("abducible", "commutative", "symmetric", "lazy_evaluate", "model", "positive_only"),
    *("noset", "use_rendering", "arithmetic_function", "read_all", "induce", "set_lazy_recall"),
}
_HOOKS = {
    *(("false", 0), ("aleph_false", 0), ("prune", 1), ("refine", 2), ("cost", 3)),
    *(("aleph_portray", 1), ("text", 2)),
}
_REASONS = {
    **dict.fromkeys(
        ("noise", "minacc", "minpos", "minscore", "evalfn"),
        "rules are chosen by the shortest description",
    ),
    **dict.fromkeys(("nodes", "i", "search", "openlist"), "the search sets its own limits"),
    **dict.fromkeys(("test_pos", "test_neg"), "name held-out examples with --test"),
}


def read_aleph(path: Path) -> Task:
    bias = _Bias()
    for statement in _compiled(read_program(path, _OPERATORS)):
        bias.take(statement)
    examples = bare_examples(bias.parts["pos"], True) + bare_examples(bias.parts["neg"], False)
    examples = examples or aleph_examples(path)
    heads = {indicator(mode.term) for mode in bias.heads}
    target = target_of(examples, heads, path.with_suffix(".f"))
    modes = bias.modes(target)
    background, ignored = background_of(bias.parts["bg"])
    ignored += sorted(bias.ignored, key=lambda each: each.source or ())
    return Task(Theory([*modes, *background.statements]), examples, bias.settings, ignored)


def _compiled(statements: Iterable[Statement]) -> Iterator[Statement]:
    """`statements` without the branches of `:- if` that SWI-Prolog would skip."""
    branches: list[list[bool]] = []  # of each open `if`, whether each condition so far holds
    for statement in statements:
        match statement:
            case Declaration("directive", Term("if", (condition,))):
                branches.append([_holds(condition, statement)])
            case Declaration("directive", Term("elif", (condition,))) if branches:
                branches[-1].append(_holds(condition, statement))
            case Declaration("directive", "else") if branches:
                branches[-1].append(True)
            case Declaration("directive", "endif") if branches:
                branches.pop()
            case _ if all(tests[-1] and not any(tests[:-1]) for tests in branches):
                yield statement


def _holds(condition: Value, directive: Declaration) -> bool:
    match condition:
        case Term("current_prolog_flag", ("dialect", dialect)):
            return bool(dialect == "swi")
        case Term("current_predicate", (Term("/", ("use_rendering", 1)),)):
            return False
    raise Error(f"cannot tell whether {condition} holds", "keep one branch", directive.source)


class _Bias:
    def __init__(self) -> None:
        self.parts: dict[str, list[Statement]] = {"bg": [], "pos": [], "neg": []}
        self.section = "bg"
        self.heads: list[Declaration] = []
        self.bodies: list[Declaration] = []
        self.determinations: list[Declaration] = []
        self.settings: dict[str, Any] = {"negation": False, "thresholds": False}
        self.ignored: list[Ignored] = []
        self.has_recall = False

    def ignore(self, statement: Declaration, reason: str) -> None:
        self.ignored.append(Ignored(statement.source, str(statement.term), reason))

    def take(self, statement: Statement) -> None:
        if isinstance(statement, Declaration) and is_goal(statement.term):
            self.directive(statement)
        elif isinstance(statement, Clause) and indicator(statement.head) in _HOOKS:
            text = "this clause of {}/{}".format(*indicator(statement.head))
            self.ignored.append(Ignored(statement.source, text, "Aleph's hooks are not called"))
        else:
            self.parts[self.section].append(statement)

    def directive(self, directive: Declaration) -> None:
        name = indicator(directive.term)[0]
        match directive.term:
            case str() if name in _SECTIONS:
                self.section = _SECTIONS[name]
            case Term("mode" | "modeh" | "modeb", (recall, goal)) if is_goal(goal):
                self.mode(name, recall, Declaration("mode", goal, directive.source))
            case Term("determination", pair) if len(pair) == 2 and all(map(is_indicator, pair)):
                self.determinations.append(directive)
            case Term("set" | "aleph_set", ("clauselength", int(length))) if length > 1:
                self.settings["longest"] = length - 1
            case Term("set" | "aleph_set", (str(setting), _)) if setting != "clauselength":
                self.ignore(directive, _REASONS.get(setting, "there is no such setting here"))
            case _ if name in _SAMPLES:
                hint = f"write it as :- {_SAMPLES[name]}."
                raise Error(f"cannot use {directive.term}", hint, directive.source)
            case _ if name in _COMMANDS:
                self.ignore(directive, "Aleph's commands are not run")
            case Term("use_module", (Term("library", ("aleph",)),)):
                pass
            case _:
                self.parts["bg"].append(directive)

    def mode(self, kind: str, recall: Value, mode: Declaration) -> None:
        if kind != "modeb":
            self.heads.append(mode)
        if kind != "modeh":
            self.bodies.append(mode)
            if recall != "*" and not self.has_recall and _has_outputs(mode.term):
                self.has_recall = True
                text = f"the recall of {mode.term}, and of any later mode"
                self.ignored.append(Ignored(mode.source, text, "every answer is considered"))

    def modes(self, target: Predicate) -> list[Declaration]:
        """Those that can be honoured, the head's first. It completes the settings too."""
        allowed = {
            each.term.args[1].args: each
            for each in self.determinations
            if each.term.args[0].args == target
        }
        heads = [mode for mode in self.heads if indicator(mode.term) == target]
        bodies = [mode for mode in self.bodies if not allowed or indicator(mode.term) in allowed]
        for mode in self.heads:
            if mode not in heads and mode not in self.bodies:
                self.ignore(mode, "it has no examples")
        for mode in self.bodies:
            if mode not in bodies and mode not in heads:
                self.ignore(mode, "no determination names it")
        modes = [*filter(self.is_flat, dict.fromkeys(heads + bodies))]
        usable = [indicator(mode.term) for mode in bodies if mode in modes]
        if not self.bodies:
            usable = [*allowed]
        for predicate in allowed.keys() - {indicator(m.term) for m in bodies} - {*usable}:
            self.ignore(allowed[predicate], "it has no modeb")
        if usable or self.bodies:
            names = (f"{name}/{arity}" for name, arity in usable if (name, arity) != target)
            self.settings |= {"use": [*dict.fromkeys(names)], "recursion": target in usable}
        return modes

    def is_flat(self, mode: Declaration) -> bool:
        if all(map(_is_place, _arguments(mode.term))):
            return True
        self.ignore(mode, "each argument of a mode must be +type, -type or #type")
        return False


def _arguments(goal: Value) -> tuple[Value, ...]:
    return goal.args if isinstance(goal, Term) else ()


def _is_place(term: Value) -> bool:
    return any(is_term(term, mark, 1) for mark in "+-#") and isinstance(term.args[0], str)


def _has_outputs(goal: Value) -> bool:
    return not all(is_term(place, "+", 1) for place in _arguments(goal))
