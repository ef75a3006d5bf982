"""The outcomes of a finder's cases, some of which may be unknown, and what a query's neighbours suggest."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.similar.queries import Queries
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.quantities import as_dates
from coat_core.measures import Space
from coat_core.measures.neighbours import Allowed
from coat_core.voting.vote import Vote, cast_vote


class Voters:
    """`codes` holds each case's outcome, or −1. `labelled` are those of the `cases` that have one, and `given` is y."""

    def __init__(self, cases: Cases, labelled: Cases, given: pd.Series) -> None:
        self.outcome, self.codes = labelled.outcomes, np.full(len(cases), -1)
        self.codes[np.searchsorted(cases.rows, labelled.rows)] = self.outcome.codes
        self.known = self.codes >= 0
        self._dates = given if given.dtype.kind == "M" and not self.outcome.has_classes else None

    def values(self, positions: Integers) -> Any:
        return self._as_given(self._levels(self.codes[positions]))

    def votes(self, space: Space, queries: Queries, k: int) -> Floats:
        """The vote of each query's `k` nearest cases that have an outcome; NaN if it is allowed none."""
        allowed = (queries if self.known.all() else queries.only(lambda _: self.known[None])).allowed
        outcome = replace(self.outcome, codes=self.codes.clip(0))
        return cast_vote(space, outcome, queries.space, Vote(k), allowed=allowed, abstain=True)

    def answers(self, queries: Queries, votes: Floats) -> pd.DataFrame:
        columns = {} if queries.own is None else {"outcome": self.values(queries.own)}
        if self.outcome.has_classes:
            lead = votes.max(axis=1, keepdims=True)
            columns["suggested"] = self._levels(np.where(np.isnan(lead[:, 0]), -1, votes.argmax(axis=1)))
            columns |= {"vote": lead[:, 0], "tied": np.isclose(votes, lead).sum(axis=1) > 1}
        else:
            columns["suggested"] = self._as_given(votes[:, 0])
        return pd.DataFrame(columns, queries.frame.index)

    def unlike(self, queries: Queries, votes: Floats) -> Allowed:
        """Allows the cases whose outcome is not the query's own, or if it has none, the suggested one."""
        if self.outcome.has_classes:
            numbers, suggested, gap = self.codes, votes.argmax(axis=1), 0.0
        else:
            unit = np.abs(self.outcome.levels).max()  # In this unit, no difference or square overflows.
            numbers, suggested = self.outcome.levels[self.codes] / unit, votes[:, 0] / unit
            gap = numbers[self.known].std()
        own = suggested if queries.own is None else np.where(self.known[queries.own], numbers[queries.own], suggested)
        return lambda anchors: (np.abs(own[anchors, None] - numbers) > gap) & self.known

    def _as_given(self, values: Any) -> Any:
        return values if self._dates is None else as_dates(values, self._dates)

    def _levels(self, codes: Integers) -> Any:
        levels = self.outcome.levels
        whole = (codes >= 0).all() or levels.dtype.kind == "f"  # A gap must not turn the class 1 into 1.0.
        return pd.api.extensions.take(levels if whole else levels.astype(object), codes, allow_fill=True)
