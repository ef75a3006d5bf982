"""Controls that say how categories differ: a column's, or the outcome's."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.cases.outcome import OutcomeChoice
from coat_core.ui.state import Data
from coat_core.ui.text import aside

MOST_IN_A_TABLE = 30
_MOST_IN_AN_ORDER = 100
Pairs = dict[tuple[str, str], float]


def choose_order(labels: Sequence[str], order: Sequence[str] | None, key: str) -> list[str]:
    """The picked labels come first, and the others follow, so the order is complete at every click."""
    options = sorted({*labels, *(order or [])}, key=_as_people_sort)
    about = "Clear the list, then pick the values in order."
    picked = st.multiselect("Order", options, list(order or options), key=key, help=about)
    if rest := [label for label in options if label not in picked]:
        aside(f"Until you pick them, the other {len(rest):,} come last, in alphabetical order.")
    return [*picked, *rest]


def edit_pairs(labels: Sequence[str], pairs: Mapping[tuple[str, str], float], key: str) -> Pairs:
    """A difference for each pair of labels. Only those below 1 are returned."""
    if key not in st.session_state:  # The editor keeps its edits apart from its table, which must then stay as it is.
        rows = [(*pair, pairs.get(pair, 1.0)) for pair in combinations(sorted(labels), 2)]
        st.session_state[f"_pairs:{key}"] = pd.DataFrame(rows, columns=["One", "Other", "Difference"])
    difference = st.column_config.NumberColumn(min_value=0.0, max_value=1.0, step=0.01, required=True)
    edited = st.data_editor(
        st.session_state[f"_pairs:{key}"],
        key=key,
        hide_index=True,
        disabled=["One", "Other"],
        column_config={"Difference": difference},
    )
    return {(one, other): float(value) for one, other, value in edited.itertuples(index=False) if value < 1}


def choose_outcome(data: Data) -> tuple[OutcomeChoice, str]:
    """How two outcomes are compared, and the Python for it."""
    given, key = data.cases.outcome, f"outcome-comparison:{data.scope.key}"
    if not data.classes:
        kinds = {"Absolute difference": "numeric", "Relative difference": "relative"}
        about = "Relative: 10 and 11 differ as 100 and 110 do. It needs outcomes above 0."
        index = int(given == "relative")
        kind = kinds[st.selectbox("Outcomes", list(kinds), index, key=key, help=about, persist_state="session")]
        return kind, repr(kind)
    labels = sorted(map(str, data.classes))
    limits = {"Same or different": len(labels), "Ordered": _MOST_IN_AN_ORDER, "Table of pairs": MOST_IN_A_TABLE}
    choices = [choice for choice, limit in limits.items() if len(labels) <= limit]
    index = int(isinstance(given, list) and len(choices) > 1)
    choice = st.selectbox("Outcomes", choices, index, key=key, persist_state="session")
    if choice == "Same or different":
        return "class", "'class'"
    first = [str(label) for label in given] if isinstance(given, list) else None
    memory: dict[str, Any] = st.session_state.setdefault(f"_{key}", {"order": first, "pairs": {}})
    if choice == "Ordered":
        memory["order"] = order = choose_order(labels, memory["order"], f"order:{key}")
        return order, repr(order)
    memory["pairs"] = pairs = edit_pairs(labels, memory["pairs"], f"table:{key}")
    gaps = [[pairs.get((min(a, b), max(a, b)), float(a != b)) for b in labels] for a in labels]
    return pd.DataFrame(gaps, labels, labels), f"pd.DataFrame({gaps!r}, index={labels!r}, columns={labels!r})"


def _as_people_sort(label: str) -> list[Any]:
    """'5-9' comes before '10-14'."""
    parts = re.split(r"([0-9]{1,15})", label.casefold())
    return [[int(part) if place % 2 else part for place, part in enumerate(parts)], label]
