"""Any measure as a step in a scikit-learn pipeline: as coordinates where it has them, and else as distances."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from coat_core.arrays import Floats
from coat_core.cases.cases import as_cases
from coat_core.cases.estimator import TableEstimator
from coat_core.cases.meanings import MeaningChoice
from coat_core.errors import InputError
from coat_core.measures import FittedMeasure, fit_measure
from coat_core.measures.columns import COLUMN_KINDS


class CoordinateTransformer(TransformerMixin, TableEstimator):
    """Gives the coordinates of the `measure_` that a subclass fits."""

    measure_: FittedMeasure

    def transform(self, X: Any) -> Floats:
        rows = self._new_rows(X)
        return self.measure_.coordinates(rows)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self._check_input_features(input_features)
        return np.array(self.measure_.coordinate_names, dtype=object)


class MeasureTransformer(CoordinateTransformer):
    """Turn rows into coordinates whose Minkowski distance puts all pairs in the measure's order.

    Parameters
    ----------
    measure : measure
        A name, which is fitted on the training rows; or a fitted measure or the path of its file, which stays as it is.
        For one that has no coordinates, such as Gower, use `MeasureDistances`.
    p : float
        The power of the distance in the next step. Manhattan, Chebyshev and Minkowski need their own, and the others 2.
    meanings : dict or False, optional
        As in `select_cases`. A cycle or a place has coordinates only if p is 2, so with another p none is noticed.

    Attributes
    ----------
    measure_ : the fitted measure.

    Examples
    --------
    >>> cc.MeasureTransformer("euclidean:minmax").fit_transform([[0, 10], [4, 30]])
    array([[0. , 0.5],
           [1. , 1.5]])
    """

    def __init__(self, measure: Any = "euclidean:zscore", *, p: float = 2, meanings: MeaningChoice = None) -> None:
        self.measure = measure
        self.p = p
        self.meanings = meanings

    def fit(self, X: Any, y: Any = None) -> Self:
        cases = as_cases(self._training_rows(X), meanings=self.meanings)
        if self.p != 2:
            noticed = cases.meanings.noticed
            without_coordinates = [name for name in noticed if COLUMN_KINDS[cases.meanings[name].kind].is_round]
            cases = replace(cases, meanings=cases.meanings.without(without_coordinates))
        measure = fit_measure(self.measure, cases)
        if (power := measure.minkowski_power) is None:
            raise InputError(
                f"{measure.name!r} has no coordinates. Use MeasureDistances, and metric='precomputed' in the next step."
            )
        if power != self.p:
            raise InputError(
                f"{measure.name!r} needs p={power:g}, here and in the next step. If that step takes only Euclidean "
                "distances, use MeasureDistances with metric='precomputed'."
            )
        self.measure_ = measure
        return self


class MeasureDistances(TransformerMixin, TableEstimator):
    """Turn each row into its distances to the training rows, for a next step with metric='precomputed'.

    Parameters
    ----------
    measure : measure
        Any measure, as in `MeasureTransformer`. The result takes 8 bytes for each pair of rows.
    meanings : dict or False, optional
        As in `select_cases`.

    Attributes
    ----------
    measure_ : the fitted measure.

    Examples
    --------
    >>> cc.MeasureDistances("gower").fit([[0, "a"], [4, "b"]]).transform([[1, "a"]])
    array([[0.125, 0.875]])
    """

    def __init__(self, measure: Any = "gower", *, meanings: MeaningChoice = None) -> None:
        self.measure = measure
        self.meanings = meanings

    def fit(self, X: Any, y: Any = None) -> Self:
        cases = as_cases(self._training_rows(X), meanings=self.meanings)
        self.measure_ = fit_measure(self.measure, cases)
        self.space_ = self.measure_.space_of(cases)
        return self

    def transform(self, X: Any) -> Floats:
        rows = self._new_rows(X)
        source = self.measure_.space(rows)
        distances = np.empty((len(source), len(self.space_)))
        for anchors in self.space_.blocks(0, len(source)):
            distances[anchors] = self.space_.distances(anchors, source)
        return distances

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        self._check_input_features(input_features)
        return np.array([f"distance to row {row + 1}" for row in range(len(self.space_))], dtype=object)
