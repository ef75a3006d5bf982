"""The steps that look at all the columns together: habits of spelling, row numbers, and sentinels."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
from pandas.api import types

from coat_core.tables.cells import Column
from coat_core.tables.dates import parse_date
from coat_core.tables.grid import Grid, lengths, spread
from coat_core.tables.kinds import ROWS_TO_JUDGE, name_words
from coat_core.tables.marks import suspected_sentinel
from coat_core.tables.notes import Notes
from coat_core.tables.numbers import decimal_votes
from coat_core.tables.table import Spelling

_COUNTED_THINGS = {"x", "t", "n", "time", "year", "day", "week", "month", "age", "step", "epoch", "rank", "period"}


def habits(grid: Grid) -> Spelling:
    """The decimal mark and the order of dates, if the columns that leave no doubt agree."""
    rows = spread(len(grid), 100 if len(grid.columns) < 50 else 10)
    marks, orders = Counter[str](), set()
    for column in grid.columns[:500]:
        cells = set(column.take(rows).to_pylist()) if pa.types.is_string(column.type) else set()
        votes = decimal_votes(cells)
        if votes.total() > len(cells) / 10:
            marks[votes.most_common(1)[0][0]] += 1
        dates = [parse_date(cell) for cell in cells if re.match(r"\d\d?[-/.]\d\d?[-/.]", cell)]
        orders |= {date[1] is None for date in dates if date and None in date}
    decimal = marks.most_common(1)[0][0] if marks and marks["."] != marks[","] else None
    return Spelling(decimal, orders.pop() if len(orders) == 1 else None)


def spare_columns(grid: Grid, names: list[str], keep_index: bool, had_header: bool, notes: Notes) -> set[int]:
    """The positions of unnamed columns that are empty, or that only number the rows."""
    unnamed = [at for at, name in enumerate(names) if not name or re.fullmatch(r"Unnamed: \d+(?:\.\d+)?", name)]
    spare = {at for at in unnamed if pa.types.is_string(grid.columns[at].type) and not lengths(grid.columns[at]).any()}
    if spare:
        notes.add(f"Left out {len(spare):,} empty, unnamed column{'s' * (len(spare) > 1)}.")
    if had_header and not keep_index:
        leading = next((at for at in range(len(names)) if at not in unnamed), 0)
        # Parquet puts a saved index last.
        for at in unnamed:
            if at not in spare and (at < leading or grid.names) and _numbers_the_rows(grid.columns[at]):
                spare.add(at)
                notes.add("Left out an unnamed column of row numbers: a saved index.", "keep_index")
    return spare


def _numbers_the_rows(column: pa.Array) -> bool:
    """Row numbers may have been filtered or shuffled, but never repeat and start low."""
    try:
        numbers = np.sort(column.cast(pa.int64()).to_numpy())
    except pa.ArrowInvalid:
        return False
    dense = 0 <= numbers[0] <= 1 and numbers[-1] <= len(numbers)
    thinned = len(numbers) >= 10 and 0 <= numbers[0] <= numbers[-1] / 8
    return bool((dense or thinned) and np.diff(numbers).all())


def as_first_column(name: str, column: Column, named: bool) -> Column:
    """The first column is an identifier on less evidence: if it counts the rows, or is unnamed and never repeats."""
    values = column.values
    if column.kind == "categorical" and not named and len(values.cat.categories) == len(values) > 2:
        return Column(values.astype("str"), "identifier")
    if column.kind != "numeric" or not types.is_integer_dtype(values) or len(values) < ROWS_TO_JUDGE:
        return column
    counts_rows = (
        values.iloc[0] in (0, 1) and (np.diff(values) == 1).all() and not _COUNTED_THINGS & set(name_words(name))
    )
    long_codes = not named and values.min() >= 1000 and values.median() >= 1e5 and values.nunique() > 0.9 * len(values)
    return replace(column, kind="identifier") if counts_rows or long_codes else column


def find_sentinels(columns: dict[str, Column], notes: Notes) -> dict[str, float]:
    found = {}
    for name, column in columns.items():
        if column.kind == "numeric" and (value := suspected_sentinel(column.values.to_numpy(float))) is not None:
            found[name] = int(value) if value.is_integer() else value
    for name, value in found.items():
        after = ", and may mean 'missing'. It was kept as a number; mark it as missing if so."
        notes.about(name, f"The value {value} stands apart from the others in ", after, "missing")
    return found
