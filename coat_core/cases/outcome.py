"""The outcome of each case, and how far apart two outcomes are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.meanings import Meanings, Order
from coat_core.cases.quantities import as_days, as_numbers, in_units, is_temporal, whole_factor
from coat_core.errors import InputError, counted, listed, unknown_name

OutcomeChoice: TypeAlias = str | Sequence[Any] | pd.DataFrame
"""'auto', 'class', 'numeric', 'relative', the classes in order, or a table of the gaps between classes."""

DATED = "days since 1970"  # The mark, in its `attrs`, of a series that held dates.
FEWEST_CASES = 3
MOST_CLASSES = 5_000
_MOST_CODED_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Outcome:
    """Case i has the outcome `levels[codes[i]]`.

    The gap between two levels is `gaps[k, l]` if there is a table, else the difference of their `positions` on a
    line, which rise with the code. With neither, levels are unordered classes: equal or not. `dated` numbers are days
    since 1970.
    """

    kind: Literal["class", "ordered", "numeric", "table"]
    codes: Integers
    levels: NDArray[Any]
    positions: Floats | None = None
    gaps: Floats | None = None
    dated: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def has_classes(self) -> bool:
        return self.kind != "numeric"

    @property
    def values(self) -> NDArray[Any]:
        """Each case's label or number."""
        return self.levels[self.codes]

    def as_shown(self, values: Any) -> NDArray[Any]:
        """These outcomes as a user knows them: days since 1970 become dates, as text, and the others stay."""
        if not self.dated:
            return np.asarray(values)
        days, whole_days = np.asarray(values, float), not (self.levels % 1).any()
        moments = pd.to_datetime(np.round(days) * 86_400 if whole_days else np.round(days * 86_400), unit="s")
        return moments.strftime("%Y-%m-%d" if whole_days else "%Y-%m-%d %H:%M:%S").to_numpy(object)

    @property
    def shown(self) -> NDArray[Any]:
        return self.as_shown(self.values)

    @property
    def sizes(self) -> Integers:
        """The number of cases of each level."""
        return np.bincount(self.codes, minlength=len(self.levels))

    @property
    def sorted_order(self) -> Integers:
        """The codes in the order of their labels. Ordered classes have an order of their own, which may differ."""
        return sorting_of(self.levels)

    def take(self, cases: Integers | Flags | slice) -> "Outcome":
        return replace(self, codes=self.codes[cases])

    @property
    def by_ratio(self) -> bool:
        """Whether numbers are compared by their ratio and not by their difference."""
        if self.has_classes or self.positions is None or self.levels[0] <= 0:
            return False
        return np.array_equal(self.positions, np.log(self.levels))

    def gaps_from(self, case: int | Integers) -> Floats:
        """The outcome gap from one case to each case. Only the order of these numbers has a meaning."""
        return self.gaps_between(self.codes[case], self.codes)

    def gaps_between(self, first: Integers, second: Integers) -> Floats:
        """The gaps between levels, whose codes are matched by broadcasting."""
        if self.gaps is not None:
            return self.gaps[first, second]
        if self.positions is not None:
            differences = self.positions[second] - self.positions[first]
            return np.abs(differences, out=differences)
        return (first != second).astype(float)


def guess_outcome(y: pd.Series) -> OutcomeChoice:
    """Labels are classes, and so are a few whole numbers or days that repeat. Other numbers and dates are numbers."""
    if is_temporal(y):
        y = as_days(y)
    if isinstance(y.dtype, pd.CategoricalDtype):
        return list(y.cat.categories) if y.cat.ordered else "class"
    if not _holds_numbers(y):
        return "class"
    present = _floats(y)[has_outcome(y)]
    distinct = pd.unique(present)
    coded = len(distinct) <= min(_MOST_CODED_CLASSES, len(present) / 2) and bool((distinct % 1 == 0).all())
    return "class" if coded or len(distinct) <= 2 else "numeric"


def settle_outcome(y: pd.Series, choice: OutcomeChoice | Order, meanings: Meanings) -> OutcomeChoice:
    """An `Order` becomes its list of classes, and 'auto' becomes the order given for y's name, or else a guess."""
    if isinstance(choice, str) and choice == "auto":
        given = None if y.name in meanings.noticed else meanings.get(y.name)
        choice = given if isinstance(given, Order) else guess_outcome(y)
    return list(choice.labels) if isinstance(choice, Order) else choice


def is_numeric(choice: OutcomeChoice) -> bool:
    return isinstance(choice, str) and choice in ("numeric", "relative")


def describe_outcome(y: pd.Series, choice: OutcomeChoice) -> str:
    """Say how an outcome is treated: '3 classes', 'a number'."""
    if isinstance(choice, str) and choice != "class":
        return "a number, compared by ratios" if choice == "relative" else "a number"
    return f"{y.nunique():,} classes" + (" in order" if isinstance(choice, list) else "")


def has_outcome(y: pd.Series) -> Flags:
    """False where the outcome is missing or infinite."""
    return np.isfinite(_floats(y)) if _holds_numbers(y) else y.notna().to_numpy()


