"""Input that is too deep, long or wide, or unpacks to far more than it is, under a memory cap."""

import gzip
import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.stress.faults import report
from benchmarks.stress.fuzz import stretched
from benchmarks.stress.readers import Files
from benchmarks.stress.samples import kinds, zipped
from benchmarks.stress.trials import CAP_MEGABYTES, Trials

Input = tuple[str, str, Files]  # what it is, its reader, and its files

_MEGABYTE = 2**20
_BOMB_MEGABYTES = CAP_MEGABYTES + 100
_XML = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def _terms(n: int) -> dict[str, str]:
    return {
        "a deep term": "f(" * n + "a" + ")" * n,
        "a deep list": "[" * n + "]" * n,
        "open brackets": "(" * n,
        "a long list": "[" + "X," * n + "a]",
        "a wide term": "f(" + "a," * n + "a)",
        "a long sum": "1" + " + 1" * n,
        "a long name": "a" * 50 * n,
        "a long number": "9" * 40 * n,
        "an open quote": "'" + "a " * 10 * n,
        "a run of spaces": "a" + " " * 10 * n + "b",
    }


def _texts(n: int) -> Iterator[tuple[str, str, dict[str, str]]]:
    task = {"bk.pl": "q(a).", "exs.pl": "pos(p(a))."}
    for what, term in _terms(n).items():
        yield what, "theory", {"t.rules": f"p(X) if X = {term}."}
        yield what, "fmt", {"t.rules": f"p(X) if X = {term}."}
        yield what, "theory", {"t.pl": f"p(X) :- X = {term}."}
        yield what, "theory", {"t.rules": f"@textbook {{ Q({term}) → P(x). }}"}
        yield what, "theory", {"t.dgr": f"(defDescription d expressions ((p {term})))"}
        yield what, "goal", {"goal": f"X = {term}"}
        yield what, "advice", {"advice": f"approve(A) if age(A, {term})."}
        yield what, "advice", {"advice": f"If X is {term} years old, then X is approved."}
        yield what, "Aleph", {"t.b": f":- modeh(1, p(+{term})).", "t.f": "p(a)."}
        yield what, "Popper", {"bias.pl": f"head_pred(p,1). type(p,({term},))."} | task
        yield what, "games", {"games": term}
        yield what, "baskets", {"t.dat": term}
        yield what, "table", {"t.csv": f"a,b\n1,{term}\n"}
        yield what, "table", {"t.jsonl": f'{{"a": {term}}}'}
        yield what, "table", {"t.arff": f"@attribute a string\n@data\n'b',{term}'\n"}
        yield what, "table", {"t.names": f"y, n.\na: {term}.", "t.data": "1, y."}
    bodies = {"conditions": "q, " * n, "choices": "q ; " * n, "negations": "not " * n}
    for what, body in bodies.items():
        for reader in ("theory", "fmt", "check"):
            yield f"many {what}", reader, {"t.rules": f"q.\np if {body}q.\n@positive p."}
    yield "many denials", "advice", {"advice": "approve(X) if " + "not f(X, " * 200}
    names = [f"c{i}" for i in range(n)]
    yield "many columns", "table", {"t.csv": ",".join(names) + "\n" + "1," * n}
    yield "many columns", "table", {"t.jsonl": json.dumps(dict.fromkeys(names, 1))}
    declared = "".join(f"@attribute {name} real\n" for name in names)
    yield "many columns", "table", {"t.arff": f"{declared}@data\n{{0 1}}"}
    yield "a huge interval", "Popper", {"bias.pl": "head_pred(p,1). n(1..999999999999)."} | task
    yield "a long rule", "Popper", {"bias.pl": f"head_pred(p,1). k. z :- {'k, ' * n}k."} | task
    yield "open comments", "Popper", {"bias.pl": "%* \n" * n} | task
    yield "open comments", "theory", {"t.rules": "（" + "/* " * n}
    yield "a huge arity", "Popper", {"bias.pl": "head_pred(p,1). body_pred(q,999999999)."} | task
    for word in ("target", "operational", "first"):
        yield f"a huge @{word}", "check", {"t.rules": f"@{word} p/999999999."}
    yield "a huge power", "goal", {"goal": "X is 7 ** (10 ** 10)"}
    yield "a huge list", "goal", {"goal": "numlist(1, 10000000000, X)"}
    doubling = ", ".join(f"X{i + 1} = f(X{i}, X{i})" for i in range(60))
    yield "a term that doubles", "goal", {"goal": doubling}


