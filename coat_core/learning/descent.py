"""Stochastic gradient descent on the smooth count: first on a weight for each input, then on a linear map as well."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from coat_core.arrays import Integers, Singles
from coat_core.cases.cases import Cases
from coat_core.learning.smooth_count import Gaps
from coat_core.learning.steps import Batches, Position, take_steps

_STEPS_A_REPORT = 20

# A batch.
_ANCHORS = 32  # More make a step dearer, and its direction hardly surer.
_PAIRS_AN_ANCHOR = 24  # Drawn at random, for the global count.
_SMALLEST_BATCH = 384  # In a smaller one, an anchor's nearest rows are too far to stand for its true neighbours.
_LARGEST_BATCH = 512  # Twice as many rows gave the same scores on tables of 5,000 to 15,000.
_CLASSMATES = 4  # Rows are drawn in runs of one class, so that an anchor has classmates when classes are many or rare.

# The map.
MOST_DIRECTIONS = 24  # Enough for the digits' ten classes and for 100 generated ones. Each makes every search dearer.
_FIRST_MAP_SIZE = 0.4  # The random map at the start, as a share of the weights' length.
_PACE_POWER = 0.3  # An input enters the map at its weight to this power: noise slowly, but an interaction still does.
_ROWS_FOR_SIZE = 2_000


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
    """`inputs` is rows × inputs, centred. `tick` hears how many more steps were taken, and may raise to stop it."""

    inputs: Singles
    cases: Cases
    random: np.random.Generator
    tick: Callable[[int], None]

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
        position = Position.at(start.weights, start.directions)
        outcome = self.cases.outcomes
        gaps = Gaps.of(outcome)
        codes = np.array(outcome.codes)  # A read-only array would need a kernel of its own.
        batch_rows = self._batch_rows()
        for done in range(0, steps, _STEPS_A_REPORT):
            rows = np.array(list(islice(batch_rows, min(_STEPS_A_REPORT, steps - done))))
            take_steps(position, pace, self.inputs, codes, gaps, self._batches_of(rows), done, steps)
            self.tick(len(rows))
        return Shape(position.weights, position.directions).normalised(self.inputs)

    def _batches_of(self, rows: Integers) -> Batches:
        """`rows` is steps × the rows of a batch."""
        anchors = rows[:, :_ANCHORS]
        draws = self.random.random((*anchors.shape, _PAIRS_AN_ANCHOR, 2), np.float32)
        allowed = np.ones((len(rows), 0, 0), bool)
        if self.cases.structure:
            allowed = self.cases.structure.vouches(rows[:, None, :], anchors[:, :, None])
        return Batches(rows, draws, allowed)

    def _batch_rows(self) -> Iterator[Integers]:
        """Shuffle the rows and cut them into batches, again and again."""
        count = len(self.inputs)
        size = min(max(count // 4, _SMALLEST_BATCH), _LARGEST_BATCH)
        if count <= size + _CLASSMATES:
            size = count
        in_runs = self.cases.outcomes.has_classes and size < count
        while True:
            order = self._shuffled_runs() if in_runs else self.random.permutation(count)
            yield from order[: len(order) // size * size].reshape(-1, size)

    def _shuffled_runs(self) -> Integers:
        count = len(self.inputs)
        order = np.roll(self._by_class, self.random.integers(count))  # So that the runs differ from pass to pass.
        runs = order[: count // _CLASSMATES * _CLASSMATES].reshape(-1, _CLASSMATES)
        return runs[self.random.permutation(len(runs))].ravel()

    @cached_property
    def _by_class(self) -> Integers:
        return np.lexsort((self.random.random(len(self.inputs)), self.cases.outcomes.codes))
