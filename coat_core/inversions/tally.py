"""One pass over all anchors, and the counts and rates that it yields."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError
from coat_core.inversions.counts import AnchorCounts, SortedCases
from coat_core.inversions.job import Job, count_range, new_job
from coat_core.measures import Space
from coat_core.parallel import Progress, map_ranges

CHANCE = 0.5
HORIZON = 10
Z_95 = 1.959964
_CLASS_PAIR_SECONDS, _GRADED_PAIR_SECONDS = 12e-9, 42e-9


@dataclass(frozen=True, eq=False)
class Tally:
    """Each case's counts as the anchor, and its wrong and comparable triples in any of the three roles."""

    outcome: Outcome
    anchors: AnchorCounts
    wrong_with: Floats
    comparable_with: Floats

    @property
    def gamma(self) -> int:
        return sum(self.anchors.gamma.tolist())  # Python's integers cannot overflow.

    @property
    def bound(self) -> int:
        return sum(self.anchors.bound.tolist())

    @cached_property
    def rate(self) -> float:
        return float(self.anchors.wrong.sum() / self.anchors.comparable.sum())

    @property
    def local_rate(self) -> float:
        return float(self.anchors.local_wrong.sum() / self.anchors.local_comparable.sum())

    @property
    def case_rates(self) -> Floats:
        """Each case's rate as the anchor; NaN for one that has no comparable pair, such as a class of one."""
        return _ratio(self.anchors.wrong, self.anchors.comparable)

    @property
    def class_rates(self) -> dict[Any, float]:
        """The rate of each class's anchors, for the classes that have one. Empty for a numeric outcome."""
        if not self.outcome.has_classes:
            return {}
        codes, levels = self.outcome.codes, self.outcome.levels.tolist()
        rates = _ratio(np.bincount(codes, self.anchors.wrong), np.bincount(codes, self.anchors.comparable))
        return {levels[code]: float(rate) for code, rate in enumerate(rates) if not np.isnan(rate)}

    @property
    def balanced_rate(self) -> float:
        """The mean of the class rates; for a numeric outcome, the rate."""
        rates = self.class_rates
        return float(np.mean(list(rates.values()))) if rates else self.rate

    @property
    def knn_score(self) -> float:
        """Leave-one-out 5-NN accuracy, or R² for a numeric outcome."""
        if self.outcome.has_classes:
            return float(self.anchors.vote.mean())
        unit = np.abs(self.outcome.levels).max()  # Squares of huge numbers would overflow.
        values = self.outcome.values / unit
        return float(1 - np.mean((values - self.anchors.vote / unit) ** 2) / values.var())

    @cached_property
    def errors(self) -> Floats:
        """Each case's delete-one jackknife term: their length is the rate's standard error.

        Subtract two measures' terms to compare them. All are NaN if removing one case leaves nothing to compare.
        """
        comparable = self.anchors.comparable.sum()
        remaining = comparable - self.comparable_with
        if remaining.min() <= 1e-12 * comparable:
            return np.full(len(remaining), np.nan)
        shifts = (self.rate * self.comparable_with - self.wrong_with) / remaining
        return (shifts - shifts.mean()) * np.sqrt(1 - 1 / len(shifts))

    @property
    def interval(self) -> tuple[float, float]:
        return rate_interval(self.rate, self.errors)


def rate_interval(rate: float, errors: Floats) -> tuple[float, float]:
    """The 95% interval from jackknife terms; all of 0 to 1 when they are unknown."""
    margin = Z_95 * float(np.linalg.norm(errors))
    return (0.0, 1.0) if np.isnan(margin) else (max(rate - margin, 0.0), min(rate + margin, 1.0))


def tally_seconds(space: Space, outcome: Outcome, cases: int) -> float:
    """Roughly how long one core takes for this many cases."""
    return cases**2 * (space.pair_seconds + (_CLASS_PAIR_SECONDS if outcome.kind == "class" else _GRADED_PAIR_SECONDS))


def tally(
    space: Space,
    outcome: Outcome,
    horizon: int = HORIZON,
    weights: Floats | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Count every triple, in linear memory, on all cores.

    `weights`, equal within an outcome level, say how many rows each case of a sample stands for. They apply to the
    rate, the class rates and the interval; Γ, the local rate and the k-NN score stay the sample's own.
    """
    if not isinstance(horizon, int | np.integer) or horizon < 1:
        raise InputError(f"The horizon is a number of nearest cases: a whole number, 1 or more, not {horizon!r}.")
    plain = _run(new_job(space, outcome, int(horizon)), outcome, progress)
    if not plain.anchors.comparable.any():
        raise InputError("No case has two others whose outcomes differ in their gap to it. Check the outcome.")
    if weights is None:
        return plain
    weighted = _run(new_job(space, outcome, int(horizon), weights), outcome, None)
    anchors = plain.anchors._replace(wrong=weighted.anchors.wrong, comparable=weighted.anchors.comparable)
    return replace(weighted, anchors=anchors)


def _run(job: Job, outcome: Outcome, progress: Progress | None) -> Tally:
    size, cases = len(outcome), job.cases
    parts, roles = [], np.zeros((2, size))
    for counts, range_roles in map_ranges(count_range, job, size, tally_seconds(job.space, outcome, size), progress):
        parts.append(counts)
        roles[: len(range_roles)] += range_roles
    anchors = AnchorCounts(*map(np.concatenate, zip(*parts, strict=True)))
    if job.grades is None:
        anchors.comparable[:], roles[1] = comparable_classes(cases)
    wrong_with, comparable_with = roles * cases.weights + [anchors.wrong, anchors.comparable]
    back = np.argsort(job.order)
    return Tally(outcome, AnchorCounts._make(part[back] for part in anchors), wrong_with[back], comparable_with[back])


def comparable_classes(cases: SortedCases) -> tuple[Floats, Floats]:
    """Comparable triples follow from the class sizes: by anchor, and for a unit of weight in the two other roles."""
    mass = np.bincount(cases.codes, cases.weights)[cases.codes]
    classmates, strangers = mass - cases.weights, cases.weights.sum() - mass
    pairs = np.bincount(cases.codes, cases.weights * classmates)
    return cases.weights * classmates * strangers, classmates * strangers + pairs.sum() - pairs[cases.codes]


def _ratio(numerators: np.ndarray, denominators: np.ndarray) -> Floats:
    return np.divide(numerators, denominators, out=np.full(len(numerators), np.nan), where=denominators > 0)
