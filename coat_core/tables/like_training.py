"""Read a file of new rows as its training table was read."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from coat_core.errors import InputError, listed
from coat_core.tables.grid import Plan, Row, Spelling, contains
from coat_core.tables.notes import Notes, quoted
from coat_core.tables.table import Table
from coat_core.tables.values import is_value
from coat_core.tables.values.gaps import is_missing_value
from coat_core.tables.values.labels import as_bit, fold
from coat_core.tables.values.numbers import number_in

# Layout options are left out: the new file may have another separator, or no title.
_INHERITED = ("missing", "missing_in", "not_missing", "merge_labels")


def inherited_options(like: Table) -> dict[str, Any]:
    return {name: like.options[name] for name in _INHERITED if name in like.options}


def plan_like(like: Table, name: str, file_format: str) -> Plan:
    kind, spelling = like.kinds[name], like.spellings.get(name, Spelling())
    if kind == "constant" or (kind == "identifier" and types.is_numeric_dtype(like.frame[name])):
        return Plan()
    if kind == "categorical":
        return Plan(kind, labels=sorted(_labels(like, name)))
    if kind in ("identifier", "text", "vector"):
        return Plan(kind)
    # A workbook stores its numbers, so its decimal mark says nothing about that of a text file, nor the reverse.
    is_alike = like.read_as.get("file_format") == file_format
    decimal = (spelling.decimal or like.options.get("decimal")) if is_alike else None
    day_first = like.options.get("day_first", spelling.day_first)
    return Plan(kind, Spelling(decimal, day_first, spelling.unit))


def _labels(like: Table, name: str) -> dict[str, Any]:
    """A training column's labels, by the text that a file would have for them."""
    return {str(label): label for label in like.frame[name].dropna().unique()}


def with_training_labels(columns: dict[str, Any], like: Table) -> dict[str, Any]:
    """Labels are read as text, but a training table that was made in Python may hold numbers or booleans."""
    for name, column in columns.items():
        if name in like.kinds and isinstance(column.dtype, pd.CategoricalDtype):
            columns[name] = column.cat.rename_categories(_labels(like, name))
    return columns


def with_training_bits(name: str, text: pa.Array, like: Table, notes: Notes) -> pa.Array:
    """New rows may say yes and no, or True and False, where the training table has 1 and 0."""
    if like.kinds.get(name) != "numeric" or not pa.types.is_string(text.type) or not _has_only_bits(like.frame[name]):
        return text
    written = text.dictionary_encode()
    bits = pa.array(map(as_bit, written.dictionary.to_pylist()), pa.string())
    if pc.any(pc.and_(pc.utf8_is_alpha(written.dictionary), pc.utf8_is_digit(bits))).as_py():
        notes.about(name, "Read yes or true as 1, and no or false as 0, in ", ", as the training table has them.")
    return bits.take(written.indices)


def _has_only_bits(column: pd.Series) -> bool:
    values = column.to_numpy(float, na_value=np.nan)
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def in_training_scale(name: str, values: Any, text: pa.Array, like: Table, notes: Notes) -> Any:
    """Only one of the two files may have percent signs: a workbook stores the cell that shows 60% as 0.6."""
    has_signs = pa.types.is_string(text.type) and contains(text, "%") and pc.any(pc.match_substring(text, "%")).as_py()
    if like.kinds.get(name) != "numeric" or has_signs == (like.spellings.get(name, Spelling()).unit == "%"):
        return values
    sizes = [pd.Series(numbers).dropna().abs().to_numpy(float) for numbers in (values, like.frame[name])]
    signed, bare = sizes if has_signs else sizes[::-1]
    if not (signed.any() and bare.any()):
        return values
    ratio = np.median(signed[signed > 0]) / np.median(bare[bare > 0])  # Near 100 for fractions, and else near 1.
    are_fractions = bare.max() <= max(1, signed.max() / 50) and ratio > 10
    before = f"Only {'this file' if has_signs else 'the training table'} has percent signs in "
    advice = "If that is wrong, write the column alike in both."
    notes.about(name, before, f". {'0.6' if are_fractions else '60'} was taken to mean 60%. {advice}")
    return np.round(values * (0.01 if has_signs else 100), 12) if are_fractions else values


def has_training_names(row: Row, like: Table) -> bool:
    names = {fold(str(name)) for name in like.kinds}
    return sum(fold(cell) in names for cell in row) > min(len(row), len(names)) / 2


def has_training_labels(row: Row, like: Table) -> bool:
    """Whether most cells of a row are values, or labels that the training table has."""
    columns = [name for name, kind in like.kinds.items() if kind == "categorical"]
    labels = {fold(label) for name in columns for label in _labels(like, name)}
    return sum(fold(cell) in labels or is_value(cell) for cell in row) > len(row) / 2


def matched_names(names: list[str], like: Table, notes: Notes) -> list[str]:
    """Give a column its training name if it differs only in case or spacing."""
    given = set(names)
    free = {fold(str(known)): known for known in like.kinds if known not in given}
    matched = [name if name in like.kinds else free.pop(fold(name), name) for name in names]
    for old, new in zip(names, matched, strict=True):
        if old != new:
            notes.about(new, "Matched to the training table's names, apart from case or spacing: ")
    return matched


def names_by_position(columns: list[pa.Array], like: Table, notes: Notes) -> list[str]:
    """Names for new rows without a header. They may lack one column, the outcome, which their values then give away."""
    known = list(like.frame.columns)
    if len(columns) == len(known):
        notes.add("The file has no header, so its columns take the training table's names, in order.", "header")
        return known
    if len(columns) != len(known) - 1:
        raise InputError(
            f"The file has no header and {len(columns)} columns, but the training table has {len(known)}. "
            f"Add a header with these names: {listed(known)}."
        )
    samples = [[cell for cell in column[:50].to_pylist() if not is_missing_value(cell)] for column in columns]
    in_place = [_fit(sample, like, name) for sample, name in zip(samples, known, strict=False)]
    shifted = [_fit(sample, like, name) for sample, name in zip(samples, known[1:], strict=True)]
    # Among equally good choices the last wins, as outcomes usually stand last.
    absent = max(range(len(known)), key=lambda at: (round(sum(in_place[:at]) + sum(shifted[at:]), 6), at))
    notes.add(
        f"The file has no header and one column fewer than the training table. It seems to lack {quoted(known[absent])}"
        "; add a header if that is wrong."
    )
    return known[:absent] + known[absent + 1 :]


def _fit(cells: list[str], like: Table, name: str) -> float:
    """The share of the cells that could come from a training column."""
    column = like.frame[name]
    if like.kinds[name] == "categorical":
        labels = set(map(fold, _labels(like, name)))
        fits = [float(fold(cell) in labels) for cell in cells]
    elif like.kinds[name] == "numeric":
        middle, span = (column.min() + column.max()) / 2, column.max() - column.min()
        fits = [is_value(cell) * (0.5 if abs(number_in(cell) - middle) > span else 1) for cell in cells]
    else:
        fits = [0.75]
    return sum(fits) / len(fits) if fits else 0.75
