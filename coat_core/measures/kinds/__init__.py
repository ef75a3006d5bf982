"""The kinds of fitted measure, and the one table that names those that can be saved."""

from coat_core.measures.kinds.base import FittedMeasure
from coat_core.measures.kinds.blended import BlendedMeasure
from coat_core.measures.kinds.by_column import ColumnMeasure
from coat_core.measures.kinds.by_vector import VectorMeasure
from coat_core.measures.kinds.compound import CompoundMeasure
from coat_core.measures.kinds.hand_built import BuiltMeasure
from coat_core.measures.kinds.learned import LearnedMeasure
from coat_core.measures.kinds.scored import ScoredMeasure

MEASURE_KINDS: dict[str, type[FittedMeasure]] = {
    each.kind: each
    for each in (
        ColumnMeasure,
        VectorMeasure,
        BuiltMeasure,
        LearnedMeasure,
        ScoredMeasure,
        CompoundMeasure,
        BlendedMeasure,
    )
}
