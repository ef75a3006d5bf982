"""Fit a measure to the outcome when some features are texts or vectors. This is ours.

Each such column gets its best comparison, and each part a weight, by how well the nearest other rows predict a sample.
"""

from itertools import product

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.sampling import Sampler
from coat_core.measures import FittedMeasure, Measure
from coat_core.measures.kinds import BlendedMeasure
from coat_core.measures.mixed import fit_candidates, ordinary_columns, spread_of
from coat_core.measures.neighbours import knn_score, knn_votes
from coat_core.measures.space import MatrixSpace

_ORDINARY = Measure("manhattan", "rank")
_MOST_ROWS = 1_000
_WEIGHTS = (1.0, 0.5, 0.25, 0.1, 0.01)  # Among equal scores, the earlier one is kept.
_PASSES = 2


def fit_mixture(
    cases: Cases, seed: int = 0, ordinary: FittedMeasure | None = None, sentences: str | None = None
) -> BlendedMeasure:
    """`ordinary` compares the numbers, dates and categories, if there are any; by default a stock measure does."""
    sample = cases.take(Sampler(cases.outcomes, seed).draw(_MOST_ROWS, rare_share=0.05).cases)
    candidates = fit_candidates(cases, sentences)
    if ordinary_columns(cases.X):
        candidates.insert(0, [ordinary or _ORDINARY.fit(cases)])
    parts, matrices = [], []
    for measures in candidates:
        distances = [measure.space_of(sample).distances(np.arange(len(sample))) for measure in measures]
        best = int(np.argmax([_score(matrix, sample) for matrix in distances]))
        parts.append(measures[best])
        matrices.append(distances[best])
    spreads = np.array([spread_of(matrix) for matrix in matrices])
    weights = _weights(np.array(matrices) / spreads[:, None, None], sample) / spreads
    return BlendedMeasure(" + ".join(dict.fromkeys(part.name for part in parts)), tuple(parts), tuple(weights.tolist()))


def _weights(matrices: Floats, sample: Cases) -> Floats:
    """Try each part's weight in turn, keeping the others."""
    weights = np.ones(len(matrices))
    best = _score(matrices.sum(axis=0), sample)
    for _, part, weight in product(range(_PASSES * (len(matrices) > 1)), range(len(matrices)), _WEIGHTS):
        tried = np.where(np.arange(len(weights)) == part, weight, weights)
        if (score := _score(np.tensordot(tried, matrices, 1), sample)) > best:
            weights, best = tried, score
    return weights


def _score(distances: Floats, sample: Cases) -> float:
    every, allowed = np.arange(len(sample)), sample.structure.allows if sample.structure else None
    return knn_score(knn_votes(MatrixSpace(distances, every, every), sample.outcomes, allowed=allowed), sample.outcomes)
