"""The overlap lab's picture, and its words at each scale."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from coat_core.errors import joined
from coat_core.experiments.overlap import (
    BAND_SCALES,
    CLASSIC,
    LARGEST_SCALE,
    SCALES,
    UNDERFLOW_DISTANCE,
    Row,
    underflow_share,
)
from coat_core.figures.lab import SCORE_NAMES, lab_figure, score_format
from coat_core.ui.layout import presenting, show_python
from coat_core.ui.live_chart import Caption, live_chart
from coat_core.ui.overlap.settings import SCORES, Lab, chosen_lab, chosen_scale, set_scale
from coat_core.ui.text import alert

BAND_SEEDS = (100, 101, 102, 103)  # The slider stops at 99, so these and the chosen seed always make five.
_LARGE = 1.2
_NOTICED = 0.05


class LabView:
    """The parts of the page that follow the sliders. Each is a fragment, so that a slider can rerun these alone."""

    lab: Lab
    scale: int

    @st.fragment(key="picture")
    def picture(self) -> None:
        """The finding, the chart and the scale's slider."""
        lab, scale = self.lab, self.scale = chosen_lab(), chosen_scale()
        scales = tuple(sorted({*SCALES, scale}))  # A link may name any scale.
        compared = [name for name in CLASSIC if name in st.session_state["with"]]
        sweep, band = lab.sample(scales), [replace(lab, seed=s, classic=False).sample(BAND_SCALES) for s in BAND_SEEDS]
        start = Lab(seed=lab.seed, classic=True).sample(scales) if compared else sweep
        figure = lab_figure(sweep, band, SCORES[st.session_state["curve"]], compared, _LARGE if presenting() else 1.0)
        captions = [
            Caption(_finding(row), _numbers(row, compared), _who_notices(row, first, compared))
            for row, first in zip(sweep.rows, start.rows, strict=True)
        ]
        live_chart(figure, captions, key="overlap", label="Overlap scale", value=scale, on_change=set_scale)

    @st.fragment(key="underflow")
    def underflow(self) -> None:
        if self.lab.through_exp:
            alert(_underflow_explanation(self.lab), "info")

    @st.fragment(key="python")
    def python(self) -> None:
        show_python(self.lab.code(self.scale))


def _finding(row: Row) -> str:
    counted = f"At scale {row['scale']:g}, Γ = {row['gamma']:,.0f} and the inversion rate is {row['rate']:.3f}"
    if "bayes_error" in row:
        return f"{counted}; the best possible classifier gets {row['bayes_error']:.1%} of new cases wrong."
    return f"{counted}; the five nearest neighbours get {1 - row['knn_score']:.1%} of the cases wrong."


def _numbers(row: Row, compared: Sequence[str]) -> dict[str, str]:
    names = SCORE_NAMES | {name: name for name in compared}
    return {name: format(row[score], score_format(score)) for score, name in names.items()}


def _who_notices(row: Row, start: Row, compared: Sequence[str]) -> str:
    """How far each number is from its value under the starting settings, at the same scale and seed."""
    if not compared:
        return ""
    if row == start:
        return "Change a setting to see which of these numbers notice."
    changes = {"the rate": row["rate"] - start["rate"]} | {name: row[name] - start[name] for name in compared}
    parts = [
        f"{name} {'rises' if change > 0 else 'falls'} by {abs(change):.2f}"
        if abs(change) >= _NOTICED
        else f"{name} barely moves"
        for name, change in changes.items()
    ]
    return f"Against the starting settings, {joined(parts)}."


def _underflow_explanation(lab: Lab) -> str:
    """Why the authors' curve rises above chance, with this lab's own numbers."""
    share = underflow_share(LARGEST_SCALE, lab.clouds, seed=lab.seed, measure=lab.measure)
    rule = f"In floating point, exp(−d²) is exactly 0 once d passes {UNDERFLOW_DISTANCE:.1f}"
    if not share:
        return f"{rule}. Under this measure no two cases are that far apart, so the switch changes nothing."
    exact, rounded = (replace(lab, through_exp=on).sample((LARGEST_SCALE,)).rows[0] for on in (False, True))
    return (
        f"{rule}, so all far cases tie, and Γ counts every tie. At scale {LARGEST_SCALE} that is {share:.0%} of the "
        f"pairs, and Γ/Γmax is {rounded['gamma_over_max']:.1%} where the distances themselves give "
        f"{exact['gamma_over_max']:.1%}; chance is {exact['chance_gamma_over_max']:.1%}. This is why the authors' "
        f"curve rises above chance. The rate counts a tie as half, and only goes from {exact['rate']:.3f} to "
        f"{rounded['rate']:.3f}."
    )
