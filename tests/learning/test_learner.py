import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import coat_core as cc
from coat_core.cases.outcome import encode_outcome
from coat_core.learning import descent, learners, smooth_count


@parametrize_with_checks([cc.MeasureLearner()])
def test_estimator_checks(estimator, check):
    check(estimator)


def triples_of(squares, outcome, draws):
    """The batch's global and local triples, as (anchor, i, j, weight)."""
    gaps, far, near = smooth_count.Gaps.of(outcome), [], []
    for anchor, square in enumerate(squares):
        gap = outcome.gaps_from(anchor)
        if outcome.kind != "class":
            gap = gap * (np.ptp(gaps.positions) / np.ptp(outcome.positions) if len(gaps.positions) else 1 / 4)
        others = [case for case in range(len(square)) if case != anchor]
        alike = [case for case in others if outcome.kind != "class" or gap[case] == 0]
        unlike = [case for case in others if outcome.kind != "class" or gap[case] != 0]
        for first, second in draws[anchor]:
            pair = alike[int(first * len(alike))], unlike[int(second * len(unlike))]
            far.append((anchor, *pair, len(alike) * len(unlike) * (gap[pair[0]] != gap[pair[1]])))
        nearest = sorted(others, key=square.__getitem__)[: smooth_count.NEAR]
        for place, i in enumerate(nearest[: smooth_count.NEAREST]):
            near += [(anchor, i, j, min(abs(gap[i] - gap[j]), 2)) for j in nearest[place + 1 :]]
    return far, near


@pytest.mark.parametrize("kind", ["class", "numeric", pd.DataFrame([[0, 1, 4], [1, 0, 2], [4, 2, 0]])], ids=type)
def test_slopes_are_those_of_the_smooth_count(kind):
    random = np.random.default_rng(0)
    inputs, draws = random.standard_normal((40, 3), np.float32), random.random((5, 8, 2), np.float32)
    outcome = encode_outcome(pd.Series(np.arange(40) % 3), kind)
    start = np.concatenate([random.normal(0, 0.3, 3), random.normal(0, 0.5, 6)])

    def squares_at(values):
        points = np.hstack([inputs * np.exp(values[:3]), inputs @ values[3:].reshape(2, 3).T])
        return cdist(points[:5], points, "sqeuclidean") + 2 * descent.SOFTNESS * (points**2).sum(axis=1).mean()

    far, near = triples_of(squares_at(start), outcome, draws)

    def count(values, triples):
        squares, total = squares_at(values), 0.0
        for anchor, i, j, weight in triples:
            displaced, intruder = sorted([i, j], key=outcome.gaps_from(anchor).__getitem__)
            total += weight / (1 + np.exp(-3 * np.log(squares[anchor, displaced] / squares[anchor, intruder])))
        return total / sum(weight for *_, weight in triples)

    def loss(values):
        return (1 - descent.LOCAL_SHARE) * count(values, far) + descent.LOCAL_SHARE * count(values, near)

    expected = [(loss(start + step) - loss(start - step)) / 2e-5 for step in 1e-5 * np.eye(9)]
    shape = descent.Shape(np.exp(start[:3]).astype(np.float32), start[3:].reshape(2, 3).astype(np.float32))
    by_log, by_direction, _ = descent.slopes_of(shape, inputs, outcome.codes, smooth_count.Gaps.of(outcome), draws)
    np.testing.assert_allclose([*by_log, *by_direction.ravel()], expected, atol=1e-5)


@pytest.mark.parametrize("outcome", ["class", "numeric", "relative", ["leaves", "stays"]], ids=str)
def test_it_finds_the_columns_that_matter(shop, outcome):
    X, score, fate = shop
    y = {"numeric": score, "relative": np.exp(score)}.get(str(outcome), fate)
    trial = cc.learn_measure(X, y, outcome=outcome, meanings=False)
    assert trial.better and "beats" in trial.finding
    assert set(trial.shares.index[:2]) == {"spend", "size"}
    assert trial.measure.input_weights.filter(like="size").idxmax() == "size = large"


@pytest.mark.parametrize("outcome", ["class", "numeric"])
def test_shuffled_outcomes_show_no_gain(shop, outcome):
    X, score, fate = shop
    y = (fate if outcome == "class" else score).to_numpy()
    trials = [cc.learn_measure(X, np.random.default_rng(seed).permutation(y), seed=seed) for seed in range(6)]
    assert not any(trial.better for trial in trials)
    assert all("no better" in trial.finding or "not clearly better" in trial.finding for trial in trials)
    assert np.mean([trial.learned["rate"] for trial in trials]) == pytest.approx(0.5, abs=0.01)


def test_held_out_rows_play_no_part_in_learning(shop):
    X, _, fate = shop
    first = cc.learn_measure(X, fate)
    changed = X.copy()
    changed.loc[first.held_out, ["spend", "noise", "colour"]] = [1e6, -50.0, "green"]
    second = cc.learn_measure(changed, fate).measure
    np.testing.assert_array_equal(first.measure.space(X).values, second.space(X).values)
    assert first.learned["gamma"] == cc.complexity(X.iloc[first.held_out], fate[first.held_out], first.measure).gamma


def test_on_its_own_table_it_is_ranked_on_the_rows_that_it_did_not_see(shop):
    X, _, fate = shop
    trial, order = cc.learn_measure(X, fate), np.random.default_rng(0).permutation(len(X))
    ranking = cc.rank_measures(X.iloc[order], fate.iloc[order], [trial.measure, "gower"])
    assert ranking.rows == len(trial.held_out)
    assert ranking.frame.set_index("measure").loc["learned", "gamma"] == trial.learned["gamma"]
    assert any("was not learned from" in note for note in ranking.notes)


