"""How well the vote does on held-out rows as the case base shrinks, and how small it can get. This is ours."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.similar.removal import order_cases, random_order
from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases, bare_cases
from coat_core.measures import FittedMeasure, Space
from coat_core.model.pruned import Calibration
from coat_core.parallel import Progress
from coat_core.validation.choice import Choice, choose
from coat_core.validation.contest import ENOUGH_TESTED, Answered, Contest, answer_held_out, rescored
from coat_core.validation.held_out import Fold, HeldOut, held_out
from coat_core.voting.donors import POOL, Donors, Versions
from coat_core.voting.scoring import Scoring, chances_of, of_own_class
from coat_core.voting.vote import RANKED_VOTES, Vote, cast_vote

_BELOW_BEST = 0.01  # How far a size's score may lie below the best size's, and still count as about as good.
_BELOW_ALL = 0.005  # The same, below the score of all cases.
_MOST_TO_CALIBRATE = 2_000  # Rows. A chance then has an error of a point or two.


class _PrunedFold(NamedTuple):
    """One fold's training cases from the most useful down, and its answers at each size, with chosen and random cases.

    `new` holds the tested rows' versions, and `owners` says which row each stands for.
    """

    train: Cases
    order: Integers
    known: Space
    new: Space
    owners: Integers
    pruned: list[Answered]
    random: list[Answered]


@dataclass(frozen=True, eq=False)
class Curve:
    """For each of the falling `sizes`, from all cases down: the vote that suits it and its held-out score.

    For classes, `softenings` are the powers that undo the overconfidence of a calibration on the table's own rows.
    """

    sizes: list[int]
    pruned: list[Choice]
    softenings: list[float]
    random_scores: list[float]
    scoring: Scoring
    held: HeldOut[_PrunedFold]

    @property
    def best_size(self) -> int:
        """Its place among the `sizes`."""
        return _smallest_good(np.array([choice.score for choice in self.pruned]))

    @property
    def luck_of_best_size(self) -> float:
        """Its lead over the sizes that, for each fold's tested rows, the other folds' rows would have chosen."""
        truth = self.held.tested.outcomes
        credits = np.column_stack([choice.answered.credits for choice in self.pruned])
        parts = self.held.folds
        if len(self.held.splits) == 1:  # Half of the rows then choose the size for the other half.
            parts = np.arange(len(parts)) % 2
        fair = np.empty(len(parts))
        for part in np.unique(parts):
            others = self.held.weights * (parts != part)
            size = _smallest_good(self.scoring.scores(credits, truth, others[None])[0]) if others.any() else 0
            fair[parts == part] = credits[parts == part, size]
        both = np.column_stack([credits[:, self.best_size], fair])
        own, unbiased = self.scoring.scores(both, truth, self.held.weights[None])[0]
        return max(float(own - unbiased), 0.0)

    def noise(self, place: int) -> float:
        """Twice the standard error of the difference between this size's score and all cases'."""
        tested = self.held.tested
        weights = self.scoring.row_weights(tested.outcomes, self.held.weights[None])[0]
        gaps = self.pruned[place].answered.credits - self.pruned[0].answered.credits
        units = np.arange(len(tested)) if tested.structure.units is None else tested.structure.units
        return 2 * float(np.linalg.norm(np.bincount(units, (gaps - gaps @ weights) * weights)))


def held_out_curve(
    cases: Cases, measure: FittedMeasure, sizes: list[int], scoring: Scoring, seed: int, progress: Progress | None
) -> Curve:
    """In each fold, prune the training rows, and let what is kept vote on the tested rows. The cases are settled."""
    work = partial(_prune_fold, sizes, scoring, seed)
    held = held_out(cases, measure, work, seed=seed, enough=ENOUGH_TESTED, progress=progress)

    def best_vote(by_fold: tuple[Answered, ...]) -> Choice:
        answers = {"": rescored(Answered.joined(by_fold), held.tested.outcomes, scoring)}
        unused: dict[str, Any] = {"rates": pd.Series(), "gammas": pd.Series(), "measures": {}}
        contest = Contest(
            {"": measure}, RANKED_VOTES, scoring, held.tested, held.weights, answers, folds=held.folds, **unused
        )
        choice = choose(contest, seed)
        return replace(choice, answered=Answered(*(part.copy() for part in choice.answered)))  # Frees the other votes'.

    pruned = list(map(best_vote, zip(*(fold.pruned for fold in held.results), strict=True)))
    random = [best_vote(by_fold).score for by_fold in zip(*(fold.random for fold in held.results), strict=True)]
    softenings = [1.0] * len(sizes)
    for place in range(1, len(sizes)) if cases.outcomes.has_classes else ():
        pruned[place], softenings[place] = _calibrated(held, sizes[place], pruned[place], scoring)
    return Curve(sizes, pruned, softenings, [pruned[0].score, *random], scoring, replace(held, results=[]))


def own_calibration(space: Space, cases: Cases, kept: Integers, vote: Vote) -> Calibration:
    """Fit the kept cases' chances to the outcomes of all these cases. They chose the kept ones, so it is too sure."""
    judges = np.random.default_rng(0).permutation(len(cases))[:_MOST_TO_CALIBRATE]
    voters = cases.outcomes.take(kept)
    structure = cases.structure.take(kept)

    def allowed(anchors: Integers) -> Flags:
        return (judges[anchors, None] != kept) & structure.allows(judges[anchors], cases.structure)

    votes = cast_vote(space.take(kept), voters, space.take(judges), vote, allowed=allowed)
    return Calibration.fit(chances_of(votes, voters), cases.outcomes.codes[judges], np.ones(len(judges)), True)


