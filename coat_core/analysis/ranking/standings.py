"""The figures of a ranking, from which its verdict is drawn."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Standings:
    """`Ranking` explains the fields. `row_notes` are those of the `notes` that say which rows were used."""

    frame: pd.DataFrame
    rows: int
    sample_rows: int
    sizes: tuple[int, ...]
    target: str
    outcome: str
    baseline: float
    class_rates: pd.DataFrame = field(repr=False)
    gaps: pd.DataFrame = field(repr=False)
    left_out: dict[str, str]
    notes: list[str]
    row_notes: list[str] = field(repr=False)

    @property
    def best(self) -> str:
        return str(self.frame["measure"].iloc[0])

    @property
    def sampled(self) -> bool:
        return bool((self.frame["sample_rows"] < self.rows).any())
