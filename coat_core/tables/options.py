"""The guesses that a user can override, and the state of one reading."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables.kinds import KINDS
from coat_core.tables.notes import Notes

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " ", "spaces": "  "}
_CHOICES = {"ragged": ("skip", "keep"), "decimal": (".", ",")}

Cell = str | int | float


class Options(NamedTuple):
    """The keyword options of `read_table`. Each is guessed if it is None."""

    file_format: str | None = None  # A name in `formats.FORMATS`, such as "text" or "json".
    member: str | None = None  # The file to read in an archive.
    sheet: str | int | None = None  # A sheet's name, or its number from 1.
    encoding: str | None = None  # Such as "cp1252".
    separator: str | None = None  # Such as ";", "tab" or "space".
    quote: str | None = None  # The character around cells, or "" for none.
    skip: int | None = None  # The number of lines above the table.
    header: bool | None = None  # Whether the table's first line holds names.
    footer: int | None = None  # The number of rows to leave out at the end.
    ragged: str | None = None  # Whether to "skip" or "keep" rows with too many or too few cells.
    keep_index: bool | None = None  # True keeps an unnamed column of row numbers.
    decimal: str | None = None  # "." or ",".
    day_first: bool | None = None  # Whether 01/02/2024 is the first of February.
    missing: Sequence[Cell] | None = None  # More cells to read as missing, such as [-999].
    missing_in: Mapping[str, Sequence[Cell]] | None = None  # The same by column, such as {"age": [0]}.
    not_missing: Sequence[Cell] | None = None  # Cells to keep as labels, such as ["NA"].
    merge_labels: bool | None = None  # False keeps "Yes", "yes" and "Y" apart.
    kinds: Mapping[str, str] | None = None  # By column, such as {"zip": "categorical"}.

    def missing_cells(self, column: str) -> set[str]:
        return _as_text(self.missing) | _as_text((self.missing_in or {}).get(column))

    def kept_cells(self) -> set[str]:
        return _as_text(self.not_missing)


@dataclass
class Reading:
    """One reading of a file: what the user asked for, and what has been found so far. `Table` explains the fields."""

    options: Options
    training_names: list[str] = field(default_factory=list)
    """The training table's columns, if the file holds new rows."""
    notes: Notes = field(default_factory=Notes)
    read_as: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, list[str]] = field(default_factory=dict)

    @property
    def has_semicolons(self) -> bool:
        """Spreadsheets separate cells with semicolons in the countries that write a decimal comma and the day first."""
        return self.read_as.get("separator") == ";"


def checked_options(given: Mapping[str, Any]) -> Options:
    for name, value in given.items():
        if name not in Options._fields:
            raise unknown_name("reading option", name, Options._fields)
        if expected := _expected(name, value):
            raise InputError(f"The reading option {name} must be {expected}, not {value!r}.")
    options = Options(**given)
    for kind in (options.kinds or {}).values():
        if kind not in KINDS:
            raise unknown_name("kind of column", kind, KINDS)
    separator = SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if separator and options.quote and options.quote in separator:
        raise InputError("The reading options separator and quote must differ.")
    return options._replace(separator=separator)


def _expected(name: str, value: Any) -> str:
    """What the option should have been, or '' if it is fine."""
    if name in _CHOICES:
        return "" if value in _CHOICES[name] else f"one of {listed(_CHOICES[name])}"
    if name in ("header", "keep_index", "day_first", "merge_labels"):
        return "" if isinstance(value, bool) else "True or False"
    if name in ("skip", "footer"):
        return "" if isinstance(value, int) and value >= 0 else "a count, 0 or more"
    if name in ("kinds", "missing_in"):
        return "" if isinstance(value, Mapping) else "a dict keyed by column name"
    if name == "separator":
        return "" if isinstance(value, str) and value and not set(value) & set('\r\n"') else "text such as ';' or 'tab'"
    if name == "quote":
        return "" if value in ("", '"', "'", "`", "~", "|") else "a quotation mark, or '' for none"
    if name == "encoding":
        return "" if _is_encoding(value) else "the name of an encoding, such as 'utf-8' or 'cp1252'"
    return ""


def _is_encoding(name: Any) -> bool:
    try:
        "a".encode(name)
        return codecs.lookup(name).name not in ("idna", "punycode", "unicode-escape", "raw-unicode-escape")
    except (LookupError, TypeError, ValueError):
        return False


def _as_text(cells: Sequence[Cell] | Cell | None) -> set[str]:
    if cells is None:
        return set()
    return {str(cell).strip() for cell in ([cells] if isinstance(cells, Cell) else cells)}
