"""The advice for the current table. It is worked out once, by whichever page needs it first."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import coat_core
from coat_core.measures.columns.text import embed_ahead
from coat_core.measures.mixed import takes_sentences
from coat_core.measures.sentences import model_named_in
from coat_core.parallel import Progress
from coat_core.ui import state
from coat_core.ui.cache import computed
from coat_core.ui.choices import AdviceOptions
from coat_core.ui.selection import Data, Selection
from coat_core.ui.turns import own_turn

if TYPE_CHECKING:  # It loads scikit-learn, which the server must not wait for.
    from coat_core.analysis.advice.result import Advice

_ROWS_WORTH_A_TURN = 1_000  # A smaller table takes about a second, and should not wait for a large one.


def advice_for(data: Data, options: AdviceOptions | None = None) -> "Advice":
    """Under the workspace's options, unless others are given."""
    arguments = advice_arguments(data, options)
    return computed(_advise, data, arguments, doing="Learning measures, and testing them on held-out rows")


def _advise(data: Data, arguments: dict[str, Any], progress: Progress) -> "Advice":
    with own_turn() if len(data.cases) >= _ROWS_WORTH_A_TURN else nullcontext():
        return coat_core.advise_cases(data.cases, data.table.reading, progress=progress, **arguments)


def advice_arguments(data: Data, options: AdviceOptions | None = None) -> dict[str, Any]:
    """Those arguments of `advise_cases` that differ from its defaults."""
    arguments = (options or state.current_choices().advice).arguments(data.cases)
    if sentences := chosen_sentences(data):
        arguments["sentences"] = sentences
    return arguments


def advice_code(data: Data) -> str:
    """A line of Python that follows `data.code`, and defines `advice`."""
    arguments = advice_arguments(data)
    written = {name: repr(value) for name, value in arguments.items()}
    if "sentences" in arguments:
        written["sentences"] = f"cc.fetch_sentence_model({model_named_in(arguments['sentences'])!r})"
    options = "".join(f", {name}={value}" for name, value in written.items())
    return f"advice = cc.advise_cases(cases, table.reading{options})"


def with_advice_defined(code: str) -> str:
    """A page's Python, in which `advice` is defined right after the cases if the page's measure or model needs it."""
    if "advice = " in code or not ("advice.measure" in code or "advice.model" in code):
        return code
    data = state.current_data()
    return code.replace(data.code, f"{data.code}\n{advice_code(data)}", 1)


def chosen_sentences(selection: Selection) -> str | None:
    """The sentence measure that the visitor switched on, if a feature holds texts. Its model has then read them."""
    if (name := state.current_choices().advice.sentences) is None or not takes_sentences(selection.X):
        return None
    # The cached result holds the texts' vectors, so they go when the upload is closed or its visitor leaves.
    computed(lambda of, name, progress: embed_ahead(of.X, name, progress), selection, name, doing="Reading the texts")
    return name
