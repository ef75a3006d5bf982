"""A typed table, and the notes on how it was read."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from coat_core.errors import InputError
from coat_core.tables.formats import FORMATS
from coat_core.tables.grid import Spelling
from coat_core.tables.kinds import Kind

_SEPARATOR_WORDS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces", "  ": "runs of spaces"}


@dataclass(frozen=True, eq=False)
class Table:
    """A typed table, as `read_table` and `load_dataset` return it.

    Attributes
    ----------
    frame : DataFrame
        The typed columns. Its index counts the data rows from 0, and messages show that number plus one.
    kinds : dict
        By column: "numeric", "categorical", "date", "identifier", "text" or "constant".
    notes : list of str
        What was assumed, changed or left out.
    name : str
        What messages call the table.
    options, read_as : dict
        The options of `read_table` that were given; and the format, encoding and so on, whether given or guessed.
    choices : dict
        What the options `sheet` and `member` can be for this file.
    sentinels : dict
        By column, a number such as -999 that probably means "missing". It is still in the frame.

    Examples
    --------
    >>> from coat_core import read_table
    >>> read_table(b"size,colour\\n1.5,red\\n2,blue\\n").kinds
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
    spellings: dict[str, Spelling] = field(default_factory=dict, repr=False)

    def describe_reading(self) -> str:
        """How the file was read, in a few words; empty for a table that came from no file."""
        found = self.read_as
        parts = [FORMATS[found["file_format"]].title] if found else []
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


def check_table(table: object, taker: str = "This call") -> None:
    if not isinstance(table, Table):
        raise InputError(
            f"{taker} takes a table from read_table or load_dataset, not a {type(table).__name__}. "
            "A data frame becomes one with read_table(frame.to_parquet())."
        )
