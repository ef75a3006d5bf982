"""From a table to one measure and one model, with a score that holds on new rows. This is ours, not the papers'."""

from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.advice import wording
from coat_core.analysis.advice.hints import feature_hints
from coat_core.analysis.advice.result import Advice
from coat_core.cases.cases import Cases, as_cases, is_name
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.selection import select_cases
from coat_core.cases.spare import table_of
from coat_core.errors import InputError, unknown_name
from coat_core.measures import fit_measure
from coat_core.model.estimators import model_of
from coat_core.model.predictor import Predictor
from coat_core.noticing import settle, without_noticed
from coat_core.parallel import Progress, notebook_progress, part_of
from coat_core.tables.reading import Reading
from coat_core.tables.table import as_table
from coat_core.validation.candidates import Insisted
from coat_core.validation.choice import choose
from coat_core.validation.contest import run_contest
from coat_core.validation.own_rows import OwnRows
from coat_core.validation.selection import FEWEST_ROWS, Selection, select_measure
from coat_core.voting.scoring import ClassWeight, Scoring, Threshold
from coat_core.voting.vote import votes_for

_TESTED_FOR_OTHER_SCORE = 800  # It is quoted roughly, so it need not double the wait.


def advise(
    X: Any,
    y: Any,
    *,
    outcome: OutcomeChoice = "auto",
    k: int | str = "auto",
    score: str = "auto",
    class_weight: ClassWeight = "auto",
    threshold: Threshold = None,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    insist: Insisted = None,
    sentences: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Advice:
    """Find the measure whose similar cases best predict new rows, among stock and learned ones, and give its model.

    Parameters
    ----------
    X, y, outcome
        As in `complexity`; or a table or data frame, and the name of its outcome. It takes 10 rows with an outcome,
        and learns measures from 30 on.
    k : 'auto' or int
        'auto' weighs the vote by rank, and chooses its reach. A number is a plain vote of that many cases.
    score : str
        'accuracy', 'balanced_accuracy' or 'r2'. For classes, 'auto' is balanced if one of them is rare.
    class_weight, threshold
        As in `CoATClassifier`. By default the classes are balanced exactly if the score is.
    groups, time : a value for each row, a column's name, or False
        Rows of one group never vouch for each other, and with time only earlier rows vouch for later ones. By default
        clear ones are noticed and applied, and False says that there are none.
    meanings : dict or False, optional
        As in `select_cases`.
    insist : dict, optional
        By column, the least share of the distance that it must have. A share of 0 leaves the column out.
    sentences : str, optional
        A sentence model's measure, as `fetch_sentence_model` names it, to try on texts too.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    Advice
        The `measure`, its `model`, their `score` and `interval` on rows that neither fitted nor chose them, and a
        `headline`.

    Examples
    --------
    >>> advice = cc.advise(cc.load_dataset("wine"), "cultivar")
    >>> advice.found, advice.score > 0.9
    (True, True)
    """
    table = table_of(X)
    if is_name(y):
        table = as_table(X, "With the outcome's name, advise")
        cases = select_cases(table, y, outcome=outcome, groups=groups, time=time, meanings=meanings)
    else:
        cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings)
    return advise_cases(
        cases,
        table and table.reading,
        k=k,
        score=score,
        class_weight=class_weight,
        threshold=threshold,
        insist=insist,
        sentences=sentences,
        seed=seed,
        progress=progress or notebook_progress("Learning and testing measures"),
    )


