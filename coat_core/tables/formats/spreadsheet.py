"""Excel and OpenDocument workbooks to a grid.

A sheet is held as a full rectangle, so one cell in its far corner, or a damaged file, can ask for all the memory and
abort the process that reads it. That process is therefore one of its own: see sheet_process.py.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables import limits
from coat_core.tables.grid import Grid, text_columns
from coat_core.tables.notes import quoted
from coat_core.tables.options import Reading

_SECONDS = 600

_REFUSALS = {
    "password": "The workbook needs a password. Save a copy without one.",
    "empty": "The workbook is empty.",
    "damaged": "The workbook is damaged, or is no workbook. Save it again as .xlsx or CSV.",
    "vast": "A sheet spans more cells than the limit, perhaps because of a stray cell far from the table. "
    "Save the table alone, or as CSV.",
}


def read_spreadsheet(data: bytes, reading: Reading) -> Grid:
    options, notes = reading.options, reading.notes
    lines = _run(data, {"sheet": options.sheet, "cells": limits.MAX_CELLS, "columns": limits.MAX_COLUMNS})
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


def _run(data: bytes, request: dict[str, Any]) -> list[bytes]:
    script = Path(__file__).with_name("sheet_process.py")
    command = [sys.executable, "-P", str(script), json.dumps(request, default=str)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise InputError("The workbook takes too long to read. Save its table as CSV.") from None
    if done.returncode and (b"memory allocation" in done.stderr or b"MemoryError" in done.stderr):
        raise InputError(_REFUSALS["vast"])
    if b"ModuleNotFoundError" in done.stderr:
        raise InputError("Reading workbooks needs the package python-calamine. Install it, or save the table as CSV.")
    if done.returncode:
        raise InputError(_REFUSALS["damaged"])
    return done.stdout.splitlines()
