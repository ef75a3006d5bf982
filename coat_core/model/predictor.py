"""A measure, its cases and their vote. The estimators, the similar cases and the pruning all answer through this."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_frame, has_names
from coat_core.cases.kinds import feature_kind
from coat_core.cases.vectors import with_runs
from coat_core.errors import InputError, counted, listed
from coat_core.measures import FittedMeasure, Space
from coat_core.measures.closeness import Closeness
from coat_core.measures.kinds.base import as_shares
from coat_core.measures.neighbours import Allowed, nearest
from coat_core.model.confidence import Confidence
from coat_core.model.familiarity import Doubts, Familiarity
from coat_core.model.pruned import Pruned
from coat_core.parallel import Progress
from coat_core.validation.selection import FEWEST_ROWS, Selection, select_vote
from coat_core.voting.donors import POOL, Donors, Versions
from coat_core.voting.scoring import Scoring, chances_of
from coat_core.voting.vote import Vote, cast_vote, poll, voter_weights

_VOTE_OF_FEW_ROWS = Vote.ranked(1.0, 2)  # Too few rows to choose by. The nearest case gets most of it.


class Promise(NamedTuple):
    """The held-out `score` with its 95% `interval`, and the `baseline` of always guessing."""

    score: float
    interval: tuple[float, float]
    baseline: float


class Asked(NamedTuple):
    """Some rows with the cases' columns, their `versions`, and those placed under the measure."""

    rows: pd.DataFrame
    versions: Versions
    space: Space


@dataclass(frozen=True, eq=False)
class CaseBase:
    """The `cases` hold only the columns that the measure reads. `pool` are the positions of those that may be donors.

    `usual` says how near a nearest case usually is. If it is None, it is measured among the cases when first needed.
    """

    cases: Cases
    measure: FittedMeasure
    _: KW_ONLY
    pool: Integers
    usual: Closeness | None = None
    pruned: Pruned | None = None

    def __getstate__(self) -> dict[str, Any]:
        """What is cached can be made again, and is as large as the table."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def space(self) -> Space:
        space = self.measure.space_of(self.cases)
        self.cases.cache.clear()  # It holds a second copy of the numbers.
        return space

    @cached_property
    def closeness(self) -> Closeness:
        return self.usual or Closeness.of(self.space, self.cases.structure)

    @cached_property
    def familiarity(self) -> Familiarity:
        return Familiarity(self.cases, self.measure, self.pruned)

    @cached_property
    def _donors(self) -> Donors:
        return Donors(self.cases.take(self.pool))

    def ask(self, rows: pd.DataFrame) -> Asked:
        """Make new rows ready for `votes`, `doubts` and `voters`."""
        if not self.measure.kind:  # A function or a matrix has its own idea of a row, and of a gap.
            return Asked(rows, Versions.unchanged(rows), self.measure.space(rows))
        rows = self.aligned(rows)
        versions = self._donors.versions(rows)
        return Asked(rows, versions, self.measure.space(versions.rows))

    def aligned(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows with exactly the cases' columns: found by name if both sides have names, and else by position."""
        names = self.cases.X.columns
        if rows.columns.equals(names):
            return rows
        if has_names(rows) and has_names(self.cases.X):
            rows = with_runs(rows, names)
            if absent := [name for name in names if name not in rows.columns]:
                raise InputError(
                    f"These rows lack the column {listed(absent)}, which the measure was fitted on. "
                    "Keep it among the features, or add it even if it is empty."
                )
            return rows[names]
        if rows.shape[1] != len(names):
            raise InputError(
                f"The new rows have {counted(rows.shape[1], 'column')}, not {len(names):,} as in training."
            )
        has_same_labels = names.is_unique and set(rows.columns) == set(names)
        return rows[names] if has_same_labels else rows.set_axis(names, axis="columns")

    def shares(self, asked: Asked, row: int, cases: pd.DataFrame) -> pd.DataFrame:
        """Each column's share of the distance from one row to each of these cases. An unknown value has none."""
        measure, versions = self.measure, asked.versions
        own = np.flatnonzero(versions.owners == row)
        shares = np.mean([measure.shares(versions.rows.iloc[[version]], cases).to_numpy() for version in own], axis=0)
        if unknown := set(asked.rows.columns[versions.unknown[row]]):
            shares[:, [not unknown.isdisjoint(measure.sources_of([name])) for name in measure.columns]] = 0
        return pd.DataFrame(as_shares(shares), cases.index, measure.columns)

    def doubts(self, asked: Asked, allowed: Allowed | None = None) -> Doubts:
        """A row with unknown values is as near to the cases as the nearest of its versions."""
        return self._doubts(asked, nearest(self.space, 1, asked.space, allowed=allowed).distances[:, 0])

    def _doubts(self, asked: Asked, distances: Floats) -> Doubts:
        firsts = np.searchsorted(asked.versions.owners, np.arange(len(asked.rows)))
        distant = self.closeness.is_far(np.minimum.reduceat(distances, firsts))
        return self.familiarity.doubts(asked.rows, distant, asked.versions.unknown)


