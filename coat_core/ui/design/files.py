"""Save any measure, or load one from its file, and see how it does on the current table."""

from pathlib import PurePath

import streamlit as st

from coat_core.analysis.ranking.comparison import Comparison
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.errors import InputError
from coat_core.figures.design import rivalry_figure
from coat_core.measures import fit_measure
from coat_core.measures.file.storage import load_measure
from coat_core.measures.mixed import default_measures
from coat_core.parallel import Progress
from coat_core.ui.cache import remember
from coat_core.ui.design.editor import start_from
from coat_core.ui.design.judging import best_stock, judge, judge_code
from coat_core.ui.design.take_home import explain_rate, take_home
from coat_core.ui.layout import chart, controls
from coat_core.ui.measures import Picked, keep_measure, measure_picker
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
            chosen = measure_picker(data, "Measure to save", best_stock(data))
    measure = remember(data.scope, ("fitted", chosen.key), lambda _: fit_measure(chosen.measure, data.cases), "Fitting")
    by_hand, stock = bool(measure.rules), isinstance(chosen.measure, str)
    rivalry = remember(
        data.scope,
        ("rivalry", chosen.key),
        lambda progress: judge(data, measure, chosen.name) if by_hand else _among_all(data, chosen, progress),
        "Ranking the measure",
    )
    ranking = rivalry.ranking
    if stock:
        finding(f"For {data.target!r}, {chosen.words} has an inversion rate of {rivalry.own['rate']:.3f}.")
    else:
        finding(rivalry.sentence(f"On {ranking.rows:,} rows, for {data.target!r}, {chosen.words}"))
    chart(rivalry_figure(ranking, chosen.name), "measure-ranking", ranking.frame)
    for note in dict.fromkeys([*ranking.row_notes, *([] if stock or ranking.rows < len(data.X) else measure.notes)]):
        alert(note, "info")
    explain_rate(data)
    st.button("Edit it by hand", key="edit-measure", on_click=_edit, args=(data, chosen), icon=":material/edit:")
    show_notes([*data.notes, *ranking.notes])
    fit = f"cc.MeasureDistances({chosen.code}).fit(cases.X).measure_" if stock else chosen.code
    take_home(data, measure, f"measure = {fit}\n{judge_code(data, chosen.name) if by_hand else _code(data, chosen)}")


def _rivals(data: Data, chosen: Picked) -> list[str]:
    return [name for name in default_measures(data.X) if name != chosen.name]


def _among_all(data: Data, chosen: Picked, progress: Progress) -> Comparison:
    measures, cases = {chosen.name: chosen.measure} | {name: name for name in _rivals(data, chosen)}, data.cases
    return Comparison(rank_cases(cases, measures, progress=progress), chosen.name)


def _load() -> None:
    if (file := st.session_state[_UPLOAD]) is None:
        return
    try:
        keep_measure(PurePath(file.name).stem[:60], load_measure(file))
    except InputError as refusal:
        st.session_state[_REFUSAL] = str(refusal)


def _edit(data: Data, chosen: Picked) -> None:
    start_from(data, chosen)
    st.session_state["way"] = "Build"


def _code(data: Data, chosen: Picked) -> str:
    return (
        f"rivals = {_rivals(data, chosen)!r}\n"
        f"measures = {{{chosen.name!r}: measure, **{{name: name for name in rivals}}}}\n"
        f"ranking = cc.rank_measures(cases.X, cases.y, measures, cases.outcome{data.structure_code()})\n"
        "print(ranking.frame)"
    )
