"""Learn each kind of measure, and choose among them on rows held out from the descent."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import holdout
from coat_core.errors import InputError
from coat_core.inversions.tally import tally
from coat_core.learning.descent import Descent, Shape
from coat_core.learning.smooth_count import Singles
from coat_core.measures.neighbours import knn_credits, knn_votes
from coat_core.measures.space import ColumnSpace
from coat_core.parallel import Progress

# What each `kind` chooses from, simplest first. A "half map" is the mean of the weights' and the map's squares.
CANDIDATES = {
    "auto": ("equal weights", "weights", "half map", "map"),
    "weights": ("weights",),
    "map": ("half map", "map"),
}
_FEWEST_TO_VALIDATE = 24
_MOST_VALIDATED, _MOST_SEARCHED = 1_000, 5_000


def learn_shape(
    inputs: Singles, cases: Cases, names: tuple[str, ...], random: np.random.Generator, progress: Progress | None
) -> tuple[str, Shape, pd.DataFrame]:
    """The chosen candidate's name, its shape learned from all rows, and each candidate's validation figures."""
    steps = _steps(cases.outcomes)
    validated = len(names) > 1 and len(inputs) >= _FEWEST_TO_VALIDATE
    tick = _ticker((1 + validated) * (steps[0] if names == ("weights",) else sum(steps)), progress)
    chosen = "weights" if "weights" in names else names[0]  # This is used if there are too few rows to validate on.
    validation = pd.DataFrame(columns=["rate", "knn_score", "cost"], dtype=float)
    if validated:
        with suppress(InputError):  # No rows can be held out, or they have no comparable triple.
            taught, held = holdout(cases, max(3, -(-len(inputs) // _MOST_VALIDATED)), random)
            taught = random.permutation(taught)
            shapes = _shapes(Descent(inputs[taught], cases.take(taught), random, tick), names, steps)
            spaces, truth = [ColumnSpace.of_points(shape.points(inputs)) for shape in shapes], cases.outcomes.take(held)
            rates = [tally(space.take(held), truth, structure=cases.structure.take(held)).rate for space in spaces]
            known = taught[:_MOST_SEARCHED]
            votes = (knn_votes(space.take(known), cases.outcomes.take(known), space.take(held)) for space in spaces)
            hits = [knn_credits(each, truth) for each in votes]
            validation = _compared(names, rates, np.array(hits))
            chosen = str(validation["cost"].idxmin())
    (shape,) = _shapes(Descent(inputs, cases, random, tick), (chosen,), steps)
    return chosen, shape, validation


def _steps(outcome: Outcome) -> tuple[int, int]:
    """Steps for the weights and for the map. More rows bear more steps without overfitting; more classes need more."""
    root, classes = len(outcome) ** 0.5, len(outcome.levels) if outcome.has_classes else 0
    return int(np.clip(2.5 * root, 30, 150)), int(np.clip(4 * root + classes, 30, 400))


def _ticker(steps: int, progress: Progress | None) -> Callable[[], None]:
    done = count(1)

    def tick() -> None:
        if (step := next(done)) % 20 == 0 and progress:
            progress(step / steps)

    return tick


def _shapes(descent: Descent, names: tuple[str, ...], steps: tuple[int, int]) -> list[Shape]:
    shapes = {"equal weights": Shape.of_weights(np.ones(descent.inputs.shape[1])).normalised(descent.inputs)}
    if not shapes.keys() >= set(names):
        shapes["weights"] = weights = descent.learn_weights(steps[0])
    if not shapes.keys() >= set(names):
        shapes["map"] = full = descent.learn_map(weights, steps[1])
        shapes["half map"] = Shape(np.hypot(weights.weights, full.weights), full.directions).normalised(descent.inputs)
    return [shapes[name] for name in names]


def _compared(names: tuple[str, ...], rates: list[float], hits: Floats) -> pd.DataFrame:
    """cost = the rate + twice the k-NN score lost against the best candidate, beyond that loss's standard error."""
    scores = hits.mean(axis=1)
    losses = hits[scores.argmax()] - hits
    lost = np.maximum(losses.mean(axis=1) - losses.std(axis=1) / np.sqrt(losses.shape[1]), 0)
    return pd.DataFrame({"rate": rates, "knn_score": scores, "cost": rates + 2 * lost}, index=list(names))
