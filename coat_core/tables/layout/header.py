"""Which rows make the header: those at the top of the table that do not fit their columns.

The first row is a header in case of doubt. Any further row must clearly misfit, or a row of data would be lost.
"""

import re
from typing import NamedTuple

from coat_core.tables.grid import Grid, Row
from coat_core.tables.layout.body import TOP_ROWS, Body, filled, is_comment
from coat_core.tables.layout.names import are_roles, joined_names
from coat_core.tables.layout.numbered import repeat_by_group, values_are_names
from coat_core.tables.layout.titles import first_row, holds_names
from coat_core.tables.like_training import has_training_labels, has_training_names
from coat_core.tables.options import Options
from coat_core.tables.reading import Reading

_TOP_CELLS = 50_000
_MOST_HEADER_ROWS = 5
_DASHES = re.compile(r"[-–—]+")
_HEADER_MARKS = (_DASHES, re.compile(r"[(\[{].*[)\]}]"), re.compile(r".{3,}\?"))


class Header(NamedTuple):
    """Positions in the grid. Titles lie above `start`, and the data begins at `end`."""

    start: int
    names_end: int
    """The rows from `start` up to here make the names. The rest of the header holds units or descriptions."""
    end: int


def find_header(grid: Grid, body: Body, options: Options, like: Reading | None) -> Header:
    """`like` is given if these are new rows, which may be too few to show what their columns hold."""
    is_placed, has_header = options.skip is not None, options.header
    if is_placed and has_header is not None:
        return Header(0, int(has_header), int(has_header))
    rows = grid.rows(range(min(len(grid), TOP_ROWS, max(10, _TOP_CELLS // len(grid.columns)))))
    if like and has_header is not False:
        for at, row in enumerate(rows[:1] if is_placed else rows):
            if has_training_names(row, like):
                return _whole_header(rows, at, body)
        has_header = has_header or (False if has_training_labels(rows[0], like) else None)
    start = 0 if is_placed else first_row(rows, body)
    if has_header or (has_header is None and holds_names(rows[start], body)):
        return _whole_header(rows, start, body)
    if start and has_header is None and _is_commented_header(rows[start - 1], body):
        return Header(start - 1, start, start)
    return Header(start, start, start)


def _whole_header(rows: list[Row], first: int, body: Body) -> Header:
    """Extend a row of names by the group names above it, and by the rows below it that are no data either."""
    # Orange's row of types may look like labels, but the row of roles below it gives it away.
    if len(rows) > first + 3 and are_roles(rows[first + 2]) and not body.fit(rows[first + 2]).known_labels:
        return Header(first, first + 1, first + 3)
    start, end = first, first + 1
    while start and end - start < _MOST_HEADER_ROWS and _completes_names(rows[start - 1], rows[start:end], body):
        start -= 1
    while end < min(len(rows) - 1, start + _MOST_HEADER_ROWS) and _continues_header(rows[end], rows[start:end], body):
        end += 1
    complete = (at for at in range(first + 1, end) if _names_every_column(rows[start:at], body))
    return Header(start, next(complete, end), end)


def _completes_names(above: Row, header: list[Row], body: Body) -> bool:
    """Whether the row above a header tells its equal names apart, or names the columns that it leaves unnamed."""
    if is_comment(above) or filled(above) < 2:
        return False
    names = joined_names(header)
    given, lacking = [name for name in names if name], [at for at in body.filled_columns if not names[at]]
    if len(set(given)) < len(given) and _tells_names_apart(above, names):
        return True
    return bool(lacking) and all(above[at] for at in lacking) and not body.is_sparse(above)


def _tells_names_apart(above: Row, names: Row) -> bool:
    """Group names stand over the names that repeat. A title starts at the left edge, over names that mostly do not."""
    if len(set(joined_names([above, names]))) <= len(set(names)):
        return False
    end = next(at for at in range(1, len(above)) if above[at])
    repeated = sum(names.count(name) > 1 for name in names[:end] if name)
    return not (above[0] and 0 < repeated < end / 2)


def _continues_header(row: Row, header: list[Row], body: Body) -> bool:
    """Whether the row below a header is more of it: the lower half of the names, units, or descriptions."""
    fit, lacks_names = body.fit(row), not _names_every_column(header, body)
    has_blanks = not body.is_full(row)
    if lacks_names and fit.values and not fit.known_labels:
        in_groups = has_blanks and repeat_by_group(body.values(row))
        if in_groups or values_are_names(row, body, has_blanks or fit.is_odd):
            return True
    if set(row) <= {"", "-"}:  # No column has a unit.
        return True
    gives_names = fit.is_odd and lacks_names and _names_every_column([*header, row], body)
    # A survey tool repeats a name where the column has no question.
    repeats_name = fit.is_odd and any(cell and cell == name for cell, name in zip(row, header[0], strict=True))
    strong_signs = fit.words + gives_names + (repeats_name and not fit.known_labels)
    weak_signs = fit.new_labels + has_blanks + (fit.is_odd and _has_header_marks(row, body))
    # A dash says that a column has no unit, even if the column has dashes too.
    known_labels = body.fit(["" if _DASHES.fullmatch(cell) else cell for cell in row]).known_labels
    # Among other units, 1 is that of a pure number.
    values = [cell for cell in body.values(row) if cell != "1" or not fit.words]
    evidence = strong_signs + weak_signs / 2 - 2 * (known_labels + len(values))
    # Data may show one strong sign of a header, or two weak ones. Below two rows of names, a sparse row needs less,
    # since pandas names its index there.
    return evidence > (0 if len(header) > 1 and body.is_sparse(row) else 1)


def _has_header_marks(row: Row, body: Body) -> bool:
    """Whether a cell is a dash, is in brackets or is a question, although its column has no such cell."""
    return any(
        mark.fullmatch(cell) and not any(map(mark.fullmatch, below))
        for cell, below in zip(row, body.samples, strict=True)
        for mark in _HEADER_MARKS
    )


def _names_every_column(header: list[Row], body: Body) -> bool:
    """Whether each column with data has a name of its own. The first may be an index, which needs none."""
    names = [name for name, cells in zip(joined_names(header), body.samples, strict=True) if cells]
    return len(set(names)) == len(names) and all(names[1:])


def _is_commented_header(row: Row, body: Body) -> bool:
    return row[0].startswith(("#", "%", "//")) and body.is_full(row) and not body.values(row)
