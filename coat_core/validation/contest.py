"""Let each candidate measure, with each vote, answer the held-out rows just as the model will answer new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, bare_cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.sampling import Sampler
from coat_core.errors import InputError
from coat_core.inversions.tally import tally
from coat_core.measures import FittedMeasure, Space
from coat_core.measures.kinds.origin import Recipe
from coat_core.parallel import Progress
from coat_core.validation.held_out import Fittable, Fold, held_out
from coat_core.voting.donors import POOL, Donors, Versions
from coat_core.voting.scoring import Scoring, chances_of, of_own_class
from coat_core.voting.vote import Vote, poll

ENOUGH_TESTED = 4_000  # An accuracy then has an error under one point.
_ROWS_FOR_RATE = 300
_CELLS_A_BLOCK = 2_000_000  # Rows × votes × classes.


class Answered(NamedTuple):
    """Tested rows × votes: each answer's `losses` and `credits`, and its `evidence` for how sure a model may be.

    The evidence has one more axis: the chance of the row's own class, or the voters' mean and standard deviation.
    """

    losses: Floats
    credits: Floats
    evidence: Floats

    @classmethod
    def joined(cls, parts: Sequence["Answered"]) -> "Answered":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Contest:
    """By candidate, its answers on the `tested` cases, which count as `weights` rows each.

    `rates` are the inversion rates among each fold's tested cases. They are NaN if those hold no comparable triple, or
    if they were not asked for. `gammas` are the sums of Γ over the same cases. `measures` holds each candidate as it
    was fitted in each fold, and `folds` says in which fold each case was tested.
    """

    candidates: dict[str, Fittable]
    votes: tuple[Vote, ...]
    scoring: Scoring
    tested: Cases
    weights: Floats
    answers: dict[str, Answered]
    rates: pd.Series
    gammas: pd.Series
    measures: dict[str, tuple[FittedMeasure, ...]]
    folds: Integers


class _Entry(NamedTuple):
    """One candidate in one fold, with its wrong and comparable triples and its Γ there."""

    measure: FittedMeasure
    answered: Answered
    wrong: float
    comparable: float
    gamma: int


def run_contest(
    cases: Cases,
    candidates: Mapping[str, Fittable],
    votes: Sequence[Vote],
    scoring: Scoring,
    seed: int = 0,
    *,
    with_rates: bool = False,
    enough: int = ENOUGH_TESTED,
    progress: Progress | None = None,
) -> Contest:
    """A candidate that cannot be fitted in some fold drops out. If all do, the first one's refusal is raised."""
    work = partial(_enter_fold, candidates, votes, scoring, with_rates)
    held = held_out(cases, next(iter(candidates.values())), work, seed=seed, enough=enough, progress=progress)
    truth = held.tested.outcomes
    answers, rates, gammas, measures, refusals = {}, {}, {}, {}, []
    for name in candidates:
        entries = [fold[name] for fold in held.results]
        refusals += [entry for entry in entries if isinstance(entry, InputError)]
        complete = [entry for entry in entries if isinstance(entry, _Entry)]
        if len(complete) == len(entries):
            answers[name] = rescored(Answered.joined([entry.answered for entry in complete]), truth, scoring)
            comparable = sum(entry.comparable for entry in complete)
            rates[name] = sum(entry.wrong for entry in complete) / comparable if comparable else np.nan
            gammas[name] = sum(entry.gamma for entry in complete)
            measures[name] = tuple(entry.measure for entry in complete)
    if not answers:
        raise refusals[0]
    entered = {name: candidates[name] for name in answers}
    figures = pd.Series(rates), pd.Series(gammas)
    return Contest(entered, tuple(votes), scoring, held.tested, held.weights, answers, *figures, measures, held.folds)


def answer_held_out(
    known: Space, voters: Outcome, new: Space, owners: Integers, truth: Outcome, votes: Sequence[Vote], scoring: Scoring
) -> Answered:
    """`new` holds the tested rows' versions, and `owners` says which row each stands for."""
    width = len(voters.levels) if voters.has_classes else 2
    size = max(_CELLS_A_BLOCK // (width * len(votes)), 1)
    parts = []
    for start in range(0, len(truth), size):
        versions = np.flatnonzero((owners >= start) & (owners < start + size))
        queries = new if len(versions) == len(new) else new.take(versions)
        cast = poll(known, voters, queries, votes, owners=owners[versions] - start).votes
        right = truth.take(slice(start, start + size))
        evidence = of_own_class(chances_of(cast, voters), right.codes)[..., None] if voters.has_classes else cast
        parts.append(Answered(scoring.losses(cast, voters, right), scoring.credits(cast, voters, right), evidence))
    return Answered.joined(parts)


def rescored(answered: Answered, truth: Outcome, scoring: Scoring) -> Answered:
    """R² sets each error against the variance of all tested rows, which no single fold knows."""
    if truth.has_classes:
        return answered
    losses = scoring.losses(answered.evidence, truth, truth)
    return Answered(losses, 1 - losses, answered.evidence)


def _enter_fold(
    candidates: Mapping[str, Fittable],
    votes: Sequence[Vote],
    scoring: Scoring,
    with_rates: bool,
    fold: Fold,
) -> dict[str, _Entry | InputError]:
    versions = Versions.unchanged(fold.test.X)
    if isinstance(fold.given, Recipe) or fold.given.kind:
        versions = Donors(fold.train.take(slice(POOL))).versions(fold.test.X)
    asked = fold.test if versions.rows is fold.test.X else bare_cases(versions.rows)
    firsts = np.searchsorted(versions.owners, np.arange(len(fold.test)))

    entries: dict[str, _Entry | InputError] = {}
    for name, given in candidates.items():
        entrant = fold.under(given)
        try:
            known, new = entrant.known, entrant.measure.space_of(asked)
        except InputError as refusal:
            entries[name] = refusal
            continue
        truth = fold.test.outcomes
        answered = answer_held_out(known, fold.train.outcomes, new, versions.owners, truth, votes, scoring)
        triples = _triples(new, firsts, fold.test) if with_rates else (0.0, 0.0, 0)
        entries[name] = _Entry(entrant.measure, answered, *triples)
    return entries


def _triples(new: Space, firsts: Integers, test: Cases) -> tuple[float, float, int]:
    """The wrong triples, the comparable ones and Γ in a sample of the tested cases, each as its first version."""
    sample = Sampler(test.outcomes, 0).draw(_ROWS_FOR_RATE, rare_share=0.1)
    outcome, structure = test.outcomes.take(sample.cases), test.structure.take(sample.cases)
    try:
        counts = tally(new.take(firsts[sample.cases]), outcome, weights=sample.weights, structure=structure).anchors
    except InputError:  # No triple is comparable.
        return 0.0, 0.0, 0
    return float(counts.wrong.sum()), float(counts.comparable.sum()), int(counts.gamma.sum())
