"""Generated tables that several test files use."""

import numpy as np


def sorted_table(rows, shares, seed=0):
    """Sorted by class, with one informative column and one loud one."""
    y = np.repeat(np.arange(len(shares)), np.multiply(shares, rows).astype(int))
    X = np.random.default_rng(seed).normal(size=(len(y), 3)) * [1, 30, 1]
    X[:, 0] += 2 * y
    return X, y
