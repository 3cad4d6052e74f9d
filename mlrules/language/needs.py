"""What a theory needs of a table: which columns, and what kind of value each must hold."""

from dataclasses import dataclass
from typing import Literal

from mlrules.language.inputs import Column

Kind = Literal["number", "date", "boolean", "text", "any"]


@dataclass(frozen=True)
class Need:
    """`any` is for a column whose use does not tell, or that holds both numbers and keywords.

    `keywords` are the texts that the theory compares it with, and `declared` is its `@input`.
    """

    kind: Kind = "any"
    keywords: tuple[str, ...] = ()
    declared: Column | None = None
