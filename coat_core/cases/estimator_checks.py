"""Check X and y as scikit-learn's conventions ask, with refusals in the words that its checks look for."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from coat_core.cases.cases import as_frame, as_series
from coat_core.cases.outcome import FEWEST_CASES, OutcomeChoice, guess_outcome, has_outcome
from coat_core.errors import InputError


def checked_rows(X: Any) -> pd.DataFrame:
    """A table of rows; or one row, as a dict or a series of its cells by name."""
    if type(X) is dict and all(np.ndim(cell) == 0 for cell in X.values()):
        X = [X]
    elif isinstance(X, pd.Series) and len(X) and all(isinstance(name, str) for name in X.index):
        X = [X.to_dict()]
    elif len(getattr(X, "shape", "..")) == 1 or (isinstance(X, list | tuple) and X and np.isscalar(X[0])):
        raise InputError("X needs a row for each case. Reshape your data: write [row] for a single one.")
    frame = as_frame(X)
    if not len(frame):
        raise InputError("X has no rows. Give at least one.")
    if not frame.shape[1]:
        raise InputError(f"X has 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required.")
    if any(dtype.kind == "c" for dtype in frame.dtypes):
        raise InputError("Complex data not supported. Split each number into its real and imaginary parts.")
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


def class_outcome(y: pd.Series, choice: OutcomeChoice) -> OutcomeChoice:
    """How a classifier compares outcomes: never as numbers."""
    if y.nunique() == 1:
        raise InputError(f"The outcome has only one class, {str(y.dropna().iloc[0])!r}. Give cases of at least two.")
    if not isinstance(choice, str) or choice == "class":
        return choice
    if choice != "auto":
        raise InputError(
            f"A classifier's outcome is 'auto', 'class', the classes in order or a table of gaps, not {choice!r}. "
            "For numbers, use CoATRegressor."
        )
    if not (isinstance(guess := guess_outcome(y), str) and guess == "numeric"):
        return guess
    if (y[has_outcome(y)] % 1 != 0).any():
        raise InputError("Unknown label type: continuous. Use CoATRegressor, or pass outcome='class'.")
    return "class"


def number_outcome(choice: OutcomeChoice) -> str:
    if not (isinstance(choice, str) and choice in ("auto", "numeric", "relative")):
        raise InputError("A regressor's outcome is 'numeric' or 'relative'. For classes, use CoATClassifier.")
    return "relative" if choice == "relative" else "numeric"
