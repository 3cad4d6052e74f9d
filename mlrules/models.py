"""Model files: a zip archive of `model.json` and NumPy arrays, with a version and no pickle."""

import io
import json
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from mlrules.language.errors import Error, InputError, Source, suggest
from mlrules.language.files import check_unpacked, most_unpacked, read_bytes, write_atomically
from mlrules.language.parser import parse
from mlrules.language.proofs import Step
from mlrules.language.statements import Clause, Example, Import
from mlrules.language.terms import Term, Var, flatten, unflatten
from mlrules.language.theory import Theory, Written
from mlrules.learner import SAVED, Learner

FORMAT = 1
_RECORDS: dict[str, Any] = {
    kind.__name__: kind for kind in (Source, Example, Clause, Var, Fraction, Path)
}


def save_model(learner: Learner, path: str | PathLike[str]) -> None:
    data, size = _archived(learner, zipfile.ZIP_DEFLATED)
    if size > most_unpacked(len(data)):  # it packs so well that loading would refuse it
        data, _ = _archived(learner, zipfile.ZIP_STORED)
    write_atomically(path, data)


def _archived(learner: Learner, compression: int) -> tuple[bytes, int]:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        model = {
            "format": FORMAT,
            "learner": type(learner).__name__,
            "settings": {k: _encoded(v, archive) for k, v in learner.get_params(False).items()},
            "results": {k: _encoded(v, archive) for k, v in learner._results().items()},
        }
        archive.writestr("model.json", json.dumps(model))
    return buffer.getvalue(), _unpacked_size(archive)


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more is unpacked than the archive declares."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def load_model(
    path: str | PathLike[str], tables: Mapping[str, str | PathLike[str]] | None = None
) -> Learner:
    """The learner that `save` wrote to `path`. A file cannot make its theory trusted, or have it
    read other files: `tables` gives the file for the name of each `@import`.
    """
    files, data, imported = _files({} if tables is None else tables), read_bytes(path), set[str]()

    def supplied(theory: Theory) -> Theory:
        imported.update(theory.imports)
        return _importing(theory, files) if files.keys() & theory.imports.keys() else theory

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(str(path), len(data), _unpacked_size(archive), "zip it uncompressed")
            model = json.loads(_member(archive, "model.json"))
            if model["format"] != FORMAT:
                raise Error(f"{path} has model format {model['format']}", "upgrade mlrules")
            _public(model["learner"])  # its module declares the records that it saves
            settings, results = (
                {name: _decoded(value, archive, supplied) for name, value in model[part].items()}
                for part in ("settings", "results")
            )
        learner = _learner(model["learner"], settings, results)
    except Error:
        raise
    except Exception:  # zipfile, zlib, json and NumPy each have their own for a damaged file
        raise Error(f"{path} is not a model file of mlrules, or it is damaged") from None
    for name in files.keys() - imported:
        raise InputError(f"the model imports no table {name}", suggest(str(name), imported))
    return learner


def _files(tables: Mapping[str, str | PathLike[str]]) -> dict[str, Path]:
    if not (
        isinstance(tables, Mapping) and all(isinstance(f, str | PathLike) for f in tables.values())
    ):
        raise InputError("tables must map names to files", 'as in {"part": "parts.csv"}')
    return {name: Path(file).absolute() for name, file in tables.items()}


def _importing(theory: Theory, files: Mapping[str, Path]) -> Theory:
    """`theory` with `files` for its imports. The others name no file."""
    from mlrules.language.passages import as_written, text_in

    def moved(each: Import) -> Import:
        bare = Import(each.kind, Term("-", each.term.args[0], ""), each.source)
        return each.at(files[each.name]) if each.name in files else bare

    statements = [moved(each) if isinstance(each, Import) else each for each in theory.statements]
    if not theory.verbatim:
        return Theory(statements)
    away = Theory(statements, as_written(theory)._replace(folder=Path()), verbatim=True)
    return Theory(statements, Written(text_in(away, None)), verbatim=True)


