"""The kinds of feature column, and the one table that names them."""

from coat_core.measures.columns.base import Column
from coat_core.measures.columns.categorical import CategoricalColumn
from coat_core.measures.columns.cycle import CycleColumn
from coat_core.measures.columns.date import DateColumn
from coat_core.measures.columns.numeric import NumericColumn
from coat_core.measures.columns.order import OrderColumn
from coat_core.measures.columns.place import PlaceColumn
from coat_core.measures.columns.text import TextColumn
from coat_core.measures.columns.vector import VectorColumn

COLUMN_KINDS: dict[str, type[Column]] = {
    each.kind: each
    for each in (
        NumericColumn,
        DateColumn,
        CategoricalColumn,
        TextColumn,
        VectorColumn,
        OrderColumn,
        CycleColumn,
        PlaceColumn,
    )
}
