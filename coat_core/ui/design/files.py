"""Save any measure, or load one from its file, and see how it does on the current table."""

from pathlib import PurePath

import streamlit as st

from coat_core.errors import InputError, listed
from coat_core.figures.ranking import ranking_figure
from coat_core.measures import fit_measure
from coat_core.measures.file.storage import load_measure
from coat_core.ui import state
from coat_core.ui.cache import computed
from coat_core.ui.design.editor import start_from
from coat_core.ui.design.judging import full_contest, quick_contest
from coat_core.ui.design.take_home import explain_rate, take_home
from coat_core.ui.layout import chart, controls
from coat_core.ui.links import steer
from coat_core.ui.measures import Picked, keep_measure, measure_picker, warn_if_fitted
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, finding, show_notes

_UPLOAD, _REFUSAL = "measure-file", "_measure_refusal"


def files_view(data: Data) -> None:
    with controls("files"):
        choose, load = st.columns(2)
        load.file_uploader("Or load a measure file (.json)", key=_UPLOAD, on_change=_load)
        if refusal := st.session_state.pop(_REFUSAL, None):
            alert(refusal)
        with choose:
            chosen = measure_picker(data, "Measure to save")
    stock = isinstance(chosen.measure, str)
    measure = computed(lambda data, chosen: fit_measure(chosen.measure, data.cases), data, chosen, doing="Fitting")
    contest = quick_contest(data, chosen.name) if measure.rules else full_contest(data, chosen.name)
    comparison = contest.judged(chosen)
    ranking = comparison.ranking
    flattered = ranking.rows == len(data.X) and measure.is_learned
    if stock or flattered:
        finding(f"For {data.target!r}, {chosen.words} has an inversion rate of {comparison.own['rate']:.3f}.")
        warn_if_fitted(chosen)
    else:
        finding(comparison.sentence(f"On {ranking.rows:,} rows, for {data.target!r}, {chosen.words}"))
    chart(ranking_figure(ranking, chosen.name), "measure-ranking", ranking.frame)
    assumed = [] if stock or ranking.rows < len(data.X) else measure.notes
    for note in [] if flattered else dict.fromkeys([*ranking.row_notes, *assumed]):
        alert(note, "info")
    explain_rate(data)
    st.button("Edit it by hand", key="edit-measure", on_click=_edit, args=(data, chosen), icon=":material/edit:")
    show_notes([*data.notes, *ranking.notes])
    fit = f"cc.MeasureDistances({chosen.code}).fit(cases.X).measure_" if stock else chosen.code
    take_home(data, measure, f"measure = {fit}\n{contest.code}")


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


def _edit(data: Data, chosen: Picked) -> None:
    start_from(data, chosen)
    steer("way", "Build")
