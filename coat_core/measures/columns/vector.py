"""A column whose cells are vectors of one length, such as embeddings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.errors import InputError, NotApplicable
from coat_core.fields import LARGEST_WEIGHT, Field, Record
from coat_core.measures.columns.base import Column, checksums, fitting_sample
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.tables.vectors import as_matrix

MOST_WHITENED = 2_048
_MOST_AXES = 256
_ROWS_A_BLOCK = 4_096


@dataclass(frozen=True, eq=False)
class VectorColumn(Column):
    """`mean` is the training vectors' mean. `axes` are the directions that whitening keeps, each over its spread."""

    mean: Floats = field(default_factory=lambda: np.zeros(0))
    axes: Floats | None = None

    kind = "vector"
    content = "vectors"
    compound = True
    file_version = 2
    descriptions: ClassVar = {
        "cosine": "the angle between two vectors",
        "euclidean": "the straight-line distance between two vectors",
        "cosine:centred": "the angle between two vectors, once the average vector is taken from each",
        "cosine:whitened": "the angle between two vectors, once they are centred and spread alike in all directions",
    }
    comparisons: ClassVar = dict.fromkeys(descriptions)
    gap_rule = "A missing vector counts as the average one."

    @classmethod
    def numbers_in(cls, cells: pd.Series) -> Floats:
        return as_matrix(cells)

    @classmethod
    def as_labels(cls, cells: pd.Series) -> pd.Series:
        return cells.map(lambda cell: blake2b(np.asarray(cell).tobytes(), digest_size=16).digest(), "ignore").astype(
            "category"
        )

    def fit(self, cells: pd.Series) -> Self | None:
        if not len(present := cells.dropna()):
            return None
        width = as_matrix(present.iloc[:1]).shape[1]
        mean = np.sum([block.sum(axis=0) for block in _blocks(present, width)], axis=0) / len(present)
        axes = _whitening_axes(fitting_sample(present), mean) if self.comparison == "cosine:whitened" else None
        return replace(self, mean=mean, axes=axes)

    def encode(self, cells: pd.Series) -> Floats:
        # Single precision, so that a vector is still known after a trip through a text file.
        return checksums(row.tobytes() for block in self._filled(cells) for row in block.astype("<f4"))

    def space(self, cells: pd.Series) -> ColumnSpace:
        values = np.empty((len(self.mean if self.axes is None else self.axes), len(cells)))
        for start, block in zip(range(0, len(cells), _ROWS_A_BLOCK), self._filled(cells), strict=True):
            moved = block if self.comparison in ("cosine", "euclidean") else block - self.mean
            values[:, start : start + len(block)] = moved.T if self.axes is None else self.axes @ moved.T
        if self.comparison == "euclidean":
            return ColumnSpace(values, Formula.euclidean(len(values)))
        return ColumnSpace.of_directions(values)

    @property
    def coordinate_names(self) -> list[str]:
        width = len(self.mean if self.axes is None else self.axes) + (self.comparison != "euclidean")
        return [f"{self.name} {number + 1}" for number in range(width)]

    def record(self) -> Record:
        return {"mean": self.mean.tolist()} | ({} if self.axes is None else {"axes": self.axes.tolist()})

    def read(self, record: Field) -> Self:
        mean = record["mean"].numbers()
        axes = record["axes"].matrix(len(mean)) if self.comparison == "cosine:whitened" else None
        return replace(self, mean=mean, axes=axes)

    def _filled(self, cells: pd.Series) -> Iterator[Floats]:
        return (np.where(np.isnan(block), self.mean, block) for block in _blocks(cells, len(self.mean)))


def _blocks(cells: pd.Series, width: int) -> Iterator[Floats]:
    """Rows × coordinates with NaN for a gap, a few rows at a time, so that a long column is never held twice."""
    for start in range(0, len(cells), _ROWS_A_BLOCK):
        block = np.asarray(as_matrix(cells.iloc[start : start + _ROWS_A_BLOCK], width), dtype=float)
        if (np.abs(block) > LARGEST_WEIGHT).any():
            raise InputError(f"The column {cells.name!r} holds numbers beyond {LARGEST_WEIGHT:g}. Scale them down.")
        yield block


def _whitening_axes(cells: pd.Series, mean: Floats) -> Floats:
    if (width := len(mean)) > MOST_WHITENED:
        raise NotApplicable(f"The vectors in {cells.name!r} are {width:,} long, and the limit is {MOST_WHITENED:,}.")
    centred = (block - mean for block in _blocks(cells, width))
    variances, axes = np.linalg.eigh(sum(block.T @ block for block in centred) / len(cells))
    if not variances.max() > 1e-20 * (mean @ mean):
        raise NotApplicable(f"The vectors in {cells.name!r} do not vary.")
    # Few rows show the weak directions badly, and whitening them in full would put all rows equally far apart.
    variances = (variances.clip(0) + variances.mean() * width / len(cells)) / variances.max()
    return np.ascontiguousarray((axes / np.sqrt(variances)).T[::-1][:_MOST_AXES])
