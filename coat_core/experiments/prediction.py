"""How CoAT's two rules do on a table: their cross-validated scores, and their decision regions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coat_core.cases import splits
from coat_core.cases.cases import Cases
from coat_core.errors import InputError, unknown_name
from coat_core.experiments.validation import best_guess, can_train, neighbours_predict, score
from coat_core.measures import MeasureChoice
from coat_core.model.estimators import model_for
from coat_core.parallel import Progress, notebook_progress

CALIBRATED, PAPER, NEIGHBOURS = "Calibrated rule (ours)", "The paper's rule", "5 nearest neighbours"
_MOST_CATEGORIES = 25
_MARGIN = 0.05


def compare_rules(
    cases: Cases, measure: MeasureChoice = "auto", *, folds: int = 5, seed: int = 0, progress: Progress | None = None
) -> pd.DataFrame:
    """A row for each rule, for 5-NN under the measure of ΔΓ, and last for a constant guess.

    Classes get `accuracy` and `balanced accuracy`, and numbers get `R²` and `mean error`. The folds honour the cases'
    groups and time; with time, only the later rows are scored.
    """
    outcome, parts = cases.outcomes, splits.folds(cases, folds, seed)
    progress = progress or notebook_progress("Cross-validating")
    answers = np.empty((4, len(outcome)), object if outcome.has_classes else float)
    for done, (train, test) in enumerate(parts, 1):
        known, new = cases.take(train), cases.X.iloc[test]
        answers[:, test] = best_guess(known.outcomes)
        if can_train(known.outcomes):
            model = _calibrated(known, known.X, measure)
            answers[0, test], answers[1, test] = both_rules(model, new)
            space, queries = model.measure_.space(known.X), model.measure_.space(new)
            answers[2, test] = neighbours_predict(space, known.outcomes, queries)
        if progress:
            progress(done / len(parts))
    tested = np.sort(np.concatenate([test for _, test in parts]))
    answers, truth = answers[:, tested], outcome.take(tested)
    scores = [score(outcome, row, tested) for row in answers]
    if outcome.has_classes:
        columns = {"accuracy": scores, "balanced accuracy": [score(truth, row, balanced=True) for row in answers]}
    else:
        unit = np.abs(outcome.levels).max()  # Differences and sums of huge numbers would overflow.
        columns = {"R²": scores, "mean error": list(np.abs(answers / unit - truth.values / unit).mean(axis=1) * unit)}
    constant = "Always the commonest class" if outcome.has_classes else "Always the mean"
    return pd.DataFrame(columns, pd.Index([CALIBRATED, PAPER, NEIGHBOURS, constant], name="method"))


def _calibrated(cases: Cases, X: pd.DataFrame, measure: MeasureChoice) -> Any:
    return model_for(cases.outcome, measure, "calibrated").fit(X, cases.y, groups=cases.groups, time=cases.time)


def both_rules(model: Any, X: pd.DataFrame) -> tuple[NDArray[Any], NDArray[Any]]:
    """A calibrated model's predictions, and the paper's rule's under the same measure."""
    candidates = model.classes_ if hasattr(model, "classes_") else model.candidates_
    return model.predict(X), candidates[model.delta_gamma(X).argmin(axis=1)]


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
    model = _calibrated(cases, cases.X[[x, y]], measure)
    across, up = _axis(cases.X[x], steps), _axis(cases.X[y], steps)
    grids = [answers.reshape(len(up), len(across)) for answers in both_rules(model, _grid(across, up))]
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
