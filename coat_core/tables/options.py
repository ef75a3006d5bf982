"""The guesses that a user can override."""

import codecs
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables.kinds import KINDS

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

    def as_plain(self) -> dict[str, Any]:
        """The options that were given, with each list of cells as a sorted list of texts."""
        plain = {name: value for name, value in self._asdict().items() if value is not None}
        for name in plain.keys() & {"missing", "not_missing"}:
            plain[name] = sorted(_as_text(plain[name]))
        if self.missing_in is not None:
            plain["missing_in"] = {str(name): sorted(_as_text(cells)) for name, cells in self.missing_in.items()}
        return plain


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
