"""What the Similar cases page shows about a file of new rows."""

import pandas as pd
import streamlit as st

from coat_core.analysis.similar.listing import case_numbers, listing
from coat_core.analysis.similar.retrieval import Retrieval, digits_for
from coat_core.figures.answers import MOST_CHANGES
from coat_core.model.answers import Answers
from coat_core.model.new_rows import with_answers
from coat_core.parallel import Progress
from coat_core.tables.display import identifier_of, readable
from coat_core.ui.cache import computed
from coat_core.ui.interaction import on_row
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import steer
from coat_core.ui.measures import Model
from coat_core.ui.new_rows import NewRow, NewTable
from coat_core.ui.similar.search import Search
from coat_core.ui.text import aside, finding, say

_MOST_ROWS_SHOWN = 1_000
_MOST_COLUMNS_SHOWN = 40


def show_batch_finding(search: Search, upload: NewTable) -> None:
    model = search.answering.model
    if model is None:
        finding(_cases_of_all(search, upload).headline)
        return
    answers = _answers(model, upload, search.level)
    finding(answers.headline.removesuffix(answers.outcome_sentence).strip())
    if answers.outcome_sentence:
        say(answers.outcome_sentence)


def show_batch(search: Search, upload: NewTable) -> None:
    """A line for each uploaded row. A click on one explains it below."""
    answering = search.answering
    table = answering.selection.table
    if answering.model is None:
        _show_lines(_nearest_lines(_cases_of_all(search, upload), upload), upload)
    else:
        answers = _answers(answering.model, upload, search.level)
        chart(answers.plot(), "batch", answers.changes if answers.changed else None)
        if len(answers.changed) > MOST_CHANGES:
            aside(f"These are the {MOST_CHANGES} most changed of {len(answers.changed):,} columns.")
        if answering.is_kept:
            aside("The kept rows are no fair sample. To see whether this file's columns changed, use all rows.")
        _show_lines(_answer_lines(answers, upload), upload)
    with controls("batch", horizontal=True, vertical_alignment="center"):
        if answering.model:
            download_csv("Download the predictions", lambda: with_answers(upload.rows, answers), "predictions")
        find = search.deferred(_all_rows(upload))
        download_csv("Download the cases of every row", lambda: listing(find(), table, upload.rows.table), "cases")


def batch_python(search: Search, upload: NewTable) -> str:
    return f"\nanswers = model.answer({upload.code}, level={search.level})" if search.answering.model else ""


def _answers(model: Model, upload: NewTable, level: float) -> Answers:
    def answer(model: Model, upload: NewTable, level: float, progress: Progress) -> Answers:
        return model.estimator.answer(upload.rows.table.frame, level, progress=progress)

    return computed(answer, model, upload, level, doing="Predicting")


def _cases_of_all(search: Search, upload: NewTable) -> Retrieval:
    return search.run(_all_rows(upload))


def _all_rows(upload: NewTable) -> NewRow:
    return NewRow("", upload.rows.table.frame, upload.code, upload.scope)


def _answer_lines(answers: Answers, upload: NewTable) -> pd.DataFrame:
    """The identifier and the answers come before the rows' other cells."""
    result = with_answers(upload.rows, answers).head(_MOST_ROWS_SHOWN)
    given = upload.rows.written.columns
    ours = [name for name in result.columns[len(given) :] if not name.startswith("chance of ")]
    if "low" in answers.frame and answers.frame["low"].dtype.kind == "f":
        digits = digits_for((answers.frame["high"] - answers.frame["low"]).median())
        result = result if digits is None else result.round(dict.fromkeys(ours[:3], digits))
    leading = [name for name in (identifier_of(upload.rows.table),) if name in given]
    known = [answers.target] if answers.target in given else []
    return readable(result[list(dict.fromkeys([*leading, *ours, *known, *given]))[:_MOST_COLUMNS_SHOWN]])


def _nearest_lines(found: Retrieval, upload: NewTable) -> pd.DataFrame:
    new = upload.rows.table
    nearest = found.frame[found.frame["rank"] == 1].set_index("query")
    lines = pd.DataFrame(index=new.frame.index[:_MOST_ROWS_SHOWN])
    if (name := identifier_of(new)) is not None:
        lines["Identifier"] = new.frame[name].astype(str)
    lines["Nearest case"] = case_numbers(nearest["case"]).astype("Int64")
    lines["Percentile"] = nearest["percentile"].round()
    return lines.assign(Warning=found.answers["warning"])


def _show_lines(lines: pd.DataFrame, upload: NewTable) -> None:
    clicks = on_row(f"answers:{upload.scope.key}", lambda place: steer("new_row", place + 1))
    numbered = lines.set_axis(pd.RangeIndex(1, len(lines) + 1, name="Row"))
    st.dataframe(numbered, height=min(35 * len(lines) + 38, 283), placeholder="", **clicks)
    cut = len(upload.rows.written) > len(lines)
    more = f" The first {_MOST_ROWS_SHOWN:,} are shown, and the download has all." if cut else ""
    aside(f"Click a row to see its cases below.{more}")
