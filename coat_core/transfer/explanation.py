"""Why one new case got its prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.inversions.keys import order_keys
from coat_core.measures import Space
from coat_core.transfer.delta import DeltaGamma

_PAIRS_A_BLOCK = 1 << 22


@dataclass(frozen=True, eq=False)
class Explanation:
    """`prediction` is the model's answer, and `rival` the outcome that it is weighed against.

    `candidates` has a row for each candidate outcome: the inversions added with the new case as the `anchor`, the
    `intruder` and the `displaced` case, their sum `delta_gamma`, and a calibrated classifier's `probability`.

    `cases` has the training cases that weigh most, indexed as in X: their `outcome`, their `distance` to the new
    case and their `weight`, which is positive if they speak for the prediction. `weight_means` says what it counts.
    """

    prediction: Any
    rival: Any
    paper_prediction: Any
    candidates: pd.DataFrame
    cases: pd.DataFrame
    weight_means: str
    notes: list[str]


def shares_of_delta(model: DeltaGamma, query: Space, candidate: int) -> Floats:
    """Split one candidate's ΔΓ among the training cases.

    An inversion belongs to its anchor. If that is the new case, the other two share it.
    """
    space, codes, candidates = model.space, model.outcome.codes, model.candidates
    level = candidates.codes[candidate]
    keys, gaps = order_keys(space.separations(np.array([0]), query))[0], candidates.gap_keys(level[None])[0][codes]
    shares = (_intrusions(keys, gaps) + _intrusions(-keys, -gaps)) / 2 + ((keys == 0) & (gaps > 0))
    for anchors in space.blocks(0, len(space)):
        apart, to_query = order_keys(space.separations(anchors)), order_keys(query.separations(anchors, space))
        level_gaps = candidates.gap_keys(codes[anchors])
        gaps, query_gap = level_gaps[:, codes], level_gaps[:, [level]]
        inverted = ((to_query <= apart) & (query_gap > gaps)) | ((apart <= to_query) & (gaps > query_gap))
        shares[anchors] += inverted.sum(axis=1)
    return shares


def _intrusions(keys: Integers, gaps: Integers) -> Integers:
    """For each case, how many are no nearer and have a smaller gap."""
    step = max(_PAIRS_A_BLOCK // len(keys), 1)
    blocks = (slice(start, start + step) for start in range(0, len(keys), step))
    return np.concatenate([((keys[part, None] <= keys) & (gaps[part, None] > gaps)).sum(axis=1) for part in blocks])
