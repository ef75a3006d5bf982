"""How near is near: a distance set against those between a table's own neighbours. This is ours, not the papers'."""

from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.structure import Structure
from coat_core.measures.keys import order_keys
from coat_core.measures.neighbours import nearest
from coat_core.measures.space import Space

_NEIGHBOURS = 5
_FAR_QUANTILE = 0.99
_FEWEST_SAMPLED, _MOST_SAMPLED, _SAMPLE_SECONDS = 100, 2_000, 0.3


@dataclass(frozen=True, eq=False)
class Closeness:
    """`usual` holds the rising distances from cases to their five nearest. Beyond `limit`, a nearest case is far."""

    usual: Floats
    limit: float

    @classmethod
    def of(cls, space: Space, structure: Structure | None = None, among: Flags | None = None) -> "Closeness":
        """Measure a seeded sample of the cases. Exact copies are passed over, or they would make all else look far.

        With `among`, any case may be sampled, but only the flagged ones are its neighbours.
        """
        affordable = _SAMPLE_SECONDS / (len(space) * (space.pair_seconds + 1e-9))
        sampled = np.random.default_rng(0).permutation(len(space))
        sampled = sampled[: int(np.clip(affordable, _FEWEST_SAMPLED, _MOST_SAMPLED))]

        def differs(anchors: Integers) -> Flags:
            allowed = (space.separations(sampled[anchors]) > 0) & (structure or Structure()).allows(sampled[anchors])
            return allowed if among is None else allowed & among

        distances = nearest(space, _NEIGHBOURS, space.take(sampled), allowed=differs).distances
        first = distances[np.isfinite(distances[:, 0]), 0]
        limit = float(np.quantile(first, _FAR_QUANTILE)) if len(first) else 0.0
        return cls(np.sort(distances[np.isfinite(distances)]), limit)

    def percentiles(self, distances: Floats) -> Floats:
        """From 0 to 100: the share of the usual distances that are smaller, where an equal one counts half."""
        if not len(self.usual):
            return np.where(distances > 0, 100.0, 0.0)
        usual, keys = order_keys(self.usual), order_keys(distances)
        return 50 * (np.searchsorted(usual, keys, "left") + np.searchsorted(usual, keys, "right")) / len(usual)

    def is_far(self, distances: Floats) -> Flags:
        """For each query's distance to its nearest case: whether 99% of the table's rows have a closer neighbour."""
        return order_keys(distances) > order_keys(np.array([self.limit]))
