"""The overlap lab's controls, its cached experiments and its words."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.experiments.clouds import Clouds
from coat_core.experiments.overlap import (
    BAND_SCALES,
    LARGEST_SCALE,
    PAPER,
    SCALES,
    UNDERFLOW_DISTANCE,
    Sample,
    overlap_sample,
    overlap_sweep,
    underflow_share,
)
from coat_core.figures.lab import SCORE_NAMES, lab_figure
from coat_core.measures import DEFAULT_MEASURES
from coat_core.ui.interaction import steer, steered
from coat_core.ui.layout import controls, presenting
from coat_core.ui.links import keep_choice
from coat_core.ui.live_chart import live_chart
from coat_core.ui.text import alert, finding

_SCORES = {name: score for score, name in SCORE_NAMES.items()}
_SHAPES = ("Gaussians", "Moons", "Rings", "XOR")
_MEASURES = [name for name in DEFAULT_MEASURES if not name.startswith("correlation")]  # It needs three columns.
BAND_SEEDS = (100, 101, 102, 103)  # Beyond the slider's, so that they and the chosen one make five.
_LARGE = 1.25
_START_SCALE = 25
_SLIDERS = {
    "separation": ("Separation", 0, 30, 1, "The gap between the two classes' centres, or centre lines."),
    "size": ("Cases", 20, 400, 10, None),
    "balance": ("Blue share, %", 50, 95, 5, "Unequal classes lower Γ/Γmax without making the task any easier."),
    "noise": ("Label noise, %", 0, 50, 1, "The share of each class that gets the other label."),
    "irrelevant": ("Irrelevant columns", 0, 10, 1, "Columns of pure noise. The measure sees them; the chart does not."),
    "seed": ("Seed", 0, 99, 1, None),
}
_START = {"separation": 10, "size": 100, "balance": 50, "noise": 0, "irrelevant": 0, "seed": 0}
_PAPER_PRESET = _START | {"shape": "Gaussians", "measure": "euclidean", "curve": "Γ/Γmax", "exp": True, "figures": True}


@dataclass(frozen=True)
class Lab:
    """All settings but the scale: what one animation shows."""

    clouds: Clouds
    seed: int
    measure: str
    through_exp: bool

    def sample(self, scales: tuple[int, ...], seed: int) -> Sample:
        return _counted(self.clouds, scales, seed, self.measure, self.through_exp)

    def table(self, scales: tuple[int, ...], seeds: Iterable[int]) -> pd.DataFrame:
        return overlap_sweep(
            self.clouds, scales=scales, seeds=seeds, measure=self.measure, through_exp=self.through_exp
        )

    def code(self, scale: int) -> str:
        changed = [part.name for part in fields(Clouds) if getattr(self.clouds, part.name) != getattr(PAPER, part.name)]
        settings = ", ".join(f"{name}={getattr(self.clouds, name)!r}" for name in changed)
        options = f"seeds=[{self.seed}], measure={self.measure!r}, through_exp={self.through_exp}"
        return (
            "from coat_core.experiments.overlap import Clouds, overlap_cases, overlap_sweep\n\n"
            f"clouds = Clouds({settings})\n"
            f"cases = overlap_cases({scale}, clouds, seed={self.seed})\n"
            f"numbers = overlap_sweep(clouds, scales=[{scale}], {options})\n"
            f"curve = overlap_sweep(clouds, {options})"
        )


# Quick enough to need no spinner, which `remember` would add to each repaint.
_counted = lru_cache(maxsize=600)(overlap_sample)


class LabView:
    """The parts of the page that follow the sliders. Each is a fragment, so that a slider can rerun these alone."""

    lab: Lab
    scale: int

    @st.fragment(key="picture")
    def picture(self) -> None:
        """The finding, the scale's slider and the chart."""
        headline = st.container()
        about = "The variance of the noise around each point's home. The same points move as it changes."
        with controls("scale"):
            _slider("Overlap scale", "scale", min_value=1, max_value=LARGEST_SCALE, value=_START_SCALE, help=about)
        lab = self.lab = _chosen_lab()
        self.scale = st.session_state["scale"]
        now, sweep = lab.sample((self.scale,), lab.seed), lab.sample(SCALES, lab.seed)
        band = [lab.sample(BAND_SCALES, seed) for seed in BAND_SEEDS]
        score, zoom = _SCORES[st.session_state["curve"]], _LARGE if presenting() else 1.0
        figure = lab_figure(now, sweep, band, score, zoom=zoom)
        with headline:
            finding(_finding(now.rows[0]))
        live_chart(figure, "overlap")

    @st.fragment(key="underflow")
    def underflow(self) -> None:
        if self.lab.through_exp:
            alert(_underflow_explanation(self.lab), "info")

    @st.fragment(key="python")
    def python(self) -> None:
        shown = st.expander("Python that reproduces this", icon=":material/code:", key="lab-python", on_change="rerun")
        if shown.open:
            shown.code(self.lab.code(self.scale), language="python")


