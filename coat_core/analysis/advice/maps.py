"""The same held-out rows mapped twice: as their raw numbers place them, and as the advised measure does."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.advice.result import Advice
from coat_core.analysis.embedding import CaseMap, as_new_rows, embed
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.measures import FittedMeasure, fit_measure
from coat_core.measures.naming import column_words
from coat_core.results import Result
from coat_core.validation.candidates import RAW
from coat_core.validation.own_rows import FoldedSpace, OwnRows
from coat_core.validation.selection import select_vote
from coat_core.voting.scoring import Scoring
from coat_core.voting.vote import votes_for

_MOST_MAPPED = 600  # More dots hide each other, and are slow to draw.


@dataclass(frozen=True, eq=False)
class ScoredMap:
    """`words` follow "Compare rows", and `score` is the measure's on new rows."""

    title: str
    words: str
    score: float
    map: CaseMap


@dataclass(frozen=True, eq=False, repr=False)
class AdviceMaps(Result):
    """What `map_advice` drew. `plot()` shows both maps, and `plot("raw")` or `plot("advised")` shows one.

    Attributes
    ----------
    raw, advised : ScoredMap
        Each has its measure in `words`, its `score` on new rows, and the rows' places in `map.points`.
    cases : Cases
        The rows on the maps.
    about : str
        Which rows those are, and how far to trust the picture.
    """

    raw: ScoredMap
    advised: ScoredMap
    cases: Cases
    classes: list[Any]
    scoring: Scoring
    about: str

    @property
    def frame(self) -> pd.DataFrame:
        """Each row's number, its outcome, and its place on each map."""
        places = np.hstack([self.raw.map.points, self.advised.map.points])
        frame = pd.DataFrame(places, self.cases.X.index, ["raw x", "raw y", "advised x", "advised y"])
        frame.insert(0, "row", self.cases.row_numbers)
        frame.insert(1, "outcome", self.cases.outcomes.as_shown(self.cases.outcomes.values))
        return frame

    def _summary(self) -> tuple[str, pd.DataFrame]:
        scores = [f"{side.title}: {self.scoring.quote(self.scoring.format(side.score))}." for side in self.sides]
        return " ".join(scores), self.frame

    @property
    def sides(self) -> tuple[ScoredMap, ScoredMap]:
        return self.raw, self.advised


def map_advice(advice: Advice, *, seed: int = 0) -> AdviceMaps:
    """Map the rows that an advice was tested on, under Euclidean distance on the raw numbers and under its measure.

    Each row is placed by a measure that was fitted without it, so a table of noise looks like noise. This is ours.

    Parameters
    ----------
    advice : Advice
    seed : int
        The one that `advise` was given, so that both scores come from the same rows.

    Returns
    -------
    AdviceMaps

    Examples
    --------
    >>> maps = cc.map_advice(cc.advise(cc.load_dataset("wine"), "cultivar"))
    >>> maps.raw.score < 0.8 < 0.9 < maps.advised.score
    True
    """
    tested, scoring = advice.tested, advice.model.predictor_.scoring
    drawn = np.sort(np.random.default_rng(seed).permutation(len(tested.cases))[:_MOST_MAPPED])
    shown = OwnRows(tested.cases.take(drawn), tested.measures, tested.folds[drawn])
    advised_map = _held_out_map(advice.measure, shown, seed)

    has_numbers = bool(ordinary_columns(advice.cases.X))
    name = RAW if has_numbers else advice.plain
    raw = fit_measure(name, advice.cases)
    scores = advice.frame.set_index("measure")["score"]
    if name not in scores:  # With shares that the user insists on, it does not compete.
        scores[name] = select_vote(advice.cases, raw, votes_for(advice.model.k), scoring, seed).choice.score
    raw_words = column_words(raw.mean_shares(shown.cases.X))
    raw_map = embed(raw.space(shown.cases.X), seed=seed)

    which = "The same rows" if len(drawn) == len(advice.cases) else f"The same {len(drawn):,} held-out rows"
    about = f"{which}, drawn so that near dots are similar rows. A flat map can only approximate a measure."
    if advice.measure.is_learned:
        about += " Each row is placed by a measure that was learned without it."
    return AdviceMaps(
        raw=ScoredMap("The raw numbers" if has_numbers else "The usual measure", raw_words, scores[name], raw_map),
        advised=ScoredMap(
            "The advised measure" if advice.found else "The best measure", advice.words, advice.score, advised_map
        ),
        cases=shown.cases,
        classes=advice.cases.outcomes.levels.tolist() if advice.cases.outcomes.has_classes else [],
        scoring=scoring,
        about=about,
    )


def _held_out_map(measure: FittedMeasure, rows: OwnRows, seed: int) -> CaseMap:
    folds = np.unique(rows.folds)
    if measure.is_learned and len(folds) == 1:
        return embed(rows.measures[folds[0]].space_of(rows.cases), seed=seed)
    whole = embed(measure.space_of(rows.cases), seed=seed)
    if not measure.is_learned:
        return whole
    spaces = tuple(rows.measures[fold].space_of(rows.cases) for fold in folds)
    return as_new_rows(FoldedSpace(spaces, np.searchsorted(folds, rows.folds)), whole.points, seed)
