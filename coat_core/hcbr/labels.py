"""Labels to integer codes."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import DataConversionWarning

from coat_core.errors import InputError, counted, listed

_USE_INDICATORS = "For several labels a case, give y as a 0/1 matrix, such as MultiLabelBinarizer makes."


def read_labels(y: Any, n_cases: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes and each case's code or, if y has several columns, their names and a 0/1 matrix."""
    if y is None:
        raise InputError("HCBR requires y to be passed, but the target y is None.")
    if sparse.issparse(y):
        y = y.toarray()
    values = y if isinstance(y, pd.Series) else _label_array(y)
    if values.ndim not in (1, 2) or len(values) != n_cases:
        raise InputError(
            f"There are {counted(n_cases, 'case')}, but y has the shape {values.shape}: give a label a case."
        )
    if values.ndim == 1:
        return _class_codes(values)
    if values.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=3)
        return _class_codes(values[:, 0])
    if pd.isna(values).any() or not np.isin(values, (0, 1)).all():
        raise InputError("With several labels a case, y must hold only 0 and 1, in one column a label.")
    names = y.columns.to_numpy() if isinstance(y, pd.DataFrame) else np.arange(values.shape[1])
    return names, values.astype(np.intp)


def _label_array(y: Any) -> np.ndarray:
    # NumPy would turn the gap in ["a", nan] into the class "nan".
    if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
        return np.array(y, dtype=object)
    try:
        return np.asarray(y)
    except ValueError:
        raise InputError(_USE_INDICATORS) from None


def _class_codes(labels: pd.Series | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        codes, found = pd.factorize(labels)
    except TypeError:
        raise InputError(_USE_INDICATORS) from None
    if (missing := np.flatnonzero(codes < 0)).size:
        raise InputError(
            f"Input y contains NaN: {counted(missing.size, 'case has', 'cases have')} no label, "
            f"first at position {missing[0]}. Fill the labels in or leave those cases out."
        )
    classes = np.asarray(found)
    if classes.dtype == object and not any(isinstance(label, str) for label in classes):
        classes = pd.Series(classes).infer_objects().to_numpy()
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == np.round(classes))).all():
        raise InputError("Unknown label type: continuous. HCBR predicts classes, so cut the numbers into ranges first.")
    classes, ranks = _sorted_classes(classes)
    return classes, ranks[codes]


def _sorted_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct labels in order, and the place of each given label among them."""
    try:
        return np.unique(labels, return_inverse=True)
    except TypeError:
        raise InputError(f"The labels mix texts and numbers ({listed(labels)}): make them all of one type.") from None


def merged_classes(
    classes: np.ndarray, labels: np.ndarray, other_classes: np.ndarray, other_labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Recode two lists of labels over the union of their classes."""
    # NumPy would quietly turn numbers into texts to join them.
    mixed = (classes.dtype.kind == "U") != (other_classes.dtype.kind == "U")
    merged, places = _sorted_classes(np.concatenate([classes, other_classes], dtype=object if mixed else None))
    return merged, places[labels], places[len(classes) + other_labels]
