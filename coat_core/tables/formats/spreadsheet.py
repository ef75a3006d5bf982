"""Excel and OpenDocument workbooks to a grid. sheet_process.py reads the cells."""

from itertools import chain

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.formats.isolation import run_isolated
from coat_core.tables.grid import Grid, grid_of_rows
from coat_core.tables.notes import quoted


def read_spreadsheet(data: bytes, context: Context) -> Grid:
    options, notes = context.options, context.notes
    request = {"sheet": options.sheet, "cells": limits.MAX_CELLS, "columns": limits.MAX_COLUMNS}
    about = next(batches := run_isolated("sheet_process.py", request, data))
    if "sheet" not in about:
        raise unknown_name("sheet", options.sheet, about["sheets"])
    limits.check_shape(about["height"], about["width"])
    sheet, sheets = context.read_as["sheet"], context.choices["sheet"] = about["sheet"], about["sheets"]
    if options.sheet is None and len(sheets) > 1:
        others = listed(name for name in sheets if name != sheet)
        notes.add(f"Read the sheet {quoted(sheet)}. The workbook also has {others}.", "sheet")
    if about["merged"]:
        notes.add("A cell that is merged over several rows gives its value to each of them.")
    if about["durations"]:
        notes.add("Read the cells that are formatted as durations as hours: 36:30:00 is 36.5.")
    if not about["height"]:
        raise InputError(f"The sheet {quoted(sheet)} is empty. The workbook has {listed(sheets)}.")
    grid = grid_of_rows(enumerate(chain.from_iterable(batches), about["first_row"]), about["width"], "row")
    return grid.where(grid.lines > (options.skip or 0))
