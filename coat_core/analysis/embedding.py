"""A map of the cases: the plane itself for two columns, else an embedding of the measure's distances."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats
from coat_core.cases.cases import Cases
from coat_core.errors import counted
from coat_core.measures import MeasureChoice, Space, fit_measure
from coat_core.noticing import settle
from coat_core.validation.own_rows import FoldedSpace, own_rows

_LANDMARKS = 200
_PROBES = 150
_AXES_MATCHED = 10  # The folds' measures agree on the leading axes together, but not on their order.
_FAINTEST_AXIS = 0.02  # As a share of the widest. Stretching a fainter one to fit would magnify noise.
_STRAY_SHARE, _STRAY_FACTOR = 0.03, 3.0
_GRID = 1_000_000
_PILE_STEP, _WIDEST_PILE = 0.009, 0.04
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True)
class MapAxis:
    """A column as an axis. `ticks` name places on it, for categories and dates."""

    title: str
    ticks: dict[float, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class CaseMap:
    """Case i lies at `points[i]`.

    The plane of two columns has `axes`. An embedding has none, and its `fidelity` is the rank correlation between
    distances on the map and under the measure.
    """

    points: Floats
    axes: tuple[MapAxis, MapAxis] | None = None
    fidelity: float = 1.0

    @cached_property
    def strays(self) -> Flags:
        """The few cases, if any, that lie so far out that a view of all would squeeze the others into a corner."""
        low, high = np.quantile(self.points, [_STRAY_SHARE / 3, 1 - _STRAY_SHARE / 3], axis=0, method="nearest")
        bulk = high - low if self.axes else (high - low).max()
        beyond = np.maximum(low - self.points, self.points - high)
        squeezed = (np.ptp(self.points, axis=0) > _STRAY_FACTOR * bulk) & (bulk > 0)
        return np.asarray((squeezed & (beyond > bulk / 3)).any(axis=1))

    @cached_property
    def drawn(self) -> Floats:
        """The points, with those that coincide fanned out, so that each can be seen and clicked."""
        spans = np.ptp(self.points[~self.strays], axis=0)
        spans = np.where(spans > 0, spans, 1.0) if self.axes else np.full(2, spans.max() or 1.0)
        cells = np.round((self.points - np.median(self.points, axis=0)) / spans * _GRID) @ [2 * _GRID + 1, 1]
        piles = pd.Series(cells).groupby(cells)
        turn, height = piles.cumcount().to_numpy(), piles.transform("size").to_numpy()
        radius = np.sqrt(turn) * np.minimum(_PILE_STEP, _WIDEST_PILE / np.sqrt(height))
        return self.points + spans * radius[:, None] * np.column_stack(
            [np.cos(turn * _GOLDEN_ANGLE), np.sin(turn * _GOLDEN_ANGLE)]
        )

    @property
    def about(self) -> str:
        """How far to trust the picture, in a sentence or two."""
        remarks = "" if np.array_equal(self.drawn, self.points) else " Cases on the same spot are fanned out."
        if self.strays.any():
            remarks += (
                f" The view starts without {counted(int(self.strays.sum()), 'far outlier')}; Autoscale shows all."
            )
        if self.axes:
            return "The map shows the two columns themselves." + remarks
        return (
            "The map is approximate: it flattens the measure's distances to two dimensions, and keeps their order "
            f"with a rank correlation of {self.fidelity:.2f}.{remarks}"
        )

    def aligned_to(self, other: "CaseMap") -> "CaseMap":
        """Turn and mirror an embedding to resemble another map of the same cases. Its distances stay as they are."""
        if self.axes:
            return self
        own, theirs = (_centred(points) for points in (self.points, other.points))
        left, _, right = np.linalg.svd(own.T @ theirs)
        return replace(self, points=self.points @ left @ right)


def map_cases(cases: Cases, measure: MeasureChoice, *, seed: int = 0, plane: bool = True) -> CaseMap:
    """Place every case in two dimensions, in time and memory linear in their number.

    Under a learned measure, each case lies where a new row would. With `plane`, two columns are shown as they are.
    """
    fitted = fit_measure(measure, cases)
    schema = next((each for each in fitted.schemas if each.names == fitted.columns), None)
    if not plane or schema is None or len(schema.columns) != 2 or schema.round.any():
        whole = embed(fitted.space_of(cases), seed=seed)
        if not fitted.is_learned:
            return whole
        space = own_rows(fitted, settle(cases, fitted)).space()
        return as_new_rows(space, whole.points, seed) if isinstance(space, FoldedSpace) else whole
    values = schema.filled(schema.encoded(cases))
    pairs = zip(schema.columns, values, strict=True)
    across, up = (MapAxis(str(column.name), column.ticks(cells)) for column, cells in pairs)
    return CaseMap(values.T.copy(), (across, up))


def embed(space: Space, *, seed: int = 0) -> CaseMap:
    points = _scaled(space, 2, seed)
    return CaseMap(points, fidelity=_fidelity(space, points, seed))


def as_new_rows(space: FoldedSpace, whole: Floats, seed: int) -> CaseMap:
    """Each fold's map is matched to the `whole` one on its training rows, and then places the rows that it left out."""
    points = np.zeros(whole.shape)
    for fold, own_space in enumerate(space.spaces):
        axes = _scaled(own_space, _AXES_MATCHED, seed)
        is_new = space.folds == fold
        axes -= axes[~is_new].mean(axis=0)
        centre = whole[~is_new].mean(axis=0)
        match = np.linalg.lstsq(axes[~is_new], whole[~is_new] - centre, rcond=_FAINTEST_AXIS)[0]
        points[is_new] = axes[is_new] @ match + centre
    return CaseMap(points, fidelity=_fidelity(space, points, seed))


