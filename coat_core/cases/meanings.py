"""What a user knows about a column: that it is an order, a cycle or a place. This is ours, not the papers'."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.labels import label_of, positions_among
from coat_core.cases.quantities import as_numbers, is_temporal
from coat_core.errors import InputError, listed

CALENDAR_PERIODS = {"day": 24.0, "week": 7.0, "year": 365.0}
"""The length of each cycle of a date: a day in hours, and a week and a year in days."""
_SHORTEST_PERIOD = 1e-9
_LONGEST_PERIOD = 1e12  # Within these limits, no square of a distance vanishes or overflows.
_MOST_LABELS_SHOWN = 7


class Meaning(ABC):
    kind: ClassVar[str]
    """The name of its kind of column, and of its record."""

    def sources(self, name: Any) -> tuple[Any, ...]:
        """The table's columns that it reads, when it goes by this name."""
        return (name,)

    def replaces(self, name: Any) -> tuple[Any, ...]:
        """The table's columns that no longer count by themselves."""
        return self.sources(name)

    @abstractmethod
    def check(self, name: Any, frame: pd.DataFrame) -> None:
        """Refuse a table whose cells cannot have this meaning."""

    @abstractmethod
    def describe(self, name: Any) -> str:
        """A sentence that says how the column is read."""

    def record(self) -> dict[str, Any]:
        """Plain data for JSON, which `read_meaning` turns back."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
        plain = {key: list(value) if isinstance(value, tuple) else value for key, value in values.items()}
        return {"kind": self.kind} | plain


@dataclass(frozen=True, init=False)
class Order(Meaning):
    """Categories that have an order, with equal steps between them.

    Parameters
    ----------
    labels : list
        Every category, from lowest to highest.

    Examples
    --------
    >>> cc.Order(["low", "medium", "high"])
    Order(['low', 'medium', 'high'])
    """

    labels: tuple[str, ...]

    kind = "order"

    def __init__(self, labels: Iterable[Any]) -> None:
        object.__setattr__(self, "labels", checked_labels(labels, "An order"))

    def __repr__(self) -> str:
        return f"Order({list(self.labels)!r})"

    def positions(self, cells: pd.Series) -> Floats:
        """Each cell's step from 0, or NaN for a gap or a label that the order lacks."""
        return positions_among(self.labels, cells)

    def differences(self, cells: pd.Series) -> Floats:
        """Cells × cells: the steps between them, where 1 is from the lowest to the highest."""
        positions = self.positions(cells)
        return np.asarray(np.abs(positions[:, None] - positions) / max(len(self.labels) - 1, 1))

    def check(self, name: Any, frame: pd.DataFrame) -> None:
        _check_listed(self.labels, frame[name], f"The order for {name!r}")

    def describe(self, name: Any) -> str:
        return f"{name!r} is read as an order: {_in_turn(self.labels, ' < ')}."


