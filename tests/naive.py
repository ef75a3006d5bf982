"""Slow, obvious definitions, and inputs full of ties, against which the fast paths are tested."""

import numpy as np
from hypothesis import strategies as st
from scipy.spatial.distance import cdist


def outcome_gaps(y, outcome):
    y = np.asarray(y)
    return (y[:, None] != y).astype(float) if outcome == "class" else np.abs(y[:, None] - y).astype(float)


def squared_distances(X):
    return cdist(X, X, "sqeuclidean")


def inverted(D, R):
    """inverted[a, i, j]: i is at least as near to a as j is, and has the larger outcome gap."""
    return (D[:, :, None] <= D[:, None, :]) & (R[:, :, None] > R[:, None, :])


def wrong_and_comparable(D, R, horizon=None, weights=None, seen=None):
    """Each anchor's wrong pairs, a tied one counting half, and its comparable pairs. `seen[a]` marks a's cases."""
    size = len(D)
    weights = np.ones(size) if weights is None else weights
    wrong, comparable = np.zeros(size), np.zeros(size)
    for a in range(size):
        others = [case for case in range(size) if case != a and (seen is None or seen[a, case])]
        edge = max(sorted(D[a, others])[: horizon or size], default=0)
        for i in others:
            for j in others:
                if R[a, i] > R[a, j] and min(D[a, i], D[a, j]) <= edge:
                    weight = weights[a] * weights[i] * weights[j]
                    comparable[a] += weight
                    wrong[a] += weight * ((D[a, i] < D[a, j]) + (D[a, i] == D[a, j]) / 2)
    return wrong, comparable


def rate(D, R, horizon=None, weights=None, seen=None):
    wrong, comparable = wrong_and_comparable(D, R, horizon, weights, seen)
    return wrong.sum() / comparable.sum() if comparable.any() else np.nan


def jackknife_error(D, R, weights=None, seen=None, groups=None):
    groups, rates = np.arange(len(D)) if groups is None else groups, []
    for group in set(groups):
        kept = groups != group
        both = np.ix_(kept, kept)
        parts = (None if weights is None else weights[kept]), (None if seen is None else seen[both])
        rates.append(rate(D[both], R[both], None, *parts))
    return np.sqrt((len(rates) - 1) * np.var(rates))


def knn_score(D, y, outcome, seen=None):
    y, results, seen = np.asarray(y), [], ~np.eye(len(y), dtype=bool) if seen is None else seen
    for a in np.flatnonzero(seen.any(axis=1)):
        distances, outcomes = D[a, seen[a]], y[seen[a]]
        voters = min(5, len(distances))
        edge = np.sort(distances)[voters - 1]
        votes = (distances < edge) + (distances == edge) * (voters - (distances < edge).sum()) / (
            distances == edge
        ).sum()
        if outcome == "numeric":
            results.append(votes @ outcomes / voters)
        else:
            totals = {label: votes[outcomes == label].sum() for label in set(y)}
            leaders = [label for label, total in totals.items() if total > max(totals.values()) - 1e-9]
            results.append((y[a] in leaders) / len(leaders))
    return 1 - np.mean((y[seen.any(axis=1)] - results) ** 2) / y.var() if outcome == "numeric" else np.mean(results)


@st.composite
def tied_problems(draw):
    """Small whole numbers, so that ties and equal rows with different outcomes abound."""
    size, spread, levels = draw(st.integers(3, 16)), draw(st.sampled_from([1, 3, 50])), draw(st.integers(1, 6))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    y = rng.integers(0, levels + 1, size)
    y[:3] = 0, 0, 1
    return rng.integers(0, spread + 1, (size, draw(st.integers(1, 5)))).astype(float), rng.permutation(y)
