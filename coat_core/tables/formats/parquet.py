"""Parquet to a grid. Each column keeps the type that it was saved with."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.context import Context
from coat_core.tables.formats.typed import categories_plan, typed_column
from coat_core.tables.grid import Grid, Plan


def read_parquet(data: bytes, context: Context) -> Grid:
    notes = context.notes
    try:
        table, saved = _load(data)
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table, saved = table.flatten(), saved.flatten()
            notes.add("Nested objects became columns with dotted names.")
        from_pandas = _pandas_types(table.schema)
        columns, declared = [], {}
        for at, name in enumerate(table.column_names):
            column = table.column(at).combine_chunks()
            pandas_type, pandas_order = from_pandas.get(name, ("", False))
            columns.append(typed_column(name, column, notes))
            declared[at] = _declared(column, saved.schema.field(at).type, pandas_type, pandas_order)
            if " period" in pandas_type:
                notes.about(name, "Read the periods in ", " as their count since the start of 1970.")
        names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError("The Parquet file is damaged or cut short. Download or save it again.") from None
    return Grid(columns, np.arange(1, table.num_rows + 1), "row", names=names, declared=declared)


def _load(data: bytes) -> tuple[pa.Table, pa.Table]:
    """The table, and an empty one whose columns have the types that they were saved with."""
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
    saved = pq.ParquetFile(pa.BufferReader(data), arrow_extensions_enabled=False).schema_arrow
    return table, pa.Table.from_batches([], saved)


def _pandas_types(schema: pa.Schema) -> dict[str, tuple[str, bool]]:
    """By column, the type that pandas gave it and whether it had an order. Both may be stored as plain numbers."""
    try:
        described = json.loads((schema.metadata or {})[b"pandas"])["columns"]
        return {
            column["field_name"]: (
                f"{column['pandas_type']} {column['numpy_type']}",
                bool((column["metadata"] or {}).get("ordered")),
            )
            for column in described
        }
    except (KeyError, TypeError, ValueError, AttributeError):
        return {}


def _declared(column: pa.Array, saved_as: pa.DataType, pandas_type: str, pandas_order: bool) -> Plan:
    """What the file says about a column. `column` may be a dictionary only because it was loaded as one."""
    if pa.types.is_dictionary(saved_as) and pa.types.is_dictionary(column.type):
        return categories_plan(column.dictionary, saved_as.ordered)
    if pandas_type.startswith("categorical"):
        return categories_plan(column.drop_null().unique().sort(), pandas_order)
    is_text = pa.types.is_string(saved_as) or pa.types.is_large_string(saved_as) or pa.types.is_string_view(saved_as)
    return Plan(declared=is_text)
