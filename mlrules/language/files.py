"""Reading and writing files, with errors that name the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from mlrules.language.errors import Error, LimitError

_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "cp1252",
    "ascii",
)
_PLAIN = bytes(range(1, 128))
_FREELY_UNPACKED, _MOST_GROWTH = 100_000_000, 100


def read_bytes(path: str | PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Error(f"cannot read {str(path)[:200]}: {reason}", "check the path") from None


def most_unpacked(packed: int) -> int:
    """The bytes that a compressed file of `packed` bytes may hold."""
    return max(_FREELY_UNPACKED, _MOST_GROWTH * packed)


def check_unpacked(name: str, packed: int, unpacked: int, remedy: str = "unzip it first") -> None:
    """Refuse a small file that would fill the memory."""
    if unpacked > most_unpacked(packed):
        message = f"{name} unpacks to over {_MOST_GROWTH} times its size"
        raise LimitError(message, f"if you trust it, {remedy}")


def guess_encoding(data: bytes) -> str:
    if data.isascii() and b"\0" not in data:  # chardet is slow to start
        return "ascii"
    import chardet

    sample = data.lstrip(_PLAIN)  # chardet weighs only the start, and plain ASCII tells it nothing
    sample = data[max(0, len(data) - len(sample) - 1000) // 2 * 2 :]
    found = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    return str(found["encoding"])


def read_text(path: str | PathLike[str]) -> str:
    data = read_bytes(path)
    try:
        return data.decode(guess_encoding(data))
    except (UnicodeError, LookupError):
        raise Error(f"{path} is not text in UTF-8, UTF-16 or GBK", "save it as UTF-8") from None


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """An empty draft to write. It replaces the file at `path` only if the block succeeds."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                draft.chmod(target.stat().st_mode | 0o200)
            yield draft
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}", "the file is unchanged") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _sync_folder(folder: Path) -> None:
    """Makes a renaming outlast a power cut, where the file system can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def write_atomically(path: str | PathLike[str], data: bytes) -> None:
    """Replace the file at `path` with `data`, or leave it as it was."""
    with replacing(path) as draft:
        draft.write_bytes(data)
