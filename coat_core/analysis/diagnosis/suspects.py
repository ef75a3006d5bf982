"""Rows that are worth a second look: likely wrong outcomes, and outliers. This is ours, not the papers'."""

from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.as_new import settled_under, structure_notes
from coat_core.analysis.diagnosis.assessment import Assessments, assess_rows
from coat_core.analysis.diagnosis.evidence import describe_neighbours, describe_outliers
from coat_core.cases.cases import Cases, as_cases, as_frame, row_numbers
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import counted
from coat_core.learning.learners import learn
from coat_core.measures import MeasureChoice, fit_measure
from coat_core.measures.columns.schema import schema_of
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.mixed import has_compounds
from coat_core.measures.registry import compares_features
from coat_core.noticing import settle
from coat_core.parallel import Progress, notebook_progress
from coat_core.validation.own_rows import own_rows

WRONG_LABEL, WRONG_NUMBER, OUTLIER, NO_OUTCOME = "wrong label", "wrong number", "outlier", "no outcome"
FLAGS = (WRONG_LABEL, WRONG_NUMBER, OUTLIER)
NAMED_NEIGHBOURS = ("nearest_1", "nearest_2", "nearest_3")
_HARD_TO_GUESS = 0.85
ABOUT = (
    "Each row's outcome is guessed from the other rows alone, and the row is flagged when that guess clearly "
    "contradicts it. An outlier lies far from all other rows. A flag is a reason to look, not proof."
)


def suspect_cases(
    X: Any,
    y: Any,
    *,
    outcome: OutcomeChoice = "auto",
    measure: MeasureChoice | None = None,
    models: bool = False,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Find the rows whose outcome the other rows contradict, and the rows that lie far from all others.

    Each row's outcome is guessed from the other rows, by nearest neighbours, a forest and ridge fits together.

    Parameters
    ----------
    X, y, outcome
        As in `complexity`.
    measure : measure, optional
        If given, only the neighbours under it guess. A learned one is learned again without the row that is judged.
    models : bool
        Let the forest and the ridge fits guess also if a measure is given, as the page and the command do.
    groups, time : a value for each row, a column's name, or False
        A row is then not judged by its own group, nor by its own time. By default clear ones are noticed.
    meanings : dict or False, optional
        As in `select_cases`.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    data frame
        Every row of X under its own index, most suspect first; docs/diagnose.md explains the columns. `.attrs` has
        `notes` on what was assumed, and any `sampling`.

    Examples
    --------
    >>> X, y = np.arange(40.0)[:, None], ["low"] * 20 + ["high"] * 20
    >>> y[5] = "high"
    >>> cc.suspect_cases(X, y).iloc[0][["row", "kind", "suggested"]].tolist()
    [np.int64(6), 'wrong label', 'low']
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings)
    progress = progress or notebook_progress("Checking the rows")
    return suspects_of(cases, as_frame(X).index, measure, models=models, seed=seed, progress=progress)


