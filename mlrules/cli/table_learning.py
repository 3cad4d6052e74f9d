"""`mlrules learn` on a table: any learner is set up, fitted, reported on and delivered alike."""

import json
import shutil
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from inspect import get_annotations, signature
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any, cast

import numpy as np

import mlrules as ml
from mlrules.cli.methods import BY_PLAYING, ON_TABLES
from mlrules.cli.options import deliver_theory, is_model, remark
from mlrules.fitting.columns import TableFile, open_table
from mlrules.fitting.labels import are_quantities
from mlrules.statistical.sample import Sample, read_sample
from mlrules.tables.sources import suffix_of
from mlrules.tables.table import Spelling

if TYPE_CHECKING:
    from mlrules.cli.learn import Request

_LABEL_COMES_LAST = (".arff", ".names", ".data")


def learn_from_table(method: str | None, request: "Request") -> None:
    with ExitStack() as stack:
        remarks = stack.enter_context(warnings.catch_warnings(record=True))
        warnings.simplefilter("default")
        spelling = Spelling(sheet=request.sheet, dates=request.dates, decimal=request.decimal)
        path = _rereadable(request.data or request.source, stack)
        table = TableFile(path, spelling, request.exclude)
        stack.enter_context(_time_limit(request.given_timeout))
        is_extraction = is_model(request.source)
        is_learned = _extract(table, request) if is_extraction else _learn(method, table, request)
    for message in dict.fromkeys(str(each.message) for each in remarks):
        remark(f"warning: {message}")
    sys.exit(0 if is_learned else 1)


def learn_by_playing(method: str, request: "Request") -> None:
    """In the world or the game that a theory describes. `--data` names recorded games."""
    if request.target or request.exclude or request.test:
        raise ml.InputError(f"{method} learns from no table", "leave out its options")
    learner = _learner(method, request).fit(request.data)
    remark(f"Method: {method} ({type(learner).__name__})")
    _describe(learner)
    if request.plot:
        learner.plot(path=request.plot)
    sys.exit(0 if _deliver(learner, request) else 1)


def _learn(chosen: str | None, table: TableFile, request: "Request") -> bool:
    is_baskets = suffix_of(table.path) == ".dat" and not request.target
    method = chosen or ("revision" if request.data else "associations" if is_baskets else "rules")
    learner = _learner(method, request)
    target = request.target or _implied_target(method, table, request)
    sample = read_sample(table, target) if target and hasattr(learner, "validate") else None
    if sample and not chosen and are_quantities(np.asarray(sample.y)):
        method, learner, sample = "laws", _learner("laws", request), None
        remark(f"{target} holds quantities. To learn them as classes, add --method rules.")
    if "timeout" in learner.get_params():  # it stops by itself, with the best so far
        signal.setitimer(signal.ITIMER_REAL, 0)
    learner.fit(*((sample,) if sample else (table, target)))
    remark(f"Method: {method} ({type(learner).__name__})")
    _describe(learner)
    if sample:
        _validate(learner, sample)
    elif not (hasattr(learner, "rules_") or hasattr(learner, "held_out_accuracy_")):
        _score(learner, table, target, "the training rows")
    signal.setitimer(signal.ITIMER_REAL, 0)
    if request.test:
        _score(learner, replace(table, path=request.test, exclude=()), target, request.test)
    if request.plot:
        needs_rows = "X" in signature(learner.plot).parameters
        learner.plot(*((table, target) if needs_rows else ()), path=request.plot)
    return _deliver(learner, request)


def _validate(learner: Any, sample: Sample) -> None:
    try:
        remark(learner.validate(sample))
    except ml.LimitError as error:
        remark(f"Not validated: {error.message}")


def _extract(table: TableFile, request: "Request") -> bool:
    if not request.data:
        raise ml.InputError("rules for a model are found from its answers", "add --data TABLE")
    settings = dict(map(_setting, request.settings))
    learner = ml.RuleList().set_params(**settings)
    extraction = ml.extract_rules(ml.load_model(request.source), table, learner=learner)
    remark(f"Method: extraction\n{extraction}")
    deliver_theory(extraction.rules, request.output)
    return True


