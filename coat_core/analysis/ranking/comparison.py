"""Say how one measure stands against the others in a ranking."""

from dataclasses import dataclass

import pandas as pd

from coat_core.analysis.ranking.ranking import Ranking
from coat_core.measures.naming import measure_words


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The measure called `name`, against the best other one in `ranking`."""

    ranking: Ranking
    name: str

    @property
    def own(self) -> pd.Series:
        return self.ranking.frame[self.ranking.frame["measure"] == self.name].iloc[0]

    @property
    def others(self) -> pd.DataFrame:
        return self.ranking.frame[self.ranking.frame["measure"] != self.name]

    @property
    def better(self) -> bool:
        """Whether its rate is lower than every other measure's, by more than chance would explain."""
        return self.ranking.best == self.name and not self.others["tied_with_best"].any()

    def sentence(self, subject: str) -> str:
        """The verdict, for a ranking whose other measures are stock ones."""
        own, rival = self.own, self.others.iloc[0]
        words = measure_words(rival["measure"])
        rates = f"its inversion rate is {own['rate']:.3f}, against {rival['rate']:.3f} for {words}"
        if self.better:
            return f"{subject} beats the best stock measure: {rates}."
        if own["rate"] < rival["rate"]:
            return f"{subject} is not clearly better than the best stock measure: {rates}, which may be luck."
        return f"{subject} is no better than the best stock measure: {rates}."
