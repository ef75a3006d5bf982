"""Rows with too many or too few cells."""

import numpy as np

from coat_core.errors import InputError, counted
from coat_core.tables.grid import Grid, lengths
from coat_core.tables.header import Row
from coat_core.tables.notes import Notes, hint, places


def without_ragged_rows(grid: Grid, names: Row | None, choice: str | None, notes: Notes) -> Grid:
    """A row with a cell too many or too few has its values under the wrong names from some point on."""
    if not grid.ragged:
        return grid
    width = len(grid.columns)
    needed = max((at + 1 for at, name in enumerate(names or []) if name), default=0)
    needed = max([needed, *(at + 1 for at in range(needed, width) if lengths(grid.columns[at]).any())])
    lines = grid.lines[np.isin(grid.lines, list(grid.ragged))].tolist()
    long = [line for line in lines if any(grid.ragged[line][width:])]
    short = [line for line in lines if len(grid.ragged[line]) < needed]
    if choice is None and len(long) > max(3, len(grid) / 5):
        raise InputError(
            f"{counted(len(long), 'row')} have more than {width} cells: {places('line', long)}. A cell that holds the "
            f"separator must be in quotes. You can also skip these rows.{hint('ragged, separator, quote')}"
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
