"""Send a source to the reader of its format."""

from dataclasses import dataclass, field
from typing import Any

from coat_core.errors import InputError, counted
from coat_core.tables.arff import read_arff
from coat_core.tables.delimited import read_delimited
from coat_core.tables.encoding import to_utf8
from coat_core.tables.grid import Grid
from coat_core.tables.json_records import read_json
from coat_core.tables.notes import Notes
from coat_core.tables.options import Options
from coat_core.tables.source import Source, binary_format, load, text_format, unpack, without_wrapping
from coat_core.tables.spreadsheet import read_spreadsheet


@dataclass
class Findings:
    """What reading a file's format showed, beside its cells."""

    read_as: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    labels: dict[int, list[str]] = field(default_factory=dict)


def read_grid(source: Source, options: Options, found: Findings, notes: Notes) -> Grid:
    data, decoded = load(source)
    data, members = unpack(data, options.member, notes)
    if len(members) > 1:
        found.choices["member"] = members
    if not data or data.isspace():
        raise InputError("The file is empty.")
    file_format = found.read_as["file_format"] = options.file_format or binary_format(data)
    if options.skip and (file_format or text_format(data)) in ("text", "spreadsheet"):
        notes.add(f"Left out the first {counted(options.skip, 'line')}, as asked.")
    if file_format == "parquet":
        from coat_core.tables.parquet import read_parquet  # slow to import

        return read_parquet(data, notes)
    if file_format == "spreadsheet":
        grid, found.read_as["sheet"], found.choices["sheet"] = read_spreadsheet(data, options, notes)
        return grid
    data, found.read_as["encoding"] = to_utf8(data, "utf-8" if decoded else options.encoding, notes)
    file_format = found.read_as["file_format"] = file_format or text_format(data)
    if file_format == "json":
        if (bare := without_wrapping(data)) is not data:
            notes.add("Left out the comment or code fence around the JSON.")
        return read_json(bare, notes)
    if file_format == "arff":
        grid, found.labels = read_arff(data)
        return grid
    grid, dialect = read_delimited(data, options, notes)
    found.read_as |= {"separator": dialect.separator, "quote": dialect.quote}
    return grid
