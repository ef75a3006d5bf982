"""The CoAT paper's §5.2 and Figure 2: does a measure with a lower Γ predict better?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coat_core.analysis.as_new import structure_notes
from coat_core.arrays import Floats
from coat_core.cases.cases import as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import Outcome, OutcomeChoice
from coat_core.cases.sampling import Sampler
from coat_core.cases.splits import Split
from coat_core.errors import InputError, counted, listed, unknown_name
from coat_core.experiments.validation import (
    best_guess,
    can_train,
    neighbours_predict,
    paper_predict,
    present_only,
    score,
)
from coat_core.inversions.bounds import gamma_max
from coat_core.inversions.tally import tally
from coat_core.measures import SCALINGS, Space
from coat_core.measures.columns.schema import compound_columns, scales_of, schema_of
from coat_core.measures.kinds import VectorMeasure
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.noticing import settle
from coat_core.parallel import Progress
from coat_core.results import Result
from coat_core.tables.datasets import load_dataset
from coat_core.validation.held_out import held_out_splits
from coat_core.voting.plain import best_ranked_vote

PREDICTORS = {"paper": "the paper's rule", "calibrated": "the calibrated rule (ours)", "knn": "5 nearest neighbours"}
IN_WORDS = {"gamma": "Γ", "rate": "the inversion rate", "local_rate": "the local rate"}
EUCLIDEAN = "Euclidean"
_MOST_AXES = 64
_STRONG, _SOME = -0.8, -0.3
_FEWEST_ROWS = 50


@dataclass(frozen=True, eq=False, repr=False)
class AccuracyStudy(Result):
    """`frame` has a row for each measure, the Euclidean one first.

    Its columns are `measure`, `gamma`, `share_of_gamma_max`, `rate`, `local_rate`, `score` (accuracy, or R² for
    numbers) and `deviation` (the standard deviation among the folds).
    """

    frame: pd.DataFrame
    predictor: str
    score_name: str
    baseline: float
    rows: int
    notes: list[str]
    folds: int = 10

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.finding(), self.frame.sort_values("gamma")

    @property
    def doubt(self) -> str | None:
        """Why a correlation would mean little here. Even random outcomes give one, as all maps share the same rows."""
        if self.rows < _FEWEST_ROWS:
            return f"{counted(self.rows, 'row')} are too few (it takes {_FEWEST_ROWS})"
        best = self.frame.loc[self.frame["score"].idxmax()]
        # The best of many maps is lucky, so it must lead by three standard errors and not by two.
        if best["score"] - self.baseline <= 3 * best["deviation"] / np.sqrt(self.folds):
            return f"with {PREDICTORS[self.predictor]} no measure here is clearly better than guessing"
        return None

    def correlation(self, against: str = "gamma") -> float | None:
        """Pearson's r between a complexity and the score; None if either is the same under every measure."""
        if against not in IN_WORDS:
            raise unknown_name("complexity", against, IN_WORDS)
        both = self.frame[[against, "score"]].to_numpy(float)
        return None if np.ptp(both, axis=0).min() < 1e-12 else float(np.corrcoef(both.T)[0, 1])

    def line(self, against: str = "gamma") -> tuple[float, float] | None:
        """The regression line's slope and intercept."""
        if self.correlation(against) is None:
            return None
        slope, intercept = np.polyfit(self.frame[against].to_numpy(float), self.frame["score"], 1)
        return float(slope), float(intercept)

    def finding(self, against: str = "gamma") -> str:
        r, name = self.correlation(against), IN_WORDS[against]
        if self.doubt:
            return f"This cannot show whether {name} predicts the {self.score_name}, because {self.doubt}."
        if r is None:
            return f"Either {name} or the {self.score_name} is the same under every map, so neither predicts the other."
        link = "goes closely with" if r <= _STRONG else "goes loosely with" if r <= _SOME else "does not go with"
        claim = f"a lower {name.removeprefix('the ')} {link} a higher {self.score_name}"
        return f"With {PREDICTORS[self.predictor]}, {claim}: r = {r:.2f}.".replace("= -", "= −")


