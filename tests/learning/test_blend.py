import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.learning.blend import fit_blend
from coat_core.learning.ridge import Ridge as OurRidge
from coat_core.learning.ridge import ridge_coefficients
from coat_core.measures.file.storage import measure_json


@pytest.fixture(scope="module")
def blend(shop):
    X, _, fate = shop
    return fit_blend(as_cases(X, fate), balanced=False, seed=0)


@pytest.mark.parametrize("width", [4, 30])
def test_the_ridge_agrees_with_refitting_without_each_row(width):
    random = np.random.default_rng(0)
    terms, targets, penalty = random.normal(size=(12, width)), random.normal(size=(12, 2)), 0.7
    without = [Ridge(penalty).fit(np.delete(terms, i, 0), np.delete(targets, i, 0)) for i in range(12)]
    slow = sum(np.sum((model.predict(terms[[i]]) - targets[i]) ** 2) for i, model in enumerate(without))
    ridge = OurRidge(terms, targets)
    assert ridge.own_errors(np.array([penalty])) == pytest.approx([slow])
    assert ridge.coefficients(penalty) == pytest.approx(Ridge(penalty).fit(terms, targets).coef_.T)
    at_once = ridge_coefficients(terms.copy(), targets, penalty / ridge.variance)
    assert at_once == pytest.approx(ridge.coefficients(penalty))


def test_a_column_is_stretched_where_the_outcome_changes_and_noise_shrinks():
    X = pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (400, 2)), columns=["age", "noise"])
    stretch = fit_blend(as_cases(X, X["age"] > 7), balanced=False, seed=0).parts[0]
    places = stretch.coordinates(pd.DataFrame({"age": [1, 3, 6, 8.0], "noise": 5.0}))[:, 0]
    assert places[3] - places[2] > 2 * (places[1] - places[0]) > 0
    assert stretch.weights[1] < 0.2 * stretch.weights[0]


def test_an_additive_scores_shares_are_each_columns_part_of_the_gap(shop):
    X, score, _ = shop
    measure, query, other = fit_blend(as_cases(X, score), False, 0).parts[2], X.iloc[[1]], X.iloc[[2]]
    start = measure.coordinates(query).item()
    parts = [measure.coordinates(query.assign(**{name: other[name].array})).item() - start for name in X]
    assert measure.shares(query, other).iloc[0].tolist() == pytest.approx(np.divide(parts, sum(parts)), abs=1e-9)


def test_the_joint_scores_terms_add_up_to_its_squared_distance(blend, shop, distances):
    X, joint = shop[0][:30], blend.parts[3]
    assert joint._terms(X[:1], X).sum(axis=1) == pytest.approx(distances(joint, X)[0] ** 2)


def test_the_blend_has_euclidean_coordinates_and_survives_its_file(blend, shop, distances):
    X = shop[0][:40]
    points = cc.MeasureTransformer(cc.load_measure(measure_json(blend).encode())).fit_transform(X)
    assert np.linalg.norm(points[:, None] - points, axis=2) == pytest.approx(distances(blend, X), abs=1e-9)


@pytest.mark.parametrize(
    ("field", "value"), [("places", [[99]]), ("offsets", []), ("loadings", []), ("slopes", [[1.0, 2.0]])]
)
def test_a_damaged_score_is_refused(blend, field, value):
    record = json.loads(measure_json(blend.parts[2]))
    record[field] = value * len(record["offsets"])
    with pytest.raises(cc.InputError, match="damaged"):
        cc.load_measure(json.dumps(record).encode())
