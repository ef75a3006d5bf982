"""The one count that judges a hand-built measure, so that it shows the same figures before and after it is saved."""

from coat_core.analysis.ranking.comparison import Comparison
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.measures import FittedMeasure
from coat_core.parallel import Progress
from coat_core.ui.cache import remember
from coat_core.ui.selection import Data

_ROWS = 1_500  # Few enough that a change shows at once.


def judge(data: Data, measure: FittedMeasure, name: str) -> Comparison:
    """The measure beside the best stock one, on a fixed sample."""
    some, stock = data.sample(_ROWS), best_stock(data)
    return Comparison(rank_cases(some, {name: measure, stock: stock}, exact=True), name)


def judge_code(data: Data, name: str) -> str:
    stock = best_stock(data)
    return (
        f"some = cc.sample_cases(cases, {_ROWS})\nmeasures = {{{name!r}: measure, {stock!r}: {stock!r}}}\n"
        f"ranking = cc.rank_measures(some.X, some.y, measures, some.outcome, exact=True{data.structure_code('some')})\n"
        "print(ranking.frame)"
    )


def best_stock(data: Data) -> str:
    some = data.sample(_ROWS)

    def rank(progress: Progress) -> str:
        return rank_cases(some, progress=progress).best

    return remember(data.scope, "best stock", rank, "Finding the best stock measure")
