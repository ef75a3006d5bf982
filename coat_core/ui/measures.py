"""The current measure, which all pages share: a stock one, the advised one, or one that the visitor made or loaded."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import streamlit as st

from coat_core.analysis.advice.wording import capitalised
from coat_core.errors import InputError, listed
from coat_core.figures.ranking import measure_label
from coat_core.measures import ALL_MEASURES, FittedMeasure
from coat_core.measures.mixed import default_measures, offered_measures
from coat_core.measures.naming import about_measure, measure_words
from coat_core.ui import state
from coat_core.ui.cache import Scope, digest
from coat_core.ui.interaction import controlled
from coat_core.ui.links import linked, linked_among, set_linked_words
from coat_core.ui.selection import Data, Selection
from coat_core.ui.text import alert, aside

ADVISED = "advised"
USUAL = "euclidean:zscore"
PICKER_WIDTH = 270
_MOST_OWN_MEASURES = 12


class Picked(NamedTuple):
    """`key` identifies the measure in a cache key, and `code` is a Python expression that gives it."""

    name: str
    measure: str | FittedMeasure
    key: str
    code: str

    @property
    def scope(self) -> Scope:
        """Results under the visitor's own measure stay in their session."""
        return Scope(digest(self.name, self.key), private=self.name in own_measures())

    @property
    def words(self) -> str:
        """What a sentence calls it."""
        if self.name == ADVISED:
            return "the advised measure"
        return measure_words(self.measure) if isinstance(self.measure, str) else f"your measure {self.name!r}"

    @property
    def label(self) -> str:
        """What a chart or a table calls it."""
        return option_label(self.name)

    @property
    def is_learned(self) -> bool:
        return not isinstance(self.measure, str) and self.measure.is_learned


def keep_measure(name: str, measure: FittedMeasure) -> None:
    """Make the visitor's own measure the current one, and offer it on every page. It replaces one of the same name."""
    own = own_measures()
    name = f"{name} (yours)" if name in (*ALL_MEASURES, ADVISED) else name
    own.pop(name, None)
    own[name] = Picked(name, measure, uuid.uuid4().hex, f"cc.load_measure({name + '.json'!r})")
    if len(own) > _MOST_OWN_MEASURES:
        del own[next(iter(own))]
    set_measure(name)


def own_measures() -> dict[str, Picked]:
    return st.session_state.setdefault("_own_measures", {})


def set_measure(name: str) -> None:
    state.choose(replace(state.current_choices(), measure=name))


def follow_advice(advise: Callable[[Data], Picked]) -> None:
    """Make the advised measure the current one, unless the visitor has picked another.

    `advise` remembers its work. Any page may call it, so that the advice follows a change of outcome or features.
    """
    st.session_state["_advise"] = advise
    if state.current_choices().measure is None:
        state.workspace().choices = replace(state.current_choices(), measure=ADVISED)


def usual_advice(advise: Callable[[Data], Picked]) -> None:
    """How to advise until the Rank page says otherwise, so that a link can name the advised measure."""
    st.session_state.setdefault("_advise", advise)


def offer_advice() -> None:
    """If the other pages use a measure that the visitor picked, say so, and offer the advised one."""
    if (name := state.current_choices().measure) not in (None, ADVISED):
        with st.container(horizontal=True, vertical_alignment="center"):
            aside(f"The other pages use {picked(name).words}, which you picked.")
            st.button("Use the advised measure", on_click=set_measure, args=(ADVISED,))


def option_label(name: str) -> str:
    """What a picker calls a measure. This does not work out the advice, as `picked` would."""
    if name == ADVISED:
        return "The advised measure"
    return f"Yours: {name}" if name in own_measures() else measure_label(name)


def measure_options(names: Iterable[str], **more: Any) -> dict[str, Any]:
    """The arguments of a picker that offers these measures by their words."""
    labels = {name: option_label(name) for name in names}
    return {"options": list(labels), "format_func": labels.get, **more}


def measure_names(selection: Selection) -> list[str]:
    advised = [ADVISED] * isinstance(selection, Data)
    return [*advised, *own_measures(), *offered_measures(selection.X)]


