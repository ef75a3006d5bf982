"""Several ways to guess a row's outcome from the other rows. No single one suits every table.

Targets are rows × outputs: an indicator for each class, or one column of numbers. A predictor's `own` guesses are for
the rows that it was fitted on, and never use the row's own target. Calling it gives guesses for other rows.
"""

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.splits import Split
from coat_core.measures.space import ColumnSpace, Space
from coat_core.parallel import cores
from coat_core.validation.held_out import held_out_splits
from coat_core.validation.own_rows import FoldedSpace

_CENTRES = 400
_TREES, _FEWEST_TREES, _FOREST_CELLS = 80, 25, 15_000_000
_PENALTIES = np.logspace(-9, 1, 16)
_CLIPPED = 4.0
_MOST_COORDINATES, _MOST_OUTPUTS = 200, 200
_FOLDS = 5


def neighbours_guess(targets: Floats, neighbours: Integers) -> Floats:
    """The neighbours' mean target. Nearer ones count for more, so a small class can still vouch for its members."""
    weights = 1 / (np.arange(neighbours.shape[1]) + 2.0)
    total = np.zeros((len(neighbours), targets.shape[1]))
    for weight, cases in zip(weights / weights.sum(), neighbours.T, strict=True):
        total += weight * targets[cases]
    return total


