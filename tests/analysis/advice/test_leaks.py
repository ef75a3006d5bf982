"""No score may owe anything to a copy of the tested row, to its group, or to a measure that learned from it."""

import numpy as np
import pandas as pd
import pytest
from generated import noise_with_outcomes

import coat_core as cc
from coat_core.analysis.advice.hints import with_copies_together
from coat_core.cases.cases import as_cases
from coat_core.cli import main
from coat_core.learning.blend import fit_blend


@pytest.fixture(scope="module")
def copied():
    X, y = noise_with_outcomes(100, 4)
    rows = np.random.default_rng(1).permutation(400) % 100
    return X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)


@pytest.fixture(scope="module")
def visits():
    X, y = noise_with_outcomes(60, 5)
    patients = np.repeat(np.arange(60), 6)
    near_copies = X.iloc[patients] + np.random.default_rng(1).normal(0, 0.1, (360, 5))
    return near_copies.assign(patient_id=patients + 100, side=y.iloc[patients]).reset_index(drop=True)


@pytest.fixture(scope="module")
def memorised():
    X, y = noise_with_outcomes()
    return X, y, fit_blend(cases := as_cases(X, y), False, 0).remembering(cases)


def test_copies_of_noise_are_no_finding(copied):
    advice, pruning, profile = cc.advise(*copied), cc.prune_cases(*copied), cc.complexity_profile(*copied)
    assert not advice.found and pruning.full_score < 0.65 and "hard" in profile.headline
    for result in (advice, pruning, profile):
        assert sum("300 of 400 rows are exact copies" in note for note in result.notes) == 1


@pytest.mark.parametrize("times", [2, 3, 5])
def test_any_number_of_copies_is_noticed(times):
    X, y = noise_with_outcomes(150, 4)
    rows = np.arange(150 * times) % 150
    assert with_copies_together(as_cases(X.iloc[rows], y.iloc[rows]), 0).groups.nunique() == 150


def test_a_measure_is_learned_from_few_groups_or_the_refusal_says_why():
    X, y = noise_with_outcomes(120, 3)
    for count in (4, 5):
        trial = cc.learn_measure(X, y, kind="weights", groups=np.arange(120) % count)
        assert len(set(trial.held_out % count)) == 2
    with pytest.raises(cc.InputError, match="takes 4 groups, and there are 3"):
        cc.learn_measure(X, y, groups=np.arange(120) % 3)


def test_equal_rows_of_a_few_coarse_columns_are_natural():
    X = np.random.default_rng(0).integers(0, 3, (400, 4))
    cases = as_cases(X, X.sum(axis=1) % 2)  # Only an equal row gives this outcome, and new rows will have one.
    assert with_copies_together(cases, 0) is cases


def test_copies_that_do_not_flatter_the_score_are_left_alone(copied):
    cases = as_cases(copied[0].assign(x0=copied[0]["x0"] + 20 * copied[1]), copied[1])
    assert with_copies_together(cases, 0) is cases


def test_the_diagnosis_of_hardness_notices_and_honours_groups(visits, tmp_path, capsys):
    visits.to_csv(path := tmp_path / "visits.csv", index=False)
    assert main(["profile", str(path), "--target", "side"]) == 0
    assert "'patient_id' looks like a group" in capsys.readouterr().err
    assert main(["profile", str(path), "--target", "side", "--group", "patient_id"]) == 0
    assert "hard for simple models" in capsys.readouterr().out
    X, y = visits.drop(columns="side"), visits["side"]
    by_group, by_time = (cc.complexity_profile(X, y, **{role: "patient_id"}) for role in ("groups", "time"))
    assert "hard" in by_time.headline and by_group.values["N3"] == 0


def test_pruning_notices_groups(visits):
    assert "'patient_id' looks like a group" in cc.prune_cases(visits.drop(columns="side"), visits["side"]).warning


def test_a_learned_measure_does_not_make_noise_look_easy(memorised):
    profile = cc.complexity_profile(*memorised)
    assert profile.values["N3"] < 0.3 and "very hard" in profile.headline


def test_a_learned_measure_does_not_make_a_model_sure_about_noise(memorised):
    X, y, measure = memorised
    new = pd.DataFrame(np.random.default_rng(5).normal(size=X.shape), columns=X.columns)
    assert cc.CoATClassifier(measure).fit(X, y).predict_proba(new).max(axis=1).mean() < 0.65


def test_advice_names_an_outcome_that_was_left_among_the_features():
    X, y = noise_with_outcomes(60, 2)
    advice = cc.advise(X.assign(answer=y.map({0: "no", 1: "yes"})), y)
    assert [(hint.kind, hint.column) for hint in advice.hints] == [("giveaway", "answer")]
    assert "'answer' alone tells 'side'" in repr(advice)


def test_a_learned_measure_does_not_make_noise_columns_help(memorised):
    X, y, measure = memorised
    effects = cc.column_effects(X, y, measure=measure)
    assert not effects.named("helps") and effects.rate > 0.45 and "learned from half" in effects.caveats[0]
