"""The Timing page's live measurement, and its words."""

import time
from collections.abc import Callable, Collection

import pandas as pd
import streamlit as st

from coat_core.experiments.growth import fit_growth, spell_seconds
from coat_core.experiments.timing import DEGREES, WITH_LOGARITHM, TimingPoint, sizes_up_to, time_predictions

_REDRAW_SECONDS = 0.5
_THEORY = {1: "n", 2: "n²", 3: "n³"}


def measured(largest: int, budget: int, compiled: bool, draw: Callable[[list[TimingPoint]], None]) -> list[TimingPoint]:
    """This visitor's times for these settings. While they are measured, `draw` gets the points so far."""
    kept, settings = st.session_state.setdefault("_timings", {}), (largest, budget, compiled)
    bar = st.empty()
    if settings not in kept:
        sizes, points, due = sizes_up_to(largest), list[TimingPoint](), 0.0
        bar.progress(0.0, "Compiling and warming up, which is not timed…")
        for point in time_predictions(sizes, budget=budget, compiled=compiled):
            points.append(point)
            if time.monotonic() >= due:
                bar.progress(sizes.index(point.size) / len(sizes), f"Timing {point.size:,} cases…")
                draw(points)
                due = time.monotonic() + _REDRAW_SECONDS
        kept[settings] = points
        bar.empty()
    return kept[settings]


def forget_timings() -> None:
    st.session_state.pop("_timings", None)


def growth_table(points: list[TimingPoint], variants: Collection[str]) -> None:
    growth = fit_growth(point for point in points if point.variant in variants)
    table = {
        "Largest n": growth["size"],
        "Time there": growth["seconds"].map(spell_seconds),
        "Exponent": growth["exponent"].map(
            lambda exponent: "too few points" if pd.isna(exponent) else f"{exponent:.1f}"
        ),
        "In theory": [_THEORY[DEGREES[name]] + " log n" * (name in WITH_LOGARITHM) for name in growth.index],
        "Fitted curve, in seconds": growth["polynomial"].map(lambda curve: str(curve or "too few points")),
    }
    st.dataframe(pd.DataFrame(table))
