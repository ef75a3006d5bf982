"""How much each training case counts in a new case's ΔΓ."""

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.inversions.sets import count_displaced
from coat_core.measures import Space
from coat_core.measures.keys import order_keys
from coat_core.transfer.delta import DeltaGamma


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


def _keys_from(query: Space, space: Space) -> Integers:
    return np.asarray(order_keys(space.separations(np.array([0]), query))[0])
