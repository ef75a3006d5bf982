"""Which measure of complexity best follows a model's held-out lead over chance, across tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.hardness.catalogue import RATE, label
from coat_core.analysis.hardness.correlation import spearman
from coat_core.arrays import Floats

FEWEST_TABLES = 4
_RESAMPLES = 2_000
_LEAST_SPREAD = 0.15  # Of the scores. Tables of a few hundred rows with shuffled labels differ by up to this much.
_SURE = 0.95


class Tracking(NamedTuple):
    """`correlations` are Spearman's, between each measure and the held-out error, the highest first."""

    correlations: pd.Series
    sentence: str


def differ_clearly(scores: pd.Series) -> bool:
    return bool(scores.max() - scores.min() >= _LEAST_SPREAD)


def track(values: pd.DataFrame, scores: pd.Series, score_name: str) -> Tracking:
    """`values` are tables × measures, and the `scores` run from 0 at chance to 1.

    A measure that some table lacks, or that never varies, is left out.
    """
    nothing, size = pd.Series(name="correlation", dtype=float), len(values)
    purpose = f"to tell which measure tracks held-out {score_name}"
    if size < FEWEST_TABLES:
        return Tracking(nothing, f"It takes at least {FEWEST_TABLES} tables with one kind of outcome {purpose}.")
    values = values.dropna(axis="columns")
    values, errors = values.loc[:, values.nunique() > 1], -scores.to_numpy()
    if scores.max() < _LEAST_SPREAD:
        return Tracking(nothing, f"A forest is near chance on all of these tables, so there is no way {purpose}.")
    if values.empty or not differ_clearly(scores):
        return Tracking(nothing, f"These tables differ too little {purpose}.")
    found = spearman(values.to_numpy().T, errors)
    correlations = pd.Series(found, values.columns, name="correlation").sort_values(ascending=False, kind="stable")
    best, top = correlations.index[0], correlations.iloc[0]
    opening = f"Across these {size} tables,"
    if top <= 0:
        return Tracking(correlations, f"{opening} no measure rises as held-out {score_name} falls.")
    equals = [label(name) for name in correlations.index[1:][correlations.iloc[1:] == top]]
    tied = f", tied with {', '.join(equals)}" if equals else ""
    sentence = f"{opening} {label(best)} tracks held-out {score_name} best (rank correlation {top:.2f}{tied})"
    if best != RATE and RATE in correlations:
        rival = RATE
        sentence += f", not Γ's rate ({correlations[RATE]:.2f})"
    elif len(correlations) > 1 + len(equals):
        rival = correlations.index[1 + len(equals)]
        sentence += f", ahead of {label(rival)} ({correlations[rival]:.2f})"
    else:
        rival = None

    doubt = ""
    if not _beats_luck(values.to_numpy().T, errors, top):
        doubt = f" With only {size} tables, the best of {values.shape[1]} measures may do as well by chance."
    elif rival is not None and not _leads_clearly(values[[best, rival]].to_numpy().T, errors):
        doubt = f" With only {size} tables, that lead may be chance."
    return Tracking(correlations, f"{sentence}.{doubt}")


def _beats_luck(values: Floats, errors: Floats, top: float) -> bool:
    """Whether the best correlation is higher than the best one in 95% of shuffles of the errors."""
    shuffled = np.random.default_rng(0).permuted(np.tile(errors, (_RESAMPLES, 1)), axis=1)
    luckiest = spearman(values[:, None], shuffled).max(axis=0)
    return bool(np.mean(luckiest < top - 1e-9) >= _SURE)


def _leads_clearly(two: Floats, errors: Floats) -> bool:
    """Whether the first measure stays ahead of the second in 95% of bootstrap resamples of the tables."""
    draws = np.random.default_rng(0).integers(len(errors), size=(_RESAMPLES, len(errors)))
    first, second = spearman(two[:, draws], errors[draws])
    return bool(np.mean(first > second) >= _SURE)
