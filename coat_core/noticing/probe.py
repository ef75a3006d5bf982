"""Look at some rows' nearest neighbours under a plain measure, and at what the score owes to them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.sampling import Sampler
from coat_core.measures import fit_measure
from coat_core.measures.neighbours import Allowed, nearest
from coat_core.measures.space import Space
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import FIVE_NEIGHBOURS, Vote, cast_vote

_MEASURE = "manhattan:zscore"  # It has seen no outcome, and no single column dominates it.
_MOST_ROWS = 10_000
_FEWEST_OF_MOST_ROWS = 1_000
_MOST_CELLS = 2_000_000
_MOST_ANCHORS = 800  # Enough to measure a fall of five points.
_RESAMPLES = 100
_LEAST_FALL = 0.05  # In accuracy or R². A smaller one is within a usual interval.
_LEAST_SHARE_OF_GAIN = 0.2  # Of the gain over guessing.
_LEAST_ERRORS = 3.0  # Standard errors. Several columns are tried on every table, so two would raise false alarms.
_CLEAR_SHARE_OF_GAIN = 0.4  # Districts or recipes that merely stand together in a file cost up to a third.


class Fall(NamedTuple):
    """A `sentence` on how far a score falls. It `is_large` if much of the gain over guessing goes."""

    sentence: str
    is_large: bool


class Probe:
    """`cases` are those at the `positions` of the whole table, in its order. `anchors` are positions among them."""

    def __init__(self, whole: Cases) -> None:
        most = int(np.clip(_MOST_CELLS // max(whole.X.shape[1], 1), _FEWEST_OF_MOST_ROWS, _MOST_ROWS))
        self.positions = Sampler(whole.outcomes, 0).draw(most, rare_share=0.02).cases
        self.cases = whole.take(self.positions)
        self.scoring = Scoring.of(self.cases.outcomes)
        self.measure = fit_measure(_MEASURE, self.cases)
        rare_share = 0.1 if self.scoring.balanced else 0.0
        self.anchors = Sampler(self.cases.outcomes, 0).draw(_MOST_ANCHORS, rare_share).cases

    @cached_property
    def space(self) -> Space:
        return self.measure.space_of(self.cases)

    @cached_property
    def neighbours(self) -> Integers:
        """Each anchor's nearest case, or −1."""
        return self.nearest_in(self.space)

    def nearest_in(self, space: Space) -> Integers:
        return nearest(space, 1, space.take(self.anchors), allowed=self._allowed(None)).cases[:, 0]

    def fall(self, space: Space, forbidden: Flags, vote: Vote = FIVE_NEIGHBOURS) -> Fall | None:
        """What it costs to forbid these anchors × cases, or None if the cost is small or unclear."""
        voters = self.cases.outcomes
        truth = voters.take(self.anchors)
        once = np.ones(len(truth))
        credits = []
        for rule in (None, forbidden):
            votes = cast_vote(space, voters, space.take(self.anchors), vote, allowed=self._allowed(rule))
            credits.append(self.scoring.credits(votes, voters, truth))
        credits.append(self.scoring.guess(truth, once)[0])

        # The first row of each score is the anchors as they are, and the others are resamples.
        resamples = np.random.default_rng(0).multinomial(len(once), once / len(once), _RESAMPLES)
        free, strict, guess = self.scoring.scores(np.column_stack(credits), truth, np.vstack([once, resamples])).T
        least = max(_LEAST_FALL, _LEAST_SHARE_OF_GAIN * (free[0] - guess[0]), _LEAST_ERRORS * np.std(free - strict))
        if free[0] - strict[0] < least:
            return None
        before, after = map(self.scoring.format, (free[0], strict[0]))
        sentence = f"Without such neighbours, a plain measure's {self.scoring.words} falls from {before} to {after}."
        return Fall(sentence, bool(free[0] - strict[0] >= _CLEAR_SHARE_OF_GAIN * (free[0] - guess[0])))

    def _allowed(self, forbidden: Flags | None) -> Allowed:
        def allowed(places: Integers) -> Flags:
            anchors = self.anchors[places]
            flags = self.cases.structure.allows(anchors) & (anchors[:, None] != np.arange(len(self.cases)))
            return flags if forbidden is None else flags & ~forbidden[places]

        return allowed


def excess(share: float, chance: float) -> float:
    """How far a share lies above chance, as a part of the most that it could. A high chance never makes it large."""
    return (share - chance) / max(1 - chance, 0.5)
