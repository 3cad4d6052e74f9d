"""Finding the file that another includes or consults."""

from pathlib import Path

from mlrules.language.errors import Error
from mlrules.language.statements import Declaration

_MAX_DEPTH = 100


def included(parent: Path, include: Declaration, depth: int, suffixes: tuple[str, ...]) -> Path:
    """Only files with `suffixes` can be included: an error would show a line of any other."""
    path = parent.parent / str(include.term)
    if path.suffix.lower() not in suffixes:
        hint = f"only these can be: {', '.join(suffixes)}"
        raise Error(f"cannot include {path}", hint, include.source)
    if not path.is_file():
        raise Error(f"cannot find {path}", "a path starts at the including file", include.source)
    if depth >= _MAX_DEPTH:
        raise Error(f"includes are nested over {_MAX_DEPTH} deep", source=include.source)
    return path
