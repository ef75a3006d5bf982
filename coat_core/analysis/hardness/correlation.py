"""How well single columns follow a numeric outcome. `points` are rows × columns, and `targets` run from 0 to 1."""

import numpy as np
from scipy.stats import rankdata

from coat_core.arrays import Floats

HIGH_CORRELATION = 0.9
SMALL_RESIDUAL = 0.1
MOST_TURNS = 100  # Each turn of rC4 ranks every remaining column again.


def correlation_measures(points: Floats, targets: Floats) -> dict[str, float]:
    """rC1 to rC4. The correlations are subtracted from 1, so that higher is harder."""
    signed, target_ranks = spearman(points.T, targets), rankdata(targets)
    rising = rankdata(np.where(signed < 0, -points, points), axis=0)
    best = np.argsort(-np.abs(signed), kind="stable")[:MOST_TURNS]
    return {
        "rC1": float(1 - np.abs(signed).max()),
        "rC2": float(1 - np.abs(signed).mean()),
        "rC3": min(_share_to_remove(column, target_ranks) for column in rising.T),
        "rC4": _share_unexplained(points[:, best], targets),
    }


def spearman(first: Floats, second: Floats) -> Floats:
    """Along the last axis, and 0 where one side never varies. Rounding makes equal correlations tie."""
    one, other = (rankdata(side, axis=-1) - (side.shape[-1] + 1) / 2 for side in (first, second))
    spreads = np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)
    return np.round((one * other).sum(axis=-1) / np.where(spreads > 0, spreads, 1.0), 12)


def _share_to_remove(ranks: Floats, target_ranks: Floats) -> float:
    """Remove the rows whose two ranks differ most, until the ranks that stay are highly correlated."""
    order = np.argsort(np.abs(ranks - target_ranks), kind="stable")
    x, y, kept = ranks[order] - ranks[order[0]], target_ranks[order] - target_ranks[order[0]], np.arange(len(order)) + 1

    def comoment(a: Floats, b: Floats) -> Floats:
        return np.asarray(np.cumsum(a * b) - np.cumsum(a) * np.cumsum(b) / kept)

    high = comoment(x, y) > (HIGH_CORRELATION + 1e-9) * np.sqrt(comoment(x, x) * comoment(y, y))  # 0.9 itself is not.
    return float(1 - kept[high].max(initial=0) / len(order))


def _share_unexplained(points: Floats, targets: Floats) -> float:
    """Each column in turn, the most correlated first, removes the rows that its straight line predicts closely."""
    size = len(targets)
    while points.size:
        best = np.abs(spearman(points.T, targets)).argmax()
        cells, values = points[:, best] - points[:, best].mean(), targets - targets.mean()
        slope = cells @ values / (cells @ cells) if np.ptp(points[:, best]) else 0.0
        far = np.abs(values - slope * cells) > SMALL_RESIDUAL
        points, targets = np.delete(points[far], best, axis=1), targets[far]
    return len(targets) / size
