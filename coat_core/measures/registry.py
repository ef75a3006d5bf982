"""Measures by name, and the fitting of anything that can serve as a measure."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases, as_cases
from coat_core.errors import InputError, unknown_name
from coat_core.files import write_file
from coat_core.measures.file.storage import load_measure, measure_json
from coat_core.measures.kinds import FittedMeasure
from coat_core.measures.kinds.supplied import FunctionMeasure, MatrixMeasure
from coat_core.measures.metrics import METRICS
from coat_core.measures.scalings import SCALINGS
from coat_core.measures.space import Space

PRECOMPUTED = "precomputed"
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
        if not _POWERS[0] <= self.p <= _POWERS[1]:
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


MeasureChoice: TypeAlias = (
    str | os.PathLike[str] | Measure | FittedMeasure | Callable[[Any, Any], float] | np.ndarray | pd.DataFrame
)
"""A name, a Measure, a fitted measure or its .json file, a function of two rows, an n×n matrix, or 'precomputed'."""

ALL_MEASURES = tuple(
    Measure(metric, scaling).name
    for metric in METRICS
    for scaling in {"hamming": ["none"], "gower": ["none", "rank"], "mahalanobis": ["none", "rank"]}.get(
        metric, SCALINGS
    )
)


def is_saved(measure: MeasureChoice) -> bool:
    return isinstance(measure, os.PathLike) or (isinstance(measure, str) and measure.lower().endswith(".json"))


def measure_name(measure: MeasureChoice) -> str:
    if is_saved(measure):
        return str(measure)
    if isinstance(measure, str):
        return measure if measure == PRECOMPUTED else Measure.parse(measure).name
    if isinstance(measure, Measure | FittedMeasure):
        return measure.name
    return getattr(measure, "__name__", "function") if callable(measure) else PRECOMPUTED


def fit_measure(measure: MeasureChoice, cases: Cases) -> FittedMeasure:
    """Fit a measure on the cases. One that is already fitted stays as it is."""
    name = measure_name(measure)
    if isinstance(measure, FittedMeasure):
        return measure
    if is_saved(measure):
        return load_measure(name)
    if isinstance(measure, str) and measure == PRECOMPUTED:
        return MatrixMeasure.fit_features(name, cases)
    if isinstance(measure, str | Measure):
        stock = Measure.parse(measure) if isinstance(measure, str) else measure
        power = {"p": stock.p} if stock.metric == "minkowski" else {}
        return METRICS[stock.metric].fit(cases, name, stock.scaling, **power)
    if callable(measure):
        return FunctionMeasure(name, measure, tuple(cases.X.columns))
    if not isinstance(measure, list | tuple) and getattr(measure, "ndim", 0) != 2:
        raise InputError(f"A measure is a name such as 'gower', a function of two rows or a matrix, not {measure!r}.")
    return MatrixMeasure.fit(name, measure, cases)


def space_under(measure: MeasureChoice, cases: Cases) -> Space:
    return fit_measure(measure, cases).space_of(cases)


def measure_notes(measure: MeasureChoice, fitted: FittedMeasure, cases: Cases) -> list[str]:
    """What the measure assumes about these rows, which are new to it if it was fitted elsewhere."""
    return fitted.notes + (fitted.notes_on(cases.X) if fitted is measure or is_saved(measure) else [])


def save_measure(measure: Any, path: str | os.PathLike[str], *, X: Any = None) -> None:
    """Save a measure as a small JSON file, which every later release reads.

    Parameters
    ----------
    measure : measure
        An advised, learned, hand-built or loaded measure, a fitted `MeasureLearner`, or a stock measure's name.
    path : path
    X : array or data frame, optional
        For a stock measure, the rows that its scaling is fitted on.

    Examples
    --------
    >>> cc.save_measure("manhattan:rank", "ranks.json", X=cc.load_dataset("iris").frame.iloc[:, :4])
    """
    if not isinstance(fitted := getattr(measure, "measure_", measure), FittedMeasure):
        if hasattr(measure, "fit"):
            raise InputError(f"Fit the {type(measure).__name__} before saving its measure.")
        if X is None:
            raise InputError(f"A measure is saved with its scaling, so {measure!r} needs rows to fit it on: pass X=.")
        fitted = fit_measure(measure, as_cases(X))
    write_file(path, measure_json(fitted))
