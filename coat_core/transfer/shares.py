"""How much each training case counts in one prediction. Under either rule the weights add up exactly."""

from collections.abc import Iterator, Sequence

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.sets import count_displaced
from coat_core.measures import Space
from coat_core.measures.keys import order_keys
from coat_core.transfer.calibration import Calibration
from coat_core.transfer.combiners import ClassCombiner, NumberCombiner
from coat_core.transfer.delta import DeltaGamma
from coat_core.transfer.profiles import HORIZONS, on_unit_line


def shares_of_delta(delta: DeltaGamma, query: Space, candidate: int) -> Floats:
    """Split one candidate's ΔΓ among the training cases.

    An inversion belongs to its anchor. If that is the new case, the other two share it.
    """
    space, codes, candidates = delta.space, delta.outcome.codes, delta.candidates
    level = candidates.codes[[candidate]]
    keys, gaps = _keys_from(query, space), candidates.gap_keys(level)[0][codes]
    shares = (count_displaced(keys, gaps) + count_displaced(-keys, -gaps)) / 2 + ((keys == 0) & (gaps > 0))
    for anchors in space.blocks(0, len(space)):
        apart, to_query = order_keys(space.separations(anchors)), order_keys(query.separations(anchors, space))
        level_gaps = candidates.gap_keys(codes[anchors])
        gaps, query_gap = level_gaps[:, codes], level_gaps[:, level]
        inverted = ((to_query <= apart) & (query_gap > gaps)) | ((apart <= to_query) & (gaps > query_gap))
        shares[anchors] += inverted.sum(axis=1)
    return shares


def shares_of_log_odds(calibration: Calibration, queries: Sequence[Space], best: int, rival: int) -> Floats:
    """Split the log-odds of two classes, apart from a constant. Each inversion belongs to its intruder."""
    assert isinstance(calibration.combiner, ClassCombiner)
    slopes, codes = calibration.combiner.slopes(best) - calibration.combiner.slopes(rival), calibration.outcome.codes
    shares = np.zeros(len(codes))
    for column, (keys, within) in enumerate(_horizons(calibration, queries)):
        for code in np.flatnonzero(slopes[:, column]):
            own = np.sort(keys[codes == code])
            displaced = len(own) - _mean_places(own, keys)
            most = len(own) * min(within.sum(), len(codes) - len(own))
            shares += slopes[code, column] * displaced * (within & (codes != code)) / most
    return shares


def shares_of_place(calibration: Calibration, queries: Sequence[Space]) -> Floats:
    """Split a predicted number's place between the lowest and highest outcome, apart from a constant near the mean."""
    assert isinstance(calibration.combiner, NumberCombiner)
    values = on_unit_line(calibration.outcome)[calibration.outcome.codes]
    shares = np.zeros(len(values))
    for slope, (keys, within) in zip(calibration.combiner.weights, _horizons(calibration, queries), strict=True):
        behind = (within.sum() - _mean_places(np.sort(keys), keys)) * within
        shares += slope * behind / behind.sum() * (values - values.mean())
    return shares


def _horizons(calibration: Calibration, queries: Sequence[Space]) -> Iterator[tuple[Integers, np.ndarray]]:
    """For each column of a profile: the cases' keys, and which cases are within the horizon."""
    for space, query in zip(calibration.spaces, queries, strict=True):
        keys = _keys_from(query, space)
        for edge in np.sort(keys)[np.minimum(HORIZONS, len(keys)) - 1]:
            yield keys, keys <= edge


def _keys_from(query: Space, space: Space) -> Integers:
    return np.asarray(order_keys(space.separations(np.array([0]), query))[0])


def _mean_places(ordered: Integers, keys: Integers) -> Floats:
    """How many of the ordered keys are smaller, a tie counting half."""
    return (np.searchsorted(ordered, keys) + np.searchsorted(ordered, keys, side="right")) / 2
