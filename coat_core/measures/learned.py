"""The shape of a learned measure, and the rows on which it may be judged. `analysis.learning` does the learning."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats, Integers
from coat_core.errors import counted, listed
from coat_core.measures.columns import Column, Schema
from coat_core.measures.fitted import EncodedMeasure
from coat_core.measures.scalings import Scale
from coat_core.measures.seen import SeenRows
from coat_core.measures.space import ColumnSpace, Formula

FEWEST_UNSEEN = 20
_CHANCE_MATCHES = 0.002  # Four times the share of new rows that `SeenRows` mistakes for seen ones.


@dataclass(frozen=True, eq=False)
class LearnedMeasure(EncodedMeasure):
    """d² = ‖weights · (u − v)‖² + ‖directions @ (u − v)‖², between the rows' `inputs` u and v.

    It was learned from `rows` rows. `seen` is None if so many were equal that a match would prove nothing.
    """

    name: str
    schema: Schema
    scales: tuple[Scale, ...]
    weights: Floats
    directions: Floats
    target: str = ""
    rows: int = 0
    seen: SeenRows | None = None

    def inputs(self, encoded: Floats) -> Floats:
        return input_vectors(self.schema, self.scales, encoded)

    def place(self, encoded: Floats) -> ColumnSpace:
        inputs, used = self.inputs(encoded), self.weights > 0
        values = np.concatenate([self.weights[used, None] * inputs[used], self.directions @ inputs])
        return ColumnSpace(values, Formula.euclidean(len(values), noise=1e-20))

    @property
    def coordinate_names(self) -> list[str]:
        kept = self.input_weights.index[self.weights > 0]
        return [*kept, *(f"direction {number + 1}" for number in range(len(self.directions)))]

    @property
    def input_weights(self) -> pd.Series:
        """How far a row moves when one input alone changes: a number by a standard deviation, or an indicator by 1."""
        names = [name for column in self.schema.columns for name in input_names(column)]
        return pd.Series(np.hypot(self.weights, np.linalg.norm(self.directions, axis=0)), names, name="weight")

    def column_shares(self, X: Any) -> pd.Series:
        """How much each column alone moves these rows, as a share of the squared distance. Largest first."""
        inputs = self.inputs(self.schema.encode(X))
        inputs -= inputs.mean(axis=1, keepdims=True)
        bounds = np.cumsum([0, *(len(input_names(column)) for column in self.schema.columns)])
        spreads = np.array(
            [
                np.sum((self.weights[part, None] * inputs[part]) ** 2)
                + np.sum((self.directions[:, part] @ inputs[part]) ** 2)
                for part in map(slice, bounds, bounds[1:])
            ]
        )
        shares = pd.Series(spreads / (spreads.sum() or 1.0), [column.name for column in self.schema.columns])
        return shares.sort_values(ascending=False, kind="stable").rename("share")

    def has_seen(self, X: Any) -> Flags:
        """Which of these rows equal, in every feature, one that it was learned from, as far as it can tell."""
        encoded = self.schema.encode(X)
        if self.seen is not None:
            seen = self.seen.holds(encoded)
            if seen.sum() > _CHANCE_MATCHES * len(seen) + 1:
                return seen
        return np.zeros(encoded.shape[1], bool)

    @property
    def notes(self) -> list[str]:
        goal = f" to fit {self.target!r}" if self.target else ""
        return [
            f"{self.name!r} was learned from {counted(self.rows, 'row')}{goal}. Any figure measured on those rows "
            "flatters it: judge it only on rows that it did not see."
        ]

    def notes_on(self, X: Any) -> list[str]:
        notes, with_gaps = [], []
        for column, cells in zip(self.schema.columns, self.schema.encode(X), strict=True):
            if np.isnan(cells).any():
                with_gaps.append(column.name)
            if column.kind == "categorical" and (rare := int((cells > len(column.categories)).sum())):
                notes.append(
                    f"In {counted(rare, 'row')}, {column.name!r} holds a category that was absent or rare when "
                    f"{self.name!r} was learned. All such categories count as one."
                )
        if with_gaps:
            notes.append(
                f"{listed(with_gaps, 6)}: a missing number counts as its column's median, and a missing category as "
                "a category of its own."
            )
        return notes


def input_names(column: Column) -> list[str]:
    """A number is one input, and a second says where it is missing. Each category is an input of 0 or 1."""
    if column.kind == "categorical":
        return [f"{column.name} = {label}" for label in column.slots]
    return [str(column.name), f"{column.name} is missing"] if column.gaps else [str(column.name)]


def input_vectors(schema: Schema, scales: tuple[Scale, ...], encoded: Floats) -> Floats:
    """Inputs × rows, in the order of `input_names`."""
    parts = []
    for column, scale, cells, filled in zip(schema.columns, scales, encoded, schema.filled(encoded), strict=True):
        if column.kind == "categorical":
            parts.append(filled == np.arange(len(column.slots))[:, None])
        else:
            parts += [scale(filled)[None], np.isnan(cells)[None]] if column.gaps else [scale(filled)[None]]
    return np.concatenate(parts, dtype=float)


def unseen_rows(measures: Iterable[Any], X: Any) -> tuple[Integers | None, list[str]]:
    """The positions in X on which these measures can be compared fairly (None for all), and notes that say why."""
    learned = [measure for measure in measures if isinstance(measure, LearnedMeasure)]
    seen = {measure: flags for measure in learned if (flags := measure.has_seen(X)).any()}
    if not seen:
        return None, []
    names, unseen = listed(measure.name for measure in seen), np.flatnonzero(~np.any(list(seen.values()), axis=0))
    if len(unseen) < FEWEST_UNSEEN:
        return None, [
            f"{names} was learned from these very rows, so its figures are too good and its place is not earned. "
            "Rank it on other rows, or learn it with `coat learn`, which holds some rows out."
        ]
    return unseen, [f"Every measure is judged on the {len(unseen):,} rows that {names} was not learned from."]
