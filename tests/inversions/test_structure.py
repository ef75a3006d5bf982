"""Counts under groups, time and copies, against counting again for each anchor on the cases that it may see."""

import naive
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from placing import case_base

import coat_core as cc
from coat_core.cases.structure import Structure
from coat_core.inversions.balanced import balanced_estimate
from coat_core.inversions.profile import profile
from coat_core.inversions.sets import AnchorView
from coat_core.inversions.tally import tally


@st.composite
def structured_problems(draw):
    (X, y), rng = draw(naive.tied_problems()), np.random.default_rng(draw(st.integers(0, 10**6)))
    has_groups, has_time, has_copies = draw(st.tuples(*[st.booleans()] * 3).filter(any))
    copies = np.unique(X, axis=0, return_inverse=True)[1] if has_copies else None
    groups = 3 * rng.integers(0, draw(st.integers(2, 9)), len(y)) if has_groups else None
    time = rng.integers(0, 12, len(y)) if has_time else None
    seen = ~np.eye(len(y), dtype=bool)
    seen &= groups[:, None] != groups if has_groups else True
    seen &= time[:, None] > time if has_time else True
    seen &= copies[:, None] != copies if has_copies else True
    outcome, weights = draw(st.sampled_from(["class", "numeric"])), draw(st.sampled_from([None, 1.5 + y * y]))
    D, R = naive.squared_distances(X), naive.outcome_gaps(y, outcome)
    assume(naive.wrong_and_comparable(D, R, seen=seen)[1].any())
    base = case_base(X, y, outcome=outcome)
    return base.space, base.outcome, Structure(groups, time, copies=copies), weights, (D, R, seen)


@given(structured_problems(), st.integers(1, 8))
def test_an_anchor_counts_only_the_cases_that_it_may_see(problem, horizon):
    space, outcome, structure, weights, (D, R, seen) = problem
    counted = tally(space, outcome, horizon, weights, structure=structure)
    pairs = seen[:, :, None] & (seen | np.eye(len(D), dtype=bool))[:, None, :]
    assert counted.anchors.gamma.tolist() == (naive.inverted(D, R) & pairs).sum((1, 2)).tolist()
    assert counted.bound == (naive.inverted(0 * D, R) & pairs).sum()
    assert counted.rate == pytest.approx(naive.rate(D, R, weights=weights, seen=seen))
    assert counted.local_rate == pytest.approx(naive.rate(D, R, horizon, seen=seen))
    assert counted.knn_score == pytest.approx(naive.knn_score(D, outcome.values, outcome.kind, seen))
    last = len(D) - 1
    inversions = AnchorView(space, outcome, last, structure).pairs().tolist()
    assert sorted(inversions) == np.argwhere((naive.inverted(D, R) & pairs)[last]).tolist()
    found = profile(space, outcome, outcome.codes, structure=structure)
    assert found.wrong_at[:horizon].sum() / found.comparable_at[:horizon].sum() == pytest.approx(counted.local_rate)


@given(structured_problems())
def test_the_jackknife_leaves_out_whole_groups(problem):
    space, outcome, structure, weights, (D, R, seen) = problem
    counted = tally(space, outcome, weights=weights, structure=structure)
    expected = naive.jackknife_error(D, R, weights, seen, structure.units)
    assert np.linalg.norm(counted.errors) == pytest.approx(expected, abs=1e-9, nan_ok=True)
    balanced = balanced_estimate(space, outcome, weights, structure)
    assert balanced.rate == pytest.approx(counted.balanced_rate)
    assert len(balanced.errors) == len(balanced.local_errors) == len(counted.errors)
    if not outcome.has_classes and not np.isnan(expected):
        assert balanced.errors == pytest.approx(counted.errors, abs=1e-9)


def test_classes_that_never_cross_a_group_are_refused():
    base = case_base(np.arange(6.0)[:, None], list("aaabbb"))
    with pytest.raises(cc.InputError, match="rows of other groups"):
        tally(base.space, base.outcome, structure=Structure(np.repeat([0, 1], 3)))
