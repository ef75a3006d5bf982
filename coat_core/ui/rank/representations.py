"""Texts and vectors on the Rank page: the sentence model, and the ranking of uploaded embeddings."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.ranking.representations import RepresentationRanking, rank_given, table_representations
from coat_core.cases.cases import as_cases
from coat_core.errors import InputError
from coat_core.figures.ranking import ranking_figure
from coat_core.measures import sentences
from coat_core.measures.mixed import takes_sentences
from coat_core.parallel import Progress
from coat_core.ui import state
from coat_core.ui.attachments import Attachment
from coat_core.ui.cache import computed
from coat_core.ui.choices import ROW_ORDER, OutcomeRule
from coat_core.ui.interaction import take_files
from coat_core.ui.layout import chart, controls, download_csv, show_python
from coat_core.ui.rates import show_class_rates
from coat_core.ui.selection import Selection, Source, Upload, in_python
from coat_core.ui.text import alert, aside, finding, say, show_notes


@dataclass
class _Extras:
    """Why the visitor's last files were refused."""

    refusals: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Contest:
    """A table's texts, vectors and matrices of distances, and what they are ranked against."""

    source: Source
    matrices: list[Attachment]
    sentences: str | None
    target: str
    comparison: OutcomeRule
    group: str | None
    time: str | None

    @property
    def columns(self) -> dict[str, tuple[pd.Series, str]]:
        table, roles = self.source.table, (self.target, self.group, self.time)
        kinds = {name: kind for name, kind in table.kinds.items() if name not in roles}
        return table_representations(table.frame, kinds, self.sentences)

    @property
    def outcome(self) -> Any:
        return self.comparison.outcome(self.source.table.frame[self.target])

    def rank(self, progress: Progress) -> RepresentationRanking:
        frame = self.source.table.frame
        time = np.arange(len(frame)) if self.time == ROW_ORDER else frame.get(self.time)
        cases = as_cases(frame[[]], frame[self.target], self.outcome, groups=frame.get(self.group), time=time)
        matrices = {each.name: each.matrix for each in self.matrices}
        return rank_given(cases, {**self.columns, **matrices}, progress=progress)

    @property
    def code(self) -> str:
        entries = {name: f"(frame[{cells.name!r}], {way!r})" for name, (cells, way) in self.columns.items()}
        entries |= {each.name: each.code for each in self.matrices}
        arguments = ["given", f"frame[{self.target!r}]", f"outcome={in_python(self.outcome)}"]
        for role, name in (("groups", self.group), ("time", self.time)):
            if name is not None:
                arguments.append(f"{role}=range(len(frame))" if name == ROW_ORDER else f"{role}=frame[{name!r}]")
        lines = "".join(f"    {name!r}: {code},\n" for name, code in entries.items())
        return (
            "import coat_core as cc\n" + "import pandas as pd\n" * isinstance(self.outcome, pd.DataFrame) + "\n"
            f"frame = {self.source.code}.frame\ngiven = {{\n{lines}}}\n"
            f"ranking = cc.rank_representations({', '.join(arguments)})\n"
            "print(ranking.frame, ranking.gaps, ranking.confusions)"
        )


def offer_sentence_model(selection: Selection) -> None:
    """The one control that can start a download."""
    if not takes_sentences(selection.X):
        return
    with controls("sentences", horizontal=True, vertical_alignment="center"):
        if state.current_choices().advice.sentences:
            aside("A sentence model competes too. It runs on this machine.")
            st.button("Leave it out", on_click=state.set_advice, kwargs={"sentences": None})
            return
        if not sentences.is_installed():
            aside(f"Texts are compared by their spelling. {sentences.HOW_TO_INSTALL}")
            return
        with st.popover("Compare texts by meaning", icon=":material/translate:"):
            about = "A Hugging Face repository, or a folder on this machine, with tokenizer.json and an ONNX file."
            model = st.text_input("Sentence model", sentences.DEFAULT_MODEL, help=about).strip()
            ready = sentences.is_ready(model)
            aside("This model is on this machine already." if ready else sentences.download_notice(model))
            asked = st.button("Use the model" if ready else "Download and use the model", type="primary")
    if asked:
        try:
            with st.spinner("Fetching the model…", show_time=True):
                state.set_advice(sentences=sentences.fetch_sentence_model(model, say=lambda notice: None))
        except InputError as refusal:
            alert(str(refusal))
        else:
            st.rerun()


def compare_representations() -> None:
    """Rank the table's texts and vectors one by one. It needs no features, so a table of labels alone will do."""
    extras, workspace = _extras(), state.workspace()
    if labels_only := workspace.source.table.frame.shape[1] == 1 and not workspace.attachments:
        say("If this table holds only your labels, add the rows' embeddings here to see which fits the labels best.")
    begun = bool(labels_only or workspace.attachments or extras.refusals)
    with st.expander("Compare embeddings, texts and distance matrices", begun, icon=":material/compare_arrows:"):
        about = "Each needs a row for every row of the table, in its order. Vectors become a column, for all pages."
        label = "Add .npy or .npz files of vectors, or of distances between the rows"
        take_files(label, "vectors", _attach, type=["npy", "npz"], accept_multiple_files=True, help=about)
        for refusal in extras.refusals:
            alert(refusal)
        _list_attachments()
        choices = workspace.choices
        if choices.target is None:
            return
        matrices = [each for each in workspace.usable_attachments if each.holds_distances]
        try:
            selection = workspace.selection()
            group, time = selection.group, selection.time
        except InputError:  # There are no features to notice anything in.
            group, time = choices.group or None, choices.time or None
        roles = choices.target, choices.comparison, group, time
        contest = _Contest(workspace.source, matrices, choices.advice.sentences, *roles)
        if not (contest.columns or matrices):
            return
        if workspace.attachments or st.toggle("Rank each text and vector column by itself", key="_each_by_itself"):
            try:
                _show_ranking(contest)
            except InputError as refusal:
                alert(str(refusal))


def _extras() -> _Extras:
    return state.draft("representations", _Extras)


def _attach(*files: Upload) -> None:
    """A file that is refused does not hold up the others."""
    extras = _extras()
    extras.refusals = []
    for file in files:
        try:
            state.workspace().attach(file)
        except InputError as refusal:
            extras.refusals.append(str(refusal))


def _list_attachments() -> None:
    workspace = state.workspace()
    for each in workspace.attachments:
        rows, width = each.matrix.shape
        about = f"distances between {rows:,} rows" if each.holds_distances else f"{rows:,} vectors of {width:,} numbers"
        if each not in workspace.usable_attachments:
            about += ", set aside because they do not fit this reading of the table"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{each.name}: {about}")
            key = f"detach-{each.scope.key}"
            st.button("Remove", key, on_click=workspace.detach, args=(each,), icon=":material/close:", type="tertiary")


def _show_ranking(contest: _Contest) -> None:
    ranking = computed(_Contest.rank, contest, doing="Ranking them")
    finding(ranking.verdict.headline)
    chart(ranking_figure(ranking), "representations", ranking.frame)
    for name, reason in ranking.left_out.items():
        alert(f"{name!r} is left out. {reason}", "warning")
    aside("How far each is behind the best on the same rows, and the classes that it tells apart worst.")
    st.dataframe(ranking.breakdown(2).rename(columns=str.capitalize), hide_index=True)
    show_class_rates(ranking)
    if ranking.class_rates.shape[1]:
        download_csv("Download the confused pairs", ranking.confusions, "confusions")
    show_notes(ranking.notes)
    show_python(contest.code, key="representations-python")
