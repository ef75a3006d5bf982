"""From a table to one measure and one vote. The advice and the estimators both come here, so they give one answer."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Integers
from coat_core.cases.cases import Cases
from coat_core.errors import InputError
from coat_core.learning.learners import learn
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds.origin import Recipe
from coat_core.parallel import Progress, one_blas_thread
from coat_core.validation.candidates import RAW, Insisted, learned_candidates, stock_candidates
from coat_core.validation.choice import Choice, choose
from coat_core.validation.contest import ENOUGH_TESTED, Contest, run_contest
from coat_core.validation.held_out import ENOUGH_OF_A_CLASS, is_worth_threads, plan_splits
from coat_core.validation.order import standard_order
from coat_core.voting.scoring import FEWEST_IN_A_CLASS, Scoring
from coat_core.voting.vote import Vote, cast_vote

FEWEST_ROWS = 10  # To test on held-out rows.
_MOST_ROWS = 20_000  # The learners take no more.
_MOST_ROWS_FOR_A_RARE_CLASS = 100_000
_FEWEST_OF_MOST_ROWS = 2_000
_MOST_CELLS = 2_000_000
_FEWEST_TO_SCREEN = 500
_MOST_TO_SCREEN = 800
_STOCK_FINALISTS = 3  # On so many rows, a stock measure seldom wins, and each costs a tenth of the wait.
_SCREENING_VOTE = Vote(16, 0.5, 8)  # One of middling reach, which is quick to find.


@dataclass(frozen=True, eq=False)
class Selection:
    """The `measure` and the `choice`, which came from the `contest` on the `sample` of the cases.

    `order` holds the positions of all the cases, shuffled in a way that owes nothing to the file.
    """

    measure: FittedMeasure
    choice: Choice
    contest: Contest
    sample: Cases
    order: Integers


def select_measure(
    cases: Cases,
    votes: Sequence[Vote],
    scoring: Scoring,
    seed: int = 0,
    *,
    sentences: str | None = None,
    insist: Insisted = None,
    with_rates: bool = False,
    progress: Progress | None = None,
) -> Selection:
    """Choose among the stock and the learned measures, and fit the winner. The cases must be settled."""
    order = standard_order(cases)
    sample = _sample(cases, order, scoring)
    stock = stock_candidates(sample, sentences)
    learned = learned_candidates(sample, scoring.balanced, seed, sentences, insist)
    is_steered = any(recipe.least_shares for recipe in learned.values()) and bool(insist)

    # A learned measure usually wins, so the blend of all the rows is learned beside the folds. The sample keeps it.
    with one_blas_thread(), ThreadPoolExecutor(1) as background:
        if "blend" in learned and is_worth_threads(sample):
            background.submit(learn, learned["blend"], sample)
        # No stock measure has the shares that the user insists on, so only the yardstick is scored.
        stock = dict([next(iter(stock.items()))]) if is_steered else _screened(stock, sample, scoring, seed)
        contest = run_contest(
            sample,
            stock | learned,
            votes,
            scoring,
            seed,
            with_rates=with_rates,
            enough=ENOUGH_TESTED,
            progress=progress,
        )
        # A stock measure gives each text or vector an even say, also one that is noise, so it must not win a tie.
        only_learned = is_steered or "mix" in contest.answers
        choice = choose(contest, seed, barred=stock if only_learned and contest.answers.keys() - stock else ())
    measure = learn((stock | learned)[choice.name], sample)
    return Selection(measure, choice, contest, sample, order)


def select_vote(
    cases: Cases,
    measure: FittedMeasure,
    votes: Sequence[Vote],
    scoring: Scoring,
    seed: int = 0,
    progress: Progress | None = None,
) -> Selection:
    """Choose the vote for a given measure. For the advised measure, the folds and so the vote are the advice's own."""
    order = standard_order(cases)
    sample = _sample(cases, order, scoring)
    contest = run_contest(
        sample, {measure.name: measure}, votes, scoring, seed, enough=ENOUGH_TESTED, progress=progress
    )
    return Selection(measure, choose(contest, seed), contest, sample, order)


def _sample(cases: Cases, order: Integers, scoring: Scoring) -> Cases:
    """A simple random sample, so that each class has as large a share of the voters as it will have in the model."""
    most = int(np.clip(_MOST_CELLS // max(cases.X.shape[1], 1), _FEWEST_OF_MOST_ROWS, _MOST_ROWS))
    if scoring.balanced and most == _MOST_ROWS:
        sizes = cases.outcomes.sizes
        rarest = sizes[sizes >= FEWEST_IN_A_CLASS].min(initial=len(cases))
        most = int(np.clip(ENOUGH_OF_A_CLASS * len(cases) / rarest, most, _MOST_ROWS_FOR_A_RARE_CLASS))
    return cases.take(order[:most])


def _screened(stock: dict[str, Recipe], cases: Cases, scoring: Scoring, seed: int) -> dict[str, Recipe]:
    """On a large table, only the yardstick, the raw numbers and the best others on rows that are never tested go on."""
    if len(cases) < ENOUGH_TESTED + _FEWEST_TO_SCREEN or len(stock) <= _STOCK_FINALISTS:
        return stock
    splits, _ = plan_splits(cases, seed=seed, enough=ENOUGH_TESTED)
    untested = np.setdiff1d(np.arange(len(cases)), np.concatenate([split.test for split in splits]))
    sample = cases.take(untested[:_MOST_TO_SCREEN])
    outcome = sample.outcomes
    allowed = sample.structure.allows if sample.structure else None
    weights = scoring.row_weights(outcome, np.ones((1, len(sample))))[0]

    compared_with = [name for place, name in enumerate(stock) if place == 0 or name == RAW]
    errors = {}
    for name in (name for name in stock if name not in compared_with):
        with suppress(InputError):  # It has no meaning on these columns.
            votes = cast_vote(
                learn(stock[name], sample).space_of(sample), outcome, None, _SCREENING_VOTE, allowed=allowed
            )
            errors[name] = weights @ scoring.losses(votes, outcome, outcome)
    finalists = [*compared_with, *sorted(errors, key=errors.__getitem__)][:_STOCK_FINALISTS]
    return {name: recipe for name, recipe in stock.items() if name in finalists}
