"""The text of one clause, changed token by token, with what is new in its author's style."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from lark import Token

from mlrules.language.errors import Error
from mlrules.language.parser import parse_goal
from mlrules.language.printer import WIDTH, atom_text, term_text
from mlrules.language.spans import comments, extent, spliced, tokens_of, without
from mlrules.language.statements import Clause
from mlrules.language.syntax import RULES_INFIX
from mlrules.language.terms import Value, flatten, operands, unflatten

_DEPTHS = dict.fromkeys(("OPEN", "OPEN_LIST", "OPEN_BRACES", "FUNCTOR"), 1) | dict.fromkeys(
    ("RPAR", "RSQB", "RBRACE"), -1
)
_LOOSER_THAN_AND = {name for name, operator in RULES_INFIX.items() if operator.priority > 1000}
_SYNONYMS = {"<=": "=<", "≤": "=<", "≥": ">=", "≠": "\\=", "\\+": "not"}


class _Outline:
    """The tokens of a clause: `parts` are its head and its conditions, each before a `joint`."""

    def __init__(self, text: str) -> None:
        self.text, tokens = text, [*tokens_of(text)]
        if tokens[0].type in ("RULE", "LEARNED"):
            tokens = tokens[[token.type for token in tokens].index("COLON") + 1 :]
        outer, depth = [], 0
        for i, token in enumerate(tokens[:-1]):
            outer += [i] * (not depth and i > 0)
            depth += _DEPTHS.get(token.type, 0)
        cuts = [i for i in outer if tokens[i] in (":-", "if")][:1]
        body = [i for i in outer if cuts and i > cuts[0]]
        self.is_loose = any(tokens[i] in _LOOSER_THAN_AND for i in body)
        cuts += [i for i in body if tokens[i] in (",", "and") and not self.is_loose]
        cuts.append(len(tokens) - 1)
        self.parts = [tokens[left + 1 : right] for left, right in pairwise([-1, *cuts])]
        self.joints = [tokens[i] for i in cuts]

    def place(self, index: int) -> slice:
        return extent(self.parts[index][0], self.parts[index][-1])

    def link(self, index: int) -> str:
        """What stands between a part and the next, but for comments."""
        joint = extent(self.joints[index])
        before = self.text[self.place(index).stop : joint.start]
        after = self.text[joint.stop : self.place(index + 1).start]
        return _space(before) + self.text[joint] + _space(after)


def _space(gap: str) -> str:
    _, newline, last = gap.rpartition("\n")
    return newline + last[: len(last) - len(last.lstrip())]


class Style:
    """How some clauses are punctuated. Where they differ, the last of them counts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.neck, self.link, self.end = " if ", ", ", "."
        self._spellings: dict[str, str] = {}
        for text in texts:
            outline = _Outline(text)
            self.end = text[extent(outline.joints[-1])]
            if len(outline.parts) > 1:
                self.neck = outline.link(0)
            if len(outline.parts) > 2:
                self.link = outline.link(len(outline.parts) - 2)
            for token in (token for part in outline.parts for token in part):
                mark, where = _mark(token, text)
                self._spellings[mark] = text[where]
        self._spellings.setdefault("not", "not" if "if" in self.neck else "\\+")

    def goal(self, goal: Value) -> str:
        text = term_text(goal, 998, words=self._spellings["not"] == "not")
        for token in [*tokens_of(f"{text} .")][-2::-1]:
            mark, where = _mark(token, text)
            text = spliced(text, where, self.spelled(mark, text[where]))
        return text

    def spelled(self, mark: str, default: str) -> str:
        is_punctuation = mark in ("(", ")", ",", *_SYNONYMS.values())
        return self._spellings.get(mark, default) if is_punctuation else default

    def rule(self, clause: Clause) -> str:
        """A new clause, without a name."""
        head, goals = self.goal(clause.head), [*map(self.goal, _conditions(clause))]
        text = head + self.neck * bool(goals) + self.link.join(goals) + self.end
        if len(text) > WIDTH and "\n" not in text:
            text = f"{head}{self.neck.rstrip()}\n    " + f"{self.link.rstrip()}\n    ".join(goals)
            return text + self.end
        return text


def _mark(token: Token, text: str) -> tuple[str, slice]:
    """What `token` means as punctuation, and where that is. A comma takes its space with it."""
    where = extent(token)
    if token.type == "FUNCTOR":
        return "(", slice(where.stop - 1, where.stop)
    if token == "," and text[where.stop : where.stop + 1] in (" ", "\n"):
        is_spaced = text[where.stop] == " "
        return "," * is_spaced, slice(where.start, where.stop + is_spaced)
    return _SYNONYMS.get(token, str(token)), where


