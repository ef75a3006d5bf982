"""What the classifier and the regressor share."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_cases, as_series, has_names
from coat_core.cases.estimator import TableEstimator, checked_outcomes
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.cases.spare import table_of
from coat_core.errors import InputError, unknown_name
from coat_core.learning.learners import learn
from coat_core.measures import FittedMeasure, MeasureChoice, measure_notes
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.registry import PRECOMPUTED
from coat_core.model.answers import Answers, answer_rows
from coat_core.model.explanation import Explanation
from coat_core.model.paper_rule import PaperRule
from coat_core.model.predictor import Predictor
from coat_core.noticing import settle
from coat_core.parallel import Progress, notebook_progress
from coat_core.tables import Table, read_table
from coat_core.tables.reading import Reading
from coat_core.tables.table import as_table
from coat_core.transfer.candidates import Candidates, default_candidates
from coat_core.validation.candidates import stock_candidates
from coat_core.validation.held_out import fittable
from coat_core.validation.selection import FEWEST_ROWS, select_measure
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import FIVE_NEIGHBOURS, votes_for

AUTO = "auto"
RULES = ("calibrated", "paper")
_CELLS_A_BLOCK = 2_000_000  # Rows × classes.


class CoATModel(TableEstimator):
    measure: MeasureChoice
    rule: str
    k: int | str
    meanings: MeaningChoice
    measure_: FittedMeasure
    predictor_: Predictor
    _candidates_name: str  # The fitted attribute that holds the sorted candidates.

    def fit(self, X: Any, y: Any, *, groups: Any = None, time: Any = None) -> Self:
        """Train on rows with known outcomes.

        Parameters
        ----------
        X : array or data frame
            The rows. Columns may be of mixed kinds and have gaps.
        y : array-like
            Their outcomes. Rows without one are left out, with a note.
        groups, time : array-like, column name or False, optional
            While the measure and the vote are chosen, a row sees neither its own group nor later rows. A column that
            gives them is no feature. By default clear ones are noticed, and False says that there are none.

        Returns
        -------
        self
        """
        outcomes = checked_outcomes(y)
        comparison = self._comparison(outcomes)
        frame = _in_one_piece(self._training_rows(X))
        cases = as_cases(frame, outcomes, comparison, groups=groups, time=time, meanings=self.meanings)
        table = table_of(X)
        return self._fit(cases, 0, table and table.reading, None)

    def fit_cases(
        self, cases: Cases, reading: Reading | None = None, seed: int = 0, progress: Progress | None = None
    ) -> Self:
        """`fit`, for the result of `select_cases`. `reading` is its table's, by which new files will be read."""
        self._training_rows(cases.X)
        return self._fit(cases, seed, reading, progress)

    def _fit(self, cases: Cases, seed: int, reading: Reading | None, progress: Progress | None) -> Self:
        if self.rule not in RULES:
            raise unknown_name("rule", self.rule, RULES)
        votes = votes_for(self.k)
        scoring = self._scoring(cases.outcomes)
        if self._measure_is(AUTO) and len(cases) >= FEWEST_ROWS:
            cases = settle(cases)
            predictor = Predictor.of(cases, select_measure(cases, votes, scoring, seed, progress=progress))
        elif self.rule == "paper":
            predictor = Predictor.untested(cases, self._fitted_measure(cases), FIVE_NEIGHBOURS, scoring)
        else:
            given = None if self._measure_is(AUTO) else fittable(self.measure, cases)
            cases = settle(cases, given) if isinstance(given, FittedMeasure) else settle(cases)
            measure = given if isinstance(given, FittedMeasure) else self._fitted_measure(cases)
            predictor = Predictor.under(cases, measure, votes, scoring, seed, progress)
        chosen = predictor.measure.name if self._measure_is(AUTO) else self.measure
        notes = [
            *(hint.message for hint in cases.hints),
            *cases.notes,
            *measure_notes(chosen, predictor.measure, cases),
        ]
        return self.adopt(predictor, notes, reading)

    def adopt(self, predictor: Predictor, notes: list[str], reading: Reading | None = None) -> Self:
        """Become the fitted estimator of this predictor."""
        if not hasattr(self, "n_features_in_"):
            self._training_rows(predictor.cases.X)
        self.__dict__.pop("reading_", None)
        if reading is not None:
            self.reading_ = reading
        self.predictor_ = predictor
        self.measure_ = predictor.measure
        self.vote_ = predictor.vote
        self.promise_ = predictor.promise
        candidates = self._candidates(predictor.cases.outcomes)
        self._paper_rule = PaperRule(predictor, candidates)
        setattr(self, self._candidates_name, candidates.values[candidates.sorted_order])
        self.notes_ = notes
        return self

    @cached_property
    def reading_(self) -> Reading:
        """How new files and dicts are read: as the training table was, or as its frame suggests."""
        check_is_fitted(self)
        cases = self.predictor_.cases
        frame = cases.X.loc[:, ~cases.X.columns.duplicated()]
        if cases.target and cases.target not in frame.columns and not cases.outcomes.dated:
            frame = frame.assign(**{cases.target: cases.y.array})
        return as_table(frame).reading

    def answer(self, new: Any, level: float = 0.9, *, y: Any = None, progress: Progress | None = None) -> Answers:
        """Predict some rows, and say how sure each answer is.

        Parameters
        ----------
        new : data frame, array, dict or Table
            A dict is read as a row of the training file would be.
        level : float
            How often a number's range, or a row's plausible classes, should hold the truth.
        y : array-like, optional
            The rows' true outcomes, to score the answers by. A column with the outcome's name serves as well.
        progress : callable, optional
            Hears the share of the work that is done.

        Returns
        -------
        Answers

        Examples
        --------
        >>> iris = cc.load_dataset("iris").frame
        >>> model = cc.CoATClassifier("gower").fit(iris.iloc[:, :4], iris["species"])
        >>> model.answer(iris.head(1)).frame["plausible"].tolist()
        [('setosa',)]
        """
        if self.rule == "paper":
            raise InputError("The paper's rule has no chances or ranges. Call predict, or fit the calibrated rule.")
        rows, notes = self._read(new)
        target = self.predictor_.cases.target
        truth = rows[target] if y is None and target and target in rows.columns else y
        if truth is not None and len(truth := as_series(truth)) != len(rows):
            raise InputError(f"There are {len(rows):,} new rows and {len(truth):,} outcomes. Give one outcome a row.")
        progress = progress or notebook_progress("Predicting")
        return answer_rows(self.predictor_, rows, level, truth, notes, progress)

    def explain(self, row: Any, *, most: int = 10) -> Explanation:
        """Explain one prediction by the `most` nearest voters, or under the paper's rule the cases that weigh most.

        `row` is a table of one row, a dict or series of its cells by name, or a list of them in order.
        """
        frame, notes = self._read([list(row)] if isinstance(row, list | np.ndarray) and np.ndim(row) == 1 else row)
        if len(frame) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        asked = self.predictor_.ask(frame)
        warnings = self.predictor_.doubts(asked).in_all()
        notes = [*warnings, *notes, *self._notes_on(asked.rows, asked.versions.unknown)]
        return Explanation(
            notes, warnings, self.rule == "paper", self.predictor_, self._paper_rule, asked, max(most, 0)
        )

    def delta_gamma(self, X: Any, *, progress: Progress | None = None) -> Integers:
        """Queries × candidates: the inversions that each row would add to Γ with each outcome, under `measure_`."""
        return self._totals(X, progress)[:, self._paper_rule.candidates.sorted_order]

    def by_papers_rule(self, X: Any, *, progress: Progress | None = None) -> np.ndarray:
        """The candidate with the lowest ΔΓ for each row, whichever rule the model itself follows."""
        totals = self._totals(X, progress)
        return self._paper_rule.candidates.values[self._paper_rule.ranked(totals)[:, 0]]

    def _totals(self, X: Any, progress: Progress | None) -> Integers:
        frame, _ = self._read(X)
        rows = self.predictor_.aligned(frame) if self.measure_.kind else frame
        progress = progress or notebook_progress("Counting inversions")
        return self._paper_rule.delta.totals(self.measure_.space(rows), progress)

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows: first the warnings, then such things as categories that training never saw."""
        frame, notes = self._read(X)
        asked = self.predictor_.ask(frame)
        return [*self.predictor_.doubts(asked).in_all(), *notes, *self._notes_on(asked.rows, asked.versions.unknown)]

    def warnings_on(self, X: Any) -> list[str]:
        """Reasons to distrust the answers for new rows: a row with no known value, or far from every training row."""
        frame, _ = self._read(X)
        return self.predictor_.doubts(self.predictor_.ask(frame)).in_all()

    def _notes_on(self, rows: pd.DataFrame, filled: np.ndarray) -> list[str]:
        """The measure's own rule for gaps holds only where no donor stood in."""
        if self.rule == "paper" or not filled.any():
            return self.measure_.notes_on(rows)
        names = ", ".join(repr(str(name)) for name in rows.columns[filled.any(axis=0)][:6])
        note = f"Where {names} is unknown, the vote is pooled over the values that some similar cases have there."
        return [note, *self.measure_.notes_on(self.predictor_.ask(rows).versions.rows)]

    def _votes(self, X: Any) -> Floats:
        frame, _ = self._read(X)
        predictor, outcome = self.predictor_, self.predictor_.cases.outcomes
        size = _CELLS_A_BLOCK // (len(outcome.levels) if outcome.has_classes else 100)
        progress = notebook_progress("Predicting")
        parts = []
        for start in range(0, len(frame), size):
            parts.append(predictor.votes(predictor.ask(frame.iloc[start : start + size])))
            if progress:
                progress(min((start + size) / len(frame), 1.0))
        return np.concatenate(parts)

    def _read(self, X: Any) -> tuple[pd.DataFrame, list[str]]:
        """New rows as a frame, and notes on how they were read. Cells that were typed by name are read as a file's."""
        check_is_fitted(self)
        known = self.predictor_.cases.X
        is_typed_by_name = isinstance(X, dict) or (isinstance(X, list) and len(X) and isinstance(X[0], dict))
        if is_typed_by_name and has_names(known) and self.measure_.kind:
            X = read_table(X, like=self.reading_)
        frame = _in_one_piece(self._new_rows(X.frame if isinstance(X, Table) else X))
        if has_names(known) and not has_names(frame) and frame.shape[1] == len(self.feature_names_in_):
            frame = frame.set_axis(self.feature_names_in_, axis="columns")  # An array has all the columns of `fit`.
        elif not has_names(known) and frame.shape[1] > known.shape[1]:  # Those that gave the groups or the time go.
            frame = frame.loc[:, frame.columns.isin(known.columns)]
        return frame, X.notes if isinstance(X, Table) else []

    def _fitted_measure(self, cases: Cases) -> FittedMeasure:
        """The measure that was asked for. For 'auto' on too few rows to choose by, it is the plain one."""
        given = (
            next(iter(stock_candidates(cases, None).values()))
            if self._measure_is(AUTO)
            else fittable(self.measure, cases)
        )
        return learn(given, cases) if isinstance(given, Recipe) else given

    def _comparison(self, y: pd.Series) -> OutcomeChoice:
        """How the outcomes compare. Each estimator refuses the choices that belong to the other."""
        raise NotImplementedError

    def _scoring(self, outcome: Outcome) -> Scoring:
        return Scoring.of(outcome)

    def _candidates(self, outcome: Outcome) -> Candidates:
        return default_candidates(outcome)

    def _measure_is(self, name: str) -> bool:
        return isinstance(self.measure, str) and self.measure == name

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "notes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._measure_is(PRECOMPUTED)
        return tags


def _in_one_piece(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy joins columns of one type into one array. Otherwise pandas visits each of a wide table's at every step."""
    return frame.copy() if frame.shape[1] > len(frame) else frame
