"""Save any measure, or load one from its file, and see how it does on the current table."""

from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from coat_core.errors import InputError, listed
from coat_core.measures.file.storage import load_measure
from coat_core.ui import state
from coat_core.ui.design.columns import show_how_columns_count
from coat_core.ui.design.judging import score_sentence, show_scores
from coat_core.ui.design.take_home import take_home
from coat_core.ui.layout import controls
from coat_core.ui.measures import ADVISED, current_model, keep_measure, measure_picker
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside, finding, show_notes

_UPLOAD, _REFUSAL = "measure-file", "_measure_refusal"


def files_view(data: Data) -> None:
    with controls("files"):
        choose, load = st.columns(2)
        load.file_uploader("Or load a measure file (.json)", key=_UPLOAD, on_change=_load)
        if refusal := st.session_state.pop(_REFUSAL, None):
            alert(refusal)
        with choose:
            chosen = measure_picker(data, "Measure to save")
    model = current_model(data)
    measure = model.estimator.measure_
    finding(score_sentence(data, model, chosen.words))
    show_scores(data, model, chosen.label)
    if chosen.is_learned:
        aside("It was learned from outcomes, so it is learned again without the rows that are tested.")
    elif measure.rules:
        aside("It was built by hand, and Build opens on its rules.")
    show_how_columns_count(data, chosen)
    show_notes([*data.notes, *data.for_a_page(model.estimator.notes_)])
    named = replace(measure, name=ADVISED) if chosen.name == ADVISED else measure
    take_home(data, named, f"{model.code}\nprint(model.promise_)\nmeasure = model.measure_", can_keep=False)


def _load() -> None:
    if (file := st.session_state[_UPLOAD]) is None:
        return
    try:
        keep_measure(PurePath(file.name).stem[:60], measure := load_measure(file))
    except InputError as refusal:
        st.session_state[_REFUSAL] = str(refusal)
        return
    choices, table = state.current_choices(), state.current_source().table
    lacking = [name for name in measure.sources if name not in choices.features(table)]
    if lacking and set(lacking) <= set(choices.candidates(table)):
        added = f"Added {listed(lacking, 4)} to the features, because this measure compares rows by that."
        state.choose(choices.with_features(add=lacking), [added])