def reworded(text: str, clause: Clause, style: Style) -> str:
    """`text`, with the head and the conditions of `clause`. Every comment stays."""
    outline, new = _Outline(text), [clause.head, *_conditions(clause)]
    old = [parse_goal(text[outline.place(i)]) for i in range(len(outline.parts))]
    if outline.is_loose and len(new) > 2:
        text = spliced(text, outline.place(1), f"({text[outline.place(1)]})")
    matcher = SequenceMatcher(None, [*map(repr, old)], [*map(repr, new)], autojunk=False)
    for _, first, stop, new_first, new_stop in reversed(matcher.get_opcodes()):
        paired = min(stop - first, new_stop - new_first)
        for index in reversed(range(first + paired, stop)):
            text = marked(text, _dropped(_Outline(text), index), "condition")
        for offset, goal in enumerate(new[new_first:new_stop]):
            if offset >= paired:
                text = _inserted(_Outline(text), first + offset, style.goal(goal), style)
            elif repr(goal) != repr(old[first + offset]):
                text = _changed(_Outline(text), first + offset, goal, style)
    return text


def marked(old: str, new: str, part: str) -> str:
    """A comment that has lost its line says so, or it would seem to be about the next."""
    alone = {line.strip() for line in old.split("\n")}
    return "\n".join(
        f"{line.rstrip()} ({part} dropped)"
        if line.lstrip().startswith("%") and line.strip() not in alone
        else line
        for line in new.split("\n")
    )


def _conditions(clause: Clause) -> list[Value]:
    return [] if clause.body == "true" else operands(clause.body)


def _dropped(outline: _Outline, index: int) -> str:
    text, part, joints = outline.text, outline.parts[index], outline.joints
    if index == len(outline.parts) - 1:
        stop = outline.place(index - 1).stop
        rest = without(text, [joints[-2], *part, joints[-1]])
        return spliced(rest, slice(stop, stop), text[extent(joints[-1])])
    leads = index > 1 and outline.link(index).startswith("\n")
    return without(text, [*part, joints[index - leads]])


def _inserted(outline: _Outline, index: int, goal: str, style: Style) -> str:
    """With `goal` as part `index`. A comment that ends a line stays with what it follows."""
    text, count = outline.text, len(outline.parts)
    link = outline.link(min(max(index - 1, 1), count - 2)) if count > 2 else style.link
    if count == 2 and "\n" in (neck := outline.link(0)) and "\n" not in link:
        link = link.rstrip() + _space(neck)
    if index == 1 and count > 1:
        start = outline.place(1).start
        return spliced(text, slice(start, start), goal + link)
    stop, joint = outline.place(index - 1).stop, extent(outline.joints[index - 1])
    before, newline, after = (link if index > 1 else style.neck).partition("\n")
    closer = "" if "\n" in text[stop : joint.start] else text[stop : joint.stop]
    remark = re.match(r"[ \t]*%.*", text[stop + len(closer) :])
    if newline and remark:
        where = slice(stop, stop + len(closer) + remark.end())
        return spliced(text, where, f"{before}{remark[0]}\n{after}{goal}{closer}")
    return spliced(text, slice(stop, stop), before + newline + after + goal)


def _changed(outline: _Outline, index: int, goal: Value, style: Style) -> str:
    text, where = outline.text, outline.place(index)
    if swapped := _swapped(text[where], goal, style):
        return spliced(text, where, swapped)
    if not any(comments(f"{text[where]} .")):
        return spliced(text, where, style.goal(goal))
    first, *others = outline.parts[index]
    return spliced(without(text, others), extent(first), style.goal(goal))


def _swapped(text: str, goal: Value, style: Style) -> str | None:
    """`text` as `goal`, if it has the same shape, with other names and numbers only."""
    items, wanted = flatten(parse_goal(text)), flatten(goal)
    if [*map(_shape, items)] != [*map(_shape, wanted)]:
        return None
    for i, item in enumerate(wanted):
        if repr(item) != repr(items[i]):
            items[i] = item
            step = unflatten(items)[0]
            text = next((t for t in _swaps(text, item, style) if _reads_as(t, step)), "")
            if not text:
                return None
    return text


def _shape(item: Value) -> Value:
    return (len(item), item[-1]) if type(item) is tuple else None


def _swaps(text: str, item: Value, style: Style) -> Iterator[str]:
    """`text` with `item`, a functor or a constant, in place of each token or negative number."""
    new = atom_text(item[0]) if type(item) is tuple else term_text(item, 999)
    for token, following in pairwise(tokens_of(f"{text} .")):
        where = extent(token)
        where = slice(where.start, where.stop - (token.type == "FUNCTOR"))
        for spelling in (style.spelled(new, new), f" {new}"):
            yield spliced(text, where, spelling)
        if token == "-" and following.type == "NUMBER":
            yield spliced(text, extent(token, following), new)


def _reads_as(text: str, goal: Value) -> bool:
    try:
        return repr(parse_goal(text)) == repr(goal)
    except Error:
        return False
