import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import coat_core as cc


@parametrize_with_checks([cc.MeasureTransformer(), cc.MeasureDistances()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "p"),
    [
        *[("euclidean", 2), ("euclidean:rank", 2), ("mahalanobis", 2), ("cosine:zscore", 2), ("correlation:minmax", 2)],
        *[("manhattan:robust", 1), ("minkowski:zscore", 3), ("chebyshev:minmax", np.inf)],
    ],
)
def test_coordinates_give_the_measures_distances(shop, name, p):
    X, new = shop[0].head(100), shop[0].tail(30).assign(size=["odd", None, "small"] * 10)
    step = cc.MeasureTransformer(name, p=p).fit(X)
    found = cdist(step.transform(new), step.transform(X), "minkowski", p=p)
    expected = cc.MeasureDistances(name).fit(X).transform(new)
    np.testing.assert_allclose(found**2 / 2 if name.startswith("co") else found, expected, rtol=1e-7)
    assert len(step.get_feature_names_out()) == step.transform(new).shape[1]


@pytest.mark.parametrize(
    ("name", "reason"), [("gower", "MeasureDistances"), ("hamming", "no coord"), ("manhattan", "p=1")]
)
def test_other_measures_are_refused_with_the_way_out(shop, name, reason):
    with pytest.raises(cc.InputError, match=reason):
        cc.MeasureTransformer(name).fit(shop[0])


def test_precomputed_distances_give_our_own_knn_score(shop):
    X, _, fate = shop
    measure = cc.build_measure(X, {"spend": cc.ColumnRule("relative", weight=9)})
    matrix = cc.MeasureDistances(measure).fit_transform(X)
    left_out = KNeighborsClassifier(metric="precomputed").fit(matrix, fate).predict(None)
    assert np.mean(left_out == fate) == pytest.approx(cc.complexity(X, fate, measure).knn_score)


def test_a_saved_measure_serves_neighbours_and_clustering_both_ways(shop, tmp_path):
    X, _, fate = shop
    cc.save_measure(cc.MeasureLearner().fit(X[:200], fate[:200]), path := tmp_path / "m.json")
    steps = {"euclidean": cc.MeasureTransformer(path), "precomputed": cc.MeasureDistances(str(path))}
    scores, clusters = [], []
    for metric, step in steps.items():
        scores.append(cross_val_score(make_pipeline(step, KNeighborsClassifier(metric=metric)), X[200:], fate[200:]))
        clusters.append(make_pipeline(step, DBSCAN(0.3, metric=metric)).fit_predict(X))
    np.testing.assert_array_equal(*scores)
    np.testing.assert_array_equal(*clusters)
    assert scores[0].mean() > 0.85 and len(set(clusters[0])) > 1
