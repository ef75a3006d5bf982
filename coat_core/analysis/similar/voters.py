"""Which of a finder's cases have an outcome, and the predictor through which they vote."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.similar.queries import Queries
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.structure import Structure
from coat_core.measures.neighbours import Allowed
from coat_core.model.answers import answer_columns, as_given
from coat_core.model.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Voters:
    """The `labelled` cases are settled, and lie at `places` among the finder's `size` cases.

    `choose` gives their predictor. That takes a test on held-out rows, so it is called only when a vote is needed.
    """

    labelled: Cases
    places: Integers
    size: int
    choose: Callable[[], Predictor]

    @cached_property
    def predictor(self) -> Predictor:
        return self.choose()

    @cached_property
    def numbers(self) -> Integers:
        """Each case's position among the labelled ones, or −1."""
        numbers = np.full(self.size, -1)
        numbers[self.places] = np.arange(len(self.places))
        return numbers

    @cached_property
    def codes(self) -> Integers:
        """Each case's outcome, or −1."""
        return np.where(self.numbers >= 0, self.labelled.outcomes.codes[self.numbers], -1)

    @cached_property
    def structure(self) -> Structure:
        """The settled structure over all the cases. One without an outcome is a group of its own, and comes last."""
        settled = self.labelled.structure
        alone = self.size + np.arange(self.size)

        def spread(codes: Integers | None) -> Integers | None:
            return None if codes is None else np.where(self.numbers >= 0, codes[self.numbers], codes.max() + alone)

        return replace(settled, groups=spread(settled.groups), time=spread(settled.time), copies=spread(settled.copies))

    def values(self, positions: Integers) -> Any:
        """These cases' outcomes as the user knows them, with gaps for the unknown ones."""
        outcome = self.labelled.outcomes
        codes = self.codes[positions]
        levels = outcome.levels
        if (codes < 0).any() and levels.dtype.kind != "f":
            levels = levels.astype(object)  # A gap must not turn the class 1 into 1.0.
        values = pd.api.extensions.take(levels, codes, allow_fill=True)
        return values if outcome.has_classes else as_given(values, outcome)

    def among_voters(self, allowed: Allowed | None) -> Allowed | None:
        """The same rule, for the labelled cases alone."""
        if allowed is None or len(self.places) == self.size:
            return allowed
        return lambda anchors: np.broadcast_to(allowed(anchors), (len(anchors), self.size))[:, self.places]

    def answers(self, queries: Queries, votes: Floats, level: float) -> pd.DataFrame:
        """A row a query. A query whose votes are NaN was allowed no voter, and gets no answer."""
        predictor = self.predictor
        outcome = predictor.cases.outcomes
        heard = ~np.isnan(votes[:, 0])
        votes = np.nan_to_num(votes)
        columns, _ = answer_columns(predictor, votes, level)
        answers = {"suggested": columns.pop("predicted")}
        if outcome.has_classes:
            answers["vote"] = votes[np.arange(len(votes)), predictor.picked_codes(votes)]
            answers["tied"] = heard & (predictor.scoring.leaders(votes, outcome).sum(axis=1) > 1)
        frame = pd.DataFrame(answers | columns)
        if not heard.all():
            for name in frame.columns.drop("tied", errors="ignore"):
                cells = frame[name]
                frame[name] = (cells.astype(object) if cells.dtype.kind in "iub" else cells).where(heard)
        if queries.own is not None:
            frame.insert(0, "outcome", self.values(queries.own))
        return frame.set_axis(queries.frame.index)

    def unlike(self, queries: Queries, votes: Floats) -> Allowed:
        """Allows the cases whose outcome is not the query's own, or if it has none, the suggested one."""
        outcome = self.labelled.outcomes
        known = self.codes >= 0
        if outcome.has_classes:
            values = self.codes
            suggested = self.predictor.picked_codes(np.nan_to_num(votes))
            gap = 0.0
        else:
            unit = np.abs(outcome.levels).max()  # In this unit, no difference or square overflows.
            values = outcome.levels[self.codes] / unit
            suggested = votes[:, 0] / unit
            gap = values[known].std()
        own = suggested if queries.own is None else np.where(known[queries.own], values[queries.own], suggested)
        return lambda anchors: (np.abs(own[anchors, None] - values) > gap) & known
