"""Where the table starts, below any titles, comments and details of the export."""

from coat_core.tables.grid import Row
from coat_core.tables.layout.body import Body, filled, is_comment
from coat_core.tables.layout.numbered import values_are_names
from coat_core.tables.values import is_value


def first_row(rows: list[Row], body: Body) -> int:
    """The position of the table's header, or of its first row of data if it has none.

    The first row that fills every column surely belongs to the table. If that row is data, then rows of data with gaps
    may lie above it, and above those a header that leaves some columns unnamed.
    """
    wide = _wide_rows(rows, body)
    # The first column may lack a name, as it does for a saved index.
    full = (at for at in wide if all(rows[at][column] for column in body.filled_columns[1:]))
    if (start := next(full, None)) is None:
        return next((at for at in wide if not body.is_sparse(rows[at])), 0)
    if _are_details(rows[start], body):
        below = next((at for at in full if not _are_details(rows[at], body)), start)
        if body.fit(rows[below]).words and not any(map(is_value, rows[below])):
            return below
    above = [at for at in wide if at < start and filled(rows[at]) > 1]
    if not above or (holds_names(rows[start], body) and any(body.fit(rows[start]))):
        return start
    for at in reversed(above):
        fit = body.fit(rows[at])
        if fit.words > fit.values:
            return at
        if fit.misfit < 0 or not body.is_sparse(rows[at]):
            start = at
    return start


def holds_names(row: Row, body: Body) -> bool:
    """Whether a table's first row is a header. A wrong guess costs only one row, so in case of doubt it is one."""
    fit = body.fit(row)
    if not fit.values:
        return fit.misfit >= 0
    # Rare labels are common in data, so beside values they make no header by themselves.
    if fit.words and fit.misfit > 0:
        return True
    return fit.known_labels <= fit.new_labels and values_are_names(row, body, fit.is_odd)


def _are_details(row: Row, body: Body) -> bool:
    """Whether a row is no data, but pairs of a name and its value, such as From, 01/01/2024, To, 31/03/2024."""
    pairs = [(name, value) for name, value in zip(row[::2], row[1::2], strict=False) if name]
    named = all(name.endswith(":") or (is_value(value) and not is_value(name)) for name, value in pairs)
    return bool(pairs and named and body.fit(row).is_odd)


def _wide_rows(rows: list[Row], body: Body) -> list[int]:
    """The rows that are no comments, and were written with about as many cells as the table has columns."""
    grid, width = body.grid, len(body.grid.columns)
    cells = [len(grid.ragged.get(line, row)) for line, row in zip(grid.lines[: len(rows)].tolist(), rows, strict=True)]
    fewest = 3 if width > 3 else min(width, 2)
    wide = [at for at, row in enumerate(rows) if cells[at] >= fewest and not is_comment(row)]
    # A first row with too many cells is a title with commas in it, if a header follows.
    if len(wide) > 1 and cells[wide[0]] > width == cells[wide[1]] and body.fit(rows[wide[1]]).words:
        return wide[1:]
    return wide
