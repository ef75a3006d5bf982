"""The Data page's view of near-duplicates and isolated rows. It needs no outcome."""

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.similar.finder import CaseFinder
from coat_core.analysis.similar.listing import with_cells
from coat_core.analysis.similar.spacing import Spacing
from coat_core.cases.selection import select_cases
from coat_core.errors import counted
from coat_core.parallel import Progress
from coat_core.tables.display import identifier_of, readable
from coat_core.ui.cache import computed
from coat_core.ui.layout import chart, download_csv
from coat_core.ui.measures import Picked
from coat_core.ui.selection import Selection
from coat_core.ui.text import aside, finding, say

_MOST_UNASKED = 10_000
_MOST_LISTED, _MOST_COLUMNS = 200, 40


def show_duplicates(selection: Selection, measure: Picked) -> str:
    """Draw the view, and return the Python that reproduces it."""
    if (rows := len(selection.table.frame)) > _MOST_UNASKED:
        label = f"Compare every pair of the {rows:,} rows. This takes a while."
        if not st.toggle(label, key=f"_duplicates:{selection.scope.key}:{measure.key}", persist_state="session"):
            return ""
    spacing = computed(_spacing, selection, measure, doing="Comparing rows")
    finding(spacing.headline)
    aside(
        f"This check is about the file, so every feature counts alike, under {measure.words}. A near-duplicate is at "
        "least ten times as near as neighbours usually are. The check is ours, not the papers'."
    )
    chart(spacing.plot(), "spacing")
    if len(pairs := spacing.duplicates):
        order = "the nearest first"
        if "same_outcome" in pairs and pairs["same_outcome"].eq(False).any():
            pairs, order = pairs.sort_values("same_outcome", kind="stable"), "first those whose outcomes differ"
        say(f"{counted(len(pairs), 'pair')}, {order}. A copy in both training and test rows flatters a score.")
        labels, each = pairs[["row", "twin"]].to_numpy().ravel(), np.arange(2 * len(pairs)) // 2
        figures = {"Pair": each + 1, "Row": labels + 1, "Distance": pairs["distance"].iloc[each]}
        _show_rows(selection, labels, figures, "near-duplicates")
    if len(alone := spacing.isolated):
        say("Isolated rows, the farthest first. Look for a typing error or a wrong unit.")
        figures = {
            "Row": alone["row"] + 1,
            "Nearest": alone["nearest"] + 1,
            "Times the usual distance": alone["times_usual"],
        }
        _show_rows(selection, alone["row"].to_numpy(), figures, "isolated-rows")
    X = f"cc.select_cases(table, None, features={list(selection.X)!r}).X"
    return f"spacing = cc.CaseFinder({measure.code}).fit({X}).spacing()\nspacing.duplicates, spacing.isolated"


def _spacing(selection: Selection, measure: Picked, progress: Progress) -> Spacing:
    """All the table's rows are compared, also those without an outcome."""
    table, cases = selection.table, selection.cases
    X = select_cases(table, None, features=list(cases.X)).X
    y = None if cases.y is None else table.frame[cases.target]
    finder = CaseFinder(measure.measure, outcome=cases.outcome, meanings=cases.meanings)
    return finder.fit(X, y, groups=False, time=False).spacing(progress=progress)


def _show_rows(selection: Selection, labels: np.ndarray, figures: dict[str, object], name: str) -> None:
    ours = pd.DataFrame({title: np.asarray(values) for title, values in figures.items()})
    table = selection.table
    show_beside_cells(selection, labels[:_MOST_LISTED], ours[:_MOST_LISTED])
    if len(labels) > _MOST_LISTED:
        aside(f"The first {_MOST_LISTED} lines are shown. The download has them all.")
    download_csv("Download this list", lambda: with_cells(ours, table.written.loc[labels]), name, type="tertiary")


def show_beside_cells(selection: Selection, labels: np.ndarray, figures: pd.DataFrame) -> None:
    """Our figures on some rows, followed by those rows' own cells, with the identifier and the outcome first."""
    table = selection.table
    first = [name for name in (identifier_of(table), selection.cases.target) if name in table.frame]
    cells = readable(table.frame.loc[labels, list(dict.fromkeys([*first, *table.frame]))[:_MOST_COLUMNS]])
    config = {name: st.column_config.NumberColumn(format="%.3g") for name in figures.select_dtypes(float)}
    height = min(35 * len(labels) + 38, 283)
    st.dataframe(with_cells(figures, cells), hide_index=True, column_config=config, height=height, placeholder="")
