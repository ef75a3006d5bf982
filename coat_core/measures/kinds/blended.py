"""A measure that adds up the distances of several others. This is ours, not the papers'."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, bare_cases
from coat_core.fields import LARGEST_WEIGHT, Field, Record
from coat_core.measures.columns.schema import Schema
from coat_core.measures.kinds.base import FittedMeasure, Reader, SchemaMeasure, as_shares, share_sample
from coat_core.measures.kinds.compound import CompoundMeasure
from coat_core.measures.space import ColumnSpace, Formula, Space


@dataclass(frozen=True, eq=False)
class BlendedSpace(Space):
    parts: tuple[Space, ...]
    weights: tuple[float, ...]
    power: int = 1

    def __len__(self) -> int:
        return len(self.parts[0])

    def take(self, cases: Integers) -> Self:
        return replace(self, parts=tuple(part.take(cases) for part in self.parts))

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        return sum(self.terms(anchors, source), np.zeros((len(anchors), len(self))))

    def terms(self, anchors: Integers, source: Self | None = None) -> list[Floats]:
        """What each part adds to the separations."""
        sources = (None,) * len(self.parts) if source is None else source.parts
        each = zip(self.parts, self.weights, sources, strict=True)
        return [(weight * part.distances(anchors, origin)) ** self.power for part, weight, origin in each]

    def as_distances(self, separations: Floats) -> Floats:
        return separations ** (1 / self.power)

    @property
    def pair_seconds(self) -> float:
        return sum(part.pair_seconds + 3e-9 for part in self.parts)

    @property
    def _anchors_worth_a_pass(self) -> int:
        return max(part._anchors_worth_a_pass for part in self.parts)


@dataclass(frozen=True, eq=False)
class BlendedMeasure(FittedMeasure):
    """distance = (Σ (weight · the part's distance) ^ power) ^ (1 / power), where the power is 1 or 2."""

    parts: tuple[FittedMeasure, ...]
    weights: tuple[float, ...]
    power: int = 1

    kind = "blend"
    share_rule = "The measure adds up several distances, and a column's share is the sum of its parts in them."

    def space(self, X: Any) -> Space:
        return self.space_of(bare_cases(X))

    def space_of(self, cases: Cases) -> Space:
        return self.blend([part.space_of(cases) for part in self.parts])

    def filled_space(self, cases: Cases) -> Space:
        return self.blend([part.filled_space(cases) for part in self.parts])

    def keeping(self, cases: Cases, names: Collection[Any]) -> Space:
        return self.blend([part.keeping(cases, names) for part in self.parts])

    def alone(self, cases: Cases, name: Any) -> Space:
        return next(part for part in self.parts if name in part.columns).alone(cases, name)

    def space_with(self, X: Any, name: Any, donors: Any) -> Space:
        return self.blend([part.space_with(X, name, donors) for part in self.parts])

    def blend(self, spaces: list[Space]) -> Space:
        """The whole space, from the same rows in each part's."""
        points = [space.euclidean_points for space in spaces]
        if self.power == 1 or any(part is None for part in points):
            return BlendedSpace(tuple(spaces), self.weights, self.power)
        # Euclidean parts make one Euclidean space, which is much quicker to search.
        values = np.concatenate([weight * np.asarray(part) for weight, part in zip(self.weights, points, strict=True)])
        return ColumnSpace(values, Formula.euclidean(len(values), noise=1e-20))

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for part in self.parts for note in part.notes))

    def notes_on(self, X: Any) -> list[str]:
        return list(dict.fromkeys(note for part in self.parts for note in part.notes_on(X)))

    def row_codes(self, X: Any) -> Floats | None:
        by_columns = {tuple(part.columns): part for part in reversed(self.parts)}
        found = [codes for part in by_columns.values() if (codes := part.row_codes(X)) is not None]
        return np.concatenate(found) if found else None

    @property
    def columns(self) -> list[Any]:
        return [name for name, _ in self._places]

    @property
    def schemas(self) -> list[Schema]:
        return [schema for part in self.parts for schema in part.schemas]

    @cached_property
    def _places(self) -> dict[tuple[Any, int], int]:
        keys = dict.fromkeys(key for part in self.parts for key in _numbered(part.columns))
        return {key: place for place, key in enumerate(keys)}

    def _terms(self, query: Any, others: Any) -> Floats:
        own, theirs = (
            BlendedSpace(tuple(part.space(rows) for part in self.parts), self.weights, self.power)
            for rows in (query, others)
        )
        sizes = theirs.terms(np.array([0]), own)
        total = np.zeros((len(others), len(self._places)))
        for part, size in zip(self.parts, sizes, strict=True):
            places = [self._places[key] for key in _numbered(part.columns)]
            total[:, places] += part.shares(query, others).to_numpy() * size.T
        return total

    def pair_shares(self, cases: Cases, anchors: Integers) -> Floats:
        spaces = tuple(part.space_of(cases) for part in self.parts)
        sizes = BlendedSpace(spaces, self.weights, self.power).terms(anchors)
        total = np.zeros((len(anchors), len(cases), len(self._places)))
        for part, size in zip(self.parts, sizes, strict=True):
            places = [self._places[key] for key in _numbered(part.columns)]
            total[:, :, places] += part.pair_shares(cases, anchors) * size[:, :, None]
        return as_shares(total)

    def mean_shares(self, X: Any) -> pd.Series:
        """Nearly all texts or long vectors are far apart, so beside them a part counts by how much its distances vary.

        A share that the user insisted on was set as a share of the distance itself, and is reported so.
        """
        is_steered = self.origin is not None and bool(self.origin.recipe.least_shares)
        if is_steered or not any(isinstance(part, CompoundMeasure) for part in self.parts):
            return super().mean_shares(X)
        sample, anchors = share_sample(X)
        spaces = tuple(part.space_of(sample) for part in self.parts)
        is_other = anchors[:, None] != np.arange(len(sample))
        shares = np.zeros(len(self._places))
        for part, size in zip(self.parts, BlendedSpace(spaces, self.weights, self.power).terms(anchors), strict=True):
            places = [self._places[key] for key in _numbered(part.columns)]
            within = as_shares(part.pair_shares(sample, anchors).mean(axis=(0, 1)).clip(min=0))
            shares[places] += within * (size[is_other].std() if is_other.any() else 0.0)
        return pd.Series(as_shares(shares), self.columns, name="share").sort_values(ascending=False, kind="stable")

    @property
    def minkowski_power(self) -> float | None:
        if len(self.parts) == 1:
            return self.parts[0].minkowski_power
        alike = all(part.is_minkowski and part.minkowski_power == self.power for part in self.parts)
        return float(self.power) if alike else None

    @property
    def is_minkowski(self) -> bool:
        return self.minkowski_power is not None and self.parts[0].is_minkowski

    def _coordinates(self, X: Any) -> Floats:
        return np.vstack([weight * part._coordinates(X) for part, weight in zip(self.parts, self.weights, strict=True)])

    @property
    def coordinate_names(self) -> list[str]:
        return [f"{part.name}: {name}" for part in self.parts for name in part.coordinate_names]

    @property
    def file_version(self) -> int:
        return 3  # Earlier versions need its origin in its own record.

    def record(self) -> Record:
        parts = {"power": self.power, "weights": list(self.weights), "parts": [part.record() for part in self.parts]}
        return super().record() | parts

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        parts = _sharing_schemas([read_part(part) for part in record["parts"].each()])
        weights = record["weights"].numbers(len(parts), 1 / LARGEST_WEIGHT).tolist()
        power = record["power"].whole(1, 2)
        return cls(record["name"].text(), parts, tuple(weights), power)


def _sharing_schemas(parts: list[FittedMeasure]) -> tuple[FittedMeasure, ...]:
    """Let adjacent parts with equal columns hold one schema, as when they were learned, so rows are encoded once."""
    for place, (before, part) in enumerate(pairwise(parts), 1):
        if isinstance(before, SchemaMeasure) and isinstance(part, SchemaMeasure) and part.schema.equals(before.schema):
            parts[place] = replace(part, schema=parts[place - 1].schemas[0])
    return tuple(parts)


def _numbered(names: list[Any]) -> list[tuple[Any, int]]:
    """Tell apart the columns that have the same name."""
    counters: dict[Any, Iterator[int]] = defaultdict(count)
    return [(name, next(counters[name])) for name in names]
