"""Near-duplicates and isolated rows: those much nearer to another row than is usual, or much farther. This is ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.similar.voters import Voters
from coat_core.errors import InputError, counted
from coat_core.measures import Space
from coat_core.measures.closeness import Closeness
from coat_core.measures.neighbours import nearest
from coat_core.parallel import Progress
from coat_core.results import Result

_DUPLICATE_SHARE = 0.1
_FENCE_QUARTILE_RANGES, _LEAST_ISOLATION = 3.0, 1.5


@dataclass(frozen=True, eq=False, repr=False)
class Spacing(Result):
    """How far each row is from its nearest.

    Attributes
    ----------
    duplicates : data frame
        Pairs of a `row` and its `twin`, the nearest first, with their `distance` and whether they have the
        `same_outcome`. Each is within `duplicate_limit`, a tenth of the usual distance between neighbours.
    isolated : data frame
        Each `row` whose `nearest` other is beyond `isolation_limit`, the farthest first, with that `distance` and how
        many `times_usual` it is.
    distances : series
        Each row's distance to its nearest.
    """

    duplicates: pd.DataFrame
    isolated: pd.DataFrame
    distances: pd.Series
    duplicate_limit: float
    isolation_limit: float

    @property
    def headline(self) -> str:
        twins, copies = int((self.distances <= self.duplicate_limit).sum()), int((self.distances == 0).sum())
        alone = len(self.isolated)
        exact = f" ({'all' if copies == twins else f'{copies:,}'} of them an exact one)" if copies else ""
        first = f"{twins:,} rows have a near-duplicate{exact}" if twins else "No row has a near-duplicate"
        second = (
            f"{counted(alone, 'row is', 'rows are')} far from all others" if alone else "none is far from all others"
        )
        disagreeing = int(self.duplicates["same_outcome"].eq(False).sum()) if "same_outcome" in self.duplicates else 0
        return f"{first}, and {second}." + f" The outcomes differ in {counted(disagreeing, 'pair')}." * bool(
            disagreeing
        )

    def plot(self) -> Any:
        from coat_core.figures.similar import spacing_figure

        return spacing_figure(self)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.headline, self.duplicates if len(self.duplicates) else self.isolated


def measure_spacing(space: Space, index: pd.Index, voters: Voters | None, progress: Progress | None) -> Spacing:
    if len(space) < 2:
        raise InputError("One row has no other to be compared with. Give at least two.")
    others, distances = (part[:, 0] for part in nearest(space, 1, progress=progress))
    usual = Closeness.of(space).usual
    low, median, high = np.quantile(usual, [0.25, 0.5, 0.75]) if len(usual) else np.zeros(3)
    # Tukey's outer fence. Whole numbers can put all three quartiles at one distance, hence the second term.
    fence = max(high + _FENCE_QUARTILE_RANGES * (high - low), _LEAST_ISOLATION * median)
    labels, rows = index.to_flat_index(), np.arange(len(space))

    listed_twice = (others[others] == rows) & (others < rows)
    twins = rows[(distances <= _DUPLICATE_SHARE * median) & ~listed_twice]
    twins = twins[np.argsort(distances[twins], kind="stable")]
    duplicates = pd.DataFrame({"row": labels[twins], "twin": labels[others[twins]], "distance": distances[twins]})
    if voters and voters.outcome.has_classes:
        own, other = voters.codes[twins], voters.codes[others[twins]]
        duplicates["same_outcome"] = pd.arrays.BooleanArray(own == other, (own < 0) | (other < 0))

    alone = rows[distances > fence]
    alone = alone[np.argsort(-distances[alone], kind="stable")]
    isolated = pd.DataFrame({"row": labels[alone], "nearest": labels[others[alone]], "distance": distances[alone]})
    isolated["times_usual"] = isolated["distance"] / median
    spread = pd.Series(distances, index, name="distance")
    return Spacing(duplicates, isolated, spread, float(_DUPLICATE_SHARE * median), float(fence))
