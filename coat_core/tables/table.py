"""A typed table, and the notes on how it was read."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from coat_core.errors import InputError
from coat_core.tables.kinds import Kind

_FORMAT_WORDS = {"spreadsheet": "a workbook", "arff": "ARFF", "parquet": "Parquet", "json": "JSON"}
_SEPARATOR_WORDS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces", "  ": "runs of spaces"}


@dataclass(frozen=True)
class Spelling:
    """How one column wrote its values: what a file of new rows may be too short to show by itself."""

    decimal: str | None = None
    day_first: bool | None = None
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds every named column, typed; `kinds` says what each one is; `notes` says what was assumed.

    The frame's index counts the data rows from 0. Pages and messages show that number plus one.
    """

    frame: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[str] = field(default_factory=list)
    name: str = "table"
    options: dict[str, Any] = field(default_factory=dict)
    """The options of `read_table` that were given."""
    read_as: dict[str, Any] = field(default_factory=dict)
    """The format, encoding, separator and so on, given or guessed, under the names of their options."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """What the options `sheet` and `member` can be for this file."""
    sentinels: dict[str, float] = field(default_factory=dict)
    """By column, a number such as -999 that probably means 'missing'. It is still in the frame."""
    spellings: dict[str, Spelling] = field(default_factory=dict, repr=False)

    def describe_reading(self) -> str:
        """How the file was read, in a few words; empty for a table that came from no file."""
        found = self.read_as
        parts = [_FORMAT_WORDS.get(found.get("file_format", ""), "")]
        if "separator" in found:
            separator = _SEPARATOR_WORDS.get(found["separator"], repr(found["separator"]))
            parts = [f"text separated by {separator}" if self.frame.shape[1] > 1 else "text"]
        if "sheet" in found:
            parts.append(f"sheet {found['sheet']!r}")
        if "encoding" in found:
            parts.append(f"encoded as {found['encoding']}")
        if found.get("header") is False:
            parts.append("without a header")
        return ", ".join(filter(None, parts))


def check_table(table: object, taker: str = "This call") -> None:
    if not isinstance(table, Table):
        raise InputError(
            f"{taker} takes a table from read_table or load_dataset, not a {type(table).__name__}. "
            "A data frame becomes one with read_table(frame.to_parquet())."
        )
