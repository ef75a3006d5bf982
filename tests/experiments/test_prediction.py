"""Cross-validation, and the paper's timing and accuracy experiments."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.cases.outcome import encode_outcome
from coat_core.experiments import timing
from coat_core.experiments.accuracy import accuracy_against_complexity, figure_2
from coat_core.experiments.growth import PUBLISHED, fit_growth
from coat_core.experiments.prediction import CALIBRATED, compare_rules, decision_regions
from coat_core.experiments.validation import neighbours_predict, score
from coat_core.measures.space import ColumnSpace


@pytest.mark.parametrize("kind, peer", [("class", KNeighborsClassifier), ("numeric", KNeighborsRegressor)])
def test_neighbours_match_scikit_learn_without_ties(kind, peer):
    X, y = datasets.make_blobs(150, 4, cluster_std=6, random_state=0)
    known, new = ColumnSpace.of_points(X[:100]), ColumnSpace.of_points(X[100:])
    ours = neighbours_predict(known, encode_outcome(pd.Series(y[:100]), kind), new)
    assert ours == pytest.approx(peer().fit(X[:100], y[:100]).predict(X[100:]))


def test_tied_neighbours_share_the_vote():
    outcome = encode_outcome(pd.Series([10, 0, 0, 0, 0, 4, 4, 4, 4]), "numeric")
    space = ColumnSpace.of_points(np.array([[0]] + [[1]] * 8))
    assert neighbours_predict(space, outcome, space.take([0])) == pytest.approx([(10 + 4 * 2) / 5])
    assert score(outcome, np.full(9, outcome.values.mean())) == pytest.approx(0)


def test_the_rules_are_compared_even_on_four_rows():
    scores = compare_rules(as_cases(pd.DataFrame({"x": [0.0, 1, 2, 9]}), pd.Series(list("aaab")), "class"))
    assert scores["accuracy"].iloc[-1] == 0.75 and scores["balanced accuracy"].iloc[-1] == 0.5
    assert scores.notna().all(axis=None)


def test_regions_follow_a_number_and_a_category():
    cases = cc.select_cases(cc.load_dataset("penguins"), "species")
    regions = decision_regions(cases, "flipper_length_mm", "island", steps=10)
    assert regions.y.tolist() == ["Biscoe", "Dream", "Torgersen"]
    assert regions.answers[CALIBRATED][0, [0, -1]].tolist() == ["Adelie", "Gentoo"]
    assert regions.frame.iloc[9].tolist()[1:3] == ["Biscoe", "Gentoo"]


def test_figure_2_reproduces():
    study = figure_2()
    assert len(study.frame) == 101 and study.rows == 200
    assert study.correlation() <= -0.9 and study.line()[0] < 0


@pytest.mark.parametrize("predictor", ["paper", "calibrated", "knn"])
@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_the_study_runs_on_mixed_columns(predictor, target):
    cases = cc.select_cases(cc.load_dataset("penguins"), target)
    study = accuracy_against_complexity(cases.X, cases.y, predictor=predictor, maps=3, rows=60, folds=3)
    assert study.frame["score"].iloc[0] > study.baseline + 0.3
    assert "sample of 60" in " ".join(study.notes)


def test_one_column_gives_no_correlation():
    study = accuracy_against_complexity(np.arange(60.0)[:, None], [0] * 30 + [1] * 30, maps=4)
    assert study.correlation() is None and "the same under every map" in study.finding()


def test_growth_recovers_a_known_curve():
    points = [timing.TimingPoint(timing.ALGORITHM_3, n, 2e-9 * n * n + 1e-4, 1) for n in timing.sizes_up_to(2000)]
    fitted = fit_growth(points).iloc[0]
    assert 1.9 < fitted["exponent"] < 2 and fitted["polynomial"](5000) == pytest.approx(0.0501)
    assert str(PUBLISHED[timing.ALGORITHM_3]) == "6.17×10⁻⁶ n² + 4.42×10⁻⁴ n"


def test_a_spent_budget_stops_each_variant_after_its_first_point():
    points = list(timing.time_predictions([20, 40], budget=0))
    assert [(point.variant, point.size, point.runs) for point in points] == [(name, 20, 1) for name in timing.DEGREES]


def test_a_misspelt_name_is_refused_with_the_right_one():
    cases = cc.select_cases(cc.load_dataset("penguins"), "species")
    with pytest.raises(cc.InputError, match="Did you mean 'island'"):
        decision_regions(cases, "islan", "sex")
    with pytest.raises(cc.InputError, match="Did you mean 'zscore'"):
        accuracy_against_complexity(cases.X, cases.y, scaling="zscor")
    with pytest.raises(cc.InputError, match="Did you mean 'gamma'"):
        accuracy_against_complexity(cases.X, cases.y, maps=2, rows=20, folds=2).finding("gama")
