"""The sidebar that all pages share: the table, its outcome and its features."""

from typing import Any

import streamlit as st

from coat_core.cases.outcome import OutcomeChoice, describe_outcome, guess_outcome
from coat_core.cases.selection import default_features, guess_target, select_cases
from coat_core.errors import InputError, counted
from coat_core.tables.datasets import DATASETS
from coat_core.ui import startup, state
from coat_core.ui.cache import Scope, remember
from coat_core.ui.links import linked
from coat_core.ui.state import Data, Source, Upload
from coat_core.ui.text import aside

_KINDS = {"Classes": "class", "A number": "numeric", "Ordered classes": "ordered"}
_MOST_ORDERED_CLASSES = 100


def sidebar() -> list[str]:
    """Draw the sidebar and store the choice. Return what was refused, for the top of the page."""
    refusals = []
    with st.sidebar:
        source = st.session_state["_source"] = _choose_source()
        if refusal := state.upload_refusal():
            refusals.append(f"{refusal} The Data page has the reading options.")
        try:
            st.session_state["_data"] = _choose_cases(source)
        except InputError as refused:
            refusals.append(str(refused))
    if refusals and (kept := st.session_state.get("_data")):
        refusals[-1] += f" Still showing {kept.table.name}, with the outcome {kept.target!r}."
    return refusals


def _choose_source() -> Source:
    with st.container():
        state.read_new_upload()
    uploaded = state.uploaded_source()
    with st.container():
        if uploaded:
            rows, columns = uploaded.table.frame.shape
            st.text(uploaded.table.name)
            aside(f"Your table: {counted(rows, 'row')}, {counted(columns, 'column')}.")
            st.button("Back to built-in data", on_click=_close_upload, icon=":material/close:", type="tertiary")
        else:
            titles = {dataset.title: name for name, dataset in DATASETS.items()}
            name = titles[linked(st.selectbox, "Data set", key="data", options=titles, on_change=_close_upload)]
            aside(DATASETS[name].about)
            startup.wait_until_ready(home_page=name == startup.FIRST_DATASET)
    key = f"_file:{st.session_state.setdefault('_uploads_closed', 0)}"
    st.file_uploader(
        "Upload another table" if uploaded else "Or upload your own table",
        key=key,
        on_change=_take_file,
        args=(key,),
        help="CSV, TSV, text, Excel, ODS, ARFF, Parquet or JSON, also in zip or gzip. It is read by the computer that "
        "runs this dashboard, and sent nowhere else.",
    )
    with st.popover("Paste a table", icon=":material/content_paste:", type="tertiary"), st.form("paste", border=False):
        st.text_area("Cells from a spreadsheet, or CSV text", key="_pasted", height=200)
        st.form_submit_button("Use this table", on_click=_take_pasted)
    return uploaded or state.built_in_source(name)


def _take_file(key: str) -> None:
    if file := st.session_state[key]:
        state.set_upload(Upload(file.name, file.getvalue()))
    elif state.upload_refusal():
        st.session_state["_upload_refusal"] = None
    else:
        state.set_upload(None)


def _take_pasted() -> None:
    st.session_state["_uploads_closed"] += 1
    state.set_upload(Upload("pasted.txt", st.session_state["_pasted"].encode(errors="replace")))


def _close_upload() -> None:
    st.session_state["_uploads_closed"] += 1  # A new key is the only way to empty an uploader.
    state.set_upload(None)


def _choose_cases(source: Source) -> Data:
    table = source.table
    names = list(table.frame.columns)
    # An upload's choices are kept while it is read again with other options, as long as its columns stay.
    scope = Scope(state.digest(table.name, names), True) if source.scope.private else source.scope
    index = names.index(guess_target(table))
    about = "The column that similar rows should agree on."
    target = linked(st.selectbox, "Outcome", key="target", scope=scope, options=names, index=index, help=about)
    scope = Scope(state.digest(scope.key, target, table.kinds), scope.private)
    outcome = _choose_outcome(source, target, scope)
    usual = default_features(table, target)
    with st.expander("Features", icon=":material/view_column:"):
        features = linked(
            st.multiselect,
            "The columns that rows are compared by",
            key="features",
            scope=scope,
            options=[name for name in names if name != target],
            default=usual,
        )
    chosen = None if features == usual else features
    scope = Scope(state.digest(source.scope.key, target, chosen, outcome), scope.private)
    if (last := st.session_state.get("_data")) and last.scope == scope:
        data: Data = last
    else:
        cases = select_cases(table, target, features=chosen, outcome=outcome)
        arguments = f"{target!r}{'' if chosen is None else f', features={chosen!r}'}, outcome={outcome!r}"
        code = f"import coat_core as cc\n\ntable = {source.code}\ncases = cc.select_cases(table, {arguments})"
        data = Data(table, cases, target, scope, code)
    rows, columns = data.cases.X.shape
    aside(f"{counted(rows, 'row')}, {counted(columns, 'feature')}, {describe_outcome(data.cases.y, outcome)}.")
    return data


def _choose_outcome(source: Source, target: str, scope: Scope) -> OutcomeChoice:
    column = source.table.frame[target]
    guess = remember(source.scope, ("outcome", target), lambda _: guess_outcome(column), "Looking at the outcome")
    index = list(_KINDS.values()).index(guess if isinstance(guess, str) else "ordered")
    label = f"Treat it as (guessed: {list(_KINDS)[index].lower()})"
    kind = _KINDS[linked(st.selectbox, label, key="outcome", scope=scope, options=list(_KINDS), index=index)]
    if kind != "ordered":
        return kind
    classes: list[Any] = column.dropna().drop_duplicates().sort_values().tolist()
    if len(classes) > _MOST_ORDERED_CLASSES:
        raise InputError(f"{target!r} has {len(classes):,} values, too many to order by hand. Treat it as a number.")
    about = "Clear the list, then pick the classes in order."
    return list(
        linked(
            st.multiselect, "From low to high", key="order", scope=scope, options=classes, default=classes, help=about
        )
    )
