"""A task in the other peer's format. The bias is approximate: Popper has no constants."""

import re
from collections.abc import Iterator
from pathlib import Path

import mlrules as ml
from mlrules.language.terms import indicator

_BIAS = re.compile(r"^:- *(?:mode[hb]?|determination|set)\(.*$", re.M)
_ALEPH_SETTINGS = {"i": 4, "minpos": 2}


def _places(mode: ml.Term) -> list[tuple[str, str]]:
    return [("?", p.name) if isinstance(p, ml.Var) else (p.name, p.args[0]) for p in mode.args]


def _write(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}.\n" for line in lines), "utf-8")


def for_popper(folder: Path, task: ml.Task, scratch: Path) -> Path:
    if (folder / "exs.pl").exists():
        return folder
    background = _BIAS.sub("", next(folder.glob("*.b")).read_text("utf-8"))
    (scratch / "bk.pl").write_text(background, "utf-8")
    examples = [f"{'pos' if e.positive else 'neg'}({e.goal})" for e in task.examples]
    _write(scratch / "exs.pl", sorted(examples, key=lambda line: line[0] == "n"))
    target = indicator(task.examples[0].goal)
    bias = ["enable_recursion"] if task.settings.get("recursion") else []
    bias.append(f"max_vars({max(6, target[1])})")
    first = {indicator(mode): mode for mode in reversed(task.theory.declared("mode"))}
    for (name, arity), mode in first.items():
        if name.isidentifier():
            marks, types = zip(*_places(mode), strict=True)
            bias.append(f"{'head' if (name, arity) == target else 'body'}_pred({name},{arity})")
            bias.append(f"type({name},({','.join(types)}{',' * (arity == 1)}))")
            if not task.settings.get("recursion"):
                ways = ",".join("in" if mark == "+" else "out" for mark in marks)
                bias.append(f"direction({name},({ways}{',' * (arity == 1)}))")
    _write(scratch / "bias.pl", bias)
    return scratch


def for_aleph(folder: Path, task: ml.Task, scratch: Path) -> Path:
    if found := next(folder.glob("*.b"), None):
        return found.with_suffix("")
    head, *bodies = task.theory.declared("mode")
    length = task.settings.get("longest", 6) + 1
    lines = [f"set({k},{v})" for k, v in {**_ALEPH_SETTINGS, "clauselength": length}.items()]
    lines += [f"modeh(1,{text})" for text in _directed(head, ())]
    for mode in bodies + [head] * task.settings["recursion"]:
        lines += [f"modeb(*,{text})" for text in _directed(mode, task.settings["single"])]
        lines.append("determination({}/{},{}/{})".format(*indicator(head), *indicator(mode)))
    lines += ["style_check(-discontiguous)", f"consult('{folder / 'bk.pl'}')"]
    lines.append("set_prolog_flag(unknown,fail)")
    _write(scratch / "task.b", [f":- {line}" for line in lines])
    for suffix, label in ((".f", True), (".n", False)):
        goals = [str(each.goal) for each in task.examples if each.positive == label]
        _write(scratch / f"task{suffix}", goals)
    return scratch / "task"


def _directed(mode: ml.Term, single: tuple[str, ...]) -> Iterator[str]:
    """Where directions are open, the input is of a `single` type, or else each in turn."""
    places = _places(mode)
    open_places = [i for i, (mark, _) in enumerate(places) if mark == "?"]
    for given in [i for i in open_places if places[i][1] in single] or open_places or [None]:
        marks = (m if m != "?" else "+" if i == given else "-" for i, (m, _) in enumerate(places))
        texts = (mark + kind for mark, (_, kind) in zip(marks, places, strict=True))
        yield f"{mode.name}({','.join(texts)})"
