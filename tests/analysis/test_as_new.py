"""No figure for a table's own rows may owe anything to a copy, a group, the next moment, or a measure's memory."""

import numpy as np
import pandas as pd
import pytest
from generated import noise_with_outcomes

import coat_core as cc
from coat_core.analysis.as_new import Strangers
from coat_core.analysis.embedding import embed, map_cases
from coat_core.analysis.hardness.survey import survey
from coat_core.cases.cases import as_cases
from coat_core.cases.structure import Structure
from coat_core.cli import main
from coat_core.experiments import hcbr
from coat_core.experiments.prediction import compare_rules
from coat_core.learning.learners import learn
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.space import ColumnSpace


def copied():
    X, y = noise_with_outcomes(80, 4)
    rows = np.random.default_rng(1).permutation(320) % 80
    return X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)


def visits():
    X, y = noise_with_outcomes(60, 5)
    patients = np.random.default_rng(1).permutation(300) % 60
    near_copies = X.iloc[patients] + np.random.default_rng(1).normal(0, 0.05, (300, 5))
    named = near_copies.assign(patient=[f"P{number}" for number in patients])
    return named.reset_index(drop=True), y.iloc[patients].reset_index(drop=True)


def drifting():
    walks = np.random.default_rng(0).normal(size=(600, 6)).cumsum(axis=0)
    return pd.DataFrame(walks[:, :5], columns=list("abcde")), walks[:, 5]


@pytest.fixture(scope="module")
def memorised():
    X, y = noise_with_outcomes()
    measure = learn(Recipe("blend"), as_cases(X, y))
    assert cc.complexity(X, y, measure).knn_score > 0.75
    return X, y, measure


@pytest.mark.parametrize(("table", "noticed"), [(copied, "exact copies"), (visits, "'patient' looks like a group")])
class TestRelatedRowsOfNoise:
    def test_they_are_hard_by_every_neighbourhood_measure(self, table, noticed):
        profile = cc.complexity_profile(*table())
        assert profile.values[["N1", "N2", "N3"]].min() > 0.3 and profile.per_case["hardness"].mean() > 0.3
        assert "hard for simple" in profile.headline and sum(noticed in note for note in profile.notes) == 1

    def test_a_ranking_keeps_the_papers_gamma_and_gives_a_fair_score(self, table, noticed):
        ranking, as_given = cc.rank_measures(*table(), ["gower"]), cc.complexity(*table(), "gower")
        best = ranking.frame.iloc[0]
        assert best["gamma"] == as_given.gamma and best["share_of_bound"] == as_given.gamma / as_given.bound
        assert best["knn_score"] < 0.7 < as_given.knn_score and any(noticed in note for note in ranking.notes)

    def test_no_rule_predicts_them(self, table, noticed):
        cases = as_cases(*table())
        assert compare_rules(cases, "gower")["accuracy"].max() < 0.7
        assert hcbr.held_out_answers(hcbr.plan_study(cases))["right"].mean() < 0.7

    def test_they_do_not_vouch_for_each_other(self, table, noticed):
        assert cc.explore_inversions(*table(), measure="gower").counts.knn_score < 0.7
        assert cc.Cleaning().exclude([0]).rates(as_cases(*table()), measure="gower")["knn_score"] < 0.7
        suspects = cc.suspect_cases(*table())
        assert (suspects["suggested"] == suspects["outcome"]).mean() < 0.75


def test_refused_groups_are_not_applied():
    assert cc.complexity_profile(*visits(), groups=False).values["N3"] == 0
    assert cc.rank_measures(*visits(), ["gower"], groups=False).frame["knn_score"][0] > 0.9


@pytest.mark.parametrize("time", [None, np.arange(600)], ids=["noticed", "given"])
def test_the_moment_before_does_not_give_a_row_away(time):
    X, y = drifting()
    best = cc.rank_measures(X, y, ["euclidean"], time=time).frame.iloc[0]
    as_given = cc.complexity(X, y, time=time)
    assert best["knn_score"] < 0.5 < 0.8 < as_given.knn_score and best["gamma"] == as_given.gamma
    errors = [cc.complexity_profile(X, y, time=each).values["S3"] for each in (time, False)]
    assert errors[0] > 5 * errors[1]


