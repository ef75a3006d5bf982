"""The Inversions page's weak spots: the choice of one, its rows, and words for the rows in a lasso."""

from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from coat_core.analysis.diagnosis.weak_spots import ABOUT, WeakSpots, weak_spots
from coat_core.arrays import Flags
from coat_core.errors import InputError
from coat_core.ui.calls import analyse
from coat_core.ui.inversions.explorer import View
from coat_core.ui.layout import chart, download_csv
from coat_core.ui.links import linked
from coat_core.ui.state import current_choices
from coat_core.ui.text import aside, in_markdown, say

# A label keeps a user's text literal by setting it as code. These are whole sentences, which should read as such.
_AS_PROSE = """<style>.st-key-weak-spots-choice code {
    font: inherit; color: inherit; background: none; padding: 0; white-space: normal;
}</style>"""


class Spots(NamedTuple):
    """The weak spots under the first measure, the Python that finds them, and the number of the chosen one, or 0."""

    found: WeakSpots
    code: str
    chosen: int

    def lit(self, view: View) -> Flags | None:
        """Which of the view's cases are in the chosen spot."""
        return view.explorer.base.X.index.isin(self.found.frame["cases"][self.chosen - 1]) if self.chosen else None


def choose_spot(view: View) -> Spots | None:
    """List the weak spots, of which the visitor may choose one. There is no list if the table is too small to test."""
    try:
        found, code = _weak_spots(view)
    except InputError as refusal:
        aside(f"Weak spots are not looked for. {refusal}")
        return None
    if found.frame.empty:
        say(found.headline)
        return Spots(found, code, 0)
    labels = ["Show all rows", *map(in_markdown, found.sentences)]
    st.html(_AS_PROSE)
    chosen = linked(
        st.container(key="weak-spots-choice").radio,
        "Weak spots of the model. Choose one to see its rows.",
        key="spot",
        scope=view.data.scope.narrowed(view.measure.key),
        options=list(range(len(labels))),
        format_func=labels.__getitem__,
    )
    return Spots(found, code, chosen)


def _weak_spots(view: View) -> tuple[WeakSpots, str]:
    k = current_choices().advice.k
    options: dict[str, Any] = {} if k == "auto" else {"k": k}
    return analyse(view.data, "spots", weak_spots, "Looking for weak spots", measure=view.measure, **options)


def describe_lasso(view: View, spots: Spots, lassoed: Flags) -> None:
    index = view.explorer.base.X.index
    say(spots.found.describe(index[lassoed], among=index))


def offer_rows(view: View, spots: Spots) -> None:
    """A download of all the chosen spot's rows, also of those that are not in the sample."""

    def rows() -> pd.DataFrame:
        cases = view.data.cases
        listed = pd.DataFrame({"row": cases.row_numbers, "outcome": cases.outcomes.shown}, cases.X.index)
        listed["held-out error"] = spots.found.errors
        inside = listed.loc[spots.found.frame["cases"][spots.chosen - 1]]
        return view.data.identified(inside.sort_values("held-out error", ascending=False, kind="stable"))

    download_csv("The weak spot's rows, worst first (CSV)", rows, "weak-spot", type="tertiary")


def show_errors(spots: Spots) -> None:
    if len(spots.found.frame):
        st.subheader("How much worse the weak spots are", anchor=False)
        aside(f"{ABOUT} This is ours, not the papers'.")
        chart(spots.found.plot(), "weak-spots", spots.found.frame.drop(columns="cases"))
