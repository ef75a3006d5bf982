from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import coat_core as cc
from coat_core.analysis.diagnosis.conditions import features_of
from coat_core.analysis.diagnosis.rules import Rule, find_rule
from coat_core.cases.cases import as_cases


def shops(rows=900, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 2)), columns=["size", "age"], index=np.arange(rows) + 100)
    return X.assign(shop=random.choice(["North", "East", "West"], rows)), random


def overlap(labels, flags):
    inside = flags.index.isin(labels)
    return (inside & flags).sum() / (inside | flags).sum()


@pytest.fixture(scope="module")
def planted():
    X, random = shops()
    spot = (X["shop"] == "East") & (X["age"] > 0)
    y = np.where(spot, random.random(len(X)) < 0.5, X["size"] > 0)
    return X, spot, cc.weak_spots(X.assign(sold=y), "sold", measure="euclidean:zscore")


def test_a_planted_spot_is_found_and_measured(planted):
    _, spot, spots = planted
    first = spots.frame.iloc[0]
    assert "shop is East" in first["rule"] and overlap(first["cases"], spot) > 0.7
    assert first["error"] == pytest.approx(0.5, abs=0.15) and first["error elsewhere"] < 0.1
    assert spots.headline.startswith(f"Where {first['rule']} ({first['rows']} rows), ") and len(spots.plot().data) == 2
    assert spots.errors[first["cases"]].mean() == pytest.approx(first["error"], abs=0.1)


def test_any_rows_are_put_into_words(planted):
    X, _, spots = planted
    words = spots.describe(X.index[(X["shop"] == "West") & (X["size"] < 0)])
    assert "shop is West" in words and "size is under" in words and "elsewhere" in words
    assert spots.describe(X.index[::3]).startswith("No short rule sets the 300 chosen rows apart")
    with pytest.raises(cc.InputError, match="None of these rows"):
        spots.describe([-1])


@pytest.mark.parametrize("kind", ["classes", "numbers", "groups"])
def test_noise_yields_none(kind):
    found = 0
    for seed in range(5):
        X, random = shops(400, seed)
        y, groups = random.normal(size=400), None
        if kind == "groups":  # Each group errs as one, and lies in one place.
            groups = np.arange(400) // 10
            X, y = X.iloc[groups], y[groups]
        spots = cc.weak_spots(X, y > 0 if kind == "classes" else y, measure="gower", groups=groups)
        found += len(spots.frame)
    assert not found and spots.headline.startswith("No weak spot") and len(spots.plot().data) == 1


def test_the_dear_rows_are_no_weak_spot():
    X, random = shops(600)
    spots = cc.weak_spots(X[["size"]], np.exp(X["size"] + 0.4 * random.normal(size=600)), measure="euclidean")
    assert spots.error_name == "typical ratio" and spots.frame.empty and 0.3 < spots.held_out.mean < 0.5


def test_the_errors_are_those_of_the_advised_model():
    table = cc.load_dataset("iris")
    assert 1 - cc.weak_spots(table, "species").errors.mean() == pytest.approx(
        cc.advise(table, "species").score, abs=0.02
    )


def test_few_rows_get_a_reason():
    X, _ = shops(30)
    assert "takes 40 held-out rows" in cc.weak_spots(X, X["size"], measure="gower").headline
    with pytest.raises(cc.InputError, match="takes 10 rows"):
        cc.weak_spots(X[:6], X["size"][:6])


@pytest.mark.parametrize(
    ("cells", "meaning", "chosen", "words"),
    [
        (np.arange(24), cc.Cycle(24), lambda x: (x >= 22) | (x < 4), "x is from 22 until 4"),
        (list("abcde"), cc.Cycle(list("abcde")), lambda x: x.isin(["e", "a"]), "x is from e to a"),
        (["S", "M", "L"], cc.Order(["S", "M", "L"]), lambda x: x != "S", "x is M or above"),
        (np.arange(10), None, lambda x: x.between(3, 5), "x is at least 3 and under 6"),
        ([1, 2, 3, np.nan], None, lambda x: x.isna(), "x is empty"),
        (pd.date_range("2024-03-01", periods=6), None, lambda x: x < "2024-03-03", "x is before 2024-03-03"),
    ],
)
def test_rules_speak_in_each_kind_of_column(cells, meaning, chosen, words):
    X = pd.DataFrame({"x": np.tile(cells, 20)})
    features = features_of(as_cases(X, meanings={"x": meaning} if meaning else False))
    flags = chosen(X["x"]).to_numpy()
    rule = find_rule(features, np.arange(len(X)), flags * 1.0, 2, len(X))
    assert rule.words == words and (rule.holds() == flags).all()


def test_the_search_finds_the_best_of_all_pairs_of_conditions():
    X, random = shops(300)
    figures = 3.0 * ((X["size"] > 0.3) & (X["shop"] != "West")).to_numpy() + random.normal(size=300)
    features = features_of(as_cases(X))
    conditions = [condition for feature in features for condition in feature.conditions]

    def lead(rule):
        inside = rule.holds()
        size = inside.sum()
        return (figures - figures.mean())[inside].sum() / np.sqrt(size * (1 - size / 300)) if 10 <= size <= 150 else 0

    best = max(lead(Rule(pair)) for pair in combinations(conditions, 2))
    assert lead(find_rule(features, np.arange(300), figures, 10, 150)) == pytest.approx(best)
