"""Cross-validate the candidates. Every part of a measure, its scaling included, is fitted again in each fold."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.advice.candidates import fit_learned
from coat_core.analysis.advice.scoring import Scoring
from coat_core.analysis.ranking.ranking import fit_applicable
from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.sampling import Sampler
from coat_core.cases.splits import Split, folds
from coat_core.errors import InputError
from coat_core.inversions.tally import tally
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds import BlendedMeasure
from coat_core.measures.neighbours import knn_credits, knn_score, nearest
from coat_core.measures.space import Space
from coat_core.parallel import Progress, map_ranges

FOLDS = 5
_ENOUGH_TESTED, _ENOUGH_OF_A_CLASS = 4_000, 300
_ROWS_FOR_RATE = 300
_FEWEST_TO_SCREEN, _MOST_TO_SCREEN = 500, 1_000
_STOCK_FINALISTS = 4


@dataclass(frozen=True, eq=False)
class Validation:
    """Each candidate's `knn_credits` on the `tested` cases, which count as `weights` rows each.

    `rates` are the inversion rates among each fold's tested cases, and NaN if those hold no comparable triple.
    `learned` are the learned candidates, fitted on all the cases.
    """

    tested: Cases
    weights: Floats
    credits: pd.DataFrame
    rates: pd.Series
    learned: dict[str, FittedMeasure]


class _Result(NamedTuple):
    """One candidate's votes in one fold, and its wrong and comparable triples there."""

    votes: Floats
    wrong: float
    comparable: float


def validate(
    cases: Cases, stock: Sequence[str], scoring: Scoring, seed: int, sentences: str | None, progress: Progress | None
) -> Validation:
    """The first of the `stock` measures is the yardstick, and is never screened out."""
    splits, weights = _splits(cases, scoring, seed)
    tested = np.concatenate([split.test for split in splits])
    stock = _screened(stock, cases, np.setdiff1d(np.arange(len(cases)), tested), scoring, seed)
    learn = partial(fit_learned, balanced=scoring.balanced, seed=seed, sentences=sentences)
    tasks: list[Callable[[], Any]] = [partial(learn, cases)]
    tasks += [partial(_fold, cases, split, stock, learn, scoring, seed) for split in splits]
    learned, *by_fold = (result for part in map_ranges(_run, tasks, len(tasks), 1.0, progress) for result in part)
    names = [name for name in by_fold[0] if name in (*stock, *learned) and all(name in fold for fold in by_fold)]
    truth, credits, rates = cases.outcomes.take(tested), {}, {}
    for name in names:
        votes, wrong, comparable = zip(*(fold[name] for fold in by_fold), strict=True)
        credits[name] = knn_credits(np.concatenate(votes), truth)
        rates[name] = sum(wrong) / sum(comparable) if any(comparable) else np.nan
    return Validation(cases.take(tested), weights, pd.DataFrame(credits), pd.Series(rates), learned)


