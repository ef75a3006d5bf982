"""Accuracy against Γ: does a measure with fewer inversions predict better? The CoAT paper's Figure 2."""

import streamlit as st

from coat_core.experiments.accuracy import IN_WORDS, accuracy_against_complexity, figure_2
from coat_core.ui.cache import Scope, computed
from coat_core.ui.calls import analyse
from coat_core.ui.layout import chart, controls, hide_subject, show_python, switch
from coat_core.ui.links import linked
from coat_core.ui.state import current_data, has_chosen_data
from coat_core.ui.text import aside, finding, say, show_notes

PAPERS, CURRENT = "Balance Scale", "Current data"
LABELS = {PAPERS: "The paper's table", CURRENT: "The sidebar's table"}
PREDICTORS = {"Paper's rule": "paper", "Calibrated rule": "calibrated", "5-NN": "knn"}
COMPLEXITIES = {"Γ": "gamma", "Rate": "rate", "Local rate": "local_rate"}

data = current_data()
# The page opens on the paper's table, and follows the sidebar once the visitor has chosen a table there.
tables, result = (CURRENT, PAPERS) if has_chosen_data() else (PAPERS, CURRENT), st.container()
with controls("accuracy", horizontal=True, vertical_alignment="bottom", gap="medium"):
    about = "The paper used Balance Scale."
    scope = Scope(f"{data.table.name}:{tables}", private=False)
    table = switch("Data", "on", tables, help=about, scope=scope, format_func=LABELS.get)
    predictor = PREDICTORS[switch("Predict with", "rule", PREDICTORS, help="The calibrated rule is ours, and slower.")]
    about = "The two rates are ours. The local one counts only the inversions among each row's ten nearest."
    against = COMPLEXITIES[switch("Against", "against", COMPLEXITIES, help=about)]
    seed = linked(st.number_input, "Seed", key="seed", min_value=0, max_value=9999, value=0, width=80)

doing, options = "Cross-validating 101 measures", {"predictor": predictor, "seed": seed}
with result:
    if table == PAPERS:
        code = f"from coat_core.experiments.accuracy import figure_2\nstudy = figure_2({predictor=}, {seed=})"
        study = computed(lambda options, progress: figure_2(progress=progress, **options), options, doing=doing)
        hide_subject()
        name, columns = PAPERS, "the columns"
    else:
        study, call = analyse(data, "study", accuracy_against_complexity, doing, **options)
        name, columns, code = (
            f"{data.table.name}, for {data.target!r}",
            "the standardised columns",
            f"{data.code}\n{call}",
        )
    sentence = study.finding(against)
    finding(f"On {name}, {sentence[0].lower()}{sentence[1:]}")
    chart(study.plot(against), "accuracy", study.frame)

say(
    f"Each dot is one measure of similarity on {study.rows} rows: the straight-line distance after a random linear map "
    f"has stretched and mixed {columns}. Γ counts a measure's inversions: the times that a row at least as near as "
    "another has the less similar outcome. If the dots slope down, the count can pick a measure."
)
correlations = {words: study.correlation(complexity) for complexity, words in IN_WORDS.items()}
if not study.doubt and None not in correlations.values():
    found = ", ".join(f"{r:.2f} against {words}" for words, r in correlations.items()).replace("-", "−")
    say(f"Pearson's r is −1 for a perfect falling line, and 0 for no link. Here it is {found}.")
aside(
    f"Bars are the standard deviation over {study.folds} folds. The experiment is Figure 2 of Badra, Lesot, Barakat "
    "and Marsala (2022), who report r = −0.97 for their rule."
)
with st.expander("Every measure", icon=":material/list:"):
    names = {"gamma": "Γ", "share_of_gamma_max": "Γ/Γmax", "local_rate": "local rate", "score": study.score_name}
    st.dataframe(study.frame.sort_values(against).rename(columns=names).round(3), hide_index=True)
show_notes(study.notes)
show_python(f"{code}\nstudy.frame, study.correlation({against!r})")
