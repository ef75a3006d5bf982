"""Where the model does worse than elsewhere, as short rules in the user's own columns. This is ours."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from coat_core.analysis.as_new import settled_under, structure_notes
from coat_core.analysis.diagnosis.conditions import Feature, features_of
from coat_core.analysis.diagnosis.rules import Rule, find_rule
from coat_core.analysis.diagnosis.stacking import spreads_by_ratios
from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.cases import Cases, as_cases, is_name
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.selection import select_cases
from coat_core.cases.splits import Split, stretches_of
from coat_core.errors import InputError, counted
from coat_core.learning.learners import learn
from coat_core.measures import MeasureChoice
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.registry import compares_features, meanings_under
from coat_core.noticing import settle
from coat_core.parallel import Progress, notebook_progress
from coat_core.results import Result
from coat_core.tables.table import as_table
from coat_core.validation.held_out import fittable, held_out_splits
from coat_core.validation.selection import FEWEST_ROWS, Selection, select_measure, select_vote
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import unit_of, votes_for

ABOUT = (
    "A weak spot is a kind of row on which the model errs more than elsewhere. Each rule was found on half of the "
    "held-out rows, and then confirmed and measured on the other half."
)
_MOST_SPOTS = 3
_FEWEST_INSIDE = 10  # Rows in each half.
_LEAST_SHARE_INSIDE = 0.02
_MOST_SHARE_INSIDE = 0.5  # A larger part of the table is no spot.
_FEWEST_TESTED = 4 * _FEWEST_INSIDE
_FALSE_ALARMS = 0.025  # The chance that a table without any weak spot gets one. All the rules tried share it.
_LEAST_RATIO = 1.25  # Of the error inside to that elsewhere. A large table can confirm a gap too small to matter.
_WILD_SHARE = 0.01  # The largest errors are capped, or a rule would be drawn round a few wild rows.
_STRETCHES = 40  # Rows that are close in time err together, so each stretch counts as one observation.
_LEAST_MATCH = 0.3  # A rule describes some rows if it holds for this much more of them than of the others.
_MOST_DESCRIBED = 5_000

ErrorKind = Literal["share wrong", "mean miss", "typical ratio"]


class Errors(NamedTuple):
    """The held-out error of each `tested` case, which stands for `weights` rows.

    It is 1 for a wrong class, the size of a miss, or the logarithm of the ratio by which an answer is off. For
    classes, the `misses` say how far the chances were from the truth, which is less noisy and so guides the search.
    """

    kind: ErrorKind
    tested: Integers
    values: Floats
    weights: Floats
    misses: Floats | None = None

    def take(self, places: Integers | Flags) -> "Errors":
        misses = None if self.misses is None else self.misses[places]
        return Errors(self.kind, self.tested[places], self.values[places], self.weights[places], misses)

    @property
    def mean(self) -> float:
        mean = float(self.values @ (self.weights / self.weights.sum()))
        return float(np.expm1(mean)) if self.kind == "typical ratio" else mean

    @property
    def capped(self) -> Floats:
        """From 0 to 1."""
        if self.kind == "share wrong":
            return self.values
        cap = np.quantile(self.values, 1 - _WILD_SHARE) or self.values.max() or 1.0
        return np.asarray(np.minimum(self.values, cap) / cap)


@dataclass(frozen=True, eq=False, repr=False)
class WeakSpots(Result):
    """The kinds of row on which the model does worse than elsewhere.

    Attributes
    ----------
    frame : data frame
        A row a weak spot, worst first: its `rule` in words; the index labels of all its `cases`, and how many `rows`
        those are; its `error`, and the `error elsewhere`. It is empty if no rule holds up.
    error_name : str
        'share wrong' for classes and 'mean miss' for a number. A positive, skewed number has the 'typical ratio', where
        0.2 means that an answer is typically off by 20%.
    errors : Series
        The error of each row that was held out, under its index label.
    headline : str
    sentences : list of str
        One for each weak spot.
    notes : list of str
    """

    frame: pd.DataFrame
    cases: Cases
    held_out: Errors
    notes: list[str]

    @property
    def error_name(self) -> str:
        return self.held_out.kind

    @property
    def errors(self) -> pd.Series:
        kind, tested, values, *_ = self.held_out
        shown = np.expm1(values) if kind == "typical ratio" else values
        return pd.Series(shown, self.cases.X.index[tested], name="error").iloc[np.argsort(tested)]

    @property
    def sentences(self) -> list[str]:
        return [
            f"Where {spot['rule']} ({counted(spot['rows'], 'row')}), "
            f"{self._against(spot['error'], spot['error elsewhere'])}."
            for spot in self.frame.to_dict("records")
        ]

    @property
    def headline(self) -> str:
        if len(self.frame):
            return self.sentences[0]
        if len(self.held_out.tested) < _FEWEST_TESTED:
            return f"Finding a weak spot and confirming it takes {_FEWEST_TESTED} held-out rows, and there are fewer."
        if not self.held_out.values.any():
            return "There is no weak spot: the model is right on every held-out row."
        overall = self._claim(self.held_out.mean)
        return f"No weak spot was found: no kind of row is clearly worse. On held-out rows, {overall}."

    def spelled(self, error: float) -> str:
        """An error as the sentences give it."""
        if self.error_name != "mean miss":
            return f"{error:.1%}" if 0 < error < 0.095 else f"{error:.0%}"
        number = f"{error:,.0f}" if 100 <= error < 1e15 else f"{error:.3g}"
        return f"{number} days" if self.cases.outcomes.dated else number

    def describe(self, rows: Collection[Any], among: Collection[Any] | None = None) -> str:
        """What sets the rows with these index labels apart from all others, or from those `among` some, in words."""
        index = self.cases.X.index
        is_chosen = index.isin(list(rows))
        if not is_chosen.any():
            raise InputError("None of these rows is in the table. Give labels of its index.")
        cases = np.arange(len(index)) if among is None else np.flatnonzero(index.isin(list(among)) | is_chosen)
        sentences = [_in_words(features_of(self.cases), cases, is_chosen[cases])]
        inside = is_chosen[self.held_out.tested]
        if inside.any() and not inside.all():
            comparison = self._against(self.held_out.take(inside).mean, self.held_out.take(~inside).mean)
            held = "When they are" if inside.sum() == is_chosen.sum() else f"For the {inside.sum():,} of them that are"
            sentences.append(f"{held} held out, {comparison}. Unlike a weak spot, this is not confirmed on other rows.")
        return " ".join(sentences)

    def _claim(self, error: float) -> str:
        claims = {
            "share wrong": "{} of the predictions are wrong",
            "mean miss": "the predictions are off by {} on average",
            "typical ratio": "the predictions are typically off by {}",
        }
        return claims[self.error_name].format(self.spelled(error))

    def _against(self, error: float, elsewhere: float) -> str:
        return f"{self._claim(error)}, against {self.spelled(elsewhere)} elsewhere"

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return " ".join(self.sentences) or self.headline, self.frame.drop(columns="cases")


def weak_spots(
    X: Any,
    y: Any,
    *,
    measure: MeasureChoice | None = None,
    outcome: OutcomeChoice = "auto",
    k: int | str = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> WeakSpots:
    """Find up to three short rules that name the rows on which the model errs more than elsewhere.

    Each rule is found on some held-out rows, and confirmed and measured on others. So noise yields none.

    Parameters
    ----------
    X, y, outcome, k, groups, time, meanings
        As in `advise`. X and y may also be a table or a data frame, and the name of its outcome.
    measure : measure, optional
        The model's measure. By default it is the advised one.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    WeakSpots
        Its `frame` has the rules, their rows and their errors, and `describe(rows)` puts any other rows into words.

    Examples
    --------
    >>> X = pd.DataFrame({"size": np.arange(300) % 97, "shop": ["East", "West", "North"] * 100})
    >>> y = X["size"] + np.random.default_rng(0).normal(size=300) * np.where(X["shop"] == "East", 20, 1)
    >>> cc.weak_spots(X, y, measure="gower").frame["rule"].tolist()
    ['shop is East']
    """
    meanings = meanings if measure is None else meanings_under(measure, meanings)
    if is_name(y):
        table = as_table(X, "With the outcome's name, weak_spots")
        cases = select_cases(table, y, outcome=outcome, groups=groups, time=time, meanings=meanings)
    else:
        cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings)
    return weak_spots_of(cases, measure, k, seed, progress or notebook_progress("Looking for weak spots"))


def weak_spots_of(
    cases: Cases,
    measure: MeasureChoice | None = None,
    k: int | str = "auto",
    seed: int = 0,
    progress: Progress | None = None,
) -> WeakSpots:
    votes = votes_for(k)
    scoring = Scoring.of(cases.outcomes)
    if len(cases) < FEWEST_ROWS:
        raise InputError(
            f"Testing on held-out rows takes {FEWEST_ROWS} rows with an outcome, and there are {len(cases)}. Add rows."
        )
    if measure is None:
        cases = settle(cases)
        selection = select_measure(cases, votes, scoring, seed, progress=progress)
    else:
        measure, cases = settled_under(measure, cases)
        given = fittable(measure, cases)
        fitted = learn(given, cases) if isinstance(given, Recipe) else given
        selection = select_vote(cases, fitted, votes, scoring, seed, progress)

    errors = _errors(cases, selection)
    is_matrix = isinstance(measure, str) and not compares_features(measure)  # X then holds distances.
    features = [] if is_matrix else features_of(cases)
    notes = structure_notes(cases)
    if not features:
        notes.append("A rule needs columns of numbers, dates or categories, and there are none.")
    if len(errors.tested) < len(cases):
        notes.append(f"The errors are those of {len(errors.tested):,} held-out rows, of the {len(cases):,} in all.")

    found = _confirmed(_candidates(cases, features, errors, seed), errors, _units(cases, errors))
    records = []
    for rule, witnesses in found:
        inside = rule.holds(witnesses.tested)
        labels = cases.X.index[rule.holds()]
        records.append((rule.words, labels, len(labels), witnesses.take(inside).mean, witnesses.take(~inside).mean))
    frame = pd.DataFrame(records, columns=["rule", "cases", "rows", "error", "error elsewhere"])
    return WeakSpots(frame.sort_values("error", ascending=False, ignore_index=True), cases, errors, notes)


def _errors(cases: Cases, selection: Selection) -> Errors:
    """Those of the model's own vote, in the folds that give the advice its score."""
    contest, answered = selection.contest, selection.choice.answered
    tested = pd.Index(cases.rows).get_indexer(pd.Index(contest.tested.rows))
    truth = contest.tested.outcomes
    if truth.has_classes:
        return Errors("share wrong", tested, 1 - answered.credits, contest.weights, np.sqrt(answered.losses.clip(0)))
    answers = answered.evidence[:, 0]
    if spreads_by_ratios(cases.outcomes) and not truth.dated:  # Otherwise the rule would always be "the dear ones".
        floor = truth.levels[truth.levels > 0].min() / 2
        logs = np.log(np.maximum([answers, truth.values], floor))
        return Errors("typical ratio", tested, np.abs(logs[0] - logs[1]), contest.weights)
    unit = unit_of(truth)
    return Errors("mean miss", tested, np.abs(answers / unit - truth.values / unit) * unit, contest.weights)


