"""A visitor's workspaces, one for each open table or sheet. Controls only show this state and change it.

The functions that change it are meant as a widget's `on_click` or `on_change`.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import streamlit as st

from coat_core.errors import InputError
from coat_core.tables.datasets import DATASETS
from coat_core.ui import startup
from coat_core.ui.cache import Store, private_results
from coat_core.ui.choices import Choices
from coat_core.ui.selection import Data, Selection, Source, Upload, built_in_source, read_upload
from coat_core.ui.workspace import Workspace

Draft = TypeVar("Draft")

BUILT_IN = {dataset.title: name for name, dataset in DATASETS.items()}
_MOST_UPLOADS = 3


@dataclass(eq=False)
class Visit:
    """`waiting` is an upload still to be read. `notices` say what the last change dropped, until `page` is left.

    The sheets of one file share its title, and the last of them in `workspaces` is the one that is shown.
    """

    title: str = next(iter(BUILT_IN))
    workspaces: list[Workspace] = field(default_factory=list)
    waiting: Upload | None = None
    refused: tuple[Upload, str] | None = None
    notices: list[str] = field(default_factory=list)
    page: str | None = None
    table_chosen: bool = False  # The first table is also open for a visitor who has not asked for it.
    compared: dict[str, Source] = field(default_factory=dict)  # The files brought to Compare tables, by name.
    results: Store = field(default_factory=private_results)

    @property
    def uploads(self) -> list[str]:
        return list(dict.fromkeys(each.title for each in self.workspaces if each.title not in BUILT_IN))

    def parts_of(self, title: str) -> list[Workspace]:
        """The workspaces of one file, the last one shown first."""
        return [each for each in reversed(self.workspaces) if each.title == title]

    def show(self, shown: Workspace) -> None:
        self.workspaces = [*(each for each in self.workspaces if each is not shown), shown]
        self.title, self.refused, self.notices = shown.title, None, []

    def close(self, title: str) -> None:
        self.workspaces = [each for each in self.workspaces if each.title != title]

    def bytes_held(self) -> int:
        """About how much memory the visitor's own tables and matrices take."""
        sources = [*self.compared.values(), *(each.read for each in self.workspaces)]
        matrices = [attachment.matrix for each in self.workspaces for attachment in each.attachments]
        return sum(source.bytes_held for source in sources) + sum(matrix.nbytes for matrix in matrices)

    def forget_uploads(self, notice: str) -> None:
        self.workspaces = [each for each in self.workspaces if not each.source.scope.private and not each.attachments]
        self.compared.clear()
        self.title = self.title if self.title in BUILT_IN else Visit.title
        self.waiting, self.refused, self.notices = None, None, [notice]


def visit() -> Visit:
    return st.session_state.setdefault("_visit", Visit())


def workspace() -> Workspace:
    current = visit()
    if not current.parts_of(current.title):
        name = BUILT_IN[current.title]
        startup.wait_until_ready(home_page=name == startup.FIRST_DATASET)
        choices = Choices(DATASETS[name].target, guessed=False)
        current.workspaces.append(Workspace(current.title, built_in_source(name), choices))
    return current.parts_of(current.title)[0]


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


def has_chosen_data() -> bool:
    """Whether the visitor has picked a table, or changed what is taken from the first one."""
    first = Choices(DATASETS[startup.FIRST_DATASET].target, guessed=False)
    return visit().table_chosen or current_source().scope.private or replace(current_choices(), measure=None) != first


def draft(name: str, start: Callable[[], Draft]) -> Draft:
    """A page's own mutable object for the current table. It outlasts other pages, readings, outcomes and features."""
    drafts = workspace().drafts
    if name not in drafts:
        drafts[name] = start()
    return drafts[name]


def choose(choices: Choices, notices: Collection[str] = ()) -> None:
    workspace().choices, visit().notices = choices, list(notices)


def set_role(role: str, name: str | Literal[False] | None) -> None:
    """Make a column the 'target', 'group' or 'time', which can also be `ROW_ORDER`. `Choices` has None and False."""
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


def set_advice(**changes: Any) -> None:
    """Change fields of the `AdviceOptions`."""
    choices = current_choices()
    choose(replace(choices, advice=replace(choices.advice, **changes)))


def open_table(title: str) -> None:
    current = visit()
    current.title, current.refused, current.notices = title, None, []
    current.table_chosen = True


def open_part(upload: Upload, option: str, name: str) -> None:
    """Show another 'sheet' or 'member' of the current file: as it was left, or else read with no other's options."""
    current = visit()
    wanted = {**upload.part, "sheet": name} if option == "sheet" else {"member": name}
    for each in current.parts_of(current.title):
        if each.read.fingerprint == upload.fingerprint and wanted.items() <= each.read.part.items():
            current.show(each)
            return
    offer_upload(replace(upload, options=wanted))


def close_upload() -> None:
    """Forget the current upload, and all that was computed from it."""
    current = visit()
    current.close(current.title)
    current.results.clear()
    open_table(current.workspaces[-1].title if current.workspaces else Visit.title)


def take_upload(upload: Upload) -> None:
    """Take a file from the visitor. One that is open already comes back as it was left."""
    for shown in visit().parts_of(_title(upload))[:1]:
        if shown.read.fingerprint == upload.fingerprint:
            visit().show(shown)
            return
    offer_upload(upload)


def offer_upload(upload: Upload) -> None:
    """Have the next run read a file, or read it again with these options."""
    visit().waiting = upload


def read_waiting_upload() -> None:
    """A refusal changes nothing. A table under a known name replaces that one, and takes over its choices."""
    current = visit()
    if (upload := current.waiting) is None:
        return
    try:
        with st.spinner("Reading your table…"):
            opened, notices = _opened(_title(upload), read_upload(upload))
    except InputError as refusal:
        current.waiting, current.refused = None, (upload, str(refusal))
        return
    current.show(opened)
    for oldest in current.uploads[:-_MOST_UPLOADS]:
        current.close(oldest)
        notices.append(f"{oldest} was closed, because {_MOST_UPLOADS} uploads can be open at once.")
    current.waiting, current.notices = None, notices
    current.results.clear()


def _title(upload: Upload) -> str:
    return f"{upload.name} (yours)" if upload.name in BUILT_IN else upload.name


def _opened(title: str, read: Source) -> tuple[Workspace, list[str]]:
    """The workspace of a table that was just read, and what it had to drop."""
    parts = visit().parts_of(title)
    for known in parts:
        if known.read.part == read.part:
            is_new_version = read.fingerprint != known.read.fingerprint
            return known, known.reread(read.with_kinds_of(known.read) if is_new_version else read)
    choices = Choices(None)
    if parts and list(parts[0].read.table.frame) == list(read.table.frame):  # Such as a sheet for each month.
        read = read.with_kinds_of(parts[0].read)
        choices, _ = parts[0].choices.carried(parts[0].source.table, read.table)
    opened = Workspace(title, read, choices)
    return opened, opened.guess_outcome()
