"""The cases that were found for some queries, with their reasons and the finding in words."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.places import Surroundings, cases_around
from coat_core.analysis.similar.search import Search
from coat_core.arrays import Integers
from coat_core.cases.meanings import Place
from coat_core.errors import InputError, counted
from coat_core.measures import FittedMeasure
from coat_core.measures.closeness import Closeness
from coat_core.model.predictor import Predictor
from coat_core.results import Result
from coat_core.tables.display import cell_text

_NOTABLE_SHARE = 0.15
_MOST_PLAUSIBLE = 5


@dataclass(frozen=True, eq=False, repr=False)
class Retrieval(Result):
    """What `CaseFinder.retrieve` found.

    Attributes
    ----------
    frame : data frame
        `query`, `rank`, `case`, `distance`, the case's `outcome`, its `weight` in the vote, and `percentile`: the
        share, from 0 to 100, of the distances between the table's own neighbours that are smaller.
    answers : data frame
        A row a query: its own `outcome`, the `suggested` one, that class's share of the `vote`, whether another class
        is `tied` with it, and whether nothing is close, so that it is `far`. The other columns are those of the
        model's `answer`: the chances and the `plausible` classes, or `low` and `high`; and the `warning`.
    level : float
        How often the range, or the plausible classes, should hold the truth.
    queries, cases : data frame
        The features of the queries, and those of the case in each row of `frame`.
    warning : str or None
        Says if nothing is close, or if a query has no known value.
    notes : list of str
    measure : FittedMeasure
        The one under which the first query was answered.
    names : series or None
        The identifiers of the `cases`, if they are known.
    """

    frame: pd.DataFrame
    answers: pd.DataFrame
    queries: pd.DataFrame
    cases: pd.DataFrame
    warning: str | None
    notes: list[str]
    level: float
    target: str
    names: pd.Series | None
    counts: Integers
    are_cases: bool
    other_outcome: bool
    _searches: list[tuple[Search, int]]
    """For each query, the search that answered it, and its position there."""

    @property
    def measure(self) -> FittedMeasure:
        return self._searches[0][0].bases.judging.measure

    @property
    def closeness(self) -> Closeness:
        return self._searches[0][0].bases.judging.closeness

    @property
    def predictor(self) -> Predictor | None:
        """What answered the first query, if the cases have outcomes."""
        judging = self._searches[0][0].bases.judging
        return judging if isinstance(judging, Predictor) else None

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each column's share of the distance in each row of `frame`. An unknown value has none."""
        columns = self.measure.columns
        if not (len(self.frame) and columns):
            return pd.DataFrame(index=self.frame.index, columns=columns, dtype=float)
        ends = np.cumsum(self.counts)
        parts = [
            search.bases.judging.shares(search.asked, place, self.cases.iloc[end - count : end])
            for (search, place), end, count in zip(self._searches, ends, self.counts, strict=True)
            if count
        ]
        return pd.concat(parts, ignore_index=True).fillna(0.0)

    def first(self) -> "Retrieval":
        """The part that is about the first query."""
        if len(self.queries) == 1:
            return self
        count = self.counts[0]
        by_case = {"frame": self.frame, "cases": self.cases, "names": self.names}
        by_query = {"answers": self.answers, "queries": self.queries}
        parts: dict[str, Any] = {name: part.iloc[:count] for name, part in by_case.items() if part is not None}
        parts |= {name: part.iloc[:1] for name, part in by_query.items()}
        warning = self.answers["warning"].iloc[0] or None
        return replace(self, **parts, warning=warning, counts=self.counts[:1], _searches=self._searches[:1])

    @property
    def answer(self) -> dict[str, Any] | None:
        """The first row of `answers`, if it has a suggested outcome."""
        answer = {name: cells.iloc[0] for name, cells in self.answers.items()}
        return None if pd.isna(answer.get("suggested")) else answer

    @property
    def headline(self) -> str:
        if len(self.queries) > 1:
            far = int(self.answers["far"].sum())
            return (
                f"Found {counted(len(self.frame), 'case')} for {len(self.queries):,} rows. "
                f"{f'For {far:,} of these rows, none' if far else 'For each row, at least one'} is close."
            )
        return self.headline_for(row_name(self.queries.index[0]) if self.are_cases else "this row")

    def headline_for(self, query: str) -> str:
        """The finding on the first query, which is called by these words."""
        if not len(self.frame):
            barred = " A row cannot use its own group or later rows." if self.are_cases else ""
            return f"No case is allowed for {query}.{barred} Loosen the filters, or try another row."
        nearest = row_name(self.frame["case"].iloc[0])
        if self.other_outcome:
            other = outcome_words(self.frame["outcome"].iloc[0])
            return f"The nearest case with another outcome is {nearest} ({other}). {self._difference()}"
        if (answer := self.answer) is None:
            return f"The case most like {query} is {nearest}. {self._difference()}"
        own = "" if pd.isna(answer.get("outcome")) else f" Its own outcome is {outcome_words(answer['outcome'])}."
        return f"The cases most like {query} suggest {self.answer_words}.{own}"

    @property
    def answer_words(self) -> str:
        """The first query's answer, with its chance or its range."""
        if (answer := self.answer) is None:
            return ""
        if "low" in answer:
            suggested, low, high = estimate_words(answer["suggested"], answer["low"], answer["high"])
            return f"{suggested}, in a range from {low} to {high}"
        tie = ", but another class has as much of the vote" if answer["tied"] else ""
        return f"{outcome_words(answer['suggested'])}, with a chance of {chance_words(answer['probability'])}{tie}"

    @property
    def confidence_words(self) -> str:
        """How far the first query's answer can be trusted, in a sentence or two."""
        if (answer := self.answer) is None or (predictor := self.predictor) is None:
            return ""
        if predictor.promise is None:
            return "There are too few cases to test how sure this answer is."
        if "low" in answer:
            return f"Such a range holds the true value for {self.level:.0%} of new rows."
        plausible = list(map(outcome_words, answer["plausible"][:_MOST_PLAUSIBLE]))
        if more := len(answer["plausible"]) - len(plausible):
            plausible.append(counted(more, "other"))
        words = f"Only {plausible[0]} is plausible."
        if len(plausible) > 1:
            words = f"{', '.join(plausible[:-1])} and {plausible[-1]} are plausible."
        words += f" The plausible classes include the true one for at least {self.level:.0%} of new rows."
        likeliest = max(chance for name, chance in answer.items() if name.startswith("chance of "))
        if answer["probability"] < likeliest * (1 - 1e-6):
            reason = "a rare class counts for more" if predictor.scoring.evens_classes else "the classes are weighted"
            words += f" The answer is not the likeliest class, because {reason}."
        return words

    @property
    def vote_words(self) -> str:
        """How much of the vote on the first query its listed cases hold, and what the others say."""
        if (answer := self.answer) is None or "weight" not in self.frame or not (count := self.counts[0]):
            return ""
        listed = self.frame.iloc[:count]
        held = listed["weight"].sum()
        subject = f"These {count:,} cases hold" if count > 1 else "This case holds"
        if (rest := 1 - held) < 0.005:
            return f"{subject} {'all' if rest < 1e-9 else 'almost all'} of the vote."
        voting = listed[listed["weight"] > 0]
        if "vote" in answer:
            support = answer["vote"] - voting["weight"][voting["outcome"] == answer["suggested"]].sum()
            verdict = f"{max(support, 0) / rest:.0%} of that goes to {outcome_words(answer['suggested'])}"
        else:
            mean = answer["suggested"] - ((voting["outcome"] - answer["suggested"]) * voting["weight"]).sum() / rest
            verdict = f"they suggest {estimate_words(mean, answer['low'], answer['high'])[0]}"
        return (
            f"{subject} {held:.0%} of the vote. Farther cases hold the other {1 - round(held, 2):.0%}, and {verdict}."
        )

    def cells_in(self, table: pd.DataFrame) -> pd.DataFrame:
        """The row of a table for each case in `frame`."""
        if not table.index.is_unique:
            raise InputError("The cases' index repeats a label, so they cannot be listed. Call reset_index before fit.")
        return table.loc[self.cases.index]

    def surroundings(self, table: pd.DataFrame | None = None) -> Surroundings | None:
        """Where the first query's cases lie around it, if the measure has a place and the query's is known."""
        first = self.first()
        place = next((each for each in self.measure.meanings.values() if isinstance(each, Place)), None)
        if place is None or not len(first.cases):
            return None
        try:
            return cases_around(first.queries, first.cases, table, place=place)
        except InputError:
            return None

    def reasons(self, most: int = 3) -> pd.Series:
        """For each row of `frame`, the columns with the largest shares, in words."""

        def words(shares: Any) -> str:
            largest = [place for place in np.argsort(-shares, kind="stable")[:most] if shares[place] >= 0.005]
            return ", ".join(f"{self.shares.columns[place]} {shares[place]:.0%}" for place in largest)

        return pd.Series([words(shares) for shares in self.shares.to_numpy()], dtype=str)

    def beside(self, other: "Retrieval") -> pd.DataFrame:
        """Each case's `rank` here and its `other_rank` under another measure. It lacks one where it was not found."""
        here, there = (found.frame[["query", "case", "rank"]] for found in (self, other))
        both = here.merge(there.rename(columns={"rank": "other_rank"}), "outer", ["query", "case"], sort=False)
        both = both.astype({"rank": "Int64", "other_rank": "Int64"})
        return both.sort_values(["query", "rank", "other_rank"], ignore_index=True)

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return " ".join(filter(None, [self.headline, self.warning])), self.frame

    def _difference(self) -> str:
        if self.frame["distance"].iloc[0] == 0:
            return "The measure sees no difference between them."
        if len(self.measure.columns) < 2:
            return ""
        shares = self.shares.iloc[0].sort_values(ascending=False, kind="stable")
        if not (names := [repr(str(name)) for name in shares.index[:2] if shares[name] >= _NOTABLE_SHARE]):
            return "They differ a little in many columns."
        return f"They differ most in {' and '.join(names)}."


