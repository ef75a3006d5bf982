"""Stochastic gradient descent on the smooth count: first on a weight for each input, then on a linear map as well."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coat_core.arrays import Flags, Integers, Singles
from coat_core.cases.cases import Cases
from coat_core.learning.smooth_count import Gaps, point_slopes

# These constants and those of the smooth count were tuned together, on the tables of `benchmarks.learning`.
_SHRINKAGE = 2.0  # Pulls the weights toward each other. It is divided by the root of the number of rows.

# A batch.
_ANCHORS = 32  # More make a step dearer, and its direction hardly surer.
_PAIRS_AN_ANCHOR = 24  # Drawn at random, for the global count.
_SMALLEST_BATCH = 384  # In a smaller one, an anchor's nearest rows are too far to stand for its true neighbours.
_LARGEST_BATCH = 512  # Twice as many rows gave the same scores on tables of 5,000 to 15,000.
_CLASSMATES = 4  # Rows are drawn in runs of one class, so that an anchor has classmates when classes are many or rare.

# A step.
_WEIGHT_STEP = 0.35  # The most that a weight's logarithm moves.
_MAP_STEP = 0.15  # As a share of the points' typical length.
_MOMENTUM = 0.7  # Lower than the usual 0.9, because a descent has only some hundred steps.
_SQUARES_MEMORY = 0.9

# The map.
MOST_DIRECTIONS = 24  # Enough for the digits' ten classes and for 100 generated ones. Each makes every search dearer.
_FIRST_MAP_SIZE = 0.4  # The random map at the start, as a share of the weights' length.
_PACE_POWER = 0.3  # An input enters the map at its weight to this power: noise slowly, but an interaction still does.
_ROWS_FOR_SIZE = 2_000
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Shape:
    """d² = ‖weights · δ‖² + ‖directions @ δ‖², where δ is the difference of two rows' inputs."""

    weights: Singles
    directions: Singles

    @classmethod
    def of_weights(cls, weights: np.ndarray) -> "Shape":
        return cls(weights.astype(np.float32), np.zeros((0, len(weights)), np.float32))

    def points(self, inputs: Singles) -> Singles:
        return np.concatenate([inputs * self.weights, inputs @ self.directions.T], axis=1)

    def normalised(self, inputs: Singles) -> "Shape":
        """Scaled so that these centred rows have a mean squared length of 1."""
        squared_lengths = np.square(self.points(inputs[:_ROWS_FOR_SIZE])).sum(axis=1)
        size = np.sqrt(squared_lengths.mean()) or np.float32(1)
        return Shape(self.weights / size, self.directions / size)


