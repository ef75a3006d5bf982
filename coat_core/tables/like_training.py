"""Read new rows as their training table was read."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, listed
from coat_core.tables.formats.frames import FRAME_FORMAT
from coat_core.tables.grid import Plan, Row, contains
from coat_core.tables.notes import Notes, quoted
from coat_core.tables.reading import ColumnReading, Reading, extent_of
from coat_core.tables.values import is_value
from coat_core.tables.values.gaps import is_missing_value
from coat_core.tables.values.labels import as_bit, fold
from coat_core.tables.values.spelled_numbers import number_in


def plan_like(like: Reading, name: Any, declared: Plan | None, file_format: str) -> Plan:
    """The plan for a column of new rows. `declared` is what their own file says about it."""
    column = like.columns[name]
    if column.kind is None:
        return Plan(declared=bool(declared and declared.declared))
    spelling = column.spelling
    # A workbook stores its numbers, so its decimal mark says nothing about that of a text file, nor the reverse.
    if file_format not in (like.file_format, FRAME_FORMAT):
        spelling = spelling._replace(decimal=None)
    labels = list(column.labels_by_text) if column.labels or column.kind == "categorical" else None
    if labels and column.ordered and declared and declared.ordered:
        own_order = declared.labels or []
        # New rows that have an order of their own show where their new labels belong.
        if [label for label in own_order if label in column.labels_by_text] == labels:
            return Plan(column.kind, spelling, own_order, ordered=True)
    dtype = column.dtype if column.kind == "categorical" else None
    return Plan(column.kind, spelling, labels, ordered=column.ordered, dtype=dtype)


def with_training_labels(values: Any, column: ColumnReading) -> Any:
    """Labels are read as text, but a training table that was made in Python may hold numbers or booleans."""
    if not isinstance(values.dtype, pd.CategoricalDtype) or all(type(label) is str for label in column.labels):
        return values
    labels = [column.labels_by_text.get(text, text) for text in values.dtype.categories]
    return pd.Categorical(values).rename_categories(pd.Index(labels, tupleize_cols=False))


def with_training_bits(name: Any, text: pa.Array, column: ColumnReading, notes: Notes) -> pa.Array:
    """New rows may say yes and no, or True and False, where the training table has 1 and 0."""
    if not (column.extent and column.extent.only_bits and pa.types.is_string(text.type)):
        return text
    written = text.dictionary_encode()
    bits = pa.array(map(as_bit, written.dictionary.to_pylist()), pa.string())
    if pc.any(pc.and_(pc.utf8_is_alpha(written.dictionary), pc.utf8_is_digit(bits))).as_py():
        notes.about(name, "Read yes or true as 1, and no or false as 0, in ", ", as the training table has them.")
    return bits.take(written.indices)


def in_training_scale(name: Any, values: Any, text: pa.Array, column: ColumnReading, notes: Notes) -> Any:
    """Only one of the two files may have percent signs: a workbook stores the cell that shows 60% as 0.6."""
    if column.extent is None:
        return values
    has_signs = pa.types.is_string(text.type) and contains(text, "%") and pc.any(pc.match_substring(text, "%")).as_py()
    if has_signs == (column.spelling.unit == "%") or (new := extent_of(np.asarray(values, float))) is None:
        return values
    signed, bare = (new, column.extent) if has_signs else (column.extent, new)
    if not (signed.typical and bare.typical):
        return values
    could_be_fractions = max(-bare.low, bare.high) <= max(1, -signed.low / 50, signed.high / 50)
    # The ratio is near 100 for fractions, and else near 1.
    are_fractions = could_be_fractions and signed.typical / bare.typical > 10
    before = f"Only {'this file' if has_signs else 'the training table'} has percent signs in "
    advice = "If that is wrong, write the column alike in both."
    notes.about(name, before, f". {'0.6' if are_fractions else '60'} was taken to mean 60%. {advice}")
    return np.round(values * (0.01 if has_signs else 100), 12) if are_fractions else values


def has_training_names(row: Row, like: Reading) -> bool:
    names = {fold(str(name)) for name in like.columns}
    return sum(fold(cell) in names for cell in row) > min(len(row), len(names)) / 2


def has_training_labels(row: Row, like: Reading) -> bool:
    """Whether most cells of a row are values, or labels that the training table has."""
    labels = {fold(label) for column in like.columns.values() for label in column.labels_by_text}
    return sum(fold(cell) in labels or is_value(cell) for cell in row) > len(row) / 2


def matched_names(names: list[str], like: Reading, notes: Notes) -> list[Any]:
    """Give a column its training name, also if it differs in case or spacing."""
    by_text = {str(known): known for known in like.columns}
    given = set(names)
    free = {fold(text): known for text, known in by_text.items() if text not in given}
    matched = [by_text[name] if name in by_text else free.pop(fold(name), name) for name in names]
    for old, new in zip(names, matched, strict=True):
        if old != str(new):
            notes.about(new, "Matched to the training table's names, apart from case or spacing: ")
    return matched


def names_by_position(columns: list[pa.Array], like: Reading, notes: Notes) -> list[Any]:
    """Names for new rows without a header. They may lack one column, the outcome, which their values then give away."""
    known = list(like.columns)
    if len(columns) == len(known):
        notes.add("The file has no header, so its columns take the training table's names, in order.", "header")
        return known
    if len(columns) != len(known) - 1:
        raise InputError(
            f"The file has no header and {len(columns)} columns, but the training table has {len(known)}. "
            f"Add a header with these names: {listed(known)}."
        )
    samples = [[cell for cell in column[:50].to_pylist() if not is_missing_value(cell)] for column in columns]
    in_place = [_fit(sample, like.columns[name]) for sample, name in zip(samples, known, strict=False)]
    shifted = [_fit(sample, like.columns[name]) for sample, name in zip(samples, known[1:], strict=True)]
    # Among equally good choices the last wins, as outcomes usually stand last.
    absent = max(range(len(known)), key=lambda at: (round(sum(in_place[:at]) + sum(shifted[at:]), 6), at))
    notes.add(
        "The file has no header and one column fewer than the training table. "
        f"It seems to lack {quoted(str(known[absent]))}; add a header if that is wrong."
    )
    return known[:absent] + known[absent + 1 :]


def _fit(cells: list[str], column: ColumnReading) -> float:
    """The share of the cells that could come from a training column."""
    if column.kind == "categorical":
        labels = set(map(fold, column.labels_by_text))
        fits = [float(fold(cell) in labels) for cell in cells]
    elif column.extent:
        middle = (column.extent.low + column.extent.high) / 2
        span = column.extent.high - column.extent.low
        fits = [is_value(cell) * (0.5 if abs(number_in(cell) - middle) > span else 1) for cell in cells]
    else:
        fits = [0.75]
    return sum(fits) / len(fits) if fits else 0.75
