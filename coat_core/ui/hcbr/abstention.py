"""When HCBR abstains. The Confidence view sets the threshold, and every view of held-out answers follows it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.arrays import Flags
from coat_core.experiments.hcbr.curves import accuracy_by_coverage, answered
from coat_core.figures.hcbr.curves import THRESHOLD_NAMES
from coat_core.ui.links import linked
from coat_core.ui.state import draft
from coat_core.ui.text import aside

_USUAL_COVERAGE = 80


@dataclass
class _Aim:
    setting: str | None = None
    coverage: int = _USUAL_COVERAGE


def only_margins_differ(curves: pd.DataFrame) -> bool:
    reach = curves.groupby("setting")["coverage"].nunique()
    return bool("margin" in reach and reach.get("min_share", 0) < reach["margin"] / 2)


def choose_threshold(curves: pd.DataFrame) -> pd.Series:
    """Draw the controls, and return their row of the curves. Using one switches abstention on."""
    aim, settings = draft("abstention", _Aim), _settings(curves)
    switch_on: dict[str, Any] = {"on_change": st.session_state.update, "kwargs": {"abstain": True}}
    aim.setting = linked(
        st.selectbox,
        "Threshold on",
        key="threshold",
        options=settings,
        format_func=THRESHOLD_NAMES.get,
        width=200,
        **switch_on,
    )
    limits: dict[str, Any] = {"min_value": 5, "max_value": 100, "value": _USUAL_COVERAGE, "step": 5}
    aim.coverage = linked(st.slider, "Rows to answer, %", key="coverage", **limits, **switch_on)
    return _nearest(curves, aim)


def answers_given(answers: pd.DataFrame) -> Flags:
    """Which held-out answers HCBR gives. If it abstains on some, the page says so."""
    if not st.session_state.get("abstain") or (curves := accuracy_by_coverage(answers)).empty:
        return np.ones(len(answers), bool)
    point = _nearest(curves, draft("abstention", _Aim))
    given = answered(answers, point["setting"], point["threshold"])
    aside(
        f"{threshold_words(point)}, HCBR abstains on {(~given).sum():,} of "
        f"the {len(given):,} held-out rows. The figures here are for the others."
    )
    return given


def threshold_words(point: pd.Series) -> str:
    """The start of a sentence about one row of the curves."""
    least = point["threshold"]
    # Training pushes shares so close to a half that four digits would hide the threshold.
    spelled = f"0.5 + {least - 0.5:.2g}" if 0 < least - 0.5 < 1e-3 else f"{least:.4g}"
    return f"When the winner's {THRESHOLD_NAMES[point['setting']].lower()} must reach {spelled}"


def _settings(curves: pd.DataFrame) -> list[str]:
    """The settings that can abstain here, the most useful first."""
    settings = [name for name in THRESHOLD_NAMES if (curves["setting"] == name).any()]
    return sorted(settings, key=lambda name: name != "margin") if only_margins_differ(curves) else settings


def _nearest(curves: pd.DataFrame, aim: _Aim) -> pd.Series:
    settings = _settings(curves)
    own = curves[curves["setting"] == (aim.setting if aim.setting in settings else settings[0])]
    return own.loc[(own["coverage"] - aim.coverage / 100).abs().idxmin()]
