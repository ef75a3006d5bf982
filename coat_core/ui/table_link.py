"""The table's choices in the page's address. A link sets them once, when a visit starts; an upload stays out of it."""

import json
from contextlib import suppress
from dataclasses import replace

from coat_core.cases.meanings import Meaning, read_meaning
from coat_core.cases.outcome import guess_outcome
from coat_core.errors import InputError
from coat_core.measures import ALL_MEASURES
from coat_core.measures.mixed import offered_measures
from coat_core.tables.datasets import DATASETS
from coat_core.ui import state
from coat_core.ui.cache import computed
from coat_core.ui.choices import MOST_VOTERS, ROW_ORDER
from coat_core.ui.links import linked_among, linked_words, set_linked_words, wrong_in_link
from coat_core.ui.measures import ADVISED, own_measures, set_measure
from coat_core.ui.selection import Source
from coat_core.validation.candidates import MOST_INSISTED
from coat_core.voting.scoring import SCORE_WORDS

KINDS = {
    "class": "Classes",
    "numeric": "A number",
    "ordered": "Ordered classes",
    "relative": "A number, by ratios",
    "table": "Classes, pair by pair",
}
NO_OUTCOME = "(no outcome)"
NONE = "(none)"
_AN_UPLOAD = "upload"
_CHOICES = (
    *("target", "outcome", "order", "gaps", "features", "group", "time", "meaning"),
    *("measure", "voters", "scored_by", "class_weight", "threshold", "insist"),
)
MOST_CLASS_WEIGHT = 1000.0


def guessed_kind(source: Source, target: str) -> str:
    guess = computed(lambda of, name: guess_outcome(of.table.frame[name]), source, target, doing="Reading the outcome")
    return guess if isinstance(guess, str) else "ordered"


def read_link(page: str) -> None:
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
    for name in linked_among("group", {*names, NONE} - {target})[-1:]:
        state.set_role("group", False if name == NONE else name)
    for name in linked_among("time", {*names, ROW_ORDER, NONE} - {target})[-1:]:
        state.set_role("time", False if name == NONE else name)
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
    _read_meanings()
    _read_advice_options(page, labels)
    state.visit().notices = notices


def _read_meanings() -> None:
    """Each word is a name and its meaning's record, as JSON. A record of null undoes a noticed meaning."""
    meanings: dict[str, Meaning | None] = {}
    for word in linked_words("meaning"):
        try:
            name, record = json.loads(word)
            meanings[str(name)] = None if record is None else read_meaning(record)
        except (InputError, ValueError, TypeError, RecursionError):
            wrong_in_link("meaning", word)
    if meanings:
        state.choose(replace(state.current_choices(), meanings=meanings))


def _read_advice_options(page: str, labels: set[str]) -> None:
    # Other pages use `k` and `score` for other things, so those names are read on Rank alone.
    on_rank = page == "rank"
    for key in ["k", "voters"] if on_rank else ["voters"]:
        for word in linked_among(key, [str(k) for k in range(1, MOST_VOTERS + 1)])[-1:]:
            state.set_advice(k=int(word))
    for key in ["score", "scored_by"] if on_rank else ["scored_by"]:
        for word in linked_among(key, ["auto", *SCORE_WORDS])[-1:]:
            state.set_advice(score=word)
    for key in ["k", "score"] if on_rank else []:
        set_linked_words(key, [])

    columns, measures = set(), list(ALL_MEASURES)
    with suppress(InputError):  # The page says why nothing can be selected.
        selection = state.current_selection()
        columns, measures = {*selection.X, *selection.cases.meanings}, list(offered_measures(selection.X))
    state.set_advice(
        class_weight=_numbers_by_name("class_weight", labels, 1 / MOST_CLASS_WEIGHT, MOST_CLASS_WEIGHT),
        threshold=dict(list(_numbers_by_name("threshold", labels, 0.01, 0.99).items())[-1:]),
        insist=_numbers_by_name("insist", columns, 0, MOST_INSISTED),
    )
    if page != "overlap":  # There, `measure` is the lab's own.
        for name in linked_among("measure", [ADVISED, *measures])[-1:]:
            set_measure(name)


def _numbers_by_name(key: str, names: set[str], least: float, most: float) -> dict[str, float]:
    """From words such as 'area|0.25'."""
    numbers = {}
    for word in linked_words(key):
        name, _, number = word.rpartition("|")
        if name in names and number.replace(".", "", 1).isdecimal() and least <= float(number) <= most:
            numbers[name] = float(number)
        else:
            wrong_in_link(key, word)
    return numbers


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
        for role, name in (("group", choices.group), ("time", choices.time)):
            link[role] = [] if name is None else [name or NONE]
        meanings = (choices.meanings or {}).items()
        link["meaning"] = [json.dumps([name, meaning and meaning.record()]) for name, meaning in meanings]
        link["measure"] = [choices.measure] if choices.measure and choices.measure not in own_measures() else []
        options = choices.advice
        link["voters"] = [] if options.k == "auto" else [str(options.k)]
        link["scored_by"] = [] if options.score == "auto" else [options.score]
        for key in ("class_weight", "threshold", "insist"):
            link[key] = [f"{name}|{number:g}" for name, number in getattr(options, key).items()]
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
