"""The columns of a training table together, and how any rows become numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases, as_frame, has_names
from coat_core.cases.kinds import UNCHOSEN_TEXT, compound_kinds, feature_kind
from coat_core.cases.meanings import Meanings, read_meaning
from coat_core.cases.quantities import as_numbers
from coat_core.cases.selection import NOT_FEATURES
from coat_core.cases.vectors import with_runs
from coat_core.errors import InputError, counted, listed
from coat_core.fields import Field, Record
from coat_core.measures.columns import COLUMN_KINDS, Column
from coat_core.measures.scalings import MOST_KNOTS, Scale
from coat_core.parallel import map_on_cores

GAP_RULE = (
    "A missing number counts as its column's median and a missing category as a category of its own; Gower skips them."
)
_PLAIN_NUMBERS = set(map(np.dtype, ["f8", "f4", "i8", "i4"]))
_LARGEST_PLAIN = 2.0**53  # A larger number may have lost digits or be infinite, which its column must check.
_MOST_KNOTS_IN_ALL, _FEWEST_KNOTS = 2_000_000, 2_000
Scales = tuple[Scale, ...]


@dataclass(frozen=True)
class Schema:
    """The features of a training table that had `width` columns. It is `named` if they had names to match by."""

    columns: tuple[Column, ...]
    width: int
    named: bool
    remarks: tuple[str, ...] = ()

    @cached_property
    def names(self) -> list[Any]:
        return [column.name for column in self.columns]

    @cached_property
    def sources(self) -> list[Any]:
        """The names of the table's columns that each column reads, in turn."""
        return [source for column in self.columns for source in column.sources]

    @cached_property
    def positions(self) -> list[int]:
        return [position for column in self.columns for position in column.positions]

    @property
    def meanings(self) -> Meanings:
        return Meanings({column.name: column.meaning for column in self.columns if column.meaning})

    @cached_property
    def round(self) -> Flags:
        return np.array([column.is_round for column in self.columns])

    @cached_property
    def categorical(self) -> Flags:
        return np.array([bool(column.labels) for column in self.columns])

    @cached_property
    def is_numeric(self) -> bool:
        """Whether every column is a plain number, so that all can be treated at once."""
        return all(column.kind == "numeric" for column in self.columns)

    def differences(self, power: float) -> tuple[Integers, Floats]:
        """Each column's comparison in the kernels, and its parameter, under a metric with this power."""
        comparisons, parameters = zip(*(column.difference(power) for column in self.columns), strict=True)
        return np.array(comparisons), np.array(parameters, float)

    @cached_property
    def fills(self) -> Floats:
        """A typical row, as a columns × 1 array."""
        return np.array([[column.fill] for column in self.columns])

    def features(self, X: Any) -> pd.DataFrame:
        """The cells of any rows, with one column for each of these."""
        frame = self._source_cells(as_frame(X))
        if self.sources == self.names:
            return frame
        sources = (cells for _, cells in frame.items())
        joined = [column.joined(list(islice(sources, len(column.sources)))).array for column in self.columns]
        return pd.DataFrame(dict(enumerate(joined)), frame.index).set_axis(self.names, axis="columns")

    def _source_cells(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The `sources`: found by name if both sides have names, and else by position."""
        if self.width == len(self.sources) and frame.columns.tolist() == self.sources:
            return frame  # Picking columns takes longer than all the rest of a single query.
        if self.named and has_names(frame):
            frame = with_runs(frame, self.sources)
            if absent := [name for name in dict.fromkeys(self.sources) if name not in frame.columns]:
                raise InputError(
                    f"These rows lack the column {listed(absent)}, which the measure was fitted on. "
                    "Keep it among the features, or add it even if it is empty."
                )
            return frame[self.sources]
        if self._has_labels_of(frame):
            return frame[self.sources]
        if frame.shape[1] != self.width:
            raise InputError(
                f"The new rows have {counted(frame.shape[1], 'column')}, not {self.width:,} as in training."
            )
        return frame.iloc[:, self.positions]

    def _has_labels_of(self, frame: pd.DataFrame) -> bool:
        """Whether both sides have the same labels of another type, such as years. An array's merely count from 0."""
        theirs = frame.columns
        are_positions = theirs.tolist() == list(range(len(theirs))) or self.sources == self.positions
        are_distinct = theirs.is_unique and len(set(self.sources)) == len(set(self.positions))
        return not are_positions and are_distinct and set(self.sources) <= set(theirs)

    def cells(self, X: Any, column: Column) -> pd.Series:
        return replace(self, columns=(column,)).features(X).iloc[:, 0]

    def encode(self, X: Any) -> Floats:
        """A columns × rows array of numbers and category codes, with NaN for gaps."""
        features = self.features(X)
        if self.is_numeric and set(features.dtypes.tolist()) <= _PLAIN_NUMBERS:
            numbers = np.array(features.to_numpy(float).T, float, order="C")  # At once: a table can be very wide.
            if not (np.abs(numbers) >= _LARGEST_PLAIN).any():
                return numbers
        each = zip(self.columns, features.items(), strict=True)
        return np.vstack([column.encode(cells) for column, (_, cells) in each])

    def encoded(self, cases: Cases) -> Floats:
        """`encode`, kept with the cases, because all the measures of a ranking ask for it. Do not change it."""
        schema, encoded = cases.cache.get("encoded", (None, None))
        if schema is not self:
            cases.cache["encoded"] = _, encoded = self, self.encode(cases.X)
        return encoded

    def filled(self, encoded: Floats) -> Floats:
        return np.where(np.isnan(encoded), self.fills, encoded)

    def notes(self, gap_rule: str = GAP_RULE) -> list[str]:
        """The `remarks` on the training columns, and their gaps with the rule by which a measure treats them."""
        return [*self.remarks, *gap_notes({column.name: column.gaps for column in self.columns}, gap_rule)]

    def notes_on(self, X: Any, gap_rule: str) -> list[str]:
        """What is unusual in new rows: unseen categories and gaps."""
        notes, gaps, features = [], {}, self.features(X)
        for place, (column, encoded) in enumerate(zip(self.columns, self.encode(X), strict=True)):
            gaps[column.name] = int(np.isnan(encoded).sum())
            if (unseen := column.unseen(encoded)).any():
                notes.append(
                    f"{column.name!r} holds {listed(features.iloc[unseen, place].unique(), 5)}, not seen in training, "
                    f"in {counted(int(unseen.sum()), 'row')}. It counts as different from every known category."
                )
        return notes + self.spelling_notes(X) + gap_notes(gaps, gap_rule)

    def spelling_notes(self, X: Any) -> list[str]:
        """How labels were matched, and which cells could not be read."""
        features = self.features(X)
        places = [place for place, column in enumerate(self.columns) if column.labels or column.meaning]
        return [note for place in places for note in self.columns[place].remarks_on(features.iloc[:, place])]

    def equals(self, other: "Schema") -> bool:
        own, theirs = (schema.record((Scale(),) * len(schema.columns)) for schema in (self, other))
        return own == theirs

    def record(self, scales: Scales) -> Record:
        return {"width": self.width, "named": self.named, "columns": list(map(_column_record, self.columns, scales))}


def _column_record(column: Column, scale: Scale) -> Record:
    name = int(column.name) if isinstance(column.name, int | np.integer) else str(column.name)
    record: Record = {"name": name, "position": column.position, "type": column.kind, "gaps": column.gaps}
    if column.compound:
        record["comparison"] = column.comparison
    if column.meaning:
        record |= {"meaning": column.meaning.record(), "more_positions": list(column.more_positions)}
    return record | column.record() | (scale.record() if column.has_scale else {})


def read_schema(file: Field, *, compound: bool = False) -> tuple[Schema, Scales]:
    """The reverse of `Schema.record`. A file holds either ordinary columns, or one that is `compound`."""
    width, named, columns, scales = file["width"].whole(1), file["named"].flag(), [], []
    kinds = {name: kind for name, kind in COLUMN_KINDS.items() if kind.compound == compound}
    for record in file["columns"].each(1 if compound else None):
        kind, comparison = record["type"].choice(kinds), record["comparison"].text() if compound else ""
        if compound and not kind.about(comparison):
            record["comparison"].refuse(f"a comparison of {kind.content}, such as {listed(kind.comparisons)}")
        name = record["name"].value if type(record["name"].value) is int and not named else record["name"].text()
        position, gaps = record["position"].whole(0, width - 1), record["gaps"].whole()
        column = kind(name, position, gaps, comparison=comparison)
        column = _with_meaning(column, record, width) if kind.has_meaning else column
        columns.append(column.read(record))
        scales.append(Scale.read(record) if column.has_scale else Scale())
    keys = {column.name if named else (column.positions, column.meaning) for column in columns}
    if len(keys) < len(columns):
        file["columns"].refuse("a list that holds each column once")
    return Schema(tuple(columns), width, named), tuple(scales)


def _with_meaning(column: Column, record: Field, width: int) -> Column:
    try:
        meaning = read_meaning(record["meaning"].value)
    except InputError as error:
        raise InputError(f"{record.path}.meaning is wrong. {error}") from None
    if meaning.kind != column.kind:
        record["meaning"]["kind"].refuse(repr(column.kind))
    more = record["more_positions"].each(len(meaning.sources(column.name)) - 1)
    return replace(column, meaning=meaning, more_positions=tuple(each.whole(0, width - 1) for each in more))


def compound_columns(frame: pd.DataFrame) -> dict[int, type[Column]]:
    """By position, the kind of each feature whose cells hold many values."""
    claimed = {place: _kind_of(frame.iloc[:, place], inferred) for place, inferred in compound_kinds(frame).items()}
    return {place: kind for place, kind in claimed.items() if kind}


def numbers_in_cells(frame: pd.DataFrame) -> dict[int, Floats]:
    """By position, rows × numbers for each compound feature whose cells hold numbers."""
    found = {place: kind.numbers_in(frame.iloc[:, place]) for place, kind in compound_columns(frame).items()}
    return {place: numbers for place, numbers in found.items() if numbers is not None}


def with_hashable_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """For checks that only ask which cells are equal: each compound feature as labels."""
    hashable = frame.copy(deep=False)
    for place, kind in compound_columns(frame).items():
        hashable.isetitem(place, kind.as_labels(frame.iloc[:, place]))
    return hashable


def _kind_of(cells: pd.Series, inferred: str) -> type[Column] | None:
    """The kind of column that claims these cells. None does for identifiers and for text that was not chosen."""
    return next((kind for kind in reversed(COLUMN_KINDS.values()) if kind.claims(cells, inferred)), None)


def schema_of(cases: Cases) -> Schema:
    """The cases' own schema, fitted once."""
    if "schema" not in cases.cache:
        cases.cache["schema"] = _fit_schema(cases.X, cases.meanings.within(cases.X.columns))
    return cases.cache["schema"]


def scales_of(cases: Cases, scaling: str) -> Scales:
    """One scale for each column of the cases' own schema, fitted once."""
    schema, scales = schema_of(cases), cases.cache.get(("scales", scaling))
    if scaling == "none":
        return tuple(column.fit_scale(scaling, np.zeros(0)) for column in schema.columns)
    if scales is None:
        # A long table is encoded a column at a time, and keeps fewer of its ranks, so it is never held twice.
        small = cases.X.size <= 5_000_000
        knots = MOST_KNOTS if small else max(_MOST_KNOTS_IN_ALL // len(schema.columns), _FEWEST_KNOTS)
        encoded = schema.encoded(cases) if small else None

        def fit_scale(place: int) -> Scale:
            column = schema.columns[place]
            if not column.has_scale:
                return Scale()
            cells = column.encode(column.training_cells(cases.X)) if encoded is None else encoded[place]
            present = cells[~np.isnan(cells)] if column.gaps else cells
            return column.fit_scale(scaling, present).thinned(knots)

        places = range(len(schema.columns))
        scales = list(map(fit_scale, places) if small else map_on_cores(fit_scale, places))
        cases.cache["scales", scaling] = scales
    return tuple(scales)


def _fit_schema(frame: pd.DataFrame, meanings: Meanings) -> Schema:
    """Decide each column's role. Identifiers, unchosen text and empty columns are left out, with a note."""
    columns: list[Column] = []
    left_out: dict[str, list[Any]] = {}
    infinite = []
    unread: list[str] = []  # Meanings that were settled on other rows may not fit all of these.
    replaced = {source for name, meaning in meanings.items() for source in meaning.replaces(name)}
    for name, meaning in meanings.items():
        first, *more = map(frame.columns.get_loc, meaning.sources(name))
        unfitted = COLUMN_KINDS[meaning.kind](name, first, meaning=meaning, more_positions=tuple(more))
        cells = unfitted.training_cells(frame)
        if fitted := unfitted.fit(cells):
            columns.append(fitted)
            unread += fitted.remarks_on(cells) if fitted.gaps else []
        else:
            left_out.setdefault("empty", []).append(name)
    for position, (name, cells) in enumerate(frame.items()):
        if name in replaced:
            continue
        kind = _kind_of(cells, inferred := feature_kind(cells))
        if kind and kind.compound:  # It has a measure of its own.
            continue
        if column := kind(name, position).fit(cells) if kind else None:
            columns.append(column)
        else:
            reason = NOT_FEATURES.get("text" if inferred == UNCHOSEN_TEXT else inferred, "empty")
            left_out.setdefault(reason, []).append(name)
        if cells.dtype.kind == "f" and (not column or column.gaps) and np.isinf(as_numbers(cells)).any():
            infinite.append(name)
    columns.sort(key=lambda column: (column.position, column.sources != (column.name,)))
    notes = [f"Not used as a feature, being {reason}: {listed(names)}." for reason, names in left_out.items()]
    if not columns:
        raise InputError(" ".join(["No column holds numbers, categories or dates to compare rows by.", *notes]))
    if infinite:
        notes.append(f"Infinite values in {listed(infinite)} count as missing.")
    for kind in COLUMN_KINDS.values():
        if names := [column.name for column in columns if type(column) is kind]:
            notes.append(kind.remark(names))
    return Schema(tuple(columns), frame.shape[1], has_names(frame), tuple(filter(None, [*notes, *unread])))


def gap_notes(gaps: dict[Any, int], rule: str) -> list[str]:
    if not (names := [name for name, count in gaps.items() if count]):
        return []
    return [f"{counted(sum(gaps.values()), 'missing cell')} in {listed(names, 6)}. {rule}"]
