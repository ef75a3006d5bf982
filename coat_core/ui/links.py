"""Choices that live in the page's address, so that any view is a link.

The session remembers each choice, and the address shows those that are on the screen. The address is read when a link
brings the visitor to a page. The browser's Back button changes the page or the step, and no other choice.

Streamlit's own `bind="query-params"` is not used. On a change of page, it copies the old page's parameters into the new
address and removes them from the old one, so that Back finds nothing.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from coat_core.ui.cache import Scope
from coat_core.ui.internals import came_by_history
from coat_core.ui.text import alert

_HISTORY_SCRIPT = (Path(__file__).parent / "history.html").read_text(encoding="utf-8")
_STEP = "step"  # history.html gives each value of this parameter its own entry in the browser's history.
_EVERY_PAGE = ""
_SHOWN_CHARACTERS = 40

Words = list[str]
"""A parameter's values in the address. A choice at its default has none, and an empty selection has one blank word."""


class _Choice(NamedTuple):
    words: Words
    scope: Scope | None = None


@dataclass
class _Links:
    """One visitor's choices. The owner of a choice is a page's title, or `_EVERY_PAGE`."""

    page: str = _EVERY_PAGE
    owner: str = _EVERY_PAGE
    choices: dict[tuple[str, str], _Choice] = field(default_factory=dict)
    asked: dict[str, Words] = field(default_factory=dict)  # The part of the link that no widget has taken yet.
    mounted: dict[str, "_Spelling"] = field(default_factory=dict)  # The widgets whose values Streamlit still holds.
    showing: dict[str, Words] = field(default_factory=dict)  # The choices that this run has drawn.
    steered: dict[str, Any] = field(default_factory=dict)  # The values that clicks elsewhere have given to widgets.
    faults: list[str] = field(default_factory=list)

    def knows(self, key: str) -> bool:
        return (self.page, key) in self.choices or (_EVERY_PAGE, key) in self.choices

    def owner_of(self, key: str) -> str:
        """A callback runs before the page does, so it relies on where the key was used before."""
        return next((owner for owner in (self.page, _EVERY_PAGE) if (owner, key) in self.choices), self.owner)

    def keep(self, owner: str, key: str, choice: _Choice) -> None:
        self.choices[owner, key] = choice
        self.showing[key] = choice.words
        # The browser may have sent its address before the last change reached it, so every parameter is checked.
        for name, words in self.showing.items():
            _show_in_address(name, words)


def start_run(page: str) -> None:
    """Call this before any linked widget. Those that come before `start_page` are shared by all pages."""
    links = _links()
    arrived, links.page = links.page != page, page
    address = {key: st.query_params.get_all(key) for key in st.query_params}
    if came_by_history():
        unknown = {key: words for key, words in address.items() if not links.knows(key)}
        links.asked = unknown | {_STEP: address.get(_STEP, [])}
    elif arrived:
        links.asked = address
    if arrived:
        links.mounted = {key: widget for key, widget in links.mounted.items() if widget.owner == _EVERY_PAGE}
    links.owner, links.showing, links.faults = _EVERY_PAGE, {}, []
    st.html(_HISTORY_SCRIPT, unsafe_allow_javascript=True)


def start_page() -> None:
    """The widgets from here on are this page's own. Another page may use the same keys for other things."""
    links = _links()
    links.owner = links.page


def finish_run() -> None:
    """Take the choices that left the screen out of the address, and say which part of a link was not valid."""
    links = _links()
    links.mounted = {key: widget for key, widget in links.mounted.items() if key in links.showing}
    for key in list(st.query_params):
        if links.knows(key) and key not in links.showing and key not in links.asked:
            del st.query_params[key]
    if links.faults:
        faults = "; ".join(links.faults)
        alert(f"Part of this link is not valid here, so the default is used in its place: {faults}.", "warning")


def linked(
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    scope: Scope | None = None,
    shared: bool = False,
    **options: Any,
) -> Any:
    """Draw a Streamlit widget whose value is `?key=` in the address. Give its other arguments by name.

    A widget about the current data takes its `scope`. It goes back to its default when the data changes, and stays out
    of the address when the data is an upload. A `shared` one has one value on all the pages that draw it.
    """
    links = _links()
    asked = links.asked.pop(key, None)
    if scope is not None and scope.private:
        if key in links.steered:
            st.session_state[f"{key}:{scope.key}"] = links.steered.pop(key)
        return widget(label, key=f"{key}:{scope.key}", persist_state="session", **options)
    owner = _EVERY_PAGE if shared else links.owner
    spelling, before = _Spelling(widget.__name__, options, links.owner, scope), links.mounted.get(key)
    if key in links.steered:
        st.session_state[key] = links.steered.pop(key)
    elif asked is not None:
        st.session_state[key], valid = spelling.read(asked)
        if not valid:
            wrong_in_link(key, ", ".join(asked))
    elif before is None or (before.owner, before.scope) != (links.owner, scope) or key not in st.session_state:
        last = links.choices.get((owner, key))
        st.session_state[key], _ = spelling.read(last.words if last and last.scope == scope else [])
    value = widget(label, key=key, **options)
    links.mounted[key] = spelling
    links.keep(owner, key, _Choice(spelling.write(value), scope))
    return value


