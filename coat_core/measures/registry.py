"""Measures by name, and the fitting of anything that can serve as a measure."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from coat_core.cases.cases import labelled
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.errors import InputError, unknown_name
from coat_core.measures.fitted import FittedMeasure, FunctionMeasure, Training, fit_matrix
from coat_core.measures.metrics import METRICS
from coat_core.measures.scalings import SCALINGS
from coat_core.measures.space import Space
from coat_core.measures.storage import load_measure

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
    """A metric on scaled columns. Its name is `metric` or `metric:scaling`; `minkowski(p=4)` sets the power."""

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


def fit_measure(measure: MeasureChoice, training: Training) -> FittedMeasure:
    """Fit a measure on the training rows. One that is already fitted stays as it is."""
    name = measure_name(measure)
    if isinstance(measure, FittedMeasure):
        return measure
    if is_saved(measure):
        return load_measure(name)
    if isinstance(measure, str) and measure == PRECOMPUTED:
        kept_columns = training.X.iloc[:, training.rows] if training.X.shape[1] == training.given_rows else training.X
        return fit_matrix(name, kept_columns, Training(training.X))
    if isinstance(measure, str | Measure):
        stock = Measure.parse(measure) if isinstance(measure, str) else measure
        power = {"p": stock.p} if stock.metric == "minkowski" else {}
        return METRICS[stock.metric].fit(training, name, stock.scaling, **power)
    if callable(measure):
        return FunctionMeasure(name, measure, tuple(training.X.columns))
    if not isinstance(measure, list | tuple) and getattr(measure, "ndim", 0) != 2:
        raise InputError(f"A measure is a name such as 'gower', a function of two rows or a matrix, not {measure!r}.")
    return fit_matrix(name, measure, training)


def measure_notes(measure: MeasureChoice, fitted: FittedMeasure, training: Training) -> list[str]:
    """What the measure assumes about these rows, which are new to it if it was fitted elsewhere."""
    return fitted.notes + (fitted.notes_on(training.X) if fitted is measure or is_saved(measure) else [])


@dataclass(frozen=True, eq=False)
class CaseBase:
    """The rows that have an outcome, placed under one measure. Case i is row `rows[i]` of the caller's X."""

    space: Space
    outcome: Outcome
    measure: FittedMeasure
    training: Training
    notes: list[str]

    @property
    def rows(self) -> np.ndarray:
        return self.training.rows


def case_base(X: Any, y: Any, measure: MeasureChoice = "euclidean", outcome: OutcomeChoice = "auto") -> CaseBase:
    """Check X and y, fit the measure and place the cases: the first step of every count."""
    usable = labelled(X, y, outcome)
    training = Training(usable.X, usable.rows, usable.given_rows)
    fitted = fit_measure(measure, training)
    notes = usable.notes + measure_notes(measure, fitted, training)
    return CaseBase(fitted.training_space(training), usable.outcome, fitted, training, notes)
