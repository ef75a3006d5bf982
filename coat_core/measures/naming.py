"""The names of measures: their one spelling, what they compare, and what a sentence calls them."""

import pandas as pd

from coat_core.errors import InputError, joined, unknown_name
from coat_core.measures.columns import COLUMN_KINDS
from coat_core.measures.metrics import METRICS
from coat_core.measures.sentences import SENTENCES, model_named_in
from coat_core.measures.stock import ALL_MEASURES, Measure

_METRICS = {"cosine": "cosine distance", "correlation": "correlation distance", "gower": "Gower's distance"}
_SCALINGS = {
    "none": "",
    "zscore": " on z-scores",
    "minmax": " on 0-to-1 scales",
    "robust": " on robust scales",
    "rank": " on ranks",
}
_OTHERS = {
    "characters": "shared runs of characters",
    "words": "shared words",
    "word-pairs": "shared words and word pairs",
    "cosine:centred": "centred cosine distance",
    "cosine:whitened": "whitened cosine distance",
}
_LEAST_SHARE = 0.005  # A smaller share is shown as 0%, so its column is not said to count.
_MOST_NAMED = 4
_MOST_OF_IT = 2 / 3  # Columns are named until they hold this much of the distance.
_NEARLY_EQUAL = 1.5  # The largest share, over the smallest that counts.


def canonical_name(name: str) -> str:
    """The one spelling of a measure's name. An unknown name is refused, with the nearest known one."""
    folded = name.strip() if model_named_in(name.strip()) else name.strip().lower()
    if any(kind.about(folded) for kind in COLUMN_KINDS.values()):
        return folded
    if folded.replace("(", ":").partition(":")[0].strip() not in METRICS:
        own = [measure for kind in COLUMN_KINDS.values() for measure in kind.descriptions if ":" not in measure]
        raise unknown_name("measure", name.partition(":")[0], dict.fromkeys([*METRICS, *own, SENTENCES]))
    return Measure.parse(name).name


def about_measure(name: str) -> str:
    """What a named measure compares, as words that can follow "It measures"."""
    name = canonical_name(name)
    compound = next(filter(None, (kind.about(name) for kind in COLUMN_KINDS.values())), None)
    return compound if compound and name not in ALL_MEASURES else Measure.parse(name).about


def counting_columns(shares: pd.Series) -> pd.Series:
    """The shares of the columns that count, the largest first. In a very wide table, all shares are small."""
    least = min(_LEAST_SHARE, shares.max() / 10)
    return shares[shares > least].sort_values(ascending=False, kind="stable")


def column_words(shares: pd.Series) -> str:
    """A measure by its `column_shares`, as words that follow "Compare rows": "mostly by 'area' and 'location'"."""
    counting = counting_columns(shares)
    names = [repr(str(name)) for name in counting.index]
    if not names:
        return "by no column that differs"
    if len(names) > _MOST_NAMED and counting.iloc[0] <= _NEARLY_EQUAL * counting.iloc[-1]:
        return f"by {len(names):,} columns about equally"
    held = counting.cumsum().to_numpy()
    count = min(int((held < _MOST_OF_IT).sum()) + 1, _MOST_NAMED, len(names))
    if len(names) <= _MOST_NAMED and counting.iloc[0] <= _NEARLY_EQUAL * counting.iloc[-1]:
        count = len(names)
    if count == len(names):
        return f"by {joined(names)}"
    if held[count - 1] > 0.5:
        return f"mostly by {joined(names[:count])}"
    return f"by many columns, led by {joined(names[:count])}"


def measure_words(name: str) -> str:
    """A short noun phrase, such as 'Euclidean distance on z-scores'. A name of the user's own is only quoted."""
    if name in _OTHERS:
        return _OTHERS[name]
    if model_named_in(name):
        return "the sentence model"
    try:
        stock = Measure.parse(name)
    except InputError:
        return repr(name)
    power = f" (p = {stock.p:g})" if "(" in stock.name else ""
    return _METRICS.get(stock.metric, f"{stock.metric.capitalize()} distance") + power + _SCALINGS[stock.scaling]
