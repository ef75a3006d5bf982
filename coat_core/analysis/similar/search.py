"""Answer some queries under one measure: their vote, their nearest cases, and those cases' weights in the vote."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coat_core.analysis.similar.queries import Queries
from coat_core.analysis.similar.voters import Voters
from coat_core.arrays import Flags, Floats, Integers
from coat_core.errors import InputError
from coat_core.measures import FittedMeasure
from coat_core.measures.keys import order_keys
from coat_core.measures.neighbours import Allowed, Neighbours, nearest
from coat_core.model.familiarity import Doubts
from coat_core.model.predictor import Asked, CaseBase, Predictor
from coat_core.parallel import Progress
from coat_core.voting.donors import Versions
from coat_core.voting.vote import cast_vote, voter_weights

OVERFLOW = "A new row holds a number so large that its distances overflow. Check its units."


@dataclass(frozen=True, eq=False)
class Bases:
    """`searched` holds all of a finder's cases. `judging` holds those that vote, and is their predictor, if any do."""

    searched: CaseBase
    judging: CaseBase

    def under(self, measure: FittedMeasure) -> "Bases":
        judging = replace(self.judging, measure=measure, usual=None)
        return Bases(judging if self.searched is self.judging else replace(self.searched, measure=measure), judging)


@dataclass(frozen=True, eq=False)
class Search:
    bases: Bases
    voters: Voters | None
    queries: Queries

    @cached_property
    def asked(self) -> Asked:
        judging = self.bases.judging
        rows = self.queries.frame
        if self.queries.own is None or judging.measure.kind:
            return judging.ask(rows)
        # A matrix knows its own rows by their positions alone.
        return Asked(rows, Versions.unchanged(rows), self.bases.searched.space.take(self.queries.own))

    def votes(self, progress: Progress | None = None) -> Floats:
        """They are NaN for a query that is allowed no voter."""
        predictor = self._predictor
        return cast_vote(
            predictor.space,
            predictor.cases.outcomes,
            self.asked.space,
            predictor.vote,
            allowed=self._allowed_voters,
            owners=self.asked.versions.owners,
            abstain=True,
            progress=progress,
        )

    def doubts(self) -> Doubts:
        return self.bases.judging.doubts(self.asked, self._allowed_voters)

    def nearest(self, count: int, progress: Progress | None = None) -> Neighbours:
        """The distance from a row with unknown values is the mean over its versions, as in the model's explanation."""
        space = self.bases.searched.space
        asked = self.asked
        queries = asked.space.take(self._firsts) if self._is_incomplete.any() else asked.space
        found = nearest(space, min(count, len(space)), queries, allowed=self.queries.allowed, progress=progress)
        if self.queries.allowed is None and (found.cases < 0).any():
            raise InputError(OVERFLOW)
        for row in np.flatnonzero(self._is_incomplete).tolist():
            distances = space.distances(np.flatnonzero(asked.versions.owners == row), asked.space).mean(axis=0)
            distances[~self._flags(row)] = np.inf
            cases = np.argsort(order_keys(distances), kind="stable")[:count]
            found.cases[row] = np.where(np.isfinite(distances[cases]), cases, -1)
            found.distances[row] = distances[cases]
        return found

    def weights(self, found: Neighbours) -> Floats:
        """The weights in the vote of the cases that `nearest` found. It is quickest if they include all the voters."""
        assert self.voters is not None
        predictor = self._predictor
        numbers = np.where(found.cases >= 0, self.voters.numbers[found.cases], -1)
        distances = np.where(numbers >= 0, found.distances, np.inf)

        # The list shows all the voters if enough of them are nearer than its last case, or if it leaves no case out.
        nearer = (order_keys(distances) < order_keys(found.distances[:, -1:])).sum(axis=1)
        is_whole = (found.cases[:, -1] < 0) | (found.cases.shape[1] == self.voters.size)
        suffices = (is_whole | (nearer >= predictor.vote.voters)) & ~self._is_incomplete
        weights = np.zeros(distances.shape)
        for row in range(len(weights)):
            if suffices[row]:
                weights[row] = voter_weights(distances[row], predictor.vote)
            else:
                _, of_all = predictor.voters(self.asked, row, self._flags(row)[self.voters.places])
                weights[row] = np.where(numbers[row] >= 0, of_all[numbers[row]], 0.0)
        return weights

    @property
    def _predictor(self) -> Predictor:
        assert isinstance(self.bases.judging, Predictor)
        return self.bases.judging

    @cached_property
    def _firsts(self) -> Integers:
        """Each query's first version."""
        return np.searchsorted(self.asked.versions.owners, np.arange(len(self.queries.frame)))

    @cached_property
    def _is_incomplete(self) -> Flags:
        return np.bincount(self.asked.versions.owners) > 1

    @cached_property
    def _allowed_voters(self) -> Allowed | None:
        """For the queries' versions."""
        rule = self.voters.among_voters(self.queries.allowed) if self.voters else self.queries.allowed
        owners = self.asked.versions.owners
        return rule and (lambda versions: rule(owners[versions]))

    def _flags(self, row: int) -> Flags:
        """The cases that this query may find."""
        rule = self.queries.allowed
        size = len(self.bases.searched.cases)
        return np.ones(size, bool) if rule is None else np.broadcast_to(rule(np.array([row])), (1, size))[0]
