"""Weka's ARFF files, dense and sparse. SciPy's reader takes neither strings nor sparse rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Plan, Spelling, grid_of_rows, lengths
from coat_core.tables.notes import places

ARFF_START = rb"(?i)(?:\s*+%.*+)*+\s*@(?:relation|attribute)\s"
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_CELL = re.compile(rf"[ ]*+({_QUOTED}|[^,\t]*+)[ ]*+(?:[,\t]\s*|$|(?=%))")
_SPARSE_CELL = re.compile(rf"(?<!\d)(\d{{1,9}})\s+({_QUOTED}|[^,}}]*)")
_WEIGHT = re.compile(r"(?:,|(?<=\}))\s*+\{\s*+[-+\d.eE]++\s*+\}\s*+(?:%.*)?$")
# The fields of Java's date patterns, by their first letter, or by all their letters where the number matters.
_DATE_FIELDS = {"y": "%Y", "yy": "%y", "M": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d", "D": "%j", "E": "%a"}
_DATE_FIELDS |= {"H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S", "S": "%f", "Z": "%z", "X": "%z"}


def read_arff(text: bytes, context: Context) -> Grid:
    limits.check_shape(text.count(b"\n") - limits.MAX_COLUMNS, 1)
    lines = ((number, line.strip()) for number, line in enumerate(text.decode().split("\n"), 1))
    content = ((number, line) for number, line in lines if line and not line.startswith("%"))
    names, declared, date_formats = _attributes(content)
    limits.check_shape(text.count(b"\n") - len(names), len(names))
    # A sparse row leaves out zeros, and a nominal attribute's zero is its first label.
    zeros = [(declared.get(at, Plan()).labels or ["0"])[0] for at in range(len(names))]
    grid = grid_of_rows(
        ((number, _row(line, zeros, number)) for number, line in _unweighted(content, context)), len(names)
    )
    for at, date_format in date_formats.items():
        if (dates := _dates(grid.columns[at], date_format)) is not None:
            day_first = bool(re.match(r"[^%]*%d[^%]*%m", date_format)) if date_format[:2] in ("%d", "%m") else None
            grid.columns[at], declared[at] = dates, Plan(spelling=Spelling(day_first=day_first))
    return replace(grid, names=names, declared=declared)


def _attributes(content: Iterator[tuple[int, str]]) -> tuple[list[str], dict[int, Plan], dict[int, str]]:
    names: list[str] = []
    declared: dict[int, Plan] = {}
    date_formats: dict[int, str] = {}
    for number, line in content:
        if line.lower().startswith("@data") and names:
            return names, declared, date_formats
        if match := _ATTRIBUTE.match(line):
            kind = [match[2]]
            while kind[0].startswith("{") and "}" not in kind[-1]:
                kind.append(next(content, (0, "}"))[1])
            if kind[0].lower().startswith("relational"):
                raise InputError(f"Line {number} declares a table within the table, which is not supported.")
            if kind[0].startswith("{"):
                labels = [cell for cell in _cells(" ".join(kind)[1:].rpartition("}")[0]) if cell]
                declared[len(names)] = Plan("categorical", labels=labels, declared=True)
            elif kind[0].lower().startswith("string"):
                declared[len(names)] = Plan(declared=True)
            elif dated := re.match(rf"(?i)date\s+({_QUOTED}|\S+)", kind[0]):
                date_formats[len(names)] = _strptime_format(_unquoted(dated[1]))
            names.append(_unquoted(match[1]))
        elif not line.lower().startswith(("@relation", "@input", "@output")):
            raise InputError(f"Line {number} of this ARFF file should be an @attribute, or @data after them.")
    raise InputError("This ARFF file has no @data line.")


def _strptime_format(pattern: str) -> str:
    def field(match: re.Match[str]) -> str:
        return match[1] or _DATE_FIELDS.get(match[0]) or _DATE_FIELDS.get(match[2], match[0])

    return re.sub(r"'([^']+)'|([A-Za-z])\2*", field, pattern)


def _dates(cells: pa.Array, date_format: str) -> pa.Array | None:
    """None if the format has no year or some cell does not follow it. The column is then read as any text is."""
    try:
        dates = pd.to_datetime(cells.to_pylist(), format=date_format, errors="coerce", utc=True).tz_localize(None)
    except (ValueError, re.error):
        return None
    follows = "%y" in date_format.lower() and dates.notna().sum() == np.count_nonzero(lengths(cells))
    return pa.array(dates.as_unit("us")) if follows else None


def _unweighted(content: Iterator[tuple[int, str]], context: Context) -> Iterator[tuple[int, str]]:
    weighted = []
    for number, line in content:
        weight = _WEIGHT.search(line) if "{" in line else None
        if weight:
            weighted.append(number)
        yield number, line[: weight.start()] if weight else line
    if weighted:
        context.notes.add(f"Left out the rows' weights ({places('line', weighted)}). Every row counts once.")


def _row(line: str, zeros: list[str], number: int) -> list[str]:
    cells = _sparse_cells(line, zeros, number) if line.startswith("{") else _cells(line)
    if len(cells) == 1 < len(zeros):  # The cells are separated by spaces.
        return [_unquoted(cell) for cell in re.findall(rf"{_QUOTED}|\S+", line)]
    return cells


def _cells(line: str) -> list[str]:
    if not re.search("['\"\t%]", line):
        return ["" if cell == "?" else cell for cell in map(str.strip, line.split(","))]
    cells, position = [], 0
    while position < len(line) and (match := _CELL.match(line, position)):
        bare = match[1] if match[1].startswith(("'", '"')) else match[1].partition(" %")[0]
        cells.append("" if bare.strip() == "?" else _unquoted(bare))
        position = match.end()
        if bare != match[1] or line.startswith("%", position):
            break
    return cells


def _sparse_cells(line: str, zeros: list[str], number: int) -> list[str]:
    cells = zeros.copy()
    for position, cell in _SPARSE_CELL.findall(line):
        if int(position) >= len(cells):
            raise InputError(f"Line {number} sets attribute {position}, but only {len(cells)} are declared.")
        cells[int(position)] = "" if cell.strip() == "?" else _unquoted(cell)
    return cells


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), cell[1:-1]).strip()
