"""Where the wrong pairs are (ours): at which horizon they come in, and which outcomes intrude on which."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Structure
from coat_core.inversions.graded_kernel import Ranked, rank_seen
from coat_core.inversions.job import gaps_and_hidden
from coat_core.inversions.ranks import Counters, fill_order
from coat_core.inversions.running_sums import add_at, clear_sums, new_sums, sum_below
from coat_core.jit import kernel, signed, unsigned
from coat_core.measures import Space
from coat_core.measures.keys import keys_in_place
from coat_core.parallel import Progress, map_ranges

_PAIR_SECONDS = 30e-9


class Profile(NamedTuple):
    """Wrong pairs, a tied one counting half, and comparable pairs, split in two ways.

    `wrong_at[h - 1]` counts the pairs that horizon h adds. `wrong_between[g, k]` counts those of the anchors in group g
    whose less similar outcome, the would-be intruder's, is in group k.
    """

    wrong_at: Floats
    comparable_at: Floats
    wrong_between: Floats
    comparable_between: Floats


@dataclass(frozen=True, eq=False)
class _Job:
    space: Space
    outcome: Outcome
    groups: Integers
    structure: Structure


def profile(
    space: Space,
    outcome: Outcome,
    groups: Integers,
    progress: Progress | None = None,
    structure: Structure | None = None,
) -> Profile:
    """One pass gives the local rate at every horizon. `groups` numbers each case's group of outcomes, from 0."""
    size, job = len(outcome), _Job(space, outcome, groups, structure or Structure())
    total = _new_profile(size, groups)
    for part in map_ranges(_profile_range, job, size, size**2 * (space.pair_seconds + _PAIR_SECONDS), progress):
        for sums, counts in zip(total, part, strict=True):
            sums += counts
    return total


def _new_profile(size: int, groups: Integers) -> Profile:
    return Profile(*np.zeros((2, size - 1)), *np.zeros((2, groups.max() + 1, groups.max() + 1)))


def _profile_range(job: _Job, start: int, stop: int) -> Profile:
    size = len(job.outcome)
    counts, (order, filled) = _new_profile(size, job.groups), np.empty((2, size), np.uint32)
    memory = new_sums(size), order, filled, np.empty(size, np.int64)
    for anchors in job.space.blocks(start, stop):
        keys = keys_in_place(job.space.separations(anchors))
        ranked = rank_seen(keys, *gaps_and_hidden(job.outcome, job.structure, anchors))
        _add_anchors(ranked, anchors, job.groups, memory, counts)
    return counts


@kernel
def _add_anchors(
    ranked: Ranked,
    anchors: Integers,
    groups: Integers,
    memory: tuple[Floats, Counters, Counters, Integers],
    counts: Profile,
) -> None:
    """Visit the cases from the farthest to the nearest. Running sums hold the gap ranks of those already visited."""
    sums, order, filled, visited_of = memory
    for row in range(len(anchors)):
        places, grades, size = ranked.by_distance.smaller[row], ranked.by_gap.smaller[row], ranked.seen[row]
        clear_sums(sums)
        fill_order(places, order, filled)
        for j in range(len(groups)):
            visited_of[j] = 0
        own = groups[anchors[row]]
        wrong_by, comparable_by, stop = counts.wrong_between[own], counts.comparable_between[own], size
        while stop:
            start = signed(places[order[stop - 1]])
            halves, pairs = 0.0, 0
            for visit in range(start, stop):
                case = unsigned(order[unsigned(visit)])
                farther = sum_below(sums, signed(grades[case])) * (2 if stop - start == 1 else 1)
                wrong_by[unsigned(groups[case])] += farther / 2
                comparable_by[unsigned(groups[case])] += grades[case]
                halves += farther
            for visit in range(start, stop):
                grade = grades[unsigned(order[unsigned(visit)])]
                pairs += size - stop + visit - start - visited_of[grade]
                visited_of[grade] += 1
                add_at(sums, signed(grade), 1.0)
            if stop - start > 1:  # With their equals added, farther cases count a second time and tied ones a first.
                for visit in range(start, stop):
                    case = unsigned(order[unsigned(visit)])
                    farther_or_tied = sum_below(sums, signed(grades[case]))
                    wrong_by[unsigned(groups[case])] += farther_or_tied / 2
                    halves += farther_or_tied
            counts.wrong_at[start] += halves / 2
            counts.comparable_at[start] += pairs
            stop = start
