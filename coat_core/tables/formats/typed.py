"""A column that was stored with a type, as in Parquet or a data frame, to a column of a grid."""

import pyarrow as pa
import pyarrow.compute as pc

from coat_core.tables.grid import Plan, trimmed
from coat_core.tables.notes import Notes
from coat_core.tables.vectors import are_vectors


def typed_column(name: str, column: pa.Array, notes: Notes, trim: bool = True) -> pa.Array:
    """Numbers, dates, durations and vectors keep their type. Anything else becomes text."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind) or pa.types.is_duration(kind):
        return column
    item = getattr(kind, "value_type", pa.null())
    if (pa.types.is_floating(item) or pa.types.is_integer(item)) and are_vectors(column.drop_null()[:60].to_pylist()):
        return column
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        # By way of text, so that the single-precision 0.1 stays 0.1.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        if getattr(kind, "tz", None) not in (None, "UTC"):
            notes.about(name, "The times in ", " were converted to UTC.")
        return column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_boolean(kind):
        column = pc.if_else(column, "True", "False")
    try:
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        text = pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.string())
    text = pc.fill_null(text, "") if text.null_count else text
    return trimmed(text) if trim else text


def categories_plan(categories: pa.Array, ordered: bool) -> Plan:
    """The plan of a column that was stored as categories. An order has a place for those that no row has, too."""
    if not ordered:
        return Plan("categorical", declared=True)
    texts = typed_column("", categories, Notes()).cast(pa.string()).to_pylist()
    return Plan("categorical", labels=list(dict.fromkeys(filter(None, texts))), declared=True, ordered=True)
