"""Numbers, dates and durations as floats, and in whole units so that their differences are exact.

48.85661 − 48.85660 and 2.35222 − 2.35221 differ in binary floating point. In units of 0.00001 both are 1.
"""

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats
from coat_core.errors import InputError

# Decimal places come first. The others count days in hours, minutes, seconds and milliseconds.
_FACTORS = np.array([*10.0 ** np.arange(10), 24, 1_440, 86_400, 86_400_000])
_FIRST_LOOK = 200
_LARGEST_UNITS = 2.0**44  # Beyond this, any number is within rounding error of a whole one.


def is_temporal(cells: pd.Series) -> bool:
    """Whether the column's type is one of dates, periods or durations."""
    return cells.dtype.kind in "mM" or isinstance(cells.dtype, pd.PeriodDtype)


def as_days(cells: pd.Series) -> pd.Series:
    """Durations in days, and anything else as a date, in days since 1970. A period counts from its start."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    if cells.dtype.kind == "m":
        return pd.Series(cells.to_numpy() / np.timedelta64(1, "D"), cells.index, name=cells.name)
    return (pd.to_datetime(cells, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)


def as_dates(days: np.ndarray, known: pd.Series) -> np.ndarray:
    """Turn days since 1970 back into dates, with a time of day only if the `known` dates have one."""
    moments = pd.to_datetime(np.round(days * 86_400), unit="s")
    return np.asarray(moments.round("D") if known.equals(known.dt.normalize()) else moments)


def as_numbers(cells: pd.Series) -> Floats:
    """Floats, with NaN for a gap. Dates and durations are in days. Words raise a TypeError or a ValueError."""
    numbers = (as_days(cells) if is_temporal(cells) else cells).to_numpy(dtype=float, na_value=np.nan)
    if cells.dtype.kind in "iu" and cells.count() > 1:
        low, high = int(cells.min()), int(cells.max())
        # A float keeps 16 digits. That is harmless unless the values differ mainly in the digits that it drops.
        if low < high and max(-low, high) > max(2**53, (high - low) * 2**32):
            raise InputError(
                f"{str(cells.name)!r} holds whole numbers such as {high:,}, which differ only past their 16th digit. "
                "Subtract the smallest from them all, or treat them as categories."
            )
    return numbers


def whole_factor(values: Floats) -> float:
    """The first usual factor that makes all these finite values whole, or 1 if there is none."""
    if not len(values) or np.abs(values).max() >= _LARGEST_UNITS:
        return 1.0
    plausible = _nearly_whole(np.outer(_FACTORS, values[:_FIRST_LOOK])).all(axis=1)
    return next((float(factor) for factor in _FACTORS[plausible] if _nearly_whole(values * factor).all()), 1.0)


def in_units(values: Floats, factor: float | Floats) -> Floats:
    """Multiply by `factor`, and remove the rounding error where the result is meant to be whole."""
    scaled = values * factor
    return np.where(_nearly_whole(scaled), np.rint(scaled), scaled)


def _nearly_whole(scaled: Floats) -> Flags:
    size = np.abs(scaled)
    return (np.abs(scaled - np.rint(scaled)) <= size * 2.0**-51) & (size < _LARGEST_UNITS)
