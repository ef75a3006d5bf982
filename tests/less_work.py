"""Less thorough statistics, for the tests of what surrounds them: pages, links, reports and conventions.

Those tests analyse some hundreds of tables. Every step still runs, but with fewer measures, steps, trees and maps. The
tests of the methods themselves, and of the figures in the docs, do not use this.

As a script, this is `streamlit` with the same change.
"""

from coat_core.analysis.diagnosis import predictors
from coat_core.experiments.accuracy import accuracy_against_complexity
from coat_core.learning import gains, scores
from coat_core.learning import selection as shapes
from coat_core.ui.diagnose import suspects
from coat_core.validation import selection

FEW_STOCK = ("euclidean:zscore", "euclidean", "gower")
SUSPECTS_SAMPLE = 400
all_stock = selection.stock_candidates


def few_candidates(cases, sentences):
    stock = all_stock(cases, sentences)
    return {name: stock[name] for name in FEW_STOCK} if stock.keys() >= set(FEW_STOCK) else stock


def shorten(set_attribute):
    set_attribute(selection, "stock_candidates", few_candidates)
    set_attribute(shapes, "_steps", lambda outcome: (8, 8) if len(outcome) < 100 else (20, 20))
    set_attribute(gains, "_FEWEST_TREES", 6)
    set_attribute(gains, "_MOST_TREES", 6)
    set_attribute(scores, "_JOINT_RAMPS", 60)
    set_attribute(scores, "_MOST_JOINT_RAMPS", 60)
    set_attribute(predictors, "_TREES", 25)
    set_attribute(predictors, "_CENTRES", 60)
    set_attribute(suspects, "_AT_FIRST", SUSPECTS_SAMPLE)
    defaults = accuracy_against_complexity.__kwdefaults__
    set_attribute(accuracy_against_complexity, "__kwdefaults__", defaults | {"maps": 10})


def is_shortened():
    return selection.stock_candidates is few_candidates


if __name__ == "__main__":
    from streamlit.web.cli import main

    shorten(setattr)
    main(prog_name="streamlit")
