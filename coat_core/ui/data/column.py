"""One column of the table: how it is read, whether it is a feature, and its values."""

import pandas as pd
import streamlit as st

from coat_core.analysis.data_checks import distribution
from coat_core.errors import counted
from coat_core.figures.distribution import distribution_figure
from coat_core.figures.style import class_colours
from coat_core.ui import state
from coat_core.ui.cache import computed, digest
from coat_core.ui.choices import ROLES
from coat_core.ui.data.meanings import choose_meaning
from coat_core.ui.data.reading_options import column_options
from coat_core.ui.interaction import controlled
from coat_core.ui.layout import chart, controls
from coat_core.ui.links import linked
from coat_core.ui.selection import Data, Selection, Source
from coat_core.ui.text import aside, say


def show_column(source: Source, selection: Selection | None) -> None:
    data = selection if isinstance(selection, Data) else None
    picker, picture = st.columns([1, 2], gap="medium")
    with picker, controls("column"):
        name = _choose_column(source)
        _feature_switch(source, name)
        if selection:
            choose_meaning(selection, name)
        if source.upload:
            column_options(source.upload, source.table, name)
        else:
            aside("With a table of your own, you can change here how each column is read.")
    with picture:
        _show_values(source, name, data.classes if data and name == data.target else [])


def _choose_column(source: Source) -> str:
    """It starts at a column that needs a look, or else at the outcome."""
    names = list(source.table.frame.columns)
    start = state.draft("first column", lambda: next(iter(source.table.sentinels), state.current_choices().target))
    index = names.index(start) if start in names else 0
    return str(linked(st.selectbox, "Column", key="column", scope=source.identity, options=names, index=index))


def _feature_switch(source: Source, name: str) -> None:
    choices = state.current_choices()
    roles = {getattr(choices, role): words for role, words in ROLES.items()}
    if name in roles:
        aside(f"It is {roles[name]}, so it is no feature. A feature can be made an order, a cycle or a place.")
        return
    controlled(
        st.toggle,
        "Use it as a feature",
        key=f"_feature:{digest(source.identity.key, name)}",
        shows=name in choices.features(source.table),
        change=lambda used: state.add_features(name) if used else state.leave_out(name),
    )


def _show_values(source: Source, name: str, classes: list[object]) -> None:
    column = source.table.frame[name]
    title, counts = computed(_distribution, source, name, doing="Counting")
    colours = {str(label): colour for label, colour in class_colours(classes).items()}
    missing, unseen = len(column) - column.count(), column.count() - counts.sum()
    bars = counts.rename(index=str) if set(counts.index) == set(classes) else counts
    table = counts.rename_axis("value").reset_index(name="rows")
    chart(distribution_figure(bars, title, missing, colours), "distribution", table)
    if missing:
        aside(f"It is missing in {counted(missing, 'row')}.")
    if unseen:
        aside(f"Rarer values, in {counted(unseen, 'row')}, are not drawn.")
    if name in source.table.texts:
        aside("For example:")
        say(*column.dropna().head(3).astype(str).str[:300])


def _distribution(source: Source, name: str) -> tuple[str, pd.Series]:
    title, cells = source.table.drawn(name)
    return title, distribution(cells)
