"""Which measure of complexity best follows a model's held-out score, across tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.hardness.catalogue import RATE, label
from coat_core.analysis.hardness.correlation import spearman
from coat_core.arrays import Floats

FEWEST_TABLES = 4
_RESAMPLES = 2_000


class Tracking(NamedTuple):
    """`correlations` are Spearman's, between each measure and the held-out error, the highest first."""

    correlations: pd.Series
    sentence: str


def track(values: pd.DataFrame, scores: pd.Series, score_name: str) -> Tracking:
    """`values` are tables × measures. A measure that some table lacks, or that never varies, is left out."""
    nothing, size = pd.Series(name="correlation", dtype=float), len(values)
    purpose = f"to tell which measure tracks held-out {score_name}"
    if size < FEWEST_TABLES:
        return Tracking(nothing, f"It takes at least {FEWEST_TABLES} tables with one kind of outcome {purpose}.")
    values = values.dropna(axis="columns")
    values, errors = values.loc[:, values.nunique() > 1], -scores.to_numpy()
    if values.empty or scores.nunique() == 1:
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
    if best == RATE or RATE not in correlations:
        return Tracking(correlations, f"{sentence}.")
    clear = _leads_clearly(values[[best, RATE]].to_numpy().T, errors)
    doubt = "" if clear else f" With only {size} tables, that lead may be chance."
    return Tracking(correlations, f"{sentence}, not Γ's rate ({correlations[RATE]:.2f}).{doubt}")


def _leads_clearly(two: Floats, errors: Floats) -> bool:
    """Whether the first measure stays ahead of the second in 95% of bootstrap resamples of the tables."""
    draws = np.random.default_rng(0).integers(len(errors), size=(_RESAMPLES, len(errors)))
    first, second = spearman(two[:, draws], errors[draws])
    return bool(np.mean(first > second) >= 0.95)
