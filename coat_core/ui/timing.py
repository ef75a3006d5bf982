"""The Timing page's live measurement, and its table."""

import threading
import time
from collections.abc import Collection, Iterator

import pandas as pd
import streamlit as st

from coat_core.experiments.growth import fit_growth, spell_seconds
from coat_core.experiments.timing import DEGREES, WITH_LOGARITHM, TimingPoint, sizes_up_to, time_predictions

_REDRAW_SECONDS = 0.7
_THEORY = {1: "n", 2: "n²", 3: "n³"}


class Measurement:
    """One timing experiment. It is kept in the session, so a rerun of the page goes on where the last one stopped."""

    def __init__(self, largest: int, budget: int, compiled: bool) -> None:
        self.sizes, self.points, self.done = sizes_up_to(largest), list[TimingPoint](), False
        self._coming = time_predictions(self.sizes, budget=budget, compiled=compiled)
        self._lock = threading.Lock()  # An outdated run of the page may still be timing its last point.

    def so_far(self) -> Iterator[list[TimingPoint]]:
        """Measure what is left, and yield all the points now and then. The last yield holds every point."""
        due = 0.0
        while not self.done:
            if len(self.points) >= len(DEGREES) and time.monotonic() >= due:  # Each variant has a point.
                yield list(self.points)
                due = time.monotonic() + _REDRAW_SECONDS
            with self._lock:
                point = next(self._coming, None)
                self.points += [point] if point else []
                self.done = point is None
        yield self.points


def measurements() -> dict[tuple[int, int, bool], Measurement]:
    """This visitor's measurements, by their settings."""
    return st.session_state.setdefault("_timings", {})


def growth_table(points: list[TimingPoint], variants: Collection[str]) -> None:
    growth, too_few = fit_growth(point for point in points if point.variant in variants), "too few points"
    table = {
        "Largest n": growth["size"],
        "Time there": growth["seconds"].map(spell_seconds),
        "Exponent": growth["exponent"].map(lambda exponent: too_few if pd.isna(exponent) else f"{exponent:.1f}"),
        "In theory": [_THEORY[DEGREES[name]] + " log n" * (name in WITH_LOGARITHM) for name in growth.index],
        "Fitted curve, in seconds": growth["polynomial"].map(lambda curve: str(curve or too_few)),
    }
    st.dataframe(pd.DataFrame(table))
