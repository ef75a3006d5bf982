"""Measures that compare two rows column by column and add up the differences, as Euclidean and Gower do."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.quantities import in_units
from coat_core.errors import InputError
from coat_core.fields import Field, Record
from coat_core.measures.columns.categorical import indicators
from coat_core.measures.columns.schema import Schema, read_schema
from coat_core.measures.kernels import CHORD, CYCLIC, GLOBE, LINEAR, RELATIVE, THRESHOLD
from coat_core.measures.kinds.base import EncodedMeasure, Reader, as_shares
from coat_core.measures.scalings import Scale, scaled_columns, warp_columns
from coat_core.measures.space import ColumnSpace, Formula, Space

_COMPARISONS = {
    "linear": LINEAR,
    "threshold": THRESHOLD,
    "cyclic": CYCLIC,
    "relative": RELATIVE,
    "chord": CHORD,
    "globe": GLOBE,
}
_MOST_INDICATORS = 5_000
_KNOWN_ENOUGH = 0.5  # Of what an average row has. A match on less than half of that says more about gaps than rows.


@dataclass(frozen=True, eq=False)
class ColumnMeasure(EncodedMeasure):
    """The formula sees each number warped by its scale, and times its factor. If `centred`, it sees scaled numbers.

    The scale's spread belongs in the formula's weights. Whole numbers then subtract exactly, and ties stay ties.
    """

    factors: Floats
    formula: Formula
    centred: bool = False

    kind = "columns"

    def place(self, encoded: Floats) -> ColumnSpace:
        values = encoded.copy() if self.formula.importance is not None else self.schema.filled(encoded)
        values = scaled_columns(values, self.scales) if self.centred else warp_columns(values, self.scales)
        decimal = self.factors != 1
        values[decimal] = in_units(values[decimal], self.factors[decimal, None])
        return ColumnSpace(values, self.formula)

    def filled_space(self, cases: Cases) -> ColumnSpace:
        return self.place(self.schema.filled(self.schema.encoded(cases)))

    def plain_sum(self, cases: Cases) -> ColumnSpace | None:
        space = self.space_of(cases)
        plain = np.isfinite(self.formula.power) and (self.formula.comparisons == LINEAR).all()
        return space if plain and not np.isnan(space.values).any() else None

    @property
    def share_rule(self) -> str:
        if self.formula.power == np.inf:
            return "Only the column that differs most counts, so it has the whole share."
        raised = "squared" if self.formula.power == 2 else f"raised to the power {self.formula.power:g}"
        return "" if self.formula.power == 1 else f"The shares are those of the differences {raised}, which add up."

    def _terms(self, query: Any, others: Any) -> Floats:
        return np.asarray(self._terms_between(self.space(query), np.array([0]), self.space(others))[0])

    def pair_shares(self, cases: Cases, anchors: Integers) -> Floats:
        placed = self.space_of(cases)
        return as_shares(self._terms_between(placed, anchors, placed))

    def _terms_between(self, own: ColumnSpace, anchors: Integers, placed: ColumnSpace) -> Floats:
        """Anchors × placed cases × columns."""
        plain = replace(self.formula, importance=None)
        terms = np.zeros((len(anchors), len(placed), len(self.scales)))
        for place in range(len(self.scales)):
            formula = plain.take(np.array([place]))
            few, many = (ColumnSpace(space.values[[place]], formula) for space in (own, placed))
            terms[:, :, place] = many.separations(anchors, few)
        return terms * (terms == terms.max(axis=2, keepdims=True)) if plain.power == np.inf else terms

    def keeping(self, cases: Cases, names: Collection[Any]) -> ColumnSpace:
        if not len(places := np.flatnonzero([name in names for name in self.columns])):
            return ColumnSpace(np.zeros((1, len(cases))), Formula.euclidean(1))
        return ColumnSpace(self.space_of(cases).values[places], self.formula.take(places))

    def alone(self, cases: Cases, name: Any) -> Space:
        space = self.keeping(cases, [name])
        # A column that a user's own measure switches off is still worth a look.
        return space if space.formula.weights.any() else super().alone(cases, name)

    @property
    def minkowski_power(self) -> float | None:
        formula = self.formula
        comparisons, parameters = self.schema.differences(formula.power)
        usual = np.array_equal(formula.comparisons, comparisons) and np.array_equal(formula.parameters, parameters)
        # Only squares add a point's coordinates up to the line between two points.
        linear = usual and formula.importance is None and (formula.power == 2 or not self.schema.round.any())
        narrow = sum(len(column.labels) for column in self.schema.columns) <= _MOST_INDICATORS
        return float(formula.power) if linear and narrow and formula.power >= 1 else None

    def _coordinates(self, X: Any) -> Floats:
        """A column's categories are followed by one coordinate for a gap, and one for all unseen categories."""
        parts, weights = [], self.formula.weights * self.formula.unit
        for column, cells, weight in zip(self.schema.columns, self.space(X).values, weights, strict=True):
            if column.labels:
                codes = np.arange(column.fill + 2)
                # Two categories differ in two indicators, which must add up to one difference.
                parts.append(indicators(np.minimum(cells, codes[-1]), codes) * weight * 0.5 ** (1 / self.formula.power))
            else:
                parts.append(column.coordinates(cells, Scale()) * column.unit * weight)
        return np.concatenate(parts)

    @property
    def coordinate_names(self) -> list[str]:
        names = []
        for column in self.schema.columns:
            known, others = column.coordinate_names, [f"{column.name} is missing", f"{column.name} is new"]
            names += [*known[: int(column.fill)], *others] if column.labels else known
        return names

    @property
    def file_version(self) -> int:
        return 3 if self.formula.least_known else super().file_version

    def _gaps_record(self) -> Record:
        return {"least_known": self.formula.least_known} if self.formula.least_known else {}

    def record(self) -> Record:
        record, formula = super().record(), self.formula
        names = {code: name for name, code in _COMPARISONS.items()}
        for place, column in enumerate(record["columns"]):
            column |= {
                "multiplier": float(self.factors[place]),
                "comparison": names[formula.comparisons[place]],
                "parameter": _finite_or_none(formula.parameters[place]),
                "weight": float(formula.weights[place]),
            }
        record |= self._gaps_record()
        return record | {
            "centred": self.centred,
            "power": _finite_or_none(formula.power),
            "root": float(formula.root),
            "unit": float(formula.unit),
            "noise": float(formula.noise),
            "importance": None if formula.importance is None else formula.importance.tolist(),
        }

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        schema, scales = read_schema(record)
        columns, power, importance = record["columns"].each(), record.get("power"), record.get("importance")
        formula = Formula(
            comparisons=np.array([column["comparison"].choice(_COMPARISONS) for column in columns]),
            parameters=np.array([_parameter(column) for column in columns]),
            weights=np.array([column["weight"].number(0) for column in columns]),
            power=power.number(0.1, 20) if power else np.inf,
            root=record["root"].number(0.05, 10),
            unit=record["unit"].positive(),
            noise=record["noise"].number(0, 1e-9),
            importance=importance.numbers(len(columns), 1e-100, 1e100) if importance else None,
            least_known=read_least_known(record),
        )
        if not formula.weights.any():
            raise InputError("every column has a weight of 0.")
        factors = np.array([column["multiplier"].number(1, 1e9) for column in columns])
        return cls(record["name"].text(), schema, scales, factors, formula, record["centred"].flag())._checked()


def least_known(schema: Schema, importance: Floats, rows: int) -> float:
    """The share of the importance that two rows must both have, for a mean over their columns to be trusted."""
    known = [1 - column.gaps / rows for column in schema.columns]
    return _KNOWN_ENOUGH * float(np.average(known, weights=importance))


def read_least_known(record: Field) -> float:
    """Before version 3, one shared column was enough."""
    given = record.get("least_known")
    return given.number(0, 1) if given else 0.0


def _parameter(column: Field) -> float:
    comparison = column["comparison"].value
    if comparison in ("linear", "globe") and column.get("parameter") is None:
        return np.inf
    return column["parameter"].number(1e-100 if comparison in ("cyclic", "chord") else 0)


def _finite_or_none(number: float) -> float | None:
    return None if number == np.inf else float(number)  # JSON has no infinity.
