"""The one owner of a visitor's tables and of what they chose for each. Controls only show this state and change it.

The functions that change it are meant as a widget's `on_click` or `on_change`.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from coat_core.cases.selection import guess_target
from coat_core.errors import InputError
from coat_core.tables.datasets import DATASETS
from coat_core.ui import startup
from coat_core.ui.cache import forget_private_results
from coat_core.ui.choices import Choices
from coat_core.ui.selection import Data, Selection, Source, Upload, built_in_source, read_upload, select

Draft = TypeVar("Draft")

BUILT_IN = {dataset.title: name for name, dataset in DATASETS.items()}
_MOST_UPLOADS = 3


@dataclass(eq=False)
class Workspace:
    """One table, the choices for it, and the work in progress that pages keep with it."""

    source: Source
    choices: Choices
    drafts: dict[str, Any] = field(default_factory=dict)
    _selected: tuple[Source, Choices, Selection] | None = None

    def selection(self) -> Selection:
        choices = replace(self.choices, measure=None)
        if self._selected is None or self._selected[:2] != (self.source, choices):
            self._selected = self.source, choices, select(self.source, choices)
        return self._selected[2]


@dataclass(eq=False)
class Visit:
    """`waiting` is an upload still to be read. `notices` say what the last change dropped, until `page` is left."""

    title: str = next(iter(BUILT_IN))
    workspaces: dict[str, Workspace] = field(default_factory=dict)
    waiting: Upload | None = None
    refused: tuple[Upload, str] | None = None
    notices: list[str] = field(default_factory=list)
    page: str | None = None

    @property
    def uploads(self) -> list[str]:
        return [title for title in self.workspaces if title not in BUILT_IN]


def visit() -> Visit:
    return st.session_state.setdefault("_visit", Visit())


def workspace() -> Workspace:
    current = visit()
    if current.title not in current.workspaces:
        name = BUILT_IN[current.title]
        startup.wait_until_ready(home_page=name == startup.FIRST_DATASET)
        current.workspaces[current.title] = Workspace(built_in_source(name), Choices(DATASETS[name].target, False))
    return current.workspaces[current.title]


def current_source() -> Source:
    return workspace().source


def current_choices() -> Choices:
    return workspace().choices


def current_selection() -> Selection:
    """For a page that works without an outcome. If there is one, this is a `Data`."""
    return workspace().selection()


def current_data() -> Data:
    """For a page that needs an outcome."""
    if current_choices().target is None or not isinstance(data := current_selection(), Data):
        raise InputError(
            "This page needs an outcome: the column that similar rows should agree on. Choose one in the sidebar. "
            "Data and Similar cases work without one."
        )
    return data


def draft(name: str, start: Callable[[], Draft]) -> Draft:
    """A page's own mutable object for the current table. It outlasts other pages, readings, outcomes and features."""
    drafts = workspace().drafts
    if name not in drafts:
        drafts[name] = start()
    return drafts[name]


def choose(choices: Choices, notices: Collection[str] = ()) -> None:
    workspace().choices, visit().notices = choices, list(notices)


def set_role(role: str, name: str | None) -> None:
    """Make a column, or none, the 'target', 'group' or 'time'. The time can also be `ROW_ORDER`."""
    choose(*current_choices().with_role(role, name))


def add_features(*names: str) -> None:
    choose(current_choices().with_features(add=names))


def leave_out(*names: str) -> None:
    choose(current_choices().with_features(leave_out=names))


def set_features(names: Collection[str]) -> None:
    choices = current_choices()
    before = set(choices.features(current_source().table))
    choose(choices.with_features(add=set(names) - before, leave_out=before - set(names)))


def set_comparison(**changes: Any) -> None:
    """Change fields of the outcome's `OutcomeRule`."""
    choose(current_choices().with_comparison(**changes))


def open_table(title: str) -> None:
    current = visit()
    current.title, current.refused, current.notices = title, None, []


def close_upload() -> None:
    """Forget the current upload, and all that was computed from it."""
    current = visit()
    del current.workspaces[current.title]
    forget_private_results()
    open_table(next(reversed(current.workspaces), Visit.title))


def offer_upload(upload: Upload) -> None:
    """Take a file, or new reading options for one. The next run reads it."""
    visit().waiting = upload


def read_waiting_upload() -> None:
    """A refusal changes nothing. A table under a known name replaces that one, and takes over its choices."""
    current = visit()
    if (upload := current.waiting) is None:
        return
    try:
        with st.spinner("Reading your table…"):
            source = read_upload(upload)
    except InputError as refusal:
        current.waiting, current.refused = None, (upload, str(refusal))
        return
    title = f"{upload.name} (yours)" if upload.name in BUILT_IN else upload.name
    opened, notices = _opened(source, current.workspaces.pop(title, None))
    current.workspaces[title] = opened
    for oldest in current.uploads[:-_MOST_UPLOADS]:
        del current.workspaces[oldest]
        notices.append(f"{oldest} was closed, because {_MOST_UPLOADS} uploads can be open at once.")
    current.title, current.waiting, current.refused, current.notices = title, None, None, notices
    forget_private_results()


def _opened(source: Source, before: Workspace | None) -> tuple[Workspace, list[str]]:
    choices, notices = before.choices.carried(before.source.table, source.table) if before else (Choices(None), [])
    if choices.guessed and choices.target is None:
        choices = replace(choices, target=guess_target(source.table))
    opened = Workspace(source, choices, before.drafts if before else {})
    if choices.guessed:
        try:
            opened.selection()
        except InputError as refusal:
            opened.choices = replace(choices, target=None)
            notices.append(
                f"The table is open with no outcome, because the guess, {choices.target!r}, fails. {refusal}"
            )
    return opened, notices
