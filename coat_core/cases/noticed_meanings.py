"""Settle a table's meanings: those that the user gives, and those that names and values together make plain."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any

import pandas as pd

from coat_core.cases.kinds import CHOSEN_TEXT
from coat_core.cases.labels import distinct_labels, factorize
from coat_core.cases.meanings import Cycle, Meaning, MeaningChoice, Meanings, Order, Place
from coat_core.errors import InputError, unknown_name
from coat_core.tables.kinds import name_words

_LATITUDES = {"lat", "latitude", "latitud", "breitengrad"}
_LONGITUDES = {"lon", "long", "lng", "longitude", "longitud", "längengrad"}
_PLACE = "location"
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_SHORT_NAME = 3  # Letters, as in 'Jan'.
# Steps from lowest to highest. A slash separates the wordings of one step.
_SCALES = (
    "none, very low/vlow, low, medium/med/mid/middle/moderate/normal/average, high, very high/vhigh",
    "very small/extra small, small, medium/med, large/big, very large/extra large",
    "none, mild, moderate, severe, very severe",
    "very poor/very bad, poor/bad, fair, below average, average/typical, above average, good, very good, excellent",
    "never, rarely/seldom, occasionally, sometimes, often/frequently, very often/usually, always",
    "strongly disagree/completely disagree, disagree, somewhat disagree/slightly disagree,"
    " neutral/undecided/neither/neither agree nor disagree/neither disagree nor agree,"
    " somewhat agree/slightly agree, agree, strongly agree/completely agree",
    "very dissatisfied/very unsatisfied, dissatisfied/unsatisfied, somewhat dissatisfied,"
    " neutral/neither satisfied nor dissatisfied, somewhat satisfied, satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
)
_STEPS = [
    {wording: step for step, wordings in enumerate(scale.split(", ")) for wording in wordings.split("/")}
    for scale in _SCALES
]
_FEWEST_LABELS = 3  # Two labels are equal or not, whatever their order.
_MOST_LABELS = 12
_FEWEST_UNNAMED_MONTHS = 4  # April, May and June may be people, unless the column's name says otherwise.
_FIRST_LOOK = 200  # Rows. Most columns of words show at once that they have too many labels.


def settle_meanings(frame: pd.DataFrame, choice: MeaningChoice, target: Any = None) -> Meanings:
    """The meanings of these features. A given one wins over any that is noticed in its columns.

    An order may also be given for the outcome, by its name `target`.
    """
    if choice is False:
        return Meanings()
    if choice is not None and not isinstance(choice, Mapping):
        raise InputError(f"meanings must be None, False or a dict such as {{'hour': Cycle(24)}}, not {choice!r}.")
    choice = choice or {}
    given = {name: meaning for name, meaning in choice.items() if meaning is not None and meaning is not False}
    _check_given(given, frame, target)
    spoken_for = {*choice, *(source for name, meaning in given.items() for source in meaning.replaces(name))}
    plain = _notice(frame, taken=set(given))
    for name in choice.keys() - {*given, *plain, *frame.columns, target}:
        raise unknown_name("column or meaning", name, [*plain, *frame.columns])
    noticed = {name: each for name, each in plain.items() if spoken_for.isdisjoint([name, *each.sources(name)])}
    settled = Meanings(given | noticed)
    settled.noticed = tuple(noticed)
    return settled


def fitting_meanings(frame: pd.DataFrame, choice: Mapping[Any, Meaning | None]) -> dict[Any, Meaning | None]:
    """Those of the chosen meanings that these features can have. The others would be refused."""
    fitting: dict[Any, Meaning | None] = {}
    for name, meaning in choice.items():
        with suppress(InputError):
            settle_meanings(frame, fitting | {name: meaning})
            fitting[name] = meaning
    return fitting


def _check_given(given: Mapping[Any, Any], frame: pd.DataFrame, target: Any) -> None:
    replaced: dict[Any, Any] = {}
    for name, meaning in given.items():
        if not isinstance(meaning, Meaning):
            raise InputError(f"The meaning of {name!r} must be an Order, a Cycle, a Place or None, not {meaning!r}.")
        if target is not None and name == target and name not in frame.columns:
            if not isinstance(meaning, Order):
                raise InputError(f"{name!r} is the outcome, whose only meaning can be an Order.")
            continue
        sources = meaning.sources(name)
        for source in sources:
            if source not in frame.columns:
                raise InputError(f"A meaning is for a feature. {unknown_name('feature', source, frame.columns)}")
            if (frame.columns == source).sum() > 1:
                raise InputError(f"Two columns are named {source!r}. Rename one, so that a meaning can tell which.")
        if sources != (name,) and name in frame.columns:
            raise InputError(f"{meaning!r} takes a new name, and there is a column {name!r} already. Choose another.")
        for source in meaning.replaces(name):
            if replaced.setdefault(source, name) != name:
                raise InputError(f"{source!r} has two meanings, {replaced[source]!r} and {name!r}. Give it one.")
        meaning.check(name, frame)


def _notice(frame: pd.DataFrame, taken: set[Any]) -> dict[Any, Meaning]:
    if not frame.columns.is_unique:
        return {}
    found: dict[Any, Meaning] = {}
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "OU" and dtype != CHOSEN_TEXT and (meaning := _meaning_of_labels(frame[name])):
            found[name] = meaning
    for place in _places(frame):
        found[place_name(place.latitude, {*frame.columns, *taken, *found})] = place
    return found


def _meaning_of_labels(cells: pd.Series) -> Meaning | None:
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        steps = factorize(pd.Series(cells.dtype.categories))[1]
        return Order(steps) if len(set(steps)) == len(steps) > 1 else None
    first = cells.iloc[:_FIRST_LOOK].dropna().tolist()
    if not all(isinstance(cell, str) for cell in first) or len(set(first)) > _MOST_LABELS:
        return None
    labels = distinct_labels(cells)
    if not _FEWEST_LABELS <= len(labels) <= _MOST_LABELS:
        return None
    may_be_months = len(labels) >= _FEWEST_UNNAMED_MONTHS or "month" in name_words(cells.name)
    months = _calendar_cycle(labels, _MONTHS.split()) if may_be_months else None
    return months or _calendar_cycle(labels, _WEEKDAYS.split()) or _usual_order(labels)


def _calendar_cycle(labels: list[str], names: list[str]) -> Cycle | None:
    """The whole cycle in the table's own spelling, if each label is a different one of these names, or its start."""
    spellings = {}
    for label in labels:
        start = label.strip().removesuffix(".").casefold()
        for name in names:
            if len(start) >= _SHORT_NAME and name.casefold().startswith(start):
                spellings[name] = label
    if len(spellings) < len(labels):
        return None
    are_short = any(len(label) < len(name) for name, label in spellings.items())
    return Cycle(spellings.get(name, name[:_SHORT_NAME] if are_short else name) for name in names)


