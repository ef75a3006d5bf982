"""The sections of the Predict page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.similar.retrieval import Retrieval, outcome_words
from coat_core.cases.cases import TOO_EARLY, Cases
from coat_core.cases.sampling import sample_cases
from coat_core.errors import InputError
from coat_core.experiments.prediction import CALIBRATED, NEIGHBOURS, PAPER, Regions, compare_rules, decision_regions
from coat_core.figures.prediction import MOST_BARS, delta_bars, delta_curve, regions_figure, scores_figure
from coat_core.learning.stretch import fit_stretch
from coat_core.measures import ALL_MEASURES, FittedMeasure, fit_measure
from coat_core.measures.mixed import ordinary_columns
from coat_core.model.answers import as_given
from coat_core.model.estimators import model_for
from coat_core.model.explanation import Explanation
from coat_core.parallel import Progress
from coat_core.tables.display import cell_text
from coat_core.ui.cache import computed
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked
from coat_core.ui.new_rows import NewRow
from coat_core.ui.selection import Data
from coat_core.ui.similar.results import show_doubts
from coat_core.ui.similar.search import Search
from coat_core.ui.text import alert, aside, finding, say

TRAINING_ROWS = 3_000  # The time of ΔΓ grows with the square of the rows.
SCORED_ROWS = 1_000
_REGION_ROWS, _REGION_STEPS = {"classes": 500, "numbers": 300}, {"classes": 60, "numbers": 36}
_COLUMNS_SHOWN = 40
_FEW_VALUES = 10
_AUTO = Picked("auto", "auto", "auto", "'auto'")


def explained(search: Search, row: NewRow) -> Explanation:
    """The paper's rule, under the measure by which the vote answered this row."""
    return computed(_explain, search, row, doing="Counting inversions")


def _explain(search: Search, row: NewRow) -> Explanation:
    train = sample_cases(_model_cases(search), TRAINING_ROWS)
    if row.label is not None:
        train = train.vouching_for(row.label, search.answering.selection.cases)
    explanation = model_for(train.outcome, search.run(row).measure, "paper").fit_cases(train).explain(row.cells)
    return replace(explanation, warnings=[TOO_EARLY] if TOO_EARLY in train.notes else [])


def _model_cases(search: Search) -> Cases:
    assert search.answering.model is not None
    return search.answering.model.estimator.predictor_.cases


def show_finding(search: Search, row: NewRow, found: Retrieval, explanation: Explanation) -> None:
    by_paper = _as_known(explanation, explanation.paper_prediction)
    sentences = [f"For {row.name}, the paper's rule predicts {outcome_words(by_paper)}."]
    if found.answer:
        sentences.append(f"Our vote suggests {found.answer_words}.")
    if (truth := _truth(row, found)) is not None:
        sentences.append(f"It really is {outcome_words(truth)}.")
    finding(" ".join(sentences))
    show_doubts(search.answering, row, found)
    for warning in explanation.warnings:
        alert(warning, "warning")


def show_delta_gamma(search: Search, row: NewRow, found: Retrieval, explanation: Explanation) -> None:
    candidates = _shown_candidates(explanation)
    if explanation.is_number:
        vote = found.answer["suggested"] if found.answer else None
        figure = delta_curve(explanation, found.target, _truth(row, found), vote)
    else:
        figure = delta_bars(explanation, found.target)
    chart(figure, "delta-gamma", candidates.reset_index())
    cases = _model_cases(search)
    say(
        "Similar rows should have similar outcomes. So CoAT tries each outcome for this row, and counts ΔΓ: how many "
        "more times that principle would be broken. The CoAT paper's rule takes the lowest count. The vote of the "
        "similar cases, which gives the answer on the other pages, is ours and is not ΔΓ. Both use the same measure."
    )
    remarks = [
        "Each breach is an inversion of three rows: the intruder is at least as near the anchor as the displaced row "
        "is, yet has the less similar outcome. The shades show the new row's role."
    ]
    if row.label is not None:
        remarks.append("This row was left out of training.")
        if cases.groups is not None:
            remarks.append("So was its group.")
        if cases.time is not None and TOO_EARLY not in explanation.warnings:
            remarks.append("So were later rows.")
    if len(candidates) > MOST_BARS and not explanation.is_number:
        remarks.append(f"These are the {MOST_BARS} best of {len(candidates):,} classes.")
    if len(cases) > TRAINING_ROWS:
        remarks.append(f"ΔΓ is counted on a random {TRAINING_ROWS:,} of the {len(cases):,} rows.")
    aside(" ".join(remarks))


