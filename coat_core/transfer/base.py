"""What the classifier and the regressor share."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.estimator import TableEstimator
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import InputError, unknown_name
from coat_core.measures import FittedMeasure, MeasureChoice, fit_measure, measure_notes
from coat_core.measures.registry import PRECOMPUTED
from coat_core.parallel import Progress
from coat_core.transfer.automatic import AUTO, STARTING_MEASURE, calibrate_automatically, weighted_measure
from coat_core.transfer.calibration import Calibration, calibrate, rehearse
from coat_core.transfer.candidates import Candidates, default_candidates
from coat_core.transfer.delta import DeltaGamma
from coat_core.transfer.explanation import Explanation, explain_case
from coat_core.transfer.nearest import MOST_LEVELS

RULES = ("calibrated", "paper")
_SCORES_A_BATCH = 100_000  # Queries × classes.


class CoATModel(TableEstimator):
    measure: MeasureChoice
    rule: str

    def delta_gamma(self, X: Any, *, progress: Progress | None = None) -> Integers:
        """Queries × candidates: the inversions that each row would add to Γ with each outcome, under `measure_`."""
        frame = self._new_rows(X)
        return self._delta.totals(self.measure_.space(frame), progress)[:, self._delta.candidates.sorted_order]

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows, such as categories that training never saw."""
        frame = self._new_rows(X)
        return self.measure_.notes_on(frame)

    def explain(self, row: Any, *, most: int = 10) -> Explanation:
        """Explain one prediction, with the `most` training cases that weigh most.

        `row` is a table of one row, a dict or series of its cells by name, or a list of them in order.
        """
        frame = self._new_rows([list(row)] if isinstance(row, list | np.ndarray) and np.ndim(row) == 1 else row)
        if len(frame) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        queries = [measure.space(frame) for measure in self._measures]
        return explain_case(self._delta, self._calibration, queries, self._index, most, self.notes_on(frame))

    def _fit(self, X: Any, y: pd.Series, outcome: OutcomeChoice) -> None:
        if self.rule not in RULES:
            raise unknown_name("rule", self.rule, RULES)
        cases = as_cases(self._training_rows(X), y, outcome)
        choice = STARTING_MEASURE if self._measure_is(AUTO) else self.measure
        fitted, candidates = fit_measure(choice, cases), self._candidates(cases.outcomes)
        if len(candidates.outcome.levels) > MOST_LEVELS:
            raise InputError(f"There are over {MOST_LEVELS:,} different outcomes. Train on a sample of the rows.")
        self.measure_ = weighted_measure(cases) if self._measure_is(AUTO) else fitted
        self._delta = DeltaGamma(self.measure_.space_of(cases), candidates)
        self._measures, self._calibration = self._calibrate(cases)
        self.notes_, self._index = cases.notes + measure_notes(choice, fitted, cases), cases.X.index

    def _calibrate(self, cases: Cases) -> tuple[list[FittedMeasure], Calibration | None]:
        if self.rule == "paper":
            return [self.measure_], None
        if self._measure_is(AUTO):
            return calibrate_automatically(cases, self.measure_)
        space = self._delta.space
        return [self.measure_], calibrate([space], [rehearse(space, cases.outcomes)], cases.outcomes)

    def _candidates(self, outcome: Outcome) -> Candidates:
        return default_candidates(outcome)

    def _measure_is(self, name: str) -> bool:
        return isinstance(self.measure, str) and self.measure == name

    def _scores(self, X: Any) -> Floats:
        frame = self._new_rows(X)
        if (calibration := self._calibration) is None:
            raise InputError("This model was fitted with the paper's rule. Fit it again to use the calibrated one.")
        size = _SCORES_A_BATCH // (len(calibration.outcome.levels) if calibration.outcome.has_classes else 1)
        batches = (frame.iloc[start : start + size] for start in range(0, len(frame), size))
        return np.concatenate([calibration.scores([each.space(rows) for each in self._measures]) for rows in batches])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._measure_is(PRECOMPUTED)
        return tags
