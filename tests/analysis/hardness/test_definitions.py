"""Each measure of complexity against a slow, obvious definition on the whole matrix of distances."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, spearmanr, zscore

from coat_core.analysis.hardness.correlation import correlation_measures
from coat_core.analysis.hardness.features import fisher_overlap, pair_overlaps, principal_components
from coat_core.analysis.hardness.interpolation import between_classmates, between_successors
from coat_core.analysis.hardness.linearity import linear_fit_errors, pair_linearity
from coat_core.analysis.hardness.neighbourhood import covering_share, distance_ratio
from coat_core.analysis.hardness.network import network_measures
from coat_core.analysis.hardness.survey import survey
from coat_core.measures.space import MatrixSpace


@st.composite
def tables(draw, most_classes=3):
    """Whole numbers, so that Manhattan distances are exact. Few levels give many ties and copies."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    size, width, levels = draw(st.integers(4, 90)), draw(st.integers(1, 6)), draw(st.sampled_from([2, 5, 1000]))
    codes = (
        np.arange(size) % 2 if most_classes == 2 else np.append([0, 0, 1], rng.integers(most_classes, size=size - 3))
    )
    shift = draw(st.sampled_from([0, levels // 2, 4 * levels]))
    return (rng.integers(levels, size=(size, width)) + shift * codes[:, None] * (rng.random(width) < 0.6)) * 1.0, codes


def space_of(distances):
    return MatrixSpace(distances, np.arange(len(distances)), np.arange(len(distances)))


def mean_among_nearest(distances, errors, count):
    edge = np.sort(distances)[count - 1]
    closer = distances < edge
    return (errors[closer].sum() + (count - closer.sum()) * errors[distances == edge].mean()) / count


def kruskal(distances):
    """Equal edges are taken in the order of their later end, and then of their earlier one."""
    part, edges = list(range(len(distances))), set()
    for _, later, earlier in sorted((distances[j, i], j, i) for i, j in combinations(range(len(distances)), 2)):
        if part[later] != part[earlier]:
            edges.add((later, earlier))
            part = [part[later] if own == part[earlier] else own for own in part]
    return edges


def balls_needed(distances, same):
    enemy = np.where(same, np.inf, distances).argmin(axis=1)

    def radius(row):
        apart = distances[row, enemy[row]]
        return apart / 2 if enemy[enemy[row]] == row else apart - radius(enemy[row])

    radii = np.array([radius(row) for row in range(len(enemy))])
    balls = [{row, *np.flatnonzero(distances[row] < radii[row])} for row in range(len(enemy))]
    covered, needed = set(), 0
    for row in sorted(range(len(enemy)), key=lambda row: (-len(balls[row]), -radii[row])):
        if row not in covered:
            covered, needed = covered | balls[row], needed + 1
    return needed


@given(tables())
def test_the_neighbourhood(table):
    points, codes = table
    size, distances, same = len(codes), cdist(points, points, "cityblock"), codes[:, None] == codes
    others, space = distances + np.diag(np.full(size, np.inf)), space_of(distances)
    found = survey(space, codes * 1.0)
    classmate, enemy = np.where(same, others, np.inf).min(axis=1), np.where(same, np.inf, distances).min(axis=1)
    assert set(zip(*found.tree.tolist(), strict=True)) == kruskal(distances)
    assert found.largest_distance == distances.max()
    assert found.nearby.local_set.tolist() == ((others < enemy[:, None]).sum(axis=1) + 1).tolist()
    for errors, count in (found.nearby.nearest_error, 1), (found.nearby.local_error, min(5, size - 1)):
        assert errors == pytest.approx([mean_among_nearest(others[row], ~same[row], count) for row in range(size)])
    within, between = classmate[classmate < np.inf].sum(), enemy[classmate < np.inf].sum()
    assert distance_ratio(found.nearby) == pytest.approx(within / (within + between) if within + between else 0.5)
    assert covering_share(space, found.nearby) == balls_needed(distances, same) / size


def test_the_tree_and_a_numeric_error_across_several_blocks():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(700, 3)), rng.random(700)
    distances = cdist(points, points)
    found = survey(space_of(distances), targets)
    expected = {frozenset(edge) for edge in zip(*minimum_spanning_tree(distances).nonzero(), strict=True)}
    assert {frozenset(edge) for edge in found.tree.T} == expected
    gaps = np.abs(targets[distances.argsort(axis=1)[:, 1:6]] - targets[:, None])
    assert found.nearby.nearest_error == pytest.approx(gaps[:, 0] ** 2)
    assert found.nearby.local_error == pytest.approx(gaps.mean(axis=1))


@given(tables())
def test_the_network(table):
    points, codes = table
    size, distances = len(codes), cdist(points, points, "cityblock")
    joined = (codes[:, None] == codes) & (100 * distances < 15 * distances.max()) & ~np.eye(size, dtype=bool)
    clustering = [joined[np.ix_(row, row)].sum() / max(row.sum() * (row.sum() - 1), 1) for row in joined]
    strengths, vectors = np.linalg.eigh(joined * 1.0)
    leading = vectors[:, strengths > strengths[-1] - 1e-9]
    hubs = leading @ leading.sum(axis=0)
    expected = {
        "Density": 1 - joined.sum() / (size * (size - 1)),
        "ClsCoef": 1 - np.mean(clustering),
        "Hubs": 1 - np.mean(hubs / hubs.max()) if joined.any() else 1,
    }
    assert network_measures(space_of(distances), codes, distances.max()) == pytest.approx(expected, abs=1e-4)


def in_overlap(cells, second):
    if second.all() or not second.any():
        return np.zeros(len(cells), bool)
    sides = cells[second], cells[~second]
    return (cells >= max(map(min, sides))) & (cells <= min(map(max, sides)))


@given(tables(most_classes=2))
def test_the_feature_measures(table):
    points, codes = table
    second = codes == 1
    sides = points[~second], points[second]
    gap = sides[0].mean(axis=0) - sides[1].mean(axis=0)
    pooled = sum(len(side) * np.atleast_2d(np.cov(side.T)) for side in sides) / len(points)
    volume = 1.0
    for one, other in zip(sides[0].T, sides[1].T, strict=True):
        if union := np.ptp([*one, *other]):
            volume *= max(min(one.max(), other.max()) - max(one.min(), other.min()), 0) / union
    left, unused = np.arange(len(points)), list(range(points.shape[1]))
    while unused:
        unused.remove(best := min(unused, key=lambda column: in_overlap(points[left, column], second[left]).sum()))
        left = left[in_overlap(points[left, best], second[left])]
    expected = {
        "F1v": 1 / (1 + gap @ np.linalg.pinv(pooled, rcond=1e-10) @ gap),
        "F2": volume,
        "F3": min(in_overlap(cells, second).mean() for cells in points.T),
        "F4": len(left) / len(points),
    }
    assert pair_overlaps(points, second) == pytest.approx(expected, abs=1e-7)
    between = sum(len(side) * (side.mean(axis=0) - points.mean(axis=0)) ** 2 for side in sides)
    within = sum(((side - side.mean(axis=0)) ** 2).sum(axis=0) for side in sides)
    with np.errstate(divide="ignore", invalid="ignore"):
        assert fisher_overlap(points, codes) == pytest.approx(1 / (1 + np.nanmax([0, *(between / within)])))


def test_the_linear_boundary():
    rng = np.random.default_rng(0)
    second = np.arange(200) % 3 == 0
    points = (rng.normal(size=(200, 3)) + second[:, None]) * [1, 100, 0.01]
    scores, signs = np.column_stack([zscore(points), np.ones(200)]), np.where(second, 1, -1)
    weights = minimize(lambda w: w @ w / 2 + (np.maximum(1 - signs * (scores @ w), 0) ** 2).sum(), np.zeros(4)).x
    margins = signs * (scores @ weights)
    starts, ends, shares = between_classmates(second * 1, np.random.default_rng(1))
    assert (second[starts] == second).all() and (second[ends] == second).all() and (starts != ends).all()
    new = scores[starts] + shares[:, None] * (scores[ends] - scores[starts])
    error = -margins[margins < 0].sum() / 200
    expected = {"L1": error / (1 + error), "L2": np.mean(margins < 0), "L3": np.mean(signs * (new @ weights) < 0)}
    assert pair_linearity(points, second, np.random.default_rng(1)) == pytest.approx(expected, abs=1e-4)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([(40, 1), (40, 4), (8, 12)]))
def test_the_measures_for_numbers(seed, shape):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=shape)
    targets = rng.normal(size=len(points)) - points[:, 0]
    size, targets = len(targets), (targets - targets.min()) / np.ptp(targets)
    correlations = np.array([spearmanr(cells, targets)[0] for cells in points.T])

    def to_remove(cells):
        ranks = np.array([rankdata(cells), rankdata(targets)])
        ranks = ranks[:, np.argsort(np.abs(ranks[0] - ranks[1]), kind="stable")]
        return next((gone for gone in range(size - 1) if np.corrcoef(ranks[:, : size - gone])[0, 1] > 0.9 + 1e-9), size)

    left, unused = np.arange(size), list(np.argsort(-np.abs(correlations), kind="stable"))
    while unused and len(left) > 1:
        best = max(unused, key=lambda column: round(abs(spearmanr(points[left, column], targets[left])[0]), 12))
        unused.remove(best)
        line = np.polyfit(points[left, best], targets[left], 1)
        left = left[np.abs(np.polyval(line, points[left, best]) - targets[left]) > 0.1]
    expected = {
        "rC1": 1 - np.abs(correlations).max(),
        "rC2": 1 - np.abs(correlations).mean(),
        "rC3": min(map(to_remove, (points * np.where(correlations < 0, -1, 1)).T)) / size,
        "rC4": 0 if unused else len(left) / size,
    }
    assert correlation_measures(points, targets) == pytest.approx(expected)

    design, between = np.column_stack([points, np.ones(size)]), between_successors(targets, rng)
    assert (rankdata(targets)[between.ends] - rankdata(targets)[between.starts] == 1).all()
    both = np.column_stack([design, targets])
    new = both[between.starts] + between.shares[:, None] * (both[between.ends] - both[between.starts])
    fit = np.append(np.linalg.lstsq(design, targets)[0], -1)
    expected = {"rL1": np.abs(both @ fit).mean(), "rL2": np.mean((both @ fit) ** 2), "rL3": np.mean((new @ fit) ** 2)}
    assert linear_fit_errors(principal_components(points), targets, between) == pytest.approx(expected, abs=1e-10)
