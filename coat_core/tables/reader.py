"""Read a table."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from coat_core.tables.kinds import column_kind
from coat_core.tables.table import Table


def read_table(source: Any, *, name: str | None = None, **options: Any) -> Table:
    """Read a clean CSV file."""
    frame = pd.read_csv(io.BytesIO(source) if isinstance(source, bytes) else source)
    kinds = {column: column_kind(frame[column]) for column in frame}
    frame = frame.astype({column: "category" for column, kind in kinds.items() if kind == "categorical"})
    return Table(frame, kinds, name=name or (Path(source).name if isinstance(source, str | Path) else "table"))
