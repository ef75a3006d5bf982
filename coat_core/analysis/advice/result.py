"""What the advice holds, and how it shows itself."""

from dataclasses import dataclass

import pandas as pd

from coat_core.analysis.advice.wording import capitalised
from coat_core.cases.cases import Cases
from coat_core.cases.meanings import Meanings
from coat_core.cases.structure import Hint
from coat_core.measures import FittedMeasure
from coat_core.model.estimators import CoATClassifier, CoATRegressor
from coat_core.results import Result
from coat_core.validation.own_rows import OwnRows
from coat_core.voting.scoring import SCORE_WORDS


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Result):
    """One measure and one model for a table, and how well they predict rows that they never saw.

    Attributes
    ----------
    measure : measure
        Fitted on all rows, or on a sample of a large table. Pass it wherever a measure is named, or to `save_measure`.
    model : CoATClassifier or CoATRegressor
        The vote of all the rows under that measure. The score is this model's. Pass it to `save_model`.
    name, words : str
        The measure's name in `frame`, and the measure said by its columns, as words that follow "Compare rows".
    score, interval : float, (float, float)
        The score to expect on new rows, and its 95% interval.
    score_name : str
        Which score that is.
    k : int
        How many of the nearest cases hold nine tenths of the vote, or all of a plain one.
    baseline : float
        The score of always giving the commonest class, or the mean.
    other_score : float or None
        If groups or time were noticed and applied, the score without them.
    plain : str
        The name in `frame` of the other baseline: z-scored Euclidean, if the table has ordinary columns.
    found : bool
        Whether the model's squared error is below that of always guessing, by more than chance would explain.
    headline, details : str, list of str
        The advice in a few sentences, and its reasons.
    weights : series
        Each column's mean share of the distance between two random rows, largest first. They add up to 1.
    meanings : dict
        The orders, cycles and places in use, whether given or noticed.
    cases : Cases
        The rows that were used, with the groups and the time that were applied.
    tested : OwnRows
        The rows that were held out, each with the measure that was fitted without it. `map_advice` draws them.
    frame : DataFrame
        The candidates, with the advised one first and the others by score: `measure`, `words`, `score`, the
        inversion `rate` and `gamma`, all on held-out rows. `gamma` adds up Γ among up to 300 rows of each fold.
    class_scores : DataFrame
        For each `class`, its `rows`, how many were `tested`, and the share of those that were predicted `right`.
    hints : list
        Groups, time, unused text or a give-away that was noticed: its `kind`, `column` and `message`, and whether it
        was `applied`.
    notes : list of str
        The hints' messages, then what was assumed and which rows were used.

    Examples
    --------
    >>> advice = cc.advise(cc.load_dataset("iris"), "species")
    >>> advice.score_name, round(advice.baseline, 2)
    ('accuracy', 0.33)
    """

    measure: FittedMeasure
    model: CoATClassifier | CoATRegressor
    cases: Cases
    tested: OwnRows
    name: str
    words: str
    score: float
    interval: tuple[float, float]
    score_name: str
    baseline: float
    other_score: float | None
    found: bool
    plain: str
    headline: str
    details: list[str]
    weights: pd.Series
    frame: pd.DataFrame
    class_scores: pd.DataFrame
    hints: list[Hint]
    notes: list[str]

    @property
    def k(self) -> int:
        return self.model.predictor_.vote.reach

    @property
    def meanings(self) -> Meanings:
        return self.cases.meanings

    @property
    def explanation(self) -> str:
        return " ".join(self.details)

    def readable(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`frame`, and `class_scores` with the hardest class first, as text under plain headings."""
        form = "{:.3f}" if self.score_name == "r2" else "{:.1%}"
        measures = {
            "Measure": self.frame["words"].map(capitalised),
            "Name": self.frame["measure"],
            capitalised(SCORE_WORDS[self.score_name]): self.frame["score"].map(form.format),
        }
        if not self.frame["rate"].hasnans:
            measures["Inversion rate"] = self.frame["rate"].map("{:.3f}".format)
            measures["Γ"] = self.frame["gamma"].map("{:,}".format)
        classes = self.class_scores.sort_values("right", kind="stable")
        by_class = {
            "Class": classes["class"].map(str),
            "Rows": classes["rows"].map("{:,}".format),
            "Predicted right": classes["right"].map("{:.0%}".format),
        }
        return pd.DataFrame(measures), pd.DataFrame(by_class)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.headline, self.frame.drop(columns="words")
