"""A workload in the rule language."""

from benchmarks.deciding.workload import TARGET, Rule, Workload


def text(workload: Workload) -> str:
    columns = ", ".join(f"{column}/2" for column in workload.columns)
    ratios = [
        f"{name}(A, R) if {below}(A, D), D > 0, {above}(A, N), R is N / D."
        for name, (above, below) in workload.ratios.items()
    ]
    clauses = [*map(clause, workload.rules), *ratios]
    return "\n".join([f"@target {TARGET}/1.", f"@operational {columns}.", *clauses, ""])


def clause(rule: Rule) -> str:
    goals = [f"{concept}(A)" for concept in rule.needs]
    for field, operator, value in rule.tests:
        if operator == "=":
            goals.append(f"{field}(A, {value})")
        else:
            goals += [f"{field}(A, {field.title()})", f"{field.title()} {operator} {value}"]
    goals += [f"not {concept}(A)" for concept in rule.unless]
    return f"{rule.head}(A) if {', '.join(dict.fromkeys(goals))}."
