"""A typed table, and the notes on how it was read."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from coat_core.errors import InputError, counted, listed
from coat_core.results import Result
from coat_core.tables.formats import FORMATS
from coat_core.tables.grid import Spelling, is_wide
from coat_core.tables.kinds import Kind, column_kind
from coat_core.tables.reading import ColumnReading, Reading
from coat_core.tables.vectors import as_vector

_SEPARATOR_WORDS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces", "  ": "runs of spaces"}
_KIND_WORDS: dict[Kind, str] = {
    "numeric": "of numbers",
    "categorical": "of categories",
    "date": "of dates",
    "identifier": "of identifiers",
    "text": "of free text",
    "vector": "of vectors",
    "constant": "constant",
}


@dataclass(frozen=True, eq=False, repr=False)
class Table(Result):
    """A typed table, as `read_table` and `load_dataset` return it.

    Attributes
    ----------
    frame : DataFrame
        The typed columns. Its index counts the data rows from 0, and messages show that number plus one.
    kinds : dict
        By column: "numeric", "categorical", "date", "identifier", "text", "vector" or "constant".
    notes : list of str
        What was assumed, changed or left out.
    name : str
        What messages call the table.
    options, read_as : dict
        The options of `read_table` that were given; and the format, encoding and so on, whether given or guessed.
    choices : dict
        What the options `sheet` and `member` can be for this file.
    encodings : dict
        If the file is not Unicode, one of its words under each usual code page that can read it.
    missing_codes : dict
        By column, the numbers such as -999 that lay far outside it, and were read as missing.
    sentinels : dict
        By column, a number that may mean "missing" too. It is less certain, and so is still in the frame.
    written : DataFrame
        The same rows and columns as `frame`, with each cell as the file wrote it.
    reading : Reading
        How the table was read, without its rows. It serves as `like` for new rows, and JSON can hold its record.

    Examples
    --------
    >>> cc.read_table(b"size,colour\\n1.5,red\\n2,blue\\n").kinds
    {'size': 'numeric', 'colour': 'categorical'}
    """

    frame: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[str] = field(default_factory=list)
    name: str = "table"
    options: dict[str, Any] = field(default_factory=dict)
    read_as: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)
    sentinels: dict[str, float] = field(default_factory=dict)
    spellings: dict[str, Spelling] = field(default_factory=dict)
    cells: dict[str, pa.Array] = field(default_factory=dict)
    encodings: dict[str, str] = field(default_factory=dict)

    @property
    def missing_codes(self) -> dict[str, list[float]]:
        """By column, the numbers that were found to mean "missing"."""
        return {
            name: [int(code) if code.is_integer() else code for code in spelling.missing_codes]
            for name, spelling in self.spellings.items()
            if spelling.missing_codes
        }

    @cached_property
    def reading(self) -> Reading:
        """All that `read_table` needs to read new rows like these."""
        given = Spelling(self.options.get("decimal"), self.options.get("day_first"))
        columns = {}
        for name, values in self.frame.items():
            spelling = self.spellings.get(name, given)
            day_first = spelling.day_first if given.day_first is None else given.day_first
            spelling = spelling._replace(decimal=spelling.decimal or given.decimal, day_first=day_first)
            columns[name] = ColumnReading.of(values, self.kinds[name], spelling)
        return Reading.of(columns, self.options, self.read_as)

    @property
    def written(self) -> pd.DataFrame:
        """The frame's rows and columns, with each cell as the file wrote it: '<0.5', '09:40', '00202'.

        Use it to give users their own rows back. A table that came from no file gives its frame.
        """
        spelled = {
            name: cells
            for name, cells in self.cells.items()
            if pa.types.is_string(cells.type) or pa.types.is_integer(cells.type)
        }
        if not spelled:
            return self.frame
        if is_wide(*self.frame.shape):
            block = np.array([cells.to_pylist() for cells in spelled.values()], object).T
            texts = pd.DataFrame(block, self.frame.index, list(spelled), object, copy=False)
        else:
            arrays = {name: pd.arrays.ArrowExtensionArray(cells) for name, cells in spelled.items()}
            texts = pd.DataFrame(arrays, self.frame.index, copy=False)
        typed = self.frame.drop(columns=list(spelled))
        return pd.concat([texts, typed], axis="columns").reindex(columns=self.frame.columns)

    @cached_property
    def texts(self) -> list[str]:
        """The names of the columns of free text."""
        return [name for name, kind in self.kinds.items() if kind == "text"]

    def drawn(self, name: Any) -> tuple[str, pd.Series]:
        """A title and cells for a chart of a column. Texts and vectors nearly all differ, so their sizes are drawn."""
        cells = self.frame[name]
        if self.kinds[name] == "vector":
            return f"Euclidean norm of {name}", cells.map(np.linalg.norm, "ignore").astype(float)
        if self.kinds[name] == "text":
            return f"Characters in {name}", cells.map(lambda cell: len(str(cell)), "ignore").astype(float)
        return str(name), cells

    def describe_size(self) -> str:
        """The table's size, kinds and gaps in one sentence."""
        rows, columns = self.frame.shape
        kinds = Counter(self.kinds.values())
        mix = ", ".join(f"{kinds[kind]:,} {words}" for kind, words in _KIND_WORDS.items() if kinds[kind])
        missing = rows * columns - int(self.frame.count().sum())
        gaps = f"{counted(missing, 'missing cell')}" if missing else "no missing cells"
        return f"{self.name} has {counted(rows, 'row')} and {counted(columns, 'column')} ({mix}), with {gaps}."

    def _summary(self) -> tuple[str, pd.DataFrame]:
        notes = f" Its `notes` say what was assumed in reading it ({len(self.notes)})." * bool(self.notes)
        return self.describe_size() + notes, self.frame

    def describe_reading(self) -> str:
        """How the file was read, in a few words; empty for a table that came from no file."""
        found = self.read_as
        parts = [FORMATS[found["file_format"]].title] if found.get("file_format") in FORMATS else []
        if "separator" in found:
            separator = _SEPARATOR_WORDS.get(found["separator"], repr(found["separator"]))
            parts = [f"text separated by {separator}" if self.frame.shape[1] > 1 else "text"]
        if "sheet" in found:
            parts.append(f"sheet {found['sheet']!r}")
        if "encoding" in found:
            parts.append(f"encoded as {found['encoding']}")
        if found.get("header") is False:
            parts.append("without a header")
        return ", ".join(parts)


def as_table(table: Any, taker: str = "This call") -> Table:
    """Let a pandas or Polars frame serve as a table. It keeps its index and its types, and its kinds are guessed."""
    if isinstance(table, Table):
        return table
    frame = table.to_pandas() if hasattr(table, "to_pandas") else table
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{taker} takes a data frame, or a table from read_table, not a {type(table).__name__}.")
    if frame.columns.has_duplicates:
        raise InputError(
            f"Several columns are named {listed(set(frame.columns[frame.columns.duplicated()]))}. Rename them."
        )
    frame = frame.infer_objects()
    kinds = {name: column_kind(column) for name, column in frame.items()}
    for name in [name for name, kind in kinds.items() if kind == "vector"]:
        # A faulty cell stays as it is, so that `as_matrix` can refuse it if the column is ever used.
        vectors = [cell if (vector := as_vector(cell)) is None else vector for cell in frame[name]]
        frame[name] = pd.Series(vectors, frame.index, dtype=object)
    return Table(frame, kinds)