def _calibrated(held: HeldOut[_PrunedFold], size: int, choice: Choice, scoring: Scoring) -> tuple[Choice, float]:
    """The choice as the kept rows' model will answer, with each fold's own calibration; and the softening."""
    parts = []
    for fold in held.results:
        kept = fold.order[:size]
        voters = fold.train.outcomes.take(kept)
        votes = cast_vote(fold.known.take(kept), voters, fold.new, choice.vote, owners=fold.owners)
        parts.append(own_calibration(fold.known, fold.train, kept, choice.vote).apply(chances_of(votes, voters)))
    chances = np.concatenate(parts)
    truth = held.tested.outcomes
    softening = Calibration.fit(chances, truth.codes, held.weights, with_offsets=False)
    evidence = of_own_class(softening.apply(chances), truth.codes)[:, None]

    # If classes count equally, the answer is picked from the vote itself, so the calibration changes no score.
    credits = choice.answered.credits if scoring.evens_classes else (chances.argmax(axis=1) == truth.codes) * 1.0
    gain = float(np.average(credits - choice.answered.credits, weights=held.weights))
    score, low, high = np.clip(np.array([choice.score, *choice.interval]) + gain, 0, 1).tolist()
    answered = choice.answered._replace(credits=credits, evidence=evidence)
    return replace(choice, score=score, interval=(low, high), answered=answered), softening.power


def _prune_fold(sizes: list[int], scoring: Scoring, seed: int, fold: Fold) -> _PrunedFold:
    outcome = fold.train.outcomes
    versions = Versions.unchanged(fold.test.X)
    if fold.measure.kind:
        versions = Donors(fold.train.take(slice(POOL))).versions(fold.test.X)
    new = fold.new if versions.rows is fold.test.X else fold.measure.space_of(bare_cases(versions.rows))

    def answers(kept: Integers) -> Answered:
        known, voters = fold.known.take(kept), outcome.take(kept)
        return answer_held_out(known, voters, new, versions.owners, fold.test.outcomes, RANKED_VOTES, scoring)

    random = np.random.default_rng([seed, int(fold.split.test[0])])
    order = order_cases(fold.known, outcome, fold.train.structure, scoring.balanced, random).order
    pruned = [answers(order[:size]) for size in sizes]
    # Each size has its own draw, so that one lucky draw does not lift the whole curve.
    by_chance = [answers(random_order(outcome, random)[:size]) for size in sizes[1:]]
    return _PrunedFold(fold.train, order, fold.known, new, versions.owners, pruned, by_chance)


def _smallest_good(scores: Floats) -> int:
    """The smallest size that scores about as well as all cases, and as the best size. Smoothing discounts luck."""
    smooth = np.convolve(np.pad(scores, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    good = np.minimum(smooth, scores + _BELOW_ALL) >= max(smooth.max() - _BELOW_BEST, scores[0] - _BELOW_ALL)
    return int(np.flatnonzero(good).max(initial=0))
