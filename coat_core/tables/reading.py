"""How a table was read: all that is needed to read new rows in the same way, without the table itself."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.errors import InputError
from coat_core.fields import Field, Record
from coat_core.tables.grid import Spelling
from coat_core.tables.kinds import KINDS, Kind, label_of
from coat_core.tables.options import checked_options

_VERSION = 1
# The options of a file's layout are left out: a new file may have another separator, or no title.
_INHERITED_OPTIONS = ("missing", "missing_in", "not_missing", "merge_labels")


class Extent(NamedTuple):
    """The size of a column's numbers, which shows whether a new file writes them on the same scale."""

    low: float
    high: float
    typical: float
    """The median size of those that are not 0."""
    only_bits: bool
    """Whether each is 0 or 1."""


@dataclass(frozen=True)
class ColumnReading:
    """How one column was read. A kind of None is guessed anew for each file."""

    kind: Kind | None
    spelling: Spelling
    labels: tuple[Any, ...] = ()
    """The categories in their order, or the identifiers if they repeat and so may name groups."""
    ordered: bool = False
    extent: Extent | None = None

    @cached_property
    def labels_by_text(self) -> dict[str, Any]:
        """A table that was made in Python may have numbers or booleans as labels, but a file has only their text."""
        return {label_of(label): label for label in self.labels}

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(list(self.labels_by_text), dtype="str"), self.ordered)

    @classmethod
    def of(cls, values: pd.Series, kind: Kind, spelling: Spelling) -> Self:
        if kind == "constant" or (kind == "identifier" and types.is_numeric_dtype(values)):
            return cls(None, spelling)
        if types.infer_dtype(values).startswith("timedelta"):
            return cls(kind, Spelling(unit="days"))  # The measures count durations in days.
        if kind == "numeric":
            return cls(kind, spelling, extent=extent_of(values.to_numpy(float, na_value=np.nan)))
        if isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered:
            return cls(kind, spelling, tuple(values.dtype.categories.tolist()), ordered=True)
        if kind == "categorical" or (kind == "identifier" and values.nunique() < 0.9 * values.count()):
            return cls(kind, spelling, tuple(sorted(_distinct(values), key=label_of)))
        return cls(kind, spelling)

    def record(self) -> Record:
        return {
            "kind": self.kind,
            "spelling": self.spelling._asdict() | {"missing_codes": list(self.spelling.missing_codes)},
            "labels": [_plain(label) for label in self.labels],
            "ordered": self.ordered,
            "extent": self.extent._asdict() if self.extent else None,
        }

    @classmethod
    def read(cls, field: Field) -> Self:
        kind = field.get("kind")
        extent = field.get("extent")
        labels = tuple(_read_plain(label) for label in field["labels"].each(or_empty=True))
        if len(set(labels)) < len(labels):
            field["labels"].refuse("a list that holds each label once")
        return cls(
            kind.choice({name: name for name in KINDS}) if kind else None,
            _read_spelling(field["spelling"]),
            labels,
            field["ordered"].flag(),
            _read_extent(extent) if extent else None,
        )


