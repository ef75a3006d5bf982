"""A latitude and a longitude as one column. Two places differ by the straight line between them, in kilometres."""

from typing import ClassVar

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.meanings import DEGREES, as_degrees
from coat_core.measures.columns.base import unlisted_notes
from coat_core.measures.columns.contrasts import Contrast
from coat_core.measures.columns.round import RoundColumn
from coat_core.measures.globe import LARGEST_CODE, RADIUS, degrees_of, place_codes, points_around, surface_kilometres
from coat_core.measures.kernels import GLOBE

_ROUND_KILOMETRES = np.outer(10.0 ** np.arange(-2, 4), [1, 2, 5]).ravel()
_DISTANCES_SHOWN = 5
_PAIRS_TRIED = 5_000
_PAIRS_A_DISTANCE = 6  # A learned measure may count a kilometre more in one area or direction than in another.


class PlaceColumn(RoundColumn):
    """Its `meaning` is a `Place`. A cell is the complex number latitude + i · longitude, and is encoded as a code."""

    kind = "place"
    content = "places"
    comparisons: ClassVar = {"linear": "span"}
    unit_name = "km"

    def joined(self, sources: list[pd.Series]) -> pd.Series:
        latitudes, longitudes = map(as_degrees, sources)
        return pd.Series(latitudes + 1j * longitudes, sources[0].index, name=self.name)

    def encode(self, cells: pd.Series) -> Floats:
        degrees = cells.to_numpy(complex)
        (south, north), (west, east) = DEGREES.values()
        on_earth = (south <= degrees.real) & (degrees.real <= north) & (west <= degrees.imag) & (degrees.imag <= east)
        return place_codes(np.where(on_earth, degrees.real, np.nan), np.where(on_earth, degrees.imag, np.nan))

    def points(self, filled: Floats) -> Floats:
        """Measured from a typical place, so that the first two coordinates are those of a local map."""
        return points_around(self.fill, filled)

    def extent(self, present: Floats) -> float:
        diagonal = float(np.linalg.norm(np.ptp(self.points(present), axis=1)))
        return min(diagonal, 2 * RADIUS)

    @property
    def largest_code(self) -> float:
        return LARGEST_CODE

    def difference(self, power: float) -> tuple[int, float]:
        return GLOBE, np.inf

    @property
    def coordinate_names(self) -> list[str]:
        return [f"{self.name} ({direction})" for direction in ("east", "north", "up")]

    def contrasts(self, encoded: Floats) -> list[Contrast]:
        """For each of a few round distances, the pairs of places that are nearest to being that far apart."""
        known = np.flatnonzero(~np.isnan(encoded))
        if not len(known):
            return []
        first, second = np.random.default_rng(0).choice(known, (2, _PAIRS_TRIED))
        apart = surface_kilometres(encoded[first], encoded[second])
        typical = np.median(apart)
        contrasts = []
        for wanted in _ROUND_KILOMETRES[2 * typical >= _ROUND_KILOMETRES][-_DISTANCES_SHOWN:]:
            for pair in np.argsort(np.abs(apart - wanted))[:_PAIRS_A_DISTANCE]:
                if wanted / 2 < apart[pair] < wanted * 2:
                    label = f"{wanted:,g} km"
                    contrasts.append(Contrast(label, first[pair], second[pair], wanted / apart[pair], is_step=False))
        return contrasts

    def spelled(self, encoded: float) -> str:
        latitude, longitude = degrees_of(np.array(encoded))
        return f"{latitude:.5f}, {longitude:.5f}"

    def remarks_on(self, cells: pd.Series) -> list[str]:
        return unlisted_notes(self, cells, "which is not on the globe", lambda cell: f"{cell.real:g}, {cell.imag:g}")
