"""Tell equal rows apart from others by one number each."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coat_core.arrays import Floats


def row_hashes(encoded: Floats) -> NDArray[np.uint64]:
    """For a columns × rows array from `Schema.encode`. All gaps are equal, and so are 0 and −0."""
    hashes = np.zeros(encoded.shape[1], np.uint64)
    for cells in encoded:
        bits = (np.where(np.isnan(cells), np.inf, cells) + 0.0).view(np.uint64)
        hashes = pd.util.hash_array(hashes + np.uint64(1)) ^ bits
    return hashes
