import numpy as np
import pandas as pd
import pytest
from generated import copied_noise
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import parametrize_with_checks

import coat_core as cc
from coat_core.cases.outcome import encode_outcome
from coat_core.learning import smooth_count, steps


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
        return cdist(points[:5], points, "sqeuclidean") + 2 * smooth_count.SOFTNESS * (points**2).sum(axis=1).mean()

    far, near = triples_of(squares_at(start), outcome, draws)

    def count(values, triples):
        squares, total = squares_at(values), 0.0
        for anchor, i, j, weight in triples:
            displaced, intruder = sorted([i, j], key=outcome.gaps_from(anchor).__getitem__)
            total += weight / (1 + np.exp(-3 * np.log(squares[anchor, displaced] / squares[anchor, intruder])))
        return total / sum(weight for *_, weight in triples)

    def loss(values):
        return (1 - smooth_count.LOCAL_SHARE) * count(values, far) + smooth_count.LOCAL_SHARE * count(values, near)

    expected = [(loss(start + step) - loss(start - step)) / 2e-5 for step in 1e-5 * np.eye(9)]
    shape = np.exp(start[:3]).astype(np.float32), start[3:].reshape(2, 3).astype(np.float32)
    gaps = smooth_count.Gaps.of(outcome)
    by_log, by_direction, _ = steps.slopes_of(*shape, inputs, outcome.codes, gaps, draws, np.ones((0, 0), bool))
    np.testing.assert_allclose([*by_log, *by_direction.ravel()], expected, atol=1e-5)


def steps_in_numpy(weights, directions, pace, inputs, outcome, batches):
    """All the steps of a descent, with a whole array in each statement."""
    gaps = smooth_count.Gaps.of(outcome)
    weight_slopes = weight_squares = map_slopes = map_square = 0.0
    for step, (rows, draws, allowed) in enumerate(zip(*batches, strict=True)):
        shape = weights.astype(np.float32), directions.astype(np.float32)
        by_log, by_direction, size = steps.slopes_of(*shape, inputs[rows], outcome.codes[rows], gaps, draws, allowed)
        rate = min(1, 2 - 2 * step / len(batches.rows))
        remembered = 1 - steps._SQUARES_MEMORY ** (step + 1)

        weight_slopes = steps._MOMENTUM * weight_slopes + (1 - steps._MOMENTUM) * by_log
        weight_squares = steps._SQUARES_MEMORY * weight_squares + (1 - steps._SQUARES_MEMORY) * by_log**2
        sizes = np.sqrt(weight_squares / remembered)
        shrinking = steps._SHRINKAGE / np.sqrt(len(inputs)) * (np.log(weights) - np.log(weights).mean())
        move = weight_slopes / np.sqrt(sizes * sizes.max()) + shrinking
        weights = weights * np.exp(-rate * steps._WEIGHT_STEP * move) / size

        paced = by_direction * pace
        map_slopes = steps._MOMENTUM * map_slopes + (1 - steps._MOMENTUM) * paced
        map_square = steps._SQUARES_MEMORY * map_square + (1 - steps._SQUARES_MEMORY) * (paced**2).sum()
        move = map_slopes * pace * np.sqrt(len(pace) * remembered / map_square)
        directions = directions / size - rate * steps._MAP_STEP * move
    return weights, directions


def test_compiled_steps_are_those_in_numpy_however_they_are_divided():
    random = np.random.default_rng(0)
    inputs = random.standard_normal((60, 3), np.float32)
    outcome = encode_outcome(pd.Series(inputs[:, 0] > 0), "class")
    pace = np.float32([1, 0.5, 0.25])
    weights, directions = np.float32([1, 2, 0.5]), random.standard_normal((2, 3), np.float32)
    rows = np.array([random.permutation(60)[:40] for _ in range(6)])
    batches = steps.Batches(rows, random.random((6, 5, 8, 2), np.float32), np.ones((6, 0, 0), bool))

    position = steps.Position.at(weights, directions)
    for part in (slice(0, 4), slice(4, 6)):
        some = steps.Batches(*(array[part] for array in batches))
        codes, gaps = np.array(outcome.codes), smooth_count.Gaps.of(outcome)
        steps.take_steps(position, pace, inputs, codes, gaps, some, part.start, 6)

    expected = steps_in_numpy(weights, directions, pace, inputs, outcome, batches)
    np.testing.assert_allclose(position.weights, expected[0], rtol=1e-4)
    np.testing.assert_allclose(position.directions, expected[1], atol=1e-4)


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
    taught = np.setdiff1d(np.arange(len(X)), first.held_out)
    assert first.measure.origin.rows == len(taught) == 240
    assert first.measure.scales[-1].centre == pytest.approx(X["noise"].iloc[taught].mean())
    assert first.learned["gamma"] == cc.complexity(X.iloc[first.held_out], fate[first.held_out], first.measure).gamma


def test_its_gamma_on_its_own_rows_comes_with_a_warning(shop):
    X, _, fate = shop
    measure = cc.MeasureLearner(kind="weights").fit(X, fate).measure_
    assert any("flatters" in note for note in cc.complexity(X, fate, measure).notes)


def test_copies_of_learning_rows_are_not_held_out():
    X, y = copied_noise()
    trial = cc.learn_measure(X, y, kind="weights")
    assert set(trial.held_out % 100).isdisjoint(np.delete(np.arange(300), trial.held_out) % 100)


def test_it_says_where_a_stock_measure_does_better(shop):
    trial = cc.learn_measure(shop[0], shop[2])
    assert not trial.caveats
    frame = trial.ranking.frame
    frame.loc[frame["measure"] == "gower", ["knn_score", "balanced_rate"]] = 1.0, 0.0
    assert [("Gower's distance did better" in caveat) for caveat in trial.caveats] == [True, True]
