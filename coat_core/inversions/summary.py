"""The complexity of a table under one measure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import listed
from coat_core.inversions.bounds import gamma_cls, gamma_max
from coat_core.inversions.counts import VOTERS
from coat_core.inversions.tally import CHANCE, HORIZON, tally
from coat_core.measures import MeasureChoice, fit_measure, measure_notes
from coat_core.measures.registry import meanings_under
from coat_core.parallel import Progress, notebook_progress
from coat_core.results import Result

_NOTABLE_SHARE = 0.1  # Of the rows. Fewer cannot lower a k-NN score by enough to mislead.


@dataclass(frozen=True, eq=False, repr=False)
class Complexity(Result):
    """Γ and its bounds, from the CoAT paper, and our rates. docs/numbers.md explains each.

    Attributes
    ----------
    gamma : int
        The number of inverted triples.
    gamma_max, gamma_cls, bound
        The paper's two bounds on Γ, and ours. `gamma_cls` is None unless the outcome is unordered classes.
    rate, interval
        The share of comparable triples in the wrong order, where 0.5 is chance, and its 95% interval.
    local_rate, balanced_rate, class_rates
        The rate among near rows, the mean of the classes' rates, and those rates.
    knn_score : float
        The leave-one-out accuracy of five neighbours, or their R² for a numeric outcome.
    outcome, rows, notes
        How outcomes were compared, how many rows were counted, and what was assumed.
    per_case, case_rates : ndarray
        The inversions and the rate of each row of X as the anchor. A row that was left out has a count of 0. Its rate
        is NaN, as is that of a row with nothing to compare, such as the only one of its class.

    Examples
    --------
    >>> found = cc.complexity([[0], [1], [2], [9]], ["a", "b", "a", "b"])
    >>> found.gamma, found.per_case.tolist()
    (5, [1, 2, 1, 1])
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
    per_case: Integers
    case_rates: Floats

    def _summary(self) -> tuple[str, pd.DataFrame]:
        low, high = self.interval
        sentence = (
            f"On {self.rows:,} rows, the measure puts {self.rate:.1%} of the comparable triples in the wrong order "
            f"(95% interval: {low:.1%} to {high:.1%}). Chance is {CHANCE:.0%}."
        )
        names = "gamma", "bound", "rate", "balanced_rate", "local_rate", "knn_score"
        return sentence, pd.DataFrame([{name: getattr(self, name) for name in names}])


def complexity(
    X: Any,
    y: Any,
    measure: MeasureChoice = "euclidean",
    outcome: OutcomeChoice = "auto",
    horizon: int = HORIZON,
    *,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    progress: Progress | None = None,
) -> Complexity:
    """Count, exactly and on every row, the triples in which a nearer row has the less similar outcome.

    Parameters
    ----------
    X : array or data frame
        The rows. Columns may be of mixed kinds and have gaps.
    y : array-like
        Their outcomes. Rows without one are left out, with a note.
    measure : measure, default "euclidean"
        A name, a fitted measure or its file, a function of two rows, or a matrix of distances.
    outcome : str, list or data frame, default "auto"
        "class", "numeric", "relative", the classes in order, or a table of the gaps between classes.
    horizon : int, default 10
        The local rate looks at this many nearest rows.
    groups, time : array-like or column name, optional
        A row is compared neither with its own group, nor with rows that are not earlier than it.
    meanings : dict or False, optional
        As in `select_cases`.
    progress : callable, optional
        It is called with the share of the work that is done.

    Returns
    -------
    Complexity

    Examples
    --------
    >>> iris = cc.load_dataset("iris").frame
    >>> found = cc.complexity(iris.drop(columns="species"), iris["species"])
    >>> found.gamma, round(found.knn_score, 2)
    (50141, 0.97)
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings_under(measure, meanings))
    progress = progress or notebook_progress("Counting")
    fitted = fit_measure(measure, cases)
    counted = tally(fitted.space_of(cases), cases.outcomes, horizon, progress=progress, structure=cases.structure)
    size, given = len(cases), cases.given_rows
    per_case, case_rates = np.zeros(given, np.int64), np.full(given, np.nan)
    per_case[cases.rows], case_rates[cases.rows] = counted.anchors.gamma, counted.case_rates
    class_notes = lone_class_notes(cases.outcomes) + outvoted_notes(cases.outcomes)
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
        notes=cases.notes + measure_notes(measure, fitted, cases) + class_notes,
        per_case=per_case,
        case_rates=case_rates,
    )


def lone_class_notes(outcome: Outcome) -> list[str]:
    if outcome.kind != "class" or not len(alone := outcome.levels[outcome.sizes == 1]):
        return []
    return [f"A class of one row has no rate of its own, and is not in the balanced rate: {listed(alone, 6)}."]


def outvoted_notes(outcome: Outcome) -> list[str]:
    """Why the k-NN score can be low, and even 0, although the classes are well apart."""
    if not outcome.has_classes:
        return []
    most = VOTERS // 2 + 1
    small = (outcome.sizes > 1) & (outcome.sizes <= most)
    if outcome.sizes[small].sum() < _NOTABLE_SHARE * len(outcome):
        return []
    return [
        f"The k-NN score is a vote of a row's {VOTERS} nearest others. A class of {most} rows or fewer has too few to "
        f"be a majority of them, however far it is from the rest: {listed(outcome.levels[small], 6)}."
    ]
