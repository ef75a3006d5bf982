"""What was assumed while reading, said once however many columns it concerns."""

from collections.abc import Sequence

import numpy as np

from coat_core.errors import listed

_SHOWN = 5
_QUOTED_LENGTH = 40


class Notes:
    """Collects sentences, in the order in which they first came up."""

    def __init__(self) -> None:
        self._columns: dict[tuple[str, str], list[str]] = {}

    def add(self, text: str, option: str = "") -> None:
        """Note a sentence, and the reading option that overrides what it reports."""
        self._columns.setdefault((text, hint(option)), [])

    def about(self, column: str, before: str, after: str = ".", option: str = "") -> None:
        """Note `before`, a column's name, `after`. Columns with the same words around them share the sentence."""
        self._columns.setdefault((before, after + hint(option)), []).append(column)

    def sentences(self) -> list[str]:
        return [before + listed(columns, 8) + after for (before, after), columns in self._columns.items()]


def hint(option: str) -> str:
    return f" (Reading option: {option}.)" if option else ""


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
