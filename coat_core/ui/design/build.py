"""Build a measure by hand, and see its rate after each change."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from coat_core.analysis.ranking.comparison import Comparison
from coat_core.errors import InputError
from coat_core.figures.ranking import ranking_figure
from coat_core.measures.kinds.hand_built import SETTINGS, ColumnRule, build_measure
from coat_core.ui.cache import computed
from coat_core.ui.design.editor import choose_start, edit_rules
from coat_core.ui.design.judging import Contest, quick_contest
from coat_core.ui.design.take_home import explain_rate, take_home
from coat_core.ui.layout import chart, controls
from coat_core.ui.selection import Data
from coat_core.ui.text import alert, aside, finding, show_notes


def build_view(data: Data) -> None:
    start = computed(lambda data: build_measure(data.cases), data, doing="Looking at the columns")
    headline = st.container()
    result, panel = st.columns([3, 2], gap="medium")  # On a phone, the first is above the second.
    with panel, controls("build"):
        editor = st.container()
        origin = choose_start(data)
        with editor:
            rules = edit_rules(data, start.features, start.rules)
        aside("How two outcomes compare holds for every page: set it in the sidebar, under Treat it as.")
    changed = {name: rule for name, rule in rules.items() if rule != start.rules[name]}
    with result:
        try:
            measure = build_measure(data.cases, changed)
            contest = quick_contest(data, measure.name)
            comparison = contest.judge(measure)
        except InputError as refusal:
            alert(str(refusal))
            return
        first_rate = computed(_rate_of_equal_weights, contest, doing="Counting")
        _show_rates(data, comparison, first_rate)
        explain_rate(data, origin or "Change a weight or a comparison, and the rate follows.")
    with headline:
        finding(comparison.sentence(f"For {data.target!r}, your measure"))
    with st.expander("Every column's weight and comparison", icon=":material/list:"):
        st.dataframe(_summary(measure.rules), hide_index=True)
    show_notes([*data.notes, *measure.notes])
    lines = "".join(f"    {name!r}: cc.{rule!r},\n" for name, rule in changed.items())
    code = f"rules = {{\n{lines}}}  # The other columns weigh 1, with the usual comparison.\n"
    take_home(data, measure, f"{code}measure = cc.build_measure(cases.X, rules)\n{contest.code}")


def _rate_of_equal_weights(contest: Contest) -> float:
    return contest.judge(build_measure(contest.data.cases)).own["rate"]


def _show_rates(data: Data, comparison: Comparison, first_rate: float) -> None:
    own, ranking = comparison.own, comparison.ranking
    change = round(own["rate"] - first_rate, 3)
    with st.container(horizontal=True):
        delta = f"{change:+.3f} from equal weights" if change else None
        st.metric("Inversion rate", f"{own['rate']:.3f}", delta, delta_color="inverse")
        st.metric("Local rate", f"{own['local_rate']:.3f}", help="The rate among each row's ten nearest others.")
        score = f"{own['knn_score']:.1%}" if data.classes else f"{own['knn_score']:.3f}"
        st.metric("k-NN score", score, help="How well each row's five nearest others predict it: accuracy, or R².")
    chart(ranking_figure(ranking, comparison.name), "hand-built-ranking", ranking.frame)
    whole = len(data.cases)
    rows = f"a random {ranking.rows:,} of the {whole:,} rows" if ranking.rows < whole else "all rows"
    aside(
        f"Counted on {rows}. The more you tune on them, the more the rate flatters your measure. "
        "The rates are our addition to the CoAT paper."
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
