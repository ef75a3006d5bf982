"""Choose a measure and a vote by their squared error, and correct the winner's score for having been chosen.

The correction is the bootstrap of Tsamardinos, Greasidou and Borboudakis (2018): choose on a resample of the tested
rows, and score the choice on the rows that the resample left out.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.learning.learners import LEARNERS
from coat_core.measures.kinds.origin import Recipe
from coat_core.validation.contest import Answered, Contest
from coat_core.validation.intervals import Resamples, score_interval
from coat_core.voting.vote import Vote

# A measure's handicap is added to its squared error, of which that of always guessing is the unit.
_A_STEP_OF_COMPLEXITY = 0.003  # What a less plain measure must gain. Below this, no user could tell the two apart.
_ERRORS_OF_LUCK = 0.75  # Standard errors by which a rival must lead the usual winner, since one of many is lucky.
_LUCK_OF_THE_PLAINEST = 0.5  # It too can lead by luck on a small noisy table, and then does worse on new rows.


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """The chosen candidate and vote, their corrected score, and each candidate's uncorrected one in `scores`.

    `found` says that their squared error is below that of always guessing, beyond chance. The interval is `rough` if
    there were too few groups or moments to resample. `answered` holds the winner's answers on the tested rows.
    """

    name: str
    vote: Vote
    score: float
    interval: tuple[float, float]
    baseline: float
    found: bool
    scores: pd.Series
    rough: bool
    answered: Answered


def choose(contest: Contest, seed: int = 0, barred: Collection[str] = ()) -> Choice:
    """The `barred` candidates get a score, but cannot win."""
    scoring, truth, names = contest.scoring, contest.tested.outcomes, list(contest.answers)
    votes = len(contest.votes)
    resamples = Resamples.of(contest.tested, contest.weights, seed)
    guess_credits, guess_losses = scoring.guess(truth, contest.weights)

    # A column for each candidate with each vote. The first row of `errors` is the tested rows as they are.
    losses = np.hstack([answered.losses for answered in contest.answers.values()])
    credits = np.hstack([answered.credits for answered in contest.answers.values()])
    row_weights = scoring.row_weights(truth, np.vstack([contest.weights, resamples.drawn]))
    guess_errors = row_weights @ guess_losses
    errors = row_weights @ losses

    best_votes = errors[0].reshape(-1, votes).argmin(axis=1)
    best_columns = np.arange(len(names)) * votes + best_votes
    handicaps = _handicaps(contest, errors[1:, best_columns], guess_errors[0])
    handicaps[np.isin(names, list(barred))] = np.inf
    winners = np.argmin(errors + np.repeat(handicaps, votes), axis=1)
    winner = int(winners[0])

    # What the winner owes to luck is its lead, on the rows that a resample left out, over that resample's winner.
    scores = scoring.scores(credits, truth, contest.weights[None])[0]
    has_left_out = resamples.left_out.any(axis=1)
    left_out, rivals = resamples.left_out[has_left_out], winners[1:][has_left_out]
    used, rivals = np.unique(np.append(rivals, winner), return_inverse=True)
    score = scores[winner] - _lead(scoring.scores(credits[:, used], truth, left_out), rivals)
    error = errors[0, winner] + _lead(-scoring.row_weights(truth, left_out) @ losses[:, used], rivals)
    score = float(max(score, 0.0) if truth.has_classes else score)

    candidate, vote = divmod(winner, votes)
    answered = Answered(*(part[:, vote] for part in contest.answers[names[candidate]]))
    interval = score_interval(score, answered, scoring, truth, resamples)
    baseline = float(scoring.scores(guess_credits[:, None], truth, contest.weights[None])[0, 0])
    found = _is_clear(1 - error / (guess_errors[0] or 1.0), errors[1:, winner], guess_errors[1:], resamples)
    if truth.has_classes and contest.votes[vote].is_plain:  # A few voters give rough chances, but may answer well.
        found |= interval[0] > baseline and resamples.units > 1
    return Choice(
        name=names[candidate],
        vote=contest.votes[vote],
        score=score,
        interval=interval,
        baseline=baseline,
        found=found,
        scores=pd.Series(scores[best_columns], names),
        rough=resamples.is_rough,
        answered=answered,
    )


def _lead(figures: Floats, columns: Integers) -> float:
    """The mean lead, or 0, of the last of the `columns` over each resample's own. `figures` is resamples × columns."""
    if not len(figures):
        return 0.0
    leads = figures[:, columns[-1]] - figures[np.arange(len(figures)), columns[:-1]]
    return max(float(leads.mean()), 0.0)


def _handicaps(contest: Contest, resampled: Floats, guess_error: float) -> Floats:
    """What is added to each candidate's error before the lowest wins. `resampled` is resamples × candidates.

    The usual winner is the first of the most complex candidates. The plainest comes first. It is no
    lucky one of many, so it needs a smaller lead.
    """
    recipes = [given if isinstance(given, Recipe) else None for given in contest.candidates.values()]
    steps = np.array([0 if recipe is None else LEARNERS[recipe.learner].complexity for recipe in recipes])
    usual = int(steps.argmax())
    luck = np.std(resampled - resampled[:, [usual]], axis=0)
    luck[0] *= _LUCK_OF_THE_PLAINEST
    return np.asarray(_A_STEP_OF_COMPLEXITY * guess_error * steps + _ERRORS_OF_LUCK * luck)


def _is_clear(gain: float, errors: Floats, guess_errors: Floats, resamples: Resamples) -> bool:
    """Whether the share of the guess's error that was removed is above 0 by more than its own uncertainty."""
    if resamples.units < 2:
        return False
    varied = guess_errors > 1e-9  # A resample with one outcome has nothing to guess.
    uncertainty = np.std(errors[varied] / guess_errors[varied]) if varied.any() else np.inf
    # A few rows that are all right have nothing to resample, so the gain must also be more than one unit's worth.
    return bool(gain > max(resamples.reach * uncertainty, 1 / resamples.units))
