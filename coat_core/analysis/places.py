"""Kilometres between rows, and where the similar cases lie around a row."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.estimator import checked_rows
from coat_core.cases.meanings import Place
from coat_core.cases.noticed_meanings import settle_meanings
from coat_core.errors import InputError, counted, listed
from coat_core.measures.columns.place import PlaceColumn
from coat_core.measures.globe import points_around, surface_kilometres
from coat_core.results import Result

_MOST_OTHERS = 3_000  # The nearest rows that are kept as a backdrop. More would slow a chart, and show nothing new.


@dataclass(frozen=True, eq=False, repr=False)
class Surroundings(Result):
    """What `cases_around` found.

    Attributes
    ----------
    frame : data frame
        For each `case`, its `rank`, its `kilometres` from the row, and how far `east` and `north` that takes it.
        These three are missing if its place is unknown.
    others : data frame
        `kilometres`, `east` and `north` of the table's other rows, or of the nearest 3,000.
    """

    frame: pd.DataFrame
    others: pd.DataFrame

    @property
    def headline(self) -> str:
        known = self.frame["kilometres"].dropna()
        unknown = len(self.frame) - len(known)
        if not len(known):
            return "None of the similar cases has a known place."
        if len(known) == 1:
            found = f"One similar case lies {_spelled(known.iloc[0])} away."
        else:
            found = (
                f"{len(known):,} similar cases lie within {_spelled(known.max())}, "
                f"and the closest is {_spelled(known.min())} away."
            )
        return f"{found} The place of {counted(unknown, 'other')} is unknown." if unknown else found

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.headline, self.frame


def kilometres(rows: Any, others: Any, place: Place | None = None) -> pd.Series:
    """The distances along the Earth's surface from each row to the same row of `others`, or from one row to them all.

    Parameters
    ----------
    rows, others : data frame or dict
        They are matched by position.
    place : Place, optional
        By default, the one that is noticed in `others`.

    Returns
    -------
    series
        Indexed as `others`, and missing where a place is unknown.

    Examples
    --------
    >>> cc.kilometres({"lat": 48.86, "lon": 2.35}, {"lat": 51.51, "lon": -0.13}).round().tolist()
    [343.0]
    """
    rows = checked_rows(rows)
    others = checked_rows(others)
    if len(rows) not in (1, len(others)):
        raise InputError(f"Give one row, or one for each of the {len(others):,} others, and not {len(rows):,}.")
    place = place or _only_place(others)
    return pd.Series(surface_kilometres(_codes(rows, place), _codes(others, place)), others.index, name="kilometres")


def cases_around(row: Any, cases: Any, X: Any = None, *, place: Place | None = None) -> Surroundings:
    """Where the similar cases lie around a row, in kilometres. Its `plot()` is a plain chart, which loads no map.

    Parameters
    ----------
    row : data frame or dict
        One row.
    cases : data frame
        The similar cases, nearest first, such as the `cases` that `CaseFinder.retrieve` found.
    X : data frame, optional
        The whole table, whose other rows are drawn behind them.
    place : Place, optional
        By default, the one that is noticed.

    Returns
    -------
    Surroundings

    Examples
    --------
    >>> towns = pd.DataFrame({"lat": [55.46, 55.61], "lon": [-4.63, -4.50]})
    >>> cc.cases_around({"lat": 55.5, "lon": -4.6}, towns).headline
    '2 similar cases lie within 14 km, and the closest is 4.8 km away.'
    """
    row = checked_rows(row)
    cases = checked_rows(cases)
    table = cases if X is None else checked_rows(X)
    if len(row) != 1:
        raise InputError(f"The cases lie around one row, and there are {len(row):,}. Pass X.iloc[[position]].")
    place = place or _only_place(table)
    origin = _codes(row, place)[0]
    if np.isnan(origin):
        raise InputError(f"This row's place is unknown. Fill in {place.latitude!r} and {place.longitude!r}.")
    frame = _offsets(origin, cases, place).rename_axis("case").reset_index()
    frame.insert(1, "rank", np.arange(1, len(frame) + 1))
    others = _offsets(origin, table[~table.index.isin(cases.index)], place)
    return Surroundings(frame, others.dropna().nsmallest(_MOST_OTHERS, "kilometres"))


def _only_place(frame: pd.DataFrame) -> Place:
    places = {name: each for name, each in settle_meanings(frame, None).items() if isinstance(each, Place)}
    if len(places) != 1:
        found = f"several places, {listed(places)}" if places else "no latitude beside a longitude"
        raise InputError(f"These rows hold {found}. Name the columns: place=Place(latitude, longitude).")
    return next(iter(places.values()))


def _codes(frame: pd.DataFrame, place: Place) -> Floats:
    column = PlaceColumn("place", 0, meaning=place)
    if absent := [name for name in column.sources if name not in frame.columns]:
        raise InputError(f"These rows lack the column {listed(absent)}, which is part of the place.")
    return column.encode(column.joined([frame[name] for name in column.sources]))


def _offsets(origin: float, rows: pd.DataFrame, place: Place) -> pd.DataFrame:
    """The azimuthal equidistant projection: each row keeps its true distance and direction from the origin."""
    codes = _codes(rows, place)
    east, north, _ = points_around(origin, codes)
    bearings = np.arctan2(east, north)
    distances = surface_kilometres(np.array([origin]), codes)
    offsets = {"kilometres": distances, "east": distances * np.sin(bearings), "north": distances * np.cos(bearings)}
    return pd.DataFrame(offsets, rows.index.to_flat_index())


def _spelled(distance: float) -> str:
    if distance < 0.995:
        return f"{round(1000 * distance, -1):.0f} m"
    return f"{distance:.1f} km" if distance < 9.95 else f"{distance:,.0f} km"
