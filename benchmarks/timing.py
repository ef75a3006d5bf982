"""What the benchmarks share."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers


def best_seconds(run: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """The fastest of a few runs, which leaves out compiling and most of the machine's noise."""
    times = []
    for _ in range(repeats):
        start = clock()
        run()
        times.append(clock() - start)
    return min(times)


def blobs(rows: int, columns: int = 10, classes: int = 3) -> tuple[Floats, Integers]:
    """Gaussian classes, one apart along the first column."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, classes, rows)
    X = rng.normal(size=(rows, columns))
    X[:, 0] += y
    return X, y


def customers(rows: int, seed: int = 0) -> pd.DataFrame:
    """A generated business table: 3 numbers with a few gaps, 16 categories, and a weakly predictable `left`."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"option {k}": rng.choice(["no", "basic", "full"][: 2 + k % 2], rows) for k in range(16)})
    months, monthly = rng.integers(0, 73, rows), rng.uniform(18, 120, rows).round(2)
    risk = monthly / 50 - months / 25 + (frame["option 1"] == "no") + rng.logistic(size=rows)
    total = np.where(months > 0, (months * monthly).round(2), np.nan)
    return frame.assign(months=months, monthly=monthly, total=total, left=np.where(risk > 2, "yes", "no"))
