"""Where a table starts, and whether it has a header."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coat_core.tables.dates import parse_clock, parse_date
from coat_core.tables.grid import Grid, spread
from coat_core.tables.labels import fold
from coat_core.tables.marks import is_missing_value
from coat_core.tables.numbers import parse_number
from coat_core.tables.table import Table

Row = list[str]
_TOP_ROWS = 500
_SAMPLE_CELLS = 20_000


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a time. '100m' and '2019 sales' may well be names."""
    number = parse_number(cell)
    return bool((number and not number.unit.isalpha()) or parse_date(cell)) or parse_clock(cell) is not None


def is_comment(row: Row) -> bool:
    return row[0].startswith(("# ", "##", "//", "```", "% ")) or (row[0].startswith("#") and not any(row[1:]))


class Body:
    """What the columns hold below the top of the file: the measure of whether a row is data."""

    def __init__(self, grid: Grid) -> None:
        width = len(grid.columns)
        regular = np.flatnonzero(~np.isin(grid.lines, list(grid.ragged)))
        regular = regular if len(regular) else np.arange(len(grid))
        lower = regular[min(_TOP_ROWS, len(regular) // 2) :]
        self.grid = grid
        rows = grid.rows(lower[spread(len(lower), max(12, min(200, _SAMPLE_CELLS // width)))])
        self.usual_fill = float(np.median([sum(map(bool, row)) for row in rows]))
        self.cells = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
        self.used = [at for at, cells in enumerate(self.cells) if len(cells) > len(rows) / 2]
        self.valued = [at for at, cells in enumerate(self.cells) if _mostly_values(cells)]
        self.worded = sorted(set(self.used) - set(self.valued))

    def words(self, row: Row) -> int:
        """How many cells are words where the column holds values."""
        return sum(not is_missing_value(row[at]) and not is_value(row[at]) for at in self.valued)

    def values(self, row: Row) -> list[str]:
        return [row[at] for at in self.valued if is_value(row[at])]

    def is_sparse(self, row: Row) -> bool:
        filled = sum(map(bool, row))
        return filled <= self.usual_fill / 2 or (filled == 1 < self.usual_fill)

    def recurrences(self, row: Row) -> tuple[int, int]:
        """Of the row's labels: how many come again in their column, and how many do not although its labels repeat."""
        again = alone = 0
        columns = [self.grid.columns[at][:2000].to_pylist() for at in self.worded[:50]]
        own = [row[at] for at in self.worded[:50]]
        # The row itself is among these, and a header may come again.
        others = [cells for cells in zip(*columns, strict=True) if list(cells) != own or not self._could_name(row)]
        copies = int(not self._could_name(row))
        for at, cell in enumerate(own):
            counts = Counter(cells[at] for cells in others)
            recurs = bool(cell) and (counts[cell] > copies or cell in ("?", "nan", "NaN"))
            again += recurs
            alone += not recurs and len(counts) <= len(others) / 2
        return again, alone

    def _could_name(self, row: Row) -> bool:
        return not self.values(row) and len(set(row)) == len(row) and (len(row) > 3 or self.words(row) > 0)

    def is_header(self, row: Row) -> bool:
        words, values = self.words(row), self.values(row)
        if words > len(values):
            return bool(values) or words > 1 or not self._labels_recur(row)
        again, alone = self.recurrences(row)
        if again and not alone and any(row[at].count(" ") > 2 for at in self.worded):
            return False  # A known label beside a sentence.
        if not values:
            return again <= len(self.worded) / 2 - (len(self.worded) > 2) / 4 and (not self.valued or not again)
        if again > alone:
            return False
        return words == len(values) or self._are_numbered_names(values, words + alone) or (words > 0 and alone > 0)

    def _labels_recur(self, row: Row) -> bool:
        return len(self.worded) > 1 and self.recurrences(row)[0] == len(self.worded)

    def _are_numbered_names(self, values: list[str], other_signs: int) -> bool:
        """Columns may be called 0, 1, 2, or by years, wavelengths or dates."""
        if values == [str(at) for at in range(len(values))] and len(values) + other_signs > 1:
            firsts = [cells[0] for cells in self.cells if cells]
            return len(values) > 3 or other_signs > 0 or not all(cell.isdigit() for cell in firsts)
        numbers = [parse_number(cell) for cell in values]
        if not any(numbers):
            return not any(parse_date(cell) for at in self.valued for cell in self.cells[at][:3])
        names = [number.with_point or 0 for number in numbers if number]
        steps = {round(after - before, 9) for before, after in pairwise(names)}
        if not steps or min(steps) <= 0 <= max(steps):
            return False
        below = [parse_number(cell) for at in self.valued[:50] for cell in self.cells[at][:20]]
        seen = [number.with_point or number.with_comma or 0 for number in below if number]
        apart = not any(min(names) - 1 <= value <= max(names) + 1 for value in seen)
        years = all(len(cell) == 4 and cell.isdecimal() and 1800 < int(cell) < 2200 for cell in values)
        even = len(steps) == 1 and len(names) > 2
        if other_signs:
            return years or even or (apart and len(names) > 2) or len(names) > 4
        return (years and apart) or (len(names) > 4 and (apart or even))


def _mostly_values(cells: list[str]) -> bool:
    present = [cell for cell in cells[:24] + cells[24:][-8:] if not is_missing_value(cell)]
    return sum(map(is_value, present)) > 0.6 * len(present) or (len(present) == 2 and any(map(is_value, present)))


@dataclass(frozen=True)
class Top:
    """Positions in the grid: the rows that name the columns, any rows of units, and the first row of data."""

    header: list[int]
    first: int
    units: range = range(0)


def find_top(grid: Grid, body: Body, header: bool | None, fixed: bool, like: Table | None) -> Top:
    """`fixed` says that the table starts in the first row. `like` is the training table, if these are new rows."""
    rows = grid.rows(range(min(len(grid), max(10, min(_TOP_ROWS, 10 * _SAMPLE_CELLS // len(grid.columns))))))
    if fixed and header is not None:
        return Top([0], 1) if header else Top([], 0)
    if like and header is not False:
        wanted = {fold(str(name)) for name in like.kinds}
        for at, row in enumerate(rows[:1] if fixed else rows):
            if sum(fold(cell) in wanted for cell in row) > min(len(row), len(wanted)) / 2:
                return _with_second_row(rows, at, body)
        if header is None and _has_known_labels(rows[0], like):
            header = False
    start = 0 if fixed else _first_row(grid, rows, body)
    if header is False or not (header or (len(grid) == 1 and not body.values(rows[0])) or body.is_header(rows[start])):
        if start and header is None and _is_commented_header(rows[start - 1], body):
            return Top([start - 1], start)
        return Top([], start)
    top = _with_second_row(rows, start, body)
    names = [name for name in rows[start] if name]
    if start and top.header == [start] and len(set(names)) < len(names) and sum(map(bool, rows[start - 1])) > 1:
        return Top([start - 1, start], top.first, top.units)
    return top


def _has_known_labels(row: Row, like: Table) -> bool:
    """A few new rows cannot show by themselves that their first is data."""
    columns = [like.frame[name] for name, kind in like.kinds.items() if kind == "categorical"]
    labels = {fold(str(label)) for column in columns for label in column.unique()}
    return sum(fold(cell) in labels or is_value(cell) for cell in row) > len(row) / 2


def _first_row(grid: Grid, rows: list[Row], body: Body) -> int:
    """The header or the first row of data, below any titles and export details."""
    width = len(grid.columns)
    written = [len(grid.ragged.get(line, row)) for line, row in zip(grid.lines.tolist(), rows, strict=False)]
    candidates = [
        at
        for at, row in enumerate(rows)
        if not is_comment(row) and (written[at] >= width - 1 or written[at] > 2) and written[at] > (width > 1)
    ]
    if len(candidates) > 1 and written[candidates[0]] > width == written[candidates[1]]:
        # Either a title with many commas, or a header with more names than most rows have cells.
        candidates = candidates[bool(body.valued) and body.is_header(rows[candidates[1]]) :]
    full = next((at for at in candidates if all(rows[at][column] for column in body.used[1:])), None)
    if full is None:
        return next((at for at in candidates if not body.is_sparse(rows[at])), 0)
    above = [at for at in candidates if at < full]
    if body.words(rows[full]) > len(body.values(rows[full])):
        # A header with an empty name, above a row of units or of further names, still comes first.
        completes = above and not rows[full][body.used[0]] and rows[above[-1]][body.used[0]] and above[-1] == full - 1
        return above[-1] if completes and not body.is_sparse(rows[above[-1]]) else full
    named = [at for at in above if sum(map(bool, rows[at])) > 1 and body.words(rows[at]) > len(body.values(rows[at]))]
    if named and not body.is_header(rows[full]):
        last = named[-1]
        return last - 1 if last - 1 in named and not all(rows[last][column] for column in body.used[:1]) else last
    if body.valued and body.is_header(rows[full]):
        return full
    return next(at for at in [*above, full] if at == full or not body.is_sparse(rows[at]) or _is_data(rows[at], body))


def _is_data(row: Row, body: Body) -> bool:
    """Whether a row with few cells is a row with gaps, and no title."""
    if body.words(row) or sum(map(bool, row)) < 2:
        return False
    return is_value(next(filter(None, row))) or body.recurrences(row)[0] > 0


def _is_commented_header(row: Row, body: Body) -> bool:
    return row[0].startswith(("#", "%", "//")) and all(row[at] for at in body.used) and not body.values(row)


def _with_second_row(rows: list[Row], at: int, body: Body) -> Top:
    """Below the header, a row with words where values belong holds units, or the second half of the names."""
    if at + 2 >= len(rows):
        return Top([at], at + 1)
    names, second = rows[at], rows[at + 1]
    words = body.words(second)
    if not words or body.values(second) or second == names or body.recurrences(second)[0]:
        return Top([at], at + 1)
    if words == 1 == len(body.valued) and all(second) and not re.fullmatch(r"[(\[].*[)\]]", second[body.valued[0]]):
        return Top([at], at + 1)
    used = [names[column] for column in body.used]
    if len(set(used)) == len(used) and all(used[1:]):
        # Survey tools write two such rows.
        third = len(rows) > at + 3 and body.words(rows[at + 2]) == len(body.valued) > 1
        return Top([at], at + 2 + third, units=range(at + 1, at + 2 + third))
    return Top([at, at + 1], at + 2)
