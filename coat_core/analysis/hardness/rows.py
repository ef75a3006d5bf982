"""The rows that a profile is measured on: all or a sample, in an order that depends only on their content."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coat_core.analysis.as_new import Strangers, own_rows_notes, settled_under, structure_notes
from coat_core.analysis.hardness.interpolation import Between, rows_between
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, bare_cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.cases.outcome import Outcome
from coat_core.cases.sampling import Sampler
from coat_core.cases.splits import checked_seed
from coat_core.errors import InputError, counted, listed
from coat_core.measures import FittedMeasure, MeasureChoice, NotApplicable, Space, fit_measure
from coat_core.measures.columns.categorical import commonest, indicators
from coat_core.measures.columns.schema import compound_columns, numbers_in_cells, schema_of, with_hashable_cells
from coat_core.measures.keys import order_keys
from coat_core.measures.kinds.supplied import FunctionMeasure
from coat_core.measures.neighbours import nearest
from coat_core.measures.registry import PRECOMPUTED, measure_name
from coat_core.measures.scalings import Scale
from coat_core.validation.own_rows import OwnRows, own_rows
from coat_core.voting.scoring import Scoring

USUAL_SAMPLE, SMALLEST_SAMPLE = 10_000, 100
MOST_CATEGORIES = 50
_SECONDS_A_PASS = 3.0
_MOST_PRODUCTS = 1e10  # Principal components take rows × columns × the smaller of the two.
_RARE_SHARE = 0.001


@dataclass(frozen=True, eq=False)
class Rows:
    """`cases` are the rows used, `points` their columns as numbers, and `whole` the outcomes of all rows.

    In the `space`, each row is the anchor under a measure that never saw it. `own` holds those measures.
    """

    own: OwnRows
    whole: Outcome
    weights: Floats | None
    measure: FittedMeasure
    space: Space
    points: Floats
    seed: int
    notes: list[str]

    @property
    def cases(self) -> Cases:
        return self.own.cases

    @cached_property
    def strangers(self) -> Strangers:
        return Strangers.among(self.cases.structure)

    @cached_property
    def scoring(self) -> Scoring:
        """That of the advice, so that chance means the same here."""
        return Scoring.of(self.whole)

    @property
    def outcome(self) -> Outcome:
        return self.cases.outcomes

    @cached_property
    def targets(self) -> Floats:
        """The class codes, or the outcome scaled to run from 0 to 1."""
        if self.outcome.has_classes or self.outcome.positions is None:
            return self.outcome.codes.astype(float)
        positions = self.outcome.positions[self.outcome.codes]
        return np.asarray((positions - positions.min()) / np.ptp(positions))

    @property
    def has_all_in_points(self) -> bool:
        """Whether a model of the `points` sees all that the distance does, so that their scores can be compared."""
        X = self.cases.X
        return bool(self.points.size) and len(numbers_in_cells(X)) == len(compound_columns(X))

    def nearest_between(self, between: Between, rng: np.random.Generator) -> Integers:
        """The nearest row to each point. The two ends of a point must have been left out of the same measure."""
        if self.measure.name == PRECOMPUTED:
            raise NotApplicable("It needs distances to new points between the rows, which a matrix does not hold.")
        if not self.points.size:
            raise NotApplicable("It needs new points between the rows, and nothing lies between two texts.")
        new_rows = rows_between(self.cases.X, between, rng, self.cases.meanings | self.measure.meanings)
        points = self.own.take(between.starts, bare_cases(new_rows)).space()
        try:
            return nearest(self.space, 1, points).cases[:, 0]
        except (LookupError, TypeError, ValueError) as error:
            if not isinstance(self.measure, FunctionMeasure):
                raise
            raise NotApplicable(f"Your function fails on new points between the rows: {error}") from None


def check_choices(measure: MeasureChoice, seed: int, sample: int | None) -> None:
    """Refuse what would be wrong for any table."""
    measure_name(measure)
    checked_seed(seed)
    if sample is not None and (not isinstance(sample, int | np.integer) or sample < SMALLEST_SAMPLE):
        raise InputError(f"The sample is a number of rows: a whole number, {SMALLEST_SAMPLE} or more, not {sample!r}.")


def choose_rows(cases: Cases, measure: MeasureChoice, seed: int, sample: int | None) -> Rows:
    """Without a `sample`, as many rows as a few seconds allow. The choice never depends on a clock."""
    check_choices(measure, seed, sample)
    measure, cases = settled_under(measure, cases)
    order = _content_order(cases, measure)
    sampler, size = Sampler(cases.outcomes.take(order), seed), min(sample or USUAL_SAMPLE, len(cases))
    while True:
        drawn = sampler.draw(size, _RARE_SHARE)
        used = cases.take(order[drawn.cases])
        fitted = fit_measure(measure, used)
        own = own_rows(fitted, cases).take(order[drawn.cases], used)
        space = own.space()
        points, notes = _as_numbers(used, measure)
        if sample is not None or size <= (affordable := _affordable(space, points.shape[1])):
            break
        size = affordable
    notes = [*structure_notes(used), *own_rows_notes(measure, fitted, used), *notes]
    return Rows(own, cases.outcomes, drawn.weights, fitted, space, points, seed, notes)


def _affordable(space: Space, width: int) -> int:
    by_columns = max(_MOST_PRODUCTS / max(width, 1) ** 2, np.sqrt(_MOST_PRODUCTS / max(width, 1)))
    by_distances = np.sqrt(_SECONDS_A_PASS / max(space.pair_seconds, 1e-12))
    return max(int(round(min(by_columns, by_distances), -2)), SMALLEST_SAMPLE)


def _content_order(cases: Cases, measure: MeasureChoice) -> Integers:
    """Ties, samples and random points all follow this order, so the order that the rows came in changes nothing."""
    if measure_name(measure) == PRECOMPUTED:
        space = fit_measure(measure, cases).space_of(cases)
        sums = [order_keys(space.separations(anchors)).sum(axis=1) for anchors in space.blocks(0, len(cases))]
        content = pd.DataFrame({"distances": np.concatenate(sums)})
    else:
        content = with_hashable_cells(cases.X)
        for place in np.flatnonzero([dtype == np.dtype(object) for dtype in content.dtypes]).tolist():
            content.isetitem(place, content.iloc[:, place].map(str))  # A list has no hash of its own.
    hashes = pd.util.hash_pandas_object(content, index=False).to_numpy()
    return np.argsort(pd.util.hash_array(hashes + cases.outcomes.codes.astype(np.uint64)), kind="stable")


def _as_numbers(cases: Cases, measure: MeasureChoice) -> tuple[Floats, list[str]]:
    """Rows × columns: each number, date and coordinate of a vector as it is, and an indicator for each category."""
    parts, cut = [np.zeros((0, len(cases)))], []
    notes: list[str] = []
    if isinstance(measure, str) and measure == PRECOMPUTED:
        return parts[0].T, notes
    if ordinary_columns(cases.X):
        schema = schema_of(cases)
        for column, cells in zip(schema.columns, schema.filled(schema.encoded(cases)), strict=True):
            if not column.labels:
                parts.append(column.coordinates(cells, Scale()))
                continue
            codes = commonest(cells)[0]
            # Of two categories, the second says nothing that the first does not.
            parts.append(indicators(cells, codes[: 1 if len(codes) == 2 else MOST_CATEGORIES]))
            cut += [column.name] * (len(codes) > MOST_CATEGORIES)
        notes += ["A category counts as a column of 0 and 1."] * bool(schema.categorical.any())
        notes += [f"Only the {MOST_CATEGORIES} commonest categories of {listed(cut)} get one."] * bool(cut)
    for place, kind in compound_columns(cases.X).items():
        if (numbers := kind.numbers_in(cases.X.iloc[:, place])) is None:
            notes.append(f"They leave out the {kind.kind} in {cases.X.columns[place]!r}.")
        else:
            parts.append(np.where(np.isnan(numbers), np.nanmean(numbers, axis=0, dtype=float), numbers).T)
    points = np.ascontiguousarray(np.concatenate(parts).T)
    if not np.ptp(points, axis=0).any():
        return points[:, :0], []
    opening = f"The measures that use no distance see {counted(points.shape[1], 'column')} of numbers."
    return points, [" ".join([opening, *notes])] if notes else []