class Forest:
    """Extremely randomised trees. A row's own guess comes from the trees that were grown without it."""

    def __init__(self, points: Floats, targets: Floats, seed: int) -> None:
        trees = int(np.clip(_FOREST_CELLS // targets.size, _FEWEST_TREES, _TREES))
        self._trees = ExtraTreesRegressor(
            trees,
            max_features=0.5 if points.shape[1] > 6 else 1.0,
            min_samples_leaf=2 if len(points) > 50 else 1,
            bootstrap=True,
            oob_score=lambda *_: 0.0,
            n_jobs=cores() if points.size > 20_000 else 1,
            random_state=seed % 2**32,
        )
        self._trees.fit(points, targets if targets.shape[1] > 1 else targets[:, 0])
        self._trees.set_params(n_jobs=1)  # Threads would add the trees' guesses in a different order each time.
        self.own: Floats = self._trees.oob_prediction_.reshape(targets.shape)
        self.importance: Floats = self._trees.feature_importances_

    def __call__(self, points: Floats) -> Floats:
        return np.asarray(self._trees.predict(points)).reshape(len(points), -1)


class Smooth:
    """Ridge regression on the weighted coordinates and, given a `reach`, on bumps around some of the rows.

    Leave-one-out guesses have a closed form, which also picks the penalty. Rows count as much as their `trust`.
    """

    def __init__(self, points: Floats, targets: Floats, trust: Floats, weights: Floats, reach: float | None) -> None:
        self._weights, self._reach = weights / np.sqrt(points.var(axis=0) @ weights**2 or 1.0), reach
        self._centres = points[:_CENTRES] * self._weights
        features, root = self._features(points), np.sqrt(trust)[:, None]
        self._means, self._mean = (np.average(part, axis=0, weights=trust) for part in (features, targets))
        features, centred = root * (features - self._means), root * (targets - self._mean)
        variances, axes = np.linalg.eigh(features.T @ features)
        variances, turned = np.maximum(variances, 0), features @ axes
        squares, loads, least = turned**2, turned.T @ centred, np.inf
        for penalty in _PENALTIES * (variances.max() or 1.0):
            slopes = loads / (variances + penalty)[:, None]
            leverage = squares @ (1 / (variances + penalty)) + trust / trust.sum()
            misses = (centred - turned @ slopes) / np.maximum(1 - leverage, 1e-9)[:, None]
            if (loss := np.sum(misses**2)) < least:
                least, self._slopes, self.own = loss, axes @ slopes, targets - misses / root

    def __call__(self, points: Floats) -> Floats:
        return np.asarray((self._features(points) - self._means) @ self._slopes + self._mean)

    def _features(self, points: Floats) -> Floats:
        points = points * self._weights
        if self._reach is None:
            return points
        squares = (points**2).sum(axis=1)[:, None] + (self._centres**2).sum(axis=1) - 2 * points @ self._centres.T
        return np.hstack([points, np.exp(-squares / self._reach)])


class Ensemble:
    """All the predictors that work on coordinates, and the `weighted` coordinates in which to look for neighbours."""

    def __init__(self, points: Floats, targets: Floats, seed: int, has_forest: bool) -> None:
        points = np.clip(points, -_CLIPPED, _CLIPPED)
        relevance = _explained(points, targets)
        self._kept = np.sort(np.argsort(-relevance, kind="stable")[:_MOST_COORDINATES])
        self._points, self._targets = points[:, self._kept], targets
        self._forests = [Forest(self._points, targets, seed)] if has_forest else []
        importance = self._forests[0].importance if self._forests else relevance[self._kept]
        self._weights = np.sqrt(importance) if importance.any() else np.ones(len(importance))
        self.refit(np.ones(len(points)))

    def refit(self, trust: Floats) -> None:
        """Fit the smooth predictors again, with little trust in the rows that look wrong."""
        even = np.ones(len(self._weights))
        shapes = [(even, None), (even, 2.0), (self._weights, 2.0), (self._weights, 0.4)]
        if self._targets.shape[1] > _MOST_OUTPUTS:  # Classes this many are small, and neighbours judge them as well.
            shapes = []
        smooth = [Smooth(self._points, self._targets, trust, *shape) for shape in shapes]
        self._predictors: list[Forest | Smooth] = [*self._forests, *smooth]

    def weighted(self, points: Floats) -> Floats:
        return self._chosen(points) * self._weights

    def guesses(self, points: Floats | None = None) -> list[Floats]:
        """Each predictor's guesses for other rows, or else for the ensemble's own."""
        return [predictor.own if points is None else predictor(self._chosen(points)) for predictor in self._predictors]

    def _chosen(self, points: Floats) -> Floats:
        return np.clip(points[:, self._kept], -_CLIPPED, _CLIPPED)


class Ensembles:
    """Ensembles of the `reference` cases, such that no case is judged by one that its own outcome has swayed.

    Usually one serves, since its own guesses leave out the row. That is too little if a row has a group, a future or
    copies, or if columns are so many that one row's outcome helps to choose among them. Each fold then has its own.
    """

    def __init__(self, cases: Cases, reference: Integers, points: Floats, targets: Floats, seed: int) -> None:
        self._points = points
        self._folds = np.zeros(len(cases), np.int64)
        is_wide = points.shape[1] > min(_MOST_COORDINATES, len(points))
        self._taught = [np.arange(len(reference))]
        if cases.structure or is_wide:

            def taught_in(split: Split) -> Integers:
                return np.flatnonzero(np.isin(reference, split.train))

            held = held_out_splits(cases, taught_in, count=_FOLDS, seed=seed, every_row=True)
            if len(held.results) > 1 and min(map(len, held.results)) > 1:
                self._taught = held.results
                for fold, split in enumerate(held.splits):
                    self._folds[split.test] = fold
        has_forest = targets.size * _FEWEST_TREES <= _FOREST_CELLS
        self._members = [Ensemble(points[taught], targets[taught], seed, has_forest) for taught in self._taught]

    def refit(self, trust: Floats) -> None:
        for member, taught in zip(self._members, self._taught, strict=True):
            member.refit(trust[taught])

    def weighted(self, points: Floats) -> Floats:
        """The coordinates, weighted by about how much each matters."""
        return self._members[0].weighted(points)

    def space(self, cases: Integers, points: Floats) -> Space:
        """Where to look for these cases' neighbours."""
        spaces = tuple(ColumnSpace.of_points(member.weighted(points)) for member in self._members)
        return spaces[0] if len(spaces) == 1 else FoldedSpace(spaces, self._folds[cases])

    def guesses(self, cases: Integers, points: Floats | None) -> list[Floats]:
        """Each predictor's guesses for these cases. Without `points`, they are the reference cases."""
        if len(self._members) == 1:
            return self._members[0].guesses(points)
        points = self._points if points is None else points
        folds = self._folds[cases]
        by_fold = [self._members[fold].guesses(points[folds == fold]) for fold in np.unique(folds)]
        back = np.argsort(np.argsort(folds, kind="stable"))
        return [np.concatenate(parts)[back] for parts in zip(*by_fold, strict=True)]


def _explained(points: Floats, targets: Floats) -> Floats:
    """Each coordinate's squared correlations with the outputs, summed."""
    points, targets = points - points.mean(axis=0), targets - targets.mean(axis=0)
    scales = np.outer((points**2).sum(axis=0), (targets**2).sum(axis=0))
    return np.asarray(((points.T @ targets) ** 2 / np.where(scales > 0, scales, 1.0)).sum(axis=1))
