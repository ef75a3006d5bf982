"""Less thorough advice, for the tests of what surrounds it: pages, links and conventions.

Those tests ask for advice on some hundreds of tables that they make up. It still runs every step, on fewer stock
measures and, if the table is small, with a shorter descent. The built-in tables get the real advice.

As a script, this is `streamlit` with the same change.
"""

from functools import cache

from coat_core.learning import gains
from coat_core.learning import selection as shapes
from coat_core.tables.datasets import DATASETS, load_dataset
from coat_core.validation import selection

FEWEST_IN_THEIR_FOLDS = 100


@cache
def built_in_columns():
    return [set(load_dataset(name).frame) for name in DATASETS]


def is_built_in(cases):
    return len(cases) > FEWEST_IN_THEIR_FOLDS and any({*cases.X, cases.target} <= each for each in built_in_columns())


def shorten(set_attribute):
    stock_candidates, steps, grow_trees = selection.stock_candidates, shapes._steps, gains._grow_trees

    def few_candidates(cases, sentences):
        stock = stock_candidates(cases, sentences)
        kept = [name for name in ("euclidean:zscore", "euclidean", "gower") if name in stock]
        return stock if is_built_in(cases) or len(kept) < 3 else {name: stock[name] for name in kept}

    def few_steps(outcome):
        return (8, 8) if len(outcome) < FEWEST_IN_THEIR_FOLDS else steps(outcome)

    def few_trees(inputs, targets, seed, count):
        return grow_trees(inputs, targets, seed, 10 if len(targets) < FEWEST_IN_THEIR_FOLDS else count)

    set_attribute(selection, "stock_candidates", few_candidates)
    set_attribute(shapes, "_steps", few_steps)
    set_attribute(gains, "_grow_trees", few_trees)


if __name__ == "__main__":
    from streamlit.web.cli import main

    shorten(setattr)
    main(prog_name="streamlit")
