"""What a measure does with the table's columns."""

import streamlit as st

from coat_core.analysis.description import MeasureDescription, describe_fitted, describe_measure
from coat_core.measures import fit_measure
from coat_core.ui.advice import advice_for
from coat_core.ui.cache import computed
from coat_core.ui.layout import chart
from coat_core.ui.measures import ADVISED, Picked
from coat_core.ui.selection import Data
from coat_core.ui.text import say


def show_how_columns_count(data: Data, measure: Picked) -> None:
    st.subheader("How each leading column counts", anchor=False)
    description = computed(_describe, data, measure, doing="Trying changes in each column")
    say(description.explanation)
    chart(description.plot(), "columns", description.frame)


def _describe(data: Data, measure: Picked) -> MeasureDescription:
    fitted = fit_measure(measure.measure, data.cases)
    if measure.name == ADVISED:
        return describe_fitted(fitted, data.cases, advice_for(data).weights)
    return describe_measure(fitted, data.cases)
