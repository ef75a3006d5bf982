"""The data files of Stata, SPSS and SAS to a grid, with their value labels. pyreadstat reads them."""

from typing import Any

import numpy as np
import pyarrow as pa

from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.formats.isolation import run_isolated
from coat_core.tables.formats.stored_dates import as_dates, counted_unit
from coat_core.tables.grid import Grid, Plan, Spelling, trimmed
from coat_core.tables.notes import Notes, some

STATA_START = rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00"
SPSS_START = rb"(?s)\$FL[23]|.{40}ASCII SPSS PORT FILE|.{456,480}SPSSPORT"
SAS_START = rb"HEADER RECORD\*{7}LIB|\x00{12}\xc2\xea\x81\x60"


def read_statistical(data: bytes, context: Context) -> Grid:
    reader = {
        "stata": "read_dta",
        "spss": "read_sav" if data.startswith(b"$FL") else "read_por",
        "sas": "read_xport" if data.startswith(b"HEADER") else "read_sas7bdat",
    }[context.read_as["file_format"]]
    encoding = context.options.encoding
    options = {"encoding": encoding} if encoding and reader != "read_por" else {}
    about = next(variables := run_isolated("readstat_process.py", {"reader": reader, "options": options}, data))
    limits.check_shape(about["rows"], about["columns"])
    names, columns, declared = [], [], {}
    for at, variable in enumerate(variables):
        column, declared[at] = _column(variable, context.read_as["file_format"], context.notes)
        names.append(variable["name"])
        columns.append(column)
    return Grid(columns, np.arange(1, about["rows"] + 1), "row", names=names, declared=declared)


def _column(variable: dict[str, Any], package: str, notes: Notes) -> tuple[pa.Array, Plan]:
    name, labels = variable["name"], {code: label.strip() for code, label in variable["labels"] if label.strip()}
    values = [None if value != value else value for value in variable["values"]]  # Only NaN differs from itself.
    codes = set(values) - {None, ""}
    labelled = [code for code in labels if code in codes]
    # A measurement may have labels for a few special values only, such as 99 for "Refused".
    if labelled and len(labelled) >= len(codes) / 2:
        notes.about(name, "Read the value labels of ", " in place of the codes.")
        cells = [labels.get(value) or _text(value) for value in values]
        steps = _steps(labels, codes) if variable["is_ordinal"] else None
        plan = Plan("categorical", labels=steps or list(labels.values()), declared=True, ordered=bool(steps))
        return pa.array(cells, pa.string()), plan
    if labelled:
        meanings = some([f"{_text(code)} = {labels[code]}" for code in labelled])
        notes.about(name, "Kept the codes in ", f", as only a few of them have labels: {meanings}.")
    if any(isinstance(code, str) for code in codes) or not codes:
        return trimmed(pa.array(map(_text, values), pa.string())), Plan(declared=True)
    if unit := counted_unit(package, variable["format"]):
        numbers = np.array(values, float)
        if unit == "duration":
            notes.about(name, "Read the times in ", " as hours: 6:30 is 6.5.")
            return pa.array(numbers / 3600), Plan(spelling=Spelling(unit="hours"))
        if (dates := as_dates(numbers, package, unit)) is not None:
            return pa.array(dates), Plan()
        notes.about(name, "Kept the numbers in ", ". They are formatted as dates, but lie beyond any calendar.")
    if variable["type"] == "float":
        # By way of text, so that the single-precision 0.1 stays 0.1.
        return pa.array(values, pa.float32()).cast(pa.string()).cast(pa.float64()), Plan()
    return pa.array(values, pa.float64()), Plan()


def _steps(labels: dict[Any, str], codes: set[Any]) -> list[str]:
    """A scale's labels in the order of their codes."""
    ordered = sorted(codes | set(labels), key=lambda code: (isinstance(code, str), code))
    return list(dict.fromkeys(labels.get(code) or _text(code) for code in ordered))


def _text(value: str | float | None) -> str:
    return "" if value is None else value if isinstance(value, str) else f"{value:.15g}"
