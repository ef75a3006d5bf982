"""The one way to hold rows out: folds that honour groups, time and copies, each with a measure that never saw its test.

A measure cannot tell for sure whether it saw a row, which may have been rounded or edited since. So a measure that
records how it was made is always made again from the fold's training rows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_cases, has_names
from coat_core.cases.kinds import feature_kind
from coat_core.cases.sampling import Sampler
from coat_core.cases.splits import Split, covering_folds, folds, holdout
from coat_core.errors import InputError
from coat_core.learning.learners import learn
from coat_core.measures import FittedMeasure, Measure, MeasureChoice, Space, fit_measure, measure_name
from coat_core.measures.kinds.origin import STOCK, Recipe
from coat_core.measures.mixed import default_measures
from coat_core.measures.registry import compares_features, is_saved
from coat_core.noticing import settle
from coat_core.parallel import CachedSideBySide, Progress, map_in_turn, map_ranges, one_blas_thread
from coat_core.validation.order import standard_order
from coat_core.voting.scoring import FEWEST_IN_A_CLASS, scores_for

FOLDS = 5
ENOUGH_OF_A_CLASS = 300  # Tested rows. The share of them that is right then has an error under three points.
_MOST_ROWS_FOR_ONE_THREAD = 500  # Up to these sizes, one thread is as quick as two, with a fifth less work.
_MOST_COLUMNS_FOR_ONE_THREAD = 50
_RARE_SHARE_OF_TESTS = 0.2

Found = TypeVar("Found")
Fittable: TypeAlias = Recipe | FittedMeasure
"""A recipe, or a measure that is made again if it has one, and else used as it is."""


@dataclass(frozen=True, eq=False)
class Fold:
    """`train` may vouch for `test`. Both are in an order that owes nothing to the file, and `split` says where.

    The `measure` is fitted when it is first asked for.
    """

    split: Split
    train: Cases
    test: Cases
    given: Fittable

    @CachedSideBySide
    def measure(self) -> FittedMeasure:
        if isinstance(self.given, Recipe):
            return learn(self.given, self.train)
        return _made_again(self.given, self.train)

    @CachedSideBySide
    def known(self) -> Space:
        """The training cases under the fold's measure."""
        return self.measure.space_of(self.train)

    @CachedSideBySide
    def new(self) -> Space:
        """The tested cases under the fold's measure."""
        return self.measure.space_of(self.test)

    def under(self, given: Fittable) -> "Fold":
        """The same rows under another measure. What the two have in common is fitted once."""
        return replace(self, given=given)


@dataclass(frozen=True, eq=False)
class HeldOut(Generic[Found]):
    """The work's result in each fold. `cases` are those that were given, now settled.

    `weights` says how many rows each tested case stands for, in the order of `positions`.
    """

    cases: Cases
    splits: list[Split]
    results: list[Found]
    weights: Floats

    @cached_property
    def positions(self) -> Integers:
        """The tested cases, fold after fold."""
        return np.concatenate([split.test for split in self.splits])

    @property
    def folds(self) -> Integers:
        """The fold in which each of those was tested."""
        return np.repeat(np.arange(len(self.splits)), [len(split.test) for split in self.splits])

    @cached_property
    def tested(self) -> Cases:
        return self.cases.take(self.positions)


def held_out(
    cases: Cases,
    measure: MeasureChoice | Recipe,
    work: Callable[[Fold], Found],
    *,
    count: int = FOLDS,
    seed: int = 0,
    enough: int | None = None,
    every_row: bool = False,
    progress: Progress | None = None,
) -> HeldOut[Found]:
    """Do the `work` in each fold. The folds may run side by side, so it must not share a random generator between them.

    With `enough`, about so many cases are tested, in as few folds as that takes. With `every_row`, each case is tested
    once, also the early ones under time, whose stretches are then held out as groups are.
    """
    given = fittable(measure, cases)
    cases = _with_fixed_kinds(settle(cases) if isinstance(given, Recipe) else settle(cases, given))
    splits, weights = plan_splits(cases, count, seed, enough, every_row)
    job = cases, splits, given, work
    with one_blas_thread():
        if is_worth_threads(cases):
            results = list(chain.from_iterable(map_ranges(_work_on_folds, job, len(splits), 1.0, progress)))
        else:
            results = map_in_turn(lambda split: work(_fold(cases, split, given)), splits, progress)
    return HeldOut(cases, splits, results, weights)


def is_worth_threads(cases: Cases) -> bool:
    """On a small table, most of a fit is Python's own work, and threads only get in each other's way."""
    return len(cases) > _MOST_ROWS_FOR_ONE_THREAD or cases.X.shape[1] > _MOST_COLUMNS_FOR_ONE_THREAD


def held_out_splits(
    cases: Cases,
    work: Callable[[Split], Found],
    *,
    count: int = FOLDS,
    seed: int = 0,
    every_row: bool = False,
    once: bool = False,
    progress: Progress | None = None,
) -> HeldOut[Found]:
    """The folds of `held_out`, for a model that needs no measure. The work gets each one's positions, in rising order.

    With `once`, there is one fold, which tests one of `count` equal parts: under time, the latest. The folds run one
    after another, because scikit-learn's forests change the warning filters of the whole process while they work.
    """
    cases = _with_fixed_kinds(settle(cases))
    planned, weights = plan_splits(cases, count, seed, every_row=every_row, once=once)
    splits = [Split(np.sort(train), np.sort(test)) for train, test in planned]
    return HeldOut(cases, splits, map_in_turn(work, splits, progress), weights)


