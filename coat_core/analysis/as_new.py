"""What the analyses share when they show a table's own rows as new rows would be seen."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coat_core.arrays import Flags, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.splits import stretches_of
from coat_core.cases.structure import Structure
from coat_core.inversions.counts import VOTERS
from coat_core.inversions.tally import Tally
from coat_core.measures import FittedMeasure, MeasureChoice, Space, fit_measure, measure_notes
from coat_core.measures.registry import is_saved
from coat_core.noticing import settle
from coat_core.validation.own_rows import OWN_ROWS_NOTE
from coat_core.voting.plain import plain_scoring
from coat_core.voting.vote import cast_vote

STRETCHES = 10  # Each is then as long as what the advice holds out at a time.


def settled_under(measure: MeasureChoice, cases: Cases) -> tuple[MeasureChoice, Cases]:
    """The measure, loaded if it is a file, and the cases with their groups, time and copies settled."""
    if is_saved(measure):
        measure = fit_measure(measure, cases)
    return measure, settle(cases, measure)


def structure_notes(cases: Cases) -> list[str]:
    """The groups or time that were noticed, and then the cases' own notes."""
    return [*(hint.message for hint in cases.hints), *cases.notes]


def own_rows_notes(measure: MeasureChoice, fitted: FittedMeasure, cases: Cases) -> list[str]:
    """`measure_notes` for figures that come from `own_rows`, which a learned measure does not flatter."""
    warning = fitted.origin and fitted.origin.note(fitted.name)
    return [OWN_ROWS_NOTE if note == warning else note for note in measure_notes(measure, fitted, cases)]


@dataclass(frozen=True, eq=False)
class Strangers:
    """Which cases are as foreign to a case as they would be to a new row.

    The row just before another gives its outcome away, and a new row has no such neighbour. So time counts in
    stretches here, as it does in the advice's folds.
    """

    structure: Structure

    @classmethod
    def among(cls, structure: Structure) -> "Strangers":
        if structure.time is None:
            return cls(structure)
        return cls(replace(structure, time=stretches_of(structure.time, STRETCHES)))

    def __bool__(self) -> bool:
        return bool(self.structure)

    def take(self, cases: Integers) -> "Strangers":
        return Strangers(self.structure.take(cases))

    def are(self, first: Integers, second: Integers | slice = slice(None)) -> Flags:
        """Whether one of two cases may vouch for the other. The two are matched by broadcasting."""
        unrelated = self._timeless.vouches(second, first)
        time = self.structure.time
        return unrelated if time is None else unrelated & (time[first] != time[second])

    def voters(self, anchors: Integers) -> Flags:
        """Anchors × cases. A row that has too little past is given its future too, so that each row has a figure."""
        allowed = self.structure.allows(anchors)
        if self.structure.time is not None:
            is_early = allowed.sum(axis=1) < VOTERS
            allowed[is_early] = self.are(anchors[is_early, None])
        return allowed

    @cached_property
    def _timeless(self) -> Structure:
        return replace(self.structure, time=None)


def knn_score(space: Space, counts: Tally) -> float:
    """The k-NN score that new rows would get. It is the count's own, unless there is a time.

    Then the later half is scored, a stretch at a time, as in the advice.
    """
    if counts.structure.time is None:
        return counts.knn_score
    outcome = counts.outcome
    stretches = Strangers.among(counts.structure).structure
    votes = cast_vote(space, outcome, allowed=stretches.allows, abstain=True)
    scored = ~np.isnan(votes[:, 0]) & (counts.structure.time >= np.median(counts.structure.time))
    if not scored.any():
        return counts.knn_score
    return float(plain_scoring(outcome).credits(votes[scored], outcome, outcome.take(scored)).mean())
