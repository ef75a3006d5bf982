"""From a table to one measure, with a score that holds on new rows. This is ours, not the papers'."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.advice import wording
from coat_core.analysis.advice.choice import Choice, choose
from coat_core.analysis.advice.hints import Hint, find_hints, with_copies_together
from coat_core.analysis.advice.scoring import SCORE_WORDS, Scoring
from coat_core.analysis.advice.validation import Validation, validate
from coat_core.analysis.data_checks import giveaways
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.kinds import feature_kind, with_lone_texts
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.sampling import Sampler
from coat_core.errors import InputError
from coat_core.measures import FittedMeasure, fit_measure
from coat_core.measures.kinds.seen_rows import FittedToOutcome
from coat_core.measures.mixed import default_measures, has_compounds, ordinary_columns
from coat_core.parallel import Progress, notebook_progress, one_blas_thread, part_of
from coat_core.results import Result

PLAIN = "euclidean:zscore"
FEWEST_ROWS = 10
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000
_ROWS_FOR_WEIGHTS = 200


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Choice, Result):
    """One measure to use, and how well its nearest neighbours predict rows that it never saw.

    Attributes
    ----------
    measure : measure
        Fitted on all rows, or on a sample of a large table. Pass it wherever a measure is named, or to `save_measure`.
    name, words : str
        Its name in `frame`, and what a sentence calls it.
    score, interval : float, (float, float)
        The score to expect on new rows, and its 95% interval.
    score_name, k : str, int
        Which score that is, and how many neighbours vote.
    baseline : float
        The score of always giving the commonest class, or the mean.
    plain : str
        The name in `frame` of the other baseline: z-scored Euclidean, if the table has ordinary columns.
    found : bool
        Whether the score is above `baseline` by more than chance would explain.
    headline, details : str, list of str
        The advice in one sentence, and its reasons.
    frame : DataFrame
        The candidates, with the advised one first and the others by score: `measure`, `words`, `score`, and the
        inversion `rate`, both on held-out rows.
    class_scores : DataFrame
        For each `class`, its `rows`, how many were `tested`, and the share of those that were predicted `right`.
    hints : list
        Groups, time, unused text or a give-away that was noticed, each with its `kind`, `column` and `message`.
    notes : list of str
        The hints' messages, then what was assumed and which rows were used.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("iris"), "species")
    >>> advice = cc.advise(cases.X, cases.y)
    >>> advice.score_name, advice.k, round(advice.baseline, 2)
    ('accuracy', 5, 0.33)
    """

    measure: FittedMeasure
    words: str
    score_name: str
    k: int
    plain: str
    headline: str
    details: list[str]
    frame: pd.DataFrame
    class_scores: pd.DataFrame
    hints: list[Hint]
    notes: list[str]
    _some_rows: pd.DataFrame

    @cached_property
    def weights(self) -> pd.Series:
        """Each column's mean share of the distance between two random rows, largest first. They add up to 1."""
        return self.measure.mean_shares(self._some_rows).rename("weight")

    @property
    def explanation(self) -> str:
        """The `details`, and the columns that count most if those were learned."""
        telling = self.found and self.measure.is_learned and len(self.weights) > 1
        return " ".join([*self.details, *([wording.leading_columns(self.weights)] if telling else [])])

    def readable(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`frame`, and `class_scores` with the hardest class first, as text under plain headings."""
        form = "{:.3f}" if self.score_name == "r2" else "{:.1%}"
        classes = self.class_scores.sort_values("right", kind="stable")
        measures = {
            "Measure": self.frame["words"].map(wording.capitalised),
            "Name": self.frame["measure"],
            wording.capitalised(SCORE_WORDS[self.score_name]): self.frame["score"].map(form.format),
            **({} if self.frame["rate"].hasnans else {"Inversion rate": self.frame["rate"].map("{:.3f}".format)}),
        }
        by_class = {
            "Class": classes["class"].map(str),
            "Rows": classes["rows"].map("{:,}".format),
            "Predicted right": classes["right"].map("{:.0%}".format),
        }
        return pd.DataFrame(measures), pd.DataFrame(by_class)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return " ".join([self.headline, *(hint.message for hint in self.hints)]), self.frame.drop(columns="words")


def advise(
    X: Any,
    y: Any,
    *,
    outcome: OutcomeChoice = "auto",
    k: int = 5,
    score: str = "auto",
    groups: Any = None,
    time: Any = None,
    sentences: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Advice:
    """Find the measure whose nearest neighbours best predict new rows, among stock and learned ones.

    Parameters
    ----------
    X, y, outcome
        As in `complexity`. It takes 10 rows with an outcome, and learns measures from 30 on.
    k : int
        How many neighbours vote.
    score : str
        'accuracy', 'balanced_accuracy' or 'r2'. For classes, 'auto' is balanced if one of them is rare.
    groups, time : a value for each row, or a column's name
        Rows of one group never vouch for each other, and with time only earlier rows vouch for later ones.
    sentences : str, optional
        A sentence model's measure, as `fetch_sentence_model` names it, to try on texts too.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    Advice
        The `measure`, its `score` and `interval` on rows that neither fitted nor chose it, and a `headline`.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("wine"), "cultivar")
    >>> advice = cc.advise(cases.X, cases.y)
    >>> advice.found, advice.score > 0.9
    (True, True)
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time)
    progress = progress or notebook_progress("Learning and testing measures")
    return advise_cases(cases, k=k, score=score, sentences=sentences, seed=seed, progress=progress)


