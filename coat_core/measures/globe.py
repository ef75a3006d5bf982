"""Places on a sphere the size of the Earth. A place is coded as one whole number, so that it is one column."""

import numpy as np

from coat_core.arrays import Floats

RADIUS = 6_371.0088  # The Earth's mean radius, in kilometres.
_STEPS = 200_000  # A degree, so that a step is about half a metre and every code is below 2⁵³, where floats are exact.
_ROUND = 360 * _STEPS
LARGEST_CODE = float(180 * _STEPS * _ROUND)


def place_codes(latitudes: Floats, longitudes: Floats) -> Floats:
    """One code for each place, from its degrees, or NaN if either is NaN. Equal places get equal codes."""
    north = np.rint((latitudes + 90) * _STEPS)
    east = np.rint(longitudes * _STEPS) % _ROUND
    at_a_pole = np.abs(latitudes) == 90
    return north * _ROUND + east * ~at_a_pole


def degrees_of(codes: Floats) -> tuple[Floats, Floats]:
    """The latitudes, and the longitudes from −180 to 180."""
    north, east = np.divmod(codes, _ROUND)
    return north / _STEPS - 90, (east / _STEPS + 180) % 360 - 180


def globe_points(codes: Floats) -> Floats:
    """3 × places: kilometres from the Earth's centre."""
    latitudes, longitudes = map(np.radians, degrees_of(codes))
    ring = np.cos(latitudes)
    return RADIUS * np.array([ring * np.cos(longitudes), ring * np.sin(longitudes), np.sin(latitudes)])


def points_around(origin: float, codes: Floats) -> Floats:
    """3 × places: kilometres east, north and up from the origin. These are `globe_points`, moved and turned."""
    latitude, longitude = np.radians(degrees_of(np.array(origin)))
    centre = globe_points(np.array([origin]))
    east = [-np.sin(longitude), np.cos(longitude), 0.0]
    north = [-np.sin(latitude) * np.cos(longitude), -np.sin(latitude) * np.sin(longitude), np.cos(latitude)]
    axes = np.array([east, north, centre[:, 0] / RADIUS])
    # Not a matrix product, whose last bit may depend on a row's position in the batch.
    return np.asarray((axes[:, :, None] * (globe_points(codes) - centre)).sum(axis=1))


def surface_kilometres(first: Floats, second: Floats) -> Floats:
    """The great-circle distances between two equally long arrays of places, or between one place and many."""
    straight = np.linalg.norm(globe_points(first) - globe_points(second), axis=0)
    return np.asarray(2 * RADIUS * np.arcsin(np.minimum(straight / (2 * RADIUS), 1)))
