"""The learned measures that compete with the stock ones for the advice, and their mixes with texts or vectors."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.errors import InputError
from coat_core.learning.blend import fit_blend
from coat_core.learning.mixture import fit_mixture
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds import BlendedMeasure
from coat_core.measures.mixed import has_compounds, ordinary_columns, spread_of

BLEND, MIX = "blend", "mix"
FEWEST_TO_LEARN = 24
_MIXED_SHARES = {0.05: "very low", 0.2: "low", 0.5: "equal", 0.8: "high"}
MIX_WEIGHTS = {f"{MIX} {share:.0%}": words for share, words in _MIXED_SHARES.items()}
_ROWS_FOR_SPREAD = 300


def fit_learned(cases: Cases, balanced: bool, seed: int, sentences: str | None) -> dict[str, FittedMeasure]:
    """The candidates that are fitted to the outcome. There are none if the cases give nothing to learn from."""
    fitted: dict[str, FittedMeasure] = {}
    if len(cases) < FEWEST_TO_LEARN or not np.ptp(cases.outcomes.codes):
        return fitted
    if not has_compounds(cases) or ordinary_columns(cases.X):
        with suppress(InputError):  # No column varies.
            blend = fit_blend(cases, balanced, seed)
            fitted = {measure.name: measure for measure in (*blend.parts[:2], blend)}
    if has_compounds(cases) and len(cases.X.columns) > 1:
        fitted |= _mixes(fit_mixture(cases, seed, sentences=sentences), fitted.get(BLEND), cases, seed)
    return fitted


def _mixes(mix: BlendedMeasure, blend: FittedMeasure | None, cases: Cases, seed: int) -> dict[str, FittedMeasure]:
    """The mix of stock parts, and its texts and vectors at several shares beside the blend.

    The blend looks too good on the rows that it was fitted on, so only held-out rows can say which share is right.
    """
    mixes = [replace(mix, name=MIX)]
    if blend is not None:
        compounds = BlendedMeasure(MIX, mix.parts[1:], mix.weights[1:])
        sample = cases.take(np.random.default_rng(seed).permutation(len(cases))[:_ROWS_FOR_SPREAD])
        ours, theirs = (
            spread_of(part.space_of(sample).distances(np.arange(len(sample)))) for part in (blend, compounds)
        )
        for name, share in zip(MIX_WEIGHTS, _MIXED_SHARES, strict=True):
            weights = (1 - share) / ours, *(weight * share / theirs for weight in compounds.weights)
            mixes.append(BlendedMeasure(name, (blend, *compounds.parts), weights))
    return {each.name: replace(each, target=cases.target, rows=len(cases)) for each in mixes}
