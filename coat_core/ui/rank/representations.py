"""Texts and vectors on the Rank page: the sentence model, and the ranking of uploaded embeddings."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.ranking.representations import is_pairwise, rank_given, table_representations
from coat_core.cases.cases import as_cases
from coat_core.cases.selection import guess_target
from coat_core.cases.vectors import check_rows, with_vectors
from coat_core.errors import InputError
from coat_core.figures.ranking import ranking_figure
from coat_core.measures import sentences
from coat_core.measures.columns.text import embed_ahead
from coat_core.measures.mixed import takes_sentences
from coat_core.tables import read_vectors
from coat_core.ui import state
from coat_core.ui.cache import remember
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.interaction import take_files
from coat_core.ui.layout import chart, controls, download_csv, show_python
from coat_core.ui.rates import show_class_rates
from coat_core.ui.selection import Selection, Upload, in_python
from coat_core.ui.text import alert, aside, finding, say, show_notes


@dataclass
class _Extras:
    """What the visitor added to this table. Each of the `matrices` of distances comes with its digest and its code."""

    sentences: str | None = None
    matrices: dict[str, tuple[np.ndarray, str, str]] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    has_uploads: bool = False


def chosen_sentences(selection: Selection) -> str | None:
    """The sentence measure that the visitor switched on, if a feature holds texts. Its model has then read them."""
    if (name := _extras().sentences) is None or not takes_sentences(selection.X):
        return None
    remember(selection.scope, ("embedded", name), lambda p: embed_ahead(selection.X, name, p), "Reading the texts")
    return name


def offer_sentence_model(selection: Selection) -> None:
    """The one control that can start a download."""
    if not takes_sentences(selection.X):
        return
    extras = _extras()
    with controls("sentences", horizontal=True, vertical_alignment="center"):
        if extras.sentences:
            aside("A sentence model competes too. It runs on this machine.")
            st.button("Leave it out", on_click=setattr, args=(extras, "sentences", None))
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
                extras.sentences = sentences.fetch_sentence_model(model, say=lambda notice: None)
        except InputError as refusal:
            alert(str(refusal))
        else:
            st.rerun()


def compare_representations() -> None:
    """Rank the table's texts and vectors one by one. It needs no features, so a table of labels alone will do."""
    extras, source = _extras(), state.current_source()
    choices = state.current_choices()
    roles = (choices.target, choices.group, choices.time)
    kinds = {name: kind for name, kind in source.table.kinds.items() if name not in roles}
    if labels_only := source.table.frame.shape[1] == 1 and not extras.matrices:
        say("If this table holds only your labels, add the rows' embeddings here to see which fits the labels best.")
    begun = labels_only or extras.has_uploads
    with st.expander("Compare embeddings, texts and distance matrices", begun, icon=":material/compare_arrows:"):
        about = "Each needs a row for every row of the table, in its order. Vectors become a column, for all pages."
        label = "Add .npy or .npz files of vectors, or of distances between the rows"
        take_files(label, "vectors", _take_uploads, type=["npy", "npz"], accept_multiple_files=True, help=about)
        for refusal in extras.refusals:
            alert(refusal)
        given = table_representations(source.table.frame, kinds, extras.sentences)
        if choices.target is not None and (given or extras.matrices):
            try:
                _show_ranking(given, extras)
            except InputError as refusal:
                alert(str(refusal))


def _extras() -> _Extras:
    return state.draft("representations", _Extras)


def _take_uploads(*files: Upload) -> None:
    """Vectors join the table, and distances wait to be ranked."""
    extras, workspace = _extras(), state.workspace()
    extras.refusals, extras.has_uploads = [], True
    for file in files:
        try:
            for name, matrix in read_vectors(file.content, file.name).items():
                source, code = workspace.source, f"cc.read_vectors({file.name!r})[{name!r}]"
                check_rows(name, matrix, len(source.table.frame))
                if is_pairwise(matrix):
                    extras.matrices[name] = matrix, file.fingerprint, code
                    continue
                workspace.source = replace(
                    source,
                    table=with_vectors(source.table, {name: matrix}),
                    scope=source.scope.narrowed(name, file.fingerprint, private=True),
                    code=f"cc.with_vectors({source.code}, {{{name!r}: {code}}})",
                )
        except InputError as refusal:
            extras.refusals.append(str(refusal))
    if workspace.choices.target is None and workspace.choices.guessed:
        state.choose(replace(workspace.choices, target=guess_target(workspace.source.table)))


def _show_ranking(given: dict[str, Any], extras: _Extras) -> None:
    source, choices = state.current_source(), state.current_choices()
    frame = source.table.frame
    if not extras.has_uploads and not st.toggle("Rank each text and vector column by itself", key="_each_by_itself"):
        return
    y, groups = frame[choices.target], frame.get(choices.group)
    time = np.arange(len(frame)) if choices.time == ROW_ORDER else frame.get(choices.time)
    cases = as_cases(frame[[]], y, choices.comparison.outcome(y), groups=groups, time=time)
    digests = {name: content for name, (_, content, _) in extras.matrices.items()}
    roles = choices.target, cases.outcome, choices.group, choices.time
    scope = source.scope.narrowed(list(given), digests, roles, private=bool(digests))
    everything = given | {name: matrix for name, (matrix, _, _) in extras.matrices.items()}
    ranking = remember(scope, "representations", lambda p: rank_given(cases, everything, progress=p), "Ranking them")
    finding(ranking.verdict.headline)
    chart(ranking_figure(ranking), "representations", ranking.frame)
    aside("How far each is behind the best on the same rows, and the classes that it tells apart worst.")
    st.dataframe(ranking.breakdown(2).rename(columns=str.capitalize), hide_index=True)
    show_class_rates(ranking)
    if ranking.class_rates.shape[1]:
        download_csv("Download the confused pairs", ranking.confusions, "confusions")
    show_notes(ranking.notes)
    show_python(_code(given, extras, cases.outcome), key="representations-python")


def _code(given: dict[str, Any], extras: _Extras, outcome: Any) -> str:
    choices = state.current_choices()
    entries = {name: f"(frame[{cells.name!r}], {comparison!r})" for name, (cells, comparison) in given.items()}
    entries |= {name: code for name, (_, _, code) in extras.matrices.items()}
    arguments = ["given", f"frame[{choices.target!r}]", f"outcome={in_python(outcome)}"]
    for role, name in (("groups", choices.group), ("time", choices.time)):
        if name is not None:
            arguments.append(f"{role}=range(len(frame))" if name == ROW_ORDER else f"{role}=frame[{name!r}]")
    lines = "".join(f"    {name!r}: {code},\n" for name, code in entries.items())
    return (
        "import coat_core as cc\n" + "import pandas as pd\n" * isinstance(outcome, pd.DataFrame) + "\n"
        f"frame = {state.current_source().code}.frame\ngiven = {{\n{lines}}}\n"
        f"ranking = cc.rank_representations({', '.join(arguments)})\n"
        "print(ranking.frame, ranking.gaps, ranking.confusions)"
    )
