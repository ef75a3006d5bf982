"""Generated tables that several test files use."""

import numpy as np
import pandas as pd


def sorted_table(rows, shares, seed=0):
    """Sorted by class, with one informative column and one loud one."""
    y = np.repeat(np.arange(len(shares)), np.multiply(shares, rows).astype(int))
    X = np.random.default_rng(seed).normal(size=(len(y), 3)) * [1, 30, 1]
    X[:, 0] += 2 * y
    return X, y


def noise_with_outcomes(rows=150, columns=60):
    """Nothing predicts these classes, but a learned measure has enough columns to memorise them."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return X, pd.Series(random.permutation(rows) % 2, name="side")
