"""The learner, as a scikit-learn transformer."""

from dataclasses import replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from threadpoolctl import ThreadpoolController

from coat_core.arrays import Floats
from coat_core.cases.cases import labelled
from coat_core.cases.estimator_checks import checked_outcomes, checked_rows
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.cases.sampling import Sampler
from coat_core.errors import InputError, unknown_name
from coat_core.learning.descent import Shape
from coat_core.learning.selection import CANDIDATES, learn_shape
from coat_core.learning.smooth_count import Singles
from coat_core.learning.starting_measure import starting_measure
from coat_core.measures.learned import LearnedMeasure
from coat_core.measures.seen import SeenRows, row_hashes
from coat_core.measures.transformers import check_feature_names, mixed_input_tags, new_rows, remember_columns
from coat_core.parallel import Progress

MOST_ROWS = 20_000
_MOST_CELLS = 20_000_000
_FEWEST_DISTINCT = 0.8  # Below this share of distinct rows, a new row often equals a seen one by chance.
_FAINTEST_DIRECTION = 1e-3  # As a share of the squared distance.
_DIGITS = 6


class MeasureLearner(TransformerMixin, BaseEstimator):
    """Learn a measure under which similar rows have similar outcomes. This is ours, not the CoAT paper's.

    `kind` is 'weights' (one for each numeric column and each category), 'map' (a linear map as well), or 'auto', which
    chooses on validation rows by their rate and k-NN score. X may have mixed columns and gaps; `outcome` is as in
    `complexity`. A table of more than 20,000 rows is sampled.

    Euclidean distance between the rows of `transform(X)` is the measure. After `fit`, `measure_` is the measure itself,
    `kind_` what was chosen, `validation_` the figures behind that choice, and `notes_` what was assumed. Judge the
    measure on other rows only: `learn_measure` does that for you.
    """

    def __init__(self, *, kind: str = "auto", outcome: OutcomeChoice = "auto", random_state: Any = 0) -> None:
        self.kind = kind
        self.outcome = outcome
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        frame, outcomes = checked_rows(X), checked_outcomes(y)
        usable = labelled(frame, outcomes, self.outcome)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        target = "" if outcomes.name is None else str(outcomes.name)
        self.measure_, self.kind_, self.validation_, notes = learn(usable.X, usable.outcome, target, self.kind, seed)
        self.notes_ = usable.notes + notes
        remember_columns(self, frame)
        return self

    def transform(self, X: Any) -> Floats:
        rows = new_rows(self, X)
        return np.ascontiguousarray(self.measure_.space(rows).values.T)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_feature_names(self, input_features)
        return np.array(self.measure_.coordinate_names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = mixed_input_tags(super().__sklearn_tags__())
        tags.target_tags.required = True
        return tags


def learn(
    X: pd.DataFrame, outcome: Outcome, target: str, kind: str, seed: int, progress: Progress | None = None
) -> tuple[LearnedMeasure, str, pd.DataFrame, list[str]]:
    """The measure, the candidate that was chosen, all candidates' validation figures, and notes."""
    if not isinstance(kind, str) or kind not in CANDIDATES:
        raise unknown_name("kind of learned measure", kind, CANDIDATES)
    sampler = Sampler(outcome, seed)
    cases = sampler.draw(MOST_ROWS, rare_share=0.02).cases
    start, encoded = starting_measure(X.iloc[cases])
    if (affordable := max(_MOST_CELLS // len(start.weights), 1_000)) < len(cases):
        cases = sampler.draw(affordable, rare_share=0.02).cases
        start, encoded = starting_measure(X.iloc[cases])
    inputs = start.inputs(encoded)
    if not (varies := np.ptp(inputs, axis=1) > 0).any():
        raise InputError("No column varies among these rows, so there is nothing to learn from. Add other columns.")
    centred = np.ascontiguousarray((inputs - inputs.mean(axis=1, keepdims=True))[varies].T, dtype=np.float32)
    with _libraries().limit(limits=1, user_api="blas"):  # The products are small: threads only wait for each other.
        chosen, shape, validation = learn_shape(
            centred, outcome.take(cases), kind, np.random.default_rng(seed), progress
        )
        strongest = _strongest_directions(shape, centred)
    weights, directions = np.zeros(len(varies)), np.zeros((len(strongest), len(varies)))
    weights[varies], directions[:, varies] = _rounded(shape.weights), _rounded(strongest)
    seen = SeenRows.of(encoded) if len(np.unique(row_hashes(encoded))) >= _FEWEST_DISTINCT * len(cases) else None
    measure = replace(start, weights=weights, directions=directions, target=target, rows=len(cases), seen=seen)
    sampled = [f"Learned from a random sample of {len(cases):,} of {len(X):,} rows."] if len(cases) < len(X) else []
    return measure, chosen, validation, [*sampled, *_column_notes(measure, X.iloc[cases])]


def _strongest_directions(shape: Shape, inputs: Singles) -> Singles:
    """The same map, turned so that its first direction spreads the rows most, and without the faint ones."""
    if not len(shape.directions):
        return shape.directions
    along = inputs @ shape.directions.T
    spreads, turn = np.linalg.eigh(along.T @ along / len(along))
    return (turn.T @ shape.directions)[spreads > _FAINTEST_DIRECTION][::-1]


def _rounded(numbers: np.ndarray) -> Floats:
    """Short decimals, which keep the measure's file small."""
    return np.array([float(f"{number:.{_DIGITS}g}") for number in numbers.ravel().tolist()]).reshape(numbers.shape)


def _column_notes(measure: LearnedMeasure, X: pd.DataFrame) -> list[str]:
    return [*measure.schema.remarks, *measure.notes_on(X)]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
