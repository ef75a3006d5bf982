import naive
import numpy as np
import pandas as pd
import pytest
from generated import noise_with_outcomes

import coat_core as cc
from coat_core.analysis.similar import removal
from coat_core.cases.cases import as_cases
from coat_core.measures import space_under
from coat_core.validation.held_out import plan_splits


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
    on_new_rows, with_all = pruning.model.score(new, truth), pruning.keeping(1).model.score(new, truth)
    assert len(pruning.kept) <= 150 and on_new_rows > max(with_all - 0.03, pruning.random_score) and not pruning.warning
    assert on_new_rows - 0.1 < pruning.score < on_new_rows + 0.02
    flipped = y != (X[:, 0] > 0)
    assert pruning.influence[flipped].mean() < 0 < pruning.influence[~flipped].mean()
    more = pruning.keeping(0.5)
    assert len(more.kept) == 200 and set(pruning.kept) <= set(more.kept)
    assert more.score == pytest.approx(more.curve["pruned"][2])


def test_noise_and_leaks_earn_no_score():
    rng = np.random.default_rng(0)
    family = np.arange(120) // 4
    X, y = rng.normal(size=(30, 4))[family] + rng.normal(size=(120, 4)) / 50, rng.permutation(30)[family] % 2
    assert cc.prune_cases(X, y, groups=False, time=False).full_score > 0.75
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

    splits, found = plan_splits(as_cases(X, y))[0], pruning.meatcube_influence(margin=30)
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


def test_a_learned_measure_is_learned_again_for_each_test_even_if_the_table_was_edited():
    X, y = noise_with_outcomes()
    measure = cc.MeasureLearner().fit(X, y).measure_
    pruning = cc.prune_cases(X.round(3), y.rename("another"), measure)
    assert pruning.full_score < 0.62 and "not clearly better" in pruning.warning
    assert any("learned one like it" in note for note in pruning.notes)


def test_noticed_groups_and_copies_earn_no_score():
    rng = np.random.default_rng(0)
    patient = np.arange(160) // 4
    X = pd.DataFrame(rng.normal(size=(40, 4))[patient], columns=list("abcd"))
    y = rng.permutation(40)[patient] % 2
    shuffled = rng.permutation(160)
    assert cc.prune_cases(X.iloc[shuffled], y[shuffled]).full_score < 0.8  # The leak would give 1.
    visits = (X + rng.normal(size=X.shape) / 50).assign(patient_id=[f"p{each}" for each in patient])
    pruning = cc.prune_cases(visits, y)
    assert pruning.full_score < 0.8 and "held-out groups of 'patient_id'" in pruning.headline


@pytest.mark.parametrize("edge", [0, 1.6], ids=["even", "rare"])
def test_the_kept_rows_model_keeps_its_promises(edge, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(3000, 3)), columns=list("abc")).assign(c=lambda X: np.exp(X.c))
    y = np.where(X.a + rng.normal(size=3000) * 0.7 > edge * 1.15, "yes", "no")
    pruning = cc.prune_cases(X[:800], y[:800], "euclidean:zscore", keep=0.05)
    answers = pruning.model.answer(X[800:], y=y[800:])
    chances = answers.frame["chance of yes"]
    assert (chances - (y[800:] == "yes")).groupby(pd.qcut(chances.rank(), 4)).mean().abs().max() < 0.1
    assert answers.score == pytest.approx(pruning.score, abs=0.05) and answers.coverage > 0.86
    assert edge or answers.frame["probability"].min() >= 0.5
    assert (answers.frame["warning"] != "").mean() < 0.03 and not answers.changed
    cc.save_model(pruning.model, tmp_path / "kept.coat")
    pd.testing.assert_frame_equal(cc.load_model(tmp_path / "kept.coat").answer(X[800:]).frame, answers.frame)


def test_all_cases_score_what_the_model_promises():
    X, y = two_sides(100)
    assert cc.prune_cases(X, y).full_score == pytest.approx(cc.CoATClassifier("gower").fit(X, y).promise_.score)
