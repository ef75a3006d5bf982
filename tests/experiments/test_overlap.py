import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from coat_core import InputError, complexity, gamma
from coat_core.experiments.clouds import SHAPES, Clouds
from coat_core.experiments.overlap import (
    overlap_band,
    overlap_cases,
    overlap_sweep,
    paper_curve,
    paper_samples,
    underflow_share,
)
from coat_core.measures import DEFAULT_MEASURES


def points(scale, clouds=None, **options):
    return overlap_cases(scale, clouds or Clouds(), **options)[["x", "y"]].to_numpy()


@pytest.mark.parametrize("measure", DEFAULT_MEASURES)
def test_the_sweep_agrees_with_complexity(measure):
    clouds = Clouds(shape="moons", size=40, balance=0.7, label_noise=0.1, irrelevant=2)
    cases = overlap_cases(30, clouds, seed=3)
    expected = complexity(cases.drop(columns="class"), cases["class"], measure)
    row = overlap_sweep(clouds, scales=[30], seeds=[3], measure=measure).iloc[0]
    assert (row["gamma"], row["rate"], row["local_rate"]) == (expected.gamma, expected.rate, expected.local_rate)
    assert row["gamma_over_max"] == expected.gamma / expected.gamma_max
    assert row["gamma_over_cls"] == expected.gamma / expected.gamma_cls


@pytest.mark.parametrize("size", [30, 700])  # The larger one is shared among threads.
def test_each_row_of_a_sweep_is_its_own_scales_count(size):
    clouds = Clouds(size=size, balance=0.6, label_noise=0.2)
    for row in overlap_sweep(clouds, scales=[2, 40, 300], seeds=[0, 1]).itertuples():
        cases = overlap_cases(row.scale, clouds, seed=row.seed)
        expected = complexity(cases[["x", "y"]], cases["class"])
        assert (row.gamma, row.rate, row.knn_score) == (expected.gamma, expected.rate, expected.knn_score)


@pytest.mark.parametrize("scale", [1, 25, 100, 500])
def test_through_exp_is_gamma_of_the_authors_similarity(scale):
    labels = overlap_cases(scale)["class"].to_numpy()
    similarity = np.exp(-cdist(points(scale), points(scale), "sqeuclidean"))
    expected = gamma(similarity, labels[:, None] == labels)
    assert overlap_sweep(scales=[scale], through_exp=True)["gamma"].item() == expected
    assert underflow_share(scale) == (similarity == 0).sum() / 9_900


@pytest.mark.parametrize("shape", SHAPES)
def test_the_same_points_move_in_a_line_as_the_scale_grows(shape):
    first, second, third = (points(scale, Clouds(shape=shape)) for scale in (1, 4, 9))
    assert third - second == pytest.approx(second - first)
    assert overlap_sweep(Clouds(shape=shape), scales=[0.01])["knn_score"].item() == 1


def test_other_settings_leave_the_points_in_place():
    assert np.array_equal(points(9), points(9, Clouds(label_noise=0.2, irrelevant=3)))
    assert np.array_equal(points(9)[:50], points(9, Clouds(size=200))[:50])
    assert not np.array_equal(points(9), points(9, seed=1))


def test_the_scale_is_a_variance_around_plus_and_minus_five():
    classes = overlap_cases(49, Clouds(size=40_000)).groupby("class")
    assert classes.mean().to_numpy() == pytest.approx(np.array([[-5, 0], [5, 0]]), abs=0.15)
    assert classes.var().to_numpy() == pytest.approx(49, rel=0.04)


def test_balance_and_label_noise_are_exact_shares():
    clean, noisy = (overlap_cases(1, Clouds(balance=0.8, label_noise=noise))["class"] for noise in (0, 0.1))
    assert (clean == "blue").sum() == 80
    assert (clean != noisy).sum() == 10


@pytest.mark.parametrize("settings", [{}, {"balance": 0.8}, {"label_noise": 0.2}, {"separation": 0, "balance": 0.7}])
def test_the_bayes_error_is_that_of_the_best_border(settings):
    clouds = Clouds(size=100_000, **settings)
    cases = overlap_cases(60, clouds)
    x, orange = cases["x"].to_numpy(), (cases["class"] == "orange").to_numpy()
    best = min(((x > border) != orange).mean() for border in np.linspace(-40, 40, 161))
    assert clouds.bayes_error(60) == pytest.approx(best, abs=0.005)
    assert Clouds(shape="rings").bayes_error(60) is None


def test_the_band_spans_the_seeds():
    sweep = overlap_sweep(scales=[10, 50], seeds=range(4))
    band, rates = overlap_band(sweep).set_index("scale"), sweep.loc[sweep["scale"] == 50, "rate"]
    assert band.loc[50, ["rate_low", "rate_high"]].tolist() == [rates.min(), rates.max()]


def test_the_papers_curve_follows_the_published_values_and_only_exp_passes_chance():
    curve = paper_curve(scales=[1, 3, 5, 10, 25, 50, 100, 200, *range(491, 501)])
    assert (curve["through_exp"] - curve["published"]).abs().max() < 0.04
    last = curve.tail(10).mean()
    assert last["exact"] == pytest.approx(last["chance"], abs=0.01)
    assert 0.33 < last["through_exp"] < 0.40


def test_the_papers_panels_are_points_of_its_curve():
    panel = paper_samples(scales=[50])
    found = complexity(panel[["x", "y"]], panel["class"])
    assert set(panel["exact"]) == {found.gamma / found.gamma_max} == set(paper_curve(scales=[50])["exact"])


@pytest.mark.parametrize("settings", [{"shape": "moon"}, {"size": 3}, {"size": 9.5}, {"balance": float("nan")}])
def test_a_wrong_setting_is_refused_by_name(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Clouds(**settings)


@pytest.mark.parametrize("measure", ["euclidean", "manhattan"])
def test_the_classic_measures_follow_their_definitions(measure):
    clouds = Clouds(size=60, balance=0.6, irrelevant=2)
    cases, row = overlap_cases(40, clouds), overlap_sweep(clouds, scales=[40], measure=measure, classic=True).iloc[0]
    X, y = cases.drop(columns="class"), cases["class"].to_numpy()
    distances = cdist(X, X, measure.replace("manhattan", "cityblock"))
    ends = np.array(minimum_spanning_tree(distances).nonzero())
    assert row["N1"] == len(np.unique(ends[:, y[ends[0]] != y[ends[1]]])) / 60
    assert row["N3"] == (y[distances.argsort()[:, 1]] != y).mean()
    means = X.groupby(y).transform("mean")
    assert row["F1"] == pytest.approx(1 / (1 + (((means - X.mean()) ** 2).sum() / ((X - means) ** 2).sum()).max()))
