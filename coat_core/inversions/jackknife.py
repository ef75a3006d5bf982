"""The error of a rate (ours): how it moves when one case, or one whole group, is left out."""

import numpy as np
from scipy.special import expit, logit, stdtrit

from coat_core.arrays import Floats
from coat_core.cases.structure import Structure

Z_95 = 1.959964
_ROUNDING_ERROR = 1e-12


def by_group(counts: Floats, structure: Structure) -> Floats:
    """Add up the cases' counts by group or set of copies, in rising order of their codes, if there are any."""
    if structure.units is None:
        return counts
    return np.bincount(np.unique(structure.units, return_inverse=True)[1], counts).astype(float)


def shifts_without(wrong: float, comparable: float, wrong_with: Floats, comparable_with: Floats) -> Floats:
    """How the rate moves when some of its triples are removed. It is NaN where none would remain."""
    remaining, moved = comparable - comparable_with, wrong / comparable * comparable_with - wrong_with
    return np.divide(moved, remaining, out=np.full(len(moved), np.nan), where=remaining > 1e-12 * comparable)


def jackknife_terms(shifts: Floats) -> Floats:
    """Scale the shifts so that their Euclidean length is the standard error."""
    return (shifts - shifts.mean()) * np.sqrt(1 - 1 / len(shifts))


def rate_interval(rate: float, errors: Floats) -> tuple[float, float]:
    """The 95% interval from jackknife terms, or all of 0 to 1 when they are unknown.

    A low rate that comes out too low also shows too small an error, so the interval is drawn on the logit scale, where
    it reaches farther toward one half. When a few cases or groups make up most of the error, the error itself is
    unsure. Student's t allows for that, with Satterthwaite's degrees of freedom.
    """
    if np.isnan(error := float(np.linalg.norm(errors))):
        return 0.0, 1.0
    if not 0 < rate < 1:  # The rule of three: up to 3 in n cases could be of a kind that the sample never met.
        unmet = min(3 / len(errors), 1.0)
        return (0.0, unmet) if rate <= 0 else (1 - unmet, 1.0)
    if error < _ROUNDING_ERROR:
        return rate, rate
    freedom = min(len(errors) - 1, 3 / float(np.sum((errors / error) ** 4)))
    margin = stdtrit(freedom, 0.975) * error / (rate * (1 - rate))
    return float(expit(logit(rate) - margin)), float(expit(logit(rate) + margin))
