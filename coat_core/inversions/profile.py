"""Where the wrong pairs are (ours): at which horizon they come in, and which outcomes intrude on which."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.inversions.fenwick import add_at, sum_below
from coat_core.inversions.sorting import Sorter, new_sorter, place_of, sort_keys, unsigned
from coat_core.inversions.tally import tally_seconds
from coat_core.jit import kernel
from coat_core.measures import Space
from coat_core.measures.keys import key_of_bits
from coat_core.parallel import Progress, map_ranges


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


def profile(space: Space, outcome: Outcome, groups: Integers, progress: Progress | None = None) -> Profile:
    """One pass gives the local rate at every horizon. `groups` numbers each case's group, from 0."""
    size = len(outcome)
    parts = map_ranges(
        _profile_range, _Job(space, outcome, groups), size, tally_seconds(space, outcome, size), progress
    )
    total = _new_profile(size, groups)
    for part in parts:
        for sums, counts in zip(total, part, strict=True):
            sums += counts
    return total


def _new_profile(size: int, groups: Integers) -> Profile:
    return Profile(*np.zeros((2, size - 1)), *np.zeros((2, groups.max() + 1, groups.max() + 1)))


def _profile_range(job: _Job, start: int, stop: int) -> Profile:
    codes, size = job.outcome.codes, len(job.outcome)
    levels = replace(job.outcome, codes=np.arange(len(job.outcome.levels)))
    counts, sorter = _new_profile(size, job.groups), new_sorter(max(size, len(levels)))
    for anchors in job.space.blocks(start, stop):
        gaps = np.array([levels.gaps_from(code) for code in codes[anchors]])
        separations = job.space.separations(anchors)
        _add_anchors(separations.view(np.int64), gaps.view(np.int64), anchors, codes, job.groups, sorter, counts)
    return counts


@kernel
def _add_anchors(
    separation_bits: Integers,
    gap_bits: Integers,
    anchors: Integers,
    codes: Integers,
    groups: Integers,
    sorter: Sorter,
    counts: Profile,
) -> None:
    """Visit the cases from the farthest to the nearest. A Fenwick tree holds the grades of those already seen."""
    size = len(codes)
    order, filled = np.empty(size, np.int64), np.empty(size, np.int64)
    for row, anchor in enumerate(anchors):
        places, level_grades = separation_bits[row], gap_bits[row]
        _rank(places, sorter)
        _rank(level_grades, sorter)
        grades, span = level_grades[codes], level_grades.max() + 2
        filled[:] = 0
        smaller_gaps = np.zeros(span, np.int64)
        for j in range(size):
            order[unsigned(places[j] + filled[unsigned(places[j])])] = j
            filled[unsigned(places[j])] += 1
            smaller_gaps[unsigned(grades[j] + 1)] += j != anchor
        smaller_gaps = np.cumsum(smaller_gaps)
        order[np.argmax(order == anchor)] = order[0]  # The anchor is at place 0, which the visits never reach.
        tree, seen_of = np.zeros(span), np.zeros(span, np.int64)
        wrong_by, comparable_by = counts.wrong_between[groups[anchor]], counts.comparable_between[groups[anchor]]
        stop = size
        while stop > 1:
            start = max(places[unsigned(order[unsigned(stop - 1)])], 1)
            halves, pairs = 0.0, 0
            for visit in range(start, stop):
                case = unsigned(order[unsigned(visit)])
                farther = sum_below(tree, grades[case]) * (2 if stop - start == 1 else 1)
                wrong_by[unsigned(groups[case])] += farther / 2
                comparable_by[unsigned(groups[case])] += smaller_gaps[unsigned(grades[case])]
                halves += farther
            for visit in range(start, stop):
                grade = grades[unsigned(order[unsigned(visit)])]
                pairs += size - stop + visit - start - seen_of[unsigned(grade)]
                seen_of[unsigned(grade)] += 1
                add_at(tree, grade, 1.0)
            if stop - start > 1:  # Counted again with their equals in the tree: farther cases twice, tied ones once.
                for visit in range(start, stop):
                    case = unsigned(order[unsigned(visit)])
                    farther_or_tied = sum_below(tree, grades[case])
                    wrong_by[unsigned(groups[case])] += farther_or_tied / 2
                    halves += farther_or_tied
            counts.wrong_at[unsigned(start - 1)] += halves / 2
            counts.comparable_at[unsigned(start - 1)] += pairs
            stop = start


@kernel
def _rank(bits: Integers, sorter: Sorter) -> None:
    """Replace each float's bits by the number of smaller keys."""
    for j in range(len(bits)):
        bits[j] = key_of_bits(bits[j])
    grid, ordered, starts = sort_keys(bits, sorter), sorter.ordered, sorter.starts
    for j in range(len(bits)):
        bits[j] = place_of(bits[j], ordered, starts, grid)