def _swollen(members: Files, name: str, start: bytes, filler: bytes) -> bytes:
    buffer = io.BytesIO(zipped(members))
    with (
        zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(name, "w", force_zip64=True) as member,
    ):
        member.write(start)
        for _ in range(_BOMB_MEGABYTES):
            member.write(filler * _MEGABYTE)
    return buffer.getvalue()


def _workbook(rows: str) -> Files:
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    sheets = '<sheets><sheet name="s" sheetId="1" r:id="r"/></sheets>'
    relation = '<Relationships><Relationship Id="r" Type="{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": relation.format(f"{link}/officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook {_XML} xmlns:r="{link}">{sheets}</workbook>',
        "xl/_rels/workbook.xml.rels": relation.format(f"{link}/worksheet", "worksheets/s.xml"),
        "xl/worksheets/s.xml": f"<worksheet {_XML}><sheetData>{rows}</sheetData></worksheet>",
    }
    return {name: text.encode() for name, text in parts.items()}


def _model(result: object) -> Files:
    model = {"format": 1, "learner": "Perceptron", "settings": {}, "results": {"x_": result}}
    return {"model.json": json.dumps(model).encode()}


def _bombs() -> Iterator[Input]:
    for what, filler in {"one line": b"a", "blank lines": b"\n"}.items():
        bomb = gzip.compress(filler * _MEGABYTE) * _BOMB_MEGABYTES
        for reader, suffix in (("table", "csv"), ("table", "json"), ("baskets", "dat")):
            yield f"gzip of {what}", reader, {f"t.{suffix}.gz": bomb}
    first = '<row r="1"><c r="A1"><v>1</v></c></row>'
    last = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    yield "a cell in the far corner", "table", {"t.xlsx": zipped(_workbook(first + last))}
    parts = _workbook(first) | _model(["array", "xl/sharedStrings.xml"])
    bomb = _swollen(parts, "xl/sharedStrings.xml", b"<sst><si><t>", b"a")
    yield "a zip bomb", "table", {"t.xlsx": bomb}
    yield "a zip bomb", "model", {"model": bomb}
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(array := io.BytesIO(), header)
    members = _model(["array", "0.npy"]) | {"0.npy": array.getvalue()}
    yield "a huge declared array", "model", {"model": zipped(members)}
    yield "deep JSON", "model", {"model": zipped({"model.json": b"[" * _MEGABYTE})}


def _stretched(size: int, random: Random) -> Iterator[Input]:
    with TemporaryDirectory() as scratch:
        for kind in kinds(Path(scratch)):
            name, data = next(iter((files := random.choice(kind.samples)).items()))
            yield "repeated tokens", kind.reader, files | {name: stretched(data, random, size)}


def _inputs(size: int, seed: int) -> Iterator[Input]:
    yield from _stretched(size, Random(seed))
    for what, reader, texts in _texts(size):
        yield what, reader, {name: text.encode() for name, text in texts.items()}
    yield from _bombs()


def run(scale: float, seed: int) -> None:
    with Trials(seconds=30) as trials:
        for what, reader, files in _inputs(round(5000 * scale), seed):
            trials.read(reader, files, f"{what} in {next(iter(files))}, for {reader}")
    report(f"Oversized input in {CAP_MEGABYTES} MB", trials.summary(), trials.faults)
