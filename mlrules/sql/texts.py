"""The tests on text."""

from mlrules.sql.expressions import Unsupported, or_, sql
from mlrules.sql.paths import Test
from mlrules.sql.values import Scalar

_TEMPLATES = {
    "starts_with": "(LEFT({0}, LENGTH({1})) = {1})",
    "ends_with": "(RIGHT({0}, LENGTH({1})) = {1})",
    "contains": "(STRPOS({0}, {1}) > 0)",
    "equals_ignoring_case": "({0} = {1})",
}
TEXT_TESTS = {(name, 2) for name in _TEMPLATES} | {(name, 3) for name in list(_TEMPLATES)[:3]}


def text_test(name: str, text: Scalar, part: Scalar, how: Scalar | None = None) -> Test:
    manner = how.constant if how else "ignoring_case" if name.endswith("case") else "exactly"
    if not {text.kind, part.kind} <= {"text", "mixed"} or manner not in (
        "exactly",
        "ignoring_case",
    ):
        raise Unsupported(f"{name} is given something other than text")
    if manner == "exactly":
        return Test(sql(_TEMPLATES[name], text.sql, part.sql))
    folded = [sql("LOWER(UPPER({0}))", each.sql) for each in (text, part)]
    # Libraries disagree on the case of some letters outside Latin-1. Chinese has no case.
    odd = r"REGEXP_MATCHES({0}, '[^\x00-\xb4\xc0-\xde\xe0-\xfe　-鿿]')"
    return Test(sql(_TEMPLATES[name], *folded), hazard=or_(sql(odd, text.sql), sql(odd, part.sql)))
