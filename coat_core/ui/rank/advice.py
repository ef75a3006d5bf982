"""The advice on the Rank page, with what to fix before trusting it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from coat_core.analysis.advice.advice import advise_cases
from coat_core.analysis.advice.result import Advice
from coat_core.analysis.ranking.ranking import Ranking
from coat_core.cases.structure import Hint
from coat_core.measures.file.storage import measure_json
from coat_core.measures.sentences import model_named_in
from coat_core.parallel import Progress
from coat_core.ui import state
from coat_core.ui.cache import computed, digest
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.data.reading_report import doubt, show_sentinels, show_warning, warnings_of
from coat_core.ui.layout import controls, download
from coat_core.ui.links import linked
from coat_core.ui.measures import ADVISED, Picked
from coat_core.ui.rank.representations import chosen_sentences
from coat_core.ui.selection import Data
from coat_core.ui.text import aside
from coat_core.voting.scoring import SCORE_WORDS, scores_for

_USUAL_K, _MOST_K = 5, 50
_FIXES: dict[str, tuple[str, Callable[..., None]]] = {
    "groups": ("Make it the group", partial(state.set_role, "group")),
    "time": ("Make it the time", partial(state.set_role, "time")),
    "text": ("Compare this text", state.add_features),
}


@dataclass(frozen=True)
class AdviceChoice:
    k: int = _USUAL_K
    score: str = "auto"

    def advice(self, data: Data, meanwhile: Callable[[], object] = lambda: None) -> Advice:
        """Advise, or recall the advice. `meanwhile` draws something to look at, if there is work to wait for."""
        options = {"k": self.k, "score": self._score(data), "sentences": chosen_sentences(data)}
        doing = "Learning measures, and testing them on held-out rows"
        return computed(_advise, data, options, doing=doing, meanwhile=meanwhile)

    def picked(self, data: Data) -> Picked:
        call = self.call(data)
        return Picked(ADVISED, self.advice(data).measure, digest(data.scope.key, call), f"{call}.measure")

    def call(self, data: Data) -> str:
        """Python that gives the same advice."""
        options = f", k={self.k}" * (self.k != _USUAL_K) + f", score={self.score!r}" * (self._score(data) != "auto")
        if sentences := chosen_sentences(data):
            options += f", sentences=cc.fetch_sentence_model({model_named_in(sentences)!r})"
        return f"cc.advise(cases.X, cases.y, outcome=cases.outcome{data.structure_code()}{options})"

    def _score(self, data: Data) -> str:
        """The outcome may have changed on another page, to one that the chosen score does not suit."""
        return self.score if self.score in scores_for(data.cases.outcomes)[1:] else "auto"


def _advise(data: Data, options: dict[str, Any], meanwhile: Callable[[], object], progress: Progress) -> Advice:
    meanwhile()
    return advise_cases(data.cases, data.table.reading, progress=progress, **options)


def choose_judging(data: Data) -> AdviceChoice:
    scores = scores_for(data.cases.outcomes)
    with st.container(horizontal=True):
        k = linked(
            st.number_input, "Neighbours that vote", key="k", min_value=1, max_value=_MOST_K, value=_USUAL_K, width=200
        )
        if len(scores) == 1:
            return AdviceChoice(k)
        score = linked(
            st.selectbox,
            "Score",
            key="score",
            options=["auto", *sorted(scores)],
            format_func=lambda name: SCORE_WORDS.get(name, "automatic").capitalize(),
            help="Balanced accuracy counts each class equally. It is the automatic choice when a class is rare.",
            width=220,
        )
    return AdviceChoice(k, score)


def show_doubts(data: Data, hints: list[Hint]) -> None:
    """Each thing that may make the score wrong, beside the button that fixes it."""
    groups = {hint.column for hint in hints if hint.kind == "groups"}  # Their own hint has the better fix.
    for warning in warnings_of(data):
        if warning.kind == "giveaway" and not groups.issuperset(warning.columns):
            show_warning(warning)
    show_sentinels(data.source, [name for name in data.table.sentinels if name in data.X or name == data.target])
    for number, hint in enumerate(hint for hint in hints if hint.kind in _FIXES and not hint.applied):
        label, fix = _FIXES[hint.kind]
        with doubt(hint.message, f"hint-{number}", "info" if hint.kind == "text" else "warning"):
            column = ROW_ORDER if hint.column is None else hint.column
            st.button(label, key=f"fix-{number}", on_click=fix, args=(column,), type="primary")


def show_scores(advice: Advice) -> None:
    measures, classes = advice.readable()
    if len(classes):
        with st.expander(
            "How well each class is predicted", advice.score_name != "accuracy", icon=":material/category:"
        ):
            aside("These held-out rows also chose the measure. Only the overall score is corrected for that.")
            st.dataframe(classes, hide_index=True)
    with st.expander("Every measure's score on new rows", icon=":material/checklist:"):
        aside("Each measure was fitted on some rows and tested on the others. The rate is that among the tested rows.")
        st.dataframe(measures, hide_index=True)


def download_buttons(data: Data, ranking: Ranking, advice: Advice | None) -> None:
    def report() -> bytes:
        from coat_core.figures.report import report_html  # It needs scikit-learn, which the first verdict does not.

        return report_html(data.table, data.cases, ranking, advice).encode(errors="replace")

    with controls("downloads", horizontal=True):
        if advice:
            about = "A small file for `coat predict --measure`, `coat similar --measure` and `load_measure`."
            download("Download the measure", "advised.json", partial(measure_json, advice.measure), help=about)
        about = (
            "One HTML file that opens offline: the advice, the ranking, the columns' effects and the suspect rows. "
            "It takes a few seconds to write."
        )
        download("Download a report", data.file_name("report.html"), report, help=about)
