"""Any text file as a plain file in UTF-8, which both Python and DuckDB can read."""

import gzip
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mlrules.language.errors import InputError, LimitError
from mlrules.language.files import check_unpacked, guess_encoding, most_unpacked
from mlrules.tables.database import unique_name

_BLOCK = 1 << 20
_FREELY_UNZIPPED = 4_000_000_000
_SHARE_OF_DISK = 0.9


def blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _BLOCK), b"")


def _encoding(path: Path) -> str:
    """Judged by the first block that is not ASCII, wherever it is."""
    for block in blocks(path):
        if not block.isascii() or b"\0" in block:
            return "utf-8-sig" if block.startswith(BOM_UTF8) else guess_encoding(block)
    return "utf-8"


def _unzipped(path: Path, name: str, scratch: Path) -> Path:
    """Sparse tables pack very well. The copy is on disk, so only a line must fit in memory.

    Each line costs time to read, even a blank one, so their number is bounded too.
    """
    packed, copy = path.stat().st_size, scratch / unique_name("unzipped")
    line = ends = 0
    room = int(_SHARE_OF_DISK * shutil.disk_usage(scratch).free)
    most = min(max(_FREELY_UNZIPPED, most_unpacked(packed)), room)
    with gzip.open(path) as zipped, copy.open("wb") as file:
        while block := zipped.read(_BLOCK):
            found = block.count(b"\n") or block.count(b"\r")
            line, ends = 0 if found else line + len(block), ends + found
            check_unpacked(name, packed, ends)
            check_unpacked(f"a line of {name}", packed, line)
            if file.tell() + len(block) > most:
                hint = "if you trust it, unzip it first, where there is room"
                raise LimitError(f"{name} unpacks to over {most:,} bytes", hint)
            file.write(block)
    return copy


def plain_text(path: Path, name: str, scratch: Path) -> Path:
    """`path` itself if it will do, or else a copy, unzipped and re-encoded. A BOM may remain."""
    if next(blocks(path), b"").startswith(b"\x1f\x8b"):
        path = _unzipped(path, name, scratch)
    encoding = _encoding(path)
    if encoding in ("utf-8", "utf-8-sig", "ascii"):
        return path
    copy = scratch / unique_name("text")
    try:
        with (
            path.open(encoding=encoding, newline="") as original,
            copy.open("w", encoding="utf-8", newline="") as recoded,
        ):
            shutil.copyfileobj(original, recoded, _BLOCK)
    except (UnicodeError, LookupError):
        raise _not_text(name) from None
    return copy


def lines(path: Path, name: str) -> Iterator[str]:
    """The lines of a `plain_text` file, with their endings."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeError:
        raise _not_text(name) from None


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is not text in one known encoding", "save it as UTF-8")
