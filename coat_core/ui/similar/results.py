"""What the Similar cases page shows: the finding, the distances, and the cases beside the query."""

from functools import partial

import pandas as pd
import streamlit as st

from coat_core.analysis.advice.wording import capitalised
from coat_core.analysis.similar.listing import listing
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.errors import listed
from coat_core.figures.similar_table import MOST_COLUMNS, similar_table
from coat_core.figures.style import class_colours
from coat_core.tables.display import identifier_of
from coat_core.ui.interaction import on_row
from coat_core.ui.layout import beside, chart, download_csv
from coat_core.ui.links import steer
from coat_core.ui.measures import Picked, warn_if_fitted
from coat_core.ui.new_rows import NewRow, NewTable
from coat_core.ui.selection import Data, Selection
from coat_core.ui.similar.search import Search
from coat_core.ui.text import alert, aside, finding, say

_MOST_ROWS_SHOWN = 1_000


def show_cases(search: Search, query: NewRow, measure: Picked, rival: Picked | None) -> None:
    found, selection = search.run(query, measure), search.searched
    other = search.run(query, rival) if rival and len(found.frame) else None
    finding(found.headline)
    if found.warning:
        alert(found.warning, "warning")
    if remarks := " ".join(filter(None, [search.filters.words, *found.notes])):
        aside(remarks)
    if not len(found.frame):
        return
    if other is None or rival is None:
        chart(found.plot(), "similar")
        _show_table(selection, query, found, None)
    else:
        say(_agreement(found, other))
        for panel, each, picked in zip(beside("measures", 380, 380), (found, other), (measure, rival), strict=True):
            with panel:
                aside(f"By {picked.words}")
                chart(each.plot(), f"similar:{picked.key}")
        for each, opposite, picked in ((found, other, measure), (other, found, rival)):
            say(f"By {picked.words}:")
            _show_table(selection, query, each, opposite)
    aside(_legend(selection, found))
    if query.label is not None:
        warn_if_fitted(measure)
    lines = partial(listing, found, selection.table, selection.table, why=True)
    download_csv("Download these cases", lambda: lines().loc[:, "rank":], "similar", type="tertiary")


def show_all_answers(search: Search, upload: NewTable, measure: Picked) -> None:
    """A line for each uploaded row. A click on one explains it above."""
    table, new = search.searched.table, upload.rows.table
    found = search.run(NewRow("", new.frame, upload.code, upload.scope), measure)
    st.subheader("All the uploaded rows", anchor=False)
    say(found.headline)
    first = found.frame[found.frame["rank"] == 1].set_index("query").reindex(new.frame.index[:_MOST_ROWS_SHOWN])
    shown = pd.DataFrame({"Row": first.index + 1}, first.index)
    if (name := identifier_of(table)) in new.frame:
        shown["Identifier"] = new.frame[name].astype(str)
    shown["Nearest case"] = (first["case"] + 1).astype("Int64")
    shown["Percentile"] = first["percentile"].round()
    if "suggested" in found.answers:
        suggested = found.answers["suggested"]
        shown["Suggested"] = suggested if suggested.dtype.kind == "f" else suggested.astype(str)
    shown["Nothing close"] = found.answers["far"]
    clicks = on_row(f"answers:{upload.scope.key}", lambda place: steer("new_row", place + 1))
    st.dataframe(shown, hide_index=True, height=min(36 * len(shown) + 38, 290), placeholder="", **clicks)
    cut = f" The first {_MOST_ROWS_SHOWN:,} are shown, and the download has all." * (len(new.frame) > len(shown))
    aside(f"Click a row to see its cases above.{cut}")
    download_csv("Download the cases of every row", lambda: listing(found, table, new), "similar-cases")


def _show_table(selection: Selection, query: NewRow, found: Retrieval, other: Retrieval | None) -> None:
    target, classes = (selection.target, selection.classes) if isinstance(selection, Data) else (None, [])
    name = capitalised(query.name)
    st.html(similar_table(found, selection.table, query.cells, name, target, class_colours(classes), other))


def _agreement(found: Retrieval, other: Retrieval) -> str:
    count, common = len(found.frame), len(found.beside(other).dropna())
    if common == count:
        stay = "finds the same " + ("cases" if count > 1 else "case")
    else:
        stay = f"finds {common or 'none'} of these {count}" if count > 1 else "finds another case"
    suggestions = [each.answers["suggested"].iloc[0] for each in (found, other) if "vote" in each.answers]
    change = f", and its cases suggest {listed(suggestions[1:])}" if len(set(map(str, suggestions))) > 1 else ""
    return f"The other measure {stay}{change}."


def _legend(selection: Selection, found: Retrieval) -> str:
    shares, measure = found.shares, found.measure
    parts = ["Orange shows each column's share of the distance."] * (len(shares.columns) > 1)
    parts += ["A blue cell brings the rows closer."] * bool((shares.to_numpy() <= -0.005).any())
    parts += ["Green words occur in both texts."] * bool(selection.table.texts)
    parts += [measure.share_rule] * (len(shares.columns) > 1)
    parts += ["At percentile 10, only 10% of the distances between the table's own neighbours are smaller."]
    parts += [f"The {MOST_COLUMNS} columns with the largest shares are shown."] * (len(shares.columns) > MOST_COLUMNS)
    return " ".join(filter(None, parts))
