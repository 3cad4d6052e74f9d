import gzip
import random
import zipfile
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import mlrules as ml
from mlrules.statistical.associations import itemsets, listing

SHOP = [
    ["bread", "milk"],
    ["bread", "nappies", "beer", "eggs"],
    ["milk", "nappies", "beer", "cola"],
    ["bread", "milk", "nappies", "beer"],
    ["bread", "milk", "nappies", "cola"],
]


def counts_of(baskets, least):
    items = sorted({item for basket in baskets for item in basket})
    sets = (frozenset(c) for n in range(len(items) + 1) for c in combinations(items, n))
    counts = {each: sum(each <= set(basket) for basket in baskets) for each in sets}
    return {each: count for each, count in counts.items() if count >= least}


def found(X, support=0.4, **settings):
    sets = ml.AssociationRules(support, **settings).fit(X).itemsets_
    counts = {each.items: each.baskets for each in sets}
    assert len(counts) == len(sets)
    return counts


def random_baskets(seed):
    draw = random.Random(seed)
    size, always = draw.choice([5, 20, 100]), [9] * (seed % 2)
    baskets = [draw.choices(range(6), k=draw.randrange(8)) + always for _ in range(size)]
    return baskets, draw.randint(1, size // 3)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("closed", [False, True])
def test_item_sets_equal_brute_force(seed, closed):
    (baskets, least), longest = random_baskets(seed), [None, 2, 3][seed % 3]
    counts = counts_of(baskets, least)
    assert found(baskets, least / len(baskets), closed=closed, max_length=longest) == {
        each: count
        for each, count in counts.items()
        if 0 < len(each) <= (longest or 9)
        and not (closed and any(each < other and count == counts[other] for other in counts))
    }


@pytest.mark.parametrize("seed", range(8))
def test_rules_equal_brute_force(seed):
    baskets, least = random_baskets(seed)
    counts, total = counts_of(baskets, least), len(baskets)
    sure = {(s - {i}, i): count / counts[s - {i}] for s, count in counts.items() for i in s}
    strong = {(body, head) for (body, head), share in sure.items() if body and share >= 0.5}
    rules = ml.AssociationRules(least / total, closed=seed > 5).fit(baskets).associations_
    strong = {(body, head) for body, head in strong if seed <= 5 or len(body) < 4}
    assert {rule[:2] for rule in rules} == strong
    for body, head, support, confidence, lift, _ in rules:
        assert (support, confidence) == (counts[body | {head}] / total, sure[body, head])
        assert lift == pytest.approx(confidence / sure[frozenset(), head])
    assert rules.to_pandas().lift.is_monotonic_decreasing
    assert {rule[:2] for rule in rules.described(rules.informative)} == {
        (body, head)
        for body, head in strong
        if all(sure[body, head] > sure[part, head] for part in counts if part < body)
    }


@pytest.mark.parametrize("separator", [" ", ",", ", ", ";", "\t"])
@pytest.mark.parametrize("name", ["shop.csv", "shop.dat.gz"])
def test_basket_files(tmp_path, separator, name):
    text = "\r\n".join(map(separator.join, SHOP)).encode("utf-16")
    (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    assert found(tmp_path / name) == found(SHOP)


@pytest.mark.parametrize(
    "lines",
    [
        [",".join([*basket, "", ""][:4]) for basket in SHOP],
        ["Item(s),Item 1,Item 2,Item 3,Item 4", *(f"{len(b)},{','.join(b)}" for b in SHOP)],
        ["id,items", *(f'{i},"{",".join(b)}"' for i, b in enumerate(SHOP))],
        ["Order ID,Product", *(f"{i},{item}" for i, b in enumerate(SHOP) for item in b)],
    ],
)
def test_spreadsheet_layouts(tmp_path, lines):
    (tmp_path / "shop.csv").write_text("\n".join(lines))
    assert found(tmp_path / "shop.csv") == found(SHOP)


def test_a_doubtful_file_names_the_setting(tmp_path):
    (tmp_path / "even.csv").write_text("a,b\nb,c\nb,a\n")
    with pytest.raises(ml.InputError, match="set layout"):
        found(tmp_path / "even.csv")
    assert found(tmp_path / "even.csv", layout="baskets")[frozenset("ab")] == 2
    assert found(tmp_path / "even.csv", layout="table")[frozenset(["a = b"])] == 2


def test_one_hot_and_long_frames():
    long = pd.DataFrame([(i, item) for i, b in enumerate(SHOP) for item in b], columns=["k", "v"])
    wide = pd.crosstab(long.k, long.v).reset_index(drop=True)
    assert found(long, transaction="k", item="v") == found(long, layout="long") == found(SHOP)
    assert found(wide) == found(wide > 0) == found(SHOP)


def test_basket_rules_run_and_recommend():
    learner = ml.AssociationRules(0.6, min_confidence=0.9).fit(SHOP)
    assert learner.predict([["beer"], ["beer", "nappies"], ["tea"]]) == [["nappies"], [], []]
    assert learner.explain(["beer"]) == [({"beer"}, "nappies", 0.6, 1, 1.25, 3)]
    with ml.Engine(ml.parse(f"{learner.rules_}\nhas(ann, beer).")) as engine:
        assert engine.ask("likely(ann, X)") == [{"X": "nappies"}]


@pytest.fixture
def table():
    draw = np.random.default_rng(0)
    age, job = draw.integers(18, 80, 80).astype(float), draw.choice(["it's", "none", "farm"], 80)
    pays = np.where((age > 50) | (job == "farm"), "yes", "no")
    return pd.DataFrame({"Age": np.where(age % 9, age, np.nan), "job": job, "pays": pays})


def test_table_rules_cite_what_they_give(table):
    learner = ml.AssociationRules().fit(table)
    rules = learner.rules_
    heads = ml.Theory(rules.statements[: -len(rules.clauses)])
    clause = next(each for each in rules.clauses if each.head.args[1] == "pays = yes")
    blank = table.assign(pays=None)
    fires = np.array([*map(bool, ml.decide(heads + ml.Theory([clause]), blank).to_list())])
    right = (fires & (table.pays == "yes")).sum()
    assert f"({right}), confidence {right / fires.sum():.1%}" in clause.citation
    assert "pays = yes" in learner.predict([{"job": "farm"}])[0]


def test_class_rules_decide_as_they_predict(table):
    learner = ml.AssociationRules().fit(table, "pays")
    rows = table.assign(job=table.job.replace({"it's": "new"}))
    assert ml.decide(ml.parse(str(learner.rules_)), rows).to_list() == [*learner.predict(rows)]
    assert learner.score(table, "pays") > 0.85
    assert {rule.consequent for rule in learner.associations_} == {"pays = yes", "pays = no"}


def test_limits_suggest_a_support(monkeypatch):
    monkeypatch.setattr(itemsets, "_COMFORTABLE", 10)
    monkeypatch.setattr(listing, "MAX_RULES", 30)
    learner = ml.AssociationRules(0.2).fit(SHOP)
    with pytest.raises(ml.LimitError, match=r"(?s)rules.*set min_support=0\.45"):
        len(learner.associations_)
    for each in (learner, ml.AssociationRules(0.2, closed=True).fit(SHOP)):
        assert each.report_
        assert each.rules_.statements
    monkeypatch.setattr(itemsets, "MAX_SETS", 20)
    with pytest.raises(ml.LimitError, match=r"(?s)item sets.*set min_support=0\.45"):
        found(SHOP, 0.2)


@pytest.mark.parametrize("X", [[], [[]], ["bread milk"], [[["a"]]], [1, 2], None, "absent.dat"])
def test_bad_input(X):
    with pytest.raises(ml.InputError):
        found(X)


@pytest.mark.parametrize("title", ["Sales report\n\n", "\nSales, March\nNorth\n,,\n\n"])
@pytest.mark.parametrize("name", ["shop.csv", "shop.dat"])
def test_a_title_is_no_basket(tmp_path, title, name):
    (tmp_path / name).write_text(title + "\n".join(map(",".join, SHOP)))
    sets = ml.AssociationRules(0.2).fit(tmp_path / name).itemsets_
    assert (sets.baskets, sets.all_items) == (5, 6)


@pytest.mark.parametrize("text", ["tea jam\n\nb c\nb jam", "tea\n\nb c\n\nb", "7\n\n1 2\n1"])
def test_a_first_basket_is_no_title(tmp_path, text):
    (tmp_path / "shop.dat").write_text(text)
    assert ml.AssociationRules().fit(tmp_path / "shop.dat").itemsets_.baskets == 3


def test_a_long_table_gets_an_answer_for_each_order_in_turn():
    learner = ml.AssociationRules(0.4).fit([["a", "b"], ["c", "d"]] * 3)
    orders = pd.DataFrame({"order_id": [9, 5, 7], "item": ["a", None, "c"]})
    assert learner.predict(orders) == [["b"], [], ["d"]]


@pytest.mark.parametrize("closed", [False, True])
def test_a_model_file_has_only_what_is_frequent(tmp_path, table, closed):
    table.loc[0, "job"] = "secret"
    for X, y in [([*SHOP, ["milk", *["secret"] * 5]], None), (table, None), (table, "pays")]:
        learner = ml.AssociationRules(0.2, closed=closed).fit(X, y)
        learner.save(tmp_path / "model")
        with zipfile.ZipFile(tmp_path / "model") as archive:
            assert b"secret" not in archive.read("model.json")
        loaded = ml.load_model(tmp_path / "model")
        assert [*loaded.itemsets_] == [*learner.itemsets_]
        assert str(loaded.rules_) == str(learner.rules_)


def test_the_file_does_not_grow_with_the_baskets(tmp_path):
    for count in (1, 100):
        ml.AssociationRules(0.4).fit(SHOP * count).save(tmp_path / str(count))
    assert (tmp_path / "100").stat().st_size < (tmp_path / "1").stat().st_size + 50


@pytest.mark.parametrize("most", [2, 20])
def test_rules_give_what_predict_does(table, most):
    holed = table.mask(np.random.default_rng(0).random(table.shape) < 0.3)
    ticks = pd.DataFrame([dict.fromkeys(basket, 1) for basket in SHOP]).fillna(0)
    for X, rows in [(table, holed), (ticks, ticks), (ticks > 0, ticks > 0)]:
        learner = ml.AssociationRules(max_rules=most).fit(X)
        decided = ml.decide(ml.parse(str(learner.rules_)), rows).to_list()
        assert [*map(set, learner.predict(rows))] == [set(each or ()) for each in decided]
        assert learner.n_features_in_ == X.shape[1]
    learner = ml.AssociationRules(max_rules=most).fit(SHOP)
    with ml.Engine(learner.rules_ + ml.parse("has(a, beer). has(a, nappies). has(a, cola).")) as e:
        asked = {answer["X"] for answer in e.ask("likely(a, X)")}
    assert asked == {*learner.predict([["beer", "nappies", "cola"]])[0]}


def test_weights_bring_out_a_rare_class():
    X, y = {"sign": ["a"] * 20 + ["b"] * 80}, ["ill"] * 8 + ["well"] * 92
    for weights, label in [(None, "well"), ("balanced", "ill")]:
        learner = ml.AssociationRules(class_weight=weights).fit(X, y)
        assert [*learner.predict({"sign": ["a", "b"]})] == [label, "well"]
