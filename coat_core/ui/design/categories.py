"""Controls that say how categories differ: a column's or the outcome's."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd
import streamlit as st

from coat_core.ui.label_order import in_likely_order
from coat_core.ui.text import aside

Pairs = dict[tuple[str, str], float]


def choose_order(labels: Sequence[str], order: Sequence[str] | None, key: str) -> list[str]:
    """The picked labels come first, and the others follow, so the order is complete at every click."""
    options = in_likely_order({*labels, *(order or [])})
    about = "Clear the list, then pick the values in order."
    picked = st.multiselect("Order", options, list(order or options), key=key, help=about)
    if rest := [label for label in options if label not in picked]:
        aside(f"Until you pick them, the other {len(rest):,} come last.")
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
