"""The controls for the table and its choices, and the lines above a page that say what it is about."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from coat_core.cases.outcome import describe_outcome
from coat_core.cases.selection import NOT_FEATURES, guess_target
from coat_core.errors import InputError, counted, listed
from coat_core.tables.datasets import DATASETS
from coat_core.tables.kinds import Kind
from coat_core.ui import state
from coat_core.ui.advice import advice_arguments, advice_for
from coat_core.ui.cache import digest
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.data.reading_options import part_pickers
from coat_core.ui.data.reading_report import doubt
from coat_core.ui.design.categories import edit_pairs
from coat_core.ui.interaction import controlled, take_files
from coat_core.ui.layout import link_to
from coat_core.ui.measures import ADVISED, measure_and_doubt, words_by_columns
from coat_core.ui.noticed import undo_or_restore
from coat_core.ui.selection import Data, Selection, Upload
from coat_core.ui.table_link import KINDS, NO_OUTCOME, NONE, guessed_kind
from coat_core.ui.text import alert, aside

_AUTOMATIC = "(automatic)"


def table_controls() -> None:
    """Each key holds the table's identity, so that no control carries a value from one table to another."""
    with st.sidebar:
        _choose_table()
        key = state.current_source().identity.key
        _choose_outcome(key)
        _choose_features(key)
        _choose_structure(key)


def show_subject(page: str) -> Callable[[], None]:
    """Name the table, the outcome and the other choices; then say what was refused or dropped.

    Return a function that adds the current measure to that line. It may have to wait for the advice.
    """
    visit = state.visit()
    visit.notices, visit.page = visit.notices if visit.page in (None, page) else [], page
    selection = _selection()
    subject = " · ".join(_subject(selection))
    with st.container(key="subject", horizontal=True, vertical_alignment="center", gap="xsmall"):
        line = st.empty()
        with line:
            aside(subject)
        if selection and page != "rank":  # There it stands beside the headline.
            undo_or_restore(selection, type="tertiary")
    if visit.refused:
        alert(f"{visit.refused[1]} Still showing {visit.title}, as it was.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Dismiss", on_click=setattr, args=(visit, "refused", None), icon=":material/close:")
            if page != "data":
                link_to("data", "Say how the file is written")
    if visit.notices:
        alert(" ".join(visit.notices), "info")
    _warn_of_one_class()
    return partial(_name_measure, page, subject, line)


def _name_measure(page: str, subject: str, line: DeltaGenerator) -> None:
    if (selection := _selection()) is None:
        return
    measure, reason = measure_and_doubt(selection)
    pick = state.current_choices().measure
    whose = ", as you picked" if measure.name == pick else ""
    if measure.name == ADVISED:
        data = state.current_data()
        whose = ", as advised" if advice_for(data).found else ", the best that was tried"
        if "insist" in advice_arguments(data):
            whose = ", as you steered it"
    words = words_by_columns(selection, measure)
    with line:
        aside(f"{subject} · compared {words}{whose}")
    if reason and pick:
        alert(reason, "warning")
    elif reason and page not in ("rank", "data"):  # Rank says itself why it has no advice, and Data needs none.
        alert(reason, "info")


def _selection() -> Selection | None:
    try:
        return state.current_selection()
    except InputError:  # The page says why.
        return None


def _warn_of_one_class() -> None:
    """The guess passes over a column with one value, which the visitor may have meant as the outcome."""
    table, choices = state.current_source().table, state.current_choices()
    if not choices.guessed or choices.target is None or "constant" not in table.kinds.values():
        return
    kinds: dict[str, Kind] = {name: "categorical" if kind == "constant" else kind for name, kind in table.kinds.items()}
    likely = guess_target(replace(table, kinds=kinds))
    if table.kinds[likely] != "constant" or likely == choices.target:
        return
    value = listed(table.frame[likely].dropna().head(1))
    message = (
        f"{likely!r} looks like the outcome, but it {f'is {value}' if value else 'is empty'} in every row, so nothing "
        f"can be learned about it. This page is about {choices.target!r} instead. If you meant {likely!r}, upload a "
        "table that also has rows with other outcomes."
    )
    with doubt(message, "one-class"):
        st.button("Go on anyway", on_click=state.set_role, args=("target", choices.target))


def _subject(selection: Selection | None) -> list[str]:
    table, choices = state.current_source().table, state.current_choices()
    parts = [table.name + (f", sheet {table.read_as['sheet']!r}" if "sheet" in table.read_as else "")]
    outcome = "no outcome" if choices.target is None else f"outcome {choices.target!r}"
    if selection is None:
        return [*parts, outcome]
    if isinstance(selection, Data):
        outcome += f", {describe_outcome(selection.cases.y, selection.cases.outcome)}"
        if isinstance(order := selection.cases.outcome, list):
            outcome += ": " + " < ".join(map(str, order if len(order) < 7 else [*order[:3], "…", *order[-2:]]))
        last = table.frame.columns[-1]
        if choices.guessed and (table.kinds[last] == "identifier" or last in table.texts) and last != choices.target:
            outcome += f" (a guess, since the last column, {last!r}, is {NOT_FEATURES[table.kinds[last]]})"
        elif choices.guessed:
            outcome += " (a guess: change it in the sidebar)"
    parts += [counted(len(selection.X), "row"), counted(selection.X.shape[1], "feature"), outcome]
    if selection.group:
        parts.append(f"grouped by {selection.group!r}")
    elif selection.cases.groups is not None:
        parts.append("grouped into runs of rows")
    if selection.time:
        parts.append("in the order of " + ("the rows" if selection.time == ROW_ORDER else repr(selection.time)))
    return parts


