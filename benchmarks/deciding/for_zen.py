"""A workload as one compiled zen-engine expression, which stops as soon as it has its answer."""

import pandas as pd
import zen

from benchmarks.deciding.workload import TARGET, Rule, Test, Workload


class Zen:
    name = "zen-engine"
    batches = (10_000,)

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.evaluate = zen.compile_expression(self.concept(TARGET)).evaluate

    def rows(self, frame: pd.DataFrame) -> list[str]:
        return frame.to_json(orient="records", lines=True).splitlines()

    def decide(self, rows: list[str]) -> list[bool]:
        return [*map(self.evaluate, rows)]

    def concept(self, name: str) -> str:
        bodies = (self.body(rule) for rule in self.workload.rules if rule.head == name)
        return f"({' or '.join(bodies)})"

    def body(self, rule: Rule) -> str:
        negated = (f"(not {self.concept(name)})" for name in rule.unless)
        parts = [*map(self.concept, rule.needs), *map(self.test, rule.tests), *negated]
        return f"({' and '.join(parts)})"

    def test(self, test: Test) -> str:
        field = " / ".join(self.workload.ratios.get(test.field, [test.field]))
        value = f'"{test.value}"' if test.value.isidentifier() else test.value
        return f"{field} {'==' if test.operator == '=' else test.operator} {value}"
