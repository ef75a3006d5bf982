"""How a result shows itself in a terminal or a notebook: a sentence, a small table and a figure."""

from abc import ABC, abstractmethod
from html import escape
from textwrap import shorten
from typing import Any

import pandas as pd

_MOST_ROWS, _MOST_COLUMNS, _WIDEST_CELL, _LONGEST_SENTENCE = 10, 7, 32, 700


class Result(ABC):
    """A dataclass that inherits from this one must pass `repr=False`, or it replaces the short form."""

    @abstractmethod
    def _summary(self) -> tuple[str, pd.DataFrame]:
        """The finding in plain words, and a table with the most telling rows first. Its index is not shown."""

    def plot(self, *choices: Any, **named_choices: Any) -> Any:
        """The Plotly figure that the dashboard shows for this result. A `Table` takes the column to draw."""
        from coat_core.figures.results import figure_of  # The only import that points up the layers.

        return figure_of(self, *choices, **named_choices)

    def __repr__(self) -> str:
        sentence, table, rest = self._shortened()
        return "\n".join(filter(None, [sentence, "" if table.empty else table.to_string(index=False), rest]))

    def _repr_html_(self) -> str:
        sentence, table, rest = self._shortened()
        # Without these classes, a notebook would typeset a label that holds dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(sentence)}</p>'
            f"{table.to_html(index=False, border=0)}<p>{rest}</p></div>"
        )

    def _shortened(self) -> tuple[str, pd.DataFrame, str]:
        sentence, table = self._summary()
        shown = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS].astype(object).map(_cell).rename(columns=_cell)
        rest = f"… and {len(table) - _MOST_ROWS:,} more rows" if len(table) > _MOST_ROWS else ""
        return shorten(sentence, _LONGEST_SENTENCE, placeholder=" …"), shown, rest


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    text = (f"{value:.3f}" if abs(value) < 1e4 else f"{value:,.6g}") if isinstance(value, float) else str(value)
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 1]}…"
