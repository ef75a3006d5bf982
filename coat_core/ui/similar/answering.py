"""What answers on Similar cases and Predict: the current model, that of the kept rows, or a saved one."""

import io
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from coat_core.analysis.similar.listing import table_of_cases
from coat_core.cases.cases import has_names
from coat_core.cases.selection import select_cases
from coat_core.errors import InputError
from coat_core.model.file import SUFFIX, load_model
from coat_core.tables.reading import Reading
from coat_core.ui import state
from coat_core.ui.cache import Scope, computed, scope_of
from coat_core.ui.edits import corrected, current_corrections
from coat_core.ui.interaction import controlled, take_files
from coat_core.ui.measures import Model, Picked, current_model
from coat_core.ui.selection import Data, Selection, Source, Upload
from coat_core.ui.text import aside


@dataclass(frozen=True, eq=False)
class Answering:
    """The `model` is None if the table has no outcome. `selection` holds its cases' cells, and their Python."""

    selection: Selection
    measure: Picked
    model: Model | None
    is_kept: bool = False
    is_saved: bool = False

    @property
    def scope(self) -> Scope:
        return scope_of([self.selection, self.measure, self.model])

    @property
    def code(self) -> str:
        """Python that defines `table`, `frame` and any `model`."""
        lines = [
            self.selection.code,
            self.model.code if self.model else "",
            "" if self.is_saved else "frame = table.frame",
        ]
        return "\n".join(filter(None, lines))

    @property
    def saved_reading(self) -> Reading | None:
        return self.model.estimator.reading_ if self.model and self.is_saved else None


@dataclass
class _SavedModel:
    file: Upload | None = None


def answering_under(selection: Selection, measure: Picked) -> Answering:
    return Answering(selection, measure, current_model(selection, measure) if isinstance(selection, Data) else None)


def current_answering(selection: Selection, measure: Picked) -> Answering:
    """If pruning kept some rows, draw their switch. While it is on, their model answers."""
    workspace = state.workspace()
    made_for = workspace.rows_and_outcome
    kept = workspace.kept.get(made_for)
    if kept is None or kept.chosen_under != scope_of([selection, measure]) or not isinstance(selection, Data):
        if workspace.kept:
            aside("All rows are used, because the kept rows were chosen for another measure, outcome or columns.")
        return answering_under(selection, measure)

    def switch(in_use: bool) -> None:
        workspace.kept[made_for] = replace(kept, in_use=in_use)

    label = f"Use only the {len(kept.model.estimator.predictor_.cases):,} kept rows"
    controlled(st.toggle, label, key="_kept_only", shows=kept.in_use, change=switch)
    if not kept.in_use:
        return answering_under(selection, measure)
    if kept.corrections != current_corrections():
        aside("The kept rows were chosen before your latest edits, and ignore them. Choose them again on Diagnose.")
    return Answering(corrected(selection, kept.corrections), measure, kept.model, is_kept=True)


def offer_saved_model() -> None:
    with st.popover("Load a model", icon=":material/upload:"):
        aside("A saved model answers new rows by itself, without the table that it was trained on.")
        take_files(f"A model file ({SUFFIX})", "saved model", partial(setattr, _saved(), "file"))


def saved_answering() -> Answering | None:
    """If the visitor loaded a model, say so with a way back, and let it answer. A bad file raises an InputError."""
    saved = _saved()
    if (file := saved.file) is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center", key="saved-model"):
        aside(f"The saved model {file.name} is in use, and the table in the sidebar is not.")
        st.button("Go back to the table", on_click=setattr, args=(saved, "file", None), icon=":material/close:")
    return computed(_load, file, doing="Loading the model")


def _saved() -> _SavedModel:
    return state.draft("saved model", _SavedModel)


def _load(file: Upload) -> Answering:
    content = io.BytesIO(file.content)
    content.name = file.name  # For the messages.
    estimator = load_model(content)
    cases = estimator.predictor_.cases
    if estimator.rule == "paper":
        raise InputError(f"{file.name} follows the paper's rule, which has no voters. Use it with coat predict.")
    if not has_names(cases.X):
        raise InputError(f"{file.name} was trained on columns without names, so use it in Python.")
    table = replace(table_of_cases(cases), name=file.name)
    source = Source(table, file.scope, "", file.fingerprint)
    features = select_cases(table, None, features=list(cases.X), meanings=cases.meanings)
    selection = Selection(source, features, None, None, False, file.scope, "import coat_core as cc\n")
    measure = Picked(file.name, estimator.measure_, file.fingerprint, "model.measure_")
    model = Model(estimator, measure, f"model = cc.load_model({file.name!r})", file.scope)
    return Answering(selection, measure, model, is_saved=True)
