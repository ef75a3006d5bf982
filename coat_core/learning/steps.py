"""The steps of the descent. They are compiled whole, since each of NumPy's small calls would wait for the GIL."""

from typing import NamedTuple

import numpy as np

from coat_core.arrays import Flags, Floats, Integers, Singles
from coat_core.jit import kernel
from coat_core.learning.smooth_count import Gaps, point_slopes

# These constants, those of the batches and those of the smooth count were tuned together, on `benchmarks.learning`.
_SHRINKAGE = 2.0  # Pulls the weights toward each other. It is divided by the root of the number of rows.
_WEIGHT_STEP = 0.35  # The most that a weight's logarithm moves.
_MAP_STEP = 0.15  # As a share of the points' typical length.
_MOMENTUM = 0.7  # Lower than the usual 0.9, because a descent has only some hundred steps.
_SQUARES_MEMORY = 0.9
_TINY = 1e-12


class Position(NamedTuple):
    """The weights and directions so far, with the running means of their slopes and squared slopes, as in Adam."""

    weights: Singles
    directions: Singles
    weight_slopes: Floats
    weight_squares: Floats
    map_slopes: Floats
    map_square: Floats

    @classmethod
    def at(cls, weights: Singles, directions: Singles) -> "Position":
        means = np.zeros(len(weights)), np.zeros(len(weights)), np.zeros(directions.shape), np.zeros(1)
        return cls(weights.copy(), directions.copy(), *means)


class Batches(NamedTuple):
    """For each of some steps: its `rows`, of which the first are the anchors, and the rest of `point_slopes`' input."""

    rows: Integers
    draws: Singles
    allowed: Flags


@kernel
def take_steps(
    position: Position,
    pace: Singles,
    inputs: Singles,
    codes: Integers,
    gaps: Gaps,
    batches: Batches,
    done: int,
    steps: int,
) -> None:
    """Move the `position` by one step for each batch. Of all the descent's `steps`, `done` came before.

    `pace` says how fast each input's part in the directions may move.
    """
    batch_inputs = np.empty((batches.rows.shape[1], inputs.shape[1]), np.float32)
    batch_codes = np.empty(len(batch_inputs), np.int64)
    for number, rows in enumerate(batches.rows):
        for j, row in enumerate(rows):
            batch_codes[j] = codes[row]
            for axis in range(inputs.shape[1]):
                batch_inputs[j, axis] = inputs[row, axis]
        draws, allowed = batches.draws[number], batches.allowed[number]
        by_log_weight, by_direction, size = slopes_of(
            position.weights, position.directions, batch_inputs, batch_codes, gaps, draws, allowed
        )
        step = done + number
        rate = min(1.0, 2 * (1 - step / steps))  # It falls to 0 in the second half, which averages out the noise.
        remembered = 1 - _SQUARES_MEMORY ** (step + 1)  # The running squares start at 0, and so are this much too low.
        _move_weights(position, by_log_weight, rate, remembered, size, _SHRINKAGE / np.sqrt(len(inputs)))
        _move_map(position, by_direction, rate, remembered, size, pace)


@kernel
def slopes_of(
    weights: Singles, directions: Singles, inputs: Singles, codes: Integers, gaps: Gaps, draws: Singles, allowed: Flags
) -> tuple[Singles, Singles, float]:
    """The loss's slopes by the weights' logarithms and by the directions, and the points' typical length."""
    rows, width = inputs.shape
    along = np.dot(inputs, directions.T)
    points = np.empty((rows, width + len(directions)), np.float32)
    for j in range(rows):
        weighted, mapped = points[j, :width], points[j, width:]
        for axis in range(width):
            weighted[axis] = inputs[j, axis] * weights[axis]
        for axis in range(len(directions)):
            mapped[axis] = along[j, axis]

    by_point, mean_length = point_slopes(points, codes, gaps, draws, allowed)

    by_log_weight = np.zeros(width, np.float32)
    by_along = np.empty(along.shape, np.float32)
    for j in range(rows):
        by_mapped = by_point[j, width:]
        for axis in range(width):
            by_log_weight[axis] += by_point[j, axis] * points[j, axis]
        for axis in range(len(directions)):
            by_along[j, axis] = by_mapped[axis]
    return by_log_weight, np.dot(by_along.T, inputs), np.sqrt(mean_length)


@kernel
def _move_weights(
    position: Position, slopes: Singles, rate: float, remembered: float, size: float, shrinkage: float
) -> None:
    """Divide each slope by the geometric mean of its own size and the largest size.

    Its own size alone, as in Adam, would move a noisy input as fast as a telling one. The largest alone would never
    move a small one. Only the distances' order counts, so dividing by the points' `size` keeps them from overflowing.
    """
    weights, means, squares = position.weights, position.weight_slopes, position.weight_squares
    largest = mean_log = 0.0
    for axis, slope in enumerate(slopes):
        means[axis] += (1 - _MOMENTUM) * (slope - means[axis])
        squares[axis] += (1 - _SQUARES_MEMORY) * (slope * slope - squares[axis])
        largest = max(largest, squares[axis])
        mean_log += np.log(weights[axis]) / len(weights)
    for axis in range(len(weights)):
        divisor = np.sqrt(np.sqrt(squares[axis] * largest) / remembered) + _TINY
        move = means[axis] / divisor + shrinkage * (np.log(weights[axis]) - mean_log)
        weights[axis] *= np.exp(-rate * _WEIGHT_STEP * move) / size


@kernel
def _move_map(position: Position, slopes: Singles, rate: float, remembered: float, size: float, pace: Singles) -> None:
    """A normalised gradient step, after which the directions too are divided by the points' `size`."""
    directions, means, square = position.directions, position.map_slopes, position.map_square
    total = 0.0
    for direction in range(len(directions)):
        for axis in range(len(pace)):
            paced = slopes[direction, axis] * pace[axis]
            means[direction, axis] += (1 - _MOMENTUM) * (paced - means[direction, axis])
            total += paced * paced
    square[0] += (1 - _SQUARES_MEMORY) * (total - square[0])
    stride = rate * _MAP_STEP * np.sqrt(len(pace)) / (np.sqrt(square[0] / remembered) + _TINY)
    for direction in range(len(directions)):
        for axis in range(len(pace)):
            move = stride * means[direction, axis] * pace[axis]
            directions[direction, axis] = directions[direction, axis] / size - move
