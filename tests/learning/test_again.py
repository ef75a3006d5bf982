from dataclasses import replace

import numpy as np
import pytest
from coat_core.analysis.advice.candidates import fit_learned
from coat_core.learning.again import learn_again
from generated import noise_with_outcomes

import coat_core as cc
from coat_core.cases.cases import as_cases
from coat_core.cases.kinds import CHOSEN_TEXT


def distances(measure, X):
    return measure.space(X).distances(np.arange(len(X)))


@pytest.mark.parametrize("name", ["blend", "stretched", "learned"])
def test_it_owes_nothing_to_the_rows_that_are_left_out(name):
    X, y = noise_with_outcomes(80, 5)
    cases = as_cases(X, y)
    some = cases.take(slice(50))
    again = learn_again(fit_learned(cases, False, 0, None)[name], some, False, 0)
    assert np.array_equal(distances(again, X), distances(fit_learned(some, False, 0, None)[name], X))


def test_it_keeps_to_the_measures_own_columns():
    X, y = noise_with_outcomes(80, 5)
    measure = cc.MeasureLearner(kind="weights").fit(X[["x3", "x1"]], y).measure_
    again = learn_again(replace(measure, name="mine"), as_cases(X, y), False, 0)
    assert again.columns == ["x3", "x1"] and not len(again.directions)


def test_a_mix_keeps_its_texts_and_learns_the_rest_again():
    X, y = noise_with_outcomes(80, 3)
    X = X.assign(note=[f"order {row % 7} of {row % 11}" for row in range(80)]).astype({"note": CHOSEN_TEXT})
    cases = as_cases(X, y)
    mix = fit_learned(cases, False, 0, None)["mix 20%"]
    again = learn_again(mix, cases.take(slice(50)), False, 0)
    assert again.weights == mix.weights and again.parts[1] is mix.parts[1]
    assert (again.parts[0].rows, mix.parts[0].rows) == (50, 80) and distances(again, X).shape == (80, 80)