def _scaled(space: Space, axes: int, seed: int) -> Floats:
    """Landmark MDS (de Silva and Tenenbaum): classical scaling of a few cases, which then place all the others."""
    landmarks = np.sort(np.random.default_rng(seed).permutation(len(space))[:_LANDMARKS])
    distances = space.distances(landmarks)
    typical = _typical(distances[:, landmarks])
    landmarks, distances = landmarks[typical], distances[typical]
    unit = distances[:, landmarks].max() or distances.max() or 1.0
    squares = np.minimum(distances / unit, 1e6) ** 2
    among = squares[:, landmarks]
    means = among.mean(axis=1)
    variances, directions = np.linalg.eigh(-(among - means - means[:, None] + means.mean()) / 2)
    points = np.zeros((len(space), axes))
    for axis, variance in enumerate(variances[::-1][:axes]):
        if variance > 1e-10:
            along = directions[:, -1 - axis] @ (means[:, None] - squares) / (2 * np.sqrt(variance))
            points[:, axis] = along * np.sign(along[np.argmax(np.abs(along))])  # An eigenvector's sign is arbitrary.
    return np.asarray(points * unit)


def _typical(among: Floats) -> Flags:
    """An outlier among the landmarks would take one of the two dimensions for itself."""
    remoteness = np.median(among, axis=1)
    limit = max(2 * np.median(remoteness), np.quantile(remoteness, 1 - _STRAY_SHARE, method="higher"))
    return np.asarray((remoteness <= limit) | (limit == 0))


def _fidelity(space: Space, points: Floats, seed: int) -> float:
    probes = np.random.default_rng(seed).permutation(len(space))[-_PROBES:]
    space = space.take(probes)
    points = points[probes] / (np.abs(points[probes]).max() or 1.0)
    first, second = np.triu_indices(len(points), 1)
    true = space.distances(np.arange(len(points)))[first, second]
    apart = np.hypot(*(points[first] - points[second]).T)
    pairs = pd.DataFrame({"true": true / (true.max() or 1.0), "map": apart})
    ranks = pairs.round(9).rank()
    varies = ranks.nunique() > 1
    return float(ranks.corr().iloc[0, 1]) if varies.all() else float(not varies.any())


def _centred(points: Floats) -> Floats:
    scaled = points / (np.abs(points).max() or 1.0)
    return scaled - scaled.mean(axis=0)
