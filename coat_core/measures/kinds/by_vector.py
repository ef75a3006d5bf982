"""Measures that treat a whole row as one vector, as cosine, correlation and Mahalanobis do."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from coat_core.arrays import Floats
from coat_core.fields import Field, Record
from coat_core.measures.columns.schema import read_schema
from coat_core.measures.kinds.base import EncodedMeasure, Reader, by_column
from coat_core.measures.scalings import scaled_columns
from coat_core.measures.space import ColumnSpace, Formula, directions

_INDICATOR = np.sqrt(0.5)  # Two categories are then at a Euclidean distance of 1, as in the other metrics.


@dataclass(frozen=True, eq=False)
class VectorMeasure(EncodedMeasure):
    """Euclidean distance between the rows' vectors, after an optional linear map, centring and normalising."""

    linear_map: Floats | None = None
    centre_rows: bool = False
    unit_length: bool = False

    kind = "vectors"
    needs_all_columns = True
    minkowski_power = 2.0

    def vectors(self, encoded: Floats) -> Floats:
        """Coordinates × rows: each scaled number, and an indicator for each category."""
        if self.schema.is_numeric:
            return scaled_columns(self.schema.filled(encoded), self.scales)
        each = zip(self.schema.columns, self.schema.filled(encoded), self.scales, strict=True)
        return np.concatenate([column.coordinates(cells, scale, _INDICATOR) for column, cells, scale in each])

    def place(self, encoded: Floats) -> ColumnSpace:
        vectors = self._mapped(self.vectors(encoded))
        if not self.unit_length:
            return ColumnSpace(vectors, Formula.euclidean(len(vectors), noise=1e-20))
        return ColumnSpace.of_directions(vectors, self.centre_rows)

    def _mapped(self, vectors: Floats) -> Floats:
        return vectors if self.linear_map is None else self.linear_map @ vectors

    @property
    def share_rule(self) -> str:
        what = "the angle between the rows" if self.unit_length else "the squared distance"
        return f"The columns act together, so each is credited with what its own difference adds to {what}."

    def _terms(self, query: Any, others: Any) -> Floats:
        """A coordinate's term is δ · (Mδ). For an angle, M keeps only the part of δ that turns the row."""
        own, theirs = (self.vectors(self.schema.encode(rows)) for rows in (query, others))
        differences = theirs - own
        effect = self._mapped(differences)
        if self.unit_length:
            effect = effect - self.centre_rows * effect.mean(axis=0)
            first, second = (directions(self._mapped(vectors), self.centre_rows) for vectors in (own, theirs))
            between = directions(first + second, self.centre_rows)
            effect = effect - between * (between * effect).sum(axis=0)
            effect[:, self.space(others).separations(np.array([0]), self.space(query))[0] == 0] = 0.0
        effect = effect if self.linear_map is None else self.linear_map.T @ effect
        return by_column(differences * effect, [len(column.coordinate_names) for column in self.schema.columns])

    @property
    def is_minkowski(self) -> bool:
        return not self.unit_length

    @property
    def coordinate_names(self) -> list[str]:
        return [f"coordinate {number + 1}" for number in range(len(self.place(self.schema.fills).values))]

    def record(self) -> Record:
        return super().record() | {
            "centre_rows": self.centre_rows,
            "unit_length": self.unit_length,
            "linear_map": None if self.linear_map is None else self.linear_map.tolist(),
        }

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        schema, scales = read_schema(record)
        width = sum(len(column.coordinate_names) for column in schema.columns)
        linear_map = given.matrix(width) if (given := record.get("linear_map")) else None
        flags = record["centre_rows"].flag(), record["unit_length"].flag()
        return cls(record["name"].text(), schema, scales, linear_map, *flags)._checked()
