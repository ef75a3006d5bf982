"""A Manhattan measure whose column weights are fitted to the outcome (ours)."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.learning.gains import targets_of
from coat_core.measures.kernels import LINEAR
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.parallel import one_blas_thread

_MOST_PAIRS, _FEWEST_PAIRS, _MOST_DIFFERENCES = 250_000, 400, 5_000_000
_FIRST_SHARPNESS = 6.0
# Each unit of weight has this price. It takes useless columns to 0, and keeps a vote from shrinking to one voter.
_PRICE = 0.5
_STEPS = 20


def outcome_vectors(outcome: Outcome) -> Floats:
    """Cases × coordinates, centred and of total variance 1: the number, or an indicator for each class."""
    vectors = targets_of(outcome)
    return (vectors - vectors.mean(axis=0)) / (np.sqrt(vectors.var(axis=0).sum()) or 1.0)


def weigh_columns(space: ColumnSpace, cases: Cases) -> Formula:
    """Reweigh the cases' `space` under `manhattan:rank`, so that a soft vote of near cases gives each case's outcome.

    Only the first few hundred cases are used, so they must come in random order. A case gets no vote from its own
    group, nor from later cases.
    """
    formula, pairs = space.formula, min(_MOST_PAIRS, max(_MOST_DIFFERENCES // len(space.values), _FEWEST_PAIRS))
    voters = cases.take(slice(int(np.sqrt(pairs) * 1.25)))
    hidden = ~voters.structure.allows(np.arange(len(voters))) | np.eye(len(voters), dtype=bool)
    if not len(anchors := np.flatnonzero(~hidden.all(axis=1))[: pairs // len(voters)]):
        return formula
    hidden, to_unit_range = hidden[anchors], formula.weights * formula.unit
    values = (space.values[:, : len(voters)] * to_unit_range[:, None]).astype(np.float32)
    differences = np.minimum(np.abs(values[:, anchors, None] - values[:, None]), 1).reshape(len(values), -1)
    for column in np.flatnonzero(formula.comparisons != LINEAR):  # A cycle or a place.
        alone = ColumnSpace(space.values[[column], : len(voters)], formula.take(np.array([column])))
        differences[column] = alone.distances(anchors).ravel()
    wanted = outcome_vectors(cases.outcomes)[: len(voters)].astype(np.float32)
    spreads = np.maximum(differences.mean(axis=1, dtype=float), 0.1)

    def loss(log_weights: Floats) -> tuple[float, Floats]:
        weights = np.exp(log_weights)
        distances = (weights.astype(np.float32) @ differences).reshape(hidden.shape)
        distances[hidden] = np.inf
        votes = np.exp(np.maximum(distances.min(axis=1, keepdims=True) - distances, -30))
        votes /= votes.sum(axis=1, keepdims=True)
        guesses = votes @ wanted
        errors = guesses - wanted[anchors]
        by_distance = votes * ((errors * guesses).sum(axis=1, keepdims=True) - errors @ wanted.T)
        misfit, prices = float((errors**2).sum()) + 1e-3 * len(anchors), _PRICE * weights * spreads
        slope = len(anchors) / misfit * (differences @ by_distance.ravel()) * weights
        return len(anchors) / 2 * np.log(misfit) + prices.sum(), slope + prices

    first = np.log(_FIRST_SHARPNESS / spreads / len(values) ** 0.75)
    bounds, options = np.column_stack([first - 8, first + 5]), {"maxfun": _STEPS, "ftol": 1e-4}
    with one_blas_thread():
        best = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return replace(formula, weights=formula.weights * np.exp(best - best.max()))
