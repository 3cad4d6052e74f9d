"""The names by which `mlrules learn --method` knows the learners that take `--set`."""

from typing import NamedTuple


class Method(NamedTuple):
    learner: str
    needs_labels: bool = True


ON_TABLES = {
    "rules": Method("RuleList"),
    "tree": Method("DecisionTree"),
    "clusters": Method("ConceptClustering", needs_labels=False),
    "associations": Method("AssociationRules", needs_labels=False),
    "laws": Method("LawDiscovery", needs_labels=False),
    "revision": Method("Revision"),
    "kbann": Method("KBANN"),
    "hoeffding": Method("HoeffdingTree"),
    "semi": Method("SemiSupervised"),
    "bags": Method("MultiInstance"),
    "ranker": Method("Ranker"),
    "isomap": Method("Isomap", needs_labels=False),
    "perceptron": Method("Perceptron"),
    "mlp": Method("MLP"),
    **{
        name.lower(): Method(name, needs_labels=False)
        for name in ("Hebbian", "Competitive", "SOM", "Hopfield", "Boltzmann")
    },
}
BY_PLAYING = {"qlearning": Method("QLearning"), "selfplay": Method("SelfPlay")}
