"""One column of a grid to a typed column: numbers, times, dates or vectors if it holds them, and otherwise labels."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError
from coat_core.tables.grid import Plan, Spelling, contains, flags, lengths
from coat_core.tables.kinds import column_kind, names_an_identifier, number_kind
from coat_core.tables.notes import quoted
from coat_core.tables.values.cells import Cells, Column
from coat_core.tables.values.date_numbers import dates_from_numbers
from coat_core.tables.values.dates import parse_date, read_dates
from coat_core.tables.values.labels import is_yes_no, read_labels
from coat_core.tables.values.missing_codes import find_codes
from coat_core.tables.values.numbers import are_code_lists, read_numbers, read_plain_numbers
from coat_core.tables.values.spelled_numbers import number_in, parse_number, parse_quantity
from coat_core.tables.values.times import in_unit_of_time, is_lap_time, parse_time, read_times
from coat_core.tables.vectors import are_vectors, as_vector, usual_length, vector_fault

# Each reader of a column, with the function that recognises one of its cells.
_READERS: dict[Callable[[Cells], tuple[np.ndarray, Spelling] | None], Callable[[str], object]] = {
    read_numbers: parse_quantity,
    read_times: parse_time,
    read_dates: parse_date,
}
_CODE_WORDS = {"zip", "zipcode", "postal", "postcode", "plz", "fips", "phone", "telephone", "isbn", "ean", "sku"}
_DATE_WORDS = {"date", "datum", "fecha", "datetime", "timestamp", "dob", "birthdate", "birthday", "at"}
_DATE_WORDS |= {"when", "created", "updated", "modified", "joined", "born"}
# These also name durations and counts, so they make dates only of numbers that spell a date.
_TIME_WORDS = {"date", "time", "stamp", "day", "hour", "month", "yearmonth", "period", "yyyymm"}
_EXACT_INTEGERS = 2.0**53


def read_column(cells: Cells) -> Column:
    if not pa.types.is_string(cells.text.type):
        if column := _stored_column(cells):
            return _unless_ticked(cells, column)
        cells.text = _as_text(cells.text)
    kind = cells.plan.kind
    if kind == "vector" or (kind is None and _holds_vectors(cells)):
        return _vector_column(cells, [None if cells.is_gap(cell) else cell for cell in cells.text.to_pylist()])
    if kind is None and cells.plan.declared:
        return _stored_text(cells)
    may_hold_values = kind in ("numeric", "date") or (kind is None and not _holds_codes(cells))
    if may_hold_values and (found := read_plain_numbers(cells) or _read_values(cells)):
        return _unless_ticked(cells, _value_column(cells, *found))
    return read_labels(cells)


def _stored_column(cells: Cells) -> Column | None:
    """A column that the file stores with a type. None if it is to be read as another kind."""
    stored = cells.text.type
    values = cells.text.to_numpy(zero_copy_only=False)
    spelling = cells.plan.spelling
    if pa.types.is_nested(stored):
        return _vector_column(cells, values.tolist())
    if cells.plan.kind is None and pa.types.is_integer(stored) and (np.abs(values) > _EXACT_INTEGERS).any():
        cells.plan = Plan("identifier")
    if cells.plan.kind not in (None, "date" if pa.types.is_timestamp(stored) else "numeric"):
        return None
    if pa.types.is_duration(stored):
        values, unit = in_unit_of_time(values / np.timedelta64(1, "s"), "seconds", spelling.unit)
        spelling = Spelling(unit=unit)
        cells.note("Read the durations in ", f" as {unit}.")
    return _value_column(cells, values, spelling)


def _stored_text(cells: Cells) -> Column:
    """Text that a typed file stores as text is never a number. It may still spell out dates, which loses nothing."""
    sample = cells.sample
    if sample and all(map(parse_date, sample)) and (dates := read_dates(cells)):
        return _value_column(cells, *dates)
    column = read_labels(cells)
    if column.kind != "constant" and sample and all(map(parse_number, sample)):
        cells.note("The file stores the digits in ", " as text, so they were not read as numbers.", "kinds")
    return column


def _unless_ticked(cells: Cells, column: Column) -> Column:
    """A 1 or a blank in each row is a box that is ticked or not."""
    if column.kind != "constant" or cells.plan.kind or column.values.dtype.kind != "f":
        return column
    if not (column.values == 1).any():
        return column
    cells.text = _as_text(cells.text)
    labels = read_labels(cells)
    return labels if labels.kind == "categorical" else column


def _as_text(stored: pa.Array) -> pa.Array:
    return pc.fill_null(pc.cast(stored, pa.string()), "")


def _holds_vectors(cells: Cells) -> bool:
    if not contains(cells.text, "["):
        return False
    if any(cell.startswith("[") and " ... " in cell for cell in cells.sample[:1]):
        cells.note("The vectors in ", " were cut short to '...' when they were saved. Save them as Parquet instead.")
    return are_vectors(cells.sample)


def _vector_column(cells: Cells, written: list[object]) -> Column:
    """A cell that is no vector of the usual length counts as missing, as a stray word among numbers does."""
    vectors = [as_vector(cell) for cell in written]
    if all(vector is None for vector in vectors) and any(cell is not None for cell in written):
        raise InputError(f"The column {cells.name!r} has no vectors such as [0.1, 0.2]. Choose another kind for it.")
    width, faulty = usual_length(vectors), dict[str, list[int]]()
    for row, cell in enumerate(written):
        if cell is not None and (fault := vector_fault(vectors[row], width)):
            faulty.setdefault(fault, []).append(row)
            vectors[row] = None
    for fault, rows in list(faulty.items())[:5]:
        cells.note("In ", f", a cell with {fault} counts as missing: {cells.grid.place(rows)}.")
    return Column(pd.Series(vectors, dtype=object, name=cells.name), "vector")


def _holds_codes(cells: Cells) -> bool:
    """Whether the digits are no quantity, but ticked boxes, postcodes, or padded or very long identifiers."""
    if contains(cells.text, ","):
        present = [cell for cell in cells.distinct[:1000].to_pylist() if not cells.is_gap(cell)]
        if are_code_lists(present, cells.context.has_semicolons or cells.habits.decimal == ","):
            cells.note(
                "Read cells such as 1,2 in ", " as lists of codes, not as numbers with a decimal comma.", "kinds"
            )
            return True
    words = set(cells.name_words)
    coded = bool(words & _CODE_WORDS)
    if coded or "code" in words or names_an_identifier(cells.name):
        digits = [cell for cell in cells.sample if cell.isdigit()]
        padded = flags(pc.match_substring_regex(cells.distinct, "^(?:0[0-9]+|[0-9]{16,})$")).any()
        if len(digits) > len(cells.sample) / 2 and (padded or (coded and min(map(len, digits)) >= 4)):
            cells.note("Read the digits in ", " as codes, not as quantities.", "kinds")
            return True
    some_long = any(cells.text[int(at)].as_py().isdigit() for at in np.flatnonzero(lengths(cells.text)[:5] > 15))
    return some_long and all(cell.isdigit() and len(cell) > 15 for cell in cells.sample)


def _read_values(cells: Cells) -> tuple[np.ndarray, Spelling] | None:
    """Try the reader that recognises the most cells of a sample."""
    kind, sample = cells.plan.kind, cells.sample
    if kind is None and (not sample or (len(cells.distinct) < 40 and is_yes_no(sample))):
        return None
    counts = {reader: sum(parse(cell) is not None for cell in sample) for reader, parse in _READERS.items()}
    if kind == "numeric":
        del counts[read_dates]
    if any(map(is_lap_time, sample)):  # A lap of under a minute is written as a plain number.
        counts[read_times] += counts.pop(read_numbers)
    best = max(counts, key=counts.__getitem__)
    if kind == "date" and not (best is read_numbers and counts[best]):
        best = read_dates
    return best(cells) if kind or counts[best] >= 0.4 * len(sample) else None


def _value_column(cells: Cells, values: np.ndarray, spelling: Spelling) -> Column:
    kind = cells.plan.kind
    if values.dtype.kind == "M":
        series = pd.Series(values, name=cells.name)
        return Column(series, kind or column_kind(series), spelling)
    values = _with_gaps(cells, values.astype(float, copy=False))
    names_rows = kind is None and names_an_identifier(cells.name)
    sentinel = None
    if not names_rows:
        values, codes, sentinel = _without_missing_codes(cells, values)
        spelling = spelling._replace(missing_codes=codes)
    if kind == "date" or (kind is None and not names_rows and not spelling.unit):
        are_dates = kind == "date" or _names_dates(cells.name_words)
        if dates := dates_from_numbers(values, are_dates, may_be_dates=bool(_TIME_WORDS & set(cells.name_words))):
            cells.note("Read the numbers in ", f" as dates: {dates[1]}.", "kinds")
            return Column(pd.Series(dates[0], name=cells.name), "date", spelling)
        if kind and np.isnan(values).all():
            return Column(pd.Series(values, name=cells.name).astype("datetime64[us]"), "date", spelling)
        if kind:
            raise InputError(
                f"The column {cells.name!r} should hold dates, but has plain numbers. Choose another kind for it."
            )
    has_gaps, whole = np.isnan(values).any(), _are_whole(values)
    kind = kind or number_kind(cells.name, values[~np.isnan(values)] if has_gaps else values, whole)
    if kind == "identifier" and has_gaps:
        return Column(pd.Series(values).astype("Int64"), kind)
    if sentinel is not None:
        after = ", and may mean 'missing'. It was kept as a number; mark it as missing if so."
        cells.note(f"The value {sentinel} stands apart from the others in ", after)
    return Column(values.astype(np.int64) if whole and not has_gaps else values, kind, spelling, sentinel)


def _names_dates(words: list[str]) -> bool:
    return bool(_DATE_WORDS.intersection(words[-1:])) or words[:1] in (["date"], ["timestamp"])


def _without_missing_codes(cells: Cells, values: np.ndarray) -> tuple[np.ndarray, tuple[float, ...], float | None]:
    """The values with NaN for codes such as -999, those codes, and one that is too doubtful to count as missing."""
    if extent := cells.training_extent:
        # A few new rows cannot show what is far, but the training table can. One high value is merely out of range.
        found = find_codes(np.append(values, [extent.low, extent.low / 2 + extent.high / 2, extent.high]))
        outside = [code for code in found.certain if not extent.low <= code <= extent.high]
        found = found._replace(
            certain=[code for code in outside if code < 0 or np.count_nonzero(values == code) > 1], doubtful=None
        )
    else:
        found = find_codes(values)
    kept = {number_in(cell) for cell in cells.not_missing}
    codes = tuple(sorted({*found.certain, *cells.plan.spelling.missing_codes} - kept))
    for code in codes:
        if (marked := values == code).any():
            values = np.where(marked, np.nan, values)
            cells.note(f"Read {code:.12g} as missing in ", ", where it lies far outside the values.", "not_missing")
    if found.doubtful is None or found.doubtful in kept:
        return values, codes, None
    return values, codes, int(found.doubtful) if found.doubtful.is_integer() else found.doubtful


def _with_gaps(cells: Cells, values: np.ndarray) -> np.ndarray:
    """Put NaN for infinities, and for the numbers that the user marked as missing."""
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        cells.note("Infinite values in ", f" count as missing ({cells.grid.place(infinite)}).")
    for cell in sorted(cells.also_missing):
        if (marked := values == number_in(cell)).any():
            values = np.where(marked, np.nan, values)
            cells.note(f"Read {quoted(cell)} as missing in ")
    return values


def _are_whole(values: np.ndarray) -> bool:
    if (values[:100] > np.floor(values[:100])).any():
        return False
    return bool(((values == np.trunc(values)) & (np.abs(values) <= _EXACT_INTEGERS) | np.isnan(values)).all())
