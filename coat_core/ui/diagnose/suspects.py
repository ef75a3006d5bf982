"""The Diagnose page's part on rows: the map, and the list that it filters."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from coat_core.analysis.diagnosis.suspects import NAMED_NEIGHBOURS, flagged, suspect_cases
from coat_core.cases.cases import Cases
from coat_core.figures.diagnosis import suspects_figure, suspects_table
from coat_core.tables.display import readable
from coat_core.ui.cache import digest
from coat_core.ui.calls import analyse, map_of
from coat_core.ui.layout import chart, controls
from coat_core.ui.measures import Picked
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside

_AT_FIRST, _ON_REQUEST = 3_000, 10_000
_FEWEST_LISTED = 5
_MOST_COMPARED_COLUMNS = 60
_LINE_PIXELS, _MOST_LINES = 35, 9


class Checked(NamedTuple):
    """The cases that were checked, which may be a sample, and every one of them from most to least suspect."""

    cases: Cases
    most: int
    suspects: pd.DataFrame
    code: str


def check_rows(data: Data, measure: Picked) -> Checked:
    rows, most = len(data.cases), _AT_FIRST
    if rows > _AT_FIRST:
        label = f"Check all {rows:,} rows" if rows <= _ON_REQUEST else f"Check {_ON_REQUEST:,} rows"
        if controls("more-rows").toggle(label, key=f"more-rows:{data.scope.key}", persist_state="session"):
            most = _ON_REQUEST
    found = analyse(data, "suspects", suspect_cases, "Checking each row", most=most, measure=measure, models=True)
    return Checked(data.sample(most), most, *found)


def show_sampling(data: Data, checked: Checked) -> None:
    if sampled := data.sample_note(len(checked.cases)):
        rest = "The other rows are not checked here, and stay in the cleaned table."
        alert(f"{sampled} {rest} In Python, suspect_cases checks all.", "info")
    if against := checked.suspects.attrs["sampling"]:
        aside(against)


def select_on_map(data: Data, checked: Checked, measure: Picked) -> pd.Index:
    """Draw the map, and return the rows that are selected on it."""
    cases, case_map = checked.cases, map_of(data, checked.cases, measure)
    figure = suspects_figure(cases, case_map, checked.suspects, data.classes)
    event = chart(
        figure.update_layout(dragmode="select", selectdirection="d"),
        f"suspects-map:{digest(data.scope.key, len(cases), measure.key)}",
        on_select="rerun",
        selection_mode=("points", "box", "lasso"),
    )
    aside(
        "Drag a box or lasso on the map to list only those rows; double-click to clear it. On a touch screen, first "
        f"tap the map and then a selection tool above it. {case_map.about}"
    )
    return cases.X.index[sorted({point["customdata"] for point in event["selection"]["points"]})]


def tick_rows(data: Data, checked: Checked, selected: pd.Index, edits: pd.Series, version: int) -> pd.DataFrame:
    """Draw the list and, beside its nearest rows, the first ticked one. A new `version` clears the ticks."""
    suspects, flags = checked.suspects, len(flagged(checked.suspects))
    if len(selected):
        listed = suspects[suspects.index.isin(selected)]
        aside(f"Selected on the map: {len(listed):,} of the rows, with {len(flagged(listed)):,} flagged.")
    else:
        listed = suspects.head(flags or _FEWEST_LISTED)
        aside("The flagged rows, most suspect first." if flags else "No row is flagged. These come closest.")
    shown = suspects_table(listed, data.cases.outcomes)
    if len(edits):
        shown.insert(2, "Edit", edits.reindex(listed.index, fill_value=""))
    for place, (name, cells) in enumerate(data.captions(listed.index).items(), 1):
        shown.insert(place, f"{name} ", cells)
    about = "How strongly the other rows contradict this row's outcome. From 0.8 up, it can be flagged."
    event = st.dataframe(
        shown,
        hide_index=True,
        height=_LINE_PIXELS * (min(len(shown), _MOST_LINES) + 1) + 3,
        key=f"suspects:{digest(data.scope.key, listed.index.tolist(), version)}",
        on_select="rerun",
        selection_mode="multi-row",
        column_config={
            "Row": st.column_config.NumberColumn(format="%d"),
            "Doubt": st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1, width=110, help=about),
        },
    )
    ticked = listed.iloc[event["selection"]["rows"]]
    _compare(data, (ticked if len(ticked) else listed).iloc[0])
    return ticked


def _compare(data: Data, suspect: pd.Series) -> None:
    numbers = suspect.reindex(["row", *NAMED_NEIGHBOURS]).dropna().astype(int).to_numpy()
    names = [data.target, *data.table.frame.columns.drop(data.target)[:_MOST_COMPARED_COLUMNS]]
    with st.expander("Compare a row with its nearest rows", icon=":material/compare_arrows:"):
        cut = f" These are the first {len(names)} columns." * (len(names) < data.table.frame.shape[1])
        aside(f"Row {numbers[0]}, then its nearest rows. {suspect['evidence']} Tick another row to see that one.{cut}")
        rows = data.table.frame.loc[numbers - 1, names].set_axis([f"row {number}" for number in numbers])
        st.dataframe(readable(rows), placeholder="")
