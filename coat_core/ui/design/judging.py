"""How a measure is judged against the stock ones, so that it shows the same figures before and after it is saved."""

from dataclasses import dataclass
from typing import Any

from coat_core.analysis.ranking.comparison import Comparison
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.analysis.ranking.trial import RANKING_SIZES
from coat_core.measures import FittedMeasure
from coat_core.measures.mixed import default_measures
from coat_core.parallel import Progress
from coat_core.ui.cache import computed
from coat_core.ui.measures import Picked
from coat_core.ui.selection import Data

_ROWS = 1_500  # Few enough that a change shows at once.


@dataclass(frozen=True)
class Contest:
    """The measure called `name` against some stock `rivals`: on a fixed sample of `most` rows, or else in a race.

    The race has the rounds of a learned measure's trial. A clock would pick another sample each time.
    """

    data: Data
    name: str
    rivals: list[str]
    most: int | None = None

    def judge(self, measure: str | FittedMeasure, progress: Progress | None = None) -> Comparison:
        cases = self.data.sample(self.most) if self.most else self.data.cases
        measures = {self.name: measure} | {rival: rival for rival in self.rivals}
        return Comparison(rank_cases(cases, measures, progress=progress, **self._rounds), self.name)

    def judged(self, measure: Picked) -> Comparison:
        def judge(contest: Contest, measure: Picked, progress: Progress) -> Comparison:
            return contest.judge(measure.measure, progress)

        return computed(judge, self, measure, doing="Ranking the measure")

    @property
    def _rounds(self) -> dict[str, Any]:
        return {"exact": True} if self.most else {"sizes": list(RANKING_SIZES)}

    @property
    def code(self) -> str:
        """Python that judges the variable `measure`."""
        options = self.data.structure_code("some")
        options += "".join(f", {name}={value}" for name, value in self._rounds.items())
        return (
            f"some = {self.data.sample_code(self.most) if self.most else 'cases'}\n"
            f"measures = {{{self.name!r}: measure, **{{name: name for name in {self.rivals!r}}}}}\n"
            f"ranking = cc.rank_measures(some.X, some.y, measures, some.outcome{options})\nprint(ranking.frame)"
        )


def quick_contest(data: Data, name: str) -> Contest:
    """For a hand-built measure, which is judged again after each edit."""
    return Contest(data, name, [best_stock(data)], _ROWS)


def full_contest(data: Data, name: str) -> Contest:
    return Contest(data, name, [rival for rival in default_measures(data.X) if rival != name])


def best_stock(data: Data) -> str:
    def race(data: Data, progress: Progress) -> str:
        return rank_cases(data.sample(_ROWS), sizes=RANKING_SIZES, progress=progress).best

    return computed(race, data, doing="Finding the best stock measure")
