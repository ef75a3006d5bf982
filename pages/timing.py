"""Timing: how does the time of one prediction grow with the case base? The CoAT paper's Figure 1."""

import pandas as pd
import streamlit as st

from coat_core.experiments.growth import PUBLISHED, timing_finding
from coat_core.experiments.timing import ALGORITHMS, ESTIMATORS
from coat_core.figures.timing import timing_figure
from coat_core.ui.layout import chart, controls, show_python, switch
from coat_core.ui.links import linked
from coat_core.ui.text import aside, finding, say
from coat_core.ui.timing import Measurement, growth_table, measurements

headline, picture = st.empty(), st.empty()
with controls("timing", horizontal=True, vertical_alignment="bottom", gap="medium"):
    about = "Balance Scale has 625 rows. Larger case bases repeat them."
    largest = switch("Cases", "cases", [600, 2000, 4000], first=1, help=about)
    about = "A variant stops before it would take longer than this in all."
    budget = switch("Seconds each", "budget", [2, 10, 30], help=about)
    about = "Off runs the paper's algorithms as plain Python, as its authors did. Ours is always compiled."
    compiled = linked(st.toggle, "Compiled", key="compiled", value=True, help=about)
    about = "The curves that the paper fitted to its own Python code, on its authors' machine."
    published = linked(st.toggle, "Published curves", key="published", value=True, help=about)
    about = "As in the paper's Figure 1. Algorithm 1 then dwarfs the rest: click it in the legend to hide it."
    linear = linked(st.toggle, "Linear axes", key="linear", help=about)
    st.button("Measure again", on_click=measurements().clear, icon=":material/refresh:")
say(
    "CoAT predicts the outcome that gives the fewest inversions: triples whose nearer case has the less similar "
    "outcome. Algorithm 1 counts them all for each possible outcome. Algorithm 3 counts only those that involve "
    "the new case, and its early discard drops an outcome once it cannot win. Ours sorts the distances beforehand. "
    "All give the same answer. They are timed here and now, on samples of Balance Scale."
)

if (run := measurements().get((largest, budget, compiled))) is None:
    run = measurements()[largest, budget, compiled] = Measurement(largest, budget, compiled)
if not run.points:
    headline.progress(0.0, "Compiling and warming up, which is not timed…")
for drawing, points in enumerate(run.so_far()):
    figure = timing_figure(points, ALGORITHMS, log=not linear, published=published)
    with headline.container():
        finding(timing_finding(points))
        if not run.done:
            st.progress(run.sizes.index(points[-1].size) / len(run.sizes), f"Timing {points[-1].size:,} cases…")
    with picture.container():
        chart(figure, "timing" if run.done else f"timing:{drawing}", pd.DataFrame(points) if run.done else None)

growth_table(points, ALGORITHMS)
languages = "All five are compiled" if compiled else "Ours is compiled, and the others are plain Python"
aside(
    "On logarithmic axes, a line's slope is its exponent: at 3, twice the cases take eight times as long. The table's "
    f"exponents come from each variant's four largest sizes. {languages}. Each runs on one core. Compiling is not "
    "timed, nor is preparing the training distances. A point is the mean of up to ten predictions, and a variant "
    "stops when its seconds run out. Each call has a fixed cost, which flattens the fastest curves."
)
if published:
    curves = "; ".join(f"{name}, {curve}" for name, curve in PUBLISHED.items())
    aside(f"Dashed: the curves of Badra, Lesot, Barakat and Marsala (2022), for Python on another machine. {curves}.")
with st.expander("Fitting and querying, beside HCBR", icon=":material/hub:"):
    chart(timing_figure(points, ESTIMATORS, log=True), "timing-estimators")
    growth_table(points, ESTIMATORS)
    aside(
        "Both classifiers are called with a data frame, so reading its columns is part of the time. Both have "
        "compiled loops. CoAT uses the paper's rule here. A query is one row, and the time of all cores is added up."
    )
show_python(
    "from coat_core.experiments.growth import fit_growth\n"
    "from coat_core.experiments.timing import sizes_up_to, time_predictions\n\n"
    f"points = list(time_predictions(sizes_up_to({largest}), budget={budget}, compiled={compiled}))\n"
    "fit_growth(points)"
)
