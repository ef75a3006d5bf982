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
from coat_core.measures.mixed import fit_candidates, ordinary_columns, spread_of, spread_sample
from coat_core.measures.space import MatrixSpace
from coat_core.voting.plain import leave_one_out_score

_ORDINARY = Measure("manhattan", "rank")  # Neither a long tail nor a unit sways it.
_MOST_ROWS = 1_000  # Each part's distances among them are kept whole.
_WEIGHTS = (1.0, 0.5, 0.25, 0.1, 0.01)  # Among equal scores, the earlier one is kept.
_LEAST_GAIN = 0.2  # As a share of the best part's gain over chance. Noise gains less, even by luck.
_PASSES = 2  # A third has changed nothing.


def fit_mixture(
    cases: Cases, seed: int = 0, ordinary: FittedMeasure | None = None, sentences: str | None = None
) -> BlendedMeasure:
    """`ordinary` compares the numbers, dates and categories, if there are any; by default a stock measure does.

    It is the first part. The result is kept with the cases, since several candidates build on it.
    """
    key = "mixture", seed, ordinary, sentences
    if key not in cases.cache:
        cases.cache[key] = _mixed(cases, seed, ordinary, sentences)
    return cases.cache[key]


def beside_compounds(measure: FittedMeasure, mixture: BlendedMeasure, share: float, cases: Cases) -> BlendedMeasure:
    """Put `measure` in place of the mixture's ordinary part, and give texts and vectors this share of the spread."""
    compounds = BlendedMeasure(mixture.name, mixture.parts[1:], mixture.weights[1:])
    sample = spread_sample(cases)
    every = np.arange(len(sample))
    own_weight = (1 - share) / spread_of(measure.space_of(sample).distances(every))
    their_weight = share / spread_of(compounds.space_of(sample).distances(every))
    weights = own_weight, *(their_weight * weight for weight in compounds.weights)
    return BlendedMeasure(f"mix {share:.0%}", (measure, *compounds.parts), weights)


def _mixed(cases: Cases, seed: int, ordinary: FittedMeasure | None, sentences: str | None) -> BlendedMeasure:
    sample = cases.take(Sampler(cases.outcomes, seed).draw(_MOST_ROWS, rare_share=0.05).cases)
    choices = fit_candidates(cases, sentences)
    if ordinary_columns(cases.X):
        choices.insert(0, [ordinary or _ORDINARY.fit(cases)])

    # Each column's best comparison, alone.
    parts = []
    matrices = []
    for measures in choices:
        distances = [measure.space_of(sample).distances(np.arange(len(sample))) for measure in measures]
        best = int(np.argmax([_score(matrix, sample) for matrix in distances]))
        parts.append(measures[best])
        matrices.append(distances[best])

    spreads = np.array([spread_of(matrix) for matrix in matrices])
    weights = _weights(np.array(matrices) / spreads[:, None, None], sample) / spreads
    name = " + ".join(dict.fromkeys(part.name for part in parts))
    return BlendedMeasure(name, tuple(parts), tuple(weights.tolist()))


def _weights(matrices: Floats, sample: Cases) -> Floats:
    """Coordinate descent: try each part's weight in turn, keeping the others."""
    weights = np.ones(len(matrices))
    if len(matrices) == 1:
        return weights
    # A part that predicts little by itself starts lowest. Otherwise, beside a perfect part, noise would keep its say.
    outcome = sample.outcomes
    chance = outcome.sizes.max() / len(sample) if outcome.has_classes else 0.0
    gains = np.array([_score(matrix, sample) for matrix in matrices]) - chance
    if gains.max() > 0:
        weights[gains < _LEAST_GAIN * gains.max()] = _WEIGHTS[-1]
    best = _score(np.tensordot(weights, matrices, 1), sample)
    for _, part, weight in product(range(_PASSES), range(len(matrices)), _WEIGHTS):
        tried = weights.copy()
        tried[part] = weight
        score = _score(np.tensordot(tried, matrices, 1), sample)
        if score > best:
            weights, best = tried, score
    return weights


def _score(distances: Floats, sample: Cases) -> float:
    every = np.arange(len(sample))
    return leave_one_out_score(MatrixSpace(distances, every, every), sample)
