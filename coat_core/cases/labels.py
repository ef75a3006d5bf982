"""Cells as labels, which are matched by their text."""

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.tables.kinds import label_of as label_of
from coat_core.tables.values.labels import fold


def factorize(cells: pd.Series) -> tuple[Integers, list[str]]:
    """Each cell's code, which is −1 for a gap, and each code's text."""
    try:
        codes, values = pd.factorize(cells)
    except TypeError:  # Some cells cannot be hashed.
        codes, values = pd.factorize(cells.astype("str"))
    return codes, [label_of(value) for value in values.tolist()]


def positions_among(labels: tuple[str, ...], cells: pd.Series) -> Floats:
    """Each cell's position among the labels, from 0, or NaN. Failing an exact match, case and spaces are ignored."""
    exact = {label: position for position, label in enumerate(labels)}
    folded = {fold(label): position for label, position in exact.items()}
    codes, found = factorize(cells)
    positions = [exact.get(label, folded.get(fold(label), np.nan)) for label in found]
    return np.array([*positions, np.nan], float)[codes]
