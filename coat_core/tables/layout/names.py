"""Which columns of a grid the table keeps, and one clean, unique name for each."""

import re
import unicodedata
from collections import Counter
from itertools import takewhile

import numpy as np
import pyarrow as pa

from coat_core.errors import counted
from coat_core.tables.context import Context
from coat_core.tables.export import unguarded
from coat_core.tables.grid import Grid, Row, lengths
from coat_core.tables.notes import Notes, some


def joined_names(header: list[Row]) -> Row:
    """One name a column. A name in an upper row covers the columns up to the next name in that row."""
    names = header[0]
    for lower_row in header[1:]:
        uppers, names, group = names, [], ""
        for upper, lower in zip(uppers, lower_row, strict=True):
            group = upper or group
            names.append(f"{group} {lower}".strip() if lower and lower != group else upper or lower)
    return names


def with_index_names(names: Row, header: list[Row]) -> Row:
    """Below two rows of names, pandas gives the names of its index in a row of their own."""
    index = list(takewhile(bool, header[-1]))
    is_index = len(header) > 2 and 2 * len(index) <= len(names) and not any(header[-1][len(index) :])
    return index + names[len(index) :] if is_index and not are_roles(header[-1]) else names


def are_roles(row: Row) -> bool:
    """Whether a row gives the columns their roles, as the third line of Orange's .tab files does."""
    words = " ".join(row).split()
    return bool({"class", "meta", "ignore"} & set(words)) and all(
        re.fullmatch(r"class|meta|ignore|weight|[cmiw]|\S+=\S*", word) for word in words
    )


def clean_name(name: str) -> str:
    return unguarded(re.sub(r"\s*\n\s*", " ", unicodedata.normalize("NFC", name)).strip())


def unique_names(names: Row, notes: Notes, had_header: bool) -> Row:
    """Name the unnamed columns by their position, and number the repeats."""
    taken, seen, result = set(names), Counter[str](), []
    for position, written in enumerate(names, 1):
        name = base = written or f"column_{position}"
        seen[base] += 1
        if seen[base] > 1 or (not written and base in taken):
            while (name := f"{base}_{max(seen[base], 2)}") in taken:
                seen[base] += 1
        taken.add(name)
        result.append(name)
    if repeats := [new for old, new in zip(names, result, strict=True) if old and old != new]:
        notes.add(f"Some columns share a name; the later ones are now {some(repeats)}.")
    if not had_header:
        notes.add("The first row looks like data, so the columns are named column_1, column_2 and so on.", "header")
    elif unnamed := [new for old, new in zip(names, result, strict=True) if not old]:
        notes.add(f"Columns without a name are now {some(unnamed)}.")
    return result


def kept_columns(grid: Grid, names: Row, context: Context) -> list[int]:
    """The positions of all columns but the unnamed ones that are empty or only number the rows."""
    unnamed = {at for at, name in enumerate(names) if not name or re.fullmatch(r"Unnamed: \d+(?:\.\d+)?", name)}
    spare = {at for at in unnamed if pa.types.is_string(grid.columns[at].type) and not lengths(grid.columns[at]).any()}
    if spare:
        context.notes.add(f"Left out {counted(len(spare), 'empty, unnamed column')}.")
    if context.read_as["header"] and not context.options.keep_index:
        first_named = next((at for at in range(len(names)) if at not in unnamed), 0)
        # A saved index comes first in a text file, and last in Parquet.
        for at in unnamed - spare:
            if (at < first_named or grid.names) and _numbers_the_rows(grid.columns[at]):
                spare.add(at)
                context.notes.add("Left out an unnamed column of row numbers: a saved index.", "keep_index")
    return [at for at in range(len(names)) if at not in spare]


def _numbers_the_rows(column: pa.Array) -> bool:
    """Row numbers may have been filtered or shuffled, but they never repeat and they start low."""
    try:
        numbers = np.sort(column.cast(pa.int64()).to_numpy())
    except pa.ArrowException:
        return False
    dense = 0 <= numbers[0] <= 1 and numbers[-1] <= len(numbers)
    thinned = len(numbers) >= 10 and 0 <= numbers[0] <= numbers[-1] / 8
    return bool((dense or thinned) and np.diff(numbers).all())
