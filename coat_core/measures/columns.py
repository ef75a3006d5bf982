"""The feature columns: what was learned from the training rows, and how any rows become numbers."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.arrays import Flags, Floats
from coat_core.cases.cases import NOT_FEATURES, as_frame
from coat_core.cases.decimals import decimal_factor
from coat_core.errors import InputError, counted, listed
from coat_core.tables.kinds import column_kind

LARGEST_NUMBER = 1e300  # Two larger numbers could not be subtracted.
GAP_RULE = (
    "A missing number counts as its column's median and a missing category as a category of its own; Gower skips them."
)
_GAP_LABEL = "(missing)"


@dataclass(frozen=True)
class Column:
    """One feature. A date is a number of days. Categories are matched by their text, and coded by their place.

    `fill` replaces a gap: the median, or for categories the code after the last, so that gaps match each other.
    `factor` is the power of ten that makes the training numbers whole.
    """

    name: Any
    position: int
    kind: Literal["numeric", "date", "categorical"]
    fill: float
    factor: float = 1.0
    categories: tuple[str, ...] = ()
    gaps: int = 0

    @property
    def slots(self) -> tuple[str, ...]:
        """The labels of a category column's indicators, by code."""
        return (*self.categories, _GAP_LABEL) if self.gaps and self.kind == "categorical" else self.categories

    def encode(self, cells: pd.Series) -> Floats:
        """Numbers or category codes, with NaN for a gap or an infinite number."""
        if self.kind != "categorical":
            return _numbers(cells, self.name, self.kind)
        codes, labels = _labels(cells)
        known = {label: code for code, label in enumerate(self.categories)}
        # An unseen category equals only itself. Its code comes from its text, so it is the same in every batch.
        by_label = [known.get(label, len(known) + 1 + zlib.crc32(label.encode(errors="replace"))) for label in labels]
        return np.array([*by_label, np.nan])[codes]


@dataclass(frozen=True)
class Schema:
    """The features of a training table that had `width` columns; `named` if they had names to match by."""

    columns: tuple[Column, ...]
    width: int
    named: bool
    remarks: tuple[str, ...] = ()

    @property
    def notes(self) -> list[str]:
        return self.notes_under(GAP_RULE)

    def notes_under(self, gap_rule: str) -> list[str]:
        """The `remarks` on the training columns, and their gaps with the rule by which a measure treats them."""
        return [*self.remarks, *_gap_notes({column.name: column.gaps for column in self.columns}, gap_rule)]

    @cached_property
    def categorical(self) -> Flags:
        return np.array([column.kind == "categorical" for column in self.columns])

    def cells(self, X: Any) -> list[pd.Series]:
        return [cells for _, cells in self._features(X).items()]

    def _features(self, X: Any) -> pd.DataFrame:
        """The features of any rows: found by name if both sides have names, else by position."""
        frame = as_frame(X)
        if self.named and _has_names(frame):
            if absent := [column.name for column in self.columns if column.name not in frame.columns]:
                raise InputError(
                    f"These rows lack the column {listed(absent)}, which the measure was fitted on. "
                    "Keep it among the features, or add it even if it is empty."
                )
            return frame[[column.name for column in self.columns]]
        if frame.shape[1] != self.width:
            raise InputError(
                f"The new rows have {counted(frame.shape[1], 'column')}, not {self.width:,} as in training."
            )
        return frame.iloc[:, [column.position for column in self.columns]]

    def encode(self, X: Any) -> Floats:
        """A columns × rows array of numbers and category codes, with NaN for gaps."""
        features = self._features(X)
        if all(column.kind == "numeric" for column in self.columns) and (features.dtypes == "float64").all():
            numbers = np.array(features.to_numpy().T, order="C")  # At once: a wide table has thousands of columns.
            if not (np.abs(numbers) > LARGEST_NUMBER).any():
                return numbers
        pairs = zip(self.columns, features.items(), strict=True)
        return np.array([column.encode(cells) for column, (_, cells) in pairs])

    def filled(self, encoded: Floats) -> Floats:
        return np.where(np.isnan(encoded), np.array([[column.fill] for column in self.columns]), encoded)

    def notes_on(self, X: Any, gap_rule: str = GAP_RULE) -> list[str]:
        """What is unusual in new rows: unseen categories and gaps."""
        notes, gaps = [], {}
        for column, cells in zip(self.columns, self.cells(X), strict=True):
            encoded = column.encode(cells)
            gaps[column.name] = int(np.isnan(encoded).sum())
            if column.kind == "categorical" and (unseen := encoded > len(column.categories)).any():
                notes.append(
                    f"{column.name!r} holds {listed(cells[unseen].unique(), 5)}, not seen in training, in "
                    f"{counted(int(unseen.sum()), 'row')}. It counts as different from every known category."
                )
        return notes + _gap_notes(gaps, gap_rule)


