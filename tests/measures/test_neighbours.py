from dataclasses import replace

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from coat_core.cases.outcome import encode_outcome
from coat_core.measures.neighbours import Search, nearest
from coat_core.measures.shortlist import Shortlists
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.voting.vote import Vote, cast_vote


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


@pytest.mark.parametrize("distinct", [3, 30, 10_000])
def test_a_first_bound_changes_none_of_many_neighbours(distinct):
    X = np.sort(np.random.default_rng(0).integers(distinct, size=(900, 1)), axis=0)
    D = np.where(np.arange(900) % 7 > np.arange(8)[:, None], cdist(X[::120], X), np.inf)
    found = nearest(euclidean(X), 100, euclidean(X[::120]), allowed=np.isfinite(D).__getitem__)
    assert (found.cases == np.where(np.sort(D) < np.inf, np.argsort(D, kind="stable"), -1)[:, :100]).all()


CLOUDS = {
    "plain": lambda X: X,
    "full of ties": lambda X: X.round(),
    "far from the origin": lambda X: X + 1e9,
    "tight clusters": lambda X: X * 1e-4 + np.sign(X[::-1, :1]) * 100,
    "an outlier": lambda X: np.vstack([X, np.full(X.shape[1], 1e25)]),
}


@pytest.mark.parametrize("cloud", CLOUDS)
@pytest.mark.parametrize(("count", "columns", "weighted"), [(3, 4, False), (100, 7, False), (20, 6, True)])
def test_matrix_products_change_no_neighbour(cloud, count, columns, weighted):
    X = CLOUDS[cloud](np.random.default_rng(0).normal(size=(2200, columns)))
    formula = replace(Formula.euclidean(columns), weights=np.arange(columns) / 3 if weighted else np.ones(columns))
    space, new = (replace(euclidean(rows), formula=formula) for rows in (X, X[:100] * 1.01))
    outcome = encode_outcome(pd.Series(np.arange(len(X)) % 3))
    assert Search(space, count, None, None).shortlists is not None

    def everyone(anchors):  # A filter makes the search compare every pair.
        return np.ones((len(anchors), len(X)), bool)

    for queries in (None, new):
        fast, slow = nearest(space, count, queries), nearest(space, count, queries, allowed=everyone)
        assert (fast.cases == slow.cases).all() and (fast.distances == slow.distances).all()
        votes = cast_vote(space, outcome, queries, Vote(count))
        assert (votes == cast_vote(space, outcome, queries, Vote(count), allowed=everyone)).all()


@pytest.mark.parametrize(("cloud", "share"), [("plain", 0.99), ("full of ties", 0.6)])
def test_a_shortlist_is_short_and_settles_most_queries(cloud, share):
    space = euclidean(CLOUDS[cloud](np.random.default_rng(0).normal(size=(5000, 5))))
    cases, separations, floors = Shortlists.of(space, space).draw(np.arange(64), 40)
    assert cases.shape[1] < 250 and (np.sort(separations)[:, 31] < floors).mean() > share


@pytest.mark.parametrize("cell", [np.nan, 1e200])
def test_matrix_products_stand_aside_for_gaps_and_extremes(cell):
    assert Shortlists.of(euclidean([[0], [1], [2]]), euclidean([[cell]])) is None
