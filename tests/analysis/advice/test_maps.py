import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

import coat_core as cc
from coat_core.analysis.embedding import embed
from coat_core.validation import selection


def agreement(points, y):
    """How often a row's five nearest dots have its class."""
    nearest = NearestNeighbors(n_neighbors=5).fit(points).kneighbors(return_distance=False)
    return (np.asarray(y)[nearest] == np.asarray(y)[:, None]).mean()


@pytest.fixture(scope="module")
def wine():
    return cc.advise(cc.load_dataset("wine"), "cultivar")


def test_the_advised_map_separates_what_the_raw_numbers_mix(wine):
    maps = cc.map_advice(wine)
    raw, advised = (agreement(side.map.points, maps.cases.y) for side in maps.sides)
    assert raw < 0.75 and advised > 0.9 and "'proline'" in maps.raw.words
    assert maps.advised.score == wine.score and len(maps.frame) == 178
    assert len(maps.plot().data) == 2 * len(maps.plot("raw").data) == 6
    with pytest.raises(cc.InputError, match="advised"):
        maps.plot("advise")


def test_noise_looks_like_noise_although_the_learned_measure_separates_its_own_rows():
    random = np.random.default_rng(0)
    X, y = pd.DataFrame(random.normal(size=(100, 80))).add_prefix("x"), random.integers(0, 2, 100)
    advice = cc.advise(X, y, insist={"x0": 0.01})  # Insisting makes a learned measure win.
    maps = cc.map_advice(advice)
    assert agreement(embed(advice.measure.space(X)).points, y) > 0.7
    assert agreement(maps.advised.map.points, maps.cases.y) < 0.6


def test_raw_numbers_that_dropped_out_early_are_scored_on_the_same_folds(wine, monkeypatch):
    monkeypatch.setattr(selection, "_screened", lambda stock, *_: {"gower": stock["gower"]})
    screened = cc.advise(cc.load_dataset("wine"), "cultivar")
    assert "euclidean" not in set(screened.frame["measure"])
    assert cc.map_advice(screened).raw.score == pytest.approx(cc.map_advice(wine).raw.score, abs=0.03)


def test_gamma_in_the_list_is_that_of_the_held_out_rows(wine):
    cases, measures, folds = wine.tested.cases, wine.tested.measures, wine.tested.folds
    parts = [(cases.take(folds == fold), measure) for fold, measure in enumerate(measures)]
    assert wine.frame["gamma"][0] == sum(cc.complexity(part.X, part.y, measure).gamma for part, measure in parts)