@dataclass(frozen=True, init=False)
class Cycle(Meaning):
    """Values that come round again, so that the last is next to the first.

    Parameters
    ----------
    period : float, list or str
        For numbers, the length of the cycle, such as 24 or 360. For categories, all of them in turn. For dates, 'day',
        'week' or 'year', which counts a date by its time of day, week or year.
    of : str, optional
        The column to read, if the cycle takes a new name. That column then also keeps counting by itself.

    Examples
    --------
    >>> cc.Cycle(24), cc.Cycle("week", of="sold")
    (Cycle(24), Cycle('week', of='sold'))
    """

    period: float | tuple[str, ...] | str
    of: Any

    kind = "cycle"

    def __init__(self, period: float | Iterable[Any] | str, of: Any = None) -> None:
        object.__setattr__(self, "period", _checked_period(period))
        object.__setattr__(self, "of", None if of is None else _checked_name(of))

    def __repr__(self) -> str:
        period = label_of(self.period) if isinstance(self.period, float) else repr(list(self.labels) or self.period)
        return f"Cycle({period})" if self.of is None else f"Cycle({period}, of={self.of!r})"

    @property
    def labels(self) -> tuple[str, ...]:
        return self.period if isinstance(self.period, tuple) else ()

    @property
    def length(self) -> float:
        """One whole turn, in the unit of `positions`."""
        if isinstance(self.period, tuple):
            return float(len(self.period))
        return CALENDAR_PERIODS[self.period] if isinstance(self.period, str) else self.period

    @property
    def farthest(self) -> float:
        """The largest difference. Of seven weekdays, no two are more than three apart."""
        return float(max(len(self.labels) // 2, 1)) if self.labels else self.length / 2

    def sources(self, name: Any) -> tuple[Any, ...]:
        return (name if self.of is None else self.of,)

    def replaces(self, name: Any) -> tuple[Any, ...]:
        return (name,) if self.sources(name) == (name,) else ()

    def positions(self, cells: pd.Series) -> Floats:
        """How far round each cell is, from 0 up to `length`, or NaN for a gap or a label that the cycle lacks."""
        if isinstance(self.period, tuple):
            return positions_among(self.period, cells)
        try:
            numbers = _calendar_positions(cells, self.period) if isinstance(self.period, str) else as_numbers(cells)
        except (TypeError, ValueError):
            content = "dates" if isinstance(self.period, str) else "numbers"
            raise InputError(
                f"{self!r} needs {content}, which the column {cells.name!r} does not hold. "
                "For categories, list them all in turn."
            ) from None
        return np.where(np.isfinite(numbers), numbers, np.nan) % self.length

    def differences(self, cells: pd.Series) -> Floats:
        """Cells × cells: the shorter way round, where 1 is the `farthest`."""
        positions = self.positions(cells)
        ways = np.abs(positions[:, None] - positions)
        return np.asarray(np.minimum(ways, self.length - ways) / self.farthest)

    def check(self, name: Any, frame: pd.DataFrame) -> None:
        cells = frame[self.sources(name)[0]]
        if self.labels:
            _check_listed(self.labels, cells, f"The cycle for {name!r}")
        elif isinstance(self.period, float) and is_temporal(cells):
            raise InputError(f"{cells.name!r} holds dates or times, so its cycle is one of {listed(CALENDAR_PERIODS)}.")
        else:
            self.positions(cells)

    def describe(self, name: Any) -> str:
        source = self.sources(name)[0]
        if isinstance(self.period, str):
            also = "" if source == name else " also"
            return f"{source!r}{also} counts by its time of {self.period}."
        if self.labels:
            return f"{source!r} is read as a cycle, in which {self.labels[-1]} is next to {self.labels[0]}."
        return f"{source!r} is read as a cycle, in which {self.length:g} is the same as 0."


@dataclass(frozen=True, repr=False)
class Place(Meaning):
    """A point on the globe. It takes a new name, and stands for its two columns.

    Parameters
    ----------
    latitude, longitude : str
        The columns that hold them, in degrees.

    Examples
    --------
    >>> cc.Place("lat", "lon")
    Place('lat', 'lon')
    """

    latitude: Any
    longitude: Any

    kind = "place"

    def __post_init__(self) -> None:
        object.__setattr__(self, "latitude", _checked_name(self.latitude))
        object.__setattr__(self, "longitude", _checked_name(self.longitude))
        if self.latitude == self.longitude:
            raise InputError(f"A place needs two columns, a latitude and a longitude, not {self.latitude!r} twice.")

    def __repr__(self) -> str:
        return f"Place({self.latitude!r}, {self.longitude!r})"

    def sources(self, name: Any) -> tuple[Any, ...]:
        return self.latitude, self.longitude

    def check(self, name: Any, frame: pd.DataFrame) -> None:
        for source, axis in ((self.latitude, "latitude"), (self.longitude, "longitude")):
            degrees = as_degrees(frame[source])
            low, high = DEGREES[axis]
            if len(beyond := degrees[(degrees < low) | (degrees > high)]):
                raise InputError(
                    f"{source!r} holds {beyond[0]:g}, but a {axis} is from {low} to {high} degrees. Name the latitude "
                    "first and the longitude second, and mark unknown values as missing."
                )

    def describe(self, name: Any) -> str:
        return f"{self.latitude!r} and {self.longitude!r} are read as one place on the globe, named {name!r}."


DEGREES = {"latitude": (-90, 90), "longitude": (-180, 360)}  # Some tables count longitude eastward from 0 to 360.
MEANING_KINDS: dict[str, type[Meaning]] = {each.kind: each for each in (Order, Cycle, Place)}


class Meanings(dict[Any, Meaning]):
    """The meanings that were settled for a table, by name. Passed on to another call, they are used as they are.

    `noticed` names those that nobody gave.
    """

    noticed: tuple[Any, ...] = ()

    @property
    def notes(self) -> list[str]:
        """A note for each noticed meaning, which says how to undo it."""
        return [
            f"{self[name].describe(name)} To undo this, pass meanings={{{name!r}: None}}, or the flag --plain {name!r}."
            for name in self.noticed
        ]

    def within(self, columns: pd.Index) -> "Meanings":
        """Those that can be read from these columns."""
        lacking = [name for name, each in self.items() if any(source not in columns for source in each.sources(name))]
        return self.without(lacking)

    def without(self, names: Iterable[Any]) -> "Meanings":
        dropped = set(names)
        kept = Meanings({name: meaning for name, meaning in self.items() if name not in dropped})
        kept.noticed = tuple(name for name in self.noticed if name in kept)
        return kept


MeaningChoice: TypeAlias = Mapping[Any, Meaning | None] | Literal[False] | None
"""None notices the plain meanings, and False says that there are none. A dict adds to those noticed, by name, and
undoes one with None."""


def without_outcome(choice: MeaningChoice, target: Any, features: pd.Index) -> MeaningChoice:
    """The same choice for rows that have no outcome, and so no use for its order."""
    if not isinstance(choice, Mapping) or isinstance(choice, Meanings) or target in features:
        return choice
    return {name: meaning for name, meaning in choice.items() if name != target}


def read_meaning(record: Any) -> Meaning:
    """The reverse of `Meaning.record`."""
    try:
        settings = dict(record)
        return MEANING_KINDS[settings.pop("kind")](**settings)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError):
        raise InputError(f"A meaning must have the fields of one of {listed(MEANING_KINDS)}.") from None


def as_degrees(cells: pd.Series) -> Floats:
    """A latitude or longitude as floats, with NaN for a gap."""
    try:
        degrees = as_numbers(cells)
    except (TypeError, ValueError):
        raise InputError(f"{cells.name!r} is part of a place, so it must hold degrees, such as -93.62.") from None
    return np.where(np.isfinite(degrees), degrees, np.nan)


def checked_labels(labels: Any, subject: str) -> tuple[str, ...]:
    """The categories of an order or a cycle, as texts."""
    if isinstance(labels, str | bytes | set | frozenset | Mapping) or not np.iterable(labels):
        raise InputError(f"{subject} needs a list of its categories, not {labels!r}.")
    texts = tuple(label_of(label) for label in labels)
    if not texts:
        raise InputError(f"{subject} needs a list of its categories, and this one is empty.")
    if len(set(texts)) < len(texts):
        raise InputError(f"{subject} names a category twice. List each one once.")
    return texts


def _checked_period(period: Any) -> float | tuple[str, ...] | str:
    if isinstance(period, str) and period in CALENDAR_PERIODS:
        return period
    if isinstance(period, Real) and not isinstance(period, bool) and _SHORTEST_PERIOD <= period <= _LONGEST_PERIOD:  # type: ignore[operator]
        return float(period)
    if isinstance(period, str) or not np.iterable(period):
        raise InputError(
            f"A cycle needs a length above 0 such as 24, a list of its categories, or for dates one of "
            f"{listed(CALENDAR_PERIODS)}, not {period!r}."
        )
    return checked_labels(period, "A cycle")


def _checked_name(name: Any) -> str | int:
    if not isinstance(name, str | int | np.integer):
        raise InputError(f"A meaning takes the name of a column, not a value of type {type(name).__name__}.")
    return str(name) if isinstance(name, str) else int(name)


def _check_listed(labels: tuple[str, ...], cells: pd.Series, subject: str) -> None:
    unlisted = np.isnan(positions_among(labels, cells)) & cells.notna().to_numpy()
    if unlisted.any():
        absent = dict.fromkeys(map(label_of, cells[unlisted].tolist()))
        raise InputError(f"{subject} leaves out {listed(absent, 6)}. List every category, or mark these as missing.")


def _in_turn(labels: tuple[str, ...], separator: str) -> str:
    shown = labels if len(labels) <= _MOST_LABELS_SHOWN else (*labels[:3], "…", labels[-1])
    return separator.join(shown)


def _calendar_positions(cells: pd.Series, period: str) -> Floats:
    """Hours since midnight, days since Monday, or days since New Year, by the clock of the date's own time zone."""
    if cells.dtype.kind == "m":  # A time of day is read from a file as a duration.
        return as_numbers(cells) * (24 if period == "day" else 1)
    if cells.dtype.kind in "iufb" and cells.notna().any():
        raise TypeError("Numbers are no dates.")
    dates = cells.dt.start_time if isinstance(cells.dtype, pd.PeriodDtype) else pd.to_datetime(cells)
    clock = pd.DatetimeIndex(dates).tz_localize(None)
    hours = np.asarray((clock - clock.normalize()) / pd.Timedelta(hours=1), float)
    if period == "day":
        return hours
    if period == "week":
        return np.asarray(clock.day_of_week, float) + hours / 24
    days = np.asarray(clock.day_of_year, float) - 1 + hours / 24
    return np.where(clock.is_leap_year, days * 365 / 366, days)