def suspects_of(
    cases: Cases,
    index: pd.Index,
    measure: MeasureChoice | None = None,
    *,
    models: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """`index` is that of the rows from which the cases were chosen."""
    lacks = "outcome" if cases.time is None or cases.hints else "outcome or no time"
    measure, cases = (None, settle(cases)) if measure is None else settled_under(measure, cases)
    fitted = None if measure is None else fit_measure(measure, cases)
    if fitted is None and has_compounds(cases):
        fitted = learn(Recipe("mixture", seed=seed), cases)
    own = None if fitted is None else own_rows(fitted, cases)
    # The trees and the ridge fits would not see texts, vectors or the content of a matrix.
    models = fitted is None or (models and compares_features(fitted) and not has_compounds(cases))
    assessments, references = assess_rows(cases, own, models, seed, progress or (lambda _: None))
    numbers = row_numbers(index)
    frame = _frame(assessments, cases.outcomes, numbers[cases.rows], cases if models else None)
    frame = frame.set_axis(cases.rows).iloc[_most_suspect_first(assessments)]
    if len(lacking := np.setdiff1d(np.arange(len(index)), cases.rows)):
        frame = frame.reindex(np.concatenate([frame.index, lacking]))
        frame = frame.fillna({"kind": NO_OUTCOME, "evidence": f"It has no {lacks}, so it was not judged."})
    frame.insert(0, "row", numbers[frame.index])
    frame.index = index.take(frame.index)
    assumed = schema_of(cases).notes() if fitted is None else fitted.notes
    frame.attrs["notes"] = [*structure_notes(cases), *assumed, *(own.notes if own else [])]
    sampling = f"Each of the {len(cases):,} rows is judged against a random sample of {references:,} (seed {seed})."
    frame.attrs["sampling"] = sampling if references < len(cases) else ""
    return frame


def flagged(suspects: pd.DataFrame) -> pd.DataFrame:
    return suspects[suspects["kind"].isin(FLAGS)]


def with_shown_outcomes(suspects: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """Rows of `suspect_cases`, with dates where it counts days."""
    if not outcome.dated:
        return suspects
    return suspects.assign(**{name: outcome.as_shown(suspects[name]) for name in ("outcome", "suggested")})


def suspects_headline(suspects: pd.DataFrame, target: str) -> str:
    """What `suspect_cases` found, in a sentence or two."""
    kinds, among = suspects["kind"], counted(len(suspects), "row")
    wrong, far = int(kinds.isin([WRONG_LABEL, WRONG_NUMBER]).sum()), int((kinds == OUTLIER).sum())
    outliers = f"{far:,} {'is an outlier' if far == 1 else 'are outliers'}"
    if not wrong:
        others = f"{outliers}, far from all others" if far else "none is an outlier"
        return f"Of {among}, none seems to have the wrong {target!r}, and {others}."
    found = f"Of {among}, {wrong:,} may have the wrong {target!r}" + (f", and {outliers}." if far else ".")
    guessed = (suspects["suggested"] == suspects["outcome"]).mean()
    if (kinds == WRONG_LABEL).any() and guessed < _HARD_TO_GUESS:
        found += f" But only {guessed:.0%} of all rows can be guessed right, so many of these may just be surprising."
    return found


def _most_suspect_first(assessments: Assessments) -> np.ndarray:
    """Contradicted outcomes by doubt, then the other outliers by isolation, then the rest by doubt."""
    only_far = assessments.outlier & ~assessments.wrong
    return np.lexsort((-np.where(only_far, assessments.isolation, assessments.doubt), ~only_far, ~assessments.wrong))


def _frame(assessments: Assessments, outcome: Outcome, numbers: np.ndarray, cases: Cases | None) -> pd.DataFrame:
    evidence = describe_neighbours(assessments, outcome)
    evidence[assessments.incomplete] = "Too many of its numbers are missing to judge its outcome."
    evidence[assessments.alone] = "Too few earlier rows, or rows of other groups, can speak for or against its outcome."
    if outcome.has_classes:
        evidence[outcome.sizes[outcome.codes] == 1] += " It is the only row of its class, so check its spelling."
    far = np.flatnonzero(assessments.outlier)
    evidence[far] = describe_outliers(assessments, far, cases) + evidence[far]
    # Far from all others, a row has no close neighbours to contradict it: its features are the first thing to check.
    wrong = np.where(assessments.wrong, WRONG_LABEL if outcome.has_classes else WRONG_NUMBER, "")
    named = {
        name: pd.array(numbers[cases], dtype="Int64")
        for name, cases in zip(NAMED_NEIGHBOURS, assessments.neighbours.T, strict=False)
    }
    return pd.DataFrame(
        {
            "kind": np.where(assessments.outlier, OUTLIER, wrong),
            "outcome": outcome.values,
            "suggested": _suggestions(assessments, outcome),
            "doubt": assessments.doubt,
            "isolation": assessments.isolation,
            "evidence": evidence,
            **named,
        }
    )


def _suggestions(assessments: Assessments, outcome: Outcome) -> np.ndarray:
    """The labels, or numbers with no more decimals than the outcomes themselves."""
    if outcome.has_classes:
        return outcome.levels[assessments.suggested]
    for decimals in range(7):
        if np.array_equal(outcome.levels, np.round(outcome.levels, decimals)):
            return np.round(assessments.suggested, decimals) + 0.0
    return assessments.suggested