def _candidates(cases: Cases, features: list[Feature], errors: Errors, seed: int) -> list[tuple[Rule, Integers]]:
    """The rules that each half of the tested rows suggests, each with the places of the other half among the errors."""
    if len(errors.tested) < _FEWEST_TESTED:
        return []

    def suggest(split: Split) -> list[tuple[Rule, Integers]]:
        left = errors.take(split.train)
        fewest = max(_FEWEST_INSIDE, int(_LEAST_SHARE_INSIDE * len(split.train)))
        rules: list[tuple[Rule, Integers]] = []
        while len(rules) < _MOST_SPOTS and len(left.tested) > fewest:
            figures = left.capped if left.misses is None else left.misses
            rule = find_rule(features, left.tested, figures, fewest, int(_MOST_SHARE_INSIDE * len(left.tested)))
            if rule is None:
                break
            rules.append((rule, split.test))
            left = left.take(~rule.holds(left.tested))
        return rules

    try:
        halves = held_out_splits(cases.take(errors.tested), suggest, count=2, seed=seed, every_row=True)
    except InputError:  # The tested rows are all of one group or one moment, so no others can confirm a rule.
        return []
    return [candidate for half in halves.results for candidate in half]


def _confirmed(candidates: list[tuple[Rule, Integers]], errors: Errors, units: Integers) -> list[tuple[Rule, Errors]]:
    """The surest rules, each with the errors that confirm it. A later rule must hold up outside the earlier ones."""
    limit = _FALSE_ALARMS / max(len(candidates), 1)
    confirmed: list[tuple[Rule, Errors]] = []
    is_open = np.ones(len(errors.tested), bool)
    while candidates and len(confirmed) < _MOST_SPOTS:
        chances = []
        for rule, half in candidates:
            open_places = half[is_open[half]]
            chance = _chance_of_luck(rule, errors.take(open_places), units[open_places])
            chances.append(chance if _matters(rule, errors.take(half)) else 1.0)
        surest = int(np.argmin(chances))
        if chances[surest] > limit:
            break
        rule, half = candidates.pop(surest)
        confirmed.append((rule, errors.take(half)))
        is_open &= ~rule.holds(errors.tested)
    return confirmed


