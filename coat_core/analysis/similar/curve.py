"""Score pruning on rows that played no part in it, and choose a size without flattering the score."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coat_core.analysis.similar.removal import order_cases, random_order
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import Split
from coat_core.inversions.counts import VOTERS
from coat_core.measures import FittedMeasure
from coat_core.parallel import Progress
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import Vote, cast_vote

_RANDOM_DRAWS = 3
_BELOW_BEST, _BELOW_ALL = 0.01, 0.005


@dataclass(frozen=True, eq=False)
class Trial:
    """Each held-out row's part in the score: sizes × rows, from the largest size, which is all cases, to the smallest.

    `parts` says which split held a row out, `weights` add up to 1, and rows in the same one of `units` are related.
    """

    pruned: Floats
    random: Floats
    guessing: Floats
    parts: Integers
    weights: Floats
    units: Integers

    def score(self, credits: Floats) -> Floats:
        return credits @ self.weights

    def best_size(self) -> int:
        return _choose(self.score(self.pruned))

    def credits_of_best_size(self) -> Floats:
        """Each row's credit at the size that the other splits' rows would have chosen."""
        credits = np.empty(len(self.parts))
        for part in np.unique(self.parts):
            own = self.parts == part
            size = _choose(np.average(self.pruned[:, ~own], axis=1, weights=self.weights[~own])) if (~own).any() else 0
            credits[own] = self.pruned[size, own]
        return credits

    def noise(self, credits: Floats) -> float:
        """Twice the standard error of the difference from all cases' score."""
        gaps = credits - self.pruned[0]
        return 2 * float(np.linalg.norm(np.bincount(self.units, (gaps - self.score(gaps)) * self.weights)))


def run_trial(
    cases: Cases,
    fit: Callable[[Cases], FittedMeasure],
    splits: list[Split],
    sizes: list[int],
    balanced: bool,
    random: np.random.Generator,
    progress: Progress | None,
) -> Trial:
    """In each split, `fit` the measure and prune on the training rows, and let what is kept vote on the test rows."""
    held = np.concatenate([test for _, test in splits])
    truth, credits = cases.outcomes.take(held), []
    for train, test in splits:
        known = cases.take(train)
        credits.append(_credits(known, cases.take(test), fit(known), sizes, balanced, truth, random))
        if progress:
            progress(len(credits) / len(splits))
    weights = 1 / truth.sizes[truth.codes] if balanced else np.ones(len(held))
    parts = np.repeat(np.arange(len(splits)), [len(test) for _, test in splits])
    if len(splits) == 1:  # Half of the rows then choose the size for the other half.
        parts = np.arange(len(held)) % 2
    units = held if cases.structure.groups is None else cases.structure.groups[held]
    pruned, by_chance, guessing = (np.concatenate(each, axis=-1) for each in zip(*credits, strict=True))
    return Trial(pruned, by_chance, guessing, parts, weights / weights.sum(), units)


def _credits(
    known: Cases,
    tested: Cases,
    measure: FittedMeasure,
    sizes: list[int],
    balanced: bool,
    pooled: Outcome,
    random: np.random.Generator,
) -> tuple[Floats, Floats, Floats]:
    """The tested rows' credits after pruning, after random removal, and with no neighbour to ask."""
    space, queries, outcome = measure.space_of(known), measure.space_of(tested), known.outcomes

    def credit(kept: Integers, voters: int = VOTERS) -> Floats:
        votes = cast_vote(space.take(kept), outcome.take(kept), queries, Vote(voters))
        return Scoring("", balanced).credits(votes, outcome.take(kept), tested.outcomes, pooled)

    def along(order: Integers) -> Floats:
        return np.array([credit(order[:size]) if size < len(order) else whole for size in sizes])

    whole = credit(np.arange(len(known)))
    pruned = along(order_cases(space, outcome, known.structure, balanced, random).order)
    by_chance = np.mean([along(random_order(outcome, random)) for _ in range(_RANDOM_DRAWS)], axis=0)
    return pruned, by_chance, credit(np.arange(len(known)), voters=len(known))


def _choose(scores: Floats) -> int:
    """The smallest size that scores about as well as all cases, and as the best size. Smoothing discounts luck."""
    smooth = np.convolve(np.pad(scores, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    good = np.minimum(smooth, scores + _BELOW_ALL) >= max(smooth.max() - _BELOW_BEST, scores[0] - _BELOW_ALL)
    return int(np.flatnonzero(good).max(initial=0))