def row_name(label: Hashable) -> str:
    """What a sentence calls a row. Whole numbers count from 0 in an index, and from 1 for users."""
    return f"row {int(label) + 1:,}" if isinstance(label, int | np.integer) else repr(str(label))


def outcome_words(outcome: Any) -> str:
    """A known outcome for a sentence. A label is quoted, and a number or a date is not."""
    if isinstance(outcome, float):
        return f"{outcome:,.0f}" if 1e5 <= abs(outcome) < 1e15 else f"{outcome:,.6g}"
    return cell_text(outcome) if isinstance(outcome, pd.Timestamp) else repr(cell_text(outcome))


def estimate_words(estimate: Any, low: Any, high: Any) -> list[str]:
    """An estimate and the ends of its range, with no more digits than the width of the range justifies."""
    values = [estimate, low, high]
    if isinstance(estimate, pd.Timestamp):
        unit = "D" if high - low > pd.Timedelta(days=2) or low == low.normalize() == high.normalize() else "min"
        return [cell_text(value.round(unit)) for value in values]
    if (digits := digits_for(high - low)) is None:
        return [outcome_words(float(value)) for value in values]
    return [f"{round(value, digits):z,.{max(digits, 0)}f}" for value in values]


def digits_for(width: float) -> int | None:
    """The decimals that give a range's width three digits, or None if it is too narrow or wide to write in full."""
    return 2 - math.floor(math.log10(width)) if 1e-6 < width < 1e15 else None


def chance_words(chance: float) -> str:
    return "over 99%" if chance > 0.995 else "under 1%" if chance < 0.005 else f"{chance:.0%}"
