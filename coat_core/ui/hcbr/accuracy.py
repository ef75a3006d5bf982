"""Views of how well HCBR does: its confidence, its training, its rivals, and the rows that CoAT finds hard too."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.analysis.advice.wording import capitalised
from coat_core.errors import InputError, counted
from coat_core.experiments import hcbr
from coat_core.experiments.hcbr.rivals import BASELINE, MOST_RIVAL_ROWS
from coat_core.experiments.hcbr.scores import SCORES
from coat_core.experiments.hcbr.study import Study
from coat_core.figures.hcbr.curves import coverage_figure, passes_figure, scores_figure, size_figure
from coat_core.figures.hcbr.supports import hard_cases_figure, margins_figure
from coat_core.parallel import Progress
from coat_core.ui.hcbr.abstention import answers_given, choose_threshold, only_margins_differ, threshold_words
from coat_core.ui.hcbr.shared import least_sure_first, start_view, with_row_numbers
from coat_core.ui.layout import chart, controls, download_csv
from coat_core.ui.links import linked
from coat_core.ui.measures import Picked, measure_picker
from coat_core.ui.similar.duplicates import show_beside_cells
from coat_core.ui.state import current_data
from coat_core.ui.text import aside, say
from coat_core.validation.held_out import FOLDS

_EACH_CLASS = "Each class in turn"
_MOST_HARD_CASE_ROWS = 3_000
_ON_ALL = "  # On all held-out rows. hcbr.answered tells on which HCBR abstains."


def show_confidence() -> None:
    subject = start_view()
    curves = hcbr.accuracy_by_coverage(answers := subject.answers)
    if curves.empty:
        raise InputError("Every held-out row has tied supports, so none is surer than another. Try 0 passes, or bins.")
    left, right = st.columns(2, gap="medium")
    with left:
        place = st.container()
        with controls("hcbr-threshold", horizontal=True, gap="medium"):
            marked = choose_threshold(curves)
        with place:
            chart(coverage_figure(curves, marked), "hcbr-coverage", curves)
    with right:
        chart(margins_figure(answers), "hcbr-margins", partial(least_sure_first, answers, "margin", current_data()))
        aside("The margin is the winner's support minus the runner-up's. The first bar also holds all smaller margins.")
        if only_margins_differ(curves):
            aside("Training has left most shares within rounding error of 0.5, so only the margin tells rows apart.")
    subject.conclude(
        f"{threshold_words(marked)}, HCBR answers {marked['coverage']:.0%} of the rows and gets "
        f"{marked['accuracy']:.1%} of those right, against {answers['right'].mean():.1%} of all rows.",
        "HCBR can abstain when the winner has too little support, or too small a share of the best two supports. "
        "Abstaining on a small margin is ours. A support ranks answers by confidence; it is not a probability.",
    )
    subject.finish("answers = hcbr.held_out_answers(study)\nprint(hcbr.accuracy_by_coverage(answers))")


def show_training() -> None:
    subject = start_view(abstains=False)
    left, right = st.columns(2, gap="medium")
    with left:
        passes = subject.studied(hcbr.accuracy_by_passes, doing="Training for longer")
        chart(passes_figure(passes), "hcbr-passes", passes)
    best, untrained = passes.loc[passes["held_out"].idxmax()], passes["held_out"].iloc[0]
    subject.conclude(
        f"Training takes held-out accuracy from {untrained:.1%} to at best {best['held_out']:.1%}, after "
        f"{counted(int(best['passes']), 'pass', 'passes')}."
        if best["passes"]
        else f"Training does not help here: held-out accuracy is highest, {untrained:.1%}, with none.",
        "Training need not converge, so more passes can do worse. The first chart tries each number of passes, "
        "without the memory. The second uses the model's settings. Neither abstains. "
        f"Whiskers are the deviation among {FOLDS} folds.",
    )
    with right:
        sizes = subject.studied(hcbr.accuracy_by_size, doing="Training on fewer rows")
        chart(size_figure(sizes), "hcbr-sizes", sizes)
    subject.finish("print(hcbr.accuracy_by_passes(study))\nprint(hcbr.accuracy_by_size(study))")


def show_scores() -> None:
    subject = start_view(MOST_RIVAL_ROWS)
    study = subject.study
    answers = subject.studied(hcbr.rival_answers, doing="Testing five methods")
    given = answers_given(subject.answers)
    place = st.container()
    with controls("hcbr-score", horizontal=True, gap="medium"):
        score = linked(st.selectbox, "Score", key="score", options=list(SCORES), width=240)
        # With two classes the rarer one is usually the one to find.
        classes = study.cases.y.value_counts().loc[lambda sizes: sizes > 0].index.tolist()[::-1]
        named = {str(label): label for label in classes} | {_EACH_CLASS: None}
        choice: dict[str, Any] = {
            "options": list(named),
            "index": 0 if len(classes) == 2 else len(named) - 1,
            "width": 240,
        }
        positive = named[linked(st.selectbox, "Positive class", key="positive", scope=subject.cases_scope, **choice)]
    table = hcbr.score_table(study.labels[study.tested][given], answers[given], positive=positive)
    formats = {name: "{:.3f}" if name == "Matthews" else "{:.1%}" for name in SCORES}
    rivals, spell = table[score].drop(["HCBR", BASELINE]), formats[score].format
    subject.conclude(
        f"{score}: HCBR scores {spell(table.loc['HCBR', score])}, and its best rival on the same atoms, "
        f"{rivals.idxmax()}, scores {spell(rivals.max())}.",
        f"All methods get the same atoms and the same {FOLDS} folds. CoAT and nearest neighbours compare two rows "
        "by the share of their atoms that differ; on the columns themselves they may do better.",
    )
    with place:
        chart(scores_figure(table[score]), "hcbr-scores")
    helps = {name: st.column_config.Column(help=f"{capitalised(about)}.") for name, about in SCORES.items()}
    st.dataframe(table.rename_axis("Method").style.format(formats), column_config=helps)
    aside(f"{score} is {SCORES[score]}. The calibrated rule is ours.")
    download_csv("Download the scores", table.rename_axis("method").reset_index(), "hcbr-score-table")
    scored = f"hcbr.score_table(study.labels[study.tested], hcbr.rival_answers(study), positive={positive!r})"
    subject.finish(f"print({scored}){_ON_ALL * (not given.all())}")


def _hard_cases(study: Study, measure: Picked | None, progress: Progress) -> pd.DataFrame:
    return hcbr.hard_cases(study, measure.measure if measure else None, progress)


def show_hard_cases() -> None:
    subject = start_view(_MOST_HARD_CASE_ROWS)
    answers = subject.answers
    given = answers.index[answers_given(answers)]
    plot, side = st.columns([3, 1], gap="medium")
    with side, controls("hcbr-measure"):
        about = "Compare two rows by the share of their atoms that differ, as suits text."
        on_atoms = linked(st.toggle, "Use HCBR's atoms", key="atoms", help=about)
        picked = None if on_atoms else measure_picker(current_data(), "CoAT's measure")
    code = picked.code if picked else "None"
    with plot:
        cases = subject.studied(_hard_cases, picked, doing="Counting inversions")
        unrated, cases = len(answers) - len(cases), cases[cases.index.isin(given)]
        if cases.empty:
            raise InputError("No row has both a classmate and another class among its training rows. Add rows.")
        chart(
            hard_cases_figure(cases, subject.classes),
            "hcbr-hard",
            partial(least_sure_first, cases, "own_margin", current_data()),
        )
    counts = cases["hard_for"].value_counts()
    subject.conclude(
        f"{counted(counts.get('both', 0), 'row is', 'rows are')} hard for both methods, "
        f"{counts.get('HCBR only', 0):,} for HCBR alone and {counts.get('CoAT only', 0):,} for CoAT alone, "
        f"out of {len(cases):,}.",
        "Each point is a row. Below 0, HCBR's supports favour a wrong class. Right of 0.5, rows of other classes "
        "are mostly nearer to it than its classmates. Neither model trained on the row. This view is ours.",
    )
    if unrated:
        with subject.top:
            aside(f"Not drawn: {counted(unrated, 'row')} with no classmate, or no other class, in the training folds.")
    if not (both := cases[cases["hard_for"] == "both"].sort_values("rate", ascending=False)).empty:
        say("The rows that both find hard are the first to check for a wrong label or a missing column.")
        names = {"class": "Class", "answer": "HCBR says", "own_margin": "HCBR's margin", "rate": "Inversion rate"}
        figures = with_row_numbers(both[list(names)].astype({"class": str, "answer": str}).rename(columns=names))
        show_beside_cells(current_data(), both.index.to_numpy(), figures.reset_index())
    subject.finish(f"print(hcbr.hard_cases(study, {code})){_ON_ALL * (len(given) < len(answers))}")
