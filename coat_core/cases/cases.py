"""`Cases`, the one type for rows with their outcome, and `as_cases`, through which every caller's X and y come in."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Integers
from coat_core.cases.counts import TREATED_AS_NUMBER, order_matters
from coat_core.cases.kinds import with_lone_texts
from coat_core.cases.meanings import MeaningChoice, Meanings
from coat_core.cases.noticed_meanings import settle_meanings
from coat_core.cases.outcome import (
    DATED,
    Outcome,
    OutcomeChoice,
    encode_outcome,
    has_outcome,
    is_numeric,
    settle_outcome,
)
from coat_core.cases.quantities import as_days, is_temporal
from coat_core.cases.spare import spare_columns
from coat_core.cases.structure import Hint, Structure, encode_structure, group_stems
from coat_core.errors import InputError, counted, unknown_name

_FEWEST_EARLIER = 30
LACKS_OUTCOME = "whose outcome is missing or infinite"
TOO_EARLY = "Too few rows come before this one to learn from, so later rows are used too."


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """The features `X` and the outcomes `y` of the rows that are used, under the index that they came with.

    `y` is None for rows without an outcome. `outcome` says how outcomes are compared, and is never 'auto'. `groups`
    and `time` are series, or None. Case i is at position `rows[i]` among the `given_rows` of the caller.
    """

    X: pd.DataFrame
    y: Any
    outcome: OutcomeChoice
    notes: list[str]
    rows: Integers
    given_rows: int
    groups: Any = None
    time: Any = None
    meanings: Meanings = field(default_factory=Meanings)
    """The orders, cycles and places among the features. One whose columns X lacks plays no part."""
    copies: Any = None
    """A series with a code that a row shares with its exact copies, if those would flatter a score."""
    spare: pd.DataFrame | None = None
    """The table's other columns for the same rows, such as an identifier."""
    unsettled: frozenset[str] = frozenset()
    """Those of 'groups', 'time' and 'copies' that were neither given nor refused. `noticing.settle` decides them."""
    hints: tuple[Hint, ...] = ()
    """The groups or the time that `noticing.settle` found and applied."""
    doubts: tuple[Hint, ...] = ()
    """Those for which it found some signs, but too weak ones to act on unasked."""
    cache: dict[Any, Any] = field(default_factory=dict, init=False)
    """What the measures fitted on these cases share, such as their scalings."""

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        outcome = "no outcome" if self.y is None else f"the outcome {self.target!r}" if self.target else "an outcome"
        return f"{counted(len(self), 'case')} with {counted(self.X.shape[1], 'feature')} and {outcome}"

    @property
    def target(self) -> str:
        """The outcome's name, or an empty text."""
        return "" if self.y is None or self.y.name is None else str(self.y.name)

    @cached_property
    def outcomes(self) -> Outcome:
        if self.y is None:
            raise InputError("This needs an outcome. Choose the column that similar rows should agree on.")
        return encode_outcome(self.y, self.outcome)

    @cached_property
    def structure(self) -> Structure:
        return encode_structure(self.groups, self.time, self.copies)

    @property
    def row_numbers(self) -> Integers:
        """The number by which users know each case."""
        return row_numbers(self.X.index, self.rows)

    def take(self, cases: Integers | Flags | slice) -> "Cases":
        """These cases alone. Classes, groups and moments keep their codes, also when some no longer occur."""
        parts = {name: getattr(self, name) for name in ("X", "y", "groups", "time", "copies", "spare")}
        kept = {name: part.iloc[cases] for name, part in parts.items() if part is not None}
        taken = replace(self, rows=self.rows[cases], **kept)
        for name in ("structure",) if self.y is None else ("structure", "outcomes"):
            vars(taken)[name] = getattr(self, name).take(cases)
        return taken

    def changed(self, **fields: Any) -> "Cases":
        """The same rows with other fields. Unlike `replace`, it keeps the classes' codes, which a sample needs."""
        changed = replace(self, **fields)
        if self.y is not None:
            vars(changed)["outcomes"] = self.outcomes
        if fields.keys().isdisjoint({"groups", "time", "copies"}):
            vars(changed)["structure"] = self.structure
        return changed

    def vouching_for(self, label: Any, whole: "Cases") -> "Cases":
        """Those of these cases that may vouch for the row with this index label. They were taken from `whole`.

        Time is ignored, with a note, for a row that is too early to have a past to learn from.
        """
        others, place = self.take(self.X.index != label), np.flatnonzero(whole.X.index == label)
        if not (len(place) and others.structure):
            return others
        allowed = others.structure.allows(place, whole.structure)[0]
        if others.time is not None and (allowed.sum() < _FEWEST_EARLIER or others.y[allowed].nunique() < 2):
            allowed = allowed | replace(others.structure, time=None).allows(place, whole.structure)[0]
            return replace(others.take(allowed), notes=[*self.notes, TOO_EARLY])
        return others.take(allowed)

    def blocks(self, size: int) -> Iterator["Cases"]:
        if len(self) <= size:
            return iter([self])
        return (self.take(slice(start, start + size)) for start in range(0, len(self), size))


