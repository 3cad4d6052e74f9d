"""Mean accuracy and size over all the public sets, on the same folds as Weka's learners."""

from benchmarks.classifiers import data, weka
from benchmarks.classifiers.scores import mean, score
from benchmarks.measure import row

PAIRS = [("DecisionTree", "J48", "leaves"), ("RuleList", "JRip", "rules")]


def smaller(work: str, ours: float, peer: str, theirs: float) -> None:
    result = f"{ours / theirs:.2f}× the size"
    row(work, f"{ours:.1f}", f"{peer}: {theirs:.1f}", result, "< 1×", ours < theirs)


def run() -> None:
    tasks = data.cross_validated().values()
    for learner, peer, parts in PAIRS:
        ours = mean(score(learner, task) for task in tasks)
        theirs = mean(weka.score(peer, task) for task in tasks)
        work = f"{learner}, {len(tasks)} sets, {data.FOLDS}-fold: mean"
        gain = 100 * (ours.accuracy - theirs.accuracy)
        figures = f"{ours.accuracy:.2%}", f"{peer}: {theirs.accuracy:.2%}", f"{gain:+.2f} points"
        row(f"{work} accuracy", *figures, "no less", gain >= 0)
        smaller(f"{work} {parts}", ours.size, peer, theirs.size)
        if theirs.conditions:
            smaller(f"{work} conditions", ours.conditions, peer, theirs.conditions)
