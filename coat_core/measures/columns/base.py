"""What every kind of column does: it fits, encodes, compares and saves itself."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.errors import counted, listed
from coat_core.fields import Field, Record
from coat_core.measures.columns.contrasts import Contrast
from coat_core.measures.kernels import LINEAR
from coat_core.measures.scalings import SCALINGS, Scale
from coat_core.measures.space import ColumnSpace, Formula, Space
from coat_core.tables.kinds import name_words

_MOST_FITTED = 20_000


@dataclass(frozen=True, eq=False)
class Column(ABC):
    """One feature. It starts as a name and a position, and `fit` or `read` adds what the training rows showed.

    `gaps` counts the missing cells, and `fill` stands in for one. `factor` makes the training numbers whole. A compound
    column is fitted for one `comparison`. A column with a `meaning` may read several of the table's columns, at
    `position` and `more_positions`. A coordinate of 1 stands for so many of its own `unit`.
    """

    name: Any
    position: int
    gaps: int = 0
    fill: float = 0.0
    factor: float = 1.0
    comparison: str = ""
    meaning: Any = None
    more_positions: tuple[int, ...] = ()
    unit: float = 1.0

    kind: ClassVar[str]
    content: ClassVar[str]
    """What the cells are called in a message."""
    compound: ClassVar[bool] = False
    """Whether a cell holds many values, as a text does. No metric can use it then, so it is compared by its `space`."""
    scaled: ClassVar[bool] = False
    """Whether its encoded cells are numbers on a line, which any scaling may stretch."""
    is_round: ClassVar[bool] = False
    """Whether they are points on a circle or a sphere. Only its `coordinates` can then be added or subtracted."""
    has_meaning: ClassVar[bool] = False
    """Whether it claims no cells, and is made for a `Meaning` of the same `kind`."""
    unit_name: ClassVar[str] = ""
    """What a difference between two cells is counted in, if the kind decides that."""
    cap: ClassVar[float] = np.inf
    """Two cells differ by the gap between their numbers, and at most by this."""
    comparisons: ClassVar[dict[str, str | None]]
    """What a hand-built measure may use, the usual one first, each with the setting that it needs."""
    descriptions: ClassVar[dict[str, str]] = {}
    """The comparisons that are measures by name, each with what it measures."""
    gap_rule: ClassVar[str] = "A missing cell counts as a typical one."
    file_version: ClassVar[int] = 1

    @classmethod
    def claims(cls, cells: pd.Series, kind: str) -> bool:
        """Whether cells of this inferred `kind` are its own. Of several claims, the last in the table wins."""
        return kind == cls.kind

    @classmethod
    def about(cls, measure: str) -> str | None:
        """What the named measure compares, or None if it is not one of this kind's own."""
        return cls.descriptions.get(measure)

    @classmethod
    def numbers_in(cls, cells: pd.Series) -> Floats | None:
        """Rows × the numbers that compound cells hold, with NaN for a gap, or None if they hold none."""
        return None

    @classmethod
    def as_labels(cls, cells: pd.Series) -> pd.Series:
        """Cells that can be hashed, and that are equal where these are."""
        return cells

    @classmethod
    def choosing(cls, frame: pd.DataFrame) -> pd.DataFrame:
        """The features, once a measure of this kind's own is named. That may choose columns that are else unused."""
        return frame

    @property
    def sources(self) -> tuple[Any, ...]:
        """The names of the table's columns that it reads."""
        return (self.name,) if self.meaning is None else self.meaning.sources(self.name)

    @property
    def positions(self) -> tuple[int, ...]:
        """Where its `sources` stood in the training table."""
        return self.position, *self.more_positions

    def joined(self, sources: list[pd.Series]) -> pd.Series:
        """Its cells, from those of its sources."""
        return sources[0]

    def training_cells(self, frame: pd.DataFrame) -> pd.Series:
        return self.joined([frame.iloc[:, position] for position in self.positions])

    @abstractmethod
    def fit(self, cells: pd.Series) -> Self | None:
        """None if the column is empty."""

    @abstractmethod
    def encode(self, cells: pd.Series) -> Floats:
        """A number for each cell, and NaN for a gap. A compound column gives its cells' `checksums`."""

    def space(self, cells: pd.Series) -> Space:
        """The rows compared by this column alone."""
        numbers = np.nan_to_num(self.encode(cells), nan=self.fill)
        comparison, parameter = self.difference(power=1)
        return ColumnSpace(numbers[None], Formula(np.array([comparison]), np.array([parameter]), np.ones(1), 1.0))

    def difference(self, power: float) -> tuple[int, float]:
        """The kernels' comparison of two encoded cells, and its parameter, under a metric with this power."""
        return LINEAR, self.cap

    @property
    def has_scale(self) -> bool:
        return self.scaled or self.is_round

    def fit_scale(self, scaling: str, present: Floats) -> Scale:
        """The named scaling, fitted on the encoded cells that are no gaps."""
        return SCALINGS[scaling].fit(present)

    @abstractmethod
    def record(self) -> Record:
        """This kind's own fields in the measure file."""

    @abstractmethod
    def read(self, record: Field) -> Self:
        """The reverse of `record`."""

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of its indicators; none for a column that is one coordinate."""
        return ()

    def coordinates(self, filled: Floats, scale: Scale, height: float = 1.0) -> Floats:
        """Coordinates × rows, for metrics that need vectors. An indicator is `height` high."""
        return scale(filled)[None]

    @property
    def coordinate_names(self) -> list[str]:
        """For a compound column these are the coordinates of its `space`, which need not have any."""
        return [f"{self.name} = {label}" for label in self.labels] or [str(self.name)]

    def unseen(self, encoded: Floats) -> np.ndarray:
        """Which cells hold a category that training did not see."""
        return np.zeros(len(encoded), bool)

    def ticks(self, encoded: Floats) -> dict[float, str]:
        """Names for places on an axis that shows these cells; none if the numbers speak for themselves."""
        return {}

    def contrasts(self, encoded: Floats) -> list[Contrast]:
        """Pairs of these cells that together show how the column counts. There are none for compound cells."""
        return []

    def spelled(self, encoded: float) -> str:
        """An encoded cell as a user would write it."""
        if encoded < 10_000 and not {"year", "yr"}.isdisjoint(name_words(self.name)):
            return f"{encoded:.6g}"  # A year takes no comma.
        return f"{encoded:,.0f}" if 1e5 <= abs(encoded) < 1e15 else f"{encoded:,.6g}"

    def remarks_on(self, cells: pd.Series) -> list[str]:
        """What a user should know about how these cells are compared."""
        return []

    @classmethod
    def remark(cls, names: list[Any]) -> str:
        """What a user should know about how the metrics compare these columns of this kind."""
        return ""


def unlisted_notes(column: Column, cells: pd.Series, reason: str, spell: Callable[[Any], str] = str) -> list[str]:
    """A note on the cells that are filled in, but that the column can only take as gaps."""
    unlisted = cells[np.isnan(column.encode(cells)) & cells.notna().to_numpy()]
    if not len(unlisted):
        return []
    shown = listed(map(spell, unlisted.unique()), 5)
    return [f"In {counted(len(unlisted), 'row')}, {column.name!r} holds {shown}, {reason}. It counts as missing."]


def checksums(contents: Iterable[bytes]) -> Floats:
    """Two numbers for each cell's content, by which the cell can be recognised. Each is exact in single precision."""
    return np.array(np.divmod(np.fromiter(map(zlib.crc32, contents), np.int64), 1 << 16), float)


def fitting_sample(cells: pd.Series) -> pd.Series:
    """Enough cells to fit on: more would change neither a word's rarity nor a vector's spread by much."""
    return cells if len(cells) <= _MOST_FITTED else cells.sample(_MOST_FITTED, random_state=0)