def as_cases(
    X: Any,
    y: Any = None,
    outcome: OutcomeChoice = "auto",
    *,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
) -> Cases:
    """Check a caller's rows, and leave out, with a note, those that lack an outcome or a time.

    Everything is matched to X by position. `groups` and `time` may name a column of X, which is then no feature. False
    says that there are none, and None leaves them to be noticed.
    """
    frame = as_frame(X)
    spare = spare_columns(X)
    unsettled = frozenset(
        role for role, given in (("groups", groups), ("time", time), ("copies", None)) if given is None
    )
    groups, time = (None if given is False else given for given in (groups, time))
    named = [given for given in (groups, time) if is_name(given)]
    groups, time = _row_values(groups, "groups", frame), _row_values(time, "time", frame)
    frame, notes = with_lone_texts(frame.drop(columns=named) if named else frame), []
    usable = np.ones(len(frame), bool)
    if isinstance(y, str):
        raise InputError(f"y must hold the outcomes, not the name {y!r}. `select_cases(table, {y!r})` gives X and y.")
    if isinstance(y, pd.Series) and isinstance(X, pd.DataFrame) and is_reordered(y.index, X.index):
        notes.append(
            "X and y have the same index labels in another order, and were matched by position. If that is wrong, "
            "pass y.loc[X.index]."
        )
    if y is not None:
        y = _row_values(as_series(y), "y", frame)
        usable = has_outcome(y)
        if lacking := len(frame) - int(usable.sum()):
            notes.append(f"Left out {counted(lacking, 'row')} {LACKS_OUTCOME}; {usable.sum():,} remain.")
    if time is not None and (untimed := int((usable & time.isna().to_numpy()).sum())):
        usable = usable & time.notna().to_numpy()
        notes.append(f"Left out {counted(untimed, 'row')} whose time is missing; {usable.sum():,} remain.")
    if groups is not None and (ungrouped := int(groups[usable].isna().sum())):
        notes.append(f"Each of the {counted(ungrouped, 'row')} without a group counts as a group of its own.")
    if groups is not None and (stems := group_stems(groups)) is not None:
        example = f"{str(groups.iloc[0])!r} is of the group {stems.iloc[0]!r}"
        groups, notes = stems, [*notes, f"The groups' names all differ, so their last number is ignored: {example}."]
    if not usable.all():
        parts = frame, y, groups, time, spare
        frame, y, groups, time, spare = (None if part is None else part.iloc[usable] for part in parts)
    if not isinstance(meanings, Meanings):
        meanings = settle_meanings(frame, meanings, None if y is None else y.name)
        notes += meanings.notes
    if y is not None:
        is_guessed = isinstance(outcome, str) and outcome == "auto"
        outcome = settle_outcome(y, outcome, meanings)
        if is_guessed and isinstance(outcome, str) and outcome == "class" and order_matters(frame, y):
            outcome = "numeric"
            notes.append(TREATED_AS_NUMBER)
    if y is not None and is_temporal(y) and is_numeric(outcome):
        subject = "the outcome" if y.name is None else f"the outcome {str(y.name)!r}"
        what, since = ("durations", "") if y.dtype.kind == "m" else ("dates", " since 1 January 1970")
        y, notes = as_days(y), [f"The {what} in {subject} are counted in days{since}.", *notes]
        y.attrs[DATED] = bool(since)
    rows = np.flatnonzero(usable)
    cases = Cases(frame, y, outcome, notes, rows, len(usable), groups, time, meanings, spare=spare, unsettled=unsettled)
    _ = cases.structure, y is None or cases.outcomes  # Encoding refuses bad values, which should happen at once.
    return cases


