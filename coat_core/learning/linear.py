"""Learn a weight for each input and a linear map, so that similar rows have similar outcomes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Singles
from coat_core.cases.cases import Cases
from coat_core.errors import InputError
from coat_core.learning.descent import Shape
from coat_core.learning.selection import learn_shape
from coat_core.learning.starting_measure import rounded, starting_inputs, starting_measure
from coat_core.measures.kinds import LearnedMeasure
from coat_core.parallel import Progress, one_blas_thread

_FAINTEST_DIRECTION = 1e-3  # As a share of the squared distance. A fainter one changes no neighbour, and costs time.


class Linear(NamedTuple):
    """The `measure`, the `shape` that was chosen for it, and all the shapes' `validation` figures."""

    measure: LearnedMeasure
    shape: str
    validation: pd.DataFrame


def learn_linear(cases: Cases, shapes: tuple[str, ...], seed: int, progress: Progress | None = None) -> Linear:
    """Learn the best of these shapes. The result is kept with the cases, since several learners build on it."""
    key = "linear", shapes, seed
    if key not in cases.cache:
        cases.cache[key] = _learned(cases, shapes, seed, progress)
    return cases.cache[key]


def _learned(cases: Cases, shapes: tuple[str, ...], seed: int, progress: Progress | None) -> Linear:
    inputs = starting_inputs(cases)
    varies = np.ptp(inputs, axis=1) > 0
    if not varies.any():
        raise InputError("No column varies among these rows, so there is nothing to learn from. Add other columns.")
    centred = inputs[varies] - inputs[varies].mean(axis=1, keepdims=True)
    rows = np.ascontiguousarray(centred.T, dtype=np.float32)

    with one_blas_thread():
        chosen, shape, validation = learn_shape(rows, cases, shapes, np.random.default_rng(seed), progress)
        strongest = _strongest_directions(shape, rows)

    # An input that does not vary gets no weight.
    weights = np.zeros(len(varies))
    weights[varies] = rounded(shape.weights)
    directions = np.zeros((len(strongest), len(varies)))
    directions[:, varies] = rounded(strongest)
    start, _ = starting_measure(cases)
    return Linear(replace(start, weights=weights, directions=directions), chosen, validation)


def _strongest_directions(shape: Shape, rows: Singles) -> Singles:
    """The same map, turned so that its first direction spreads the rows most, and without the faint ones."""
    if not len(shape.directions):
        return shape.directions
    along = rows @ shape.directions.T
    variances, rotation = np.linalg.eigh(along.T @ along / len(along))
    return (rotation.T @ shape.directions)[variances > _FAINTEST_DIRECTION][::-1]
