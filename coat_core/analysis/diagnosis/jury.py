"""Judge every row of a table against a set of reference rows, in memory that is linear in the rows."""

from typing import NamedTuple

import numpy as np

from coat_core.analysis.diagnosis.blends import ClassBlend, NumberBlend
from coat_core.analysis.diagnosis.coordinates import Coordinates
from coat_core.analysis.diagnosis.judges import Panel, neighbours_guess
from coat_core.analysis.diagnosis.neighbours import Neighbours, euclidean_space, nearest
from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.cases.sampling import Sampler
from coat_core.measures import FittedMeasure, Space, Training
from coat_core.parallel import Progress

NEIGHBOURS = 10
_MOST_REFERENCE, _FEWEST_REFERENCE = 8_000, 2_000
_MOST_PAIRS, _MOST_CELLS, _BLOCK_CELLS = 1e9, 8e6, 4e6
_TAIL_DEVIATIONS = 1.6
_SPACING_FROM = 5
_KNOWN_ENOUGH = 0.5
_FAR, _FAR_FROM_NEIGHBOURS = 3.0, 2.0


class Rulings(NamedTuple):
    """One entry a row. `neighbours` are case positions, and `isolation` is the distance to them against the usual.

    A `sketchy` row lacks too many of the numbers that matter for its outcome to be questioned.
    """

    doubt: Floats
    suggested: np.ndarray
    wrong: Flags
    neighbours: Integers
    isolation: Floats
    outlier: Flags
    sketchy: Flags


def judge_rows(
    training: Training, outcome: Outcome, measure: FittedMeasure | None, seed: int, progress: Progress
) -> tuple[Rulings, int]:
    """Every case's ruling, and the number of reference rows. Without a measure, the whole panel judges."""
    size, width = len(outcome), max(training.X.shape[1], len(outcome.levels) * outcome.has_classes)
    most = int(np.clip(min(_MOST_PAIRS / size, _MOST_CELLS / width), _FEWEST_REFERENCE, _MOST_REFERENCE))
    # Shuffled, so that in a file sorted by outcome neither ties nor the first rows favour one class.
    reference = Sampler(outcome, seed).draw(most, rare_share=0.02).cases
    reference = np.random.default_rng(seed).permutation(reference)
    jury = _Jury(training, outcome, reference, measure, seed, lambda share: progress(share * len(reference) / size))
    parts, others = [jury.own], np.setdiff1d(np.arange(size), reference)
    step = int(np.clip(_BLOCK_CELLS // (4 * width), 200, 10_000))
    for start in range(0, len(others), step):
        progress((len(reference) + start) / size)
        parts.append(jury.rule_on(others[start : start + step]))
    back = np.argsort(np.concatenate([reference, others]))
    return Rulings(*(np.concatenate(part)[back] for part in zip(*parts, strict=True))), len(reference)


class _Jury:
    """Neighbours vouch for an outcome in the `telling` space. A row is an outlier in the `plain` one."""

    def __init__(
        self,
        training: Training,
        outcome: Outcome,
        reference: Integers,
        measure: FittedMeasure | None,
        seed: int,
        progress: Progress,
    ) -> None:
        self._training, self._outcome, self._reference, self._measure = training, outcome, reference, measure
        known = outcome.take(reference)
        self._blend = blend = ClassBlend(known) if outcome.has_classes else NumberBlend(outcome, known)
        self._panel: Panel | None = None
        if measure is None:
            self._coordinates = Coordinates.fit(training.schema, training.encoded(reference))
            self._panel = Panel(self._coordinates(training.encoded(reference)), blend.targets, seed)
            self._usually_known = np.median(self._known(reference))
        progress(0.5)
        _, self._telling, self._plain = self._place(reference)
        telling, plain = self._neighbours(None, None)
        self._spacing = _spacing(plain)
        # Where most rows have duplicates, the usual spacing is that of the rows that have none.
        apart = self._spacing[self._spacing > 0]
        self._usual_spacing = float(np.median(apart)) if len(apart) else 1.0
        self._far = max(
            _FAR * self._usual_spacing, _FAR_FROM_NEIGHBOURS * np.quantile(self._spacing, 0.9), self._tail()
        )
        blend.fit(self._guesses(None, telling, plain))
        progress(0.7)
        if self._panel and not outcome.has_classes:  # Wrong numbers bend a fit far more than wrong labels do.
            first = blend.findings(self._guesses(None, telling, plain), known.codes, telling.cases)
            self._panel.refit(np.where(first.wrong, 0.02, 1.0))
            blend.fit(self._guesses(None, telling, plain))
        self.own = self._rule(reference, None, telling, plain)

    def rule_on(self, cases: Integers) -> Rulings:
        points, telling, plain = self._place(cases)
        return self._rule(cases, points, *self._neighbours(telling, plain))

    def _place(self, cases: Integers) -> tuple[Floats | None, Space, Space]:
        if self._panel:
            points = self._coordinates(self._training.encoded(cases))
            return points, euclidean_space(self._panel.weighted(points)), euclidean_space(points)
        assert self._measure is not None
        space = self._measure.training_space(self._training, cases)
        return None, space, space

    def _neighbours(self, telling: Space | None, plain: Space | None) -> tuple[Neighbours, Neighbours]:
        found = nearest(self._telling, NEIGHBOURS, telling)
        return found, found if self._plain is self._telling else nearest(self._plain, NEIGHBOURS, plain)

    def _guesses(self, points: Floats | None, telling: Neighbours, plain: Neighbours) -> list[Floats]:
        votes = [neighbours_guess(self._blend.targets, near.cases) for near in (telling, plain)]
        return [*votes, *self._panel.guesses(points)] if self._panel else votes[:1]

    def _rule(self, cases: Integers, points: Floats | None, telling: Neighbours, plain: Neighbours) -> Rulings:
        findings = self._blend.findings(
            self._guesses(points, telling, plain), self._outcome.codes[cases], telling.cases
        )
        spacing, around = _spacing(plain), np.median(self._spacing[plain.cases], axis=1)
        # Far for this table, and not merely one of many in a thin region.
        outlier = spacing > np.maximum(self._far, _FAR_FROM_NEIGHBOURS * around)
        neighbours = self._reference[np.where(outlier[:, None], plain.cases, telling.cases)]
        sketchy = (
            self._known(cases) < _KNOWN_ENOUGH * self._usually_known if self._panel else np.zeros(len(cases), bool)
        )
        doubt, wrong = np.where(sketchy, findings.doubt / 2, findings.doubt), findings.wrong & ~sketchy
        return Rulings(doubt, findings.suggested, wrong, neighbours, spacing / self._usual_spacing, outlier, sketchy)

    def _tail(self) -> float:
        """With few columns, rows pack so closely that the ordinary tail of a bell curve would count as far off."""
        if self._panel:
            return _TAIL_DEVIATIONS
        return float(np.median(self._plain.distances(np.arange(min(len(self._plain), 20)))))

    def _known(self, cases: Integers) -> Floats:
        """The importance of the coordinates that each case really has, since a gap is filled with a typical number."""
        assert self._panel is not None
        present = ~np.isnan(self._training.encoded(cases)) | self._training.schema.categorical[:, None]
        return np.asarray((self._panel.weighted(present[self._coordinates.sources].T.astype(float)) ** 2).sum(axis=1))


def _spacing(neighbours: Neighbours) -> Floats:
    return np.asarray(neighbours.distances[:, :_SPACING_FROM].mean(axis=1))
