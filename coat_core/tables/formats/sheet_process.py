"""Run as a script by spreadsheet.py: a workbook on standard input, one sheet's cells as JSON on standard output.

The first line describes the sheet, and each further line is a batch of rows. Nothing of the package is imported, so
the process starts in a moment.
"""

import io
import json
import re
import sys
import zipfile
import zlib
from datetime import timedelta
from itertools import islice
from typing import Any

import python_calamine as calamine

_COMMA_NUMBER = re.compile(r"\d,\d")


def main() -> None:
    request, data = json.loads(sys.argv[1]), sys.stdin.buffer.read()
    try:
        workbook = _open(data)
        worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in worksheets]
        if request["sheet"] is None:
            visible = [sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
            sheet = _likeliest([_load(workbook, name) for name in visible or names])
        else:
            name = _named(request["sheet"], names)
            sheet = None if name is None else _load(workbook, name)
    except calamine.PasswordError:
        print(json.dumps("The workbook needs a password. Save a copy without one."))
        return
    except calamine.CalamineError as error:
        if "limit" in str(error):  # The sheet spans more cells than calamine will hold.
            raise MemoryError from error
        return  # Printing nothing says that the library rejected the file.
    if sheet is None:
        print(json.dumps("The workbook is empty." if request["sheet"] is None else {"sheets": names}))
    else:
        _write(sheet, names, request)


def _open(data: bytes) -> calamine.CalamineWorkbook:
    try:
        return calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.CalamineError:
        if (repacked := _repacked(data)) is None:
            raise
        return calamine.CalamineWorkbook.from_filelike(repacked)


def _repacked(data: bytes) -> io.BytesIO | None:
    """Reporting tools write zip files with slips that Excel and Python overlook, but calamine does not."""
    repacked = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(repacked, "w") as new:
            for name in dict.fromkeys(old.namelist()):
                new.writestr(name.replace("\\", "/").lstrip("/"), old.read(name))
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        return None
    repacked.seek(0)
    return repacked


def _load(workbook: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _merged_ranges(sheet: calamine.CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # calamine does not read those of an ODS file.
        return []


def _named(wanted: str | int, names: list[str]) -> str | None:
    if wanted in names:
        return str(wanted)
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    return (by_key | {name.strip().casefold(): name for name in names if not name.isdigit()}).get(
        str(wanted).casefold()
    )


def _likeliest(sheets: list[calamine.CalamineSheet]) -> calamine.CalamineSheet | None:
    """The first sheet that is not a mere cover or legend beside the largest."""
    sizes = [sheet.height * max(sheet.width - 1, 0.01) for sheet in sheets]
    return next((sheet for sheet, size in zip(sheets, sizes, strict=True) if size > max(sizes) / 5), None)


def _write(sheet: calamine.CalamineSheet, names: list[str], request: dict[str, Any]) -> None:
    top, left = sheet.start or (0, 0)
    fits = sheet.height * sheet.width <= request["cells"] and sheet.width <= request["columns"]
    rows = sheet.to_python() if fits else []
    merged = False
    for (first, column), (last, _) in _merged_ranges(sheet):
        if 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
                merged = True
    shape = {"height": sheet.height, "width": sheet.width, "first_row": top + 1}
    durations = any(timedelta in map(type, row) for row in rows)
    print(json.dumps({"sheet": sheet.name, "sheets": names, "merged": merged, "durations": durations, **shape}))
    commas = any(type(cell) is str and _COMMA_NUMBER.search(cell) for row in rows for cell in row)
    remaining = iter(rows)
    while batch := list(islice(remaining, 1000)):
        print(json.dumps([[_text(cell, commas) for cell in row] for row in batch]))


def _text(cell: object, commas: bool) -> str:
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
        # Beside typed-in decimal commas, 1.125 could pass for 1125; 1.1250 cannot.
        return text + "0" if commas and text[-4:-3] == "." else text
    return repr(cell.total_seconds() / 3600) if isinstance(cell, timedelta) else str(cell)


if __name__ == "__main__":
    main()
