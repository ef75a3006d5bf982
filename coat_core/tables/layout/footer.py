"""Totals, remarks and legends below a table."""

import re

import numpy as np
import pyarrow.compute as pc

from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Row, flags
from coat_core.tables.layout.body import FOOTER_ROWS, Body, filled
from coat_core.tables.layout.sums import sums_the_rest
from coat_core.tables.values import is_word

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
_EXPLANATION = re.compile(r"[^:=]{1,40}(?:: | ?= ?| [-–] )\S|.{1,40}:$")


def without_footer(grid: Grid, names: Row, body: Body, context: Context) -> Grid:
    given = context.options.footer
    end = max(0, len(grid) - (_footer_rows(grid, names, body) if given is None else given))
    if end < len(grid):
        where, example = grid.place(slice(end, None)), grid.first_cell(end)
        context.notes.add(f"Left out {where} below the table, as totals or remarks, starting {example}.", "footer")
    grid = grid.where(np.arange(len(grid)) < end)
    return _without_leading_sums(grid, body, context) if given is None and len(grid) > 1 else grid


def _without_leading_sums(grid: Grid, body: Body, context: Context) -> Grid:
    """Official statistics often put the whole country first."""
    (row,) = grid.rows([0])
    others = grid.where(np.arange(len(grid)) > 0)
    if not (sums_the_rest(row, others, body, is_marked=False) and _has_own_name(grid, row)):
        return grid
    context.notes.add(
        f"Left out {grid.place([0])}, which holds the sums of the other rows: {grid.first_cell(0)}. "
        "If that is wrong, say that the footer has 0 rows."
    )
    return others


def _footer_rows(grid: Grid, names: Row, body: Body) -> int:
    count = 0
    for position in range(len(grid) - 1, max(0, len(grid) - 1 - FOOTER_ROWS), -1):
        (row,) = grid.rows([position])
        if not (_is_remark(grid, position, row, names, body) or _is_total(grid, position, row, body)):
            break
        count += 1
    return count


def _is_remark(grid: Grid, position: int, row: Row, names: Row, body: Body) -> bool:
    """A remark or a legend has a few cells of words that no other row has, and some sign that it is no case."""
    cells = [cell for cell in row if cell]
    if len(grid.columns) < 2 or not cells or not is_word(cells[0]):
        return False
    is_slight = body.is_sparse(row) or len(cells) <= 2 < body.usual_fill
    if not is_slight or body.values(row) or body.fit(row).known_labels:
        return False
    if _REMARK.match(cells[0]):
        return _occurrences(grid, row.index(cells[0]), cells[0]) == 1
    # Where a number belongs, a case may have a word or two, but no sentence.
    if body.fit(row).words and (len(cells) == 1 or cells[-1].count(" ") > 1 or cells[0] in names):
        return True
    written = grid.ragged.get(grid.lines[position])
    is_wordy = cells[0].count(" ") > max((cell.count(" ") for cell in body.samples[0]), default=0)
    lacks_separators = written is not None and len(written) <= 2 < body.usual_fill
    return (
        (lacks_separators and is_wordy)
        or _is_legend(cells[0], row.index(cells[0]), body)
        or _stands_apart(grid, position, body)
    )


def _is_legend(cell: str, column: int, body: Body) -> bool:
    """Whether a cell explains a term, as 'Tw: water temperature' does, and its column has no such cells."""
    return bool(_EXPLANATION.match(cell)) and not any(map(_EXPLANATION.match, body.samples[column]))


def _stands_apart(grid: Grid, position: int, body: Body) -> bool:
    """Whether only rows without values lie between this one and an empty row above it."""
    top = max(0, position - FOOTER_ROWS)
    gaps = np.flatnonzero(np.diff(grid.lines[top : position + 1]) > 1)
    if not len(gaps) or len(gaps) > (position - top) / 2:  # Some files have an empty line after every row.
        return False
    return all(filled(row) <= 2 and not body.values(row) for row in grid.rows(range(top + gaps[-1] + 1, position + 1)))


def _is_total(grid: Grid, position: int, row: Row, body: Body) -> bool:
    words = [(column, cell) for column, cell in enumerate(row) if is_word(cell)]
    is_named = len(words) == 1 and _names_a_total(grid, *words[0]) and _occurrences(grid, *words[0]) == 1
    # As the last cell of a full row, 'average' is more likely a class.
    if is_named and (not all(row) or words[0][0] == 0):
        return True
    is_marked = is_named or (not words and not body.is_full(row))
    if not (is_marked or words):
        return False
    above = grid.where(np.arange(len(grid)) < position)
    return sums_the_rest(row, above, body, is_marked) and (is_marked or _has_own_name(grid, row))


def _has_own_name(grid: Grid, row: Row) -> bool:
    return any(is_word(cell) and _occurrences(grid, column, cell) == 1 for column, cell in enumerate(row))


def _names_a_total(grid: Grid, column: int, word: str) -> bool:
    last = {cell.casefold() for cell in grid.columns[column][-_MOST_STATISTICS:].to_pylist()}
    has_company = len(last & _STATISTICS) > 1 or (word == "SD" and "mean" in last)
    return bool(_TOTAL.fullmatch(word)) or (word.casefold() in _STATISTICS and has_company)


def _occurrences(grid: Grid, column: int, cell: str) -> int:
    return int(flags(pc.equal(grid.columns[column], cell)).sum())
