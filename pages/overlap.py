"""Overlap lab: how does complexity follow the overlap of two classes?"""

import streamlit as st

from coat_core.experiments.overlap import overlap_cases, paper_curve, paper_samples
from coat_core.figures.overlap import curve_figure, samples_figure
from coat_core.ui.cache import GENERATED, remember
from coat_core.ui.lab import ScaleView, lab_controls, underflow_explanation
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.text import alert, aside, say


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
    picture = st.container()
    with controls("lab"):
        lab, score, figures = lab_controls()
        view = ScaleView(lab, score)
    with picture:  # The scale's slider reruns only its own part, unless the Python below shows the scale too.
        (view.draw if st.session_state.get("lab-python") else st.fragment(view.draw))()
    if lab.through_exp:
        alert(underflow_explanation(lab), "info")
    if figures:
        paper_figures(lab.through_exp)
    aside(
        "Γ counts the triples in which a case of the other class is at least as near as one of a case's own. Γmax and "
        "Γcls are the CoAT paper's bounds on it. The rate is ours: the share of such triples that are in the wrong "
        "order, where 0.5 is chance. So are the other shapes and settings. The Bayes error is the least that any "
        f"classifier can have. The band spans {len(lab.band_seeds)} seeds. Play and the scrubber run in your browser; "
        "the link keeps the slider's scale."
    )
    with st.container(horizontal=True, gap="medium"):
        download_csv(
            "Points (CSV)", lambda: overlap_cases(view.scale, lab.clouds, seed=lab.seed), "points", type="tertiary"
        )
        download_csv("Curve (CSV)", view.sweep, "curve", type="tertiary")
        download_csv("Band (CSV)", view.band, "band", type="tertiary")
    with controls("lab-code"):
        python = st.expander("Python that reproduces this", icon=":material/code:", key="lab-python", on_change="rerun")
        if python.open:
            python.code(lab.code(view.scale), language="python")


lab_page()