def plan_splits(
    cases: Cases,
    count: int = FOLDS,
    seed: int = 0,
    enough: int | None = None,
    every_row: bool = False,
    once: bool = False,
) -> tuple[list[Split], Floats]:
    """The splits that `held_out` uses for settled cases, and the rows that each tested case stands for."""
    order = standard_order(cases)
    ordered = cases.changed(X=cases.X.iloc[:, :0], spare=None).take(order)
    dealer = covering_folds if every_row else folds
    splits = [holdout(ordered, count, seed)] if once else dealer(ordered, count, seed)
    weights = np.ones(sum(len(split.test) for split in splits))
    if enough is not None and not every_row:
        splits, weights = _thinned(ordered, splits, enough, seed)
    return [Split(order[train], order[test]) for train, test in splits], weights


def fittable(measure: MeasureChoice | Recipe, cases: Cases) -> Fittable:
    """A stock measure becomes a recipe, so that each fold fits its scaling too. A matrix must keep all of its rows."""
    if isinstance(measure, Recipe):
        return measure
    if isinstance(measure, str | Measure) and compares_features(measure) and not is_saved(measure):
        return Recipe(STOCK, measure_name(measure))
    return fit_measure(measure, cases)


def _thinned(cases: Cases, splits: list[Split], enough: int, seed: int) -> tuple[list[Split], Floats]:
    """Fewer folds, and a sample of each one's tested cases in which a rare class gets extra places."""
    outcome = cases.outcomes
    has_rare_class = scores_for(outcome)[0] == "balanced_accuracy"
    if cases.structure.groups is None and cases.structure.time is None:  # These differ too much for some to stand in.
        share = enough / len(cases)
        if has_rare_class:
            share = max(share, ENOUGH_OF_A_CLASS / outcome.sizes[outcome.sizes >= FEWEST_IN_A_CLASS].min())
        splits = splits[: math.ceil(share * len(splits))]
    if sum(len(split.test) for split in splits) <= enough:
        return splits, np.ones(sum(len(split.test) for split in splits))

    thinned = []
    weights = []
    for train, test in splits:
        rare_share = _RARE_SHARE_OF_TESTS if has_rare_class else 0.0
        sample = Sampler(outcome.take(test), seed).draw(enough // len(splits), rare_share)
        thinned.append(Split(train, test[sample.cases]))
        even = np.full(len(sample.cases), len(test) / len(sample.cases))
        weights.append(even if sample.weights is None else sample.weights)
    return thinned, np.concatenate(weights)


def _work_on_folds(
    job: tuple[Cases, Sequence[Split], Fittable, Callable[[Fold], Found]], start: int, stop: int
) -> list[Found]:
    cases, splits, given, work = job
    return [work(_fold(cases, split, given)) for split in splits[start:stop]]


def _fold(cases: Cases, split: Split, given: Fittable) -> Fold:
    return Fold(split, cases.take(split.train), cases.take(split.test), given)


def _with_fixed_kinds(cases: Cases) -> Cases:
    """Put each column's kind in its type. In a fold's fewer rows, categories could pass for an identifier."""
    loose = [place for place, dtype in enumerate(cases.X.dtypes) if dtype.kind in "OU" and dtype != "category"]
    X = cases.X.copy(deep=False)
    for place in loose:
        cells = X.iloc[:, place]
        if feature_kind(cells) == "categorical" and (cells.dtype != object or cells.map(np.isscalar, "ignore").all()):
            X.isetitem(place, cells.astype("category"))
    return cases.changed(X=X) if loose else cases


def _made_again(measure: FittedMeasure, train: Cases) -> FittedMeasure:
    """By its own recipe, on its own columns, and from no more rows than it had."""
    if (origin := measure.origin) is None:
        return measure
    cases = _with_outcome(origin.target, train)
    if has_names(cases.X) and set(measure.sources) < set(cases.X.columns):
        cases = cases.changed(X=cases.X.loc[:, cases.X.columns.isin(measure.sources)])
    if cases.meanings != measure.meanings:
        cases = cases.changed(meanings=measure.meanings)
    if 0 < origin.rows < len(cases) and measure.is_learned:
        cases = cases.take(Sampler(cases.outcomes, origin.recipe.seed).draw(origin.rows, rare_share=0.05).cases)
    try:
        return learn(origin.recipe, cases)
    except InputError:
        if not measure.is_learned:
            return measure
        # These rows give nothing to learn from, so a measure that needs no outcome stands in.
        return fit_measure(default_measures(cases.X)[0], cases)


def _with_outcome(target: str, cases: Cases) -> Cases:
    """If the measure was learned for another of this table's columns, it is learned again for that one."""
    holder = next((part for part in (cases.spare, cases.X) if part is not None and target in part.columns), None)
    if holder is None or target == cases.target:
        return cases
    try:
        return as_cases(cases.X, holder[target], groups=cases.groups, time=cases.time, meanings=cases.meanings)
    except InputError:
        return cases
