"""Separated text to a grid. Python splits small and irregular files; Arrow does the same for large ones, faster."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.formats.dialect import Dialect, sniff, usual_width
from coat_core.tables.grid import PADDING, Grid, text_columns, trimmed
from coat_core.tables.notes import Notes, places
from coat_core.tables.options import Options, Reading

ARROW_FROM_BYTES = 200_000
_SAMPLE_BYTES, _SAMPLE_LINES = 100_000, 300


def read_delimited(text: bytes, reading: Reading) -> Grid:
    options, notes = reading.options, reading.notes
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
    reading.read_as |= {"separator": dialect.separator, "quote": dialect.quote}
    rows = dialect.records("".join(line for line in sample if not line.startswith("# ")))
    width = usual_width(row.cells for row in rows)
    limits.check_shape(line_count - 1, width)
    grid = None
    if len(text) >= ARROW_FROM_BYTES and _suits_arrow(text, dialect):
        grid = _split_with_arrow(text, dialect, width, skipped + 1, line_count - skipped)
    return grid or _split_with_python(text, dialect, width, skipped + 1, notes)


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
    lines: list[int] = []
    ragged: dict[int, list[str]] = {}
    unclosed: list[int] = []
    spanning: list[int] = []

    def rows() -> Iterator[list[str]]:
        for position, cells, is_unclosed in dialect.records(text.decode()):
            if lines and position + first_line - lines[-1] > 1:
                spanning.append(lines[-1])
            lines.append(position + first_line)
            if is_unclosed:
                unclosed.append(lines[-1])
            if cells and len(cells) != width:
                ragged[lines[-1]] = [cell.strip(PADDING) for cell in cells]
            yield cells

    columns = text_columns(rows(), width)
    if unclosed:
        notes.add(f"A quote opens in {places('line', unclosed)} and is never closed. It was kept as text.", "quote")
    if spanning:
        notes.add(f"A quoted cell runs over several lines from {places('line', spanning)}.", "quote")
    return Grid(columns, np.array(lines), ragged=ragged)


def _suits_arrow(text: bytes, dialect: Dialect) -> bool:
    """Arrow splits on one byte, and does not see a quote that has a space before it."""
    if not dialect.separator.isascii() or dialect.backslash or len(dialect.separator) > 1:
        return False
    if dialect.separator == " ":
        return not any(gap in text for gap in (b"  ", b"\t", b"\n ", b" \n")) and not text.startswith(b" ")
    quote = dialect.quote.encode()
    if not quote or quote not in text or b" " not in text:
        return True
    return b" " + quote not in text or not re.search(
        rb"[\n" + re.escape(dialect.separator.encode()) + b"] +" + quote, text
    )


def _split_with_arrow(text: bytes, dialect: Dialect, width: int, first_line: int, line_count: int) -> Grid | None:
    """None unless each line turns out to be one row."""
    from pyarrow import csv

    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1 + first_line] = [cell.strip(PADDING) for cell in next(dialect.records(row.text)).cells]
        return "skip"

    names = [str(position) for position in range(width)]
    block = min(max(1 << 22, 4000 * width), 1 << 26)
    try:
        table = csv.read_csv(
            pa.BufferReader(text),
            # Without threads, Arrow numbers the rows that it sets aside.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    last_line = text[text.rfind(b"\n", 0, len(text) - 1) + 1 :]
    if table.num_rows + len(ragged) != line_count or (dialect.quote and last_line.count(dialect.quote.encode()) % 2):
        return None
    pieces, lines = table.columns, np.arange(first_line, first_line + line_count)
    del table
    order = None
    if ragged:
        aside = np.isin(lines, list(ragged))
        order = np.argsort(np.concatenate([lines[~aside], lines[aside]]), kind="stable")
        extras = text_columns(ragged.values(), width)
        pieces = [pa.chunked_array([*piece.chunks, extra]) for piece, extra in zip(pieces, extras, strict=True)]
    columns = []
    while pieces:
        column = trimmed(pieces.pop(0).combine_chunks())
        columns.append(column if order is None else column.take(order))
    return Grid(columns, lines, ragged=ragged)
