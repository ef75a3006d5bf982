"""Give columns at least a stated share of a measure's distance, by adding a part for each that compares it alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.errors import unknown_name
from coat_core.learning.starting_measure import starting_measure
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds import BlendedMeasure
from coat_core.measures.kinds.base import share_sample
from coat_core.measures.kinds.learned import input_counts
from coat_core.measures.mixed import fit_candidates

_ROUNDS = 40  # Each multiplies a weight by the odds that its share is short of, which settles in about ten.
_LARGEST_PART = 1e4  # Times the measure's own squared distance. A column that rarely differs cannot reach every share.


def with_least_shares(measure: FittedMeasure, cases: Cases, shares: Mapping[Any, float]) -> FittedMeasure:
    """The shares are those of `mean_shares`. A column that has its share already gets no part of its own."""
    if unknown := [name for name in shares if name not in measure.columns]:
        raise unknown_name("compared column", unknown[0], measure.columns)
    parts = [_alone(name, measure, cases) for name in shares]
    wanted = np.array(list(shares.values()))

    # For some pairs of rows: the measure's squared distance, these columns' terms in it, and each part's square.
    sample, anchors = share_sample(cases.X)
    whole = measure.space_of(sample).distances(anchors).reshape(-1, 1) ** 2
    places = [measure.columns.index(name) for name in shares]
    terms = whole * measure.pair_shares(sample, anchors)[:, :, places].reshape(len(whole), -1)
    squares = np.column_stack([part.space_of(sample).distances(anchors).ravel() ** 2 for part in parts])
    units = (whole.mean() or 1.0) / np.maximum(squares.mean(axis=0), 1e-300)
    differ = whole[:, 0] + squares.sum(axis=1) > 0
    if not differ.any():
        return measure
    whole, terms, squares = whole[differ], terms[differ], squares[differ] * units

    def shares_at(sizes: np.ndarray) -> np.ndarray:
        totals = np.maximum(whole + squares @ sizes[:, None], 1e-300)
        return np.asarray(((terms + squares * sizes) / totals).mean(axis=0).clip(1e-6, 1 - 1e-6))

    sizes = wanted.copy()
    for _ in range(_ROUNDS):
        found = shares_at(sizes)
        sizes = np.minimum(sizes * (wanted / (1 - wanted)) / (found / (1 - found)), _LARGEST_PART)
    needed = [place for place, size in enumerate(sizes) if size > 1e-3 and squares[:, place].any()]
    if not needed:
        return measure

    added = tuple(parts[place] for place in needed)
    weights = tuple(np.sqrt(sizes * units)[needed].tolist())
    if isinstance(measure, BlendedMeasure) and measure.power == 2:
        return replace(measure, parts=measure.parts + added, weights=measure.weights + weights)
    return BlendedMeasure(measure.name, (measure, *added), (1.0, *weights), power=2)


def _alone(name: Any, measure: FittedMeasure, cases: Cases) -> FittedMeasure:
    """A measure that compares this one column."""
    for part in measure.parts if isinstance(measure, BlendedMeasure) else [measure]:
        if part.columns == [name]:
            return part
    for usual, *_ in fit_candidates(cases):
        if usual.columns == [name]:
            return usual
    start, _ = starting_measure(cases)
    is_own = np.repeat([column == name for column in start.columns], input_counts(start.schema))
    return replace(start, name=str(name), weights=is_own.astype(float))
