"""The error of a rate (ours): how it moves when one case, or one whole group, is left out."""

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.structure import Structure

Z_95 = 1.959964


def by_group(counts: Floats, structure: Structure) -> Floats:
    """Add up the cases' counts by group, in rising order of the groups' codes. Without groups, change nothing."""
    if structure.groups is None:
        return counts
    return np.bincount(np.unique(structure.groups, return_inverse=True)[1], counts)


def shifts_without(wrong: float, comparable: float, wrong_with: Floats, comparable_with: Floats) -> Floats:
    """How the rate moves when some of its triples are removed. It is NaN where none would remain."""
    remaining, moved = comparable - comparable_with, wrong / comparable * comparable_with - wrong_with
    return np.divide(moved, remaining, out=np.full(len(moved), np.nan), where=remaining > 1e-12 * comparable)


def jackknife_terms(shifts: Floats) -> Floats:
    """Scale the shifts so that their Euclidean length is the standard error."""
    return (shifts - shifts.mean()) * np.sqrt(1 - 1 / len(shifts))


def rate_interval(rate: float, errors: Floats) -> tuple[float, float]:
    """The 95% interval from jackknife terms; all of 0 to 1 when they are unknown."""
    margin = Z_95 * float(np.linalg.norm(errors))
    return (0.0, 1.0) if np.isnan(margin) else (max(rate - margin, 0.0), min(rate + margin, 1.0))
