"""Growing a model gives what fitting it afresh gives."""

import numpy as np
import pandas as pd
import pytest

from coat_core import HCBRClassifier, InputError

EDGES = {"size": [-0.5, 0, 0.5]}


def table(seed, n=60):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": rng.normal(size=n),
            "colour": pd.Series(rng.choice(list("rgbcmy"), n, p=[0.4, 0.3, 0.15, 0.05, 0.05, 0.05])),
            "shape": rng.choice(["round", "flat", "long"], n),
        }
    )
    X["twin"] = X["colour"].where(np.arange(n) < 40, "r")
    return X.mask(rng.random(X.shape) < 0.05), rng.choice(["x", "y", "z"], n)


def assert_same(grown, refit, X):
    partitions = [{frozenset(atoms) for atoms in model.blocks()["atoms"]} for model in (grown, refit)]
    assert partitions[0] == partitions[1]
    assert grown.classes_.tolist() == refit.classes_.tolist()
    assert grown.supports(X) == pytest.approx(refit.supports(X))


@pytest.mark.parametrize(("seed", "batch"), [(0, 1), (0, 7), (1, 7), (2, 7)])
@pytest.mark.parametrize("settings", [{"passes": 0}, {"passes": 0, "paths": 1, "memory": True}])
def test_adding_cases_equals_a_refit(seed, batch, settings):
    X, y = table(seed)
    X.iloc[0] = [0.1, "r", "flat", "r"]
    grown = HCBRClassifier(bins=EDGES, **settings)
    for start in range(0, len(X), batch):
        grown.partial_fit(X[start : start + batch], y[start : start + batch])
    refit = HCBRClassifier(bins=EDGES, **settings).fit(X, y)
    assert_same(grown, refit, X)
    assert np.array_equal(grown.predict(X), refit.predict(X))


def test_a_column_that_is_empty_at_first_still_gets_its_fixed_edges():
    X, y = table(0)
    X.loc[:9, "size"] = np.nan
    grown = HCBRClassifier(passes=0, bins=EDGES).partial_fit(X[:10], y[:10]).partial_fit(X[10:], y[10:])
    assert_same(grown, HCBRClassifier(passes=0, bins=EDGES).fit(X, y), X)


def test_adding_a_column_and_filling_gaps_equals_a_refit():
    X, y = table(0)
    gappy = X.drop(columns="twin")
    gappy.loc[[3, 5, 8], "colour"] = None
    grown = HCBRClassifier(passes=0, bins=EDGES).fit(gappy, y)
    grown.add_atoms(X[["twin"]]).add_atoms(X.loc[[3, 5, 8], ["colour"]], rows=[3, 5, 8])
    assert_same(grown, HCBRClassifier(passes=0, bins=EDGES).fit(X, y), X)
    assert grown.feature_names_in_.tolist() == list(X)


def test_adding_atoms_splits_and_merges_blocks():
    grown = HCBRClassifier(passes=0).fit([set("abc"), set("cd"), set("ab")], [0, 1, 1])
    grown.add_atoms([set("a"), set("d"), set("z")], rows=[1, 0, 2])
    whole = [set("abcd"), set("acd"), set("abz")]
    assert_same(grown, HCBRClassifier(passes=0).fit(whole, [0, 1, 1]), whole)
    assert ["c", "d"] in grown.blocks()["atoms"].tolist()


def test_multilabel_growth_matches_labels_by_name():
    X, y = table(1)
    Y = pd.get_dummies(y)
    grown = HCBRClassifier(passes=0, bins=EDGES).fit(X[:30], Y[:30]).partial_fit(X[30:], Y[30:][["z", "x", "y"]])
    assert grown.supports(X) == pytest.approx(HCBRClassifier(passes=0, bins=EDGES).fit(X, Y).supports(X))


def test_announced_classes_are_kept():
    model = HCBRClassifier().partial_fit([set("a")], ["y"], classes=["x", "y", "z"])
    assert model.supports([set("a")]).tolist() == [pytest.approx([0, 1, 0])]


def test_a_refused_batch_changes_nothing():
    X, y = table(2)
    model = HCBRClassifier().fit(X, y)
    before = model.supports(X)
    with pytest.raises(InputError, match="'size' must hold numbers"):
        model.partial_fit(X[:1].assign(colour="new", size="large"), ["x"])
    with pytest.raises(InputError, match="mix texts and numbers"):
        model.partial_fit(X[:1].assign(colour="new"), [1])
    with pytest.raises(InputError, match="from 0 to 59"):
        model.add_atoms(X[:1], rows=[60])
    with pytest.raises(InputError, match="use partial_fit"):
        model.update(X[:1], ["new"])
    assert np.array_equal(model.supports(X), before)
