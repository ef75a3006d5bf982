"""Totals and remarks below a table."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Row, flags
from coat_core.tables.layout.body import Body, filled
from coat_core.tables.values import is_word
from coat_core.tables.values.spelled_numbers import number_in

_TOTAL = re.compile(
    r"(?i)(?:(?:grand|sub)[- ]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|gesamt(?:summe|ergebnis)?|average|avg"
    r"|mean|median|std|st(?:d|andard)?\.? ?dev(?:iation|\.)?|variance|minimum|maximum|(?-i:min|max|count)"
    r"|mittelwert|moyenne|итого|всего|合计|合計|总计)(?: général| general| \(.*\))? ?:?"
)
# Max is also a name and SD a state, so these words count only beside another of them. SD also counts beside a mean.
_STATISTICS = {"min", "max", "sd", "count"}
_MOST_STATISTICS = 8
_REMARK = re.compile(
    r"(?i)(?:sources?|notes?|quelle|generated|exported|created|copyright|end of)\b|[*©#`]|\(?\d+ rows?\b"
)
_LAST_ROWS = 30


def without_footer(grid: Grid, body: Body, context: Context) -> Grid:
    given = context.options.footer
    end = max(0, len(grid) - (_footer_rows(grid, body) if given is None else given))
    if end < len(grid):
        where, example = grid.place(slice(end, None)), grid.first_cell(end)
        context.notes.add(f"Left out {where} below the table, as totals or remarks, starting {example}.", "footer")
    return grid.where(np.arange(len(grid)) < end)


def _footer_rows(grid: Grid, body: Body) -> int:
    first = max(1, len(grid) - _LAST_ROWS)
    count = 0
    for position, row in reversed(list(enumerate(grid.rows(range(first, len(grid))), first))):
        if not (_is_remark(grid, position, row, body) or _is_total(grid, position, row, body)):
            break
        count += 1
    return count


def _is_remark(grid: Grid, position: int, row: Row, body: Body) -> bool:
    cells = [cell for cell in row if cell]
    if len(grid.columns) < 2 or not cells:
        return False
    column = row.index(cells[0])
    if _REMARK.match(cells[0]) and body.is_sparse(row) and is_word(cells[0]) and not body.values(row):
        return _occurrences(grid, column, cells[0]) == 1
    if len(cells) > 1 or column not in body.filled_columns[:1] or not is_word(cells[0]):
        return False
    gaps = np.flatnonzero(np.diff(grid.lines[: position + 1]) > 1)
    below_gap = grid.rows(range(gaps[-1] + 1, position + 1)) if len(gaps) and position - gaps[-1] < _LAST_ROWS else []
    apart = bool(below_gap) and all(filled(other) == 1 for other in below_gap)
    return column in body.value_columns or (apart and " " in cells[0])


def _is_total(grid: Grid, position: int, row: Row, body: Body) -> bool:
    words = [(column, cell) for column, cell in enumerate(row) if is_word(cell)]
    if len(words) == 1 and _names_a_total(grid, *words[0]) and _occurrences(grid, *words[0]) == 1:
        # As the last cell of a full row, 'average' is more likely a class.
        return not all(row) or words[0][0] == 0 or _sums_the_rest(grid, position, row, body)
    return not words and not body.is_full(row) and _sums_the_rest(grid, position, row, body)


def _names_a_total(grid: Grid, column: int, word: str) -> bool:
    last = {cell.casefold() for cell in grid.columns[column][-_MOST_STATISTICS:].to_pylist()}
    has_company = len(last & _STATISTICS) > 1 or (word == "SD" and "mean" in last)
    return bool(_TOTAL.fullmatch(word)) or (word.casefold() in _STATISTICS and has_company)


def _sums_the_rest(grid: Grid, position: int, row: Row, body: Body) -> bool:
    sums = []
    for column in body.value_columns[:5]:
        if not np.isnan(total := number_in(row[column])):
            try:
                above = pc.cast(pc.replace_substring(grid.columns[column][:position], ",", "."), pa.float64())
            except pa.ArrowInvalid:
                continue
            sums.append(np.count_nonzero(above) > 2 and np.isclose(pc.sum(above).as_py(), total, rtol=1e-6))
    return bool(sums) and all(sums)


def _occurrences(grid: Grid, column: int, cell: str) -> int:
    return int(flags(pc.equal(grid.columns[column], cell)).sum())
