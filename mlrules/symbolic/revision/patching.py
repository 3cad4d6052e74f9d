"""Edits made to a theory's own text, so that it stays as its author wrote it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from mlrules.language.errors import Error
from mlrules.language.passages import (
    Passage,
    as_written,
    joined,
    passages_of,
    reprinted,
    states,
    with_reprints,
)
from mlrules.language.printer import WIDTH, statement_text
from mlrules.language.spans import extent, spliced, tokens_of, without
from mlrules.language.statements import Clause, Declaration, Statement
from mlrules.language.terms import indicator
from mlrules.language.theory import Theory
from mlrules.render.revisions import diff, file_diff
from mlrules.symbolic.revision.declaring import new_declarations
from mlrules.symbolic.revision.edits import Edit, outcome, place
from mlrules.symbolic.revision.includes import file_of, included_files, written_out
from mlrules.symbolic.revision.rewording import Style, marked, reworded

_CLAUSE_KEYWORDS = ("", "@rule", "@learned")
_MODELS = 20  # the number of clauses that show the author's style


def patched(theory: Theory, edits: Iterable[Edit]) -> Theory:
    """`theory` after `edits`, with any new columns declared. It prints and saves as its author's
    text, in which only what has to change has changed. Clauses keep their old sources.
    """
    written = as_written(theory)
    page = _Page(passages_of(written, theory.statements))
    for edit in edits:
        page.apply(edit)
    for declaration in new_declarations(theory, Theory(page.statements)):
        page.declare(declaration)
    if not states(joined(with_reprints(page.passages, "@include")), page.statements):
        return Theory(page.statements)
    text = joined(page.passages, written.text)
    return Theory(page.statements, written._replace(text=text), verbatim=True)


def diff_of(theory: Theory, edits: Iterable[Edit]) -> str:
    """`edits` as a unified diff of the files that they belong in, which may be included ones."""
    edits, written = [*edits], as_written(theory)
    revised = patched(theory, edits)
    main = _Page(passages_of(written, theory.statements))
    included = included_files(main.passages)
    homes = [_home(main.statements, edit) for edit in edits] if included else []
    if not included.keys() & homes:
        return diff(theory, revised)
    pages = {file: _Page(passages) for file, (_, passages) in included.items()}
    for edit, home in zip(edits, homes, strict=True):
        pages.get(home, main).apply(edit)
    for declaration in new_declarations(theory, revised):
        main.declare(declaration)
    files = [(written.file, written.text, main), *((f, included[f][0], pages[f]) for f in pages)]
    return "".join(file_diff(file, text, joined(page.passages, text)) for file, text, page in files)


def _home(statements: list[Statement], edit: Edit) -> str:
    """The file of the clause that `edit` changes, or of the one that its new rule goes beside."""
    if clause := edit.before or edit.ahead_of:
        return file_of(clause)
    alike = [each for each in statements if edit.after and _are_alike(each, edit.after)]
    return file_of(alike[-1]) if alike else ""


class _Page:
    def __init__(self, passages: list[Passage]) -> None:
        self.passages = passages

    @property
    def statements(self) -> list[Statement]:
        return [statement for passage in self.passages for statement in passage.statements]

    def apply(self, edit: Edit) -> None:
        index, clauses = place(self.statements, edit), outcome(edit)
        if edit.before is None:
            self._add(index, clauses[0])
            return
        at = self._opened(index)
        passage = self.passages[at]
        if clauses:
            self.passages[at : at + 1] = _revised(passage, clauses[0], self._style(at))
        else:
            remarks = without(passage.text, tokens_of(passage.text))
            self.passages[at] = Passage(marked(passage.text, remarks, "rule"))

    def declare(self, declaration: Declaration) -> None:
        """Lengthen the last list of its kind or, if that is full, start another after it."""
        kinds = [isinstance(s, Declaration) and s.kind for s in self.statements]
        at = self._owners()[max(i for i, kind in enumerate(kinds) if kind == declaration.kind)]
        text, statements, keyword = self.passages[at]
        line, statements = statement_text(declaration), (*statements, declaration)
        if keyword == f"@{declaration.kind}":
            stop = extent([*tokens_of(text)][-2]).stop
            comma = "，" if "，" in text[:stop] else ", "
            text = spliced(text, slice(stop, stop), comma + line[len(keyword) + 1 : -1])
            if max(map(len, text.split("\n"))) <= WIDTH and states(text, statements):
                self.passages[at] = Passage(text, statements, keyword)
                return
        self._insert(at + 1, Passage(line + "\n", (declaration,), f"@{declaration.kind}"))

    def _add(self, index: int, clause: Clause) -> None:
        """A rule goes next to one of its predicate, or else in a paragraph of its own."""
        statements, owners = self.statements, self._owners()
        if 0 < index < len(owners) and owners[index - 1] == owners[index]:
            self._opened(index)
            owners = self._owners()
        if index and _are_alike(statements[index - 1], clause):
            at, gap = owners[index - 1] + 1, ""
        elif index < len(owners) and _are_alike(statements[index], clause):
            at, gap = owners[index], ""
        else:
            at, gap = (owners[index - 1] + 1, "\n") if index else (len(self.passages), "")
        text = self._style(at - 1).rule(clause)
        text = text if states(text, [clause]) else str(clause)
        self._insert(at, Passage(f"{gap}{text}\n", (clause,)))

    def _insert(self, at: int, passage: Passage) -> None:
        is_mid_line = joined(self.passages[:at])[-1:] not in ("", "\n")
        self.passages[at:at] = [Passage("\n" * is_mid_line), passage]

    def _owners(self) -> list[int]:
        """The passage of each statement."""
        return [at for at, passage in enumerate(self.passages) for _ in passage.statements]

    def _opened(self, index: int) -> int:
        """The passage of a statement, once that is written out in this text, in clause syntax."""
        at = self._owners()[index]
        if self.passages[at].keyword == "@include":  # all, or a shared file would be read again
            self.passages = [*written_out(self.passages)]
        elif self.passages[at].keyword == "@textbook":
            self.passages[at : at + 1] = reprinted(self.passages[at])
        return self._owners()[index]

    def _style(self, at: int) -> Style:
        """That of the rules nearest to a passage, or of the facts if there are none."""
        ranked = sorted((c.body == "true", abs(i - at), i) for i, c in self._clauses())
        return Style(self.passages[i].text for *_, i in reversed(ranked[:_MODELS]))

    def _clauses(self) -> Iterator[tuple[int, Clause]]:
        for at, passage in enumerate(self.passages):
            match passage:
                case Passage(_, (Clause() as clause,), keyword) if keyword in _CLAUSE_KEYWORDS:
                    yield at, clause


def _are_alike(statement: Statement, clause: Clause) -> bool:
    return isinstance(statement, Clause) and indicator(statement.head) == indicator(clause.head)


def _revised(passage: Passage, clause: Clause, style: Style) -> list[Passage]:
    passage = passage._replace(statements=(clause,))
    with suppress(Error, IndexError):  # such as a clause that is written as :-(Head, Body)
        if states(text := reworded(passage.text, clause, style), [clause]):
            return [passage._replace(text=text)]
    return reprinted(passage)
