"""Learn each shape of linear measure, and choose among them on rows that the descent did not see."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Singles
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import holdout
from coat_core.errors import InputError
from coat_core.inversions.tally import tally
from coat_core.learning.descent import Descent, Shape
from coat_core.measures.space import ColumnSpace
from coat_core.parallel import Progress
from coat_core.voting.plain import plain_credits

_FEWEST_TO_VALIDATE = 24  # A third of them is 8 rows, the fewest that hold a few triples of each class.
_MOST_VALIDATED = 1_000  # The rate of so many rows has an error under 0.01.
_MOST_VOTERS = 5_000
_COST_OF_LOST_SCORE = 2.0  # In points of the rate. Users feel the score, and the rate can fall while it gets worse.
_FEWEST_STEPS = 30
_MOST_WEIGHT_STEPS = 100  # Half as many again, here and for the map, gave the same scores on large tables.
_MOST_MAP_STEPS = 220


def learn_shape(
    inputs: Singles, cases: Cases, names: tuple[str, ...], random: np.random.Generator, progress: Progress | None
) -> tuple[str, Shape, pd.DataFrame]:
    """The chosen shape's name, that shape learned from all rows, and each shape's validation figures.

    The `names` are among 'equal weights', 'weights', 'half map' and 'map', the simplest first.
    """
    steps = _steps(cases.outcomes)
    validates = len(names) > 1 and len(inputs) >= _FEWEST_TO_VALIDATE
    steps_a_descent = steps[0] if names == ("weights",) else sum(steps)
    tick = _ticker(steps_a_descent * (2 if validates else 1), progress)
    descent = Descent(inputs, cases, random, tick)

    validation = _validated(descent, names, steps) if validates else None
    if validation is None:
        validation = pd.DataFrame(columns=["rate", "knn_score", "cost"], dtype=float)
        chosen = "weights" if "weights" in names else names[0]
    else:
        chosen = str(validation["cost"].idxmin())
    (shape,) = _shapes(descent, (chosen,), steps)
    return chosen, shape, validation


def _steps(outcome: Outcome) -> tuple[int, int]:
    """Steps for the weights and for the map. More rows bear more steps without overfitting; more classes need more."""
    root = len(outcome) ** 0.5
    classes = len(outcome.levels) if outcome.has_classes else 0
    for_weights = np.clip(2.5 * root, _FEWEST_STEPS, _MOST_WEIGHT_STEPS)
    for_map = np.clip(4 * root, _FEWEST_STEPS, _MOST_MAP_STEPS) + min(classes, _MOST_MAP_STEPS)
    return int(for_weights), int(for_map)


def _ticker(steps: int, progress: Progress | None) -> Callable[[int], None]:
    done = 0

    def tick(taken: int) -> None:
        nonlocal done
        done += taken
        if progress:
            progress(done / steps)

    return tick


def _shapes(descent: Descent, names: tuple[str, ...], steps: tuple[int, int]) -> list[Shape]:
    """Each shape starts from the one before it, so the descent goes only as far as the `names` need."""
    inputs = descent.inputs
    shapes = {"equal weights": Shape.of_weights(np.ones(inputs.shape[1])).normalised(inputs)}
    if not shapes.keys() >= set(names):
        shapes["weights"] = descent.learn_weights(steps[0])
    if not shapes.keys() >= set(names):
        shapes["map"] = full = descent.learn_map(shapes["weights"], steps[1])
        # The mean of the weights' and the map's squared distances.
        shapes["half map"] = Shape(np.hypot(shapes["weights"].weights, full.weights), full.directions).normalised(
            inputs
        )
    return [shapes[name] for name in names]


def _validated(descent: Descent, names: tuple[str, ...], steps: tuple[int, int]) -> pd.DataFrame | None:
    """Each shape's figures on held-out rows. None if no rows can be held out, or if they have no comparable triple."""
    inputs, cases = descent.inputs, descent.cases
    parts = max(3, int(np.ceil(len(inputs) / _MOST_VALIDATED)))
    try:
        train, test = holdout(cases, parts, descent.random)
        train = descent.random.permutation(train)
        shapes = _shapes(Descent(inputs[train], cases.take(train), descent.random, descent.tick), names, steps)
        spaces = [ColumnSpace.of_points(shape.points(inputs)) for shape in shapes]
        truth = cases.outcomes.take(test)
        rates = [tally(space.take(test), truth, structure=cases.structure.take(test)).rate for space in spaces]
    except InputError:
        return None
    voters = train[:_MOST_VOTERS]
    outcomes = cases.outcomes.take(voters)
    credits = [plain_credits(space.take(voters), outcomes, space.take(test), truth) for space in spaces]
    return _compared(names, rates, np.array(credits))


def _compared(names: tuple[str, ...], rates: list[float], credits: Floats) -> pd.DataFrame:
    """A shape's cost is its rate, and the score that it loses against the best one beyond one standard error."""
    scores = credits.mean(axis=1)
    losses = credits[scores.argmax()] - credits
    errors = losses.std(axis=1) / np.sqrt(losses.shape[1])
    lost = np.maximum(losses.mean(axis=1) - errors, 0)
    costs = rates + _COST_OF_LOST_SCORE * lost
    return pd.DataFrame({"rate": rates, "knn_score": scores, "cost": costs}, index=list(names))
