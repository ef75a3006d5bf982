"""The CoAT paper's rule on a model's cases: the candidate outcome with the lowest ΔΓ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.model.predictor import Predictor
from coat_core.transfer.candidates import Candidates
from coat_core.transfer.delta import DeltaGamma


@dataclass(frozen=True, eq=False)
class PaperRule:
    predictor: Predictor
    candidates: Candidates

    def __getstate__(self) -> dict[str, Any]:
        return {"predictor": self.predictor, "candidates": self.candidates}

    @cached_property
    def delta(self) -> DeltaGamma:
        """It places all the cases, which a model that only votes on a few rows may never need."""
        return DeltaGamma(self.predictor.space, self.candidates)

    def ranked(self, totals: Integers) -> Integers:
        """From rows × candidates ΔΓ, the candidates' positions, best first. A tie goes to the first in sorted order.

        If the user weighs the classes, which the paper does not, each ΔΓ is divided by its class's weight.
        """
        order = self.candidates.sorted_order
        weights = self.predictor.scoring.class_weights
        costs = (totals + 1) / np.array(weights) if weights else totals
        return order[np.argsort(costs[:, order], axis=1, kind="stable")]