def test_with_no_unseen_rows_the_ranking_warns(shop):
    X, _, fate = shop
    measure = cc.MeasureLearner().fit(X, fate).measure_
    assert any("these very rows" in note for note in cc.rank_measures(X, fate, [measure, "gower"]).notes)
    assert any("flatters" in note for note in cc.complexity(X, fate, measure).notes)
    assert cc.rank_measures(X.assign(noise=X["noise"] + 0.5), fate, [measure]).rows == len(X)


def test_copies_of_learning_rows_do_not_count_as_held_out(shop):
    X, _, fate = shop
    rows = np.concatenate([np.arange(len(X)), np.arange(60)])
    trial = cc.learn_measure(X.iloc[rows], fate.iloc[rows])
    held, others = rows[trial.held_out], np.delete(rows, trial.held_out)
    assert not set(held) & set(others)
    assert any("matched a learning row" in note for note in trial.notes)


def test_a_map_is_chosen_where_weights_are_not_enough():
    frame = cc.load_dataset("balance_scale").frame
    X, y = frame.iloc[:, :-1], frame["tips"]
    automatic, weights = cc.learn_measure(X, y), cc.learn_measure(X, y, kind="weights")
    assert "map" in automatic.kind and not len(weights.measure.directions)
    assert automatic.learned["rate"] < 0.6 * weights.learned["rate"]


def test_neighbours_survive_a_curved_boundary_among_noise():
    X, y = datasets.make_circles(500, noise=0.08, factor=0.6, random_state=0)
    X = np.hstack([X, np.random.default_rng(0).normal(size=(500, 10))])
    points = cc.MeasureLearner().fit(X[:300], y[:300]).transform(X)
    assert KNeighborsClassifier().fit(points[:300], y[:300]).score(points[300:], y[300:]) > 0.95


def test_a_wide_short_table():
    X, y = np.random.default_rng(0).normal(size=(160, 600)), np.arange(160) % 2
    X[:, :10] += 1.3 * y[:, None]
    measure = cc.MeasureLearner().fit(X[:80], y[:80]).measure_
    assert cc.complexity(X[80:], y[80:], measure).rate < 0.3 < 0.4 < cc.complexity(X[80:], y[80:]).rate


def test_many_tiny_classes():
    random, y = np.random.default_rng(0), np.repeat(np.arange(300), 3)
    X = np.hstack([random.normal(size=(300, 5))[y] + random.normal(0, 0.3, (900, 5)), random.normal(size=(900, 10))])
    assert cc.learn_measure(X, y, outcome="class").learned["rate"] < 0.03


@pytest.mark.parametrize("wild", [1e5, 1e200])
def test_a_wild_value_does_not_flatten_its_column(wild):
    X = np.random.default_rng(0).normal(size=(300, 4))
    y, X[0, 0] = X[:, 0] > 0, wild
    measure = cc.MeasureLearner().fit(X[:200], y[:200]).measure_
    assert cc.complexity(X[200:], y[200:], measure).knn_score > 0.9


def test_a_long_table_is_sampled_and_says_so(shop, monkeypatch):
    monkeypatch.setattr(learners, "MOST_ROWS", 100)
    fitted = cc.MeasureLearner().fit(shop[0], shop[2])
    assert fitted.measure_.origin.rows == 100
    assert "sample of 100 of 360" in " ".join(fitted.notes_)


def test_transform_gives_the_measure_on_new_rows_in_any_column_order(shop, distances):
    X, _, fate = shop
    fitted = cc.MeasureLearner(kind="map").fit(X, fate).set_output(transform="pandas")
    new = X.head(20).assign(colour="green", noise=np.nan, extra=1).iloc[:, ::-1]
    points = fitted.transform(new)
    np.testing.assert_allclose(cdist(points, points), distances(fitted.measure_, new))
    assert {"size", "hour is missing", "direction 1"} <= set(points.columns)
    assert "'colour' holds a category that was absent" in fitted.measure_.notes_on(new)[0]


@pytest.mark.parametrize(
    ("X", "options", "reason"),
    [
        (np.eye(12), {}, "takes 30 rows"),
        (np.ones((60, 2)), {}, "No column varies"),
        (np.eye(60), {"kind": "maps"}, "Did you mean 'map'"),
        (np.eye(60), {"seed": -1}, "seed"),
    ],
)
def test_refusals(X, options, reason):
    with pytest.raises(cc.InputError, match=reason):
        cc.learn_measure(X, np.arange(len(X)) % 2, **options)


def test_it_says_where_a_stock_measure_does_better(shop):
    trial = cc.learn_measure(shop[0], shop[2])
    assert not trial.caveats
    frame = trial.ranking.frame
    frame.loc[frame["measure"] == "gower", ["knn_score", "balanced_rate"]] = 1.0, 0.0
    assert [("Gower's distance did better" in caveat) for caveat in trial.caveats] == [True, True]


def test_a_saved_measure_is_judged_on_the_same_rows_as_in_its_trial(shop, tmp_path):
    rows = np.r_[0:360, 0:9]  # A few rows are there twice, so some held-out ones match a learning row.
    X, fate = shop[0].iloc[rows], shop[2].iloc[rows]
    trial = cc.learn_measure(X, fate)
    cc.save_measure(trial.measure, tmp_path / "learned.json")
    again = cc.rank_measures(X, fate, [cc.load_measure(tmp_path / "learned.json")])
    assert any("matched a learning row" in note for note in trial.notes)
    assert again.rows == trial.ranking.rows and again.frame["rate"][0] == trial.learned["rate"]