def test_the_survey_sees_only_those_who_may_vouch():
    random = np.random.default_rng(0)
    points, codes = random.normal(size=(80, 2)), random.integers(2, size=80)
    structure = Structure(random.integers(12, size=80), random.permutation(80), copies=np.arange(80) // 2)
    found = survey(ColumnSpace.of_points(points), codes * 1.0, Strangers.among(structure))
    stretch = structure.time // 8
    unrelated = (structure.groups[:, None] != structure.groups) & (structure.copies[:, None] != structure.copies)
    for row in range(80):
        others = np.flatnonzero(unrelated[row] & (stretch < stretch[row]))
        if len(others) < 5:
            others = np.flatnonzero(unrelated[row] & (stretch != stretch[row]))
        differs = codes[others[np.linalg.norm(points[others] - points[row], axis=1).argsort()]] != codes[row]
        assert found.nearby.nearest_error[row] == differs[0] and found.nearby.local_error[row] == differs[:5].mean()
    first, second = found.tree
    assert unrelated[first, second].all() and (stretch[first] != stretch[second]).all()


def test_the_commands_name_the_flag_that_undoes_a_group(tmp_path, capsys):
    X, y = visits()
    X.assign(side=y).to_csv(path := tmp_path / "visits.csv", index=False)
    for command in (["profile"], ["rank", "--measures", "gower"]):
        assert main([command[0], str(path), "--target", "side", *command[1:]]) == 0
        assert capsys.readouterr().err.count("(--no-group)") == 1


def test_a_measure_is_learned_from_few_groups_or_the_refusal_says_why():
    X, y = noise_with_outcomes(120, 3)
    for count in (4, 5):
        trial = cc.learn_measure(X, y, kind="weights", groups=np.arange(120) % count)
        assert len(set(trial.held_out % count)) == 2
    with pytest.raises(cc.InputError, match="takes 4 groups, and there are 3"):
        cc.learn_measure(X, y, groups=np.arange(120) % 3)


def test_a_measure_is_judged_on_other_patients_than_it_learned_from():
    X, y = visits()
    held = cc.learn_measure(X, y, kind="weights").held_out
    assert set(X["patient"].iloc[held]).isdisjoint(X["patient"].drop(held))


def test_a_learned_measure_does_not_make_noise_look_easy(memorised):
    X, y, measure = memorised
    profile = cc.complexity_profile(X, y, measure)
    assert profile.values["N3"] > 0.35 and profile.per_case["hardness"].mean() > 0.4 and "hard for" in profile.headline
    assert cc.explore_inversions(X, y, measure=measure).counts.rate > 0.45
    suspects = cc.suspect_cases(X, y, measure=measure)
    assert (suspects["suggested"] == suspects["outcome"]).mean() < 0.65


def test_a_learned_measure_wins_no_ranking_of_noise_even_after_rounding(memorised):
    X, y, measure = memorised
    ranking = cc.rank_measures(X.round(2), y, [measure, "euclidean"])
    assert ranking.frame["rate"].min() > 0.45 and ranking.frame["knn_score"].max() < 0.65 and ranking.rows == len(X)
    assert "learned in the same way without it" in ranking.row_notes[0]


def test_a_learned_measure_does_not_make_noise_columns_help(memorised):
    X, y, measure = memorised
    effects = cc.column_effects(X, y, measure=measure)
    assert not effects.named("helps") and effects.rate > 0.45


def test_a_map_does_not_sort_noise_by_its_class(memorised):
    X, y, measure = memorised
    cases = as_cases(X, y)
    flattering, fair = (each.points for each in (embed(measure.space_of(cases)), map_cases(cases, measure)))
    assert cc.complexity(fair, y).knn_score < 0.65 < cc.complexity(flattering, y).knn_score


def test_a_map_still_shows_real_classes_apart():
    cases = cc.select_cases(cc.load_dataset("wine"), "cultivar")
    assert cc.complexity(map_cases(cases, learn(Recipe("blend"), cases)).points, cases.y).knn_score > 0.9


def test_a_label_does_not_vouch_for_itself_through_the_choice_of_columns():
    suspects = cc.suspect_cases(*noise_with_outcomes(80, 600))
    assert (suspects["suggested"] == suspects["outcome"]).mean() < 0.7