def _choose_table() -> None:
    visit, upload = state.visit(), state.current_source().upload
    titles = [*sorted(visit.uploads), *state.BUILT_IN]
    controlled(st.selectbox, "Table", key="_table", shows=visit.title, change=state.open_table, options=titles)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="bring-table"):
        take_files("Upload a table", "table", state.take_upload, label_visibility="collapsed")
        with st.popover("Paste", type="tertiary"), st.form("paste", border=False):
            st.text_area("Cells from a spreadsheet, or CSV text", key="_pasted", height=200)
            st.form_submit_button("Use this table", on_click=_take_pasted)
        if upload:
            st.button("Close", on_click=state.close_upload, type="tertiary", help="Forget this table.")
        else:
            with st.popover("About", type="tertiary"):
                aside(DATASETS[state.BUILT_IN[visit.title]].about)
                aside(
                    "You can upload CSV, Excel, Parquet, JSON and many other formats. A file is read by the computer "
                    "that runs this dashboard, and sent nowhere else."
                )
    if upload:
        part_pickers(upload, state.current_source().table, "sidebar")


def _take_pasted() -> None:
    state.take_upload(Upload("pasted.txt", st.session_state["_pasted"].encode(errors="replace")))


def _choose_outcome(key: str) -> None:
    source, choices = state.current_source(), state.current_choices()
    controlled(
        st.selectbox,
        "Outcome",
        key=f"_target:{key}",
        shows=NO_OUTCOME if choices.target is None else choices.target,
        change=lambda name: state.set_role("target", None if name == NO_OUTCOME else name),
        options=[*source.table.frame.columns, NO_OUTCOME],
    )
    if choices.target is None:
        return
    comparison, guess = choices.comparison, guessed_kind(source, choices.target)
    key, kind = digest(key, choices.target), comparison.kind or guess
    controlled(
        st.selectbox,
        "Treat it as",
        key=f"_outcome:{key}",
        shows=kind,
        change=lambda kind: state.set_comparison(kind=kind),
        options=list(KINDS),
        format_func=lambda kind: KINDS[kind] + " (guess)" * (kind == guess),
    )
    if kind not in ("ordered", "table"):
        return
    try:
        labels = [str(label) for label in comparison.classes(source.table.frame[choices.target])]
    except InputError:  # The page says why.
        return
    if kind == "table":
        with st.popover("How much each pair differs", width="stretch"):
            pairs = edit_pairs(labels, comparison.pairs, f"_gaps:{digest(key, labels)}")
        if pairs != comparison.pairs:
            state.set_comparison(pairs=pairs)
        return
    picked = labels if comparison.order is None else [label for label in comparison.order if label in labels]
    controlled(
        st.multiselect,
        "From low to high",
        key=f"_order:{key}",
        shows=picked,
        change=lambda order: state.set_comparison(kind="ordered", order=tuple(order)),
        options=labels,
        help="Clear the list, then pick the classes in order.",
    )
    if rest := len(labels) - len(picked):
        aside(f"Until you pick them, the other {rest:,} come last.")
    elif comparison.order is None:
        aside("This order is a guess, so check it.")


def _choose_features(key: str) -> None:
    table, choices = state.current_source().table, state.current_choices()
    with st.expander("Features", icon=":material/view_column:"):
        controlled(
            st.multiselect,
            "The columns that rows are compared by",
            key=f"_features:{key}",
            shows=choices.features(table),
            change=state.set_features,
            options=choices.candidates(table),
        )


def _choose_structure(key: str) -> None:
    names = [name for name in state.current_source().table.frame.columns if name != state.current_choices().target]
    with st.expander("Groups and time", icon=":material/group_work:"):
        _choose_role("Group", "group", key, names)
        aside("Rows of one patient, customer or site then never vouch for each other.")
        _choose_role("Time", "time", key, [ROW_ORDER, *names])
        aside("Only earlier rows then vouch for later ones.")


def _choose_role(label: str, role: str, key: str, names: list[str]) -> None:
    chosen = getattr(state.current_choices(), role)
    noticed = getattr(_selection(), role, None) if chosen is None else None
    automatic = f"{noticed} (noticed)" if noticed else _AUTOMATIC
    meant: dict[str, Any] = {automatic: None, NONE: False}
    controlled(
        st.selectbox,
        label,
        key=f"_{role}:{key}",
        shows=automatic if chosen is None else chosen or NONE,
        change=lambda name: state.set_role(role, meant.get(name, name)),
        options=[*meant, *names],
    )
