"""Learn each kind of measure, and choose among them on rows held out from the descent."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError
from coat_core.inversions.tally import tally
from coat_core.learning.descent import Descent, Shape
from coat_core.learning.smooth_count import Singles
from coat_core.measures.space import ColumnSpace, Formula
from coat_core.parallel import Progress

# What each `kind` chooses from, simplest first. A "half map" is the mean of the weights' and the map's squares.
CANDIDATES = {
    "auto": ("equal weights", "weights", "half map", "map"),
    "weights": ("weights",),
    "map": ("half map", "map"),
}
_FEWEST_TO_VALIDATE = 24
_MOST_VALIDATED, _MOST_SEARCHED = 1_000, 5_000
_NEIGHBOURS = 5


def learn_shape(
    inputs: Singles, outcome: Outcome, kind: str, random: np.random.Generator, progress: Progress | None
) -> tuple[str, Shape, pd.DataFrame]:
    """The chosen candidate's name, its shape learned from all rows, and each candidate's validation figures."""
    names, steps = CANDIDATES[kind], _steps(outcome)
    validated = len(names) > 1 and len(inputs) >= _FEWEST_TO_VALIDATE
    tick = _ticker((1 + validated) * (steps[0] if kind == "weights" else sum(steps)), progress)
    chosen, validation = names[kind == "auto"], pd.DataFrame(columns=["rate", "knn_score", "cost"], dtype=float)
    if validated:
        part = split_evenly(outcome, max(3, -(-len(inputs) // _MOST_VALIDATED)), random)
        taught, held = random.permutation(np.flatnonzero(part)), np.flatnonzero(part == 0)
        shapes = _shapes(Descent(inputs[taught], outcome.take(taught), random, tick), names, steps)
        with suppress(InputError):  # The held rows have no comparable triple.
            rates = [_rate(shape.points(inputs[held]), outcome.take(held)) for shape in shapes]
            hits = [_hits(shape, inputs, outcome, taught[:_MOST_SEARCHED], held) for shape in shapes]
            validation = _compared(names, rates, np.array(hits))
            chosen = str(validation["cost"].idxmin())
    (shape,) = _shapes(Descent(inputs, outcome, random, tick), (chosen,), steps)
    return chosen, shape, validation


def split_evenly(outcome: Outcome, parts: int, random: np.random.Generator) -> Integers:
    """Give each case a part from 0 to `parts` − 1, at random, so that every part has the outcome's mix."""
    order = np.lexsort((random.random(len(outcome)), outcome.codes))
    part = np.empty(len(order), np.int64)
    part[order] = (np.arange(len(order)) + random.integers(parts)) % parts
    return part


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


def _rate(points: Singles, outcome: Outcome) -> float:
    values = np.ascontiguousarray(points.T, dtype=float)
    return tally(ColumnSpace(values, Formula.euclidean(len(values))), outcome).rate


def _hits(shape: Shape, inputs: Singles, outcome: Outcome, taught: Integers, held: Integers) -> Floats:
    """Each held row's part in the score of its 5 nearest taught rows. Their mean is the accuracy, or R²."""
    known = shape.points(inputs[taught])
    nearness = np.einsum("ij,ij->i", known, known) - 2 * shape.points(inputs[held]) @ known.T
    codes = outcome.codes[taught][np.argpartition(nearness, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]]
    truth = outcome.codes[held]
    if outcome.has_classes:
        votes = (codes[:, :, None] == codes[:, None, :]).sum(axis=2)
        winners = votes == votes.max(axis=1, keepdims=True)
        return (winners & (codes == truth[:, None])).sum(axis=1) / winners.sum(axis=1)
    numbers = outcome.levels / np.abs(outcome.levels).max()
    return 1 - (numbers[codes].mean(axis=1) - numbers[truth]) ** 2 / (numbers[outcome.codes].var() or 1.0)


def _compared(names: tuple[str, ...], rates: list[float], hits: Floats) -> pd.DataFrame:
    """cost = the rate + twice the k-NN score lost against the best candidate, beyond that loss's standard error."""
    scores = hits.mean(axis=1)
    losses = hits[scores.argmax()] - hits
    lost = np.maximum(losses.mean(axis=1) - losses.std(axis=1) / np.sqrt(losses.shape[1]), 0)
    return pd.DataFrame({"rate": rates, "knn_score": scores, "cost": rates + 2 * lost}, index=list(names))
