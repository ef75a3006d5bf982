"""Any measure as a step in a scikit-learn pipeline: as coordinates where it has them, and else as distances."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from coat_core.arrays import Floats
from coat_core.cases.estimator_checks import checked_rows
from coat_core.errors import InputError, listed
from coat_core.measures import Training, fit_measure
from coat_core.measures.coordinates import coordinate_names, coordinates, minkowski_power


class MeasureTransformer(TransformerMixin, BaseEstimator):
    """Turn rows into coordinates whose Minkowski distance, of power `p`, puts all pairs in the measure's order.

    `measure` is a name, which is fitted on the training rows; or a fitted measure or the path of its file, which stays
    as it is. Euclidean, Mahalanobis, cosine, correlation and learned measures need p=2. Manhattan, Chebyshev and
    Minkowski need their own p, here and in the next step. The others have no coordinates: use MeasureDistances.
    """

    def __init__(self, measure: Any = "euclidean:zscore", *, p: float = 2) -> None:
        self.measure = measure
        self.p = p

    def fit(self, X: Any, y: Any = None) -> Self:
        frame = checked_rows(X)
        measure = fit_measure(self.measure, Training(frame))
        if (power := minkowski_power(measure)) is None:
            raise InputError(
                f"{measure.name!r} has no coordinates. Use MeasureDistances, and metric='precomputed' in the next step."
            )
        if power != self.p:
            raise InputError(
                f"{measure.name!r} needs p={power:g}, here and in the next step. If that step takes only Euclidean "
                "distances, use MeasureDistances with metric='precomputed'."
            )
        self.measure_ = measure
        remember_columns(self, frame)
        return self

    def transform(self, X: Any) -> Floats:
        rows = new_rows(self, X)
        return coordinates(self.measure_, rows)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_feature_names(self, input_features)
        return np.array(coordinate_names(self.measure_), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        return mixed_input_tags(super().__sklearn_tags__())


class MeasureDistances(TransformerMixin, BaseEstimator):
    """Turn each row into its distances to the training rows, for a next step with metric='precomputed'.

    `measure` is as in MeasureTransformer, and may be any measure. The result has rows × training rows numbers.
    """

    def __init__(self, measure: Any = "gower") -> None:
        self.measure = measure

    def fit(self, X: Any, y: Any = None) -> Self:
        training = Training(checked_rows(X))
        self.measure_ = fit_measure(self.measure, training)
        self.space_ = self.measure_.training_space(training)
        remember_columns(self, training.X)
        return self

    def transform(self, X: Any) -> Floats:
        rows = new_rows(self, X)
        source = self.measure_.space(rows)
        distances = np.empty((len(source), len(self.space_)))
        for anchors in self.space_.blocks(0, len(source)):
            distances[anchors] = self.space_.distances(anchors, source)
        return distances

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_feature_names(self, input_features)
        return np.array([f"distance to row {row + 1}" for row in range(len(self.space_))], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        return mixed_input_tags(super().__sklearn_tags__())


def mixed_input_tags(tags: Tags) -> Tags:
    tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
    return tags


def remember_columns(estimator: Any, frame: pd.DataFrame) -> None:
    estimator.n_features_in_ = frame.shape[1]
    vars(estimator).pop("feature_names_in_", None)
    if _named(frame):
        estimator.feature_names_in_ = frame.columns.to_numpy(dtype=object)


def new_rows(estimator: Any, X: Any) -> pd.DataFrame:
    """Rows for a fitted estimator. Named columns may come in any order, and with others beside them."""
    check_is_fitted(estimator)
    frame = checked_rows(X)
    if not (_named(frame) and hasattr(estimator, "feature_names_in_")) and frame.shape[1] != estimator.n_features_in_:
        raise InputError(
            f"X has {frame.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input."
        )
    return frame


def check_feature_names(estimator: Any, given: Any) -> None:
    check_is_fitted(estimator)
    if given is None:
        return
    if list(given) != list(known := getattr(estimator, "feature_names_in_", given)):
        raise InputError(f"input_features is not equal to feature_names_in_, which are {listed(known)}.")
    if len(given) != estimator.n_features_in_:
        raise InputError(f"input_features should have length equal to the {estimator.n_features_in_} columns of X.")


def _named(frame: pd.DataFrame) -> bool:
    return all(isinstance(name, str) for name in frame.columns)
