"""Rank: which measure fits this table?"""

import streamlit as st

from coat_core.figures.ranking import ranking_figure
from coat_core.ui.layout import chart, controls, download_csv, next_step, show_python
from coat_core.ui.rank.ranking import RankingChoice, choose_measures, ranked, ranking_table
from coat_core.ui.rank.report import report_button
from coat_core.ui.state import current_data
from coat_core.ui.text import alert, aside, finding, say, show_notes

data = current_data()
result, settings, table = st.container(), controls("rank"), st.container()

with settings, st.expander("Change the measures that compete", icon=":material/tune:"):
    measures = choose_measures()
exact_key = f"exact:{data.scope.key}"
choice = RankingChoice(measures, exact=st.session_state.get(exact_key, False))

with result:
    every_row = st.empty()
    if choice.exact:  # Drawn before the count, so that a long one can be called off.
        every_row.toggle("Use every row", key=exact_key, persist_state="session")
    ranking = ranked(data, choice)
    finding(ranking.verdict.headline)
    say(*ranking.verdict.details)
    chart(ranking_figure(ranking), "ranking")
    aside("Measures are compared on the same rows, so one can be clearly worse even where the intervals overlap.")
    if ranking.row_notes:
        alert(" ".join(ranking.row_notes), "info")
    if ranking.sampled:
        about = "Count every measure on every row. The time grows with the square of the rows; switch it off to stop."
        st.toggle("Use every row", key=exact_key, persist_state="session", help=about)
    next_step("inversions", "diagnose", "design")

with table:
    aside(
        "Γ, from the CoAT paper, counts the inversions: the triples in which a row at least as near as another has the "
        "less similar outcome. The rates, their intervals and the bound for these outcomes are our additions."
    )
    ranking_table(ranking)
    for name, reason in ranking.left_out.items():
        aside(f"{name} is left out. {reason}")
    with st.container(horizontal=True):
        download_csv("Download the ranking", ranking.frame, "ranking")
        report_button(data, ranking)
    if ranking.class_rates.shape[1]:
        with st.expander("The rate for each class", icon=":material/category:"):
            aside("A small, tight class has a low rate and a scattered one a high rate. Blank: too few rows to tell.")
            st.dataframe(ranking.class_rates.rename(columns=str).rename_axis("Measure").round(3), placeholder="")
    show_notes([*data.notes, *ranking.notes], "on this table")
    show_python(choice.code(data))
