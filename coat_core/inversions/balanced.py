"""The balanced rate with its jackknife terms, which need each class's anchors counted apart. This is ours."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.outcome import Outcome
from coat_core.inversions.counts import AnchorCounts
from coat_core.inversions.job import Job, count_range, new_job
from coat_core.inversions.tally import HORIZON
from coat_core.measures import Space


class Estimate(NamedTuple):
    """A rate, and a jackknife term for each case. Subtract two estimates' terms to compare them on the same cases.

    The local rate's terms count a case only as the anchor, so they understate its error.
    """

    rate: float
    errors: Floats
    local_rate: float
    local_errors: Floats


def balanced_estimate(space: Space, outcome: Outcome, weights: Floats | None = None) -> Estimate:
    """`Tally.balanced_rate` on one core: the mean of the class rates, or the rate of a numeric outcome."""
    job, size = new_job(space, outcome, HORIZON, weights), len(outcome)
    edges = np.unique(job.cases.bounds) if outcome.has_classes else np.array([0, size])
    rates, local_rates, (shifts, local_shifts) = [], [], np.zeros((2, size))
    for start, stop in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        counts, (wrong_with, comparable_with) = _group_counts(job, start, stop)
        if (comparable := counts.comparable.sum()) > 0:
            rates.append(counts.wrong.sum() / comparable)
            remaining = comparable - comparable_with
            # A case without which a class has no rate is taken to leave that rate as it is.
            moved = rates[-1] * comparable_with - wrong_with
            shifts += np.divide(moved, remaining, out=np.zeros(size), where=remaining > 1e-12 * comparable)
        if (nearby := counts.local_comparable.sum()) > 0:
            local_rates.append(counts.local_wrong.sum() / nearby)
            local_shifts[start:stop] = (local_rates[-1] * counts.local_comparable - counts.local_wrong) / nearby
    back = np.argsort(job.order)
    return Estimate(*_averaged(rates, shifts[back]), *_averaged(local_rates, local_shifts[back]))


def _averaged(rates: list[float], shifts: Floats) -> tuple[float, Floats]:
    errors = (shifts - shifts.mean()) * np.sqrt(1 - 1 / len(shifts)) / max(len(rates), 1)
    return float(np.mean(rates)) if rates else np.nan, errors


def _group_counts(job: Job, start: int, stop: int) -> tuple[AnchorCounts, Floats]:
    """These anchors' counts, and how many of their wrong and comparable triples hold each case in any role."""
    counts, roles = count_range(job, start, stop)
    weights = job.cases.weights
    if job.grades is None:
        weight, classmates = weights[start], weights[start] * (stop - start - 1)
        strangers = weights[:start].sum() + weights[stop:].sum()
        counts.comparable[:] = weight * classmates * strangers
        roles = np.vstack([roles, np.full(len(weights), (classmates + weight) * classmates)])
        roles[1, start:stop] = classmates * strangers
    roles = roles * weights
    roles[:, start:stop] += [counts.wrong, counts.comparable]
    return counts, roles
