"""Fit four measures to the outcome, and blend them into one. This is ours; docs/advice.md gives the reasons.

The stretch and the map keep near rows alike, and the two scores put rows with the same outlook first among those.
"""

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.learning.gains import gains_of, targets_of
from coat_core.learning.linear import learn_linear
from coat_core.learning.scores import ScoreFitter
from coat_core.learning.stretch import fit_stretch
from coat_core.measures.kinds import BlendedMeasure
from coat_core.measures.mixed import spread_sample

BLENDED_SHAPE = ("half map",)

# Of the squared distance, for the stretch, the map, the additive score and the joint score. With more for the scores,
# neighbours stop looking alike. With less, the vote gets worse.
_SHARES = (1.5, 1.5, 1.0, 2.0)


def fit_blend(cases: Cases, balanced: bool, seed: int) -> BlendedMeasure:
    """The result is kept with the cases, since several candidates build on it."""
    key = "blend", balanced, seed
    if key not in cases.cache:
        cases.cache[key] = _blended(cases, balanced, seed)
    return cases.cache[key]


def _blended(cases: Cases, balanced: bool, seed: int) -> BlendedMeasure:
    linear = learn_linear(cases, BLENDED_SHAPE, seed).measure
    importance = gains_of(cases, balanced, seed).importance
    fitter = ScoreFitter(cases, targets_of(cases.outcomes, balanced), importance)
    additive, joint = fitter.both(np.random.default_rng(seed))
    parts = fit_stretch(cases, balanced, seed), linear, additive, joint

    # Each part is divided by its mean distance, so that the shares mean the same on any table.
    sample = spread_sample(cases)
    every = np.arange(len(sample))
    sizes = np.array([part.space_of(sample).distances(every).mean() for part in parts])
    weights = np.sqrt(_SHARES) / np.where(sizes > 1e-12, sizes, 1.0)
    return BlendedMeasure("blend", parts, tuple(weights.tolist()), power=2)