def show_reasons(search: Search, row: NewRow, explanation: Explanation) -> None:
    st.subheader("The rows that weigh most", anchor=False)
    data = search.answering.selection
    rival = outcome_words(_as_known(explanation, explanation.rival))
    aside(f"A row's weight is {explanation.weight_means}, which is {rival}. The first line is the new row.")
    cases = explanation.cases
    features = explanation.features.columns[:_COLUMNS_SHOWN]
    cells = pd.concat([explanation.row[features].astype(object), explanation.features[features].astype(object)])
    front = {
        "Row": ["new", *(f"{index + 1:,}" for index in cases.index)],
        "Weight": ["", *(f"{weight:+.3g}".replace("-", "−") for weight in cases["weight"])],
        "Distance": ["", *(f"{distance:.3g}" for distance in cases["distance"])],
        "Outcome": ["", *map(cell_text, explanation.outcomes.as_shown(cases["outcome"]))],
    }
    named = {name: ["", *texts] for name, texts in data.captions(cases.index).items() if name not in features}
    front |= {f"{name} ": texts for name, texts in named.items()}
    back = {f"{name} " if name in front else name: list(map(cell_text, cells[name])) for name in features}
    st.dataframe(pd.DataFrame(front | back), hide_index=True, height="content")
    with st.expander("Every candidate", icon=":material/list:"):
        st.dataframe(_shown_candidates(explanation).rename(columns={"delta_gamma": "ΔΓ"}, index=cell_text))


def show_scores(data: Data, measure: Picked, is_kept: bool) -> None:
    st.subheader("How often is it right?" if data.classes else "How close does it get?", anchor=False)
    scores = computed(_rules_compared, data, measure, doing="Cross-validating")
    say(_verdict(scores))
    chart(scores_figure(scores), "scores")
    shares = {name: st.column_config.NumberColumn(format="percent") for name in ("accuracy", "balanced accuracy")}
    st.dataframe(scores.round(3), column_config=shares, width="content")
    meaning = (
        "Balanced accuracy counts a small class as much as a large one."
        if data.classes
        else "R² is 1 for perfect predictions, and 0 for always guessing the mean."
    )
    sampled = data.sample_note(SCORED_ROWS)
    if is_kept:
        aside("These scores and regions use all rows. Diagnose scores the kept rows, on rows that did not choose them.")
    aside(f"Five-fold cross-validation; the neighbours are found with the same measure as ΔΓ. {meaning} {sampled}")
    download_csv("Download the scores", scores.reset_index(), "scores", type="tertiary")


