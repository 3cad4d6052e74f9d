"""scikit-learn's own checks, on every learner that takes plain arrays."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

import mlrules as ml
from mlrules.neural.network import Network

QUICK = {
    **{
        name: {"epochs": 5} for name in ("Perceptron", "Hebbian", "Competitive", "SOM", "Boltzmann")
    },
    **{name: {} for name in ("MLP", "Hopfield", "DecisionTree", "RuleList", "ConceptClustering")},
    **{name: {} for name in ("HoeffdingTree", "Isomap", "SemiSupervised")},
    "AssociationRules": {"max_length": 3},
    "LawDiscovery": {"max_terms": 1},
}
EXCUSED = {
    "check_estimators_unfitted": "NotFittedError is our own, so scikit-learn is not needed",
    "check_estimators_empty_data_messages": "the message has other words",
    "check_supervised_y_2d": "a column of labels is taken without scikit-learn's warning",
}
EXCUSED_FOR_MLP = {"check_classifiers_regression_target": "a continuous y chooses regression"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", QUICK)
def test_scikit_learn_checks(name):
    learner = getattr(ml, name)(**QUICK[name])
    excused = EXCUSED | (EXCUSED_FOR_MLP if name == "MLP" else {})
    results = check_estimator(learner, expected_failed_checks=excused, on_fail=None, on_skip=None)
    assert len(results) > 30
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    if not isinstance(learner, Network):  # the message names the columns, and not the learner
        refusal = failures.pop("check_n_features_in_after_fitting").__cause__
        assert "is expecting 4 features as input: x1, x2" in str(refusal)
    assert failures == {}
