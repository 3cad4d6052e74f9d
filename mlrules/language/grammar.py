"""Parsers for rules.lark. Their tables are slow to build, so they are kept beside the bytecode."""

from contextlib import suppress
from importlib.resources import files
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any
from zlib import crc32

from lark import Lark


def parser_for(owner: str, **options: Any) -> Lark:
    """`owner` is the source file that chooses the `options`.

    Lark builds the tables again if they are stale or damaged, and does without if it cannot write.
    """
    grammar = files("mlrules.grammars").joinpath("rules.lark").read_text(encoding="utf-8")
    with suppress(OSError):
        bytecode, stamp = Path(cache_from_source(owner)), crc32(Path(owner).read_bytes())
        kept = bytecode.with_suffix(f".{stamp:08x}.tables")
        kept.parent.mkdir(exist_ok=True)
        options["cache"] = str(kept)
        if not kept.exists():
            for stale in kept.parent.glob(f"{bytecode.stem}.????????.tables"):
                stale.unlink()
    return Lark(grammar, parser="lalr", **options)
