"""The text of the files that a theory includes, so that their comments are kept too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mlrules.language.errors import Error
from mlrules.language.files import read_text
from mlrules.language.passages import Passage, passages_of, reprinted, states, with_reprints
from mlrules.language.statements import Statement
from mlrules.language.theory import Written


def file_of(statement: Statement) -> str:
    return statement.source.file if statement.source else ""


def included_files(passages: Iterable[Passage]) -> dict[str, tuple[str, list[Passage]]]:
    """The text and the passages of each included file, if it still says what it said."""
    statements, found = defaultdict(list), {}
    for statement in (s for p in passages if p.keyword == "@include" for s in p.statements):
        statements[file_of(statement)].append(statement)
    for file, own in statements.items():
        with suppress(Error, IndexError, StopIteration):  # it is gone, changed, or plain Prolog
            text = read_text(Path(file))
            parts = passages_of(Written(text, file), own)
            if sum(len(part.statements) for part in parts) == len(own) and all(map(_holds, parts)):
                found[file] = text, parts
    return found


def _holds(passage: Passage) -> bool:
    return passage.keyword == "@include" or states(passage.text, passage.statements)


def written_out(passages: list[Passage]) -> Iterator[Passage]:
    """`passages` with the text of the included files in the place of each `@include`."""
    waiting = {
        file: with_reprints(parts, "@include", "@import")[::-1]
        for file, (_, parts) in included_files(passages).items()
    }
    for passage in passages:
        if passage.keyword != "@include":
            yield passage
            continue
        yield from reprinted(passage._replace(statements=()))
        pending = [*passage.statements][::-1]
        while pending:
            own = waiting.get(file_of(pending[-1]))
            for part in _next_of(own) if own else reprinted(Passage("", (pending[-1],))):
                del pending[len(pending) - len(part.statements) :]
                yield part


def _next_of(waiting: list[Passage]) -> Iterator[Passage]:
    """Takes the passages up to the next statement, and after the last one the rest of the file."""
    while not (passage := waiting.pop()).statements:
        yield passage
    taken = [passage]
    if not any(each.statements for each in reversed(waiting)):
        taken += reversed(waiting)
        waiting.clear()
    yield from taken
    if not waiting and not "".join(each.text for each in taken).endswith("\n"):
        yield Passage("\n")