def picked(name: str) -> Picked:
    if name == ADVISED:
        return st.session_state["_advise"](state.current_data())
    return own_measures().get(name) or Picked(name, name, name, repr(name))


def misfit(measure: Picked, selection: Selection) -> str | None:
    """Why the visitor's own measure cannot be used on these features, and what would help."""
    if isinstance(measure.measure, str):
        return None
    try:
        measure.measure.space(selection.X.head(3))
    except InputError as refusal:
        needed = measure.measure.sources
        if foreign := [name for name in needed if name not in selection.table.frame]:
            return (
                f"{measure.name!r} was made for another table: it compares {listed(foreign, 4)}, which "
                f"{selection.table.name} does not have. Open that table, or design a measure for this one."
            )
        if (target := selection.cases.target) in needed:
            return f"{measure.name!r} compares rows by {target!r}, so it cannot be used with that as the outcome."
        if absent := [name for name in needed if name not in selection.X]:
            return f"{measure.name!r} compares {listed(absent, 4)}. To use it, keep these among the features."
        return f"{measure.name!r} does not fit this table. {refusal}"
    return None


def default_measure(selection: Selection, wanted: str) -> str:
    """The name that is wanted, unless texts or vectors call for another."""
    return wanted if wanted in offered_measures(selection.X) else default_measures(selection.X)[0]


def current_measure(selection: Selection, default: str = USUAL) -> Picked:
    """The visitor's choice. While that cannot be used, `default` stands in, and the page says why."""
    default = default_measure(selection, default)
    if not st.session_state.get("_measure_link_read"):
        for name in linked_among("measure", measure_names(selection))[-1:]:
            state.workspace().choices = replace(state.current_choices(), measure=name)
        st.session_state["_measure_link_read"] = True
    name = state.current_choices().measure or default
    try:
        measure = _usable(name, selection)
    except InputError as refusal:
        measure = picked(default)
        alert(f"{refusal} This page uses {measure.words} instead.", "warning")
    shared = not selection.scope.private and measure.name not in own_measures() and measure.name != default
    set_linked_words("measure", [measure.name] * shared)
    return measure


def measure_picker(selection: Selection, label: str = "Measure", default: str = USUAL) -> Picked:
    """The control for the current measure. A change on one page holds on all."""
    box = st.container(gap="xsmall", width=PICKER_WIDTH)
    measure, about = current_measure(selection, default), ""
    if isinstance(measure.measure, str):
        about = f"It measures {about_measure(measure.measure)}. In Python and in commands, it is `{measure.name}`. "
    with box:
        controlled(
            st.selectbox,
            label,
            key=f"_measure:{selection.source.identity.key}",
            shows=measure.name,
            change=set_measure,
            **measure_options(measure_names(selection)),
            help=f"{about}The choice holds on every page.",
        )
    return measure


def second_measure(selection: Selection, first: Picked) -> Picked | None:
    """The control for a measure to show beside the current one. One that does not fit the table is refused."""
    options = measure_options(measure_names(selection), index=None, placeholder="No other measure")
    scope = selection.source.identity
    name = linked(st.selectbox, "Compare with", key="versus", scope=scope, width=PICKER_WIDTH, **options)
    return None if name in (None, first.name) else _usable(name, selection)


def warn_if_fitted(*measures: Picked) -> None:
    """For a page that counts on rows which a measure may have been fitted on."""
    for measure in measures:
        if measure.is_learned:
            words = capitalised(measure.words)
            aside(f"{words} was fitted to an outcome, so it looks too good on its own rows. Rank scores it on others.")


def _usable(name: str, selection: Selection) -> Picked:
    """The measure with this name, or a refusal that says why it cannot be used on these features."""
    if name == ADVISED:
        if not isinstance(selection, Data):
            raise InputError("The advised measure needs an outcome.")
        try:
            return picked(name)
        except InputError as refusal:
            raise InputError(f"No measure can be advised. {refusal}") from None
    if name not in measure_names(selection):
        raise InputError(f"{capitalised(measure_words(name))} is not on offer for these features.")
    if reason := misfit(picked(name), selection):
        raise InputError(reason)
    return picked(name)
