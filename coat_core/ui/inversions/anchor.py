"""The anchor's part of the Inversions page: its neighbours, its inversion set in pages, and one triple."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.anchor import Anchor
from coat_core.errors import counted
from coat_core.figures.inversions import neighbours_figure
from coat_core.tables.display import cell_text
from coat_core.ui.interaction import on_row
from coat_core.ui.inversions.explorer import View, as_text
from coat_core.ui.layout import beside, chart, controls, download_csv
from coat_core.ui.links import linked, steer
from coat_core.ui.text import aside, say

_PAGE = 10
_LONGEST_TEXT = 600
_ROWS_A_FILE = 500_000
_ROLES = " An intruder is at least as near as a row whose outcome is more like the anchor's, and displaces it."


def show_anchor(views: list[View], case: int) -> None:
    """The inversion set and the triple are those of the first measure."""
    anchors = [view.explorer.anchor(case) for view in views]
    view, anchor = views[0], anchors[0]
    st.subheader(f"Row {view.rows[case]} as the anchor", anchor=False)
    strips, pair = st.container(), []
    if len(anchor):
        if len(views) == 2:
            aside(f"The inversion set and the triple are under {view.measure.words}.")
        listing, triple = beside("triple", 500, 420)
        with listing:
            pair = _show_page(view, anchor)
        with triple:
            _show_triple(view, anchor, pair)
    with strips:
        for each, its_anchor, key in zip(views, anchors, ("neighbours", "neighbours-2"), strict=False):
            say(_summary(each, its_anchor) + (_ROLES if each is view and len(anchor) else ""))
            figure = neighbours_figure(its_anchor, classes=view.data.classes, pair=pair)
            key = f"{key}:{case}"
            chart(figure, key, its_anchor.neighbours, **view.clickable(key))


def _summary(view: View, anchor: Anchor) -> str:
    outcome, rate = anchor.outcomes[anchor.case], view.explorer.counts.case_rates[anchor.case]
    shown = f"{outcome:,.8g}" if isinstance(outcome, float) else f"'{outcome}'"
    if view.data.table.kinds[view.data.target] == "date":
        shown = cell_text(view.data.table.frame.loc[anchor.base.X.index[anchor.case], view.data.target])
    start = f"Its {view.data.target} is {shown}. Under {view.measure.words} it has {counted(len(anchor), 'inversion')}"
    if np.isnan(rate):
        return f"{start}, and no rate: no two other rows differ in how like its outcome they are."
    if not len(anchor):
        return f"{start}: every row with a more similar outcome is nearer."
    intruders, displaced = int((anchor.view.displaces > 0).sum()), int((anchor.view.intruded > 0).sum())
    between = f"{counted(intruders, 'intruder')} and {counted(displaced, 'displaced row')}"
    return f"{start}, a rate of {rate:.3f}, between {between}."


def _show_page(view: View, anchor: Anchor) -> list[int]:
    """Show the page that holds the chosen inversion, and return that inversion's two cases."""
    total, table = len(anchor), st.container()
    scope = view.data.scope.narrowed(view.measure.key, anchor.case)
    with controls("pager", horizontal=True, vertical_alignment="bottom"):
        limits: dict[str, Any] = {"min_value": 1, "max_value": total, "value": 1, "width": 170}
        chosen = linked(st.number_input, f"Inversion, of {total:,}", key="inversion", scope=scope, **limits) - 1
        start = chosen - chosen % _PAGE
        for label, first in (("Previous page", start - _PAGE), ("Next page", start + _PAGE)):
            st.button(label, on_click=steer, args=("inversion", first + 1), disabled=not 0 <= first < total)
    with table:
        page = anchor.inversions(start, start + _PAGE).drop(columns="tied")
        page["inversion"] = [f"{'▶ ' * (number == chosen + 1)}{number:,}" for number in page["inversion"]]
        clicks = on_row(f"page:{scope.key}:{chosen}", lambda place: steer("inversion", start + place + 1))
        page = as_text(page, "intruder_outcome", "displaced_outcome")
        st.dataframe(page, hide_index=True, column_config=_page_columns(), **clicks)
    first = chosen - chosen % _ROWS_A_FILE
    last = min(first + _ROWS_A_FILE, total)
    label, about = "Download the inversion set", None
    if total > _ROWS_A_FILE:
        label = f"Download inversions {first + 1:,} to {last:,}"
        about = "A spreadsheet cannot hold them all. Go to a later one for the next file."
    download_csv(label, lambda: anchor.inversions(first, last), "inversion-set", type="tertiary", help=about)
    return anchor.pairs(chosen, chosen + 1)[0].tolist()


def _page_columns() -> dict[str, Any]:
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = {"inversion": "No."}
    for role, distance in (("intruder", "as near as"), ("displaced", "as far as")):
        columns[role] = number(role.capitalize(), format="row %d")
        columns[f"{role}_outcome"] = "is"
        columns[f"{role}_distance"] = number(distance, format="%.4g")
    return columns


def _show_triple(view: View, anchor: Anchor, pair: list[int]) -> None:
    triple = anchor.triple(*pair)
    say(triple.sentence)
    frame, rows = triple.frame, anchor.base.X.index[[anchor.case, *pair]]
    captions = view.data.captions(rows)
    named = [[name, *cells] for name, cells in captions.items() if name not in view.data.X]
    frame = pd.concat([pd.DataFrame(named, columns=frame.columns), frame])
    st.dataframe(frame, hide_index=True, column_config={"column": ""})
    for texts in (cells for name, cells in captions.items() if name in view.data.X):  # A grid would cut them short.
        roles = frame.columns[1:].str.capitalize()
        say(*(f"{role}: {text[:_LONGEST_TEXT]}" for role, text in zip(roles, texts, strict=True)))
    aside("Click any line of the inversion set to see its triple here.")