@dataclass(frozen=True, eq=False)
class Predictor(CaseBase):
    """Cases with outcomes, and their vote."""

    vote: Vote
    scoring: Scoring
    confidence: Confidence
    promise: Promise | None

    @classmethod
    def of(cls, cases: Cases, selection: Selection) -> "Predictor":
        choice, contest = selection.choice, selection.contest
        return cls(
            cases=compared_part(cases, selection.measure),
            measure=selection.measure,
            vote=choice.vote,
            scoring=contest.scoring,
            confidence=Confidence.of(contest.tested.outcomes, contest.weights, choice.answered.evidence),
            promise=Promise(choice.score, choice.interval, choice.baseline),
            pool=selection.order[:POOL],
        )

    @classmethod
    def under(
        cls,
        cases: Cases,
        measure: FittedMeasure,
        votes: tuple[Vote, ...],
        scoring: Scoring,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> "Predictor":
        """Choose among the `votes` for a given measure. The cases must be settled."""
        if len(cases) >= FEWEST_ROWS:
            return cls.of(cases, select_vote(cases, measure, votes, scoring, seed, progress))
        return cls.untested(cases, measure, votes[0] if len(votes) == 1 else _VOTE_OF_FEW_ROWS, scoring)

    @classmethod
    def untested(cls, cases: Cases, measure: FittedMeasure, vote: Vote, scoring: Scoring) -> "Predictor":
        confidence = Confidence.unknown(cases.outcomes)
        return cls(
            compared_part(cases, measure), measure, vote, scoring, confidence, None, pool=random_pool(len(cases))
        )

    @property
    def promise_words(self) -> str:
        if self.promise is None:
            return ""
        score, (low, high), _ = self.promise
        show = self.scoring.format
        return f"On held-out rows, the model has {self.scoring.quote(show(score))} ({show(low)} to {show(high)})."

    def votes(self, asked: Asked, allowed: Allowed | None = None, progress: Progress | None = None) -> Floats:
        """Rows × classes, or rows × (mean, standard deviation). `allowed` takes positions among the versions."""
        owners = asked.versions.owners
        outcome = self.cases.outcomes
        return cast_vote(self.space, outcome, asked.space, self.vote, allowed=allowed, owners=owners, progress=progress)

    def votes_and_doubts(self, asked: Asked, progress: Progress | None = None) -> tuple[Floats, Doubts]:
        """Both from one search."""
        owners = asked.versions.owners
        found = poll(self.space, self.cases.outcomes, asked.space, [self.vote], owners=owners, progress=progress)
        return found.votes[:, 0], self._doubts(asked, found.nearest)

    def chances(self, votes: Floats) -> Floats:
        chances = chances_of(votes, self.cases.outcomes)
        return self.pruned.calibration.apply(chances) if self.pruned and self.pruned.calibration else chances

    def picks(self, votes: Floats) -> np.ndarray:
        """The answers. Of classes that tie, the first in sorted order wins."""
        outcome = self.cases.outcomes
        if not outcome.has_classes:
            return votes[:, 0]
        return outcome.levels[self.picked_codes(votes)]

    def picked_codes(self, votes: Floats) -> Integers:
        order = self.cases.outcomes.sorted_order
        return order[self.scoring.leaders(votes, self.cases.outcomes)[:, order].argmax(axis=1)]

    def voters(self, asked: Asked, row: int = 0, allowed: np.ndarray | None = None) -> tuple[Floats, Floats]:
        """Each case's distance from one row, and its weight in the vote. Both are means over the row's versions.

        `allowed` has a flag for each case. One that is not allowed is infinitely far.
        """
        separations = self.space.separations(np.flatnonzero(asked.versions.owners == row), asked.space)
        if allowed is not None:
            separations[:, ~allowed] = np.inf
        weights = np.mean([voter_weights(each, self.vote) for each in separations], axis=0)
        return self.space.as_distances(separations).mean(axis=0), weights

    def with_cases(self, positions: Integers, **changes: Any) -> "Predictor":
        """The same measure and vote with only these cases. Its promise and its confidence must be measured anew."""
        pool = random_pool(len(positions))
        unmeasured: dict[str, Any] = {
            "confidence": Confidence.unknown(self.cases.outcomes),
            "promise": None,
            "usual": None,
        }
        return replace(self, cases=self.cases.take(positions), pool=pool, **unmeasured | changes)


def random_pool(cases: int) -> Integers:
    return np.random.default_rng(0).permutation(cases)[:POOL]


def compared_part(cases: Cases, measure: FittedMeasure) -> Cases:
    """Only what a model needs, with the measure's meanings, and a column that names the cases if there is one."""
    X = as_frame(cases.X)
    others = [] if cases.spare is None else list(cases.spare.items())
    if measure.kind and has_names(X) and all(schema.named for schema in measure.schemas):
        is_compared = X.columns.isin(measure.sources)
        others += X.loc[:, ~is_compared].items()
        X = X.loc[:, is_compared]
    kinds = (feature_kind(cells) for _, cells in others)
    names = next((cells for (_, cells), kind in zip(others, kinds, strict=True) if kind == "identifier"), None)
    X = X.copy(deep=False)
    X.attrs = {}
    return cases.changed(X=X, meanings=measure.meanings, spare=None if names is None else names.to_frame())
