import itertools
import os
import subprocess
import sys

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from placing import case_base
from scipy.spatial.distance import cdist

import coat_core as cc
from coat_core.inversions.ranks import HIDDEN, rank_rows
from coat_core.inversions.running_sums import add_at, new_sums, sum_below
from coat_core.inversions.sets import AnchorView
from coat_core.inversions.tally import tally
from coat_core.measures.keys import order_keys
from coat_core.measures.space import ColumnSpace

OUTCOMES = st.sampled_from(["class", "numeric"])


@given(naive.tied_problems(), OUTCOMES, st.integers(1, 18))
def test_counts_follow_the_definitions(problem, outcome, horizon):
    X, y = problem
    D, R = naive.squared_distances(X), naive.outcome_gaps(y, outcome)
    found = cc.complexity(X, y, outcome=outcome, horizon=horizon)
    assert found.per_case.tolist() == naive.inverted(D, R).sum((1, 2)).tolist()
    assert found.gamma == naive.inverted(D, R).sum() <= found.bound <= found.gamma_max
    assert found.bound == naive.inverted(0 * D, R).sum()
    assert found.rate == pytest.approx(naive.rate(D, R))
    assert found.local_rate == pytest.approx(naive.rate(D, R, horizon))
    assert found.knn_score == pytest.approx(naive.knn_score(D, y, outcome))


@given(naive.tied_problems(), OUTCOMES, st.booleans())
def test_the_jackknife_equals_counting_again_without_each_case(problem, outcome, weighted):
    X, y = problem
    D, R = naive.squared_distances(X), naive.outcome_gaps(y, outcome)
    base, weights = case_base(X, y, outcome=outcome), 1.5 + y * y if weighted else None
    counted = tally(base.space, base.outcome, weights=weights)
    assert counted.gamma == naive.inverted(D, R).sum()
    assert counted.rate == pytest.approx(naive.rate(D, R, weights=weights))
    expected = naive.jackknife_error(D, R, weights)
    assert np.linalg.norm(counted.errors) == pytest.approx(expected, abs=1e-9, nan_ok=True)
    low, high = counted.interval
    assert (low, high) == (0, 1) if np.isnan(expected) else 0 <= low <= counted.rate <= high <= 1


def test_the_interval_covers_a_low_rate_on_few_rows():
    rng, shift = np.random.default_rng(3), np.array([4, 0])
    anchor, same, other = rng.normal(size=(3, 200_000, 2))
    truth = np.mean(np.linalg.norm(anchor - other - shift, axis=1) < np.linalg.norm(anchor - same, axis=1))
    outcome = case_base(np.arange(30)[:, None], np.arange(30) % 2).outcome
    spaces = [ColumnSpace.of_points(rng.normal(size=(30, 2)) + np.outer(outcome.codes, shift)) for _ in range(400)]
    low, high = np.array([tally(space, outcome).interval for space in spaces]).T
    assert 0.93 <= np.mean((low <= truth) & (truth <= high)) <= 0.985


def test_a_perfect_sample_does_not_prove_a_perfect_measure():
    found = cc.complexity(np.r_[:10, 100:110][:, None], np.repeat(["a", "b"], 10))
    assert (found.rate, found.interval) == (0, (0, 3 / 20))


@given(naive.tied_problems())
def test_class_rates_and_their_mean(problem):
    X, y = problem
    wrong, comparable = naive.wrong_and_comparable(naive.squared_distances(X), naive.outcome_gaps(y, "class"))
    expected = {k: wrong[y == k].sum() / comparable[y == k].sum() for k in set(y) if (y == k).sum() > 1}
    found = cc.complexity(X, y, outcome="class")
    assert found.class_rates == pytest.approx(expected)
    assert found.balanced_rate == pytest.approx(np.mean(list(expected.values())))
    assert found.gamma <= found.gamma_cls == len(y) ** 3 / 4
    about_rates = [note for note in found.notes if not note.startswith("The k-NN score")]
    assert bool(about_rates) == (len(expected) < len(set(y)))


@given(naive.tied_problems(), OUTCOMES, st.integers(0, 20), st.integers(1, 9))
def test_inversion_sets_whole_and_by_the_page(problem, outcome, start, length):
    X, y = problem
    expected = naive.inverted(naive.squared_distances(X), naive.outcome_gaps(y, outcome))[2]
    pairs = cc.inversion_set(X, y, 2, outcome=outcome)
    assert sorted(pairs.tolist()) == np.argwhere(expected).tolist()
    base = case_base(X, y, outcome=outcome)
    view = AnchorView(base.space, base.outcome, 2)
    assert view.pairs(start, start + length).tolist() == pairs[start : start + length].tolist()
    assert view.intruded.tolist() == expected.sum(0).tolist()


