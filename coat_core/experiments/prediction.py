"""How CoAT's two rules do on a table: their cross-validated scores, and their decision regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coat_core.analysis.as_new import settled_under
from coat_core.cases.cases import Cases
from coat_core.errors import InputError, unknown_name
from coat_core.experiments.validation import best_guess, can_train, neighbours_predict, paper_predict, score
from coat_core.measures import MeasureChoice
from coat_core.model.base import AUTO
from coat_core.model.estimators import model_for
from coat_core.model.predictor import Asked, Predictor
from coat_core.noticing import settle
from coat_core.parallel import Progress, notebook_progress, part_of
from coat_core.validation.held_out import Fold, held_out
from coat_core.voting.donors import Versions

CALIBRATED, PAPER, NEIGHBOURS = "Calibrated rule (ours)", "The paper's rule", "5 nearest neighbours"
_MOST_CATEGORIES = 25
_MARGIN = 0.05


def compare_rules(
    cases: Cases, measure: MeasureChoice = "auto", *, folds: int = 5, seed: int = 0, progress: Progress | None = None
) -> pd.DataFrame:
    """A row for each rule, for 5-NN under the measure of ΔΓ, and last for a constant guess.

    The calibrated rule is the model that the estimators give under this measure. Classes get `accuracy` and `balanced
    accuracy`, and numbers get `R²` and `mean error`. The folds honour groups, time and copies, whether given or
    noticed. With time, only the later rows are scored.
    """
    progress = progress or notebook_progress("Cross-validating")
    is_auto = isinstance(measure, str) and measure == AUTO
    measure, cases = (measure, settle(cases)) if is_auto else settled_under(measure, cases)
    model = model_for(cases.outcome, measure).fit_cases(cases, seed=seed, progress=part_of(progress, 0, 0.5))
    whole = model.predictor_

    def answer(fold: Fold) -> NDArray[Any]:
        known = fold.train.outcomes
        answers = np.full((4, len(fold.test)), None, object)
        answers[:] = best_guess(known)
        if can_train(known):
            answers[0] = _voted(Predictor.untested(fold.train, fold.measure, whole.vote, whole.scoring), fold)
            answers[1] = paper_predict(fold.known, known, fold.new)
            answers[2] = neighbours_predict(fold.known, known, fold.new)
        return answers

    held = held_out(cases, whole.measure, answer, count=folds, seed=seed, progress=part_of(progress, 0.5, 0.5))
    answers, truth = np.hstack(held.results), held.tested.outcomes
    if truth.has_classes:
        columns = {
            "accuracy": [score(truth, row) for row in answers],
            "balanced accuracy": [score(truth, row, balanced=True) for row in answers],
        }
    else:
        numbers = answers.astype(float)
        unit = np.abs(truth.levels).max()  # Differences and sums of huge numbers would overflow.
        errors = np.abs(numbers / unit - truth.values / unit).mean(axis=1) * unit
        columns = {"R²": [score(truth, row) for row in numbers], "mean error": list(errors)}

    # These rows chose the vote, and the promise is corrected for that. So it is the most that the vote may claim.
    if whole.promise:
        promised = columns[whole.scoring.words]
        promised[0] = min(promised[0], whole.promise.score)
    constant = "Always the commonest class" if truth.has_classes else "Always the mean"
    return pd.DataFrame(columns, pd.Index([CALIBRATED, PAPER, NEIGHBOURS, constant], name="method"))


def _voted(predictor: Predictor, fold: Fold) -> NDArray[Any]:
    rows = fold.test.X
    # A matrix knows its rows by their positions, which only the fold has.
    asked = predictor.ask(rows) if fold.measure.kind else Asked(rows, Versions.unchanged(rows), fold.new)
    return predictor.picks(predictor.votes(asked))


@dataclass(frozen=True, eq=False)
class Regions:
    """Each rule's `answers` on a grid: a row for each value of `y` and a column for each value of `x`."""

    x: pd.Series
    y: pd.Series
    answers: dict[str, NDArray[Any]]

    @property
    def frame(self) -> pd.DataFrame:
        answers = pd.DataFrame({rule: grid.ravel() for rule, grid in self.answers.items()})
        return pd.concat([_grid(self.x, self.y), answers], axis=1)


def decision_regions(cases: Cases, x: str, y: str, measure: MeasureChoice = "auto", *, steps: int = 60) -> Regions:
    """Train on two columns alone, and predict a grid that covers them. Categories take one step each."""
    for name in {x, y} - set(cases.X.columns):
        raise unknown_name("column", name, cases.X.columns)
    if x == y:
        raise InputError("Decision regions need two different columns.")
    two = settle(cases).changed(X=cases.X[[x, y]], meanings=cases.meanings.within([x, y]), hints=())
    model = model_for(cases.outcome, measure).fit_cases(two)
    across, up = _axis(cases.X[x], steps), _axis(cases.X[y], steps)
    grid = _grid(across, up)
    grids = [rule(grid).reshape(len(up), len(across)) for rule in (model.predict, model.by_papers_rule)]
    return Regions(across, up, dict(zip((CALIBRATED, PAPER), grids, strict=True)))


def _grid(x: pd.Series, y: pd.Series) -> pd.DataFrame:
    rows, columns = np.divmod(np.arange(len(x) * len(y)), len(x))
    return pd.DataFrame({x.name: x.array[columns], y.name: y.array[rows]})


def _axis(cells: pd.Series, steps: int) -> pd.Series:
    present = cells.dropna()
    is_number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
    if not len(present := present[np.isfinite(present)] if is_number else present):
        raise InputError(f"The column {cells.name!r} is empty in these rows. Choose another.")
    if not (is_number or cells.dtype.kind in "mM"):
        counts = present.value_counts().head(_MOST_CATEGORIES)
        return pd.Series(sorted(counts.index[counts > 0], key=str), name=cells.name)
    low, high = present.min(), present.max()
    shares = np.linspace(-_MARGIN, 1 + _MARGIN, steps if high > low else 1)
    return pd.Series([low + (high - low) * share for share in shares], name=cells.name)
