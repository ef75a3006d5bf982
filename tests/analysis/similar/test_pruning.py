import naive
import numpy as np
import pytest
from generated import noise_with_outcomes
from sklearn.neighbors import KNeighborsClassifier

import coat_core as cc
from coat_core.analysis.similar import removal
from coat_core.cases.cases import as_cases
from coat_core.cases.splits import folds
from coat_core.learning.blend import fit_blend
from coat_core.measures import space_under


def two_sides(rows, seed=0, noise=0.15):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    return X, (X[:, 0] > 0) ^ (rng.random(rows) < noise)


def loss(D, ballots, kept):
    """The mean squared error of the vote of each row's five nearest kept cases. A missing one votes nothing."""
    votes = [ballots[[j for j in np.argsort(row) if kept[j] and row[j] < np.inf][:5]].sum(axis=0) / 5 for row in D]
    return ((votes - ballots) ** 2).sum(axis=1).mean()


@pytest.mark.parametrize(("kind", "role"), [("class", None), ("numeric", "groups"), ("class", "time")])
def test_each_removal_is_the_one_that_costs_least(kind, role, monkeypatch):
    monkeypatch.setattr(removal, "_LISTED", 11)  # So that the lists run out, and are made again.
    rng = np.random.default_rng(0)
    X, y, marks = rng.normal(size=(24, 2)), rng.integers(0, 3, 24), rng.permutation(24) // 2
    cases = as_cases(X, y, kind, **({role: marks} if role else {}))
    allowed = {None: ~np.eye(24, dtype=bool), "groups": marks[:, None] != marks, "time": marks[:, None] > marks}[role]
    D = np.where(allowed, naive.squared_distances(X), np.inf)
    ballots = np.eye(3)[y] if kind == "class" else ((y - y.mean()) / y.std())[:, None]
    ranked = removal.order_cases(space_under("euclidean", cases), cases.outcomes, cases.structure, False, rng)
    kept = np.ones(24, bool)
    for case in ranked.order[:2:-1]:
        rises = np.array([loss(D, ballots, kept & (np.arange(24) != j)) for j in range(24)]) - loss(D, ballots, kept)
        if kept.all():
            assert ranked.influence == pytest.approx(rises)
        spare = kept & (np.bincount(y[kept])[y] > 1 if kind == "class" else True)
        assert rises[case] == pytest.approx(rises[spare].min())
        kept[case] = False


def test_the_chosen_cases_beat_random_ones_on_new_rows():
    (X, y), (new, truth) = two_sides(400), two_sides(2000, seed=1)
    pruning = cc.prune_cases(X, y, "euclidean")
    on_new_rows, with_all = (
        KNeighborsClassifier().fit(X[rows], y[rows]).score(new, truth) for rows in (pruning.kept, slice(None))
    )
    assert len(pruning.kept) <= 150 and on_new_rows > max(with_all - 0.03, pruning.random_score) and not pruning.warning
    assert pruning.score == pytest.approx(on_new_rows, abs=0.04)
    flipped = y != (X[:, 0] > 0)
    assert pruning.influence[flipped].mean() < 0 < pruning.influence[~flipped].mean()
    more = pruning.keeping(0.5)
    assert len(more.kept) == 200 and set(pruning.kept) <= set(more.kept)
    assert more.score == pytest.approx(more.curve["pruned"][2])


def test_noise_and_leaks_earn_no_score():
    rng = np.random.default_rng(0)
    family = np.arange(120) // 4
    X, y = rng.normal(size=(30, 4))[family] + rng.normal(size=(120, 4)) / 50, rng.permutation(30)[family] % 2
    assert cc.prune_cases(X, y).full_score > 0.75
    for pruning in (cc.prune_cases(X, y, groups=family), cc.prune_cases(X, y, time=family)):
        assert max(pruning.score, pruning.full_score) < 0.7
    noise = cc.prune_cases(X, rng.permutation(y))
    assert noise.curve["pruned"].max() < 0.6 and "same answer" in noise.warning


def test_every_class_is_kept_and_positions_are_those_of_x():
    X = np.random.default_rng(0).normal(size=(100, 2))
    y = np.array([None] * 10 + ["rare"] * 5 + ["a", "b"] * 42 + ["odd"], dtype=object)
    pruning = cc.prune_cases(X, y, keep=0.01)
    assert sorted(y[pruning.kept]) == ["a", "b", "odd", "rare"] and pruning.score_name == "balanced_accuracy"
    assert any("raised to 4 cases" in note for note in pruning.notes)
    assert pruning.frame.index[pruning.frame["kept"]].tolist() == pruning.kept.tolist()


def test_a_precomputed_matrix_gives_what_its_measure_gives():
    X, _ = two_sides(30)
    matrix = np.sqrt(naive.squared_distances(X))
    given, named = cc.prune_cases(matrix, X[:, 0], "precomputed"), cc.prune_cases(X, X[:, 0], "euclidean")
    assert given.curve.to_numpy() == pytest.approx(named.curve.to_numpy()) and given.score_name == "r2"


def test_meatcube_influence_follows_its_definition():
    X, y = two_sides(20)
    pruning = cc.prune_cases(X, y, "euclidean")
    inverted = naive.inverted(naive.squared_distances(X), naive.outcome_gaps(y, "class"))

    def competence(base, references):
        margins = []
        for row in references:
            rows, other = [*base, row], np.append(y[base], not y[row])
            wrong = naive.inverted(naive.squared_distances(X[rows]), naive.outcome_gaps(other, "class")).sum()
            margins.append(wrong - inverted[np.ix_(rows, rows, rows)].sum())
        return -np.maximum(0, 30 - np.array(margins)).mean()

    splits, found = folds(as_cases(X, y), 5, np.random.default_rng(0)), pruning.meatcube_influence(margin=30)
    for case in range(0, 20, 4):
        lost = [
            competence(train, test) - competence(train[train != case], test) for train, test in splits if case in train
        ]
        assert found[case] == pytest.approx(np.mean(lost))
    assert found.abs().max() > 0


@pytest.mark.parametrize(
    ("rows", "keep", "message"), [(10, "auto", "20 to"), (30, 0, "above 0"), (30, 25, "at most 1")]
)
def test_bad_requests_are_refused(rows, keep, message):
    with pytest.raises(cc.InputError, match=message):
        cc.prune_cases(*two_sides(rows), keep=keep)


def test_a_measure_that_was_learned_from_these_outcomes_is_learned_again_for_each_test():
    X, y = noise_with_outcomes()
    blend = fit_blend(cases := as_cases(X, y), False, 0).remembering(cases)
    assert cc.complexity(X, y, blend).knn_score > 0.72  # It has memorised the noise.
    pruning = cc.prune_cases(X, y, blend)
    assert pruning.full_score < 0.62 and "not clearly better" in pruning.warning
    assert any("learned one like it" in note for note in pruning.notes)


def test_a_measure_that_was_learned_for_another_outcome_or_from_other_rows_is_kept():
    X, y = noise_with_outcomes()
    measure = cc.MeasureLearner().fit(X[:75], y[:75]).measure_
    for rows, outcomes in ((X[75:], y[75:]), (X, y.rename("another"))):
        assert not any("learned one like it" in note for note in cc.prune_cases(rows, outcomes, measure).notes)
