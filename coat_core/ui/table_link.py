"""The table's choices in the page's address. A link sets them once, when a visit starts; an upload stays out of it."""

from coat_core.cases.outcome import guess_outcome
from coat_core.tables.datasets import DATASETS
from coat_core.ui import state
from coat_core.ui.cache import computed
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.links import linked_among, linked_words, set_linked_words, wrong_in_link
from coat_core.ui.selection import Source

KINDS = {
    "class": "Classes",
    "numeric": "A number",
    "ordered": "Ordered classes",
    "relative": "A number, by ratios",
    "table": "Classes, pair by pair",
}
NO_OUTCOME = "(no outcome)"
_AN_UPLOAD = "upload"
_CHOICES = ("target", "outcome", "order", "gaps", "features", "group", "time")


def guessed_kind(source: Source, target: str) -> str:
    guess = computed(lambda of, name: guess_outcome(of.table.frame[name]), source, target, doing="Reading the outcome")
    return guess if isinstance(guess, str) else "ordered"


def read_link() -> None:
    notices = []
    for title in linked_among("data", [*state.BUILT_IN, _AN_UPLOAD])[-1:]:
        if title == _AN_UPLOAD:
            notices.append(
                "This address was showing an uploaded table. An upload is forgotten on a reload and never travels in "
                f"a link, so this is {state.visit().title}. Upload your table again to go on."
            )
        else:
            state.open_table(title)
    table = state.current_source().table
    names = list(table.frame.columns)
    for name in linked_among("target", [*names, NO_OUTCOME])[-1:]:
        state.set_role("target", None if name == NO_OUTCOME else name)
    target = state.current_choices().target
    for name in linked_among("group", set(names) - {target})[-1:]:
        state.set_role("group", name)
    for name in linked_among("time", {*names, ROW_ORDER} - {target})[-1:]:
        state.set_role("time", name)
    if features := linked_among("features", state.current_choices().candidates(table)):
        state.set_features(features)
    kinds = {words: kind for kind, words in KINDS.items()}
    for words in linked_among("outcome", kinds)[-1:]:
        state.set_comparison(kind=kinds[words])
    labels = set(map(str, table.frame[target].dropna())) if target else set()
    if order := linked_among("order", labels):
        state.set_comparison(order=tuple(order))
    if pairs := _valid_pairs(sorted(labels)):
        state.set_comparison(pairs=pairs)
    state.visit().notices = notices


def write_link() -> None:
    source, choices, title = state.current_source(), state.current_choices(), state.visit().title
    link: dict[str, list[str]] = {key: [] for key in _CHOICES}
    link["data"] = [_AN_UPLOAD] if source.scope.private else [title] * state.visit().table_chosen
    if not source.scope.private:
        comparison = choices.comparison
        link["target"] = [choices.target or NO_OUTCOME] * (choices.target != DATASETS[state.BUILT_IN[title]].target)
        link["outcome"] = [KINDS[comparison.kind]] if comparison.kind else []
        link["order"] = list(comparison.order or ()) if comparison.kind == "ordered" else []
        if comparison.kind == "table":
            link["gaps"] = [f"{one}|{other}|{gap:g}" for (one, other), gap in comparison.pairs.items()]
        link["features"] = choices.unusual_features(source.table) or []
        link["group"], link["time"] = ([name] if name else [] for name in (choices.group, choices.time))
    for key, words in link.items():
        set_linked_words(key, words)


def _valid_pairs(labels: list[str]) -> dict[tuple[str, str], float]:
    pairs = {}
    for word in linked_words("gaps"):
        *pair, gap = word.split("|")
        if len(pair) == 2 and set(pair) <= set(labels) and gap.replace(".", "", 1).isdecimal() and float(gap) <= 1:
            pairs[min(pair), max(pair)] = float(gap)
        else:
            wrong_in_link("gaps", word)
    return pairs
