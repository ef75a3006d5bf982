"""Choosing a measure: a stock one, or one that this visitor learned, built or loaded."""

import uuid
from typing import NamedTuple

import streamlit as st

from coat_core.measures import ALL_MEASURES, FittedMeasure, Measure
from coat_core.ui.links import linked
from coat_core.ui.text import alert, aside

_MOST_OWN_MEASURES = 12


class Picked(NamedTuple):
    """`key` identifies the measure in a cache key, and `code` is the Python that gives it."""

    name: str
    measure: str | FittedMeasure
    key: str
    code: str


def keep_measure(name: str, measure: FittedMeasure) -> None:
    """Offer this visitor's own measure on every page. It replaces one of the same name."""
    own = own_measures()
    name = f"{name} (yours)" if name in ALL_MEASURES else name
    own.pop(name, None)
    own[name] = Picked(name, measure, uuid.uuid4().hex, f"cc.load_measure({name + '.json'!r})")
    if len(own) > _MOST_OWN_MEASURES:
        del own[next(iter(own))]


def own_measures() -> dict[str, Picked]:
    measures: dict[str, Picked] = st.session_state.setdefault("_own_measures", {})
    return measures


def picked(name: str) -> Picked:
    return own_measures().get(name) or Picked(name, name, name, repr(name))


def measure_picker(label: str = "Measure", key: str = "measure", default: str = "euclidean:zscore") -> Picked:
    """A select box of all measures, with a line on what the chosen one is."""
    names = [*ALL_MEASURES, *own_measures()]
    name = linked(st.selectbox, label, key=key, options=names, index=names.index(default))
    if name in own_measures():
        describe_own(picked(name))
    else:
        about = Measure.parse(name).about
        aside(f"{about[0].upper()}{about[1:]}.")  # `capitalize` would lower the names in it.
    return picked(name)


def describe_own(own: Picked) -> None:
    if getattr(own.measure, "is_learned", False):
        alert("It looks too good on the rows that it learned from. The Rank page judges it on the others.", "warning")
    else:
        aside("Your own measure.")
