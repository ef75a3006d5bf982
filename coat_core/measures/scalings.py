"""Put numeric columns on a common scale. Each scaling is fitted on the values that are present."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Floats
from coat_core.fields import LARGEST_NUMBER, Field, Record

MOST_KNOTS = 50_000
_QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True, eq=False)
class Scale:
    """scaled = (warp(x) − centre) / spread. The warp is a line through the `knots`, or none."""

    centre: float = 0.0
    spread: float = 1.0
    knots: tuple[Floats, Floats] | None = None

    def warp(self, values: Floats) -> Floats:
        return values if self.knots is None else np.interp(values, *self.knots)

    def __call__(self, values: Floats) -> Floats:
        return (self.warp(values) - self.centre) / self.spread

    def thinned(self, most: int) -> "Scale":
        """The same scale with at most so many knots, which are evenly spread over the warped values."""
        if self.knots is None or len(self.knots[0]) <= most:
            return self
        places, warped = self.knots
        kept = np.zeros(len(warped), bool)
        kept[np.searchsorted(warped, np.linspace(warped[0], warped[-1], most))] = True
        return Scale(self.centre, self.spread, (places[kept], warped[kept]))

    def record(self) -> Record:
        record: Record = {"centre": self.centre, "spread": self.spread}
        return record if self.knots is None else record | {"knots": [part.tolist() for part in self.knots]}

    @classmethod
    def read(cls, record: Field) -> "Scale":
        knots = None
        if given := record.get("knots"):
            places, warped = given.each(2)
            if (np.diff(inputs := places.numbers(None, -LARGEST_NUMBER, LARGEST_NUMBER)) <= 0).any():
                places.refuse("a list of rising numbers")
            knots = inputs, warped.numbers(len(inputs))
        return cls(record["centre"].number(), record["spread"].positive(), knots)


def warp_columns(values: Floats, scales: Sequence[Scale]) -> Floats:
    """Warp each row of `values` by its scale, in place."""
    for place, scale in enumerate(scales):
        if scale.knots:
            values[place] = scale.warp(values[place])
    return values


def scaled_columns(values: Floats, scales: Sequence[Scale]) -> Floats:
    """Scale the rows of `values` all at once, since a table can have thousands of columns. It uses up the array."""
    warped = warp_columns(np.ascontiguousarray(values), scales)
    warped -= np.array([scale.centre for scale in scales])[:, None]
    warped /= np.array([scale.spread for scale in scales])[:, None]
    return warped


def unscaled(values: Floats) -> Scale:
    """x"""
    return Scale()


def zscore(values: Floats) -> Scale:
    """(x − mean) / standard deviation"""
    # Sorted, so that the order of the rows cannot change the last bit; in units of a power of two, so no overflow.
    ordered = np.sort(values)
    if ordered[0] == ordered[-1]:
        return Scale(float(values[0]))
    unit = 2.0 ** (math.frexp(max(-ordered[0], ordered[-1]))[1] - 1)
    ordered = ordered / unit
    mean = ordered.sum() / len(ordered)  # On a short column, NumPy's `mean` and `std` take four times as long.
    return Scale(float(mean * unit), math.sqrt(np.square(ordered - mean).sum() / len(ordered)) * unit)


def minmax(values: Floats) -> Scale:
    """(x − minimum) / range"""
    return Scale(float(values.min()), float(np.ptp(values)) or 1.0)


def robust(values: Floats) -> Scale:
    """(x − median) / interquartile range; the standard deviation where the middle half is all one value"""
    # On a short column, `np.quantile` takes ten times as long.
    ranks = np.arange(len(values))
    low, median, high = np.interp(_QUARTILES * ranks[-1], ranks, np.sort(values))
    return Scale(float(median), float(high - low) or zscore(values).spread)


def rank(values: Floats) -> Scale:
    """x's rank among the training values, from 0 to 1; ties share their mean rank, and new values are interpolated"""
    distinct, counts = np.unique(values, return_counts=True)
    ranks = np.cumsum(counts) - (counts + 1) / 2
    return Scale(0.0, max(len(values) - 1.0, 1.0), (distinct, ranks)).thinned(MOST_KNOTS)


@dataclass(frozen=True)
class Scaling:
    about: str
    fit: Callable[[Floats], Scale]


SCALINGS = {
    "none": Scaling("the columns as they are", unscaled),
    "zscore": Scaling("columns scaled to a standard deviation of 1", zscore),
    "minmax": Scaling("columns scaled from 0 to 1", minmax),
    "robust": Scaling("columns scaled by the width of their middle half", robust),
    "rank": Scaling("each value's rank in its column", rank),
}
