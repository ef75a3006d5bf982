"""What a sentence calls a named measure."""

from coat_core.errors import InputError
from coat_core.measures.sentences import model_named_in
from coat_core.measures.stock import Measure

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
