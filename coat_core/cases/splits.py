"""The one way to split cases into those that fit a model and those that test it. It honours their structure."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Integers
from coat_core.cases.cases import Cases
from coat_core.errors import InputError

Seed = int | np.random.Generator


class Split(NamedTuple):
    """Positions among the cases, in rising order."""

    train: Integers
    test: Integers


def folds(cases: Cases, count: int = 5, seed: Seed = 0) -> list[Split]:
    """Up to `count` splits. Each part gets its share of every outcome, a group stays whole, and no copy is trained on.

    Without time, every case is tested once. With time, the later half is tested a stretch at a time, each from all that
    came before it.
    """
    if not isinstance(count, int | np.integer) or count < 2:
        raise InputError(f"Cross-validation needs a whole number of folds, 2 or more, not {count!r}.")
    return _splits(cases, count, seed, np.linspace(0.5, 1, count + 1))


def covering_folds(cases: Cases, count: int = 5, seed: Seed = 0) -> list[Split]:
    """Splits that test every case once, also with time: each stretch of it is then held out as a group would be."""
    structure = cases.structure
    if structure.time is None:
        return folds(cases, count, seed)
    groups = stretches_of(structure.time, count) if structure.groups is None else structure.groups
    return folds(cases.changed(groups=pd.Series(groups), time=None), count, seed)


def stretches_of(time: Integers, count: int) -> Integers:
    """Cut the moments into up to `count` stretches that hold about as many cases each."""
    moments, places, sizes = np.unique(time, return_inverse=True, return_counts=True)
    if len(moments) <= count:
        return places
    middles = np.cumsum(sizes) - sizes / 2
    return (middles * count / len(time)).astype(np.int64)[places]


def holdout(cases: Cases, parts: int = 3, seed: Seed = 0) -> Split:
    """One split that tests one of `parts` equal parts of the cases; with time, the latest part."""
    return _splits(cases, parts, seed, np.array([1 - 1 / parts, 1]))[0]


def checked_seed(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    return seed


def _splits(cases: Cases, count: int, seed: Seed, edges: np.ndarray) -> list[Split]:
    structure = cases.structure
    random = seed if isinstance(seed, np.random.Generator) else np.random.default_rng(checked_seed(seed))
    part = _deal(cases, count, random)
    sides: list[tuple[Flags, Flags]]
    if structure.time is None:
        sides = [(part != each, part == each) for each in range(count)]
    else:
        # A stretch never starts at the first moment, which has no past.
        starts = np.maximum(np.quantile(structure.time, edges[:-1], method="higher"), structure.time.min() + 1)
        stretch = np.searchsorted(starts, structure.time, side="right") - 1
        sides = [(stretch < each, stretch == each) for each in range(len(starts))]
        if structure.groups is not None:
            sides = [_apart(train, test, part) for train, test in sides]
    if (copies := structure.copies) is not None:
        sides = [(train & ~np.isin(copies, copies[test]), test) for train, test in sides]
    splits = [Split(np.flatnonzero(train), np.flatnonzero(test)) for train, test in sides if train.any() and test.any()]
    if not splits:
        raise InputError(
            "No rows can be held out and tested from the others. Check the groups and the time, and remove copied rows."
        )
    return splits


def _apart(train: Flags, test: Flags, part: Integers) -> tuple[Flags, Flags]:
    """Test only some groups of a stretch, since the others' earlier rows are needed to train on."""
    if not test.any():
        return train, test
    tested = part == part[test][len(part[test]) // 2]
    return train & ~tested, test & tested


def _deal(cases: Cases, parts: int, random: np.random.Generator) -> Integers:
    """Each case's part. Cases, or whole groups, are dealt out like cards, in order of their outcome."""
    codes = np.zeros(len(cases)) if cases.y is None else cases.outcomes.codes
    units = np.arange(len(cases))
    if cases.structure.units is not None:
        # Units are numbered as they first appear, so that their names play no part.
        units = pd.factorize(cases.structure.units)[0]
        codes = np.bincount(units, codes) / np.bincount(units)
    order = np.lexsort((random.random(len(codes)), codes))
    return np.asarray((np.argsort(order) + random.integers(parts)) % parts)[units]
