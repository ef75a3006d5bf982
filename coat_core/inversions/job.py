"""A case base made ready for the counting kernels, and the count of a range of its anchors."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Structure
from coat_core.inversions.class_kernel import count_classes, new_class_memory
from coat_core.inversions.counts import AnchorCounts, SortedCases, new_anchor_counts
from coat_core.inversions.graded_kernel import count_graded, new_pair_memory, new_seen_cases
from coat_core.measures import Space


@dataclass(frozen=True, eq=False)
class Job:
    """The cases sorted by outcome: its case i is case `order[i]` of the case base."""

    space: Space
    outcome: Outcome
    structure: Structure
    cases: SortedCases
    order: Integers

    @property
    def by_class(self) -> bool:
        """Whether the quicker kernel for plain classes applies. It leaves the comparable pairs to its caller."""
        return self.outcome.kind == "class" and not self.structure


def new_job(
    space: Space, outcome: Outcome, horizon: int, weights: Floats | None = None, structure: Structure | None = None
) -> Job:
    order, size = np.argsort(outcome.codes, kind="stable"), len(outcome)
    numbers = np.zeros(0) if outcome.has_classes else outcome.levels.astype(float)
    bounds = np.concatenate([[0], np.cumsum(outcome.sizes)])
    weights = np.ones(size) if weights is None else weights[order]
    cases = SortedCases(outcome.codes[order], bounds, weights, numbers, min(horizon, size))
    return Job(space.take(order), outcome.take(order), (structure or Structure()).take(order), cases, order)


def count_range(job: Job, start: int, stop: int) -> tuple[AnchorCounts, Floats]:
    """These anchors' counts, and what they add to each case's two `roles`, as the kernels define them."""
    counts, roles = new_anchor_counts(stop - start), np.zeros((2, len(job.space)))
    (_count_by_class if job.by_class else _count_by_gaps)(job, start, stop, counts, roles)
    return counts, roles


def _count_by_class(job: Job, start: int, stop: int, counts: AnchorCounts, roles: Floats) -> None:
    memory = new_class_memory(len(job.space), len(job.outcome.levels))
    for anchors in job.space.blocks(start, stop):
        bits = job.space.separations(anchors).view(np.int64)
        count_classes(bits, anchors[0], job.cases, memory, _from(counts, anchors[0] - start), roles[0])


def _count_by_gaps(job: Job, start: int, stop: int, counts: AnchorCounts, roles: Floats) -> None:
    size, structure = len(job.space), job.structure
    memory = new_seen_cases(size, len(job.outcome.levels)), new_pair_memory(size)
    groups = np.zeros(0, np.int64) if structure.groups is None else np.unique(structure.groups, return_inverse=True)[1]
    for anchors in job.space.blocks(start, stop):
        gaps = np.ascontiguousarray(job.outcome.gaps_from(anchors[:, None]))
        bits = job.space.separations(anchors).view(np.int64), gaps.view(np.int64)
        allowed = np.broadcast_to(structure.allows(anchors), gaps.shape).copy()
        count_graded(bits, allowed, anchors[0], job.cases, groups, memory, _from(counts, anchors[0] - start), roles)


def _from(counts: AnchorCounts, anchor: int) -> AnchorCounts:
    return AnchorCounts._make(part[anchor:] for part in counts)
