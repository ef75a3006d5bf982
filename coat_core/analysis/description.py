"""Say what a measure is: which columns lead, and how each of them counts. This is ours, not the papers'."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.errors import InputError, joined
from coat_core.measures import FittedMeasure, MeasureChoice, fit_measure
from coat_core.measures.columns.contrasts import Contrast
from coat_core.measures.naming import column_words, counting_columns
from coat_core.measures.registry import meanings_under
from coat_core.results import Result

_MOST_COLUMNS = 4  # Two rows of two panels.
_MOST_ROWS = 5_000  # Enough to find a column's range and its common categories.
_ROWS_TRIED = 40  # A change is tried in so many rows, since its effect may depend on the other columns.
_ROWS_FOR_TYPICAL = 200
_EVEN = "no change counts much more than the others."
_UNEVEN = 1.3  # A step stands out if it counts this many times as much as the average step.


@dataclass(frozen=True, eq=False, repr=False)
class MeasureDescription(Result):
    """What `describe_measure` found.

    Attributes
    ----------
    words : str
        Words that follow "Compare rows", such as "mostly by 'area' and 'location'". `headline` is that sentence.
    shares : series
        Each column's share of the distance, the largest first.
    frame : data frame
        For each leading `column`, a few kinds of `change` in it, and the `distance` that such a change alone makes.
        1 is the distance between two random rows. A number's changes are scaled to the same width.
    findings : dict
        By leading column, a sentence on how it counts.
    """

    words: str
    shares: pd.Series
    frame: pd.DataFrame
    findings: dict[Any, str]

    @property
    def headline(self) -> str:
        return f"Compare rows {self.words}."

    @property
    def explanation(self) -> str:
        """The findings, in which the columns that count evenly share one sentence."""
        even = [name for name, sentence in self.findings.items() if sentence.endswith(_EVEN)]
        sentences = [sentence for name, sentence in self.findings.items() if name not in even]
        if even:
            sentences.append(f"In {joined([repr(str(name)) for name in even])}, {_EVEN}")
        return " ".join(sentences)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return f"{self.headline} {self.explanation}", self.shares.rename_axis("column").reset_index()


def describe_measure(
    measure: MeasureChoice, X: Any, *, most: int = _MOST_COLUMNS, meanings: MeaningChoice = None
) -> MeasureDescription:
    """Say a measure by its columns, and show how each leading column counts.

    One column is changed at a time in a seeded sample of the rows, so this works for any measure that has columns.

    Parameters
    ----------
    measure : measure
        A name, a fitted measure or its file.
    X : array or data frame
        Rows like those that the measure is used on.
    most : int
        How many leading columns to show.
    meanings : dict or False, optional
        For a named measure, as in `select_cases`.

    Returns
    -------
    MeasureDescription

    Examples
    --------
    >>> cc.describe_measure("euclidean", pd.DataFrame({"area": [40, 90, 200], "rooms": [1, 3, 5]})).headline
    "Compare rows by 'area'."
    """
    if isinstance(most, bool) or not isinstance(most, int | np.integer) or most < 1:
        raise InputError(f"most is a number of columns: a whole number, 1 or more, not {most!r}.")
    cases = X if isinstance(X, Cases) else as_cases(X, meanings=meanings_under(measure, meanings))
    if len(cases) < 2:
        raise InputError("A measure is described by the distances between rows, so give at least two.")
    fitted = fit_measure(measure, cases)
    if not fitted.schemas:
        raise InputError(f"{fitted.name!r} is a function or a matrix, which has no columns to describe it by.")
    return describe_fitted(fitted, cases, fitted.mean_shares(cases.X), most)


def describe_fitted(
    fitted: FittedMeasure, cases: Cases, shares: pd.Series, most: int = _MOST_COLUMNS
) -> MeasureDescription:
    """Shares are measured on a sample, so a caller that shows them already passes its own."""
    rows = cases.X.sample(min(len(cases), _MOST_ROWS), random_state=0)
    typical = _typical_distance(fitted, rows.iloc[:_ROWS_FOR_TYPICAL])

    records, findings = [], {}
    for name in counting_columns(shares).index[:most]:
        column, encoded = fitted.encoded_column(rows, name)
        contrasts = column.contrasts(encoded)
        if not contrasts:
            compared = column.about(column.comparison)
            findings[name] = f"{str(name)!r} counts by {compared}." if compared else f"{str(name)!r} hardly varies."
            continue
        distances = pd.Series(_distances_of(contrasts, fitted, rows, name)) / typical
        by_change = distances.groupby([contrast.label for contrast in contrasts], sort=False).mean()
        records += [(name, change, distance) for change, distance in by_change.items()]
        findings[name] = _finding(str(name), by_change, contrasts[0].is_step)
    frame = pd.DataFrame(records, columns=["column", "change", "distance"])
    return MeasureDescription(column_words(shares), shares, frame, findings)


def _typical_distance(measure: FittedMeasure, rows: pd.DataFrame) -> float:
    distances = measure.space(rows).distances(np.arange(len(rows)))
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def _distances_of(contrasts: list[Contrast], measure: FittedMeasure, rows: pd.DataFrame, name: Any) -> list[float]:
    """For each contrast, the mean distance between a row with its first cell, and the same row with its second."""
    tried = np.arange(min(len(rows), _ROWS_TRIED))
    donors = np.repeat([(contrast.first, contrast.second) for contrast in contrasts], len(tried))
    space = measure.space_with(rows.iloc[np.resize(tried, len(donors))], name, rows.iloc[donors])
    distances = []
    for contrast, (before, after) in zip(contrasts, np.arange(len(donors)).reshape(-1, 2, len(tried)), strict=True):
        between = space.take(after).distances(tried, space.take(before))
        distances.append(float(between.diagonal().mean() * contrast.factor))
    return distances


def _finding(name: str, by_change: pd.Series, are_steps: bool) -> str:
    if not are_steps or len(by_change) == 1:
        middle = len(by_change) // 2
        change = f"{'a change from ' if are_steps else ''}{by_change.index[middle]}"
        return f"In {name!r}, {change} counts as {by_change.iloc[middle]:.0%} of the distance between random rows."
    if by_change.max() <= _UNEVEN * by_change.mean():
        return f"In {name!r}, {_EVEN}"
    return f"In {name!r}, a change from {by_change.idxmax()} counts most."
