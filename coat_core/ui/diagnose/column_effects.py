"""The Diagnose page's part on columns."""

import streamlit as st

from coat_core.analysis.diagnosis.column_effects import NOISE, ColumnEffects
from coat_core.errors import counted
from coat_core.figures.diagnosis import columns_caption, columns_figure, verdict_meanings
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.state import leave_out
from coat_core.ui.text import alert, aside, finding, say


def show_effects(effects: ColumnEffects) -> None:
    finding(effects.headline)
    chart(columns_figure(effects), "columns")
    if noise := effects.named(NOISE):
        with controls("noise"):
            label = f"Leave out the {counted(len(noise), 'noisy column')}"
            st.button(label, on_click=leave_out, args=tuple(noise), icon=":material/filter_alt:")
    say(
        "The rate is how often the nearer of two rows has the less similar outcome: 0 is perfect and 0.5 is chance. "
        f"A column helps if the rate rises when it is left out. {' '.join(effects.details)}"
    )
    aside(f"{columns_caption(effects)} The checks on this page are ours, not the papers'.")
    if effects.sampling:
        alert(effects.sampling, "info")
    with st.expander("Each column's numbers, and what the verdicts mean", icon=":material/table:"):
        st.dataframe(effects.readable(), hide_index=True)
        say(*verdict_meanings(effects))
        aside("Verdicts allow for the number of columns, so an interval that only just misses the line may not count.")
        download_csv("Download the columns' effects", effects.frame, "column-effects")
