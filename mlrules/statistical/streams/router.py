"""`Router`: the leaf of one dict, found without arrays."""

from collections.abc import Mapping
from typing import Any

from mlrules.statistical.rule_text import needs_of
from mlrules.statistical.streams.features import NotPlainError, plain_cell
from mlrules.statistical.streams.stream import Stream
from mlrules.tables.keywords import respeller


class Router:
    """It reads cells as `decide` does, and holds until the stream's next look or batch."""

    def __init__(self, stream: Stream) -> None:
        branches, schema = stream.nodes.branches, stream.schema
        needs = needs_of(branch.condition for branch in branches[::2])
        spellers = {name: respeller(n.keywords) for name, n in needs.items() if n.kind == "text"}
        headers = {schema.features[place].name: header for header, place in schema.places.items()}
        self._known = frozenset(schema.places)
        self._tests = {
            branch.parent: (2 * pair + 1, test, headers.get(test.column), spellers.get(test.column))
            for pair, branch in enumerate(branches[::2])
            for test in [branch.condition]
        }

    def leaf(self, row: Mapping[Any, Any]) -> int:
        if not self._known.issuperset(row):
            raise NotPlainError
        node = 0
        while found := self._tests.get(node):
            first, test, header, respell = found
            cell = plain_cell(row.get(header), test.kind)
            if respell and cell is not None:
                cell = respell(cell)
            if cell is None:
                holds = test.if_missing
            else:
                holds = (
                    cell in test.values if respell else cell <= test.high and not test.is_negated
                )
            node = first + (not holds)
        return node
