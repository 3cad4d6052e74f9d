"""What every format is opened as: columns that SQL can scan, with their cells not yet read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from duckdb import DuckDBPyConnection

from mlrules.language.errors import InputError
from mlrules.language.needs import Need
from mlrules.tables.names import letters

MOST_COLUMNS = 2000
LONGEST_ROW = 2_000_000  # bytes
SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Spelling:
    """Settles what a file leaves ambiguous. `sheet` is a workbook's sheet or a database's table."""

    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}")
        if self.dates not in (None, "dmy", "mdy", "ymd"):
            raise InputError(f"dates must be dmy, mdy or ymd, not {self.dates!r}")


@dataclass(frozen=True)
class Request:
    """`names` has the `letters` of the columns asked for. `scratch` lasts until they are read."""

    database: DuckDBPyConnection
    names: frozenset[str]
    every_column: bool
    spelling: Spelling
    scratch: Path

    def wants(self, header: str) -> bool:
        return self.every_column or letters(header) in self.names | {"id"}

    def score(self, row: Sequence[object]) -> int:
        """How many of the columns asked for `row` would give, if it were the header."""
        return len(self.names.intersection(map(letters, row))) if self.names else 0


@dataclass(frozen=True)
class RawColumn:
    """`need` is what the format itself declares of it, and `values` are its texts, if known."""

    header: str
    sql: str
    type: str = "VARCHAR"
    need: Need = field(default_factory=Need)
    values: Sequence[str] | None = None
    is_fractional: bool = False  # known to hold only finite numbers, and not only whole ones


@dataclass(frozen=True)
class Source:
    name: str
    columns: list[RawColumn]
    scan: str  # what follows FROM
    size: int | None = None  # known for a frame, whose scan has `position` and is used in place
    sample: Sequence[Sequence[str]] = ()  # the first rows, as text
    line: str | None = None  # SQL for the number by which a user finds the row
    first_line: Callable[[int], int | None] = lambda size: 1  # or where unbroken rows start
    fault: str | None = None  # SQL for what is wrong with the row as a whole
    decimal: str | None = None  # the mark that the format implies, where no cell tells
    is_typed_by_hand: bool = False  # a text file or a sheet, rather than a program's data
    has_serial_dates: bool = False
    fallback: Callable[[], "Source"] | None = None  # a slower way, should the scan fail


def check_width(name: str, width: int) -> None:
    if width > MOST_COLUMNS:
        raise InputError(f"{name} has {width} columns, and the limit is {MOST_COLUMNS}")
