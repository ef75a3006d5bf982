"""From a file's bytes to a grid of cells. Each format has one file here, and one line in `FORMATS`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from coat_core.errors import InputError, counted, unknown_name
from coat_core.tables.context import Context
from coat_core.tables.formats.arff import ARFF_START, read_arff
from coat_core.tables.formats.decoding import to_utf8
from coat_core.tables.formats.delimited import read_delimited
from coat_core.tables.formats.json_records import JSON_START, read_json
from coat_core.tables.formats.libsvm import LIBSVM_START, is_libsvm, read_libsvm
from coat_core.tables.formats.parquet import read_parquet
from coat_core.tables.formats.spreadsheet import read_spreadsheet
from coat_core.tables.formats.statistical import SAS_START, SPSS_START, STATA_START, read_statistical
from coat_core.tables.grid import Grid


class Format(NamedTuple):
    title: str
    start: bytes
    """A pattern for the file's first bytes. The content decides the format, and the file's name never does."""
    read: Callable[[bytes, Context], Grid]
    is_text: bool = False
    """Whether the bytes are turned into UTF-8 before `start` and `read` see them."""
    confirm: Callable[[bytes], bool] = bool
    """A closer look, where the first bytes leave a doubt."""


# The first format that matches is taken, and separated text matches anything.
FORMATS = {
    "spreadsheet": Format("a workbook", rb"PK\x03\x04|\xd0\xcf\x11\xe0", read_spreadsheet),
    "parquet": Format("Parquet", rb"PAR1[\x15\x19]", read_parquet),
    "stata": Format("a Stata file", STATA_START, read_statistical),
    "spss": Format("an SPSS file", SPSS_START, read_statistical),
    "sas": Format("a SAS file", SAS_START, read_statistical),
    "json": Format("JSON", JSON_START, read_json, is_text=True),
    "arff": Format("ARFF", ARFF_START, read_arff, is_text=True),
    "libsvm": Format("LIBSVM", LIBSVM_START, read_libsvm, is_text=True, confirm=is_libsvm),
    "text": Format("text", rb"", read_delimited, is_text=True),
}
_NOT_TABLES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff\w?.{3}(?:JFIF|Exif)|GIF8[79]a": "an image",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened because it can run code",
    rb"\x93NUMPY": "a NumPy array, which can be given beside a table as its vectors",
    rb"SQLite format 3": "an SQLite database",
    rb"\x89HDF|MATLAB \d": "an HDF5 or MATLAB file",
    rb"RD[XA][23]\n|X\n\x00\x00\x00": "an R data file",
    rb"ARROW1": "an Arrow (Feather) file",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive",
    rb"\{\\rtf": "a rich text document",
    rb"version https://git-lfs": "a Git LFS pointer, not the data that it points to",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|\?xml |html[^>]*>\s*<|table[^>]*>\s*<)": "a web page or XML document",
}


def read_grid(data: bytes, context: Context) -> Grid:
    name, skip = context.options.file_format, context.options.skip
    if not data or data.isspace():
        raise InputError("The file is empty.")
    if name is not None and name not in FORMATS:
        raise unknown_name("file format", name, FORMATS)
    for start, what in _NOT_TABLES.items():
        if name is None and re.match(start, data[:1000], re.DOTALL):
            raise InputError(f"This is {what}. Save the table as CSV, Excel, ODS, ARFF, Parquet or JSON.")
    name = name or _matching(data, is_text=False)
    if name is None or FORMATS[name].is_text:
        data = to_utf8(data, context)
    name = context.read_as["file_format"] = name or _matching(data, is_text=True) or "text"
    if skip and name in ("text", "spreadsheet"):
        context.notes.add(f"Left out the first {counted(skip, 'line')}, as asked.")
    return FORMATS[name].read(data, context)


def _matching(data: bytes, is_text: bool) -> str | None:
    matches = (name for name, known in FORMATS.items() if known.is_text == is_text and re.match(known.start, data))
    return next((name for name in matches if FORMATS[name].confirm(data)), None)
