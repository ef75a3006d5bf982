"""The whole complexity profile beside pymfe and problexity, then its memory, then a million rows.

python -m benchmarks.hardness [--without-peers]
"""

import multiprocessing
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.datasets import make_classification

import coat_core as cc
from benchmarks.timing import best_seconds, customers

ROWS, COLUMNS = 4_000, 20
SPEED_UP, MOST_GROWTH, MILLION_SECONDS = 10, 2.2, 30
PEER_PATIENCE = 40


def with_pymfe(X: Any, y: Any) -> None:
    from pymfe.mfe import MFE

    MFE(groups=["complexity"], random_state=0).fit(X, y).extract()


def with_problexity(X: Any, y: Any) -> None:
    from problexity import ComplexityCalculator

    ComplexityCalculator().fit(X, y)


def time_peer(peer: Callable[[Any, Any], None], X: Any, y: Any) -> float:
    warnings.simplefilter("ignore")
    peer(X[:100], y[:100])
    return best_seconds(partial(peer, X, y), repeats=1)


def peak_megabytes(X: Any, y: Any) -> float:
    tracemalloc.start()
    cc.complexity_profile(X, y, sample=len(y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(peers: bool) -> bool:
    X, y = make_classification(4 * ROWS, COLUMNS, n_informative=5, random_state=0)
    cc.complexity_profile(X[:200], y[:200])
    ours, met = best_seconds(partial(cc.complexity_profile, X[:ROWS], y[:ROWS])), True
    print(f"{ROWS:,} rows, {COLUMNS} columns. Ours, with Γ's rate and the diagnosis: {ours:.2f} s")
    for name, peer in {"pymfe": with_pymfe, "problexity": with_problexity}.items() if peers else ():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            try:
                seconds = pool.apply_async(time_peer, [peer, X[:ROWS], y[:ROWS]]).get(PEER_PATIENCE)
                print(f"{name}: {seconds:.1f} s, {seconds / ours:.0f} times ours (target: {SPEED_UP})")
                met &= seconds >= SPEED_UP * ours
            except multiprocessing.TimeoutError:
                print(f"{name}: stopped after {PEER_PATIENCE} s, with its start; ours took {ours:.2f} s")

    peaks = {rows: peak_megabytes(X[:rows], y[:rows]) for rows in (ROWS, 2 * ROWS, 4 * ROWS)}
    growth = peaks[4 * ROWS] / peaks[2 * ROWS]
    print("Peak memory:", "; ".join(f"{peak:.0f} MB for {rows:,} rows" for rows, peak in peaks.items()))
    print(f"The last doubling multiplies it by {growth:.1f} (target: {MOST_GROWTH}; a square matrix would give 4)")

    million, times = customers(1_000_000), []
    for target in ("left", "monthly"):
        started = time.perf_counter()
        profile = cc.complexity_profile(million.drop(columns=target), million[target])
        times.append(time.perf_counter() - started)
        kind = "classes" if profile.has_classes else "a number"
        print(f"A million rows, {kind}, from {profile.sample_rows:,}: {times[-1]:.1f} s (target: {MILLION_SECONDS})")
    return met and growth <= MOST_GROWTH and max(times) <= MILLION_SECONDS


if __name__ == "__main__":
    sys.exit(not main(peers="--without-peers" not in sys.argv))
