"""The sections of the Predict page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.cases.cases import TOO_EARLY, Cases
from coat_core.cases.quantities import as_dates
from coat_core.errors import InputError, counted
from coat_core.experiments.prediction import CALIBRATED, NEIGHBOURS, PAPER, Regions, compare_rules, decision_regions
from coat_core.figures.prediction import MOST_BARS, delta_bars, delta_curve, regions_figure, scores_figure
from coat_core.learning.stretch import fit_stretch
from coat_core.measures import ALL_MEASURES
from coat_core.measures.mixed import ordinary_columns
from coat_core.model.estimators import model_for
from coat_core.model.explanation import Explanation
from coat_core.model.new_rows import with_answers
from coat_core.parallel import Progress
from coat_core.tables.display import cell_text, readable
from coat_core.ui.cache import Scope, computed
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked, measure_picker
from coat_core.ui.new_rows import NewRow, NewTable
from coat_core.ui.selection import Data
from coat_core.ui.state import current_choices
from coat_core.ui.text import alert, aside, finding, say, show_notes

TRAINING_ROWS, TRAINING_ROWS_FOR_UPLOADS = 3_000, 10_000
SCORED_ROWS = 1_000
_REGION_ROWS, _REGION_STEPS = {"classes": 500, "numbers": 300}, {"classes": 60, "numbers": 36}
_ROWS_SHOWN, _COLUMNS_SHOWN = 1_000, 40
_FEWEST_FOR_A_PROBABILITY = 20
_FEW_VALUES = 10
_AUTO = Picked("auto", "auto", "auto", "'auto'")


def choose_measure(data: Data) -> Picked:
    """The current measure. Until there is one, the model learns its own."""
    about = "Ours. Weigh the columns by how well they predict the outcome. Switch it off to use the current measure."
    learn = current_choices().measure is None
    if linked(st.toggle, "Learn the measure", key="learn", scope=Scope(str(learn), False), value=learn, help=about):
        return _AUTO
    return measure_picker(data)


def explained(whole: Data, data: Data, measure: Picked, row: NewRow, most: int) -> Explanation:
    """Only a row of the table is remembered: a typed or uploaded one is the visitor's own.

    `data` holds the training rows, which may be only some of the `whole` table's.
    """
    if row.label is None:
        return _model(data, measure, most).explain(row.cells[data.X.columns])
    return computed(_explain_left_out, whole, data, measure, row, most, doing="Training without this row")


def _explain_left_out(whole: Data, data: Data, measure: Picked, row: NewRow, most: int) -> Explanation:
    others = data.sample(most).vouching_for(row.label, whole.cases)
    model = _fit(others, measure)
    explanation = model.explain(row.cells[data.X.columns])
    warnings = explanation.warnings + [TOO_EARLY] * (TOO_EARLY in others.notes)
    return replace(explanation, notes=[*model.notes_, *explanation.notes], warnings=warnings)


def show_prediction(data: Data, row: NewRow, explanation: Explanation) -> None:
    truth = row.cells[data.target].iloc[0] if data.target in row.cells else None
    truth = None if pd.isna(truth) or truth in (np.inf, -np.inf) else truth
    finding(_headline(data, row, explanation) + ("" if truth is None else f" It really is {_spell(truth)}."))
    for warning in explanation.warnings:
        alert(warning, "warning")
    candidates = explanation.candidates
    if data.classes:
        chart(delta_bars(explanation, data.target), "delta-gamma", candidates.reset_index())
    else:
        truth = data.cases.y.get(row.label) if isinstance(truth, pd.Timestamp) else truth
        chart(delta_curve(explanation, data.target, truth), "delta-gamma", candidates.reset_index())
    left_out = " This row was left out of training." + " So was its group." * bool(data.group)
    left_out += " So were later rows." * bool(data.time and TOO_EARLY not in explanation.warnings)
    say(
        "Similar rows should have similar outcomes. So CoAT tries each outcome for this row, and counts ΔΓ: how many "
        "more times that principle would be broken. The CoAT paper's rule takes the lowest count. The prediction above "
        "is by our calibrated rule, which learns how much say near and far rows should have."
        + left_out
        * (row.label is not None)
    )
    cut = len(candidates) > MOST_BARS and data.classes
    aside(
        "Each breach is an inversion of three rows: the intruder is at least as near the anchor as the displaced row "
        "is, yet has the less similar outcome. The shades show the new row's role."
        + (f" These are the {MOST_BARS} best of {len(candidates):,} classes." if cut else "")
    )


def show_reasons(data: Data, row: NewRow, explanation: Explanation) -> None:
    st.subheader("The rows that weigh most", anchor=False)
    rival = "" if explanation.rival is None else f" The runner-up is {_spell(explanation.rival)}."
    aside(f"A row's weight is {explanation.weight_means}.{rival} The first line is the new row.")
    cases, features = explanation.cases, data.cases.X.columns[:_COLUMNS_SHOWN]
    cells = pd.concat([row.cells[features].astype(object), data.cases.X.loc[cases.index, features].astype(object)])
    front = {
        "Row": ["new", *(f"{index + 1:,}" for index in cases.index)],
        "Weight": ["", *(f"{weight:+.3g}".replace("-", "−") for weight in cases["weight"])],
        "Distance": ["", *(f"{distance:.3g}" for distance in cases["distance"])],
        "Outcome": ["", *map(cell_text, cases["outcome"])],
    }
    named = {name: ["", *texts] for name, texts in data.captions(cases.index).items() if name not in features}
    front |= {f"{name} ": texts for name, texts in named.items()}
    back = {f"{name} " if name in front else name: list(map(cell_text, cells[name])) for name in features}
    st.dataframe(pd.DataFrame(front | back), hide_index=True, height="content")
    with st.expander("Every candidate", icon=":material/list:"):
        names = {"delta_gamma": "ΔΓ", "probability": "probability (ours)"}
        st.dataframe(explanation.candidates.rename(columns=names, index=cell_text).round(4))


def show_predicted_table(data: Data, measure: Picked, new: NewTable) -> None:
    model, frame = _model(data, measure, TRAINING_ROWS_FOR_UPLOADS), new.rows.table.frame
    result = computed(_predictions, data, measure, new, doing="Predicting")
    st.subheader(f"Predictions for {counted(len(result), 'new row')}", anchor=False)
    answers_first = [*result.columns[frame.shape[1] :], *frame.columns]
    shown = readable(result[answers_first].head(_ROWS_SHOWN))
    st.dataframe(shown.rename(index=lambda index: index + 1), placeholder="")
    if len(result) > _ROWS_SHOWN:
        aside(f"These are the first {_ROWS_SHOWN:,} rows. The download has all of them.")
    for warning in model.warnings_on(frame[data.X.columns]):
        alert(warning, "warning")
    download_csv("Download the predictions", result, "predictions")
    show_notes([*new.rows.table.notes, *model.notes_on(frame[data.cases.X.columns])], "on the new rows")


def show_scores(data: Data, measure: Picked) -> None:
    st.subheader("How often is it right?" if data.classes else "How close does it get?", anchor=False)
    own, measure = measure, _scorable(measure)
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
    if measure is not own:
        aside(
            f"These scores are for a measure that is learned anew in each fold, because {own.words} may have been "
            "fitted on the test rows. The Rank page scores that one fairly."
        )
    aside(f"Five-fold cross-validation; the neighbours are found with the same measure as ΔΓ. {meaning} {sampled}")
    download_csv("Download the scores", scores.reset_index(), "scores", type="tertiary")


def show_regions(data: Data, measure: Picked) -> None:
    X = data.X[list(ordinary_columns(data.X))]
    if X.shape[1] < 2:
        return
    st.subheader("Decision regions", anchor=False)
    kind = "classes" if data.classes else "numbers"
    cases = data.sample(_REGION_ROWS[kind])
    shares = computed(_column_shares, data, kind, doing="Choosing two columns")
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


def python_for(data: Data, training: Data, measure: Picked, row: NewRow, most: int) -> str:
    lines = ["from coat_core.experiments.prediction import compare_rules", data.code, "frame = table.frame"]
    lines += [f"scores = compare_rules({data.sample_code(SCORED_ROWS)}, {_scorable(measure).code})"]
    lines += ["whole = cases"] * (row.label is not None)
    lines += [*training.code.removeprefix(data.code).split("\n")[1:], f"train = {training.sample_code(most)}"]
    lines += [f"train = train.vouching_for({row.label}, whole)"] * (row.label is not None)
    estimator = "CoATClassifier" if data.classes else "CoATRegressor"
    lines += [
        f"model = cc.{estimator}({measure.code}, outcome=train.outcome)",
        f"model.fit(train.X, train.y{data.structure_code('train')})",
        f"explanation = model.explain({row.code})",
    ]
    return "\n".join(lines)


def _predictions(data: Data, measure: Picked, new: NewTable, progress: Progress) -> pd.DataFrame:
    return with_answers(
        new.rows, _model(data, measure, TRAINING_ROWS_FOR_UPLOADS).answer(new.rows.table, progress=progress)
    )


def _rules_compared(data: Data, measure: Picked, progress: Progress) -> pd.DataFrame:
    return compare_rules(data.sample(SCORED_ROWS), measure.measure, progress=progress)


def _regions(data: Data, kind: str, x: str, y: str, measure: Picked) -> Regions:
    return decision_regions(data.sample(_REGION_ROWS[kind]), x, y, measure.measure, steps=_REGION_STEPS[kind])


def _column_shares(data: Data, kind: str) -> pd.Series:
    cases = data.sample(_REGION_ROWS[kind])
    return fit_stretch(cases, False, 0).mean_shares(cases.X)


def _scorable(measure: Picked) -> Picked:
    return _AUTO if measure.is_learned else measure


def _fit(cases: Cases, measure: Picked) -> Any:
    model = model_for(cases.outcome, measure.measure, "calibrated")
    return model.fit(cases.X, cases.y, groups=cases.groups, time=cases.time)


def _model(data: Data, measure: Picked, most: int) -> Any:
    def train(data: Data, measure: Picked, most: int) -> Any:
        return _fit(data.sample(most), measure)

    return computed(train, data, measure, most, doing="Training", private=True)  # Too large for the shared cache.


def _headline(data: Data, row: NewRow, explanation: Explanation) -> str:
    answer, by_paper = explanation.prediction, explanation.paper_prediction
    if data.table.kinds[data.target] == "date" and not data.classes:
        days = np.array([answer, by_paper], float)
        answer, by_paper = map(pd.Timestamp, as_dates(days, data.table.frame[data.target]))
    sentence = f"For {row.name}, the predicted {data.target} is {_spell(answer)}"
    if data.classes and len(data.cases) >= _FEWEST_FOR_A_PROBABILITY:
        likelihood = explanation.candidates["probability"].max()
        sentence += ", over 99% likely" if likelihood > 0.99 else f", {likelihood:.0%} likely"
    return f"{sentence}. The paper's rule " + ("agrees." if by_paper == answer else f"says {_spell(by_paper)}.")


def _verdict(scores: pd.DataFrame) -> str:
    column = scores.iloc[:, 0]
    spell = "{:.1%}".format if column.name == "accuracy" else "{:.2f}".format
    ours, paper, neighbours = (spell(column[name]).replace("-", "−") for name in (CALIBRATED, PAPER, NEIGHBOURS))
    words = (
        f"On rows that it did not train on, the calibrated rule's {column.name} is {ours}, against {paper} for the "
        f"paper's rule and {neighbours} for five nearest neighbours."
    )
    if column[CALIBRATED] <= column.iloc[-1] + 0.01:
        words += " That is hardly better than a constant guess, so do not rely on these predictions."
    return words


def _spell(outcome: Any) -> str:
    if not isinstance(outcome, float):
        return repr(str(outcome)) if isinstance(outcome, str) else cell_text(outcome)
    return (f"{outcome:,.0f}" if 1e3 <= abs(outcome) < 1e15 else f"{outcome:.4g}").replace("-", "−")
