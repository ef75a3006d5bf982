"""The one table of the ways to fit a measure. A fitted measure records its `Recipe`, so that it can be fitted again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.sampling import Sampler
from coat_core.errors import unknown_name
from coat_core.learning.blend import BLENDED_SHAPE, fit_blend
from coat_core.learning.least_shares import with_least_shares
from coat_core.learning.linear import learn_linear
from coat_core.learning.mixture import beside_compounds, fit_mixture
from coat_core.learning.starting_measure import starting_measure
from coat_core.learning.stretch import fit_stretch
from coat_core.measures import FittedMeasure, fit_measure
from coat_core.measures.kinds.origin import STOCK, Origin, Recipe
from coat_core.measures.mixed import has_compounds, ordinary_columns
from coat_core.parallel import Progress

MOST_ROWS = 20_000  # Beyond this, a measure gains less than its score's error, and the wait doubles.
_MOST_INPUT_CELLS = 20_000_000
_FEWEST_OF_MOST_ROWS = 1_000

# The shapes among which each `kind` of `MeasureLearner` chooses, the simplest first.
SHAPES = {
    "auto": ("equal weights", "weights", "half map", "map"),
    "weights": ("weights",),
    "map": ("half map", "map"),
}


@dataclass(frozen=True)
class Learner:
    """`complexity` is 0 for the plainest learner. `words` name its measure, and `about` says what that does."""

    fit: Callable[[Cases, Recipe], FittedMeasure]
    complexity: int
    words: str = ""
    about: str = ""


def _stock(cases: Cases, recipe: Recipe) -> FittedMeasure:
    return fit_measure(recipe.measure, cases)


def _stretch(cases: Cases, recipe: Recipe) -> FittedMeasure:
    return fit_stretch(cases, recipe.balanced, recipe.seed)


def _linear(shapes: tuple[str, ...], cases: Cases, recipe: Recipe) -> FittedMeasure:
    if not has_compounds(cases):
        return learn_linear(cases, shapes, recipe.seed).measure
    ordinary = learn_linear(cases, shapes, recipe.seed).measure if ordinary_columns(cases.X) else None
    return replace(fit_mixture(cases, recipe.seed, ordinary), name="learned")


def _mixture(cases: Cases, recipe: Recipe) -> FittedMeasure:
    return replace(fit_mixture(cases, recipe.seed, sentences=recipe.measure or None), name="mix")


def _blend(cases: Cases, recipe: Recipe) -> FittedMeasure:
    """The blend looks too good on its own rows, so the share of any texts and vectors is set, and not fitted here."""
    blend = fit_blend(cases, recipe.balanced, recipe.seed)
    if not (recipe.compound_share and has_compounds(cases)):
        return blend
    mixture = fit_mixture(cases, recipe.seed, sentences=recipe.measure or None)
    return beside_compounds(blend, mixture, recipe.compound_share, cases)


_WEIGHS = "It weighs and combines the columns so that near rows have near outcomes."
LEARNERS = {
    STOCK: Learner(_stock, 0),
    "stretch": Learner(
        _stretch,
        1,
        "learned scales for the columns",
        "It stretches each column where the outcome changes along it, and shrinks those that do not matter.",
    ),
    **{
        kind: Learner(partial(_linear, shapes), 1, "learned weights for the columns", _WEIGHS)
        for kind, shapes in SHAPES.items()
    },
    "half map": Learner(partial(_linear, BLENDED_SHAPE), 1, "learned weights for the columns", _WEIGHS),
    "mixture": Learner(
        _mixture,
        1,
        "learned weights for texts and vectors",
        "It chooses how to compare each text or vector, and how much each counts.",
    ),
    "blend": Learner(
        _blend,
        2,
        "learned scales, weights and outlook",
        "It is fitted to this table: two rows are near if they look alike in the columns that matter, and those "
        "columns point to the same outcome.",
    ),
}


def learn(recipe: Recipe, cases: Cases) -> FittedMeasure:
    """Fit a measure as the recipe says, and record that. A learner that sees the outcome samples a large table."""
    if recipe.learner not in LEARNERS:
        raise unknown_name("way to learn a measure", recipe.learner, LEARNERS)
    if recipe.sees_outcome:
        cases = learning_sample(cases, recipe.seed)
    measure = LEARNERS[recipe.learner].fit(cases, recipe)
    if recipe.least_shares:
        measure = with_least_shares(measure, cases, dict(recipe.least_shares))
    return replace(measure, origin=Origin(recipe, len(cases), cases.target))


@dataclass(frozen=True, eq=False)
class Learning:
    """What `MeasureLearner` shows: the `measure`, the `shape` that was chosen, all shapes' `validation`, and notes."""

    measure: FittedMeasure
    shape: str
    validation: pd.DataFrame
    notes: list[str]


def learn_kind(cases: Cases, kind: str, seed: int, progress: Progress | None = None) -> Learning:
    """Learn one of the kinds in `SHAPES`."""
    if not isinstance(kind, str) or kind not in SHAPES:
        raise unknown_name("kind of learned measure", kind, SHAPES)
    sample = learning_sample(cases, seed)
    shape, validation, notes = "mixture", pd.DataFrame(), []
    if len(sample) < len(cases):
        notes.append(f"Learned from a random sample of {len(sample):,} of {len(cases):,} rows.")
    if not has_compounds(sample) or ordinary_columns(sample.X):
        linear = learn_linear(sample, SHAPES[kind], seed, progress)  # The learner below finds it with the sample.
        shape = shape if has_compounds(sample) else linear.shape
        validation = linear.validation
        notes += [*linear.measure.schema.remarks, *linear.measure.notes_on(sample.X)]
    return Learning(learn(Recipe(kind, seed=seed), cases), shape, validation, notes)


def learning_sample(cases: Cases, seed: int) -> Cases:
    """The cases, or as many as a learner can afford. A sample is kept with them, so that learners share their work."""
    key = "learning sample", seed
    if key in cases.cache:
        return cases.cache[key]
    sample = _at_most(MOST_ROWS, cases, seed)
    if len(sample) > _FEWEST_OF_MOST_ROWS and ordinary_columns(sample.X):
        inputs = len(starting_measure(sample)[0].weights)
        sample = _at_most(max(_MOST_INPUT_CELLS // inputs, _FEWEST_OF_MOST_ROWS), sample, seed)
    if sample is not cases:
        cases.cache[key] = sample
    return sample


def _at_most(rows: int, cases: Cases, seed: int) -> Cases:
    return cases if len(cases) <= rows else cases.take(Sampler(cases.outcomes, seed).draw(rows, rare_share=0.05).cases)