def fit_schema(frame: pd.DataFrame) -> Schema:
    """Decide each column's role. Identifiers, free text and empty columns are left out, with a note."""
    columns, left_out, infinite = [], {}, []
    for position, (name, cells) in enumerate(frame.items()):
        kind = _kind(cells, name)
        if kind in NOT_FEATURES:
            left_out[name] = NOT_FEATURES[kind]
        elif column := _fit_column(name, position, cells, kind):
            columns.append(column)
        else:
            left_out[name] = "empty"
        if types.is_float_dtype(cells) and np.isinf(cells.to_numpy(dtype=float, na_value=np.nan)).any():
            infinite.append(name)
    notes = [
        f"Not used as a feature, being {reason}: {listed(name for name in left_out if left_out[name] == reason)}."
        for reason in dict.fromkeys(left_out.values())
    ]
    if not columns:
        raise InputError(" ".join(["No column holds numbers, categories or dates to compare rows by.", *notes]))
    if infinite:
        notes.append(f"Infinite values in {listed(infinite)} count as missing.")
    if dates := [column.name for column in columns if column.kind == "date"]:
        notes.append(f"Dates in {listed(dates)} are compared as numbers of days.")
    return Schema(tuple(columns), frame.shape[1], _has_names(frame), tuple(notes))


def _has_names(frame: pd.DataFrame) -> bool:
    return bool(frame.columns.is_unique) and all(isinstance(name, str) for name in frame.columns)


def _gap_notes(gaps: dict[Any, int], rule: str) -> list[str]:
    if not (names := [name for name, count in gaps.items() if count]):
        return []
    return [f"{counted(sum(gaps.values()), 'missing cell')} in {listed(names, 6)}. {rule}"]


def _kind(cells: pd.Series, name: Any) -> str:
    if types.is_complex_dtype(cells):
        raise InputError(f"The column {name!r} holds complex numbers. Split it into real and imaginary parts.")
    if types.is_datetime64_any_dtype(cells) or types.is_timedelta64_dtype(cells):
        return "date"
    if isinstance(cells.dtype, pd.CategoricalDtype) or types.is_bool_dtype(cells):
        return "categorical"
    if types.is_numeric_dtype(cells):
        # Only its name can give away a numeric identifier; the columns of an array are all features.
        suspect = isinstance(name, str) and types.is_integer_dtype(cells)
        return "identifier" if suspect and column_kind(cells) == "identifier" else "numeric"
    content = types.infer_dtype(cells, skipna=True)
    if content in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "numeric"
    if content in ("date", "datetime"):
        return "date"
    kind = column_kind(cells.astype("str"))
    return kind if kind in ("identifier", "text") else "categorical"


def _fit_column(name: Any, position: int, cells: pd.Series, kind: Any) -> Column | None:
    if kind == "categorical":
        codes, labels = _labels(cells)
        categories, gaps = tuple(sorted(set(labels))), int((codes < 0).sum())
        return Column(name, position, kind, float(len(categories)), 1.0, categories, gaps) if labels else None
    numbers = _numbers(cells, name, kind)
    present = numbers[~np.isnan(numbers)]
    if not len(present):
        return None
    gaps = len(numbers) - len(present)
    return Column(name, position, kind, float(np.median(present)), decimal_factor(present), gaps=gaps)


def _labels(cells: pd.Series) -> tuple[Any, list[str]]:
    """Codes (−1 for a gap) and each code's text. A gap turns whole numbers into floats, so 3.0 reads as '3'."""
    try:
        codes, values = pd.factorize(cells)
    except TypeError:
        codes, values = pd.factorize(cells.astype("str"))
    return codes, [str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values]


def _numbers(cells: pd.Series, name: Any, kind: str) -> Floats:
    try:
        if kind == "date":
            if not types.is_timedelta64_dtype(cells):
                cells = pd.to_datetime(cells, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
            cells = cells / pd.Timedelta(days=1)
        numbers = cells.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        expected = "dates" if kind == "date" else "numbers"
        raise InputError(f"The column {name!r} must hold {expected}, as in training: {error}.") from None
    if not (np.abs(numbers) > LARGEST_NUMBER).any():
        return numbers
    numbers = np.where(np.isinf(numbers), np.nan, numbers)
    if (np.abs(numbers) > LARGEST_NUMBER).any():
        raise InputError(
            f"The column {name!r} holds numbers beyond {LARGEST_NUMBER:g}. Divide it, or mark them as missing."
        )
    return numbers
