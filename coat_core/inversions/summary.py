"""The complexity of a table under one measure."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import as_cases
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import listed
from coat_core.inversions.bounds import gamma_cls, gamma_max
from coat_core.inversions.tally import HORIZON, tally
from coat_core.measures import MeasureChoice, fit_measure, measure_notes


@dataclass(frozen=True, eq=False)
class Complexity:
    """Γ and its bounds, from the CoAT paper, and our rates. docs/numbers.md explains each.

    `per_case` and `case_rates` follow the rows of X. A row without an outcome has a count of 0; its rate is NaN, as is
    that of a case alone in its class. `gamma_cls` is None unless the outcome is unordered classes.
    """

    gamma: int
    gamma_max: int
    gamma_cls: float | None
    bound: int
    rate: float
    interval: tuple[float, float]
    local_rate: float
    balanced_rate: float
    class_rates: dict[Any, float]
    knn_score: float
    outcome: str
    rows: int
    notes: list[str]
    per_case: Integers = field(repr=False)
    case_rates: Floats = field(repr=False)


def complexity(
    X: Any, y: Any, measure: MeasureChoice = "euclidean", outcome: OutcomeChoice = "auto", horizon: int = HORIZON
) -> Complexity:
    """Count, exactly and on every row, the triples in which a nearer case has the less similar outcome.

    `X` is an array or a data frame, with mixed columns and gaps. `outcome` is 'class', 'numeric', or the classes in
    order. The local rate looks at each case's `horizon` nearest others.
    """
    cases = as_cases(X, y, outcome)
    fitted = fit_measure(measure, cases)
    counted = tally(fitted.space_of(cases), cases.outcomes, horizon, structure=cases.structure)
    size, given = len(cases), cases.given_rows
    per_case, case_rates = np.zeros(given, np.int64), np.full(given, np.nan)
    per_case[cases.rows], case_rates[cases.rows] = counted.anchors.gamma, counted.case_rates
    return Complexity(
        gamma=counted.gamma,
        gamma_max=gamma_max(size),
        gamma_cls=gamma_cls(size) if cases.outcomes.kind == "class" else None,
        bound=counted.bound,
        rate=counted.rate,
        interval=counted.interval,
        local_rate=counted.local_rate,
        balanced_rate=counted.balanced_rate,
        class_rates=counted.class_rates,
        knn_score=counted.knn_score,
        outcome=cases.outcomes.kind,
        rows=size,
        notes=cases.notes + measure_notes(measure, fitted, cases) + lone_class_notes(cases.outcomes),
        per_case=per_case,
        case_rates=case_rates,
    )


def lone_class_notes(outcome: Outcome) -> list[str]:
    if outcome.kind != "class" or not len(alone := outcome.levels[outcome.sizes == 1]):
        return []
    return [f"A class of one row has no rate of its own, and is not in the balanced rate: {listed(alone, 6)}."]
