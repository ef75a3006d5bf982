"""From a grid to named columns of data: without titles, repeated headers, totals, and empty rows and columns."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, counted
from coat_core.tables import limits
from coat_core.tables.footer import without_footer
from coat_core.tables.grid import Grid, flags, lengths, text_columns
from coat_core.tables.header import Body, Row, Top, find_top, is_comment, is_value
from coat_core.tables.marks import is_missing_value
from coat_core.tables.names import joined_names
from coat_core.tables.notes import Notes, hint, places, quoted, some
from coat_core.tables.options import Options
from coat_core.tables.ragged import without_ragged_rows
from coat_core.tables.table import Table

_RULE = re.compile(r"[-=+:|_ ]*(?:---|===)[-=+:|_ ]*|```\w*")


def arrange(grid: Grid, options: Options, like: Table | None, notes: Notes) -> tuple[Grid, Row | None]:
    """The rows of data, and the names in the header if there is one."""
    grid = _without_blank_rows(grid, notes)
    if not len(grid):
        raise InputError("The file is empty.")
    body = Body(grid)
    top = find_top(grid, body, options.header, options.skip is not None, like)
    _note_top(grid, top, notes)
    grid, names = _named(grid, top, options, notes)
    header_rows = grid.rows(range(top.header[0], top.first)) if top.header else []
    grid = grid.where(np.arange(len(grid)) >= top.first)
    grid = without_footer(grid, body, options.footer, notes)
    grid = _without_inner_headings(grid, header_rows, body, notes)
    return without_ragged_rows(grid, names, options.ragged, notes), names


def _fill(grid: Grid) -> np.ndarray:
    """How many cells of each row hold something."""
    filled = np.zeros(len(grid), np.int32)
    for column in grid.columns:
        filled += lengths(column) > 0
    return filled


def _without_blank_rows(grid: Grid, notes: Notes) -> Grid:
    keep = _fill(grid) > 0
    keep[np.isin(grid.lines, [line for line, cells in grid.ragged.items() if any(cells)])] = True
    filled = np.flatnonzero(keep)
    if len(filled) and (inner := np.flatnonzero(~keep[filled[0] : filled[-1]]) + filled[0]).size:
        notes.add(f"Left out {counted(len(inner), 'empty row')} ({places(grid.unit, grid.lines[inner])}).")
    # Markdown and terminal tables draw rules at the top and the bottom.
    edges = np.union1d(filled[:6], filled[-4:])
    for position, row in zip(edges, grid.rows(edges), strict=True):
        cells = [cell for cell in row if cell]
        if cells and all(_RULE.fullmatch(cell[:500]) or cell in (":-", "-:", ":-:", "--:", ":--") for cell in cells):
            keep[position] = False
            notes.add("Left out the lines that only draw a rule or a code fence.")
    return grid.where(keep)


def _note_top(grid: Grid, top: Top, notes: Notes) -> None:
    if titles := (top.header or [top.first])[0]:
        example = quoted(next(filter(None, grid.rows([0])[0]), ""))
        notes.add(f"Left out {places(grid.unit, grid.lines[:titles])} above the table, starting {example}.", "skip")
    if len(top.header) > 1:
        notes.add(f"Joined {places(grid.unit, grid.lines[top.header])} into the column names.", "skip, header")
    if top.units:
        cells = some([cell for cell in grid.rows(top.units)[0] if cell])
        where = places(grid.unit, grid.lines[top.units])
        notes.add(f"Left out {where}, with what seem to be units or descriptions: {cells}.", "skip, header")
    if top.header and (numbers := [cell for cell in grid.rows(top.header[-1:])[0] if is_value(cell)]):
        where = places(grid.unit, grid.lines[top.header[-1:]])
        notes.add(f"Took {where} as the header, although it holds values: {some(numbers)}.", "header, skip")


def _named(grid: Grid, top: Top, options: Options, notes: Notes) -> tuple[Grid, Row | None]:
    """Match the header's width with the rows'."""
    if not top.header:
        return grid, None
    width, line = len(grid.columns), int(grid.lines[top.header[-1]])
    names = joined_names(grid.rows(top.header))
    written = grid.ragged.get(line, names)
    if written[0] in ("#", "%") and len(written) == width + 1 and written[-1]:
        return grid, written[1:]
    if re.match("(?i)(?:#|//) (?!of )", written[0]):
        notes.add(f"Took the comment mark off the first name, {quoted(written[0])}.")
        names = [written[0].lstrip("#/ "), *names[1:]]
    if len(written) > width and any(written[width:]):
        while not written[-1]:
            written = written[:-1]
        return _widened(grid, len(written)), names + written[width:]
    unnamed = [lengths(column[top.first :]).any() for column in grid.columns[len(written) :]]
    if not any(unnamed):
        return grid, names
    row_names = grid.columns[0][top.first :]
    if len(written) == width - 1 and _are_row_names(row_names):
        notes.add("The header has one name fewer than the rows have cells, so the first cells are taken as row names.")
        return grid, ["", *names[:-1]]
    if options.ragged != "keep":
        raise InputError(
            f"The header in line {line} has {counted(len(written), 'name')}, but most rows have {width} cells. A cell "
            "that holds the separator, such as a number with a decimal comma, must be in quotes. To read the extra "
            f"cells as unnamed columns, keep them.{hint('ragged, separator, skip')}"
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


def _without_inner_headings(grid: Grid, header_rows: list[Row], body: Body, notes: Notes) -> Grid:
    """Drop repeats of the header, and the titles and comments between the rows."""
    repeats = np.zeros(len(grid), bool)
    if header_rows and body.valued:
        _refuse_reordered_header(grid, header_rows[0], body.valued[0])
    for names in header_rows:
        repeats[_rows_equal_to(grid, names)] = True
    if repeats.any():
        notes.add(f"Left out {places(grid.unit, grid.lines[repeats])}, where the header comes again.")
    titles = np.zeros(len(grid), bool)
    if len(body.used) > 1:
        first = body.used[0]
        lonely = (_fill(grid) == 1) & (lengths(grid.columns[first]) > 0)
        commented = flags(pc.starts_with(grid.columns[0], "# ")) & np.isin(grid.lines, list(grid.ragged))
        for position in np.flatnonzero(lonely):
            cell = grid.columns[first][position].as_py()
            misfit = first in body.valued and len(body.used) > 2 and not is_value(cell) and not is_missing_value(cell)
            titles[position] = misfit or is_comment([cell]) or repeats[position + 1 : position + 2].any()
        titles = (titles | commented) & ~repeats
    if titles.any():
        example = quoted(next(filter(None, grid.rows(np.flatnonzero(titles)[:1])[0]), ""))
        notes.add(f"Left out {places(grid.unit, grid.lines[titles])}, with a title or comment such as {example}.")
    return grid.where(~repeats & ~titles)


def _refuse_reordered_header(grid: Grid, names: Row, column: int) -> None:
    """Two files pasted together may have their columns in different orders."""
    words = [name for name in names if name and not is_value(name)]
    suspects = np.flatnonzero(flags(pc.is_in(grid.columns[column], pa.array(words, pa.string()))))[:100]
    for position, row in zip(suspects, grid.rows(suspects), strict=True):
        if row != names and sorted(row) == sorted(names):
            raise InputError(
                f"The header comes again in {grid.unit} {grid.lines[position]}, with the columns in another order. "
                "Give both parts the same order."
            )


def _rows_equal_to(grid: Grid, names: Row) -> np.ndarray:
    named = [(column, name) for column, name in zip(grid.columns, names, strict=True) if name]
    # In a table of one column, or under names such as 0 and 1, an equal row may well be data.
    if len(grid.columns) < 2 or all(is_value(name) for _, name in named):
        return np.zeros(0, int)
    rows = np.flatnonzero(lengths(named[0][0]) == len(named[0][1].encode()))
    for column, name in named:
        if len(rows):
            rows = rows[flags(pc.equal(pc.ascii_lower(column.take(rows)), name.encode().lower().decode()))]
    return rows
