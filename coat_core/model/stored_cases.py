"""A model's cases as Parquet. Its columns are numbered, since the table's own names need not be texts, or distinct."""

import io
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from coat_core.cases.cases import Cases
from coat_core.cases.kinds import CHOSEN_TEXT
from coat_core.cases.labels import label_of
from coat_core.errors import InputError
from coat_core.fields import Field, Record

_MOST_CELLS = 500_000_000
_MOST_UNPACKED_BYTES = 4_000_000_000

# The types that decide a column's role, and that Parquet does not always keep.
_ROLES: dict[str, Any] = {"": None, "text": CHOSEN_TEXT, "category": "category"}
_STRUCTURE = {part: part for part in ("groups", "time", "copies")}


class StoredCases(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    names: pd.DataFrame | None
    structure: dict[str, pd.Series]
    """The codes of those of 'groups', 'time' and 'copies' that the cases have."""


def cases_record(cases: Cases) -> Record:
    """The names and roles of the stored columns."""
    return {
        "rows": len(cases),
        "features": [_column_record(cells) for _, cells in cases.X.items()],
        "outcome": _column_record(cases.y),
        "names": [] if cases.spare is None else [_column_record(cells) for _, cells in cases.spare.items()],
        "index": [{"name": _plain_name(name), "role": ""} for name in cases.X.index.names],
        "structure": list(_structure_codes(cases)),
    }


def cases_bytes(cases: Cases) -> bytes:
    index = cases.X.index
    columns = [cells for _, cells in cases.X.items()]
    columns.append(cases.y)
    columns += [] if cases.spare is None else [cells for _, cells in cases.spare.items()]
    columns += [pd.Series(index.get_level_values(level)) for level in range(index.nlevels)]
    columns += _structure_codes(cases).values()
    frame = pd.DataFrame({str(number): _storable(cells).array for number, cells in enumerate(columns)})
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pandas(frame, preserve_index=False), content, compression="zstd")
    return content.getvalue()


def read_cases(record: Field, content: bytes) -> StoredCases:
    sections = [
        record["features"].each(),
        [record["outcome"]],
        record["names"].each(or_empty=True),
        record["index"].each(),
    ]
    parts = (
        [each.choice(_STRUCTURE) for each in given.each(or_empty=True)] if (given := record.get("structure")) else []
    )
    stored = iter(_read_columns(content, record["rows"].whole(1), sum(map(len, sections)) + len(parts)))
    features, (y,), names, levels = ([_restored(next(stored), entry) for entry in section] for section in sections)
    index = pd.Index(levels[0]) if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    X = pd.concat(features, axis="columns").set_axis(index)
    spare = pd.concat(names, axis="columns").set_axis(index) if names else None
    structure = {part: _restored_codes(next(stored)).set_axis(index) for part in parts}
    return StoredCases(X, y.set_axis(index), spare, structure)


def _structure_codes(cases: Cases) -> dict[str, pd.Series]:
    """Codes say which cases may vouch for which, without putting the groups' names or the dates into the file."""
    parts = {part: getattr(cases.structure, part) for part in _STRUCTURE}
    return {part: pd.Series(codes) for part, codes in parts.items() if codes is not None and np.ptp(codes)}


def _restored_codes(cells: pd.Series) -> pd.Series:
    if cells.dtype != np.int64:
        raise InputError("the codes of its groups, time or copies must be whole numbers.")
    return pd.Series(pd.factorize(cells, sort=True)[0])


def _column_record(cells: pd.Series) -> Record:
    role = "text" if cells.dtype == CHOSEN_TEXT else "category" if isinstance(cells.dtype, pd.CategoricalDtype) else ""
    return {"name": _plain_name(cells.name), "role": role}


def _plain_name(name: Any) -> Any:
    if name is None:
        return None
    return int(name) if isinstance(name, int | np.integer) else str(name)


def _storable(cells: pd.Series) -> pd.Series:
    """Labels of mixed types become their texts, by which the measures match them anyway."""
    try:
        pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return cells.astype(object).map(lambda cell: label_of(cell).encode(errors="replace").decode(), "ignore")
    is_category = isinstance(cells.dtype, pd.CategoricalDtype)
    return cells.astype(object) if is_category and not pd.api.types.is_string_dtype(cells.cat.categories) else cells


def _read_columns(content: bytes, rows: int, width: int) -> list[pd.Series]:
    try:
        file = pq.ParquetFile(io.BytesIO(content))
        about = file.metadata
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        cells = sum(
            about.row_group(group).column(column).num_values
            for group in range(about.num_row_groups)
            for column in range(about.num_columns)
        )
        if cells > _MOST_CELLS or unpacked > _MOST_UNPACKED_BYTES:
            raise InputError(f"its cases are over the limit of {_MOST_CELLS:,} cells or 4 GB.")
        frame = file.read().to_pandas()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError("its cases cannot be read.") from None
    if frame.shape != (rows, width):
        raise InputError(f"its cases must have {rows:,} rows and {width:,} columns.")
    return [cells for _, cells in frame.reset_index(drop=True).items()]


def _restored(cells: pd.Series, record: Field) -> pd.Series:
    name = record.get("name")
    cells = cells.rename(None if name is None else name.value if type(name.value) is int else name.text())
    dtype = record["role"].choice(_ROLES)
    try:
        return cells if dtype is None or cells.dtype == dtype else cells.astype(dtype)
    except (TypeError, ValueError):
        record["role"].refuse("one that suits the column's cells")
