"""Algorithms 1 to 4 of Badra, Lesot, Barakat and Marsala (ICCBR 2022), to be read beside the paper.

The case base D is cases 0 to n − 1, and the new case is case n. `S[a, b]` is σS between two situations, the new one
included. `R[k, l]` is σR between two outcomes, and case a has the outcome `outcomes[a]`. Both hold integers in the
order of the similarities. The algorithms are compiled, and `as_plain_python` runs the same text uncompiled.
"""

from types import FunctionType
from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.jit import inlined, kernel
from coat_core.measures import Space
from coat_core.measures.keys import order_keys

NO_LIMIT = 1 << 62


@inlined
def inv(S: Integers, R: Integers, outcomes: Integers, a: int, i: int, j: int) -> bool:
    """Case i is at least as similar to a as j is, and its outcome is less similar."""
    return (S[a, i] >= S[a, j]) & (R[outcomes[a], outcomes[i]] < R[outcomes[a], outcomes[j]])


@kernel
def algorithm_1(S: Integers, R: Integers, outcomes: Integers, candidates: Integers) -> int:
    """CoAT: the candidate that leaves the lowest Γ. O(n³) a candidate."""
    min_gamma, best = NO_LIMIT, candidates[0]  # Erratum: the paper leaves the result unset if the first is the best.
    for r in candidates:
        gamma = algorithm_2(S, R, np.append(outcomes, r))
        if gamma < min_gamma:
            min_gamma, best = gamma, r
    return best


@kernel
def algorithm_2(S: Integers, R: Integers, outcomes: Integers) -> int:
    """Γ: the number of inverted triples."""
    gamma = 0
    for a in range(len(outcomes)):
        for i in range(len(outcomes)):
            for j in range(len(outcomes)):
                gamma += inv(S, R, outcomes, a, i, j)
    return gamma


@kernel
def algorithm_3(S: Integers, R: Integers, outcomes: Integers, candidates: Integers, early_discard: bool) -> int:
    """Optimised CoAT: the candidate with the lowest ΔΓ. O(n²) a candidate.

    The candidates may come in any order: a tie always goes to the lowest.
    """
    min_delta, best = NO_LIMIT, candidates[0]  # Erratum: the paper leaves the result unset if none beats its bound.
    for r in candidates:
        delta = algorithm_4(S, R, np.append(outcomes, r), min_delta if early_discard else NO_LIMIT)
        if delta < min_delta or (delta == min_delta and r < best):
            min_delta, best = delta, r
    return best


@kernel
def algorithm_4(S: Integers, R: Integers, outcomes: Integers, limit: int) -> int:
    """ΔΓ: the inverted triples that hold the last case. The early discard stops once they pass `limit`."""
    new, delta = len(outcomes) - 1, 0
    for c in range(new):
        delta += inv(S, R, outcomes, new, c, new)  # Erratum: the paper omits this triple, which a duplicate inverts.
        for other in range(new):
            delta += inv(S, R, outcomes, new, c, other)
            delta += inv(S, R, outcomes, c, new, other)
            delta += inv(S, R, outcomes, c, other, new)
        if delta > limit:
            break
    return delta


def nearest_first(S: Integers, R: Integers, outcomes: Integers, candidates: Integers) -> Integers:
    """Ours: order the candidates by their nearest case, so that the early discard starts from a low limit.

    A case speaks for the candidate most similar to its outcome. Candidates that no case speaks for come last.
    """
    spoken_for = R[:, candidates].argmax(axis=1)[outcomes]
    nearness = np.full(len(candidates), -NO_LIMIT)
    np.maximum.at(nearness, spoken_for, S[-1, :-1])
    return candidates[np.argsort(-nearness, kind="stable")]


def situation_similarities(space: Space) -> Integers:
    """S for a case base, with a last row and column that `set_new_case` fills."""
    S = np.zeros((len(space) + 1, len(space) + 1), np.int64)
    S[:-1, :-1] = -order_keys(space.separations(np.arange(len(space))))
    return S


def set_new_case(S: Integers, space: Space, query: Space) -> None:
    """Make the one row of `query` the new case."""
    S[-1, :-1] = -order_keys(space.separations(np.array([0]), query))[0]
    S[:-1, -1] = -order_keys(query.separations(np.arange(len(space)), space))[:, 0]


def as_plain_python() -> dict[str, Any]:
    """This module's functions by name, uncompiled and calling each other uncompiled."""
    names = dict(globals())
    for name, function in globals().items():
        if hasattr(function, "py_func"):
            names[name] = FunctionType(function.py_func.__code__, names, name)
    return names