def _splits(cases: Cases, scoring: Scoring, seed: int) -> tuple[list[Split], Floats]:
    """The folds, and the rows that each tested case stands for. A large table tests only some of its rows."""
    splits = folds(cases, FOLDS, seed)
    if (fewest := min(len(split.train) for split in splits)) <= scoring.k:
        raise InputError(
            f"Testing on held-out rows leaves as few as {fewest} to vote, which is too few for {scoring.k} neighbours. "
            "Choose fewer neighbours, or add rows."
        )
    if not cases.structure:  # Groups and stretches of time differ too much for some to stand for all.
        sizes = cases.outcomes.sizes[cases.outcomes.sizes > 0]
        share = max(_ENOUGH_TESTED / len(cases), _ENOUGH_OF_A_CLASS / sizes.min() if scoring.balanced else 0)
        splits = splits[: int(np.ceil(share * FOLDS))]
    kept, weights = [], []
    for train, test in splits:
        sample = Sampler(cases.outcomes.take(test), seed).draw(_ENOUGH_TESTED // len(splits), 0.2 * scoring.balanced)
        kept.append(Split(train, test[sample.cases]))
        even = np.full(len(sample.cases), len(test) / len(sample.cases))
        weights.append(even if sample.weights is None else sample.weights)
    return kept, np.concatenate(weights)


def _screened(stock: Sequence[str], cases: Cases, untested: Integers, scoring: Scoring, seed: int) -> Sequence[str]:
    """On a large table, only the stock measures that do best on rows that are never tested go on."""
    if len(untested) < _FEWEST_TO_SCREEN or len(cases) < _ENOUGH_TESTED or len(stock) <= 1 + _STOCK_FINALISTS:
        return stock
    sample = cases.take(untested[Sampler(cases.outcomes.take(untested), seed).draw(_MOST_TO_SCREEN, 0.1).cases])
    allowed, scores = sample.structure.allows if sample.structure else None, {}
    for name, measure in fit_applicable({name: name for name in stock[1:]}, sample)[0].items():
        votes = scoring.votes(measure.space_of(sample), sample.outcomes, allowed=allowed)
        scores[name] = knn_score(votes, sample.outcomes, scoring.balanced)
    leaders = sorted(scores, key=lambda name: -scores[name])[:_STOCK_FINALISTS]
    return [name for name in stock if name == stock[0] or name in leaders]


def _run(tasks: Sequence[Callable[[], Any]], start: int, stop: int) -> list[Any]:
    return [task() for task in tasks[start:stop]]


def _fold(
    cases: Cases, split: Split, stock: Sequence[str], learn: Callable[[Cases], Any], scoring: Scoring, seed: int
) -> dict[str, _Result]:
    train, test = cases.take(split.train), cases.take(split.test)
    counted = Sampler(test.outcomes, seed).draw(_ROWS_FOR_RATE, 0.1)
    outcome, structure = test.outcomes.take(counted.cases), test.structure.take(counted.cases)
    measures = fit_applicable({name: name for name in stock}, train)[0] | learn(train)
    shuffled = np.random.default_rng(seed).permutation(len(train))  # Ties then owe nothing to the order of the file.
    results: dict[str, _Result] = {}
    placed: dict[FittedMeasure, list[Space]] = {}
    for name, measure in measures.items():
        known, new = _place(measure, train, test, placed if measure.is_learned else {})
        wrong = comparable = 0.0
        with suppress(InputError):  # The fold has no comparable triple.
            counts = tally(new.take(counted.cases), outcome, weights=counted.weights, structure=structure).anchors
            wrong, comparable = counts.wrong.sum(), counts.comparable.sum()
        votes = _votes(known.take(shuffled), train.outcomes.take(shuffled), new, scoring)
        results[name] = _Result(votes, wrong, comparable)
    return results


def _votes(known: Space, outcome: Outcome, new: Space, scoring: Scoring) -> Floats:
    """The votes of exactly k cases, as a user will get them.

    `knn_votes` lets all tied cases share the vote. A coarse measure would then score as if k were far larger.
    """
    voters = outcome.codes[nearest(known, scoring.k, new).cases]
    if not outcome.has_classes:
        return np.asarray((outcome.levels[voters] / scoring.k).sum(axis=1, keepdims=True))
    votes = np.zeros((len(voters), len(outcome.levels)))
    np.add.at(votes, (np.arange(len(voters))[:, None], voters), 1)
    return votes / np.maximum(outcome.sizes, 1) if scoring.balanced else votes


def _place(measure: FittedMeasure, train: Cases, test: Cases, placed: dict[FittedMeasure, list[Space]]) -> list[Space]:
    """Both sides of a fold. A part that several blends share is placed once."""
    if measure not in placed:
        if isinstance(measure, BlendedMeasure):
            sides = zip(*(_place(part, train, test, placed) for part in measure.parts), strict=True)
            placed[measure] = [measure.blend(list(spaces)) for spaces in sides]
        else:
            placed[measure] = [measure.space_of(train), measure.space_of(test)]
    return placed[measure]
