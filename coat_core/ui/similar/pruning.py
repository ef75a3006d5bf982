"""The Diagnose page's view of pruning: how few cases are enough, which ones, and each one's influence."""

import pandas as pd
import streamlit as st

from coat_core.analysis.similar.competence import MOST_CASES
from coat_core.analysis.similar.pruning import MOST_ROWS, Pruning, prune_cases
from coat_core.errors import InputError
from coat_core.model.file import SUFFIX, model_bytes
from coat_core.parallel import Progress
from coat_core.ui import state
from coat_core.ui.cache import computed, scope_of
from coat_core.ui.calls import analyse
from coat_core.ui.edits import corrected, current_corrections
from coat_core.ui.layout import chart, controls, download, download_csv, next_step
from coat_core.ui.links import linked
from coat_core.ui.measures import Model, Picked
from coat_core.ui.selection import Data
from coat_core.ui.similar.duplicates import show_beside_cells
from coat_core.ui.text import alert, aside, finding, say, show_notes
from coat_core.ui.workspace import KeptRows

_SAMPLED, _MOST_LISTED = 5_000, 200
_AUTOMATIC = "chosen for you"
_ORDERS = ("Most useful first", "Most harmful first")


def show_pruning(unedited: Data, measure: Picked) -> str:
    """Draw the view, and return the Python that reproduces it."""
    corrections = current_corrections()
    try:
        data = corrected(unedited, corrections)
        pruning, code = _pruned(data, measure)
    except InputError as refusal:
        alert(str(refusal), "info")
        return ""
    top, bar = st.container(), controls("pruning", horizontal=True, vertical_alignment="bottom")
    with bar:
        sizes = {f"{size:,}": share for share, size in zip(pruning.curve["share"], pruning.curve["cases"], strict=True)}
        scope = data.scope.narrowed(measure.key)
        size = linked(st.selectbox, "Cases to keep", key="keep", scope=scope, options=[_AUTOMATIC, *sizes], width=170)
        pruning = pruning if size == _AUTOMATIC else pruning.keeping(sizes[size])
        keeping = "" if size == _AUTOMATIC else f".keeping({sizes[size]:.4g})"
        _take_home(unedited, measure, pruning, code + keeping)
    with top:
        finding(pruning.headline)
        if corrections.steps:
            alert(f"This follows your edits, with {corrections}. That makes its scores optimistic.", "info")
        if pruning.warning:
            alert(pruning.warning, "warning")
        aside(
            f"The kept cases vote, by {measure.words}. The cases that help least are removed first, and every "
            "class keeps one. This method and its test on held-out rows are ours."
        )
        if note := data.sample_note(_SAMPLED):
            aside(f"{note} The command coat prune takes up to {MOST_ROWS:,}.")
        chart(pruning.plot(), "pruning", pruning.curve)
    if st.session_state.pop("_kept_just_now", False):
        alert(
            f"Predict and Similar cases now use these {len(pruning.kept):,} rows. A switch there brings all back.",
            "info",
        )
        next_step("similar", "predict")
    _show_influence(data, measure, pruning)
    show_notes(pruning.notes, "on pruning")
    lines = [
        data.code.removeprefix(unedited.code),
        code + keeping,
        "kept = table.frame.loc[cases.X.index[pruning.kept]]",
    ]
    return "\n".join(lines).strip()


def _pruned(data: Data, measure: Picked) -> tuple[Pruning, str]:
    return analyse(data, "pruning", prune_cases, "Pruning", most=_SAMPLED, measure=measure)


def _meatcube_influence(data: Data, measure: Picked, progress: Progress) -> pd.Series:
    return _pruned(data, measure)[0].meatcube_influence(progress=progress)


def _take_home(data: Data, measure: Picked, pruning: Pruning, code: str) -> None:
    kept, corrections = pruning.frame.index[pruning.frame["kept"]], current_corrections()

    def kept_csv() -> str:
        return corrections.exclude(data.table.frame.index.difference(kept)).to_csv(data.table, data.target)

    def use() -> None:
        made_from = scope_of([data, measure])
        scope = scope_of([made_from, corrections, code]).narrowed(private=True)
        model = Model(pruning.model, measure, f"{code}\nmodel = pruning.model", scope)
        workspace = state.workspace()
        workspace.kept[workspace.rows_and_outcome] = KeptRows(model, made_from, corrections)
        st.session_state["_kept_just_now"] = True

    download("Download the kept rows", data.file_name("kept.csv"), kept_csv)
    about = "The file holds the kept rows, since they are the model's cases."
    download("Download their model", data.file_name(f"kept{SUFFIX}"), lambda: model_bytes(pruning.model), help=about)
    st.button("Use them on Predict and Similar cases", on_click=use, icon=":material/check:")


def _show_influence(data: Data, measure: Picked, pruning: Pruning) -> None:
    frame = pruning.frame
    figures = pd.DataFrame({"Row": frame.index + 1, "Kept": frame["kept"], "Influence": frame["influence"]})
    say(
        "A case's influence is how much the neighbours' error rises when it alone is removed. Below 0, it does harm. "
        "A case with little influence may still be kept, once those like it are gone."
    )
    with controls("influence", horizontal=True, vertical_alignment="center"):
        order = st.segmented_control(
            "Order", _ORDERS, default=_ORDERS[0], required=True, key="_influence_order", label_visibility="collapsed"
        )
        about = "The CoAT authors' own influence: the margin that CoAT loses on held-out rows without the case."
        wanted = data.classes and len(frame) <= MOST_CASES and st.toggle("Add MeATCube's influence", help=about)
    if wanted:
        figures["MeATCube"] = computed(_meatcube_influence, data, measure, doing="Counting")
    figures = figures.sort_values("Influence", ascending=order == _ORDERS[1], kind="stable")
    show_beside_cells(data, figures.index[:_MOST_LISTED].to_numpy(), figures[:_MOST_LISTED])
    download_csv("Download every case's influence", lambda: data.identified(figures), "influence", type="tertiary")
