"""Ridge regression at any penalty, from one decomposition. scikit-learn's RidgeCV takes six times as long here."""

import math

import numpy as np

from coat_core.arrays import Floats

_FAINTEST_AXIS = 1e-10  # As a share of the strongest. A fainter one is rounding error.
_MOST_JUDGED = 2_000  # Enough rows to choose a penalty by. Judging all would be most of a large fit's work.


def ridge_coefficients(terms: Floats, targets: Floats, penalty: float) -> Floats:
    """Terms × targets, at one penalty: this many times the variance of all the terms together. It centres `terms`."""
    terms -= terms.mean(axis=0)
    gram = terms.T @ terms
    gram[np.diag_indices_from(gram)] += penalty * (np.trace(gram) / len(terms) or 1.0)
    return np.asarray(np.linalg.solve(gram, terms.T @ targets))


class Ridge:
    """`terms` is rows × terms, and `targets` is rows × targets."""

    def __init__(self, terms: Floats, targets: Floats) -> None:
        self._term_means = terms.mean(axis=0)
        self._target_means = targets.mean(axis=0)
        self._targets = targets - self._target_means
        centred = terms - self._term_means

        # The principal axes of the terms, from the smaller of the two Gram matrices.
        is_wide = centred.shape[1] > len(centred)
        squares, axes = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
        self.variance = float(squares.sum()) / len(terms)  # Of all the terms together.
        kept = squares > _FAINTEST_AXIS * max(squares[-1], 1.0)
        self._squares = squares[kept]
        self._axes = centred.T @ axes[:, kept] / np.sqrt(self._squares) if is_wide else axes[:, kept]
        self._moments = self._axes.T @ (centred.T @ self._targets)
        step = math.ceil(len(centred) / _MOST_JUDGED)
        self._judged = centred[::step]
        self._judged_targets = self._targets[::step]

    def coefficients(self, penalty: float) -> Floats:
        """Terms × targets."""
        return np.asarray(self._axes @ (self._moments / (self._squares + penalty)[:, None]))

    def errors(self, terms: Floats, targets: Floats, penalties: Floats) -> Floats:
        """The squared error on other rows, at each penalty."""
        centred = terms - self._term_means
        wanted = targets - self._target_means
        return np.array([np.sum((wanted - centred @ self.coefficients(penalty)) ** 2) for penalty in penalties])

    def own_errors(self, penalties: Floats) -> Floats:
        """Some rows' leave-one-out squared error, at each penalty. A row's leverage raises its residual."""
        rotated = self._judged @ self._axes
        shrinks = 1 / (self._squares[:, None] + penalties)  # Axes × penalties.
        leverages = rotated**2 @ shrinks + 1 / len(self._targets)
        loadings = shrinks[:, :, None] * self._moments[:, None, :]
        fitted = np.tensordot(rotated, loadings, 1)  # Rows × penalties × targets.
        residuals = (self._judged_targets[:, None, :] - fitted) / (1 - leverages)[:, :, None]
        return np.asarray(np.square(residuals).sum(axis=(0, 2)))
