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
from coat_core.measures.globe import globe_points
from coat_core.measures.products import CentredRows, round_to_keys

_BLOCK_CELLS = 1 << 17
_MOST_BLOCK_CELLS = 1 << 22
_FAST_POWERS = (1, 2, 3, np.inf)
_FEWEST_CATEGORIES, _MOST_CATEGORIES = 4, 2**15 - 1  # Columns: a pass of the fast kernel, and what a count can hold.
_WIDE = 100  # From so many columns on, a matrix product is clearly quicker than a sum of squared differences.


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
        return self.as_distances(self.separations(anchors, source))

    def as_distances(self, separations: Floats) -> Floats:
        return separations

    @property
    def euclidean_points(self) -> Floats | None:
        """Coordinates × cases whose plain Euclidean distance is this space's distance, if it holds such."""
        return None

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
    If that is less than the share `least_known` of all importance, the shortfall counts as wholly different.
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
    least_known: float = 0.0

    @cached_property
    def is_plain(self) -> bool:
        """Whether this is a sum of squared differences, with no weight or cap."""
        return bool(self.power == 2 and (self.weights == 1).all() and (self.parameters == np.inf).all())

    @cached_property
    def is_euclidean(self) -> bool:
        """Whether this is a sum of squared differences, with any weights."""
        uncapped = (self.comparisons == kernels.LINEAR).all() and (self.parameters == np.inf).all()
        return bool(self.power == 2 and uncapped and self.importance is None)

    def split(self, gaps: Flags) -> tuple[Integers, Integers]:
        """The columns that the fast kernel takes, and the others. Those of weight 0 add nothing."""
        return self._split(gaps) if gaps.any() else self._split_without_gaps

    @cached_property
    def _split_without_gaps(self) -> tuple[Integers, Integers]:
        return self._split(np.zeros(len(self.weights), bool))

    def _split(self, gaps: Flags) -> tuple[Integers, Integers]:
        used, fast = self.weights > 0, (self.comparisons == kernels.LINEAR) & ~gaps & (self.power in _FAST_POWERS)
        return np.flatnonzero(used & fast), np.flatnonzero(used & ~fast)

    @cached_property
    def categories(self) -> Integers:
        """Columns of one weight in which whole numbers are equal or not, if there are enough to count them apart."""
        fast = self._split_without_gaps[0]
        capped = fast[self.parameters[fast] == 1]
        alike = capped[self.weights[capped] == self.weights[capped[:1]]]
        return alike[:_MOST_CATEGORIES] if len(alike) >= _FEWEST_CATEGORIES else alike[:0]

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

    @classmethod
    def of_directions(cls, vectors: np.ndarray, centre: bool = False) -> Self:
        """1 − cosine between the cases of a coordinates × cases array."""
        units = directions(vectors, centre)
        # A vector of length 0 has no direction. It gets an axis of its own, at right angles to all others.
        values = np.ascontiguousarray(np.vstack([units, ~units.any(axis=0)]), dtype=float)
        return cls(values, Formula.euclidean(len(values), root=1.0, unit=0.5, noise=1e-24))

    def __len__(self) -> int:
        return self.values.shape[1]

    def take(self, cases: Integers) -> Self:
        return replace(self, values=self.values.take(cases, axis=1))

    def separations(self, anchors: Integers, source: Self | None = None) -> Floats:
        source = self if source is None else source
        points = np.ascontiguousarray(source.values[:, anchors].T)
        if not (self._is_wide and source._is_wide):
            return self._add_up(points, source)
        totals, unsettled = self._centred.squared_distances(points, self.formula.noise)
        if unsettled.any():
            totals[unsettled] = round_to_keys(self._add_up(points[unsettled], source))
        return totals

    def _add_up(self, points: Floats, source: Self) -> Floats:
        formula, power = self.formula, float(self.formula.power)
        totals = np.zeros((len(points), len(self)))
        gaps = self._has_gaps | source._has_gaps
        fast, slow = formula.split(gaps)
        if self._codes is not None and source._codes is not None:
            counted, weight = formula.categories, formula.weights[formula.categories[0]]
            term, most = (weight, 1) if power == np.inf else (weight**power, len(counted))
            kernels.count_mismatches(points[:, counted].astype(np.int16, "C"), self._codes, term, most, totals)
            fast = np.delete(fast, fast.searchsorted(counted))
        if formula.is_plain:
            kernels.add_squares(points, self.values, fast, totals)
        else:
            kernels.add_linear_columns(points, self.values, fast, formula.weights, formula.parameters, power, totals)
        for column in slow:
            comparison = formula.comparisons[column]
            parameter = formula.parameters[column]
            weight = formula.weights[column]
            own = points[:, column].copy()
            if comparison == kernels.GLOBE:
                kernels.add_places(globe_points(own), self._places[column], parameter, weight, power, totals)
            else:
                others = self.values[column]
                kernels.add_column(own, others, comparison, parameter, formula.tables, weight, power, totals)
        if formula.importance is not None:
            shared = float(formula.importance[~gaps].sum())
            needed = formula.least_known * float(formula.importance.sum())
            with_gaps = np.flatnonzero(gaps)
            kernels.average_over_shared_columns(
                points, self.values, with_gaps, formula.importance, shared, needed, totals
            )
        if formula.noise:
            totals[totals < formula.noise] = 0.0
        return totals

    def as_distances(self, separations: Floats) -> Floats:
        return self.formula.unit * separations**self.formula.root

    @property
    def pair_seconds(self) -> float:
        if self._is_wide:
            return 4e-9 + 0.035e-9 * len(self.values)
        fast, slow = self.formula.split(self._has_gaps)
        return 0.15e-9 * len(fast) + (0.6e-9 if self.formula.power in _FAST_POWERS else 15e-9) * len(slow)

    @property
    def euclidean_points(self) -> Floats | None:
        unweighted = self.formula.is_plain and self.formula.is_euclidean
        return self.values if unweighted and (self.formula.root, self.formula.unit) == (0.5, 1) else None

    def fingerprint(self) -> bytes:
        digest = hashlib.blake2b(self.values.data)
        for part in fields(Formula):
            if part.name not in ("root", "unit"):
                digest.update(np.asarray(getattr(self.formula, part.name), dtype=float).tobytes())
        return digest.digest()

    @property
    def _anchors_worth_a_pass(self) -> int:
        # Wide values do not fit in the cache, so each pass over them must serve many anchors.
        wanted = 256 if self._is_wide else min(4 + len(self.values) // 4, 32)
        return min(wanted, max(1, _MOST_BLOCK_CELLS // max(len(self), 1)))

    @cached_property
    def _is_wide(self) -> bool:
        return len(self.values) >= _WIDE and len(self) > 0 and self.formula.is_euclidean and not self._has_gaps.any()

    @cached_property
    def _centred(self) -> CentredRows:
        return CentredRows.of(self.values, self.formula.weights)

    @cached_property
    def _codes(self) -> kernels.Codes | None:
        """The cells of the formula's `categories`, if it has any and they are all small whole numbers."""
        if not len(cells := self.values[self.formula.categories]):
            return None
        with np.errstate(invalid="ignore"):
            codes = cells.astype(np.int16)
        return codes if (codes == cells).all() else None

    @cached_property
    def _places(self) -> dict[int, Floats]:
        """The points of each column of places."""
        columns = np.flatnonzero(self.formula.comparisons == kernels.GLOBE).tolist()
        return {column: globe_points(self.values[column]) for column in columns}

    @cached_property
    def _has_gaps(self) -> Flags:
        return np.asarray(np.isnan(self.values).any(axis=1))


def directions(vectors: np.ndarray, centre: bool = False) -> Floats:
    """Each case of a coordinates × cases array at length 1, or 0 if it has none. `centre` first takes away its mean."""
    units = np.divide(vectors, np.maximum(np.abs(vectors).max(axis=0), np.finfo(float).tiny, dtype=float), dtype=float)
    if centre:
        units -= units.mean(axis=0)
    lengths = np.linalg.norm(units, axis=0)
    units /= np.where(lengths >= 1e-14, lengths, np.inf)
    return units


@dataclass(frozen=True, eq=False)
class FunctionSpace(Space):
    """Rows compared by a user's function, one call a pair."""

    rows: NDArray[Any]
    function: Callable[[Any, Any], float]

    pair_seconds = 5e-6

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


@dataclass(frozen=True, eq=False)
class MatrixSpace(Space):
    """Distances that the user computed. Case i is row `rows[i]` of the matrix and, unless it is new, `columns[i]`."""

    matrix: Floats
    rows: Integers
    columns: Integers | None

    pair_seconds = 5e-9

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


# In single precision, a vector's cosine distance to itself can be −1e-07.
_USER_NOISE, _RELATIVE_NOISE = 1e-14, 1e-5


def checked_distances(distances: Any, origin: str) -> Floats:
    """A C-ordered copy of a user's distances, which must be finite and not negative."""
    try:
        found = np.array(distances, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{origin} must give one number for each pair of rows.") from None
    finite = np.isfinite(found)
    noise = max(_USER_NOISE, _RELATIVE_NOISE * found.max(initial=0.0, where=finite))
    if len(wrong := found[~(finite & (found > -noise))]):
        raise InputError(
            f"{origin} gives {wrong[0]}. A distance is a finite number, 0 or more; check how it treats missing cells, "
            "and subtract a similarity from its largest value."
        )
    found[found <= 0] = 0.0
    return found
