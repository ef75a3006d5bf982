"""From a table to distances."""

from coat_core.errors import NotApplicable
from coat_core.measures.kinds import FittedMeasure
from coat_core.measures.metrics import METRICS
from coat_core.measures.registry import (
    MeasureChoice,
    fit_measure,
    measure_name,
    measure_notes,
    space_under,
)
from coat_core.measures.scalings import SCALINGS
from coat_core.measures.space import Space
from coat_core.measures.stock import ALL_MEASURES, DEFAULT_MEASURES, Measure

__all__ = [
    "ALL_MEASURES",
    "DEFAULT_MEASURES",
    "METRICS",
    "SCALINGS",
    "FittedMeasure",
    "Measure",
    "MeasureChoice",
    "NotApplicable",
    "Space",
    "fit_measure",
    "measure_name",
    "measure_notes",
    "space_under",
]
