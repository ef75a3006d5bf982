from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from coat_core import complexity, inversion_set
from coat_core.analysis.explorer import explore_inversions, gap_trend

GAPS = pd.DataFrame([[0, 1, 1, 3], [2, 0, 0, 1], [1, 2, 0, 1], [3, 3, 1, 0]])
OUTCOMES = ["class", "numeric", [2, 0, 3, 1], GAPS]


def tied_table(seed, size=17):
    random = np.random.default_rng(seed)
    return random.integers(3, size=(size, 3)).astype(float), random.permutation(np.arange(size) % 4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_the_horizon_curve_is_the_local_rate_at_every_horizon(outcome, seed):
    X, y = tied_table(seed)
    X += (seed == 2) * np.random.default_rng(0).random(X.shape)
    curve = explore_inversions(X, y, outcome=outcome).breakdown().horizons
    expected = [complexity(X, y, outcome=outcome, horizon=horizon).local_rate for horizon in range(1, len(y))]
    assert curve["rate"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("outcome", [OUTCOMES[0], *OUTCOMES[2:]])
def test_intrusions_match_a_loop_over_triples(outcome):
    X, y = tied_table(0)
    explorer = explore_inversions(X, y, measure="manhattan", outcome=outcome)
    distances, expected = np.abs(X[:, None] - X).sum(axis=2), {}
    for a, i, j in permutations(range(len(y)), 3):
        gaps = explorer.base.outcomes.gaps_from(a)
        if gaps[i] > gaps[j]:
            wrong, comparable = expected.get((str(y[a]), str(y[i])), (0, 0))
            expected[str(y[a]), str(y[i])] = (
                wrong + (np.sign(distances[a, j] - distances[a, i]) + 1) / 2,
                comparable + 1,
            )
    found = explorer.breakdown().intrusions
    assert {(row.anchor, row.intruder): (row.wrong, row.comparable) for row in found.itertuples()} == expected


def test_many_classes_are_pooled_without_losing_a_pair():
    X = np.random.default_rng(0).normal(size=(300, 3))
    explorer = explore_inversions(X, np.arange(300) % 60, outcome="class")
    found = explorer.breakdown().intrusions
    assert list(found["anchor"].cat.categories)[19:] == ["(41 other classes)"]
    assert found["wrong"].sum() / found["comparable"].sum() == pytest.approx(explorer.counts.rate)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_pages_make_up_the_inversion_set_and_triples_are_judged_alike(outcome):
    X, y = tied_table(1)
    anchor, whole = explore_inversions(X, y, outcome=outcome).anchor(4), inversion_set(X, y, 4, outcome=outcome)
    pages = pd.concat([anchor.inversions(start, start + 7) for start in range(0, len(anchor), 7)])
    assert np.array_equal(pages[["intruder", "displaced"]], whole + 1)
    assert pages["inversion"].tolist() == list(range(1, len(whole) + 1))
    for i, j in permutations(range(8), 2):
        triple = anchor.triple(i, j)
        assert triple.is_inversion == ([i, j] in whole.tolist()) == triple.sentence.endswith("That is an inversion.")
    neighbours = anchor.neighbours
    assert neighbours["distance"].is_monotonic_increasing
    assert set(neighbours.index[neighbours["role"].isin(["intruder", "both"])]) == set(whole[:, 0])
    assert set(neighbours.index[neighbours["role"].isin(["displaced", "both"])]) == set(whole[:, 1]) - {4}


def test_under_groups_and_time_an_anchor_lists_the_inversions_that_were_counted():
    X, y = tied_table(2)
    groups, time = np.arange(len(y)) % 4, np.arange(len(y)) // 3
    explorer = explore_inversions(X, y, groups=groups, time=time)
    assert 0 < explorer.counts.gamma < explore_inversions(X, y).counts.gamma
    for case, counted in enumerate(explorer.cases["inversions"]):
        anchor = explorer.anchor(case)
        assert len(anchor.inversions()) == counted
        assert set(anchor.neighbours.index) == set(np.flatnonzero((groups != groups[case]) & (time < time[case])))
    for result in (explorer, explorer.breakdown()):
        assert len(repr(result)) < 1_500 and result.plot().data


def test_a_triple_speaks_in_the_users_rows_and_columns():
    X = pd.DataFrame({"age": [30, 99, 31, 34, 60], "town": ["Ayr", "Ayr", None, "Ayr", "Rye"]}, index=range(10, 15))
    explorer = explore_inversions(X, ["stays", None, "leaves", "stays", "leaves"], measure="manhattan")
    assert explorer.cases["row"].tolist() == [11, 13, 14, 15]
    anchor = explorer.anchor(0)
    triple = anchor.triple(*anchor.pairs()[0])
    assert triple.sentence == (
        "Row 13 is nearer to row 11 than row 14 is (distance 2 against 4), "
        "yet it is 'leaves' while row 14, like the anchor, is 'stays'. That is an inversion."
    )
    assert triple.frame["intruder 13"].tolist() == ["leaves", "2", "31", "(missing)"]


@pytest.mark.parametrize(("outcome", "pairs"), [("numeric", 10_000), ("numeric", 300), ("relative", 300)])
def test_distance_gaps_are_those_of_real_pairs(outcome, pairs):
    x = np.random.default_rng(0).uniform(1, 9, 60).round(2)
    found = explore_inversions(x[:, None], 2 * x, outcome=outcome).distance_gaps(pairs=pairs)
    low, high = np.sort([x[found["row"] - 1], x[found["other_row"] - 1]], axis=0)
    assert len(found) == pytest.approx(min(pairs, 60 * 59 / 2), abs=10)
    assert found["distance"].to_numpy() == pytest.approx(high - low)
    assert found["gap"].to_numpy() == pytest.approx(high / low if outcome == "relative" else 2 * (high - low))
    assert gap_trend(found)["median"].corr(gap_trend(found)["distance"]) > 0.85
