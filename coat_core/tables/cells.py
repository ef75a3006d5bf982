"""A column while it is read: its cells, what is settled about it, and what it becomes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables import marks
from coat_core.tables.grid import flags, spread
from coat_core.tables.kinds import Kind
from coat_core.tables.notes import Notes, places, quoted
from coat_core.tables.options import Options
from coat_core.tables.table import Spelling


@dataclass(frozen=True)
class Context:
    """What all the columns of a file share."""

    options: Options
    notes: Notes
    lines: np.ndarray
    unit: str
    habits: Spelling
    """How the file's other columns write numbers and dates, if they show it."""
    typed: bool
    """Whether the format stores numbers as such, and not as people spell them."""
    semicolons: bool
    """Spreadsheets separate cells with semicolons where the comma is the decimal mark."""


@dataclass(frozen=True)
class Plan:
    """What is settled about a column before it is read: by the user, the file's format or a training table."""

    kind: Kind | None = None
    spelling: Spelling = field(default_factory=Spelling)
    labels: list[str] | None = None
    declared: bool = False


@dataclass(frozen=True)
class Column:
    values: pd.Series
    kind: Kind
    spelling: Spelling = field(default_factory=Spelling)


class Cells:
    """A column of text, seen through its distinct cells, so that each is looked at once."""

    def __init__(self, name: str, text: pa.Array, context: Context) -> None:
        self.name, self.text, self.context = name, text, context
        self.extra_marks = context.options.extra_marks(name)
        self.kept_marks = context.options.kept_marks()

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return self.text.dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        return self._encoded.dictionary

    @cached_property
    def codes(self) -> np.ndarray:
        return self._encoded.indices.to_numpy()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.distinct))

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column that are not missing."""
        cells = [cell for cell in self.text.take(spread(len(self.text), 60)).to_pylist() if not self.is_gap(cell)]
        return cells if len(cells) > 30 else [cell for cell in self.distinct[:200].to_pylist() if not self.is_gap(cell)]

    def is_gap(self, cell: str) -> bool:
        """Whether a cell is missing, in a column of numbers or dates."""
        return cell in self.extra_marks or (marks.is_missing_value(cell) and cell not in self.kept_marks)

    def among(self, cells: set[str]) -> np.ndarray:
        return flags(pc.is_in(self.distinct, pa.array(list(cells), pa.string())))

    def note(self, before: str, after: str = ".", option: str = "") -> None:
        self.context.notes.about(self.name, before, after, option)

    def where(self, chosen: np.ndarray) -> str:
        """The lines that hold the chosen distinct cells."""
        return places(self.context.unit, self.context.lines[chosen[self.codes]])


def note_marks(cells: Cells, gaps: np.ndarray) -> None:
    for mark in filter(None, cells.distinct.filter(gaps).to_pylist()):
        cells.note(f"Read {quoted(mark)} as missing in ", option="" if mark in cells.extra_marks else "not_missing")
