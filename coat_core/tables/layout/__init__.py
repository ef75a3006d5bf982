"""Where the table is in a grid: its names, and its rows of data without titles, totals and other clutter."""

import numpy as np

from coat_core.errors import InputError
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Row
from coat_core.tables.layout.body import Body
from coat_core.tables.layout.clutter import without_blank_rows, without_inner_headings
from coat_core.tables.layout.footer import without_footer
from coat_core.tables.layout.header import Header, find_header
from coat_core.tables.layout.names import joined_names, with_index_names
from coat_core.tables.layout.ragged import matched_to_header, without_ragged_rows
from coat_core.tables.notes import Notes, some
from coat_core.tables.values import is_value


def find_table(grid: Grid, context: Context) -> tuple[Grid, Row | None]:
    """The rows of data, and the names in the header if there is one."""
    notes, names = context.notes, grid.names
    if names is None:
        grid = without_blank_rows(grid, notes)
        if not len(grid):
            raise InputError("The file is empty.")
        body = Body(grid)
        header = find_header(grid, body, context.options, context.like)
        header_rows = grid.rows(range(header.start, header.end))
        _note_header(grid, header, header_rows, notes)
        grid, names_line = grid.where(np.arange(len(grid)) >= header.end), int(grid.lines[header.names_end - 1])
        if header_rows:
            names = with_index_names(joined_names(header_rows[: header.names_end - header.start]), header_rows)
            grid, names = matched_to_header(grid, names, names_line, context)
        grid = without_footer(grid, names or [], body, context)
        grid = without_inner_headings(grid, [row for row in header_rows if not body.is_sparse(row)], body, notes)
    return without_ragged_rows(grid, names, context), names


def _note_header(grid: Grid, header: Header, rows: list[Row], notes: Notes) -> None:
    start, names_end, end = header
    if start:
        notes.add(f"Left out {grid.place(slice(start))} above the table, starting {grid.first_cell(0)}.", "skip")
    if names_end > start + 1:
        notes.add(f"Joined {grid.place(slice(start, names_end))} into the column names.", "skip, header")
    elif rows and (values := [cell for cell in rows[0] if is_value(cell)]):
        notes.add(f"Took {grid.place([start])} as the header, although it holds values: {some(values)}.", "header")
    if end > names_end:
        where, cells = grid.place(slice(names_end, end)), some([cell for cell in rows[names_end - start] if cell])
        notes.add(f"Left out {where}, with what seem to be units or descriptions: {cells}.", "skip, header")