def _usual_order(labels: list[str]) -> Order | None:
    """The labels in order, if each is a different step of one usual scale."""
    for steps in _STEPS:
        by_step = {steps.get(" ".join(name_words(label)), -1): label for label in labels}
        if -1 not in by_step and len(by_step) == len(labels):
            return Order(by_step[step] for step in sorted(by_step))
    return None


def place_name(latitude: str, taken: set[Any]) -> str:
    """A new name for the place of this column: 'pickup location' for 'pickup_lat'."""
    wanted = _stem(latitude, _LATITUDES) or _PLACE
    if wanted not in taken:
        return wanted
    return next(name for number in count(2) if (name := f"{wanted} {number}") not in taken)


def _places(frame: pd.DataFrame) -> Iterator[Place]:
    """Pairs of columns of degrees, whose names differ only in the words for latitude and longitude."""
    pairs = zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
    numeric = [name for name, dtype in pairs if isinstance(name, str) and dtype.kind in "iuf"]
    latitudes = {stem: name for name in numeric if (stem := _stem(name, _LATITUDES))}
    longitudes = {stem: name for name in numeric if latitudes and (stem := _stem(name, _LONGITUDES))}
    for stem, latitude in latitudes.items():
        if stem not in longitudes:
            continue
        place = Place(latitude, longitudes[stem])
        try:
            place.check(stem, frame)
        except InputError:
            continue
        if frame[[place.latitude, place.longitude]].notna().all(axis=1).any():
            yield place


def _stem(name: str, axis_words: set[str]) -> str | None:
    """The name with 'location' for its word for a latitude or a longitude, or None if it has no such word."""
    letters = name.rstrip("0123456789")  # A number may follow without a space, as in 'lat1'.
    words = name_words(letters)
    rest = [word for word in words if word not in axis_words]
    if len(rest) != len(words) - 1:
        return None
    return " ".join([*rest, _PLACE, name[len(letters) :]]).strip()
