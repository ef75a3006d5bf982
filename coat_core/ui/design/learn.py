"""Learn a measure, and show how it did on rows that it did not see."""

import streamlit as st

from coat_core.analysis.ranking.trial import Trial, learn_measure
from coat_core.errors import InputError
from coat_core.figures.bars import shares_figure
from coat_core.measures.kinds.learned import LearnedMeasure
from coat_core.ui.calls import analyse
from coat_core.ui.design.build import build_view
from coat_core.ui.design.take_home import explain_rate, take_home
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.rates import ranking_table
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside, finding, say, show_notes

_KINDS = {"Automatic": "auto", "Weights": "weights", "Map": "map"}


def learn_view(data: Data) -> None:
    result = st.container()
    kind, seed = _settings()
    with result:
        try:
            trial, code = analyse(data, "trial", learn_measure, "Learning a measure", kind=kind, seed=seed)
        except InputError as refusal:
            alert(f"{refusal} Here is the editor instead.", "warning")
            build_view(data)
            return
        finding(trial.finding)
        chart(trial.plot(), "held-out-ranking", trial.ranking.frame)
        explain_rate(data, "The new one was learned from the other rows of your table.")
        for caveat in trial.caveats:
            alert(caveat, "info")
        aside("Learning a measure and the inversion rate are our additions to the CoAT paper.")
    with st.expander("The whole ranking on the held-out rows", icon=":material/leaderboard:"):
        ranking_table(trial.ranking)
    take_home(data, trial.measure, f"{code}\nprint(trial.finding)\nprint(trial.ranking.frame)\nmeasure = trial.measure")
    _show_weights(trial)
    show_notes([*data.notes, *trial.notes])


def _settings() -> tuple[str, int]:
    with controls("learn"), st.expander("Change how it is learned", icon=":material/tune:"):
        what, which = st.columns(2)
        about = (
            "Weights: one for each numeric column and each category. Map: also combine columns, as in length minus "
            "width. Automatic: try both on part of the learning rows."
        )
        kind = _KINDS[linked(what.selectbox, "What to learn", key="learn", options=list(_KINDS), help=about)]
        about = "Another seed holds out other rows. Keeping the best of many seeds makes the rate look too good."
        return kind, linked(which.number_input, "Seed", key="seed", min_value=0, max_value=9_999, value=0, help=about)


def _show_weights(trial: Trial) -> None:
    st.subheader("What it learned", anchor=False)
    doubt = " It is not clearly better than the stock measures, so read little into these shares." * (not trial.better)
    say(f"{trial.about} The column {str(trial.shares.index[0])!r} counts most.{doubt}")
    chart(shares_figure(trial.shares), "column-shares", trial.shares.rename_axis("column").reset_index())
    if not isinstance(trial.measure, LearnedMeasure):
        return
    with st.expander("The weight of each number and category", icon=":material/balance:"):
        aside("How far a row moves when only this changes: a number by one standard deviation, or a category.")
        weights = trial.measure.input_weights.sort_values(ascending=False).rename_axis("input").reset_index()
        st.dataframe(weights.round(3).rename(columns=str.capitalize), hide_index=True)
        download_csv("Download the weights", weights, "weights", type="tertiary")