def _learner(name: str, settings: dict[str, Any], results: dict[str, Any]) -> Learner:
    settings.pop("trusted", None)
    kind = _public(name)
    if not issubclass(kind, Learner) or not all(name.endswith("_") for name in results):
        raise TypeError(kind)
    learner: Learner = kind(**settings)
    vars(learner).update(results)
    return learner


def _public(name: str) -> Any:
    return getattr(import_module("mlrules"), name)


def _encoded(value: Any, archive: zipfile.ZipFile) -> Any:
    """A JSON scalar as itself, and anything else as a list of its kind and its parts."""
    if value is None or type(value) in (bool, str, float):
        return value
    if type(value) is int:
        return value if value.bit_length() < 63 else ["int", hex(value)]
    kind, parts = _parts(value, archive)
    return [kind, *(_encoded(part, archive) for part in parts)]


def _parts(value: Any, archive: zipfile.ZipFile) -> tuple[str, Any]:
    if isinstance(value, Theory) and any(each.path for each in value.imports.values()):
        value = _importing(value, {})
    match value:
        case Theory(verbatim=True):
            from mlrules.language.passages import text_in

            return "verbatim", [text_in(value, None)]
        case Theory():
            return "Theory", [str(value)]
        case Term():
            return "Term", flatten(value)
        case Var(name):
            return "Var", [name]
        case Fraction():
            return "Fraction", value.as_integer_ratio()
        case Step():
            return "Step", value.rows()
        case _ if type(value).__name__ in ("CaseLibrary", "RoteStore"):
            return type(value).__name__, value.rows()
        case PathLike():
            return "Path", [fspath(value)]
        case list() | tuple():
            return type(value).__name__, value
        case dict():
            return "dict", value.items()
        case Learner():
            return "Learner", [type(value).__name__, value.get_params(False), value._results()]
        case _ if is_dataclass(value):
            return type(value).__name__, [getattr(value, field.name) for field in fields(value)]
        case _ if getattr(value, "dtype", None) == "O":
            return "objects", value.tolist()
        case _ if hasattr(value, "dtype"):
            import numpy

            with archive.open(name := f"{len(archive.namelist())}.npy", "w") as member:
                numpy.save(member, value, allow_pickle=False)
            return "array", [name]
    raise Error(f"a model file cannot hold {value!r:.80}")


def _decoded(value: Any, archive: zipfile.ZipFile, supplied: Callable[[Theory], Theory]) -> Any:
    if not isinstance(value, list):
        return value
    if value[0] == "Learner":
        _public(value[1])
    kind, parts = value[0], [_decoded(part, archive, supplied) for part in value[1:]]
    match kind:
        case "list" | "tuple":
            return parts if kind == "list" else tuple(parts)
        case "dict":
            return dict(parts)
        case "Learner":
            return _learner(*parts)
        case "int":
            return int(parts[0], 16)
        case "Theory":
            return supplied(parse(parts[0]))
        case "verbatim":
            theory = parse(parts[0])
            return supplied(Theory(theory.statements, theory.written, verbatim=True))
        case "Term":
            return unflatten(parts)[0]
        case "Step":
            return Step.from_rows(parts)
        case "CaseLibrary":
            return _public(kind).from_rows(parts)
        case "RoteStore":
            return _public(kind)(*parts)
        case "objects" | "array":
            import numpy

            if kind == "objects":
                return numpy.array(parts, dtype=object)
            return numpy.load(io.BytesIO(_member(archive, parts[0])), allow_pickle=False)[()]
    record: Any = _RECORDS.get(kind) or SAVED.get(kind) or _public(kind)
    if not (kind in _RECORDS or kind in SAVED or hasattr(record, "__dataclass_fields__")):
        raise TypeError(kind)
    return record(*parts)
