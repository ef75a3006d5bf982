"""When HCBR abstains. The Confidence view sets the threshold, and every view of held-out answers follows it."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.arrays import Flags
from coat_core.experiments.hcbr.curves import accuracy_by_coverage, answered
from coat_core.figures.hcbr.curves import THRESHOLD_NAMES
from coat_core.ui.interaction import controlled
from coat_core.ui.links import linked_among, set_linked_words
from coat_core.ui.text import aside

_USUAL_COVERAGE = 80
_LEAST_COVERAGE = 5


class Aim(NamedTuple):
    """Whether HCBR abstains, on which setting, and the percentage of rows that it should then answer."""

    abstains: bool
    setting: str | None
    coverage: int


def current_aim() -> Aim:
    """The address is its one home. The page calls this in every view, so that a reload finds it in each."""
    switch = linked_among("abstain", ("true", "false"))
    settings = linked_among("threshold", THRESHOLD_NAMES)
    coverages = linked_among("coverage", [str(share) for share in range(_LEAST_COVERAGE, 101)])
    return Aim(
        "true" in switch, settings[-1] if settings else None, int(coverages[-1]) if coverages else _USUAL_COVERAGE
    )


def abstention_switch() -> None:
    about = "Give no answer for the least sure rows. The Confidence view sets how many."
    controlled(st.toggle, "Abstain", key="_abstain", shows=current_aim().abstains, change=_switch, help=about)


def _switch(abstains: bool) -> None:
    set_linked_words("abstain", ["true"] if abstains else [])


def _set(key: str, value: object) -> None:
    set_linked_words(key, [str(value)])
    _switch(True)


def only_margins_differ(curves: pd.DataFrame) -> bool:
    reach = curves.groupby("setting")["coverage"].nunique()
    return bool("margin" in reach and reach.get("min_share", 0) < reach["margin"] / 2)


def choose_threshold(curves: pd.DataFrame) -> pd.Series:
    """Draw the controls, and return their row of the curves. Using one switches abstention on."""
    aim = current_aim()
    point = _nearest(curves, aim)
    controlled(
        st.selectbox,
        "Threshold on",
        key="_threshold",
        shows=point["setting"],
        change=partial(_set, "threshold"),
        options=_settings(curves),
        format_func=THRESHOLD_NAMES.get,
        width=200,
    )
    limits: dict[str, Any] = {"min_value": _LEAST_COVERAGE, "max_value": 100, "step": 5}
    change = partial(_set, "coverage")
    controlled(st.slider, "Rows to answer, %", key="_coverage", shows=aim.coverage, change=change, **limits)
    return point


def answers_given(answers: pd.DataFrame) -> Flags:
    """Which held-out answers HCBR gives. If it abstains on some, the page says so."""
    aim = current_aim()
    if not aim.abstains or (curves := accuracy_by_coverage(answers)).empty:
        return np.ones(len(answers), bool)
    point = _nearest(curves, aim)
    given = answered(answers, point["setting"], point["threshold"])
    aside(
        f"The aim is to answer {aim.coverage}% of the rows. {threshold_words(point)}, HCBR abstains on "
        f"{(~given).sum():,} of the {len(given):,} held-out rows. The figures here are for the others."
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


def _nearest(curves: pd.DataFrame, aim: Aim) -> pd.Series:
    settings = _settings(curves)
    own = curves[curves["setting"] == (aim.setting if aim.setting in settings else settings[0])]
    return own.loc[(own["coverage"] - aim.coverage / 100).abs().idxmin()]
