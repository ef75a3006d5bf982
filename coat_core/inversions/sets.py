"""One case's inversion set, whole or a page at a time."""

from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice, Space, space_under
from coat_core.measures.keys import order_keys


def inversion_set(
    X: Any, y: Any, case: int, measure: MeasureChoice = "euclidean", outcome: OutcomeChoice = "auto"
) -> Integers:
    """The (intruder, displaced) pairs of one anchor, nearest intruder first. All are positions among X's rows.

    The intruder is at least as near to the anchor as the displaced case, yet its outcome is less like the anchor's.
    """
    cases = as_cases(X, y, outcome)
    return cases.rows[AnchorView(space_under(measure, cases), cases.outcomes, case_at(cases, case)).pairs()]


def case_at(cases: Cases, row: int) -> int:
    """The case that is this row of the caller's X."""
    if not isinstance(row, int | np.integer) or not 0 <= row < cases.given_rows:
        raise InputError(f"The case must be a row's position, from 0 to {cases.given_rows - 1}, not {row!r}.")
    if not len(found := np.flatnonzero(cases.rows == row)):
        raise InputError(f"The row at position {row} has no outcome, so it has no inversions. Choose another.")
    return int(found[0])


class AnchorView:
    """All cases as one anchor sees them, in linear memory. `order` lists them, the anchor too, by rising distance.

    `displaces[i]` counts the inversions in which case i is the intruder, and `intruded[j]` those that displace case j.
    """

    def __init__(self, space: Space, outcome: Outcome, anchor: int) -> None:
        self.keys = order_keys(space.separations(np.array([anchor]))[0])
        self.grades = np.unique(order_keys(outcome.gaps_from(anchor)), return_inverse=True)[1]
        self.order = np.argsort(self.keys, kind="stable")
        places = np.searchsorted(self.keys[self.order], self.keys)
        self.displaces = _farther_with_smaller_gap(places, self.grades)
        self.intruded = _farther_with_smaller_gap(places.max() - places, self.grades.max() - self.grades)

    def __len__(self) -> int:
        return int(self.displaces.sum())

    def pairs(self, start: int = 0, stop: int | None = None) -> Integers:
        """The (intruder, displaced) pairs from `start` to `stop`, building no others."""
        counts = self.displaces[self.order]
        ends = np.cumsum(counts)
        stop = len(self) if stop is None else stop
        keys, grades = self.keys[self.order], self.grades[self.order]
        pages = [np.zeros((0, 2), np.int64)]
        for place in np.flatnonzero((counts > 0) & (ends > start) & (ends - counts < stop)):
            first = ends[place] - counts[place]
            displaced = self.order[(keys >= keys[place]) & (grades < grades[place])][
                max(start - first, 0) : stop - first
            ]
            pages.append(np.column_stack([np.full(len(displaced), self.order[place]), displaced]))
        return np.concatenate(pages)


def _farther_with_smaller_gap(places: Integers, grades: Integers) -> Integers:
    """For each case, the cases at its place or beyond with a lower grade, by the highest bit in which grades differ."""
    size, counts = len(places), np.zeros(len(places), np.int64)
    for bit in range(int(grades.max()).bit_length()):
        blocks, high = (grades >> (bit + 1)) * size, ((grades >> bit) & 1).astype(bool)
        low = np.sort((blocks + places)[~high])
        counts[high] += np.searchsorted(low, blocks[high] + size) - np.searchsorted(low, (blocks + places)[high])
    return counts