def _learner(method: str, request: "Request") -> Any:
    kind = getattr(ml, (ON_TABLES | BY_PLAYING)[method].learner)
    takes, settings = signature(kind).parameters, dict(map(_setting, request.settings))
    if request.data and "theory" not in takes:
        raise ml.InputError(f"{method} starts from no theory", "give the table in place of --data")
    if request.plot and not hasattr(kind, "plot"):
        raise ml.InputError(f"{method} has no picture", "leave out --plot, or use --method tree")
    has_rules = any("rules_" in {*vars(c), *get_annotations(c)} for c in kind.__mro__)
    may_give_rules = has_rules or settings.get("learner") in ("rules", "tree")
    if not (may_give_rules or is_model(request.output)):
        raise ml.InputError(f"what {method} learns is kept in a model file", "add -o model.npz")
    theory = request.theory if request.data or method in BY_PLAYING else None
    given = {"theory": theory, "timeout": request.given_timeout}
    given["trusted"] = request.trust
    given = {name: value for name, value in given.items() if name in takes and value is not None}
    return kind(**given).set_params(**settings)


def _setting(pair: str) -> tuple[str, Any]:
    name, sign, value = pair.partition("=")
    if not sign:
        raise ml.InputError(f"--set takes NAME=VALUE, not {pair}", "as in --set epochs=50")
    try:
        word = {"none": "null", "true": "true", "false": "false"}.get(value.lower(), value)
        return name.replace("-", "_"), json.loads(word)
    except ValueError:
        return name.replace("-", "_"), value


def _implied_target(method: str, table: TableFile, request: "Request") -> str | None:
    if not ON_TABLES[method].needs_labels:
        return None
    if request.data and len(targets := request.theory.targets) == 1:
        return next(iter(targets))[0]
    headers = open_table(table, {}).headers
    if suffix_of(table.path) in _LABEL_COMES_LAST:
        return headers[-1]
    hint = f"name it with --target; the columns are {', '.join(headers):.300}"
    raise ml.InputError(f"the method {method} needs a column of labels", hint)


def _describe(learner: Any) -> None:
    if encoding := getattr(learner, "encoding_", None):
        remark(f"Learned from: {', '.join(name for name, _, _ in encoding.columns):.1000}")
    if left_out := getattr(learner, "left_out_", None):
        remark(f"Left out: {', '.join(left_out):.1000}")
    if hasattr(learner, "report_"):
        remark(learner.report_)


def _score(learner: Any, rows: TableFile, target: str | None, what: str) -> None:
    score = learner.score(rows, target)
    if getattr(learner, "classes_", None) is not None:
        remark(f"Accuracy on {what}: {score:.1%}")
    else:
        remark(f"{getattr(learner, 'SCORE', 'Score')} on {what}: {score:.4g}")


def _deliver(learner: Any, request: "Request") -> bool:
    """Whether anything was learned."""
    rules = getattr(learner, "theory_", None) or getattr(learner, "rules_", None)
    if rules is not None and not rules.clauses:
        return False
    if request.output and is_model(request.output):
        learner.save(request.output)
        return True
    is_whole = request.full or getattr(learner, "REPAIRS", False)
    theory = cast("ml.Theory", rules) if is_whole else learner.rules_
    if theory.clauses:
        deliver_theory(theory, request.output)
    return bool(theory.clauses)


def _rereadable(path: str, stack: ExitStack) -> str:
    if path != "-":
        return path
    copy = stack.enter_context(NamedTemporaryFile(prefix="standard-input-", suffix=".csv"))  # noqa: SIM115
    shutil.copyfileobj(sys.stdin.buffer, copy)
    copy.flush()
    return copy.name


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise ml.LimitError(f"learning reached the time limit of {seconds:g} s", "raise --timeout")

    if seconds is None:
        yield
        return
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
