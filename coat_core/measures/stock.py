"""The stock measures for numbers, dates and categories, and their names."""

import re
from dataclasses import dataclass
from numbers import Real

from coat_core.cases.cases import Cases
from coat_core.errors import InputError, unknown_name
from coat_core.measures.kinds import FittedMeasure
from coat_core.measures.metrics import METRICS
from coat_core.measures.scalings import SCALINGS

_USUAL_POWER = 3.0
_POWERS = (0.1, 20.0)  # Higher powers of small differences vanish in floating point.
_NAME = re.compile(r"(?P<metric>[^:(]*)(?:\(\s*(?:p\s*=\s*)?(?P<p>\d+\.?\d*)\s*\))?\s*(?::(?P<scaling>.*))?", re.DOTALL)

# No two of these are the same by construction: Gower stands for manhattan:minmax, and no scaling changes Mahalanobis.
DEFAULT_MEASURES = (
    *("euclidean", "euclidean:zscore", "euclidean:minmax", "euclidean:robust", "euclidean:rank"),
    *("manhattan", "manhattan:zscore", "manhattan:robust", "manhattan:rank", "gower"),
    *("chebyshev", "chebyshev:zscore", "minkowski:zscore"),
    *("cosine", "cosine:zscore", "correlation", "correlation:zscore"),
    *("canberra", "mahalanobis", "hamming"),
)


@dataclass(frozen=True)
class Measure:
    """A stock measure: a metric on scaled columns. Its name serves just as well.

    Parameters
    ----------
    metric : str
        Such as 'euclidean', 'gower' or 'cosine'. docs/measures.md lists them.
    scaling : str
        'none', 'zscore', 'minmax', 'robust' or 'rank'.
    p : float
        Minkowski's power, from 0.1 to 20.

    Examples
    --------
    >>> cc.Measure("minkowski", "rank", p=4).name
    'minkowski(p=4):rank'
    """

    metric: str
    scaling: str = "none"
    p: float = _USUAL_POWER

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise unknown_name("measure", self.metric, METRICS)
        if self.scaling not in SCALINGS:
            raise unknown_name("scaling", self.scaling, SCALINGS)
        if self.p != _USUAL_POWER and self.metric != "minkowski":
            raise InputError(f"Only minkowski takes a power, not {self.metric}.")
        if not (isinstance(self.p, Real) and _POWERS[0] <= float(self.p) <= _POWERS[1]):
            raise InputError(f"Minkowski's p must be from {_POWERS[0]:g} to {_POWERS[1]:g}. For more, use chebyshev.")

    @classmethod
    def parse(cls, name: str) -> "Measure":
        if not (parts := _NAME.fullmatch(name.strip().lower())):
            raise unknown_name("measure", name, METRICS)
        return cls(parts["metric"].strip(), (parts["scaling"] or "none").strip(), float(parts["p"] or _USUAL_POWER))

    @property
    def name(self) -> str:
        power = f"(p={self.p:g})" if self.p != _USUAL_POWER else ""
        return self.metric + power + ("" if self.scaling == "none" else f":{self.scaling}")

    @property
    def about(self) -> str:
        scaling = "" if self.scaling == "none" else f", on {SCALINGS[self.scaling].about}"
        return METRICS[self.metric].about + scaling

    def fit(self, cases: Cases) -> FittedMeasure:
        """Fit it on the cases' numbers, dates and categories."""
        power = {"p": self.p} if self.metric == "minkowski" else {}
        return METRICS[self.metric].fit(cases, self.name, self.scaling, **power)


ALL_MEASURES = tuple(
    Measure(metric, scaling).name
    for metric in METRICS
    for scaling in {"hamming": ["none"], "gower": ["none", "rank"], "mahalanobis": ["none", "rank"]}.get(
        metric, SCALINGS
    )
)
