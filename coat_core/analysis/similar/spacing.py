"""Near-duplicates and isolated rows: those much nearer to another row than is usual, or much farther. This is ours."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from coat_core.analysis.similar.voters import Voters
from coat_core.arrays import Flags
from coat_core.errors import InputError, counted
from coat_core.measures import Space
from coat_core.measures.closeness import Closeness
from coat_core.measures.neighbours import nearest
from coat_core.parallel import Progress
from coat_core.results import Result

_DUPLICATE_SHARE, _CROWD = 0.1, 10
_FENCE_QUARTILE_RANGES, _LEAST_ISOLATION = 3.0, 1.5


@dataclass(frozen=True, eq=False, repr=False)
class Spacing(Result):
    """How far each row is from its nearest.

    Attributes
    ----------
    duplicates : data frame
        Pairs of a `row` and its `twin`, the nearest first, with their `distance` and whether they have the
        `same_outcome`. It is within a tenth of the usual distance between neighbours, and of the row's tenth nearest.
    isolated : data frame
        Each `row` whose `nearest` other is beyond `isolation_limit`, the farthest first, with that `distance` and how
        many `times_usual` it is.
    distances : series
        Each row's distance to its nearest.
    """

    duplicates: pd.DataFrame
    isolated: pd.DataFrame
    distances: pd.Series
    isolation_limit: float

    @property
    def headline(self) -> str:
        twins, copies, alone = int(self.has_twin.sum()), int((self.distances == 0).sum()), len(self.isolated)
        exact = f" (an exact one for {'all' if copies == twins else f'{copies:,}'})" if copies else ""
        first = f"{twins:,} rows have a near-duplicate{exact}" if twins else "No row has a near-duplicate"
        second = counted(alone, "row is", "rows are") if alone else "none is"
        differing = int(self.duplicates["same_outcome"].eq(False).sum()) if "same_outcome" in self.duplicates else 0
        third = f" The outcomes differ in {counted(differing, 'pair')}." if differing else ""
        return f"{first}, and {second} far from all others.{third}"

    @property
    def has_twin(self) -> Flags:
        return np.asarray(
            self.distances.index.to_flat_index().isin([*self.duplicates["row"], *self.duplicates["twin"]])
        )

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.headline, self.duplicates if len(self.duplicates) else self.isolated


def measure_spacing(space: Space, index: pd.Index, voters: Voters | None, progress: Progress | None) -> Spacing:
    if len(space) < 2:
        raise InputError("One row has no other to be compared with. Give at least two.")
    found = nearest(space, min(_CROWD, len(space) - 1), progress=progress)
    others, distances = found.cases[:, 0], found.distances[:, 0]
    usual = Closeness.of(space).usual
    low, median, high = np.quantile(usual, [0.25, 0.5, 0.75]) if len(usual) else np.zeros(3)
    # Tukey's outer fence. Whole numbers can put all three quartiles at one distance, hence the second term.
    fence = max(high + _FENCE_QUARTILE_RANGES * (high - low), _LEAST_ISOLATION * median)
    labels, rows = index.to_flat_index(), np.arange(len(space))

    # In a crowded part of the table, rows are near without being copies. A twin must stand out from that crowd too.
    near = distances <= _DUPLICATE_SHARE * np.minimum(median, found.distances[:, -1])
    twins = rows[near & ~(near[others] & (others[others] == rows) & (others < rows))]
    twins = twins[np.argsort(distances[twins], kind="stable")]
    duplicates = pd.DataFrame({"row": labels[twins], "twin": labels[others[twins]], "distance": distances[twins]})
    if voters and voters.labelled.outcomes.has_classes:
        own, other = voters.codes[twins], voters.codes[others[twins]]
        duplicates["same_outcome"] = pd.arrays.BooleanArray(own == other, (own < 0) | (other < 0))

    alone = rows[distances > fence]
    alone = alone[np.argsort(-distances[alone], kind="stable")]
    isolated = pd.DataFrame({"row": labels[alone], "nearest": labels[others[alone]], "distance": distances[alone]})
    isolated["times_usual"] = isolated["distance"] / median
    spread = pd.Series(distances, index, name="distance")
    return Spacing(duplicates, isolated, spread, float(fence))
