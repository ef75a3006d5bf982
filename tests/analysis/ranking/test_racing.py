"""The race and its schedule. A pretended clock moves with the pairs counted, so no test depends on real time."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from generated import sorted_table

import coat_core as cc
from coat_core.analysis.ranking import racing, schedule
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.cases.cases import as_cases
from coat_core.inversions.tally import tally
from coat_core.measures import fit_measure
from coat_core.measures.kinds.hand_built import build_measure


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, pair_seconds=lambda size: 7e-9)

    def timed_tally(space, outcome, horizon, weights, progress, structure):
        for step in range(1, 11):
            clock.now += len(space) ** 2 * clock.pair_seconds(len(space)) / 10
            progress(step / 10)
        return tally(space, outcome, horizon, weights, structure=structure)

    monkeypatch.setattr(schedule, "perf_counter", lambda: clock.now)
    monkeypatch.setattr(racing, "tally", timed_tally)
    monkeypatch.setattr(racing, "cores", lambda: 1)
    return clock


def last_round(cases, names, budget=np.inf, sizes=None):
    *_, last = racing.race({name: fit_measure(name, cases) for name in names}, cases, 10, budget, 0, None, sizes)
    return last


def test_racing_finds_the_exact_winner_and_says_that_it_sampled():
    X, y = sorted_table(3000, [0.6, 0.3, 0.1])
    measures, rounds, shares = ["euclidean", "euclidean:zscore", "chebyshev", "cosine", "hamming"], [], []
    raced = cc.rank_measures(X, y, measures, time_budget=0.04, on_round=rounds.append, progress=shares.append)
    exact = cc.rank_measures(X, y, measures, exact=True)
    assert raced.best == exact.best and raced.sampled and not exact.sampled
    assert len(rounds) > 1 and raced.frame["sample_rows"].min() < raced.sample_rows < raced.rows == 3000
    assert f"sample of {raced.sample_rows:,} of the 3,000" in raced.notes[0]
    assert raced.frame["rate"].is_monotonic_increasing
    assert shares == sorted(shares) and shares[-1] <= 1
    pd.testing.assert_frame_equal(raced.frame, cc.rank_measures(X, y, measures, time_budget=0.04).frame)


def test_the_leader_among_neighbours_is_never_dropped():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 20_000)
    stripes = 2 * rng.integers(0, 12, len(y)) + y + rng.random(len(y)) / 2
    X = np.column_stack([stripes, rng.normal(size=len(y)) + y])
    by_column = {name: build_measure(X, {1 - column: 0}) for column, name in enumerate(["stripes", "trend"])}
    ranking = cc.rank_measures(X, y, by_column | {"useless": "hamming"}, time_budget=0.2)
    rows = ranking.frame.set_index("measure")["sample_rows"]
    assert ranking.best == "trend" and ranking.verdict.for_neighbours == "stripes"
    assert rows["stripes"] == rows["trend"] > rows["useless"]


@pytest.mark.parametrize("shares", [[0.5, 0.3, 0.2], [0.97, 0.02, 0.01]], ids=["even", "rare classes"])
def test_sampled_intervals_cover_the_whole_tables_rate(shares):
    X, y = sorted_table(12_000, shares)
    measures = ["euclidean:zscore", "euclidean", "cosine"]
    # The whole table's rates, to about 0.001, from random triples. Cosine is Euclidean between unit vectors.
    triples = np.random.default_rng(0).integers(0, len(y), (3, 2_000_000))
    a, i, j = triples[:, (y[triples[0]] == y[triples[1]]) != (y[triples[0]] == y[triples[2]])]
    placed = X / X.std(axis=0), X, X / np.linalg.norm(X, axis=1, keepdims=True)
    nearer = [((at[a] - at[i]) ** 2).sum(axis=1) < ((at[a] - at[j]) ** 2).sum(axis=1) for at in placed]
    truth = pd.Series(np.mean(nearer != (y[a] == y[i]), axis=1), measures)
    cases = as_cases(X, y)  # They keep what is noticed and fitted, which the seed does not change.
    runs = [rank_cases(cases, measures, time_budget=0.012, seed=seed).frame for seed in range(45)]
    runs = pd.concat(runs).join(truth.rename("truth"), on="measure")
    assert runs["sample_rows"].max() < 2000 and runs["sample_rows"].nunique() > 1
    assert runs["truth"].between(runs["rate_low"], runs["rate_high"]).mean() >= 0.91
    assert (runs["rate"] - runs["truth"]).groupby(runs["measure"]).mean().abs().max() < 0.005


def test_each_round_is_larger_than_the_last():
    X, y = np.random.default_rng(0).normal(size=(1500, 3)), np.arange(1500) % 2
    for budget in np.geomspace(0.0005, 0.01, 25):
        rounds = []
        cc.rank_measures(X, y, ["euclidean", "gower"], time_budget=budget, on_round=rounds.append)
        assert (np.diff([ranking.sample_rows for ranking in rounds]) > 0).all()


@pytest.mark.parametrize(
    "pair_seconds",
    [lambda size: 1e-8, lambda size: 2e-7, lambda size: 1e-8 if size <= 1000 else 4e-8],
    ids=["as guessed", "far slower", "slowing down"],
)
def test_the_clock_holds_the_budget_and_the_sizes_repeat_the_race(clock, pair_seconds):
    cases, names = as_cases(*sorted_table(30_000, [0.6, 0.4])), ["euclidean", "euclidean:zscore", "hamming"]
    clock.pair_seconds = pair_seconds
    raced = last_round(cases, names, budget=0.3)
    assert 0.6 * 0.3 <= clock.now <= 1.2 * 0.3  # It ends early if no worthwhile round fits in what is left.
    again = last_round(cases, names, sizes=raced.sizes)
    assert again.sizes == raced.sizes and again.finalists == raced.finalists
    assert all(again.standings[name].interval == raced.standings[name].interval for name in names)


def test_a_round_that_is_on_time_is_not_given_up_because_its_reports_lag(clock, monkeypatch):
    def on_two_cores(space, outcome, horizon, weights, progress, structure):
        for step in range(1, 9):  # Two of the eight ranges end at the same moment.
            clock.now += len(space) ** 2 * 7e-9 / 4 * (step % 2)
            progress(step / 8)
        return tally(space, outcome, horizon, weights, structure=structure)

    monkeypatch.setattr(racing, "tally", on_two_cores)
    last = last_round(as_cases(*sorted_table(30_000, [0.6, 0.4])), ["euclidean"], budget=0.05)
    assert len(last.sample.cases) >= 2200 and clock.now <= 0.05


def test_no_measure_stops_if_all_can_be_counted_on_every_row():
    last = last_round(as_cases(*sorted_table(2000, [0.6, 0.4])), ["euclidean:zscore", "hamming"], budget=0.1)
    assert last.sizes == (2000,) and len(last.finalists) == 2


def test_a_race_keeps_groups_apart():
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(120), 5)
    X, y = rng.normal(size=(120, 4))[patients] + rng.normal(0, 0.01, (600, 4)), rng.integers(0, 2, 120)[patients]
    standing = last_round(as_cases(X, y, groups=patients), ["euclidean", "cosine"], sizes=[300, 600]).standings[
        "cosine"
    ]
    assert standing.tally.knn_score < 0.7 and len(standing.errors) == 120


@pytest.mark.parametrize("sizes", [[], [500, 400], [2], [100.5], "100"])
def test_sizes_must_rise(sizes):
    with pytest.raises(cc.InputError, match="rising whole numbers"):
        last_round(as_cases(*sorted_table(600, [0.5, 0.5])), ["euclidean"], sizes=sizes)
