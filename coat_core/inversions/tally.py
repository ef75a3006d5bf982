"""One pass over all anchors, and the counts and rates that it yields."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.outcome import Outcome
from coat_core.cases.structure import Structure
from coat_core.errors import InputError
from coat_core.inversions.class_kernel import comparable_classes
from coat_core.inversions.counts import AnchorCounts
from coat_core.inversions.jackknife import by_group, jackknife_terms, rate_interval, shifts_without
from coat_core.inversions.job import Job, count_range, new_job
from coat_core.measures import Space
from coat_core.parallel import Progress, map_ranges, part_of

CHANCE = 0.5
HORIZON = 10
_CLASS_PAIR_SECONDS, _GRADED_PAIR_SECONDS = 5e-9, 25e-9


class NothingToCompare(InputError):
    """No anchor sees two cases of which one is closer to it in outcome."""


@dataclass(frozen=True, eq=False)
class Tally:
    """Each case's counts as the anchor, and its wrong and comparable triples in any of the three roles.

    Two cases of one group share a triple that holds both, so that the sum over a group counts the triple once.
    """

    outcome: Outcome
    structure: Structure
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
        """Leave-one-out 5-NN accuracy, or R² for a numeric outcome, over the cases that may see another."""
        voted = ~np.isnan(self.anchors.vote)
        if self.outcome.has_classes:
            return float(self.anchors.vote[voted].mean())
        unit = np.abs(self.outcome.levels).max()  # Squares of huge numbers would overflow.
        values = self.outcome.values / unit
        return float(1 - np.mean((values - self.anchors.vote / unit)[voted] ** 2) / values.var())

    @cached_property
    def errors(self) -> Floats:
        """A jackknife term for each case, or for each group. Their Euclidean length is the rate's standard error.

        Subtract two measures' terms to compare them. All are NaN if one removal leaves nothing to compare.
        """
        held = by_group(self.wrong_with, self.structure), by_group(self.comparable_with, self.structure)
        return jackknife_terms(shifts_without(self.anchors.wrong.sum(), self.anchors.comparable.sum(), *held))

    @property
    def interval(self) -> tuple[float, float]:
        return rate_interval(self.rate, self.errors)


def tally_seconds(space: Space, outcome: Outcome, cases: int, structure: Structure | None = None) -> float:
    """Roughly how long one core takes for this many cases."""
    counting = _CLASS_PAIR_SECONDS if outcome.kind == "class" and not structure else _GRADED_PAIR_SECONDS
    return cases**2 * (space.pair_seconds + counting * (2 if structure and structure.units is not None else 1))


def tally(
    space: Space,
    outcome: Outcome,
    horizon: int = HORIZON,
    weights: Floats | None = None,
    progress: Progress | None = None,
    structure: Structure | None = None,
) -> Tally:
    """Count every triple, in linear memory, on all cores.

    `weights`, equal within an outcome level, say how many rows each case of a sample stands for. They apply to the
    rate, the class rates and the interval; Γ, the local rate and the k-NN score stay the sample's own.
    With a `structure`, an anchor ignores the other cases of its group, and sees only strictly earlier ones.
    """
    if not isinstance(horizon, int | np.integer) or horizon < 1:
        raise InputError(f"The horizon is a number of nearest cases: a whole number, 1 or more, not {horizon!r}.")
    job, structure = new_job(space, outcome, int(horizon), weights, structure), structure or Structure()
    twice = weights is not None and not job.by_class  # Only the kernel for classes gives both counts in one pass.
    counted = _run(job, outcome, structure, part_of(progress, 0, 0.5 if twice else 1))
    if not counted.anchors.comparable.any():
        raise NothingToCompare(_nothing_to_compare(structure))
    if not twice:
        return counted
    unweighted = replace(job, cases=job.cases._replace(weights=np.ones(len(outcome))))
    plain = _run(unweighted, outcome, structure, part_of(progress, 0.5, 0.5)).anchors
    return replace(counted, anchors=plain._replace(wrong=counted.anchors.wrong, comparable=counted.anchors.comparable))


def _nothing_to_compare(structure: Structure) -> str:
    if structure.groups is None and structure.time is None:
        return "No case has two others whose outcomes differ in their gap to it. Check the outcome."
    seen = "earlier rows" if structure.time is not None else "rows"
    seen += " of other groups" if structure.groups is not None else ""
    return (
        f"A row is compared only with {seen}, and no row has two of those of which one is closer to it in outcome. "
        "Check that each outcome occurs in several groups and at several times, or leave out the groups and time."
    )


def _run(job: Job, outcome: Outcome, structure: Structure, progress: Progress | None) -> Tally:
    size, cases = len(outcome), job.cases
    parts, roles, seconds = [], np.zeros((2, size)), tally_seconds(job.space, outcome, size, structure)
    for counts, range_roles in map_ranges(count_range, job, size, seconds, progress):
        parts.append(counts)
        roles += range_roles
    anchors = AnchorCounts(*map(np.concatenate, zip(*parts, strict=True)))
    if job.by_class:
        anchors.comparable[:], roles[1] = comparable_classes(cases, 0, size)
    back = np.argsort(job.order)
    held = (roles * cases.weights + [anchors.wrong, anchors.comparable])[:, back]
    return Tally(outcome, structure, AnchorCounts._make(part[back] for part in anchors), *held)


def _ratio(numerators: np.ndarray, denominators: np.ndarray) -> Floats:
    return np.divide(numerators, denominators, out=np.full(len(numerators), np.nan), where=denominators > 0)
