"""What was assumed while reading, said once however many columns it concerns."""

from collections.abc import Sequence

import numpy as np

from coat_core.errors import listed

_SHOWN = 5
_QUOTED_LENGTH = 40
# What to do with each reading option, in words that suit Python, the command line and the dashboard alike.
_ADVICE = {
    "member": "choose another member of the archive",
    "sheet": "choose the sheet",
    "encoding": "set the encoding option",
    "separator": "give the separator",
    "quote": "give the quote character",
    "skip": "say how many lines to skip",
    "header": "say whether there is a header",
    "footer": "say how many rows the footer has",
    "ragged": "choose to skip or keep ragged rows",
    "keep_index": "choose to keep the index",
    "decimal": "give the decimal mark",
    "day_first": "say whether the day comes first",
    "missing": "mark it as missing",
    "blank_is_missing": "mark '(blank)' as missing",
    "not_missing": "mark it as not missing",
    "merge_labels": "choose not to merge labels",
    "kinds": "choose the column's kind",
}


class Notes:
    """Collects sentences, in the order in which they first came up."""

    def __init__(self) -> None:
        self._columns: dict[tuple[str, str], list[str]] = {}

    def add(self, text: str, option: str = "") -> None:
        """Note a sentence, and the reading option that overrides what it reports."""
        self._columns.setdefault((text, _hint(option)), [])

    def about(self, column: str, before: str, after: str = ".", option: str = "") -> None:
        """Note `before`, a column's name, `after`. Columns with the same words around them share the sentence."""
        self._columns.setdefault((before, after + _hint(option)), []).append(column)

    def sentences(self) -> list[str]:
        return [before + listed(columns, 8) + after for (before, after), columns in self._columns.items()]


def _hint(options: str) -> str:
    """A sentence on how to override a guess. `options` names one reading option, or several between commas."""
    advice = [_ADVICE[option] for option in options.split(", ") if option]
    return f" If that is wrong, {' and '.join(advice)}." if advice else ""


def quoted(text: str) -> str:
    """A cell as messages show it: in quotes, with control characters spelled out, and cut short."""
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "…")


def some(texts: Sequence[str]) -> str:
    return ", ".join(map(quoted, texts[:_SHOWN])) + _more(len(texts))


def places(unit: str, numbers: Sequence[int] | np.ndarray) -> str:
    """Say 'line 7' or 'lines 7, 9, 12'."""
    return f"{unit}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_SHOWN]))}{_more(len(numbers))}"


def _more(count: int) -> str:
    return f" and {count - _SHOWN:,} more" if count > _SHOWN else ""
