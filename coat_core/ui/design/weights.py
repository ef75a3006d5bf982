"""Any measure as a starting point for the editor."""

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds.hand_built import ColumnRule, build_measure

_QUERIES, _OTHERS = 20, 100
_HEAVIEST = 10


def rules_like(measure: FittedMeasure, cases: Cases) -> dict[str, ColumnRule]:
    """A hand-built measure's own rules. For any other, weights that give each column about its share of a distance."""
    if measure.rules:
        return dict(measure.rules)
    rows = cases.X.sample(min(len(cases), _OTHERS), random_state=0)
    even = _mean_shares(build_measure(cases), rows)
    weights = (_mean_shares(measure, rows).clip(lower=0) / even[even > 0]).dropna()
    weights = np.round(_HEAVIEST * weights / (weights.max() or 1.0), 1)
    return {name: ColumnRule(weight=float(weight)) for name, weight in weights.items()}


def _mean_shares(measure: FittedMeasure, rows: pd.DataFrame) -> pd.Series:
    return pd.concat(measure.shares(rows.iloc[[query]], rows) for query in range(min(len(rows), _QUERIES))).mean()