def bare_cases(X: Any) -> Cases:
    """Unchecked rows for a fitted measure to place. As cases, they are encoded once for all of its parts."""
    frame = as_frame(X)
    return Cases(frame, None, "class", [], np.arange(len(frame)), len(frame))


def as_frame(X: Any) -> pd.DataFrame:
    """View an array, a list of rows, a sparse matrix or a data frame as a data frame with typed columns."""
    if hasattr(X, "toarray"):
        X = X.toarray()
    elif hasattr(X, "to_pandas"):  # Polars and Arrow.
        X = X.to_pandas()
    try:
        if isinstance(X, list | tuple) and len({len(row) for row in X if isinstance(row, list | tuple)}) > 1:
            raise ValueError("its rows differ in length")
        known = isinstance(X, list | dict | pd.Series | pd.DataFrame | np.ma.MaskedArray)  # A mask marks gaps.
        # A large array is not copied: nothing here writes to it.
        frame = pd.DataFrame(X) if known else pd.DataFrame(np.asarray(X), copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table with one row a case, and is not: {error}.") from None
    if np.dtype(object) in (dtypes := frame.dtypes.tolist()):
        dtypes = (frame := frame.infer_objects()).dtypes.tolist()
    if unreal := [place for place, dtype in enumerate(dtypes) if dtype.kind == "c"]:
        raise InputError(
            f"Complex data not supported: the column {frame.columns[unreal[0]]!r} holds complex numbers. "
            "Split it into real and imaginary parts."
        )
    return frame


def as_series(values: Any, name: str = "y") -> pd.Series:
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return (values if isinstance(values, pd.Series) else pd.Series(values)).infer_objects()
    if not isinstance(values, pd.DataFrame | np.ma.MaskedArray):
        values = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        what = "outcome" if name == "y" else "value"
        raise InputError(f"{name} must hold one {what} a row, but its shape is {values.shape}.")
    return (values.iloc[:, 0] if isinstance(values, pd.DataFrame) else pd.Series(values.ravel())).infer_objects()


def has_names(frame: pd.DataFrame) -> bool:
    """Whether its columns can be found by name. Otherwise they are found by position."""
    names = frame.columns
    # The type of the names may say at once what would take long to check on a wide table.
    are_text = (names.inferred_type == "string" and not names.hasnans) or all(isinstance(name, str) for name in names)
    return bool(names.is_unique and are_text)


def is_reordered(labels: pd.Index, usual: pd.Index) -> bool:
    """Whether these are the usual labels, each once, in another order."""
    differs = len(labels) == len(usual) and labels.nlevels == usual.nlevels and not labels.equals(usual)
    return differs and labels.is_unique and bool(labels.isin(usual).all())


def row_numbers(index: pd.Index, positions: Integers | None = None) -> Integers:
    """The numbers that users see: the index + 1 if it is distinct whole numbers, or else the position + 1."""
    if pd.api.types.is_integer_dtype(index) and index.is_unique and not index.hasnans:
        return np.asarray(index.to_numpy(np.int64) + 1)
    return (np.arange(len(index)) if positions is None else positions) + 1


def is_name(given: Any) -> bool:
    """Whether an argument names a column. It could also hold a value for each row, or be None or False."""
    return isinstance(given, str | int) and given is not False


def _row_values(given: Any, name: str, frame: pd.DataFrame) -> Any:
    """A series with a value for each row, from such values or from the name of a column."""
    if given is None:
        return None
    if is_name(given):
        if given not in frame.columns:
            raise unknown_name("column", given, frame.columns)
        given = frame[given]
    if len(values := as_series(given, name)) != len(frame):
        what = "outcome" if name == "y" else "value"
        raise InputError(f"X has {counted(len(frame), 'row')} and {name} has {len(values):,}. Give one {what} a row.")
    return values
