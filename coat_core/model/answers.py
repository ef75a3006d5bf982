"""A model's answers for some rows: what, how sure, and whether the rows are like those that it knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats
from coat_core.cases.labels import label_of, positions_among
from coat_core.cases.outcome import Outcome
from coat_core.cases.quantities import as_numbers
from coat_core.errors import InputError, counted, listed
from coat_core.model.batch import changed_columns
from coat_core.model.confidence import checked_level
from coat_core.model.predictor import Predictor, Promise
from coat_core.parallel import Progress, part_of
from coat_core.results import Result
from coat_core.voting.scoring import Scoring

MOST_CHANCES = 12  # The classes that get a column of their own.
_FEWEST_TO_SCORE = 10
_CELLS_A_BLOCK = 2_000_000  # Rows × classes.
_MOST_ROWS_A_BLOCK = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class Answers(Result):
    """What `model.answer` gives.

    Attributes
    ----------
    frame : data frame
        Indexed as the new rows. `predicted`; for classes its `probability`, a "chance of CLASS" for each of up to 12
        classes, and the `plausible` ones; for a number, `low` and `high`; and a `warning`, which may be empty.
    level : float
        How often the range, or the plausible classes, should hold the truth.
    changed : list
        The columns in which these rows, as a batch, are unlike the training rows. The most changed comes first.
    changes : data frame
        For each such `column`, the shares of the `training` and the `new` rows that hold some `values`.
    promise : (score, interval, baseline) or None
        What the held-out training rows gave.
    score, coverage : float or None
        If at least ten of the new rows have an outcome: the score on those `scored` rows, and how often the range or
        the plausible classes held it.
    headline : str
    notes : list of str

    Examples
    --------
    >>> model = cc.CoATRegressor("gower", k=1).fit([[1], [2], [8]], [10, 20, 80])
    >>> model.answer([[7]]).frame["predicted"].tolist()
    [80.0]
    """

    frame: pd.DataFrame
    level: float
    changes: pd.DataFrame
    promise: Promise | None
    scoring: Scoring
    target: str
    notes: list[str]
    scored: int = 0
    score: float | None = None
    coverage: float | None = None

    @property
    def changed(self) -> list[Any]:
        return list(self.changes["column"].unique())

    @property
    def headline(self) -> str:
        rows, warned = len(self.frame), int((self.frame["warning"] != "").sum())
        sentences = [f"Predicted {repr(self.target) if self.target else 'the outcome'} for {counted(rows, 'row')}."]
        if self.changed:
            sentences.append(
                f"As a batch, they are unlike the training rows in {listed(self.changed, 5)}, so check how they were "
                "made before you trust the answers."
            )
        if warned:
            sentences.append("It has a warning." if rows == 1 else f"There is a warning for {warned:,} of them.")
        return " ".join(filter(None, [*sentences, self.outcome_sentence]))

    @property
    def outcome_sentence(self) -> str:
        """How the answers did beside the promise, or an empty text if the rows have no outcomes."""
        if self.score is None:
            return ""
        show = self.scoring.format
        promised = ""
        if self.promise:
            low, high = self.promise.interval
            promised = f", where {show(self.promise.score)} ({show(low)} to {show(high)}) was promised"
        holder = "The range held" if "low" in self.frame else "The plausible classes held"
        return (
            f"On the {self.scored:,} rows with an outcome, the answers have {self.scoring.quote(show(self.score))}"
            f"{promised}. {holder} the truth for {self.coverage:.0%} of them, against a promised {self.level:.0%}."
        )

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.headline, self.frame


def answer_rows(
    predictor: Predictor,
    rows: pd.DataFrame,
    level: float,
    truth: pd.Series | None,
    notes: list[str],
    progress: Progress | None,
) -> Answers:
    """`truth` holds the rows' outcomes, if any are known."""
    level = checked_level(level)
    outcome = predictor.cases.outcomes
    votes, warnings = [], []
    size = min(_CELLS_A_BLOCK // (len(outcome.levels) if outcome.has_classes else 1), _MOST_ROWS_A_BLOCK)
    for start in range(0, len(rows), size):
        asked = predictor.ask(rows.iloc[start : start + size])
        block, doubts = predictor.votes_and_doubts(asked, part_of(progress, start / len(rows), size / len(rows)))
        votes.append(block)
        warnings += doubts.by_row()
    cast = np.concatenate(votes)

    columns, bounds = answer_columns(predictor, cast, level)
    frame = pd.DataFrame(columns | {"warning": pd.array(warnings, dtype="str")}, rows.index)
    changes = changed_columns(predictor.familiarity, predictor.aligned(rows) if predictor.measure.kind else rows)
    scored = {} if truth is None else _scored(predictor, cast, bounds, truth)
    return Answers(frame, level, changes, predictor.promise, predictor.scoring, predictor.cases.target, notes, **scored)


def answer_columns(predictor: Predictor, votes: Floats, level: float) -> tuple[dict[str, Any], np.ndarray]:
    """The columns of `Answers.frame` but the warning; and the plausible classes' flags, or the ranges' ends."""
    return (_for_classes if predictor.cases.outcomes.has_classes else _for_numbers)(predictor, votes, level)


def as_given(numbers: Floats, outcome: Outcome) -> Any:
    """Days since 1970 become dates again, and other numbers stay."""
    return pd.to_datetime(outcome.as_shown(numbers)) if outcome.dated else numbers


def _for_classes(predictor: Predictor, votes: Floats, level: float) -> tuple[dict[str, Any], Flags]:
    levels = predictor.cases.outcomes.levels
    chances = predictor.chances(votes)
    picked = predictor.picked_codes(votes)
    every = np.arange(len(votes))
    plausible = predictor.confidence.plausible(chances, level, by_class=predictor.scoring.balanced)
    plausible[every, picked] = True

    columns: dict[str, Any] = {"predicted": levels[picked], "probability": chances[every, picked]}
    for code in np.sort(np.argsort(-chances.sum(axis=0), kind="stable")[:MOST_CHANCES]):
        columns[f"chance of {label_of(levels[code])}"] = chances[:, code]
    labels = levels.tolist() if levels.dtype.kind not in "mM" else list(pd.Index(levels))
    columns["plausible"] = sets = np.empty(len(votes), object)
    for row, flags in enumerate(plausible):
        codes = np.flatnonzero(flags)
        sets[row] = tuple(labels[code] for code in codes[np.argsort(-chances[row, codes], kind="stable")])
    return columns, plausible


def _for_numbers(predictor: Predictor, votes: Floats, level: float) -> tuple[dict[str, Any], Floats]:
    outcome = predictor.cases.outcomes
    low, high = predictor.confidence.ranges(votes, outcome, level)
    columns = {"predicted": votes[:, 0], "low": low, "high": high}
    return {name: as_given(numbers, outcome) for name, numbers in columns.items()}, np.column_stack([low, high])


def _scored(predictor: Predictor, votes: Floats, bounds: np.ndarray, given: pd.Series) -> dict[str, Any]:
    """The fields of `Answers` that need outcomes. `bounds` are the plausible classes' flags, or the ranges' ends."""
    voters, scoring = predictor.cases.outcomes, predictor.scoring
    if voters.has_classes:
        # A class that training never saw can only be missed. It gets one more code, with no chance.
        known = given.notna().to_numpy()
        codes = positions_among(tuple(map(label_of, voters.levels)), given[known])
        truth = Outcome(
            "class", np.nan_to_num(codes, nan=len(voters.levels)).astype(int), np.arange(len(voters.levels) + 1)
        )
        credits = (predictor.picked_codes(votes[known]) == truth.codes).astype(float)
        held = np.pad(bounds[known], ((0, 0), (0, 1)))[np.arange(len(truth)), truth.codes]
    else:
        numbers = _numbers(given)
        known = np.isfinite(numbers)
        levels, places = np.unique(numbers[known], return_inverse=True)
        truth = Outcome("numeric", places, levels)
        credits = scoring.credits(votes[known], voters, truth) if len(levels) > 1 else np.zeros(0)
        held = (bounds[known, 0] <= numbers[known]) & (numbers[known] <= bounds[known, 1])
    if len(credits) < _FEWEST_TO_SCORE:
        return {}
    return {"scored": len(truth), "score": scoring.score(credits, truth), "coverage": float(held.mean())}


def _numbers(given: pd.Series) -> Floats:
    try:
        return as_numbers(given)
    except (TypeError, ValueError):
        raise InputError(
            f"The outcomes in {str(given.name)!r} must be numbers, as in training. Or leave them out."
        ) from None
