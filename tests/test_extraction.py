import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier

import mlrules as ml


class Clerk:
    """A model whose rule is known."""

    def predict(self, X):
        X = pd.DataFrame(X) if isinstance(X, list) else X
        return np.where((np.asarray(X["age"]) > 40) & (np.asarray(X["job"]) == "nurse"), "y", "n")


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    age, job = rng.integers(30, 52, 200), rng.choice(["nurse", "cook", "clerk"], 200)
    return pd.DataFrame({"id": range(200), "years": age - 20, "age": age, "job": job})


@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, lambda t: t.to_dict("records")])
def test_the_models_own_rule_is_found_and_not_a_correlate(people, form):
    extraction = ml.extract_rules(Clerk(), form(people), queries=500)
    assert {term.args[0] for term in extraction.rules.declared("input")} == {"age", "job"}
    assert ml.decide(extraction.rules, people).to_list() == Clerk().predict(people).tolist()
    assert (extraction.fidelity, extraction.tested) == (1, 50)
    assert sum(int(clause.citation.split()[0]) for clause in extraction.rules.clauses) == 200


def test_fidelity_is_near_that_on_new_rows():
    X, new = np.random.default_rng(1).normal(size=(2, 800, 2))
    model = KNeighborsClassifier().fit(X, X.sum(axis=1) > 0)
    extraction = ml.extract_rules(model, X, queries=1000)
    agreement = np.mean(ml.decide(extraction.rules, new).to_list() == model.predict(new))
    assert 0.9 < agreement < 1
    assert extraction.fidelity == pytest.approx(agreement, abs=0.04)


def test_a_model_with_one_answer(people):
    extraction = ml.extract_rules(Clerk(), people.assign(age=20), queries=50)
    assert [str(clause.head) for clause in extraction.rules.clauses] == ["label(_, n)"]


def test_the_command_gives_rules_for_a_saved_network(people, mlrules, tmp_path):
    people[["age", "job"]].assign(Old=people["age"] > 40).to_csv(tmp_path / "t.csv", index=False)
    mlrules("learn", "t.csv", "--target", "old", "--method", "perceptron", "-o", "m.npz")
    done = mlrules("learn", "m.npz", "--data", "t.csv")
    assert "agree with the model on 100.0% of 50" in done.stderr
    assert ml.decide(ml.parse(done.stdout), [{"age": 50}, {"age": 31}]).to_list() == [True, False]


def test_a_column_that_counts_the_rows_may_be_what_the_model_reads():
    class Seniority:
        def predict(self, X):
            return [row["id"] > 30 for row in X]

    rows = [{"id": number, "size": number % 7} for number in range(1, 61)]
    assert ml.extract_rules(Seniority(), rows, queries=50).fidelity > 0.9
