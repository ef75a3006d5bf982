"""Judge every row of a table against a set of reference rows, in memory that is linear in the rows."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.diagnosis.coordinates import Coordinates
from coat_core.analysis.diagnosis.predictors import Ensembles, neighbours_guess
from coat_core.analysis.diagnosis.stacking import ClassStack, NumberStack
from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.sampling import Sampler
from coat_core.measures import Space
from coat_core.measures.columns.schema import schema_of
from coat_core.measures.neighbours import Neighbours, nearest
from coat_core.measures.space import ColumnSpace
from coat_core.parallel import Progress
from coat_core.validation.own_rows import OwnRows

NEIGHBOURS = 10
_MOST_REFERENCE, _FEWEST_REFERENCE = 8_000, 2_000
_MOST_PAIRS, _MOST_CELLS, _BLOCK_CELLS = 1e9, 8e6, 4e6
_TAIL_DEVIATIONS = 1.6
_SPACING_FROM = 5
_KNOWN_ENOUGH = 0.5
_MOST_FLAGGED, _SMALL_CLASS = 0.4, 0.25
_FAR, _FAR_FROM_NEIGHBOURS = 3.0, 2.0


class Assessments(NamedTuple):
    """One entry a row. `neighbours` are case positions, and `isolation` is the distance to them against the usual.

    An `incomplete` row lacks too many of the numbers that matter for its outcome to be questioned. An `alone`
    row has too few rows that may vouch for it, being among the earliest or in a group that fills the table.
    """

    doubt: Floats
    suggested: np.ndarray
    wrong: Flags
    neighbours: Integers
    isolation: Floats
    outlier: Flags
    incomplete: Flags
    alone: Flags


def assess_rows(
    cases: Cases, own: OwnRows | None, models: bool, seed: int, progress: Progress
) -> tuple[Assessments, int]:
    """Every case's assessment, and the number of reference rows.

    The neighbours under the measures of `own` guess, if it is given. With `models`, the whole ensemble does too.
    """
    outcome = cases.outcomes
    size, width = len(outcome), max(cases.X.shape[1], len(outcome.levels) * outcome.has_classes)
    most = int(np.clip(min(_MOST_PAIRS / size, _MOST_CELLS / width), _FEWEST_REFERENCE, _MOST_REFERENCE))
    # Shuffled, so that in a file sorted by outcome neither ties nor the first rows favour one class.
    reference = Sampler(outcome, seed).draw(most, rare_share=0.02).cases
    reference = np.random.default_rng(seed).permutation(reference)
    assessor = _Assessor(cases, reference, own, models, seed, lambda share: progress(share * len(reference) / size))
    parts, others = [assessor.own], np.setdiff1d(np.arange(size), reference)
    step = int(np.clip(_BLOCK_CELLS // (4 * width), 200, 10_000))
    for start in range(0, len(others), step):
        progress((len(reference) + start) / size)
        parts.append(assessor.assess(others[start : start + step]))
    back = np.argsort(np.concatenate([reference, others]))
    found = Assessments(*(np.concatenate(part)[back] for part in zip(*parts, strict=True)))
    return found._replace(wrong=_sparing_classes(found, outcome)), len(reference)


def _sparing_classes(found: Assessments, outcome: Outcome) -> Flags:
    """Only the most doubtful rows of a class stay flagged, so that relabelling them all can never remove it.

    A small class's hard members look wrong too, but they lie at the edge of the larger class. Mislabelled rows lie all
    over it, and half of them in its more typical half. So twice the flags in that half estimates the real mistakes.
    """
    if not outcome.has_classes:
        return found.wrong
    codes, sizes = outcome.codes, outcome.sizes
    median_confidence = pd.Series(1 - found.doubt).groupby(codes).median().to_numpy()
    outnumbered = found.wrong & (sizes[codes] < _SMALL_CLASS * sizes[found.suggested])
    typical = outnumbered & (found.doubt >= median_confidence[found.suggested])
    mistakes = 2 * np.bincount(codes, typical) + 1  # A lone mistake may well lie in the other half.

    def among_first(flags: Flags, most: np.ndarray) -> Flags:
        places = pd.Series(found.doubt * flags).groupby(codes).rank(method="first", ascending=False)
        return np.asarray(flags & (places.to_numpy() <= most[codes]))

    return among_first((found.wrong & ~outnumbered) | among_first(outnumbered, mistakes), _MOST_FLAGGED * sizes)


class _Assessor:
    """Neighbours vouch for an outcome in the `weighted` space. A row is an outlier in the `plain` one.

    With groups, time or copies, a row's outcome is guessed only from rows that are allowed to vouch for it.
    """

    def __init__(
        self, cases: Cases, reference: Integers, own: OwnRows | None, models: bool, seed: int, progress: Progress
    ) -> None:
        self._cases = cases
        self._reference = reference
        self._own_rows = own
        outcome = cases.outcomes
        known = outcome.take(reference)
        self._stack = stack = ClassStack(known) if outcome.has_classes else NumberStack(outcome, known)
        self._ensemble: Ensembles | None = None
        if models:
            encoded = self._encoded(reference)
            self._coordinates = Coordinates(schema_of(cases), encoded)
            self._ensemble = Ensembles(cases, reference, self._coordinates(encoded), stack.targets, seed)
        self._usually_known = np.median(self._known(reference))
        progress(0.5)
        _, self._weighted, self._plain = self._place(reference)
        weighted, plain = self._neighbours(reference, None, None)
        self._spacing = _spacing(plain)
        # Where most rows have duplicates, the usual spacing is that of the rows that have none.
        apart = self._spacing[self._spacing > 0]
        self._usual_spacing = float(np.median(apart)) if len(apart) else 1.0
        outskirts = _FAR_FROM_NEIGHBOURS * np.quantile(self._spacing, 0.9)
        self._far = max(_FAR * self._usual_spacing, outskirts, self._tail())
        stack.fit(self._guesses(reference, None, weighted, plain))
        progress(0.7)
        if self._ensemble and not outcome.has_classes:  # Wrong numbers bend a fit far more than wrong labels do.
            first = stack.findings(self._guesses(reference, None, weighted, plain), known.codes, weighted.cases)
            self._ensemble.refit(np.where(first.wrong, 0.02, 1.0))
            stack.fit(self._guesses(reference, None, weighted, plain))
        self.own = self._assess(reference, None, weighted, plain)

    def assess(self, cases: Integers) -> Assessments:
        points, weighted, plain = self._place(cases)
        return self._assess(cases, points, *self._neighbours(cases, weighted, plain))

    def _encoded(self, cases: Integers) -> Floats:
        return schema_of(self._cases).encode(self._cases.X.iloc[cases])

    def _place(self, cases: Integers) -> tuple[Floats | None, Space, Space]:
        space = None if self._own_rows is None else self._own_rows.take(cases).space()
        if self._ensemble is None:
            assert space is not None
            return None, space, space
        points = self._coordinates(self._encoded(cases))
        return points, self._ensemble.space(cases, points) if space is None else space, ColumnSpace.of_points(points)

    def _neighbours(
        self, cases: Integers, weighted: Space | None, plain: Space | None
    ) -> tuple[Neighbours, Neighbours]:
        count, structure = min(NEIGHBOURS, len(self._reference) - 1), self._cases.structure
        allowed = partial(structure.take(self._reference).allows, source=structure.take(cases)) if structure else None
        found = nearest(self._weighted, count, weighted, allowed=allowed)
        return found, found if self._plain is self._weighted and not structure else nearest(self._plain, count, plain)

    def _guesses(self, cases: Integers, points: Floats | None, weighted: Neighbours, plain: Neighbours) -> list[Floats]:
        guesses = [neighbours_guess(self._stack.targets, weighted.cases)]
        if self._ensemble is None:
            return guesses
        if not self._cases.structure:  # The plain neighbours say how isolated a row is, so they include its own group.
            guesses.append(neighbours_guess(self._stack.targets, plain.cases))
        return [*guesses, *self._ensemble.guesses(cases, points)]

    def _assess(self, cases: Integers, points: Floats | None, weighted: Neighbours, plain: Neighbours) -> Assessments:
        own = self._cases.outcomes.take(cases)
        findings = self._stack.findings(self._guesses(cases, points, weighted, plain), own.codes, weighted.cases)
        spacing, around = _spacing(plain), np.median(self._spacing[plain.cases], axis=1)
        # Far for this table, and not merely one of many in a thin region.
        outlier = spacing > np.maximum(self._far, _FAR_FROM_NEIGHBOURS * around)
        neighbours = self._reference[np.where(outlier[:, None], plain.cases, weighted.cases)]
        incomplete = self._known(cases) < _KNOWN_ENOUGH * self._usually_known
        alone = weighted.cases[:, -1] < 0
        neighbours[alone] = self._reference[plain.cases[alone]]
        doubt = np.where(alone, 0.0, np.where(incomplete, findings.doubt / 2, findings.doubt))
        suggested = np.where(alone, own.codes if own.has_classes else own.values, findings.suggested)
        wrong, isolation = findings.wrong & ~incomplete & ~alone, spacing / self._usual_spacing
        return Assessments(doubt, suggested, wrong, neighbours, isolation, outlier, incomplete, alone)

    def _tail(self) -> float:
        """With few columns, rows pack so closely that the ordinary tail of a bell curve would count as far off."""
        if self._ensemble:
            return _TAIL_DEVIATIONS
        return float(np.median(self._plain.distances(np.arange(min(len(self._plain), 20)))))

    def _known(self, cases: Integers) -> Floats:
        """The importance of the coordinates that each case really has, since a gap is filled with a typical number."""
        if self._ensemble is None:
            return np.ones(len(cases))
        present = ~np.isnan(self._encoded(cases)) | schema_of(self._cases).categorical[:, None]
        weights = self._ensemble.weighted(present[self._coordinates.sources].T.astype(float))
        return np.asarray((weights**2).sum(axis=1))


def _spacing(neighbours: Neighbours) -> Floats:
    return np.asarray(neighbours.distances[:, :_SPACING_FROM].mean(axis=1))
