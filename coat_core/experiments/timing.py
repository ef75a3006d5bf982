"""The CoAT paper's §5.1 and Figure 1: the time of one prediction, on growing samples of Balance Scale."""

import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Integers
from coat_core.cases.cases import as_cases
from coat_core.errors import InputError
from coat_core.hcbr import HCBRClassifier
from coat_core.inversions import literal
from coat_core.measures import fit_measure
from coat_core.model.estimators import CoATClassifier
from coat_core.tables.datasets import load_dataset
from coat_core.transfer.candidates import default_candidates
from coat_core.transfer.delta import DeltaGamma

QUERIES = 10
LARGEST_CASE_BASE = 4_000  # The paper's algorithms need an n×n matrix.
ALGORITHM_1, ALGORITHM_3, OURS = "Algorithm 1", "Algorithm 3", "Binary search (ours)"
EARLY_DISCARD, NEAREST_FIRST = "Algorithm 3, early discard", "Early discard, nearest first (ours)"
COAT_FIT, COAT_QUERY, HCBR_FIT, HCBR_QUERY = "CoAT fitting", "CoAT query", "HCBR fitting", "HCBR query"
ALGORITHMS = {ALGORITHM_1: 3, ALGORITHM_3: 2, EARLY_DISCARD: 2, NEAREST_FIRST: 2, OURS: 1}
ESTIMATORS = {COAT_FIT: 2, COAT_QUERY: 1, HCBR_FIT: 1, HCBR_QUERY: 1}
DEGREES = ALGORITHMS | ESTIMATORS
"""The power of n that each variant's cost should grow by, logarithms aside."""

WITH_LOGARITHM = (OURS, COAT_FIT, COAT_QUERY)

_WARM_UP_SIZE = 12
_WORTH_REPEATING = 0.02
# Processor time ignores other programs, but Windows counts it in steps of 16 ms.
_ONE_CORE_CLOCK = time.perf_counter if sys.platform == "win32" else time.thread_time
_ALL_CORES_CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time


class TimingPoint(NamedTuple):
    """The mean `seconds` of one run on `size` cases, over this many `runs`."""

    variant: str
    size: int
    seconds: float
    runs: int


def sizes_up_to(largest: int, steps: int = 10) -> list[int]:
    """Sizes that are spread well on a linear axis and on a logarithmic one."""
    return sorted({int(round(size, -1)) for size in np.linspace(20**0.25, largest**0.25, steps) ** 4})


def time_predictions(
    sizes: Sequence[int] = tuple(sizes_up_to(600)),
    *,
    variants: Collection[str] = tuple(DEGREES),
    budget: float = 2.0,
    compiled: bool = True,
    seed: int = 0,
) -> Iterator[TimingPoint]:
    """Yield each point as it is measured. A variant stops before it would pass `budget` seconds in all.

    The `ALGORITHMS` start from the training distances, and the time includes the new case's own. The `ESTIMATORS`
    start from a data frame. With `compiled=False` the paper's algorithms run as plain Python. Compiling is never timed.
    """
    if not len(sizes) or min(sizes) < _WARM_UP_SIZE or max(sizes) > LARGEST_CASE_BASE:
        raise InputError(f"The sizes must be from {_WARM_UP_SIZE} to {LARGEST_CASE_BASE:,} cases.")
    for run in _runs(_WARM_UP_SIZE, variants, compiled, seed).values():
        run(0)
    spent, last = dict.fromkeys(DEGREES, 0.0), dict[str, TimingPoint]()
    for size in sorted(sizes):
        for variant, run in _runs(size, variants, compiled, seed).items():
            before = last.get(variant)
            if before and spent[variant] + before.seconds * (size / before.size) ** DEGREES[variant] > budget:
                continue
            started = time.perf_counter()
            clock = _ONE_CORE_CLOCK if variant in ALGORITHMS else _ALL_CORES_CLOCK
            times = _time(run, clock, min(budget / len(sizes) / 2, budget - spent[variant]))
            spent[variant] += time.perf_counter() - started
            last[variant] = TimingPoint(variant, size, float(np.mean(times)), len(times))
            yield last[variant]


def _time(run: Callable[[int], Any], clock: Callable[[], float], allowance: float) -> list[float]:
    """One time for each query that the allowance leaves room for. A short run counts its best of three."""
    deadline, times = time.perf_counter() + allowance, list[float]()
    while len(times) < QUERIES and (not times or time.perf_counter() + times[-1] < deadline):
        tries = list[float]()
        while len(tries) < 3 and sum(tries) < _WORTH_REPEATING:
            started = clock()
            run(len(times))
            tries.append(clock() - started)
        times.append(min(tries))
    return times


def _runs(size: int, variants: Collection[str], compiled: bool, seed: int) -> dict[str, Callable[[int], Any]]:
    """The queries are the same at every size. Past the table's 615 other rows, rows repeat."""
    table = load_dataset("balance_scale").frame.sample(frac=1, random_state=seed)
    features, rows = table.iloc[:, :-1].astype(float), np.resize(np.arange(QUERIES, len(table)), size)
    X, y, queries = features.iloc[rows], table.iloc[rows, -1], [features.iloc[[query]] for query in range(QUERIES)]
    runs = algorithm_runs(X, y, queries, compiled) | _estimator_runs(X, y, queries)
    return {variant: run for variant, run in runs.items() if variant in variants}


def algorithm_runs(
    X: pd.DataFrame, y: pd.Series, queries: Sequence[pd.DataFrame], compiled: bool = True
) -> dict[str, Callable[[int], int]]:
    """For each of the `ALGORITHMS`, a function from a query's number to its predicted outcome's code."""
    training = as_cases(X, y)
    outcome = training.outcomes
    measure, candidates = fit_measure("euclidean", training), default_candidates(outcome)
    space, placed = measure.space_of(training), [measure.space(query) for query in queries]
    S, R = literal.situation_similarities(space), -candidates.gap_keys(np.arange(len(outcome.levels)))
    paper = vars(literal) if compiled else literal.as_plain_python()
    ours = DeltaGamma(space, candidates)
    ours.prepare()

    def run(algorithm: str, options: tuple[bool, ...], ordered: bool, query: int) -> int:
        literal.set_new_case(S, space, placed[query])
        order: Integers = literal.nearest_first(S, R, outcome.codes, candidates.codes) if ordered else candidates.codes
        return int(paper[algorithm](S, R, outcome.codes, order, *options))

    return {
        ALGORITHM_1: partial(run, "algorithm_1", (), False),
        ALGORITHM_3: partial(run, "algorithm_3", (False,), False),
        EARLY_DISCARD: partial(run, "algorithm_3", (True,), False),
        NEAREST_FIRST: partial(run, "algorithm_3", (True,), True),
        OURS: lambda query: int(candidates.codes[ours.by_role(placed[query]).sum(axis=0).argmin()]),
    }


def _estimator_runs(X: pd.DataFrame, y: pd.Series, queries: list[pd.DataFrame]) -> dict[str, Callable[[int], Any]]:
    coat = CoATClassifier("euclidean", rule="paper").fit(X, y)
    hcbr = HCBRClassifier(bins=None).fit(X, y)
    coat.predict(queries[0])  # Queries are still timed after the fitting has passed its budget.
    return {
        # CoAT sorts its distances at the first query, so that query counts as fitting.
        COAT_FIT: lambda query: coat.fit(X, y).predict(queries[query]),
        COAT_QUERY: lambda query: coat.predict(queries[query]),
        HCBR_FIT: lambda _: hcbr.fit(X, y),
        HCBR_QUERY: lambda query: hcbr.predict(queries[query]),
    }
