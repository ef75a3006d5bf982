"""One case's inversion set, whole or a page at a time."""

from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.cases.structure import Structure
from coat_core.errors import InputError
from coat_core.measures import MeasureChoice, Space, space_under
from coat_core.measures.keys import order_keys
from coat_core.measures.registry import meanings_under


def inversion_set(
    X: Any,
    y: Any,
    case: int,
    measure: MeasureChoice = "euclidean",
    outcome: OutcomeChoice = "auto",
    *,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
) -> Integers:
    """List the inversions of one anchor.

    In each, the intruder is at least as near to the anchor as the displaced row, yet its outcome is less like the
    anchor's.

    Parameters
    ----------
    X, y, measure, outcome, groups, time, meanings
        As for `complexity`.
    case : int
        The anchor's position among the rows of X.

    Returns
    -------
    ndarray of shape (inversions, 2)
        The positions of each intruder and displaced row, with the nearest intruder first.

    Examples
    --------
    >>> cc.inversion_set([[0], [1], [2], [9]], ["a", "b", "a", "b"], 0).tolist()
    [[1, 2]]
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings_under(measure, meanings))
    view = AnchorView(space_under(measure, cases), cases.outcomes, case_at(cases, case), cases.structure)
    return cases.rows[view.pairs()]


def case_at(cases: Cases, row: int) -> int:
    """The case that is this row of the caller's X."""
    if not isinstance(row, int | np.integer) or not 0 <= row < cases.given_rows:
        raise InputError(f"The case must be a row's position, from 0 to {cases.given_rows - 1}, not {row!r}.")
    if not len(found := np.flatnonzero(cases.rows == row)):
        raise InputError(f"The row at position {row} has no outcome, so it has no inversions. Choose another.")
    return int(found[0])


class AnchorView:
    """The cases as one anchor sees them, in linear memory.

    `order` lists the anchor and the cases that it may see, by rising distance. `displaces[i]` counts the inversions in
    which case i is the intruder, and `intruded[j]` those that displace case j.
    """

    def __init__(self, space: Space, outcome: Outcome, anchor: int, structure: Structure | None = None) -> None:
        self.keys = order_keys(space.separations(np.array([anchor]))[0])
        self.grades = np.unique(order_keys(outcome.gaps_from(anchor)), return_inverse=True)[1]
        allowed = (structure or Structure()).allows(np.array([anchor]))[0]
        seen = np.flatnonzero(allowed | (np.arange(len(outcome)) == anchor))
        self.order = seen[np.argsort(self.keys[seen], kind="stable")]
        self.displaces, self.intruded = np.zeros((2, len(outcome)), np.int64)
        self.displaces[seen] = count_displaced(self.keys[seen], self.grades[seen])
        self.intruded[seen] = count_displaced(-self.keys[seen], -self.grades[seen])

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


def count_displaced(keys: Integers, gaps: Integers) -> Integers:
    """For each case that one anchor sees, count the cases that are no nearer and have a smaller outcome gap.

    The ranks of two gaps first differ in exactly one bit, so each pass counts the pairs that differ first in one bit.
    """
    places, grades = (np.unique(values, return_inverse=True)[1] for values in (keys, gaps))
    size, counts = len(places), np.zeros(len(places), np.int64)
    for bit in range(int(grades.max()).bit_length()):
        blocks, high = (grades >> (bit + 1)) * size, ((grades >> bit) & 1).astype(bool)
        low = np.sort((blocks + places)[~high])
        counts[high] += np.searchsorted(low, blocks[high] + size) - np.searchsorted(low, (blocks + places)[high])
    return counts
