"""Two tests of whether a column bears on the outcome, which need no measure. Each gives a p-value for each column."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import chi2, norm, rankdata
from sklearn.ensemble import ExtraTreesRegressor

from coat_core.analysis.diagnosis.coordinates import Coordinates
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.splits import Split
from coat_core.learning.gains import targets_of
from coat_core.measures.columns.schema import schema_of
from coat_core.validation.held_out import held_out_splits

_TREES, _FOLDS, _SHUFFLES = 30, 3, 4
_CAUTION = 1.5  # Each row also trains the trees of the other folds, so the plain error is too small.


def shuffling_chances(cases: Cases, names: list[Any], seed: int) -> Floats:
    """Whether trees predict held-out rows worse once the column is shuffled."""
    points, targets, places = _coordinates(cases, names)

    def losses_from_shuffling(split: Split) -> Floats:
        train, test = split
        random = np.random.default_rng([seed, test[0]])
        trees = ExtraTreesRegressor(_TREES, min_samples_leaf=5, max_features=0.6, random_state=seed % 2**32)
        trees.fit(points[train], targets[train] if targets.shape[1] > 1 else targets[train, 0])
        usual = _squared_errors(trees, points[test], targets[test])
        rows = np.tile(test, _SHUFFLES)
        losses = np.empty((len(names), len(test)))
        for loss, own in zip(losses, places, strict=True):
            shuffled = points[rows]
            shuffled[:, own] = points[np.ix_(random.permutation(rows), own)]
            loss[:] = _squared_errors(trees, shuffled, targets[rows]).reshape(_SHUFFLES, -1).mean(axis=0) - usual
        return losses

    held = held_out_splits(cases, losses_from_shuffling, count=_FOLDS, seed=seed)
    losses = np.hstack(held.results)
    means = losses.mean(axis=1)
    units = _units(cases)[held.positions]
    errors = [np.linalg.norm(np.bincount(units, loss - mean)) for loss, mean in zip(losses, means, strict=True)]
    return np.asarray(norm.sf(losses.sum(axis=1) / np.maximum(errors, 1e-9) / _CAUTION))


def correlation_chances(cases: Cases, names: list[Any], seed: int) -> Floats:
    """Whether the column alone goes with the outcome. This is quick enough for thousands of columns."""
    if cases.structure.time is not None:  # Any two things that drift are correlated.
        return np.ones(len(names))
    points, targets, places = _coordinates(cases, names)
    units = _units(cases)
    points, targets = (pd.DataFrame(part).groupby(units).mean().to_numpy(float) for part in (points, targets))
    ranks, axes = rankdata(points, axis=0), orth(targets - targets.mean(axis=0))
    ranks -= ranks.mean(axis=0)
    explained = ((axes.T @ ranks) ** 2).sum(axis=0) / np.maximum((ranks**2).sum(axis=0), 1e-9)
    chances = chi2.sf((len(ranks) - 1) * explained, max(axes.shape[1], 1))
    return np.array([min(chances[own].min() * len(own), 1.0) for own in places])


def _units(cases: Cases) -> Integers:
    """The rows of one group, and copies, rise and fall together, so they count as one observation."""
    units = cases.structure.units
    return np.arange(len(cases)) if units is None else units


def _coordinates(cases: Cases, names: list[Any]) -> tuple[np.ndarray, Floats, list[Integers]]:
    """The rows and their outcomes as vectors, and which coordinates belong to each named column."""
    schema = schema_of(cases)
    coordinates = Coordinates(schema, schema.encoded(cases))
    sources, place = coordinates.sources, {name: place for place, name in enumerate(schema.names)}
    places = [np.flatnonzero(sources == place[name]) for name in names]
    targets = targets_of(cases.outcomes)
    targets = (targets - targets.mean(axis=0)) / (np.sqrt(targets.var(axis=0).sum()) or 1.0)
    return coordinates(schema.encoded(cases)).astype(np.float32), targets, places


def _squared_errors(trees: ExtraTreesRegressor, points: np.ndarray, targets: Floats) -> Floats:
    return np.asarray(((trees.predict(points).reshape(targets.shape) - targets) ** 2).sum(axis=1))
