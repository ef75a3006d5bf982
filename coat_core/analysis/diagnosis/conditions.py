"""Conditions on one column, such as 'age is at least 40', in the user's own names and labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Literal, NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.cases.meanings import Cycle, Order, Place
from coat_core.cases.quantities import as_numbers
from coat_core.measures.columns.categorical import commonest
from coat_core.measures.columns.schema import schema_of

_QUANTILES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_MOST_ALL_TRIED = 12  # A column with no more values is cut at each of them. A cycle is cut at so many places.
_MOST_CATEGORIES = 30  # Any rarer one holds too few rows for a rule.

Test = Literal["is", "is not", "from", "under", "arc", "empty"]
Kind = Literal["number", "date", "order", "category", "cycle"]

_WORDS: dict[tuple[Kind, Test], str] = {
    ("number", "from"): "at least {}",
    ("number", "under"): "under {}",
    ("date", "from"): "{} or later",
    ("date", "under"): "before {}",
    ("order", "from"): "{} or above",
    ("order", "under"): "below {}",
}


@dataclass(frozen=True, eq=False)
class Feature:
    """A column's `values` for all cases, as numbers or codes, with NaN for a gap. `spell` writes one for a user."""

    name: str
    kind: Kind
    values: Floats
    spell: Callable[[float], str]
    cycle: Cycle | None = None

    @cached_property
    def conditions(self) -> list["Condition"]:
        """Those that are worth trying. They owe nothing to the outcome."""
        known = self.values[~np.isnan(self.values)]
        distinct = np.unique(known)
        found = [Condition(self, "empty")] if len(known) < len(self.values) else []
        if len(distinct) <= 2:
            return found + [Condition(self, "is", value) for value in distinct]
        if self.kind == "category":
            codes = commonest(self.values)[0][:_MOST_CATEGORIES]
            return found + [Condition(self, test, code) for test in ("is", "is not") for code in codes]
        if self.cycle is not None:
            stops = np.linspace(0, self.cycle.length, _MOST_ALL_TRIED, endpoint=False)
            is_coarse = self.cycle.labels or self.cycle.period in ("week", "year")
            stops = np.unique(np.floor(stops)) if is_coarse else stops
            return found + [Condition(self, "arc", start, stop) for start, stop in permutations(stops, 2)]
        cuts = distinct[1:] if len(distinct) <= _MOST_ALL_TRIED else _round_cuts(known)
        return found + [Condition(self, test, cut) for test in ("from", "under") for cut in cuts]


class Condition(NamedTuple):
    """An arc of a cycle runs from `value` up to `stop`, without it. A gap meets no condition but 'empty'."""

    feature: Feature
    test: Test
    value: float = np.nan
    stop: float = np.nan

    def holds(self, cases: Integers | slice) -> Flags:
        values = self.feature.values[cases]
        match self.test:
            case "empty":
                return np.asarray(np.isnan(values))
            case "is":
                return np.asarray(values == self.value)
            case "is not":
                return np.asarray((values != self.value) & ~np.isnan(values))
            case "from":
                return values >= self.value
            case "under":
                return values < self.value
        if self.value < self.stop:
            return (values >= self.value) & (values < self.stop)
        return (values >= self.value) | (values < self.stop)

    @property
    def words(self) -> str:
        """What follows 'COLUMN is'."""
        feature = self.feature
        if self.test == "empty":
            return "empty"
        value = feature.spell(self.value)
        if self.test in ("is", "is not"):
            return value if self.test == "is" else f"not {value}"
        if self.test != "arc":
            return _WORDS[feature.kind, self.test].format(value)
        assert feature.cycle is not None
        if not (feature.cycle.labels or feature.cycle.period == "week"):
            return f"from {value} until {feature.spell(self.stop)}"
        last = feature.spell(self.stop - 1)
        return value if last == value else f"from {value} to {last}"


def features_of(cases: Cases) -> list[Feature]:
    """The numbers, dates and categories. A place gives its two coordinates, and texts and vectors give nothing."""
    if not ordinary_columns(cases.X):
        return []
    schema = schema_of(cases)
    features = []
    for column, values in zip(schema.columns, schema.encoded(cases), strict=True):
        name = f"column {column.name}" if isinstance(column.name, int) else str(column.name)
        meaning = column.meaning
        if isinstance(meaning, Place):
            for source in column.sources:
                features.append(Feature(str(source), "number", as_numbers(cases.X[source]), "{:g}".format))
        elif isinstance(meaning, Cycle):
            features.append(Feature(name, "cycle", values, column.spelled, meaning))
        elif isinstance(meaning, Order):
            features.append(Feature(name, "order", values, column.spelled))
        elif column.labels:
            features.append(Feature(name, "category", values, column.spelled))
        else:
            features.append(Feature(name, "date" if column.kind == "date" else "number", values, column.spelled))
    return features


def _round_cuts(values: Floats) -> Floats:
    """Some quantiles, and the middle of the widest gap between the values. Each has as few digits as it can."""
    cuts = np.unique(np.quantile(values, _QUANTILES, method="higher"))
    if len(cuts) < 2:  # Nearly all are one value, so the cut is just above it.
        return np.sort(values[values > cuts[0]])[:1]
    gaps = np.diff(cuts)
    leeways = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    rounded = [_rounded(cut, leeway) for cut, leeway in zip(cuts.tolist(), leeways.tolist(), strict=True)]

    # Two clusters are best parted in the gap between them, which no quantile need hit.
    inner = np.unique(values[(values >= cuts[0]) & (values <= cuts[-1])])
    widest = np.diff(inner).argmax()
    low, high = inner[widest : widest + 2].tolist()
    return np.unique([*rounded, _rounded(low / 2 + high / 2, high - low)])


def _rounded(number: float, leeway: float) -> float:
    """It moves by no more than half of the leeway."""
    return round(number, -math.floor(math.log10(leeway))) + 0.0  # Adding 0 turns −0 into 0.
