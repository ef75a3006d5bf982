"""A measure that compares rows by fitted scores of their outcome. This is ours; `learning.scores` fits it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from coat_core.arrays import Floats, Integers
from coat_core.fields import Field, Record
from coat_core.measures.columns.schema import read_schema
from coat_core.measures.kinds.base import Reader
from coat_core.measures.kinds.learned import InputMeasure, input_counts
from coat_core.measures.space import ColumnSpace, Formula

_CELLS_A_BLOCK = 200_000  # The ramps of so few rows stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class Ramps:
    """Ramp r is offsets[r] + Σ slopes[r] · inputs[places[r]], clipped to the range from 0 to 1."""

    places: Integers
    slopes: Floats
    offsets: Floats
    width: int

    def __call__(self, inputs: Floats) -> Floats:
        """Ramps × rows, from inputs × rows."""
        heights = self.unclipped(inputs)
        return np.clip(heights, 0, 1, out=heights)  # In place, since a new array costs more than its arithmetic.

    def unclipped(self, inputs: Floats) -> Floats:
        heights = np.asarray(self.matrix @ inputs)
        heights += self.offsets[:, None]
        return heights

    @cached_property
    def matrix(self) -> csr_array:
        ramps = np.repeat(np.arange(len(self.places)), self.places.shape[1])
        return csr_array((self.slopes.ravel(), (ramps, self.places.ravel())), (len(self.places), self.width))


@dataclass(frozen=True, eq=False)
class ScoredMeasure(InputMeasure):
    """Euclidean distance between two rows' scores, which are `loadings @ ramps(inputs)`."""

    ramps: Ramps
    loadings: Floats

    kind = "scores"
    share_rule = "Each column is credited with its part in the gap between the two rows' scores."

    def place(self, encoded: Floats) -> ColumnSpace:
        step = max(_CELLS_A_BLOCK // self.loadings.shape[1], 1)
        blocks = (encoded[:, start : start + step] for start in range(0, max(encoded.shape[1], 1), step))
        scores = np.hstack([self.loadings @ self.ramps(self.inputs(block)) for block in blocks])
        return ColumnSpace(scores, Formula.euclidean(len(scores), noise=1e-20))

    @property
    def coordinate_names(self) -> list[str]:
        return [f"score {number + 1}" for number in range(len(self.loadings))]

    def _effect(self, own: Floats, theirs: Floats) -> Floats:
        """A ramp's change is divided among its inputs as its unclipped change is, so the terms add up exactly."""
        change, unclipped = self.ramps(theirs) - self.ramps(own), self.ramps.matrix @ (theirs - own)
        passed = np.divide(change, unclipped, out=np.zeros(change.shape), where=unclipped != 0).clip(0, 1)
        return self.ramps.matrix.T @ (passed * (self.loadings.T @ (self.loadings @ change)))

    @property
    def file_version(self) -> int:
        return 3  # Earlier versions need its origin in its own record.

    def record(self) -> Record:
        ramps = {name: getattr(self.ramps, name).tolist() for name in ("places", "slopes", "offsets")}
        return super().record() | ramps | {"loadings": self.loadings.tolist()}

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        schema, scales = read_schema(record)
        width, offsets = sum(input_counts(schema)), record["offsets"].numbers()
        rows = record["places"].each(len(offsets))
        reach = len(rows[0].each())
        places = np.array([[place.whole(0, width - 1) for place in row.each(reach)] for row in rows])
        ramps = Ramps(places, record["slopes"].matrix(reach, len(rows)), offsets, width)
        loadings = record["loadings"].matrix(len(rows))
        return cls(record["name"].text(), schema, scales, ramps, loadings)._checked()
