import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from coat_core.cases.outcome import encode_outcome
from coat_core.measures.neighbours import knn_credits, knn_score, knn_votes, nearest
from coat_core.measures.shortlist import Shortlists
from coat_core.measures.space import ColumnSpace, Formula


def euclidean(X):
    return ColumnSpace(np.ascontiguousarray(np.asarray(X, dtype=float).T), Formula.euclidean(len(X[0])))


@given(naive.tied_problems(), st.integers(1, 20), st.booleans())
def test_the_nearest_are_those_of_a_stable_sort(problem, count, filtered):
    X, y = problem
    allowed = y[:, None] != y if filtered else np.ones((len(y), len(y)), bool)
    D = np.where(allowed & ~np.eye(len(y), dtype=bool), cdist(X, X), np.inf)
    D = np.hstack([D, np.full((len(y), count), np.inf)])
    expected = np.sort(D)[:, :count]
    found = nearest(euclidean(X), count, allowed=allowed.__getitem__ if filtered else None)
    assert found.distances == pytest.approx(expected)
    assert (found.cases == np.where(expected < np.inf, np.argsort(D, kind="stable")[:, :count], -1)).all()


def test_rounding_error_does_not_break_a_tie():
    assert 0.3 - 0.2 < 0.2 - 0.1
    assert nearest(euclidean([[0.1], [0.3]]), 1, euclidean([[0.2]])).cases.tolist() == [[0]]


@given(naive.tied_problems(), st.sampled_from(["class", "numeric"]))
def test_the_score_follows_its_definition(problem, kind):
    X, y = problem
    outcome = encode_outcome(pd.Series(y), kind)
    expected = naive.knn_score(naive.squared_distances(X), y, kind)
    assert knn_score(knn_votes(euclidean(X), outcome), outcome) == pytest.approx(expected)


def test_balanced_votes_and_scores_lift_the_rare_class():
    space, outcome = euclidean([[0], [1], [2], [3], [4]]), encode_outcome(pd.Series(list("baaaa")))
    queries, truth = euclidean([[0], [4], [4]]), outcome.take(np.arange(3))
    plain, balanced = (knn_votes(space, outcome, queries, k=3, balanced=choice) for choice in (False, True))
    assert plain[0] == pytest.approx([2 / 3, 1 / 3]) and balanced[0] == pytest.approx([1 / 3, 2 / 3])
    assert knn_credits(plain, truth).tolist() == [0, 1, 1]
    assert knn_score(plain, truth, balanced=True) == 0.5 and knn_score(balanced, truth, balanced=True) == 1


def test_a_query_with_no_neighbour_gets_the_vote_of_all_even_for_huge_numbers():
    outcome = encode_outcome(pd.Series([1e308, 1.2e308, 1.7e308]), "numeric")
    votes = knn_votes(euclidean([[0], [1], [2]]), outcome, allowed=lambda anchors: anchors[:, None] > np.arange(3))
    assert votes[:, 0] / 1e308 == pytest.approx([1.3, 1, 1.1])
    assert np.isfinite(knn_score(votes, outcome))


CLOUDS = {
    "plain": lambda X: X,
    "full of ties": lambda X: X.round(),
    "far from the origin": lambda X: X + 1e9,
    "tight clusters": lambda X: X * 1e-4 + np.sign(X[::-1, :1]) * 100,
    "an outlier": lambda X: np.vstack([X, np.full(4, 1e25)]),
}


@pytest.mark.parametrize("cloud", CLOUDS)
def test_matrix_products_change_no_neighbour(cloud):
    X = CLOUDS[cloud](np.random.default_rng(0).normal(size=(3200, 4)))
    space, outcome = euclidean(X), encode_outcome(pd.Series(np.arange(len(X)) % 3))
    assert Shortlists.of(space, space) is not None

    def everyone(anchors):  # A filter makes the search compare every pair.
        return np.ones((len(anchors), len(X)), bool)

    for queries in (None, euclidean(X[:100] * 1.01)):
        fast, slow = nearest(space, 3, queries), nearest(space, 3, queries, allowed=everyone)
        assert (fast.cases == slow.cases).all() and (fast.distances == slow.distances).all()
        votes = knn_votes(space, outcome, queries, k=3)
        assert (votes == knn_votes(space, outcome, queries, k=3, allowed=everyone)).all()


@pytest.mark.parametrize("cell", [np.nan, 1e200])
def test_matrix_products_stand_aside_for_gaps_and_extremes(cell):
    assert Shortlists.of(euclidean([[0], [1], [2]]), euclidean([[cell]])) is None