def steer(key: str, value: Any) -> None:
    """From a callback: give this value to the linked widget with this key."""
    _links().steered[key] = value


def page_key(key: str) -> str:
    """A key for this page alone, or for all pages if the page has not started yet."""
    return f"{key}:{_links().owner}"


def keep_choice(key: str) -> None:
    """Put a linked widget's new value in the address, from a callback after which the widget is not drawn again."""
    links = _links()
    spelling = links.mounted[key]
    links.keep(spelling.owner, key, _Choice(spelling.write(st.session_state[key]), spelling.scope))


def linked_words(key: str) -> Words:
    """The values of a parameter that has no widget: those in the link, or those last set."""
    links = _links()
    last = links.choices.get((links.owner_of(key), key), _Choice([]))
    set_linked_words(key, words := links.asked.get(key, last.words))
    return words


def linked_among(key: str, offered: Collection[str]) -> Words:
    """Those of `linked_words` that are on offer. The others leave the address, with a note."""
    asked = list(dict.fromkeys(filter(None, linked_words(key))))
    if wrong := [word for word in asked if word not in offered]:
        wrong_in_link(key, ", ".join(wrong))
    set_linked_words(key, valid := [word for word in asked if word in offered])
    return valid


def set_linked_words(key: str, words: Words) -> None:
    """Change a parameter that has no widget. With no words, it leaves the address."""
    links = _links()
    links.asked.pop(key, None)
    links.keep(links.owner_of(key), key, _Choice(words))


def wrong_in_link(key: str, text: str) -> None:
    """Tell the visitor, at the top of the page, that part of their link was not used."""
    shown = text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"
    _links().faults.append(f"{key}={shown}")


def _links() -> _Links:
    return st.session_state.setdefault("_links", _Links())


def _show_in_address(key: str, words: Words) -> None:
    if st.query_params.get_all(key) == words:
        return
    if words:
        st.query_params[key] = words[0] if len(words) == 1 else words
    else:
        del st.query_params[key]


@dataclass(frozen=True)
class _Spelling:
    """How one widget's value is written in an address. `kind` names its Streamlit function, which takes `options`."""

    kind: str
    options: dict[str, Any]
    owner: str
    scope: Scope | None

    @property
    def takes_several(self) -> bool:
        return self.kind == "multiselect" or self.options.get("selection_mode") == "multi"

    @property
    def default(self) -> Any:
        if self.takes_several:
            return list(self.options.get("default") or [])
        if self.kind in ("segmented_control", "pills"):
            return self.options.get("default")
        if "options" in self.options and "value" not in self.options:
            choices, index = list(self.options["options"]), self.options.get("index", 0)
            return choices[index] if choices and index is not None else None
        return self.options.get("value", "" if self.kind.startswith("text") else self.options.get("min_value", False))

    def write(self, value: Any) -> Words:
        if value == self.default:
            return []
        items = value if self.takes_several else [] if value is None else [value]
        return [self._word(item) for item in items] or [""]

    def read(self, words: Words) -> tuple[Any, bool]:
        """The value, and whether all the words were valid. The default takes the place of one that is not."""
        if not words:
            return self.default, True
        wanted = dict.fromkeys(filter(None, words)) if self.takes_several else words[-1:]
        found = [item for word in wanted if (item := self._item(word)) is not None]
        if self.takes_several:
            return found if found or not wanted else self.default, len(found) == len(wanted)
        return (found[0], True) if found else (self.default, words == [""] and self.default is None)

    def _word(self, item: Any) -> str:
        if "options" in self.options:  # The option itself, so that a link outlasts a change to its label.
            return str(item)
        return str(item).lower() if isinstance(item, bool) else f"{item:.12g}" if isinstance(item, float) else str(item)

    def _item(self, word: str) -> Any:
        """What a word stands for, or None if the widget does not offer it."""
        if "options" in self.options:
            return next((item for item in self.options["options"] if self._word(item) == word), None)
        if isinstance(self.default, bool):
            return {"true": True, "false": False}.get(word.lower())
        if isinstance(self.default, str):
            return word if len(word) <= self.options.get("max_chars", len(word)) else None
        try:
            number = float(word)
        except ValueError:
            return None
        if not self.options["min_value"] <= number <= self.options.get("max_value", 2**53 - 1):
            return None
        return number if isinstance(self.options["min_value"], float) else int(number) if number.is_integer() else None
