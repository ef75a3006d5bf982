"""Diagnose: why is the rate this high? Which columns are noise, which rows look wrong, and which cases matter?"""

import streamlit as st

from coat_core.analysis.diagnosis.column_effects import NOISE, ColumnEffects, column_effects
from coat_core.analysis.diagnosis.suspects import ABOUT, suspects_headline, with_shown_outcomes
from coat_core.errors import counted
from coat_core.figures.diagnosis import columns_caption, columns_figure, verdict_meanings
from coat_core.ui.calls import analyse
from coat_core.ui.diagnose.cleaning import cleaning_code, edit_buttons, edit_words, show_effect
from coat_core.ui.diagnose.suspects import check_rows, select_on_map, show_sampling, tick_rows
from coat_core.ui.edits import current_corrections
from coat_core.ui.layout import chart, controls, download_csv, show_python, switch
from coat_core.ui.measures import measure_picker
from coat_core.ui.similar.pruning import show_pruning
from coat_core.ui.state import current_data, leave_out
from coat_core.ui.text import alert, aside, finding, say, show_notes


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


data = current_data()
with controls("diagnose", horizontal=True, vertical_alignment="bottom", gap="medium"):
    view = switch("Check", "view", ["Columns and rows", "Cases to keep"])
    measure = measure_picker(data)

if view == "Cases to keep":
    notes, code = data.notes, [show_pruning(data, measure)]
else:
    effects, effects_code = analyse(data, "effects", column_effects, "Leaving out each column in turn", measure=measure)
    show_effects(effects)

    st.subheader("Which rows look wrong?", anchor=False)
    headline = st.container()
    checked = check_rows(data, measure)
    with headline:
        finding(suspects_headline(checked.suspects, data.target))
        say(ABOUT)
        show_sampling(data, checked)
    cleaning = current_corrections()
    selected = select_on_map(data, checked, measure)
    edit_buttons(data, tick_rows(data, checked, selected, edit_words(data, cleaning), len(cleaning.steps)))
    with st.container():
        show_effect(data, checked.most, measure)
    every_row = data.identified(with_shown_outcomes(checked.suspects, data.cases.outcomes))
    download_csv("Download every checked row, most suspect first", every_row, "suspects", type="tertiary")
    notes = [*data.notes, *effects.notes]
    code = [
        f"{effects_code}\nprint(effects.frame)",
        f"{checked.code}\nprint(suspects.head(20))",
        cleaning_code(data, measure),
    ]

show_notes(notes, "on this table")
show_python("\n\n".join(filter(None, [data.code, *code])))
