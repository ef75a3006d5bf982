"""The controls for the advice's options: who votes, which score counts, and how a class is picked."""

from functools import partial

import streamlit as st

from coat_core.ui import state
from coat_core.ui.cache import digest
from coat_core.ui.choices import MOST_VOTERS
from coat_core.ui.interaction import controlled
from coat_core.ui.selection import Data
from coat_core.ui.table_link import MOST_CLASS_WEIGHT
from coat_core.ui.text import aside, in_markdown
from coat_core.voting.scoring import SCORE_WORDS, scores_for

_MOST_WEIGHED_CLASSES = 12  # More fields than this would fill the page.


def choose_judging(data: Data) -> None:
    """The advice's options. They hold on every page."""
    options, outcome = state.current_choices().advice, data.cases.outcomes
    key, scores = data.source.identity.key, scores_for(outcome)
    with st.container(horizontal=True):
        controlled(
            st.selectbox,
            "Cases that vote",
            key=f"_voters:{key}",
            shows=options.k,
            change=lambda k: state.set_advice(k=k),
            options=["auto", *range(1, MOST_VOTERS + 1)],
            format_func=lambda k: "Automatic, nearer ones more" if k == "auto" else f"The nearest {k}, equally",
            width=260,
        )
        if not outcome.has_classes:
            return
        controlled(
            st.selectbox,
            "Score",
            key=f"_score:{key}",
            shows=options.score if options.score in scores else "auto",
            change=lambda score: state.set_advice(score=score),
            options=["auto", *sorted(scores)],
            format_func=lambda name: SCORE_WORDS.get(name, "automatic").capitalize(),
            help="Balanced accuracy counts each class equally. It is the automatic choice when a class is rare.",
            width=220,
        )
        labels = [str(label) for label in outcome.levels.tolist()]
        if len(labels) == 2:
            _choose_threshold(labels[int(outcome.sizes[1] <= outcome.sizes[0])], key)
    if 2 < len(labels) <= _MOST_WEIGHED_CLASSES:
        _choose_class_weights(sorted(labels), key)


def _choose_threshold(smaller: str, key: str) -> None:
    chance = state.current_choices().advice.threshold.get(smaller)
    controlled(
        st.number_input,
        f"Answer {in_markdown(smaller)} from a chance of (%)",
        key=f"_threshold:{digest(key, smaller)}",
        shows=None if chance is None else round(100 * chance),
        change=lambda percent: state.set_advice(threshold={smaller: percent / 100} if percent else {}),
        min_value=1,
        max_value=99,
        value=None,
        placeholder="Automatic",
        help="A lower threshold finds more of this class, and raises more false alarms.",
        width=300,
    )


def _choose_class_weights(labels: list[str], key: str) -> None:
    chosen = state.current_choices().advice.class_weight
    weights = {label: chosen.get(label, 1.0) for label in labels}

    def change(label: str, weight: float) -> None:
        changed = weights | {label: weight}
        state.set_advice(class_weight={} if set(changed.values()) == {1.0} else changed)

    aside("A class's chance is multiplied by its weight to pick the answer. Raise the weight to miss fewer of them.")
    with st.container(horizontal=True):
        for label, weight in weights.items():
            controlled(
                st.number_input,
                f"Weight of {in_markdown(label)}",
                key=f"_class_weight:{digest(key, label)}",
                shows=weight,
                change=partial(change, label),
                min_value=1 / MOST_CLASS_WEIGHT,
                max_value=MOST_CLASS_WEIGHT,
                step=0.5,
                format="%g",
                width=170,
            )
