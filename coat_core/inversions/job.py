"""A case base made ready for the counting kernels, and the count of a range of its anchors."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Structure
from coat_core.inversions.class_kernel import count_classes
from coat_core.inversions.counts import AnchorCounts, SortedCases, new_anchor_counts
from coat_core.inversions.graded_kernel import count_graded
from coat_core.inversions.ranks import Counters
from coat_core.measures import Space
from coat_core.measures.keys import keys_in_place

# Crediting each case with its roles makes an anchor among classes four times as dear, only for the interval. So in a
# larger table, a sample of the anchors does it for all. That moves the ends of an interval by less than 0.001.
_CREDITED_ANCHORS = 400
ALL_CREDITED_ROWS = 2 * _CREDITED_ANCHORS
_FEWEST_CREDITED_A_CLASS = 50  # Only the anchors of its own class can tell how often a case is displaced.


@dataclass(frozen=True, eq=False)
class Job:
    """The cases sorted by outcome: its case i is case `order[i]` of the case base.

    The kernel for plain classes adds an anchor's pairs to the other cases' roles `credits` times.
    """

    space: Space
    outcome: Outcome
    structure: Structure
    cases: SortedCases
    order: Integers
    credits: Floats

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
    structure = (structure or Structure()).take(order)
    return Job(space.take(order), outcome.take(order), structure, cases, order, _credits(outcome))


def _credits(outcome: Outcome) -> Floats:
    """For the cases in order of class: how many anchors each one stands for, in a seeded sample of every class."""
    size, sizes = len(outcome), outcome.sizes
    drawn = np.maximum(np.ceil(_CREDITED_ANCHORS * sizes / size), np.minimum(sizes, _FEWEST_CREDITED_A_CLASS))
    if outcome.kind != "class" or 2 * drawn.sum() >= size:
        return np.ones(size)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    shuffled = np.lexsort((np.random.default_rng(0).random(size), codes))
    turn_in_class = shuffled - (np.cumsum(sizes) - sizes)[codes]
    return np.where(turn_in_class < drawn[codes], sizes[codes] / drawn[codes], 0.0)


def count_range(job: Job, start: int, stop: int) -> tuple[AnchorCounts, Floats]:
    """These anchors' counts, and what they add to each case's two `roles`, as the kernels define them."""
    counts, roles = new_anchor_counts(stop - start), np.zeros((2, len(job.space)))
    groups = None if job.structure.units is None else np.unique(job.structure.units, return_inverse=True)[1]
    # The ranks of every block share one array. Memory that is freed and fetched again costs more than it takes to fill.
    blocks = list(job.space.blocks(start, stop))
    rankings = 1 if job.by_class else 2 if groups is None else 4
    memory = np.empty((rankings, 2, len(blocks[0]), len(job.space)), np.uint32)
    for anchors in blocks:
        part = AnchorCounts._make(each[anchors[0] - start : anchors[-1] + 1 - start] for each in counts)
        _count_block(job, anchors, groups, part, roles, memory[:, :, : len(anchors)])
    return counts, roles


def _count_block(
    job: Job, anchors: Integers, groups: Integers | None, counts: AnchorCounts, roles: Floats, memory: Counters
) -> None:
    separations = job.space.separations(anchors)
    if job.by_class:
        count_classes(separations, anchors, job.credits[anchors], job.cases, counts, roles[0], memory[0])
    else:
        gaps, hidden = gaps_and_hidden(job.outcome, job.structure, anchors)
        count_graded(keys_in_place(separations), gaps, hidden, anchors, job.cases, groups, counts, roles, memory)


def gaps_and_hidden(outcome: Outcome, structure: Structure, anchors: Integers) -> tuple[Integers, Flags]:
    """Anchors × cases: the keys of the outcome gaps, and the cases that an anchor may not see, itself among them."""
    hidden = np.zeros((len(anchors), len(outcome)), bool)
    if structure:
        np.logical_not(structure.allows(anchors), out=hidden)
    hidden[np.arange(len(anchors)), anchors] = True
    return keys_in_place(outcome.gaps_from(anchors[:, None])), hidden
