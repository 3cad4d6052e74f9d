"""The folder on disk. All knowledge is in one file, so any change is one atomic replacement."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlrules.language.errors import Error
from mlrules.language.files import read_bytes, replacing, write_atomically

FILE = "knowledge.rules"
_IGNORED = (b"costs*.log", b".*.tmp")
_CLOCK_TICK_NS = 50_000_000

Stamp = tuple[int, int, int]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.file = path, str(path / FILE)

    def create(self, text: str) -> bool:
        """Make the knowledge base, unless it is there. Its file comes last: that completes it."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            raise Error(f"cannot make the folder {self.path}: {reason}", "check the path") from None
        with self.locked():
            if self.exists():
                return False
            ignore = self.path / ".gitignore"
            lines = read_bytes(ignore).splitlines() if ignore.exists() else []
            lines += [pattern for pattern in _IGNORED if pattern not in lines]
            write_atomically(ignore, b"\n".join([*lines, b""]))
            write_atomically(self.file, text.encode())
            return True

    def exists(self) -> bool:
        return os.path.exists(self.file)

    def stamp(self) -> Stamp | None:
        """Differs after any change. None if the file is so new that a change might not show."""
        try:
            status = os.stat(self.file)
        except OSError:
            return None
        is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
        return (status.st_ino, status.st_size, status.st_ctime_ns) if is_settled else None

    def read(self) -> str:
        try:
            return read_bytes(self.file).decode()
        except UnicodeError:
            raise Error(f"{self.file} is not text in UTF-8", "save it as UTF-8") from None

    def replace(self, old: str, new: str) -> None:
        """Under the lock. An editor takes no lock, so the text is compared at the last moment."""
        for abandoned in self.path.glob(f".{FILE}.*.tmp"):
            with suppress(OSError):
                abandoned.unlink()
        with replacing(self.file) as draft:
            draft.write_bytes(new.encode())
            if self.read() != old:
                raise Error(f"{self.file} was edited during this change", "the edit is kept; retry")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other writers out, threads too. The system releases it when its holder dies."""
        try:
            handle = os.open(self.path, os.O_RDONLY)
        except OSError as error:
            raise Error(f"cannot open {self.path}: {error.strerror}", "check the path") from None
        try:
            fcntl.flock(handle, fcntl.LOCK_EX)
            yield
        finally:
            fcntl.flock(handle, fcntl.LOCK_UN)  # a forked child may share the handle
            os.close(handle)
