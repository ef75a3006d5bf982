"""The door for scikit-learn estimators. Refusals use the words that scikit-learn's own checks look for."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from coat_core.cases.cases import as_frame, as_series, has_names
from coat_core.cases.outcome import FEWEST_CASES
from coat_core.errors import InputError, listed


class TableEstimator(BaseEstimator):
    """An estimator whose X may have mixed columns and gaps."""

    def _training_rows(self, X: Any) -> pd.DataFrame:
        """Check X, and set `n_features_in_` and `feature_names_in_`."""
        frame = checked_rows(X)
        validate_data(self, frame if has_names(frame) else np.empty((1, frame.shape[1])), skip_check_array=True)
        return frame

    def _new_rows(self, X: Any) -> pd.DataFrame:
        """Named columns may come in any order and with others beside them, which `validate_data` would refuse."""
        check_is_fitted(self)
        frame = checked_rows(X)
        if not (has_names(frame) and hasattr(self, "feature_names_in_")) and frame.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame

    def _check_input_features(self, given: Any) -> None:
        check_is_fitted(self)
        if given is None:
            return
        if list(given) != list(known := getattr(self, "feature_names_in_", given)):
            raise InputError(f"input_features is not equal to feature_names_in_, which are {listed(known)}.")
        if len(given) != self.n_features_in_:
            raise InputError(f"input_features should have length equal to the {self.n_features_in_} columns of X.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "measure_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


def checked_rows(X: Any) -> pd.DataFrame:
    """A table of rows; or one row, as a dict or a series of its cells by name."""
    if type(X) is dict and all(np.ndim(cell) == 0 for cell in X.values()):
        X = [X]
    elif isinstance(X, pd.Series) and len(X) and all(isinstance(name, str) for name in X.index):
        X = [X.to_dict()]
    elif len(getattr(X, "shape", "..")) == 1 or (isinstance(X, list | tuple) and X and np.isscalar(X[0])):
        raise InputError("X needs a row for each case. Reshape your data: write [row] for a single one.")
    frame = as_frame(X)
    if isinstance(X, pd.DataFrame):
        frame.attrs = X.attrs  # They hold the columns that `select_cases` left out.
    if not len(frame):
        raise InputError("X has no rows. Give at least one.")
    if not frame.shape[1]:
        raise InputError(f"X has 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required.")
    return frame


def checked_outcomes(y: Any) -> pd.Series:
    if y is None:
        raise InputError("CoAT requires y to be passed, but the target y is None.")
    outcomes = as_series(y)
    if len(outcomes) < FEWEST_CASES:
        raise InputError(f"A triple needs {FEWEST_CASES} cases, and there are too few: n_samples = {len(outcomes)}.")
    if len(getattr(y, "shape", ())) == 2:
        warnings.warn("A column-vector y was passed when a 1d array was expected.", DataConversionWarning, stacklevel=4)
    return outcomes
