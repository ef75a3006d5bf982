"""The overlap lab's controls, and the experiment that they choose."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.experiments.clouds import Clouds
from coat_core.experiments.overlap import CLASSIC, LARGEST_SCALE, PAPER, Sample, overlap_sample, overlap_sweep
from coat_core.figures.lab import SCORE_NAMES
from coat_core.figures.ranking import measure_label
from coat_core.measures import DEFAULT_MEASURES
from coat_core.ui.layout import switch
from coat_core.ui.links import keep_choice, linked, linked_among, set_linked_words, steer

SCORES = {name: score for score, name in SCORE_NAMES.items()}
CLASSIC_MEANINGS = (
    "N1 is the share of cases on a border between the classes. N3 is the share whose nearest neighbour has the other "
    "class. F1 is high when no single column separates the classes, and ignores the measure. For all three, higher is "
    "harder."
)
_SHAPES = ("Gaussians", "Moons", "Rings", "XOR")
_MEASURES = [name for name in DEFAULT_MEASURES if not name.startswith("correlation")]  # It needs three columns.
_START_SCALE = 25
_SLIDERS = {
    "separation": ("Separation", 0, 30, 1, "The gap between the two classes' centres, or centre lines."),
    "size": ("Cases", 20, 400, 10, None),
    "balance": ("Blue share, %", 50, 95, 5, "Unequal classes lower Γ/Γmax without making the task any easier."),
    "noise": ("Label noise, %", 0, 50, 1, "The share of each class that gets the other label."),
    "irrelevant": ("Noise columns", 0, 10, 1, "Irrelevant columns. The measure sees them; the chart does not."),
    "seed": ("Seed", 0, 99, 1, None),
}
_START = {"separation": 10, "size": 100, "balance": 50, "noise": 0, "irrelevant": 0, "seed": 0}
_PAPER_PRESET = _START | {"shape": "Gaussians", "measure": "euclidean", "curve": "Γ/Γmax", "exp": True, "figures": True}

# Counting is quick enough to need no spinner, which `remember` would add to each repaint.
_counted = lru_cache(maxsize=600)(overlap_sample)


@dataclass(frozen=True)
class Lab:
    """What one animation shows: every setting except the scale. `classic` adds N1, N3 and F1 to the counts."""

    clouds: Clouds = PAPER
    seed: int = 0
    measure: str = "euclidean"
    through_exp: bool = False
    classic: bool = False

    def sample(self, scales: tuple[int, ...]) -> Sample:
        return _counted(self.clouds, scales, self.seed, self.measure, self.through_exp, self.classic)

    def table(self, scales: tuple[int, ...], seeds: Iterable[int]) -> pd.DataFrame:
        options: dict[str, Any] = {"measure": self.measure, "through_exp": self.through_exp, "classic": self.classic}
        return overlap_sweep(self.clouds, scales=scales, seeds=seeds, **options)

    def code(self, scale: int) -> str:
        changed = [part.name for part in fields(Clouds) if getattr(self.clouds, part.name) != getattr(PAPER, part.name)]
        settings = ", ".join(f"{name}={getattr(self.clouds, name)!r}" for name in changed)
        options = f"seeds=[{self.seed}], measure={self.measure!r}, through_exp={self.through_exp}"
        options += ", classic=True" if self.classic else ""
        return (
            "from coat_core.experiments.overlap import Clouds, overlap_cases, overlap_sweep\n\n"
            f"clouds = Clouds({settings})\n"
            f"cases = overlap_cases({scale}, clouds, seed={self.seed})\n"
            f"numbers = overlap_sweep(clouds, scales=[{scale}], {options})\n"
            f"curve = overlap_sweep(clouds, {options})"
        )


def lab_controls() -> bool:
    """Draw every control except the scale's, which is part of the chart. Return whether to show the paper's figures."""
    with st.container(horizontal=True, key="lab-sliders"):
        for key, (label, low, high, step, about) in _SLIDERS.items():
            # Alone in a fragment, a slider does not make the browser mark the other controls as outdated.
            st.fragment(_slider)(label, key, min_value=low, max_value=high, step=step, value=_START[key], help=about)
    with st.container(horizontal=True, gap="medium", vertical_alignment="bottom"):
        switch("Shape", "shape", _SHAPES)
        linked(st.selectbox, "Measure", key="measure", options=_MEASURES, format_func=measure_label, width=240)
        about = "The local rate counts only the triples that hold one of a case's nearest neighbours."
        linked(st.selectbox, "Curve", key="curve", options=list(SCORES), help=about, width=125)
        linked(st.pills, "Compare with", key="with", options=CLASSIC, selection_mode="multi", help=CLASSIC_MEANINGS)
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        st.button("Reproduce the paper", on_click=_use_paper_preset, icon=":material/science:")
        about = "Compare the similarities exp(−d²), as the paper's authors did, and not the distances d."
        linked(st.toggle, "Through exp(−d²)", key="exp", help=about, on_change=_rerun_all)
        return bool(linked(st.toggle, "The paper's figures", key="figures", on_change=_rerun_all))


def chosen_lab() -> Lab:
    value = st.session_state
    clouds = Clouds(
        shape=value["shape"].lower(),
        separation=value["separation"],
        size=value["size"],
        balance=value["balance"] / 100,
        label_noise=value["noise"] / 100,
        irrelevant=value["irrelevant"],
    )
    return Lab(clouds, value["seed"], value["measure"], value["exp"], bool(value["with"]))


def chosen_scale() -> int:
    asked = linked_among("scale", [str(scale) for scale in range(1, LARGEST_SCALE + 1)])
    return int(asked[-1]) if asked else _START_SCALE


def set_scale(scale: int) -> None:
    """The callback for the chart's own slider."""
    set_linked_words("scale", [] if scale == _START_SCALE else [str(scale)])
    _rerun_view()


def _slider(label: str, key: str, **options: Any) -> None:
    def moved() -> None:
        keep_choice(key)
        _rerun_view()

    linked(st.slider, label, key=key, on_change=moved, **options)


def _rerun_view() -> None:
    """Rerun the picture, and those of `LabView`'s other fragments that are switched on."""
    switches = {"underflow": "exp", "python": "python"}
    st.rerun(["picture", *(part for part, switch in switches.items() if st.session_state.get(switch))])


def _rerun_all() -> None:
    """Do nothing. Because the widget has a callback, a slider that moves at the same moment cannot narrow its rerun."""


def _use_paper_preset() -> None:
    for key, value in _PAPER_PRESET.items():
        steer(key, value)