@given(st.integers(0, 12), st.integers(0, 10**6))
def test_gamma_takes_any_two_matrices(size, seed):
    S, R = np.random.default_rng(seed).choice([-np.inf, -1, 0, 1, 1 + 1e-15, np.inf], (2, size, size))
    assert cc.gamma(S, R) == naive.inverted(-S, -R).sum()


@given(naive.tied_problems(), st.integers(0, 100))
def test_ordered_classes_and_tables_of_gaps(problem, seed):
    X, y = problem
    D, names = naive.squared_distances(X), np.array(list("gfedcba"))
    ordered = cc.complexity(X, names[y], outcome=list(names))
    assert (ordered.gamma, ordered.gamma_cls) == (naive.inverted(D, naive.outcome_gaps(y, "numeric")).sum(), None)
    gaps = np.random.default_rng(seed).integers(0, 3, (7, 7)) * (1 - np.eye(7))
    gaps[0, 1] = 1
    found = cc.complexity(X, names[y], outcome=pd.DataFrame(gaps, names, names))
    assert found.gamma == naive.inverted(D, gaps[y][:, y]).sum()
    assert found.rate == pytest.approx(naive.rate(D, gaps[y][:, y]))


def test_relative_outcomes_compare_ratios():
    X, steps = np.random.default_rng(0).integers(0, 5, (20, 2)), np.arange(20) % 6
    assert cc.complexity(X, 3.0**steps, outcome="relative").gamma == cc.complexity(X, steps, outcome="numeric").gamma


AWKWARD = {
    "smooth": lambda rng: rng.normal(size=(700, 5)),
    "ties and an outlier": lambda rng: np.vstack([rng.integers(0, 2, (699, 6)), np.full(6, 1e6)]),
    "far clusters": lambda rng: rng.normal(size=(700, 2)) + 1e5 * rng.integers(0, 3, (700, 1)),
    "many magnitudes": lambda rng: np.exp(rng.normal(size=(700, 1)) * 12),
    "nearly all equal": lambda rng: (rng.random((700, 2)) < 0.01) * rng.random((700, 2)),
}


@pytest.mark.parametrize("outcome", ["class", "numeric"])
@pytest.mark.parametrize("shape", AWKWARD)
def test_crowded_buckets_and_threads_change_nothing(shape, outcome):
    rng = np.random.default_rng(0)
    X = AWKWARD[shape](rng)
    y = rng.integers(0, 3 if outcome == "class" else 200, len(X))
    keys = order_keys(case_base(X, y).space.separations(np.arange(len(X))))
    R = naive.outcome_gaps(y, outcome)
    found = cc.complexity(X, y, outcome=outcome)
    assert found.gamma == cc.gamma(-keys, -R)
    assert found.per_case[5] == ((keys[5][:, None] <= keys[5]) & (R[5][:, None] > R[5])).sum()
    assert found.knn_score == pytest.approx(naive.knn_score(keys, y, outcome))


@given(
    st.lists(
        st.integers(-(2**43), 2**43) | st.integers(0, 5) | st.integers(2**30, 2**30 + 99) | st.just(HIDDEN), min_size=1
    ),
    st.integers(1, 40),
)
def test_ranks_equal_those_of_a_sort(keys, copies):
    keys = np.array(keys * copies) + np.arange(len(keys) * copies) % 3
    first = len(keys) // 3
    ranks, reference = rank_rows(keys[None], (np.array([first]), np.array([len(keys)]))), np.sort(keys[first:])
    assert (ranks.smaller == np.searchsorted(reference, keys, "left")).all()
    assert (ranks.not_larger == np.searchsorted(reference, keys, "right")).all()


@pytest.mark.parametrize("places", [1, 15, 16, 17, 255, 256, 4096, 70_000])
def test_running_sums_at_every_depth(places):
    added, sums = np.random.default_rng(0).integers(0, places, 200), new_sums(places)
    for place in added:
        add_at(sums, place, 1.0)
    assert all(sum_below(sums, place) == (added < place).sum() for place in [0, *added, places])


@pytest.mark.parametrize(("measure", "gamma"), [("euclidean", 50141), ("manhattan", 52938), ("chebyshev", 58169)])
def test_iris_in_any_unit(measure, gamma):
    cases = cc.select_cases(cc.load_dataset("iris"), "species")
    X = cases.X.to_numpy()
    for variant in (X, X[:, ::-1], X * 2.54, X / 3, X + 100, X + 1e9, X * 1e200, X * 1e-200):
        assert cc.complexity(variant, cases.y, measure).gamma == gamma