@dataclass(frozen=True, eq=False)
class Descent:
    """`inputs` is rows × inputs, centred. `tick` hears of each step, and may raise to stop the work."""

    inputs: Singles
    cases: Cases
    random: np.random.Generator
    tick: Callable[[], None]

    def learn_weights(self, steps: int) -> Shape:
        equal = np.ones(self.inputs.shape[1], np.float32)
        return self._descend(Shape.of_weights(equal), equal, steps)

    def learn_map(self, start: Shape, steps: int) -> Shape:
        """Add random directions to learned weights, and descend on both."""
        weights = start.normalised(self.inputs).weights
        pace = Shape.of_weights(weights**_PACE_POWER).normalised(self.inputs).weights
        rank = min(MOST_DIRECTIONS, len(weights))
        directions = self.random.standard_normal((rank, len(weights)), np.float32)
        directions *= pace * np.float32(_FIRST_MAP_SIZE / np.sqrt(rank))
        return self._descend(Shape(weights, directions), pace, steps)

    def _descend(self, start: Shape, pace: Singles, steps: int) -> Shape:
        """`pace` says how fast each input's part in the directions may move."""
        log_weights = np.log(start.weights)
        directions = start.directions.copy()
        weight_slopes = _RunningMeans()
        map_slopes = _RunningMeans()
        shrinkage = _SHRINKAGE / len(self.inputs) ** 0.5
        for step in range(steps):
            self.tick()
            by_log_weight, by_direction, size = self._slopes(Shape(np.exp(log_weights), directions))
            rate = min(1.0, 2 * (1 - step / steps))  # It falls to 0 in the second half, which averages out the noise.

            # Divide each slope by the geometric mean of its own size and the largest size. Its own size alone, as in
            # Adam, would move a noisy input as fast as a telling one. The largest alone would never move a small one.
            mean, sizes = weight_slopes.add(by_log_weight, by_log_weight**2)
            move = mean / (np.sqrt(sizes * sizes.max()) + _TINY) + shrinkage * (log_weights - log_weights.mean())
            log_weights -= rate * _WEIGHT_STEP * move

            # The map takes a normalised gradient step.
            if len(directions):
                paced = by_direction * pace
                mean, length = map_slopes.add(paced, np.vdot(paced, paced))
                stride = rate * _MAP_STEP * size * len(pace) ** 0.5 / (length + _TINY)
                directions -= float(stride) * mean * pace

            # Only the distances' order counts, so their scale is free: keep it far from overflow.
            directions /= size
            log_weights -= np.log(size)
        return Shape(np.exp(log_weights), directions).normalised(self.inputs)

    def _slopes(self, shape: Shape) -> tuple[Singles, Singles, float]:
        """`slopes_of` a new batch, whose first rows are its anchors."""
        batch = self._batch()
        anchors = min(_ANCHORS, len(batch))
        draws = self.random.random((anchors, _PAIRS_AN_ANCHOR, 2), np.float32)
        structure = self.cases.structure
        allowed = structure.take(batch).allows(np.arange(anchors)) if structure else None
        codes = self.cases.outcomes.codes[batch]
        return slopes_of(shape, self.inputs.take(batch, axis=0), codes, self._gaps, draws, allowed)

    def _batch(self) -> Integers:
        rows = len(self.inputs)
        size = min(max(rows // 4, _SMALLEST_BATCH), _LARGEST_BATCH)
        if rows <= size + _CLASSMATES:
            return self.random.permutation(rows)
        if not self.cases.outcomes.has_classes:
            return self.random.choice(rows, size, replace=False)
        starts = self.random.choice(rows // _CLASSMATES, size // _CLASSMATES, replace=False) * _CLASSMATES
        offset = self.random.integers(rows)  # So that the runs differ from batch to batch.
        places = (starts[:, None] + np.arange(_CLASSMATES) + offset) % rows
        return self._by_class[places.ravel()]

    @cached_property
    def _by_class(self) -> Integers:
        return np.lexsort((self.random.random(len(self.inputs)), self.cases.outcomes.codes))

    @cached_property
    def _gaps(self) -> Gaps:
        return Gaps.of(self.cases.outcomes)


def slopes_of(
    shape: Shape, inputs: Singles, codes: Integers, gaps: Gaps, draws: Singles, allowed: Flags | None = None
) -> tuple[Singles, Singles, float]:
    """The loss's slopes by the weights' logarithms and by the directions, and the points' typical length."""
    points = shape.points(inputs)
    width = inputs.shape[1]
    flags = np.ones((0, 0), bool) if allowed is None else np.ascontiguousarray(allowed)
    lengths = np.einsum("ij,ij->i", points, points)
    mean_length = max(float(lengths.sum()) / len(lengths), 1e-6)
    by_point = point_slopes(points, lengths, mean_length, points[: len(draws)] @ points.T, codes, gaps, draws, flags)
    by_log_weight = np.einsum("ij,ij->j", by_point[:, :width], points[:, :width])
    by_direction = by_point[:, width:].T @ inputs
    return by_log_weight, by_direction, mean_length**0.5


class _RunningMeans:
    """Running means of a slope and of its square, as in Adam."""

    def __init__(self) -> None:
        self._mean: np.ndarray | float = 0.0
        self._square: np.ndarray | float = 0.0
        self._steps = 0

    def add(self, slope: np.ndarray, square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean slope, and the root of the mean square."""
        self._steps += 1
        self._mean = mean = _MOMENTUM * self._mean + (1 - _MOMENTUM) * slope
        self._square = _SQUARES_MEMORY * self._square + (1 - _SQUARES_MEMORY) * square
        return mean, np.sqrt(self._square / (1 - _SQUARES_MEMORY**self._steps))
