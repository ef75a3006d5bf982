"""What the Similar cases page shows about one row: its answer, how sure that is, and its cases."""

from functools import partial
from typing import Any

import streamlit as st

from coat_core.analysis.advice.wording import capitalised
from coat_core.analysis.similar.listing import listing
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.figures.answer_sheet import answer_sheet
from coat_core.figures.answers import answer_figure
from coat_core.figures.similar_table import MOST_COLUMNS, similar_table
from coat_core.figures.style import class_colours
from coat_core.model.file import SUFFIX, holds_rows, model_bytes
from coat_core.ui.layout import beside, chart, controls, download, download_csv
from coat_core.ui.new_rows import NewRow
from coat_core.ui.selection import Data
from coat_core.ui.similar.answering import Answering
from coat_core.ui.similar.search import Search
from coat_core.ui.text import alert, aside, finding, say


def show_finding(search: Search, query: NewRow, found: Retrieval) -> None:
    """The answer, and every doubt that bears on it."""
    finding(found.headline_for(query.name))
    show_doubts(search.answering, query, found)
    if search.filters.values:
        alert(" ".join([search.filters.words, *found.notes[: bool(search.answering.model)]]), "info")


def show_doubts(answering: Answering, query: NewRow, found: Retrieval) -> None:
    if warning := found.warning or found.answers["warning"].iloc[0]:
        alert(warning, "warning")
    if answering.is_kept and query.label is not None:
        alert("The table's rows helped to choose the kept ones, so they are answered better than new rows.", "info")
    predictor = found.predictor
    if predictor and predictor.promise and predictor.promise.score <= predictor.promise.baseline:
        alert("On held-out rows this model does no better than always giving the same answer.", "warning")


def show_charts(answering: Answering, found: Retrieval) -> None:
    """Two of these, as far as there are any: how sure the answer is, where the cases lie, and how far they are."""
    if not len(found.frame):
        return
    panels: list[tuple[str, Any, str]] = []
    if found.answer and not found.other_outcome:
        panels.append((found.confidence_words, answer_figure(found, _classes(answering)), "answer"))
    if around := found.surroundings(answering.selection.table.frame):
        panels.append((around.headline, around.plot(), "surroundings"))
    if len(panels) < 2:
        panels.append(
            ("Each bar is a case's distance. Its parts are the columns that differ.", found.plot(), "similar")
        )
    for panel, (words, figure, key) in zip(beside("answer", *[360] * len(panels)), panels, strict=True):
        with panel:
            say(words)
            chart(figure, key)


def show_cases(search: Search, query: NewRow, found: Retrieval, rival: Search | None) -> None:
    if not len(found.frame):
        return
    answering = search.answering
    other = rival.run(query) if rival else None
    if found.vote_words:
        say(found.vote_words)
    _show_table(answering, query, found, other)
    if rival and other is not None and len(other.frame):
        say(f"{_agreement(found, other)} These are the cases by {rival.answering.measure.words}.")
        _show_table(answering, query, other, found)
    aside(_legend(answering, found))


def offer_downloads(answering: Answering, found: Retrieval) -> None:
    selection = answering.selection
    with controls("take-home", horizontal=True, vertical_alignment="center"):
        if len(found.frame):
            about = "One page to print: the row, its answer and these cases, with their identifiers and cells."
            download("Answer sheet", selection.file_name("answer.html"), partial(answer_sheet, found), help=about)
            lines = partial(listing, found, selection.table, None, why=True)
            download_csv("Download these cases", lambda: lines().loc[:, "rank":], "similar")
        if answering.model and not answering.is_saved:
            model = answering.model.estimator
            download("Download the model", selection.file_name(f"model{SUFFIX}"), partial(model_bytes, model))
            aside(f"The model's file {holds_rows(model)}")


def _classes(answering: Answering) -> list[Any]:
    if isinstance(answering.selection, Data):
        return answering.selection.classes
    outcome = answering.model.estimator.predictor_.cases.outcomes if answering.model else None
    return outcome.levels.tolist() if outcome and outcome.has_classes else []


def _show_table(answering: Answering, query: NewRow, found: Retrieval, other: Retrieval | None) -> None:
    colours = class_colours(_classes(answering))
    name = capitalised(query.name)
    st.html(similar_table(found, answering.selection.table, query.cells, name, found.target, colours, other))


def _agreement(found: Retrieval, other: Retrieval) -> str:
    count, common = len(found.frame), len(found.beside(other).dropna())
    if common == count:
        stay = "finds the same " + ("cases" if count > 1 else "case")
    else:
        stay = f"finds {common or 'none'} of these {count}" if count > 1 else "finds another case"
    return f"The other measure {stay}" + (f", and suggests {other.answer_words}." if other.answer else ".")


def _legend(answering: Answering, found: Retrieval) -> str:
    shares = found.shares
    parts = []
    if found.are_cases and found.predictor:
        parts.append("This row is answered as a new one would be, so it has no vote.")
        structure = found.predictor.cases.structure
        barred = {"its group": structure.groups, "its copies": structure.copies, "later rows": structure.time}
        if names := [name for name, codes in barred.items() if codes is not None]:
            parts.append(f"Also left out: {' and '.join(names)}.")
    if len(shares.columns) > 1:
        parts += ["Orange shows each column's share of the distance.", found.measure.share_rule]
    if (shares.to_numpy() <= -0.005).any():
        parts.append("A blue cell brings the rows closer.")
    if answering.selection.table.texts:
        parts.append("Green words occur in both texts.")
    parts.append("At percentile 10, only 10% of the distances between the table's own neighbours are smaller.")
    if len(shares.columns) > MOST_COLUMNS:
        parts.append(f"The {MOST_COLUMNS} columns with the largest shares are shown.")
    return " ".join(filter(None, parts))
