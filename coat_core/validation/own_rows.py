"""A table's own rows as new rows would be seen: each is an anchor under the measure of the fold that left it out."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.measures import FittedMeasure, Space
from coat_core.measures.row_hashes import row_hashes
from coat_core.parallel import Progress
from coat_core.validation.held_out import held_out

OWN_ROWS_NOTE = (
    "The measure was learned from rows and their outcomes, so each row is seen under one that was learned in the same "
    "way without it."
)
_FOLDS = 4  # Each costs a learning. With fewer, the measures have too few rows to stand for the whole one.


@dataclass(frozen=True, eq=False)
class OwnRows:
    """Case i was left out of `measures[folds[i]]`. A measure that saw no outcome is the only one, and serves all."""

    cases: Cases
    measures: tuple[FittedMeasure, ...]
    folds: Integers

    @property
    def notes(self) -> list[str]:
        return [OWN_ROWS_NOTE] if len(self.measures) > 1 else []

    def measure_for(self, case: int) -> FittedMeasure:
        return self.measures[self.folds[case]]

    def take(self, positions: Integers, taken: Cases | None = None) -> "OwnRows":
        """These cases alone. Several measures share work if each is given the same `taken` cases."""
        return replace(self, cases=self.cases.take(positions) if taken is None else taken, folds=self.folds[positions])

    def space(self, place: Callable[[FittedMeasure], Space] | None = None) -> Space:
        """`place` gives the cases' space under one of the measures, if that is not to be its usual one."""
        spaces = tuple(measure.space_of(self.cases) if place is None else place(measure) for measure in self.measures)
        return spaces[0] if len(spaces) == 1 else FoldedSpace(spaces, self.folds)


@dataclass(frozen=True, eq=False)
class FoldedSpace(Space):
    """All the cases in each fold's space. The distances from anchor i are those in `spaces[folds[i]]`.

    So the distance from a to b need not equal that from b to a.
    """

    spaces: tuple[Space, ...]
    folds: Integers

    def __len__(self) -> int:
        return len(self.folds)

    def take(self, cases: Integers) -> Self:
        return replace(self, spaces=tuple(space.take(cases) for space in self.spaces), folds=self.folds[cases])

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        found = np.empty((len(anchors), len(self)))
        folds = (self if source is None else source).folds[anchors]
        for fold in np.unique(folds):
            own = folds == fold
            found[own] = self.spaces[fold].distances(anchors[own], None if source is None else source.spaces[fold])
        return found

    @property
    def pair_seconds(self) -> float:
        return self.spaces[0].pair_seconds + 2e-9

    @property
    def _anchors_worth_a_pass(self) -> int:
        return len(self.spaces) * self.spaces[0]._anchors_worth_a_pass


# Several results on one page ask for the same rows. An entry goes when its measure does.
_remembered: WeakKeyDictionary[FittedMeasure, dict[bytes, tuple[tuple[FittedMeasure, ...], Integers]]]
_remembered = WeakKeyDictionary()


def own_rows(measure: FittedMeasure, cases: Cases, progress: Progress | None = None) -> OwnRows:
    """Use it wherever a figure sets a table's own rows against their outcomes. Settle the cases first."""
    if not measure.is_learned or cases.y is None:
        return OwnRows(cases, (measure,), np.zeros(len(cases), np.int64))
    known = _remembered.setdefault(measure, {})
    if (key := _digest(measure, cases)) not in known:
        held = held_out(cases, measure, lambda fold: fold.measure, count=_FOLDS, every_row=True, progress=progress)
        folds = np.zeros(len(cases), np.int64)
        for fold, split in enumerate(held.splits):
            folds[split.test] = fold
        known[key] = tuple(held.results), folds
    return OwnRows(cases, *known[key])


def _digest(measure: FittedMeasure, cases: Cases) -> bytes:
    outcome, structure = cases.outcomes, cases.structure
    digest = hashlib.blake2b(repr((cases.target, outcome.kind, sorted(cases.unsettled))).encode())
    rows = row_hashes(np.asarray(measure.row_codes(cases.X)))
    for part in (
        rows,
        outcome.codes,
        outcome.positions,
        outcome.gaps,
        structure.groups,
        structure.time,
        structure.copies,
    ):
        digest.update(b"none" if part is None else np.ascontiguousarray(part).tobytes())
    return digest.digest()