def _matters(rule: Rule, errors: Errors) -> bool:
    inside = rule.holds(errors.tested)
    if inside.all() or not inside.any():
        return False
    return errors.take(inside).mean >= _LEAST_RATIO * errors.take(~inside).mean


def _chance_of_luck(rule: Rule, errors: Errors, units: Integers) -> float:
    """The one-sided p-value of the gap between the errors inside and outside. A unit's rows count as one."""
    inside = rule.holds(errors.tested)
    sizes = [len(np.unique(units[side])) for side in (inside, ~inside)]
    if min(inside.sum(), (~inside).sum()) < _FEWEST_INSIDE or min(sizes) < 2:
        return 1.0
    values, weights = errors.capped, errors.weights
    contrast = weights * np.where(inside, 1 / weights[inside].sum(), -1 / weights[~inside].sum())
    means = [np.average(values[side], weights=weights[side]) for side in (inside, ~inside)]

    # A few rows that are all wrong have no spread of their own, so the spread of all rows sets a floor.
    by_unit = np.bincount(units, contrast * (values - np.where(inside, *means)))
    own_error = np.linalg.norm(by_unit) * np.sqrt(min(sizes) / (min(sizes) - 1))
    error = max(own_error, values.std() * np.linalg.norm(contrast))
    return float(stdtr(min(sizes) - 1, -(means[0] - means[1]) / error)) if error else 1.0


