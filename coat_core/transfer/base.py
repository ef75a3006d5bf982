"""What the classifier and the regressor share."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.estimator import TableEstimator, checked_outcomes
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import InputError, unknown_name
from coat_core.learning.again import knows_outcomes
from coat_core.measures import FittedMeasure, MeasureChoice, fit_measure, measure_notes
from coat_core.measures.mixed import has_compounds, ordinary_columns
from coat_core.measures.registry import PRECOMPUTED, is_saved
from coat_core.parallel import Progress, notebook_progress
from coat_core.transfer.automatic import AUTO, STANDARD_MEASURE, automatic_measure, calibrate_automatically
from coat_core.transfer.calibration import Calibration, calibrate_learned, calibrate_under, calibration_splits
from coat_core.transfer.candidates import Candidates, default_candidates
from coat_core.transfer.delta import DeltaGamma
from coat_core.transfer.explanation import Explanation, explain_case
from coat_core.transfer.order import in_standard_order
from coat_core.transfer.unfamiliar import Familiarity

RULES = ("calibrated", "paper")
_SCORES_A_BATCH = 100_000  # Queries × classes.
_PAIRS_A_BATCH = 50_000_000  # Queries × training cases: about a second, so that progress moves.


class CoATModel(TableEstimator):
    measure: MeasureChoice
    rule: str
    measure_: FittedMeasure
    _candidates_name: str  # The fitted attribute that holds the sorted candidates.

    def fit(self, X: Any, y: Any, *, groups: Any = None, time: Any = None) -> Self:
        """Train on rows with known outcomes.

        Parameters
        ----------
        X : array or data frame
            The rows. Columns may be of mixed kinds and have gaps.
        y : array-like
            Their outcomes. Rows without one are left out, with a note.
        groups, time : array-like or column name, optional
            A value for each row, or a column of X, which is then no feature. While the calibrated rule learns how far
            to trust near rows, a row then sees neither its own group nor later rows. Give them if new rows will come
            from new groups, or from later.

        Returns
        -------
        self
        """
        outcomes = checked_outcomes(y)
        comparison = self._comparison(outcomes)
        if self.rule not in RULES:
            raise unknown_name("rule", self.rule, RULES)
        frame = _in_one_piece(self._training_rows(X))
        given = as_cases(frame, outcomes, comparison, groups=groups, time=time)
        cases, self._not_features = in_standard_order(given), frame.columns.difference(given.X.columns, sort=False)
        candidates = self._candidates(cases.outcomes)
        if self._measure_is(AUTO):
            self.measure_ = automatic_measure(cases)
            notes = self.measure_.notes
        else:
            # The columns of a matrix of distances follow the caller's order of rows, and so do those of new rows.
            self.measure_ = fit_measure(self.measure, given if self._measure_is(PRECOMPUTED) else cases)
            notes = measure_notes(self.measure, self.measure_, cases)
        self._delta = DeltaGamma(self.measure_.space_of(cases), candidates)
        self._measures, self._calibration = self._calibrate(cases)
        self._familiarity = self._fit_familiarity(cases)
        setattr(self, self._candidates_name, candidates.values[candidates.sorted_order])
        self.notes_, self._index, self._target = cases.notes + notes, cases.X.index, cases.target
        return self

    def delta_gamma(self, X: Any, *, progress: Progress | None = None) -> Integers:
        """Queries × candidates: the inversions that each row would add to Γ with each outcome, under `measure_`."""
        frame = self._new_rows(X)
        progress = progress or notebook_progress("Counting inversions")
        return self._delta.totals(self.measure_.space(frame), progress)[:, self._delta.candidates.sorted_order]

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows: first the warnings, then such things as categories that training never saw."""
        return self.warnings_on(X) + self.measure_.notes_on(self._new_rows(X))

    def warnings_on(self, X: Any) -> list[str]:
        """Reasons to distrust the answers for new rows: a row with no known value, or far from every training row."""
        frame = self._new_rows(X)
        return self._familiarity.warnings(frame)

    def explain(self, row: Any, *, most: int = 10) -> Explanation:
        """Explain one prediction, with the `most` training cases that weigh most.

        `row` is a table of one row, a dict or series of its cells by name, or a list of them in order.
        """
        frame = self._new_rows([list(row)] if isinstance(row, list | np.ndarray) and np.ndim(row) == 1 else row)
        if len(frame) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        queries = [measure.space(frame) for measure in self._measures]
        found, warnings = (
            explain_case(self._delta, self._calibration, queries, self._index, most),
            self._familiarity.warnings(frame),
        )
        return replace(found, notes=warnings + self.measure_.notes_on(frame), warnings=warnings, target=self._target)

    def _calibrate(self, cases: Cases) -> tuple[list[FittedMeasure], Calibration | None]:
        if self.rule == "paper":
            return [self.measure_], None
        if self._measure_is(AUTO) and ordinary_columns(cases.X):
            return calibrate_automatically(cases, self.measure_)
        if knows_outcomes(self.measure_, cases):
            return [self.measure_], calibrate_learned(cases, self.measure_, self._delta.space)
        splits = calibration_splits(cases) if cases.structure else None
        return [self.measure_], calibrate_under(self._delta.space, cases.outcomes, cases.structure, splits)

    def _fit_familiarity(self, cases: Cases) -> Familiarity:
        """Ranks and learned weights would hide a wild value, so a stock measure gives way to standardised columns."""
        is_stock = isinstance(self.measure, str) and not is_saved(self.measure) and not self._measure_is(PRECOMPUTED)
        if not is_stock or has_compounds(cases):
            return Familiarity(self.measure_, self._delta.space)
        standard = fit_measure(STANDARD_MEASURE, cases)
        return Familiarity(standard, standard.space_of(cases))

    def _new_rows(self, X: Any) -> pd.DataFrame:
        """New rows may hold the columns that gave the groups and the time, which are no features."""
        frame = _in_one_piece(super()._new_rows(X))
        return frame.drop(columns=self._not_features, errors="ignore") if len(self._not_features) else frame

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "notes_")

    def _comparison(self, y: pd.Series) -> OutcomeChoice:
        """How the outcomes compare. Each estimator refuses the choices that belong to the other."""
        raise NotImplementedError

    def _candidates(self, outcome: Outcome) -> Candidates:
        return default_candidates(outcome)

    def _measure_is(self, name: str) -> bool:
        return isinstance(self.measure, str) and self.measure == name

    def _scores(self, X: Any) -> Floats:
        frame = self._new_rows(X)
        if (calibration := self._calibration) is None:
            raise InputError("This model was fitted with the paper's rule. Fit it again to use the calibrated one.")
        size = _SCORES_A_BATCH // (len(calibration.outcome.levels) if calibration.outcome.has_classes else 1)
        size, parts = min(size, _PAIRS_A_BATCH // len(calibration.outcome) + 1), []
        progress = notebook_progress("Predicting")
        for start in range(0, len(frame), size):
            parts.append(calibration.scores([each.space(frame.iloc[start : start + size]) for each in self._measures]))
            if progress:
                progress(min((start + size) / len(frame), 1.0))
        return np.concatenate(parts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._measure_is(PRECOMPUTED)
        return tags


def _in_one_piece(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy joins columns of one type into one array. Otherwise pandas visits each of a wide table's at every step."""
    return frame.copy() if frame.shape[1] > len(frame) else frame
