"""Less thorough statistics, for the tests of what surrounds them: pages, links, reports and conventions.

Those tests analyse some hundreds of tables. Every step still runs, but with fewer measures, folds, steps and trees. The
tests of the methods themselves, and the examples in the manual, do not use this.

As a script, this is `streamlit` with the same change.
"""

import streamlit as st

from coat_core.analysis.diagnosis import predictors, relevance
from coat_core.analysis.hardness import comparison
from coat_core.experiments import timing
from coat_core.experiments.accuracy import accuracy_against_complexity
from coat_core.learning import gains, scores
from coat_core.learning import selection as shapes
from coat_core.ui.diagnose import suspects
from coat_core.validation import selection
from coat_core.validation.held_out import held_out, held_out_splits

FEW_STOCK = ("euclidean:zscore", "euclidean", "gower")
FEW_TREES = 6
SUSPECTS_SAMPLE = 400
draw_chart = st.plotly_chart
all_stock = selection.stock_candidates


def few_candidates(cases, sentences):
    stock = all_stock(cases, sentences)
    return {name: stock[name] for name in FEW_STOCK} if stock.keys() >= set(FEW_STOCK) else stock


def shorten(set_attribute):
    set_attribute(selection, "stock_candidates", few_candidates)
    set_attribute(shapes, "_steps", lambda outcome: (8, 8) if len(outcome) < 100 else (20, 20))
    set_attribute(gains, "_FEWEST_TREES", FEW_TREES)
    set_attribute(gains, "_MOST_TREES", FEW_TREES)
    set_attribute(scores, "_JOINT_RAMPS", 60)
    set_attribute(scores, "_MOST_JOINT_RAMPS", 60)
    set_attribute(predictors, "_TREES", 32)
    set_attribute(predictors, "_CENTRES", 60)
    set_attribute(suspects, "_AT_FIRST", SUSPECTS_SAMPLE)
    set_attribute(relevance, "_TREES", FEW_TREES)
    set_attribute(comparison, "_TREES", FEW_TREES)
    set_attribute(timing, "QUERIES", 2)
    fewer = {held_out: {"count": 3}, held_out_splits: {"count": 3}, accuracy_against_complexity: {"maps": 10}}
    for function, defaults in fewer.items():
        set_attribute(function, "__kwdefaults__", function.__kwdefaults__ | defaults)


def is_shortened():
    return gains._MOST_TREES == FEW_TREES


def chart_unless_declined(figure, **options):
    """Drawing is a quarter of the browser's work. A test that looks at no chart declines them, and gets their room."""
    if "no-charts" not in st.context.cookies or "on_select" in options:
        return draw_chart(figure, **options)
    figure.to_json()
    return st.html(f'<div class="js-plotly-plot" style="height: {figure.layout.height}px"></div>')


if __name__ == "__main__":
    from streamlit.web.cli import main

    shorten(setattr)
    st.plotly_chart = chart_unless_declined
    main(prog_name="streamlit")
