"""A row with unknown values stands for several versions of itself, each completed from a case that is like it.

The vote is pooled over the versions. So an unknown value makes the answer less sure, where the median would make it
confidently wrong. A column that is often empty is left as it is: a gap there is a value of its own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.measures import Measure
from coat_core.measures.kinds import ColumnMeasure
from coat_core.measures.neighbours import nearest

DONORS = 20  # With ten, the likeliest class gets too high a chance. With forty, the donors are too unlike the row.
POOL = 2_000  # The cases among which donors are sought.
_FEWEST_OWN_GAPS = 20  # With fewer gaps than this, or than the share below, nothing is learned about a gap.
_LEAST_SHARE_OF_OWN_GAPS = 0.02


class Versions(NamedTuple):
    """Version i of `rows` stands for the given row `owners[i]`. `unknown` is given rows × the frame's columns."""

    rows: pd.DataFrame
    owners: Integers
    unknown: Flags

    @classmethod
    def unchanged(cls, rows: pd.DataFrame) -> "Versions":
        return cls(rows, np.arange(len(rows)), np.zeros(rows.shape, bool))


@dataclass(frozen=True, eq=False)
class Donors:
    """`pool` is a random sample of the cases."""

    pool: Cases

    def versions(self, rows: pd.DataFrame) -> Versions:
        """The `rows` must have the pool's columns, in its order."""
        if not (self.pool.meanings or _has_gaps(rows)) or self._measure is None:
            return Versions.unchanged(rows)
        encoded = self._measure.schema.encode(rows)
        lacking = np.isnan(encoded).T & self._fillable
        if not len(incomplete := np.flatnonzero(lacking.any(axis=1))):
            return Versions.unchanged(rows)

        # A row for which no donor knows all that it lacks stays as it is, as the donor −1.
        donors = np.full((len(rows), DONORS), -1)
        donors[incomplete] = self._nearest_donors(encoded[:, incomplete], lacking[incomplete])
        is_version = donors >= 0
        is_version[:, 0] = True
        owners = np.nonzero(is_version)[0]
        donors = donors[is_version]

        versions = rows.iloc[owners].copy(deep=False)
        unknown = np.zeros(rows.shape, bool)
        for number in np.flatnonzero(lacking.any(axis=0)):
            is_filled = lacking[owners, number] & (donors >= 0)
            for place in self._measure.schema.columns[number].positions:
                unknown[:, place] |= lacking[:, number]
                filling = self.pool.X.iloc[donors[is_filled], place]
                versions.isetitem(place, _merged(versions.iloc[:, place], filling, is_filled))
        return Versions(versions, owners, unknown)

    @cached_property
    def _measure(self) -> ColumnMeasure | None:
        """Gower's distance, which skips the unknown columns."""
        measure = Measure("gower").fit(self.pool) if ordinary_columns(self.pool.X) else None
        return measure if isinstance(measure, ColumnMeasure) else None

    @cached_property
    def _encoded(self) -> Floats:
        assert self._measure is not None
        return self._measure.schema.encode(self.pool.X)

    @cached_property
    def _fillable(self) -> Flags:
        gaps = np.isnan(self._encoded).sum(axis=1)
        return np.asarray(gaps < max(_FEWEST_OWN_GAPS, _LEAST_SHARE_OF_OWN_GAPS * len(self.pool)))

    def _nearest_donors(self, encoded: Floats, lacking: Flags) -> Integers:
        assert self._measure is not None
        needed = lacking.any(axis=0)
        pool_gaps = np.isnan(self._encoded[needed]).astype(np.float32)

        def knows_all(rows: Integers) -> Flags:
            return np.asarray(lacking[rows][:, needed].astype(np.float32) @ pool_gaps == 0)

        return nearest(
            self._measure.place(self._encoded), DONORS, self._measure.place(encoded), allowed=knows_all
        ).cases


def _has_gaps(rows: pd.DataFrame) -> bool:
    """A quick look, which spares encoding. It misses a label that an order does not list, which counts as a gap."""
    floats = [place for place, dtype in enumerate(rows.dtypes) if dtype.kind == "f"]
    return bool(rows.isna().to_numpy().any() or np.isinf(rows.iloc[:, floats].to_numpy(float)).any())


def _merged(cells: pd.Series, filling: pd.Series, is_filled: Flags) -> pd.api.extensions.ExtensionArray:
    """The cells, with the `filling` in the flagged places."""
    if is_filled.all():  # An empty column has no type of its own to keep.
        return filling.array
    places = np.argsort(np.argsort(is_filled, kind="stable"))
    return pd.concat([cells[~is_filled], filling]).array.take(places)
