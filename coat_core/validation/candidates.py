"""The measures that compete for the advice."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from coat_core.cases.cases import Cases
from coat_core.cases.meanings import Place
from coat_core.errors import InputError, unknown_name
from coat_core.measures import fit_measure
from coat_core.measures.kinds.origin import STOCK, Recipe
from coat_core.measures.mixed import default_measures, has_compounds, ordinary_columns

PLAIN = "euclidean:zscore"
RAW = "euclidean"  # The first page shows what the advice gains over it.
FEWEST_TO_LEARN = 30
MOST_INSISTED = 0.9  # In all. The rest of the measure must keep a say.
_COMPOUND_SHARES = (0.05, 0.2, 0.5, 0.8)
_PLACE_SHARES = (0.2, 0.4)  # A learned measure drowns a place among many columns, so the folds may give it more.

Insisted = Mapping[Any, float] | None


def stock_candidates(cases: Cases, sentences: str | None) -> dict[str, Recipe]:
    """By name. The first is the yardstick: z-scored Euclidean distance, if the table has ordinary columns."""
    names = sorted(default_measures(cases.X, sentences), key=lambda name: name != PLAIN)
    return {name: Recipe(STOCK, name) for name in names}


def learned_candidates(
    cases: Cases, balanced: bool, seed: int, sentences: str | None, insist: Insisted = None
) -> dict[str, Recipe]:
    """By name. There are none if the cases give nothing to learn from."""
    if len(cases) < FEWEST_TO_LEARN or not np.ptp(cases.outcomes.codes):
        if insist:
            raise InputError(f"A column's share is set in a learned measure, which takes {FEWEST_TO_LEARN} rows.")
        return {}
    shares = checked_shares(insist, cases)
    usual = Recipe("blend", sentences or "", balanced, seed, least_shares=tuple(shares.items()))
    has_ordinary = bool(ordinary_columns(cases.X))
    candidates = {}
    if has_ordinary:
        candidates = {
            "stretched": replace(usual, learner="stretch"),
            "learned": replace(usual, learner="half map"),
            "blend": usual,
        }
        if place := _first_place(cases):
            for share in _PLACE_SHARES:
                raised = shares | {place: share}
                if share > shares.get(place, 0) and sum(raised.values()) <= MOST_INSISTED:
                    candidates[f"blend, {place} {share:.0%}"] = replace(usual, least_shares=tuple(raised.items()))
    if has_compounds(cases) and cases.X.shape[1] > 1:
        candidates.pop("learned", None)
        candidates["mix"] = replace(usual, learner="mixture")
        for share in _COMPOUND_SHARES if has_ordinary else ():
            candidates[f"mix {share:.0%}"] = replace(usual, compound_share=share)
    return candidates


def checked_shares(insist: Insisted, cases: Cases) -> dict[Any, float]:
    if not insist:
        return {}
    if not isinstance(insist, Mapping):
        raise InputError("insist gives columns their least shares of the distance, such as {'location': 0.25}.")
    compared = fit_measure(default_measures(cases.X)[0], cases).columns
    for name, share in insist.items():
        if name not in compared:
            raise unknown_name("compared column", name, compared)
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) <= MOST_INSISTED:
            raise InputError(f"The share of {str(name)!r} must be from 0 to {MOST_INSISTED}, not {share!r}.")
    if sum(insist.values()) > MOST_INSISTED + 1e-9:
        raise InputError(f"The shares add up to {sum(insist.values()):.0%}, and the limit is {MOST_INSISTED:.0%}.")
    return {name: float(share) for name, share in insist.items() if share > 0}


def _first_place(cases: Cases) -> Any:
    """The name of a place, unless it is the only column."""
    meanings = cases.meanings.within(cases.X.columns)
    places = [name for name, meaning in meanings.items() if isinstance(meaning, Place)]
    return places[0] if places and cases.X.shape[1] > 2 else None
