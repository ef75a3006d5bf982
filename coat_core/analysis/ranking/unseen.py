"""A learned measure competes in a ranking only on rows that it did not see."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.errors import listed
from coat_core.measures import FittedMeasure

FEWEST_UNSEEN = 20


def unseen_rows(measures: Iterable[FittedMeasure], X: Any) -> tuple[Integers | None, list[str]]:
    """The positions in X on which these measures can be compared fairly (None for all), and notes that say why."""
    seen = {measure.name: flags for measure in measures if (flags := measure.has_seen(X)).any()}
    if not seen:
        return None, []
    names, unseen = listed(seen), np.flatnonzero(~np.any(list(seen.values()), axis=0))
    if len(unseen) < FEWEST_UNSEEN:
        return None, [
            f"{names} was learned from these very rows, so its figures are too good and its place is not earned. "
            "Rank it on other rows, or learn it with `coat learn`, which holds some rows out."
        ]
    return unseen, [f"Every measure is judged on the {len(unseen):,} rows that {names} was not learned from."]
