"""Keep only the cases that matter. The idea is the CoAT authors'; the quick method and its held-out test are ours."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.similar.competence import competence_lost
from coat_core.analysis.similar.curve import Curve, held_out_curve
from coat_core.analysis.similar.kept_model import kept_predictor
from coat_core.analysis.similar.removal import MOST_JUDGES, Removal, order_cases
from coat_core.arrays import Integers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.spare import table_of
from coat_core.cases.splits import checked_seed
from coat_core.errors import InputError, counted
from coat_core.learning.learners import learn
from coat_core.measures import FittedMeasure, MeasureChoice, measure_notes
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.registry import meanings_under
from coat_core.model.base import AUTO
from coat_core.model.estimators import CoATClassifier, CoATRegressor, model_of
from coat_core.model.predictor import Predictor, Promise
from coat_core.noticing import settle
from coat_core.parallel import Progress, notebook_progress, part_of
from coat_core.results import Result
from coat_core.tables import Table
from coat_core.validation.held_out import fittable
from coat_core.validation.selection import select_measure
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import RANKED_VOTES

FEWEST_ROWS = 20
MOST_ROWS = 200_000
_SHARES = (1, 0.7, 0.5, 0.3, 0.2, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001)
_FEWEST_ON_CURVE = 10
_RELEARNED = "The measure was learned from outcomes, so each test learned one like it without its tested rows."


@dataclass(frozen=True, eq=False, repr=False)
class Pruning(Result):
    """What `prune_cases` kept, and how well the vote of so few cases does on held-out rows.

    Attributes
    ----------
    kept : array of int
        Positions in X, rising.
    model : CoATClassifier or CoATRegressor
        The vote of the kept cases. The score is this model's, and its chances, ranges and warnings are made for them.
    score, full_score, random_score, baseline : float
        With the kept number of cases, with all, with as many random ones, and by always guessing.
    score_name : str
        'accuracy', 'balanced_accuracy' or 'r2'.
    curve : data frame
        For each `share` and number of `cases`, the `pruned` and the `random` score.
    influence : series
        The rise in the neighbours' mean squared error when that case alone is removed. Below 0, it does harm.
    frame : data frame
        Each case's `outcome`, `influence`, `rank` (1 is removed last), and whether it is `kept`.
    headline : str
    notes : list of str
    """

    _cases: Cases
    _measure: FittedMeasure
    _removal: Removal
    _curve: Curve
    _chosen: int | None
    _remarks: list[str]
    _table: Table | None

    @property
    def score_name(self) -> str:
        return self._curve.scoring.name

    @property
    def kept(self) -> Integers:
        return self._cases.rows[self._kept_cases]

    @cached_property
    def model(self) -> CoATClassifier | CoATRegressor:
        curve = self._curve
        choice = curve.pruned[self._place]
        low, high = (end - (choice.score - self.score) for end in choice.interval)
        whole = Predictor.untested(self._cases, self._measure, choice.vote, curve.scoring)
        promise = Promise(self.score, (low, high), self.baseline)
        predictor = kept_predictor(whole, self._kept_cases, curve, self._place, promise)
        return model_of(predictor, self._remarks, None if self._table is None else self._table.reading)

    @cached_property
    def score(self) -> float:
        luck = self._curve.luck_of_best_size if self._chosen is None and self._place else 0.0
        return self._curve.pruned[self._place].score - luck

    @property
    def full_score(self) -> float:
        return self._curve.pruned[0].score

    @property
    def random_score(self) -> float:
        return self._curve.random_scores[self._place]

    @property
    def baseline(self) -> float:
        return self._curve.pruned[0].baseline

    @cached_property
    def curve(self) -> pd.DataFrame:
        sizes = np.array(self._curve.sizes)
        scores = {"pruned": [choice.score for choice in self._curve.pruned], "random": self._curve.random_scores}
        return pd.DataFrame({"share": sizes / sizes[0], "cases": sizes, **scores})

    @property
    def influence(self) -> pd.Series:
        return pd.Series(self._removal.influence, self._cases.X.index, name="influence")

    @property
    def frame(self) -> pd.DataFrame:
        ranks = np.argsort(self._removal.order) + 1
        columns = {"outcome": self._cases.y.array, "influence": self._removal.influence, "rank": ranks}
        return pd.DataFrame(columns | {"kept": ranks <= self._curve.sizes[self._place]}, self._cases.X.index)

    @property
    def headline(self) -> str:
        kept, rows, spell = self._curve.sizes[self._place], len(self._cases), self._spell
        score = self._curve.scoring.quote(spell(self.full_score if kept == rows else self.score))
        score += self._held_out_words
        if kept == rows:
            why = ": no smaller set did as well" if self._chosen is None else ""
            return f"Keep all {rows:,} cases{why}. They give {score}."
        return (
            f"{kept:,} of the {rows:,} cases give {score}. "
            f"All of them give {spell(self.full_score)}, and {kept:,} random ones {spell(self.random_score)}."
        )

    @property
    def warning(self) -> str | None:
        """Why these scores should not be taken at face value, if there is a reason."""
        if not self._curve.pruned[0].found:
            return (
                "Under this measure, neighbours are not clearly better than always giving the same answer, so it means "
                "little that a few cases are enough. Try another measure first."
            )
        return None

    @property
    def notes(self) -> list[str]:
        notes = [*self._remarks, f"Always giving the same answer scores {self._spell(self.baseline)}."]
        if self._chosen is None:
            notes.append(
                "The size is the smallest that scored about as well as the best. The score that is quoted lets other "
                "rows choose the size for each held-out part, so it can differ from the curve."
            )
        if noise := self._curve.noise(self._place):
            amount = f"{noise:.3f}" if self.score_name == "r2" else f"{100 * noise:.1f} points"
            notes.append(f"A difference of up to {amount} from the score of all cases may be chance.")
        return [*notes, self.warning] if self.warning else notes

    def keeping(self, share: float) -> "Pruning":
        """The same pruning, at the size on the curve that is nearest to this share. Nothing is computed again."""
        return replace(self, _chosen=int(np.abs(self.curve["share"] - _checked_share(share)).argmin()))

    def meatcube_influence(self, margin: float = 1.0, *, progress: Progress | None = None) -> pd.Series:
        """Each case's influence as the CoAT authors define it, for classes and at most 400 rows.

        It is the mean hinge loss that CoAT gains on held-out rows without the case, where the right class should win by
        `margin` inversions.
        """
        cases, progress = self._cases, progress or notebook_progress("Counting")
        lost = competence_lost(self._measure.space_of(cases), cases.outcomes, self._curve.held.splits, margin, progress)
        return pd.Series(lost, cases.X.index, name="meatcube_influence")

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return " ".join(filter(None, [self.headline, self.warning])), self.curve

    @cached_property
    def _place(self) -> int:
        return self._curve.best_size if self._chosen is None else self._chosen

    @property
    def _kept_cases(self) -> Integers:
        return np.sort(self._removal.order[: self._curve.sizes[self._place]])

    @property
    def _held_out_words(self) -> str:
        """Groups and time change the score and may only have been noticed, so they are named beside it."""
        structure = self._cases.structure
        if structure.time is not None:
            return " on later rows"
        if structure.groups is not None:
            return f" on held-out groups of {structure.group_name!r}" if structure.group_name else " on held-out groups"
        return " on held-out rows"

    def _spell(self, score: float) -> str:
        return self._curve.scoring.format(score, extra_digits=1)


def prune_cases(
    X: Any,
    y: Any,
    measure: MeasureChoice = "gower",
    *,
    keep: float | str = "auto",
    outcome: OutcomeChoice = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Pruning:
    """Choose the cases that the vote needs most, and test the choice on held-out rows.

    Parameters
    ----------
    X, y : array or data frame, and array
        From 20 to 200,000 rows, and their outcomes.
    measure : measure or "auto"
        A learned one is learned again for each test, without the tested rows. "auto" takes the one that `advise` would.
    keep : float or 'auto'
        The share of the rows to keep, or the smallest that does about as well as any. Each class keeps a case.
    outcome : str, list or data frame
        How outcomes are compared.
    groups, time : array or column name, optional
        A case is credited only for rows of other groups, and for later rows. Held-out rows are whole groups, or later.
        By default clear ones are noticed, and False says that there are none.
    meanings : dict or False, optional
        As in `select_cases`.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    Pruning

    Examples
    --------
    >>> iris = cc.load_dataset("iris").frame
    >>> pruning = cc.prune_cases(iris.iloc[:, :4], iris.iloc[:, 4], keep=0.2)
    >>> len(iris.iloc[pruning.kept])
    30
    """
    if y is None:
        raise InputError("Pruning needs an outcome: it keeps the cases that help to predict one.")
    progress = progress or notebook_progress("Pruning")
    return prune(
        as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings_under(measure, meanings)),
        measure,
        keep,
        seed,
        progress,
        table_of(X),
    )


def prune(
    cases: Cases,
    measure: MeasureChoice,
    keep: float | str = "auto",
    seed: int = 0,
    progress: Progress | None = None,
    table: Table | None = None,
) -> Pruning:
    """The kept rows' model reads new files as the cases' `table` was read."""
    if not FEWEST_ROWS <= len(cases) <= MOST_ROWS:
        remedy = "Keep them all." if len(cases) < FEWEST_ROWS else "Prune a sample."
        raise InputError(f"Pruning takes {FEWEST_ROWS} to {MOST_ROWS:,} rows, and there are {len(cases):,}. {remedy}")
    outcome, random = cases.outcomes, np.random.default_rng(checked_seed(seed))
    classes = int(np.count_nonzero(outcome.sizes)) if outcome.has_classes else 1
    sizes = {size for share in _SHARES if (size := round(share * len(cases))) >= max(classes, _FEWEST_ON_CURVE)}
    asked = None if isinstance(keep, str) and keep == "auto" else round(_checked_share(keep) * len(cases))
    wanted = None if asked is None else max(asked, classes)
    falling = sorted(sizes | {wanted or len(cases)}, reverse=True)

    scoring = Scoring.of(outcome)
    is_advised = isinstance(measure, str) and measure == AUTO
    if is_advised:
        cases = settle(cases)
        fitted = select_measure(cases, RANKED_VOTES, scoring, seed, progress=part_of(progress, 0, 0.3)).measure
        progress = part_of(progress, 0.3, 0.7)
    else:
        given = fittable(measure, cases)
        cases = settle(cases) if isinstance(given, Recipe) else settle(cases, given)
        fitted = learn(given, cases) if isinstance(given, Recipe) else given
    curve = held_out_curve(cases, fitted, falling, scoring, seed, part_of(progress, 0, 0.8))
    removal = order_cases(fitted.space_of(cases), outcome, cases.structure, scoring.balanced, random)

    assumed = [*fitted.notes_on(cases.X), _RELEARNED] if fitted.is_learned else measure_notes(measure, fitted, cases)
    notes = [*cases.notes, *(hint.message for hint in cases.hints), *assumed, _method_note(cases, curve)]
    if wanted and wanted != asked:
        notes.append(f"The share is raised to {counted(wanted, 'case')}, so that no outcome is lost.")
    if scoring.balanced:
        notes.append("A class is rare, so each class counts equally in the votes, the choice of cases and the score.")
    if len(cases) > MOST_JUDGES:
        notes.append(f"Each case is judged by what it does for a random {MOST_JUDGES:,} of the rows (seed {seed}).")
    chosen = None if wanted is None else falling.index(wanted)
    return Pruning(cases, fitted, removal, curve, chosen, notes, table)


def _checked_share(share: Any) -> float:
    if isinstance(share, bool) or not isinstance(share, Real) or not 0 < float(share) <= 1:
        raise InputError(f"The share to keep must be 'auto', or above 0 and at most 1, such as 0.1; not {share!r}.")
    return float(share)


def _method_note(cases: Cases, curve: Curve) -> str:
    sentences = [f"The scores come from {len(curve.held.positions):,} rows, held out while the others were pruned."]
    if cases.structure.groups is not None:
        sentences.append("Groups were held out whole.")
    if cases.structure.time is not None:
        sentences.append("Held-out rows were later than the pruned ones.")
    return " ".join([*sentences, "The kept cases then come from all rows."])