def advise_cases(
    cases: Cases,
    reading: Reading | None = None,
    *,
    k: int | str = "auto",
    score: str = "auto",
    class_weight: ClassWeight = "auto",
    threshold: Threshold = None,
    insist: Insisted = None,
    sentences: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Advice:
    """`advise`, for the result of `select_cases`.

    Parameters
    ----------
    cases : Cases
    reading : Reading, optional
        That of the cases' table. The model reads new files by it.
    k, score, class_weight, threshold, insist, sentences, seed, progress
        As in `advise`.

    Returns
    -------
    Advice

    Examples
    --------
    >>> table = cc.load_dataset("iris")
    >>> cc.advise_cases(cc.select_cases(table, "species"), table.reading).found
    True
    """
    votes = votes_for(k)
    scoring = Scoring.of(cases.outcomes, score, class_weight, threshold)
    _check_size(cases, votes[0].voters if votes[0].is_plain else 1)
    cases, insist = _without_left_out(settle(cases), insist)
    hints = [*cases.hints, *cases.doubts, *feature_hints(cases)]

    selection = select_measure(
        cases,
        votes,
        scoring,
        seed,
        sentences=sentences,
        insist=insist,
        with_rates=True,
        progress=part_of(progress, 0.05, 0.9),
    )
    choice, contest, measure = selection.choice, selection.contest, selection.measure
    plain = next(iter(contest.candidates))
    weights = measure.mean_shares(selection.sample.X).rename("weight")
    class_scores = _class_scores(selection, cases)
    other_score = _score_without_noticed(selection, seed) if cases.hints else None

    words = wording.Wording(cases, selection, weights, class_scores, hints, other_score)
    assumed = (fit_measure(plain, selection.sample) if measure.is_learned else measure).notes
    notes = [*(hint.message for hint in hints), *cases.notes, *words.method_notes(seed), *assumed]
    return Advice(
        measure=measure,
        model=model_of(Predictor.of(cases, selection), notes, reading),
        cases=cases,
        tested=OwnRows(contest.tested, contest.measures[choice.name], contest.folds),
        name=choice.name,
        words=words.of_measure(),
        score=choice.score,
        interval=choice.interval,
        score_name=scoring.name,
        baseline=choice.baseline,
        other_score=other_score,
        found=choice.found,
        plain=plain,
        headline=words.headline(),
        details=words.details(),
        weights=weights,
        frame=_frame(selection, words),
        class_scores=class_scores,
        hints=hints,
        notes=notes,
    )


def _check_size(cases: Cases, voters: int) -> None:
    if len(cases) < FEWEST_ROWS:
        raise InputError(
            f"Testing a measure on held-out rows takes {FEWEST_ROWS} rows with an outcome, and there are {len(cases)}. "
            "Add rows to get advice."
        )
    if (left := len(cases) * 4 // 5) <= voters:
        raise InputError(
            f"Testing on held-out rows leaves as few as {left} to vote, which is too few for {voters} neighbours. "
            "Choose fewer neighbours, or add rows."
        )


def _without_left_out(cases: Cases, insist: Insisted) -> tuple[Cases, Insisted]:
    """Take the columns whose share is 0 off the features."""
    if not isinstance(insist, dict):
        return cases, insist
    left_out = [name for name, share in insist.items() if share == 0 and share is not False]
    if not left_out:
        return cases, insist
    sources: list[Any] = []
    for name in left_out:
        if name not in cases.meanings and name not in cases.X.columns:
            raise unknown_name("column", name, [*cases.X.columns, *cases.meanings])
        sources += cases.meanings[name].replaces(name) if name in cases.meanings else [name]
    X = cases.X.drop(columns=sources)
    if not X.shape[1]:
        raise InputError("Every column is left out, so nothing is left to compare rows by. Keep at least one.")
    kept = cases.changed(X=X, meanings=cases.meanings.without(left_out).within(X.columns))
    return kept, {name: share for name, share in insist.items() if name not in left_out}


def _score_without_noticed(selection: Selection, seed: int) -> float:
    """What the plain and the advised measure would promise if the noticed groups or time were undone."""
    contest = selection.contest
    names = dict.fromkeys([next(iter(contest.candidates)), selection.choice.name])
    candidates = {name: contest.candidates[name] for name in names}
    mixed = without_noticed(selection.sample)
    free = run_contest(mixed, candidates, contest.votes, contest.scoring, seed, enough=_TESTED_FOR_OTHER_SCORE)
    return choose(free, seed).score


def _frame(selection: Selection, words: wording.Wording) -> pd.DataFrame:
    choice = selection.choice
    scores = choice.scores.drop(choice.name).sort_values(ascending=False, kind="stable")
    names = [choice.name, *scores.index]
    return pd.DataFrame(
        {
            "measure": names,
            "words": [words.of_candidate(name) for name in names],
            "score": [choice.score, *scores],
            "rate": selection.contest.rates[names].to_numpy(),
            "gamma": selection.contest.gammas[names].to_numpy(),
        }
    )


def _class_scores(selection: Selection, cases: Cases) -> pd.DataFrame:
    truth = selection.contest.tested.outcomes
    if not truth.has_classes:
        return pd.DataFrame(columns=["class", "rows", "tested", "right"])
    right = np.bincount(truth.codes, selection.choice.answered.credits, len(truth.levels)) / np.maximum(truth.sizes, 1)
    frame = pd.DataFrame({"class": truth.levels, "rows": cases.outcomes.sizes, "tested": truth.sizes, "right": right})
    return frame[frame["tested"] > 0].reset_index(drop=True)
