"""Build a measure by hand, and see its score after each change."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.errors import InputError
from coat_core.figures.advice import RATE_MEANING
from coat_core.inversions import Complexity, complexity
from coat_core.measures.kinds.hand_built import SETTINGS, ColumnRule, build_measure
from coat_core.ui.cache import computed, digest
from coat_core.ui.calls import analyse
from coat_core.ui.design.editor import choose_start, edit_rules
from coat_core.ui.design.judging import score_sentence, show_scores
from coat_core.ui.design.take_home import take_home
from coat_core.ui.layout import controls
from coat_core.ui.measures import Picked, current_model
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside, finding, show_notes

_COUNTED_ROWS = 1_500  # Few enough that a change shows at once.


def build_view(data: Data) -> None:
    start = computed(lambda data: build_measure(data.cases), data, doing="Looking at the columns")
    headline = st.container()
    result, panel = st.columns([3, 2], gap="medium")  # On a phone, the first is above the second.
    with panel, controls("build"):
        editor = st.container()
        choose_start(data)
        with editor:
            rules = edit_rules(data, start.features, start.rules)
        aside("How two outcomes compare holds for every page: set it in the sidebar, under Treat it as.")
    changed = {name: rule for name, rule in rules.items() if rule != start.rules[name]}
    with result:
        try:
            measure = build_measure(data.cases, changed)
            built = Picked(measure.name, measure, digest(changed), "measure")
            model = current_model(data, built)
            counts, counts_code = _count(data, built)
        except InputError as refusal:
            alert(str(refusal))
            return
        even, _ = _count(data, Picked(start.name, start, digest({}), "measure"))
        show_scores(data, model, "Your measure")
        _show_rates(data, counts, even.rate)
    with headline:
        finding(score_sentence(data, model, "your measure"))
    with st.expander("Every column's weight and comparison", icon=":material/list:"):
        st.dataframe(_summary(measure.rules), hide_index=True)
    show_notes([*data.notes, *measure.notes])
    lines = "".join(f"    {name!r}: cc.{rule!r},\n" for name, rule in changed.items())
    code = f"rules = {{\n{lines}}}  # The other columns weigh 1, with the usual comparison.\n"
    code += f"measure = cc.build_measure(cases, rules)\n{model.code}\n{counts_code}\nprint(model.promise_, counts)"
    take_home(data, measure, code)


def _count(data: Data, measure: Picked) -> tuple[Complexity, str]:
    return analyse(data, "counts", complexity, "Counting inversions", most=_COUNTED_ROWS, measure=measure)


def _show_rates(data: Data, counts: Complexity, even_rate: float) -> None:
    change = round(counts.rate - even_rate, 3)
    with st.container(horizontal=True):
        delta = f"{change:+.3f} from equal weights" if change else None
        st.metric("Inversion rate", f"{counts.rate:.3f}", delta, delta_color="inverse")
        st.metric("Local rate", f"{counts.local_rate:.3f}", help="The rate among each row's ten nearest others.")
    whole = len(data.cases)
    rows = f"a random {_COUNTED_ROWS:,} of the {whole:,} rows" if whole > _COUNTED_ROWS else "all rows"
    aside(
        f"{RATE_MEANING} The rates are counted on {rows}. The more changes you try, the more the best of these figures "
        "flatters your measure."
    )


def _summary(rules: Mapping[Any, ColumnRule]) -> pd.DataFrame:
    total = sum(rule.weight for rule in rules.values())
    rows = [(str(name), f"{rule.weight / total:.0%}", _described(rule)) for name, rule in rules.items()]
    return pd.DataFrame(rows, columns=["Column", "Share of the weight", "Comparison"])


def _described(rule: ColumnRule) -> str:
    if rule.order is not None:
        return f"{rule.comparison}: {', '.join(rule.order)}"
    if rule.pairs is not None:
        return f"table, {len(rule.pairs)} of its pairs below 1"
    sizes = [f"{name} {value:g}" for name in SETTINGS if (value := getattr(rule, name)) is not None]
    return ", ".join([rule.comparison, *sizes])
