import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.measures import DEFAULT_MEASURES, fit_measure
from coat_core.measures.file.storage import measure_json
from coat_core.measures.kinds import BlendedMeasure


@pytest.fixture(scope="module")
def measures(shop):
    X, _, fate = shop
    cases = as_cases(X, fate)
    fitted = {name: fit_measure(name, cases) for name in DEFAULT_MEASURES}
    fitted |= {"learned": cc.MeasureLearner(kind="map").fit(X, fate).measure_, "built": cc.build_measure(X)}
    parts = fitted["euclidean:zscore"], fitted["learned"]
    return fitted | {
        "sum": BlendedMeasure("sum", (*parts, fitted["gower"]), (1.0, 2.0, 0.5)),
        "squares": BlendedMeasure("squares", parts, (1.0, 2.0), power=2),
    }


@pytest.mark.parametrize("name", [*DEFAULT_MEASURES, "learned", "built", "sum", "squares"])
def test_shares_add_up_and_spare_the_columns_that_agree(name, measures, shop):
    query, others = shop[0].iloc[[1]], shop[0].iloc[1:30]
    shares = measures[name].shares(query, others)
    assert shares.sum(axis=1).tolist() == pytest.approx([0] + [1] * 28)
    assert not shares.to_numpy()[(others == query.iloc[0]).to_numpy()].any()


def test_shares_of_a_sum_are_its_terms():
    X = np.array([[0.0, 0, 0], [1, 3, 0]])
    for name, expected in {"manhattan": [0.25, 0.75, 0], "euclidean": [0.1, 0.9, 0], "chebyshev": [0, 1, 0]}.items():
        assert fit_measure(name, as_cases(X)).shares(X[:1], X[1:]).iloc[0].tolist() == pytest.approx(expected)


def test_a_blend_adds_its_parts_and_survives_its_file(measures, shop, distances):
    X, blend = shop[0], measures["sum"]
    expected = sum(weight * distances(part, X) for part, weight in zip(blend.parts, blend.weights, strict=True))
    loaded = cc.load_measure(measure_json(blend).encode())
    assert np.allclose(distances(blend, X), expected) and np.array_equal(distances(loaded, X), distances(blend, X))
    plain = fit_measure("euclidean", as_cases(X, meanings=False))
    assert [json.loads(measure_json(each))["version"] for each in (blend, plain)] == [3, 1]


def test_a_blend_of_euclidean_parts_has_coordinates(measures, shop, distances):
    points = cc.MeasureTransformer(measures["squares"]).fit_transform(shop[0])
    assert np.allclose(cdist(points, points), distances(measures["squares"], shop[0]))
    assert measures["sum"].minkowski_power is None
