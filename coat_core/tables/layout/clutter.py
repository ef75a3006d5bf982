"""Rows inside a table that hold no data: empty rows, rules, repeats of the header, titles and comments."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, counted
from coat_core.tables.grid import Grid, Row, flags, lengths
from coat_core.tables.layout.body import Body, is_comment
from coat_core.tables.notes import Notes
from coat_core.tables.values import is_value, is_word

_RULE = re.compile(r"[-=+:|_ ]*(?:---|===)[-=+:|_ ]*|```\w*|:--?:?|--?:")


def without_blank_rows(grid: Grid, notes: Notes) -> Grid:
    keep = grid.filled_cells() > 0
    keep[np.isin(grid.lines, [line for line in grid.ragged if any(grid.all_cells(line))])] = True
    filled = np.flatnonzero(keep)
    if len(filled) and (inner := np.flatnonzero(~keep[filled[0] : filled[-1]]) + filled[0]).size:
        notes.add(f"Left out {counted(len(inner), 'empty row')} ({grid.place(inner)}).")
    # Markdown and terminal tables draw rules at the top and the bottom.
    edges = np.union1d(filled[:6], filled[-4:])
    for position, row in zip(edges, grid.rows(edges), strict=True):
        if any(row) and all(_RULE.fullmatch(cell[:500]) for cell in row if cell):
            keep[position] = False
            notes.add("Left out the lines that only draw a rule or a code fence.")
    return grid.where(keep)


def without_inner_headings(grid: Grid, header_rows: list[Row], body: Body, notes: Notes) -> Grid:
    repeats, titles = np.zeros((2, len(grid)), bool)
    if header_rows and body.value_columns:
        _refuse_reordered_header(grid, header_rows[0], body.value_columns[0])
    for names in header_rows:
        repeats[_rows_equal_to(grid, names)] = True
    if repeats.any():
        notes.add(f"Left out {grid.place(repeats)}, where the header comes again.")
    if len(body.filled_columns) > 1:
        first = body.filled_columns[0]
        holds_values = first in body.value_columns and len(body.filled_columns) > 2
        for position in np.flatnonzero((grid.filled_cells() == 1) & (lengths(grid.columns[first]) > 0)):
            cell, above_header = grid.columns[first][position].as_py(), repeats[position + 1 : position + 2].any()
            # A line of words without any separator is no row either, if rows have several.
            stands_alone = len(body.filled_columns) > 2 and len(grid.ragged.get(grid.lines[position], [])) == 1
            titles[position] = above_header or is_comment([cell]) or ((holds_values or stands_alone) and is_word(cell))
        titles = (titles | flags(pc.starts_with(grid.columns[0], "# ")) & grid.is_ragged) & ~repeats
    if titles.any():
        notes.add(f"Left out {grid.place(titles)}, with a title or comment such as {grid.first_cell(titles.argmax())}.")
    return grid.where(~repeats & ~titles)


def _refuse_reordered_header(grid: Grid, names: Row, column: int) -> None:
    """Two files that were pasted together may have their columns in different orders."""
    words = pa.array([name for name in names if is_word(name)], pa.string())
    suspects = np.flatnonzero(flags(pc.is_in(grid.columns[column], words)))[:100]
    for position, row in zip(suspects, grid.rows(suspects), strict=True):
        if row != names and sorted(row) == sorted(names):
            raise InputError(
                f"The header comes again in {grid.place([position])}, with the columns in another order. "
                "Give both parts the same order."
            )


def _rows_equal_to(grid: Grid, names: Row) -> np.ndarray:
    named = [(column, name) for column, name in zip(grid.columns, names, strict=False) if name]
    # In a table of one column, or under names such as 0 and 1, an equal row may well be data.
    if len(grid.columns) < 2 or all(is_value(name) for _, name in named):
        return np.zeros(0, int)
    rows = np.flatnonzero(lengths(named[0][0]) == len(named[0][1].encode()))
    for column, name in named:
        if len(rows):
            rows = rows[flags(pc.equal(pc.ascii_lower(column.take(rows)), name.encode().lower().decode()))]
    return rows
