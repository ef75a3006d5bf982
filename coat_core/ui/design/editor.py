"""The controls that build a measure by hand. The rules live in the session, so that they outlast their widgets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from coat_core.figures.ranking import measure_label
from coat_core.measures.columns import Column
from coat_core.measures.kinds.hand_built import MOST_TABLE_CATEGORIES, ColumnRule
from coat_core.ui.cache import digest
from coat_core.ui.choices import MOST_CLASSES
from coat_core.ui.design.categories import choose_order, edit_pairs
from coat_core.ui.measures import Picked, current_measure
from coat_core.ui.selection import Data
from coat_core.ui.state import draft
from coat_core.ui.text import alert, aside, in_markdown

_MOST_SLIDERS, _SLIDERS_IN_VIEW = 40, 4
_HEAVIEST = 10
_COMPARISONS = {
    "linear": ("Linear", "The difference grows with the gap between two values, up to a limit."),
    "threshold": ("Threshold", "Two values are the same if they are close enough, and else wholly different."),
    "cyclic": ("Cyclic", "The end meets the start, as with hours, months and compass points."),
    "relative": ("Relative", "The gap counts against the values' size: 10 and 11 differ as 100 and 110 do."),
    "equal": ("Same or different", "Two values are equal, or wholly different."),
    "ordered": ("Ordered categories", "Neighbours in the order differ least, as with small, medium and large."),
    "table": ("Table of pairs", "You say how much each pair differs, from 0 (the same) to 1."),
}
# The setting of each comparison of numbers: its name, its label, and its first value as a share of the range.
_SIZES = {
    "linear": ("span", "Wholly different from a gap of", 1.0),
    "threshold": ("tolerance", "The same up to a gap of", 0.1),
    "cyclic": ("period", "Length of one cycle", 1.0),
}


@dataclass
class _Draft:
    """The rules by column, and the key of the measure that they started from.

    `edition` is in every widget's key, so that a new one gives fresh widgets.
    """

    edition: int = 0
    rules: dict[Any, ColumnRule] = field(default_factory=dict)
    others_weigh: float = 1.0
    origin: str | None = None
    edited: bool = False


def start_from(measure: Picked | None = None) -> None:
    """Begin again: from the rules of a hand-built measure, or from equal weights."""
    work = draft("rules", _Draft)
    work.rules = _rules_of(measure) if measure else {}
    work.edition, work.others_weigh = work.edition + 1, 0.0 if measure else 1.0
    work.origin, work.edited = measure.key if measure else None, measure is None


def choose_start(data: Data) -> None:
    """If the current measure was built by hand, the editor shows its rules until one is edited."""
    work, measure = draft("rules", _Draft), current_measure(data)
    if _rules_of(measure) and not work.edited and work.origin != measure.key:
        start_from(measure)
    with st.container(horizontal=True):
        st.button("Equal weights", key="start-again", on_click=start_from, icon=":material/restart_alt:")
        if _rules_of(measure):
            st.button("The current measure's rules", on_click=start_from, args=(measure,))


def _rules_of(measure: Picked) -> dict[Any, ColumnRule]:
    return {} if isinstance(measure.measure, str) else dict(measure.measure.rules)


def edit_rules(data: Data, columns: Mapping[Any, Column], defaults: Mapping[Any, ColumnRule]) -> dict[Any, ColumnRule]:
    """Draw the editor, and return a rule for each column. A column that is left out keeps its rule for its return."""
    work, names = draft("rules", _Draft), list(columns)
    before = {name: _rule(work, columns[name], defaults[name]) for name in names}
    rules = dict(before)
    prefix = f"{data.source.identity.key}:{work.edition}"
    st.markdown("**How much each column counts**")
    sliders = st.container(height=300 if len(names) > _SLIDERS_IN_VIEW else "content", gap="xsmall", border=True)
    st.markdown("**How a column compares two values**")
    name = st.selectbox("Column", names, key=f"column:{prefix}", persist_state="session")
    key = f"{prefix}:{digest(name, defaults[name], _labels(columns[name]))}"
    rules[name] = _edit_comparison(columns[name], rules[name], defaults[name], key)
    with sliders:
        if len(names) > _MOST_SLIDERS:
            aside(f"These are the first {_MOST_SLIDERS} columns. Choose any other below, and its weight comes first.")
        first = names[:_MOST_SLIDERS]
        for shown in first if name in first else [name, *first]:
            weight, key = rules[shown].weight, f"weight:{prefix}:{digest(shown)}"
            weight = st.slider(in_markdown(shown), 0.0, max(10.0, weight), weight, 0.5, "%g", key=key)
            rules[shown] = replace(rules[shown], weight=weight)
    work.edited |= rules != before
    for name, rule in rules.items():  # A span that was not changed goes on following the column's range.
        work.rules[name] = replace(rule, span=None) if rule.span == defaults[name].span else rule
    return rules


def _rule(work: _Draft, column: Any, default: ColumnRule) -> ColumnRule:
    rule = work.rules.get(column.name, replace(default, weight=work.others_weigh))
    if rule.comparison in ("auto", default.comparison) and rule.span is None:
        return replace(default, weight=rule.weight)
    if rule.comparison not in _choices(column, rule) or (column.meaning and (rule.order or rule.period)):
        alert(f"{column.name!r} is now read as another kind, so its comparison is back to the usual one.", "info")
        return replace(default, weight=rule.weight)
    if rule.order is not None:
        return replace(rule, order=[*rule.order, *(label for label in column.categories if label not in rule.order)])
    return rule


def _title(comparison: str) -> str:
    return _COMPARISONS[comparison][0] if comparison in _COMPARISONS else measure_label(comparison)


def _labels(column: Any) -> list[str]:
    return list(column.categories) if column.kind == "categorical" else []


def _edit_comparison(column: Any, rule: ColumnRule, default: ColumnRule, key: str) -> ColumnRule:
    choices = _choices(column, rule)
    index = choices.index(rule.comparison) if rule.comparison in choices else 0
    comparison = st.selectbox("Comparison", choices, index, format_func=_title, key=f"comparison:{key}")
    aside(_COMPARISONS[comparison][1] if comparison in _COMPARISONS else f"It measures {column.about(comparison)}.")
    rule = rule if comparison == rule.comparison else ColumnRule(comparison, weight=rule.weight)
    key = f"{comparison}:{key}"
    if comparison == "table":
        return replace(rule, pairs=edit_pairs(column.categories, rule.pairs or {}, key))
    if column.kind == "categorical":
        return rule if comparison == "equal" else replace(rule, order=choose_order(column.categories, rule.order, key))
    if column.comparisons.get(comparison) is None:
        return rule
    setting, label, share = _SIZES[comparison]
    whole_range = default.span or 1.0
    # Months 1 to 12 have a range of 11 and a cycle of 12.
    first = whole_range * share + (comparison == "cyclic" and column.factor == 1 and whole_range % 1 == 0)
    value = float(f"{first:.15g}") if getattr(rule, setting) is None else getattr(rule, setting)
    label += f" ({column.unit_name})" if column.unit_name else ""
    step = max(1 / column.factor, float(f"{whole_range / 50:.1g}"))
    size: Any = st.number_input(label, 0.0, None, value, step, "%g", key=key)
    return replace(rule, **{setting: size})


def _choices(column: Any, rule: ColumnRule) -> list[str]:
    if column.kind != "categorical":
        return list(column.comparisons)
    if len(column.categories) > MOST_TABLE_CATEGORIES:
        return ["equal"]
    fits = len(column.categories) <= MOST_CLASSES["table"] or rule.comparison == "table"
    return [choice for choice in column.comparisons if choice != "table" or fits]
