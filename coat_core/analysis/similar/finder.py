"""Which past cases are like this one? Retrieval is the first step of case-based reasoning. Its details are ours."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from coat_core.analysis.similar.findings import pairs_frame, retrieved
from coat_core.analysis.similar.queries import Queries, positions_of
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.analysis.similar.search import OVERFLOW, Bases, Search
from coat_core.analysis.similar.spacing import Spacing, measure_spacing
from coat_core.analysis.similar.voters import Voters
from coat_core.arrays import Integers
from coat_core.cases.cases import LACKS_OUTCOME, Cases, as_cases, has_names
from coat_core.cases.estimator import TableEstimator, checked_rows
from coat_core.cases.meanings import MeaningChoice, without_outcome
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.spare import table_of
from coat_core.errors import InputError, counted
from coat_core.learning.learners import learn
from coat_core.measures import FittedMeasure, MeasureChoice, Space, fit_measure, measure_notes
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.neighbours import nearest
from coat_core.measures.registry import compares_features, meanings_under
from coat_core.model.base import AUTO, CoATModel
from coat_core.model.confidence import checked_level
from coat_core.model.estimators import model_for
from coat_core.model.predictor import CaseBase, Predictor, compared_part, random_pool
from coat_core.noticing import settle, without_noticed
from coat_core.parallel import Progress, notebook_progress
from coat_core.tables import Table, read_table
from coat_core.tables.reading import Reading
from coat_core.tables.table import as_table
from coat_core.validation.held_out import fittable
from coat_core.validation.own_rows import OWN_ROWS_NOTE, own_rows
from coat_core.voting.vote import votes_for

MOST_PAIRS = 50_000_000
_FILTERED = (
    "Only the allowed cases vote, so the answer may not be the model's own, and how sure it is has not been tested."
)
_CHOSEN = "Pruning chose these cases by their outcomes, so they are answered better than new rows would be."


class CaseFinder(TableEstimator):
    """Find the cases most like a row, and say why. The search is exact, and ties go to the earlier row.

    Parameters
    ----------
    measure : measure or "auto"
        A name, an advised or other fitted measure, its file, a function of two rows, or a matrix of distances. "auto"
        takes the one that `advise` would.
    outcome : str, list or data frame
        How outcomes are compared, if `fit` is given any.
    voters : "auto" or int
        "auto" is the model's vote under this measure, however many cases are listed. A number is a plain vote of that
        many cases, in which a rare class gets no more weight.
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
        self,
        measure: MeasureChoice = "gower",
        *,
        outcome: OutcomeChoice = "auto",
        voters: int | str = "auto",
        meanings: MeaningChoice = None,
    ) -> None:
        self.measure = measure
        self.outcome = outcome
        self.voters = voters
        self.meanings = meanings

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, time: Any = None) -> Self:
        """Keep the cases. A row without an outcome can be found too, but has no vote.

        With `groups`, a row never finds its own group, and with `time` it finds only earlier rows. This holds for new
        rows as well, if they carry the column that gave the groups or the time. With an outcome, clear groups and time
        are noticed as in `advise`, unless they are False. Those hold only where `retrieve` answers a row of X.
        """
        votes_for(self.voters)
        frame = checked_rows(X)
        meanings = meanings_under(self.measure, self.meanings)
        of_features = without_outcome(meanings, getattr(y, "name", None), frame.columns)
        cases = as_cases(frame, groups=groups, time=time, meanings=of_features)
        if y is None:
            if self._is_advised:
                raise InputError("A measure is advised for an outcome. Give one, or name a measure such as 'gower'.")
            measure = fit_measure(self.measure, cases)
            voters = None
            notes = [*cases.notes, *measure_notes(self.measure, measure, cases)]
        else:
            labelled = as_cases(frame, y, self.outcome, groups=groups, time=time, meanings=meanings)
            measure, voters = self._measure_and_voters(cases, labelled)
            labelled = voters.labelled
            cases = cases.changed(X=cases.X[labelled.X.columns]) if labelled.X.shape[1] < cases.X.shape[1] else cases
            notes = [hint.message for hint in labelled.hints]
            notes += [note for note in labelled.notes if LACKS_OUTCOME not in note]  # Those rows can still be found.
            notes += measure_notes(measure.name if self._is_advised else self.measure, measure, labelled)
            if unknown := len(cases) - len(labelled):
                notes.append(f"The vote leaves out {counted(unknown, 'row')} without an outcome. The search does not.")
        return self._adopt(cases, measure, voters, notes, frame.columns, table_of(X))

    @classmethod
    def from_model(cls, model: Any) -> "CaseFinder":
        """A finder of a fitted or loaded model's cases, or of an advice's. Its answers are exactly that model's.

        Examples
        --------
        >>> model = cc.CoATClassifier("gower").fit([[1], [2], [8], [9]], list("aabb"))
        >>> cc.CaseFinder.from_model(model).retrieve([[7]], k=2).frame["case"].tolist()
        [2, 3]
        """
        model = getattr(model, "model", model)
        if not (isinstance(model, CoATModel) and hasattr(model, "predictor_")):
            raise InputError("from_model takes an advice, or a CoATClassifier or CoATRegressor that is fitted.")
        if model.rule == "paper":
            raise InputError("The paper's rule has no voters. Fit the calibrated rule, or call the model's explain.")
        predictor = model.predictor_
        labelled = predictor.cases
        voters = Voters(labelled, np.arange(len(labelled)), len(labelled), partial(getattr, model, "predictor_"))
        _ = voters.predictor  # The model may be fitted again later.
        cases = without_noticed(labelled).changed(copies=None)
        finder = cls(predictor.measure, outcome=labelled.outcome)
        return finder._adopt(cases, predictor.measure, voters, model.notes_, cases.X.columns, model)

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
        """The `k` nearest cases of each query under `measure_`. It is a plain search, which casts no vote.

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
            votes = np.zeros((len(asked.frame), len(voters.labelled.outcomes.levels)))
            if asked.own is None or (voters.codes[asked.own] < 0).any():
                votes = Search(self._bases, voters, asked).votes()
            asked = asked.only(voters.unlike(asked, votes))
        space = self._space
        if asked.own is None:
            placed, allowed = self.measure_.space(asked.frame), asked.allowed
        elif rows is None and among is None and not other_outcome and not self._cases.structure:
            placed, allowed = None, None  # The search has a quicker way to leave only the row itself out.
        else:
            placed, allowed = space.take(asked.own), asked.allowed
        progress = progress or notebook_progress("Searching")
        found = nearest(space, min(k, len(space)), placed, allowed=allowed, progress=progress)
        if asked.allowed is None and (found.cases < 0).any():
            raise InputError(OVERFLOW)
        return pairs_frame(found, asked.frame.index, self._cases.X.index)

    def retrieve(
        self,
        queries: Any = None,
        k: int = 5,
        *,
        rows: Iterable[Hashable] | None = None,
        among: Any = None,
        other_outcome: bool = False,
        level: float = 0.9,
        progress: Progress | None = None,
    ) -> Retrieval:
        """Like `nearest`, with the model's answer, each case's weight in it, and a warning if no case is close.

        A row of X is answered as a new one would be: without itself, its group, its copies or later rows, and under a
        measure that was learned without it. `level` is how often a range or the plausible classes should hold.
        """
        level = checked_level(level)
        asked = self._queries(queries, rows, among, k)
        voters = self._needed_voters() if other_outcome else self._voters
        notes = [_FILTERED] if voters and (among is not None or (asked.own is None and asked.allowed)) else []
        if voters and asked.own is not None:
            asked = _vouched(asked, voters)
            notes += [_CHOSEN] if voters.predictor.pruned else [OWN_ROWS_NOTE] if self.measure_.is_learned else []
        parts = [(places, Search(bases, voters, asked.take(places))) for places, bases in self._by_measure(asked)]
        progress = progress or notebook_progress("Searching")
        return retrieved(asked, parts, k, level, other_outcome, among is not None, notes, progress)

    def explain(self, query: Any, case: Hashable) -> pd.Series:
        """Each column's share of the distance from the one row of `query` to the case with this index label.

        The shares add up to 1, or are all 0 at a distance of 0. A share below 0 brings the two rows closer.
        """
        if len(frame := self._features(self._read(query))) != 1:
            raise InputError(f"An explanation is of one row, and there are {len(frame):,}. Pass X.iloc[[position]].")
        other = self._cases.X.iloc[positions_of([case], self._cases)]
        return self.measure_.shares(frame, other).iloc[0].rename("share")

    def spacing(self, *, progress: Progress | None = None) -> Spacing:
        """The near-duplicates and the isolated rows among the cases. Groups and time play no part in this."""
        check_is_fitted(self)
        space = self.measure_.filled_space(self._cases)
        return measure_spacing(space, self._cases.X.index, self._voters, progress or notebook_progress("Comparing"))

    @property
    def _is_advised(self) -> bool:
        return isinstance(self.measure, str) and self.measure == AUTO

    def _measure_and_voters(self, cases: Cases, labelled: Cases) -> tuple[FittedMeasure, Voters]:
        """The measure is fitted as a model fits it, so that the two give one answer."""
        places = np.searchsorted(cases.rows, labelled.rows)
        if self._is_advised:
            labelled = settle(labelled)
            voters = Voters(labelled, places, len(cases), partial(_predictor, labelled, AUTO, self.voters))
            return voters.predictor.measure, voters
        # A matrix must keep the rows without an outcome too.
        given = fittable(self.measure, labelled if compares_features(self.measure) else cases)
        labelled = settle(labelled) if isinstance(given, Recipe) else settle(labelled, given)
        measure = learn(given, labelled) if isinstance(given, Recipe) else given
        return measure, Voters(labelled, places, len(cases), partial(_predictor, labelled, measure, self.voters))

    def _adopt(
        self,
        cases: Cases,
        measure: FittedMeasure,
        voters: Voters | None,
        notes: list[str],
        given_columns: pd.Index,
        origin: Table | CoATModel | None,
    ) -> Self:
        """`origin` knows how the cases' file was read."""
        for cached in ("_bases", "_fold_bases", "_reading", "_space"):
            self.__dict__.pop(cached, None)
        self._training_rows(cases.X)
        self._cases = cases
        self._voters = voters
        self._given_columns = given_columns
        self._origin = origin
        self.measure_ = measure
        self.notes_ = notes
        if not isinstance(origin, CoATModel):
            _ = self._space  # It refuses cases that the measure cannot place, which should happen at once.
        return self

    @cached_property
    def _space(self) -> Space:
        if isinstance(self._origin, CoATModel):
            return self._bases.searched.space
        space = self.measure_.space_of(self._cases)
        self._cases.cache.clear()  # It holds a second copy of the numbers.
        return space

    @cached_property
    def _bases(self) -> Bases:
        voters = self._voters
        if voters and len(voters.labelled) == len(self._cases):
            return Bases(voters.predictor, voters.predictor)
        searched = CaseBase(
            compared_part(self._cases, self.measure_), self.measure_, pool=random_pool(len(self._cases))
        )
        return Bases(searched, voters.predictor if voters else searched)

    @cached_property
    def _fold_bases(self) -> tuple[list[Bases], Integers]:
        """The cases under each fold's measure, and the fold that left each case out. The whole measure is last."""
        assert self._voters is not None
        own = own_rows(self.measure_, self._voters.labelled)
        numbers = self._voters.numbers
        folds = np.where(numbers >= 0, own.folds[numbers], len(own.measures))
        return [*map(self._bases.under, own.measures), self._bases], folds

    def _by_measure(self, asked: Queries) -> Iterator[tuple[Integers, Bases]]:
        """The positions of some queries, and the cases under a measure that never saw their outcomes."""
        voters = self._voters
        if asked.own is None or voters is None or not self.measure_.is_learned or voters.predictor.pruned:
            yield np.arange(len(asked.frame)), self._bases
            return
        bases, folds = self._fold_bases
        for fold in np.unique(folds[asked.own]):
            yield np.flatnonzero(folds[asked.own] == fold), bases[fold]

    @cached_property
    def _reading(self) -> Reading:
        if self._origin is not None:
            return self._origin.reading_ if isinstance(self._origin, CoATModel) else self._origin.reading
        cases = self._cases
        roles = [part for part in (cases.groups, cases.time) if part is not None and isinstance(part.name, str)]
        return as_table(cases.X.assign(**{part.name: part.array for part in roles})).reading

    def _read(self, rows: Any) -> pd.DataFrame:
        """Cells that were typed by name are read as a file's."""
        check_is_fitted(self)
        is_typed = isinstance(rows, dict) or (isinstance(rows, list) and len(rows) and isinstance(rows[0], dict))
        if is_typed and has_names(self._cases.X) and self.measure_.kind:
            rows = read_table(rows, like=self._reading)
        return checked_rows(rows.frame if isinstance(rows, Table) else rows)

    def _needed_voters(self) -> Voters:
        if self._voters is None:
            raise InputError("Cases with another outcome can be found only if there is an outcome. Give one.")
        return self._voters

    def _features(self, frame: pd.DataFrame) -> pd.DataFrame:
        names = self._cases.X.columns
        if frame.columns.equals(names):
            return frame
        if (has_names(frame) and has_names(self._cases.X)) or frame.columns.equals(self._given_columns):
            # If a feature is absent, the measure decides: it may not need it, or may join it from others.
            return frame[names] if names.isin(frame.columns).all() else frame
        if has_names(self._cases.X) and frame.shape[1] == len(self._given_columns):
            return frame.set_axis(self._given_columns, axis="columns")[names]
        return self._new_rows(frame)

    def _queries(self, queries: Any, rows: Iterable[Hashable] | None, among: Any, k: int) -> Queries:
        check_is_fitted(self)
        cases = self._cases
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
            raise InputError(f"The number of cases to find must be a whole number, 1 or more, not {k!r}.")
        if queries is None:
            asked = Queries.of_cases(cases, np.arange(len(cases)) if rows is None else positions_of(rows, cases))
        elif rows is not None:
            raise InputError("Search for new rows or for rows of the table, but not for both at once.")
        elif isinstance(self._origin, CoATModel):  # A model lets all of its cases vote on a new row.
            asked = Queries(self._features(self._read(queries)), None)
        else:
            given = self._read(queries)
            asked = Queries.of_new_rows(cases, given, self._features(given))
        if len(asked.frame) * min(k, len(cases)) > MOST_PAIRS:
            raise InputError(f"This would list over {MOST_PAIRS:,} pairs of rows. Ask for fewer cases, or fewer rows.")
        return asked if among is None else asked.among(among, cases)


def _predictor(labelled: Cases, measure: MeasureChoice, voters: int | str) -> Predictor:
    model = model_for(labelled.outcome, measure, k=voters)
    if voters != AUTO and labelled.outcomes.has_classes:
        model.set_params(class_weight=None)
    return model.fit_cases(labelled).predictor_


def _vouched(asked: Queries, voters: Voters) -> Queries:
    """The table's own rows, which now also honour what was noticed. A row without an outcome can flatter nothing."""
    assert asked.own is not None
    structure = voters.structure
    if not structure:
        return asked
    own = structure.take(asked.own)
    return asked.only(lambda anchors: structure.allows(anchors, own) | (voters.numbers < 0))