def _units(cases: Cases, errors: Errors) -> Integers:
    """For each tested case, a code that it shares with those that are not independent of it."""
    structure = cases.structure.take(errors.tested)
    if structure.groups is None and structure.time is not None:
        return stretches_of(structure.time, _STRETCHES)
    return np.arange(len(errors.tested)) if structure.units is None else structure.units


def _in_words(features: list[Feature], cases: Integers, is_chosen: Flags) -> str:
    rows = counted(int(is_chosen.sum()), "chosen row")
    if is_chosen.all():
        return f"The {rows} are all that there are."
    # Each side is thinned by itself, so that a few chosen rows of a long table all stay.
    sides = np.flatnonzero(is_chosen), np.flatnonzero(~is_chosen)
    drawn = np.concatenate([side[:: len(side) // _MOST_DESCRIBED + 1] for side in sides])
    rule = find_rule(features, cases[drawn], is_chosen[drawn].astype(float), fewest=2, most=len(drawn))
    if rule is not None:
        holds = rule.holds(cases)
        own, others = holds[is_chosen].mean(), holds[~is_chosen].mean()
        if own - others >= _LEAST_MATCH:
            return f"For {own:.0%} of the {rows}, {rule.words}. That holds for {others:.0%} of the other rows."
    return f"No short rule sets the {rows} apart."
