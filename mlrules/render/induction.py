"""What induction found, and why it found no more, in words."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil, isfinite
from typing import Any

from mlrules.language.errors import suggest
from mlrules.language.terms import Term, Value
from mlrules.render.counts import counted
from mlrules.render.progress import progress

_PLAIN = {
    "out_of_time": "The time limit was reached: allow more with timeout= or --timeout.",
    "out_of_memory": "The search ran out of memory: declare modes for fewer predicates.",
    "no_negatives": "Every known value is a positive example, so nothing tells them apart: "
    "add negative examples, or facts about other things.",
    "no_background": "There is no background predicate for a rule to call.",
    "doubtful": "Rules this long could fit so well by chance: test them on other examples.",
    "set_aside": "The theory's own rules for the target were set aside.",
}
_LIMITS = {
    "recursion": "The search for recursive rules was cut short: "
    "declare modes for fewer predicates, with more inputs.",
    "levels": "The search stopped at its longest chain of joins: "
    "define a predicate for a part of the chain.",
    "effort": "There were too many joins to try them all: "
    "declare modes for fewer predicates, with more inputs.",
    "rows": "Some joins had too many solutions, and were cut short or left out: "
    "declare modes with more inputs.",
    "columns": "There were too many values to look up for each example: "
    "declare modes for fewer predicates.",
}
_ONLY_POSITIVES = (
    " There are no negative examples: add some, with @negative or in an Aleph .n file."
)
_NO_PATTERN = (
    "No rule tells the examples apart by more than chance would: "
    "add examples, or background knowledge that bears on them."
)


def report_text(report: Any) -> str:
    right, wrong = report.true_positives, report.false_positives
    positives, negatives = right + report.false_negatives, wrong + report.true_negatives
    positives += report.undecided_positives
    negatives += report.undecided_negatives
    found = f"{report.target}: {counted(report.rules, 'rule')} of {counted(report.size, 'literal')}"
    if not report.rules:
        line = f"{report.target}: no theory was found."
        line += _ONLY_POSITIVES * (report.kind == "guesses")
    elif report.kind == "classes":
        line = f"{found}, with the right class for {right:,} of {counted(positives, 'example')}."
    else:
        line = f"{found}, covering {right:,} of {counted(positives, 'positive')}"
        is_guessed = report.kind == "guesses"
        others = f" and {wrong:,} of {counted(negatives, 'negative')}."
        line += ". With no negatives given, some were guessed." if is_guessed else others
    if report.unchecked and report.rules:
        line += f" There was no time to check {counted(report.unchecked, 'more example')}."
    return "\n".join([line, *report.remarks])


def remarks(findings: list[Value], known: list[tuple[str, int]], has_rules: bool) -> list[str]:
    """`known` are the theory's predicates, of which a misspelt one may have been meant."""
    names = [f"{name}/{arity}" for name, arity in known]
    unused = [each for each in findings if isinstance(each, Term) and each.name == "unused"]
    lines = [_remark(each, names) for each in findings if each not in unused]
    if unused:
        listed = ", ".join(_name(each.args[0]) for each in unused)
        lines.append(f"No rule can use {listed}: nothing links their types to the examples.")
    is_explained = has_rules or any(each in _PLAIN for each in findings if each != "set_aside")
    return list(dict.fromkeys(lines if is_explained else [*lines, _NO_PATTERN]))


def _remark(finding: Value, names: list[str]) -> str:
    match finding:
        case Term("undefined", (predicate,)):
            return f"{_name(predicate)} is not defined{_nearest(predicate, names)}"
        case Term("calls_undefined", (caller, predicate)):
            called = f"{_name(predicate)}, which is not defined{_nearest(predicate, names)}"
            return f"{_name(caller)} calls {called}"
        case Term("empty", (predicate,)):
            return f"{_name(predicate)} has no facts{_nearest(predicate, names)}"
        case Term("trouble", (predicate, Term("empty", (column,)), calls)):
            return f"{_name(predicate)} met an empty cell of {column} in {counted(calls, 'call')}."
        case Term("unknown", (count,)):
            return f"Empty cells leave the answer unknown for {counted(count, 'example')}."
        case Term("trouble", (predicate, what, calls)):
            verb = "ran for too long" if what == "loops" else "raised an error"
            return f"{_name(predicate)} {verb} in {counted(calls, 'call')}, left undecided."
        case Term("faults", (count,)):
            return f"The rules raise an error or run too long on {counted(count, 'example')}."
        case Term("contradictory", (count, goal)):
            return f"Both positive and negative: {counted(count, 'example')}, such as {goal}."
        case Term("strangers", (place, value)):
            return f"No fact mentions the examples' argument {place}, such as {value}."
        case Term("stuck", (predicate,)):
            return f"{_name(predicate)} was stuck in one slow built-in, and was left out."
        case Term("limit", (Term("solutions", (predicate, most)),)):
            return f"Only the first {most:,} solutions of a call of {_name(predicate)} were used."
        case Term("limit", (name,)):
            return _LIMITS[name]
        case Term("longest", (count,)):
            return f"A rule may have only {counted(count, 'condition')}: allow more with longest=."
    return _PLAIN[finding]


def _name(predicate: Term) -> str:
    return "{}/{}".format(*predicate.args)


def _nearest(predicate: Term, names: list[str]) -> str:
    hint = suggest(_name(predicate), [name for name in names if name != _name(predicate)])
    return f": {hint}" if hint else "."


@contextmanager
def ticking(seconds: float | None) -> Iterator[None]:
    """Shows how much of the time allowed has gone."""
    done = threading.Event()

    def tick() -> None:
        if not done.wait(1):  # a quick search does not pay for loading the bar
            with progress(ceil(seconds) if seconds and isfinite(seconds) else 0, "s") as advance:
                advance(1)
                while not done.wait(1):
                    advance(1)

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
