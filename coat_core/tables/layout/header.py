"""Where the data starts. The rule: leading rows that do not fit their columns' values belong to the header.

A wrong guess about the first row only misnames the columns, so that row is a header in case of doubt. Any further
row must clearly misfit. Short rows above the header are titles.
"""

import re
from typing import NamedTuple

from coat_core.tables.grid import Grid, Row
from coat_core.tables.layout.body import TOP_ROWS, Body, is_comment
from coat_core.tables.layout.names import are_roles, joined_names
from coat_core.tables.layout.numbered import repeat_by_group, values_are_names
from coat_core.tables.like_training import has_training_labels, has_training_names
from coat_core.tables.options import Options
from coat_core.tables.table import Table

_TOP_CELLS = 50_000
_MOST_HEADER_ROWS = 5
# A row of units has them in brackets, or has a dash for a column without one.
_UNIT = re.compile(r"[-–—]+|[(\[].*[)\]]")


class Header(NamedTuple):
    """Positions in the grid. Titles lie above `start`, and the data begins at `end`."""

    start: int
    names_end: int
    """The rows from `start` up to here make the names. The rest of the header holds units or descriptions."""
    end: int


def find_header(grid: Grid, body: Body, options: Options, like: Table | None) -> Header:
    """`like` is the training table if these are new rows, which may be too few to show what their columns hold."""
    is_placed, has_header = options.skip is not None, options.header
    if is_placed and has_header is not None:
        return Header(0, int(has_header), int(has_header))
    rows = grid.rows(range(min(len(grid), TOP_ROWS, max(10, _TOP_CELLS // len(grid.columns)))))
    if like and has_header is not False:
        for at, row in enumerate(rows[:1] if is_placed else rows):
            if has_training_names(row, like):
                return _whole_header(rows, at, body)
        has_header = has_header or (False if has_training_labels(rows[0], like) else None)
    start = 0 if is_placed else _below_titles(grid, rows, body)
    if has_header or (has_header is None and _can_be_header(rows[start], body)):
        return _whole_header(rows, start, body)
    if start and has_header is None and _is_commented_header(rows[start - 1], body):
        return Header(start - 1, start, start)
    return Header(start, start, start)


def _below_titles(grid: Grid, rows: list[Row], body: Body) -> int:
    """The first row of the table: its header, or its first row of data."""
    width = len(grid.columns)
    written = [len(grid.ragged.get(line, row)) for line, row in zip(grid.lines.tolist(), rows, strict=False)]
    fewest_cells = 3 if width > 3 else min(width, 2)
    wide = [at for at, row in enumerate(rows) if written[at] >= fewest_cells and not is_comment(row)]
    # A first row with too many cells is a title with commas in it, if a header follows.
    if len(wide) > 1 and written[wide[0]] > width == written[wide[1]] and body.fit(rows[wide[1]]).words:
        wide = wide[1:]
    # The first column may lack a name, as it does for a saved index.
    full = next((at for at in wide if all(rows[at][column] for column in body.filled_columns[1:])), None)
    if full is None:
        return next((at for at in wide if not body.is_sparse(rows[at])), 0)
    if full == 0 or (_can_be_header(rows[full], body) and (body.value_columns or body.fit(rows[full]).new_labels)):
        return full
    # The first full row is data. Above it may lie a header with unnamed columns, and rows of data with gaps.
    fits = {at: body.fit(rows[at]) for at in wide if at < full and sum(map(bool, rows[at])) > 1}
    if named := [at for at, fit in fits.items() if fit.words > fit.values]:
        return named[-1]
    with_gaps = (at for at, fit in fits.items() if fit.values + fit.known_labels > fit.words + fit.new_labels)
    return min([full, *with_gaps, *(at for at in fits if not body.is_sparse(rows[at]))])


def _whole_header(rows: list[Row], first: int, body: Body) -> Header:
    """Extend a row of names by the group names above it, and by the rows below it that are no data either."""
    start, end = first, first + 1
    # Orange's row of types may look like labels, but the row of roles below it gives it away.
    if len(rows) > first + 3 and are_roles(rows[first + 2]) and not body.fit(rows[first + 2]).known_labels:
        return Header(first, first + 1, first + 3)
    while start and end - start < _MOST_HEADER_ROWS and _completes_names(rows[start - 1], rows[start:end], body):
        start -= 1
    while end < min(len(rows) - 1, start + _MOST_HEADER_ROWS) and _continues_header(rows[end], rows[start:end], body):
        end += 1
    complete = (at for at in range(first + 1, end) if _names_every_column(rows[start:at], body))
    return Header(start, next(complete, end), end)


def _can_be_header(row: Row, body: Body) -> bool:
    fit = body.fit(row)
    if fit.values > fit.words and not (fit.words and fit.new_labels > fit.known_labels):
        return fit.known_labels <= fit.new_labels and values_are_names(row, body, fit.words + fit.new_labels > 0)
    # A rare label is common in data, so it counts half as much as a word among numbers.
    return fit.words + fit.new_labels / 2 >= fit.known_labels + fit.values / 2


def _continues_header(row: Row, header: list[Row], body: Body) -> bool:
    fit = body.fit(row)
    has_blanks = not all(row[at] for at in body.filled_columns)
    lacks_names = not _names_every_column(header, body)
    if fit.values > fit.words / 4:
        numbered = values_are_names(row, body, has_blanks or fit.words > 0)
        return lacks_names and not fit.known_labels and (numbered or (has_blanks and repeat_by_group(body.values(row))))
    has_odd_text = fit.words + fit.new_labels > 0
    gives_lacking_names = has_odd_text and lacks_names and _names_every_column([*header, row], body)
    units = (cell for cell, below in zip(row, body.samples, strict=True) if cell not in below)
    has_units = has_odd_text and any(map(_UNIT.fullmatch, units))
    # Data may have one strong sign of a header, or two weak ones, but no more.
    strong, weak = fit.words + gives_lacking_names, fit.new_labels + has_blanks + has_units
    misfit = strong + weak / 2 - 2 * fit.known_labels
    return misfit > 1 or set(row) <= {"", "-"} or (misfit > 0 and len(header) > 1 and body.is_sparse(row))


def _completes_names(above: Row, header: list[Row], body: Body) -> bool:
    """Whether the row above a header tells its equal names apart, or names the columns that it leaves unnamed."""
    names = joined_names(header)
    given, lacking = [name for name in names if name], [at for at in body.filled_columns if not names[at]]
    if len(set(given)) < len(given):
        return sum(map(bool, above)) > 1 and not is_comment(above)
    return bool(lacking) and all(above[at] for at in lacking) and not body.is_sparse(above) and not is_comment(above)


def _names_every_column(header: list[Row], body: Body) -> bool:
    names = [name for name, cells in zip(joined_names(header), body.samples, strict=True) if cells]
    return len(set(names)) == len(names) and all(names[1:])


def _is_commented_header(row: Row, body: Body) -> bool:
    is_full = all(row[at] for at in body.filled_columns)
    return row[0].startswith(("#", "%", "//")) and is_full and not body.values(row)
