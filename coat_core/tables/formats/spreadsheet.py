"""Excel and OpenDocument workbooks to a grid. sheet_process.py reads the cells."""

import json

import numpy as np

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables import limits
from coat_core.tables.formats.isolation import run_isolated
from coat_core.tables.grid import Grid, text_columns
from coat_core.tables.notes import quoted
from coat_core.tables.options import Reading

_REFUSALS = {
    "password": "The workbook needs a password. Save a copy without one.",
    "empty": "The workbook is empty.",
    "damaged": "The workbook is damaged, or is no workbook. Save it again as .xlsx or CSV.",
    "vast": "A sheet spans more cells than the limit, perhaps because of a stray cell far from the table. "
    "Save the table alone, or as CSV.",
}


def read_spreadsheet(data: bytes, reading: Reading) -> Grid:
    options, notes = reading.options, reading.notes
    request = {"sheet": options.sheet, "cells": limits.MAX_CELLS, "columns": limits.MAX_COLUMNS}
    if not (lines := run_isolated("sheet_process.py", request, data)):
        raise InputError(_REFUSALS["damaged"])
    about = json.loads(lines[0])
    if about.get("refusal") == "no such sheet":
        raise unknown_name("sheet", options.sheet, about["sheets"])
    if "refusal" in about:
        raise InputError(_REFUSALS[about["refusal"]])
    limits.check_shape(about["height"], about["width"])
    sheet, sheets = reading.read_as["sheet"], reading.choices["sheet"] = about["sheet"], about["sheets"]
    if options.sheet is None and len(sheets) > 1:
        others = listed(name for name in sheets if name != sheet)
        notes.add(f"Read the sheet {quoted(sheet)}. The workbook also has {others}.", "sheet")
    if about["merged"]:
        notes.add("A cell that is merged over several rows gives its value to each of them.")
    if about["durations"]:
        notes.add("Read the cells that are formatted as durations as hours: 36:30:00 is 36.5.")
    if not about["height"]:
        raise InputError(f"The sheet {quoted(sheet)} is empty. The workbook has {listed(sheets)}.")
    columns = text_columns((row for batch in lines[1:] for row in json.loads(batch)), about["width"])
    grid = Grid(columns, np.arange(about["height"]) + about["first_row"], "row")
    return grid.where(grid.lines > (options.skip or 0))
