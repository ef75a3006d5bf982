"""Save any measure, or load one from its file, and see how it does on the current table."""

from pathlib import PurePath

import streamlit as st

from coat_core.analysis.ranking.comparison import Comparison
from coat_core.analysis.ranking.ranking import rank_measures
from coat_core.errors import InputError
from coat_core.figures.design import rivalry_figure
from coat_core.measures import ALL_MEASURES, DEFAULT_MEASURES, fit_measure
from coat_core.measures.file.storage import load_measure
from coat_core.measures.kinds.hand_built import BuiltMeasure
from coat_core.ui.cache import remember
from coat_core.ui.design.editor import start_from
from coat_core.ui.design.take_home import explain_rate, take_home
from coat_core.ui.layout import chart, controls
from coat_core.ui.measures import Picked, keep_measure, measure_picker, own_measures
from coat_core.ui.rank.ranking import default_ranking
from coat_core.ui.state import Data
from coat_core.ui.text import alert, finding, show_notes

_UPLOAD, _PICKER, _REFUSAL = "measure-file", "measure", "_measure_refusal"


def files_view(data: Data) -> None:
    with controls("files"):
        choose, load = st.columns(2)
        load.file_uploader("Or load a measure file (.json)", key=_UPLOAD, on_change=_load)
        if refusal := st.session_state.pop(_REFUSAL, None):
            alert(refusal)
        with choose:
            best = default_ranking(data).best
            chosen = measure_picker("Measure to save", _PICKER, best if best in ALL_MEASURES else "gower")
    X, y, outcome = data.cases.X, data.cases.y, data.cases.outcome
    rivals = [name for name in DEFAULT_MEASURES if name != chosen.name]
    measures = {chosen.name: chosen.measure} | {name: name for name in rivals}
    measure = remember(data.scope, ("fitted", chosen.key), lambda _: fit_measure(chosen.measure, data.cases), "Fitting")
    ranking = remember(
        data.scope,
        ("rivalry", chosen.key),
        lambda progress: rank_measures(X, y, measures, outcome, progress=progress),
        "Ranking the measure",
    )
    rivalry, stock = Comparison(ranking, chosen.name), isinstance(chosen.measure, str)
    if stock:
        finding(f"{chosen.name} has an inversion rate of {rivalry.own['rate']:.3f} on this table.")
    else:
        finding(rivalry.sentence(f"On {ranking.rows:,} rows of this table, {chosen.name!r}"))
    for note in dict.fromkeys([*ranking.row_notes, *([] if stock or ranking.rows < len(y) else measure.notes)]):
        alert(note, "info")
    explain_rate(data)
    chart(rivalry_figure(ranking, chosen.name), "measure-ranking", ranking.frame)
    if isinstance(measure, BuiltMeasure):
        st.button("Edit it by hand", key="edit-measure", on_click=_edit, args=(data, measure), icon=":material/edit:")
    show_notes([*data.notes, *ranking.notes])
    take_home(data, measure, _code(chosen, rivals))


def _load() -> None:
    if (file := st.session_state[_UPLOAD]) is None:
        return
    try:
        keep_measure(PurePath(file.name).stem[:60], load_measure(file))
    except InputError as refusal:
        st.session_state[_REFUSAL] = str(refusal)
    else:
        st.session_state[_PICKER] = list(own_measures())[-1]


def _edit(data: Data, measure: BuiltMeasure) -> None:
    start_from(data, measure.rules)
    st.session_state["way"] = "Build"


def _code(chosen: Picked, rivals: list[str]) -> str:
    stock = isinstance(chosen.measure, str)
    fit = f"cc.MeasureDistances({chosen.code}).fit(cases.X).measure_" if stock else chosen.code
    return (
        f"measure = {fit}\nrivals = {rivals!r}\n"
        f"measures = {{{chosen.name!r}: measure, **{{name: name for name in rivals}}}}\n"
        "ranking = cc.rank_measures(cases.X, cases.y, measures, cases.outcome)\nprint(ranking.frame)"
    )
