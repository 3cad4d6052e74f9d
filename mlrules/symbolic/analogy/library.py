"""`CaseLibrary`: recalling the stored cases that are most like a probe."""

import os
import threading
from collections import abc
from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from mlrules.engine import wire
from mlrules.engine.session import TIMEOUT as GRACE
from mlrules.engine.session import Session, check_timeout
from mlrules.language.errors import InputError, suggest
from mlrules.language.statements import Case, Clause, Statement
from mlrules.language.terms import Term, Value
from mlrules.language.theory import Theory
from mlrules.symbolic.analogy.mapping import TIMEOUT, Mapping, map_analogy, vocabulary_for
from mlrules.symbolic.analogy.situations import (
    Situation,
    Vocabulary,
    check_taxonomy,
    situation,
    theory_of,
    vocabulary_of,
)
from mlrules.symbolic.analogy.store import built

_MEASURES = ("normalized", "score")
_SUFFIXES = (".rules", ".pl", ".dgr")
_BATCH = 500
_LEAST_SHORTLIST = 32
_CASES_PER_MAPPING = 300
_DAY = 86_400


class CaseLibrary:
    """Cases, indexed by their structure. What `vocabulary` or any case declares holds for all.

    `cases` is a theory of `@case` blocks, a file, a folder, a dict of names to cases, or a list.
    """

    def __init__(self, cases: Any = (), vocabulary: Any = None) -> None:
        self._cases: list[Situation] = []
        self._vocabulary: Vocabulary = (
            frozenset() if vocabulary is None else vocabulary_of(theory_of(vocabulary))
        )
        self._index: _Index | None = None
        self._lock = threading.RLock()
        self.add(cases)

    def add(self, cases: Any) -> Self:
        """Add a case or several, given as to the constructor. After an error, none is added."""
        with self._lock:
            new = situations(cases, len(self))
            vocabulary = self._vocabulary.union(*{case.vocabulary for case in new})
            check_taxonomy(vocabulary)
            everything = [*self._cases, *new]
            if new:
                self._indexed(everything, _words(vocabulary))
            self._cases, self._vocabulary = everything, vocabulary
        return self

    def recall(
        self,
        probe: Any,
        count: int = 3,
        *,
        by: str = "normalized",
        shortlist: int | None = None,
        timeout: float | None = TIMEOUT,
    ) -> list[Mapping]:
        """The mappings to `probe` from the `count` best cases, best first, `by` their `normalized`
        or plain `score`. At most `shortlist` cases are mapped. See docs/recall.md.
        """
        return [*self.nearest(probe, count, by, shortlist, timeout).values()]

    def nearest(
        self, probe: Any, count: int, by: str, shortlist: int | None, timeout: float | None
    ) -> dict[int, Mapping]:
        """What `recall` gives, under the positions of the cases."""
        check_search("count", count, by, shortlist, timeout)
        target, seconds = situation(probe), min(timeout or _DAY, _DAY)
        if not target.facts:
            return {}
        with self._lock:
            target = replace(target, vocabulary=target.vocabulary | self._vocabulary)
            check_taxonomy(target.vocabulary)
            words = _words(target.vocabulary)
            options = Term("options", count, by, self._allowance(count, shortlist), seconds)
            index = self._indexed(self._cases, words)
            is_late, *numbers = index.recall(target, words, options, seconds)
        share = timeout and timeout / max(1, len(numbers))
        found = {n: map_analogy(self._cases[n], target, limit=1, timeout=share) for n in numbers}
        best = [(number, mappings[0]) for number, mappings in found.items() if mappings]
        for _, mapping in best:
            mapping.is_cut_short |= bool(is_late)
        return dict(sorted(best, key=lambda pair: -getattr(pair[1], by)))

    def _allowance(self, count: int, shortlist: int | None) -> Value:
        if shortlist is None:
            return max(_LEAST_SHORTLIST, len(self) // _CASES_PER_MAPPING) + 4 * (count - 1)
        return "all" if shortlist >= len(self) else max(shortlist, count)

    def _indexed(self, cases: list[Situation], words: Vocabulary) -> "_Index":
        """The index is made anew only if `words` change the meaning of a case that is in it."""
        index, self._index = self._index, None
        if index is None or index.is_changed_by(words):
            index = _Index(words)
        index.extend(cases, words)
        self._index = index
        return index

    def __len__(self) -> int:
        return len(self._cases)

    def __iter__(self) -> Iterator[Situation]:
        return iter(self._cases)

    def rows(self) -> list[Value]:
        """The vocabulary, and then the name and facts of each case, as plain data."""
        return [sorted(self._vocabulary), *([case.name, *case.facts] for case in self)]

    @classmethod
    def from_rows(cls, rows: list[Value]) -> Self:
        """The inverse of `rows`. The index is made when it is first needed."""
        library = cls()
        library._vocabulary = frozenset(rows[0])
        library._cases = [of_facts(name, facts) for name, *facts in rows[1:]]
        return library

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_rows, (self.rows(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CaseLibrary) and self.rows() == other.rows()

    def __repr__(self) -> str:
        return f"<CaseLibrary of {len(self)} cases>"


class _Index:
    """The cases as prolog/recall.pl holds them, in a worker of their own."""

    def __init__(self, words: Vocabulary) -> None:
        self._session = Session(Theory())
        self._words = words
        self._cases: list[Situation] = []
        self._predicates: set[str] = set()
        self._scanned = 0

    def is_changed_by(self, words: Vocabulary) -> bool:
        changed = words ^ self._words
        if changed:
            self._predicates.update(*(case.predicates for case in self._cases[self._scanned :]))
            self._scanned = len(self._cases)
        return any(len(entry) != 2 or entry[1] in self._predicates for entry in changed)

    def extend(self, cases: list[Situation], words: Vocabulary) -> None:
        for first in range(len(self._cases), len(cases), _BATCH):
            batch = [case.facts for case in cases[first : first + _BATCH]]
            self._session.change([_request(Term("add_cases", first, batch, _terms(words)))])
            self._cases, self._words = cases, words

    def recall(self, probe: Situation, words: Vocabulary, options: Term, seconds: float) -> Any:
        request = _request(Term("recall", probe.facts, _terms(words), options))
        return self._session.call(request, seconds + GRACE)[0]


def _request(closure: Term) -> bytes:
    return wire.request(wire.encode(Term("service", "recall", closure)))


def _words(vocabulary: Vocabulary) -> Vocabulary:
    return vocabulary_for([of_facts("", (), vocabulary)], None, False)


def _terms(words: Vocabulary) -> list[Value]:
    return [built(name, rest) for name, *rest in sorted(words)]


def check_search(name: str, count: Any, by: Any, shortlist: Any, timeout: Any) -> None:
    """Refuse bad settings of a search for `count` cases, which the caller knows as `name`."""
    for setting, value in ((name, count), ("shortlist", 1 if shortlist is None else shortlist)):
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
            raise InputError(f"{setting} must be a whole number from 1, not {value!r}")
    if by not in _MEASURES:
        raise InputError(f"by must be normalized or score, not {by!r}", suggest(str(by), _MEASURES))
    check_timeout(timeout)


def of_facts(name: str, facts: Iterable[Value], vocabulary: Vocabulary = frozenset()) -> Situation:
    facts = tuple(facts)
    return Situation(name, facts, vocabulary, Theory(map(Clause, facts)))


def situations(given: Any, before: int = 0) -> list[Situation]:
    """Each case in `given`. One without a name is called after its place, as `case1`."""
    found = enumerate(_situations(given), before + 1)
    return [replace(s, name=f"case{n}") if s.name in ("case", "text") else s for n, s in found]


def _situations(given: Any) -> Iterator[Situation]:
    match given:
        case Situation():
            yield given
        case abc.Mapping():
            yield from (replace(situation(case), name=str(name)) for name, case in given.items())
        case str() | os.PathLike() if os.path.isdir(given):
            for file in _files(Path(given)):
                yield from (case for case in _situations(file) if case.facts)
        case Iterable() if not isinstance(given, str):
            members = list(given)
            if members and all(isinstance(member, Term) for member in members):
                members = [members]
            for member in members:
                is_one = isinstance(member, list | tuple)
                yield from [situation(member)] if is_one else _situations(member)
        case _:
            yield from map(situation, split(theory_of(given)))


def _files(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.iterdir() if file.suffix.lower() in _SUFFIXES)
    if not files:
        raise InputError(f"{folder} holds no cases", f"name their files {', '.join(_SUFFIXES)}")
    return files


def split(theory: Theory) -> list[Theory]:
    """`theory.case(name)` for each name, in one pass, or else the theory as it is."""
    shared = [each for each in theory.statements if not isinstance(each, Case)]
    blocks: dict[str, list[Statement]] = {}
    for each in theory.statements:
        if isinstance(each, Case):
            blocks.setdefault(each.name, []).append(each)
    return [Theory([*shared, *own]) for own in blocks.values()] or [theory]