def lab_controls() -> bool:
    """All settings but the scale. Return whether to show the paper's figures."""
    with st.container(horizontal=True, gap="medium"):
        for key, (label, low, high, step, about) in _SLIDERS.items():
            # Alone in a fragment, a slider does not make the browser mark the other controls as outdated.
            st.fragment(_slider)(label, key, min_value=low, max_value=high, step=step, value=_START[key], help=about)
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        steered(st.segmented_control, "Shape", key="shape", options=_SHAPES, default=_SHAPES[0], required=True)
        steered(st.selectbox, "Measure", key="measure", options=_MEASURES, width=190)
        about = "The local rate counts only the triples that hold one of a case's nearest neighbours."
        steered(st.selectbox, "Curve", key="curve", options=list(_SCORES), help=about, width=130)
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        st.button("Reproduce the paper", on_click=_use_paper_preset, icon=":material/science:")
        about = "Compare the similarities exp(−d²), as the paper's authors did, and not the distances d."
        steered(st.toggle, "Through exp(−d²)", key="exp", help=about, on_change=_rerun_all)
        return bool(steered(st.toggle, "The paper's figures", key="figures", on_change=_rerun_all))


def _slider(label: str, key: str, **options: Any) -> None:
    steered(st.slider, label, key=key, on_change=_rerun_view, args=(key,), **options)


def _rerun_view(slider: str) -> None:
    keep_choice(slider)
    switches = {"underflow": "exp", "python": "lab-python"}
    st.rerun(["picture", *(part for part, switch in switches.items() if st.session_state.get(switch))])


def _rerun_all() -> None:
    """Having a callback is enough: a slider that is moved at the same moment then cannot narrow the rerun."""


def _chosen_lab() -> Lab:
    value = st.session_state
    clouds = Clouds(
        shape=value["shape"].lower(),
        separation=value["separation"],
        size=value["size"],
        balance=value["balance"] / 100,
        label_noise=value["noise"] / 100,
        irrelevant=value["irrelevant"],
    )
    return Lab(clouds, value["seed"], value["measure"], value["exp"])


def _use_paper_preset() -> None:
    for key, value in _PAPER_PRESET.items():
        steer(key, value)


def _finding(row: dict[str, float]) -> str:
    counted = f"At scale {row['scale']:g}, Γ = {row['gamma']:,.0f} and the inversion rate is {row['rate']:.3f}"
    if "bayes_error" in row:
        return f"{counted}; the best possible classifier gets {row['bayes_error']:.1%} of new cases wrong."
    return f"{counted}; the five nearest neighbours get {1 - row['knn_score']:.1%} of the cases wrong."


def _underflow_explanation(lab: Lab) -> str:
    """Why the authors' curve rises above chance, with this lab's own numbers."""
    share = underflow_share(LARGEST_SCALE, lab.clouds, seed=lab.seed, measure=lab.measure)
    rule = f"In floating point, exp(−d²) is exactly 0 once d passes {UNDERFLOW_DISTANCE:.1f}"
    if not share:
        return f"{rule}. Under this measure no two cases are that far apart, so the switch changes nothing."
    exact, rounded = (replace(lab, through_exp=on).sample((LARGEST_SCALE,), lab.seed).rows[0] for on in (False, True))
    return (
        f"{rule}, so all far cases tie, and Γ counts every tie. At scale {LARGEST_SCALE} that is {share:.0%} of the "
        f"pairs, and Γ/Γmax is {rounded['gamma_over_max']:.1%} where the distances themselves give "
        f"{exact['gamma_over_max']:.1%}; chance is {exact['chance_gamma_over_max']:.1%}. This is why the authors' "
        f"curve rises above chance. The rate counts a tie as half, and only goes from {exact['rate']:.3f} to "
        f"{rounded['rate']:.3f}."
    )