def figure_2(**options: Any) -> AccuracyStudy:
    """The paper's protocol on Balance Scale. It takes the options of `accuracy_against_complexity`."""
    frame = load_dataset("balance_scale").frame
    return accuracy_against_complexity(frame.iloc[:, :-1], frame.iloc[:, -1], "class", scaling="none", **options)


def accuracy_against_complexity(
    X: Any,
    y: Any,
    outcome: OutcomeChoice = "auto",
    *,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    predictor: str = "paper",
    maps: int = 100,
    rows: int = 200,
    folds: int = 10,
    scaling: str = "zscore",
    seed: int = 0,
    progress: Progress | None = None,
) -> AccuracyStudy:
    """Cross-validate a predictor under the Euclidean distance after each of many random linear maps.

    A map's entries are uniform from −1 to 1. It acts on the scaled numbers and on an indicator for each category.
    The folds and the counts honour groups, time and copies, whether given or noticed.
    """
    if predictor not in PREDICTORS:
        raise unknown_name("predictor", predictor, PREDICTORS)
    if scaling not in SCALINGS:
        raise unknown_name("scaling", scaling, SCALINGS)
    if maps < 2 or rows < 10:
        raise InputError(f"A correlation needs at least 2 maps and 10 rows, not {maps} and {rows}.")
    cases = settle(as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings))
    drawn = cases.take(Sampler(cases.outcomes, seed).draw(rows, rare_share=0.02).cases)
    known, schema = present_only(drawn.outcomes), schema_of(drawn)
    vectors = VectorMeasure(EUCLIDEAN, schema, scales_of(drawn, scaling)).vectors(schema.encoded(drawn))
    random = np.random.default_rng(seed)
    shape = min(len(vectors), _MOST_AXES), len(vectors)
    linear_maps = [None, *(random.uniform(-1, 1, shape) for _ in range(maps))]

    def score_maps(split: Split) -> list[float]:
        taught = present_only(known.take(split.train))
        spaces = (_mapped(vectors, linear_map) for linear_map in linear_maps)
        answers = (_predict(space.take(split.train), taught, space.take(split.test), predictor) for space in spaces)
        return [score(known, each, split.test) for each in answers]

    by_fold = held_out_splits(drawn, score_maps, count=folds, seed=seed, progress=progress).results
    found = []
    for number, (linear_map, scores) in enumerate(zip(linear_maps, np.transpose(by_fold), strict=True)):
        counts = tally(_mapped(vectors, linear_map), known, structure=drawn.structure)
        complexities = counts.gamma, counts.gamma / gamma_max(len(known)), counts.rate, counts.local_rate
        found.append((f"Map {number}" if number else EUCLIDEAN, *complexities, np.mean(scores), np.std(scores)))
    notes = [*structure_notes(cases), *schema.notes()]
    if others := [cases.X.columns[position] for position in compound_columns(cases.X)]:
        notes.append(f"The maps act on numbers, dates and categories, so they leave out {listed(others)}.")
    if len(drawn) < len(cases):
        notes.append(f"This uses a random sample of {len(drawn):,} of {counted(len(cases), 'row')} (seed {seed}).")
    if len(vectors) > _MOST_AXES:
        notes.append(f"Each map takes the {len(vectors):,} coordinates to {_MOST_AXES}.")
    names = ["measure", "gamma", "share_of_gamma_max", "rate", "local_rate", "score", "deviation"]
    score_name, baseline = ("accuracy", float(known.sizes.max() / len(known))) if known.has_classes else ("R²", 0.0)
    frame = pd.DataFrame(found, columns=names)
    return AccuracyStudy(frame, predictor, score_name, baseline, len(known), notes, len(by_fold))


def _mapped(vectors: Floats, linear_map: Floats | None) -> Space:
    mapped = vectors if linear_map is None else linear_map @ vectors
    return ColumnSpace(mapped / (np.abs(mapped).max() or 1.0), Formula.euclidean(len(mapped), noise=1e-26))


def _predict(space: Space, outcome: Outcome, queries: Space, predictor: str) -> NDArray[Any]:
    if not can_train(outcome):
        return np.full(len(queries), best_guess(outcome))
    if predictor == "knn":
        return neighbours_predict(space, outcome, queries)
    if predictor == "calibrated":
        return neighbours_predict(space, outcome, queries, best_ranked_vote(space, outcome))
    return paper_predict(space, outcome, queries)
