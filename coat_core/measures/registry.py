"""The fitting of anything that can serve as a measure."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.errors import InputError
from coat_core.files import write_file
from coat_core.measures.file.storage import load_measure, measure_json
from coat_core.measures.kinds import FittedMeasure
from coat_core.measures.kinds.supplied import FunctionMeasure, MatrixMeasure
from coat_core.measures.mixed import fit_named
from coat_core.measures.naming import canonical_name
from coat_core.measures.space import Space
from coat_core.measures.stock import Measure

PRECOMPUTED = "precomputed"

MeasureChoice: TypeAlias = (
    str | os.PathLike[str] | Measure | FittedMeasure | Callable[[Any, Any], float] | np.ndarray | pd.DataFrame
)
"""A name, a Measure, a fitted measure or its .json file, a function of two rows, an n×n matrix, or 'precomputed'."""


def is_saved(measure: MeasureChoice) -> bool:
    return isinstance(measure, os.PathLike) or (isinstance(measure, str) and measure.lower().endswith(".json"))


def compares_features(measure: MeasureChoice) -> bool:
    """False for a function or a matrix, under which X need not hold features."""
    if isinstance(measure, FittedMeasure):
        return bool(measure.kind)
    return isinstance(measure, str | os.PathLike | Measure) and measure != PRECOMPUTED


def measure_name(measure: MeasureChoice) -> str:
    if is_saved(measure):
        return str(measure)
    if isinstance(measure, str):
        return measure if measure == PRECOMPUTED else canonical_name(measure)
    if isinstance(measure, Measure | FittedMeasure):
        return measure.name
    return getattr(measure, "__name__", "function") if callable(measure) else PRECOMPUTED


def meanings_under(measure: MeasureChoice, meanings: MeaningChoice) -> MeaningChoice:
    """Only a measure that is still to be fitted can use what is noticed. For any other, a note would be untrue."""
    if meanings is not None:
        return meanings
    if isinstance(measure, FittedMeasure):
        return measure.meanings
    is_named = isinstance(measure, str) and measure != PRECOMPUTED and not is_saved(measure)
    return None if is_named or isinstance(measure, Measure) else False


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
        return fit_named(name, cases)
    if callable(measure):
        return FunctionMeasure(name, measure, tuple(cases.X.columns))
    if not isinstance(measure, list | tuple) and getattr(measure, "ndim", 0) != 2:
        raise InputError(f"A measure is a name such as 'gower', a function of two rows or a matrix, not {measure!r}.")
    return MatrixMeasure.fit(name, measure, cases)


def space_under(measure: MeasureChoice, cases: Cases) -> Space:
    return fit_measure(measure, cases).space_of(cases)


def measure_notes(measure: MeasureChoice, fitted: FittedMeasure, cases: Cases) -> list[str]:
    """What the measure assumes about these rows, which are new to it if it was fitted elsewhere."""
    learned = [fitted.origin.note(fitted.name)] if fitted.origin and fitted.is_learned else []
    unusual = fitted.notes_on(cases.X) if fitted is measure or is_saved(measure) else []
    return [*fitted.notes, *learned, *unusual]


def save_measure(measure: Any, path: str | os.PathLike[str], *, X: Any = None, meanings: MeaningChoice = None) -> None:
    """Save a measure as a small JSON file, which every later release reads.

    Parameters
    ----------
    measure : measure
        An advised, learned, hand-built or loaded measure, a fitted `MeasureLearner`, or a stock measure's name.
    path : path
    X : array or data frame, optional
        For a stock measure, the rows that its scaling is fitted on.
    meanings : dict or False, optional
        Those of X, as in `select_cases`.

    Examples
    --------
    >>> cc.save_measure("manhattan:rank", "ranks.json", X=cc.load_dataset("iris").frame.iloc[:, :4])
    """
    if not isinstance(fitted := getattr(measure, "measure_", measure), FittedMeasure):
        if hasattr(measure, "fit"):
            raise InputError(f"Fit the {type(measure).__name__} before saving its measure.")
        if X is None:
            raise InputError(f"A measure is saved with its scaling, so {measure!r} needs rows to fit it on: pass X=.")
        fitted = fit_measure(measure, as_cases(X, meanings=meanings))
    write_file(path, measure_json(fitted))
