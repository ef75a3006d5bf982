"""The balanced rate with its jackknife terms, which need each class's anchors counted apart. This is ours."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Structure
from coat_core.inversions.class_kernel import comparable_classes
from coat_core.inversions.counts import AnchorCounts
from coat_core.inversions.jackknife import by_group, jackknife_terms, shifts_without
from coat_core.inversions.job import Job, count_range, new_job
from coat_core.inversions.tally import HORIZON
from coat_core.measures import Space


class Estimate(NamedTuple):
    """A rate, and a jackknife term for each case or group. Subtract two estimates' terms to compare them.

    The local rate's terms count a case only as the anchor, so they understate its error.
    """

    rate: float
    errors: Floats
    local_rate: float
    local_errors: Floats


def balanced_estimate(
    space: Space, outcome: Outcome, weights: Floats | None = None, structure: Structure | None = None
) -> Estimate:
    """`Tally.balanced_rate` on one core: the mean of the class rates, or the rate of a numeric outcome."""
    job, size, structure = new_job(space, outcome, HORIZON, weights, structure), len(outcome), structure or Structure()
    edges = np.unique(job.cases.bounds) if outcome.has_classes else np.array([0, size])
    back = np.argsort(job.order)
    rates, local_rates, local_shifts = [], [], np.zeros(size)
    shifts = by_group(np.zeros(size), structure)
    for start, stop in zip(edges[:-1].tolist(), edges[1:].tolist(), strict=True):
        counts, held = _class_counts(job, start, stop)
        if (comparable := counts.comparable.sum()) > 0:
            rates.append(counts.wrong.sum() / comparable)
            moved = shifts_without(counts.wrong.sum(), comparable, *(by_group(part[back], structure) for part in held))
            shifts += np.nan_to_num(moved)  # A case without which a class has no rate is taken to leave it as it is.
        if (nearby := counts.local_comparable.sum()) > 0:
            local_rates.append(counts.local_wrong.sum() / nearby)
            local_shifts[start:stop] = (local_rates[-1] * counts.local_comparable - counts.local_wrong) / nearby
    return Estimate(*_averaged(rates, shifts), *_averaged(local_rates, by_group(local_shifts[back], structure)))


def _averaged(rates: list[float], shifts: Floats) -> tuple[float, Floats]:
    return float(np.mean(rates)) if rates else np.nan, jackknife_terms(shifts) / max(len(rates), 1)


def _class_counts(job: Job, start: int, stop: int) -> tuple[AnchorCounts, Floats]:
    """These anchors' counts, and how many of their wrong and comparable triples hold each case in any role."""
    counts, roles = count_range(job, start, stop)
    if job.by_class:
        counts.comparable[:], roles[1] = comparable_classes(job.cases, start, stop)
    roles *= job.cases.weights
    roles[:, start:stop] += [counts.wrong, counts.comparable]
    return counts, roles
