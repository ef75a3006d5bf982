"""The overlap lab's controls, its cached experiments and its words."""

from dataclasses import dataclass, fields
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
    overlap_band,
    overlap_motion,
    overlap_sweep,
    underflow_share,
)
from coat_core.figures.lab import SCORE_NAMES, Still, lab_figure, lab_stills
from coat_core.measures import DEFAULT_MEASURES
from coat_core.ui.cache import GENERATED, remember
from coat_core.ui.interaction import steer, steered
from coat_core.ui.layout import chart, controls, presenting
from coat_core.ui.text import finding

_SHAPES = ("Gaussians", "Moons", "Rings", "XOR")
_MEASURES = [name for name in DEFAULT_MEASURES if not name.startswith("correlation")]  # It needs three columns.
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

    @property
    def band_seeds(self) -> range:
        """Larger samples cost more and vary less, so they get fewer seeds."""
        return range(6 if self.clouds.size <= 200 else 4)

    def sweep(self) -> pd.DataFrame:
        return remember(GENERATED, ("lab sweep", self), lambda _: self._sweep(SCALES, [self.seed]), "Counting")

    def band(self) -> pd.DataFrame:
        key = ("lab band", self.clouds, self.measure, self.through_exp)
        return remember(GENERATED, key, lambda _: overlap_band(self._sweep(BAND_SCALES, self.band_seeds)), "Counting")

    def at(self, scale: int) -> pd.DataFrame:
        return self._sweep([scale], [self.seed])

    def stills(self, sweep: pd.DataFrame, score: str) -> list[Still]:
        return lab_stills(overlap_motion(self.clouds, scales=sweep["scale"].tolist(), seed=self.seed), sweep, score)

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

    def _sweep(self, scales: Any, seeds: Any) -> pd.DataFrame:
        options: dict[str, Any] = {"measure": self.measure, "through_exp": self.through_exp}
        return overlap_sweep(self.clouds, scales=scales, seeds=seeds, **options)


class ScaleView:
    """The finding, the scale's slider and the chart. It holds all else that they need, so it can rerun alone."""

    def __init__(self, lab: Lab, score: str) -> None:
        self.lab, self.score, self.sweep, self.band = lab, score, lab.sweep(), lab.band()
        self.stills, self.scale = lab.stills(self.sweep, score), _START_SCALE

    def draw(self) -> None:
        headline = st.container()
        about = "The variance of the noise around each point's home. The same points move as it changes."
        limits: dict[str, Any] = {"min_value": 1, "max_value": LARGEST_SCALE, "value": _START_SCALE}
        self.scale = steered(controls("scale").slider, "Overlap scale", key="scale", help=about, **limits)
        now, zoom = self.lab.at(self.scale), _LARGE if presenting() else 1.0
        with headline:
            finding(_finding(now))
        (still,) = self.lab.stills(now, self.score)
        chart(lab_figure(still, self.stills, self.sweep, self.band, self.score, zoom=zoom), "overlap")


def lab_controls() -> tuple[Lab, str, bool]:
    """All settings but the scale, the curve's score, and whether to show the paper's figures."""
    with st.container(horizontal=True, gap="medium"):
        value = {key: _slider(key) for key in _SLIDERS}
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        shape = steered(st.segmented_control, "Shape", key="shape", options=_SHAPES, default=_SHAPES[0], required=True)
        measure = steered(st.selectbox, "Measure", key="measure", options=_MEASURES, width=190)
        scores = {name: score for score, name in SCORE_NAMES.items()}
        about = "The local rate counts only the triples that hold one of a case's nearest neighbours."
        score = scores[steered(st.selectbox, "Curve", key="curve", options=list(scores), help=about, width=130)]
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        st.button("Reproduce the paper", on_click=_use_paper_preset, icon=":material/science:")
        about = "Compare the similarities exp(−d²), as the paper's authors did, and not the distances d."
        through_exp = steered(st.toggle, "Through exp(−d²)", key="exp", help=about)
        figures = steered(st.toggle, "The paper's figures", key="figures")
    shares = {"balance": value["balance"] / 100, "label_noise": value["noise"] / 100}
    clouds = Clouds(
        shape=shape.lower(),
        separation=value["separation"],
        size=value["size"],
        irrelevant=value["irrelevant"],
        **shares,
    )
    return Lab(clouds, value["seed"], measure, through_exp), score, figures


def _use_paper_preset() -> None:
    for key, value in _PAPER_PRESET.items():
        steer(key, value)


def _slider(key: str) -> int:
    label, low, high, step, about = _SLIDERS[key]
    options: dict[str, Any] = {"min_value": low, "max_value": high, "step": step, "value": _START[key], "help": about}
    return int(steered(st.slider, label, key=key, **options))


def _finding(now: pd.DataFrame) -> str:
    row = now.iloc[0]
    counted = f"At scale {row['scale']:g}, Γ = {row['gamma']:,.0f} and the inversion rate is {row['rate']:.3f}"
    if "bayes_error" in row:
        return f"{counted}; the best possible classifier gets {row['bayes_error']:.1%} of new cases wrong."
    return f"{counted}; the five nearest neighbours get {1 - row['knn_score']:.1%} of the cases wrong."


def underflow_explanation(lab: Lab) -> str:
    """Why the authors' curve rises above chance, with this lab's own numbers."""
    share = underflow_share(LARGEST_SCALE, lab.clouds, seed=lab.seed, measure=lab.measure)
    rule = f"In floating point, exp(−d²) is exactly 0 once d passes {UNDERFLOW_DISTANCE:.1f}"
    if not share:
        return f"{rule}. Under this measure no two cases are that far apart, so the switch changes nothing."
    exact, rounded = (
        overlap_sweep(lab.clouds, scales=[LARGEST_SCALE], seeds=[lab.seed], measure=lab.measure, through_exp=on).iloc[0]
        for on in (False, True)
    )
    return (
        f"{rule}, so all far cases tie, and Γ counts every tie. At scale {LARGEST_SCALE} that is {share:.0%} of the "
        f"pairs, and Γ/Γmax is {rounded['gamma_over_max']:.1%} where the distances themselves give "
        f"{exact['gamma_over_max']:.1%}; chance is {exact['chance_gamma_over_max']:.1%}. This is why the authors' "
        f"curve rises above chance. The rate counts a tie as half, and only goes from {exact['rate']:.3f} to "
        f"{rounded['rate']:.3f}."
    )
