"""Parquet to a grid. Numbers, dates and vectors keep their types; the rest is read as any text is."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.grid import Grid, Plan, trimmed
from coat_core.tables.notes import Notes
from coat_core.tables.options import Reading
from coat_core.tables.vectors import are_vectors


def read_parquet(data: bytes, reading: Reading) -> Grid:
    notes = reading.notes
    try:
        table = _load(data)
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
            notes.add("Nested objects became columns with dotted names.")
        columns = [_simplified(*named, notes) for named in zip(table.column_names, table.columns, strict=True)]
        declared = dict.fromkeys(
            _saved_as(table.schema, "pandas_type", "categorical"), Plan("categorical", declared=True)
        )
        for at in _saved_as(table.schema, "numpy_type", "period"):
            notes.about(table.column_names[at], "Read the periods in ", " as their count since the start of 1970.")
        names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError("The Parquet file is damaged or cut short. Download or save it again.") from None
    return Grid(columns, np.arange(1, table.num_rows + 1), "row", names=names, declared=declared)


def _load(data: bytes) -> pa.Table:
    import pyarrow.parquet as pq  # It is slow to import, and most files do not need it.

    metadata = pq.read_metadata(pa.BufferReader(data))
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    limits.check_bytes(sum(group.total_byte_size for group in groups), unpacked=True)
    # A long text that repeats is stored once. It stays so until its full size is known.
    texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts, arrow_extensions_enabled=False)
    table = file.read(use_threads=False)
    table.validate(full=True)
    chunks = [chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks]
    sizes = [pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks]
    limits.check_bytes(sum(sizes), unpacked=True)
    return table


def _saved_as(schema: pa.Schema, field: str, kind: str) -> list[int]:
    """The columns that pandas describes as of this kind, although they may be stored as numbers."""
    try:
        described = json.loads((schema.metadata or {})[b"pandas"])["columns"]
        names = {column["field_name"] for column in described if str(column[field]).startswith(kind)}
    except (KeyError, TypeError, ValueError):
        return []
    return [at for at, name in enumerate(schema.names) if name in names]


def _simplified(name: str, chunks: pa.ChunkedArray, notes: Notes) -> pa.Array:
    if pa.types.is_dictionary(chunks.type):
        chunks = chunks.cast(chunks.type.value_type)
    column, kind = chunks.combine_chunks(), chunks.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind):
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
    if pa.types.is_duration(kind):
        notes.about(name, "Read the durations in ", " as seconds.")
        return pa.array(column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if pa.types.is_boolean(kind):
        column = pc.if_else(column, "True", "False")
    try:
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        text = pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.string())
    return trimmed(pc.fill_null(text, ""))
