"""Γ's speed beside the last release, NumPy and SciPy, and its growth. Exits with 1 if a target is missed.

python -m benchmarks.engine [release] [speed] [budget] [growth]
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import kendalltau

import coat_core as cc
from benchmarks.release import release_and_checkout, report, seconds_in_turns
from benchmarks.timing import best_seconds, blobs
from coat_core.analysis.ranking.racing import TIME_BUDGET, race
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import as_cases
from coat_core.measures import DEFAULT_MEASURES, Space, fit_measure, space_under
from coat_core.parallel import map_ranges

MOST_MEGABYTES = 500
MOST_OVERRUN = 1.2  # Of a race's time budget.
LEAST_SPEED_UP = 1.4  # Over the release.


class Job(NamedTuple):
    name: str
    X: Floats
    y: Any
    baseline: Callable[[Floats, Any], object]
    target: float | None = None
    measure: str = "euclidean"
    outcome: str = "class"


def numpy_gamma(X: Floats, y: Integers, rows: Iterator[Floats] | None = None) -> int:
    """Γ alone: no rates, interval or votes."""
    total = 0
    for distances, label in zip(cdist(X, X, "sqeuclidean") if rows is None else rows, y, strict=True):
        own = y == label
        total += int(np.searchsorted(np.sort(distances[~own]), distances[own], side="right").sum())
    return total


def numpy_gower_gamma(X: Floats, y: Integers) -> int:
    scaled = X / (np.nanmax(X, axis=0) - np.nanmin(X, axis=0))
    return numpy_gamma(X, y, (np.nanmean(np.abs(scaled - row), axis=1) for row in scaled))


def kendall_by_anchor(X: Floats, y: Floats) -> object:
    return [kendalltau(distances, np.abs(y - own)) for distances, own in zip(cdist(X, X), y, strict=True)]


def jobs() -> Iterator[Job]:
    X, y = blobs(10_000)
    yield Job("3 classes", X, y, numpy_gamma, 15)
    yield Job("yes/no columns and an outlier", np.vstack([np.full(10, 1e6), X[1:] > 0]), y, numpy_gamma, 3)
    yield Job("100 classes", *blobs(10_000, classes=100), numpy_gamma, 5)
    yield Job("wide", *blobs(3_000, columns=1_000), numpy_gamma)
    gappy = np.where(np.random.default_rng(1).random((5_000, 10)) < 0.1, np.nan, X[:5_000])
    gappy[:, 0] = X[:5_000, 0]  # So that any two rows share a column.
    yield Job("Gower, 10% gaps", gappy, y[:5_000], numpy_gower_gamma, measure="gower")
    yield Job("numeric outcome", X[:3_000], X[:3_000, 0] + X[:3_000, 1], kendall_by_anchor, 15, outcome="numeric")


def only_distances(space: Space, start: int, stop: int) -> None:
    for anchors in space.blocks(start, stop):
        space.separations(anchors)


def _all_distances(space: Space, seconds: float) -> None:
    list(map_ranges(only_distances, space, len(space), seconds))


def time_job(job: Job) -> bool:
    space = space_under(job.measure, as_cases(job.X))
    ours = floor = baseline = np.inf
    for _ in range(3):  # They take turns, so that a busy moment of the machine slows them alike.
        ours = min(ours, best_seconds(lambda: cc.complexity(job.X, job.y, job.measure, job.outcome)))
        floor = min(floor, best_seconds(partial(_all_distances, space, ours)))
        baseline = min(baseline, best_seconds(lambda: job.baseline(job.X, job.y), 1))
    cells = [job.name, f"{len(job.X):,} × {job.X.shape[1]:,}", f"{ours:.2f} s", f"{baseline:.2f} s"]
    cells += [f"{baseline / ours:.1f}×", f"{job.target}×" if job.target else "", f"{ours / floor:.1f}×"]
    print("|", " | ".join(cells), "|", flush=True)
    return baseline / ours >= (job.target or 0)


def release() -> bool:
    setup = "import coat_core as cc; from benchmarks.timing import blobs; X, y = blobs(10_000)"
    with release_and_checkout() as trees:
        before, now = seconds_in_turns(trees, setup, "cc.complexity(X, y, outcome='class')")
    return report("Exact Γ of 10,000 rows in three classes", now, before, 1 / LEAST_SPEED_UP)


def speed() -> bool:
    print("| Data | Size | Ours | Baseline | Speed-up | Target | Ours ÷ floor |\n|---|---|--:|--:|--:|--:|--:|")
    return all(list(map(time_job, jobs())))


def budget() -> bool:
    """The race alone, since fitting the measures is outside the budget. It may end early, once it has its answer."""
    X, y = blobs(100_000)
    outcomes = {"3 classes": y, "3,000 classes": np.arange(len(y)) % 3_000, "a rare class": X[:, 0] > 4.2}
    tables = {name: as_cases(X, labels, "class") for name, labels in outcomes.items()}
    tables |= {"a number": as_cases(X, X[:, 0] + X[:, 1]), "groups": as_cases(X, y, groups=np.arange(len(y)) // 5)}
    print(f"| Outcome of 100,000 rows | Time (budget: {TIME_BUDGET:g} s) | Sizes |\n|---|--:|---|")
    times = []
    for name, cases in tables.items():
        measures = {measure: fit_measure(measure, cases) for measure in DEFAULT_MEASURES}
        list(race(measures, cases, 10, np.inf, 0, None, [300]))  # It compiles the kernels.
        started = time.perf_counter()
        *_, last = race(measures, cases, 10, TIME_BUDGET, 0, None)
        times.append(time.perf_counter() - started)
        print(f"| {name} | {times[-1]:.2f} s | {', '.join(map(str, last.sizes))} |", flush=True)
    return max(times) <= MOST_OVERRUN * TIME_BUDGET


_ONE_SIZE = """
import sys, coat_core as cc
from benchmarks.timing import best_seconds, blobs
X, y = blobs(int(sys.argv[1]))
cc.complexity(X[:50], y[:50])
seconds = best_seconds(lambda: cc.complexity(X, y), 1)
print(seconds, next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def growth() -> bool:
    """Each size runs in a process of its own, whose peak memory (as Linux reports it) includes the libraries."""
    print("| Rows | Time | Per pair | Peak memory |\n|--:|--:|--:|--:|")
    for rows in (5_000, 10_000, 20_000, 50_000):
        seconds, kilobytes = map(float, subprocess.check_output([sys.executable, "-c", _ONE_SIZE, str(rows)]).split())
        print(
            f"| {rows:,} | {seconds:.2f} s | {seconds / rows**2 * 1e9:.1f} ns | {kilobytes / 1e3:.0f} MB |", flush=True
        )
    return kilobytes / 1e3 < MOST_MEGABYTES


if __name__ == "__main__":
    parts = {"release": release, "speed": speed, "budget": budget, "growth": growth}
    sys.exit(not all([parts[name]() for name in sys.argv[1:] or parts]))  # noqa: C419
