"""Accuracy against Γ: does a measure with fewer inversions predict better? The CoAT paper's Figure 2."""

from typing import Any

import streamlit as st

from coat_core.experiments.accuracy import IN_WORDS, accuracy_against_complexity, figure_2
from coat_core.figures.accuracy import accuracy_figure
from coat_core.ui.cache import GENERATED, remember
from coat_core.ui.layout import chart, controls, show_python
from coat_core.ui.links import linked
from coat_core.ui.state import current_data
from coat_core.ui.text import aside, finding, say, show_notes

TABLES = ("Balance Scale", "Current data")
PREDICTORS = {"Paper's rule": "paper", "Calibrated rule": "calibrated", "5-NN": "knn"}
COMPLEXITIES = {"Γ": "gamma", "Rate": "rate", "Local rate": "local_rate"}


def choose(label: str, key: str, options: Any, about: str) -> str:
    names = list(options)
    return linked(st.segmented_control, label, key=key, options=names, default=names[0], required=True, help=about)


with controls("accuracy", horizontal=True, vertical_alignment="bottom", gap="medium"):
    table = choose("Data", "on", TABLES, "The paper used Balance Scale. The current data is the sidebar's.")
    predictor = PREDICTORS[choose("Predict with", "rule", PREDICTORS, "The calibrated rule is ours, and takes longer.")]
    about = "The two rates are ours. The local one counts only the inversions among each row's ten nearest."
    against = COMPLEXITIES[choose("Against", "against", COMPLEXITIES, about)]
    seed = linked(st.number_input, "Seed", key="seed", min_value=0, max_value=9999, value=0, width=120)

key, doing = ("accuracy", predictor, seed), "Cross-validating 101 measures"
options = f"predictor={predictor!r}, seed={seed}"
if table == "Balance Scale":
    study = remember(GENERATED, key, lambda told: figure_2(predictor=predictor, seed=seed, progress=told), doing)
    name, code = table, f"from coat_core.experiments.accuracy import figure_2\nstudy = figure_2({options})"
else:
    data = current_data()
    X, y, outcome = data.cases.X, data.cases.y, data.cases.outcome
    study = remember(
        data.scope,
        key,
        lambda told: accuracy_against_complexity(X, y, outcome, predictor=predictor, seed=seed, progress=told),
        doing,
    )
    name = f"{data.table.name} (with its numbers scaled to a standard deviation of 1)"
    code = f"from coat_core.experiments.accuracy import accuracy_against_complexity\n{data.code}\n"
    code += f"study = accuracy_against_complexity(cases.X, cases.y, cases.outcome, {options})"

finding(study.finding(against))
say(
    f"Each dot is one measure of similarity on {study.rows} rows of {name}: the straight-line distance after a random "
    "linear map has stretched and mixed the columns. Γ counts a measure's inversions: the times that a row at least "
    "as near as another has the less similar outcome. If the dots slope down, the count can pick a measure."
)
chart(accuracy_figure(study, against), "accuracy", study.frame)
aside(
    "Bars are the standard deviation over ten folds. Pearson's r is −1 for a perfect falling line, and 0 for no link. "
    "The experiment is Figure 2 of Badra, Lesot, Barakat and Marsala (2022), who report r = −0.97 for their rule."
)
readouts = st.container(horizontal=True)
for complexity, words in IN_WORDS.items():
    r = study.correlation(complexity)
    readouts.metric(f"r against {words}", "none" if r is None else f"{r:.2f}".replace("-", "−"), border=True, width=220)
with st.expander("Every measure", icon=":material/list:"):
    names = {"gamma": "Γ", "share_of_gamma_max": "Γ/Γmax", "local_rate": "local rate", "score": study.score_name}
    st.dataframe(study.frame.sort_values(against).rename(columns=names).round(3), hide_index=True)
show_notes(study.notes)
show_python(f"{code}\nstudy.frame, study.correlation({against!r})")