@dataclass(frozen=True, repr=False)
class Reading:
    """How a table was read, as `Table.reading` gives it. `read_table(new, like=reading)` reads new rows alike.

    It holds the columns' names, kinds, labels and spellings, but none of the rows.

    Examples
    --------
    >>> record = cc.read_table(b"size;owner\\n1,5;Cy\\n2,25;Bo\\n").reading.record()
    >>> cc.read_table({"size": "1,250", "owner": "cy"}, like=cc.Reading.from_record(record)).frame.iloc[0].tolist()
    [np.float64(1.25), 'Cy']
    """

    columns: dict[Any, ColumnReading]
    options: dict[str, Any]
    """The options of `read_table` that also hold for new rows."""
    file_format: str | None = None
    encoding: str | None = None

    def __repr__(self) -> str:
        return f"<Reading of {len(self.columns):,} columns>"

    @property
    def vectors(self) -> list[Any]:
        """The names of the columns of vectors."""
        return [name for name, column in self.columns.items() if column.kind == "vector"]

    @classmethod
    def of(cls, columns: dict[Any, ColumnReading], given: Mapping[str, Any], read_as: Mapping[str, Any]) -> Self:
        """`given` and `read_as` are the table's `options` and `read_as`."""
        options = {name: given[name] for name in _INHERITED_OPTIONS if name in given}
        return cls(columns, checked_options(options).as_plain(), read_as.get("file_format"), read_as.get("encoding"))

    def record(self) -> Record:
        """A dict that JSON can hold. A name or label that is no text, number or boolean is kept as its text."""
        return {
            "version": _VERSION,
            "file_format": self.file_format,
            "encoding": self.encoding,
            "options": checked_options(self.options).as_plain(),
            "columns": [{"name": _plain(name), **column.record()} for name, column in self.columns.items()],
        }

    @classmethod
    def from_record(cls, record: Any) -> Self:
        """The reverse of `record`. A record that is damaged, or from a later release, raises an `InputError`."""
        field = Field(record, "reading")
        if field["version"].whole(1) > _VERSION:
            raise InputError("This way of reading files was saved by a later release. Upgrade CoAT Explorer.")
        entries = field["columns"].each()
        columns = {_read_plain(entry["name"]): ColumnReading.read(entry) for entry in entries}
        if len(columns) < len(entries):
            field["columns"].refuse("a list that names each column once")
        file_format = _optional_text(field, "file_format")
        encoding = _optional_text(field, "encoding")
        if encoding is not None:
            checked_options({"encoding": encoding})
        return cls(columns, _read_options(field["options"]), file_format, encoding)


def extent_of(numbers: np.ndarray) -> Extent | None:
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return None
    sizes = np.abs(numbers[numbers != 0])
    typical = float(np.median(sizes)) if len(sizes) else 0.0
    only_bits = bool(((numbers == 0) | (numbers == 1)).all())
    return Extent(float(numbers.min()), float(numbers.max()), typical, only_bits)


def _distinct(values: pd.Series) -> list[Any]:
    try:
        return list(values.dropna().unique().tolist())
    except (TypeError, NotImplementedError):  # Some cells, such as lists, cannot be hashed.
        return list(dict.fromkeys(map(str, values.dropna())))


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    is_plain = isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


def _read_plain(field: Field) -> Any:
    if isinstance(field.value, int | float):
        if not isinstance(field.value, bool):
            field.number()
        return field.value
    return field.text()


def _optional_text(field: Field, key: str) -> str | None:
    found = field.get(key)
    return found.text() if found else None


def _optional_flag(field: Field, key: str) -> bool | None:
    found = field.get(key)
    return found.flag() if found else None


def _read_spelling(field: Field) -> Spelling:
    decimal = field.get("decimal")
    return Spelling(
        decimal=decimal.choice({".": ".", ",": ","}) if decimal else None,
        day_first=_optional_flag(field, "day_first"),
        unit=field["unit"].text(),
        in_past=_optional_flag(field, "in_past"),
        missing_codes=tuple(code.number() for code in field["missing_codes"].each(or_empty=True)),
    )


def _read_extent(field: Field) -> Extent:
    low = field["low"].number()
    return Extent(low, field["high"].number(low), field["typical"].number(0), field["only_bits"].flag())


def _read_options(field: Field) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name in ("missing", "not_missing"):
        if cells := field.get(name):
            options[name] = cells.distinct_texts(or_empty=True)
    if by_column := field.get("missing_in"):
        if not isinstance(by_column.value, dict):
            by_column.refuse("an object")
        options["missing_in"] = {name: by_column[name].distinct_texts(or_empty=True) for name in by_column.value}
    if merge_labels := field.get("merge_labels"):
        options["merge_labels"] = merge_labels.flag()
    return options
