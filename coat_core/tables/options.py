"""The guesses that a user can override, checked once."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from coat_core.errors import InputError, listed, unknown_name
from coat_core.tables.kinds import KINDS

FORMATS = ("text", "spreadsheet", "arff", "parquet", "json")
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " ", "spaces": "  "}

Mark = str | int | float
_CHOICES: dict[str, Sequence[object]] = {"file_format": FORMATS, "ragged": ("skip", "keep"), "decimal": (".", ",")}


@dataclass(frozen=True)
class Options:
    """The keyword options of `read_table`, which documents them. None means: guess."""

    file_format: str | None = None
    member: str | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    skip: int | None = None
    header: bool | None = None
    footer: int | None = None
    ragged: str | None = None
    keep_index: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: Sequence[Mark] | None = None
    missing_in: Mapping[str, Sequence[Mark]] | None = None
    not_missing: Sequence[Mark] | None = None
    merge_labels: bool | None = None
    kinds: Mapping[str, str] | None = None

    def extra_marks(self, column: str) -> set[str]:
        """What the user wants read as missing in this column."""
        return _marks(self.missing) | _marks((self.missing_in or {}).get(column))

    def kept_marks(self) -> set[str]:
        return _marks(self.not_missing)


def checked_options(given: Mapping[str, Any]) -> Options:
    known = [option.name for option in fields(Options)]
    values = {name: value for name, value in given.items() if value is not None}
    for name, value in values.items():
        if name not in known:
            raise unknown_name("reading option", name, known)
        if expected := _expected(name, value):
            raise InputError(f"The reading option {name} must be {expected}, not {value!r}.")
    for kind in values.get("kinds", {}).values():
        if kind not in KINDS:
            raise unknown_name("kind of column", kind, KINDS)
    if "separator" in values:
        values["separator"] = SEPARATOR_NAMES.get(values["separator"], values["separator"])
        if values.get("quote") and values["quote"] in values["separator"]:
            raise InputError("The reading options separator and quote must differ.")
    return Options(**values)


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


def _marks(marks: Sequence[Mark] | Mark | None) -> set[str]:
    if marks is None:
        return set()
    return {str(mark).strip() for mark in ([marks] if isinstance(marks, Mark) else marks)}
