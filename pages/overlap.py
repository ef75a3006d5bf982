"""Overlap lab: how does complexity follow the overlap of two classes?"""

import streamlit as st

from coat_core.experiments.overlap import BAND_SCALES, SCALES, overlap_band, overlap_cases, paper_curve, paper_samples
from coat_core.figures.overlap import curve_figure, samples_figure
from coat_core.ui.cache import GENERATED, remember
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.overlap.settings import CLASSIC_MEANINGS, lab_controls
from coat_core.ui.overlap.view import BAND_SEEDS, LabView
from coat_core.ui.text import aside, say


def paper_figures(through_exp: bool) -> None:
    st.subheader("The paper's Figures 3 and 4", anchor=False)
    say(
        "The protocol of Badra, Lesot, Barakat and Marsala (2022, §5.3): a new sample of 100 cases at each scale from "
        "1 to 500, under the Euclidean distance. The centres are at ±5, as in the samples that they published; their "
        "text says ±10. The samples here are our own draws."
    )
    samples, curve = remember(GENERATED, "paper overlap", lambda _: (paper_samples(), paper_curve()), "Counting")
    panels, trend = remember(
        GENERATED,
        ("paper overlap figures", through_exp),
        lambda _: (samples_figure(samples, through_exp=through_exp), curve_figure(curve, through_exp=through_exp)),
    )
    chart(panels, "figure-3", samples)
    chart(trend, "figure-4", curve)


@st.fragment
def lab_page() -> None:
    picture, view = st.container(), LabView()
    with controls("lab"):
        figures = lab_controls()
    with picture:
        view.picture()
    view.underflow()
    if figures:
        paper_figures(view.lab.through_exp)
    say(
        "The overlap scale is the variance of the noise that scatters the points. Γ counts the triples in which a case "
        "of the other class is at least as near as one of a case's own. The inversion rate is the share of such "
        "triples that are in the wrong order, where 0.5 is chance."
    )
    aside(
        "Γmax and Γcls are the CoAT paper's bounds on Γ. The rates, and the other shapes and settings, are ours. The "
        f"Bayes error is the lowest that any classifier can have. {CLASSIC_MEANINGS} They are from the survey by "
        "Lorena and others (2019)."
    )
    tables = {
        "Points": lambda: overlap_cases(view.scale, view.lab.clouds, seed=view.lab.seed),
        "Curve": lambda: view.lab.table(SCALES, [view.lab.seed]),
        "Band": lambda: overlap_band(view.lab.table(BAND_SCALES, [view.lab.seed, *BAND_SEEDS])),
    }
    with st.container(horizontal=True, gap="medium"):
        for name, table in tables.items():
            download_csv(f"{name} (CSV)", table, name.lower(), type="tertiary")
    with controls("lab-code"):
        view.python()


with st.container(key="lab"):
    lab_page()
