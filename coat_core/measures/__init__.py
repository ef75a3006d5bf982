"""From a table to distances."""

from coat_core.measures.fitted import FittedMeasure, Training
from coat_core.measures.metrics import METRICS, NotApplicable
from coat_core.measures.registry import (
    ALL_MEASURES,
    DEFAULT_MEASURES,
    CaseBase,
    Measure,
    MeasureChoice,
    case_base,
    fit_measure,
    measure_name,
)
from coat_core.measures.scalings import SCALINGS
from coat_core.measures.space import Space

__all__ = [
    "ALL_MEASURES",
    "DEFAULT_MEASURES",
    "METRICS",
    "SCALINGS",
    "CaseBase",
    "FittedMeasure",
    "Measure",
    "MeasureChoice",
    "NotApplicable",
    "Space",
    "Training",
    "case_base",
    "fit_measure",
    "measure_name",
]
