"""Every feature, as a user would reach it. `{n}` stands for the size of the input."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.sweep import inputs

Sizes = tuple[int, int]


class Case(NamedTuple):
    """`sizes` are the tiny and the usual one. `python` has statements by the name of their step,
    `commands` are parted by semicolons, and `repl` is typed at a top level on t.rules.
    A command may end with one of `statuses`.
    """

    name: str
    files: Callable[[int], inputs.Files]
    sizes: Sizes
    python: dict[str, str]
    commands: str = ""
    repl: str = ""
    statuses: tuple[int, ...] = (0,)


def _learner(learner: str, taught: str, rows: str, row: str) -> dict[str, str]:
    return {
        "fit": f"model = ml.{learner}.fit({taught})",
        "predict": f"model.predict({rows})",
        "one": f"model.predict({row})",
        "save": "model.save('m.npz')",
        "load": "ml.load_model('m.npz')",
    }


def _on_table(
    method: str,
    learner: str,
    files: Callable[[int], inputs.Files] = inputs.claims,
    sizes: Sizes = (20, 2000),
    options: str = "--target pay",
    table: str = "t.csv",
    name: str = "",
) -> Case:
    taught = f"'{table}', 'pay'" if "--target" in options else f"'{table}'"
    steps = _learner(learner, taught, f"'{table}'", f"[first('{table}')]")
    source = f"t.rules --data {table}" if "t.rules" in learner else table
    command = f"learn {source} --method {method} {options}"
    if method not in _GIVE_RULES:
        command += " -o m.npz"
    return Case(name or method, files, sizes, steps, command)


def _on_goals(name: str, learner: str, theory: str, command: str = "", repl: str = "") -> Case:
    taught = "lines('goals.txt')" if name in ("speedup", "rote") else ""
    made = f"{learner}(ml.load('{theory}.rules'))"
    steps = _learner(made, taught, "lines('goals.txt')", "['ships(p0)']")
    return Case(name, inputs.depot, (9, 200), steps, command, repl)


def _steps(**statements: str) -> dict[str, str]:
    return statements


_GIVE_RULES = {"rules", "tree", "clusters", "associations", "laws", "revision", "kbann"}
_THEORY, _FACTS, _RULES = "ml.load('t.rules')", (9, 2000), (5, 200)
_CASES = "ml.load('a.rules'), ml.load('b.rules')"

CASES = [
    Case("parse", inputs.depot, _FACTS, _steps(parse=f"{_THEORY}.clauses")),
    Case(
        "ask",
        inputs.depot,
        _FACTS,
        _steps(start=f"engine = ml.Engine({_THEORY})", ask="engine.ask('ships(P)')"),
        "ask t.rules ships(P)",
        "ships(P).",
    ),
    Case(
        "why",
        inputs.depot,
        _FACTS,
        _steps(why=f"str(ml.Engine({_THEORY}).explain('ships(p1)'))"),
        "why t.rules ships(p1)",
        "why(ships(p0)). why(ships(p1)).",
        statuses=(1,),
    ),
    Case(
        "decide",
        inputs.claims,
        (20, 10_000),
        _steps(decide=f"ml.decide({_THEORY}, 't.csv').to_list()"),
        "decide t.rules t.csv",
    ),
    Case(
        "decide-by-model",
        inputs.claims,
        (20, 1000),
        {},
        "learn t.csv --method perceptron --target pay -o m.npz; decide m.npz t.csv",
    ),
    Case(
        "policy",
        inputs.handbook,
        _RULES,
        _steps(
            start=f"policy = ml.Policy({_THEORY})",
            decide="for age in range(100): policy.decide({'age': age, 'region': 'east'})",
        ),
    ),
    Case(
        "check",
        inputs.handbook,
        _RULES,
        _steps(check=f"ml.check({_THEORY})"),
        "check t.rules",
        statuses=(0, 1),
    ),
    Case("fmt", inputs.handbook, _RULES, _steps(write=f"str({_THEORY})"), "fmt t.rules"),
    Case(
        "export",
        inputs.handbook,
        _RULES,
        _steps(prolog=f"{_THEORY}.to_prolog()", sql=f"{_THEORY}.to_sql()"),
        "export t.rules --to sql",
        'save("t.pl").',
    ),
    Case(
        "mapping",
        lambda size: inputs.stories(size) | {"t.rules": ""},
        (3, 20),
        _steps(map=f"ml.map_analogy({_CASES})"),
        "analogy a.rules b.rules",
        'analogy("a.rules", "b.rules").',
    ),
    Case(
        "knowledge",
        inputs.depot,
        (9, 200),
        _steps(
            tell=f"kb = ml.KnowledgeBase('base'); kb.tell({_THEORY})",
            feedback="kb.feedback('ships(p0)', True)",
            ask="kb.ask('ships(P)')",
        ),
        "kb init base t.rules; kb feedback base ships(p0) true; kb ask base ships(P)",
    ),
    _on_goals("ebg", "EBG", "t", "learn t.rules", "learn(ships(p0))."),
    _on_goals("speedup", "Speedup", "t", "learn t.rules --method speedup --goals goals.txt"),
    _on_goals("rote", "Rote", "t"),
    _on_goals("induction", "Induction", "known", "learn known.rules --method induction"),
    Case(
        "version-space",
        inputs.crates,
        (6, 100),
        _learner(
            f"VersionSpace({_THEORY})", "", "model.theory.examples", "model.theory.examples[:1]"
        ),
    ),
    _on_goals("revision-of-goals", "Revision", "flawed"),
    Case(
        "analogy",
        inputs.stories,
        (3, 20),
        _learner(
            "Analogy()",
            "lines('all.txt'), [*'abcde'] * {n}",
            "lines('all.txt')[:15]",
            "lines('all.txt')[:1]",
        ),
    ),
    Case(
        "qlearning",
        inputs.maze,
        (9, 100),
        _learner(f"QLearning({_THEORY})", "", *["[ml.Term('at', 1, 1)]"] * 2),
        "learn t.rules --method qlearning",
    ),
    Case(
        "selfplay",
        inputs.race,
        (2, 20),
        _learner(f"SelfPlay({_THEORY}, games={{n}})", "", *["[model.state()]"] * 2),
        "learn t.rules --method selfplay --set games={n} -o m.npz",
    ),
    _on_table("rules", "RuleList()"),
    _on_table("rules", "RuleList()", inputs.wide, (4, 50), name="rules-wide"),
    _on_table("tree", "DecisionTree()"),
    _on_table("tree", "DecisionTree()", sizes=(20, 30_000), name="tree-long"),
    _on_table("hoeffding", "HoeffdingTree()"),
    _on_table("clusters", "ConceptClustering()", options=""),
    _on_table("associations", "AssociationRules()", options=""),
    _on_table("laws", "LawDiscovery()", inputs.measures),
    _on_table("revision", f"Revision({_THEORY})"),
    _on_table("kbann", f"KBANN({_THEORY})"),
    _on_table("semi", "SemiSupervised()", inputs.few_labels),
    _on_table("isomap", "Isomap()", inputs.measures, options=""),
    _on_table(
        "bags", "MultiInstance(bag='lot')", inputs.groups, (50, 2000), "--target pay --set bag=lot"
    ),
    _on_table(
        "ranker",
        "Ranker(query='lot')",
        inputs.groups,
        options="--target pay --set query=lot",
        table="graded.csv",
    ),
    _on_table("perceptron", "Perceptron()"),
    _on_table("mlp", "MLP()"),
    *(
        _on_table(learner.lower(), f"{learner}()", inputs.patterns, (20, 500), options="")
        for learner in ("Hebbian", "Competitive", "SOM", "Hopfield", "Boltzmann")
    ),
]
