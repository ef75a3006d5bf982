"""The figures of a ranking, from which its verdict is drawn."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False)
class Standings:
    """`frame` has a row a measure, best first; docs/numbers.md explains its columns.

    `rows` counts the usable rows. The leaders were counted on `sample_rows` of them; `sampled` is true if any measure
    saw fewer than all. `class_rates` has a row a measure and a column a class. `left_out` gives the reason for each
    measure that has no meaning here. `baseline` is the k-NN score of always giving the commonest class, or the mean.
    `row_notes` are those of the `notes` that say which rows were used.
    """

    frame: pd.DataFrame
    rows: int
    sample_rows: int
    target: str
    outcome: str
    baseline: float
    class_rates: pd.DataFrame = field(repr=False)
    left_out: dict[str, str]
    notes: list[str]
    row_notes: list[str] = field(repr=False)

    @property
    def best(self) -> str:
        return str(self.frame["measure"].iloc[0])

    @property
    def sampled(self) -> bool:
        return bool((self.frame["sample_rows"] < self.rows).any())
