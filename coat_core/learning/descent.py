"""Descend the smooth count in small random batches: first on a weight for each input, then on a linear map too."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coat_core.arrays import Flags, Integers
from coat_core.cases.cases import Cases
from coat_core.learning.smooth_count import Gaps, Singles, add_slopes

MOST_DIRECTIONS = 24
LOCAL_SHARE = 0.35  # The rest of the loss is the global count, which alone can make nearest neighbours worse.
SOFTNESS = 0.05  # Added to every squared distance, as a share of their mean: equal rows then have finite slopes.
_ANCHORS, _DRAWS = 32, 24
_CLASSMATES = 4
_WEIGHT_STEP, _MAP_STEP, _MOMENTUM = 0.35, 0.15, 0.7
_SHRINKAGE = 2.0  # Pulls the weights toward each other, over the root of the number of rows.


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
        size = np.sqrt(np.square(self.points(inputs[:2_000])).sum(axis=1).mean()) or np.float32(1)
        return Shape(self.weights / size, self.directions / size)


@dataclass(frozen=True, eq=False)
class Descent:
    """`inputs` is rows × inputs, centred. `tick` hears of each step, and may raise to stop the work."""

    inputs: Singles
    cases: Cases
    random: np.random.Generator
    tick: Callable[[], None]

    def learn_weights(self, steps: int) -> Shape:
        width = self.inputs.shape[1]
        return self._descend(Shape.of_weights(np.ones(width)), np.ones(width, np.float32), steps)

    def learn_map(self, start: Shape, steps: int) -> Shape:
        """Add directions to learned weights. Inputs of low weight enter them slowly, which keeps noise out."""
        weights, width = start.normalised(self.inputs).weights, len(start.weights)
        pace = Shape.of_weights(weights**0.3).normalised(self.inputs).weights
        rank = min(MOST_DIRECTIONS, width)
        directions = self.random.standard_normal((rank, width), np.float32) * pace * np.float32(0.4 / np.sqrt(rank))
        return self._descend(Shape(weights, directions), pace, steps)

    def _descend(self, start: Shape, pace: Singles, steps: int) -> Shape:
        logs, directions = np.log(start.weights), start.directions.copy()
        weight_slopes, map_slopes = _Averages(), _Averages()
        shrinkage = _SHRINKAGE / len(self.inputs) ** 0.5
        for step in range(steps):
            self.tick()
            batch, shape = self._batch(), Shape(np.exp(logs), directions)
            draws = self.random.random((min(_ANCHORS, len(batch)), _DRAWS, 2), np.float32)
            by_log, by_direction, size = slopes_of(
                shape,
                self.inputs[batch],
                self.cases.outcomes.codes[batch],
                self._gaps,
                draws,
                self._allowed(batch, len(draws)),
            )
            rate = min(1.0, 2 * (1 - step / steps))
            mean, spread = weight_slopes.add(by_log, by_log * by_log)
            # Halfway between Adam, which moves noise as fast as signal, and a plain step, which starves small weights.
            move = mean / (np.sqrt(spread * spread.max()) + 1e-12) + shrinkage * (logs - logs.mean())
            logs -= rate * _WEIGHT_STEP * move
            if len(directions):
                paced = by_direction * pace
                mean, spread = map_slopes.add(paced, np.vdot(paced, paced))
                directions -= float(rate * _MAP_STEP * size * len(logs) ** 0.5 / (spread + 1e-12)) * mean * pace
            # Only the distances' order counts, so their scale is free: keep it far from overflow.
            directions /= size
            logs -= np.log(size)
        return Shape(np.exp(logs), directions).normalised(self.inputs)

    def _allowed(self, batch: Integers, anchors: int) -> Flags | None:
        structure = self.cases.structure
        return structure.take(batch).allows(np.arange(anchors)) if structure else None

    def _batch(self) -> Integers:
        rows = len(self.inputs)
        size = min(max(rows // 4, 384), 1_024)
        if rows <= size + _CLASSMATES:
            return self.random.permutation(rows)
        if not self.cases.outcomes.has_classes:
            return self.random.choice(rows, size, replace=False)
        # Runs of classmates, so that an anchor has some even when classes are many or rare.
        runs = self.random.choice(rows // _CLASSMATES, size // _CLASSMATES, replace=False) * _CLASSMATES
        places = (runs[:, None] + np.arange(_CLASSMATES) + self.random.integers(rows)) % rows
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
    points, anchors, width = shape.points(inputs), len(draws), inputs.shape[1]
    lengths = np.einsum("ij,ij->i", points, points)
    mean_length = max(float(lengths.sum()) / len(lengths), 1e-6)
    squares = (-2 * points[:anchors]) @ points.T
    squares += lengths
    squares += lengths[:anchors, None] + 2 * SOFTNESS * mean_length
    if allowed is not None:  # So far away, a case is never a neighbour, and its triples have no slope.
        squares[~allowed] = 1e6 * mean_length
    both = np.zeros((2, *squares.shape), np.float32)
    far, near = add_slopes(squares, codes, gaps, draws, both).tolist()
    by_square = both[0] * (2 * (1 - LOCAL_SHARE) / max(far, 1e-9)) + both[1] * (2 * LOCAL_SHARE / max(near, 1e-9))
    pulls = by_square.sum(axis=0)
    by_point = (pulls + pulls.sum() * (2 * SOFTNESS / len(points)))[:, None] * points - by_square.T @ points[:anchors]
    by_point[:anchors] += by_square.sum(axis=1)[:, None] * points[:anchors] - by_square @ points
    by_log = np.einsum("ij,ij->j", by_point[:, :width], points[:, :width])
    return by_log, by_point[:, width:].T @ inputs, mean_length**0.5


class _Averages:
    """Running means of a slope and of its square, as in Adam."""

    def __init__(self) -> None:
        self._mean: np.ndarray | float = 0.0
        self._square: np.ndarray | float = 0.0
        self._steps = 0

    def add(self, slope: np.ndarray, square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._steps += 1
        self._mean = mean = _MOMENTUM * self._mean + (1 - _MOMENTUM) * slope
        self._square = 0.9 * self._square + 0.1 * square
        return mean, np.sqrt(self._square / (1 - 0.9**self._steps))
