"""Which past cases are like this one? Retrieval is the first step of case-based reasoning. Its details are ours."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from coat_core.analysis.similar.queries import Queries, positions_of
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.analysis.similar.spacing import Spacing, measure_spacing
from coat_core.analysis.similar.voters import Voters
from coat_core.cases.cases import as_cases, as_series, has_names
from coat_core.cases.estimator import TableEstimator, checked_rows
from coat_core.cases.meanings import MeaningChoice, without_outcome
from coat_core.cases.outcome import OutcomeChoice
from coat_core.errors import InputError, counted
from coat_core.measures import MeasureChoice, fit_measure, measure_notes
from coat_core.measures.closeness import Closeness, empty_warning
from coat_core.measures.keys import order_keys
from coat_core.measures.neighbours import Neighbours, nearest
from coat_core.measures.registry import meanings_under
from coat_core.parallel import Progress, notebook_progress

MOST_PAIRS = 50_000_000


class CaseFinder(TableEstimator):
    """Find the cases most like a row, and say why. The search is exact, and ties go to the earlier row.

    Parameters
    ----------
    measure : measure
        A name, an advised or other fitted measure, its file, a function of two rows, or a matrix of distances.
    outcome : str, list or data frame
        How outcomes are compared, if `fit` is given any.
    meanings : dict or False, optional
        As in `select_cases`.

    Attributes
    ----------
    measure_ : FittedMeasure
    notes_ : list of str
        What was assumed about the cases.

    Examples
    --------
    >>> finder = cc.CaseFinder("manhattan").fit([[0, 0], [1, 3], [9, 9]])
    >>> finder.nearest([[1, 1]], k=2)
       query  rank  case  distance
    0      0     1     0       2.0
    1      0     2     1       2.0
    """

    def __init__(
        self, measure: MeasureChoice = "gower", *, outcome: OutcomeChoice = "auto", meanings: MeaningChoice = None
    ) -> None:
        self.measure = measure
        self.outcome = outcome
        self.meanings = meanings

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, time: Any = None) -> Self:
        """Keep the cases. A row without an outcome can be found too, but has no vote.

        With `groups`, a row never finds its own group, and with `time` it finds only earlier rows. This holds for new
        rows as well, if they carry the column that gave the groups or the time.
        """
        frame = checked_rows(X)
        meanings = meanings_under(self.measure, self.meanings)
        known = None if y is None else as_cases(frame, y, self.outcome, groups=groups, time=time, meanings=meanings)
        of_features = without_outcome(meanings, getattr(y, "name", None), frame.columns)
        self._cases = cases = as_cases(frame, groups=groups, time=time, meanings=of_features)
        self._training_rows(cases.X)
        self._given_columns, self._voters = frame.columns, None
        if known is not None:
            self._voters = Voters(cases, known, as_series(y))
        self.measure_ = fit_measure(self.measure, cases)
        self._space = self.measure_.space_of(cases)
        self._closeness: Closeness | None = None
        self.notes_ = cases.notes + measure_notes(self.measure, self.measure_, cases)
        if self._voters and (unknown := int((~self._voters.known).sum())):
            lacking = counted(unknown, "row")
            self.notes_.append(f"The vote leaves out {lacking} without an outcome. The search does not.")
        cases.cache.clear()  # It holds a second copy of the numbers.
        return self

    def nearest(
        self,
        queries: Any = None,
        k: int = 5,
        *,
        rows: Iterable[Hashable] | None = None,
        among: Any = None,
        other_outcome: bool = False,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """The `k` nearest cases of each query.

        Parameters
        ----------
        queries : array, data frame or dict, optional
            New rows. Without them, each case is a query, and is not its own neighbour.
        k : int
            A query gets fewer if fewer cases are allowed.
        rows : list, optional
            In place of `queries`: the index labels of the cases to search for.
        among : array of bool, optional
            A flag for each row of X, such as `X.region == "North"`. Only those rows can be found.
        other_outcome : bool
            Find only cases whose outcome is not the query's own, or if it has none, the one its neighbours suggest.
            A number must differ by more than the outcome's standard deviation.
        progress : callable, optional
            Hears the share of the work that is done.

        Returns
        -------
        data frame
            `query`, `rank` (from 1), `case` and `distance`. Queries and cases are index labels.
        """
        asked = self._queries(queries, rows, among, k)
        if other_outcome:
            voters = self._needed_voters()
            asked = asked.only(voters.unlike(asked, voters.votes(self._space, asked, k)))
        return self._listed(asked, self._search(asked, k, progress))

    def retrieve(
        self,
        queries: Any = None,
        k: int = 5,
        *,
        rows: Iterable[Hashable] | None = None,
        among: Any = None,
        other_outcome: bool = False,
        progress: Progress | None = None,
    ) -> Retrieval:
        """Like `nearest`, with how near each case is, why, what the cases suggest, and a warning if none is close."""
        asked, voters = self._queries(queries, rows, among, k), self._needed_voters() if other_outcome else self._voters
        answers = pd.DataFrame(index=asked.frame.index)
        if voters:
            votes = voters.votes(self._space, asked, k)
            answers = voters.answers(asked, votes)
            asked = asked.only(voters.unlike(asked, votes)) if other_outcome else asked
        self._closeness = closeness = self._closeness or Closeness.of(self._space, self._cases.structure)
        beyond = self._search(asked, k + 1, progress)
        found, first = Neighbours(beyond.cases[:, :k], beyond.distances[:, :k]), beyond.distances[:, 0]
        positions, frame = found.cases[found.cases >= 0], self._listed(asked, found)
        frame["percentile"] = closeness.percentiles(frame["distance"].to_numpy())
        if voters:
            frame["outcome"] = voters.values(positions)
        warning = closeness.warning(first) if len(frame) else None
        if warning and other_outcome and len(first) == 1:
            warning = "No case with another outcome is close to this row, so much would have to differ."
        elif warning and (among is not None or other_outcome):
            warning = f"With this filter, {warning[0].lower()}{warning[1:]}"
        return Retrieval(
            frame=frame,
            answers=answers.assign(far=closeness.is_far(first)),
            queries=asked.frame,
            cases=self._cases.X.iloc[positions],
            warning=empty_warning(asked.frame) or warning,
            notes=self._notes_on(asked, beyond, k),
            measure=self.measure_,
            closeness=closeness,
            counts=(found.cases >= 0).sum(axis=1),
            are_cases=asked.own is not None,
            other_outcome=other_outcome,
        )

    def explain(self, query: Any, case: Hashable) -> pd.Series:
        """Each column's share of the distance from the one row of `query` to the case with this index label.

        The shares add up to 1, or are all 0 at a distance of 0. A share below 0 brings the two rows closer.
        """
        if len(frame := self._features(checked_rows(query))) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        other = self._cases.X.iloc[positions_of([case], self._cases)]
        return self.measure_.shares(frame, other).iloc[0].rename("share")

    def spacing(self, *, progress: Progress | None = None) -> Spacing:
        """The near-duplicates and the isolated rows among the cases. Groups and time play no part in this."""
        check_is_fitted(self)
        space = self.measure_.filled_space(self._cases)
        return measure_spacing(space, self._cases.X.index, self._voters, progress or notebook_progress("Comparing"))

    def _needed_voters(self) -> Voters:
        if self._voters is None:
            raise InputError("Cases with another outcome can be found only if there is an outcome. Give one.")
        return self._voters

    def _features(self, frame: pd.DataFrame) -> pd.DataFrame:
        check_is_fitted(self)
        if frame.columns.equals(self._cases.X.columns):
            return frame
        if (has_names(frame) and has_names(self._cases.X)) or frame.columns.equals(self._given_columns):
            # If a feature is absent, the measure decides: it may not need it, or may join it from others.
            return frame[self._cases.X.columns] if self._cases.X.columns.isin(frame.columns).all() else frame
        return self._new_rows(frame)

    def _queries(self, queries: Any, rows: Iterable[Hashable] | None, among: Any, k: int) -> Queries:
        check_is_fitted(self)
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
            raise InputError(f"The number of cases to find must be a whole number, 1 or more, not {k!r}.")
        if queries is None:
            asked = Queries.of_cases(self._cases, self._space, rows)
        elif rows is None:
            features = self._features(given := checked_rows(queries))
            asked = Queries.of_new_rows(self._cases, given, features, self.measure_.space(features))
        else:
            raise InputError("Search for new rows or for rows of the table, but not for both at once.")
        if len(asked.frame) * min(k, len(self._cases)) > MOST_PAIRS:
            raise InputError(f"This would list over {MOST_PAIRS:,} pairs of rows. Ask for fewer cases, or fewer rows.")
        return asked if among is None else asked.among(among, self._cases)

    def _search(self, asked: Queries, count: int, progress: Progress | None) -> Neighbours:
        progress = progress or notebook_progress("Searching")
        count = min(count, len(self._cases))
        found = nearest(self._space, count, asked.space, allowed=asked.allowed, progress=progress)
        if asked.own is None and asked.allowed is None and (found.cases < 0).any():
            raise InputError("A new row holds a number so large that its distances overflow. Check its units.")
        return found

    def _listed(self, asked: Queries, found: Neighbours) -> pd.DataFrame:
        queries, places = np.nonzero(found.cases >= 0)
        return pd.DataFrame(
            {
                "query": asked.frame.index[queries].to_flat_index(),
                "rank": places + 1,
                "case": self._cases.X.index[found.cases[queries, places]].to_flat_index(),
                "distance": found.distances[queries, places],
            }
        )

    def _notes_on(self, asked: Queries, beyond: Neighbours, k: int) -> list[str]:
        """`beyond` holds one case more than was asked for."""
        notes = self.measure_.notes_on(asked.frame) if asked.own is None else []
        edge = order_keys(beyond.distances[:, k - 1 :])
        if edge.shape[1] == 2 and ((edge[:, 0] == edge[:, 1]) & (beyond.cases[:, k] >= 0)).any():
            voting = ", but all of them share the vote" if self._voters else ""
            notes.append(f"More cases are as near as the last one listed. The earliest rows are listed{voting}.")
        return notes
