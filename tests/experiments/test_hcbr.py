"""The studies behind the HCBR page, against plain refits and scikit-learn's scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.experiments import hcbr
from coat_core.experiments.hcbr.example import EXAMPLE, read_example
from coat_core.experiments.hcbr.rivals import jaccard_distances


def study_of(name, most=150, **settings):
    table = cc.load_dataset(name)
    return hcbr.plan_study(cc.select_cases(table, table.frame.columns[-1]), cc.HCBRClassifier(**settings), most=most)


def refitted_answers(study, **settings):
    answers = np.empty(len(study.labels), object)
    for train, test in study.folds:
        answers[test] = study.fit(train).set_params(**settings).predict(study.cases.X.iloc[test])
    return answers


@pytest.mark.parametrize(("n_classes", "positive"), [(2, 0), (3, None)])
def test_seven_scores(n_classes, positive):
    truth, answers = np.random.default_rng(0).integers(0, n_classes, (2, 80))
    roles = range(n_classes) if positive is None else [positive]

    def mean(score, flip=False):
        return np.mean([score((truth == role) != flip, (answers == role) != flip) for role in roles])

    recall, precision = metrics.recall_score, metrics.precision_score
    shares = [mean(recall), mean(recall, True), mean(precision), mean(precision, True), mean(metrics.f1_score)]
    expected = [np.mean(truth == answers), *shares, metrics.matthews_corrcoef(truth, answers)]
    assert hcbr.seven_scores(truth, answers, positive=positive).tolist() == pytest.approx(expected)


def test_the_walk_through_ends_where_training_does():
    cases, labels = read_example(EXAMPLE)
    walk = hcbr.walk_through(cases, labels, passes=2)
    assert walk.steps.index[~walk.steps["right"]].tolist() == [3]
    assert walk.model_after(3).strengths().equals(walk.model_after(0).strengths())
    assert walk.model_after(12).strengths().equals(cc.HCBRClassifier(2, shuffle=False).fit(cases, labels).strengths())


@pytest.mark.parametrize("memory", [False, True])
def test_the_coverage_curve_is_what_rule_r2_does(memory):
    study = study_of("iris", memory=memory)
    answers = hcbr.held_out_answers(study)
    assert answers["answer"].tolist() == refitted_answers(study).tolist()
    curves = hcbr.accuracy_by_coverage(answers)
    for setting in ("min_share", "min_support"):
        _, threshold, coverage, accuracy = curves[curves["setting"] == setting].iloc[15]
        given = refitted_answers(study, fallback="abstain", **{setting: threshold})
        answered = given != "abstain"
        assert 0 < coverage == answered.mean() < 1
        assert accuracy == np.mean((given == study.labels)[answered])


def test_curves_agree_with_refits():
    study = study_of("penguins", passes=3)
    accuracy = np.mean(refitted_answers(study) == study.labels)
    assert hcbr.accuracy_by_passes(study, [0, 3])["held_out"].iloc[1] == pytest.approx(accuracy)
    sizes = hcbr.accuracy_by_size(study)
    assert sizes["held_out"].iloc[0] < sizes["held_out"].iloc[-1] == pytest.approx(accuracy)


def test_a_hard_cases_rate_is_its_rate_among_the_training_rows():
    study = study_of("balance_scale", most=60)
    cases, (train, test) = hcbr.hard_cases(study, "manhattan"), study.folds[0]
    for case in test:
        rows = [*train, case]
        expected = cc.complexity(study.cases.X.iloc[rows], study.labels[rows], "manhattan", "class").case_rates[-1]
        assert cases["rate"].iloc[case] == pytest.approx(expected)
    assert (cases["own_margin"] > 0).equals(cases["answer"] == cases["class"])


def test_a_wrong_label_is_hard_for_both():
    cases = cc.select_cases(cc.load_dataset("iris"), cc.load_dataset("iris").frame.columns[-1])
    y = cases.y.copy()
    y.iloc[0] = y.iloc[-1]
    for measure in ("gower", None):
        assert hcbr.hard_cases(hcbr.plan_study(as_cases(cases.X, y, "class")), measure).loc[0, "hard_for"] == "both"


def test_rivals_learn_from_the_same_atoms():
    held = np.random.default_rng(0).random((12, 5)) < 0.3
    atoms = sparse.csr_array(held.astype(float))
    assert jaccard_distances(atoms[:4], atoms) == pytest.approx(cdist(held[:4], held, "jaccard"))
    study = study_of("wine")
    accuracy = hcbr.score_table(study.labels, hcbr.rival_answers(study))["Accuracy"]
    assert accuracy["Commonest class"] < 0.5 < 0.8 < accuracy.drop("Commonest class").min()


def test_numbers_and_hundreds_of_classes_become_a_few_classes():
    assert study_of("diabetes").cases.y.nunique() == 3
    X = pd.DataFrame({"a": np.arange(400.0)})
    study = hcbr.plan_study(as_cases(X, pd.Series(np.arange(400) % 100), "class"))
    assert study.cases.y.nunique() == 30
    assert "71 rarer classes" in study.cases.notes[0]


def test_hard_cases_take_a_matrix_of_distances():
    X = np.random.default_rng(0).normal(size=(40, 2))
    study = hcbr.plan_study(as_cases(X, X[:, 0] > 0))
    pd.testing.assert_frame_equal(hcbr.hard_cases(study, cdist(X, X)), hcbr.hard_cases(study, "euclidean"))


def test_a_case_that_only_ever_trains_cannot_be_explained():
    study = hcbr.plan_study(as_cases(np.arange(20.0)[:, None], ["a", "b"] * 10, time=np.arange(20)))
    with pytest.raises(cc.InputError, match=r"study\.tested"):
        study.explain(0)
