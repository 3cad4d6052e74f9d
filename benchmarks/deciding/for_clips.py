"""A workload in CLIPS: a fact for each row, tests inside its pattern, and salience for negation."""

import clips

from benchmarks.deciding.workload import TARGET, Rule, Test, Workload, tuples


class Clips:
    name = "clipspy"
    batches = (30, 100, 1000)
    rows = staticmethod(tuples)

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.concepts = [*dict.fromkeys(rule.head for rule in workload.rules)]
        slots = ["id", *workload.columns]
        self.fact = "(row " + "".join(f"({slot} %s)" for slot in slots) + ")"
        self.environment = clips.Environment()
        for router in [*self.environment.routers()]:  # each calls Python for every character read
            router.delete()
        self.environment.build(f"(deftemplate row {''.join(f'(slot {s})' for s in slots)})")
        self.environment.build("(defglobal ?*approved* = (create$))")
        for number, rule in enumerate(workload.rules):
            self.environment.build(self.defrule(number, rule))

    def decide(self, rows: list[tuple]) -> list[bool]:
        self.environment.reset()
        self.environment.load_facts("".join(self.fact % row for row in rows))
        self.environment.run()
        approved = set(self.environment.eval("?*approved*"))
        return [row[0] in approved for row in rows]

    def defrule(self, number: int, rule: Rule) -> str:
        patterns = [self.row_pattern(rule)] if rule.tests else []
        patterns += [f"({concept} ?id)" for concept in rule.needs]
        patterns += [f"(not ({concept} ?id))" for concept in rule.unless]
        action = f"(assert ({rule.head} ?id))"
        if rule.head == TARGET:
            action = "(bind ?*approved* ?*approved* ?id)"
        salience = f"(declare (salience {self.concepts.index(rule.head)}))"
        return f"(defrule r{number} {salience} {' '.join(patterns)} => {action})"

    def row_pattern(self, rule: Rule) -> str:
        """Constants come first, as CLIPS hashes them and shares them between rules."""
        constants = {field: value for field, operator, value in rule.tests if operator == "="}
        slots = {c: f"?{c}" for c in self.workload.columns_of(rule) if c not in constants}
        checks = "".join(f"&:{self.check(test)}" for test in rule.tests if test.operator != "=")
        cells = "".join(f"({slot} {cell})" for slot, cell in (constants | slots).items())
        return f"(row {cells} (id ?id{checks}))"

    def check(self, test: Test) -> str:
        ratio = self.workload.ratios.get(test.field)
        field = "(/ ?{} ?{})".format(*ratio) if ratio else f"?{test.field}"
        return f"({test.operator} {field} {test.value})"
