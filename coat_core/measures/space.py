"""Cases placed under a measure. A space gives the distances from a few anchors at a time, never an n×n matrix."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from coat_core.arrays import Flags, Floats, Integers
from coat_core.errors import InputError
from coat_core.measures import kernels

_BLOCK_CELLS = 1 << 16
_FAST_POWERS = (1, 2, 3, np.inf)


class Space(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, cases: Integers) -> Self:
        """The same space with only these cases, in this order."""

    @abstractmethod
    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        """A new anchors × cases array that orders pairs as the distance does, such as its square.

        The anchors are positions in this space, or in `source`: other rows placed by the same fitted measure.
        """

    @property
    @abstractmethod
    def pair_seconds(self) -> float:
        """Roughly what one separation costs a core. It sizes ranges of work and samples."""

    def distances(self, anchors: Integers, source: Self | None = None) -> Floats:
        """Like `separations`, in the measure's own unit: for showing, not for counting."""
        return self.separations(anchors, source)

    def fingerprint(self) -> bytes | None:
        """Equal for two spaces only if they give the same separations; None if that cannot be known."""
        return None

    def blocks(self, start: int, stop: int) -> Iterator[Integers]:
        """Cut a range of anchors into blocks whose separations fit in the processor's cache."""
        size = max(_BLOCK_CELLS // max(len(self), 1), self._anchors_worth_a_pass)
        return (np.arange(first, min(first + size, stop)) for first in range(start, stop, size))

    @property
    def _anchors_worth_a_pass(self) -> int:
        return 1


@dataclass(frozen=True, eq=False)
class Formula:
    """separation = Σ (weight · comparison of the two cells) ^ power, over the columns; their maximum if power = ∞.

    With `importance`, cells may be NaN, and the sum is divided by the importance of the columns that both cases have.
    Separations below `noise` are rounding error, and become 0. distance = unit · separation ^ root.
    """

    comparisons: Integers
    parameters: Floats
    weights: Floats
    power: float
    root: float = 1.0
    unit: float = 1.0
    noise: float = 0.0
    importance: Floats | None = None
    tables: Floats = field(default_factory=lambda: np.zeros(0))

    @cached_property
    def is_plain(self) -> bool:
        """Whether this is a sum of squared differences, with no weight or cap."""
        return bool(self.power == 2 and (self.weights == 1).all() and (self.parameters == np.inf).all())

    def take(self, columns: Integers) -> "Formula":
        """The same formula over only these columns."""
        parts = {name: getattr(self, name) for name in ("comparisons", "parameters", "weights", "importance")}
        return replace(self, **{name: part[columns] for name, part in parts.items() if part is not None})

    @classmethod
    def euclidean(cls, width: int, root: float = 0.5, unit: float = 1.0, noise: float = 0.0) -> "Formula":
        return cls(np.full(width, kernels.LINEAR), np.full(width, np.inf), np.ones(width), 2.0, root, unit, noise)


@dataclass(frozen=True, eq=False)
class ColumnSpace(Space):
    """`values` is a C-ordered columns × cases array, and `formula` says how to compare two cases."""

    values: Floats
    formula: Formula

    @classmethod
    def of_points(cls, points: np.ndarray) -> Self:
        """Euclidean distance between the rows of a cases × coordinates array."""
        return cls(np.ascontiguousarray(points.T, dtype=float), Formula.euclidean(points.shape[1]))

    def __len__(self) -> int:
        return self.values.shape[1]

    def take(self, cases: Integers) -> Self:
        return replace(self, values=self.values.take(cases, axis=1))

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        source = self if source is None else source
        formula, power = self.formula, float(self.formula.power)
        points = np.ascontiguousarray(source.values[:, anchors].T)
        totals = np.zeros((len(points), len(self)))
        gaps = self._has_gaps | source._has_gaps
        fast, slow = self._split_columns if source is self else self._split(gaps)
        if formula.is_plain:
            kernels.add_squares(points, self.values, fast, totals)
        else:
            kernels.add_linear_columns(points, self.values, fast, formula.weights, formula.parameters, power, totals)
        for column in slow:
            comparison = formula.comparisons[column], formula.parameters[column], formula.tables
            own, others = points[:, column].copy(), self.values[column]
            kernels.add_column(own, others, *comparison, formula.weights[column], power, totals)
        if formula.importance is not None:
            shared = float(formula.importance[~gaps].sum())
            with_gaps = np.flatnonzero(gaps)
            kernels.average_over_shared_columns(points, self.values, with_gaps, formula.importance, shared, totals)
        if formula.noise:
            totals[totals < formula.noise] = 0.0
        return totals

    def distances(self, anchors: Integers, source: Self | None = None) -> Floats:
        return self.formula.unit * self.separations(anchors, source) ** self.formula.root

    @property
    def pair_seconds(self) -> float:
        fast, slow = self._split_columns
        return 0.15e-9 * len(fast) + (0.6e-9 if self.formula.power in _FAST_POWERS else 15e-9) * len(slow)

    def fingerprint(self) -> bytes:
        digest = hashlib.blake2b(self.values.data)
        for part in fields(Formula):
            if part.name not in ("root", "unit"):
                digest.update(np.asarray(getattr(self.formula, part.name), dtype=float).tobytes())
        return digest.digest()

    @property
    def _anchors_worth_a_pass(self) -> int:
        # Wide values do not fit in the cache, so each pass over them must serve many anchors.
        return min(4 + len(self.values) // 4, 32, max(1, (1 << 22) // max(len(self), 1)))

    @cached_property
    def _has_gaps(self) -> Flags:
        return np.asarray(np.isnan(self.values).any(axis=1))

    @cached_property
    def _split_columns(self) -> tuple[Integers, Integers]:
        return self._split(self._has_gaps)

    def _split(self, gaps: Flags) -> tuple[Integers, Integers]:
        """The columns that the fast kernel takes, and the others. Those of weight 0 add nothing."""
        used = self.formula.weights > 0
        fast = (self.formula.comparisons == kernels.LINEAR) & ~gaps & (self.formula.power in _FAST_POWERS)
        return np.flatnonzero(used & fast), np.flatnonzero(used & ~fast)


@dataclass(frozen=True, eq=False)
class FunctionSpace(Space):
    """Rows compared by a user's function, one call a pair."""

    rows: NDArray[Any]
    function: Callable[[Any, Any], float]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, cases: Integers) -> Self:
        return replace(self, rows=self.rows[cases])

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        points = (self if source is None else source).rows[anchors]
        answers = [[self.function(point, row) for row in self.rows] for point in points]
        found = checked_distances(answers, "Your distance function").reshape(len(points), len(self))
        if source is None:
            found[np.arange(len(points)), anchors] = 0.0
        return found

    @property
    def pair_seconds(self) -> float:
        return 5e-6


@dataclass(frozen=True, eq=False)
class MatrixSpace(Space):
    """Distances that the user computed. Case i is row `rows[i]` of the matrix and, unless it is new, `columns[i]`."""

    matrix: Floats
    rows: Integers
    columns: Integers | None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, cases: Integers) -> Self:
        return replace(self, rows=self.rows[cases], columns=None if self.columns is None else self.columns[cases])

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        source = self if source is None else source
        if self.columns is not None:
            return source.matrix[np.ix_(source.rows[anchors], self.columns)]
        if source.columns is None:
            raise InputError("A precomputed matrix gives no distance between two new rows.")
        return np.ascontiguousarray(self.matrix[np.ix_(self.rows, source.columns[anchors])].T)

    @property
    def pair_seconds(self) -> float:
        return 5e-9


_USER_NOISE = 1e-14  # SciPy's cosine of a vector with itself can be −2e-16.


def checked_distances(distances: Any, origin: str) -> Floats:
    """A C-ordered copy of a user's distances, which must be finite and not negative."""
    try:
        found = np.array(distances, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{origin} must give one number for each pair of rows.") from None
    if len(wrong := found[~(np.isfinite(found) & (found > -_USER_NOISE))]):
        raise InputError(
            f"{origin} gives {wrong[0]}. A distance is a finite number, 0 or more; check how it treats missing cells, "
            "and subtract a similarity from its largest value."
        )
    found[found <= 0] = 0.0
    return found
