"""Cells as labels, which are matched by their text."""

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.tables.kinds import label_of as label_of
from coat_core.tables.values.labels import fold

_FIRST_LOOK = 1_000


def factorize(cells: pd.Series) -> tuple[Integers, list[str]]:
    """Each cell's code, which is −1 for a gap, and each code's text."""
    try:
        codes, values = pd.factorize(cells)
    except TypeError:  # Some cells cannot be hashed.
        codes, values = pd.factorize(cells.astype("str"))
    return codes, [label_of(value) for value in values.tolist()]


def distinct_labels(cells: pd.Series) -> list[str]:
    """The texts of `factorize`. If the first cells show all of a type's categories, the others need no look."""
    if isinstance(cells.dtype, pd.CategoricalDtype) and len(cells) > _FIRST_LOOK:
        labels = factorize(cells.iloc[:_FIRST_LOOK])[1]
        if len(labels) == len(cells.dtype.categories):
            return labels
    return factorize(cells)[1]


def positions_among(labels: tuple[str, ...], cells: pd.Series) -> Floats:
    """Each cell's position among the labels, from 0, or NaN. Failing an exact match, case and spaces are ignored."""
    exact = {label: position for position, label in enumerate(labels)}
    folded = {fold(label): position for label, position in exact.items()}
    codes, found = factorize(cells)
    positions = [exact.get(label, folded.get(fold(label), np.nan)) for label in found]
    return np.array([*positions, np.nan], float)[codes]
