"""Why one new case got its prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.measures import Space
from coat_core.results import Result
from coat_core.transfer.calibration import Calibration
from coat_core.transfer.delta import ROLES, DeltaGamma
from coat_core.transfer.profiles import on_unit_line
from coat_core.transfer.shares import shares_of_delta, shares_of_log_odds, shares_of_place


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """Why a CoAT predictor gave one row its answer.

    Attributes
    ----------
    prediction, rival
        The model's answer and the runner-up. A calibrated regressor has no runner-up.
    paper_prediction
        The candidate with the lowest ΔΓ.
    candidates : data frame
        For each candidate outcome, the inversions added with the new row as the `anchor`, the `intruder` and the
        `displaced` row, their sum `delta_gamma`, and a calibrated classifier's `probability`.
    cases : data frame
        The training rows that weigh most, indexed as in X: their `outcome`, `distance` to the new row and `weight`.
    weight_means : str
        What the weight counts.
    notes, warnings : list of str
        What is unusual in the row. The warnings are those of the notes that are a reason to distrust the answer.
    """

    prediction: Any
    rival: Any
    paper_prediction: Any
    candidates: pd.DataFrame
    cases: pd.DataFrame
    weight_means: str
    notes: list[str]
    warnings: list[str] = field(default_factory=list)
    target: str = ""
    is_number: bool = False

    def _summary(self) -> tuple[str, pd.DataFrame]:
        answer = f"{self.prediction:.6g}" if self.is_number else repr(str(self.prediction))
        sentences = [f"CoAT predicts {answer}.", *self.warnings, "These training rows weigh most."]
        return " ".join(sentences), self.cases.reset_index(drop=True).assign(row=self.cases.index)[["row", *self.cases]]


class _Weighing(NamedTuple):
    prediction: Any
    rival: Any
    weights: Floats
    meaning: str
    probabilities: Floats | None = None


def explain_case(
    delta: DeltaGamma,
    calibration: Calibration | None,
    queries: Sequence[Space],
    index: pd.Index,
    most: int,
) -> Explanation:
    """`queries` hold the new case under each of the model's measures, that of ΔΓ first. The notes stay empty."""
    roles, values, order = delta.by_role(queries[0])[:, 0], delta.candidates.values, delta.candidates.sorted_order
    candidates = pd.DataFrame(dict(zip(ROLES, roles, strict=True)), pd.Index(values, name="outcome"))
    candidates["delta_gamma"] = roles.sum(axis=0)
    best_first = order[np.argsort(roles.sum(axis=0)[order], kind="stable")]
    found = _by_calibration(calibration, queries, order) if calibration else _by_count(delta, queries[0], best_first)
    if found.probabilities is not None:
        candidates["probability"] = found.probabilities
    distances = delta.space.distances(np.array([0]), queries[0])[0]
    cases = pd.DataFrame({"outcome": delta.outcome.values, "distance": distances, "weight": found.weights}, index)
    heaviest = cases.iloc[np.lexsort((distances, -np.abs(found.weights)))[: max(most, 0)]]
    return Explanation(
        found.prediction,
        found.rival,
        values[best_first[0]],
        candidates,
        heaviest,
        found.meaning,
        [],
        is_number=not delta.outcome.has_classes,
    )


def _by_count(delta: DeltaGamma, query: Space, best_first: Integers) -> _Weighing:
    best, rival, values = best_first[0], best_first[min(1, len(best_first) - 1)], delta.candidates.values
    weights = shares_of_delta(delta, query, rival) - shares_of_delta(delta, query, best)
    return _Weighing(values[best], values[rival], weights, "its part in the prediction's lead in ΔΓ over the runner-up")


def _by_calibration(calibration: Calibration, queries: Sequence[Space], order: Integers) -> _Weighing:
    scores, outcome = calibration.scores(queries)[0], calibration.outcome
    if outcome.has_classes:
        best, rival = order[np.argsort(-scores[order], kind="stable")[:2]]
        weights = shares_of_log_odds(calibration, queries, best, rival)
        meaning = "how strongly it speaks for the prediction and against the runner-up, in log-odds"
        return _Weighing(outcome.levels[best], outcome.levels[rival], weights, meaning, np.exp(scores))
    shares, (low, high) = shares_of_place(calibration, queries), outcome.levels[[0, -1]]
    scaled = outcome.levels / (unit := max(abs(low), abs(high)))  # The range of huge numbers would overflow.
    if np.allclose(on_unit_line(outcome), (scaled - scaled[0]) / np.ptp(scaled)):
        return _Weighing(
            scores[0], None, shares * np.ptp(scaled) * unit, "how far it moves the prediction from the mean"
        )
    return _Weighing(
        scores[0], None, shares * (np.log(high) - np.log(low)), "how far it moves the prediction's logarithm"
    )