def test_balance_scale_agrees_with_the_authors_code():
    cases = cc.select_cases(cc.load_dataset("balance_scale"), "tips")
    assert cc.complexity(cases.X, cases.y).gamma == 19_403_078


@pytest.mark.parametrize("unit", [5e-324, 2.0**1021])
def test_outcomes_at_the_ends_of_the_floats_count_as_ordinary_ones(unit):
    X, steps = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 15 - 7
    assert cc.complexity(X, steps * unit, outcome="numeric").gamma == cc.complexity(X, steps, outcome="numeric").gamma


def test_decimal_outcomes_tie_exactly():
    X, tenths = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 9
    expected = cc.complexity(X, tenths, outcome="numeric").gamma
    assert cc.complexity(X, 1e7 + tenths / 10, outcome="numeric").gamma == expected


@pytest.mark.parametrize("outcome", ["class", "numeric"])
def test_shuffled_outcomes_average_exactly_one_half(outcome):
    X = np.array([[0], [0], [1], [2], [2], [7]])
    rates = [cc.complexity(X, y, outcome=outcome).rate for y in set(itertools.permutations([0, 0, 0, 1, 1, 3]))]
    assert np.mean(rates) == pytest.approx(0.5)


def test_rows_without_an_outcome_keep_their_positions():
    X, y = np.array([[0], [9], [1], [2], [3.0]]), [0, None, 1, 0, np.inf]
    found = cc.complexity(X, y, outcome="class")
    assert (found.rows, found.per_case.tolist()) == (3, [1, 0, 0, 1, 0])
    assert "2 rows" in found.notes[0]
    assert cc.inversion_set(X, y, 0, outcome="class").tolist() == [[2, 3]]
    with pytest.raises(cc.InputError, match="no outcome"):
        cc.inversion_set(X, y, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: cc.complexity(X, [1] * 6), "only one value"),
        (lambda X, y: cc.complexity(X[:2], y[:2]), "needs 3"),
        (lambda X, y: cc.complexity(X, y[:5]), "6 rows and y has 5"),
        (lambda X, y: cc.complexity(X, list("abcdef")), "different in every row"),
        (lambda X, y: cc.complexity(X, y, outcome="numeric"), "not a number"),
        (lambda X, y: cc.complexity(X, y, outcome="clas"), "Did you mean 'class'"),
        (lambda X, y: cc.complexity(X, y, outcome=["a"]), "leaves out 'b'"),
        (lambda X, y: cc.complexity(X, y, outcome=["a", "b", "a"]), "twice"),
        (lambda X, y: cc.complexity(X, y, "euclidian"), "Did you mean 'euclidean'"),
        (lambda X, y: cc.complexity(X, y, "gower:zscor"), "Did you mean 'zscore'"),
        (lambda X, y: cc.complexity(X, y, 3), "A measure is"),
        (lambda X, y: cc.complexity(X, y, horizon=0), "horizon"),
        (lambda X, y: cc.complexity(X * np.nan, y), "No column"),
        (lambda X, y: cc.complexity(np.zeros((6, 2, 2)), y), "one row a case"),
        (lambda X, y: cc.complexity(X, X), "one outcome a row"),
        (lambda X, y: cc.complexity(X, y, lambda u, v: np.nan), "finite"),
        (lambda X, y: cc.complexity(np.exp(-cdist(X, X)), y, "precomputed"), "diagonal"),
        (lambda X, y: cc.complexity(X, y, "precomputed"), "6 × 6"),
        (lambda X, y: cc.inversion_set(X, y, 6), "from 0 to 5"),
        (lambda X, y: cc.gamma(X, X), "square"),
        (lambda X, y: cc.gamma(np.eye(2), np.eye(3)), "one size"),
        (lambda X, y: cc.gamma([[np.nan]], [[1]]), "NaN"),
    ],
)
def test_refusals_say_why(call, message):
    with pytest.raises(cc.InputError, match=message):
        call(np.arange(12.0).reshape(6, 2), list("ababab"))


def test_memory_is_linear():
    code = """
import tracemalloc, numpy as np, coat_core as cc
X, y = np.random.default_rng(0).normal(size=(6000, 3)), np.arange(6000) % 3
cc.complexity(X[:50], y[:50])
tracemalloc.start()
cc.complexity(X, y)
print(tracemalloc.get_traced_memory()[1])
"""
    environment = {**os.environ, "LOKY_MAX_CPU_COUNT": "2"}
    peak = int(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, env=environment).stdout)
    assert peak < 6000 * 6000 / 2  # Half a byte a pair.
