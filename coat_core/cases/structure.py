"""Groups, time and copies: which cases may vouch for which. This is ours, not the papers'."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.arrays import Flags, Integers
from coat_core.errors import InputError, listed

_FIRST_LOOK = 50  # Names that are read before all of them are, which spares a long column that has no stems.


@dataclass(frozen=True)
class Hint:
    """Something that was noticed in the table and bears on its scores.

    Groups and time are `applied` if they are clear. The `column` of a time is None for the order of the rows.
    """

    kind: Literal["groups", "time", "text", "giveaway"]
    column: Any
    message: str
    applied: bool = False


@dataclass(frozen=True, eq=False)
class Structure:
    """Each case's group as a code from 0, its moment as a rank from 0, and a code that it shares with its copies.

    Any of the three may be None. A case never vouches for its copy, nor for another of its own group, and with time it
    vouches only for strictly later cases. The names are those of the user's columns, or empty.
    """

    groups: Integers | None = None
    time: Integers | None = None
    group_name: str = ""
    time_name: str = ""
    copies: Integers | None = None

    def __bool__(self) -> bool:
        return self.groups is not None or self.time is not None or self.copies is not None

    @property
    def units(self) -> Integers | None:
        """Cases with the same code here are not independent, so they are held out and resampled together."""
        return self.copies if self.groups is None else self.groups

    def take(self, cases: Integers | Flags | slice) -> "Structure":
        groups, time, copies = (None if part is None else part[cases] for part in (self.groups, self.time, self.copies))
        return replace(self, groups=groups, time=time, copies=copies)

    def allows(self, anchors: Integers, source: "Structure | None" = None) -> Flags:
        """Anchors × cases: whether the case may vouch for the anchor. Without any structure, a single True.

        The anchors are positions in this structure, or in `source`: other rows taken from the same one.
        """
        return self.vouches(slice(None), anchors[:, None], source)

    def vouches(self, cases: Integers | slice, anchors: Integers, source: "Structure | None" = None) -> Flags:
        """Whether each of the cases may vouch for its anchor. The two are matched by broadcasting."""
        source = self if source is None else source
        allowed = np.ones((1,) * anchors.ndim, bool)
        if self.groups is not None and source.groups is not None:
            allowed = allowed & (source.groups[anchors] != self.groups[cases])
        if self.time is not None and source.time is not None:
            allowed = allowed & (source.time[anchors] > self.time[cases])
        if self.copies is not None and source.copies is not None:
            allowed = allowed & (source.copies[anchors] != self.copies[cases])
        return allowed


def encode_structure(groups: pd.Series | None, time: pd.Series | None, copies: pd.Series | None = None) -> Structure:
    group_name, time_name = ("" if part is None or part.name is None else str(part.name) for part in (groups, time))
    group_codes = None if groups is None else _group_codes(groups, group_name or "groups")
    moments = None if time is None else _moments(time, time_name or "time")
    return Structure(group_codes, moments, group_name, time_name, None if copies is None else copies.to_numpy())


def stems_of(names: pd.Series) -> pd.Series:
    """Each name without its last number, as 'S01' for 'S01_7'. It is NaN for a name that ends in no number."""
    return names.astype(str).str.extract(r"^(.+)[-_./: ]\d+$")[0].rename(names.name)


def group_stems(names: pd.Series) -> pd.Series | None:
    """The stems of the names, if all the names differ and their stems repeat."""
    first = names.head(_FIRST_LOOK)
    if not types.is_string_dtype(first.astype(object).dropna()) or stems_of(first).hasnans or not names.is_unique:
        return None
    stems = stems_of(names)
    return stems if stems.notna().all() and 1 < stems.nunique() <= len(stems) / 2 else None


def _group_codes(groups: pd.Series, name: str) -> Integers:
    try:
        codes, found = pd.factorize(groups, sort=True)
    except TypeError:
        raise InputError(f"{name!r} must hold one label in each row to serve as the groups.") from None
    codes[codes < 0] = len(found) + np.arange((codes < 0).sum())
    if not codes.any():
        raise InputError(f"{name!r} puts all rows in one group, so none can vouch for another. Choose another column.")
    return np.asarray(codes, np.int64)


def _moments(time: pd.Series, name: str) -> Integers:
    ordered = isinstance(time.dtype, pd.CategoricalDtype) and time.cat.ordered
    if not ordered and time.dtype.kind not in "iufmM" and not isinstance(time.dtype, pd.PeriodDtype):
        # Only ISO dates are read here. In any other spelling, the day and the month could be either way round.
        plain = time.astype(object)
        numbers = pd.to_numeric(plain, errors="coerce")
        read = numbers if numbers.notna().all() else pd.to_datetime(plain, errors="coerce", format="ISO8601", utc=True)
        if read.isna().any():
            raise InputError(
                f"{name!r} holds {listed(time[read.isna().to_numpy()].astype(str).unique(), 3)}, so its rows cannot be "
                "put in order of time. Choose a column of numbers, or of dates such as 2024-03-31."
            )
        time = read
    if not (ranks := pd.factorize(time, sort=True)[0]).any():
        raise InputError(f"{name!r} gives all rows the same time, so none is earlier. Choose another column.")
    return np.asarray(ranks, np.int64)
