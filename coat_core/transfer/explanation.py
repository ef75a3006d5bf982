"""Why one new case got its prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.inversions.keys import order_keys
from coat_core.measures import Space
from coat_core.transfer.calibration import Calibration
from coat_core.transfer.delta import ROLES, DeltaGamma

_PAIRS_A_BLOCK = 1 << 22
_NEAREST_TRIED = 40
_FIRST = np.array([0])


@dataclass(frozen=True, eq=False)
class Explanation:
    """`prediction` is the model's answer, and `rival` the runner-up; a calibrated regressor has none.

    `candidates` has a row for each candidate outcome: the inversions added with the new case as the `anchor`, the
    `intruder` and the `displaced` case, their sum `delta_gamma`, and a calibrated classifier's `probability`.

    `cases` has the training cases that weigh most, indexed as in X: their `outcome`, their `distance` to the new
    case and their `weight`. `weight_means` says what the weight counts.
    """

    prediction: Any
    rival: Any
    paper_prediction: Any
    candidates: pd.DataFrame
    cases: pd.DataFrame
    weight_means: str
    notes: list[str]


class _Weighing(NamedTuple):
    prediction: Any
    rival: Any
    weights: Floats
    meaning: str
    probabilities: Floats | None = None


def explain_case(
    delta: DeltaGamma,
    calibration: Calibration | None,
    queries: Sequence[Space],
    index: pd.Index,
    most: int,
    notes: list[str],
) -> Explanation:
    """`queries` hold the new case under each of the model's measures, that of ΔΓ first."""
    roles, values, order = delta.by_role(queries[0])[:, 0], delta.candidates.values, delta.candidates.sorted_order
    candidates = pd.DataFrame(dict(zip(ROLES, roles, strict=True)), pd.Index(values, name="outcome"))
    candidates["delta_gamma"] = roles.sum(axis=0)
    best_first = order[np.argsort(roles.sum(axis=0)[order], kind="stable")]
    found = _by_removal(calibration, queries, order) if calibration else _by_count(delta, queries[0], best_first)
    if found.probabilities is not None:
        candidates["probability"] = found.probabilities
    distances = delta.space.distances(_FIRST, queries[0])[0]
    cases = pd.DataFrame({"outcome": delta.outcome.values, "distance": distances, "weight": found.weights}, index)
    heaviest = cases.iloc[np.lexsort((distances, -np.abs(found.weights)))[: max(most, 0)]]
    return Explanation(found.prediction, found.rival, values[best_first[0]], candidates, heaviest, found.meaning, notes)


def _by_count(delta: DeltaGamma, query: Space, best_first: Integers) -> _Weighing:
    best, rival, values = best_first[0], best_first[min(1, len(best_first) - 1)], delta.candidates.values
    weights = _shares_of_delta(delta, query, rival) - _shares_of_delta(delta, query, best)
    return _Weighing(values[best], values[rival], weights, "its part in the prediction's lead in ΔΓ over the runner-up")


def _by_removal(calibration: Calibration, queries: Sequence[Space], order: Integers) -> _Weighing:
    """Leave out each of the nearest cases in turn. A far case moves only the widest horizon, and hardly at all."""
    nearest = [
        np.argsort(space.separations(_FIRST, query)[0], kind="stable")[:_NEAREST_TRIED]
        for space, query in zip(calibration.spaces, queries, strict=True)
    ]
    tried, weights, levels = np.unique(nearest), np.zeros(len(calibration.outcome)), calibration.outcome.levels
    scores = calibration.scores(queries)[0]
    changes = scores - calibration.scores([query.take(np.zeros_like(tried)) for query in queries], tried)
    if not calibration.outcome.has_classes:
        weights[tried] = changes[:, 0]
        return _Weighing(scores[0], None, weights, "how much it raises the prediction, found by leaving it out")
    best, rival = order[np.argsort(-scores[order], kind="stable")[:2]]
    weights[tried] = changes[:, best] - changes[:, rival]
    meaning = "how much it raises the log-odds of the prediction against the runner-up, found by leaving it out"
    return _Weighing(levels[best], levels[rival], weights, meaning, np.exp(scores))


def _shares_of_delta(delta: DeltaGamma, query: Space, candidate: int) -> Floats:
    """Split one candidate's ΔΓ among the training cases.

    An inversion belongs to its anchor. If that is the new case, the other two share it.
    """
    space, codes, candidates = delta.space, delta.outcome.codes, delta.candidates
    level = candidates.codes[[candidate]]
    keys, gaps = order_keys(space.separations(_FIRST, query))[0], candidates.gap_keys(level)[0][codes]
    shares = (_intrusions(keys, gaps) + _intrusions(-keys, -gaps)) / 2 + ((keys == 0) & (gaps > 0))
    for anchors in space.blocks(0, len(space)):
        apart, to_query = order_keys(space.separations(anchors)), order_keys(query.separations(anchors, space))
        level_gaps = candidates.gap_keys(codes[anchors])
        gaps, query_gap = level_gaps[:, codes], level_gaps[:, level]
        inverted = ((to_query <= apart) & (query_gap > gaps)) | ((apart <= to_query) & (gaps > query_gap))
        shares[anchors] += inverted.sum(axis=1)
    return shares


def _intrusions(keys: Integers, gaps: Integers) -> Integers:
    """For each case, how many are no nearer and have a smaller gap."""
    step = max(_PAIRS_A_BLOCK // len(keys), 1)
    blocks = (slice(start, start + step) for start in range(0, len(keys), step))
    return np.concatenate([((keys[part, None] <= keys) & (gaps[part, None] > gaps)).sum(axis=1) for part in blocks])