def show_regions(data: Data, measure: Picked) -> None:
    X = data.X[list(ordinary_columns(data.X))]
    if X.shape[1] < 2:
        return
    st.subheader("Decision regions", anchor=False)
    kind = "classes" if data.classes else "numbers"
    cases = data.sample(_REGION_ROWS[kind])
    shares = computed(_column_shares, data, kind, measure, doing="Choosing two columns")
    names = sorted(X.columns, key=lambda name: (cases.X[name].nunique() < _FEW_VALUES, -shares.get(name, 0)))
    with controls("regions", horizontal=True):
        x = linked(st.selectbox, "Across", key="x", scope=data.source.identity, options=names, index=0)
        y = linked(st.selectbox, "Up", key="y", scope=data.source.identity, options=names, index=1)
    used = measure if measure.name in ALL_MEASURES or data.X.shape[1] == 2 else _AUTO
    try:
        regions = computed(_regions, data, kind, x, y, used, doing="Predicting a grid")
    except InputError as refusal:
        alert(str(refusal), "info")
        return
    side_by_side = st.container(horizontal=True)
    for place, rule in enumerate(regions.answers):
        with side_by_side.container(width=500):
            st.markdown(f"**{rule}**")
            chart(regions_figure(regions, rule, cases, data.classes), f"regions-{place + 1}", regions.frame)
    swapped = "" if used is measure else "The current measure needs its other columns, so these use a learned one. "
    sampled = data.sample_note(len(cases))
    aside(f"The background is the prediction of a model trained on these two columns alone. {swapped}{sampled}")


def python_for(data: Data, search: Search, row: NewRow) -> str:
    estimator = "CoATClassifier" if data.classes else "CoATRegressor"
    scores = f"scores = compare_rules({data.sample_code(SCORED_ROWS)}, {search.answering.measure.code})"
    lines = [
        "from coat_core.experiments.prediction import compare_rules",
        search.python(row).replace(data.code, f"{data.code}\n{scores}", 1),
        f"train = cc.sample_cases(model.predictor_.cases, {TRAINING_ROWS})",
    ]
    if row.label is not None:
        lines.append(f"train = train.vouching_for({row.label}, cases)")
    lines.append(f"paper = cc.{estimator}(found.measure, 'paper', outcome=train.outcome).fit_cases(train)")
    return "\n".join([*lines, f"explanation = paper.explain({row.code})"])


def _rules_compared(data: Data, measure: Picked, progress: Progress) -> pd.DataFrame:
    return compare_rules(data.sample(SCORED_ROWS), measure.measure, progress=progress)


def _regions(data: Data, kind: str, x: str, y: str, measure: Picked) -> Regions:
    return decision_regions(data.sample(_REGION_ROWS[kind]), x, y, measure.measure, steps=_REGION_STEPS[kind])


def _column_shares(data: Data, kind: str, measure: Picked) -> pd.Series:
    """Under a learned measure, these say which columns matter. A stock measure's do not, so weights are learned."""
    cases = data.sample(_REGION_ROWS[kind])
    is_telling = isinstance(measure.measure, FittedMeasure) and measure.is_learned
    return (fit_measure(measure.measure, cases) if is_telling else fit_stretch(cases, False, 0)).mean_shares(cases.X)


def _truth(row: NewRow, found: Retrieval) -> Any:
    truth = row.cells[found.target].iloc[0] if found.target in row.cells else None
    return None if pd.isna(truth) or truth in (np.inf, -np.inf) else truth


def _as_known(explanation: Explanation, value: Any) -> Any:
    """A date as a date, and not as days."""
    return as_given(np.array([value]), explanation.outcomes)[0] if explanation.is_number else value


def _shown_candidates(explanation: Explanation) -> pd.DataFrame:
    candidates = explanation.candidates
    return candidates.set_axis(pd.Index(explanation.outcomes.as_shown(candidates.index), name="outcome"))


def _verdict(scores: pd.DataFrame) -> str:
    column = scores.iloc[:, 0]
    spell = "{:.1%}".format if column.name == "accuracy" else "{:.2f}".format
    ours, paper, neighbours = (spell(column[name]).replace("-", "−") for name in (CALIBRATED, PAPER, NEIGHBOURS))
    words = (
        f"On rows that it did not train on, our vote's {column.name} is {ours}, against {paper} for the "
        f"paper's rule and {neighbours} for five nearest neighbours."
    )
    if column[CALIBRATED] <= column.iloc[-1] + 0.01:
        words += " That is hardly better than a constant guess, so do not rely on these predictions."
    return words
