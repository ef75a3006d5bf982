"""The ways to make a row with too many or too few cells fit its table."""

from collections import Counter
from functools import cache, cached_property
from typing import NamedTuple

import pyarrow as pa

from coat_core.tables.grid import PADDING, Row
from coat_core.tables.values import is_value
from coat_core.tables.values.dates import parse_date
from coat_core.tables.values.gaps import is_missing_value
from coat_core.tables.values.spelled_numbers import parse_quantity

# A cell that is unusual for its column costs 1. One that cannot belong there rules its way out.
_IMPOSSIBLE = 10**6
_MOST_STEPS = 50_000


class Way(NamedTuple):
    cost: int
    cells: tuple[str, ...]


class ColumnShape:
    """What the cells of a column look like in the rows that have the right width."""

    def __init__(self, sample: pa.Array) -> None:
        self._cells: list[str] = sample.to_pylist()
        self._counts = Counter(cell for cell in self._cells if not is_missing_value(cell))
        self.cost = cache(self._cost)

    @cached_property
    def is_often_empty(self) -> bool:
        return self._counts.total() <= len(self._cells) / 2

    @cached_property
    def _sorts(self) -> set[str]:
        """The sorts of cell that the column has, apart from a few slips."""
        sorts = Counter(_sort(cell) for cell in list(self._counts.elements())[:: len(self._cells) // 50 + 1])
        return {sort for sort, count in sorts.items() if count > sorts.total() / 10}

    @cached_property
    def _labels_repeat(self) -> bool:
        singles = sum(count == 1 for count in self._counts.values())
        return "word" in self._sorts and singles <= self._counts.total() / 3

    @cached_property
    def _has_spaces(self) -> bool:
        return any(" " in cell for cell in self._counts)

    def knows(self, cell: str) -> bool:
        """Whether the cell is one of the column's few labels."""
        return self._labels_repeat and cell in self._counts

    def admits(self, cell: str) -> bool:
        return self.cost(cell) < _IMPOSSIBLE

    def _cost(self, cell: str) -> int:
        if not self._counts or cell in self._counts or is_missing_value(cell):
            return 0
        if (sort := _sort(cell)) not in self._sorts:
            return 2 if "word" in self._sorts else _IMPOSSIBLE
        return int(self._labels_repeat) + int(sort == "word" and " " in cell and not self._has_spaces)


def _sort(cell: str) -> str:
    if parse_date(cell):
        return "date"
    return "number" if is_value(cell) or parse_quantity(cell) else "word"


def only_way_to_fit(cells: Row, shapes: list[ColumnShape], separator: str) -> Row | None:
    """The row in the table's width, or None unless one way fits better than all others.

    Each column takes one cell, or none if the row is short, or several with the `separator` between them if it is long.
    """
    extra = len(cells) - len(shapes)
    if len(shapes) * extra**2 > _MOST_STEPS:
        return None
    # By the number of cells used up, the two best ways to fill the columns so far. Two are enough to show a tie.
    ways = {0: [Way(0, ())]}
    for filled, shape in enumerate(shapes, 1):
        longer: dict[int, list[Way]] = {}
        for used, best in ways.items():
            for count in range(1, extra + 2) if extra > 0 else (0, 1):
                if min(0, extra) <= used + count - filled <= max(0, extra) and used + count <= len(cells):
                    cost, cell = _as_one_cell(cells[used : used + count], shape, separator)
                    longer.setdefault(used + count, []).extend(Way(way.cost + cost, (*way.cells, cell)) for way in best)
        ways = {used: _two_best(found) for used, found in longer.items()}
    best = ways.get(len(cells), [])
    is_clear = len(best) == 1 or (len(best) == 2 and best[0].cost < best[1].cost)
    return list(best[0].cells) if is_clear else None


def _two_best(ways: list[Way]) -> list[Way]:
    different: dict[tuple[str, ...], Way] = {}
    for way in sorted(ways):
        if way.cost < _IMPOSSIBLE:
            different.setdefault(way.cells, way)
    return list(different.values())[:2]


def _as_one_cell(pieces: Row, shape: ColumnShape, separator: str) -> tuple[int, str]:
    if not pieces:
        return int(not shape.is_often_empty), ""
    filled = [piece for piece in pieces if piece.strip(PADDING)]
    if len(filled) <= 1:  # The separator was typed twice.
        cell = "".join(filled).strip(PADDING)
        return shape.cost(cell), cell
    if len(filled) < len(pieces):
        return _IMPOSSIBLE, ""
    cell = separator.join(pieces).strip(PADDING)
    # A label with something joined on would be a class of its own, when the rest is more likely a stray cell.
    if not shape.knows(cell) and any(shape.knows(piece.strip(PADDING)) for piece in pieces):
        return _IMPOSSIBLE, ""
    # In running text, a space follows a comma.
    unspaced = sum(not piece.startswith(" ") for piece in pieces[1:]) if separator in ",;" else 0
    return shape.cost(cell) + (0 if is_value(cell) else unspaced), cell
