"""A workload in clingo, which has integers only: decimals are scaled, and ratios multiplied out."""

import clingo
import pandas as pd

from benchmarks.deciding.workload import TARGET, Rule, Test, Workload, tuples


class Clingo:
    name = "clingo"
    batches = (1000, 5000, 20_000)

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.decimals = [*workload.frame(1).select_dtypes(float)]
        self.fact = f"row({','.join(['%s'] * (len(workload.columns) + 1))})."
        self.program = "\n".join(
            [*map(self.clause, workload.rules), f"#show. #show A: {TARGET}(A)."]
        )

    def rows(self, frame: pd.DataFrame) -> list[tuple]:
        scaled = {name: (frame[name] * 100).round().astype(int) for name in self.decimals}
        return tuples(frame.assign(**scaled))

    def decide(self, rows: list[tuple]) -> list[bool]:
        control = clingo.Control()
        control.add("base", [], self.program + "".join(self.fact % row for row in rows))
        control.ground([("base", [])])
        with control.solve(yield_=True) as models:
            approved = {symbol.number for symbol in next(iter(models)).symbols(shown=True)}
        return [row[0] in approved for row in rows]

    def clause(self, rule: Rule) -> str:
        goals = [f"{concept}(A)" for concept in rule.needs]
        if rule.tests:
            constants = {field: value for field, operator, value in rule.tests if operator == "="}
            cells = (constants.get(name, f"V{name}") for name in self.workload.columns)
            goals.append(f"row(A,{','.join(cells)})")
        goals += [self.check(test) for test in rule.tests if test.operator != "="]
        goals += [f"not {concept}(A)" for concept in rule.unless]
        return f"{rule.head}(A) :- {', '.join(goals)}."

    def check(self, test: Test) -> str:
        field, operator, value = test
        scaled = round(float(value) * 100)
        if field in self.workload.ratios:
            above, below = self.workload.ratios[field]
            return f"100 * V{above} {operator} {scaled} * V{below}"
        return f"V{field} {operator} {scaled if field in self.decimals else value}"
