"""`mlrules learn --method induction`, from a task of Popper or Aleph, or from a theory."""

from pathlib import Path
from typing import TYPE_CHECKING

import mlrules as ml
from mlrules.cli.options import keep_input, remark
from mlrules.formats.examples import load_examples
from mlrules.formats.programs import PROLOG_SUFFIXES, read_program
from mlrules.formats.task import Task, is_task, load_task
from mlrules.language.terms import indicator

if TYPE_CHECKING:
    from mlrules.cli.learn import Request


def induce(request: "Request") -> "ml.Theory | None":
    task = _task(request)
    if request.output and Path(request.output).exists():
        stated = (*task.theory.statements, *task.examples)
        for file in {each.source.file for each in stated if each.source}:
            keep_input(file, request.output)
    tests = _examples(request.test) if request.test else None
    if request.test:
        _check_tests(request.test, _listed(tests), task)
    remark("Method: induction\n")
    for ignored in task.ignored:
        remark(ignored)
    learner = ml.Induction(
        task.theory, **task.settings, timeout=request.timeout, trusted=request.trust
    )
    learner.fit(task.examples)
    remark("\n" * bool(task.ignored) + f"{learner.modes_}")
    remark(learner.report_)
    if not learner.rules_.clauses:
        return None
    if not request.full and (needed := learner.rules_.declared("operational")):
        names = ", ".join("{}/{}".format(*each.args) for each in needed)
        remark(f"The rules need the facts of {names}: --full prints those too.")
    if tests:
        remark(_held_out(_listed(tests), [*learner.predict(tests)]))
    return learner.theory_ if request.full else learner.rules_


def _task(request: "Request") -> Task:
    """Examples that the command names take the place of a theory's own, and of a task's."""
    if request.operational or request.all_proofs:
        hint = "choose the predicates of the rules with @mode"
        raise ml.InputError("--operational and --all-proofs are for ebg", hint)
    path = Path(request.source)
    if is_task(path):
        task = load_task(path, request.trust)
    else:
        is_prolog = path.suffix.lower() in PROLOG_SUFFIXES
        task = Task(ml.Theory(read_program(path)) if is_prolog else request.theory, [], {}, [])
    from mlrules.symbolic.examples import examples_from

    theory, examples = task.theory, request.examples(task.theory)
    if request.examples_file:
        theory, listed = examples_from(theory, _examples(request.examples_file))
        examples = listed + (examples or [])
    if examples is None:
        examples = task.examples or examples_from(theory, None)[1]
    return Task(theory, examples, task.settings, task.ignored)


def _examples(path: str) -> "ml.Theory | list[ml.Example]":
    """A .rules file stays a theory, for the sake of its cases."""
    return ml.load(path) if Path(path).suffix.lower() == ".rules" else load_examples(path)


def _listed(examples: "ml.Theory | list[ml.Example] | None") -> "list[ml.Example]":
    return [*examples.examples] if isinstance(examples, ml.Theory) else examples or []


def _check_tests(path: str, tests: "list[ml.Example]", task: Task) -> None:
    """Before learning, which may take a minute."""
    if not tests:
        raise ml.InputError(f"{path} holds no examples", "write each as pos(Goal). or neg(Goal).")
    taught = {indicator(example.goal) for example in task.examples}
    for test in tests:
        if taught and indicator(test.goal) not in taught:
            raise ml.InputError(f"{test} is not of the predicate to learn", "", test.source)


def _held_out(tests: "list[ml.Example]", predicted: list[object]) -> str:
    right: dict[bool, list[bool]] = {True: [], False: []}
    for test, answer in zip(tests, predicted, strict=True):
        right[test.positive].append(answer == test.positive)
    rates = [sum(each) / len(each) for each in right.values() if each]
    accuracy = sum(map(sum, right.values())) / len(tests)
    positive, negative = (f"{sum(each):,} of {len(each):,}" for each in right.values())
    return (
        f"Held out: accuracy {accuracy:.3f}, balanced {sum(rates) / len(rates):.3f}; "
        f"right on {positive} positive and {negative} negative examples"
    )
