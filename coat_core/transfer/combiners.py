"""Turn profiles into probabilities or numbers, with weights fitted on training cases that did not see themselves."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import log_softmax

from coat_core.arrays import Floats, Integers
from coat_core.parallel import one_blas_thread

_SHARED_PENALTY, _CROSS_PENALTY, _PRIOR_PENALTY = 10.0, 100.0, 0.1
_MOST_CROSSED_CLASSES = 30
_LEAST_SPREAD = 0.02


@dataclass(frozen=True, eq=False)
class ClassCombiner:
    """A logistic regression. A class's score weighs its own rates by `shared`, and every class's by `cross`.

    The shared weights let a class of three cases learn from all the others.
    """

    centre: Floats
    spread: Floats
    shared: Floats
    cross: Floats
    intercepts: Floats

    def __call__(self, profiles: Floats) -> Floats:
        """The logarithm of each class's probability."""
        scaled = (profiles - self.centre) / self.spread
        scores = scaled @ self.shared + self.intercepts
        if self.cross.size:
            scores += scaled.reshape(len(scaled), -1) @ self.cross
        return np.asarray(log_softmax(scores, axis=1))

    def slopes(self, code: int) -> Floats:
        """How one class's score moves with each number of a profile."""
        slopes = (
            self.cross[:, code].reshape(self.centre.shape).copy() if self.cross.size else np.zeros_like(self.centre)
        )
        slopes[code] += self.shared
        return slopes / self.spread


@dataclass(frozen=True, eq=False)
class NumberCombiner:
    weights: Floats
    intercept: float

    def __call__(self, profiles: Floats) -> Floats:
        """One column: the place on the line from the lowest training outcome, 0, to the highest, 1."""
        return np.clip(profiles @ self.weights + self.intercept, 0, 1)


def fit_classes(profiles: Floats, codes: Integers, sizes: Integers) -> ClassCombiner:
    count, classes, width = profiles.shape
    centre = profiles.mean(axis=0)
    spread = np.maximum((profiles - centre).std(axis=(0, 1)), _LEAST_SPREAD)
    scaled = (profiles - centre) / spread
    flat = scaled.reshape(count, -1)[:, : classes * width if classes <= _MOST_CROSSED_CLASSES else 0]
    lengths = [width, flat.shape[1] * classes, classes]
    penalties = np.repeat([_SHARED_PENALTY, _CROSS_PENALTY, _PRIOR_PENALTY], lengths)
    start = np.concatenate([np.full(width, -1 / width), np.zeros(lengths[1]), np.log(sizes / sizes.sum())])
    cases, stacked = np.arange(count), scaled.reshape(-1, width)

    def unpack(weights: Floats) -> tuple[Floats, Floats, Floats]:
        return weights[:width], weights[width:-classes].reshape(-1, classes), weights[-classes:]

    def loss(weights: Floats) -> tuple[float, Floats]:
        shared, cross, intercepts = unpack(weights)
        logs = log_softmax((stacked @ shared).reshape(count, classes) + flat @ cross + intercepts, axis=1)
        errors = np.exp(logs)
        errors[cases, codes] -= 1
        slope = np.concatenate([errors.ravel() @ stacked, (flat.T @ errors).ravel(), errors.sum(axis=0)])
        pull = penalties * (weights - start)
        return (pull @ (weights - start) / 2 - logs[cases, codes].sum()) / count, (slope + pull) / count

    with one_blas_thread():
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150, "ftol": 1e-7})
    return ClassCombiner(centre, spread, *unpack(best.x))


def fit_numbers(profiles: Floats, values: Floats) -> NumberCombiner:
    """Ridge regression with no negative weight.

    Among equal rows, the mean of the others falls as one's own outcome rises. Negative weights would learn that.
    """
    means = profiles[:, 0]
    centre, spread = means.mean(axis=0), np.maximum(means.std(axis=0), 0.1 * values.std() + 1e-12)
    with_penalty = np.vstack([(means - centre) / spread, np.eye(len(centre))])
    weights = nnls(with_penalty, np.concatenate([values - values.mean(), np.zeros(len(centre))]))[0] / spread
    return NumberCombiner(weights, float(values.mean() - centre @ weights))
