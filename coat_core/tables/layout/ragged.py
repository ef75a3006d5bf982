"""Rows, the header among them, with more or fewer cells than the others."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, counted
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Row, lengths, text_columns
from coat_core.tables.notes import places, quoted
from coat_core.tables.values import is_value


def matched_to_header(grid: Grid, names: Row, line: int, context: Context) -> tuple[Grid, Row]:
    """Give the rows of data and the names, which stand in `line`, the same width."""
    width, written, notes = len(grid.columns), grid.ragged.get(line, names), context.notes
    if written[0] in ("#", "%") and len(written) == width + 1 and written[-1]:
        return grid, written[1:]
    if re.match("(?i)(?:#|//) (?!of )", written[0]):
        notes.add(f"Took the comment mark off the first name, {quoted(written[0])}.")
        names = [written[0].lstrip("#/ "), *names[1:]]
    if len(written) > width and any(written[width:]):
        while not written[-1]:
            written = written[:-1]
        return _widened(grid, len(written)), names + written[width:]
    unnamed = [lengths(column).any() for column in grid.columns[len(written) :]]
    if not any(unnamed):
        return grid, names
    if len(written) == width - 1 and _are_row_names(grid.columns[0]):
        notes.add("The header has one name fewer than the rows have cells, so the first cells are taken as row names.")
        return grid, ["", *names[:-1]]
    if context.options.ragged != "keep":
        raise InputError(
            f"The header in line {line} has {counted(len(written), 'name')}, but most rows have {width} cells. A cell "
            "that holds the separator, such as a number with a decimal comma, must be in quotes. To read the extra "
            f"cells as unnamed columns, choose to keep ragged rows. Or give the separator, or the lines to skip."
        )
    return grid, names


def _are_row_names(cells: pa.Array) -> bool:
    """R writes them without a name: all different, and either words or numbers that count the rows."""
    sample = cells[:200].to_pylist()
    if pc.count_distinct(cells).as_py() < len(cells):
        return False
    return not any(map(is_value, sample)) or (
        all(cell.isdigit() for cell in sample) and (len(cells) > 20 or sample[0] in "01")
    )


def _widened(grid: Grid, width: int) -> Grid:
    """Add the columns that the header names but most rows leave off."""
    limits.check_shape(len(grid), width)
    usual = len(grid.columns)
    extra = text_columns((grid.ragged.get(line, [])[usual:width] for line in grid.lines.tolist()), width - usual)
    # Only the number of cells matters for a row that is too short.
    short = [""] * usual
    ragged = {line: grid.ragged.get(line, short) for line in grid.lines.tolist()}
    return replace(
        grid, columns=grid.columns + extra, ragged={at: row for at, row in ragged.items() if len(row) != width}
    )


def without_ragged_rows(grid: Grid, names: Row | None, context: Context) -> Grid:
    """A row with a cell too many or too few has its values under the wrong names from some point on."""
    if not grid.ragged:
        return grid
    width, choice, notes = len(grid.columns), context.options.ragged, context.notes
    needed = max((at + 1 for at, name in enumerate(names or []) if name), default=0)
    needed = max([needed, *(at + 1 for at in range(needed, width) if lengths(grid.columns[at]).any())])
    lines = grid.lines[grid.is_ragged].tolist()
    long = [line for line in lines if any(grid.ragged[line][width:])]
    short = [line for line in lines if len(grid.ragged[line]) < needed]
    if choice is None and len(long) > max(3, len(grid) / 5):
        raise InputError(
            f"{counted(len(long), 'row')} have more than {width} cells: {places('line', long)}. A cell that holds the "
            f"separator must be in quotes. Choose to skip such ragged rows, or give the separator or the quote."
        )
    # Some programs leave off the empty cells at the end of every row.
    habit = choice is None and len(short) > max(2, len(grid) / 10)
    dropped = []
    for found, fault, remedy, kept in (
        (long, "more", "their extra cells were cut off", choice == "keep"),
        (short, "fewer", "their last cells count as missing", choice == "keep" or habit),
    ):
        if found and kept:
            notes.add(f"Rows with {fault} than {needed} cells were kept ({places('line', found)}); {remedy}.", "ragged")
        elif found:
            rows = counted(len(found), "row")
            notes.add(f"Left out {rows} with {fault} than {needed} cells: {places('line', found)}.", "ragged")
            dropped += found
    return grid.where(~np.isin(grid.lines, dropped))
