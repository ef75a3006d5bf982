"""The advice on the Rank page: what to fix before trusting it, its two maps, and the list of the measures."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from coat_core.analysis.advice.maps import AdviceMaps, map_advice
from coat_core.analysis.advice.result import Advice
from coat_core.analysis.advice.wording import capitalised
from coat_core.cases.structure import Hint
from coat_core.figures.advice import RATE_MEANING
from coat_core.ui import state
from coat_core.ui.advice import advice_arguments, advice_for
from coat_core.ui.cache import computed
from coat_core.ui.data.reading_report import (
    doubt,
    show_encodings,
    show_missing_codes,
    show_sentinels,
    show_warning,
    warnings_of,
)
from coat_core.ui.layout import beside, chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.noticed import offer_role, undo_or_restore
from coat_core.ui.selection import Data
from coat_core.ui.text import aside, figure_heading, say
from coat_core.validation.candidates import RAW
from coat_core.voting.scoring import SCORE_WORDS

_LEADING_MEASURES = 5
_ROLE_WORDS = {
    "group": "You chose to ignore groups, so a row may be predicted from others of its own group.",
    "time": "You chose to ignore time, so a row may be predicted from later ones.",
}


def show_doubts(data: Data, hints: Sequence[Hint]) -> None:
    """Each thing that bears on the score, beside the button that fixes or undoes it."""
    for warning in warnings_of(data):
        if warning.kind == "giveaway":
            show_warning(warning)
    show_encodings(data.source)
    show_missing_codes(data.source)
    show_sentinels(data.source, [name for name in data.table.sentinels if name in data.X or name == data.target])
    refused = [words for role, words in _ROLE_WORDS.items() if getattr(state.current_choices(), role) is False]
    if messages := [*(hint.message for hint in data.cases.hints), *refused]:
        with doubt(" ".join(messages), "noticed", "warning" if refused else "info"):
            undo_or_restore(data)
    for hint in data.cases.doubts:
        with doubt(hint.message, f"faint-{hint.kind}", "info"):
            offer_role(hint)
    for number, hint in enumerate(hint for hint in hints if hint.kind == "text"):
        with doubt(hint.message, f"text-{number}", "info"):
            st.button("Compare this text", key=f"text-{number}", on_click=state.add_features, args=(hint.column,))


def show_maps(data: Data) -> None:
    maps = computed(_maps, data, advice_arguments(data), doing="Drawing the maps")
    for side, scored, column in zip(("raw", "advised"), maps.sides, beside("maps", 300, 300), strict=True):
        with column, st.container(gap="xsmall", border=True):
            title = f"{maps.scoring.words} on new rows, by {scored.title.lower()}"
            figure_heading(maps.scoring.format(scored.score), title, capitalised(scored.words))
            chart(maps.plot(side), f"{side}-map")
    aside(maps.about)


def _maps(data: Data, arguments: dict[str, Any]) -> AdviceMaps:
    """The `arguments` are the advice's, and only serve as part of the key."""
    return map_advice(advice_for(data))


def show_measures(advice: Advice) -> None:
    st.subheader("The measures, ranked", anchor=False)
    say(f"The star marks the {'advised' if advice.found else 'best'} measure. {advice.explanation}")
    frame, is_share = advice.frame, advice.score_name != "r2"
    labels = frame["words"].map(capitalised)
    labels[frame["measure"] == RAW] += " on the raw numbers"
    labels.iloc[0] = f"★ {labels.iloc[0]}"
    score = st.column_config.ProgressColumn(
        f"{capitalised(SCORE_WORDS[advice.score_name])} on new rows",
        format="%.1f%%" if is_share else "%.3f",
        min_value=0,
        max_value=100 if is_share else 1,
        width="medium",
    )
    has_rates = not frame["rate"].hasnans
    columns = {
        "words": st.column_config.TextColumn("Measure", width="large"),
        "score": score,
        "rate": st.column_config.NumberColumn("Inversion rate", format="%.3f") if has_rates else None,
        "gamma": st.column_config.NumberColumn("Γ among held-out rows", format="localized") if has_rates else None,
        "measure": st.column_config.TextColumn("Name", help="What Python and the commands call it."),
    }
    shown = frame.assign(words=labels, score=frame["score"] * (100 if is_share else 1))
    listing = st.container()
    is_leading = (frame.index < _LEADING_MEASURES) | frame["measure"].isin([advice.plain, RAW])
    with controls("measures", horizontal=True, vertical_alignment="center", gap="medium"):
        if not (is_leading.all() or linked(st.toggle, f"Show all {len(frame)}", key="all")):
            shown = shown[is_leading]
        download_csv("Download this list", frame, "measures", type="tertiary")
    listing.dataframe(shown[list(columns)], hide_index=True, column_config=columns, height="content")
    aside(
        "The starred measure was chosen by its squared error, and its score is lowered for the luck of being "
        "chosen. Γ, from the CoAT paper, counts the inversions: the times that a row is at least as near as another, "
        f"yet less alike in outcome. {RATE_MEANING} All figures here come from held-out rows."
    )


def show_details(advice: Advice) -> None:
    _, classes = advice.readable()
    if len(classes):
        is_open = advice.score_name != "accuracy"
        with st.expander("How well each class is predicted", is_open, icon=":material/category:"):
            aside("These held-out rows also chose the measure. Only the overall score is corrected for that.")
            st.dataframe(classes, hide_index=True)
    title = "The scores against the inversion rates"
    fold = st.expander(title, icon=":material/scatter_plot:", key="scatter", on_change="rerun")
    if fold.open:
        with fold:
            chart(advice.plot(), "advice")
