"""The names of measures: their one spelling, what they compare, and what a sentence calls them."""

from coat_core.errors import InputError, unknown_name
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
