"""Tables of inversion rates, for the pages that rank measures or count a change."""

from functools import partial

import streamlit as st

from coat_core.analysis.ranking.ranking import Ranking
from coat_core.figures.ranking import measure_label
from coat_core.ui.text import aside

_rate = partial(st.column_config.NumberColumn, format="%.3f")
RATE_COLUMNS = {
    "rate": _rate("Rate", help="The share of comparisons that the measure gets wrong."),
    "balanced_rate": _rate("Balanced", help="The mean of the classes' rates."),
    "local_rate": _rate("Local rate", help="The rate among each row's ten nearest others."),
    "knn_score": _rate("k-NN score", help="How well each row's five nearest others predict it: accuracy, or R²."),
}


def show_class_rates(ranking: Ranking) -> None:
    if ranking.class_rates.shape[1]:
        aside("The rate for each class: low for a tight one, high for a scattered one, and blank with too few rows.")
        rates = ranking.class_rates.rename(index=measure_label, columns=str)
        st.dataframe(rates.rename_axis("Measure").round(3), placeholder="")


def ranking_table(ranking: Ranking) -> None:
    number, frame = st.column_config.NumberColumn, ranking.frame
    columns = {
        "words": "Measure",
        "rate": RATE_COLUMNS["rate"],
        "interval": "95% interval",
        "tied_with_best": st.column_config.CheckboxColumn("Tied", help="Not clearly worse than the best."),
        "balanced_rate": None if ranking.outcome == "numeric" else RATE_COLUMNS["balanced_rate"],
        "local_rate": RATE_COLUMNS["local_rate"],
        "knn_score": RATE_COLUMNS["knn_score"],
        "gamma": number("Sample's Γ" if ranking.sampled else "Γ", format="localized"),
        "share_of_bound": number("Γ / bound", format="percent", help="Γ as a share of the most these outcomes allow."),
        "sample_rows": number("Rows used", format="localized") if ranking.sampled else None,
        "measure": st.column_config.TextColumn("Name", help="What to type in Python and in commands."),
        "same_as": "Same counts as" if frame["same_as"].any() else None,
    }
    intervals = [f"{low:.3f} – {high:.3f}" for low, high in zip(frame["rate_low"], frame["rate_high"], strict=True)]
    frame = frame.assign(words=frame["measure"].map(measure_label), interval=intervals)
    shown = frame[[name for name, column in columns.items() if column]]
    st.dataframe(shown, hide_index=True, column_config=columns, height="content" if len(frame) <= 24 else "auto")
