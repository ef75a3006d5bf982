"""Separated text to a grid. Python splits small and irregular files; Arrow does the same for large ones, faster."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError
from coat_core.parallel import ROWS_WORTH_THREADS, map_on_cores
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.formats.dialect import Dialect, sniff, usual_width
from coat_core.tables.grid import Grid, grid_of_rows, trimmed
from coat_core.tables.notes import Notes, places
from coat_core.tables.options import Options

ARROW_FROM_BYTES = 200_000
_SAMPLE_BYTES, _SAMPLE_LINES = 100_000, 300


def read_delimited(text: bytes, context: Context) -> Grid:
    options, notes = context.options, context.notes
    line_count = text.count(b"\n") + (not text.endswith(b"\n"))
    limits.check_shape(line_count - 1, 1)
    _check_line_lengths(text)
    skipped, separator = min(options.skip or 0, line_count), options.separator
    if stated := re.match(rb'(?i)"?sep=([^\n"])"?[,;\t]*\n', text):
        skipped, separator = max(skipped, 1), separator or stated[1].decode()
    if skipped:
        text = b"".join(text.split(b"\n", skipped)[skipped:])
    sample = _sample(text)
    if not sample:
        raise InputError("The file is empty below the lines that were skipped." if skipped else "The file is empty.")
    dialect = sniff(sample, separator, options.quote)
    if (repaired := _undo_resave(text, sample, dialect, options, notes)) is not text:
        text, sample = repaired, _sample(repaired) or sample
        dialect = sniff(sample, separator, options.quote)
    context.read_as |= {"separator": dialect.separator, "quote": dialect.quote}
    rows = dialect.records("".join(line for line in sample if not line.startswith("# ")))
    width = usual_width(cells for _, cells in rows)
    limits.check_shape(line_count - 1, width)
    grid = None
    if len(text) >= ARROW_FROM_BYTES and _suits_arrow(text, dialect):
        grid = _split_with_arrow(text, dialect, width, skipped + 1, line_count - skipped)
    grid = grid or _split_with_python(text, dialect, width, skipped + 1, notes)
    if len(spanning := np.flatnonzero(np.diff(grid.lines) > 1)):
        notes.add(f"A quoted cell runs over several lines from {grid.place(spanning)}.", "quote")
    return grid


def _check_line_lengths(text: bytes) -> None:
    start = 0
    while len(text) - start > limits.MAX_LINE_BYTES:
        end = text.rfind(b"\n", start, start + limits.MAX_LINE_BYTES)
        if end < 0:
            line = text.count(b"\n", 0, start) + 1
            raise InputError(f"Line {line} is longer than the limit of {limits.MAX_LINE_BYTES / 1e6:.0f} MB.")
        start = end + 1


def _sample(text: bytes) -> list[str]:
    """The first lines that are not blank."""
    lines: list[str] = []
    size = 0
    for line in io.BytesIO(text):
        if len(lines) >= _SAMPLE_LINES or (size > _SAMPLE_BYTES and len(lines) >= 8) or size > 20 * _SAMPLE_BYTES:
            break
        if line.strip() and not (line.startswith((b"# ", b"##")) and lines):
            lines.append(line.decode())
            size += len(line)
    return lines


def _undo_resave(text: bytes, sample: list[str], dialect: Dialect, options: Options, notes: Notes) -> bytes:
    """Undo what a spreadsheet does to a file that it opened with the wrong separator, and saved."""
    padded = sample[0].endswith(",\n") or sum(line.endswith(",,\n") for line in sample) > len(sample) / 10
    if dialect.separator in ";\t|" and padded:
        notes.add("Ignored the commas that pad the ends of the lines.")
        return b"\n".join(line.rstrip(b",") for line in text.split(b"\n"))
    wrapped = [re.fullmatch(r'"(?:[^"]|"")*+"\n?', line) and re.search(r"[,;\t]", line) for line in sample]
    if options.quote is None and wrapped[0] and sum(map(bool, wrapped)) > 0.9 * len(sample):
        notes.add("Each whole line was in quotes; they were taken off.", "quote")
        return re.sub(rb'(?m)^"(.*)"$', lambda line: line[1].replace(b'""', b'"'), text)
    return text


def _split_with_python(text: bytes, dialect: Dialect, width: int, first_line: int, notes: Notes) -> Grid:
    unclosed: list[int] = []
    grid = grid_of_rows(dialect.records(text.decode(), first_line, unclosed), width)
    if unclosed:
        notes.add(f"A quote opens in {places('line', unclosed)} and is never closed. It was kept as text.", "quote")
    return grid


def _suits_arrow(text: bytes, dialect: Dialect) -> bool:
    """Arrow splits on one byte, and needs each quote that opens a cell to be its first character and to close it."""
    if not dialect.separator.isascii() or dialect.backslash or len(dialect.separator) > 1:
        return False
    if dialect.separator == " " and (text[:1] == b" " or any(gap in text for gap in (b"  ", b"\t", b"\n ", b" \n"))):
        return False
    if not dialect.quote or dialect.quote.encode() not in text:
        return True
    mark, gap = (rf"\x{ord(character):02x}" for character in (dialect.quote, dialect.separator))
    cell = rf"(?:{mark}(?:[^{mark}]|{mark}{mark})*{mark} *| *(?:[^{mark} {gap}\n][^{gap}\n]*)?)"
    return bool(pc.match_substring_regex(pa.scalar(text, pa.large_binary()), rf"^{cell}(?:[{gap}\n]{cell})*$").as_py())


def _split_with_arrow(text: bytes, dialect: Dialect, width: int, first_line: int, line_count: int) -> Grid | None:
    """None if Arrow gives up, as it does on a row that is larger than its blocks."""
    from pyarrow import csv

    aside: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        aside[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    block = min(max(1 << 22, 4000 * width), 1 << 26)

    def split(odd_rows: Callable[[Any], str] | None) -> list[pa.ChunkedArray]:
        return csv.read_csv(
            pa.BufferReader(text),
            # Only without threads does Arrow number the rows that it sets aside for having another width.
            csv.ReadOptions(column_names=names, use_threads=odd_rows is None, block_size=block),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                newlines_in_values=dialect.quote.encode() in text,
                ignore_empty_lines=False,
                invalid_row_handler=odd_rows,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns

    for odd_rows in (None, set_aside):
        with suppress(pa.ArrowInvalid):
            pieces = split(odd_rows)
            break
    else:
        return None
    heights = np.ones(len(pieces[0]) + len(aside), int)
    is_aside = np.isin(np.arange(len(heights)), list(aside))
    if len(heights) < line_count:
        heights[~is_aside] += sum(pc.count_substring(piece, "\n").to_numpy() for piece in pieces)
        heights[is_aside] += np.array([row.count("\n") for row in aside.values()], int)
    lines = first_line + np.cumsum(heights) - heights
    columns = _joined(pieces)
    if not aside:
        return Grid(columns, lines)
    odd = grid_of_rows((next(dialect.records(row, int(lines[at]))) for at, row in aside.items()), width)
    order = np.argsort(np.concatenate([lines[~is_aside], odd.lines]), kind="stable")
    columns = [pa.concat_arrays([columns.pop(0), extra]).take(order) for extra in odd.columns]
    return Grid(columns, lines, ragged=odd.ragged)


def _joined(pieces: list[pa.ChunkedArray]) -> list[pa.Array]:
    """Each column in one piece, trimmed. It empties the list as it goes, so that the cells are never held twice."""
    each = map_on_cores if len(pieces[0]) >= ROWS_WORTH_THREADS else map
    waiting = dict(enumerate(pieces))
    pieces.clear()
    return list(each(lambda place: trimmed(waiting.pop(place).combine_chunks()), range(len(waiting))))
