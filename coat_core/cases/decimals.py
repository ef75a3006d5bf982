"""Turn decimal numbers into whole ones, so that their differences are exact.

48.85661 − 48.85660 and 2.35222 − 2.35221 differ in binary floating point. In units of 0.00001 both are 1.
"""

import numpy as np

from coat_core.arrays import Flags, Floats

_MOST_PLACES = 9
_FIRST_LOOK = 200
_LARGEST_UNITS = 2.0**44  # Beyond this, any number is within rounding error of a whole one.


def decimal_factor(values: Floats) -> float:
    """The smallest power of ten that makes all these finite values whole, or 1 if there is none."""
    if not len(values) or np.abs(values).max() >= _LARGEST_UNITS:
        return 1.0
    factors = 10.0 ** np.arange(_MOST_PLACES + 1)
    plausible = _nearly_whole(np.outer(factors, values[:_FIRST_LOOK])).all(axis=1)
    return next((float(factor) for factor in factors[plausible] if _nearly_whole(values * factor).all()), 1.0)


def in_units(values: Floats, factor: float | Floats) -> Floats:
    """Multiply by `factor`, and remove the rounding error where the result is meant to be whole."""
    scaled = values * factor
    return np.where(_nearly_whole(scaled), np.rint(scaled), scaled)


def _nearly_whole(scaled: Floats) -> Flags:
    size = np.abs(scaled)
    return (np.abs(scaled - np.rint(scaled)) <= size * 2.0**-51) & (size < _LARGEST_UNITS)
