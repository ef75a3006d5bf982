"""Less thorough advice on small tables, for the tests of what surrounds it: pages, links and conventions.

Those tests ask for advice on some hundreds of tables that they make up. It still runs every step, on fewer stock
measures and with a shorter descent. The built-in tables are larger, and get the real advice.

As a script, this is `streamlit` with the same change.
"""

from coat_core.learning import gains
from coat_core.learning import selection as shapes
from coat_core.validation import selection

FEWEST_BUILT_IN, FEWEST_IN_THEIR_FOLDS = 150, 100


def shorten(set_attribute):
    stock_candidates, steps, grow_trees = selection.stock_candidates, shapes._steps, gains._grow_trees

    def few_candidates(cases, sentences):
        stock = stock_candidates(cases, sentences)
        kept = [name for name in ("euclidean:zscore", "euclidean", "gower") if name in stock]
        return {name: stock[name] for name in kept} if len(cases) < FEWEST_BUILT_IN and len(kept) == 3 else stock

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