def advise_cases(
    cases: Cases,
    table: pd.DataFrame | None = None,
    *,
    k: int = 5,
    score: str = "auto",
    sentences: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Advice:
    """`table` is the frame that the cases were chosen from. Its other columns may give hints."""
    scoring = Scoring.of(cases.outcomes, score, k)
    if len(cases) < FEWEST_ROWS:
        raise InputError(
            f"Testing a measure on held-out rows takes {FEWEST_ROWS} rows with an outcome, and there are {len(cases)}. "
            "Add rows to get advice."
        )
    most = int(np.clip(_MOST_CELLS // max(cases.X.shape[1], 1), 2_000, _MOST_ROWS))
    drawn = Sampler(cases.outcomes, seed).draw(most, rare_share=0.05 * scoring.balanced)
    sample = _with_fixed_kinds(cases.take(drawn.cases))
    stock = sorted(default_measures(sample.X, sentences), key=lambda name: name != PLAIN)
    with one_blas_thread():
        sample = with_copies_together(sample, seed)
        hints = find_hints(sample, table, seed) + _giveaway_hints(sample)
        validation = validate(sample, stock, scoring, seed, sentences, part_of(progress, 0.05, 0.95))
        choice = choose(validation, scoring, seed)
    measure = validation.learned.get(choice.name) or fit_measure(choice.name, sample)
    if isinstance(measure, FittedToOutcome) and measure.is_learned:
        measure = measure.remembering(sample)
    mixed = has_compounds(sample) and bool(ordinary_columns(sample.X))
    words = {name: wording.candidate_words(name, validation.learned.get(name), mixed) for name in validation.credits}
    yardstick = None if choice.name == stock[0] else (words[stock[0]], choice.scores[stock[0]])
    notes = [
        *(hint.message for hint in hints),
        *sample.notes,
        *wording.method_notes(choice, validation, len(sample), cases, seed),
        *(fit_measure(stock[0], sample) if measure.is_learned else measure).notes,
    ]
    return Advice(
        **vars(choice),
        measure=measure,
        words=words[choice.name],
        score_name=scoring.name,
        k=scoring.k,
        plain=stock[0],
        headline=wording.headline(choice, words[choice.name], yardstick, scoring, cases),
        details=wording.details(choice, words, validation.rates, scoring, cases),
        frame=_frame(choice, validation, words),
        class_scores=_class_scores(validation, choice.name, cases),
        hints=hints,
        notes=notes,
        _some_rows=sample.X.iloc[np.random.default_rng(seed).permutation(len(sample))[:_ROWS_FOR_WEIGHTS]],
    )


def _giveaway_hints(cases: Cases) -> list[Hint]:
    ordinary = cases.X.loc[:, cases.X.columns.isin(ordinary_columns(cases.X))]
    found = giveaways(ordinary, cases.outcomes, cases.target) if ordinary.size else None
    return [Hint("giveaway", found.columns[0], found.message)] if found else []


def _with_fixed_kinds(cases: Cases) -> Cases:
    """Put each column's kind in its type. In a fold's fewer rows, categories could pass for an identifier."""
    X = with_lone_texts(cases.X).copy(deep=False)
    for place in [place for place, dtype in enumerate(X.dtypes) if dtype.kind in "OU"]:
        if feature_kind(cells := X.iloc[:, place]) == "categorical" and cells.map(np.isscalar, "ignore").all():
            X.isetitem(place, cells.astype("category"))
    fixed = replace(cases, X=X)
    vars(fixed).update(outcomes=cases.outcomes, structure=cases.structure)
    return fixed


def _frame(choice: Choice, validation: Validation, words: dict[str, str]) -> pd.DataFrame:
    frame = pd.DataFrame({"words": pd.Series(words), "score": choice.scores, "rate": validation.rates})
    frame.loc[choice.name, "score"] = choice.score
    others = choice.scores.drop(choice.name).sort_values(ascending=False, kind="stable").index
    return frame.loc[[choice.name, *others]].rename_axis("measure").reset_index()


def _class_scores(validation: Validation, name: str, cases: Cases) -> pd.DataFrame:
    truth = validation.tested.outcomes
    if not truth.has_classes:
        return pd.DataFrame(columns=["class", "rows", "tested", "right"])
    right = np.bincount(truth.codes, validation.credits[name], len(truth.levels)) / np.maximum(truth.sizes, 1)
    frame = pd.DataFrame({"class": truth.levels, "rows": cases.outcomes.sizes, "tested": truth.sizes, "right": right})
    return frame[frame["tested"] > 0].reset_index(drop=True)
