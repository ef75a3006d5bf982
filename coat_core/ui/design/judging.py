"""How a measure is judged against the stock ones, so that it shows the same figures before and after it is saved."""

from dataclasses import dataclass

from coat_core.analysis.ranking.comparison import Comparison
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.measures import FittedMeasure
from coat_core.measures.mixed import default_measures
from coat_core.parallel import Progress
from coat_core.ui.cache import remember
from coat_core.ui.selection import Data

_ROWS = 1_500  # Few enough that a change shows at once.


@dataclass(frozen=True)
class Contest:
    """The measure called `name` against some stock `rivals`: on a fixed sample of `most` rows, or else in a race."""

    data: Data
    name: str
    rivals: list[str]
    most: int | None = None

    def judge(self, measure: str | FittedMeasure, progress: Progress | None = None) -> Comparison:
        cases = self.data.sample(self.most) if self.most else self.data.cases
        measures = {self.name: measure} | {rival: rival for rival in self.rivals}
        return Comparison(rank_cases(cases, measures, exact=bool(self.most), progress=progress), self.name)

    @property
    def code(self) -> str:
        """Python that judges the variable `measure`."""
        options = self.data.structure_code("some") + ", exact=True" * bool(self.most)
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
    some, doing = data.sample(_ROWS), "Finding the best stock measure"
    return remember(data.scope, "best stock", lambda progress: rank_cases(some, progress=progress).best, doing)
