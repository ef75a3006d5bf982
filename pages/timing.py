"""Timing: how does the time of one prediction grow with the case base? The CoAT paper's Figure 1."""

import pandas as pd
import streamlit as st

from coat_core.experiments.growth import PUBLISHED, timing_finding
from coat_core.experiments.timing import ALGORITHMS, ESTIMATORS, TimingPoint
from coat_core.figures.timing import timing_figure
from coat_core.ui.layout import chart, controls, show_python
from coat_core.ui.links import linked
from coat_core.ui.text import aside, finding, say
from coat_core.ui.timing import forget_timings, growth_table, measured

with controls("timing", horizontal=True, vertical_alignment="bottom", gap="medium"):
    about = "Balance Scale has 625 rows. Larger case bases repeat them."
    sizes, seconds = [600, 2000, 4000], [2, 10, 30]
    largest = linked(st.segmented_control, "Cases", key="cases", options=sizes, default=2000, required=True, help=about)
    about = "A variant stops before it would take longer than this in all."
    budget = linked(
        st.segmented_control, "Seconds each", key="budget", options=seconds, default=2, required=True, help=about
    )
    about = "Off runs the paper's algorithms as plain Python, as its authors did. Ours is always compiled."
    compiled = linked(st.toggle, "Compiled", key="compiled", value=True, help=about)
    about = "The curves that the paper fitted to its own Python code, on its authors' machine."
    published = linked(st.toggle, "Published curves", key="published", value=True, help=about)
    st.button("Measure again", on_click=forget_timings, icon=":material/refresh:")

headline, measuring, figures = st.container(), st.container(), st.empty()


def draw_so_far(points: list[TimingPoint]) -> None:
    figures.plotly_chart(timing_figure(points, ALGORITHMS, log=True, published=published), key=f"live-{len(points)}")


with measuring:
    points = measured(largest, budget, compiled, draw_so_far)
with headline:
    finding(timing_finding(points))
    say(
        "CoAT predicts the outcome that gives the fewest inversions: triples whose nearer case has the less similar "
        "outcome. Algorithm 1 counts them all for each possible outcome. Algorithm 3 counts only those that involve "
        "the new case, and its early discard drops an outcome once it cannot win. Ours sorts the distances beforehand. "
        "All give the same answer. They were just timed here, on samples of Balance Scale, whose rows repeat past 615."
    )
with figures.container():
    chart(timing_figure(points, ALGORITHMS, log=True, published=published), "timing", pd.DataFrame(points))
    aside(
        "On these logarithmic axes, a line's slope is the exponent: at 3, twice the cases take eight times as long. "
        + (
            "All five are compiled by Numba"
            if compiled
            else "Ours is compiled by Numba and the others are plain Python"
        )
        + ", and run on one core. Compiling is not timed, nor is preparing the training distances. A point is the "
        "mean of up to ten predictions, and a variant stops when its seconds run out. Each call has a fixed cost, "
        "which flattens the fastest curves. The exponents below come from each variant's four largest sizes."
    )
growth_table(points, ALGORITHMS)
if published:
    curves = "; ".join(f"{name}, {curve}" for name, curve in PUBLISHED.items())
    aside(f"Dashed: the curves of Badra, Lesot, Barakat and Marsala (2022), for Python on another machine. {curves}.")

st.subheader("On linear axes", anchor=False)
chart(timing_figure(points, ALGORITHMS), "timing-linear")
aside("This is the paper's Figure 1. Algorithm 1 dwarfs the rest: click it in the legend to hide it.")

st.subheader("Fitting and querying, beside HCBR", anchor=False)
chart(timing_figure(points, ESTIMATORS, log=True), "timing-estimators")
aside(
    "Both classifiers as you would call them, from a data frame, so reading its columns is part of the time. Both "
    "have compiled loops. CoAT uses the paper's rule here. A query is one row, and the time of all cores is added up."
)
growth_table(points, ESTIMATORS)
show_python(
    "from coat_core.experiments.growth import fit_growth\n"
    "from coat_core.experiments.timing import sizes_up_to, time_predictions\n\n"
    f"points = list(time_predictions(sizes_up_to({largest}), budget={budget}, compiled={compiled}))\n"
    "fit_growth(points)"
)
