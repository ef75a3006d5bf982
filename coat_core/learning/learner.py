"""Learn a weight for each input and a linear map, so that similar rows have similar outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.sampling import Sampler
from coat_core.errors import InputError, unknown_name
from coat_core.learning.descent import Shape
from coat_core.learning.mixture import fit_mixture
from coat_core.learning.selection import CANDIDATES, learn_shape
from coat_core.learning.smooth_count import Singles
from coat_core.learning.starting_measure import rounded, starting_measure
from coat_core.measures.kinds import BlendedMeasure, LearnedMeasure
from coat_core.measures.mixed import has_compounds, ordinary_columns
from coat_core.parallel import Progress, one_blas_thread

MOST_ROWS = 20_000
_MOST_CELLS = 20_000_000
_FAINTEST_DIRECTION = 1e-3  # As a share of the squared distance.


def learn(
    cases: Cases, kind: str, seed: int, progress: Progress | None = None
) -> tuple[LearnedMeasure | BlendedMeasure, str, pd.DataFrame, list[str]]:
    """The measure, the candidate that was chosen, all candidates' validation figures, and notes."""
    if not isinstance(kind, str) or kind not in CANDIDATES:
        raise unknown_name("kind of learned measure", kind, CANDIDATES)
    if not has_compounds(cases):
        return learn_among(cases, CANDIDATES[kind], seed, progress)
    ordinary, validation, notes = None, pd.DataFrame(), list[str]()
    if ordinary_columns(cases.X):
        ordinary, _, validation, notes = learn_among(cases, CANDIDATES[kind], seed, progress)
    mixture = fit_mixture(cases, seed, ordinary and replace(ordinary, seen=None))
    return replace(mixture, name="learned").remembering(cases), "mixture", validation, notes


def learn_among(
    cases: Cases, names: tuple[str, ...], seed: int, progress: Progress | None = None
) -> tuple[LearnedMeasure, str, pd.DataFrame, list[str]]:
    """`learn`, choosing among these candidates. A single one needs no validation rows."""
    sampler = Sampler(cases.outcomes, seed)
    sample = cases if len(cases) <= MOST_ROWS else cases.take(sampler.draw(MOST_ROWS, rare_share=0.02).cases)
    start, encoded = starting_measure(sample)
    if (affordable := max(_MOST_CELLS // len(start.weights), 1_000)) < len(sample):
        sample = cases.take(sampler.draw(affordable, rare_share=0.02).cases)
        start, encoded = starting_measure(sample)
    inputs = start.inputs(encoded)
    if not (varies := np.ptp(inputs, axis=1) > 0).any():
        raise InputError("No column varies among these rows, so there is nothing to learn from. Add other columns.")
    centred = np.ascontiguousarray((inputs - inputs.mean(axis=1, keepdims=True))[varies].T, dtype=np.float32)
    with one_blas_thread():
        chosen, shape, validation = learn_shape(centred, sample, names, np.random.default_rng(seed), progress)
        strongest = _strongest_directions(shape, centred)
    weights, directions = np.zeros(len(varies)), np.zeros((len(strongest), len(varies)))
    weights[varies], directions[:, varies] = rounded(shape.weights), rounded(strongest)
    measure = replace(start, weights=weights, directions=directions).remembering(sample)
    sampled = [f"Learned from a random sample of {len(sample):,} of {len(cases):,} rows."] * (len(sample) < len(cases))
    return measure, chosen, validation, [*sampled, *measure.schema.remarks, *measure.notes_on(sample.X)]


def _strongest_directions(shape: Shape, inputs: Singles) -> Singles:
    """The same map, turned so that its first direction spreads the rows most, and without the faint ones."""
    if not len(shape.directions):
        return shape.directions
    along = inputs @ shape.directions.T
    spreads, turn = np.linalg.eigh(along.T @ along / len(along))
    return (turn.T @ shape.directions)[spreads > _FAINTEST_DIRECTION][::-1]
