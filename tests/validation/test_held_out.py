import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from generated import copied_noise, noise_with_outcomes

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.cases.kinds import CHOSEN_TEXT
from coat_core.learning.learners import LEARNERS, learn
from coat_core.measures.file.storage import measure_json
from coat_core.measures.kinds.origin import Recipe
from coat_core.validation.held_out import held_out
from coat_core.validation.own_rows import own_rows
from coat_core.voting.plain import leave_one_out_score

SAMPLES = Path(__file__).parents[1] / "measures"


def first_fold(cases, measure):
    return held_out(cases, measure, lambda fold: fold, count=2).results[0]


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_saved_measure_is_made_again_by_its_own_learner_without_the_tested_rows(learner, distances):
    X, y = noise_with_outcomes(60, 3)
    X = X.assign(note=[f"order {row % 7} of {row % 11}" for row in range(60)]).astype({"note": CHOSEN_TEXT})
    cases = as_cases(X if learner == "mixture" else X.drop(columns="note"), y)
    recipe = Recipe(learner, "gower" if learner == "stock" else "", seed=3)
    loaded = cc.load_measure(measure_json(learn(recipe, cases)).encode())
    assert (loaded.origin.recipe, loaded.origin.rows, loaded.is_learned) == (recipe, 60, learner != "stock")
    fold = first_fold(cases, loaded)
    expected = learn(recipe, cases.take(fold.split.train))
    assert np.array_equal(distances(fold.measure, cases.X), distances(expected, cases.X))


def test_it_keeps_to_the_measures_own_columns_and_outcome():
    X, y = noise_with_outcomes(80, 5)
    measure = cc.MeasureLearner(kind="weights").fit(X[["x1", "x3"]], y).measure_
    again = first_fold(cc.select_cases(X.assign(side=y), "x0", features=["x1", "x2", "x3"]), measure).measure
    assert again.columns == ["x1", "x3"] and again.origin.target == "side" and again.origin.rows == 40


def test_older_files_get_the_careful_reading():
    for name, learner in {
        "version_1/learned": "auto",
        "version_2/scores": "blend",
        "version_2/remembering": "auto",
    }.items():
        assert cc.load_measure(SAMPLES / f"{name}.json").origin.recipe.learner == learner
    record = json.loads((SAMPLES / "version_1/gower-rank.json").read_text())
    assert not cc.load_measure(json.dumps(record).encode()).is_learned
    assert cc.load_measure(json.dumps(record | {"name": "weighted columns"}).encode()).is_learned


@pytest.mark.parametrize("roles", [(), ("groups",), ("time",), ("groups", "time")])
def test_no_fold_trains_on_a_copy_a_group_or_the_future(roles):
    X, y = copied_noise()
    given = {"groups": np.arange(300) // 5, "time": np.arange(300)}
    held = held_out(as_cases(X, y, **{role: given[role] for role in roles}), "gower", lambda fold: fold.split)
    for train, test in held.results:
        assert set(train % 100).isdisjoint(test % 100)
        assert "groups" not in roles or set(train // 5).isdisjoint(test // 5)
        assert "time" not in roles or train.max() < test.min()


def test_the_folds_owe_nothing_to_the_order_of_the_file():
    X, y = noise_with_outcomes(50, 2)
    shuffled = np.random.default_rng(1).permutation(50)
    first, second = (first_fold(as_cases(X.iloc[rows], y.iloc[rows]), "gower") for rows in (slice(None), shuffled))
    pd.testing.assert_frame_equal(first.test.X, second.test.X)


def test_a_large_table_tests_enough_rows_and_weighs_a_rare_class_back():
    y = np.arange(4000) % 50 == 0
    held = held_out(
        as_cases(np.random.default_rng(0).normal(size=(4000, 1)), y), "gower", lambda fold: None, enough=500
    )
    assert len(held.tested) == 500 and held.tested.y.sum() == 80
    assert np.average(held.tested.y, weights=held.weights) == pytest.approx(0.02)


@pytest.mark.parametrize("time", [None, np.arange(150)])
def test_own_rows_of_noise_look_like_noise(time):
    cases = as_cases(*noise_with_outcomes(), time=time)
    measure = learn(Recipe("blend"), cases)
    rows = own_rows(measure, cases)
    assert leave_one_out_score(measure.space_of(cases), cases) > 0.7 > 0.62 > leave_one_out_score(rows.space(), cases)
    anchors = np.array([3, 140])
    expected = [
        rows.measure_for(anchor).space_of(cases).distances(anchors[[place]])[0] for place, anchor in enumerate(anchors)
    ]
    assert rows.space().distances(anchors) == pytest.approx(np.array(expected))
    assert own_rows(measure, cases).measures is rows.measures
