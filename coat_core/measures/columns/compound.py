"""A column whose cells hold many values each, such as texts or vectors. It has a space of its own."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.measures.file.fields import Field, Record
from coat_core.measures.space import Space

_MOST_FITTED = 20_000


@dataclass(frozen=True, eq=False)
class CompoundColumn(ABC):
    """One feature, with the `comparison` that it was fitted for. `gaps` counts the missing training cells."""

    name: Any
    position: int
    gaps: int
    comparison: str

    kind: ClassVar[str]
    content: ClassVar[str]
    """What the cells are called in a message."""
    comparisons: ClassVar[dict[str, str]]
    """Each comparison that needs no download, with what it measures. The usual one is first."""
    gap_rule: ClassVar[str]

    @classmethod
    def about(cls, comparison: str) -> str | None:
        """What the comparison measures, or None if it is not one for this kind."""
        return cls.comparisons.get(comparison)

    @classmethod
    @abstractmethod
    def fit(cls, name: Any, position: int, cells: pd.Series, comparison: str) -> Self: ...

    @abstractmethod
    def space(self, cells: pd.Series) -> Space: ...

    @abstractmethod
    def contents(self, cells: pd.Series) -> Iterator[bytes]:
        """Bytes that are equal for equal cells, also after a trip through a text file."""

    @abstractmethod
    def record(self) -> Record:
        """This kind's own fields in the measure file."""

    @classmethod
    @abstractmethod
    def read(cls, name: Any, position: int, gaps: int, comparison: str, record: Field) -> Self:
        """The reverse of `record`."""

    @property
    def coordinate_count(self) -> int:
        """How many dense coordinates its space has, which is then a `ColumnSpace`; 0 if it has none."""
        return 0

    def remarks(self, cells: pd.Series) -> list[str]:
        """What a user should know about how these cells are compared."""
        return []

    def codes(self, cells: pd.Series) -> Floats:
        """Two numbers a row by which its cell can be recognised. Each is exact in single precision."""
        return np.array(np.divmod(np.fromiter(map(zlib.crc32, self.contents(cells)), np.int64), 1 << 16), float)


def fitting_sample(cells: pd.Series) -> pd.Series:
    """Enough cells to fit on: more would change neither a word's rarity nor a vector's spread by much."""
    return cells if len(cells) <= _MOST_FITTED else cells.sample(_MOST_FITTED, random_state=0)
