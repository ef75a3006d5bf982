"""A typed table, and the notes on how it was read."""

from dataclasses import dataclass, field

import pandas as pd

from coat_core.tables.kinds import Kind


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` holds every named column, typed; `kinds` says what each one is; `notes` says what was assumed.

    The frame's index counts the data rows from 0. Pages and messages show that number plus one.
    """

    frame: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[str] = field(default_factory=list)
    name: str = "table"