def encode_outcome(y: pd.Series, choice: OutcomeChoice = "auto") -> Outcome:
    """Encode outcomes that are all present, refusing those with which no triple can be compared."""
    subject = "The outcome" if y.name is None else f"The outcome {str(y.name)!r}"
    if len(y) < FEWEST_CASES:
        raise InputError(f"{subject} has a value in only {counted(len(y), 'row')}. A triple needs {FEWEST_CASES}.")
    if isinstance(choice, str) and choice == "auto":
        choice = guess_outcome(y)
    if isinstance(choice, pd.DataFrame):
        outcome = _with_gap_table(_classes(y, subject), choice)
    elif not isinstance(choice, str):
        outcome = _in_order(_classes(y, subject), list(choice))
    elif choice == "class":
        outcome = _classes(y, subject)
    elif choice in ("numeric", "relative"):
        outcome = _on_a_line(y, subject, relative=choice == "relative")
        outcome = replace(outcome, dated=y.attrs.get(DATED, False))
    else:
        raise unknown_name("kind of outcome", choice, ["auto", "class", "numeric", "relative"])
    if len(outcome.levels) == 1:
        raise InputError(
            f"{subject} has only one value, {listed(outcome.levels)}. Choose a column with at least two outcomes."
        )
    if outcome.kind == "class" and len(outcome.levels) == len(y):
        raise InputError(
            f"{subject} is different in every row, so no two cases share a class. "
            "Choose another column, or treat it as a number."
        )
    return outcome


def sorting_of(labels: NDArray[Any]) -> Integers:
    try:
        return np.argsort(labels, kind="stable")
    except TypeError:  # Labels of mixed types have no order of their own.
        return np.argsort(labels.astype(str), kind="stable")


def _holds_numbers(y: pd.Series) -> bool:
    return types.is_numeric_dtype(y) and not types.is_bool_dtype(y) and not types.is_complex_dtype(y)


def _floats(y: pd.Series) -> Floats:
    return y.to_numpy(dtype=float, na_value=np.nan)


def _classes(y: pd.Series, subject: str) -> Outcome:
    try:
        codes, found = pd.factorize(y)
    except TypeError:
        raise InputError(f"{subject} must hold one label or number in each row.") from None
    if len(found) > MOST_CLASSES:
        raise InputError(
            f"{subject} has {len(found):,} different values, and the limit is {MOST_CLASSES:,} classes. "
            "Choose another column, or treat it as a number."
        )
    labels = np.asarray(found)
    order = sorting_of(labels)
    return Outcome("class", np.argsort(order)[codes], labels[order])


def _on_a_line(y: pd.Series, subject: str, relative: bool) -> Outcome:
    try:
        numbers = as_numbers(y)
    except InputError:
        raise
    except (TypeError, ValueError):
        words = y[pd.to_numeric(y.astype(object), errors="coerce").isna()].unique()
        raise InputError(
            f"{subject} is not a number: it holds {listed(words, 3)}. Treat it as classes, or give their order."
        ) from None
    if not np.isfinite(numbers).all():
        raise InputError(f"{subject} holds words such as 'nan' or 'inf'. Empty those cells, or treat it as classes.")
    levels, codes = np.unique(numbers, return_inverse=True)
    if not relative:
        if 1e-290 < (largest := np.abs(levels).max()) < 1e307:
            return Outcome("numeric", codes, levels, in_units(levels, whole_factor(levels)))
        # Gaps between such numbers would overflow, or lose their digits. Scaling by a power of two keeps their order.
        return Outcome("numeric", codes, levels, levels * (0.25 if largest > 1 else 2.0**1000))
    if levels[0] <= 0:
        raise InputError(f"{subject} holds {levels[0]:g}, and a relative comparison needs numbers above zero.")
    return Outcome("numeric", codes, levels, np.log(levels))  # Equal ratios are equal gaps between logarithms.


def _places(levels: NDArray[Any], given: Sequence[Any], where: str) -> Integers:
    """Find each class in a user's list. The command line and links spell numbers as text, so 3, 3.0 and '3' match."""
    place = {spelling: index for index, label in enumerate(given) for spelling in (str(label), label)}
    if len({str(label) for label in given}) < len(given):
        raise InputError(f"{where} names a class twice. List each class once.")
    found = [place.get(level, place.get(str(level), place.get(str(level).removesuffix(".0"), -1))) for level in levels]
    if absent := [level for level, index in zip(levels, found, strict=True) if index < 0]:
        raise InputError(f"{where} leaves out {listed(absent)}. List every class: {listed(levels)}.")
    return np.array(found)


def _in_order(classes: Outcome, order: Sequence[Any]) -> Outcome:
    places = _places(classes.levels, order, "The order of classes")
    rising = np.argsort(places)
    return Outcome("ordered", np.argsort(rising)[classes.codes], classes.levels[rising], places[rising].astype(float))


def _with_gap_table(classes: Outcome, table: pd.DataFrame) -> Outcome:
    where = "The table of outcome gaps"
    rows, columns = (_places(classes.levels, list(axis), where) for axis in table.axes)
    gaps = table.apply(pd.to_numeric, errors="coerce").to_numpy(dtype=float)[np.ix_(rows, columns)]
    if not (np.isfinite(gaps) & (gaps >= 0)).all() or gaps.diagonal().any():
        raise InputError(f"{where} needs a number of 0 or more in every cell, and 0 from each class to itself.")
    return replace(classes, kind="table", gaps=gaps + 0.0)  # Adding 0 turns −0 into 0.
