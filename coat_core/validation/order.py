"""Put training cases in an order that depends only on what they hold.

Fitting draws samples and folds by position. Without this step, shuffling a table would change its predictions.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases
from coat_core.measures.columns.schema import numbers_in_cells


def standard_order(cases: Cases) -> Integers:
    """The cases' positions, sorted by their outcome and then their cells, and shuffled with a fixed seed."""
    if "standard order" not in cases.cache:
        cases.cache["standard order"] = _sorted(cases)[np.random.default_rng(0).permutation(len(cases))]
    return np.array(cases.cache["standard order"])


def in_standard_order(cases: Cases) -> Cases:
    return cases.take(standard_order(cases))


def _sorted(cases: Cases) -> Integers:
    places = cases.outcomes.codes
    for ranks in _ranked_columns(cases):
        distinct, places = np.unique(places * (len(cases) + 1) + ranks, return_inverse=True)
        if len(distinct) == len(cases):
            break
    return np.argsort(places, kind="stable")


def _ranked_columns(cases: Cases) -> Iterator[Integers]:
    """Ranks do not depend on a column's unit or type of number. A gap has rank 0."""
    numbers = numbers_in_cells(cases.X)
    for place, (_, cells) in enumerate(cases.X.items()):
        yield from map(_ranks, numbers[place].T) if place in numbers else [_ranks(cells)]
    yield from (_ranks(values) for values in (cases.time, cases.groups) if values is not None)


def _ranks(cells: pd.Series | np.ndarray) -> Integers:
    if cells.dtype == object:  # Such cells may be of mixed types, which have no common order.
        cells = pd.Series(cells).astype(str)
    return np.asarray(pd.factorize(cells, sort=True)[0] + 1)
