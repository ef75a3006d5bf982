"""In a large table of classes, most anchors are counted by 32-bit words, and only a sample credits the roles."""

from dataclasses import replace

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from placing import case_base

from coat_core.inversions import class_kernel, job
from coat_core.inversions.tally import tally
from coat_core.measures.keys import order_keys


def counts_without_roles(base, horizon=10, weights=None):
    """Every anchor's counts, in the order of the cases."""
    prepared = job.new_job(base.space, base.outcome, horizon, weights)
    counts, roles = job.count_range(replace(prepared, credits=0 * prepared.credits), 0, len(base.outcome))
    assert not roles.any()
    return counts._make(part[np.argsort(prepared.order)] for part in counts)


@given(naive.tied_problems(), st.integers(1, 18), st.booleans())
def test_words_follow_the_definitions(problem, horizon, weighted):
    X, y = problem
    D, R = naive.squared_distances(X), naive.outcome_gaps(y, "class")
    weights = 1.5 + y * y if weighted else None
    counts = counts_without_roles(case_base(X, y, outcome="class"), horizon, weights)
    assert counts.gamma.tolist() == naive.inverted(D, R).sum((1, 2)).tolist()
    assert counts.bound.tolist() == naive.inverted(0 * D, R).sum((1, 2)).tolist()
    assert counts.wrong == pytest.approx(naive.wrong_and_comparable(D, R, weights=weights)[0])
    local_wrong, local_comparable = naive.wrong_and_comparable(D, R, horizon)
    assert counts.local_wrong == pytest.approx(local_wrong)
    assert counts.local_comparable == pytest.approx(local_comparable)
    assert counts.vote.mean() == pytest.approx(naive.knn_score(D, y, "class"))


# Each table, and whether words should count every anchor of it, or may leave some to the other kernel.
TABLES = {
    "smooth": (lambda rng: rng.normal(size=(600, 5)), True),
    "rounded, with copies": (lambda rng: np.repeat(rng.normal(size=(200, 3)).round(1), 3, axis=0), True),
    "categories": (lambda rng: rng.integers(0, 2, (600, 4)), True),
    "categories and an outlier": (lambda rng: np.vstack([rng.integers(0, 2, (599, 4)), np.full(4, 1e3)]), False),
    "distances that differ in their last bits": (lambda rng: np.eye(60)[:, :40] + rng.random((60, 40)) * 1e-9, False),
    "tight clusters": (lambda rng: rng.normal(size=(600, 2)) + 1e5 * rng.integers(0, 3, (600, 1)), False),
    "many magnitudes": (lambda rng: np.exp(rng.normal(size=(90, 1)) * 30), False),
    "nearly all equal": (lambda rng: np.vstack([np.zeros((599, 1)), [1]]), False),
}


@pytest.mark.parametrize("name", TABLES)
def test_crowded_and_wide_buckets_stay_exact(name, monkeypatch):
    rng, (make, by_words_alone) = np.random.default_rng(0), TABLES[name]
    X = make(rng)
    y = rng.integers(0, 3, len(X))
    base = case_base(X, y, outcome="class")
    keys = order_keys(base.space.separations(np.arange(len(y))))
    gamma, wrong = [], []
    for anchor, row in enumerate(keys):
        strangers, classmates = row[y != y[anchor], None], row[y == y[anchor]]
        others = row[(y == y[anchor]) & (np.arange(len(y)) != anchor)]
        gamma.append((strangers <= classmates).sum())
        wrong.append((strangers < others).sum() + (strangers == others).sum() / 2)
    if by_words_alone:
        monkeypatch.delattr(class_kernel, "_count")
    counts = counts_without_roles(base)
    assert (counts.gamma.tolist(), counts.wrong.tolist()) == (gamma, wrong)
    assert counts.vote.mean() == pytest.approx(naive.knn_score(keys, y, "class"))


@pytest.mark.parametrize(("shift", "shares"), [(0, [0.5, 0.5]), (1, [0.6, 0.3, 0.1]), (3, [0.97, 0.03])])
def test_a_sample_of_anchors_gives_the_same_counts_and_nearly_the_same_interval(shift, shares, monkeypatch):
    rng = np.random.default_rng(0)
    y = rng.choice(len(shares), 3_000, p=shares)
    base = case_base(rng.normal(size=(len(y), 3)) + np.outer(y, [shift, 0, 0]), y, outcome="class")
    assert (job.new_job(base.space, base.outcome, 10).credits == 0).mean() > 0.6
    sampled = tally(base.space, base.outcome)
    monkeypatch.setattr(job, "_CREDITED_ANCHORS", len(y))
    exact = tally(base.space, base.outcome)
    assert np.array_equal(sampled.anchors, exact.anchors)
    assert sampled.interval == pytest.approx(exact.interval, abs=0.001)
