"""From supports to answers: rule R1's winner and its margin, and rule R2's test of whether to trust it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from coat_core.errors import unknown_name
from coat_core.hcbr.strengths import Strengths


@dataclass
class Contest:
    """For each case: the winner, its support, the runner-up, and each class's lead over the best other."""

    winner: np.ndarray
    support: np.ndarray
    runner_up: np.ndarray
    leads: np.ndarray

    @classmethod
    def between_classes(cls, strengths: Strengths, weights: sparse.csr_array) -> "Contest":
        winner = strengths.winners(weights)
        cases = np.arange(len(winner))
        # Rounding must not put a beaten class ahead.
        leads = np.minimum(strengths.gaps(weights, winner), 0)
        leads[cases, winner] = -np.inf
        runner_up = leads.argmax(axis=1)
        leads[cases, winner] = np.abs(leads[cases, runner_up]) if leads.shape[1] > 1 else 0
        return cls(winner, (weights @ strengths.mu)[cases, winner], runner_up, leads)

    def meets_r2(self, classes: np.ndarray, min_support: Any, min_share: Any) -> np.ndarray:
        """Test each case's winner against the thresholds of its own class."""
        support, share = (np.array(_per_class(limit, classes, 0.0))[self.winner] for limit in (min_support, min_share))
        if len(classes) == 1:
            return self.support > support
        return clears_thresholds(self.support, self.leads.max(axis=1), support, share)


def clears_thresholds(
    support: np.ndarray, margin: np.ndarray, min_support: np.ndarray | float, min_share: np.ndarray | float
) -> np.ndarray:
    """Rule R2: s_c > max(η, s_o·η̄/(1−η̄)), written with the margin s_c − s_o, which rounding leaves intact."""
    return (support > min_support) & (margin * min_share > support * (2 * min_share - 1))


def _per_class(setting: Any, classes: np.ndarray, default: Any) -> list[Any]:
    """Spread a setting over the classes: it is one value for all, or a mapping from some classes to values."""
    if not isinstance(setting, Mapping):
        return [setting] * len(classes)
    known = classes.tolist()
    for label in setting:
        if label not in known:
            raise unknown_name("class", label, known)
    return [setting.get(label, default) for label in known]


def with_fallbacks(classes: np.ndarray, fallback: Any) -> np.ndarray:
    """List the classes, then the fallback label of each, in a type that holds them all unchanged."""
    given = _per_class(fallback, classes, None)
    labels = [*classes, *(own if other is None else other for own, other in zip(classes, given, strict=True))]
    if all(other is None or other in classes.tolist() for other in given):
        return np.array(labels, dtype=classes.dtype)
    return pd.Series(labels, dtype=object).infer_objects().to_numpy()
