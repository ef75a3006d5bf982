"""The cases that were found for some queries, with their reasons and the finding in words."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.diagnosis.evidence import spelled
from coat_core.arrays import Integers
from coat_core.errors import counted
from coat_core.measures import FittedMeasure
from coat_core.measures.closeness import Closeness
from coat_core.results import Result
from coat_core.tables.display import cell_text

_NOTABLE_SHARE = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Retrieval(Result):
    """What `CaseFinder.retrieve` found.

    Attributes
    ----------
    frame : data frame
        `query`, `rank`, `case`, `distance`, the case's `outcome`, and `percentile`: the share, from 0 to 100, of the
        distances between the table's own neighbours that are smaller.
    answers : data frame
        A row a query: its own `outcome`, the `suggested` one, that class's share of the `vote`, whether another class
        is `tied` with it, and whether even the nearest case is `far`.
    queries, cases : data frame
        The features of the queries, and those of the case in each row of `frame`.
    warning : str or None
        Says if nothing is close, or if a query has no known value.
    notes : list of str
    """

    frame: pd.DataFrame
    answers: pd.DataFrame
    queries: pd.DataFrame
    cases: pd.DataFrame
    warning: str | None
    notes: list[str]
    measure: FittedMeasure
    closeness: Closeness
    counts: Integers
    are_cases: bool
    other_outcome: bool

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each column's share of the distance in each row of `frame`. A matrix of distances has no columns."""
        if not (len(self.frame) and self.measure.columns):
            return pd.DataFrame(index=self.frame.index, columns=self.measure.columns, dtype=float)
        ends = np.cumsum(self.counts)
        parts = [
            self.measure.shares(self.queries.iloc[[query]], self.cases.iloc[ends[query] - count : ends[query]])
            for query, count in enumerate(self.counts)
            if count
        ]
        return pd.concat(parts, ignore_index=True)

    @property
    def headline(self) -> str:
        if len(self.queries) > 1:
            far = int(self.answers["far"].sum())
            return (
                f"Found {counted(len(self.frame), 'case')} for {len(self.queries):,} rows. "
                f"{f'For {far:,} of these rows, none' if far else 'For each row, at least one'} is close."
            )
        query = row_name(self.queries.index[0]) if self.are_cases else "this row"
        if not len(self.frame):
            return f"No case is allowed for {query}. Loosen the filters."
        nearest = row_name(self.frame["case"].iloc[0])
        if self.other_outcome:
            other = _outcome_words(self.frame["outcome"].iloc[0])
            return f"The nearest case with another outcome is {nearest} ({other}). {self._difference()}"
        if pd.isna(self.answers.get("suggested", pd.Series([None])).iloc[0]):
            return f"The case most like {query} is {nearest}. {self._difference()}"
        answer, count = {name: cells.iloc[0] for name, cells in self.answers.items()}, len(self.frame)
        voters = (
            f"The {count:,} cases most like {query} suggest" if count > 1 else f"The case most like {query} suggests"
        )
        vote = f", with {answer['vote']:.0%} of their vote" if "vote" in answer and count > 1 else ""
        tie = ", but another class has as much" if answer.get("tied") else ""
        own = "" if pd.isna(answer.get("outcome")) else f" Its own outcome is {_outcome_words(answer['outcome'])}."
        return f"{voters} {_outcome_words(answer['suggested'])}{vote}{tie}.{own}"

    def reasons(self, most: int = 3) -> pd.Series:
        """For each row of `frame`, the columns with the largest shares, in words."""

        def words(shares: Any) -> str:
            largest = [place for place in np.argsort(-shares, kind="stable")[:most] if shares[place] >= 0.005]
            return ", ".join(f"{self.shares.columns[place]} {shares[place]:.0%}" for place in largest)

        return pd.Series([words(shares) for shares in self.shares.to_numpy()], dtype=str)

    def beside(self, other: "Retrieval") -> pd.DataFrame:
        """Each case's `rank` here and its `other_rank` under another measure. It lacks one where it was not found."""
        here, there = (found.frame[["query", "case", "rank"]] for found in (self, other))
        both = here.merge(there.rename(columns={"rank": "other_rank"}), "outer", ["query", "case"], sort=False)
        both = both.astype({"rank": "Int64", "other_rank": "Int64"})
        return both.sort_values(["query", "rank", "other_rank"], ignore_index=True)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return " ".join(filter(None, [self.headline, self.warning])), self.frame

    def _difference(self) -> str:
        if self.frame["distance"].iloc[0] == 0:
            return "The measure sees no difference between them."
        if len(self.measure.columns) < 2:
            return ""
        shares = self.shares.iloc[0].sort_values(ascending=False, kind="stable")
        if not (names := [repr(str(name)) for name in shares.index[:2] if shares[name] >= _NOTABLE_SHARE]):
            return "They differ a little in many columns."
        return f"They differ most in {' and '.join(names)}."


def row_name(label: Hashable) -> str:
    """What a sentence calls a row. Whole numbers count from 0 in an index, and from 1 for users."""
    return f"row {int(label) + 1:,}" if isinstance(label, int | np.integer) else repr(str(label))


def _outcome_words(outcome: Any) -> str:
    return spelled(outcome) if isinstance(outcome, float) else repr(cell_text(outcome))
