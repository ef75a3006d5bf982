"""Rows, the header among them, with more or fewer cells than the others."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, counted
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Row, lengths, spread, text_columns
from coat_core.tables.layout.refitting import ColumnShape, only_way_to_fit
from coat_core.tables.notes import Notes, places, quoted
from coat_core.tables.values import is_value

_ENDS_EARLY = "Rows with fewer than {width} cells were kept ({where}); their last cells count as missing."
_ROWS_COMPARED = 1000
_LINES_NAMED = 5


def matched_to_header(grid: Grid, names: Row, line: int, context: Context) -> tuple[Grid, Row]:
    """Give the rows of data and the names, which stand in `line`, the same width."""
    width, notes = len(grid.columns), context.notes
    written = grid.all_cells(line) if line in grid.ragged else names
    if written[0] in ("#", "%") and len(written) == width + 1 and written[-1]:
        return grid, written[1:]
    if re.match("(?i)(?:#|//) (?!of )", written[0]):
        notes.add(f"Took the comment mark off the first name, {quoted(written[0])}.")
        names = [written[0].lstrip("#/ "), *names[1:]]
    if len(written) > width and any(written[width:]):
        while not written[-1]:
            written = written[:-1]
        return _widened(grid, len(written), notes), names + written[width:]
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


def _widened(grid: Grid, width: int, notes: Notes) -> Grid:
    """Add the columns that the header names but most rows leave off."""
    limits.check_shape(len(grid), width)
    usual = len(grid.columns)
    is_short = ~np.isin(grid.lines, [line for line, cells in grid.ragged.items() if len(cells) >= width])
    if is_short.any():
        notes.add(_ENDS_EARLY.format(width=width, where=grid.place(is_short)), "ragged")
    extra = text_columns((grid.ragged.get(line, [])[usual:width] for line in grid.lines.tolist()), width - usual)
    # Most rows end early, so that is how the file leaves its last cells empty.
    ragged = {line: cells for line, cells in grid.ragged.items() if len(cells) < usual or len(cells) > width}
    return replace(grid, columns=grid.columns + extra, ragged=ragged)


def without_ragged_rows(grid: Grid, names: Row | None, context: Context) -> Grid:
    """A row with a cell too many or too few has its values under the wrong names from some point on.

    It is kept if there is one way to make it fit. Otherwise the file is refused, unless the user has chosen.
    """
    if not grid.ragged:
        return grid
    width, choice, notes = len(grid.columns), context.options.ragged, context.notes
    needed = max((at + 1 for at, name in enumerate(names or []) if name), default=0)
    needed = max([needed, *(at + 1 for at in range(needed, width) if lengths(grid.columns[at]).any())])
    lines = grid.lines[grid.is_ragged].tolist()
    long = [line for line in lines if any(grid.all_cells(line)[width:])]
    short = [line for line in lines if len(grid.ragged[line]) < needed]
    if choice == "skip":
        for found, fault in ((long, "more"), (short, "fewer")):
            if found:
                rows = counted(len(found), "row")
                notes.add(f"Left out {rows} with {fault} than {needed} cells: {places('line', found)}.", "ragged")
        return grid.where(~np.isin(grid.lines, long + short))

    fitted, unfit = _refitted(grid, long, short, context)
    if unfit and choice is None:
        raise InputError(
            f"Line {unfit[0]} has {counted(len(grid.ragged[unfit[0]]), 'cell')} where the table has {needed}, and "
            "there is no telling which belongs to which column."
            + (f" The same holds for {places('line', unfit[1:])}, at least." if unfit[1:] else "")
            + " Put a cell that holds the separator in quotes, and give an empty cell its separator. Or choose to skip "
            "or keep ragged rows."
        )
    if joined := [line for line in long if line in fitted]:
        where = places("line", joined)
        notes.add(
            f"Rows with more than {needed} cells had a separator inside a cell, and were mended ({where}).", "ragged"
        )
    if cut_off := [line for line in long if line not in fitted]:
        where = places("line", cut_off)
        notes.add(f"Rows with more than {needed} cells were kept ({where}); their extra cells were cut off.", "ragged")
    if gapped := [line for line in short if line in fitted]:
        where = places("line", gapped)
        notes.add(f"Rows with fewer than {needed} cells got a gap in the one place where it fits ({where}).", "ragged")
    if padded := [line for line in short if line not in fitted]:
        notes.add(_ENDS_EARLY.format(width=needed, where=places("line", padded)), "ragged")
    return _with_rows(grid, fitted)


def _refitted(grid: Grid, long: list[int], short: list[int], context: Context) -> tuple[dict[int, Row], list[int]]:
    """By line, the rows whose cells have moved; and the first few lines that cannot be made to fit in one way."""
    regular = np.flatnonzero(~np.isin(grid.lines, long + short))
    sample = regular[spread(len(regular), _ROWS_COMPARED)]
    shapes = [ColumnShape(column.take(sample)) for column in grid.columns]
    separator = context.read_as.get("separator", ",")
    # Some programs leave off the empty cells at the end of every row.
    is_habit = len(short) > max(2, len(grid) / 10)
    broken = _broken_in_two(grid, short) if not is_habit else set()
    fitted, unfit = {}, []
    for line in sorted(long + short):
        cells = grid.all_cells(line)
        if is_habit and len(cells) < len(shapes) and all(map(ColumnShape.admits, shapes, cells)):
            continue
        row = None if line in broken else only_way_to_fit(grid.ragged[line], shapes, separator.replace("  ", " "))
        if row is None:
            unfit.append(line)
        elif len(cells) > len(row) or row[: len(cells)] != cells:
            fitted[line] = row
        if len(unfit) > _LINES_NAMED and context.options.ragged is None:
            break
    return fitted, unfit


def _broken_in_two(grid: Grid, short: list[int]) -> set[int]:
    """A line end in a cell without quotes gives two short lines. Each might fit by itself, but neither is a row."""
    pairs = [(first, second) for first, second in pairwise(short) if second == first + 1]
    whole = len(grid.columns) + 1
    return {line for pair in pairs if sum(len(grid.ragged[line]) for line in pair) == whole for line in pair}


def _with_rows(grid: Grid, rows: dict[int, Row]) -> Grid:
    if not rows:
        return grid
    is_new = pa.array(np.isin(grid.lines, list(rows)))
    new_columns = text_columns(rows.values(), len(grid.columns))
    columns = [pc.replace_with_mask(old, is_new, new) for old, new in zip(grid.columns, new_columns, strict=True)]
    return replace(grid, columns=columns)
