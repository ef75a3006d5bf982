"""The current measure and its model, which all pages share. It is the advised one, unless the visitor picks another."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import streamlit as st

import coat_core
from coat_core.analysis.advice.wording import capitalised
from coat_core.errors import InputError, listed
from coat_core.figures.ranking import measure_label
from coat_core.measures import ALL_MEASURES, FittedMeasure
from coat_core.measures.mixed import default_measures, offered_measures
from coat_core.measures.naming import about_measure, column_words, measure_words
from coat_core.parallel import Progress
from coat_core.ui import state
from coat_core.ui.advice import advice_arguments, advice_for
from coat_core.ui.cache import Scope, computed, digest, scope_of
from coat_core.ui.interaction import controlled
from coat_core.ui.links import linked
from coat_core.ui.selection import Data, Selection
from coat_core.ui.text import aside

if TYPE_CHECKING:  # It loads scikit-learn, which the server must not wait for.
    from coat_core.model.estimators import CoATClassifier, CoATRegressor

ADVISED = "advised"
USUAL = "euclidean:zscore"
PICKER_WIDTH = 270
_MOST_OWN_MEASURES = 12
_CLASS_WEIGHT_FOR_SCORE = {"auto": "auto", "accuracy": None, "balanced_accuracy": "balanced"}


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


class Model(NamedTuple):
    """A fitted estimator under `measure`. `code` is a line of Python that follows the data's, and defines `model`."""

    estimator: "CoATClassifier | CoATRegressor"
    measure: Picked
    code: str
    scope: Scope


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
    state.choose(replace(state.current_choices(), measure=None if name == ADVISED else name))


def offer_advice() -> None:
    """If the other pages use a measure that the visitor picked, say so, and offer the advised one."""
    if (name := state.current_choices().measure) is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            aside(f"The other pages and the downloads use {picked(name).words}, which you picked.")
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
        data = state.current_data()
        return Picked(ADVISED, advice_for(data).measure, scope_of([data, advice_arguments(data)]).key, "advice.measure")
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


def current_measure(selection: Selection) -> Picked:
    """The advised measure, or the visitor's pick. While that cannot be used, another stands in."""
    return measure_and_doubt(selection)[0]


def measure_and_doubt(selection: Selection) -> tuple[Picked, str]:
    """The current measure, and if it only stands in for another, the reason."""
    wanted = [state.current_choices().measure, ADVISED if isinstance(selection, Data) else None]
    measure, reason = picked(default_measure(selection, USUAL)), ""
    for name in filter(None, wanted):
        try:
            measure = _usable(name, selection)
            break
        except InputError as refusal:
            reason = reason or str(refusal)
    return measure, reason and f"{reason} This page uses {measure.words} instead."


def words_by_columns(selection: Selection, measure: Picked) -> str:
    """The measure as words that follow "Compare rows"."""
    if measure.name == ADVISED:
        return advice_for(state.current_data()).words
    if isinstance(measure.measure, str):
        return f"by {measure.words}"
    return computed(_column_words, selection, measure, doing="Weighing the columns")


def _column_words(selection: Selection, measure: Picked) -> str:
    assert isinstance(measure.measure, FittedMeasure)
    return column_words(measure.measure.mean_shares(selection.X))


def current_model(data: Data, measure: Picked | None = None) -> Model:
    """The one model that answers on every page: the advice's own, or one that is fitted once under the visitor's pick.

    `data` may be the current data with corrections. `measure` takes the place of the current one, to compare the two.
    """
    measure = measure or current_measure(data)
    whole = state.current_data()
    options = advice_arguments(whole)
    scope = scope_of([data, measure, options])
    if measure.name == ADVISED and data.scope == whole.scope:
        return Model(advice_for(whole).model, measure, "model = advice.model", scope)

    parameters = {"k": options["k"]} if "k" in options else {}
    kind = "CoATRegressor"
    if data.cases.outcomes.has_classes:
        kind = "CoATClassifier"
        if "threshold" in options:
            parameters["threshold"] = options["threshold"]
        else:
            usual = _CLASS_WEIGHT_FOR_SCORE[options.get("score", "auto")]
            parameters["class_weight"] = options.get("class_weight", usual)
    written = "".join(f", {name}={value!r}" for name, value in parameters.items())
    code = f"model = cc.{kind}({measure.code}, outcome=cases.outcome{written}).fit_cases(cases, table.reading)"
    estimator = computed(_fit, data, measure, kind, parameters, doing="Testing the vote on held-out rows")
    return Model(estimator, measure, code, scope)


def _fit(data: Data, measure: Picked, kind: str, parameters: dict[str, Any], progress: Progress) -> Any:
    model = getattr(coat_core, kind)(measure.measure, outcome=data.cases.outcome, **parameters)
    return model.fit_cases(data.cases, data.table.reading, progress=progress)


def measure_picker(selection: Selection, label: str = "Measure") -> Picked:
    """The control for the current measure. A change on one page holds on all."""
    box = st.container(gap="xsmall", width=PICKER_WIDTH)
    measure, about = current_measure(selection), ""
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
