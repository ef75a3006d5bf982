"""What every kind of column does: it fits, encodes, compares and saves itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.measures.file.fields import Field, Record
from coat_core.measures.scalings import Scale


@dataclass(frozen=True)
class Column(ABC):
    """One feature, as the training rows showed it. Each cell is encoded as one number.

    `gaps` counts the missing cells, and `fill` stands in for one. `factor` makes the training numbers whole.
    """

    name: Any
    position: int
    gaps: int = 0
    fill: float = 0.0
    factor: float = 1.0

    kind: ClassVar[str]
    file_version: ClassVar[int] = 1
    cap: ClassVar[float] = np.inf
    """Two cells differ by the gap between their numbers, and at most by this."""
    comparisons: ClassVar[dict[str, tuple[str, ...]]]
    """What a hand-built measure may use, the usual one first, each with the settings that it takes."""
    content: ClassVar[str]
    """What the cells are called in a message."""

    @classmethod
    def claims(cls, cells: pd.Series, kind: str) -> bool:
        """Whether cells of this inferred `kind` are its own. Of several claims, the last in the table wins."""
        return kind == cls.kind

    @classmethod
    @abstractmethod
    def fit(cls, name: Any, position: int, cells: pd.Series) -> Self | None:
        """None if the column is empty."""

    @abstractmethod
    def encode(self, cells: pd.Series) -> Floats:
        """A number for each cell, and NaN for a gap."""

    @abstractmethod
    def coordinates(self, filled: Floats, scale: Scale, height: float = 1.0) -> Floats:
        """Coordinates × rows, for measures that need vectors. An indicator is `height` high."""

    @abstractmethod
    def record(self, scale: Scale) -> Record:
        """This kind's own fields in the measure file."""

    @classmethod
    @abstractmethod
    def read(cls, name: Any, position: int, gaps: int, record: Field) -> tuple[Self, Scale]:
        """The reverse of `record`."""

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of its indicators; none for a column that is one coordinate."""
        return ()

    @property
    def coordinate_names(self) -> list[str]:
        return [f"{self.name} = {label}" for label in self.labels] or [str(self.name)]

    def fit_scale(self, encoded: Floats, scaling: str) -> Scale:
        return Scale()

    def unseen(self, encoded: Floats) -> np.ndarray:
        """Which cells hold a category that training did not see."""
        return np.zeros(len(encoded), bool)

    def ticks(self, encoded: Floats) -> dict[float, str]:
        """Names for places on an axis that shows these cells; none if the numbers speak for themselves."""
        return {}

    @classmethod
    def remark(cls, names: list[Any]) -> str:
        """What a user should know about how these columns of this kind are compared."""
        return ""
