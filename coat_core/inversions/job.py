"""A case base made ready for the counting kernels, and the count of a range of its anchors."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.inversions.class_kernel import count_classes
from coat_core.inversions.counts import AnchorCounts, SortedCases, new_anchor_counts
from coat_core.inversions.graded_kernel import Grades, count_graded
from coat_core.inversions.sorting import new_sorter
from coat_core.measures import Space
from coat_core.measures.keys import order_keys


@dataclass(frozen=True, eq=False)
class Job:
    """The cases sorted by outcome: its case i is case `order[i]` of the case base. Classes have no `grades`."""

    space: Space
    cases: SortedCases
    grades: Grades | None
    order: Integers


def new_job(space: Space, outcome: Outcome, horizon: int, weights: Floats | None = None) -> Job:
    order, size = np.argsort(outcome.codes, kind="stable"), len(outcome)
    numbers = np.zeros(0) if outcome.has_classes else outcome.levels.astype(float)
    bounds = np.concatenate([[0], np.cumsum(outcome.sizes)])
    weights = np.ones(size) if weights is None else weights[order]
    cases = SortedCases(outcome.codes[order], bounds, weights, numbers, min(horizon, size))
    return Job(space.take(order), cases, _grades(outcome), order)


def count_range(job: Job, start: int, stop: int) -> tuple[AnchorCounts, Floats]:
    """These anchors' counts, and what they add to each case's `roles`, as the kernels define them."""
    size = len(job.space)
    counts, sorter = new_anchor_counts(stop - start), new_sorter(size)
    roles = np.zeros((1 if job.grades is None else 2, size))
    for anchors in job.space.blocks(start, stop):
        bits = job.space.separations(anchors).view(np.int64)
        block = AnchorCounts._make(part[anchors[0] - start :] for part in counts)
        if job.grades is None:
            count_classes(bits, anchors, job.cases, sorter, block, roles[0])
        else:
            count_graded(bits, anchors, job.cases, job.grades, sorter, block, roles)
    return counts, roles


def _grades(outcome: Outcome) -> Grades | None:
    unused: Integers = np.zeros((0, 0), np.int64)
    if outcome.gaps is not None:
        keys = order_keys(outcome.gaps)
        return Grades(np.zeros(0), np.argsort(keys, axis=1), np.sort(keys, axis=1))
    return None if outcome.positions is None else Grades(outcome.positions + 0.0, unused, unused)
